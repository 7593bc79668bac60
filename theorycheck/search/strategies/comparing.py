"""Applying an increasing function to both sides: logarithms, powers, and inverses."""

from collections.abc import Iterator
from itertools import product
from math import lcm

from theorycheck.kernel.algebra import NOTHING, Atom, Poly, monomial_expr
from theorycheck.kernel.factoring import cancel
from theorycheck.kernel.identities import formula
from theorycheck.kernel.rules import INCREASING
from theorycheck.search import costs, plans
from theorycheck.search.atom_kinds import ALGEBRAIC, ELEMENTARY
from theorycheck.search.plans import ShownFact, upright
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ZERO, Expr, call, node, total


def _nesting(atom: Atom) -> float:
    """What an atom adds to the cost of taking logarithms. That of another function is seldom simpler."""
    if atom.op in ALGEBRAIC or atom.op == "exp" or not atom.expr.free:
        return costs.FREE
    return costs.FOR_LOGARITHM_OF_ELEMENTARY if atom.op in ELEMENTARY else costs.FOR_LOGARITHM_OF_SPECIAL


def _sign_to_settle(problem: Problem, first: Expr, second: Expr) -> Fact | None:
    """The case in which two coefficients may have opposite signs, unless each seems to keep a strict sign."""
    for own, other in ((first, second), (second, first)):
        if problem.seen(own) not in (POSITIVE, NEGATIVE):
            if (guess := problem.guess(own)) is not None:
                return Fact(own, guess.signs & ~NULL)
            return Fact(own, POSITIVE if problem.seen(other) == NEGATIVE else NEGATIVE)
    return None


def logarithms(problem: Problem) -> Iterator[ProofStep]:
    """Compare the logarithms of two sides, one or both of them a product with exponentials."""
    if problem.signs in (ANY, NONZERO):
        return
    groups = problem.poly.collect(lambda atom: atom.op == "exp" and bool(atom.expr.free))
    if len(groups) < 2:
        return
    nesting = max(map(_nesting, problem.poly.atoms))
    scales = [rest.expr for rest in groups.values()]
    terms = [rest.expr * monomial_expr(powers) for powers, rest in groups.items()]
    if len(terms) == 2 and (case := _sign_to_settle(problem, *scales)) is not None:
        yield ProofStep(costs.SIGN_BEFORE_LOGARITHM + nesting, plans.split(case))
        return
    # One group stands alone; the rest must have the other sign.
    cost, candidates = (costs.FREE, terms[:1]) if len(terms) == 2 else (costs.LOGARITHM_OF_SUM, terms)
    for i, term in enumerate(candidates):
        rest, sign = total(terms[:i] + terms[i + 1 :]), problem.seen(scales[i])
        if {sign, problem.seen(rest)} == {POSITIVE, NEGATIVE}:
            left, right = (term, -rest) if sign == POSITIVE else (rest, -term)
            yield ProofStep(cost + nesting, plans.increasing(formula("log(x)"), left, right))


def roots(problem: Problem) -> Iterator[ProofStep]:
    """Isolate a root and raise both sides to its order."""
    if problem.signs in (ANY, NONZERO):
        return
    for atom in reversed(problem.poly.atoms):
        groups = problem.poly.collect({atom}.__contains__)
        order = lcm(*(power.denominator for powers in groups for _, power in powers))
        rooted = [powers for powers in groups if powers and powers[0][1].denominator > 1]
        if atom.op == "exp" or len({powers[0][1] % 1 for powers in rooted}) != 1:
            continue
        part = Poly.sum(Poly.of(powers) * groups[powers] for powers in rooted)
        is_plain = atom.expr.free and all(a.op in ELEMENTARY or a.op == "Phi" for a in part.atoms)
        yield from _raising(problem, part, order, costs.RAISING if is_plain else costs.RAISING_AWKWARD_ROOT)


def _raising(problem: Problem, part: Poly, order: int, cost: float) -> Iterator[ProofStep]:
    """Set a part of the form against the rest, once the signs of both are clear."""
    rest = problem.poly - part
    own, other = problem.guess(part.expr), problem.guess(rest.expr)
    if own is None or other is None:
        yield ProofStep(cost, plans.split(Fact(rest.expr if own else part.expr, NONNEGATIVE)))
    elif own.signs != other.signs:
        left, right = (part, -rest) if own.signs == NONNEGATIVE else (rest, -part)
        yield ProofStep(cost, plans.increasing(formula(f"x^{order}"), left.expr, right.expr))
    elif problem.signs != NULL:
        guesses = (problem.guess(side.expr, problem.signs == POSITIVE) for side in (part, rest))
        yield ProofStep(cost / 2, plans.rewrite(node("add", part.expr, rest.expr), *filter(None, guesses)))


def inverses(problem: Problem) -> Iterator[ProofStep]:
    """Remove the same increasing function from both sides, or exponentiate a sum of logarithms."""
    if problem.signs in (ANY, NONZERO):
        return
    groups = problem.poly.collect(lambda atom: atom.op in INCREASING and atom.op != "exp" and bool(atom.expr.free))
    rest = groups.pop((), NOTHING)
    if not groups or any(len(powers) > 1 or powers[0][1] != 1 for powers in groups):
        return
    scales = list(groups.values())
    lead = problem.guess(scales[0].expr, strictly=True)
    if lead is None or lead.signs & NULL:
        return
    unit = upright(lead)
    ratios = [cancel(problem.context.normal(scale.expr / unit.expr)) for scale in scales]
    reduced = problem.context.normal(rest.expr / unit.expr)
    if not all(ratio.rational for ratio in ratios):
        return
    atoms = [powers[0][0] for powers in groups]
    terms = [atom.poly.scale(ratio.offset) for atom, ratio in zip(atoms, ratios, strict=True)]
    form = (Poly.sum(terms) + reduced).expr
    are_logarithms = all(atom.op == "log" for atom in atoms)
    if step := _exponentiating(terms, reduced) if are_logarithms else _removing(problem, atoms, form):
        shown = ShownFact(Fact(form, problem.signs), step.plan)
        yield ProofStep(step.cost, plans.rewrite(node("mul", unit.expr, form), unit, shown))


def _exponentiating(logarithms: list[Poly], rest: Poly) -> ProofStep:
    left = Poly.sum(term for term in logarithms if term.ordered[0][1] > 0)
    right = left - Poly.sum(logarithms) - rest
    cost = costs.EXPONENTIATING_WITH_REST if rest.free else costs.EXPONENTIATING
    return ProofStep(cost, plans.increasing(formula("exp(x)"), left.expr, right.expr))


def _removing(problem: Problem, atoms: list[Atom], form: Expr) -> ProofStep | None:
    """The step for a form that is a difference of two values of one function, the second perhaps at 0."""
    function = atoms[0].op
    if len(atoms) > 2 or atoms[-1].op != function:
        return None
    first, second = atoms[0].parts[0].expr, atoms[1].parts[0].expr if len(atoms) == 2 else ZERO
    # Phi(-u) is 1 - Phi(u), and the others are odd, so either argument may have changed its sign.
    for a, b in product((-1, 1), repeat=2):
        left, right = a * first, b * second
        if problem.context.equal(form, call(function, left) - call(function, right)):
            return ProofStep(costs.REMOVING_FUNCTION, plans.increasing(formula(f"{function}(x)"), left, right))
    return None
