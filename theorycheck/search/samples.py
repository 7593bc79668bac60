"""The seeded points on which the goals of a context are screened. They only guide the search."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from random import Random

from flint import arb

from theorycheck.kernel.context import Context
from theorycheck.search.points.axes import axes_of
from theorycheck.search.points.drawing import draw_points, draw_reals
from theorycheck.search.points.estimates import Column, Columns
from theorycheck.syntax.claim import ANY, NEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, var

__all__ = ["Column", "Samples", "observed", "samples_of"]

_COUNT = 40
_ATTEMPTS = 5
_TINY = arb(2) ** -90
_TIE = 1e-20  # A weak hypothesis counts as met where its formula is within this of 0.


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


class Samples(Columns):
    """Points, and the signs that formulas take at them. A variable without a column gets unconstrained values."""

    def __init__(self, columns: Mapping[str, Column], count: int) -> None:
        super().__init__(columns, count)
        self._signs: dict[Expr, int] = {}

    def _estimate(self, tree: Expr) -> Column:
        return draw_reals(self.count, Random(tree.name)) if tree.op == "var" else super()._estimate(tree)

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


@lru_cache(maxsize=512)
def samples_of(context: Context) -> Samples:
    """Up to 40 points that seem to satisfy the facts."""
    if context.is_empty:
        return Samples({}, 0)
    random, found = Random(0), 0
    kept: dict[str, Column] = {name: [] for name in context.names}
    for attempt in range(1, _ATTEMPTS + 1):
        drawn = draw_points(axes_of(context), attempt * _COUNT, random)
        good = _meeting(context.facts, drawn)[: _COUNT - found]
        for name, column in kept.items():
            column += [drawn[var(name)][i] for i in good]
        found += len(good)
        if 2 * found >= _COUNT:
            break
    return Samples(kept, found)


def _meeting(facts: Iterable[Fact], points: Columns) -> list[int]:
    """The indices of the points that seem to meet the facts."""
    good = list(range(points.count))
    for fact in facts:
        if fact.signs != ANY:
            column = points[fact.expr]
            good = [i for i in good if _meets(column[i], fact.signs)]
    return good


def _meets(value: arb, signs: int) -> bool:
    if value > 0 or value < 0:
        return bool(signs & (POSITIVE if value > 0 else NEGATIVE))
    return bool(signs & NULL) and abs(value) < _TIE
