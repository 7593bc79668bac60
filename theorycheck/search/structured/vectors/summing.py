"""Showing a comparison as a weighted sum of facts and squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement, islice
from typing import TYPE_CHECKING

from theorycheck.kernel.algebra import UNIT
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import is_zero
from theorycheck.kernel.moves.vectors import excess
from theorycheck.search.assembling import Missing
from theorycheck.search.samples import Samples, samples_of
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.vectors import functions, norms
from theorycheck.search.structured.vectors.offers import DEFINED, Offer, product, squared
from theorycheck.search.structured.vectors.quadratics import KINKS, Quadratic, Unknowns, choices
from theorycheck.search.structured.vectors.spans import Span, Term, is_vector, shows_scalar
from theorycheck.search.structured.vectors.terms import identify, is_geometric, measure, occurring, parts_of
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, total
from theorycheck.syntax.sorts import is_application

if TYPE_CHECKING:
    from theorycheck.search.structured.vectors.weighing import Weights

_MAX_FACTORS, _MAX_SOLUTIONS, _MAX_POINTS = 12, 3, 3


class Degenerate(Missing):
    """The weights that were found divide by something that may be 0."""

    def __init__(self, divisor: Expr) -> None:
        super().__init__(f"{divisor} may be 0")
        self.divisor = divisor


class Problem:
    """The facts that are on offer for one goal. Setting it up adds what is needed of lengths and points."""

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
        for norm in (
            measure(scene, part.args[0]) for part in parts if part.op == "norm" and is_vector(scene, part.args[0])
        ):
            square = node("dot", *norm.args * 2)
            self.offers += [Offer(node("==", norm * norm, square))]
            self.offers += [Offer(node(">=", square, ZERO), is_product=True)] * bool(self.lines)
        self.trees = [
            *trees,
            *(
                node("==", part.args[-1], ZERO)
                for part in parts
                if is_application(part) and not is_vector(scene, part.args[-1])
            ),
        ]
        self.offers += [*norms.triangles(span, self.lines), *self._kinks(trees)]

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
                        yield from [Offer(sign)] * self.scene.holds(sign)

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

    def show(self, goal: Expr) -> None:
        """Make an inequality known, or raise `Missing`."""
        span = self.span
        span.root(())
        own, *polys = (span.poly(excess(each)) for each in (goal, *(offer.condition for offer in self.offers)))
        setback = Missing("no weights were found")
        for unknowns in choices(span, own, polys):
            try:
                return self._show_in(goal, unknowns)
            except Missing as error:
                setback = setback if isinstance(setback, Degenerate) else error
        raise setback

    def _show_in(self, goal: Expr, unknowns: Unknowns) -> None:
        # numpy is loaded only now, as many steps do without it.
        from theorycheck.search.structured.vectors.weighing import Column, weighings

        span, self.unknowns = self.span, unknowns
        lengths = [node("norm", line) for line in self.lines]
        span.root(norm for norm in lengths if unknowns.is_unknown(span.atoms.poly(norm).atoms[0]))
        wanted, (offered, samples) = self._form(goal), self._offered()
        if wanted is None:
            raise Missing(f"{goal} is not quadratic")
        columns = [Column(form, offer.condition.op == "==", offer.cost, offer.is_product) for offer, form in offered]
        columns += [Column(form, True, DEFINED) for form in unknowns.links()]
        for norm in (norm for norm in lengths if norm in span.rooted):
            square = self._form(node(">=", node("dot", *norm.args * 2), ZERO)) or {}
            columns.append(Column(square | {(norm, norm): -UNIT}, False, DEFINED))
        is_hurried = closing.GUESSING in self.scene.marks or (self.scene.work.effort < 2 and unknowns.promoted)
        setback, points = Missing("no weights were found"), 1 if is_hurried else _MAX_POINTS
        for weights in islice(weighings(wanted, columns, samples, self.scene.work.tick, points), _MAX_SOLUTIONS):
            try:
                return self._prove(goal, weights, [offer for offer, _ in offered])
            except Missing as error:
                setback = setback if isinstance(setback, Degenerate) else error
        raise setback

    def _form(self, comparison: Expr) -> Quadratic | None:
        form = self.unknowns.quadratic(self.span.poly(excess(comparison)))
        return form and {pair: scale for pair, scale in form.items() if not is_zero(scale)}

    def _offered(self) -> tuple[list[tuple[Offer, Quadratic]], Samples]:
        """The offers that speak of unknowns, each once, and points that meet the others."""
        forms = [(offer, form) for offer in self.offers if (form := self._form(offer.condition))]
        plain = [(offer, form[ONE, ONE]) for offer, form in forms if form.keys() == {(ONE, ONE)}]
        self.sides = plain
        signs = {"==": NULL, "<": POSITIVE, ">": POSITIVE}
        facts = [Fact(poly.expr, signs.get(offer.condition.op, NONNEGATIVE)) for offer, poly in plain]
        forms = [(offer, form) for offer, form in forms if form.keys() != {(ONE, ONE)}]
        linear = [(offer, form) for offer, form in forms if all(second is ONE for _, second in form)]
        more = [*self._squares(linear), *norms.angles(self.lines), *_products(linear)]
        forms += [(offer, form) for offer in more if (form := self._form(offer.condition))]
        distinct: dict[object, tuple[Offer, Quadratic]] = {}
        for offer, form in sorted(forms, key=lambda item: (item[0].cost, item[0].condition.op not in ("<", ">"))):
            key = frozenset((pair, scale.expr) for pair, scale in form.items())
            distinct.setdefault((key, offer.condition.op == "=="), (offer, form))
        names = frozenset[str]().union(*(atom.expr.free for atom in self.unknowns.parameters))
        facts += [fact for fact in self.apart if fact.expr.free <= names]
        integers = frozenset(name for name in names if self.scene.known.is_whole(self.span.atoms.meaning(name)))
        samples = samples_of(Context.of(tuple(facts), integers))
        if not samples.count:
            raise Missing("no values of the parameters were found")
        return list(distinct.values()), samples

    def _squares(self, linear: Sequence[tuple[Offer, Quadratic]]) -> Iterator[Offer]:
        for offer, form in linear:
            sizes = {first: self.span.tree(-scale) for (first, _), scale in form.items() if first.op in ("norm", "abs")}
            is_equation = offer.condition.op == "=="
            below = [c * size for size, c in sizes.items() if self.scene.can_show(node(">=", c, ZERO))]
            if below and not is_equation:
                yield squared(offer, total(below))

    def _prove(self, goal: Expr, weights: Weights, offers: Sequence[Offer]) -> None:
        scene, field, reveal = self.scene, weights.field, self.span.atoms.reveal
        chosen = {offers[i]: ratio for i, ratio in weights.columns.items() if i < len(offers)}
        slants = [ratio for square in weights.squares for ratio in (square.scale, *square.root.values())]
        used = {atom for ratio in (*chosen.values(), *slants) for atom in atoms_of(reveal(field.tree(ratio)))}
        for offer, poly in self.sides:
            if used.intersection(atoms_of(side := reveal(poly.expr))):
                offer.show(scene)
                if scene.statement(offer.condition).poly.free != poly.free:
                    self.span.conclude(node(offer.condition.op.replace("<", ">"), side, ZERO), [(ONE, offer.condition)])
        for ratio in (*chosen.values(), *slants):
            for divisor in (reveal(factor) for factor, _ in field.factors(ratio.below)[1]):
                if not scene.known.has_value(ONE / divisor) and not self._is_nonzero(divisor):
                    raise Degenerate(divisor)
        terms = [(reveal(field.tree(ratio)), offer.condition) for offer, ratio in chosen.items()]
        for square in weights.squares:
            scale = reveal(field.tree(square.scale))
            root = total(reveal(field.tree(ratio)) * direction for direction, ratio in square.root.items())
            if root is ONE:
                is_strict = goal.op in ("<", ">") and shows_scalar(scene, node(">", scale, ZERO))
                self._require(scale, terms, (ONE, node(">" if is_strict else ">=", scale, ZERO)))
            else:
                measure(scene, root)
                terms.append((scale, node(">=", node("dot", root, root), ZERO)))
        for weight, fact in terms:
            is_strict = goal.op in ("<", ">") and fact.op in ("<", ">") and shows_scalar(scene, node(">", weight, ZERO))
            if fact.op != "==" and not is_strict:
                self._require(weight, [])
        for offer in chosen:
            if not scene.holds(offer.condition):
                offer.show(scene)
        self.span.conclude(goal, terms, self.unknowns.is_unknown)

    def _is_nonzero(self, divisor: Expr) -> bool:
        return any(shows_scalar(self.scene, node(symbol, divisor, ZERO)) for symbol in (">", "<", "!="))

    def _require(self, weight: Expr, terms: list[Term], *more: Term) -> None:
        if not (weight.rational and not more) and not shows_scalar(self.scene, node(">=", weight, ZERO)):
            raise Missing(f"the sign of {weight} could not be shown")
        terms += more


def _products(linear: Sequence[tuple[Offer, Quadratic]]) -> Iterator[Offer]:
    """The products of the facts that are linear in lengths or absolute values."""
    factors = [offer for offer, form in linear if any(first.op in ("norm", "abs") for first, _ in form)]
    factors = sorted(factors, key=lambda offer: (offer.condition.op == "==", offer.cost))[:_MAX_FACTORS]
    return (product(*pair) for pair in combinations_with_replacement(factors, 2))
