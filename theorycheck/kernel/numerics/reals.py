"""A real number is an exact rational while that is short, and a ball after. A ball that is not finite says nothing."""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb, ctx, fmpq

from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE

Real = fmpq | arb
Point = Mapping[str, Real]
NAN = arb.nan()
EXACT_BITS = 1 << 17  # The longest rational that arithmetic at a point keeps exact.


class Undefined(ArithmeticError):
    """The expression certainly has no real value at the point."""


def ball(x: Real) -> arb:
    """A ball around x. An integer stays exact, however long."""
    return x if isinstance(x, arb) else arb(x.p) if x.q == 1 else arb(x)


def settle(x: Real, bits: int = EXACT_BITS) -> Real:
    """The same number: a rational if it is exact and about that short, a ball if not."""
    if isinstance(x, fmpq):
        return x if x.height_bits() <= bits else arb(x)
    if x.is_exact() and x.is_finite() and abs(x.man_exp()[1]) <= bits:
        return x.fmpq()
    return x


def is_known(x: Real) -> bool:
    """Whether x is a rational or a finite ball."""
    return isinstance(x, fmpq) or x.is_finite()


def signs_of(x: Real) -> int:
    """The signs that x may have."""
    if x > 0:
        return POSITIVE
    if x < 0:
        return NEGATIVE
    return NULL if x == 0 else NONNEGATIVE if x >= 0 else NONPOSITIVE if x <= 0 else ANY


def exact_power(base: fmpq, exponent: fmpq, bits: int = EXACT_BITS) -> fmpq | None:
    """The power, if it has a value that is rational and short."""
    p, q = exponent.p, exponent.q
    if base == 0:
        return None if p < 0 else fmpq(int(p == 0))
    if base == 1 or (base == -1 and q == 1):
        return base ** int(p % 2)
    height = base.height_bits()
    if abs(p) * height > bits * q:
        return None
    if q == 1:
        return base ** int(p)
    if base < 0 or q > height:
        return None
    root = fmpq(base.p.root(int(q)), base.q.root(int(q)))
    return root ** int(p) if root ** int(q) == base else None


def power(base: arb, exponent: arb) -> arb:
    """The real power of finite balls: 0^0 is 1, and a negative base needs an integer exponent."""
    if base > 0:
        return base**exponent
    if exponent.is_zero():
        return arb(1)
    if not exponent.is_integer():
        return arb(0).union(base.upper() ** exponent) if base >= 0 and exponent > 0 else NAN
    is_odd = exponent.man_exp()[1] == 0
    if base < 0:
        size = (-base) ** exponent
        return -size if is_odd else size
    size = base.abs_upper() ** exponent if exponent > 0 else NAN
    return size.union(-size if is_odd else arb(0))


def tolerance() -> arb:
    """The relative size of a rounding error at the current precision."""
    return arb(2) ** -ctx.prec
