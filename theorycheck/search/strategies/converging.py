"""Showing that a sum or an integral has a value."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from theorycheck.kernel.accumulation import ACCUMULATIONS, end_limit
from theorycheck.kernel.binders import backwards
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.search.primitives.range_views import RangeView, guarded
from theorycheck.search.problem import Problem, ProofStep, split
from theorycheck.search.strategies.evaluating import constant_pieces
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, Fact
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, infinity


def _powers(view: RangeView, end: Expr, side: int) -> list[Expr]:
    """Powers with which to compare the body at an end: halfway from its own to the critical one, or the usual ones."""
    distance = view.t * infinity(end) if infinity(end) else (view.t - end) * side
    with suppress(Rejected):
        own = end_limit(view.scope, call("log", call("abs", view.body)) / call("log", distance), view.t, end, side)
        return [view.problem.context.normal((1 - own) / 2).expr]
    return [2 * ONE, 17 * ONE / 16] if infinity(end) else [ONE / 2, 15 * ONE / 16]


def values(problem: Problem) -> Iterator[ProofStep]:
    """Compare the body with powers at the ends where it may be improper."""
    gap = problem.context.gap(problem.goal.expr) if problem.signs == ANY else None
    if gap is None or gap.op not in ACCUMULATIONS:
        return
    lower, upper = gap.args[2:]
    is_finite = not infinity(lower) and not infinity(upper)
    if is_finite and gap.op == "Sum":
        yield ProofStep(0, Proof("exists", (gap, RangeView(problem, gap).t, (ZERO, ZERO), "")))
        return
    if is_finite and problem.guess(upper - lower) is None:
        yield ProofStep(0, split(Fact(upper - lower, NONNEGATIVE)))
    is_reversed = problem.seen(upper - lower) & NEGATIVE if is_finite else infinity(lower) > infinity(upper)
    view = RangeView(problem, backwards(gap) if is_reversed else gap)
    options = view.singular_ends(view.body)
    if options or not view.is_finite:
        yield from constant_pieces(view)
    ends = ((view.start, 1, "lower"), (view.stop, -1, "upper"))
    limited = [infinity(end) or word in options for end, _, word in ends]
    choices = [_powers(view, *end[:2]) if is_limited else [ZERO] for end, is_limited in zip(ends, limited, strict=True)]
    options = f"{options} reversed".strip() if is_reversed else options
    attempts = [(powers, options) for powers in product(*choices)]
    if choices[1] == [ONE] and infinity(view.stop):
        attempts = [((power, 17 * ONE / 16), f"{options} log".strip()) for power in choices[0]]
    steps = (step for way in attempts for step in guarded(problem, ProofStep(0, Proof("exists", (gap, view.t, *way)))))
    yield from islice(steps, 1)
