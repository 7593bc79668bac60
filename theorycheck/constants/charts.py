"""Coordinates on a piece, in which every bound lies at infinity, and the constant that each point calls for."""

from __future__ import annotations

from collections.abc import Mapping
from math import log
from typing import NamedTuple

from flint import arb, ctx

from theorycheck.constants.climbing import NOWHERE, Position
from theorycheck.constants.pieces import Piece, threshold
from theorycheck.constants.question import Question
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, ball, signs_of
from theorycheck.search.roots import Root
from theorycheck.search.samples import Stage, stages
from theorycheck.syntax.claim import NULL, SYMBOLS, Claim, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, call, number, total, var
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import subtrees

Point = dict[str, arb]


class End(NamedTuple):
    """The tightest bound of a variable on one side, and its value."""

    value: arb
    bound: Root


def _rounded_inward(stage: Stage, integers: frozenset[str]) -> Stage:
    def whole(bound: Root) -> Root:
        # The end is kept, and left to the hypotheses to rule out.
        value = call("ceil" if bound.side > 0 else "floor", bound.value)
        return Root(Context.of((), integers).normal(value).expr, bound.side)

    return stage._replace(bounds=[whole(bound) for bound in stage.bounds if bound.side]) if stage.is_whole else stage


class Chart:
    """One piece, with some variables pinned. `accuracy` is the number of bits at which integrals aim."""

    def __init__(self, question: Question, piece: Piece, pinned: Mapping[str, Expr]) -> None:
        self.question, self.piece, self.pinned = question, piece, pinned
        self.formula = threshold(question, piece)
        is_linear = piece.context.normal(piece.gap).linear_in(question.name) is not None
        self._is_doubtful = self.formula is not None and not is_linear
        self.facts = tuple(fact.substitute(pinned) for fact in piece.facts)
        self.eligible = [fact for hypothesis in question.eligible for fact in hypothesis.facts()]
        names = piece.free.union(question.claim.variables) - {question.name, *pinned}
        bounded = stages(Context.of(self.facts, piece.integers & names))
        loose = sorted(names - {stage.name for stage in bounded})
        self.stages = [
            *(_rounded_inward(stage, piece.integers) for stage in bounded),
            *(Stage(name, [], False) for name in loose),
        ]
        self.accuracy = 24
        self._last = arb(1)
        trees = (piece.gap if self.formula is None else self.formula, *(fact.expr for fact in self.facts))
        self._closed = [part for tree in trees for part in subtrees(tree) if part.op in BINDERS and not part.free]
        self._known: dict[tuple[int, int], dict[Expr, Real]] = {}

    def claim(self) -> Claim:
        """A claim whose hypotheses are the piece's, and whose variables are the chart's."""
        everything = total(var(stage.name) for stage in self.stages)
        given = tuple(Relation((fact.expr, ZERO), (SYMBOLS[fact.signs],)) for fact in self.facts)
        return Claim(Relation((everything, ZERO), (">=",)), given, self.piece.integers.difference(self.pinned))

    def value(self, tree: Expr, point: Point) -> arb:
        """The value of a formula, or NaN."""
        values, effort = Values(point, self.accuracy), (ctx.prec, self.accuracy)
        try:
            if effort not in self._known:
                self._known[effort] = {part: values[part] for part in self._closed}
            values.update(self._known[effort])
            return ball(values[tree])
        except Undefined:
            return NAN

    def origin(self) -> Point:
        """The pinned variables."""
        return {name: self.value(value, {}) for name, value in self.pinned.items()}

    def ends(self, stage: Stage, point: Point) -> tuple[End | None, End | None]:
        """The lower and the upper end of a variable, given the earlier ones."""
        found: dict[int, End] = {}
        for bound in stage.bounds:
            if not bound.side or not (value := self.value(bound.value, point)).is_finite():
                continue
            if stage.is_whole:
                value = (value * bound.side).upper().floor() * bound.side
            old = found.get(bound.side)
            if old is None or (value - old.value) * bound.side > 0 or (bound.is_strict and value.overlaps(old.value)):
                found[bound.side] = End(value, bound)
        return found.get(1), found.get(-1)

    def point(self, position: Position) -> Point:
        """The point with these coordinates. It may break a hypothesis that could not be solved for a variable."""
        point = self.origin()
        for stage, u in zip(self.stages, position, strict=True):
            low, high = self.ends(stage, point)
            if low and high:
                width = high.value - low.value + stage.is_whole
                offset = width / (1 + arb(-u).exp())
                point[stage.name] = low.value + (offset.mid().floor() if stage.is_whole else offset)
            elif end := low or high:
                offset = arb(u).exp().mid()
                point[stage.name] = end.value + end.bound.side * (offset.floor() if stage.is_whole else offset)
            else:
                offset = arb(u).sinh().mid()
                point[stage.name] = (offset + 0.5).mid().floor() if stage.is_whole else offset
        return point

    def position(self, witness: Mapping[str, Expr]) -> Position:
        """The coordinates of a point of the claim, or of one near it."""
        point = self.origin() | {name: self.value(value, {}) for name, value in witness.items()}
        for name, tree in self.piece.named:
            point.setdefault(name, self.value(tree, point))
        position = []
        for stage in self.stages:
            x, u = point[stage.name], 0.0
            low, high = self.ends(stage, point)
            for end in filter(None, (low, high)):
                distance = (x - end.value) * end.bound.side + stage.is_whole / 2
                size = float(distance.log()) if distance > 0 else log(1e-30)
                u += -size if low and end is high else size
            position.append(u if low or high else float(x.asinh()))
        return tuple(position)

    def height(self, position: Position) -> arb:
        """How far towards the safe side the point with these coordinates forces the constant."""
        return self.height_at(self.point(position))

    def height_at(self, point: Point) -> arb:
        """The same for a point. It is the ball's lower end, so that rounding errors never look like a gain."""
        if not all(self._allows(fact, point) for fact in self.facts):
            return NOWHERE
        value = self._solve(point) if self.formula is None else self.value(self.formula, point)
        if not value.is_finite() or not all(self._allows(f, {self.question.name: value}) for f in self.eligible):
            return NOWHERE
        # Solving took logarithms or roots, which may bring in values at which the gap does not close.
        if self._is_doubtful and not abs(self.value(self.piece.gap, {**point, self.question.name: value})).lower() <= 0:
            return NOWHERE
        return (value * self.question.side).lower()

    def _allows(self, fact: Fact, point: Point) -> bool:
        value = self.value(fact.expr, point)
        # A weak hypothesis may hold with equality, which no ball can show.
        return (
            value.is_finite()
            and bool(signs_of(value) & fact.signs)
            and (fact.signs & NULL > 0 or not value.contains(0))
        )

    def _solve(self, point: Point) -> arb:
        """The constant at which the gap closes, by steps that double and then by false position."""

        def gap(c: arb) -> arb:
            at = {**point, self.question.name: c}
            is_eligible = all(self._allows(fact, at) for fact in self.eligible)
            return self.value(self.piece.gap, at) * self.question.side if is_eligible else NAN

        starts = (self._last, *(self.value(number(n) / 4, {}) for n in (4, 1, 12, -4, 400)))
        a, at_a = next(((c, value) for c in starts if (value := gap(c)) > 0 or value < 0), (NAN, NAN))
        step = (abs(a) / 8 + 1e-3) * (-1 if at_a > 0 else 1)
        for _ in range(60 if a.is_finite() else 0):
            b = (a + step).mid()
            at_b = gap(b)
            if at_a * at_b < 0:
                break
            a, at_a, step = (b, at_b, step * 3) if at_a * at_b > 0 else (a, at_a, step / 2.5)
        else:
            return NAN
        for turn in range(200):
            if abs(a - b) < abs(b) * arb(2) ** -min(self.accuracy, ctx.prec - 8):
                break
            c = ((a + b) / 2 if turn % 8 == 7 else (a * at_b - b * at_a) / (at_b - at_a)).mid()
            at_c = gap(c)
            if not (at_c > 0 or at_c < 0):
                return c if abs(at_c) < abs(at_a - at_b) * arb(2) ** -self.accuracy else a.union(b)
            a, at_a = (b, at_b) if at_c * at_b < 0 else (a, at_a / 2)
            b, at_b = c, at_c
        self._last = b if 1e-6 < abs(b) < 1e6 else arb(1)
        return a.union(b)
