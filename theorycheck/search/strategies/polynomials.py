"""Writing a polynomial in one variable with terms of evident sign: Taylor, Bernstein, and completed squares."""

from collections.abc import Iterator
from math import comb

from theorycheck.kernel.algebra import UNIT, Poly
from theorycheck.search import costs, plans
from theorycheck.search.primitives.monomials import coefficients
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import Root, limits_of
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, Expr, node

_MAX_DEGREE = 12
_MAX_INTERVALS = 4


def _shifted(terms: list[Poly], origin: Poly, step: Poly) -> list[Poly]:
    """The coefficients in s of the polynomial at origin + step*s."""
    terms = list(terms)
    for i in range(len(terms) - 1 if origin else 0):
        for j in range(len(terms) - 2, i - 1, -1):
            terms[j] += origin * terms[j + 1]
    return [term * step**degree for degree, term in enumerate(terms)]


def _combination(
    problem: Problem, terms: list[Poly], basis: list[Expr], parts: list[Fact], scale: Expr = ONE
) -> Iterator[ProofStep]:
    pairs = [(term.expr, element) for term, element in zip(terms, basis, strict=True) if term]
    guesses = [problem.guess(tree, problem.signs == POSITIVE) for tree, _ in pairs]
    facts = [guess for guess in guesses if guess is not None and not guess.signs & NEGATIVE]
    if len(facts) == len(pairs):
        products = [node("mul", tree, element) for tree, element in pairs]
        form = node("add", *products) if len(products) > 1 else products[0]
        yield ProofStep(
            costs.EXPANSION,
            plans.rewrite(form if scale is ONE else node("div", form, scale), *dict.fromkeys([*facts, *parts])),
        )


def expansions(problem: Problem) -> Iterator[ProofStep]:
    """For each variable in which the form is a polynomial, the expansions whose coefficients all look nonnegative."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or not problem.samples.count:
        return
    context = problem.context
    for x in problem.variables:
        terms = coefficients(problem.poly, x, _MAX_DEGREE)
        if terms is None or len(terms) < 2:
            continue
        ends = [end for end in limits_of(context, x.name) if context.is_defined(end.value)]
        for end in ends:
            yield from _taylor(problem, x, terms, end)
        intervals = [(low, high) for low in ends for high in ends if low.side > 0 > high.side]
        for low, high in intervals[:_MAX_INTERVALS]:
            yield from _bernstein(problem, x, terms, low, high)
        if len(terms) == 3:
            yield from _square(problem, x, *terms)


def _distance(x: Expr, end: Root) -> Fact:
    """That x is on its side of a bound."""
    gap = node("add", x, -end.value) if end.side > 0 else node("add", end.value, -x)
    return Fact(gap, POSITIVE if end.is_strict else NONNEGATIVE)


def _fails_at(problem: Problem, x: Expr, end: Root) -> bool:
    return bool(problem.samples.moved(x, end.value).signs(problem.poly.expr) & NEGATIVE)


def _taylor(problem: Problem, x: Expr, terms: list[Poly], end: Root) -> Iterator[ProofStep]:
    if not _fails_at(problem, x, end):
        gap, shifted = _distance(x, end), _shifted(terms, problem.context.normal(end.value), UNIT.scale(end.side))
        yield from _combination(problem, shifted, [gap.expr**i for i in range(len(terms))], [gap])


def _bernstein(problem: Problem, x: Expr, terms: list[Poly], low: Root, high: Root) -> Iterator[ProofStep]:
    if _fails_at(problem, x, low) or _fails_at(problem, x, high):
        return
    context, degree = problem.context, len(terms) - 1
    width = context.normal(high.value - low.value)
    has_room = Fact(width.expr, POSITIVE)
    if not context.holds(has_room) and problem.seen(width.expr) & NULL:
        yield ProofStep(costs.EMPTY_INTERVAL, plans.split(has_room))
        return
    shifted = _shifted(terms, context.normal(low.value), width)
    weights = [Poly.sum(shifted[j].scale(comb(degree - j, i - j)) for j in range(i + 1)) for i in range(degree + 1)]
    above, below = _distance(x, low), _distance(x, high)
    basis = [node("mul", above.expr**i, below.expr ** (degree - i)) for i in range(degree + 1)]
    yield from _combination(problem, weights, basis, [above, below, has_room], width.expr**degree)


def _square(problem: Problem, x: Expr, c: Poly, b: Poly, a: Poly) -> Iterator[ProofStep]:
    rest = Fact(((a * c).scale(4) - b * b).expr, problem.signs)
    if problem.samples.allow(Fact(a.expr, NONNEGATIVE)) and problem.samples.allow(rest):
        form = node("div", node("add", (2 * a.expr * x + b.expr) ** 2, rest.expr), node("mul", ONE * 4, a.expr))
        lead = Fact(a.expr, POSITIVE)
        is_weak = problem.seen(a.expr) & NULL or problem.context.signs(a.expr) == NONNEGATIVE
        plan = plans.split(lead, holds=plans.rewrite(form, rest)) if is_weak else plans.rewrite(form, rest, lead)
        yield ProofStep(costs.EXPANSION, plan)
