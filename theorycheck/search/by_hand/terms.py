"""Sums taken apart and put together, with their terms as they are written."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import mul, neg, truediv

from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.traversal import rebuild

_OPERATIONS: dict[str, Callable[..., Expr]] = {
    "add": lambda *terms: added(terms),
    "neg": neg,
    "mul": mul,
    "div": truediv,
    "pow": pow,
}


def terms_of(tree: Expr) -> list[Expr]:
    """The terms of a sum, with inner sums opened and each minus sign in front."""
    if tree.op == "neg":
        return [-term if term.op == "neg" or term is ZERO else node("neg", term) for term in terms_of(tree.args[0])]
    if tree.op in ("mul", "div") and len(first := terms_of(tree.args[0])) == 1 and first[0].op == "neg":
        return [node("neg", node(tree.op, first[0].args[0], tree.args[1]))]
    return [term for part in tree.args for term in terms_of(part)] if tree.op == "add" else [tree]


def added(terms: Iterable[Expr]) -> Expr:
    """The sum of the terms in their order, but for a positive one that is brought to the front."""
    kept = [term for term in terms if term is not ZERO]
    if not kept:
        return ZERO
    kept.insert(0, kept.pop(next((index for index, term in enumerate(kept) if term.op != "neg"), 0)))
    return node("add", *kept) if len(kept) > 1 else kept[0]


def difference(left: Expr, right: Expr) -> Expr:
    """left - right, with each side's terms as they are written."""
    return added([*terms_of(left), *terms_of(node("neg", right))])


def sides_of(tree: Expr) -> tuple[Expr, Expr]:
    """The terms that a sum adds, and those that it takes away."""
    terms = terms_of(tree)
    return added(term for term in terms if term.op != "neg"), added(term.args[0] for term in terms if term.op == "neg")


def without_idle_parts(tree: Expr) -> Expr:
    """The formula without factors 1, terms 0 and the like."""
    return rebuild(tree, folded)


def folded(tree: Expr) -> Expr:
    """The same for its top alone."""
    return _OPERATIONS[tree.op](*tree.args) if tree.op in _OPERATIONS else tree
