"""First and second moments of sums."""

from __future__ import annotations

from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import library
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.chance.steps import (
    AFRESH,
    CHANCE,
    INDEPENDENCE,
    chain,
    mean_of,
    recast,
    rewrite,
    speaks_of,
    worked_out,
)
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node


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
    scene.marks.add(AFRESH)
    ends = {"m": total.args[2], "n": total.args[3]}
    if scene.is_number(total):
        return library.use(scene, "uncorrelated-sum", 2, X=total, **ends).args[1]
    inner, index = scene.inside(total)
    inner.show_value(own := mean_of(inner.term(total, index)))
    centre = worked_out(inner, own)
    scene.keep_every(canonical(node("All", node("==", own, centre), index, *total.args[2:])), index, inner)
    if centre is ZERO:
        found = library.use(scene, "orthogonal-vectors", 2, X=total, **ends)
    else:
        found = library.use(scene, "uncorrelated-vectors", 2, X=total, c=library.sequence(centre, index), **ends)
    return chain(scene, mean, recast(scene, mean, node("norm", total) ** 2), found.args[1])


def of_vector_means(scene: Scene, total: Expr) -> Expr | None:
    """A sum of means of vectors as that of their values."""
    if total.op != "Sum" or total.args[0].op != "Expect" or scene.is_number(total) or not speaks_of(scene, *CHANCE):
        return None
    averaging = Averaging(scope := scene.branch(), total)
    centre = worked_out(averaging.inner, own := averaging.body(total))
    if centre is own:
        return None
    form = ZERO if centre is ZERO else averaging.mean(centre)
    averaging.average({total: ONE} | ({} if form is ZERO else {form: -ONE}), ZERO, "==", 1)
    scope.show(equation := node("==", total, form), 1)
    scene.keep(equation, scope)
    return form
