"""The values of a claim's sides at its witness, for the reader who checks it by hand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from theorycheck import parallel
from theorycheck.kernel.finite_models import Model
from theorycheck.kernel.numerics.digits import guaranteed
from theorycheck.kernel.numerics.points import Undefined, sign
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, infinity, node
from theorycheck.syntax.traversal import substitute, subtrees

SECONDS = 5
MOST_BITS = 2000
DIGITS = (6, 9, 12, 20)


@dataclass(frozen=True)
class Sides:
    """The link that fails at the witness, and its rounded sides. `gap` is left minus right, if they look alike."""

    link: Relation
    left: str
    right: str
    gap: str | None = None


def sides_of(result: Result) -> Sides | Expr | None:
    """The failing link of a refuted claim, or the subterm without a value of an undefined one, if found in time."""
    if result.witness is None:
        return None
    find = failing_link if result.verdict == "refuted" else undefined_part
    statement = result.claim.statement
    if not statement.is_scalar:
        statement = Model(result.witness).relation(statement)
    [found] = parallel.attempt(partial(find, statement), [result.witness], seconds=SECONDS)
    return None if isinstance(found, parallel.Stopped) else found


def failing_link(statement: Relation, witness: Mapping[str, Expr]) -> Sides | None:
    """The first link that is false at the witness."""
    links = [Relation((left, right), (symbol,)) for left, symbol, right in statement.links()]
    for link in links:
        there = link.substitute(witness)
        [fact] = there.facts()
        if len(links) == 1 or not sign(fact.expr, {}, MOST_BITS) & fact.signs:
            for digits in DIGITS:
                left, right = (_decimal(side, digits) for side in there.sides)
                if left != right:
                    return Sides(link, left, right)
            gap = _decimal(node("add", there.sides[0], node("neg", there.sides[1])), 3)
            return Sides(link, left, right, gap)
    return None


def undefined_part(statement: Relation, witness: Mapping[str, Expr]) -> Expr | None:
    """An innermost subterm that has no real value at the witness."""
    for tree in (tree for side in statement.sides for tree in subtrees(side) if tree.free <= witness.keys()):
        try:
            sign(substitute(tree, witness), {}, 200)
        except Undefined:
            return tree
    return None


def _decimal(number: Expr, digits: int) -> str:
    if infinity(number):
        return str(number)
    found = guaranteed(number, {}, digits, patience=0.2)
    if found.significant and found.value:
        return found.value
    return f"between {found.lower} and {found.upper}" if found.lower else "not computed"
