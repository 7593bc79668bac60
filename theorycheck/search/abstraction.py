"""A claim with new variables in place of some of its parts. The result is more general, and about real variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from theorycheck.kernel.finite_models.values import evaluated
from theorycheck.kernel.goals import Rejected
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, fresh, node, number, var
from theorycheck.syntax.operators import BINDERS, is_unknown, unknown_name
from theorycheck.syntax.traversal import applications, subtrees


def unknown_parts(relations: Iterable[Relation]) -> list[Expr]:
    """The largest parts that the scalar rules cannot look into: applications, and binders with one inside."""

    def visit(tree: Expr) -> Iterator[Expr]:
        if tree.is_scalar:
            return
        if is_unknown(tree.op) or tree.op in BINDERS:
            yield tree
        else:
            for arg in tree.args:
                yield from visit(arg)

    return list(dict.fromkeys(part for relation in relations for side in relation.sides for part in visit(side)))


def abstraction(
    claim: Claim, parts: Iterable[Expr] = (), is_whole: Callable[[Expr], bool] = lambda _: False
) -> tuple[Claim, dict[str, Expr]]:
    """The scalar claim, and what each of its variables stands for. The claim's `conditions` are left out."""
    relations = (claim.statement, *claim.given)
    taken = {part.name for tree in claim.trees for part in subtrees(tree)}
    names: dict[Expr, Expr] = {}
    for part in dict.fromkeys((*parts, *unknown_parts(relations))):
        names[part] = fresh(unknown_name(part.op) if is_unknown(part.op) else "h", taken)
        taken.add(names[part].name)
    statement, *given = (relation.replace_parts(names) for relation in relations)
    scalar = Claim(statement, tuple(dict.fromkeys(given)))
    meanings = {variable.name: part for part, variable in names.items()}
    values = {name: meanings.get(name) or var(name) for name in scalar.variables}
    integers = frozenset(name for name, value in values.items() if name in claim.integers or is_whole(value))
    return Claim(scalar.statement, scalar.given, integers), values


def connected(names: Iterable[str], relations: Sequence[Relation]) -> list[Relation]:
    """The relations that are tied to the names through shared variables."""
    reach = set(names)
    while True:
        tied = [relation for relation in relations if relation.free & reach]
        if all(relation.free <= reach for relation in tied):
            return tied
        reach.update(*(relation.free for relation in tied))


def concrete(point: Mapping[str, Expr], values: Mapping[str, Expr]) -> dict[str, Expr]:
    """A point of the original claim, from one of its abstraction. The kernel has yet to confirm it.

    Where two applications turn out to have equal arguments, the first one's value is kept.
    """
    found = {value.name: point[name] for name, value in values.items() if value.op == "var"}
    applied = {value: point[name] for name, value in values.items() if is_unknown(value.op)}
    for tree in applied:
        for name in tree.free:
            found.setdefault(name, number(1))
    for tree in sorted({part for tree in applied for part in applications(tree)}, key=lambda tree: tree.key):
        with suppress(Rejected):
            found.setdefault(
                str(node(tree.op, *(evaluated(arg, found) for arg in tree.args))), applied.get(tree, number(1))
            )
    return found
