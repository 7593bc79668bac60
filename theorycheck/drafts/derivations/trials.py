"""How a goal fares in random models of its hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
from numpy.typing import NDArray

from theorycheck.drafts.derivations.goals import Goal, Pin
from theorycheck.drafts.derivations.sampling import POOL, Models, Range, Values
from theorycheck.drafts.derivations.terms import (
    OO,
    ZERO,
    Term,
    addends,
    is_atom,
    mapped,
    opened,
    parts,
    quantities,
    swapped,
)

_SIZE, _FEWEST = 64, 6
_EXACT, _ROUGH, _ORDINARY = 1e-8, 1e-4, 1e-3
_ALL_ROWS = np.arange(POOL)


@dataclass(frozen=True)
class Trial:
    """For each model in which both sides have a value, the right side less the left, as a share of their sizes."""

    sign: str
    gaps: Values
    tolerance: float

    @property
    def is_informative(self) -> bool:
        """Whether there are enough such models."""
        return len(self.gaps) >= _FEWEST

    @property
    def is_tight(self) -> bool:
        """Whether the sides agree throughout."""
        return self.is_informative and float(np.mean(np.abs(self.gaps) > self.tolerance)) < 0.04

    @property
    def holds(self) -> bool:
        """Whether the goal may be true."""
        return self.is_informative and self._share_beyond(10 * self.tolerance) == 0

    @property
    def is_sharp(self) -> bool:
        """Whether it holds, and in some model only just."""
        return self.holds and float(np.min(self.gaps)) < 2 * _ORDINARY

    @property
    def may_hold(self) -> bool:
        """Whether nothing speaks against the goal."""
        return self.holds or not self.is_informative

    @property
    def failing(self) -> float:
        """The share of failures among the models in which the sides differ."""
        differing = float(np.mean(np.abs(self.gaps) > self.tolerance)) if self.is_informative else 0
        return differing and self._share_beyond(self.tolerance) / differing

    @property
    def fails_plainly(self) -> bool:
        """Whether it fails at ordinary points, and by more than a rounded constant would."""
        return self.is_informative and self._share_beyond(_ORDINARY) > 0.1

    def _share_beyond(self, tolerance: float) -> float:
        return float(np.mean((np.abs(self.gaps) if self.sign == "==" else -self.gaps) > tolerance))


class Laboratory:
    """Keeps the models of each set of ranges, so that a part is evaluated once."""

    def __init__(self) -> None:
        self._models: dict[object, tuple[Models, bool]] = {}

    def models(self, goal: Goal) -> tuple[Models, bool]:
        """Models of those of the goal's ranges that small values can meet, and whether these are all."""
        ranges, others = _ranges(goal)
        key = frozenset(ranges.items()), frozenset(others)
        if key not in self._models:
            pool, is_met = Models(ranges, _ALL_ROWS), np.ones(POOL, dtype=bool)
            meets_all = True
            for condition in others:
                fewer = is_met & (_by_model(pool.value(condition)).min(axis=1) == 1)
                is_met, meets_all = (fewer, meets_all) if fewer.sum() >= 2 * _FEWEST else (is_met, False)
            self._models[key] = Models(ranges, _ALL_ROWS[is_met][:_SIZE]), meets_all
        return self._models[key]

    def trial(self, goal: Goal, is_tight: bool = False) -> Trial:
        """The trial of a goal. If it `is_tight`, the facts among its hypotheses hold with equality."""
        return self.bench(goal, is_tight)(goal.relation)

    def bench(self, goal: Goal, is_tight: bool = False) -> Callable[[Term], Trial]:
        """What gives the trial of any relation under the goal's hypotheses."""
        models, meets_all = self.models(goal)
        pins = [Pin(*map(_without_slack, pin)) for pin in goal.pins] if is_tight else goal.pins
        is_met = np.ones(len(models.rows), dtype=bool)
        for given in goal.given:
            if given.is_range and given.condition.op == "cmp" and _is_pinned(given.condition, goal.pins):
                is_met &= _by_model(models.value(pinned(given.condition, pins))).min(axis=1, initial=1) == 1

        def trial(relation: Term) -> Trial:
            found = _trial(models, pinned(relation, pins), is_met)
            # An inequality may need the range that is left out. An identity seldom does.
            return found if meets_all or relation.name == "==" or found.holds else replace(found, gaps=found.gaps[:0])

        return trial


def _without_slack(term: Term) -> Term:
    return mapped(term, lambda each: ZERO if each.op == "slack" else None)


def _is_pinned(condition: Term, pins: Sequence[Pin]) -> bool:
    return any(pin.part.key in condition.key for pin in pins)


def pinned(term: Term, pins: Sequence[Pin]) -> Term:
    """The term in models that have these pins."""
    for part, value in pins:
        term = swapped(term, part, value)
    return term


def _trial(models: Models, relation: Term, is_met: NDArray[np.bool_]) -> Trial:
    if not len(models.rows):
        return Trial(relation.name, np.zeros(0), _EXACT)
    with np.errstate(all="ignore"):
        size = sum(np.abs(models.value(term)) for side in relation.args for term in addends(side) or [side])
        gaps = _by_model(difference(models, relation) / np.where(size == 0, 1e-300, size))
    # Events that never happen in these models tell nothing.
    is_met = is_met & bool(np.any(size) or "ind:" not in relation.key)
    gaps = gaps[np.isfinite(gaps).all(axis=1) & is_met]
    worst = np.abs(gaps).max(axis=1) if relation.name == "==" else gaps.min(axis=1)
    is_rough = "int:" in relation.key or OO.key in relation.key
    return Trial(relation.name, worst, _ROUGH if is_rough else _EXACT)


def difference(models: Models, relation: Term) -> Values:
    """The right side less the left."""
    with np.errstate(all="ignore"):
        return models.value(relation.args[1]) - models.value(relation.args[0])


def _by_model(values: Values) -> Values:
    """One row for each model."""
    return np.moveaxis(values, -3, 0).reshape(values.shape[-3], values.size // max(1, values.shape[-3]))


def _ranges(goal: Goal) -> tuple[dict[str, Range], list[Term]]:
    """The range of each head, and the other hypotheses that no pin takes care of."""
    ranges: dict[str, Range] = {}
    others = []
    terms = [goal.relation, *(pin.value for pin in goal.pins)]
    for end in (each for term in terms for each in _ends_of_sums(term)):
        ranges[end.head] = Range(is_whole=True, ends_a_sum=True)
    for given in (given for given in goal.given if given.is_range):
        condition = opened(given.condition)[1]
        atom = next(filter(is_atom, condition.args), None)
        narrower = atom and _narrowed(ranges.get(atom.head, Range()), atom, condition)
        if atom and narrower:
            ranges[atom.head] = narrower
        elif condition is given.condition and not _is_pinned(condition, goal.pins):
            others.append(condition)
    return ranges, others


def _ends_of_sums(term: Term) -> Iterator[Term]:
    for part in parts(term):
        if part.op == "range":
            yield from (each for end in part.args for each in quantities(end))


def _narrowed(old: Range, atom: Term, condition: Term) -> Range | None:
    """The range under a condition that compares the atom with a number."""
    if condition.op == "whole":
        return replace(old, is_whole=True)
    is_upper = condition.args[0] is atom
    if condition.op != "cmp" or condition.name not in ("<", "<=") or (end := condition.args[is_upper].value) is None:
        return None
    margin = 1e-9 * (condition.name == "<")
    low, high = (-inf, float(end) - margin) if is_upper else (float(end) + margin, inf)
    return replace(old, low=max(old.low, low), high=min(old.high, high))
