"""Showing that the mean of a vector, an inner product, a length or a value of a function exists."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from theorycheck.kernel.algebra import Poly
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import sizes
from theorycheck.search.structured.scene import SETBACKS, Scene, in_order
from theorycheck.search.structured.vectors import norms
from theorycheck.search.structured.vectors.spans import Span, is_vector
from theorycheck.search.structured.vectors.terms import BUSY, classes_of, is_about_vectors, is_geometric, parts_of
from theorycheck.syntax.expr import ZERO, Expr, call, node, total
from theorycheck.syntax.sorts import applied, function_of, is_application


def by_lengths(scene: Scene, mean: Expr) -> None:
    """Bound the integrand by lengths and squares of vectors whose means exist."""
    if mean.op != "Expect" or scene.known.sure is not None or not is_about_vectors(scene):
        return
    body = mean.args[0]
    if (is_vector(scene, body) or any(map(is_geometric, parts_of(body)))) and scene.is_due("lengths", mean):
        for bound in _bounds(scene, body):
            with suppress(*SETBACKS):
                scope = scene.branch()
                scope.marks.discard(BUSY)
                scope.frozen.update(scene.averages())
                sizes.dominate(scope, mean, bound)
                scene.keep(node("==", mean, mean), scope)
                return


def _bounds(scene: Scene, body: Expr) -> Iterator[Expr]:
    if is_vector(scene, body) or body.op == "norm":
        vector = body.args[0] if body.op == "norm" else body
        for is_squared in (False, True):
            with suppress(*SETBACKS):
                yield int(is_squared) + _size(scene, vector, is_squared)
    elif body.op == "dot" or (body.op == "pow" and body.args[0].op == "norm" and body.args[1].rational == 2):
        vectors = dict.fromkeys(body.args if body.op == "dot" else body.args[0].args)
        yield total(_size(scene, vector, True) for vector in vectors)
    elif is_application(body) and body.op != "grad":
        function, x = function_of(body), body.args[-1]
        start = call("abs", applied(function, ZERO))
        for kind in (kind for kind in classes_of(scene) if kind.args[0] is function):
            if kind.op == "lipschitz":
                yield start + kind.args[1] * node("norm", x)
            elif kind.op == "smooth":
                yield (
                    start + node("norm", node("grad", function, ZERO)) ** 2 + (kind.args[1] + 1) * node("norm", x) ** 2
                )


def _sources(scene: Scene, is_squared: bool) -> dict[Expr, Expr]:
    """Random vectors, each with an integrable bound on its length or its square."""
    known, found = scene.known, {}
    for mean in in_order(
        each for each in known.valued | known.written if each.op == "Expect" and known.has_value(each)
    ):
        body = mean.args[0]
        if is_squared and body.op == "pow" and body.args[0].op == "norm" and body.args[1].rational == 2:
            found[body.args[0].args[0]] = body
        elif is_squared and body.op == "dot" and body.args[0] is body.args[1]:
            found[body.args[0]] = body
        elif not is_squared and (is_vector(scene, body) or body.op == "norm"):
            vector = body.args[0] if body.op == "norm" else body
            found[vector] = node("norm", vector)
    for left, _ in known.signs:
        norm = left.args[0] if left.op == "pow" and left.args[1].rational == 2 else left
        if norm.op == "norm" and (is_squared or norm is left):
            for high in sizes.bounds_of(scene, left, scene.is_random)[1][:1]:
                found[norm.args[0]] = high**2 if is_squared and norm is left else high
    return {vector: bound for vector, bound in found.items() if is_vector(scene, vector) and scene.is_random(vector)}


class _RandomPart(Span):
    """The span in which fixed vectors count as 0."""

    def coordinates(self, vector: Expr) -> dict[Expr, Poly]:
        found = super().coordinates(vector).items()
        return {part: scale for part, scale in found if self.scene.is_random(self.tree(scale) * part)}


def _size(scene: Scene, vector: Expr, is_squared: bool) -> Expr:
    """An integrable bound on the length or the square of a combination of the sources and of a fixed vector."""
    sources, span = _sources(scene, is_squared), Span(scene)
    found = (
        {vector: Poly.constant(1)} if vector in sources else norms.dependence(_RandomPart(scene), [*sources, vector])
    )
    if found is None or any(scene.is_random(span.tree(scale)) for scale in found.values()):
        raise Missing(f"{vector} is no combination of vectors that have means")
    scales = {source: span.tree(scale) for source, scale in found.items()}
    rest = span.vector(span.coordinates(vector - total(scale * source for source, scale in scales.items())))
    terms = [(scale**2 if is_squared else call("abs", scale)) * sources[source] for source, scale in scales.items()]
    terms += [node("norm", rest) ** (1 + is_squared)] * (rest is not ZERO)
    return (len(terms) if is_squared else 1) * total(terms)
