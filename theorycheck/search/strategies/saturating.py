"""Putting 0 or 1 for a probability, where the goal has room for that."""

from collections.abc import Iterator

from theorycheck.kernel.algebra import UNIT
from theorycheck.search import costs
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.strategies.subtracting import subtractions
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE
from theorycheck.syntax.operators import Trait, having

_PROBABILITIES = having(Trait.PROBABILITY)


def probabilities(problem: Problem) -> Iterator[ProofStep]:
    """A tail bound holds on one side of the mean only. On the other side the trivial bound often does."""
    if problem.signs not in (NONNEGATIVE, POSITIVE):
        return
    for atom in (atom for atom in problem.poly.atoms if atom.op in _PROBABILITIES):
        for known in (UNIT - atom.poly, atom.poly):
            steps = subtractions(problem, known, NONNEGATIVE)
            yield from (ProofStep(costs.TRIVIAL_PROBABILITY, plan) for rest, plan in steps if atom not in rest.atoms)
