"""Proposing a closed form for an extreme: by following its route symbolically, and from its digits."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from math import inf
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theorycheck.constants.decimals import is_beyond
from theorycheck.constants.extremes import Extreme
from theorycheck.constants.families import Destination
from theorycheck.constants.identifying import identify, matches
from theorycheck.constants.routes import AT, AWAY, TOWARDS, Placement, Route, moving, tidy
from theorycheck.constants.spelling import length, prettiest
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.numerics.reals import ball
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.estimates import Estimates
from theorycheck.search.roots import roots
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE, Fact
from theorycheck.syntax.expr import OO, ZERO, Expr, infinity, number, var
from theorycheck.syntax.traversal import has_binder, substitute

_BITS, _CONTINUITY_BITS, _ACCURACY = 256, 1024, 100
_LONGEST, _LONGEST_UNTIDIED = 100, 400
# The digits from which a value is recognised: all that a formula gives, or fewer for what the optimiser saw.
_FORMULA_DIGITS, _SEEN_DIGITS = (28,), (28, 17, 12)
_PLACE_DIGITS, _SPARE_DIGITS = (13, 8), 3
_VALUE_ERROR, _PLACE_ERROR = 1e-9, 1e-6  # The relative errors allowed to the optimiser.
_NEGLIGIBLE, _ZERO_ERROR = 1e-24, 1e-30
# How far a slow limit may lie beyond what was seen: in proportion, and at least.
_LIMIT_SLACK, _LEAST_LIMIT_SLACK = 0.3, 0.03
_PLAIN_OFFSET_BITS = 8


class Proposal(NamedTuple):
    """A formula for the extreme value, the route with exact anchors, and the moves by which the route was followed."""

    guess: Expr | None
    route: Route
    moves: tuple[Destination, ...] = ()


def closed_form(extreme: Extreme, side: int, parameters: Collection[str], expected: Expr | None) -> Proposal:
    """A formula in the parameters for the extreme value, which may be infinite.

    One that is `expected`, or read from the digits, takes the place of one derived along the route only if they are
    equal: however well its digits match, 1 is not tanh(40).
    """
    followed = _followed(extreme, side, parameters)
    derived = followed.guess
    if derived is not None and infinity(derived):
        return followed
    if expected is not None and _agrees(expected, extreme) and not _differs(expected, derived):
        return followed._replace(guess=expected)
    found = [] if derived is None else [derived]
    if not parameters and not extreme.grows:
        with ctx.workprec(_BITS):
            seen = _value(found[0], {}) if found else ball(extreme.value)
            guesses = (identify(seen, digits) for digits in (_FORMULA_DIGITS if found else _SEEN_DIGITS))
            found += [tidy(guess) for guess in guesses if guess is not None and not _differs(guess, derived)][:1]
    best = min((prettiest(form) for form in found if parameters or not has_binder(form)), key=length, default=None)
    return followed._replace(guess=best if best is not None and length(best) <= _LONGEST else None)


def _followed(extreme: Extreme, side: int, parameters: Collection[str]) -> Proposal:
    placements = [placement for placement in reversed(extreme.route) if placement.name not in parameters]
    for order in dict.fromkeys((tuple(sorted(placements, key=_bounds_first)), tuple(placements))):
        elimination = _Elimination(extreme, parameters)
        with ctx.workprec(PRECISION), suppress(Rejected, TooLarge, NoDerivative):
            elimination.run(order)
        formula = elimination.formula
        if formula is not None and infinity(formula) == side and extreme.grows:
            return Proposal(formula, extreme.route)
        if formula is not None and formula.free <= set(parameters) and _is_plausible(formula, extreme, side):
            return Proposal(formula, elimination.route(), tuple(elimination.moves))
    return Proposal(None, extreme.route)


def _differs(guess: Expr, derived: Expr | None) -> bool:
    """Whether both are numbers, and certainly different ones. An integral is too slow to compare."""
    if derived is None or guess.free or derived.free or has_binder(guess) or has_binder(derived):
        return False
    return is_beyond(guess, derived, 1) or is_beyond(guess, derived, -1)


def _bounds_first(placement: Placement) -> int:
    return 1 if placement.kind != AT else 0 if placement.offset is ZERO else 2


def _is_plausible(form: Expr, extreme: Extreme, side: int) -> bool:
    """Whether it has the value seen, or one a little beyond it if the extreme is a limit, which may be slow."""
    with ctx.workprec(_BITS):
        seen = ball(extreme.value)
        beyond, rounding = (_value(form, extreme.point) - seen) * side, _VALUE_ERROR * abs(seen) + _NEGLIGIBLE
        slack = _LIMIT_SLACK * abs(seen) + _LEAST_LIMIT_SLACK if moving(extreme.route) else rounding
        return length(form) <= _LONGEST_UNTIDIED and bool(-rounding <= beyond <= slack)


def _agrees(form: Expr, extreme: Extreme) -> bool:
    """Whether the formula's value is the one seen, to nine digits."""
    with ctx.workprec(_BITS):
        seen = ball(extreme.value)
        return bool(abs(_value(form, extreme.point) - seen) <= _VALUE_ERROR * abs(seen) + _ZERO_ERROR)


def _value(tree: Expr, point: Mapping[str, fmpq]) -> arb:
    return ball(Estimates({name: ball(x) for name, x in point.items()}, _ACCURACY, patience=inf)[tree])


class _Elimination:
    """Takes the variables out of the threshold one by one, each at a bound, in a limit or at a stationary point."""

    def __init__(self, extreme: Extreme, parameters: Collection[str]) -> None:
        self.extreme, self.parameters = extreme, frozenset(parameters)
        self.formula, self.facts = extreme.formula, extreme.piece.facts
        self.point = extreme.point
        self.solved: dict[str, Expr] = {}
        self.moves: list[Destination] = []

    @property
    def context(self) -> Context:
        return Context.of(self.facts, self.extreme.piece.integers)

    def route(self) -> Route:
        unsettled = moving(self.extreme.route)

        def exact(placement: Placement) -> Placement:
            name, value = placement.name, self.solved.get(placement.name)
            return placement if value is None or value.free or name in unsettled else Placement(name, value, ZERO, AT)

        return tuple(map(exact, self.extreme.route))

    def run(self, placements: Iterable[Placement]) -> None:
        for placement in placements:
            if self.formula is not None and not infinity(self.formula):
                self._eliminate(self.formula, placement)
        if self.formula is not None and not infinity(self.formula):
            self.formula = min(self.context.normal(self.formula).expr, self.formula, key=length)

    def _eliminate(self, formula: Expr, placement: Placement) -> None:
        name, side = placement.name, 1 if (placement.offset.rational or 0) >= 0 else -1
        if placement.kind == AWAY:
            destination = Destination(name, OO if side > 0 else -OO, -side)
        elif (anchor := next(self._anchors(formula, placement), None)) is not None:
            self.solved[name] = anchor
            destination = Destination(name, anchor, 0 if placement.kind == AT else side)
        else:
            return
        self.moves.append(destination)
        formula = self._value_at(formula, destination)
        self.facts = _facts_at(self.facts, destination)
        self.formula = formula if infinity(formula) else self.context.normal(formula).expr

    def _value_at(self, formula: Expr, destination: Destination) -> Expr:
        """The formula with the variable there, or its limit if it has no value there."""
        name, anchor, side = destination
        if name not in formula.free:
            return formula
        if not infinity(anchor):
            moved = substitute(formula, {name: anchor})
            with ctx.workprec(_CONTINUITY_BITS):
                if not side or _value(moved, self.point).is_finite():
                    return moved
        x = var(name)
        near = Fact(-side * x if infinity(anchor) else side * (x - anchor), POSITIVE)
        return limit(self.context.assume(near), formula, x, anchor, side)

    def _anchors(self, formula: Expr, placement: Placement) -> Iterator[Expr]:
        """Formulas for where the variable lies, best first."""
        name, anchor, offset, kind, unit = placement
        is_at_anchor = kind == TOWARDS or offset is ZERO
        if is_at_anchor and not self.parameters:
            yield self._updated(anchor)
        if is_at_anchor:
            for fact in self.facts:
                yield from self._zeros_here(fact.expr, name)
        if (slope := self._slope(formula, name)) is not None:
            yield from self._zeros_here(slope, name)
        if is_at_anchor:
            yield self._updated(anchor)
        elif name in moving(self.extreme.route) and (offset.rational or fmpq()).height_bits() < _PLAIN_OFFSET_BITS:
            yield self._updated(anchor + offset * unit)
        elif name in self.extreme.piece.integers:
            yield number(self.point[name])
        elif slope is not None:
            yield from self._recognised_peaks(slope, name)

    def _slope(self, formula: Expr, name: str) -> Expr | None:
        if name in formula.free and name not in self.extreme.piece.integers:
            with suppress(NoDerivative):
                return derivative(formula, var(name))
        return None

    def _zeros_here(self, tree: Expr, name: str) -> Iterator[Expr]:
        """The formulas for a zero in the variable that have the value at which it was seen."""
        x = ball(self.point[name])
        for root in roots(self.context, tree, name):
            if abs(_value(root.value, self.point) - x) <= _PLACE_ERROR * abs(x) + _PLACE_ERROR**2:
                yield root.value

    def _recognised_peaks(self, slope: Expr, name: str) -> Iterator[Expr]:
        """The value hardly changes near a peak, so only the slope tells a right guess from a near one."""
        for digits in _PLACE_DIGITS:
            for guess in matches(ball(self.point[name]), digits, _SPARE_DIGITS):
                if abs(_value(substitute(slope, {name: guess}), self.point)) < _NEGLIGIBLE:
                    yield tidy(guess)

    def _updated(self, tree: Expr) -> Expr:
        for name, value in self.solved.items():
            tree = substitute(tree, {name: value})
        return tree


def _facts_at(facts: tuple[Fact, ...], destination: Destination) -> tuple[Fact, ...]:
    """What the facts say of the other variables once this one is there. Strict facts hold only weakly in a limit."""
    name, anchor, _ = destination
    others = tuple(fact for fact in facts if name not in fact.expr.free)
    if infinity(anchor):
        return others
    weak = (Fact(f.expr, NONNEGATIVE if f.signs == POSITIVE else f.signs) for f in facts if f not in others)
    moved = (fact.substitute({name: anchor}) for fact in weak)
    return (*others, *(fact for fact in moved if Context.of().normal(fact.expr).free))
