"""The facts from which a weighted sum for one goal may be made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from theorycheck.search.structured import closing
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.vectors import functions, norms
from theorycheck.search.structured.vectors.offers import DEFINED, Offer
from theorycheck.search.structured.vectors.quadratics import KINKS
from theorycheck.search.structured.vectors.spans import Span, is_vector
from theorycheck.search.structured.vectors.terms import identify, is_geometric, measure, occurring, parts_of
from theorycheck.syntax.claim import ANY, NONZERO, Fact
from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.sorts import is_application


class Problem:
    """The facts that are on offer for one goal. Setting it up adds what is needed of lengths and points.

    `lines` are the vectors whose lengths matter, and `apart` the facts that say that a number is not 0.
    """

    def __init__(self, scene: Scene, goal: Expr) -> None:
        self.scene, self.span = scene, (span := Span(scene))
        parts = occurring(scene, goal)
        identify(span, parts)
        stated = [fact.condition for fact in scene.hypotheses(goal)]
        has_lengths = bool(norms.unsquared(span, [goal]))
        self.offers = [*functions.definitions(span, parts), *functions.consequences(span, parts, has_lengths)]
        trees = [goal, *stated, *(offer.condition for offer in self.offers)]
        self.lines = self._lines(trees, [goal, *stated])
        facts = [fact for fact in scene.bearing_on(goal) if fact.signs != ANY]
        self.apart = [Fact(span.poly(fact.left - fact.right).expr, NONZERO) for fact in facts if fact.signs == NONZERO]
        self.offers += [Offer(fact.condition) for fact in facts if fact.signs != NONZERO]
        self.offers += self._signs(stated)
        self.offers += [*self._lengths(parts), *norms.triangles(span, self.lines), *self._kinks(trees)]
        points = [part.args[-1] for part in parts if is_application(part) and not is_vector(scene, part.args[-1])]
        self.trees = [*trees, *(node("==", point, ZERO) for point in points)]

    def _lengths(self, parts: Sequence[Expr]) -> Iterator[Offer]:
        for vector in (part.args[0] for part in parts if part.op == "norm" and is_vector(self.scene, part.args[0])):
            norm, square = measure(self.scene, vector), node("dot", vector, vector)
            yield Offer(node("==", norm * norm, square))
            if self.lines:
                yield Offer(node(">=", square, ZERO), is_product=True)

    def _lines(self, trees: Sequence[Expr], stated: Sequence[Expr]) -> list[Expr]:
        """The vectors whose lengths matter. There are none unless some length is not squared."""
        span = self.span
        rooted = norms.unsquared(span, trees)
        squared = [part.args[0] for tree in stated for part in parts_of(tree) if part.op == "norm"]
        vectors = [vector for vector in (*rooted, *squared) if is_vector(self.scene, vector)]
        return sorted(norms.lines(span, vectors), key=lambda vector: vector not in rooted) if rooted else []

    def _signs(self, stated: Sequence[Expr]) -> Iterator[Offer]:
        """An upper bound on a length is not negative."""
        for fact in (fact for fact in stated if fact.op != "!="):
            for side, other in (fact.args, fact.args[::-1]):
                is_bound = side.rational is None and not any(map(is_geometric, parts_of(side)))
                if is_bound and any(part.op == "norm" for part in parts_of(other)):
                    for sign in (node(">", side, ZERO), node(">=", side, ZERO)):
                        closing.linearly(self.scene, sign)
                        if self.scene.holds(sign):
                            yield Offer(sign)

    def kinks(self, trees: Sequence[Expr]) -> list[Expr]:
        """The absolute values, minima and maxima in the comparisons."""
        polys = [self.span.poly(tree.args[0] - tree.args[1]) for tree in trees]
        atoms = (atom for poly in polys for atom in poly.atoms if atom.op in KINKS)
        return list(dict.fromkeys(self.span.atoms.reveal(atom.expr) for atom in atoms))

    def _kinks(self, trees: Sequence[Expr]) -> Iterator[Offer]:
        for kink in self.kinks(trees):
            first, second = (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args
            symbol = "<=" if kink.op == "min" else ">="
            for own, other in ((first, second), (second, first)):
                order = node(symbol, own, ZERO if kink.op == "abs" else other)
                reasons = [order] if self.scene.can_show(order) else []
                fact = node("==" if reasons else symbol, kink, own)
                yield Offer(fact, DEFINED, partial(closing.conclude, goal=fact, reasons=reasons))
