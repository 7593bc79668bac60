"""Proposing a closed form for an extreme: by following its route symbolically, and from its digits."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theorycheck.constants.decimals import is_beyond
from theorycheck.constants.extremes import Extreme
from theorycheck.constants.families import Move
from theorycheck.constants.identifying import identify, matches
from theorycheck.constants.routes import AT, AWAY, TOWARDS, Placement, Route, moving, tidy
from theorycheck.constants.spelling import length, prettiest
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.reals import NAN, Undefined, ball
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.roots import roots
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE, Fact
from theorycheck.syntax.expr import OO, ZERO, Expr, infinity, number, var
from theorycheck.syntax.traversal import has_binder, substitute

_BITS = 256
_LONGEST = 100


class Proposal(NamedTuple):
    """A formula for the extreme value, the route with exact anchors, and the moves by which the route was followed."""

    guess: Expr | None
    route: Route
    moves: tuple[Move, ...] = ()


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
            guesses = (identify(seen, digits) for digits in ((28,) if found else (28, 17, 12)))
            found += [tidy(guess) for guess in guesses if guess is not None and not _differs(guess, derived)][:1]
    best = min((prettiest(form) for form in found if parameters or not has_binder(form)), key=length, default=None)
    return followed._replace(guess=best if best is not None and length(best) <= _LONGEST else None)


def _followed(extreme: Extreme, side: int, parameters: Collection[str]) -> Proposal:
    legs = [leg for leg in reversed(extreme.route) if leg.name not in parameters]
    for order in dict.fromkeys((tuple(sorted(legs, key=_bounds_first)), tuple(legs))):
        descent = _Descent(extreme, parameters)
        with ctx.workprec(PRECISION), suppress(Rejected, TooLarge, NoDerivative):
            descent.run(order)
        formula = descent.formula
        if formula is not None and infinity(formula) == side and extreme.grows:
            return Proposal(formula, extreme.route)
        if formula is not None and formula.free <= set(parameters) and _is_plausible(formula, extreme, side):
            return Proposal(formula, descent.route(), tuple(descent.moves))
    return Proposal(None, extreme.route)


def _differs(guess: Expr, derived: Expr | None) -> bool:
    """Whether both are numbers, and certainly different ones. An integral is too slow to compare."""
    if derived is None or guess.free or derived.free or has_binder(guess) or has_binder(derived):
        return False
    return is_beyond(guess, derived, 1) or is_beyond(guess, derived, -1)


def _bounds_first(leg: Placement) -> int:
    return 1 if leg.kind != AT else 0 if leg.offset is ZERO else 2


def _is_plausible(form: Expr, extreme: Extreme, side: int) -> bool:
    """Whether it has the value seen, or one a little beyond it if the extreme is a limit, which may be slow."""
    with ctx.workprec(_BITS):
        seen = ball(extreme.value)
        beyond, rounding = (_value(form, extreme.point) - seen) * side, 1e-9 * abs(seen) + 1e-24
        slack = 0.3 * abs(seen) + 0.03 if moving(extreme.route) else rounding
        return length(form) <= 4 * _LONGEST and bool(-rounding <= beyond <= slack)


def _agrees(form: Expr, extreme: Extreme) -> bool:
    """Whether the formula's value is the one seen, to nine digits."""
    with ctx.workprec(_BITS):
        seen = ball(extreme.value)
        return bool(abs(_value(form, extreme.point) - seen) <= 1e-9 * abs(seen) + 1e-30)


def _value(tree: Expr, point: Mapping[str, fmpq]) -> arb:
    try:
        return ball(Values({name: ball(value) for name, value in point.items()}, 100)[tree])
    except Undefined:
        return NAN


class _Descent:
    """Takes the variables out of the threshold one by one, each at a bound, in a limit or at a stationary point."""

    def __init__(self, extreme: Extreme, parameters: Collection[str]) -> None:
        self.extreme, self.parameters = extreme, frozenset(parameters)
        self.formula, self.facts = extreme.formula, extreme.piece.facts
        self.point = extreme.point
        self.solved: dict[str, Expr] = {}
        self.moves: list[Move] = []

    @property
    def context(self) -> Context:
        return Context.of(self.facts, self.extreme.piece.integers)

    def route(self) -> Route:
        unsettled = moving(self.extreme.route)

        def exact(leg: Placement) -> Placement:
            value = self.solved.get(leg.name)
            return leg if value is None or value.free or leg.name in unsettled else Placement(leg.name, value, ZERO, AT)

        return tuple(map(exact, self.extreme.route))

    def run(self, legs: Iterable[Placement]) -> None:
        for leg in legs:
            self._approach(leg)
        if self.formula is not None and not infinity(self.formula):
            self.formula = min(self.context.normal(self.formula).expr, self.formula, key=length)

    def _approach(self, leg: Placement) -> None:
        if self.formula is None or infinity(self.formula):
            return
        x, side = var(leg.name), 1 if (leg.offset.rational or 0) >= 0 else -1
        if leg.kind == AWAY:
            anchor, side = (OO if side > 0 else -OO), -side
        elif (found := next(self._anchors(leg), None)) is not None:
            anchor = self.solved[leg.name] = found
        else:
            return
        self.moves.append(Move(leg.name, anchor, 0 if leg.kind == AT else side))
        moved = self.formula if infinity(anchor) else substitute(self.formula, {leg.name: anchor})
        others = tuple(fact for fact in self.facts if leg.name not in fact.expr.free)
        if leg.kind != AT and leg.name in self.formula.free:
            with ctx.workprec(4 * _BITS):
                is_continuous = leg.kind == TOWARDS and _value(moved, self.point).is_finite()
            if not is_continuous:
                near = Fact(-side * x if infinity(anchor) else side * (x - anchor), POSITIVE)
                moved = limit(self.context.assume(near), self.formula, x, anchor, side)
        if not infinity(anchor):
            # The strict facts hold only weakly in a limit.
            weak = (
                Fact(f.expr, NONNEGATIVE if f.signs == POSITIVE else f.signs) for f in self.facts if f not in others
            )
            kept = (fact.substitute({leg.name: anchor}) for fact in weak)
            others += tuple(fact for fact in kept if Context.of().normal(fact.expr).free)
        self.facts, self.formula = others, moved
        self.formula = moved if infinity(moved) else self.context.normal(moved).expr

    def _anchors(self, leg: Placement) -> Iterator[Expr]:
        """Formulas for where the variable lies, best first."""
        assert self.formula is not None
        x = ball(self.point[leg.name])
        is_exact = leg.kind == TOWARDS or leg.offset is ZERO
        if is_exact and not self.parameters:
            yield self._updated(leg.anchor)
        equations = [fact.expr for fact in self.facts if leg.name in fact.expr.free] if is_exact else []
        is_whole = leg.name in self.extreme.piece.integers
        slope = None
        if leg.name in self.formula.free and not is_whole:
            with suppress(NoDerivative):
                equations.append(slope := derivative(self.formula, var(leg.name)))
        for equation in equations:
            for root in roots(self.context, equation, leg.name):
                if abs(_value(root.value, self.point) - x) <= 1e-6 * abs(x) + 1e-12:
                    yield root.value
        if is_exact:
            yield self._updated(leg.anchor)
        elif leg.name in moving(self.extreme.route) and (leg.offset.rational or fmpq()).height_bits() < 8:
            yield self._updated(leg.anchor + leg.offset * leg.unit)
        elif is_whole:
            yield number(self.point[leg.name])
        elif slope is not None:
            for guess in (guess for digits in (13, 8) for guess in matches(x, digits, 3)):
                # The value hardly changes near a peak, so only the slope tells a right guess from a near one.
                if abs(_value(substitute(slope, {leg.name: guess}), self.point)) < 1e-24:
                    yield tidy(guess)

    def _updated(self, tree: Expr) -> Expr:
        for name, value in self.solved.items():
            tree = substitute(tree, {name: value})
        return tree
