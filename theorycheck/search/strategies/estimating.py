"""Bounding a sum or an integral term by term: by the other side, by a simpler body, or by an integral."""

from collections.abc import Iterator
from itertools import chain, islice

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.binders import body_at, over
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.search import costs, plans
from theorycheck.search.plans import Weighted
from theorycheck.search.primitives import known_values
from theorycheck.search.primitives.integrals import antiderivative
from theorycheck.search.primitives.monomials import groups, shifted
from theorycheck.search.primitives.range_views import RangeView, primitive_of, range_views
from theorycheck.search.primitives.sums import antidifference
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import direction, limits_of, roots
from theorycheck.search.samples import samples_of
from theorycheck.search.strategies.evaluating import cut_at, cut_to
from theorycheck.syntax.claim import NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, call, infinity, node, number, total
from theorycheck.syntax.traversal import outer_subtrees, replace_outer, substitute

_MAX_BODIES = 10
_SHORT_BITS = 16
_MOST_SET_APART = 4


def _wanted(view: RangeView) -> int | None:
    """The signs of the tree less a value that may stand for it in the goal."""
    problem, form = view.problem, view.problem.poly.expr
    if problem.signs in (NULL, NONZERO):
        return NULL if problem.signs == NULL else None
    rise = (
        view.line[0].expr
        if view.line
        else replace_outer(form, view.tree, view.tree + call("abs", view.tree) / 8) - form
    )
    return {1: NONNEGATIVE, -1: NONPOSITIVE}.get(direction(problem.seen(rise)))


def _bound(view: RangeView, cost: float, signs: int, primitive: Expr, *others: Weighted) -> Iterator[ProofStep]:
    """Compare term by term, if the points allow it; for a strict goal, strictly too."""
    increment = shifted(primitive, view.t, 1) - primitive if view.op == "Sum" else derivative(primitive, view.t)
    excess = view.body - increment - total(weight * body_at(tree, view.t) for weight, tree in others)
    if samples_of(view.scope).allow(Fact(excess, signs)):
        yield from view.termwise(cost, primitive, signs, others)
        if view.problem.signs == POSITIVE and not samples_of(view.scope).signs(excess) & NULL:
            yield from view.termwise(cost + costs.FOR_STRICT_TERMS, primitive, signs & ~NULL, others)


def _by_the_other_side(view: RangeView, signs: int) -> Iterator[ProofStep]:
    """The bound itself, as a function of an end, is the primitive. For a sum this is induction."""
    if view.line is None:
        return
    context, t = view.problem.context, view.t
    target = context.normal(-view.line[1].expr / view.line[0].expr).expr
    for end, side in ((view.stop, 1), (view.start, -1)):
        for name in sorted(end.free & target.free):
            for root in roots(context, end - t, name)[:1]:
                primitive = side * substitute(target, {name: root.value})
                if not any(
                    view.lacks_value(primitive, x) for x in (view.start, view.stop) if view.op == "Sum" and x is not OO
                ):
                    yield from _bound(view, costs.BOUND_AS_PRIMITIVE, signs, primitive)
    if view.is_finite and target is not ZERO:
        yield from _bound(view, costs.MEAN_OF_BOUND, signs, t * target / (view.stop - view.start))
    yield from _bound(view, costs.SIGN_OF_BODY, signs, ZERO)


def _by_another(view: RangeView, other: RangeView, signs: int) -> Iterator[ProofStep]:
    """Compare two over the same range, or bring their ranges together."""
    if view.op != other.op or view.line is None or other.line is None:
        return
    if view.tree.args[2:] != other.tree.args[2:]:
        yield from cut_to(view, other, costs.COMMON_RANGE)
        return
    weight = view.problem.context.normal(-other.line[0].expr / view.line[0].expr).expr
    yield from _bound(view, costs.COMPARING_BODIES, signs, ZERO, Weighted(weight, other.tree))
    difference = view.alike(view.body - weight * body_at(other.tree, view.t))
    yield from view.termwise(
        costs.DIFFERENCE_OF_BODIES, ZERO, NULL, [Weighted(weight, other.tree), Weighted(ONE, difference)]
    )


def _by_an_integral(view: RangeView, signs: int) -> Iterator[ProofStep]:
    """Compare a sum with an integral, if its terms are monotone."""
    side = direction(samples_of(view.scope).signs(shifted(view.body, view.t, 1) - view.body)) * -direction(signs)
    is_wanted = any(other.op == "Integral" for other in range_views(view.problem))
    is_promising = is_wanted or antiderivative(view.scope, view.body, view.t) is not None
    cost = costs.STAIRCASE if is_promising else costs.STAIRCASE_WITHOUT_PRIMITIVE
    ends = (end if infinity(end) else end - (side < 0) for end in (view.start, view.stop))
    if side and view.converges(node("Integral", *view.tree.args[:2], *ends)):
        yield ProofStep(cost, plans.staircase(view.tree, side, signs))
        if view.problem.signs == POSITIVE:
            yield ProofStep(cost + costs.FOR_STRICT_STAIRCASE, plans.staircase(view.tree, side, signs & ~NULL))


def _dropping(view: RangeView, start: Expr, stop: Expr, signs: int) -> Iterator[Proof]:
    """Steps that leave out the same body over another span, if it seems to have these signs there."""
    piece = over(view.op, view.tree.args[0], view.tree.args[1], start, stop)
    trees = (atom.expr for atom in view.problem.context.normal(piece).atoms)
    for extra in (RangeView(view.problem, tree) for tree in trees if tree.op == view.op):
        if samples_of(extra.scope).allow(Fact(extra.body, signs)):
            yield plans.termwise(extra.tree, extra.t, signs=signs)
            if view.problem.signs == POSITIVE:
                yield plans.termwise(extra.tree, extra.t, signs=signs & ~NULL)


def _by_a_longer_range(view: RangeView, signs: int) -> Iterator[ProofStep]:
    """Add the rest of the way to infinity, or from 0."""
    body, bound = view.tree.args[:2]
    cost = costs.OTHER_RANGE if body.free <= bound.free else costs.LONGER_RANGE_WITH_VARIABLES
    ways = [] if infinity(view.stop) else [(OO, 1, view.stop, OO)]
    if view.op == "Integral" and view.start.free and view.problem.context.holds(Fact(view.start, NONNEGATIVE)):
        ways.append((ZERO, -1, ZERO, view.start))
    for point, side, start, stop in ways:
        if view.converges(over(view.op, body, bound, *((view.start, OO) if side > 0 else (ZERO, view.stop)))):
            for drop in _dropping(view, start, stop, signs ^ NONZERO):
                yield ProofStep(cost, plans.cut(view.tree, point, side, then=drop))


def _by_a_shorter_range(view: RangeView, signs: int) -> Iterator[ProofStep]:
    """Move an end of an integral inward, to the number that it never passes."""
    if view.op != "Integral":
        return
    context = view.problem.context
    for end, inner in ((view.start, 1), (view.stop, 0)):
        bound = context.ranges.interval(context.normal(end)).rational_ends()[inner] if end.free else None
        if bound is not None:
            point = number(bound)
            for drop in _dropping(view, *((end, point) if inner else (point, end)), signs):
                yield from cut_at(view, costs.OTHER_RANGE, point, drop)


def _usual_bounds(view: RangeView, part: Expr) -> Iterator[Expr]:
    """The textbook bounds on a part of the body, by its outermost operator."""
    op, args, t = part.op, part.args, view.t
    if op == "add":
        yield from (total(args[:i] + args[i + 1 :]) for i in range(len(args)))
        yield from [call("exp", part - 1)] * (ONE in args)
    elif op == "sqrt" and args[0].op == "add":
        yield total(call("sqrt", term) for term in args[0].args)
    elif op == "pow" and t.name not in args[0].free:
        yield 1 + (args[0] - 1) * args[1]
    elif op == "cos":
        yield call("exp", -(args[0] ** 2) / 2)
    elif op in ("min", "max"):
        yield from args
    elif op in ("floor", "ceil"):
        yield from (args[0] + shift for shift in (0, 1, -1))
    elif op in ("log", "sin", "tanh", "atan"):
        yield args[0] - int(op == "log")
    elif op == "pow" and args[0] is t and not infinity(view.start):
        yield t * view.start ** (args[1] - 1)


def _variations(view: RangeView, part: Expr) -> Iterator[Expr]:
    """Simpler formulas that may bound a part of the body: the usual ones, its values at the ends, and its extremes."""
    yield from _usual_bounds(view, part)
    if part.op not in ("add", "neg", "var"):
        ends = [end for end in view.tree.args[2:] if not infinity(end) and not view.lacks_value(part, end)]
        yield from (substitute(part, {view.t.name: end}) for end in ends)
        extent = view.scope.ranges.interval(view.scope.normal(part)).rational_ends()
        yield from (number(end) for end in extent if end is not None and end.height_bits() < _SHORT_BITS)


def _simpler_bodies(view: RangeView, signs: int) -> Iterator[Expr]:
    samples, seen = samples_of(view.scope), {view.scope.normal(view.body).expr}
    parts = [part for part in outer_subtrees(view.body) if view.t.name in part.free]
    names = sorted(view.body.free - view.t.free)
    at_bounds = (substitute(view.body, {x: end.value}) for x in names for end in limits_of(view.problem.context, x))
    varied = (replace_outer(view.body, part, variation) for part in parts for variation in _variations(view, part))
    for body in chain(varied, at_bounds):
        is_bound = samples.signs(body) and samples.allow(Fact(view.body - body, signs))
        if is_bound and (form := view.scope.normal(body).expr) not in seen:
            seen.add(form)
            yield body


def _entanglement(body: Expr, t: Expr) -> tuple[int, int]:
    return sum(t.name in part.free for part in outer_subtrees(body)), len(body.free)


def _by_a_simpler_body(view: RangeView, signs: int) -> Iterator[ProofStep]:
    for body in islice(_simpler_bodies(view, signs), _MAX_BODIES):
        other = view.alike(body)
        if (primitive := primitive_of(view.op, view.scope, body, view.t)) is not None:
            yield from _bound(view, costs.KNOWN_BODY, signs, primitive)
        elif view.converges(other):
            recognise = known_values.series if view.op == "Sum" else known_values.integrals
            parts = groups(view.scope.normal(body), view.t)
            is_known = all(monomial_expr(part).free <= view.t.free for part in parts) or recognise(
                view.scope, view.tree, body, view.t
            )
            if is_known or _entanglement(body, view.t) < _entanglement(view.body, view.t):
                yield from _bound(
                    view, costs.KNOWN_BODY if is_known else costs.SIMPLER_BODY, signs, ZERO, Weighted(ONE, other)
                )


def termwise(problem: Problem) -> Iterator[ProofStep]:
    """Bounds that follow the shape of the goal."""
    found = range_views(problem)
    for view in found:
        if (signs := _wanted(view)) is None or not (view.tree.free or len(found) > 1):
            continue
        yield from _by_the_other_side(view, signs)
        for other in found:
            if other is not view:
                yield from _by_another(view, other, signs)
        if view.op == "Sum" and signs != NULL:
            yield from _by_an_integral(view, signs)
        if view.op == "Sum":
            # A bound on the terms often starts late, or is too coarse for the first few.
            peeled = min(max(float(problem.context.normal(view.start).offset) - 1, 0), _MOST_SET_APART)
            for count, cost in costs.FIRST_TERMS.items():
                yield from cut_at(view, cost + costs.PER_TERM_SET_APART * peeled, view.start + count)
        if signs != NULL:
            yield from _by_a_longer_range(view, signs)
            yield from _by_a_shorter_range(view, signs)


def coarsely(problem: Problem) -> Iterator[ProofStep]:
    """Bounds by a simpler body, and harmonic sums by the digamma function."""
    for view in range_views(problem):
        if view.tree.free and (signs := _wanted(view)) not in (None, NULL):
            assert signs is not None
            yield from _by_a_simpler_body(view, signs)
        if view.op == "Sum" and (primitive := antidifference(view.scope, view.body, view.t, ("digamma",))) is not None:
            yield from view.termwise(costs.DIGAMMA, primitive)
