"""Sufficient tests that an expression is defined, continuous or smooth on a whole box of variables."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from theorycheck.kernel.numerics.derivatives import NoDerivative, expand_diff
from theorycheck.kernel.numerics.functions import FUNCTIONS, KNOWN_BINDERS, POLYNOMIAL, Cases, smooth_in
from theorycheck.kernel.numerics.reals import is_known
from theorycheck.syntax.expr import Expr, infinity
from theorycheck.syntax.traversal import surface

if TYPE_CHECKING:
    from theorycheck.kernel.numerics.evaluators import Enclosures


@lru_cache(maxsize=1 << 12)
def _conditions(expr: Expr, name: str) -> tuple[tuple[Expr, Cases], ...]:
    """What each node needs, to be smooth in the variable if it depends on it and defined if not."""
    conditions = []
    for tree in surface(expr):
        cases: Cases = [[]] if tree.op in POLYNOMIAL else []
        if tree.op in FUNCTIONS:
            cases = smooth_in(tree, name) if name in tree.free else FUNCTIONS[tree.op].domain(*tree.args)
        if cases != [[]]:
            conditions.append((tree, cases))
    return tuple(conditions)


def holds(cases: Cases, values: Enclosures) -> bool:
    """Whether one case holds on the whole box, given that its expressions are defined there."""
    return any(all(not values[fact.expr].signs & ~fact.signs for fact in case) for case in cases)


def is_defined(expr: Expr, values: Enclosures) -> bool:
    """True only if it has a value at every point of the box."""
    return is_smooth(expr, "", values)


def is_smooth(expr: Expr, name: str, values: Enclosures) -> bool:
    """True only if it has a value at every point of the box, and `derivative` in that variable is right there.

    At the boundary of the box the derivative may be one-sided.
    """
    return all(
        _binder_is_smooth(tree, name, values) if tree.op in KNOWN_BINDERS else holds(cases, values)
        for tree, cases in _conditions(expr, name)
    )


def _is_continuous(expr: Expr, name: str, values: Enclosures) -> bool:
    def is_continuous_node(tree: Expr) -> bool:
        if tree.op not in FUNCTIONS:
            return tree.op not in KNOWN_BINDERS or is_smooth(tree, name, values)
        row = FUNCTIONS[tree.op]
        moves_freely = zip(tree.args, row.partials(*tree.args), strict=True)
        if any(partial is None and name in arg.free for arg, partial in moves_freely):
            return False
        return holds(row.continuous(*tree.args), values)

    moving = (tree for tree in surface(expr) if name in tree.free)
    return is_defined(expr, values) and all(map(is_continuous_node, moving))


def _binder_is_smooth(tree: Expr, name: str, values: Enclosures) -> bool:
    body, bound, *ends = tree.args
    if name not in tree.free and tree.op != "diff":
        return is_known(values.on_balls(tree))
    if not all(is_smooth(end, name, values) for end in ends if not infinity(end)):
        return False
    inner, in_body = values.inside(tree), name in body.free - bound.free
    if in_body and not is_smooth(body, name, inner):
        return False
    if tree.op == "diff":
        try:
            return is_smooth(body, bound.name, inner) and is_smooth(expand_diff(tree), name, values)
        except NoDerivative:
            return False
    if any(map(infinity, ends)):
        return False
    if tree.op == "Sum":
        return all(name not in end.free and values[end].only is not None for end in ends) and is_known(
            values.on_balls(tree)
        )
    return _is_continuous(body, bound.name, inner)
