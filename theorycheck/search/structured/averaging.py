"""Working at one index of a range, or at one outcome, and averaging what is shown there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from theorycheck.kernel.algebra import Monomial, Poly
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import cancel
from theorycheck.kernel.moves.means import combination, mass, measure, premise
from theorycheck.kernel.spelling import canonical
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.instances import take
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.screening import Screen
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node


def by_measure(atoms: Iterable[Expr]) -> list[list[Expr]]:
    """The sums and means among the atoms, in groups that are over one range or have one condition."""
    groups: dict[tuple[object, ...], list[Expr]] = {}
    for atom in atoms:
        if atom.op in AVERAGED:
            groups.setdefault((atom.op, *measure(atom)), []).append(atom)
    return list(groups.values())


class Averaging:
    """The `inner` scene at one index or outcome of the sums or means that are over the same things as `sample`."""

    def __init__(self, outer: Scene, sample: Expr) -> None:
        self.outer, self.sample = outer, sample
        self.index: Expr | None = None
        if sample.op == "Sum":
            self.inner, self.index = outer.inside(node("Sum", ZERO, sample.args[1], *measure(sample)))
        elif outer.known.sure is None:
            self.inner = outer.branch()
        else:
            raise Missing("a case on a random formula is open")
        self.hold(*outer.averages(), sample)

    def hold(self, *atoms: Expr) -> None:
        """Treat those of the atoms that do not move as plain numbers inside."""
        self.inner.frozen.update(atom for atom in atoms if not self.moves(atom) and atom.op not in ("Max", "Min"))

    def is_alike(self, atom: Expr) -> bool:
        """Whether the atom is a sum or a mean over the same things."""
        return atom.op == self.sample.op and measure(atom) == measure(self.sample)

    def moves(self, tree: Expr) -> bool:
        """Whether the tree changes with the index or the outcome."""
        if self.index is not None:
            return self.index.name in tree.free
        return not self.inner.is_determined(tree, measure(self.sample))

    def body(self, mean: Expr) -> Expr:
        """The term of a sum, or what a mean is taken of."""
        if self.index is None:
            return mean.args[0]
        term = self.inner.term(mean, self.index)
        if not self.inner.known.has_value(term) and self.inner.known.has_value(mean):
            take(self.inner, mean, self.index)
        return term

    def mean(self, body: Expr) -> Expr:
        """The sum or the mean of a formula."""
        return canonical(node(self.sample.op, body, *filter(None, [self.index]), *measure(self.sample)))

    @property
    def is_finite(self) -> bool:
        """Whether a constant has a sum or a mean."""
        return not any(map(infinity, measure(self.sample)))

    @cached_property
    def count(self) -> Expr:
        """The number of terms unless that is negative, or 1 for a mean."""
        return ONE if self.index is None else mass(self.sample).args[0]

    def parts(self, poly: Poly) -> dict[Monomial, Poly]:
        """The coefficient of each product of moving factors."""
        return poly.collect(lambda atom: self.moves(self.outer.atoms.reveal(atom.expr)))

    def screen(self, bodies: Iterable[Expr]) -> Screen:
        """Sample points for formulas in these terms, once what is known of the terms is added."""
        bodies = list(bodies)
        self.hold(*(atom for body in bodies for atom in atoms_of(body)))
        self.inner.ground(*bodies)
        return Screen(self.inner, bodies)

    def pointwise(self, weights: Mapping[Expr, Expr], constant: Expr, symbol: str) -> Expr:
        """The comparison at the index or the outcome."""
        bodies = list(map(self.body, weights))
        return node(symbol, combination(self.inner.known.sorts, tuple(weights.values()), bodies, constant), ZERO)

    def average(self, weights: Mapping[Expr, Expr], constant: Expr, symbol: str, effort: int) -> Expr:
        """Show the comparison of the weighted terms and the constant with 0, and return its average, now known."""
        if not weights:
            raise Missing("there is nothing to average")
        outer, means, factors = self.outer, tuple(weights), tuple(weights.values())
        outer.show_value(*means)
        outer.show_plain_value(*factors, constant)
        if symbol == ">" and self.index is not None:
            outer.show(node("<=", *measure(self.sample)), 0)
        goal = self.pointwise(weights, constant, symbol)
        self.hold(*means, *(atom for tree in (*factors, constant) for atom in atoms_of(tree)))
        point, scope = self.inner.branch(), outer.branch()
        point.show(goal, effort)
        asked = canonical(premise(outer.known.sorts, means, factors, constant, symbol))
        if self.index is None:
            point.moves[:0] = self.inner.moves
            scope.keep(asked, point)
            scope.show_determined(measure(self.sample), *factors, constant)
        else:
            scope.keep_every(asked, self.index, self.inner, point)
        scope.make("average", means, factors, constant, symbol)
        total = constant if self.index is None or constant is ZERO else node("mul", mass(self.sample), constant)
        result = canonical(node(symbol, combination(outer.known.sorts, factors, list(means), total), ZERO))
        if total is not constant and scope.can_show(node(">=", self.count, ZERO)):
            plain = node(symbol, combination(outer.known.sorts, factors, list(means), self.count * constant), ZERO)
            if closing.is_comparison(scope, plain):
                closing.conclude(scope, plain, [result, node(">=", self.count, ZERO)])
                result = canonical(plain)
        outer.keep(result, scope)
        return result

    def compare(self, left: Expr, symbol: str, right: Expr, effort: int) -> Expr:
        """Show a comparison of two formulas that are linear in the sums or means, and return it."""
        outer, atoms = self.outer, self.outer.atoms
        goal = canonical(node(symbol, left, right))
        if outer.holds(goal):
            return goal
        small, large = (left, right) if symbol in ("<", "<=") else (right, left)
        groups = (atoms.poly(large) - atoms.poly(small)).collect(lambda atom: self.is_alike(atoms.reveal(atom.expr)))
        rest = groups.pop((), None)
        weights = {atoms.reveal(powers[0][0].expr): atoms.reveal(factor.expr) for powers, factor in groups.items()}
        constant = ZERO if rest is None else atoms.reveal(per_term(self, rest).expr)
        scope = self.outer = outer.branch()
        try:
            found = self.average(weights, constant, {"<": ">", "<=": ">="}.get(symbol, symbol), effort)
        finally:
            self.outer = outer
        closing.conclude(scope, goal, [found])
        outer.keep(goal, scope)
        return goal


def per_term(averaging: Averaging, total: Poly) -> Poly:
    """The constant whose sum or mean is the total."""
    if not total or averaging.index is None:
        return total
    if not averaging.is_finite:
        raise Missing("a constant has no endless sum")
    return cancel(Context.of().normal(total.expr / averaging.outer.atoms.hide(averaging.count)))
