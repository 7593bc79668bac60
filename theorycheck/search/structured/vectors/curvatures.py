"""What two classes of one function say of their parameters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import permutations

from theorycheck.kernel.algebra import NOTHING
from theorycheck.kernel.moves.vectors import excess
from theorycheck.search.structured import closing
from theorycheck.search.structured.scene import ABSURDITY, Scene
from theorycheck.search.structured.vectors.functions import Bend
from theorycheck.search.structured.vectors.spans import Span, is_vector
from theorycheck.search.structured.vectors.terms import classes_of, measure
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, number, total, var


def curvatures(scene: Scene, _goal: Expr, _effort: int) -> None:
    """A function is no more strongly convex than it is smooth, and not at all if it is concave or Lipschitz."""
    for low, high in permutations(classes_of(scene), 2):
        is_pair = low.op == "strongly_convex" and high.op in ("smooth", "concave", "lipschitz")
        if is_pair and low.args[0] is high.args[0] and scene.is_new("curvature", low, high):
            _compare(scene, low, high)


def _compare(scene: Scene, low: Expr, high: Expr) -> None:
    goal = node("<=", low.args[1], high.args[1] if high.op == "smooth" else ZERO)
    if scene.can_show(goal):
        return
    scope, unit = scene.branch(), ONE
    if is_vector(scene, node("grad", low.args[0], ZERO)):
        scope.make("direction", name := scene.work.new_name("e"))
        unit = var(name)
    if high.op == "lipschitz":
        scope.split(goal, goal, lambda _: None, partial(_far_out, low, high, unit))
    else:
        _sum_along(scope, goal, unit, [Bend(kind, ZERO).at(scope, ZERO, unit, -1) for kind in (low, high)], 2)
    scene.keep(goal, scope)


def _sum_along(scene: Scene, goal: Expr, unit: Expr, facts: Sequence[Expr], weight: int) -> None:
    """Show a goal that is a multiple of the sum of some facts about multiples of a unit vector."""
    span, terms = Span(scene), [(number(weight), fact) for fact in facts]
    if unit is not ONE:
        square = node("dot", unit, unit)
        rest = span.poly(excess(goal) - total(scale * excess(fact) for scale, fact in terms))
        slope, _ = rest.linear_in(scene.atoms.hide(square).name) or (NOTHING, NOTHING)
        terms.append((span.tree(slope), node("==", square, ONE)))
    span.conclude(goal, terms)


def _far_out(low: Expr, high: Expr, unit: Expr, scene: Scene) -> None:
    """Far from 0, a strongly convex function rises faster than a Lipschitz bound allows."""
    mu, limit = low.args[1], high.args[1]
    reach, facts = (2 * limit + 1) / mu, []
    for point in (reach * unit, -reach * unit):
        facts += [Bend(kind, ZERO).at(scene, ZERO, point, -1) for kind in (low, high)]
    sizes = [measure(scene, point) for point in (reach * unit, -reach * unit)]
    for size in sizes:
        _sum_along(scene, square := node("==", size**2, reach**2), unit, [], 1)
        closing.conclude(scene, node("==", size, reach), [square, node(">=", size, ZERO)])
    _sum_along(scene, bound := node("<=", mu * reach**2, limit * total(sizes)), unit, facts, 1)
    closing.conclude(scene, ABSURDITY, [bound, *(node("==", size, reach) for size in sizes)])
