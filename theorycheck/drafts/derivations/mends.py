"""The small changes under which a failing step holds in models of its facts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from theorycheck.drafts.derivations.edits import Change, changes
from theorycheck.drafts.derivations.goals import Goal, Pin, Question
from theorycheck.drafts.derivations.kinds import IllSorted, rank
from theorycheck.drafts.derivations.searching import State, states
from theorycheck.drafts.derivations.terms import (
    ARITHMETIC,
    Term,
    addends,
    bare,
    parts,
    quantities,
    substitute,
    swapped,
    unmarked,
)
from theorycheck.drafts.derivations.trials import Laboratory, Trial

SMALL = ("constant", "sign", "exponent")
_ORDER = (*SMALL, "index", "function", "symbol", "factor")
_THROUGHOUT, _MOSTLY, _OFTEN, _SMALLEST_RESTORED = 0.95, 0.75, 0.2, 5
_FORMULA = frozenset((*ARITHMETIC, "cmp", "sym", "as", "norm", "inner"))


class Mend(NamedTuple):
    """A change under which the goal seems to hold: with equality if it `is_tight`.

    It makes a part of size `restored` the same on both sides, and mends `neighbours` more links than it breaks.
    """

    change: Change
    goal: Goal
    is_tight: bool
    restored: int
    neighbours: int = 0
    slack: float = 0

    @property
    def merit(self) -> tuple[float, ...]:
        """Larger for the change that the author is likelier to have meant."""
        is_literal = self.change.old.op == "num" or self.change.new.size < self.change.old.size
        kind = _ORDER.index(self.change.kind)
        rest = is_literal, -kind, self.change.side, -len(self.change.path)
        return self.is_tight, self.neighbours, -self.slack, self.restored, -(kind // len(SMALL)), *rest


def mends(question: Question, state: State, laboratory: Laboratory) -> list[Mend]:
    """The mends of a state that fails plainly, the likeliest first."""
    goal = state.goal
    bench, tight = laboratory.bench(goal), laboratory.bench(goal, is_tight=True)
    trial, found = bench(goal.relation), []
    # That both sides have a term is a sign that it is right, unless the step is known to be false.
    spared = set() if question.is_refuted else set(addends(goal.relation.args[0])) & set(addends(goal.relation.args[1]))
    for change in changes(goal.relation, goal.terms[1:], _kinds(state, trial), spared):
        with suppress(IllSorted):
            relation, size = change.relation, _restored(change)
            rank(relation)
            if other := _at_another_point(change, question, state, laboratory):
                found.append(Mend(change, other, True, size))
            is_tight = tight(relation).is_tight
            is_notable = is_tight or _loosens(change, size, state, trial)
            is_notable = is_notable or (_may_sharpen(change, state, trial) and bench(relation).is_sharp)
            is_notable = is_notable or (question.is_refuted and _rescales(change))
            if not (is_notable and _is_plausible(change, size, state, question)):
                continue
            # A change may leave a value only where both sides vanish.
            if (mended := bench(relation)).holds and 2 * len(mended.gaps) > len(trial.gaps):
                found.append(
                    Mend(
                        change, goal.asking(relation), is_tight, size, slack=0 if is_tight else _slack(question, mended)
                    )
                )
    found = sorted(found, key=lambda mend: mend.merit, reverse=True)[:8]
    found = [mend._replace(neighbours=_effect(mend.change, question, laboratory)) for mend in found]
    # An edit that only moves the slip to the next link mends nothing.
    found = [mend for mend in found if mend.is_tight or mend.neighbours >= 0 or not question.is_refuted]
    return sorted(found, key=lambda mend: mend.merit, reverse=True)


def _rescales(change: Change) -> bool:
    """Whether it changes a number on the right side, or the factor of one of its terms."""
    is_term = all(part.op in ("cmp", "add", "neg") for part in change.path[:-1])
    return change.kind == "constant" and change.side == 1 and (is_term or change.old.op == "num")


def _slack(question: Question, mended: Trial) -> float:
    """How much a change gives away. Of those that mend a step known to be false, the least is wanted."""
    return round(float(mended.gaps.mean()), 6) if question.is_refuted else 0


def _at_another_point(change: Change, question: Question, state: State, laboratory: Laboratory) -> Goal | None:
    """The goal for an equation that a change to the argument of a defined function mends."""
    goal = state.goal
    if goal.relation.name != "==" or state.mismatch or change.kind not in SMALL:
        return None
    values = [pair for pair in change.wholes() if bare(pair[0]).op == "app" and pair[0] in dict(goal.pins)]
    if not values or values[0][0] is change.old:
        return None
    arguments = zip(*(bare(each).args for each in values[0]), strict=True)
    old, new = next((pair for pair in arguments if pair[0] != pair[1]), values[0])
    moved = tuple(Pin(*(swapped(term, old, new) for term in pin)) for pin in goal.pins)
    if not laboratory.trial(replace(goal, relation=change.relation, pins=moved)).is_tight:
        return None
    others = (each.goal for each in states(replace(question, relation=unmarked(change.relation))))
    return next((each for each in others if laboratory.trial(each).is_tight), None)


def _restored(change: Change) -> int:
    """The size of the largest part that the change makes the same as one which only the other side has."""
    own, other = (_parts(change.path[0].args[side]) for side in (change.side, 1 - change.side))
    return max(
        (new.size for old, new in change.wholes() if new in other and new not in own and old not in other), default=0
    )


@lru_cache(maxsize=8)
def _parts(side: Term) -> frozenset[Term]:
    return frozenset(parts(side))


def _kinds(state: State, trial: Trial) -> list[str]:
    """An inequality that fails only in part may well lack a fact that orders two terms, or two symbols."""
    is_equation = state.goal.relation.name == "=="
    fails_throughout = trial.failing > _THROUGHOUT
    kinds = [*SMALL, *["index", "function"] * fails_throughout, *["symbol"] * is_equation]
    return kinds + ["factor"] * (fails_throughout and state.mismatch <= is_equation)


def _loosens(change: Change, restored: int, state: State, trial: Trial) -> bool:
    """Whether a change that leaves the sides unequal tells anything. Some change makes almost any inequality hold."""
    if change.kind not in SMALL or state.mismatch > 1:
        return False
    if change.kind == "sign":
        is_term = all(part.op not in ("fn", "pow") for part in change.path[:-1])
        is_alike = len({side.key.count("mean:") for side in state.goal.relation.args}) == 1 and not state.mismatch
        return change.old.op == "neg" and is_term and is_alike and not state.goal.pins and trial.failing > _THROUGHOUT
    is_formula = all(part.op in _FORMULA for part in parts(state.goal.relation))
    is_literal = change.old.op == "num" or change.kind == "exponent"
    is_closed = is_formula and is_literal and not state.mismatch and trial.failing > _OFTEN
    return not any("slack:" in pin.value.key for pin in state.goal.pins) and (
        is_closed or restored >= _SMALLEST_RESTORED
    )


def _may_sharpen(change: Change, state: State, trial: Trial) -> bool:
    """Whether it would tell if the change left an inequality that nothing can be taken from, as the classical are."""
    is_bare = not state.mismatch and not state.goal.pins
    return is_bare and change.kind in ("constant", "exponent") and trial.failing > _MOSTLY


def _is_plausible(change: Change, restored: int, state: State, question: Question) -> bool:
    """Nobody means a step that changes nothing. A symbol that changes, or a factor that goes, often has a reason."""
    left, right = change.relation.args
    is_in_event = any(part.op == "ind" for part in change.path)
    is_in_centring = sum(part.op == "mean" for part in change.path[:-1]) > 1
    if left == right or ((is_in_event or is_in_centring) and restored < _SMALLEST_RESTORED):
        return False
    if change.new.op == "neg" and (change.path[-2].name in ("sqrt", "log") or _is_a_length(change)):
        return False
    if change.kind == "index" and change.new.is_variable:
        is_stray = change.old.head in question.strays or restored >= _SMALLEST_RESTORED or change.old.name.isupper()
        return is_stray and not _is_deliberate(change)
    if change.kind in ("symbol", "factor") and len(state.goal.pins) > 1:
        return bare(change.old).head in question.strays
    if change.kind == "symbol":
        return bare(change.old).head in question.strays or not state.mismatch
    if change.kind == "factor":
        differing = set(parts(change.old)) ^ set(parts(change.new))
        is_formula = all(part.op in ARITHMETIC or bare(part).op == "sym" for part in differing)
        return is_formula and (
            not state.mismatch or all(each.is_variable for part in differing for each in quantities(part))
        )
    return True


def _is_deliberate(change: Change) -> bool:
    """Whether the index is exchanged throughout its side, or is the only one that its sum runs over."""
    own, other = (change.path[0].args[side] for side in (change.side, 1 - change.side))
    is_idle = any(new.op == "sum" and new.args[1].name not in new.args[0].free for _, new in change.wholes())
    return is_idle or (change.old.is_variable and substitute(own, {change.old.name: change.new}) == other)


def _is_a_length(change: Change) -> bool:
    """Whether a whole side is changed that cannot be negative."""
    return len(change.path) == 2 and (change.old.op == "norm" or change.old.name in ("abs", "sqrt"))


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
