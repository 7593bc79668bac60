"""The parts of a formula that algebra does not look into, and the variables that stand for them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.context import Context
from theorycheck.syntax.claim import SIGNS, SYMBOLS, Relation
from theorycheck.syntax.expr import Expr, fresh, node, var
from theorycheck.syntax.operators import BINDERS, SCALAR
from theorycheck.syntax.traversal import substitute

AVERAGED = ("Sum", "Expect")
CONNECTIVES = (*SIGNS, "and", "or", "not")


def is_atom(tree: Expr) -> bool:
    """Whether it is a sum, or anything else that is no function of real numbers."""
    return tree.op == "Sum" or (not tree.is_scalar and (tree.op in BINDERS or tree.op not in SCALAR))


@lru_cache(maxsize=1 << 14)
def atoms_of(tree: Expr) -> tuple[Expr, ...]:
    """The largest atoms of a formula, or of the formulas that a condition compares."""
    if is_atom(tree) and tree.op not in CONNECTIVES:
        return (tree,)
    return () if tree.op in BINDERS else tuple(dict.fromkeys(atom for arg in tree.args for atom in atoms_of(arg)))


class Statement(NamedTuple):
    """A comparison of numbers: the signs of `left - right`, with variables for the atoms in `hidden` and `poly`."""

    left: Expr
    right: Expr
    signs: int
    hidden: Relation
    poly: Poly

    @property
    def condition(self) -> Expr:
        """The comparison as a tree."""
        return node(SYMBOLS[self.signs], self.left, self.right)

    @property
    def atoms(self) -> tuple[Expr, ...]:
        """The atoms of both sides."""
        return atoms_of(self.condition)


class Atoms:
    """One variable for each atom that a search meets."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._hidden: dict[Expr, Expr] = {}
        self._statements: dict[tuple[Expr, Expr, int], Statement] = {}
        self.meanings: dict[str, Expr] = {}

    def hide(self, tree: Expr) -> Expr:
        """The formula about real variables, with a variable for each atom."""
        if tree not in self._hidden:
            self._hidden[tree] = self._variable(tree) if is_atom(tree) else self._rebuilt(tree)
        return self._hidden[tree]

    def _rebuilt(self, tree: Expr) -> Expr:
        return node(tree.op, *map(self.hide, tree.args)) if atoms_of(tree) else tree

    def _variable(self, atom: Expr) -> Expr:
        variable = fresh(f"h{len(self.meanings)}x", self._taken)
        self.meanings[variable.name] = atom
        return variable

    def reveal(self, tree: Expr) -> Expr:
        """The formula with its atoms back."""
        return substitute(tree, self.meanings)

    def meaning(self, name: str) -> Expr:
        """What a variable stands for."""
        return self.meanings.get(name) or var(name)

    def poly(self, tree: Expr) -> Poly:
        """The normal form, with nothing known of the variables."""
        return Context.of().normal(self.hide(tree))

    def statement(self, left: Expr, right: Expr, signs: int) -> Statement:
        """The comparison."""
        key = left, right, signs
        if key not in self._statements:
            hidden = Relation((self.hide(left), self.hide(right)), (SYMBOLS[signs],))
            self._statements[key] = Statement(*key, hidden, self.poly(left) - self.poly(right))
        return self._statements[key]
