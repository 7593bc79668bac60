"""Whole numbers: naming floors, going through a few values, and induction."""

from collections.abc import Iterator
from math import lcm

from theorycheck.kernel.goals import Proof
from theorycheck.kernel.projection import oriented
from theorycheck.search import costs, plans
from theorycheck.search.atom_kinds import ELEMENTARY
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import limits_of
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, call, var
from theorycheck.syntax.traversal import substitute

_FEW = 8
_MOST_TO_HALVE = 160


def _integers(problem: Problem) -> list[Expr]:
    names = problem.goal.expr.free if problem.goal.expr.free else problem.context.names
    return [x for x in problem.context.ranges.box(names) if x.name in problem.context.integers]


def _by_remainder(problem: Problem, n: Expr, modulus: int) -> Proof:
    """Write n as modulus*m + r, for each remainder r in turn."""
    m = problem.goal.fresh("m")
    plan = plans.replace(n, modulus * m)
    for remainder in range(1, modulus):
        value = modulus * m + remainder
        plan = plans.split(Fact(n - value, NONNEGATIVE), holds=plans.replace(n, value), fails=plan)
    return plans.name(m, call("floor", n / modulus), then=plan)


def floors(problem: Problem) -> Iterator[ProofStep]:
    """Make a floor an integer variable, or resolve all floors of an integer by its remainder."""
    if problem.signs == ANY:
        return
    found = [atom for atom in dict.fromkeys([*problem.atoms, *problem.fact_atoms]) if atom.op == "floor"]
    for atom in found:
        related = [other.parts[0] for other in found if other.expr.free == atom.expr.free]
        modulus = lcm(*(int(scale.q) for part in related for scale in part.terms.values()))
        is_periodic = len(atom.expr.free) == 1 and problem.context.ranges.is_whole(atom.parts[0].scale(modulus))
        is_plain = len(related) == 1 and problem.signs != NULL and atom.parts[0].linear_in(min(atom.expr.free))
        if is_periodic and modulus <= _FEW and not is_plain:
            yield ProofStep(costs.FREE, _by_remainder(problem, var(min(atom.expr.free)), modulus))
        yield ProofStep(costs.FREE, plans.name(problem.goal.fresh("k"), atom.expr))


def slack(problem: Problem) -> Iterator[ProofStep]:
    """An integer is at least 0 as soon as it is above -1."""
    if problem.signs == NONNEGATIVE and len(problem.variables) > 1:
        content, primitive = problem.poly.primitive
        whole = primitive.scale(1 if content > 0 else -1)
        if problem.context.ranges.is_whole(whole):
            yield ProofStep(costs.INTEGER_SLACK, plans.have(Fact(whole.expr + 1, POSITIVE)))


def few_values(problem: Problem) -> Iterator[ProofStep]:
    """Halve the range of an integer that has few values."""
    for n in _integers(problem):
        low, high = problem.context.ranges.box(n.free)[n].rational_ends()
        if low is not None and high is not None and high - low < _MOST_TO_HALVE:
            cost = costs.FREE if high - low < _FEW else costs.HALVING_RANGE
            yield ProofStep(cost, plans.split(Fact(n - ((low + high) / 2).floor() - 1, NONNEGATIVE)))


def induction(problem: Problem) -> Iterator[ProofStep]:
    """Induct from a bound of an integer, unless the goal is already the step of an induction."""
    if problem.signs in (ANY, NONZERO):
        return
    context = problem.context
    for n in _integers(problem):
        hard = [atom for atom in problem.atoms if n.name in atom.expr.free and atom.op not in ("var", "base", "log")]
        if not hard or any(atom in problem.fact_atoms for atom in hard):
            continue
        recurs = any(atom.op in ("opaque", "loggamma", "pow") for atom in hard)
        cost = costs.INDUCTION_ON_RECURRENCE if recurs else costs.INDUCTION
        for end in limits_of(context, n.name):
            start = Fact(substitute(problem.goal.expr, {n.name: end.value}), problem.signs)
            if context.ranges.is_whole(context.normal(end.value)) and problem.samples.allow(start):
                yield ProofStep(cost + costs.FOR_DOWNWARD * (end.side < 0), plans.induct(n, end.value, end.side))


def residues(problem: Problem) -> Iterator[ProofStep]:
    """Go through the few values of a whole combination, such as the remainder that a floor leaves."""
    context = problem.context
    is_special = any(atom.op not in ELEMENTARY or atom.op == "pow" for atom in problem.atoms)
    for poly in [poly for fact in context.facts for poly, _ in oriented(context, fact)]:
        low, high = context.ranges.interval(poly).rational_ends()
        is_whole = len(poly.free) > 1 and context.ranges.is_whole(poly)
        if is_whole and low is not None and high is not None and 0 < high - low < _FEW:
            cost = costs.RESIDUE_THAT_MATTERS if is_special or problem.signs == NULL else costs.RESIDUE
            yield ProofStep(cost, plans.split(Fact(poly.expr - low - 1, NONNEGATIVE)))
            return
