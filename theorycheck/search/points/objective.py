"""A fact to be broken on the set that some hypotheses allow, and the price of looking at points of it."""

from __future__ import annotations

from functools import cached_property

from flint import ctx

from theorycheck.kernel.context import Context
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import Chart, Coordinates
from theorycheck.search.points.descent import Probe
from theorycheck.search.points.estimates import FINE, ROUGH, Estimates
from theorycheck.search.points.landmarks import landmarks
from theorycheck.search.points.margins import UNKNOWN, Level, Margin, breach, has_gap, margin_of, terms
from theorycheck.search.points.prices import is_slow, price
from theorycheck.syntax.claim import Claim, Fact
from theorycheck.syntax.expr import Expr

# Working precisions, each with the accuracy asked of integrals and long sums.
_PRECISIONS = ((PRECISION, ROUGH), (3 * PRECISION, FINE), (12 * PRECISION, 112), (32 * PRECISION, 112))
MAX_REFINEMENTS = len(_PRECISIONS) - 1
_COORDINATE_PRICE = 12


class Objective:
    """The margins of one fact at the points of a claim's hypotheses. `spent` adds up their prices.

    The precision is raised up to `refinements` times at a point where that may help.
    """

    def __init__(self, claim: Claim, fact: Fact) -> None:
        self.claim, self.fact, self.hypotheses = claim, fact, claim.hypotheses()
        self.context = Context.of(self.hypotheses, claim.integers)
        self.chart = Chart(self.context, sorted(fact.expr.free.union(claim.variables)))
        self.trees = [fact.expr, *(hypothesis.expr for hypothesis in self.hypotheses)]
        self.spent = self.points = 0
        self.refinements = 1
        self.seeks_gaps = True
        self.lowest = Probe(UNKNOWN, ())

    @cached_property
    def price(self) -> int:
        """The price of one margin at the lowest precision."""
        formulas = sum(price(term) for tree in self.trees for _, term in terms(tree))
        return _COORDINATE_PRICE * len(self.chart.axes) + formulas

    @cached_property
    def marks(self) -> list[list[Expr]]:
        """The landmarks of each variable."""
        return landmarks(self.context, self.chart.axes, self.trees)

    @cached_property
    def _max_refinements(self) -> int:
        return 1 if any(map(is_slow, self.trees)) else MAX_REFINEMENTS

    def judge(self, values: Estimates) -> tuple[Margin, bool]:
        """The margin at a point of the set, and whether more precision could not tell more."""
        margin, is_clear = margin_of(self.fact, values)
        if margin is UNKNOWN and not self.seeks_gaps:
            return UNKNOWN, True
        if margin is UNKNOWN and has_gap(self.fact.expr, values):
            return Margin(Level.UNDEFINED), True
        return margin, is_clear

    def look(self, coordinates: Coordinates) -> Margin:
        """The margin at a point."""
        margin = UNKNOWN
        for step, (precision, accuracy) in enumerate(_PRECISIONS[: 1 + min(self.refinements, self._max_refinements)]):
            self.spent += self.price * (1 + step)
            with ctx.workprec(precision):
                margin, is_clear = self._look(coordinates, accuracy)
            if is_clear:
                break
        self.points += margin.level < Level.OUTSIDE
        if margin.level >= Level.TRUE and margin < self.lowest.margin:
            self.lowest = Probe(margin, coordinates)
        return margin

    def _look(self, coordinates: Coordinates, accuracy: int) -> tuple[Margin, bool]:
        values = self.chart.locate(coordinates, accuracy)
        if values is None:
            return UNKNOWN, True
        missed, is_clear = breach(self.hypotheses, values)
        if missed is not None:
            return Margin(Level.OUTSIDE, missed), is_clear
        judgement = self.judge(values)
        self.spent += values.surcharge
        return judgement
