"""Guessing a closed form from digits, by lattice reduction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from flint import arb, fmpq, fmpz, fmpz_mat

from theorycheck.kernel.numerics.points import estimate
from theorycheck.syntax.expr import ONE, PI, ZERO, E, Expr, call, number, total
from theorycheck.syntax.parser import parse_expr

_LARGEST = 1e30
_MAX_RELATION_DIGITS = 14  # In all the integers of a relation together.
_SUMMANDS = "log(2) log(3) pi E 1/E 1/pi 1/log(2) pi^2 sqrt(pi) 1/sqrt(2*pi) E^2 1/E^2 sqrt(E) -digamma(1) zeta(3)"


def fraction(x: arb, digits: int, spare: int) -> Expr | None:
    """A rational that agrees with x to that many digits, and takes `spare` fewer to write."""
    if abs(x) < arb(10) ** -digits:
        return ZERO
    found = _relation([x, arb(1)], digits, spare)
    return None if found is None else number(fmpq(-found[1], found[0]))


def identify(x: arb, digits: int, spare: int = 8) -> Expr | None:
    """The same with a short formula in the common constants."""
    return next(matches(x, digits, spare), None)


def matches(x: arb, digits: int, spare: int) -> Iterator[Expr]:
    """All such formulas, the simplest first."""
    for guess in _guesses(x, digits, spare):
        if abs(estimate(guess, {}) - x) < arb(10) ** (2 - digits) * (abs(x) if guess is not ZERO else 1):
            yield guess


def _guesses(x: arb, digits: int, spare: int) -> Iterator[Expr]:
    if (rational := fraction(x, digits, spare - 2)) is not None:
        yield rational
    halves = sorted((fmpq(n, 2) for n in range(-4, 5)), key=abs)
    for a, b, c in product(halves, halves[:5], (0, 1, -1)):
        if sum(map(bool, (a, b, c))) <= 2:
            unit = PI ** number(a) * E ** number(b) * call("log", 2) ** number(c)
            if (square := fraction((x / estimate(unit, {})) ** 2, digits, spare)) not in (None, ZERO):
                yield (1 if x > 0 else -1) * call("sqrt", square or ONE) * unit
    if quadratic := _relation([x * x, x, arb(1)], digits, spare):
        lead, middle, last = map(number, quadratic)
        yield from ((sign * call("sqrt", middle * middle - 4 * lead * last) - middle) / (2 * lead) for sign in (1, -1))
    summands = [parse_expr(text) for text in _SUMMANDS.split()]
    for basis in (*([ONE, summand] for summand in summands), [ONE, *summands[:2]]):
        if (direct := _combination(x, basis, digits, spare)) is not None:
            yield direct
        if (inverse := _combination(1 / x, basis, digits, spare)) is not None:
            yield 1 / inverse
        if x > 0 and (logarithm := _combination(x.log(), basis, digits, spare)) is not None:
            yield call("exp", logarithm)


def _combination(x: arb, basis: Sequence[Expr], digits: int, spare: int) -> Expr | None:
    found = _relation([x, *(estimate(term, {}) for term in basis)], digits, spare)
    if found is None:
        return None
    return total(number(fmpq(-n, found[0])) * term for n, term in zip(found[1:], basis, strict=True))


def _relation(values: Sequence[arb], digits: int, spare: int) -> list[fmpz] | None:
    """Integers, the first of them not 0, that combine the values to about 0 and are too small to do so by chance."""
    if not all(value.is_finite() and 1 / _LARGEST < abs(value) < _LARGEST for value in values):
        return None
    scale = arb(10) ** digits / abs(values[0])
    rows = [
        [int(i == j) for j in range(len(values))] + [(x * scale).mid().floor().fmpz()] for i, x in enumerate(values)
    ]
    *found, rest = fmpz_mat(rows).lll().tolist()[0]
    height = fmpz(1)
    for n in found:
        height *= abs(n) + 1
    is_close = found[0] and abs(rest) <= 4 * sum(map(abs, found))
    return found if is_close and height < 10 ** min(digits - spare, _MAX_RELATION_DIGITS) else None
