"""Branch and bound, at three levels of effort."""

from collections.abc import Iterator

from theorycheck.kernel.calculus import cover_problem
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.evaluators import enclose
from theorycheck.search.bisection import find_cover
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE
from theorycheck.syntax.traversal import subtrees


def _cover(problem: Problem, budget: int) -> Iterator[ProofStep]:
    if problem.signs in (NONNEGATIVE, POSITIVE) and problem.goal.expr.free and problem.samples.count:
        budget = budget * 150 // max(150, problem.goal.expr.size)
        # On each cell a sum or an integral with a variable takes as long as a hundred other formulas.
        if any(part.op in ("Sum", "Integral") and part.free for part in subtrees(problem.goal.expr)):
            box = problem.context.ranges.box(problem.goal.expr.free)
            if any(None in (side.lo, side.hi) for side in box.values()):
                return
            budget //= 20
        plan = find_cover(*cover_problem(problem.goal), budget, problem.keep_going)
        if plan is not None:
            yield ProofStep(0, Proof("bisect", (plan,)))


def _is_roomy(problem: Problem, margin: float = 1e-4) -> bool:
    """Whether the box is compact, nothing else constrains it, and no sample comes near equality."""
    box = problem.context.ranges.box(problem.goal.expr.free)
    if any(None in (side.lo, side.hi) for side in box.values()) or any(
        len(f.expr.free) > 1 for f in problem.context.facts
    ):
        return False
    enclosure = enclose(problem.goal.expr, box)
    if (enclosure.lo is None or enclosure.hi is None) and any(side.lo_open or side.hi_open for side in box.values()):
        return False
    values = [float(value) for value in problem.samples[problem.goal.expr]]
    return bool(values) and min(values) > margin * max(values)


def roomy(problem: Problem) -> Iterator[ProofStep]:
    """A compact box with a margin needs nothing else."""
    if problem.signs in (NONNEGATIVE, POSITIVE) and _is_roomy(problem):
        yield from _cover(problem, 40)


def quickly(budget: int, problem: Problem) -> Iterator[ProofStep]:
    """A short attempt, where it is likely to work."""
    if problem.signs not in (NONNEGATIVE, POSITIVE):
        return
    # Far out, these functions are slow to enclose, and lemmas serve better.
    is_slow = any(atom.op.startswith("bessel") or atom.op.endswith("df") for atom in problem.atoms)
    if (len(problem.goal.expr.free) == 1 and not is_slow) or _is_roomy(problem):
        yield from _cover(problem, budget)


def thorough(problem: Problem) -> Iterator[ProofStep]:
    """A long attempt."""
    if problem.signs in (NONNEGATIVE, POSITIVE):
        is_promising = len(problem.goal.expr.free) == 1 or _is_roomy(problem)
        yield from _cover(problem, 3000 if is_promising else 120 if len(problem.goal.expr.free) <= 3 else 10)


def directly(budget: int, problem: Problem) -> Iterator[ProofStep]:
    """An attempt on a compact box before any case split, since a cover makes its own."""
    if problem.signs in (NONNEGATIVE, POSITIVE) and _is_roomy(problem, 1e-8):
        yield from _cover(problem, budget)
