"""What must hold where a definition is used, since the text gives its formula only on a range."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from theorycheck.places import Place
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.traversal import substitute, subtrees


@dataclass(frozen=True)
class Requirement:
    """The formula for `subject` at `place` holds if `relation` does. With none, the range could not be read."""

    subject: str
    place: Place
    relation: Relation | None = None

    @property
    def names(self) -> frozenset[str]:
        """The variables that it speaks of."""
        return self.relation.free if self.relation else frozenset()

    def at(self, values: Mapping[str, Expr]) -> Requirement:
        """The requirement for these arguments."""
        if self.relation is None:
            return self
        sides = tuple(substitute(side, values) for side in self.relation.sides)
        return replace(self, relation=Relation(sides, self.relation.symbols))

    def for_derivative(self) -> Requirement:
        """A formula that holds only at single points says nothing of the slope."""
        return replace(self, relation=None) if self.relation and "==" in self.relation.symbols else self


def throughout(requirements: Iterable[Requirement], index: str, trees: Sequence[Expr]) -> list[Requirement]:
    """What makes the requirements hold for each value that the sums and integrals in the trees give to `index`."""
    parts = (part for tree in trees for part in subtrees(tree) if part.op in ("Sum", "Integral"))
    binders = [part for part in parts if part.args[1] is var(index)]
    found = []
    for requirement in requirements:
        if requirement.relation is None or index not in requirement.names:
            found.append(requirement)
        elif binders and (end := _tightest_end(requirement.relation, index)) is not None:
            found += [requirement.at({index: value}) for binder in binders for value in _ends(binder, end)]
        else:
            found.append(replace(requirement, relation=None))
    return found


def _ends(binder: Expr, end: int) -> Sequence[Expr]:
    """An integral may also run downwards."""
    ends = binder.args[2:]
    return [ends[end]] if binder.op == "Sum" else ends


def _tightest_end(relation: Relation, index: str) -> int | None:
    """0 for a lower bound on the index or a shift of it, 1 for an upper bound, and None for any other relation."""
    if relation.symbols[0][0] not in "<>":
        return None
    terms = [side.args if side.op == "add" else (side,) for side in relation.sides]
    if [term for side in terms for term in side if index in term.free] != [var(index)]:
        return None
    return int((var(index) in terms[0]) == (relation.symbols[0][0] == "<"))
