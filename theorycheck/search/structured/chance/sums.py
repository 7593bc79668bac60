"""Means of products with a sum among their factors."""

from __future__ import annotations

from theorycheck.search.structured import library
from theorycheck.search.structured.chance.steps import rewrite
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.expr import Expr, infinity


def _is_finite_sum(scene: Scene, tree: Expr) -> bool:
    return tree.op == "Sum" and not any(infinity(end) or scene.is_random(end) for end in tree.args[2:])


@rewrite("Sum")
def of_square(scene: Scene, mean: Expr) -> Expr | None:
    """The mean square of a sum of uncorrelated terms."""
    body, *given = mean.args
    if given or body.op != "pow" or body.args[1].rational != 2 or not _is_finite_sum(scene, total := body.args[0]):
        return None
    return library.use(scene, "uncorrelated-sum", 2, X=total, m=total.args[2], n=total.args[3]).args[1]
