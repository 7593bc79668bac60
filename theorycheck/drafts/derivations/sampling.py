"""The values of terms in many small random models at once. They guide the search, and decide nothing.

A value has the axes (bound variables..., outcome, model, row, column). Numbers are positive unless a range says
otherwise, arrays have two rows, and matrices are symmetric and positive definite: that is what a fact may have said.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from importlib import import_module
from math import e, inf, pi
from types import ModuleType
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from theorycheck.drafts.derivations.kinds import is_identity
from theorycheck.drafts.derivations.terms import ATOMS, BINDERS, OO, Term, bare, operands, parts

Values = NDArray[np.float64]
# The value of each bound variable, with a name for the way in which it is bound.
_Bindings = Mapping[str, tuple[str, Values]]

POOL = 1024
_OUTCOMES, _MEMBERS, _MAX_TERMS, _SERIES_TERMS, _MAX_DEPTH = 4, 3, 9, 60, 4
_MAX_START = 4
_PARTITIONS = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]])
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)
_CONSTANTS = {"pi": pi, "E": e, "oo": np.nan, "dot": 1}
_FOLDS: dict[str, tuple[float, Callable[..., Values]]] = {
    "prod": (1, np.prod),
    "sup": (-inf, np.max),
    "inf": (inf, np.min),
    "all": (1, np.min),
    "any": (0, np.max),
}
_FUNCTIONS: dict[str, Callable[..., Values]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "abs", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"a" + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan")},
    "floor": lambda x: np.floor(x + 1e-11),
    "ceil": lambda x: np.ceil(x - 1e-11),
    "min": np.minimum,
    "max": np.maximum,
    "erf": lambda x: _special().erf(x),
    "gamma": lambda x: _special().gamma(x),
    "factorial": lambda x: _special().gamma(x + 1),
    "binomial": lambda n, k: np.where(k <= n, _special().binom(n, k), np.nan),
    "Phi": lambda x: _special().ndtr(x),
    "phi": lambda x: np.exp(-x * x / 2) / np.sqrt(2 * pi),
}


def _special() -> ModuleType:
    """Few drafts need it, and it is slow to load."""
    return import_module("scipy.special")


@dataclass(frozen=True)
class Range:
    """Where the values of an atom are drawn. One that `ends_a_sum` is small."""

    low: float = -inf
    high: float = inf
    is_whole: bool = False
    ends_a_sum: bool = False

    def at(self, share: Values) -> Values:
        """The value at this share of the way from end to end."""
        low = self.low if self.low > -inf else 0 if self.high > 0 else -inf
        if self.is_whole and low > -inf:
            spread = share * 4 if self.ends_a_sum else np.exp(share**3 * 8) - 1 + share * 3
            low = min(low, _MAX_START) if self.ends_a_sum else low
            return np.asarray(np.minimum(np.ceil(low) + np.floor(spread), np.floor(self.high)))
        if low > -inf and self.high < inf:
            return low + (self.high - low) * (0.01 + 0.98 * share)
        distance = np.exp(5.4 * share - 3)
        return low + distance * max(1, abs(low)) if low > -inf else self.high - distance


@lru_cache(maxsize=2048)
def _noise(name: str, count: int) -> Values:
    return np.random.default_rng(crc32(name.encode())).random((count, POOL))


class Models:
    """The models with these `rows` of the pool, in which each atom lies in the range of its head."""

    def __init__(self, ranges: Mapping[str, Range], rows: NDArray[np.intp]) -> None:
        self.ranges, self.rows = ranges, rows
        self._known: dict[tuple[str, ...], Values] = {}

    def value(self, term: Term) -> Values:
        """The term's value, which is not a number where it has none."""
        with np.errstate(all="ignore"):
            try:
                return self._value(term, {})
            except (ValueError, np.linalg.LinAlgError):  # Shapes that do not fit, or a matrix that has no inverse.
                return self._constant(np.nan)

    def _constant(self, value: float) -> Values:
        return np.full((len(self.rows), 1, 1), value, dtype=float)

    def _value(self, term: Term, bound: _Bindings) -> Values:
        key = (term.key, *(how for name, (how, _) in bound.items() if name in term.free))
        if (known := self._known.get(key)) is None:
            known = self._known[key] = self._compute(term, bound)
        return known

    def _compute(self, term: Term, bound: _Bindings) -> Values:
        op = term.op
        if op in ("num", "const"):
            return self._constant(float(term.name) if op == "num" else _CONSTANTS[term.name])
        if op in ATOMS or op in ("as", "event"):
            return self._atom(term, bound)
        if op in BINDERS:
            return self._binder(term, bound)
        values = [self._value(arg, bound) for arg in operands(term)]
        if op == "mean":
            return self._mean(term, values[0], bound)
        if op == "slack":
            return np.asarray((np.abs(values[0]) + 0.1) * self._shares(term.name, values, 1)[0] ** 2)
        if op == "norm" and term.name not in ("", "2") and not term.args[1:]:
            return np.asarray(np.abs(values[0]).sum(axis=(-2, -1), keepdims=True) * (1 + len(term.name) / 7))
        return _FUNCTIONS[term.name](*values) if op == "fn" else _operation(term, values)

    def _shares(self, name: str, arguments: list[Values], count: int) -> list[Values]:
        """So many numbers between 0 and 1, each a smooth function of the arguments."""
        noise = _noise(name, 2 * count)[:, self.rows, None, None]
        if not arguments:
            return list(noise[:count])
        mixed = sum(np.arcsinh(_folded(each)) * (1.3 + 0.71 * index) for index, each in enumerate(arguments))
        return [(1 + np.sin(2 * pi * noise[i] + mixed * (0.5 + 2 * noise[count + i]))) / 2 for i in range(count)]

    def _atom(self, term: Term, bound: _Bindings) -> Values:
        atom, kind = bare(term), term.name if term.op == "as" else ""
        is_bound = atom.is_variable and atom.name in bound
        if is_bound and "vector" not in kind and "matrix" not in kind:
            return bound[atom.name][1]
        if "matrix" in kind and is_identity(atom):
            return self._constant(1) * np.eye(2)
        arguments = [bound[atom.name][1]] if is_bound else self._arguments(atom, bound)
        if "random" in kind:
            arguments.append(np.arange(1.0, _OUTCOMES + 1).reshape(-1, 1, 1, 1) ** 2)
        name = "member" if is_bound else atom.head
        if "vector" in kind:
            return 4 * np.concatenate(self._shares(name, arguments, 2), axis=-2) - 2
        if "matrix" in kind:
            a, b, c = self._shares(name, arguments, 3)
            rows = [np.concatenate(pair, axis=-1) for pair in ((1 + a, b - 0.5), (b - 0.5, 0.4 + c))]
            return np.concatenate(rows, axis=-2)
        share = self._shares(name, arguments, 1)[0]
        return np.round(share) + 0 * share if atom.op == "event" else self.ranges.get(name, Range()).at(share)

    def _arguments(self, atom: Term, bound: _Bindings) -> list[Values]:
        if atom.op == "bind":
            return [self._binder(atom, bound)]
        inside = (*atom.args[0].args, *atom.args[1:]) if atom.op == "app" else atom.args
        return [np.nan_to_num(self._value(arg, bound), nan=0.37) for arg in inside]

    def _mean(self, term: Term, body: Values, bound: _Bindings) -> Values:
        outcomes = np.arange(float(_OUTCOMES)).reshape(-1, 1, 1, 1)
        is_conditional = r"\mid" in term.name or term.name == "#" and term.args[1].letter == "t"
        weights = 0.05 + self._shares("mean" + term.name * (not is_conditional), [outcomes], 1)[0] ** 2
        if not is_conditional:
            return np.asarray((body * weights).sum(axis=-4, keepdims=True) / weights.sum(axis=-4))
        blocks = _PARTITIONS[crc32("".join(arg.key for arg in term.args[1:]).encode()) % 3].reshape(-1, 1, 1, 1)
        first, second = (weights * (blocks == block) for block in (0, 1))
        means = [(body * each).sum(axis=-4, keepdims=True) / each.sum(axis=-4) for each in (first, second)]
        return np.asarray(np.where(blocks == 0, *means))

    def _binder(self, term: Term, bound: _Bindings) -> Values:
        body, index, domain = term.args
        depth = max((value.ndim - 4 for _, value in bound.values()), default=0) + 1
        if depth > _MAX_DEPTH:
            return self._constant(np.nan)
        points, weights = self._points(term, bound, (-1, *[1] * (depth + 3)))
        how = f"{index.name} {depth} {term.op == 'int'} {len(points)} {domain.key} {[how for how, _ in bound.values()]}"
        values, axis = self._value(body, {**bound, index.name: (how, points)}), -4 - depth
        is_valid = np.where(np.isnan(weights).any(axis=axis, keepdims=True), np.nan, 1.0)
        if term.op in ("sum", "int", "bind"):
            terms = np.where(weights != 0, values * weights, 0)
            total = terms.sum(axis=axis, keepdims=True)
            is_cut_short = len(points) == _SERIES_TERMS and np.abs(terms.take([-1], axis)) > 1e-7 * np.abs(total)
            return np.asarray(np.where(is_cut_short, np.nan, total) * is_valid)
        neutral, fold = _FOLDS[term.op]
        return np.asarray(fold(np.where(weights != 0, values, neutral), axis=axis, keepdims=True) * is_valid)

    def _points(self, term: Term, bound: _Bindings, shape: tuple[int, ...]) -> tuple[Values, Values]:
        """The values of a binder's variable, and their weights."""
        body, index, domain = term.args
        ends = [self._value(end, bound) for end in domain.args]
        if domain.op == "range":
            has_terms = any(part.op in ATOMS and part.args and index.name in part.free for part in parts(body))
            is_series = domain.args[1] == OO and not has_terms and (len(shape) < 6 or not bound.keys() & term.free)
            high = ends[1] if domain.args[1] != OO else ends[0] + _SERIES_TERMS if is_series else self._constant(7)
            counts = np.round(high - ends[0]) + 1
            longest = _SERIES_TERMS if is_series else int(np.nanmax([1, *counts[counts <= _MAX_TERMS].ravel()]))
            steps = np.arange(float(longest)).reshape(shape)
            is_valid = (counts >= len(bound) * -_MAX_TERMS + 1) & ((counts <= _MAX_TERMS) | is_series)
            return ends[0] + steps, np.where(is_valid, steps < counts, np.nan)
        if term.op == "int" and domain.op == "interval":
            shares, weights = (_NODES.reshape(shape) + 1) / 2, _WEIGHTS.reshape(shape) / 2
            if domain.args[1] == OO:
                return ends[0] + shares / (1 - shares), weights / (1 - shares) ** 2 + 0 * ends[0]
            return ends[0] + shares * (ends[1] - ends[0]), weights * (ends[1] - ends[0])
        members = np.arange(1.0, _MEMBERS + 1).reshape(shape)
        shares, weights = self._shares(domain.name, [members, *(np.nan_to_num(end) for end in ends)], 2)
        if domain.op == "interval":
            width = Range().at(shares) if domain.args[1] == OO else shares * (ends[1] - ends[0])
            return ends[0] + width, np.ones_like(width)
        return Range().at(shares), weights if term.op == "int" else np.ones_like(weights)


def _folded(value: Values) -> Values:
    """One number for an array."""
    rows, columns = value.shape[-2:]
    if rows * columns == 1:
        return value
    return np.asarray(
        (value * np.sqrt(np.arange(1, rows * columns + 1)).reshape(rows, columns)).sum((-2, -1), keepdims=True)
    )


def _is_number(value: Values) -> bool:
    return value.shape[-2:] == (1, 1)


def _times(values: list[Values]) -> Values:
    """A row takes the vector after it first, as in `u v^T w`."""
    numbers, arrays = [each for each in values if _is_number(each)], list[Values]()
    for each in (each for each in values if not _is_number(each)):
        while arrays and each.shape[-2] == arrays[-1].shape[-1] == 2:
            each = arrays.pop() @ each
        (numbers if _is_number(each) else arrays).append(each)
    return reduce(np.multiply, [*numbers, *([reduce(np.matmul, arrays)] if arrays else [])])


def _power(base: Values, exponent: Values) -> Values:
    if _is_number(base):
        return np.asarray(base**exponent)
    values, vectors = np.linalg.eig(np.nan_to_num(base))
    powers = values.astype(complex)[..., None, :] ** exponent
    return np.asarray(np.real((vectors * powers) @ np.linalg.inv(vectors)))


def _compared(sign: str, left: Values, right: Values) -> Values:
    is_close = np.abs(left - right) <= 1e-10 * np.abs(left)
    holds = {"<": (left < right) & ~is_close, "<=": (left < right) | is_close, "==": is_close, "!=": ~is_close}[sign]
    return np.asarray(holds + 0 * (left + right))


_OPERATIONS: dict[str, Callable[..., Values]] = {
    "add": lambda *values: reduce(np.add, values),
    "neg": np.negative,
    "mul": lambda *values: _times(list(values)),
    "div": np.divide,
    "pow": _power,
    "transpose": lambda value: np.swapaxes(value, -1, -2),
    "trace": lambda value: np.trace(value, axis1=-2, axis2=-1)[..., None, None],
    "inner": lambda left, right: (left * right).sum(axis=(-2, -1), keepdims=True),
    "norm": lambda value: np.sqrt((value * value).sum(axis=(-2, -1), keepdims=True)),
    "ind": lambda value: value,
    "not": lambda value: 1 - value,
    "and": lambda *values: reduce(np.minimum, values),
    "or": lambda *values: reduce(np.maximum, values),
    "whole": lambda value: np.asarray(value == np.round(value), dtype=float),
    "nonnegative": lambda value: np.where(value >= 0, value, np.nan),
}


def _operation(term: Term, values: list[Values]) -> Values:
    if term.op == "cmp":
        return _compared(term.name, *values)
    if term.op not in _OPERATIONS:
        raise ValueError(term.op)
    return _OPERATIONS[term.op](*values)
