"""Difference substitution: with the variables in order, a polynomial in the gaps between them has no negative term."""

from collections.abc import Iterator
from itertools import accumulate, pairwise, permutations

from flint import fmpq_mpoly_ctx

from theorycheck.kernel.goals import Proof
from theorycheck.search import costs, plans
from theorycheck.search.cones.system import system_of
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, Fact
from theorycheck.syntax.expr import Expr, node, number, product, total

_MAX_VARIABLES = 4
_MAX_TERMS = 1500

Order = tuple[Expr, ...]


def differences(problem: Problem) -> Iterator[ProofStep]:
    """One case for each order of a few nonnegative variables."""
    variables = problem.variables
    if problem.signs != NONNEGATIVE or not 2 < len(variables) <= _MAX_VARIABLES:
        return
    system = system_of(problem.context, problem.goal.expr, problem.signs)
    if system is None or not system.goal or any(signs & NEGATIVE for signs in system.signs):
        return
    size = len(system.one)
    if size != len(variables):
        return
    unknowns = [system.unknown(i) for i in range(size)]
    ring = fmpq_mpoly_ctx.get(("x", size), "lex")
    poly, heights = ring.from_dict(system.goal), list(accumulate(ring.gens()))
    expansions = {}
    for order in permutations(unknowns):
        expansions[order] = poly.compose(*(heights[order.index(x)] for x in unknowns))
        if min(expansions[order].coeffs()) < 0 or sum(map(len, expansions.values())) > _MAX_TERMS:
            return
    leaves = {}
    for order, expansion in expansions.items():
        gaps = [order[0], *(node("add", high, -low) for low, high in pairwise(order))]
        terms = (
            number(scale) * product(gap ** int(power) for gap, power in zip(gaps, powers, strict=True))
            for powers, scale in expansion.terms()
        )
        leaves[order] = plans.rewrite(total(terms), *(Fact(gap, NONNEGATIVE) for gap in gaps))
    yield ProofStep(costs.FREE, _sorting(leaves, (), tuple(unknowns), 0))


def _sorting(leaves: dict[Order, Proof], placed: Order, waiting: Order, position: int) -> Proof:
    """The comparisons of an insertion sort. The first waiting variable exceeds those before `position`."""
    if not waiting:
        return leaves[placed]
    here = _sorting(leaves, (*placed[:position], waiting[0], *placed[position:]), waiting[1:], 0)
    if position == len(placed):
        return here
    gap = Fact(node("add", placed[position], -waiting[0]), NONNEGATIVE)
    return plans.split(gap, holds=here, fails=_sorting(leaves, placed, waiting, position + 1))
