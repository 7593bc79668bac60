"""Seeded points of a context, and the values of formulas at all of them. They only guide the search."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from operator import add, mul, neg, truediv
from random import Random
from typing import NamedTuple

from flint import arb

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.points import estimate
from theorycheck.kernel.numerics.reals import NAN, ball
from theorycheck.kernel.projection import oriented
from theorycheck.search.guesses import guess
from theorycheck.search.roots import Root, roots
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, infinity, number, var
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import has_binder

COUNT = 40
Column = list[arb]
_TINY = arb(2) ** -90
_MAX_DERIVED = 12
_MAX_BINDER_POINTS = 12


class Stage(NamedTuple):
    """One variable, with bounds in terms of the variables of earlier stages."""

    name: str
    bounds: list[Root]
    is_whole: bool


@lru_cache(maxsize=1024)
def stages(context: Context) -> list[Stage]:
    """An order in which to choose the variables so that few choices break a fact."""
    pending = {poly.expr: signs for fact in context.facts for poly, signs in oriented(context, fact)}
    remaining, order = set(context.names), []

    def difficulty(name: str) -> tuple[int, bool, int, str]:
        sides = [[root.side for root in roots(context, tree, name)] for tree in pending if name in tree.free]
        flat = [side for found in sides for side in found]
        return sum(not any(found) for found in sides), name in context.integers, flat.count(1) * flat.count(-1), name

    while remaining:
        name = min(remaining, key=difficulty) if len(remaining) > 1 else min(remaining)
        remaining.remove(name)
        bounds = []
        for tree in [tree for tree in pending if name in tree.free]:
            is_strict = pending.pop(tree) == POSITIVE
            bounds += [root._replace(is_strict=is_strict) for root in roots(context, tree, name)]
        gaps = [
            b.value - a.value for a in bounds for b in bounds if a.side > 0 > b.side and a.value.free | b.value.free
        ]
        for gap in gaps[:_MAX_DERIVED]:
            if context.is_defined(gap):
                # Real bounds that meet leave nothing to draw from; whole ones leave one integer.
                derived = (poly for poly, _ in oriented(context, Fact(gap, NONNEGATIVE)))
                pending |= {poly.expr: NONNEGATIVE if context.ranges.is_whole(poly) else POSITIVE for poly in derived}
        values = context.ranges.box(frozenset([name]))[var(name)]
        for side, end, is_open in zip((1, -1), values.rational_ends(), (values.lo_open, values.hi_open), strict=True):
            if end is not None:
                bounds.append(Root(number(end), side, is_open))
        order.append(Stage(name, bounds, name in context.integers))
    return order[::-1]


def observed(column: Iterable[arb]) -> int:
    """The signs seen in a column. A ball around 0 counts as 0 only if it is tiny."""
    signs = 0
    for value in column:
        if value > 0:
            signs |= POSITIVE
        elif value < 0:
            signs |= NEGATIVE
        elif abs(value) < _TINY:
            signs |= NULL
    return signs


class Samples:
    """Points as one column for each variable. A variable without a column gets unconstrained values."""

    def __init__(self, columns: dict[str, Column], count: int) -> None:
        self.count = count
        self._columns = {var(name): column for name, column in columns.items()}
        self._signs: dict[Expr, int] = {}

    def __getitem__(self, tree: Expr) -> Column:
        column = self._columns.get(tree)
        if column is None:
            column = self._columns[tree] = self._compute(tree)
        return column

    def _compute(self, tree: Expr) -> Column:
        return self.apply(tree) if tree.free else [_constant(tree)] * self.count

    def apply(self, tree: Expr) -> Column:
        """The column of a tree, from those of its arguments."""
        op, args = tree.op, tree.args
        if op == "var":
            random = Random(tree.name)
            return [_draw(random, None, None, [], i % 2 == 1) for i in range(self.count)]
        if op == "add":
            column = self[args[0]]
            for arg in args[1:]:
                column = list(map(add, column, self[arg]))
            return column
        if op in ("mul", "div"):
            return list(map(mul if op == "mul" else truediv, self[args[0]], self[args[1]]))
        if op == "neg":
            return list(map(neg, self[args[0]]))
        if op == "pow" and args[1].rational == 2:
            return list(map(mul, self[args[0]], self[args[0]]))
        if op in BINDERS:
            known = [rough_value(tree, self.point(i, tree.free)) for i in range(min(self.count, _MAX_BINDER_POINTS))]
            return known + [NAN] * (self.count - len(known))
        return list(map(FUNCTIONS[op].value, *map(self.__getitem__, args))) if op in FUNCTIONS else [NAN] * self.count

    def point(self, index: int, names: Iterable[str]) -> dict[str, arb]:
        """One of the points."""
        return {name: self[var(name)][index] for name in names}

    def signs(self, tree: Expr) -> int:
        """The signs that the tree takes at the points."""
        if tree not in self._signs:
            self._signs[tree] = observed(self[tree])
        return self._signs[tree]

    def allow(self, fact: Fact) -> bool:
        """Whether no point speaks against the fact."""
        return fact.signs == ANY or not self.signs(fact.expr) & ~fact.signs

    def moved(self, x: Expr, value: Expr) -> Samples:
        """The same points with one variable set to the value of a formula."""
        kept = {tree: column for tree, column in self._columns.items() if x.name not in tree.free}
        moved = Samples({}, self.count)
        moved._columns = kept | {x: self[value]}
        return moved


def rough_value(tree: Expr, point: dict[str, arb]) -> arb:
    """The value of a binder at a point, with a guessed error."""
    body, bound, *ends = tree.args
    if tree.op == "diff" or infinity(ends[0]) > 0 or infinity(ends[1]) < 0:
        return estimate(tree, point)

    def body_at(places: Column) -> Column:
        columns = {name: [value] * len(places) for name, value in point.items()}
        return Samples(columns | {bound.name: places}, len(places))[body]

    here = Samples({name: [value] for name, value in point.items()}, 1)
    return guess(tree, body_at, *(None if infinity(end) else here[end][0] for end in ends))


@lru_cache(maxsize=8192)
def _constant(tree: Expr) -> arb:
    if tree.rational is not None:
        return ball(tree.rational)
    if tree.op in BINDERS:
        return rough_value(tree, {})
    return Samples({}, 1).apply(tree)[0] if has_binder(tree) else estimate(tree, {})


def _size(random: Random, is_wide: bool) -> float:
    return 10 ** random.uniform(-3, 3.5) if is_wide and random.random() < 0.7 else 10 ** random.uniform(-0.9, 0.9)


def _draw(random: Random, low: arb | None, high: arb | None, marks: Column, is_wide: bool) -> arb:
    """A value strictly between the bounds."""
    if marks and random.random() < 0.4:
        mark = random.choice(marks)
        value = (mark + (abs(mark) + 0.1) * (random.uniform(-1, 1) * _size(random, is_wide) / 4)).mid()
        if (low is None or low < value) and (high is None or value < high):
            return value
    if low is not None and high is not None:
        width, share = high - low, random.random()
        if share < 0.5 and width > 50:
            origin, sign = (low, 1) if abs(low) < abs(high) else (high, -1)
            return (origin + sign * width.min(_size(random, is_wide) * (abs(origin) + 1)) * random.random()).mid()
        if is_wide and share < 0.7:
            step = width * 10 ** random.uniform(-3.5, -0.7)
            return (low + step if random.random() < 0.5 else high - step).mid()
        return (low + width * random.random()).mid()
    size, end = _size(random, is_wide), low if high is None else high
    if end is None:
        return arb(size if random.random() < 0.5 else -size)
    step = size * abs(end) if random.random() < 0.5 and abs(end) > 0 else arb(size)
    return (end + step if high is None else end - step).mid()


def _choose(random: Random, stage: Stage, values: Iterable[arb], earlier: Column, is_wide: bool) -> arb:
    ends: dict[int, tuple[arb, bool]] = {}
    marks = []
    for bound, value in zip(stage.bounds, values, strict=True):
        if not value.is_finite():
            continue
        if stage.is_whole and bound.side:
            inward = (value * bound.side + (_TINY if bound.is_strict else -_TINY)).mid().ceil()
            value = inward * bound.side
        if not bound.side:
            marks.append(value)
        elif bound.side not in ends or (value - ends[bound.side][0]) * bound.side > 0:
            ends[bound.side] = value, bound.is_strict and not stage.is_whole
    low, high = (ends[side][0] if side in ends else None for side in (1, -1))
    if low is not None and high is not None and not low < high:
        return low
    luck = random.random()
    closed = [value for value, is_strict in ends.values() if not is_strict]
    if closed and luck < 0.16:
        return random.choice(closed)
    if luck > 0.9 and not stage.is_whole:
        value = random.choice([arb(0), arb(1), *earlier, *marks])
        if (low is None or low < value) and (high is None or value < high):
            return value
    value = _draw(random, low, high, marks, is_wide)
    return (value + 0.5).mid().floor() if stage.is_whole else value


def _fails(value: arb, signs: int) -> bool:
    if value > 0 or value < 0:
        return not signs & (POSITIVE if value > 0 else NEGATIVE)
    return not signs & NULL or not abs(value) < 1e-20


def draw(context: Context, count: int, seed: int) -> Samples:
    """At most `count` points that seem to satisfy the facts."""
    random, found = Random(seed), 0
    kept: dict[str, Column] = {name: [] for name in context.names}
    for attempt in range(5):
        size = count * (1 + attempt)
        trial = Samples({}, size)
        chosen: list[Column] = []
        for stage in stages(context):
            rows = zip(*(trial[bound.value] for bound in stage.bounds), strict=True) if stage.bounds else [()] * size
            column = [_choose(random, stage, row, [c[i] for c in chosen], i % 2 == 1) for i, row in enumerate(rows)]
            trial._columns[var(stage.name)] = column
            chosen.append(column)
        good = list(range(size))
        for fact in context.facts:
            if fact.signs != ANY:
                column = trial[fact.expr]
                good = [i for i in good if not _fails(column[i], fact.signs)]
        good = good[: count - found]
        for name, column in kept.items():
            column += [trial[var(name)][i] for i in good]
        found += len(good)
        if 2 * found >= count:
            break
    return Samples(kept, found)


@lru_cache(maxsize=512)
def samples_of(context: Context) -> Samples:
    """The points on which goals of this context are screened."""
    return Samples({}, 0) if context.is_empty else draw(context, COUNT, 0)
