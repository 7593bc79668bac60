"""The search that is spent on a proof only when it is to be shown."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from theorycheck.kernel.goals import Goal, Proof, Rejected, check_each
from theorycheck.kernel.replay import subgoals
from theorycheck.search.by_hand.finding import Finder
from theorycheck.search.by_hand.wants import Argument
from theorycheck.syntax.claim import Claim

# How many wants the search looks at, and what share of the remaining time it takes: for a claim, and for a goal within
# a certificate.
_FOR_CLAIM, _FOR_PART = (500, 0.75), (80, 0.3)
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

    def argument(self, claim: Claim, is_part: bool) -> Argument | None:
        """An argument for a claim of one link. A part of a longer proof gets less effort."""
        if sum(side.size for side in claim.statement.sides) > _LONGEST_CLAIM:
            return None
        (wants, share), now = _FOR_PART if is_part else _FOR_CLAIM, self._clock()
        self._pause = now + share * (self._end - now)
        return self._finder.argument(claim, wants)

    def pruned(self, goal: Goal, proof: Proof | None) -> Proof | None:
        """The proof without its first cases or facts, if the kernel accepts the rest for the whole goal."""
        for position in _SAME_GOAL.get(proof.rule, ()) if proof else ():
            if proof and position < len(proof.children) and proof.children[position] and self._clock() < self._end:
                with suppress(Rejected):
                    check_each([goal], (proof.children[position],), subgoals)
                    return self.pruned(goal, proof.children[position])
        return proof
