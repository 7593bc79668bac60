"""Where to look for a point at which a fact fails, and in which order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count, takewhile
from operator import itemgetter
from random import Random

from flint import arb, fmpq

from theorycheck.kernel.numerics.evaluators import enclose
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.search.points.charts import EDGE, Place, Places, at, ends
from theorycheck.search.points.descent import Descent, Spot
from theorycheck.search.points.numbers import rational, written
from theorycheck.search.points.readings import Level, Quick, Reading, is_slow
from theorycheck.search.points.rounding import snapped
from theorycheck.search.points.terrain import Terrain
from theorycheck.syntax.claim import NEGATIVE, NULL
from theorycheck.syntax.expr import Expr, number, var
from theorycheck.syntax.traversal import has_binder

# At each effort: the price that may be paid, and the largest coordinate (5.5 is near 1e53, and 9.8 near 1e3900).
_BUDGETS = (0, 9_000, 40_000, 130_000, 400_000, 1_200_000)
_REACHES = (0, 5.5, 7.8, 7.8, 9.8, 9.8)
MAX_EFFORT = len(_BUDGETS) - 1


class Enough(Exception):
    """The budget is spent, or the caller has what it wanted."""


def explore(terrain: Terrain, effort: int, notice: Callable[[Reading, Places], None], flatness: float = 0.02) -> None:
    """Show `notice` point after point, until the effort is spent or it raises `Enough`."""
    effort = min(effort, MAX_EFFORT)
    budget = max(_BUDGETS[effort], (16 + 4 * effort**3) * terrain.price)
    limit, readings = terrain.spent + budget, budget // terrain.price
    terrain.refinements = 0 if effort == 1 and is_slow(terrain.fact.expr) else (effort + 2) // 2

    def look(places: Places) -> Reading:
        if terrain.spent > limit:
            raise Enough
        reading = terrain.look(places)
        notice(reading, places)
        return reading

    size = len(terrain.chart.stages)
    grid = max(6, min(readings // (5 * size), 20 * effort**2 if size == 1 else 6 + 3 * effort))
    descent = Descent(look, terrain.marks, Random(effort), _REACHES[effort], grid, 35 * effort, flatness)
    try:
        spots = [*map(descent.spot, _rationed(terrain, terrain.chart.corners(), budget // 2))]
        spots += map(descent.spot, _rationed(terrain, terrain.chart.simple_points(), budget // 10))
        if effort > 1 and not has_binder(terrain.fact.expr):
            spots += map(descent.spot, _rationed(terrain, _suspect_cells(terrain), budget // 4))
        if size == 1:
            _along_line(terrain, descent, budget)
        else:
            _from_many_starts(terrain, descent, spots, budget)
    except Enough:
        return


def _rationed(terrain: Terrain, points: Iterable[Places], budget: int) -> Iterator[Places]:
    """The first points, for as long as looking at them stays within the budget."""
    limit = terrain.spent + budget
    return takewhile(lambda _: terrain.spent < limit, points)


def _finish(terrain: Terrain, descent: Descent, spot: Spot) -> None:
    """Try exact points near a minimum, where a tie or an equation may hold exactly."""
    is_strict = not terrain.fact.signs & NULL
    if spot[0].level == Level.OUTSIDE or (is_strict and spot[0].level < Level.OUTSIDE and spot[0].score < 1e-3):
        for places in snapped(terrain, spot[1]):
            descent.look(places)


def _along_line(terrain: Terrain, descent: Descent, budget: int) -> None:
    (marks,), (stage,), plain = terrain.marks, terrain.chart.stages, Place(arb(0))
    inside = [mark for mark in marks if descent.look((at(mark),)).level != Level.OUTSIDE]
    best = descent.scan((plain,), 0, plain)
    _finish(terrain, descent, best)
    if stage.is_whole:
        # Integers can fail one by one: by parity, by rounding or by chance.
        bounds = ends(stage, Quick({}))
        side = -1 if list(bounds) == [-1] else 1
        first = rational(bounds[side].value) if bounds else fmpq(-(budget // (12 * terrain.price)))
        for places in _rationed(terrain, ((at(number(first + side * step)),) for step in count()), budget // 6):
            if descent.look(places).level == Level.OUTSIDE and len(bounds) == 2:
                break
    descent.grid = max(descent.grid // 3, 6)
    for mark in dict.fromkeys([*inside[:: -1 if descent.reach > 6 else 1], *marks[:2]]):
        for side in (1, -1):
            _finish(terrain, descent, descent.scan((plain,), 0, Place(arb(EDGE), mark, side)))


def _from_many_starts(terrain: Terrain, descent: Descent, spots: list[Spot], budget: int) -> None:
    reach = descent.reach
    spots += map(descent.spot, _rationed(terrain, iter(descent.anywhere, None), budget // 6))
    spots.sort(key=itemgetter(0))
    for turn in count():
        # Where the sides touch, the margin tends to zero and draws every descent. A short reach keeps them away.
        descent.reach = min(reach, (3.2, reach, 1.8, 4.2)[turn % 4])
        if turn % 3 == 0 and turn // 3 < len(spots):
            start = spots[turn // 3]
        else:
            start = min((descent.spot(descent.anywhere()) for _ in range(4)), key=itemgetter(0))
        if turn % 3 == 1:
            start = descent.simplex(start)
        _finish(terrain, descent, descent.descend(start))


def _suspect_cells(terrain: Terrain) -> Iterator[Places]:
    """Centres of the cells on which intervals allow the worst failure. This finds spikes that no sample meets."""
    chart, (expr, signs) = terrain.chart, terrain.fact
    names = [var(stage.name) for stage in chart.stages]
    whole = terrain.context.ranges.box(frozenset(x.name for x in names))
    queue: list[tuple[float, int, int, dict[Expr, Interval]]] = [(0.0, 0, 0, {x: whole[x] for x in names})]
    tickets = count(1)
    while queue:
        _, depth, _, box = heappop(queue)
        middles = {x: side.middle() if side.only is None else side.only for x, side in box.items()}
        centre = [middle for middle in middles.values() if middle is not None]
        if len(centre) < len(names):
            continue
        yield tuple(at(written(middle)[1]) for middle in centre)
        wide = [i for i, x in enumerate(names) if box[x].only is None]
        if not wide:
            continue
        x, cut = names[wide[depth % len(wide)]], centre[wide[depth % len(wide)]]
        for half in (Interval(None, cut), Interval(cut, None)):
            cell = box | {x: box[x].meet(half)}
            terrain.spent += 4 * terrain.price
            if all(enclose(fact.expr, cell).signs & fact.signs for fact in terrain.hypotheses):
                values = enclose(-expr if signs & NEGATIVE else expr, cell)
                if values.signs & NEGATIVE:
                    worst = -1e30 if values.lo is None else max(float(arb(values.lo)), -1e30)
                    heappush(
                        queue,
                        (
                            worst / (1 + depth) if worst > -1e30 else -1 / (1 + depth) ** 2,
                            depth + 1,
                            next(tickets),
                            cell,
                        ),
                    )
