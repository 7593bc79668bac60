"""The points of a bound's grid that meet its hypotheses, each with its `best` or `worst` variable set."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from flint import fmpq
from mpmath import inf, mpf
from scipy import optimize

from theorycheck.kernel.numerics.reals import Real
from theorycheck.tightness.arrays import rational
from theorycheck.tightness.bounds import WrittenFormula
from theorycheck.tightness.evaluation import Evaluator, NoisyValue, Point, middle
from theorycheck.tightness.findings import Parameters, parameters

_SCAN = 25
_WIDE = 50  # A positive range whose ends differ by more than this factor is scanned geometrically.
_TOLERANCE = 1e-3  # As a share of the two gaps around the scan's best point.


@dataclass(frozen=True)
class Site:
    """A point, and the evaluator that measures there."""

    evaluator: Evaluator
    point: Point

    @property
    def position(self) -> Real:
        """The value of the grid's first variable."""
        return self.point[self.evaluator.bound.axis]

    @property
    def held(self) -> Parameters:
        """The values of its other variables."""
        return parameters({name: self.point[name] for name in list(self.evaluator.bound.over)[1:]})

    def read(self, formula: WrittenFormula) -> NoisyValue:
        """The formula's value here."""
        return self.evaluator.read(formula, self.point)

    def having(self, values: Point) -> Site:
        """The same with these values set."""
        return replace(self, point={**self.point, **values})

    def moved_to(self, position: Real) -> Site | None:
        """The site at another value of the first variable, or None if it cannot meet the hypotheses."""
        return _site(self.evaluator, {**self.point, self.evaluator.bound.axis: position})


def grid(evaluator: Evaluator) -> list[list[Site]]:
    """A series along the first variable for each setting of the others. A constant to be fitted is 1."""
    bound = evaluator.bound
    values = {name: [evaluator.exact(value, {}) for value in formulas] for name, formulas in bound.over.items()}
    unit = {bound.fit: fmpq(1)} if bound.fit else {}
    series = []
    for _, places in groupby(sorted(bound.points, key=lambda place: place[::-1]), lambda place: place[1:]):
        points = ({name: values[name][i] for name, i in zip(values, place, strict=True)} for place in places)
        sites = (_site(evaluator, {**point, **unit}) for point in points)
        if allowed := [site for site in sites if site]:
            series.append(allowed)
    if not series:
        raise bound.place.error("no point of the grid satisfies the hypotheses")
    return series


def _site(evaluator: Evaluator, point: Point) -> Site | None:
    bound, choice = evaluator.bound, evaluator.bound.choice
    if choice is None:
        return Site(evaluator, point) if evaluator.allows(point) else None
    # The choice is made on other trials than it is judged on: the worst of many noisy values is worse than the truth.
    scout = Evaluator(bound, replace(evaluator.sampling, seed=evaluator.sampling.seed + 1, effort=0))

    def cost(number: float) -> mpf:
        trial = {**point, choice.name: rational(number)}
        if not scout.allows(trial):
            return inf
        value = middle(scout.read(bound.formula, trial).value)
        if choice.goal == "best":
            return bound.direction * value
        return bound.direction * _gap(value, middle(scout.read(bound.truth, trial).value))

    number = _least(cost, evaluator.number(choice.low, point), evaluator.number(choice.high, point))
    return None if number is None else Site(evaluator, {**point, choice.name: rational(number)})


def _gap(first: mpf, second: mpf) -> mpf:
    """The difference relative to both numbers, from -1 to 1: it orders as their ratio does, and allows any signs."""
    if first == inf:
        return mpf(1)
    return (first - second) / (abs(first) + abs(second)) if first != second else mpf(0)


def _least(cost: Callable[[float], mpf], low: float, high: float) -> float | None:
    """Where the cost is least, if it is ever finite. A scan picks the valley, since there may be several."""
    spacing = np.geomspace if 0 < _WIDE * low < high else np.linspace
    scan: list[float] = spacing(low, high, _SCAN).tolist()
    least, i = min((cost(number), i) for i, number in enumerate(scan))
    if least == inf:
        return None
    left, right = sorted((scan[max(i - 1, 0)], scan[min(i + 1, _SCAN - 1)]))
    # The cost may lie beyond the range of a double, but its gap to the scan's least does not.
    found = optimize.minimize_scalar(
        lambda number: float(_gap(cost(number), least)),
        bounds=(left, right),
        options={"xatol": _TOLERANCE * (right - left)},
    )
    return float(found.x) if found.fun < 0 else scan[i]
