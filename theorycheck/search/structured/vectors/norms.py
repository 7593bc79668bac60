"""Lengths that are not squared: multiples, the triangle inequality, and that of Cauchy and Schwarz."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from theorycheck.kernel.algebra import UNIT, Poly
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.vectors.offers import DERIVED, Offer, restate
from theorycheck.search.structured.vectors.spans import Coordinates, Span, added, shows_scalar
from theorycheck.search.structured.vectors.terms import measure
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node, number, total

_MAX_LINES = 7
_MAX_SIDES = 5


def unsquared(span: Span, comparisons: Iterable[Expr]) -> list[Expr]:
    """The vectors whose lengths remain once the squares are multiplied out."""
    atoms = (atom for each in comparisons for atom in span.poly(each.args[0] - each.args[1]).all_atoms())
    meanings = (span.atoms.meaning(atom.expr.name) for atom in atoms if atom.op == "var")
    return [tree.args[0] for tree in meanings if tree.op == "norm"]


def magnitude(span: Span, scale: Poly) -> Expr:
    """The absolute value, without `abs` if the sign is plain."""
    if scale.rational is not None:
        return number(abs(scale.rational))
    signed = (tree for tree in map(span.tree, (scale, -scale)) if span.scene.can_show(node(">=", tree, ZERO)))
    return next(signed, None) or call("abs", span.tree(scale))


def dependence(span: Span, vectors: Sequence[Expr]) -> dict[Expr, Poly] | None:
    """The last vector as a combination of the others, if it is one."""
    rows: list[tuple[Expr, Coordinates, dict[Expr, Poly]]] = []
    for vector in vectors:
        rest, made = span.coordinates(vector), {vector: UNIT}
        for pivot, row, source in rows:
            if (scale := rest.get(pivot)) is not None:
                rest, made = added((UNIT, rest), (-scale, row)), added((UNIT, made), (-scale, source))
        if rest:
            sizes = {part: scale.expr.size for part, scale in rest.items()}
            pivot = min(sizes, key=sizes.__getitem__)
            inverse = span.inverse(rest[pivot])
            rows.append((pivot, added((inverse, rest)), added((inverse, made))))
        elif vector is vectors[-1]:
            return {other: -scale for other, scale in made.items() if other is not vector}
    return None


def lines(span: Span, vectors: Iterable[Expr]) -> list[Expr]:
    """Vectors of which none is a multiple of another. The length of each other one is given a form in theirs."""
    scene, found = span.scene, list[Expr]()
    for vector in sorted(dict.fromkeys(vectors), key=lambda vector: _bulk(span, vector)):
        norm = measure(scene, vector)
        if norm in scene.forms:
            plain = [atom.args[0] for atom in atoms_of(scene.in_forms(norm)) if atom.op == "norm"]
            found += [each for each in plain if each not in found]
        elif vector not in found and not is_multiple(span, vector, found):
            found.append(vector)
    span.forget()
    return found


def _bulk(span: Span, vector: Expr) -> tuple[int, int]:
    return sum(len(powers) for scale in span.coordinates(vector).values() for powers in scale.terms), vector.size


def is_multiple(span: Span, vector: Expr, others: Sequence[Expr]) -> bool:
    """Whether the vector is 0 or a multiple of one of the others. Its length then has a form."""
    scene, own = span.scene, span.coordinates(vector)
    for other in [each for each in others if span.coordinates(each).keys() == own.keys()] if own else [vector]:
        with suppress(*SETBACKS):
            if (found := dependence(span, [other, vector]) if own else {}) is not None:
                scale = found.get(other, Poly.constant(0))
                size = magnitude(span, scale)
                _with_sizes(span, vector, [(span.tree(scale), size, other)], "==")
                fact = library.use(scene, "norm-multiple", 0, z=vector, a=span.tree(scale), p=size, x=other)
                restate(scene, node("==", fact.args[0], form := size * node("norm", other)), fact)
                scene.define(fact.args[0], form)
                return True
    return False


def _with_sizes(span: Span, vector: Expr, parts: Sequence[tuple[Expr, Expr, Expr]], symbol: str) -> None:
    """Show the hypotheses of a lemma on the length of a combination."""
    products = [node("mul", scale, part) for scale, _, part in parts]
    span.scene.show_value(*products)
    is_sum = span.equate(vector, node("add", *products) if len(products) > 1 else products[0])
    if not is_sum or not all(shows_scalar(span.scene, node(symbol, call("abs", a), p)) for a, p, _ in parts):
        raise Missing(f"{vector} is not known to be that combination")


def triangles(span: Span, vectors: Sequence[Expr]) -> Iterator[Offer]:
    """Each length is at most the sum of the others, among vectors that are just dependent."""
    circuits: list[set[Expr]] = []
    supports = {vector: span.coordinates(vector).keys() for vector in vectors[:_MAX_LINES]}
    for chosen in (each for count in range(3, _MAX_SIDES + 1) for each in combinations(supports, count)):
        used = [part for vector in chosen for part in supports[vector]]
        if any(used.count(part) == 1 for part in used) or any(circuit <= set(chosen) for circuit in circuits):
            continue
        found = dependence(span, chosen)
        if (
            found
            and len(found) == len(chosen) - 1
            and all(span.scene.known.has_value(span.tree(c)) for c in found.values())
        ):
            circuits.append(set(chosen))
            relation = found | {chosen[-1]: -UNIT}
            for vector, own in relation.items():
                if span.is_nonzero(own):
                    others = added((-span.inverse(own), {v: c for v, c in relation.items() if v is not vector}))
                    parts = [(span.tree(scale), magnitude(span, scale), other) for other, scale in others.items()]
                    yield Offer(_bound(vector, parts), DERIVED, partial(_triangle, vector, parts))


def _bound(vector: Expr, parts: Sequence[tuple[Expr, Expr, Expr]]) -> Expr:
    return node("<=", node("norm", vector), total(size * node("norm", part) for _, size, part in parts))


def _triangle(vector: Expr, parts: Sequence[tuple[Expr, Expr, Expr]], scene: Scene) -> None:
    first, *others = parts
    second, facts = others[0], []
    if len(others) > 1:
        second = ONE, ONE, total(scale * part for scale, _, part in others)
        _triangle(second[2], others, scene)
        facts.append(_bound(second[2], others))
    _with_sizes(Span(scene), vector, [first, second], "<=")
    terms = dict(zip("apxbqy", (*first, *second), strict=True))
    restate(scene, _bound(vector, parts), library.use(scene, "triangle", 0, z=vector, **terms), *facts)


def angles(vectors: Sequence[Expr]) -> Iterator[Offer]:
    """An inner product lies between the product of the lengths and its negative."""
    for x, y in combinations(vectors[:_MAX_LINES], 2):
        size, inner = node("norm", x) * node("norm", y), node("dot", x, y)
        for goal in (node("<=", -size, inner), node("<=", inner, size)):
            yield Offer(goal, DERIVED, partial(_cauchy_schwarz, x, y), is_product=True)


def _cauchy_schwarz(x: Expr, y: Expr, scene: Scene) -> None:
    library.use(scene, "cauchy-schwarz", 0, x=x, y=y)
