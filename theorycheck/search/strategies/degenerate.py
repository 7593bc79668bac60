"""Setting apart the points where a factor of a fact vanishes, and the fact says nothing of its other factor."""

from collections.abc import Iterator

from theorycheck.kernel.factoring import factor
from theorycheck.search import costs, plans
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONPOSITIVE, NULL, Fact


def vanishing_factors(problem: Problem) -> Iterator[ProofStep]:
    """From c >= 0 and c*u >= 0, either c is 0 or u >= 0. Samples seldom show the first case."""
    if problem.signs == ANY:
        return
    context = problem.context
    for fact in context.facts:
        if fact.signs in (NONNEGATIVE, NONPOSITIVE) and len(fact.expr.free) > 1:
            odd = [atom.expr for atom, power in factor(context.normal(fact.expr))[1] if power % 2]
            weak = [tree for tree in odd if context.signs(tree) in (NONNEGATIVE, NONPOSITIVE)]
            if weak and sum(context.signs(tree) == ANY for tree in odd) == 1:
                yield ProofStep(costs.FREE, plans.split(Fact(weak[0], context.signs(weak[0]) & ~NULL)))
                return
