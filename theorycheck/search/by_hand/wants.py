"""What a proof by hand is made of: statements on intervals, and the ideas that lead from some to another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Lemma, Proof
from theorycheck.search.by_hand.terms import difference
from theorycheck.syntax.claim import SYMBOLS, Claim, Relation
from theorycheck.syntax.expr import OO, ZERO, Expr, infinity


class End(NamedTuple):
    """One end of an interval."""

    point: Expr
    is_open: bool = True


class Piece(NamedTuple):
    """An interval, and the signs that a formula has on it."""

    signs: int
    low: End = End(-OO)
    high: End = End(OO)

    @property
    def inside(self) -> Piece:
        """The same without its ends."""
        return Piece(self.signs, End(self.low.point), End(self.high.point))

    def bounds(self, x: Expr | None) -> tuple[Relation, ...]:
        """That x lies in it, as a person would put it. The whole line needs no relation."""
        (low, _), (high, _) = self.low, self.high
        first, second = ("<" if end.is_open else "<=" for end in (self.low, self.high))
        if x is None or (infinity(low) and infinity(high)):
            return ()
        if infinity(high):
            return (Relation((x, low), (first.replace("<", ">"),)),)
        return (Relation((x, high), (second,)) if infinity(low) else Relation((low, x, high), (first, second)),)


class Want(NamedTuple):
    """That left - right has the signs of each piece as x ranges over it, for all real values that meet `given`.

    Until a variable x is chosen there is one piece, and `given` holds all the hypotheses. After that it is free of x.
    If it `is_core`, a factor has just been taken out.
    """

    left: Expr
    right: Expr
    pieces: tuple[Piece, ...]
    given: tuple[Relation, ...]
    x: Expr | None = None
    is_core: bool = False

    @property
    def expr(self) -> Expr:
        """The difference of the sides."""
        return self.left if self.right is ZERO else difference(self.left, self.right)

    @property
    def hull(self) -> Context:
        """The points strictly between the outer ends."""
        return self.context(Piece(0, self.pieces[0].low, self.pieces[-1].high).inside)

    def about(self, expr: Expr, *pieces: Piece) -> Want:
        """The want that another formula has the signs of these pieces, or of its own."""
        return Want(expr, ZERO, pieces or self.pieces, self.given, self.x)

    def on(self, *pieces: Piece) -> Want:
        """The same on other pieces."""
        return self._replace(pieces=pieces)

    def claim(self, piece: Piece) -> Claim:
        """What it says of one piece."""
        return Claim(Relation((self.left, self.right), (SYMBOLS[piece.signs],)), (*self.given, *piece.bounds(self.x)))

    def context(self, piece: Piece) -> Context:
        """The points of one piece."""
        return context_of((*self.given, *piece.bounds(self.x)))


def context_of(given: tuple[Relation, ...]) -> Context:
    """The real points that meet the relations."""
    return Context.of(tuple(fact for relation in given for fact in relation.facts()), frozenset())


class Value(NamedTuple):
    """The value of a function at a point, or its limit there from above (side 1) or below (side -1)."""

    point: Expr
    side: int
    is_limit: bool
    value: Expr
    signs: int


@dataclass(frozen=True)
class Plain:
    """The formula equals a form whose sign is seen at a glance. Each piece has its reasons."""

    form: Expr
    reasons: tuple[tuple[Relation, ...], ...]


@dataclass(frozen=True)
class Factor:
    """The formula is the first want's times a weight, whose sign is plain on each piece and among `signs`."""

    weight: Expr
    signs: int
    reasons: tuple[tuple[Relation, ...], ...]


@dataclass(frozen=True)
class Neglect:
    """The formula is the first want's plus a term that has the right sign."""

    term: Expr
    reasons: tuple[tuple[Relation, ...], ...]


@dataclass(frozen=True)
class Compare:
    """The formula is left - right, and the first want compares the logarithms or the squares of these."""

    function: str
    left: Expr
    right: Expr
    reasons: tuple[tuple[Relation, ...], ...]


@dataclass(frozen=True)
class Slopes:
    """The first want gives the signs of the derivative. The others are about those values that have parameters."""

    values: tuple[Value, ...]


@dataclass(frozen=True)
class Hump:
    """The derivative is a positive weight times a monotone `core`, whose own derivative the first want is about."""

    weight: Expr
    core: Expr
    reasons: tuple[Relation, ...]
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Dip:
    """The first want makes the formula convex. Its `slope` changes sign between `low` and `high`, which are `width`
    apart, and there its tangent at `low` exceeds a positive `bound`.
    """

    slope: Expr
    low: Expr
    high: Expr
    width: Expr
    bound: Expr


@dataclass(frozen=True)
class Choose:
    """The first want is the same with one variable chosen to move. The hypotheses give the `derived` bounds."""

    derived: tuple[Relation, ...]


@dataclass(frozen=True)
class Cases:
    """Each want is the same in one of the cases. Where that is an equation, the value is put for x."""

    cases: tuple[Relation, ...]


@dataclass(frozen=True)
class Mirror:
    """The formula keeps its value when the `image` is put for x, and the first want is about half the range."""

    image: Expr


@dataclass(frozen=True)
class Unfold:
    """A part has one of the `values` at each point. Each want has one of them in its place."""

    part: Expr
    values: tuple[Expr, ...]


Idea = Plain | Factor | Neglect | Compare | Slopes | Hump | Dip | Choose | Cases | Mirror | Unfold


class Step(NamedTuple):
    """An idea, what it costs a reader, the wants that it leaves, and for each piece a plan for the kernel."""

    idea: Idea
    cost: float
    wants: tuple[Want, ...]
    plans: tuple[Proof | None, ...]


class Argument(NamedTuple):
    """A want with its proof: an idea, an argument for each want that it leaves, and a lemma for each piece."""

    want: Want
    idea: Idea
    parts: tuple[Argument, ...]
    cost: float
    lemmas: tuple[Lemma, ...]
