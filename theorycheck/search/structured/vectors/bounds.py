"""Goals that are not quadratic: the search for real variables is given what is known of the terms that occur."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from theorycheck.search.structured import closing
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.vectors import functions, norms
from theorycheck.search.structured.vectors.quadratics import Unknowns
from theorycheck.search.structured.vectors.spans import Span, is_vector
from theorycheck.search.structured.vectors.terms import (
    BUSY,
    identify,
    is_about_vectors,
    is_geometric,
    lengths,
    occurring,
    parts_of,
)
from theorycheck.syntax.expr import Expr

_MAX_BOUNDS = 6


def by_bounds(scene: Scene, goal: Expr, _effort: int) -> None:
    """Try with the inner products multiplied out, and with the inequalities for them, for lengths and for values."""
    is_wanted = (
        is_about_vectors(scene)
        and closing.GUESSING not in scene.marks
        and BUSY not in scene.marks
        and closing.is_comparison(scene, goal)
    )
    if not is_wanted or not any(map(is_geometric, parts_of(goal))) or not scene.is_due("bounds", goal):
        return
    # Within a sum or a mean the goal is mostly a guess, and the weighted sums have tried a quadratic one.
    if scene.frozen and not Unknowns(span := Span(scene), [span.poly(goal.args[0] - goal.args[1])]).promoted:
        return
    for add in (_expand, _bound)[:: 1 if goal.op == "==" else -1]:
        scope = scene.branch()
        span, parts = Span(scope), occurring(scope, goal)
        identify(span, parts)
        add(span, parts)
        if scope.moves:
            lengths(scope, goal)
            closing.linearly(scope, goal)
            closing.fully(scope, goal)
        if scope.holds(goal):
            scene.keep(goal, scope)
            return


def _expand(span: Span, parts: Sequence[Expr]) -> None:
    squares = [part**2 for part in parts if part.op == "norm" and is_vector(span.scene, part.args[0])]
    for tree in (*squares, *(part for part in parts if part.op == "dot")):
        if (plain := span.written(span.poly(tree))) is not tree:
            span.equate(tree, plain)


def _bound(span: Span, parts: Sequence[Expr]) -> None:
    scene = span.scene
    offers = list(islice(functions.definitions(span, parts), _MAX_BOUNDS))
    parts = list(dict.fromkeys((*parts, *(part for offer in offers for part in parts_of(offer.condition)))))
    products = [part for part in parts if part.op == "dot" and part.args[0] is not part.args[1]]
    products = [part for part in products if all(is_vector(scene, arg) for arg in part.args)][:_MAX_BOUNDS]
    vectors = [part.args[0] for part in parts if part.op == "norm" and is_vector(scene, part.args[0])]
    found = norms.lines(span, [*vectors, *(arg for part in products for arg in part.args)])
    offers += [offer for part in products for offer in norms.angles(part.args)]
    for offer in (*offers, *islice(norms.triangles(span, found), _MAX_BOUNDS)):
        with suppress(*SETBACKS):
            if not scene.holds(offer.condition):
                offer.show(scene)
