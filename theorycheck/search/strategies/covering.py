"""Branch and bound, at three levels of effort."""

from collections.abc import Iterator

from theorycheck.kernel.accumulation import ACCUMULATIONS
from theorycheck.kernel.calculus import cover_problem
from theorycheck.kernel.numerics.evaluators import enclose
from theorycheck.search import costs, plans
from theorycheck.search.bisection import find_cover
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import NONNEGATIVE, POSITIVE
from theorycheck.syntax.operators import Trait, having
from theorycheck.syntax.traversal import subtrees

_LONG_FORMULA = 150
_BINDER_SLOWNESS = 20
# The least ratio of the smallest sample to the largest, for a short attempt and for one on a claim's own goal.
_WIDE_MARGIN, _NARROW_MARGIN = 1e-4, 1e-8
# Numbers of cells.
_ROOMY_BUDGET, _PROMISING_BUDGET, _DOUBTFUL_BUDGET, _HOPELESS_BUDGET = 40, 3000, 120, 10
_FEW_VARIABLES = 3
_SLOW = having(Trait.SLOW)


def _cover(problem: Problem, budget: int) -> Iterator[ProofStep]:
    if problem.signs in (NONNEGATIVE, POSITIVE) and problem.goal.expr.free and problem.samples.count:
        budget = budget * _LONG_FORMULA // max(_LONG_FORMULA, problem.goal.expr.size)
        # On each cell a sum or an integral with a variable takes as long as a hundred other formulas.
        if any(part.op in ACCUMULATIONS and part.free for part in subtrees(problem.goal.expr)):
            box = problem.context.ranges.box(problem.goal.expr.free)
            if any(None in (side.lo, side.hi) for side in box.values()):
                return
            budget //= _BINDER_SLOWNESS
        plan = find_cover(*cover_problem(problem.goal), budget, problem.keep_going)
        if plan is not None:
            yield ProofStep(costs.FREE, plans.bisect(plan))


def _is_roomy(problem: Problem, margin: float = _WIDE_MARGIN) -> bool:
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
        yield from _cover(problem, _ROOMY_BUDGET)


def quickly(budget: int, problem: Problem) -> Iterator[ProofStep]:
    """A short attempt, where it is likely to work."""
    if problem.signs not in (NONNEGATIVE, POSITIVE):
        return
    # Far out, these functions are slow to enclose, and lemmas serve better.
    is_slow = any(atom.op in _SLOW for atom in problem.atoms)
    if (len(problem.goal.expr.free) == 1 and not is_slow) or _is_roomy(problem):
        yield from _cover(problem, budget)


def thorough(problem: Problem) -> Iterator[ProofStep]:
    """A long attempt."""
    if problem.signs in (NONNEGATIVE, POSITIVE):
        is_promising = len(problem.goal.expr.free) == 1 or _is_roomy(problem)
        otherwise = _DOUBTFUL_BUDGET if len(problem.goal.expr.free) <= _FEW_VARIABLES else _HOPELESS_BUDGET
        yield from _cover(problem, _PROMISING_BUDGET if is_promising else otherwise)


def directly(budget: int, problem: Problem) -> Iterator[ProofStep]:
    """An attempt on a compact box before any case split, since a cover makes its own."""
    if problem.signs in (NONNEGATIVE, POSITIVE) and _is_roomy(problem, _NARROW_MARGIN):
        yield from _cover(problem, budget)
