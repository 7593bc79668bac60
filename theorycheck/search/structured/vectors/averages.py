"""Sums and means of vectors and of inner products, in a normal form: whatever does not move is taken out."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from theorycheck.kernel.algebra import UNIT, Monomial, Poly, monomial
from theorycheck.kernel.moves.means import mass
from theorycheck.kernel.moves.vectors import excess, multiples, weighted
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import forms, ranges
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.vectors import norms
from theorycheck.search.structured.vectors.spans import Span, is_vector, shows_scalar
from theorycheck.search.structured.vectors.terms import (
    are_related,
    identify,
    is_about_vectors,
    lengths,
    measure,
    occurring,
    parts_of,
)
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, total

_MAX_TERMS = 16


class Linear:
    """A formula at one index or outcome, as a constant plus a combination of the terms of plain sums or means.

    If it `is_literal`, the vector equations that hold there are not used.
    """

    def __init__(self, averaging: Averaging, tree: Expr, is_literal: bool = False) -> None:
        self.averaging, inner = averaging, averaging.inner
        averaging.hold(*atoms_of(tree))
        self.span = span = Span(inner, lambda equation: not (is_literal and averaging.moves(equation)))
        self._weights: dict[Expr, list[Expr]] = {}
        if is_vector(inner, tree):
            for vector, scale in span.coordinates(tree).items():
                self._add(scale, vector)
        else:
            self._prepare(tree)
            self._add(span.poly(tree), ONE)
        self.constant = total(self._weights.pop(ONE, []))
        self.weights = {mean: total(parts) for mean, parts in self._weights.items()}
        if len(self.weights) > _MAX_TERMS:
            raise Missing(f"{tree} has too many terms")

    def _prepare(self, tree: Expr) -> None:
        """Give the lengths and the inner sums their plain forms."""
        span, inner = self.span, self.averaging.inner
        lengths(inner, node("==", tree, tree))
        for vector in (part for part in parts_of(tree) if part.op in AVERAGED and is_vector(inner, part)):
            if self.averaging.moves(vector) and _give_form(inner, vector):
                span.take(node("==", vector, inner.forms[vector]))
        identify(span, parts_of(tree))
        atoms = atoms_of(span.tree(span.poly(tree)))
        moving = [atom.args[0] for atom in atoms if atom.op == "norm" and self.averaging.moves(atom)]
        for vector in moving:
            if len(pairs := multiples(span.sorts, vector)) == 1:
                norms.lines(span, [pairs[0][1], vector])
        for atom in atoms:
            forms.plainest(inner, atom)
        span.root(part for part in parts_of(span.tree(span.poly(tree))) if part.op == "norm")

    def _add(self, poly: Poly, vector: Expr) -> None:
        averaging, span = self.averaging, self.span
        for powers, scale in averaging.parts(poly).items():
            fixed, moving = self._split(powers) if vector is ONE else (ONE, self._product(powers))
            if averaging.moves(vector):
                moving *= vector
            else:
                fixed *= vector
            mean = ONE if moving is ONE else averaging.mean(moving)
            self._weights.setdefault(mean, []).append(span.tree(scale) * fixed)

    def _product(self, powers: Monomial) -> Expr:
        return self.span.written(Poly({powers: UNIT.offset}))

    def _split(self, powers: Monomial) -> tuple[Expr, Expr]:
        """A fixed vector and a moving one whose inner product is the monomial, or else 1 and the monomial."""
        entries = [(atom, power) for atom, power in powers if self.span.atoms.reveal(atom.expr).op == "dot"]
        if len(entries) == 1 and entries[0][1] == 1:
            fixed, moving = sorted(self.span.atoms.reveal(entries[0][0].expr).args, key=self.averaging.moves)
            if not self.averaging.moves(fixed):
                return fixed, self._product(monomial((*powers, (entries[0][0], -1)))) * moving
        return ONE, self._product(powers)

    @property
    def total(self) -> Expr:
        """The sum or the mean of the formula."""
        terms = [weighted(self.span.sorts, weight, mean) for mean, weight in self.weights.items()]
        return total([*terms, self.averaging.count * self.constant])

    def average(self, goal: Expr, weights: dict[Expr, Expr], fact: Expr | None = None) -> None:
        """Show a goal that is the average of a known fact about the formula, or else of an identity.

        The weights are those of further means.
        """
        averaging, outer = self.averaging, self.averaging.outer
        weights, symbol = weights | self.weights, ">=" if fact is not None and fact.op != "==" else "=="
        if not weights or not (self.constant is ZERO or averaging.is_finite):
            raise Missing("there is nothing to average")
        outer.show_value(*weights)
        pointwise = averaging.pointwise(weights, self.constant, symbol)
        if is_vector(outer, pointwise.args[0]):
            Span(averaging.inner).equate(*pointwise.args)
        else:
            span = self.span
            found_norms = [part for part in parts_of(pointwise) if part.op == "norm" and is_vector(outer, part.args[0])]
            span.root([*span.rooted, *(measure(averaging.inner, norm.args[0]) for norm in found_norms)])
            span.conclude(pointwise, [] if fact is None else [(ONE, fact)])
        averaging.outer = scope = outer.branch()
        try:
            found = averaging.average(weights, self.constant, symbol, 0)
        finally:
            averaging.outer = outer
        terms = [(ONE, found)]
        if averaging.index is not None and (terms_count := mass(averaging.sample)) in parts_of(found):
            if not shows_scalar(scope, counted := node("==", averaging.count, terms_count)):
                raise Missing("the range may be reversed")
            terms.append((self.constant, counted))
        Span(scope).combine(goal, terms)
        outer.keep(goal, scope)


def plain_form(scene: Scene, mean: Expr) -> Expr | None:
    """A sum or a mean of vectors, or of a formula in inner products or lengths, in plain sums or means."""
    if mean.op not in AVERAGED or not are_related(scene):
        return None
    if not is_vector(scene, mean) and not any(part.op in ("dot", "norm") for part in parts_of(mean.args[0])):
        return None
    averaging = Averaging(scene, mean)
    line = Linear(averaging, averaging.body(mean))
    if mean in line.weights:
        return None
    line.average(node("==", form := scene.known.read(line.total), mean), {mean: -ONE})
    return form


def _give_form(scene: Scene, mean: Expr) -> bool:
    """Whether a sum or a mean of vectors has just been given a plainer form."""
    if mean in scene.forms or mean in scene.frozen or not scene.is_due("form", mean):
        return False
    for rewrite in scene.work.methods.rewrites:
        with suppress(*SETBACKS):
            if (form := rewrite(scene, mean)) is not None:
                scene.define(mean, form)
                return mean in scene.forms
    return False


def vector_means(scene: Scene, goal: Expr) -> list[Expr]:
    """The sums and means of vectors that occur."""
    return [part for part in occurring(scene, goal) if part.op in AVERAGED and is_vector(scene, part)]


def normalise(scene: Scene, goal: Expr, _effort: int = 0) -> None:
    """Relate the sums and means of vectors to plain ones, and to each other where their ranges differ."""
    for _ in range(_MAX_TERMS if is_about_vectors(scene) else 0):
        means = [mean for mean in vector_means(scene, goal) if mean not in scene.forms]
        pairs = combinations([mean for mean in means if mean.op == "Sum"], 2)
        if not [mean for mean in means if _give_form(scene, mean)] and not any(
            scene.is_due("align", *pair) and ranges.aligned(scene, *pair) for pair in pairs
        ):
            return


def sum_up(averaging: Averaging, fact: Expr) -> Expr:
    """Make known the average of a fact that holds at each index or outcome, and return it."""
    line = Linear(averaging, excess(fact), is_literal=fact.op == "==")
    goal = averaging.outer.known.read(node("==" if fact.op == "==" else ">=", line.total, ZERO))
    if not averaging.outer.holds(goal):
        line.average(goal, {}, fact)
    return goal
