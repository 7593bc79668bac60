"""What a comparison with a hidden constant says once the constant is written in. This is trusted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from theorycheck.audit.scope import Scope
from theorycheck.audit.terms import hides_limit, is_asymptotic
from theorycheck.constants.templates import extreme, has_big_o, hides_constant, is_exact
from theorycheck.errors import InputError
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, fresh, node

_SIDES = {"==": (">=", "<="), "~~": (">~", "<~")}


class Constants(NamedTuple):
    """The factors of a lower and of an upper bound, and the bound on each O(1). All are positive."""

    low: Expr = ONE
    high: Expr = ONE
    size: Expr = ONE


class Bound(NamedTuple):
    """One comparison without O(). If its sign is `<~` or `>~`, the `factor` belongs on its right side."""

    left: Expr
    symbol: str
    right: Expr
    factor: Expr = ONE

    @property
    def relation(self) -> Relation:
        """The comparison with the factor written in."""
        right = node("mul", self.factor, self.right) if "~" in self.symbol else self.right
        return Relation((self.left, right), (self.symbol.replace("~", "="),))


def pieces(claim: Relation) -> list[Relation]:
    """The claim or, if it hides constants, each of its comparisons: those have constants of their own."""
    return claim.comparisons() if hides_constant(claim) else [claim]


def bounds(link: Relation, constants: Constants) -> list[Bound]:
    """The one or two bounds that a comparison comes to, the lower one first. None if its O() has no reading."""
    (left, right), (symbol,) = link.sides, link.symbols
    if not hides_constant(link):
        return [Bound(left, symbol, right)]
    if has_big_o(left) and symbol == "==":
        left, right = right, left
    if has_big_o(left) or symbol == "!=":
        return []
    try:
        least, most = extreme(right, constants.size, -1), extreme(right, constants.size, 1)
    except InputError:
        return []
    if not is_exact(link) and _occurrences(right) == 1:
        # The right side is monotone in its one O(), but it is not known in which direction.
        least, most = node("min", least, most), node("max", least, most)
    factors = {">~": constants.low, "<~": constants.high}
    signs = _SIDES.get(symbol, (symbol,))
    return [Bound(left, sign, least if ">" in sign else most, factors.get(sign, ONE)) for sign in signs]


def explicit(piece: Relation, constants: Constants) -> Relation | None:
    """A relation that implies the piece, and is what it says if it `can_be_assumed`."""
    if not hides_constant(piece):
        return piece
    match [bound.relation for bound in bounds(piece, constants)]:
        case [only]:
            return only
        case [lower, upper]:
            return Relation((lower.sides[1], *upper.sides), ("<=", "<="))
    return None


def can_be_assumed(piece: Relation) -> bool:
    """Whether the piece implies its explicit form, for some constants."""
    return is_exact(piece) or sum(map(_occurrences, piece.sides)) == 1


def named_constants(facts: Iterable[Relation], scope: Scope) -> dict[Relation, Constants]:
    """New variables for the constants of each comparison that hides some."""
    taken = {*scope.symbols, *scope.definitions}
    named = {}
    for link in (link for fact in facts for link in fact.comparisons() if hides_constant(link)):
        if link not in named:
            named[link] = Constants(*(fresh(stem, taken) for stem in ("c", "C", "K")))
            taken.update(constant.name for constant in named[link])
    return named


def as_hypotheses(facts: Sequence[Relation], scope: Scope) -> list[Relation]:
    """The facts, with a positive variable for each hidden constant. A comparison that has no reading is left out."""
    hypotheses, named = [], named_constants(facts, scope)
    for fact in facts:
        for piece in fact.comparisons() if is_asymptotic(fact) else [fact]:
            written = explicit(piece, named.get(piece, Constants()))
            if written and not hides_limit(written):
                hypotheses.append(written)
                hypotheses += [Relation((c, ZERO), (">",)) for c in named.get(piece, ()) if c.name in written.free]
    return hypotheses


def _occurrences(tree: Expr) -> int:
    return (tree.op == "O") + sum(map(_occurrences, tree.args))
