"""The evaluator that guides every search, at one point or at many at once. What it cannot tell is not finite."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from operator import add, mul, neg, truediv
from typing import Any

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.points import estimate
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, ball, is_known, settle
from theorycheck.search.guesses import guess
from theorycheck.search.points.prices import TARIFFS, price
from theorycheck.syntax.expr import ONE, Expr, infinity, var
from theorycheck.syntax.operators import BINDERS, Trait, having
from theorycheck.syntax.traversal import has_binder, outer_subtrees

Column = list[arb]
ROUGH = 16  # At this accuracy in bits, sums and integrals are guessed.
FINE = 56

_RING: dict[str, Callable[..., Any]] = {"add": add, "mul": mul, "neg": neg}  # These take rationals and balls alike.
_OPERATIONS = {name: row.value for name, row in FUNCTIONS.items()} | _RING | {"div": truediv}
_CHEAPLY_EXACT = having(Trait.KINK) | {"div", "sqrt", "kl"}
_EXACT_BITS = 2048
_EXACT_EXPONENT_BITS = 4
_SHORT_SUM = 12
_ENCLOSURE_PRICE = 15  # In guesses.
_SERIES_LIMIT = 50  # With larger or smaller variables, enclosing a series or finding a divergence can take seconds.
_MAX_GUESSES = 12  # A sum or an integral is guessed only at the first points of a column.


def _operation(tree: Expr) -> Callable[..., Any]:
    """What takes the values of the tree's arguments to its own."""
    if tree.op == "add" and len(tree.args) > 2:
        return lambda first, *rest: sum(rest, first)
    if tree.op == "pow" and tree.args[1].rational == 2:
        return lambda base, _: base * base
    return _OPERATIONS.get(tree.op, lambda *_: NAN)


class Estimates(Values):
    """The values of trees at one point. They stay rational while that is cheap, so that ties show.

    Slow functions are not tried on huge arguments; `patience` multiplies the size from which they count as huge.
    """

    point: dict[str, Real]
    surcharge = 0  # The price of the sums and integrals that were enclosed, not guessed.

    def __init__(self, point: dict[str, Real], accuracy: int = 0, patience: float = 1) -> None:
        self.point, self.accuracy, self._patience = point, accuracy, patience

    def __missing__(self, tree: Expr) -> Real:
        result = self[tree] = tree.rational if tree.rational is not None else self._estimate(tree)
        return result

    def _estimate(self, tree: Expr) -> Real:
        op = tree.op
        if not tree.args:
            return self._compute(tree)
        if op in TARIFFS and self._is_too_large(tree, TARIFFS[op].largest):
            return NAN
        if op in BINDERS:
            return self._binder(tree)
        args = [*map(self.__getitem__, tree.args)]
        if op == "add" and tree.args[0] is ONE:
            return self._compute(tree)  # The kernel takes one minus a probability without cancellation.
        if op in _CHEAPLY_EXACT:
            return settle(FUNCTIONS[op].at(*args), _EXACT_BITS)
        if op == "pow" and isinstance(args[1], fmpq) and args[1].height_bits() <= _EXACT_EXPONENT_BITS:
            return FUNCTIONS[op].at(*args)
        result: Real = _operation(tree)(*(args if op in _RING else map(ball, args)))
        return result

    def _is_too_large(self, tree: Expr, limit: float) -> bool:
        limit *= self._patience
        if tree.op not in BINDERS:
            return not all(abs(ball(self[arg])) < limit for arg in tree.args)
        sizes = (abs(ball(self.point[name])) for name in tree.free)
        return not all(size.is_zero() or 1 / limit < size < limit for size in sizes)

    def _binder(self, tree: Expr) -> Real:
        if not tree.free:
            return _enclosed_constant(tree, self.accuracy, ctx.prec)
        is_short = tree.op == "Sum" and abs(ball(self[tree.args[3]] - self[tree.args[2]])) < _SHORT_SUM
        if not is_short and self.accuracy <= ROUGH:
            return rough_value(tree, {name: ball(self.point[name]) for name in tree.free})
        if tree.op == "Sum" and infinity(tree.args[3]) and self._is_too_large(tree, _SERIES_LIMIT):
            return NAN
        self.surcharge += 0 if is_short else _ENCLOSURE_PRICE * price(tree)
        try:
            return self._compute(tree)
        except Undefined:
            return NAN

    def is_undefined(self, tree: Expr) -> bool:
        """Whether the tree, whose estimate is not finite, certainly has no value."""
        first = next((part for part in outer_subtrees(tree) if not is_known(self[part])), tree)
        binds = first.op in BINDERS
        if first.op in TARIFFS and self._is_too_large(first, _SERIES_LIMIT if binds else TARIFFS[first.op].largest):
            return False
        self.surcharge += _ENCLOSURE_PRICE * price(first) if binds else 0
        try:
            Values(self.point, self.accuracy)[first] if binds else self._compute(first)
        except Undefined:
            return True
        return False


class Columns:
    """The estimates at `count` points, as a column of balls for each tree. This is far quicker than one by one."""

    def __init__(self, columns: Mapping[str, Column], count: int) -> None:
        self.count = count
        self._columns = {var(name): column for name, column in columns.items()}

    def __getitem__(self, tree: Expr) -> Column:
        column = self._columns.get(tree)
        if column is None:
            column = self._estimate(tree) if tree.free else [_constant(tree, ctx.prec)] * self.count
            self._columns[tree] = column
        return column

    def __setitem__(self, variable: Expr, column: Column) -> None:
        self._columns[variable] = column

    def _estimate(self, tree: Expr) -> Column:
        if tree.op in BINDERS:
            known = [rough_value(tree, self.point(i, tree.free)) for i in range(min(self.count, _MAX_GUESSES))]
            return known + [NAN] * (self.count - len(known))
        return list(map(_operation(tree), *map(self.__getitem__, tree.args)))

    def point(self, index: int, names: Iterable[str]) -> dict[str, arb]:
        """One of the points."""
        return {name: self[var(name)][index] for name in names}


def rough_value(tree: Expr, point: dict[str, arb]) -> arb:
    """The value of a binder at a point, with a guessed error."""
    body, bound, *ends = tree.args
    if tree.op == "diff" or infinity(ends[0]) > 0 or infinity(ends[1]) < 0:
        return estimate(tree, point)

    def columns(count: int) -> dict[str, Column]:
        return {name: [value] * count for name, value in point.items()}

    def body_at(places: Column) -> Column:
        return Columns(columns(len(places)) | {bound.name: places}, len(places))[body]

    here = Columns(columns(1), 1)
    return guess(tree, body_at, *(None if infinity(end) else here[end][0] for end in ends))


@lru_cache(maxsize=8192)
def _constant(tree: Expr, _precision: int) -> arb:
    """It is computed once, and so with all the exactness of the kernel."""
    return Columns({}, 1)._estimate(tree)[0] if has_binder(tree) else estimate(tree, {})


@lru_cache(maxsize=256)
def _enclosed_constant(tree: Expr, accuracy: int, _precision: int) -> Real:
    try:
        return Values({}, accuracy)[tree]
    except Undefined:
        return NAN
