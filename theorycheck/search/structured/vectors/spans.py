"""Linear algebra in one scene: vectors in coordinates and numbers in inner products, modulo the known equations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from theorycheck.kernel.algebra import NOTHING, UNIT, Atom, Monomial, Poly, monomial, monomial_expr
from theorycheck.kernel.factoring import cancel, is_zero
from theorycheck.kernel.moves.vectors import entry, excess, expanded, multiples
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.claim import NULL
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, total
from theorycheck.syntax.operators import Sort
from theorycheck.syntax.traversal import substitute

Key = TypeVar("Key")
# The coefficient of each vector that is no sum or multiple.
Coordinates = dict[Expr, Poly]
# The coefficient of each known equation, paired with the vector that weighs it or with 1.
Reasons = dict[tuple[Expr, Expr], Poly]
# A weight, and a known comparison.
Term = tuple[Expr, Expr]


def added(*scaled: tuple[Poly, dict[Key, Poly]]) -> dict[Key, Poly]:
    """The linear combination, without the entries that are 0."""
    found: dict[Key, Poly] = {}
    for scale, entries in scaled:
        for key, value in entries.items():
            found[key] = found.get(key, NOTHING) + scale * value
    return {key: cancel(value) for key, value in found.items() if not is_zero(value)}


def is_vector(scene: Scene, tree: Expr) -> bool:
    """Whether the tree is a vector other than the literal 0."""
    return scene.known.sorts.of(tree) is Sort.VECTOR


def shows_scalar(scene: Scene, goal: Expr) -> bool:
    """Try a side condition by the search for real variables alone."""
    scene.show_value(goal := scene.known.read(goal))
    if not scene.can_show(goal):
        closing.fully(scene, goal)
    return scene.holds(goal)


class Solved(NamedTuple):
    """What a vector equals. The difference is the combination of known equations that `proof` lists."""

    form: Coordinates
    proof: dict[Expr, Poly]


class Span:
    """The known vector equations, each solved for one vector. Squares of `rooted` lengths are inner products."""

    def __init__(self, scene: Scene, is_usable: Callable[[Expr], bool] = bool) -> None:
        self.scene, self.atoms, self.sorts = scene, scene.atoms, scene.known.sorts
        self.solved: dict[Expr, Solved] = {}
        self.rooted: frozenset[Expr] = frozenset()
        self._reduced: dict[Monomial, tuple[Poly, Reasons]] = {}
        seen = set()
        for (left, right), signs in list(scene.known.signs.items()):
            if signs == NULL and (right, left) not in seen and (is_vector(scene, left) or is_vector(scene, right)):
                seen.add((left, right))
                if is_usable(equation := node("==", left, right)):
                    self.take(equation)

    def take(self, equation: Expr) -> None:
        """Solve one more known equation, for its left side if that will do."""
        rest, proof = self._coordinates(excess(equation))
        sides = equation.args
        choices = sorted(rest, key=lambda v: (rest[v].rational is None, v not in sides, v is not sides[0], v.key))
        pivot = next((vector for vector in choices if self.is_nonzero(rest[vector])), None)
        if pivot is not None:
            inverse = self.inverse(rest.pop(pivot))
            self.solved[pivot] = Solved(added((-inverse, rest)), added((inverse, {equation: UNIT}), (-inverse, proof)))
            self.forget()

    def root(self, norms: Iterable[Expr]) -> None:
        """From now on, take the squares of just these lengths as inner products. That must be known of them."""
        self.rooted = frozenset(norms)
        self.forget()

    def root_all(self) -> None:
        """The same for each length of which it is known."""
        products = (left for left, right in self.scene.known.signs if left.op == "mul" and right.op == "dot")
        self.root(each.args[0] for each in products if each.args[0].op == "norm" and each.args[0] is each.args[1])

    def forget(self) -> None:
        """Note that an equation or a form was added."""
        self._reduced.clear()

    def is_nonzero(self, scale: Poly) -> bool:
        """Whether the number is plainly not 0."""
        tree = self.tree(scale)
        if not self.scene.known.has_value(tree):
            return False
        is_known = scale.rational is not None or self.scene.known.has_value(node("div", ONE, tree))
        return is_known or any(self.scene.can_show(node(symbol, tree, ZERO)) for symbol in (">", "!="))

    def inverse(self, scale: Poly) -> Poly:
        """One over the number."""
        return self.atoms.poly(node("div", ONE, self.tree(scale)))

    def tree(self, poly: Poly) -> Expr:
        """The formula, with its atoms back."""
        return self.atoms.reveal(poly.expr)

    def written(self, poly: Poly) -> Expr:
        """The formula as a claim would write it, with the square of a length for a vector times itself."""
        atoms = self.atoms
        squares = [atom for atom in atoms_of(self.tree(poly)) if atom.op == "dot" and atom.args[0] is atom.args[1]]
        table = {atoms.hide(atom).name: node("norm", atom.args[0]) ** 2 for atom in squares}
        return self.tree(atoms.poly(atoms.reveal(substitute(poly.expr, table))) if table else poly)

    def vector(self, coordinates: Coordinates) -> Expr:
        """The vector as a formula."""
        return total(self.tree(scale) * part for part, scale in coordinates.items())

    def coordinates(self, vector: Expr) -> Coordinates:
        """The vector, in those that no equation was solved for. A number is a multiple of 1."""
        if not is_vector(self.scene, vector):
            return added((self.poly(vector), {ONE: UNIT}))
        return self._coordinates(vector)[0]

    def _coordinates(self, vector: Expr) -> tuple[Coordinates, dict[Expr, Poly]]:
        found = added(*((self.atoms.poly(scale), {part: UNIT}) for scale, part in multiples(self.sorts, vector)))
        proof: dict[Expr, Poly] = {}
        for pivot, solved in self.solved.items():
            if (scale := found.pop(pivot, None)) is not None:
                found, proof = added((UNIT, found), (scale, solved.form)), added((UNIT, proof), (scale, solved.proof))
        return found, proof

    def poly(self, tree: Expr) -> Poly:
        """The number in inner products of coordinate vectors, and with each atom in its plainest form."""
        return self._reduce(self._raw(tree))[0]

    def _raw(self, tree: Expr) -> Poly:
        return self.atoms.poly(expanded(self.sorts, tree))

    def _reduce(self, poly: Poly, has_reasons: bool = False) -> tuple[Poly, Reasons]:
        parts = [(scale, *self._monomial(powers)) for powers, scale in poly.terms.items()]
        reasons = added(*((Poly.constant(scale), own) for scale, _, own in parts)) if has_reasons else {}
        return Poly.sum(part.scale(scale) for scale, part, _ in parts), reasons

    def _monomial(self, powers: Monomial) -> tuple[Poly, Reasons]:
        if powers not in self._reduced:
            self._reduced[powers] = Poly({powers: UNIT.offset}), {}
            for atom, power in powers:
                if power.denominator == 1 and (rule := self._rule(atom, int(power))) is not None:
                    degree, form, own = rule
                    cofactor = Poly.of(monomial((*powers, (atom, -degree))))
                    poly, reasons = self._reduce(cofactor * form, has_reasons=True)
                    self._reduced[powers] = poly, added((UNIT, reasons), (cofactor, own))
                    break
        return self._reduced[powers]

    def _rule(self, atom: Atom, power: int) -> tuple[int, Poly, Reasons] | None:
        """A power of the atom that is at most this one, what it equals, and why."""
        if atom.op != "var" or power < 1:
            return None
        tree = self.atoms.meaning(atom.expr.name)
        if tree.op == "dot":
            for pivot, other in (tree.args, tree.args[::-1]):
                if (solved := self.solved.get(pivot)) is not None:
                    form = Poly.sum(scale * self.atoms.poly(entry(part, other)) for part, scale in solved.form.items())
                    return 1, form, {(equation, other): scale for equation, scale in solved.proof.items()}
        elif (plainer := self.scene.forms.get(tree)) is not None:
            return 1, self._raw(plainer), {(node("==", tree, plainer), ONE): UNIT}
        elif tree in self.rooted and power > 1:
            # The kernel would multiply out a square, and does not look into a product.
            square = node("dot", *tree.args * 2)
            return 2, self._raw(square), {(node("==", tree * tree, square), ONE): UNIT}
        return None

    def equate(self, left: Expr, right: Expr) -> bool:
        """Try to make it known that two vectors, or two numbers, are equal by the equations."""
        goal = node("==", left, right)
        if self.scene.holds(goal):
            return True
        if not is_vector(self.scene, excess(goal)):
            if is_zero(self.poly(excess(goal))):
                self.conclude(goal, [])
        elif not (found := self._coordinates(excess(goal)))[0]:
            self.combine(goal, [(self.tree(scale), equation) for equation, scale in found[1].items()])
        return self.scene.holds(goal)

    def conclude(self, goal: Expr, terms: Sequence[Term], is_unknown: Callable[[Atom], bool] | None = None) -> None:
        """Show a goal that is the sum of the terms, by the equations.

        What is left over must vanish by what is known of the parameters, which are the atoms that are not unknown.
        """
        gap = self._raw(excess(goal)) - Poly.sum(self._raw(weight * excess(fact)) for weight, fact in terms)
        rest, reasons = self._reduce(gap, has_reasons=True)
        weights: dict[Expr, list[Expr]] = {}
        for (equation, vector), scale in reasons.items():
            weights.setdefault(equation, []).append(self.tree(scale) * vector)
        more = [(total(parts), equation) for equation, parts in weights.items()]
        for powers, scale in rest.collect(is_unknown or (lambda _: False)).items():
            if not is_zero(scale):
                if not shows_scalar(self.scene, vanishing := node("==", self.tree(scale), ZERO)):
                    raise Missing(f"{vanishing} could not be shown")
                more.append((self.atoms.reveal(monomial_expr(powers)), vanishing))
        self.combine(goal, [*terms, *more])

    def combine(self, goal: Expr, terms: Iterable[Term]) -> None:
        """Show a goal that is the sum of the terms as they stand."""
        terms = list(terms)
        weights, facts = tuple(weight for weight, _ in terms), tuple(fact for _, fact in terms)
        self.scene.show_value(goal, *weights)
        self.scene.make("combine", goal, weights, facts)
