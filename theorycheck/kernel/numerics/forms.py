"""Centred forms: enclosures that use derivatives, and so shrink faster than the box."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache
from math import comb

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.numerics.evaluators import Enclosures, Values
from theorycheck.kernel.numerics.intervals import WHOLE, Interval
from theorycheck.kernel.numerics.regularity import is_smooth
from theorycheck.kernel.numerics.series import affordable_order, taylor_model
from theorycheck.syntax.claim import POSITIVE
from theorycheck.syntax.expr import Expr

_ORDER = 12


@lru_cache(maxsize=64)
def _bernstein(order: int, _precision: int) -> arb_mat:
    """Takes the coefficients of a polynomial to its Bernstein coefficients on [-1, 1], whose hull holds its values."""
    degrees = range(order + 1)
    columns = [fmpq_poly([-1, 1]) ** k * fmpq_poly([1, 1]) ** (order - k) for k in degrees]
    return arb_mat(fmpq_mat([[column[j] / comb(order, j) for column in columns] for j in degrees]))


def _parabola(slope: Interval, curvature: Interval, step: Interval) -> Interval:
    """The values of slope*h + curvature*h^2, completing the square where that opens upward."""
    values = slope * step + curvature * step.power(2)
    if curvature.signs != POSITIVE:
        return values
    return values.meet(Interval((-slope.power(2) / curvature.scale(fmpq(4))).lo, None))


class Forms:
    """An expression on the closure of a box of variables. Each form is the whole line where it does not apply."""

    def __init__(self, expr: Expr, sides: Mapping[Expr, Interval]) -> None:
        self.expr = expr
        self.sides = {x: Interval(side.lo, side.hi) for x, side in sides.items() if x.name in expr.free}
        self.moving = [x for x, side in self.sides.items() if side.only is None]
        self.values = Enclosures(self.sides)

    def slope(self, x: Expr, of: Expr | None = None) -> Interval | None:
        """The derivative's values, if the expression (or `of`) is defined and smooth in x on the whole box."""
        expr = self.expr if of is None else of
        try:
            return self.values[derivative(expr, x)] if is_smooth(expr, x.name, self.values) else None
        except NoDerivative:
            return None

    @cached_property
    def _centre(self) -> Enclosures | None:
        centre = {}
        for x, side in self.sides.items():
            if not (isinstance(side.lo, fmpq) and isinstance(side.hi, fmpq)):
                return None
            centre[x] = Interval.point((side.lo + side.hi) / 2)
        return Enclosures(centre)

    def taylor(self) -> Interval:
        """The hull of a Taylor model's Bernstein coefficients in one variable; the mean-value form in several."""
        centre = self._centre
        if centre is None:
            return WHOLE
        if len(self.moving) == 1:
            return self._high_order(self.moving[0])
        values = centre[self.expr]
        for x in self.moving:
            slope = self.slope(x)
            if slope is None:
                return WHOLE
            values += slope * (self.sides[x] - centre[x])
        return values

    def _high_order(self, x: Expr) -> Interval:
        lo, hi = self.sides[x].rational_ends()
        at = Values({y.name: side.only for y, side in self.sides.items() if side.only is not None})
        order = affordable_order(self.expr, x.name, _ORDER)
        if lo is None or hi is None or not (model := taylor_model(self.expr, x.name, at, lo, hi, order)):
            return WHOLE
        radius = arb((hi - lo) / 2)
        scaled = arb_mat(order + 1, 1, [c * radius**k for k, c in enumerate(model)])
        coefficients = (_bernstein(order, ctx.prec) * scaled).entries()
        if not all(c.is_finite() for c in coefficients):
            return WHOLE
        least, most = min(c.lower() for c in coefficients), max(c.upper() for c in coefficients)
        return Interval.point(least).span(Interval.point(most))

    def quadratic(self) -> Interval:
        """Taylor's formula of first order at the centre, with the Hessian on the box as its remainder."""
        centre = self._centre
        if centre is None or any(self.slope(x) is None for x in self.moving):
            return WHOLE
        steps = {x: self.sides[x] - centre[x] for x in self.moving}
        values = centre[self.expr]
        for i, x in enumerate(self.moving):
            first = derivative(self.expr, x)
            for y in self.moving[i:]:
                second = self.slope(y, first)
                if second is None:
                    return WHOLE
                if y is x:
                    values += _parabola(centre[first], second.scale(fmpq(1, 2)), steps[x])
                else:
                    values += second * steps[x] * steps[y]
        return values
