"""Moving one variable along a slope of one sign."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from theorycheck.kernel.algebra import NOTHING
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.projection import projection
from theorycheck.kernel.rule_options import PathOption
from theorycheck.search import costs, plans
from theorycheck.search.atom_kinds import ELEMENTARY
from theorycheck.search.plans import ShownFact
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import Root, direction, limits_of
from theorycheck.search.strategies.one_variable import (
    FunctionView,
    Start,
    ends_of,
    function_views,
    monotone_plans,
    start_at,
)
from theorycheck.syntax.claim import NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, infinity, node
from theorycheck.syntax.traversal import substitute

_FIRST_OUTER_SHARE = 1 / 3
# Putting a bound for a variable may make the form this many times as long, and this much longer.
_GROWTH, _ALLOWANCE = 1.5, 30


def monotone(problem: Problem) -> Iterator[ProofStep]:
    """Where the slope has one sign, go to the end at which the formula is least."""
    for view in function_views(problem):
        signs = problem.samples.signs(view.slope)
        if signs == NULL:
            yield from _from_side(problem, view, 1)
            yield from _from_side(problem, view, -1)
        elif signs and direction(signs):
            yield from _from_side(problem, view, direction(signs))


def _anchor_cost(rank: int, is_outer: bool, is_spare: bool) -> float:
    """What an anchor adds to the cost. An outer one lies beyond the bounds, and a spare one follows a usable bound."""
    if is_outer:
        return costs.FOR_OUTER_ANCHOR * (is_spare + _FIRST_OUTER_SHARE)
    return costs.PER_EARLIER_ANCHOR * rank * is_spare


def _from_side(problem: Problem, view: FunctionView, side: int) -> Iterator[ProofStep]:
    """Start from each anchor on one side. If a bound will not serve, find out which bound is the nearest."""
    bounds, is_reached = limits_of(problem.context, view.x.name), False
    starts = [(end, start_at(problem, view, end)) for end in ends_of(problem, view.x, side)]
    for rank, (end, start) in enumerate(starts):
        if start is not None:
            is_outer = rank > 0 and end not in bounds
            cost = costs.SLOPE + view.cost + costs.FOR_LIMIT * start.by_limit + _anchor_cost(rank, is_outer, is_reached)
            is_reached = is_reached or not is_outer
            yield from _from_anchor(problem, view, end, start, cost)
    finite = [end.value for end, _ in starts if end in bounds]
    if view.cost == costs.FREE and any(start is None for end, start in starts if end.value in finite):
        cost = costs.ORDER_OF_BOUNDS + costs.FOR_NEEDLESS_ORDER * is_reached
        gaps = [a - b for i, a in enumerate(finite) for b in finite[:i]]
        yield from (ProofStep(cost, problem.cut(gap)) for gap in gaps if problem.guess(gap) is None)


def _from_anchor(problem: Problem, view: FunctionView, end: Root, start: Start, cost: float) -> Iterator[ProofStep]:
    """If moving the variable loses facts, each plan has a fallback that keeps them."""
    is_lossy = bool(projection(problem.context, view.x.name)[1])
    keeping = monotone_plans(problem, view, end, start, PathOption.KEEP) if is_lossy else ()
    for plan, fallback in zip_longest(monotone_plans(problem, view, end, start), keeping):
        yield ProofStep(cost, plan, fallback)


def evident(problem: Problem) -> Iterator[ProofStep]:
    """Remove a variable in which the form is evidently monotone, by going to its bound."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or len(problem.variables) < 2 or not problem.samples.count:
        return
    f, found = problem.poly.expr, []
    for x in problem.variables:
        with suppress(NoDerivative):
            view = FunctionView(x, ONE, f, derivative(f, x), costs.FREE)
            side = direction(problem.samples.signs(view.slope))
            if side and direction(problem.context.signs(view.slope)) == side:
                for end in ends_of(problem, x, side):
                    is_bound = end in limits_of(problem.context, x.name) or infinity(end.value)
                    if is_bound and (start := start_at(problem, view, end)) is not None:
                        size = substitute(f, {x.name: end.value}).size
                        if size < _GROWTH * f.size + _ALLOWANCE:
                            found.append(((start.by_limit, size), view, end, start))
    for _, view, end, start in sorted(found, key=lambda entry: entry[0]):
        yield from (ProofStep(costs.FREE, plan) for plan in monotone_plans(problem, view, end, start))


def comparison(problem: Problem) -> Iterator[ProofStep]:
    """For a function that returns in its own derivative, compare the slope with the formula itself."""
    if problem.signs != NONNEGATIVE:
        return
    context = problem.context
    for view in function_views(problem):
        special = [atom for atom in problem.poly.atoms if atom.op not in ELEMENTARY and view.x.name in atom.expr.free]
        if len(special) < 2 or view.divisor is ONE:
            continue
        quotient = view.quotient(problem)
        f, slope = context.normal(quotient), context.normal(derivative(quotient, view.x))
        for atom in special:
            line, rest = f.collect({atom}.__contains__), slope.collect({atom}.__contains__)
            degrees = [powers[0][1] if powers else 0 for powers in rest]
            if set(line) != {(), ((atom, 1),)} or not set(degrees) <= {0, 1, 2}:
                continue
            inverse = context.normal(1 / line[(atom, 1),].expr)
            zero, (c, b, a) = (
                -(line[()] * inverse),
                (dict(zip(degrees, rest.values(), strict=True)).get(i, NOTHING) for i in range(3)),
            )
            remainder, multiple = c + zero * (b + a * zero), (b + a * (zero + atom.poly)) * inverse
            side = direction(problem.samples.signs(remainder.expr))
            failing, weight = Fact(-quotient, POSITIVE), multiple.scale(-side).expr
            if not side or not problem.samples.allow(Fact(weight, NONNEGATIVE)):
                continue
            weighted, rest_of_slope = node("mul", weight, failing.expr), remainder.scale(side).expr
            parts = [ShownFact(Fact(tree, NONNEGATIVE), plans.drop(failing)) for tree in (weight, rest_of_slope)]
            for_slope = plans.rewrite(node("add", weighted, rest_of_slope), failing, *parts)
            for end in ends_of(problem, view.x, side):
                if (start := start_at(problem, view, end)) is not None:
                    for plan in monotone_plans(problem, view, end, start, PathOption.FAILING, for_slope):
                        yield ProofStep(costs.DIFFERENTIAL_INEQUALITY, plan)
