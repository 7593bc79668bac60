"""Sums of unlike terms: leaving a positive term out, or paying for a negative one with a share of a positive one."""

from collections.abc import Iterator
from itertools import product

from flint import fmpq

from theorycheck.kernel.algebra import NOTHING, Poly
from theorycheck.search import costs, plans
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import NONNEGATIVE, NONPOSITIVE, POSITIVE, Fact
from theorycheck.syntax.expr import node

_MAX_PARTS = 7
_SHARES = sorted({fmpq(above, below) for below in (1, 2, 3, 4, 6) for above in range(1, below + 1)})


def _parts(poly: Poly) -> list[Poly]:
    """The form's terms, gathered by their exponentials if it has any, else by its other functions and roots."""
    has_exponentials = any(atom.op == "exp" and atom.expr.free for atom in poly.atoms)
    groups = poly.collect(lambda a: bool(a.expr.free) and (a.op == "exp" if has_exponentials else a.op != "var"))
    # A constant such as 20 + E may pay for two terms, with one of its own each.
    constant = groups.pop(()) if () in groups and not groups[()].free else NOTHING
    return [
        Poly.of(powers) * rest
        for powers, rest in [*groups.items(), *((p, Poly.constant(c)) for p, c in constant.ordered)]
    ]


def _payments(problem: Problem, debt: Poly, credit: Poly) -> Iterator[tuple[Poly, float]]:
    """The debt plus a share of the credit, such that both that and the rest look nonnegative, with its cost."""
    fits = []
    for share in _SHARES:
        piece = credit.expr * share + debt.expr
        if all(problem.samples.allow(Fact(part, NONNEGATIVE)) for part in (piece, problem.poly.expr - piece)):
            fits.append(share)
    if fits:
        # Samples understate what a term needs, so the middle of the shares that fit is the safest.
        yield credit.scale(fits[len(fits) // 2]) + debt, costs.SHARE_OF_TERM
    if len(fits) > 2 and fits[-1] == 1:
        yield credit + debt, costs.WHOLE_TERM


def shares(problem: Problem) -> Iterator[ProofStep]:
    """Cut the form into two that both look nonnegative and have fewer unlike terms."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or not problem.samples.count:
        return
    parts, samples, f = _parts(problem.poly), problem.samples, problem.poly
    if not 3 <= len(parts) <= _MAX_PARTS:
        return
    credits = [part for part in parts if samples.allow(Fact(part.expr, NONNEGATIVE))]
    debts = [part for part in parts if samples.allow(Fact(part.expr, NONPOSITIVE))]
    pieces = [(part, costs.DROPPING_TERM) for part in credits if samples.allow(Fact(f.expr - part.expr, NONNEGATIVE))]
    for debt, credit in product(debts, credits):
        pieces += _payments(problem, debt, credit)
    for piece, cost in pieces:
        first, second = piece.expr, (f - piece).expr
        strict = next((g for g in (first, second) if samples.allow(Fact(g, POSITIVE))), first)
        facts = [Fact(g, problem.signs if g is strict else NONNEGATIVE) for g in (first, second)]
        yield ProofStep(cost, plans.rewrite(node("add", first, second), *facts))
