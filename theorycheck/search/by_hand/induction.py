"""Induction by ratios, for a claim about one integer that has factorials in it."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.search.by_hand.tidying import tidy
from theorycheck.syntax.claim import NONZERO, POSITIVE, SIGNS, Claim, Fact, Relation
from theorycheck.syntax.expr import Expr, infinity, node, number, var
from theorycheck.syntax.traversal import substitute, subtrees

_FACTORIALS = ("factorial", "binomial", "gamma", "loggamma")


class Induction(NamedTuple):
    """The claim at n = `start` is `base`. From there on its sides are positive, and `step` compares their ratios."""

    n: Expr
    start: Expr
    base: Relation
    step: Claim


def _has_factorial(*trees: Expr) -> bool:
    return any(part.op in _FACTORIALS for tree in trees for part in subtrees(tree))


def _ratio(side: Expr, n: Expr, context: Context) -> Expr | None:
    """What a positive side is multiplied by when n grows by 1, if that has no factorial."""
    following = substitute(side, {n.name: n + 1})
    if not all(context.is_defined(tree) and context.holds(Fact(tree, POSITIVE)) for tree in (side, following)):
        return None
    scale, powers = factor(context.normal(node("div", following, side)))
    # The first pass brings the powers back, and the second joins them.
    ratio = tidy(tidy(monomial_expr(powers, scale), context), context)
    return ratio if not _has_factorial(ratio) and context.equal(node("mul", ratio, side), following) else None


def induction(claim: Claim) -> Induction | None:
    """For an inequality of one link. The kernel has checked all but the step."""
    sides, [symbol] = claim.statement.sides, claim.statement.symbols
    is_inequality = SIGNS[symbol] & NONZERO not in (0, NONZERO) and not any(map(infinity, sides))
    if (
        len(claim.variables) != 1
        or {*claim.variables} != claim.integers
        or not (is_inequality and _has_factorial(*sides))
    ):
        return None
    n = var(claim.variables[0])
    low = Context.of(claim.hypotheses(), claim.integers).ranges.box(n.free)[n].rational_ends()[0]
    if low is None:
        return None
    start, closed = number(low.ceil()), Context.of()
    onwards = Relation((n, start), (">=",))
    context = Context.of(onwards.facts(), claim.integers)
    ratios = tuple(ratio for side in sides if (ratio := _ratio(side, n, context)) is not None)
    base = Relation(tuple(tidy(substitute(side, {n.name: start}), closed) for side in sides), (symbol,))
    if len(ratios) < 2 or not closed.holds(base.facts()[0]):
        return None
    return Induction(n, start, base, replace(claim, statement=Relation(ratios, (symbol[0] + "=",)), given=(onwards,)))
