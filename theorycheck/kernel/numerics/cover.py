"""Checking a plan that covers a box with cells on which a fact is plain.

A plan lists one step for each cell, depth first, separated by spaces. `i` counts the variables in sorted order.

| step | closes the cell, or replaces it by |
|---|---|
| `e` | the enclosure has the sign |
| `h` | a hypothesis is false on all of it |
| `t` | the Taylor form has the sign: of high order in one variable, of first order in several |
| `q` | the second-order form has the sign |
| `<i`, `>i` | the expansion toward the lower or upper end has the sign; leaves that end, if it belongs to the cell |
| `mi` | the face where the expression, monotone in the variable, is least |
| `si:r` | the parts below and above the rational r |
| `k` | the two cases of an `abs`, `min` or `max` |
| `p` | the same cell at twice the precision |
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from flint import ctx, fmpq, fmpz

from theorycheck.kernel.numerics import forms
from theorycheck.kernel.numerics.asymptotics import near_end
from theorycheck.kernel.numerics.evaluators import Box, Enclosures
from theorycheck.kernel.numerics.intervals import WHOLE, Interval
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact, mirror
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.traversal import replace_outer, surface

MAX_BITS = 8192
_STEP = re.compile(r"[ehtqkp]|[<>m]\d{1,3}|s\d{1,3}:-?\d{1,2000}(/[1-9]\d{0,2000})?", re.ASCII)
Parts = tuple["Cell", ...] | None


@dataclass(frozen=True, eq=False)
class Cell:
    """The goal that the fact holds at each point within `sides` and `bounds` where the hypotheses do.

    A point where the fact's expression has no value is exempt. What a cell remembers was found at its own `bits`.
    """

    fact: Fact
    hypotheses: tuple[Fact, ...]
    sides: Mapping[Expr, Interval]
    bounds: Box
    integers: frozenset[str]
    bits: int = 64
    _steps: dict[str, Parts] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _form(self) -> forms.Forms:
        """The expression on the closed cell, whatever the hypotheses say."""
        return forms.Forms(self.fact.expr, self.sides)

    @cached_property
    def _values(self) -> Enclosures:
        """Enclosures at the points that matter."""
        return Enclosures({**self.bounds, **self.sides})

    @property
    def moving(self) -> list[Expr]:
        """The variables of the expression whose side is more than a point."""
        return self._form.moving

    def slope(self, x: Expr) -> Interval | None:
        """The derivative's values on the closed cell, if the expression is smooth there."""
        with ctx.workprec(self.bits):
            return self._form.slope(x)

    @property
    def kink(self) -> Expr | None:
        """The innermost `abs`, `min` or `max` that depends on a variable."""
        return next((t for t in surface(self.fact.expr) if t.op in ("abs", "min", "max") and t.free), None)

    def take(self, step: str) -> Parts:
        """The cells that remain after a step, or None if it does not apply."""
        if step not in self._steps:
            with ctx.workprec(self.bits):
                self._steps[step] = self._take(step) if _STEP.fullmatch(step) else None
        return self._steps[step]

    def _take(self, step: str) -> Parts:
        if step == "e":
            return self._closed_by(self._values[self.fact.expr])
        if step == "h":
            is_void = any(side.is_empty for side in self.sides.values())
            return () if is_void or any(not self._values[h.expr].signs & h.signs for h in self.hypotheses) else None
        if step in "tq":
            return self._closed_by(self._form.taylor() if step == "t" else self._form.quadratic())
        if step == "p":
            return (replace(self, bits=2 * self.bits),) if self.bits < MAX_BITS else None
        if step == "k":
            return self._cases()
        index, _, place = step[1:].partition(":")
        if int(index) >= len(self.sides):
            return None
        x = list(self.sides)[int(index)]
        if step[0] == "s":
            at = fmpq(*map(fmpz, place.split("/")))
            return self._within(x, Interval(None, at)), self._within(x, Interval(at, None, x.name in self.integers))
        return self._face(x) if step[0] == "m" else self._end(x, 1 if step[0] == ">" else -1)

    def _closed_by(self, values: Interval) -> Parts:
        return None if values.signs & ~self.fact.signs else ()

    def _within(self, x: Expr, part: Interval) -> Cell:
        side = self.sides[x].meet(part)
        return replace(self, sides={**self.sides, x: side.integers() if x.name in self.integers else side})

    def _face(self, x: Expr) -> Parts:
        """Along x the expression only grows from the face. The face need not satisfy what was assumed of x."""
        slope, side = self.slope(x), self.sides[x]
        if slope is None or self.fact.signs not in (POSITIVE, NONNEGATIVE):
            return None
        signs = slope.signs
        end, is_open = (side.hi, side.hi_open) if signs & NEGATIVE else (side.lo, side.lo_open)
        if (signs & NEGATIVE and signs & POSITIVE) or end is None:
            return None
        face = replace(
            self,
            fact=Fact(self.fact.expr, NONNEGATIVE) if is_open and not signs & NULL else self.fact,
            hypotheses=tuple(h for h in self.hypotheses if x.name not in h.expr.free),
            sides={**self.sides, x: Interval(end, end)},
            bounds={tree: values for tree, values in self.bounds.items() if x.name not in tree.free},
        )
        return (face,)

    def _end(self, x: Expr, direction: int) -> Parts:
        side = self.sides[x]
        found = near_end(self.fact.expr, x, side, direction, Enclosures(self.sides))
        if found is None or self._closed_by(found[0].values(found[1])) is None:
            return None
        end, is_open = (side.hi, side.hi_open) if direction > 0 else (side.lo, side.lo_open)
        return () if end is None or is_open else (self._within(x, Interval(end, end)),)

    def _cases(self) -> Parts:
        kink = self.kink
        if kink is None:
            return None
        a, b = kink.args if kink.op != "abs" else (kink.args[0], node("neg", kink.args[0]))
        gap = a if kink.op == "abs" else node("add", a, node("neg", b))
        cases = zip((b, a) if kink.op == "min" else (a, b), (NONNEGATIVE, NEGATIVE), strict=True)
        return tuple(
            replace(
                self,
                fact=Fact(replace_outer(self.fact.expr, kink, branch), self.fact.signs),
                hypotheses=(*self.hypotheses, Fact(gap, signs)),
            )
            for branch, signs in cases
        )


@lru_cache(maxsize=2)
def _root(
    fact: Fact, hypotheses: tuple[Fact, ...], box: frozenset[tuple[Expr, Interval]], integers: frozenset[str]
) -> Cell:
    if fact.signs in (NEGATIVE, NONPOSITIVE):
        fact = Fact(node("neg", fact.expr), mirror(fact.signs))
    bounds = dict(box)
    sides = {}
    for name in sorted(fact.expr.free.union(*(h.expr.free for h in hypotheses))):
        side = bounds.pop(var(name), WHOLE)
        sides[var(name)] = side.integers() if name in integers else side
    return Cell(fact, hypotheses, sides, bounds, integers)


def whole_cell(fact: Fact, hypotheses: Sequence[Fact], box: Box, integers: frozenset[str]) -> Cell:
    """The cell that a plan starts from. It remembers the steps taken from it, so checking a plan just found is free."""
    return _root(fact, tuple(hypotheses), frozenset(box.items()), integers)


@lru_cache(maxsize=1 << 10)
def _check(plan: str, *goal: Hashable) -> bool:
    cells = [_root(*goal)]
    for step in plan.split():
        parts = cells.pop().take(step) if cells else None
        if parts is None:
            return False
        cells += reversed(parts)
    return not cells


def check_cover(fact: Fact, hypotheses: Sequence[Fact], box: Box, integers: frozenset[str], plan: str) -> bool:
    """True only if the fact holds at each point of the box where the hypotheses do and its expression has a value."""
    return _check(plan, fact, tuple(hypotheses), frozenset(box.items()), integers)
