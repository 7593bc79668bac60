"""The value of the constant that each point of a piece calls for. Nothing here is rigorous."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import inf

from flint import arb, ctx

from theorycheck.constants.pieces import SmoothPiece, threshold_formula
from theorycheck.constants.question import Question
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import NAN, Point, Real, ball, is_known, signs_of
from theorycheck.search.points.charts import Chart, Coordinates
from theorycheck.search.points.estimates import Estimates
from theorycheck.syntax.claim import NULL, SYMBOLS, Claim, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, total, var

NOWHERE = arb.neg_inf()
_FIRST_ACCURACY = 24
_GUARD_BITS = 8
# Solving for the constant starts from the last solution, if that is of moderate size, or else from one of these.
_STARTS = (1, 0.25, 3, -1, 100)
_MODERATE = 1e6
_FIRST_SHARE, _LEAST_STEP, _LONGER, _SHORTER = 1 / 8, 1e-3, 3, 0.4
_MAX_STEPS, _MAX_TURNS = 60, 200
_BISECT_EVERY = 8


class Threshold:
    """One piece, with some variables pinned. `accuracy` is the number of bits at which integrals aim."""

    def __init__(self, question: Question, piece: SmoothPiece, pinned: Mapping[str, Expr]) -> None:
        self.question, self.piece, self.pinned = question, piece, pinned
        self.formula = threshold_formula(question, piece)
        is_linear = piece.context.normal(piece.gap).linear_in(question.name) is not None
        self._is_doubtful = self.formula is not None and not is_linear
        self.facts = tuple(fact.substitute(pinned) for fact in piece.facts)
        self._eligible = [fact for hypothesis in question.eligible for fact in hypothesis.facts()]
        names = piece.free.union(question.claim.variables) - {question.name, *pinned}
        self.chart = Chart(Context.of(self.facts, piece.integers & names), sorted(names))
        self.accuracy = _FIRST_ACCURACY
        self._last = arb(1)

    def claim(self) -> Claim:
        """A claim whose hypotheses are the piece's, and whose variables are the chart's."""
        everything = total(var(axis.name) for axis in self.chart.axes)
        given = tuple(Relation((fact.expr, ZERO), (SYMBOLS[fact.signs],)) for fact in self.facts)
        return Claim(Relation((everything, ZERO), (">=",)), given, self.piece.integers.difference(self.pinned))

    def values(self, point: Point) -> Estimates:
        """The values at a point, however slow: a survey has a time limit of its own."""
        return Estimates(dict(point), self.accuracy, patience=inf)

    def origin(self) -> dict[str, Real]:
        """The pinned variables."""
        return {name: self.values({})[value] for name, value in self.pinned.items()}

    def point(self, coordinates: Coordinates) -> Point | None:
        """The point with these coordinates. It may break a hypothesis that could not be solved for a variable."""
        located = self.chart.locate(coordinates, self.accuracy)
        return None if located is None else self.origin() | located.point

    def coordinates(self, witness: Mapping[str, Expr]) -> Coordinates:
        """The coordinates of a point of the claim, or of one near it."""
        point = self.origin() | {name: self.values({})[value] for name, value in witness.items()}
        for name, tree in self.piece.named:
            point.setdefault(name, self.values(point)[tree])
        return self.chart.coordinates(point)

    def height(self, coordinates: Coordinates) -> arb:
        """How far towards the safe side the point with these coordinates forces the constant, or NOWHERE."""
        point = self.point(coordinates)
        return NOWHERE if point is None else self.height_at(point)

    def height_at(self, point: Point) -> arb:
        """The same for a point. It is the ball's lower end, so that rounding errors never look like a gain."""
        values = self.values(point)
        if not all(_seems_met(fact, values) for fact in self.facts):
            return NOWHERE
        constant = self._solve(point) if self.formula is None else ball(values[self.formula])
        if not constant.is_finite() or not self._is_eligible(constant):
            return NOWHERE
        # Solving took logarithms or roots, which may bring in values at which the gap does not close.
        if self._is_doubtful and not abs(self._gap(point, constant)).lower() <= 0:
            return NOWHERE
        return (constant * self.question.side).lower()

    def _is_eligible(self, constant: arb) -> bool:
        return all(_seems_met(fact, self.values({self.question.name: constant})) for fact in self._eligible)

    def _gap(self, point: Point, constant: arb) -> arb:
        return ball(self.values({**point, self.question.name: constant})[self.piece.gap])

    def _solve(self, point: Point) -> arb:
        """The constant at which the gap closes."""

        def rising(constant: arb) -> arb:
            return self._gap(point, constant) * self.question.side if self._is_eligible(constant) else NAN

        for start in (self._last, *map(arb, _STARTS)):
            if (value := rising(start)) > 0 or value < 0:
                zero = _zero(rising, start, value, min(self.accuracy, ctx.prec - _GUARD_BITS))
                self._last = zero.mid() if 1 / _MODERATE < abs(zero) < _MODERATE else arb(1)
                return zero
        return NAN


def _seems_met(fact: Fact, values: Estimates) -> bool:
    """A weak hypothesis may hold with equality, which no ball can show."""
    value = values[fact.expr]
    signs = signs_of(value)
    return is_known(value) and bool(signs & fact.signs) and bool(fact.signs & NULL or not signs & NULL)


def _zero(rising: Callable[[arb], arb], a: arb, at_a: arb, bits: int) -> arb:
    """The zero of a rising function, by steps from a that grow until they pass it, and then by false position."""
    step = (abs(a) * _FIRST_SHARE + _LEAST_STEP) * (-1 if at_a > 0 else 1)
    for _ in range(_MAX_STEPS):
        b = (a + step).mid()
        at_b = rising(b)
        if at_a * at_b < 0:
            break
        a, at_a, step = (b, at_b, step * _LONGER) if at_a * at_b > 0 else (a, at_a, step * _SHORTER)
    else:
        return NAN
    tolerance = arb(2) ** -bits
    for turn in range(1, _MAX_TURNS + 1):
        if abs(a - b) < abs(b) * tolerance:
            break
        c = ((a * at_b - b * at_a) / (at_b - at_a) if turn % _BISECT_EVERY else (a + b) / 2).mid()
        at_c = rising(c)
        if not (at_c > 0 or at_c < 0):
            return c if abs(at_c) < abs(at_a - at_b) * tolerance else a.union(b)
        a, at_a = (b, at_b) if at_c * at_b < 0 else (a, at_a / 2)
        b, at_b = c, at_c
    return a.union(b)
