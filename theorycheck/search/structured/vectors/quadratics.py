"""Comparisons as quadratic forms in some unknowns, whose coefficients are formulas in the parameters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from theorycheck.kernel.algebra import UNIT, Atom, Monomial, Poly
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.vectors.spans import Span, added
from theorycheck.search.structured.vectors.terms import is_geometric
from theorycheck.syntax.expr import ONE, Expr

# The coefficient of each product of two directions. These are both vectors, or both numbers such as 1.
Quadratic = dict[tuple[Expr, Expr], Poly]
KINKS = ("abs", "min", "max")


class Unknowns:
    """The atoms in which all of some formulas are of degree 2 at most. An inner product has degree 2.

    They are the inner products, lengths and values of functions as far as possible, and whatever is only added to them.
    The `given` atoms are parameters in any case.
    """

    def __init__(self, span: Span, polys: Sequence[Poly], given: Iterable[Atom] = ()) -> None:
        self.span = span
        products = list(dict.fromkeys(powers for poly in polys for powers in poly.terms))
        atoms = list(dict.fromkeys(atom for powers in products for atom, _ in powers))
        geometric = [atom for atom in atoms if atom.op in ("var", *KINKS) and self._is_geometric(atom)]
        fixed = {atom for powers in products for atom, power in powers if power not in (1, 2)}.union(given)
        nested = {name for atom in atoms if atom.op != "var" and atom not in geometric for name in atom.expr.free}
        fixed |= {atom for atom in atoms if atom.expr.name in nested}
        self.atoms = set(geometric) - fixed
        squared = {atom for powers in products for atom, power in powers if power == 2}
        slopes = {atom for atom in self.atoms - squared if self.meaning(atom).op == "grad"}
        self.atoms -= {atom for powers in products if self.degree(powers) > 1 for atom, _ in powers if atom in slopes}
        for powers in products:
            while self.degree(powers) > 2:
                own = [(atom, power) for atom, power in powers if atom in self.atoms]
                self.atoms.remove(min(own, key=lambda item: (*self._worth(item[0]), -item[1]))[0])
        fixed |= {atom for powers in products if self.degree(powers) for atom, _ in powers}
        for powers in products:
            loose = [(atom, power) for atom, power in powers if atom not in fixed]
            fixed |= {atom for atom, power in loose if power > 1 or len(loose) > 1}
        self.atoms |= {atom for atom in atoms if atom not in fixed and atom not in geometric and atom.op == "var"}
        self.parameters = [atom for atom in atoms if atom not in self.atoms]

    def meaning(self, atom: Atom) -> Expr:
        """The atom as the claim would write it."""
        return self.span.atoms.reveal(atom.expr)

    def _is_geometric(self, atom: Atom) -> bool:
        return any(map(is_geometric, atoms_of(self.meaning(atom))))

    def _worth(self, atom: Atom) -> tuple[int, bool]:
        """A derivative is the first to serve as a parameter, and an inner product the last."""
        return len(self._directions(atom)), self.meaning(atom).op != "grad"

    @property
    def promoted(self) -> set[Atom]:
        """The inner products, lengths and values that serve as parameters."""
        return set(filter(self._is_geometric, self.parameters))

    def is_unknown(self, atom: Atom) -> bool:
        """Whether the atom is no parameter. Inner products and lengths that come later are unknown."""
        return atom in self.atoms or (atom not in self.parameters and atom.op == "var" and self._is_geometric(atom))

    def degree(self, powers: Monomial) -> int:
        """The degree of a product of the atoms that were given."""
        return sum(len(self._directions(atom)) * int(power) for atom, power in powers if atom in self.atoms)

    def _directions(self, atom: Atom) -> tuple[Expr, ...]:
        tree = self.meaning(atom)
        return tree.args if tree.op == "dot" else (tree,)

    def quadratic(self, poly: Poly) -> Quadratic | None:
        """The formula as a quadratic form, if it is one."""
        found = {}
        for powers, scale in poly.collect(self.is_unknown).items():
            if any(power not in (1, 2) for _, power in powers):
                return None
            directions = [each for atom, power in powers for each in self._directions(atom) * int(power)]
            if len(directions) > 2:
                return None
            first, second = (*directions, ONE, ONE)[:2]
            found[first, second] = scale
        return found

    def links(self) -> Iterable[Quadratic]:
        """Forms that are 0, since an inner product that serves as a parameter is still one."""
        for atom in self.parameters:
            if (tree := self.meaning(atom)).op == "dot":
                yield added((UNIT, {(tree.args[0], tree.args[1]): UNIT}), (-atom.poly, {(ONE, ONE): UNIT}))


def choices(span: Span, goal: Poly, facts: Sequence[Poly]) -> Iterator[Unknowns]:
    """Ways to tell unknowns from parameters, with the fewest parameters first."""
    own, every = Unknowns(span, [goal]), Unknowns(span, [goal, *facts])
    if every.promoted != own.promoted:
        yield Unknowns(span, [goal, *(fact for fact in facts if Unknowns(span, [goal, fact]).promoted == own.promoted)])
    yield every
    # A number that the goal multiplies by an unknown may be needed in the weights.
    products = [
        [atom for atom, _ in powers if atom in every.atoms] for powers in goal.terms if every.degree(powers) > 1
    ]
    if given := {atom for atoms in products for atom in atoms if every.meaning(atom).op not in ("dot", "norm")}:
        yield Unknowns(span, [goal, *facts], given)
