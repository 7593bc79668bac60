"""Moving one variable along a slope of one sign."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from theorycheck.kernel.algebra import NOTHING
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.projection import projection
from theorycheck.search.problem import ELEMENTARY, Problem, ProofStep, rewrite
from theorycheck.search.roots import direction, limits_of
from theorycheck.search.strategies.one_variable import FunctionView, ends_of, function_views, monotone_plans, start_at
from theorycheck.syntax.claim import NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, infinity, node
from theorycheck.syntax.traversal import substitute


def monotone(problem: Problem) -> Iterator[ProofStep]:
    """Where the slope has one sign, go to the end at which the formula is least."""
    for view in function_views(problem):
        signs = problem.samples.signs(view.slope)
        sides = (1, -1) if signs == NULL else (direction(signs),) if signs and direction(signs) else ()
        for side in sides:
            ends, is_reached = ends_of(problem, view.x, side), False
            for rank, end in enumerate(ends):
                if (start := start_at(problem, view, end)) is not None:
                    is_beyond = rank > 0 and end not in limits_of(problem.context, view.x.name)
                    cost = (
                        0.8
                        + view.cost
                        + 0.2 * start[1]
                        + (1.5 if is_beyond else 0.2 * rank) * (is_reached + is_beyond / 3)
                    )
                    is_reached = is_reached or not is_beyond
                    is_lossy = bool(projection(problem.context, view.x.name)[1])
                    exact = monotone_plans(problem, view, end, *start, keep=True) if is_lossy else ()
                    plans = zip_longest(monotone_plans(problem, view, end, *start), exact)
                    yield from (ProofStep(cost, plan, fallback) for plan, fallback in plans)
            finite = [end.value for end in ends if end in limits_of(problem.context, view.x.name)]
            if view.cost == 0 and any(start_at(problem, view, end) is None for end in ends if end.value in finite):
                gaps = [a - b for i, a in enumerate(finite) for b in finite[:i]]
                yield from (ProofStep(0.8 + is_reached, problem.cut(gap)) for gap in gaps if problem.guess(gap) is None)


def evident(problem: Problem) -> Iterator[ProofStep]:
    """Remove a variable in which the form is evidently monotone, by going to its bound."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or len(problem.variables) < 2 or not problem.samples.count:
        return
    f, found = problem.poly.expr, []
    for x in problem.variables:
        with suppress(NoDerivative):
            view = FunctionView(x, ONE, f, derivative(f, x), 0)
            side = direction(problem.samples.signs(view.slope))
            if side and direction(problem.context.signs(view.slope)) == side:
                for end in ends_of(problem, x, side):
                    is_bound = end in limits_of(problem.context, x.name) or infinity(end.value)
                    if is_bound and (start := start_at(problem, view, end)) is not None:
                        size = substitute(f, {x.name: end.value}).size
                        if size < 1.5 * f.size + 30:
                            found.append(((start[1], size), view, end, start))
    for _, view, end, start in sorted(found, key=lambda entry: entry[0]):
        yield from (ProofStep(0, plan) for plan in monotone_plans(problem, view, end, *start))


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
            parts = [
                (Fact(tree, NONNEGATIVE), Proof("drop", ((failing,),))) for tree in (weight, remainder.scale(side).expr)
            ]
            child = rewrite(node("add", node("mul", weight, failing.expr), parts[1][0].expr), failing, *parts)
            for end in ends_of(problem, view.x, side):
                if (start := start_at(problem, view, end)) is not None:
                    yield from (ProofStep(1, plan) for plan in monotone_plans(problem, view, end, *start, child))
