"""Decimals in which every digit is guaranteed, written in the claim notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import process_time

from flint import arb, ctx, fmpq, fmpz

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.points import has_quadrature
from theorycheck.kernel.numerics.reals import Real, ball, is_known
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import MAX_EXPONENT
from theorycheck.syntax.traversal import substitute

MAX_DIGITS = 1_000_000
_MOST_BITS = 1 << 17


@dataclass(frozen=True)
class Digits:
    """`value` is the number rounded to the nearest in its last place, and `lower <= number <= upper`.

    `significant` falls short of the digits asked for if no more could be guaranteed. It is 0 for a number that could
    not be told from 0: `value` is then 0 to the places shown, or None. All are None if no bound was found.
    """

    value: str | None
    lower: str | None
    upper: str | None
    significant: int


def _ends(x: Real, digits: int) -> tuple[fmpq, fmpq, int]:
    """Rationals of moderate size and a power of ten, whose products bound the finite number x."""
    if isinstance(x, fmpq):
        return x, x, 0
    mantissa, exponent = x.abs_upper().man_exp()
    with ctx.workprec(4 * digits + 64 + x.bits() + exponent.bit_length()):
        shift = (exponent + mantissa.bit_length()) * arb(2).log() / arb(10).log()
        power = 0 if abs(shift) < 1000 else int(shift.mid().floor().fmpz())
        x = x / arb(10) ** power
        margin = x.abs_upper() * arb(2) ** -ctx.prec if power or not x.is_exact() else arb(0)
        if abs(x.mid()) < margin:  # As a rational, so tiny a middle might fill the memory.
            x = arb(0, x.abs_upper())
        x = arb(x, margin)
    middle, radius = x.mid().fmpq(), x.rad().fmpq()
    return middle - radius, middle + radius, power


def _decimal(x: fmpq, power: int, digits: int, rounding: Callable[[fmpq], fmpz]) -> str:
    """x 10^power with that many significant digits."""
    if not x:
        return "0"
    exponent = len(str(abs(x.p))) - len(str(x.q))
    exponent -= abs(x) < fmpq(10) ** exponent
    figures = str(abs(rounding(x * fmpq(10) ** (digits - 1 - exponent))))
    exponent += len(figures) - digits + power
    sign, figures = "-" * (x < 0), figures[:digits]
    if -5 <= exponent < digits:
        figures, point = "0" * -exponent + figures, max(exponent, 0) + 1
        return f"{sign}{figures[:point]}.{figures[point:]}".rstrip(".")
    scale = f"e{exponent}" if abs(exponent) <= MAX_EXPONENT else f"*10^({fmpz(exponent)})"
    return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + scale


def round_down(x: Real, digits: int) -> str:
    """A decimal with that many significant digits that is at most the finite number x."""
    lo, _, power = _ends(x, digits)
    return _decimal(lo, power, digits, fmpq.floor)


def round_up(x: Real, digits: int) -> str:
    """A decimal with that many significant digits that is at least the finite number x."""
    _, hi, power = _ends(x, digits)
    return _decimal(hi, power, digits, fmpq.ceil)


def round_nearest(x: Real, digits: int) -> str | None:
    """The finite number x to that many significant digits, if all of its ball rounds alike."""
    lo, hi, power = _ends(x, digits)
    first, last = (_decimal(end, power, digits, lambda y: (y + fmpq(1, 2)).floor()) for end in (lo, hi))
    return first if first == last else None


def to_digits(x: Real, digits: int) -> Digits:
    """As many digits of x as are certain, up to those asked for; one more if x lies on the edge between two."""
    if not is_known(x):
        return Digits(None, None, None, 0)
    lower, upper = round_down(x, digits), round_up(x, digits)
    if lower == upper:
        exact = re.sub(r"\.?0*(?=$|[e*])", "", lower, count=1) if "." in lower else lower
        return Digits(exact, exact, exact, digits)
    most = min(digits, ball(x).rel_accuracy_bits() * 3 // 10 + 2) if isinstance(x, arb) else digits
    for count in (most, most + 1, *range(most - 1, max(most - 8, 0), -1)) if most > 0 else ():
        if nearest := round_nearest(x, count):
            return Digits(nearest, lower, upper, count)
    is_tiny = abs(ball(x)) < fmpq(1, 2 * fmpz(10) ** digits)
    return Digits("0." + "0" * digits if is_tiny else None, round_down(x, 2), round_up(x, 2), 0)


def guaranteed(expr: Expr, point: Mapping[str, Expr], digits: int, patience: float = 1.0) -> Digits:
    """The value at a point. Raises `Undefined`, or `InputError` if a variable has no value.

    The precision rises while digits are missing, until a cap or for `patience` seconds of processor time.
    """
    expr = substitute(expr, point)
    if expr.free:
        raise InputError(f"no value is given for {', '.join(sorted(expr.free))}")
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"the number of digits must be between 1 and {MAX_DIGITS}")
    bits, deadline = digits * 10 // 3 + 24, process_time() + patience
    most = 4 * bits if has_quadrature(expr) else max(4 * bits, _MOST_BITS)
    best = Digits(None, None, None, 0)
    while True:
        with ctx.workprec(bits):
            found = to_digits(Values({}, bits - 12)[expr], digits)
        if found.lower is not None and found.significant >= best.significant:
            best = found
        if best.significant >= digits or bits >= most or process_time() > deadline:
            return best
        bits *= 2
