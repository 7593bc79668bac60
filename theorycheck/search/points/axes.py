"""An order of the variables in which each is bounded in terms of the earlier ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import NAN, Real, ball
from theorycheck.kernel.projection import oriented
from theorycheck.search.points.estimates import Columns, Estimates
from theorycheck.search.points.numbers import rational
from theorycheck.search.roots import Root, roots
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, number, var

# The side of an end is the direction from it into the range.
LOWER, UPPER = 1, -1
_MAX_WIDTHS = 12
_HALF = fmpq(1, 2)
_HUGE = arb(10) ** 4090
_TINY = 1 / _HUGE


class AxisEnd(NamedTuple):
    """The tightest bound on one side. For an integer the value is rounded inward, and the formula is not."""

    value: Real
    is_strict: bool
    expr: Expr


def is_moderate(x: Real) -> bool:
    """Whether the number is neither too large nor too small to be written out."""
    if isinstance(x, fmpq) or _TINY < abs(x) < _HUGE:
        return True
    return abs(x) < _HUGE and (abs(x.mid()) > _TINY or x.mid().is_zero())


def nearest_integer(x: Real) -> Real:
    """The integer, or a ball that is not finite if it is too large to be written out."""
    if is_moderate(x):
        return fmpq((rational(x) + _HALF).floor())
    return fmpq() if abs(ball(x)) < 1 else NAN


class Axis:
    """One variable. Its `marks` are zeros of the hypotheses that are not known to bound it from either side."""

    def __init__(self, name: str, zeros: Sequence[Root] = (), is_whole: bool = False) -> None:
        self.name, self.is_whole = name, is_whole
        self.bounds = [zero for zero in zeros if zero.side]
        self.marks = [zero.value for zero in zeros if not zero.side]
        numbers = [bound.value.rational for bound in self.bounds if bound.value.rational is not None]
        self._fixed_ends = self._tightest(numbers) if len(numbers) == len(self.bounds) else None

    def ends(self, earlier: Estimates) -> dict[int, AxisEnd]:
        """The ends that there are, under LOWER and UPPER, given the earlier variables."""
        return self._tightest(earlier[b.value] for b in self.bounds) if self._fixed_ends is None else self._fixed_ends

    def ends_at_each(self, earlier: Columns) -> list[dict[int, AxisEnd]]:
        """The same at many points."""
        if self._fixed_ends is not None:
            return [self._fixed_ends] * earlier.count
        return list(map(self._tightest, zip(*(earlier[bound.value] for bound in self.bounds), strict=True)))

    def _tightest(self, values: Iterable[Real]) -> dict[int, AxisEnd]:
        found: dict[int, AxisEnd] = {}
        for (expr, side, is_strict), value in zip(self.bounds, values, strict=True):
            if not is_moderate(value):
                continue
            if self.is_whole:
                value, is_strict = _first_integer(value, side, is_strict), False
            old = found.get(side)
            if old is None or (value - old.value) * side > 0 or (is_strict and not (old.value - value) * side > 0):
                found[side] = AxisEnd(value, is_strict, expr)
        return found


def _first_integer(bound: Real, side: int, is_strict: bool) -> Real:
    whole = nearest_integer(bound)
    is_short = (bound - whole) * side > 0 or (is_strict and not (whole - bound) * side > 0)
    return whole + side * is_short


@lru_cache(maxsize=1024)
def axes_of(context: Context) -> list[Axis]:
    """An order in which to choose the variables so that few choices break a fact.

    It is found from the end: the variable that is easiest to solve for goes last, and takes the facts that mention it.
    """
    pending = {poly.expr: signs for fact in context.facts for poly, signs in oriented(context, fact)}
    remaining, order = set(context.names), []

    def difficulty(name: str) -> tuple[int, bool, int, str]:
        sides = [[root.side for root in roots(context, tree, name)] for tree in pending if name in tree.free]
        flat = [side for found in sides for side in found]
        unsolved = sum(not any(found) for found in sides)
        return unsolved, name in context.integers, flat.count(LOWER) * flat.count(UPPER), name

    while remaining:
        name = min(remaining, key=difficulty) if len(remaining) > 1 else min(remaining)
        remaining.remove(name)
        zeros = []
        for tree in [tree for tree in pending if name in tree.free]:
            is_strict = pending.pop(tree) == POSITIVE
            zeros += [root._replace(is_strict=is_strict) for root in roots(context, tree, name)]
        pending.update(_room_between(context, zeros))
        order.append(Axis(name, [*zeros, *_evident_bounds(context, name)], name in context.integers))
    return order[::-1]


def _room_between(context: Context, bounds: Sequence[Root]) -> Iterator[tuple[Expr, int]]:
    """What the other variables must meet for each lower bound to lie below each upper one."""
    pairs = ((low.value, high.value) for low in bounds for high in bounds if (low.side, high.side) == (LOWER, UPPER))
    widths = [high - low for low, high in pairs if low.free or high.free]
    for width in filter(context.is_defined, widths[:_MAX_WIDTHS]):
        for poly, _ in oriented(context, Fact(width, NONNEGATIVE)):
            # Real bounds that meet leave nothing to draw from; whole ones leave one integer.
            yield poly.expr, NONNEGATIVE if context.ranges.is_whole(poly) else POSITIVE


def _evident_bounds(context: Context, name: str) -> Iterator[Root]:
    values = context.ranges.box(frozenset([name]))[var(name)]
    low, high = values.rational_ends()
    if low is not None:
        yield Root(number(low), LOWER, values.lo_open)
    if high is not None:
        yield Root(number(high), UPPER, values.hi_open)
