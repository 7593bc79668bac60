"""The least value of a formula under a claim's hypotheses, as far as a numerical search can tell."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, ctx

from theorycheck.kernel.numerics.reals import Real, ball, is_known
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import Coordinates
from theorycheck.search.points.descent import Enough
from theorycheck.search.points.estimates import Estimates
from theorycheck.search.points.exploring import explore
from theorycheck.search.points.margins import UNKNOWN, Level, Margin, terms
from theorycheck.search.points.objective import Objective
from theorycheck.search.points.rounding import ExactPoint, roughly, shrink
from theorycheck.syntax.claim import NONNEGATIVE, Claim, Fact
from theorycheck.syntax.expr import Expr

# With so many good bits a value is of use, and needs no more precision.
_USEFUL_BITS, _AMPLE_BITS = 10, 45
_FLATNESS = 1e-14
_ROUNDING_LOSS = 1e-12


class Minimum(NamedTuple):
    """The lowest value seen, and an exact point where the formula is nearly that low. Neither is rigorous."""

    value: arb
    point: ExactPoint


class _Heights(Objective):
    def judge(self, values: Estimates) -> tuple[Margin, bool]:
        value: Real = sum((sign * values[term] for sign, term in terms(self.fact.expr)), arb(0))
        bits = ball(value).rel_one_accuracy_bits() if is_known(value) else 0
        return Margin(Level.TRUE, ball(value).mid()) if bits > _USEFUL_BITS else UNKNOWN, bits > _AMPLE_BITS


def minimise(
    claim: Claim, formula: Expr, effort: int = 2, keep_going: Callable[[], bool] = lambda: True
) -> Minimum | None:
    """Search the points that meet the hypotheses, with an effort from 1 to 5. None if the formula had no value."""

    def notice(_margin: Margin, _coordinates: Coordinates) -> None:
        if not keep_going():
            raise Enough

    with ctx.workprec(PRECISION):
        objective = _Heights(claim, Fact(formula, NONNEGATIVE))
        if objective.chart.axes:
            explore(objective, effort, notice, _FLATNESS)
        else:
            objective.look(())
        lowest, coordinates = objective.lowest
        if lowest.level != Level.TRUE:
            return None
        enough = Margin(Level.TRUE, (lowest.score + abs(lowest.score) * _ROUNDING_LOSS).mid())
        point = next(shrink(objective, coordinates, lambda trial: objective.look(trial) <= enough), None)
        return Minimum(lowest.score, point or roughly(objective, coordinates))
