"""Putting 0 or 1 for a probability, where the goal has room for that."""

from collections.abc import Iterator

from theorycheck.kernel.algebra import UNIT
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.strategies.subtracting import subtractions
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE

_PROBABILITIES = ("binom_cdf", "poisson_cdf", "chi2_cdf", "ncx2_cdf")


def probabilities(problem: Problem) -> Iterator[ProofStep]:
    """A tail bound holds on one side of the mean only. On the other side the trivial bound often does."""
    for atom in problem.poly.atoms if problem.signs in (NONNEGATIVE, POSITIVE) else ():
        for known in (UNIT - atom.poly, atom.poly) if atom.op in _PROBABILITIES else ():
            steps = subtractions(problem, known, NONNEGATIVE)
            yield from (ProofStep(0.3, plan) for rest, plan in steps if atom not in rest.atoms)
