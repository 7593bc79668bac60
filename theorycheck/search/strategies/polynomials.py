"""Writing a polynomial in one variable with terms of evident sign: Taylor, Bernstein, and completed squares."""

from collections.abc import Iterator
from math import comb

from theorycheck.kernel.algebra import NOTHING, UNIT, Poly
from theorycheck.search.problem import Problem, ProofStep, rewrite, split
from theorycheck.search.roots import limits_of
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, Expr, node

_MAX_DEGREE = 12


def coefficients(poly: Poly, x: Expr) -> list[Poly] | None:
    """The coefficients from the constant one up, if the form is a polynomial in x."""
    found = {}
    for powers, rest in poly.collect(lambda atom: x.name in atom.expr.free).items():
        if powers and (len(powers) > 1 or powers[0][0].op != "var" or powers[0][1] not in range(_MAX_DEGREE + 1)):
            return None
        found[int(powers[0][1]) if powers else 0] = rest
    return [found.get(degree, NOTHING) for degree in range(max(found) + 1)]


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
            0.7, rewrite(form if scale is ONE else node("div", form, scale), *dict.fromkeys([*facts, *parts]))
        )


def expansions(problem: Problem) -> Iterator[ProofStep]:
    """For each variable in which the form is a polynomial, the expansions whose coefficients all look nonnegative."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or not problem.samples.count:
        return
    context = problem.context
    for x in problem.variables:
        terms = coefficients(problem.poly, x)
        if terms is None or len(terms) < 2:
            continue
        degree, ends = len(terms) - 1, [root for root in limits_of(context, x.name) if context.is_defined(root.value)]
        gaps = {
            end: Fact(
                node("add", x, -end.value) if end.side > 0 else node("add", end.value, -x),
                POSITIVE if end.is_strict else NONNEGATIVE,
            )
            for end in ends
        }
        for end in ends:
            if not problem.samples.moved(x, end.value).signs(problem.poly.expr) & NEGATIVE:
                shifted = _shifted(terms, context.normal(end.value), UNIT.scale(end.side))
                yield from _combination(problem, shifted, [gaps[end].expr ** i for i in range(degree + 1)], [gaps[end]])
        for low, high in [(a, b) for a in ends for b in ends if a.side > 0 > b.side][:4]:
            if any(problem.samples.moved(x, end.value).signs(problem.poly.expr) & NEGATIVE for end in (low, high)):
                continue
            width = context.normal(high.value - low.value)
            if not context.holds(Fact(width.expr, POSITIVE)) and problem.seen(width.expr) & NULL:
                yield ProofStep(1, split(Fact(width.expr, POSITIVE)))
                continue
            shifted = _shifted(terms, context.normal(low.value), width)
            bernstein = [
                Poly.sum(shifted[j].scale(comb(degree - j, i - j)) for j in range(i + 1)) for i in range(degree + 1)
            ]
            basis = [node("mul", gaps[low].expr ** i, gaps[high].expr ** (degree - i)) for i in range(degree + 1)]
            parts = [gaps[low], gaps[high], Fact(width.expr, POSITIVE)]
            yield from _combination(problem, bernstein, basis, parts, width.expr**degree)
        if degree == 2:
            yield from _square(problem, x, *terms)


def _square(problem: Problem, x: Expr, c: Poly, b: Poly, a: Poly) -> Iterator[ProofStep]:
    rest = Fact(((a * c).scale(4) - b * b).expr, problem.signs)
    if problem.samples.allow(Fact(a.expr, NONNEGATIVE)) and problem.samples.allow(rest):
        form = node("div", node("add", (2 * a.expr * x + b.expr) ** 2, rest.expr), node("mul", ONE * 4, a.expr))
        lead = Fact(a.expr, POSITIVE)
        is_weak = problem.seen(a.expr) & NULL or problem.context.signs(a.expr) == NONNEGATIVE
        yield ProofStep(0.7, split(lead, rewrite(form, rest)) if is_weak else rewrite(form, rest, lead))
