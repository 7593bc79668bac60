"""The least value of a formula under a claim's hypotheses, as far as a numerical search can tell."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, ctx

from theorycheck.kernel.numerics.reals import Real, ball, is_known
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import Places
from theorycheck.search.points.exploring import Enough, explore
from theorycheck.search.points.readings import BLIND, Level, Quick, Reading, terms
from theorycheck.search.points.rounding import Point, roughly, shrink
from theorycheck.search.points.terrain import Terrain
from theorycheck.syntax.claim import NONNEGATIVE, Claim, Fact
from theorycheck.syntax.expr import Expr


class Minimum(NamedTuple):
    """The lowest value seen, and an exact point where the formula is nearly that low. Neither is rigorous."""

    value: arb
    point: Point


class _Heights(Terrain):
    def judge(self, values: Quick) -> tuple[Reading, bool]:
        value: Real = sum((sign * values[term] for sign, term in terms(self.fact.expr)), arb(0))
        bits = ball(value).rel_one_accuracy_bits() if is_known(value) else 0
        return Reading(Level.TRUE, ball(value).mid()) if bits > 10 else BLIND, bits > 45


def minimise(
    claim: Claim, formula: Expr, effort: int = 2, keep_going: Callable[[], bool] = lambda: True
) -> Minimum | None:
    """Search the points that meet the hypotheses, with an effort from 1 to 5. None if the formula had no value."""

    def notice(_reading: Reading, _places: Places) -> None:
        if not keep_going():
            raise Enough

    with ctx.workprec(PRECISION):
        terrain = _Heights(claim, Fact(formula, NONNEGATIVE))
        if terrain.chart.stages:
            explore(terrain, effort, notice, 1e-14)
        else:
            terrain.look(())
        lowest, places = terrain.lowest
        if lowest.level != Level.TRUE:
            return None
        enough = Reading(Level.TRUE, (lowest.score + abs(lowest.score) * 1e-12).mid())
        point = next(shrink(terrain, places, lambda trial: terrain.look(trial) <= enough), None)
        return Minimum(lowest.score, point or roughly(terrain, places))
