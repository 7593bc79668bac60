"""Numbers that are easy to quote."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from math import log2, log10

from flint import arb, fmpq

from theorycheck.kernel.numerics.reals import EXACT_BITS, Real, settle
from theorycheck.syntax.expr import Expr, literal, node, number

_TEN = fmpq(10)
_MAX_DENOMINATOR = 1000
_SMALL = 12
_MAX_PARTIAL_QUOTIENTS = 16
# The costs of quoting, in something like bits: of a decimal, of each of its digits, and of its size, in which each of
# the first zeros counts; and of a denominator's bits. A fraction up to _CHEAP needs no other spelling.
_DECIMAL_COST, _DIGIT_COST, _EXPONENT_COST, _COUNTED_ZEROS = 1.5, 2.5, 1.5, 6
_DENOMINATOR_COST, _SUM_COST, _CHEAP = 1.4, 2, 5
# A number this close to a twelfth is also spelt as that plus the rest.
_TWELFTHS, _CLOSE = 12, fmpq(1, 10**8)


def rational(x: Real) -> fmpq:
    """The number itself, or the centre of a finite ball; the nearest number within reach if that is too long."""
    centre = settle(x.mid()) if isinstance(x, arb) else x
    if isinstance(centre, fmpq):
        return centre
    # FLINT ends the process when asked to write out such a number.
    return fmpq(2) ** EXACT_BITS * (1 if centre > 1 else -1 if centre < -1 else 0)


def decade(x: fmpq) -> int:
    """The exponent of the leading decimal digit of a number that is not zero."""
    power = int((x.p.bit_length() - x.q.bit_length()) * log10(2)) + 1
    while _TEN**power > abs(x):
        power -= 1
    return power


def _decimal_cost(x: fmpq) -> float:
    places = x.q.bit_length()
    scaled = x * _TEN**places
    if scaled.q != 1:
        return float("inf")
    digits = str(abs(scaled.p)).rstrip("0")
    size = abs(decade(x))
    exponent = min(size, _COUNTED_ZEROS) + _EXPONENT_COST * log2(1 + size)
    return _DECIMAL_COST + _DIGIT_COST * len(digits) + exponent + (digits[-1] not in "15") / 2


def _spellings(x: fmpq) -> Iterator[tuple[float, Expr]]:
    size = abs(x)
    cost = log2(int(size.p) + 1) + _DENOMINATOR_COST * log2(int(size.q))
    yield cost + (x < 0), number(x)
    if cost > _CHEAP:
        yield _decimal_cost(x) + (x < 0), node("neg", literal(size)) if x < 0 else literal(size)
        near = fmpq((_TWELFTHS * x + fmpq(1, 2)).floor(), _TWELFTHS)
        if near and 0 < abs(x - near) < _CLOSE:
            (first, left), (second, right) = written(near), written(x - near)
            yield first + second + _SUM_COST, node("add", left, right)


def written(x: fmpq) -> tuple[float, Expr]:
    """The cost of quoting a number, in something like bits, and its cheapest spelling."""
    return min(_spellings(x), key=lambda spelling: spelling[0])


def _fraction(lo: fmpq, hi: fmpq | None, room: int) -> fmpq | None:
    """The fraction with the least terms strictly between ends that are not negative, unless it is long."""
    whole = lo.floor()
    if hi is None or whole + 1 < hi:
        return fmpq(whole + 1)
    rest = _fraction(1 / (hi - whole), None if lo == whole else 1 / (lo - whole), room - 1) if room else None
    return None if rest is None or rest.p > _MAX_DENOMINATOR else whole + 1 / rest


def _decimal(lo: fmpq, hi: fmpq | None) -> fmpq:
    """A decimal with few digits and a moderate exponent, strictly between ends that are not negative."""
    top = 10 * lo + 2 if hi is None else min(hi, 10 * lo + 2)
    step = _TEN ** (decade(top - lo) + 1)
    while True:
        for unit in (step, step / 2):
            if (candidate := ((lo / unit).floor() + 1) * unit) < top:
                return candidate
        step /= 10


def simplest(lo: fmpq | None, hi: fmpq | None) -> fmpq:
    """A number that is cheap to quote, strictly between the ends. None is infinite."""
    if lo is None or lo < 0:
        return fmpq() if hi is None or hi > 0 else -simplest(-hi, None if lo is None else -lo)
    fraction = _fraction(lo, hi, _MAX_PARTIAL_QUOTIENTS)
    if fraction is not None and fraction.p + fraction.q < _SMALL:
        return fraction
    decimal = _decimal(lo, hi)
    return decimal if fraction is None or written(decimal)[0] <= written(fraction)[0] else fraction


def simple_numbers(lo: fmpq | None, hi: fmpq | None, ends: list[fmpq], is_whole: bool) -> Iterator[fmpq]:
    """The given ends and the numbers strictly between `lo` and `hi`, roughly from the cheapest to quote."""
    queue: list[tuple[float, fmpq, tuple[fmpq | None, fmpq | None] | None]] = []

    def offer(a: fmpq | None, b: fmpq | None) -> None:
        if a is None or b is None or a + is_whole < b:
            x = simplest(a, b)
            heappush(queue, (written(x)[0], x, (a, b)))

    for end in dict.fromkeys(ends):
        heappush(queue, (written(end)[0], end, None))
    offer(lo, hi)
    while queue:
        _, x, around = heappop(queue)
        if x.q == 1 or not is_whole:
            yield x
        if around is not None:
            offer(around[0], x)
            offer(x, around[1])
