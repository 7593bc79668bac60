"""Second moments of sums."""

from __future__ import annotations

from theorycheck.search.structured import library
from theorycheck.search.structured.chance.steps import INDEPENDENCE, chain, recast, rewrite
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.expr import Expr, infinity, node


def _is_finite_sum(scene: Scene, tree: Expr) -> bool:
    return tree.op == "Sum" and not any(infinity(end) or scene.is_random(end) for end in tree.args[2:])


@rewrite("All", *INDEPENDENCE)
def of_square(scene: Scene, mean: Expr) -> Expr | None:
    """The mean square of a sum of uncorrelated terms."""
    body, *given = mean.args
    is_square = (body.op == "pow" and body.args[1].rational == 2) or (body.op == "dot" and body.args[0] is body.args[1])
    total = body.args[0].args[0] if is_square and body.args[0].op == "norm" else body.args[0] if is_square else body
    if given or not is_square or not _is_finite_sum(scene, total):
        return None
    ends = {"m": total.args[2], "n": total.args[3]}
    if scene.is_number(total):
        return library.use(scene, "uncorrelated-sum", 2, X=total, **ends).args[1]
    plain = recast(scene, mean, node("norm", total) ** 2)
    return chain(scene, mean, plain, library.use(scene, "uncorrelated-vectors", 2, X=total, **ends).args[1])
