"""Formula trees on arrays of doubles, for simulations. Nothing here is rigorous, and no text is ever run.

The last axis of an array runs over the trials, and each range that is entered puts an axis in front.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

import numpy as np
from flint import ctx, fmpq

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.points import Undefined, value
from theorycheck.kernel.numerics.reals import Point, ball, is_known
from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr, infinity, node, number
from theorycheck.syntax.operators import BINDERS, INDEX, unknown_name
from theorycheck.tightness.spans import OPERATIONS, TIE, Span, apply, cancelled, widened

MAX_TERMS = 4_000_000  # In one array, for one trial.
_MAX_CELLS = 2**25  # In one array, for all the trials that are run at once.
_BITS = 256
# What joins two terms of a range, and the value on an empty one.
RANGES: dict[str, tuple[np.ufunc, float]] = {
    "Sum": (np.add, 0),
    "Product": (np.multiply, 1),
    "Max": (np.maximum, -np.inf),
    "Min": (np.minimum, np.inf),
    "All": (np.minimum, 1),
    "Any": (np.maximum, 0),
}


class MissingTerm(InputError):
    """A formula reads a term that has no value, or none yet."""


class Shape(NamedTuple):
    """The first value and the number of values of each index of a sequence. A plain variable has none."""

    firsts: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()

    @staticmethod
    def around(indices: Sequence[Array]) -> Shape:
        """The least shape that holds these values of each index."""
        firsts = tuple(int(index.min()) if index.size else 0 for index in indices)
        counts = tuple(int(index.max(initial=first)) - first + 1 for index, first in zip(indices, firsts, strict=True))
        check_terms(prod(counts))
        return Shape(firsts, counts)

    @property
    def size(self) -> int:
        """The number of terms."""
        return prod(self.counts)

    def rows(self, indices: Sequence[Array]) -> Array:
        """The row of each term, or -1 for one outside the shape."""
        rows, inside = np.zeros((), np.int64), np.ones((), bool)
        for index, first, count in zip(indices, self.firsts, self.counts, strict=True):
            inside = inside & (first <= index) & (index < first + count)
            rows = rows * count + np.where(inside, index - first, 0).astype(np.int64)
        return np.where(inside, rows, -1)

    def indices(self, row: int) -> list[int]:
        """The indices of the term in a row."""
        return [int(i) + first for i, first in zip(np.unravel_index(row, self.counts), self.firsts, strict=True)]


class Terms(NamedTuple):
    """The values of one name: a row for each term, or one for all, and a column for each trial, or one for all.

    Where only some terms have values, `known` says which.
    """

    shape: Shape
    values: Span
    known: Array | None = None


@dataclass(frozen=True)
class Frame:
    """The values of the indices of the ranges that are entered.

    Where ranges differ in length, each of the `ends` is a count from 0 and the length below which a term is read.
    """

    indices: Mapping[str, Array] = field(default_factory=dict)
    axes: int = 1
    ends: tuple[tuple[Array, Array], ...] = ()
    done: dict[Expr, Span] = field(default_factory=dict)

    def among_read(self, marks: Array) -> Array:
        """The marks, but for those on terms beyond the end of their range."""
        if not marks.any():
            return marks
        for count, length in self.ends:
            check_cells(np.broadcast_shapes(marks.shape, count.shape, length.shape))
            marks = marks & (count < length)
        return marks


class Arrays:
    """Evaluates trees that `fixed` has made. It counts its `work`, and the size of its `largest` array."""

    def __init__(self, terms: Mapping[str, Terms]) -> None:
        self.terms = dict(terms)
        self.work, self.largest = 0, 1

    def of(self, tree: Expr, frame: Frame | None = None) -> Span:
        """The tree's values."""
        frame = frame or Frame()
        if tree.rational is not None:
            return Span.of(float(tree.rational))
        if tree.op == "var" and tree.name in frame.indices:
            return Span.of(frame.indices[tree.name])
        if is_term(tree):
            return self._term(tree, frame)
        if tree.op in RANGES:
            if tree not in frame.done:
                frame.done[tree] = self.over_range(tree, frame)
            return frame.done[tree]
        if tree.op not in OPERATIONS:
            raise InputError(f"{tree.op} of a random value, or of an index, cannot be simulated")
        if tree.op == "mul" and tree.args[0] is tree.args[1]:
            return self.of(tree.args[0] ** 2, frame)
        args = [self.of(arg, frame) for arg in tree.args]
        self._count(np.broadcast_shapes(*(arg.lo.shape for arg in args)))
        return apply(tree.op, *args)

    def whole(self, tree: Expr, frame: Frame) -> Span:
        """The values of an index or of the end of a range."""
        span = self.of(tree, frame)
        if not span.is_plain:
            return Span(apply("ceil", span).lo, apply("floor", span).hi)
        nearest = np.rint(span.lo)
        with np.errstate(invalid="ignore"):
            wrong = frame.among_read(~(np.abs(span.lo - nearest) <= TIE * np.abs(nearest)))
        if wrong.any():
            found = _first(span.lo, wrong)
            raise InputError(f"an index or the end of a range is a whole number, but {tree} is {found:g}")
        return Span.of(nearest)

    def over_range(self, tree: Expr, frame: Frame) -> Span:
        """A sum, a product, an extreme or a quantifier. Partial ones of one sequence cost no more than the whole."""
        body, index, *ends = tree.args
        joint, neutral = RANGES[tree.op]
        first, last = (self.whole(end, frame) for end in ends)
        lengths = np.fmax(last.hi - first.lo + 1, 0)
        check_terms(longest := lengths.max())
        if tree.op in ("Max", "Min") and frame.among_read(lengths == 0).any():
            raise InputError(f"{tree} has no value, as its range is empty")
        if longest == 0:
            return Span.of(neutral)
        count = np.arange(longest).reshape(-1, *[1] * frame.axes)
        self._count(np.broadcast_shapes(count.shape, first.lo.shape))
        is_ragged = lengths.size > 1
        inner = Frame(
            {**frame.indices, index.name: first.lo + count},
            frame.axes + 1,
            (*frame.ends, (count, lengths)) if is_ragged else frame.ends,
        )
        terms = self.of(body, inner)
        if not (first.is_plain and last.is_plain):
            is_sure = (first.hi <= first.lo + count) & (first.lo + count <= last.lo)
            terms = Span(
                np.where(is_sure, terms.lo, np.minimum(terms.lo, neutral)),
                np.where(is_sure, terms.hi, np.maximum(terms.hi, neutral)),
            )
        self._count(shape := np.broadcast_shapes(terms.lo.shape, count.shape))

        def joined(values: Array) -> Array:
            values = np.broadcast_to(values, shape)
            if not is_ragged:
                return np.asarray(joint.reduce(values))
            places = (
                np.maximum(lengths - 1, 0).astype(np.intp).reshape((1,) * (len(shape) - lengths.ndim) + lengths.shape)
            )
            return np.where(lengths > 0, np.take_along_axis(joint.accumulate(values), places, 0)[0], neutral)

        with np.errstate(all="ignore"):
            if tree.op == "Product" and not terms.is_plain:
                most = joined(apply("abs", terms).hi)
                return widened(np.where(joined(terms.lo >= 0), joined(terms.lo), -most), most)
            found = terms.map(
                lambda end: cancelled(joined(end), joined(np.abs(end))) if joint is np.add else joined(end)
            )
        return found if found.is_plain else widened(*found)

    def _term(self, tree: Expr, frame: Frame) -> Span:
        name = name_of(tree)
        if name not in self.terms or len(tree.args) != len(self.terms[name].shape.counts):
            known = (
                spelt(name, ["ijklmn"[i % 6] for i in range(len(t.shape.counts))]) for name, t in self.terms.items()
            )
            raise MissingTerm(f"{tree} is no term of {' or '.join(known) or 'a known sequence'}")
        shape, values, known_rows = self.terms[name]
        indices = [self.whole(index, frame) for index in tree.args]
        if not all(index.is_plain for index in indices):
            return widened(np.fmin.reduce(values.lo), np.fmax.reduce(values.hi))
        self._count(np.broadcast_shapes(*(index.lo.shape for index in indices)))
        rows = shape.rows([index.lo for index in indices])
        missing = frame.among_read(rows < 0 if known_rows is None else (rows < 0) | ~known_rows[rows])
        if missing.any():
            raise MissingTerm(self.lacking(name, [int(_first(index.lo, missing)) for index in indices]))
        self._count(np.broadcast_shapes(rows.shape, values.lo.shape[1:]))
        return values.map(lambda table: _gathered(np.broadcast_to(table, (shape.size, table.shape[1])), rows))

    def lacking(self, name: str, indices: Sequence[int]) -> str:
        """What to say of a term that has no value."""
        shape = self.terms[name].shape
        return f"{spelt(name, indices)} is out of range: the index runs from {shape.firsts[0]} to {shape.size}"

    def _count(self, shape: tuple[int, ...]) -> None:
        check_cells(shape)
        self.work, self.largest = self.work + prod(shape), max(self.largest, prod(shape))


def _gathered(table: Array, rows: Array) -> Array:
    if rows.shape[-1:] in ((), (1,)):
        return np.asarray(table[rows.reshape(rows.shape[:-1])])
    return np.asarray(table[rows, np.arange(table.shape[1])])


def _first(values: Array, marks: Array) -> float:
    return float(np.broadcast_to(values, marks.shape)[marks][0])


def check_terms(count: float) -> None:
    """Refuse more terms than one trial may have."""
    if not count <= MAX_TERMS:
        raise InputError(f"a sequence, or a range with those around it, is limited to {MAX_TERMS:,} terms")


def check_cells(shape: tuple[int, ...]) -> None:
    """Refuse an array that is too large, before it is made."""
    check_terms(prod(shape[:-1]) if prod(shape) <= _MAX_CELLS else np.inf)


def is_term(tree: Expr) -> bool:
    """Whether it is a variable, or a term of a sequence."""
    return tree.op == "var" or tree.op.endswith(INDEX)


def name_of(term: Expr) -> str:
    """The X of `X` or of `X[i]`."""
    return term.name or unknown_name(term.op)


def spelt(name: str, indices: Sequence[object]) -> str:
    """A term as it is written."""
    return f"{name}[{', '.join(map(str, indices))}]" if indices else name


def fixed(tree: Expr, point: Point) -> Expr:
    """The tree with a number for each part that the point fixes. It is computed in ball arithmetic and rounded once."""
    if tree.is_scalar and tree.free <= point.keys():
        if infinity(tree):
            raise InputError("oo cannot be simulated; give the range a finite end")
        return number(rational(_double(tree, point)))
    if tree.op in BINDERS:
        body, index, *ends = tree.args
        inner = {name: found for name, found in point.items() if name != index.name}
        return node(tree.op, fixed(body, inner), index, *(fixed(end, point) for end in ends))
    return node(tree.op, *(fixed(arg, point) for arg in tree.args)) if tree.args else tree


def rational(double: float) -> fmpq:
    """The double, exactly."""
    return fmpq(*float(double).as_integer_ratio())


def between(low: float, high: float) -> Interval:
    """The interval with these ends, which may be infinite."""
    return Interval(None if low == -np.inf else rational(low), None if high == np.inf else rational(high))


def _double(tree: Expr, point: Point) -> float:
    with ctx.workprec(_BITS):
        try:
            found = value(tree, point)
        except Undefined:
            raise InputError(f"{tree} has no value") from None
        if not (is_known(found) and abs(ball(found)) < 1e300):
            raise InputError(f"{tree} is too large, or cannot be computed")
        return float(ball(found))
