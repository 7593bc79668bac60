"""Which members of a family a formula is a function of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from theorycheck.kernel.deduction import Known, in_range, is_mean
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.spelling import canonical, names_in, place
from theorycheck.syntax.expr import ZERO, Expr, fresh, node
from theorycheck.syntax.operators import BINDERS, INDEX, Trait, operator, unknown_name
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.traversal import applications, substitute

TRUE = node("==", ZERO, ZERO)
_GROUPS = ("Family", "joint")


class Place(NamedTuple):
    """Where in a family something stands, if the bounds hold: in which argument, and at which indices of its ranges."""

    position: int
    indices: tuple[Expr, ...]
    bounds: tuple[Expr, ...]


class Reading(NamedTuple):
    """A part of a formula that stands in the family at any of the places. It lies within the binders of `scope`."""

    places: list[Place]
    scope: tuple[Expr, ...]

    @property
    def condition(self) -> Expr:
        """What puts it in the family."""
        stated = {bound.condition for binder in self.scope for bound in in_range(binder, binder.args[1])}
        cases = [joined("and", (bound for bound in each.bounds if bound not in stated)) for each in self.places]
        return TRUE if TRUE in cases else throughout(joined("or", cases), self.scope)


def joined(word: str, conditions: Iterable[Expr]) -> Expr:
    """The conditions under `and`, or at least one under `or`."""
    parts = list(dict.fromkeys(each for each in conditions if word == "or" or each is not TRUE))
    return node(word, *parts) if len(parts) > 1 else parts[0] if parts else TRUE


def throughout(condition: Expr, scope: tuple[Expr, ...]) -> Expr:
    """The condition at all values of those indices of the scope that it holds."""
    for binder in reversed(scope):
        if binder.args[1].name in condition.free:
            condition = node("All", condition, *binder.args[1:])
    return canonical(condition)


def is_drawn(sorts: Sorts, tree: Expr) -> bool:
    """Whether the tree is a random variable or an event, or a term of a sequence of them."""
    name = unknown_name(tree.op) if tree.op.endswith(INDEX) else tree.name
    return name in sorts.random or name in sorts.events


class Reader:
    """Finds the parts of formulas in one family. Each binder that it enters gets an index with a new name."""

    def __init__(self, known: Known, family: tuple[Expr, ...]) -> None:
        self.known, self.family = known.assuming(), family
        self.known.names = known.names.union(*map(names_in, family))

    def entered(self, binder: Expr) -> Expr:
        """The binder with a new index, which is an integer unless it is that of an integral or a derivative."""
        body, old, *ends = binder.args
        index = fresh("j", self.known.names | names_in(binder))
        self.known.names |= index.free
        if Trait.INDEXED in operator(binder.op).traits:
            self.known.integers |= index.free
        return node(binder.op, canonical(substitute(body, {old.name: index})), index, *ends)

    def readings(self, tree: Expr, scope: tuple[Expr, ...] = ()) -> Iterator[Reading]:
        """Parts that the tree is a function of. Raises `Rejected` if it has a random part that is in no member."""
        if not self.known.sorts.is_random(tree):
            return
        self.known.names |= names_in(tree)
        parts = tree.args[1:] if is_mean(tree) else tree.args
        if places := self.places(tree, scope):
            yield Reading(places, scope)
            return
        if is_drawn(self.known.sorts, tree):
            raise Rejected(f"{tree} is in no member of the family")
        if tree.op in BINDERS:
            binder, parts = self.entered(tree), tree.args[2:]
            is_indexed = Trait.INDEXED in operator(tree.op).traits
            yield from self.readings(binder.args[0], (*scope, binder) if is_indexed else scope)
        for part in parts:
            yield from self.readings(part, scope)

    def places(self, tree: Expr, scope: tuple[Expr, ...] = ()) -> list[Place]:
        """Where the tree is a member, or a part of a joint one."""
        members = enumerate(() if tree.op in _GROUPS else self.family)
        return [Place(position, *each) for position, member in members for each in self._within(member, tree, scope)]

    def _within(
        self, member: Expr, tree: Expr, scope: tuple[Expr, ...]
    ) -> Iterator[tuple[tuple[Expr, ...], tuple[Expr, ...]]]:
        if member is tree or (member.op == "Ind" and member.args[0] is tree):
            yield (), ()
        elif member.op == "joint":
            yield from (((), bounds) for part in member.args for _, bounds in self._within(part, tree, scope))
        elif member.op == "Family":
            for index in dict.fromkeys(_indices(member, tree) or (binder.args[1] for binder in scope)):
                if self.known.is_whole(index) and not self.known.sorts.is_random(index):
                    own = tuple(bound.condition for bound in in_range(member, index))
                    for indices, bounds in self._within(self.known.term(member, index), tree, scope):
                        yield (index, *indices), (*own, *bounds)


def _indices(family: Expr, tree: Expr) -> list[Expr]:
    """Guesses at an index where the family's term holds the tree."""
    body, bound = family.args[:2]
    pairs = [(own, other) for own in applications(body) for other in applications(tree) if own.op == other.op]
    slots = [(place(a - bound), b) for own, other in pairs for a, b in zip(own.args, other.args, strict=False)]
    return [place(index - offset) for offset, index in slots if bound.name not in offset.free]


def determination(known: Known, tree: Expr, family: tuple[Expr, ...]) -> Expr | None:
    """A fixed condition on indices under which the tree is a function of the family's members, if there is one."""
    if not known.sorts.is_random(tree):
        return TRUE
    if not family:
        return None
    try:
        condition = joined("and", (reading.condition for reading in Reader(known, family).readings(tree)))
    except Rejected:
        return None
    return None if known.sorts.is_random(condition) else condition


def is_determined(known: Known, tree: Expr, family: tuple[Expr, ...]) -> bool:
    """Whether the tree is known to be a function of the family's members."""
    condition = determination(known, tree, family)
    return condition is not None and known.is_true(condition)


def redrawn(sorts: Sorts, tree: Expr, values: dict[Expr, Expr]) -> Expr:
    """The same function of other random values. A mean is fixed and stays, and a conditional one is refused."""
    if tree in values or not sorts.is_random(tree):
        return values.get(tree, tree)
    if is_mean(tree):
        raise Rejected(f"{tree} is no explicit function")
    if tree.op not in BINDERS:
        return node(tree.op, *(redrawn(sorts, part, values) for part in tree.args)) if tree.args else tree
    body, old, *ends = tree.args
    index = fresh("j", names_in(tree).union(sorts.random, sorts.events, *map(names_in, (*values, *values.values()))))
    body = redrawn(sorts, canonical(substitute(body, {old.name: index})), values)
    return node(tree.op, body, index, *(redrawn(sorts, end, values) for end in ends))
