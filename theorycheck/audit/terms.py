"""What can be told about formulas from their shape alone. Where the shape does not tell, the kernel is asked."""

from collections.abc import Iterable, Iterator

from theorycheck.kernel.deduction import Known
from theorycheck.search.assembling import as_distance
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.traversal import subtrees


def is_integer(tree: Expr, integers: frozenset[str]) -> bool:
    """Whether the formula is an integer wherever it has a value."""
    return Known(integers).assuming(_exists(tree)).is_whole(tree)


def existence(values: Iterable[Expr], known: Iterable[Relation]) -> list[Relation]:
    """Relations that say that each value exists, unless it plainly does wherever the known relations hold."""
    sure = Known(frozenset()).assuming(*(_exists(side) for relation in known for side in relation.sides))
    return [_exists(value) for value in dict.fromkeys(values) if not sure.has_value(value)]


def _exists(tree: Expr) -> Relation:
    return Relation((tree, tree), ("==",))


def is_whole(tree: Expr) -> Relation:
    """The relation that says that the formula is an integer."""
    return Relation((node("floor", tree), tree), ("==",))


def as_goals(relations: Iterable[Relation]) -> Iterator[Relation]:
    """The relations as a claim can state them, which is without !=."""
    for relation in relations:
        for part in relation.comparisons() if "!=" in relation.symbols else [relation]:
            yield as_distance(part) if "!=" in part.symbols else part


def variables(relations: Iterable[Relation]) -> frozenset[str]:
    """The names that are free in any of the relations."""
    return frozenset().union(*(relation.free for relation in relations))


def names_in(relations: Iterable[Relation]) -> set[str]:
    """The names of all variables and functions in the relations, bound or free."""
    return {part.name or part.op for relation in relations for side in relation.sides for part in subtrees(side)}
