"""Sums of unlike terms: leaving a positive term out, or paying for a negative one with a share of a positive one."""

from collections.abc import Iterator

from flint import fmpq

from theorycheck.kernel.algebra import NOTHING, Poly
from theorycheck.search.problem import Problem, ProofStep, rewrite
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


def shares(problem: Problem) -> Iterator[ProofStep]:
    """Cut the form into two that both look nonnegative and have fewer unlike terms."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or not problem.samples.count:
        return
    parts, samples, f = _parts(problem.poly), problem.samples, problem.poly
    if not 3 <= len(parts) <= _MAX_PARTS:
        return
    credits = [part for part in parts if samples.allow(Fact(part.expr, NONNEGATIVE))]
    debts = [part for part in parts if samples.allow(Fact(part.expr, NONPOSITIVE))]
    pieces = [(credit, 0.6) for credit in credits if samples.allow(Fact(f.expr - credit.expr, NONNEGATIVE))]
    for debt in debts:
        for credit in credits:
            paid = [(share, credit.expr * share + debt.expr) for share in _SHARES]
            fits = [s for s, piece in paid if all(samples.allow(Fact(g, NONNEGATIVE)) for g in (piece, f.expr - piece))]
            # Samples understate what a term needs, so the middle of the shares that fit is the safest.
            pieces += [(credit.scale(fits[len(fits) // 2]) + debt, 0.7)] if fits else []
            pieces += [(credit + debt, 0.9)] if len(fits) > 2 and fits[-1] == 1 else []
    for piece, cost in pieces:
        first, second = piece.expr, (f - piece).expr
        strict = next((g for g in (first, second) if samples.allow(Fact(g, POSITIVE))), first)
        facts = [Fact(g, problem.signs if g is strict else NONNEGATIVE) for g in (first, second)]
        yield ProofStep(cost, rewrite(node("add", first, second), *facts))
