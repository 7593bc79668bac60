"""Removing an irrational root of a number, since sums of squares and factoring work over the rationals."""

from math import lcm
from typing import NamedTuple

from theorycheck.kernel.algebra import NOTHING, Poly
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.identities import formula
from theorycheck.search import plans
from theorycheck.search.atom_kinds import ALGEBRAIC
from theorycheck.search.problem import Problem
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE, Fact


class Raised(NamedTuple):
    """The goal with both sides raised to a power, and the plan for the goal once that is known."""

    fact: Fact
    then: Proof

    def plan(self, first: Proof | None) -> Proof:
        """The whole plan. The fact comes before any split, which would part its zeros from their conjugates."""
        return plans.have(self.fact, shown=first, then=self.then)


def raised(problem: Problem) -> Raised | None:
    """For an algebraic goal with one such root: that root on one side, and both sides raised to its order."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or not problem.variables or not is_algebraic(problem):
        return None
    groups = problem.poly.collect(lambda atom: atom.op == "base" and atom.poly.rational is not None)
    rest = groups.pop((), NOTHING)
    if len(groups) != 1 or not rest:
        return None
    ((surd, cofactor),) = groups.items()
    rooted, order = Poly.of(surd) * cofactor, lcm(*(power.denominator for _, power in surd))
    for large, small in ((rooted, -rest), (rest, -rooted)):
        if problem.samples.allow(Fact(large.expr, NONNEGATIVE)) and problem.seen(small.expr) & POSITIVE:
            fact = Fact((large**order - small**order).expr, problem.signs)
            plan = plans.increasing(formula(f"x^{order}"), large.expr, small.expr)
            if problem.samples.allow(fact):
                is_sided = problem.context.holds(Fact(small.expr, NONNEGATIVE))
                return Raised(fact, plan if is_sided else plans.split(Fact(small.expr, POSITIVE), holds=plan))
    return None


def is_algebraic(problem: Problem) -> bool:
    """Whether the goal's variables occur under no function but roots."""
    return all(atom.op in ALGEBRAIC for atom in problem.atoms)
