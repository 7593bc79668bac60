"""The small changes under which a failing step holds in models of its facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from theorycheck.drafts.derivations.edits import Change, changes
from theorycheck.drafts.derivations.goals import Goal, Question
from theorycheck.drafts.derivations.kinds import IllSorted, rank
from theorycheck.drafts.derivations.searching import State, states
from theorycheck.drafts.derivations.terms import ARITHMETIC, Term, bare, parts, swapped, unmarked
from theorycheck.drafts.derivations.trials import Laboratory, Trial

SMALL = ("constant", "sign", "exponent")
_ORDER = (*SMALL, "index", "function", "symbol", "factor")
_THROUGHOUT, _SMALLEST_RESTORED = 0.95, 5


class Mend(NamedTuple):
    """A change under which the goal seems to hold: with equality if it `is_tight`.

    It makes a part of size `restored` the same as one of the other side. It mends `neighbours` more links than it breaks.
    """

    change: Change
    goal: Goal
    is_tight: bool
    restored: int
    neighbours: int = 0

    @property
    def merit(self) -> tuple[int, ...]:
        """Larger for the change that the author is likelier to have meant."""
        is_literal = self.change.old.op == "num" or self.change.new.size < self.change.old.size
        kind = _ORDER.index(self.change.kind)
        return self.is_tight, self.neighbours, self.restored, -kind // len(SMALL), is_literal, -kind, self.change.side


def mends(question: Question, state: State, laboratory: Laboratory) -> list[Mend]:
    """The mends of a state that fails plainly, the likeliest first."""
    goal = state.goal
    bench, tight = laboratory.bench(goal), laboratory.bench(goal, is_tight=True)
    found = []
    for change in changes(goal.relation, goal.terms[1:], _kinds(state, bench(goal.relation))):
        with suppress(IllSorted):
            relation, size = change.relation, restored(change)[1].size
            rank(relation)
            is_tight = tight(relation).is_tight
            is_notable = is_tight or (size >= _SMALLEST_RESTORED and change.kind in SMALL and state.mismatch < 2)
            if is_notable and _is_plausible(change, state, question) and bench(relation).holds:
                found.append(Mend(change, goal.asking(relation), is_tight, size))
    found = sorted(found, key=lambda mend: mend.merit, reverse=True)[:8]
    found = [mend._replace(neighbours=_effect(mend.change, question, laboratory)) for mend in found]
    return sorted(found, key=lambda mend: mend.merit, reverse=True)


def restored(change: Change) -> tuple[Term, Term]:
    """The largest part that the change makes the same as one which only the other side has, before and after.

    If there is none, they are empty.
    """
    own, other = (set(parts(change.path[0].args[side])) for side in (change.side, 1 - change.side))
    found = [pair for pair in change.wholes() if pair[1] in other and pair[1] not in own and pair[0] not in other]
    return found[-1] if found else (_NOTHING, _NOTHING)


_NOTHING = Term("blob")


def _kinds(state: State, trial: Trial) -> list[str]:
    """An inequality that fails only in part may well lack a fact that orders two terms, or two symbols."""
    is_equation = state.goal.relation.name == "=="
    fails_throughout = trial.failing > _THROUGHOUT
    kinds = [*SMALL, *["index", "function"] * fails_throughout, *["symbol"] * is_equation]
    return kinds + ["factor"] * (fails_throughout and not state.mismatch)


def _is_plausible(change: Change, state: State, question: Question) -> bool:
    """A symbol that changes, or a factor that goes, is more often so for a reason that the text gives in words."""
    if change.kind == "symbol":
        return bare(change.old).head in question.strays or not state.mismatch
    if change.kind == "factor":
        differing = set(parts(change.old)) ^ set(parts(change.new))
        return all(part.op in ARITHMETIC or bare(part).op == "sym" for part in differing)
    return True


def _effect(change: Change, question: Question, laboratory: Laboratory) -> int:
    """1 if the change mends the link that shares its side, and -1 if it breaks that."""
    old, new = (unmarked(each.args[change.side]) for each in (change.path[0], change.relation))
    for link in filter(None, (question.before, question.after)):
        if old in link.args:
            before, after = (
                _holds(replace(question, relation=each), laboratory) for each in (link, swapped(link, old, new))
            )
            return after - before
    return 0


def _holds(question: Question, laboratory: Laboratory) -> bool:
    first: Iterator[State] = states(question)
    return (state := next(first, None)) is not None and laboratory.trial(state.goal).holds
