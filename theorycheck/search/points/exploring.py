"""Where to look for a point at which a fact fails, and in which order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from random import Random

from flint import arb, fmpq

from theorycheck.search.points.charts import EDGE, FAR_END, MIDDLE, Coordinate, Coordinates, exactly, near_side
from theorycheck.search.points.descent import Descent, Enough, Probe, by_margin
from theorycheck.search.points.estimates import Estimates
from theorycheck.search.points.margins import Level, Margin
from theorycheck.search.points.numbers import rational
from theorycheck.search.points.objective import Objective
from theorycheck.search.points.prices import is_slow
from theorycheck.search.points.rounding import snapped
from theorycheck.search.points.spikes import suspect_cells
from theorycheck.syntax.claim import NULL
from theorycheck.syntax.expr import number
from theorycheck.syntax.traversal import has_binder

# At each effort: the price that may be paid, and the largest coordinate (5.5 is near 1e53, and 9.8 near 1e3900).
_BUDGETS = (0, 9_000, 40_000, 130_000, 400_000, 1_200_000)
_REACHES = (0, 5.5, 7.8, 7.8, 9.8, 9.8)
MAX_EFFORT = len(_BUDGETS) - 1
# The shares of the budget for each kind of point. Descents get the rest.
_CORNERS, _SIMPLE, _CELLS, _RANDOM, _INTEGERS = 1 / 2, 1 / 10, 1 / 4, 1 / 6, 1 / 6
_STEPS_PER_EFFORT = 35
_FLATNESS = 0.02
_MIN_GRID = 6
_NEAR_TIE = 1e-3
# Where the sides touch, the margin tends to zero and draws every descent. Short reaches in turn keep them away.
_SHORT_REACHES = (3.2, EDGE, 1.8, 4.2)
_RANDOM_STARTS = 4
# A random coordinate is mostly normal, with this deviation, and otherwise even over the reach.
_NORMAL_CHANCE, _DEVIATION = 0.75, 1.3
_ON_BOUND_CHANCE, _ON_MARK_CHANCE, _ANCHORED_CHANCE = 0.14, 0.07, 0.22


def explore(
    objective: Objective, effort: int, notice: Callable[[Margin, Coordinates], None], flatness: float = _FLATNESS
) -> None:
    """Show `notice` point after point, until the effort is spent or it raises `Enough`."""
    effort = min(effort, MAX_EFFORT)
    fewest_points = 16 + 4 * effort**3
    budget = max(_BUDGETS[effort], fewest_points * objective.price)
    limit = objective.spent + budget
    objective.refinements = 0 if effort == 1 and is_slow(objective.fact.expr) else (effort + 2) // 2

    def look(coordinates: Coordinates) -> Margin:
        if objective.spent > limit:
            raise Enough
        margin = objective.look(coordinates)
        notice(margin, coordinates)
        return margin

    chart, steps = objective.chart, _STEPS_PER_EFFORT * effort
    grid = _grid(effort, len(chart.axes), budget // objective.price)
    descent = Descent(look, _REACHES[effort], steps, flatness, grid, objective.marks, Random(effort))
    with suppress(Enough):
        probes = [*map(descent.probe, _rationed(objective, chart.corners(), _CORNERS * budget))]
        probes += map(descent.probe, _rationed(objective, chart.simple_points(), _SIMPLE * budget))
        if effort > 1 and not has_binder(objective.fact.expr):
            probes += map(descent.probe, _rationed(objective, suspect_cells(objective), _CELLS * budget))
        if len(chart.axes) == 1:
            _along_line(objective, descent, budget, effort)
        else:
            _from_many_starts(objective, descent, probes, budget)


def _grid(effort: int, dimension: int, points: int) -> int:
    """The size of a scan: fine on a line, and never so fine that one sweep takes over a fifth of the points."""
    wanted = 20 * effort**2 if dimension == 1 else _MIN_GRID + 3 * effort
    return max(_MIN_GRID, min(points // (5 * dimension), wanted))


def _rationed(objective: Objective, points: Iterable[Coordinates], budget: float) -> Iterator[Coordinates]:
    """The first points, for as long as looking at them stays within the budget."""
    limit = objective.spent + int(budget)
    return takewhile(lambda _: objective.spent < limit, points)


def _finish(objective: Objective, descent: Descent, minimum: Probe) -> None:
    """Try exact points near a minimum, where a tie or an equation may hold exactly."""
    level, score = minimum.margin
    is_strict = not objective.fact.signs & NULL
    if level == Level.OUTSIDE or (is_strict and level < Level.OUTSIDE and score < _NEAR_TIE):
        for coordinates in snapped(objective, minimum.coordinates):
            descent.look(coordinates)


def _along_line(objective: Objective, descent: Descent, budget: int, effort: int) -> None:
    (marks,) = objective.marks
    inside = [mark for mark in marks if descent.look((exactly(mark),)).level != Level.OUTSIDE]
    _finish(objective, descent, descent.scan((MIDDLE,), 0))
    if objective.chart.axes[0].is_whole:
        _one_by_one(objective, descent, _INTEGERS * budget)
    descent.grid = max(descent.grid // 3, _MIN_GRID)
    # The first effort may not get through the landmarks, so the later ones start from the other end.
    for mark in dict.fromkeys([*(inside if effort == 1 else reversed(inside)), *marks[:2]]):
        for side in (1, -1):
            _finish(objective, descent, descent.scan((FAR_END._replace(anchor=mark, side=side),), 0))


def _one_by_one(objective: Objective, descent: Descent, budget: float) -> None:
    """Integers can fail singly: by parity, by rounding or by chance."""
    ends = objective.chart.axes[0].ends(Estimates({}))
    side = near_side(ends)
    first = rational(ends[side].value) if ends else fmpq(-int(budget / (2 * objective.price)))
    for coordinates in _rationed(objective, ((exactly(number(first + side * step)),) for step in count()), budget):
        if descent.look(coordinates).level == Level.OUTSIDE and len(ends) == 2:
            break


def _from_many_starts(objective: Objective, descent: Descent, probes: list[Probe], budget: int) -> None:
    """Descend in turn from one of the best points so far, and from random ones with and without a simplex first."""
    reach = descent.reach
    probes += map(descent.probe, _rationed(objective, (_anywhere(descent) for _ in count()), _RANDOM * budget))
    probes.sort(key=by_margin)
    for turn in count():
        descent.reach = min(reach, _SHORT_REACHES[turn % len(_SHORT_REACHES)])
        rank, kind = divmod(turn, 3)
        if kind == 0 and rank < len(probes):
            start = probes[rank]
        else:
            start = min((descent.probe(_anywhere(descent)) for _ in range(_RANDOM_STARTS)), key=by_margin)
        if kind == 1:
            start = descent.simplex(start)
        _finish(objective, descent, descent.descend(start))


def _anywhere(descent: Descent) -> Coordinates:
    """A random start within the reach, often on a bound, on a landmark or near one."""
    random, reach, coordinates = descent.random, descent.reach, []
    for marks in descent.marks:
        luck, side = random.random(), random.choice((1, -1))
        t = random.gauss(0, _DEVIATION) if random.random() < _NORMAL_CHANCE else random.uniform(-1, 1) * reach
        t = max(-reach, min(t, reach))
        if luck < _ON_BOUND_CHANCE:
            coordinates.append(Coordinate(arb(EDGE * side)))
        elif luck > 1 - _ON_MARK_CHANCE:
            coordinates.append(exactly(random.choice(marks)))
        elif luck > 1 - _ANCHORED_CHANCE:
            coordinates.append(Coordinate(arb(t), random.choice(marks), side))
        else:
            coordinates.append(Coordinate(arb(t)))
    return tuple(coordinates)
