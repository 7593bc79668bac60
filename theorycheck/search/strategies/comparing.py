"""Applying an increasing function to both sides: logarithms, powers, and inverses."""

from collections.abc import Iterator
from math import lcm

from theorycheck.kernel.algebra import NOTHING, Poly, monomial_expr
from theorycheck.kernel.factoring import cancel
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.identities import formula
from theorycheck.kernel.rules import INCREASING
from theorycheck.search.problem import ELEMENTARY, Problem, ProofStep, rewrite, split
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, call, node, total


def _increasing(function: str, left: Expr, right: Expr) -> Proof:
    return Proof("increasing", (formula(function), left, right))


def logarithms(problem: Problem) -> Iterator[ProofStep]:
    """Compare the logarithms of two sides, one or both of them a product with exponentials."""
    if problem.signs in (ANY, NONZERO):
        return
    groups = problem.poly.collect(lambda atom: atom.op == "exp" and bool(atom.expr.free))
    if len(groups) < 2:
        return
    # The logarithm of another function is seldom simpler.
    nesting = max(
        0 if a.op in ("var", "base", "exp") or not a.expr.free else 1.4 if a.op in ELEMENTARY else 2
        for a in problem.poly.atoms
    )
    terms = [(rest.expr, rest.expr * monomial_expr(powers)) for powers, rest in groups.items()]
    doubtful = [scale for scale, _ in terms if problem.seen(scale) not in (POSITIVE, NEGATIVE)]
    if len(terms) == 2 and doubtful:
        guess = problem.guess(doubtful[0])
        other = next(scale for scale, _ in terms if scale is not doubtful[0] or len(doubtful) == 2)
        side = guess.signs & ~NULL if guess else NEGATIVE if problem.seen(other) & POSITIVE else POSITIVE
        yield ProofStep(0.4 + nesting, split(Fact(doubtful[0], side)))
        return
    # One group stands alone; the rest must have the other sign.
    for i, (scale, term) in enumerate(terms if len(terms) > 2 else terms[:1]):
        rest, sign = total(other for j, (_, other) in enumerate(terms) if j != i), problem.seen(scale)
        if {sign, problem.seen(rest)} == {POSITIVE, NEGATIVE}:
            left, right = (term, -rest) if sign == POSITIVE else (rest, -term)
            yield ProofStep((0 if len(terms) == 2 else 1.5) + nesting, _increasing("log(x)", left, right))


def roots(problem: Problem) -> Iterator[ProofStep]:
    """Isolate a root and raise both sides to its order."""
    if problem.signs in (ANY, NONZERO):
        return
    for atom in reversed(problem.poly.atoms):
        groups = problem.poly.collect({atom}.__contains__)
        order = lcm(*(power.denominator for powers in groups for _, power in powers))
        if atom.op == "exp" or order == 1:
            continue
        rooted = [powers for powers in groups if powers and powers[0][1].denominator > 1]
        if len({powers[0][1] % 1 for powers in rooted}) > 1:
            continue
        part = Poly.sum(Poly.of(powers) * groups[powers] for powers in rooted)
        rest = problem.poly - part
        cost = 0.8 if atom.expr.free and all(a.op in ELEMENTARY or a.op == "Phi" for a in part.atoms) else 2
        guesses = problem.guess(part.expr), problem.guess(rest.expr)
        if None in guesses:
            yield ProofStep(cost, split(Fact(rest.expr if guesses[0] else part.expr, NONNEGATIVE)))
        elif guesses[0] and guesses[1] and guesses[0].signs != guesses[1].signs:
            left, right = (part, -rest) if guesses[0].signs == NONNEGATIVE else (rest, -part)
            yield ProofStep(cost, _increasing(f"x^{order}", left.expr, right.expr))
        elif guesses[0] and guesses[1] and problem.signs != NULL:
            strict = (
                problem.guess(part.expr, problem.signs == POSITIVE),
                problem.guess(rest.expr, problem.signs == POSITIVE),
            )
            yield ProofStep(cost / 2, rewrite(node("add", part.expr, rest.expr), *filter(None, strict)))


def inverses(problem: Problem) -> Iterator[ProofStep]:
    """Remove the same increasing function from both sides, or exponentiate a sum of logarithms."""
    if problem.signs in (ANY, NONZERO):
        return
    poly = problem.poly
    groups = poly.collect(lambda atom: atom.op in INCREASING and atom.op != "exp" and bool(atom.expr.free))
    rest = groups.pop((), NOTHING)
    if not groups or any(len(powers) > 1 or powers[0][1] != 1 for powers in groups):
        return
    atoms, scales = [powers[0][0] for powers in groups], list(groups.values())
    lead = problem.guess(scales[0].expr, strictly=True)
    if lead is None or lead.signs & NULL:
        return
    unit = scales[0].expr if lead.signs == POSITIVE else -scales[0].expr
    ratios = [cancel(problem.context.normal(scale.expr / unit)) for scale in scales]
    reduced = problem.context.normal(rest.expr / unit)
    if not all(ratio.rational for ratio in ratios):
        return
    terms = [atom.poly.scale(ratio.offset) for atom, ratio in zip(atoms, ratios, strict=True)]
    plan = None
    if all(atom.op == "log" for atom in atoms):
        left = Poly.sum(term for term in terms if term.ordered[0][1] > 0)
        right = left - Poly.sum(terms) - reduced
        cost, plan = 1.8 if reduced.free else 0.6, _increasing("exp(x)", left.expr, right.expr)
    elif len({atom.op for atom in atoms}) == 1 and len(atoms) <= 2:
        function = f"{atoms[0].op}(x)"
        # Phi(-u) is 1 - Phi(u), and the others are odd, so either argument may have changed its sign.
        first, second = atoms[0].parts[0].expr, atoms[-1].parts[0].expr if len(atoms) > 1 else formula("0")
        pairs = [(a * first, b * second) for a in (1, -1) for b in (1, -1)]
        form = (Poly.sum(terms) + reduced).expr
        for left_side, right_side in pairs:
            if problem.context.equal(form, call(atoms[0].op, left_side) - call(atoms[0].op, right_side)):
                cost, plan = 0.3, _increasing(function, left_side, right_side)
    if plan is not None:
        form = (Poly.sum(terms) + reduced).expr
        yield ProofStep(cost, rewrite(node("mul", unit, form), Fact(unit, POSITIVE), (Fact(form, problem.signs), plan)))
