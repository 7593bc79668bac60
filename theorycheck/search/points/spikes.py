"""Finding narrow spikes, which no sample meets, with intervals."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from flint import arb

from theorycheck.kernel.numerics.evaluators import enclose
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.search.points.charts import Coordinates, exactly
from theorycheck.search.points.numbers import written
from theorycheck.search.points.objective import Objective
from theorycheck.syntax.claim import NEGATIVE
from theorycheck.syntax.expr import Expr, var

_CELL_PRICE = 4  # In points.
_BOTTOMLESS = -1e30  # An enclosure that reaches below this says nothing of how deep the formula goes.


def suspect_cells(objective: Objective) -> Iterator[Coordinates]:
    """Centres of the cells on which intervals allow the worst failure. The cells are charged to the objective."""
    names = [var(axis.name) for axis in objective.chart.axes]
    whole = objective.context.ranges.box(frozenset(x.name for x in names))
    queue: list[tuple[float, int, int, dict[Expr, Interval]]] = [(0.0, 0, 0, {x: whole[x] for x in names})]
    tickets = count(1)
    while queue:
        _, depth, _, box = heappop(queue)
        middles = [side.middle() if side.only is None else side.only for side in box.values()]
        centre = [middle for middle in middles if middle is not None]
        if len(centre) < len(names):
            continue
        yield tuple(exactly(written(middle)[1]) for middle in centre)
        wide = [(x, middle) for x, middle in zip(names, centre, strict=True) if box[x].only is None]
        if not wide:
            continue
        x, cut = wide[depth % len(wide)]
        for half in (Interval(None, cut), Interval(cut, None)):
            cell = box | {x: box[x].meet(half)}
            if (rank := _rank(objective, cell, depth + 1)) is not None:
                heappush(queue, (rank, depth + 1, next(tickets), cell))


def _rank(objective: Objective, cell: dict[Expr, Interval], depth: int) -> float | None:
    """The lower, the sooner the cell is split. None if it holds no failure."""
    objective.spent += _CELL_PRICE * objective.price
    if not all(enclose(fact.expr, cell).signs & fact.signs for fact in objective.hypotheses):
        return None
    expr, signs = objective.fact
    values = enclose(-expr if signs & NEGATIVE else expr, cell)
    if not values.signs & NEGATIVE:
        return None
    worst = _BOTTOMLESS if values.lo is None else float(arb(values.lo))
    return worst / depth if worst > _BOTTOMLESS else -1 / depth**2
