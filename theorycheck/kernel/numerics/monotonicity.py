"""Enclosures of functions on intervals, from where they rise and fall. Arb is called at the ends alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb, fmpq

from theorycheck.kernel.numerics.intervals import ABOVE_ZERO, EMPTY, FROM_ZERO, UNIT, WHOLE, End, Interval
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE

# A function at finite ends, or the whole line where it has no value or an end is infinite.
At = Callable[..., Interval]
Shape = Callable[..., Interval]
ZERO, ONE, HALF = Interval.point(0), Interval.point(1), Interval.point(fmpq(1, 2))
SIGNED_UNIT = Interval(fmpq(-1), fmpq(1))


def between(lo: int | fmpq | None, hi: int | fmpq | None, brackets: str = "()") -> Interval:
    """An interval as it is written."""
    first, last = (None if end is None else fmpq(end) for end in (lo, hi))
    return Interval(first, last, brackets[0] == "(", brackets[1] == ")")


def rising(at: At, x: Interval) -> Interval:
    """The values of a function that increases strictly on x."""
    if x.is_empty:
        return EMPTY
    first = at(x.lo)
    return Interval(first.lo, (first if x.hi is x.lo else at(x.hi)).hi, x.lo_open, x.hi_open)


def falling(at: At, x: Interval) -> Interval:
    """The values of a function that decreases strictly on x."""
    return EMPTY if x.is_empty else Interval(at(x.hi).lo, at(x.lo).hi, x.hi_open, x.lo_open)


def monotone(domain: Interval, pivot: int, left: Interval, middle: fmpq | int, right: Interval) -> Shape:
    """A strictly monotone function: `middle` at the pivot, within `left` before it and within `right` after it."""
    parts = ((NEGATIVE, left), (NULL, Interval.point(middle)), (POSITIVE, right))
    images = [EMPTY] * 8
    for signs in range(8):
        for sign, part in parts:
            images[signs] = images[signs].hull(part) if signs & sign else images[signs]
    direction = rising if (right - Interval.point(middle)).signs == POSITIVE else falling
    shift = Interval.point(-pivot)

    def shape(at: At, x: Interval) -> Interval:
        x = x if domain is WHOLE else x.meet(domain)
        return direction(at, x).meet(images[(x + shift if pivot else x).signs])

    return shape


def odd(domain: Interval, limit: int | None) -> Shape:
    """An odd increasing function that stays below the limit."""
    return monotone(domain, 0, -between(0, limit), 0, between(0, limit))


def corners(at: At, box: Sequence[Interval], directions: Sequence[int]) -> Interval:
    """The values of a function that never falls (1) or never rises (-1) in each argument."""
    if any(side.is_empty for side in box):
        return EMPTY
    least = [side.lo if direction > 0 else side.hi for side, direction in zip(box, directions, strict=True)]
    most = [side.hi if direction > 0 else side.lo for side, direction in zip(box, directions, strict=True)]
    first = at(*least)
    return Interval(first.lo, (first if least == most else at(*most)).hi)


def anywhere(at: At, *box: Interval) -> Interval:
    """The values on balls around the intervals. Loose unless those are narrow."""
    return at(*(side.ball() if side.only is None else side.only for side in box))


def _pi() -> Interval:
    return Interval.point(arb.pi())


def wave(peak: fmpq) -> Shape:
    """Sine or cosine, which is (-1)^j at (peak + j) pi."""

    def shape(at: At, x: Interval) -> Interval:
        turns = (x / _pi() - Interval.point(peak)).integers()
        if not (turns.is_empty or turns.only is not None):
            return SIGNED_UNIT
        first, last = at(x.lo), at(x.hi)
        values = Interval(first.lo, first.hi, x.lo_open, x.lo_open)
        values = values.span(Interval(last.lo, last.hi, x.hi_open, x.hi_open))
        if turns.only is not None:
            values = values.span(-ONE if turns.only.p % 2 else ONE)
        return values.meet(SIGNED_UNIT)

    return shape


def tangent(at: At, x: Interval) -> Interval:
    """Increasing between poles."""
    return rising(at, x) if (x / _pi() - HALF).integers().is_empty else WHOLE


def arctangent(at: At, x: Interval) -> Interval:
    """Increasing, and below pi/2."""
    return rising(at, x).meet(Interval.of_signs(x.signs)).meet(between(-1, 1) * _pi() * HALF)


def floor(x: Interval) -> Interval:
    """The integers in (x - 1, x]."""
    lower = x.lo - 1 if isinstance(x.lo, fmpq) else (x - ONE).lo
    values = Interval(lower, x.hi, True, x.hi_open).integers()
    return values.meet(FROM_ZERO) if x.signs | NONNEGATIVE == NONNEGATIVE else values


def gamma(at: At, x: Interval) -> Interval:
    """Gamma or its logarithm. On x > 0 it falls to a minimum at 1.46163214496..., then rises."""
    if x.signs & NEGATIVE:
        return anywhere(at, x)
    left, right = fmpq(146163214496, 10**11), fmpq(146163214497, 10**11)
    values = falling(at, x.meet(between(0, left, "(]"))).hull(rising(at, x.meet(between(right, None, "[)"))))
    bottom = x.meet(between(left, right))
    return values if bottom.is_empty else values.hull(anywhere(at, bottom))


def digamma(at: At, x: Interval) -> Interval:
    """Increasing between poles."""
    return rising(at, x) if not x.signs & NEGATIVE or x.integers().is_empty else WHOLE


def polygamma(at: At, order: Interval, x: Interval) -> Interval:
    """On x > 0, positive and falling for odd orders; negative and rising for even ones above 0."""
    n = order.only
    if n == 0:
        return digamma(lambda end: at(n, end), x)
    if n is None or n.q != 1 or n < 0 or x.signs & NEGATIVE:
        return anywhere(at, order, x)
    if n.p % 2:
        return falling(lambda end: at(n, end), x).meet(ABOVE_ZERO)
    return rising(lambda end: at(n, end), x).meet(-ABOVE_ZERO)


def zeta(at: At, x: Interval) -> Interval:
    """Beyond its pole it falls to 1."""
    return anywhere(at, x) if (x - ONE).signs & NEGATIVE else falling(at, x).meet(between(1, None))


def binomial(at: At, n: Interval, k: Interval) -> Interval:
    """Positive while the three gamma functions are, and rising in n >= k >= 0."""
    if (k + ONE).signs != POSITIVE or (n - k + ONE).signs != POSITIVE or (n + ONE).signs != POSITIVE:
        return anywhere(at, n, k)
    if k.only is not None and k.only >= 0:
        return corners(at, (n, k), (1, 1)).meet(ABOVE_ZERO)
    return anywhere(at, n, k).meet(ABOVE_ZERO)


def besseli(at: At, order: Interval, x: Interval) -> Interval:
    """For x >= 0 and orders >= 0 it rises in x and falls in the order (DLMF 10.37). Its series has no negative term
    for orders >= -1."""
    if x.signs & NEGATIVE or (order + ONE).signs & NEGATIVE:
        return anywhere(at, order, x)
    values = anywhere(at, order, x) if order.signs & NEGATIVE else corners(at, (order, x), (-1, 1))
    return values.meet(FROM_ZERO if x.signs & NULL else ABOVE_ZERO)


def besselk(at: At, order: Interval, x: Interval) -> Interval:
    """Positive, falling in x and rising in the size of the order (DLMF 10.37)."""
    return corners(at, (abs(order), x.meet(ABOVE_ZERO)), (1, -1)).meet(ABOVE_ZERO)


def kl(at: At, p: Interval, q: Interval) -> Interval:
    """It grows as either argument moves away from the other."""
    p, q = p.meet(UNIT), q.meet(UNIT)
    over, under = corners(at, (p, q), (1, -1)), corners(at, (p, q), (-1, 1))
    signs = (p - q).signs
    values = over if not signs & NEGATIVE else under if not signs & POSITIVE else over.span(under).span(ZERO)
    return values.meet(FROM_ZERO if signs & NULL else ABOVE_ZERO)


def _probability(values: Interval, is_positive: bool, is_below_one: bool) -> Interval:
    return values.meet(Interval(UNIT.lo, UNIT.hi, is_positive, is_below_one))


def binom_cdf(at: At, k: Interval, n: Interval, p: Interval) -> Interval:
    """It rises in k, and falls in n and p."""
    values = corners(at, (floor(k), n.meet(FROM_ZERO), p.meet(UNIT)), (1, -1, -1))
    is_positive = not k.signs & NEGATIVE and (ONE - p).signs == POSITIVE
    return _probability(values, is_positive, (n - k).signs == p.signs == POSITIVE)


def poisson_cdf(at: At, k: Interval, mu: Interval) -> Interval:
    """It rises in k and falls in mu."""
    if mu.signs & NEGATIVE:
        return WHOLE
    return _probability(corners(at, (floor(k), mu), (1, -1)), not k.signs & NEGATIVE, mu.signs == POSITIVE)


def chi2_cdf(at: At, x: Interval, *parameters: Interval) -> Interval:
    """Central or not, it rises in x and falls in each parameter."""
    box = (x, *(parameter.meet(FROM_ZERO) for parameter in parameters))
    return _probability(corners(at, box, (1, -1, -1)[: len(box)]), x.signs == POSITIVE, True)


def ncx2_pdf(at: At, x: Interval, d: Interval, lam: Interval) -> Interval:
    """Positive exactly for x > 0. For d >= 2 it mixes central densities, which are at most 1/2."""
    if not x.signs & POSITIVE:
        return ZERO
    top = None if (d - Interval.point(2)).signs & NEGATIVE else HALF.hi
    return anywhere(at, x, d, lam).meet(Interval(ZERO.lo, top, not x.signs & NONPOSITIVE))


def power(exp: Shape, log: Shape, base: Interval, exponent: Interval) -> Interval:
    """The real power, given the enclosures of exp and log."""
    if exponent.only is not None:
        return base.power(exponent.only)
    signs, values = base.signs, EMPTY
    if signs & POSITIVE:
        positive = base.meet(ABOVE_ZERO)
        values = exp(exponent * log(positive)).meet(_exact_corner(positive, exponent))
    if signs & NULL:
        values = values.hull(ZERO if exponent.signs & POSITIVE else EMPTY).hull(ONE if exponent.signs & NULL else EMPTY)
    if signs & NEGATIVE and not exponent.integers().is_empty:
        sizes = exp(exponent * log(-base))
        values = values.hull(sizes).hull(-sizes)
    return values


def _exact_corner(base: Interval, exponent: Interval) -> Interval:
    """Bounds such as 2^n >= 2 for n >= 1, which the detour through log and exp would round away."""

    def raised(end: End) -> Interval:
        return base.power(end) if isinstance(end, fmpq) and end.height_bits() <= 8 else WHOLE

    signs = (base - ONE).signs
    if signs & NEGATIVE and signs & POSITIVE:
        return WHOLE
    least, most = (exponent.hi, exponent.lo) if signs & NEGATIVE else (exponent.lo, exponent.hi)
    return Interval(raised(least).lo, raised(most).hi)
