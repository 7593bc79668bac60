"""Induction along a recursion of vectors."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.kernel.moves.vectors import multiples
from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing, ranges
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.vectors.terms import parts_of
from theorycheck.syntax.expr import ZERO, Expr, infinity, node, var
from theorycheck.syntax.operators import BINDERS, INDEX, unknown_name
from theorycheck.syntax.traversal import substitute


def on_iterates(scene: Scene, goal: Expr, effort: int) -> None:
    """Induction, for a goal about terms of a sequence and not about their sums."""
    if not any(part.op in BINDERS for part in parts_of(goal)):
        ranges.plain_induction(scene, goal, effort)


def with_distance(scene: Scene, goal: Expr, effort: int) -> None:
    """Induction on a bound for a sum, with room for the last squared distance to a vector over twice the step size."""
    small, large = goal.args[::-1] if goal.op == ">=" else goal.args
    vectors = sorted(small.free & scene.known.sorts.vectors)
    if goal.op not in ("<=", ">=") or small.op != "Sum" or len(vectors) != 1 or scene.indices:
        return
    for last, step in _last_steps(scene, small.args[3]):
        scope, distance = scene.branch(), last - var(vectors[0])
        scope.show(is_positive := node(">", step, ZERO), 1)
        stronger = canonical(node("<=", small + node("norm", distance) ** 2 / (2 * step), large))
        scope.show_value(stronger)
        ranges.plain_induction(scope, stronger, effort)
        if scope.holds(stronger):
            closing.conclude(scope, goal, [stronger, is_positive])
            scene.keep(goal, scope)
            return


def _last_steps(scene: Scene, end: Expr) -> Iterator[tuple[Expr, Expr]]:
    """For each hypothesis `x[t + 1] == x[t] - c*g`: x[t + 1] and c at this index."""
    for rule in (each for each in scene.conditions() if each.op == "All" and each.args[0].op == "=="):
        (left, right), index = rule.args[0].args, rule.args[1].name
        if left.op.endswith(INDEX) and unknown_name(left.op) in scene.known.sorts.vectors and not infinity(end):
            steps = [-scale for scale, vector in multiples(scene.known.sorts, right) if vector.op != left.op]
            if len(steps) == 1:
                yield substitute(left, {index: end}), substitute(steps[0], {index: end})
