"""Showing a comparison as a weighted sum of facts and squares."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement, islice
from typing import TYPE_CHECKING

from theorycheck.kernel.algebra import UNIT, Poly
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import is_zero
from theorycheck.kernel.moves.vectors import excess
from theorycheck.search.assembling import Missing
from theorycheck.search.samples import Samples, samples_of
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.vectors import norms
from theorycheck.search.structured.vectors.offers import DEFINED, Offer, product, squared
from theorycheck.search.structured.vectors.problems import Problem
from theorycheck.search.structured.vectors.quadratics import Quadratic, Unknowns, choices
from theorycheck.search.structured.vectors.spans import shows_scalar
from theorycheck.search.structured.vectors.terms import measure
from theorycheck.syntax.claim import NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, total

if TYPE_CHECKING:
    from theorycheck.search.structured.vectors.ratios import Ratio
    from theorycheck.search.structured.vectors.weighing import Weights

_MAX_FACTORS, _MAX_SOLUTIONS, _MAX_POINTS = 12, 3, 3
# In the units of `Work.tick`.
_WORK_PER_OFFER, _WORK_PER_TRIAL = 1, 4
_STRICT = ("<", ">")


class Degenerate(Missing):
    """The weights that were found divide by something that may be 0."""

    def __init__(self, divisor: Expr) -> None:
        super().__init__(f"{divisor} may be 0")
        self.divisor = divisor


def show_as_sum(problem: Problem, goal: Expr) -> None:
    """Make an inequality known, or raise `Missing`."""
    span = problem.span
    span.root(())
    own, *polys = (span.poly(excess(each)) for each in (goal, *(offer.condition for offer in problem.offers)))
    _first_of(partial(_Attempt(problem, unknowns).show, goal) for unknowns in choices(span, own, polys))


def _first_of(ways: Iterable[Callable[[], None]]) -> None:
    """Try each until one succeeds. Of the failures, one that a case would mend is raised first."""
    setback = Missing("no weights were found")
    for way in ways:
        try:
            return way()
        except Missing as error:
            setback = setback if isinstance(setback, Degenerate) else error
    raise setback


class _Attempt:
    """A problem with one choice of unknowns. `sides` are the offers that speak only of parameters."""

    def __init__(self, problem: Problem, unknowns: Unknowns) -> None:
        self.problem, self.scene, self.span, self.unknowns = problem, problem.scene, problem.span, unknowns
        self.sides: list[tuple[Offer, Poly]] = []

    def show(self, goal: Expr) -> None:
        # numpy is loaded only now, as many steps do without it.
        from theorycheck.search.structured.vectors.weighing import Column, weighings

        span, unknowns = self.span, self.unknowns
        lengths = [node("norm", line) for line in self.problem.lines]
        span.root(norm for norm in lengths if unknowns.is_unknown(span.atoms.poly(norm).atoms[0]))
        wanted, (offered, samples) = self._form(goal), self._offered()
        self._spend(_WORK_PER_OFFER * len(offered))
        if wanted is None:
            raise Missing(f"{goal} is not quadratic")
        columns = [Column(form, offer.condition.op == "==", offer.cost, offer.is_product) for offer, form in offered]
        columns += [Column(form, True, DEFINED) for form in unknowns.links()]
        for norm in (norm for norm in lengths if norm in span.rooted):
            square = self._form(node(">=", node("dot", *norm.args * 2), ZERO)) or {}
            columns.append(Column(square | {(norm, norm): -UNIT}, False, DEFINED))
        is_hurried = closing.GUESSING in self.scene.marks or (self.scene.work.effort < 2 and unknowns.promoted)
        found = weighings(
            wanted, columns, samples, partial(self._spend, _WORK_PER_TRIAL), 1 if is_hurried else _MAX_POINTS
        )
        offers = [offer for offer, _ in offered]
        _first_of(partial(self._prove, goal, weights, offers) for weights in islice(found, _MAX_SOLUTIONS))

    def _spend(self, units: int) -> None:
        for _ in range(units):
            self.scene.work.tick()

    def _form(self, comparison: Expr) -> Quadratic | None:
        form = self.unknowns.quadratic(self.span.poly(excess(comparison)))
        return form and {pair: scale for pair, scale in form.items() if not is_zero(scale)}

    def _offered(self) -> tuple[list[tuple[Offer, Quadratic]], Samples]:
        """The offers that speak of unknowns, each once, and points that meet the others."""
        forms = [(offer, form) for offer in self.problem.offers if (form := self._form(offer.condition))]
        plain = [(offer, form[ONE, ONE]) for offer, form in forms if form.keys() == {(ONE, ONE)}]
        self.sides += plain
        signs = {"==": NULL, "<": POSITIVE, ">": POSITIVE}
        facts = [Fact(poly.expr, signs.get(offer.condition.op, NONNEGATIVE)) for offer, poly in plain]
        forms = [(offer, form) for offer, form in forms if form.keys() != {(ONE, ONE)}]
        linear = [(offer, form) for offer, form in forms if all(second is ONE for _, second in form)]
        more = [*self._squares(linear), *norms.angles(self.problem.lines), *_products(linear)]
        forms += [(offer, form) for offer in more if (form := self._form(offer.condition))]
        distinct: dict[object, tuple[Offer, Quadratic]] = {}
        for offer, form in sorted(forms, key=lambda item: (item[0].cost, item[0].condition.op not in ("<", ">"))):
            key = frozenset((pair, scale.expr) for pair, scale in form.items())
            distinct.setdefault((key, offer.condition.op == "=="), (offer, form))
        names = frozenset[str]().union(*(atom.expr.free for atom in self.unknowns.parameters))
        facts += [fact for fact in self.problem.apart if fact.expr.free <= names]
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
        scene, field = self.scene, weights.field
        chosen = {offers[i]: ratio for i, ratio in weights.columns.items() if i < len(offers)}
        slants = [ratio for square in weights.squares for ratio in (square.scale, *square.root.values())]

        def tree(ratio: Ratio) -> Expr:
            return self.span.atoms.reveal(field.tree(ratio))

        self._show_sides({atom for ratio in (*chosen.values(), *slants) for atom in atoms_of(tree(ratio))})
        for ratio in (*chosen.values(), *slants):
            for factor, _ in field.factors(ratio.below)[1]:
                self._show_nonzero(self.span.atoms.reveal(factor))
        terms = [(tree(ratio), offer.condition) for offer, ratio in chosen.items()]
        for square in weights.squares:
            scale = tree(square.scale)
            root = total(tree(ratio) * direction for direction, ratio in square.root.items())
            if root is ONE:
                terms.append((ONE, self._sign(scale, goal.op in _STRICT)))
            else:
                measure(scene, root)
                terms.append((scale, node(">=", node("dot", root, root), ZERO)))
        for weight, fact in terms:
            if fact.op != "==" and weight.rational is None:
                self._sign(weight, goal.op in _STRICT and fact.op in _STRICT)
        for offer in chosen:
            if not scene.holds(offer.condition):
                offer.show(scene)
        self.span.conclude(goal, terms, self.unknowns.is_unknown)

    def _show_sides(self, atoms: set[Expr]) -> None:
        """Make known what the offers say of these parameters."""
        for offer, poly in self.sides:
            if atoms.intersection(atoms_of(side := self.span.tree(poly))):
                offer.show(self.scene)
                if self.scene.statement(offer.condition).poly.free != poly.free:
                    self.span.conclude(node(offer.condition.op.replace("<", ">"), side, ZERO), [(ONE, offer.condition)])

    def _show_nonzero(self, divisor: Expr) -> None:
        signs = (node(symbol, divisor, ZERO) for symbol in (">", "<", "!="))
        if not self.scene.known.has_value(ONE / divisor) and not any(shows_scalar(self.scene, sign) for sign in signs):
            raise Degenerate(divisor)

    def _sign(self, weight: Expr, is_strict: bool) -> Expr:
        """That the weight is not negative, now known. A strict sign is tried first if it is wanted."""
        for sign in (node(symbol, weight, ZERO) for symbol in ((">", ">=") if is_strict else (">=",))):
            if shows_scalar(self.scene, sign):
                return sign
        raise Missing(f"the sign of {weight} could not be shown")


def _products(linear: Sequence[tuple[Offer, Quadratic]]) -> Iterator[Offer]:
    """The products of the facts that are linear in lengths, in absolute values, or in means that bound those."""
    sized = [form for _, form in linear if any(first.op in ("norm", "abs") for first, _ in form)]
    tied = {pair for form in sized for pair in form if pair[0].op in ("norm", "abs", *AVERAGED)}
    factors = [offer for offer, form in linear if not tied.isdisjoint(form)]
    factors = sorted(factors, key=lambda offer: (offer.condition.op == "==", offer.cost))[:_MAX_FACTORS]
    return (product(*pair) for pair in combinations_with_replacement(factors, 2))
