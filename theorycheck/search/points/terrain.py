"""A fact to be broken on the set that some hypotheses allow, and the price of looking at points of it."""

from __future__ import annotations

from functools import cached_property

from flint import ctx

from theorycheck.kernel.context import Context
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import Chart, Places
from theorycheck.search.points.landmarks import landmarks
from theorycheck.search.points.readings import (
    BLIND,
    ROUGH,
    Level,
    Quick,
    Reading,
    breach,
    has_gap,
    is_slow,
    price,
    read,
    terms,
)
from theorycheck.syntax.claim import Claim, Fact
from theorycheck.syntax.expr import Expr

# Working precisions, each with the accuracy asked of integrals and long sums.
_PRECISIONS = ((PRECISION, ROUGH), (3 * PRECISION, 56), (12 * PRECISION, 112), (32 * PRECISION, 112))
_OVERHEAD = 12


class Terrain:
    """The readings of one fact at the points of a claim's hypotheses. `spent` adds up their prices."""

    def __init__(self, claim: Claim, fact: Fact) -> None:
        self.claim, self.fact, self.hypotheses = claim, fact, claim.hypotheses()
        self.context = Context.of(self.hypotheses, claim.integers)
        self.chart = Chart(self.context, sorted(fact.expr.free.union(claim.variables)))
        self.trees = [fact.expr, *(hypothesis.expr for hypothesis in self.hypotheses)]
        self.spent = self.points = 0
        self.refinements = 1
        self.seeks_gaps = True
        self.lowest: tuple[Reading, Places] = BLIND, ()

    @cached_property
    def price(self) -> int:
        """The price of one reading at the lowest precision."""
        return _OVERHEAD * len(self.chart.stages) + sum(price(term) for tree in self.trees for _, term in terms(tree))

    @cached_property
    def marks(self) -> list[list[Expr]]:
        """The landmarks of each variable."""
        return landmarks(self.context, self.chart.stages, self.trees)

    @cached_property
    def _max_refinements(self) -> int:
        return 1 if any(map(is_slow, self.trees)) else len(_PRECISIONS)

    def judge(self, values: Quick) -> tuple[Reading, bool]:
        """The reading at a point of the set, and whether more precision could not tell more."""
        reading, is_clear = read(self.fact, values)
        if reading is BLIND and not self.seeks_gaps:
            return BLIND, True
        if reading is BLIND and has_gap(self.fact.expr, values):
            return Reading(Level.UNDEFINED), True
        return reading, is_clear

    def look(self, places: Places) -> Reading:
        """The reading at a point, with the precision raised a few times if that may help."""
        reading = BLIND
        for step, (precision, accuracy) in enumerate(_PRECISIONS[: 1 + min(self.refinements, self._max_refinements)]):
            self.spent += self.price * (1 + step)
            with ctx.workprec(precision):
                reading, is_clear = self._look(places, accuracy)
            if is_clear:
                break
        self.points += reading.level < Level.OUTSIDE
        if reading.level >= Level.TRUE and reading < self.lowest[0]:
            self.lowest = reading, places
        return reading

    def _look(self, places: Places, accuracy: int) -> tuple[Reading, bool]:
        values = self.chart.locate(places, accuracy)
        if values is None:
            return BLIND, True
        missed, is_clear = breach(self.hypotheses, values)
        if missed is not None:
            return Reading(Level.OUTSIDE, missed), is_clear
        judgement = self.judge(values)
        self.spent += values.surcharge
        return judgement
