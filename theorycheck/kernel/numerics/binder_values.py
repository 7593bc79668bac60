"""Values of `Integral`, `Sum` and `diff` at a point."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from flint import arb, ctx, fmpq, fmpq_poly

from theorycheck.kernel.numerics.asymptotics import near_end, power_term, stays_from_zero
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.intervals import EMPTY, WHOLE, Interval
from theorycheck.kernel.numerics.quadrature import Summand, moment
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, ball, is_known, signs_of, tolerance
from theorycheck.kernel.numerics.regularity import is_smooth
from theorycheck.kernel.numerics.series import taylor
from theorycheck.syntax.claim import NULL
from theorycheck.syntax.expr import Expr, infinity, node, number
from theorycheck.syntax.traversal import substitute, surface

if TYPE_CHECKING:
    from theorycheck.kernel.numerics.evaluators import Values

_SHORT_SUM = 2000
_GUARD_BITS, _USUAL_BITS = 32, 112
_PLAIN = ("add", "neg", "mul", "div", "pow")


def binder_value(tree: Expr, values: Values) -> Real:
    """The value, under the contract of `points.value`."""
    body, variable, *ends = tree.args
    limits = [None if infinity(end) else values[end] for end in ends]
    if not all(limit is None or is_known(limit) for limit in limits):
        return NAN
    accuracy = values.accuracy or min(ctx.prec, _USUAL_BITS)
    for x in (*limits, *(values.point[name] for name in body.free - variable.free)):
        if isinstance(x, arb):  # No use being more accurate than the data.
            accuracy = min(accuracy, max(x.rel_one_accuracy_bits(), 0) + 6)
    summand = Summand(body, variable, values, tree.op == "Sum", accuracy)
    with ctx.workprec(ctx.prec + _GUARD_BITS):
        if tree.op == "diff":
            return NAN if limits[0] is None else _slope(summand, limits[0])
        lower, upper = limits
        if tree.op == "Integral" and (infinity(ends[0]) > 0 or infinity(ends[1]) < 0):
            return NAN if ends[0] is ends[1] else -_integral(summand, upper, lower)
        if infinity(ends[0]) > 0 or infinity(ends[1]) < 0:
            return NAN
        return _sum(summand, lower, upper) if summand.is_sum else _integral(summand, lower, upper)


def _polynomial(summand: Summand) -> fmpq_poly | None:
    """The body, if it is a polynomial with rational coefficients and of low degree."""
    constants, polynomials = summand.outer.moved({}), {summand.variable: fmpq_poly([0, 1])}
    for tree in surface(summand.body):
        args = [polynomials.get(arg) for arg in tree.args]
        known = [arg for arg in args if arg is not None]
        if summand.variable.name not in tree.free:
            constant = constants[tree]
            if isinstance(constant, fmpq):
                polynomials[tree] = fmpq_poly([constant])
        elif len(known) < len(args) or any(arg.degree() > 200 for arg in known):
            return None
        elif tree.op in ("add", "neg", "mul"):
            first = known[0]
            polynomials[tree] = (
                -first if tree.op == "neg" else first * known[1] if tree.op == "mul" else sum(known[1:], first)
            )
        elif tree.op == "div" and known[1].degree() == 0:
            polynomials[tree] = known[0] / known[1][0]
        elif tree.op == "pow" and known[1].degree() <= 0 and known[1][0] in range(33):
            polynomials[tree] = known[0] ** int(known[1][0].p)
    return polynomials.get(summand.body)


def _over(summand: Summand, lo: fmpq | None, hi: fmpq | None) -> Real:
    if lo is not None and hi is not None and (polynomial := _polynomial(summand)) is not None:
        centred = polynomial(fmpq_poly([(lo + hi) / 2, 1]))
        return sum((c * moment(k, hi - lo, summand.is_sum) for k, c in enumerate(centred.coeffs())), fmpq(0))
    with ctx.workprec(min(ctx.prec, 3 * summand.accuracy + 64)):
        result = summand.over(Interval(lo, hi, not summand.is_sum, not summand.is_sum))
    if result.is_finite() or summand.body.op != "add" or (lo is not None and hi is not None):
        return result
    # Tails with the same inexact rate are bounded only one by one. A part may diverge while the whole does not.
    try:
        return sum((_over(replace(summand, body=part), lo, hi) for part in summand.body.args), fmpq(0))
    except Undefined:
        return NAN


def _integral(summand: Summand, lower: Real | None, upper: Real | None) -> Real:
    """Between rationals just inside the ends, plus the slivers that an inexact end leaves."""
    if lower is not None and upper is not None and not lower < upper:
        if lower > upper:
            return -_integral(summand, upper, lower)
        if isinstance(lower, fmpq) and isinstance(upper, fmpq):
            return fmpq(0)
        return (upper - lower) * summand.values(Interval.point(lower).span(Interval.point(upper)))
    slivers: Real = fmpq(0)
    inside: list[fmpq | None] = []
    for end, direction in ((lower, 1), (upper, -1)):
        if isinstance(end, arb):
            mark = Interval.point(end).rational_ends()[direction > 0]
            if mark is None:
                return NAN
            slivers += direction * (mark - end) * summand.values(Interval.point(end).span(Interval.point(mark)))
            end = mark
        inside.append(end)
    lo, hi = inside
    if not is_known(slivers) or (lo is not None and hi is not None and lo >= hi):
        return NAN
    return slivers + _over(summand, lo, hi)


def _sum(summand: Summand, lower: Real | None, upper: Real | None) -> Real:
    if any(end is not None and not signs_of(end - end.floor()) & NULL for end in (lower, upper)):
        raise Undefined("the ends of a sum must be integers")
    if isinstance(lower, arb) or isinstance(upper, arb):
        return NAN
    if lower is not None and upper is not None and upper - lower < min(_SHORT_SUM, summand.accuracy**2 // 2):
        return summand.term_by_term(lower, upper) if lower <= upper else fmpq(0)
    if lower is not None and (pairs := _in_pairs(summand, lower, upper)) is not None:
        return pairs
    return _over(summand, lower, upper)


def _in_pairs(summand: Summand, lower: fmpq, upper: fmpq | None) -> Real | None:
    """A sum with powers of negative constants, two terms at a time, so that each power keeps its sign."""
    i = summand.variable
    halves = [_without_signs(summand, first) for first in (lower, lower + 1)]
    if halves[0] is summand.body:
        return None
    even, odd = (substitute(half, {i.name: 2 * i + (lower + k)}) for k, half in enumerate(halves))
    pairs = replace(summand, body=node("add", even, odd))
    if upper is not None:
        number_of_terms = (upper - lower + 1).p
        last = summand.at(upper) if number_of_terms % 2 else fmpq(0)
        return _over(pairs, fmpq(0), fmpq(number_of_terms // 2 - 1)) + last
    # The series converges exactly if that of the pairs does and its terms tend to 0.
    found = near_end(even, i, Interval(fmpq(2**64), None), 1, summand.others)
    if found and stays_from_zero(found[0].values(found[1])):
        raise Undefined(f"the sum of {summand.body} diverges")
    return _over(pairs, fmpq(0), None) if found and all(term.vanishes for term in found[1]) else NAN


def _without_signs(summand: Summand, first: fmpq) -> Expr:
    """A body that agrees with this one at first, first + 2, and so on."""
    i, values = summand.variable, summand.outer.moved({summand.variable.name: first})
    trees: dict[Expr, Expr] = {}
    for tree in surface(summand.body):
        trees[tree] = node(tree.op, *map(trees.__getitem__, tree.args)) if tree.op in _PLAIN and tree.args else tree
        if tree.op == "pow" and i.name not in tree.args[0].free and values[tree.args[0]] < 0:
            base, exponent = tree.args
            line = _polynomial(replace(summand, body=exponent))
            if line is not None and line.degree() == 1 and line.denom() == 1:
                trees[tree] = node("mul", number(-1 if line(first).p % 2 else 1), node("pow", -base, exponent))
    return trees[summand.body]


def _slope(summand: Summand, at: Real) -> Real:
    """The derivative where the body is smooth nearby; elsewhere from the two sides, if they make it clear."""
    body, x = summand.body, summand.variable
    if not is_known(summand.at(at)):
        return NAN
    nearby = arb(at, (abs(ball(at)) if at != 0 else 1) * tolerance())
    if is_smooth(body, x.name, summand.along(Interval.point(nearby))):
        return replace(summand, body=derivative(body, x)).at(at)
    if coefficients := taylor(body, x.name, summand.outer.moved({x.name: nearby}), 1):
        return coefficients[1]
    if isinstance(at, arb):
        return NAN
    rise = node("add", body, node("neg", substitute(body, {x.name: number(at)})))
    step, quotients, slopes = fmpq(1, 2**ctx.prec), [], WHOLE
    for direction, side in ((-1, Interval(at, at + step, True)), (1, Interval(at - step, at, False, True))):
        quotients.append(_limit_points(summand, node("div", rise, x - at), side, direction))
        slopes = slopes.meet(quotients[-1])
        if is_smooth(body, x.name, summand.along(side)):
            # By the mean value theorem, a derivative at the point is a limit point of those beside it.
            slopes = slopes.meet(_limit_points(summand, derivative(body, x), side, direction))
    if slopes.is_empty:
        raise Undefined(f"{body} has no slope at {x} = {at}")
    return quotients[0].only if quotients[0].only is not None and quotients[0] == quotients[1] else NAN


def _limit_points(summand: Summand, expr: Expr, side: Interval, direction: int) -> Interval:
    """A closed interval that holds every finite limit point at one end of the side."""
    found = near_end(expr, summand.variable, side, direction, summand.others)
    if found is None:
        return WHOLE
    expansions, terms = found
    if stays_from_zero(expansions.values([term.times(power_term(0, -1)) for term in terms])):
        return EMPTY
    values = expansions.values([term for term in terms if not term.vanishes])
    return Interval(values.lo, values.hi)
