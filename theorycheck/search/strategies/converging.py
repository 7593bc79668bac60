"""Showing that a sum or an integral has a value."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from theorycheck.kernel.accumulation import ACCUMULATIONS, end_limit
from theorycheck.kernel.binders import backwards
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.rule_options import EndOption
from theorycheck.search import costs, plans
from theorycheck.search.primitives.range_views import RangeView, guarded
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.strategies.evaluating import constant_pieces
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, Fact
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, infinity

_JUST_BELOW_ONE, _JUST_ABOVE_ONE = 15 * ONE / 16, 17 * ONE / 16


def _powers(view: RangeView, end: Expr, side: int) -> list[Expr]:
    """Powers with which to compare the body at an end: halfway from its own to the critical one, or the usual ones."""
    distance = view.t * infinity(end) if infinity(end) else (view.t - end) * side
    with suppress(Rejected):
        own = end_limit(view.scope, call("log", call("abs", view.body)) / call("log", distance), view.t, end, side)
        return [view.problem.context.normal((1 - own) / 2).expr]
    return [2 * ONE, _JUST_ABOVE_ONE] if infinity(end) else [ONE / 2, _JUST_BELOW_ONE]


def values(problem: Problem) -> Iterator[ProofStep]:
    """Compare the body with powers at the ends where it may be improper."""
    gap = problem.context.gap(problem.goal.expr) if problem.signs == ANY else None
    if gap is None or gap.op not in ACCUMULATIONS:
        return
    lower, upper = gap.args[2:]
    is_finite = not infinity(lower) and not infinity(upper)
    if is_finite and gap.op == "Sum":
        yield ProofStep(costs.FREE, plans.exists(gap, RangeView(problem, gap).t))
        return
    if is_finite and problem.guess(upper - lower) is None:
        yield ProofStep(costs.FREE, plans.split(Fact(upper - lower, NONNEGATIVE)))
    is_reversed = problem.seen(upper - lower) & NEGATIVE if is_finite else infinity(lower) > infinity(upper)
    view = RangeView(problem, backwards(gap) if is_reversed else gap)
    singular = view.singular_ends(view.body)
    if singular or not view.is_finite:
        yield from constant_pieces(view)
    attempts = _comparisons(view, gap, singular | EndOption.REVERSED if is_reversed else singular)
    steps = (step for plan in attempts for step in guarded(problem, ProofStep(costs.FREE, plan)))
    yield from islice(steps, 1)


def _comparisons(view: RangeView, tree: Expr, options: EndOption) -> list[Proof]:
    """A plan for each choice of powers at the two ends."""
    lower, upper = (
        _powers(view, end, side) if infinity(end) or option in options else [ZERO]
        for end, side, option in ((view.start, 1, EndOption.LOWER), (view.stop, -1, EndOption.UPPER))
    )
    if upper == [ONE] and infinity(view.stop):
        # The body falls like 1/t, so only a logarithm can make it converge.
        upper, options = [_JUST_ABOVE_ONE], options | EndOption.LOG
    return [plans.exists(tree, view.t, powers, options) for powers in product(lower, upper)]
