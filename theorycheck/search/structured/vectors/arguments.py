"""Comparing two values of one function by comparing their arguments."""

from __future__ import annotations

from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.vectors import functions
from theorycheck.search.structured.vectors.terms import classes_of
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.sorts import function_of, is_application


def by_arguments(scene: Scene, goal: Expr, effort: int) -> None:
    """With one value on each side, show that the points are equal, or in order for a monotone function."""
    if goal.op not in ("<=", "==", ">=") or not closing.is_comparison(scene, goal):
        return
    small, large = goal.args[::-1] if goal.op == ">=" else goal.args
    lows, highs = (
        [a for a in atoms_of(own) if a not in atoms_of(other)] for own, other in ((small, large), (large, small))
    )
    if len(lows) != 1 or len(highs) != 1 or not all(map(is_application, (*lows, *highs))):
        return
    (low,), (high,) = lows, highs
    if low.op != high.op or function_of(low) is not function_of(high) or not scene.is_due("arguments", goal, effort):
        return
    scope, (x, y) = scene.branch(), (low.args[-1], high.args[-1])
    kinds = [kind for kind in classes_of(scene) if kind.op in functions.MONOTONE and kind.args[0] is function_of(low)]
    if goal.op == "==":
        scope.show(node("==", x, y), effort)
        reason = node("==", low, scope.replace(low, x, y))
    elif kinds and low.op != "grad":
        ends = (x, y) if kinds[0].op == "increasing" else (y, x)
        scope.show(node("<=", *ends), effort)
        functions.take(kinds[0], *ends, scope)
        reason = node("<=", low, high)
    else:
        return
    closing.conclude(scope, goal, [reason])
    scene.keep(goal, scope)
