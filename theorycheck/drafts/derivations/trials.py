"""How a goal fares in random models of its hypotheses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from theorycheck.drafts.derivations.goals import Goal
from theorycheck.drafts.derivations.sampling import POOL, Models, Range, Values
from theorycheck.drafts.derivations.terms import OO, ZERO, Term, addends, is_atom, mapped, parts, quantities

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
        return self.is_informative and self._share_beyond(self.tolerance) < 0.04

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
        self._models: dict[object, Models] = {}

    def models(self, goal: Goal) -> Models:
        """Models of the goal's ranges."""
        ranges, others = _ranges(goal)
        key = frozenset(ranges.items()), frozenset(others)
        if key not in self._models:
            pool, is_met = Models(ranges, _ALL_ROWS), np.ones(POOL, dtype=bool)
            for condition in others:
                is_met &= _by_model(pool.value(condition)).min(axis=1) == 1
            self._models[key] = Models(ranges, _ALL_ROWS[is_met][:_SIZE])
        return self._models[key]

    def trial(self, goal: Goal, is_tight: bool = False) -> Trial:
        """The trial of a goal. If it `is_tight`, the facts among its hypotheses hold with equality."""
        return trial(self.models(goal), pinned(goal, is_tight))


def pinned(goal: Goal, is_tight: bool = False) -> Term:
    """The goal's relation in the models of its facts."""
    relation = goal.relation
    for part, value in goal.pins:
        if is_tight:
            value = mapped(value, lambda each: ZERO if each.op == "slack" else None)
        relation = mapped(relation, lambda each: value if each == part else None)  # noqa: B023
    return relation


def trial(models: Models, relation: Term) -> Trial:
    """The trial of a relation in these models."""
    if not len(models.rows):
        return Trial(relation.name, np.zeros(0), _EXACT)
    with np.errstate(all="ignore"):
        size = sum(np.abs(models.value(term)) for side in relation.args for term in addends(side) or [side])
        gaps = _by_model(difference(models, relation) / np.where(size == 0, 1e-300, size))
    gaps = gaps[np.isfinite(gaps).all(axis=1)]
    worst = np.abs(gaps).max(axis=1) if relation.name == "==" else gaps.min(axis=1)
    is_rough = "int:" in relation.key or OO.key in relation.key
    return Trial(relation.name, worst, _ROUGH if is_rough else _EXACT)


def difference(models: Models, relation: Term) -> Values:
    """The right side less the left."""
    with np.errstate(all="ignore"):
        return models.value(relation.args[1]) - models.value(relation.args[0])


def _by_model(values: Values) -> Values:
    """One row for each model."""
    return np.moveaxis(values, -3, 0).reshape(values.shape[-3], -1)


def _ranges(goal: Goal) -> tuple[dict[str, Range], list[Term]]:
    """The range of each head, and the other hypotheses that no pin takes care of."""
    ranges: dict[str, Range] = {}
    others = []
    terms = [goal.relation, *(pin.value for pin in goal.pins)]
    for end in (each for term in terms for each in _ends_of_sums(term)):
        ranges[end.head] = Range(ends_a_sum=True)
    pinned_keys = [pin.part.key for pin in goal.pins]
    for given in goal.given:
        condition = given.condition
        while condition.op == "all":
            condition = condition.args[0]
        atom = next(filter(is_atom, condition.args), None)
        narrower = atom and _narrowed(ranges.get(atom.head, Range()), atom, condition)
        if atom and narrower:
            ranges[atom.head] = narrower
        elif condition is given.condition and not any(key in condition.key for key in pinned_keys):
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
