"""The values of a claim's sides at its witness, for the reader who checks it by hand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from theorycheck import parallel
from theorycheck.kernel.finite_models.hypotheses import Hypotheses
from theorycheck.kernel.finite_models.numbers import Value
from theorycheck.kernel.finite_models.values import Model
from theorycheck.kernel.numerics.digits import guaranteed
from theorycheck.kernel.numerics.points import Undefined, sign
from theorycheck.search.result import Result
from theorycheck.syntax.claim import SIGNS, Claim, Relation
from theorycheck.syntax.expr import ZERO, Expr, infinity, node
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
    outcome: int | None = None  # Counted from 1, if the link is random.


def sides_of(result: Result) -> Sides | Expr | None:
    """The failing link of a refuted claim, or the subterm without a value of an undefined one, if found in time."""
    if result.witness is None or result.claim.is_asymptotic:
        return None
    find = failing_link if result.verdict == "refuted" else undefined_part
    job = partial(find, result.claim.statement) if result.claim.is_scalar else partial(in_model, result.claim)
    [found] = parallel.attempt(job, [result.witness], seconds=SECONDS)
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


class _Watching(Model):
    """Remembers the first part that has no value."""

    culprit: Expr | None = None

    def value(self, tree: Expr, w: int) -> Value:
        found = super().value(tree, w)
        if self.lacks_value and self.culprit is None:
            self.culprit = tree
        return found


def in_model(claim: Claim, witness: Mapping[str, Expr]) -> Sides | Expr | None:
    """The same for a structured claim. A condition is followed down to a comparison that alone makes it false."""
    model, condition = _Watching(claim, witness), claim.statement.condition
    list(Hypotheses(model).on_values())  # The first reading of a point gives its entry a name.
    column = model.column(condition)
    if model.culprit is not None:
        return model.culprit
    w = column.index((ZERO,))
    while condition.op in ("and", "All"):
        parts = condition.args if condition.op == "and" else model.terms(condition, w)
        condition = next(part for part in parts if model.number(part, w) is ZERO)
    if condition.op not in SIGNS or not condition.free.isdisjoint(model.ranges):
        return None
    link, outcome = Relation(condition.args, (condition.op,)), w + 1 if claim.sorts.is_random(condition) else None
    left, right = (model.side(side, w) for side in link.sides)
    if len(left + right) > 2 or all(x.rational is not None and len(str(x)) <= max(DIGITS) for x in left + right):
        texts = (str(x[0]) if len(x) == 1 else f"({', '.join(map(str, x))})" for x in (left, right))
        return Sides(link, next(texts), next(texts), None, outcome)
    found = failing_link(Relation(left + right, link.symbols), {})
    return found and replace(found, link=link, outcome=outcome)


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
