"""One spelling for trees that differ only in bound names, in how an index is added up, or in `Prob` for `Expect`."""

from functools import lru_cache

from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.context import Context
from theorycheck.syntax.expr import Expr, fresh, node
from theorycheck.syntax.operators import BINDERS, INDEX, ITSELF, unknown_name
from theorycheck.syntax.traversal import applications, substitute, subtrees


@lru_cache(maxsize=1 << 15)
def names_in(tree: Expr) -> frozenset[str]:
    """The free variables, and the unknown sequences and functions."""
    return tree.free.union(unknown_name(part.op) for part in applications(tree))


@lru_cache(maxsize=1 << 15)
def canonical(tree: Expr) -> Expr:
    """A tree that has the same value as this one, and has it in the same models. A plain formula stays as it is."""
    if tree.is_scalar and all(part.op != "Sum" for part in subtrees(tree)):
        return tree
    if tree.op in BINDERS:
        body, bound, *ends = tree.args
        index = fresh("i", names_in(tree))
        return node(tree.op, canonical(substitute(body, {bound.name: index})), index, *map(place, ends))
    if tree.op == "Prob":
        return canonical(node("Expect", node("Ind", tree.args[0]), *tree.args[1:]))
    return node(tree.op, *map(place if tree.op.endswith((INDEX, ITSELF)) else canonical, tree.args))


def place(tree: Expr) -> Expr:
    """An index or an end in its one spelling. A polynomial has a value everywhere, and so has its normal form."""
    if not all(part.op in ("var", "num", "add", "neg", "mul") for part in subtrees(tree)):
        return canonical(tree)
    try:
        return Context.of().normal(tree).expr
    except TooLarge:
        return tree
