"""The search that is spent on a proof only when it is to be shown."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from theorycheck.kernel.goals import Goal, Proof, Rejected, check_each
from theorycheck.kernel.replay import subgoals
from theorycheck.search.by_hand.finding import Finder
from theorycheck.search.by_hand.wants import Argument
from theorycheck.syntax.claim import Claim


class Effort(NamedTuple):
    """How many wants a search looks at, and what share of the remaining time it takes."""

    wants: int
    share: float


# For a claim, and for a goal within its certificate.
FOR_CLAIM, FOR_PART = Effort(500, 0.75), Effort(80, 0.3)
_MOST_WANTS = 1000
_LONGEST_CLAIM = 90
# The positions of the subgoals that ask the same as the goal, with more facts.
_SAME_GOAL = {"split": (1, 2), "have": (2,), "use": (0,)}


class Shortener:
    """Looks for proofs by hand, and for steps that are not needed, for so many seconds."""

    def __init__(self, seconds: float, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._end = self._pause = clock() + seconds
        self._finder = Finder(lambda: clock() < self._pause, _MOST_WANTS)

    def argument(self, claim: Claim, effort: Effort) -> Argument | None:
        """An argument for a claim of one link."""
        if sum(side.size for side in claim.statement.sides) > _LONGEST_CLAIM:
            return None
        now = self._clock()
        self._pause = now + effort.share * (self._end - now)
        return self._finder.argument(claim, effort.wants)

    def pruned(self, goal: Goal, proof: Proof | None) -> Proof | None:
        """The proof without its first cases or facts, if the kernel accepts the rest for the whole goal."""
        if proof is None:
            return None
        for child in (child for index, child in enumerate(proof.children) if index in _SAME_GOAL.get(proof.rule, ())):
            if child is not None and self._clock() < self._end:
                with suppress(Rejected):
                    check_each([goal], (child,), subgoals)
                    return self.pruned(goal, child)
        return proof
