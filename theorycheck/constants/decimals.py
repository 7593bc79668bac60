"""Decimals just beside a number."""

from __future__ import annotations

from flint import arb, ctx

from theorycheck.kernel.numerics.digits import round_down, round_up
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.points import sign
from theorycheck.kernel.numerics.reals import Real, ball
from theorycheck.kernel.verdicts import satisfies
from theorycheck.syntax.claim import NEGATIVE, POSITIVE, Claim, Relation
from theorycheck.syntax.expr import ZERO, Expr, number
from theorycheck.syntax.parser import parse_expr

ROUGH_DIGITS = 20
_BITS_PER_DIGIT, _SPARE_PRECISION, _SPARE_ACCURACY = 4, 256, 32
_MAX_BITS = 1 << 14
_WHOLE_ERROR = 1e-9
_LOG_ERROR = 0.001  # So that a gap of exactly 10^-n counts as n digits.


def _precision(digits: int) -> int:
    return _BITS_PER_DIGIT * digits + _SPARE_PRECISION


def value_of(tree: Expr, digits: int) -> Real:
    """The value of a formula without variables, to well over that many digits unless its terms cancel."""
    with ctx.workprec(_precision(digits)):
        return Values({}, _BITS_PER_DIGIT * digits + _SPARE_ACCURACY)[tree]


def rounded(tree: Expr, side: int, digits: int) -> str:
    """The value to that many significant digits, rounded up (side 1) or down (side -1)."""
    return (round_up if side > 0 else round_down)(value_of(tree, digits), digits)


def beside(tree: Expr, side: int, digits: int) -> Expr:
    """A decimal of that many significant digits just above or below the value, and never within 1% of a unit of it."""
    with ctx.workprec(_precision(digits)):
        x = ball(value_of(tree, digits))
        if x.contains(0):
            return parse_expr(f"{side}e-{digits}")
        x += side * abs(x) * arb(10) ** (-digits - 1)
        return parse_expr((round_up if side > 0 else round_down)(x, digits))


def eased(tree: Expr, side: int, factor: int) -> Expr:
    """A number of one digit that is further to that side by about the factor."""
    return beside(tree * factor if is_beyond(tree, ZERO, side) else tree / factor, side, 1)


def whole_beside(tree: Expr, side: int) -> Expr:
    """The nearest integer at or above the value (side 1), or at or below it (side -1), allowing for a small error."""
    with ctx.workprec(_precision(ROUGH_DIGITS)):
        return number((ball(value_of(tree, ROUGH_DIGITS)) * side - _WHOLE_ERROR).mid().ceil().fmpz() * side)


def is_beyond(first: Expr, second: Expr, side: int) -> bool:
    """Whether the first is certainly above the second (side 1) or below it (side -1)."""
    return sign(first - second, {}, _MAX_BITS) == (POSITIVE if side > 0 else NEGATIVE)


def is_equal(first: Expr, second: Expr) -> bool:
    """Whether the two numbers are certainly equal, however they are spelt."""
    return first is second or satisfies(
        Claim(Relation((ZERO, ZERO), ("==",)), (Relation((first, second), ("==",)),)), {}
    )


def agreement(first: Expr, second: Expr, most: int) -> int:
    """The number of significant digits, up to `most`, to which two values agree; of decimal places, beside 0."""
    with ctx.workprec(_precision(most)):
        a, b = ball(value_of(first, most)), ball(value_of(second, most))
        scale = abs(a).max(abs(b)) if a * b > 0 else arb(1)
        gap = (abs(a - b) / scale).upper() + arb(10) ** (-most - 1)
        return max(0, min(most, int(_LOG_ERROR - float(gap.log_base(10)))))
