"""The functions of the notation on arrays of doubles, and on arrays of intervals. No end is rounded outward."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import special

from theorycheck.knn.grids import Array

# Numbers this close, for their size, are equal. Otherwise 60/100 - 1/2 >= 1/10 would fail, and a tail lose an atom.
TIE = 1e-12


class Span(NamedTuple):
    """The ends of some intervals. Plain numbers have one array for both, with NaN where there is no value."""

    lo: Array
    hi: Array

    @staticmethod
    def of(numbers: Array | float) -> Span:
        """Plain numbers."""
        array = np.asarray(numbers, float)
        return Span(array, array)

    @property
    def is_plain(self) -> bool:
        """Whether it holds plain numbers."""
        return self.lo is self.hi

    def map(self, change: Callable[[Array], Array]) -> Span:
        """The same change to both ends."""
        return Span.of(change(self.lo)) if self.is_plain else Span(change(self.lo), change(self.hi))


def cancelled(total: Array, size: Array) -> Array:
    """A sum of terms of about this size, which is 0 if only rounding is left of it."""
    return np.where(np.abs(total) < TIE * size, 0.0, total)


def _add(first: Array, *others: Array) -> Array:
    return reduce(lambda total, term: cancelled(total + term, np.abs(min(total, term, key=np.size))), others, first)


def _whole(rounding: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda a: np.where(np.abs(a - np.rint(a)) < TIE * np.abs(a), np.rint(a), rounding(a))


def _comparison(holds: np.ufunc) -> Callable[[Array, Array], Array]:
    return lambda a, b: _without_value(np.isnan(a) | np.isnan(b), holds(np.where(a == b, 0.0, _add(a, -b)), 0))


def _without_value(where: Array, values: Array) -> Array:
    """A pole has no value. An overflow has one, which is infinite, so that 1/(1 + exp(1000)) is 0."""
    return np.where(where, np.nan, values) if np.any(where) else values


def _power(a: Array, b: Array) -> Array:
    if b.size == 1 and b.item() > 0:
        return np.asarray(a ** b.item())
    return _without_value(((a == 0) & (b < 0)) | np.isnan(a) | np.isnan(b), a**b)


def _kl(p: Array, q: Array) -> Array:
    divergence = special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)
    return _without_value(np.isinf(divergence), divergence)


_COMPARISONS = {"<": np.less, "<=": np.less_equal, "==": np.equal}
_COMPARISONS |= {">": np.greater, ">=": np.greater_equal, "!=": np.not_equal}
# A condition is 1 or 0.
OPERATIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in ("exp", "sqrt", "abs", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh")},
    **{name: getattr(special, name) for name in ("erf", "erfc", "gamma", "loggamma", "digamma")},
    **{sign: _comparison(holds) for sign, holds in _COMPARISONS.items()},
    "add": _add,
    "neg": np.negative,
    "mul": np.multiply,
    "div": lambda a, b: _without_value(b == 0, a / b),
    "pow": _power,
    "log": lambda a: _without_value(a == 0, np.log(a)),
    "atanh": lambda a: _without_value(np.abs(a) == 1, np.arctanh(a)),
    "floor": _whole(np.floor),
    "ceil": _whole(np.ceil),
    "min": np.minimum,
    "max": np.maximum,
    "factorial": lambda a: special.gamma(a + 1),
    "binomial": special.binom,
    "kl": _kl,
    "Phi": special.ndtr,
    "phi": lambda a: np.exp(-a * a / 2) / np.sqrt(2 * np.pi),
    "and": lambda *conditions: reduce(np.minimum, conditions),
    "or": lambda *conditions: reduce(np.maximum, conditions),
    "not": lambda a: 1 - a,
    "Ind": np.asarray,
}
# The functions that never fall as an argument grows, and those that never rise.
_RISING = ("exp", "sqrt", "log", "sinh", "tanh", "asin", "atan", "asinh", "acosh", "atanh", "erf", "Phi")
_RISING_TOO = ("add", "floor", "ceil", "min", "max", "and", "or", "Ind")
_FALLING = ("neg", "not", "erfc", "acos")
_DOMAINS = {"sqrt": (0, np.inf), "acosh": (1, np.inf), "asin": (-1, 1), "acos": (-1, 1)}


def apply(op: str, *args: Span) -> Span:
    """The operation's values. On intervals it gives intervals that hold every value that there is."""
    with np.errstate(all="ignore"):
        if all(arg.is_plain for arg in args):
            return Span.of(OPERATIONS[op](*(arg.lo for arg in args)))
        return widened(*_enclosure(op, *args))


def widened(lo: Array, hi: Array) -> Span:
    """The intervals, with an infinite end for each that could not be computed."""
    lo, hi = np.broadcast_arrays(np.where(np.isnan(lo), -np.inf, lo), np.where(np.isnan(hi), np.inf, hi))
    return Span(lo, hi)


def _enclosure(op: str, *args: Span) -> tuple[Array, Array]:
    function, first, last = OPERATIONS[op], args[0], args[-1]
    if op in _DOMAINS:
        args = (first.map(lambda end: np.clip(end, *_DOMAINS[op])),)
    lows, highs = zip(*args, strict=True)
    if op in _RISING or op in _RISING_TOO:
        return function(*lows), function(*highs)
    if op in _FALLING:
        return function(*highs), function(*lows)
    match op:
        case "abs":
            return np.maximum(np.maximum(first.lo, -first.hi), 0), np.maximum(-first.lo, first.hi)
        case "cosh" | "phi":
            return _extremes(*map(function, apply("abs", first)))
        case "sin" | "cos":
            centre, reach = function((first.lo + first.hi) / 2), (first.hi - first.lo) / 2
            return np.fmax(centre - reach, -1), np.fmin(centre + reach, 1)
        case "mul":
            return _extremes(*(np.where((a == 0) | (b == 0), 0.0, a * b) for a in first for b in last))
        case "div":
            return apply("mul", first, _reciprocal(last))
        case "pow":
            return _powers(first, last)
        case "<" | "<=" | ">" | ">=":
            return _extremes(function(first.hi, last.lo), function(first.lo, last.hi))
        case "==":
            return apply("and", apply("<=", first, last), apply(">=", first, last))
        case "!=":
            return apply("not", apply("==", first, last))
    values = np.where(reduce(np.logical_and, (arg.lo == arg.hi for arg in args)), function(*lows), np.nan)
    return values, values


def _extremes(*corners: Array) -> tuple[Array, Array]:
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _reciprocal(span: Span) -> Span:
    lo, hi = span
    return Span(np.where((lo < 0) & (hi >= 0), -np.inf, 1 / hi), np.where((lo <= 0) & (hi > 0), np.inf, 1 / lo))


def _powers(base: Span, exponent: Span) -> tuple[Array, Array]:
    """A negative base gives a negative power only with an odd exponent."""
    least, most = _extremes(*(size**power for size in apply("abs", base) for power in exponent))
    is_one = exponent.lo == exponent.hi
    is_odd = is_one & (exponent.lo % 2 == 1)
    rises = is_odd & (exponent.lo > 0)
    lo = np.where((base.lo >= 0) | (is_one & ~is_odd), least, -most)
    return np.where(rises, base.lo**exponent.lo, lo), np.where(rises, base.hi**exponent.lo, most)
