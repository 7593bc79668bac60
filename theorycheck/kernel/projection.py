"""Larger contexts: facts left out, and variables eliminated after Fourier and Motzkin."""

from collections.abc import Iterable
from functools import lru_cache

from flint import fmpq

from theorycheck.kernel.algebra import UNIT, Poly
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.signs import plus, times, within
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact, mirror
from theorycheck.syntax.expr import Expr

MAX_BOUND_BITS = 64


@at_kernel_precision
def bounds(x: Expr, values: Interval) -> list[Fact]:
    """Facts with short numbers that hold when x lies in the interval."""
    facts = []
    for side, half in ((x, values), (-x, -values)):
        end = half.rational_ends()[0]
        if end is not None and end.height_bits() > MAX_BOUND_BITS:
            facts.append(Fact(side - fmpq((end * 2**16).floor(), 2**16), NONNEGATIVE))
        elif end is not None:
            facts.append(Fact(side - end, POSITIVE if half.lo_open else NONNEGATIVE))
    return facts


def _rounded(context: Context, poly: Poly, signs: int) -> tuple[Poly, int]:
    """A positive integer is at least 1."""
    return (poly - UNIT, NONNEGATIVE) if signs == POSITIVE and context.ranges.is_whole(poly) else (poly, signs)


@lru_cache(maxsize=16384)
def oriented(context: Context, fact: Fact) -> list[tuple[Poly, int]]:
    """What a fact of the context says, as forms without denominators that are positive or nonnegative."""
    if fact.signs in (ANY, NONZERO):
        return []
    form = context.normal(fact.expr)
    outside, core = context.ranges.core(form)
    signs = times(outside, fact.signs)
    if core.rational is not None:
        # The context has learnt this fact, and with it the sign of each factor.
        odd = [(atom, power) for atom, power in factor(form)[1] if power % 2 and atom.op != "exp" and atom.expr.free]
        odd.sort(key=lambda item: (item[1] > 0, item[0].key), reverse=True)
        known = [(atom.poly, context.ranges.signs(atom.poly)) for atom, _ in odd]
        return [
            _rounded(context, poly if s == POSITIVE else -poly, POSITIVE)
            for poly, s in known
            if s in (NEGATIVE, POSITIVE)
        ]
    if signs == NULL:
        return [(core, NONNEGATIVE), (-core, NONNEGATIVE)]
    return [_rounded(context, *((-core, mirror(signs)) if signs in (NEGATIVE, NONPOSITIVE) else (core, signs)))]


@lru_cache(maxsize=1024)
def projection(context: Context, name: str) -> tuple[list[Fact], list[Fact]]:
    """Consequences that are free of the variable, and the facts about it that could not be used for them."""
    kept, lost, lower, upper = [], [], [], []
    for fact in context.facts:
        if name not in fact.expr.free:
            kept.append(fact)
            continue
        for poly, signs in oriented(context, fact):
            line = poly.linear_in(name)
            slope = context.ranges.signs(line[0]) if line else ANY
            if name not in poly.free:
                kept.append(Fact(poly.expr, signs))
            elif line and within(slope, NONNEGATIVE):
                lower.append((line[0], slope, line[1], signs))
            elif line and within(slope, NONPOSITIVE):
                upper.append((-line[0], mirror(slope), line[1], signs))
            else:
                lost.append(fact)
    # From a*x + b >= 0 and -c*x + d >= 0 with a, c >= 0 follows c*b + a*d >= 0.
    for a, a_signs, b, first in lower:
        for c, c_signs, d, second in upper:
            kept.append(Fact((c * b + a * d).expr, plus(times(c_signs, first), times(a_signs, second)) or ANY))
    return kept, lost


def _widened(context: Context, facts: Iterable[Fact], names: frozenset[str]) -> Context:
    """The facts, with the evident bounds on the variables that they would otherwise lose."""
    larger = Context.of(tuple(facts), context.integers & names)
    extent = [fact for x, values in context.ranges.box(names).items() for fact in bounds(x, values)]
    return larger.assume(*(fact for fact in extent if not larger.holds(fact)))


@lru_cache(maxsize=1024)
def eliminate(context: Context, name: str) -> Context:
    """A context that holds this one and says nothing of the variable."""
    return _widened(context, projection(context, name)[0], context.names - {name})


@lru_cache(maxsize=1024)
def without(context: Context, dropped: tuple[Fact, ...]) -> Context:
    """A context that holds this one and lacks the given facts."""
    return _widened(context, (fact for fact in context.facts if fact not in dropped), context.names)


def behind(context: Context, x: Expr, side: int, distance: int) -> list[Fact]:
    """The bounds on x that stay true when it moves down (side 1) or up (side -1) by a distance with these signs."""
    facts = []
    extent = bounds(x, context.ranges.box(x.free)[x])
    stated = [pair for fact in context.facts if x.name in fact.expr.free for pair in oriented(context, fact)]
    for poly, signs in [*((context.normal(fact.expr), fact.signs) for fact in extent), *stated]:
        line = poly.linear_in(x.name)
        gain = times(distance, context.ranges.signs(line[0].scale(-side))) if line else ANY
        if gain and within(gain, NONNEGATIVE):
            facts.append(Fact(poly.expr, plus(signs, gain)))
    return facts
