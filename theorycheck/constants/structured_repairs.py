"""The nearest true claims to a refuted structured one: a sign among the hypotheses, or a factor. Each is proved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from theorycheck.constants.clock import Clock, Decider
from theorycheck.constants.decimals import is_beyond
from theorycheck.constants.question import LARGEST, SMALLEST, Question
from theorycheck.constants.repairs import Repair
from theorycheck.constants.trials import by_trials
from theorycheck.kernel.verdicts import refute
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim, Relation, as_relation
from theorycheck.syntax.expr import ZERO, Expr, fresh, node, var
from theorycheck.syntax.operators import INDEX, OPERATORS, Sort, Trait
from theorycheck.syntax.traversal import subtrees

_SIGN_SHARE, _SIGNS_SHARE, _FACTOR_DIGITS = 0.3, 0.4, 2


def structured_repairs(refuted: Result, seconds: float, decide: Decider) -> list[Repair]:
    """At most one of each kind, as found in the time."""
    clock = Clock(seconds)
    return [*_by_sign(refuted, Clock(clock.share(_SIGNS_SHARE)), decide), *_by_factor(refuted.claim, clock, decide)]


def _signs(claim: Claim) -> Iterator[Expr]:
    """That a variable, or a sequence over a range in which it is used, is not negative; or is positive."""
    for symbol in (">=", ">"):
        for x in map(var, claim.variables):
            if claim.sorts.of(x) is Sort.NUMBER:
                yield node(symbol, x, ZERO)
        for part in (part for tree in claim.trees for part in subtrees(tree)):
            if part.op in OPERATORS and Trait.INDEXED in OPERATORS[part.op].traits:
                terms = (term for term in subtrees(part.args[0]) if term.op.endswith(INDEX) and term.free)
                for term in terms:
                    if term.free <= part.args[1].free and claim.sorts.of(term) is Sort.NUMBER:
                        yield node("All", node(symbol, term, ZERO), *part.args[1:])


def _by_sign(refuted: Result, clock: Clock, decide: Decider) -> Iterator[Repair]:
    claim = refuted.claim
    for sign in dict.fromkeys(_signs(claim)):
        change = as_relation(sign)
        if sign.op == "All":
            mended = replace(claim, conditions=(*claim.conditions, sign))
        else:
            mended = replace(claim, given=(*claim.given, change))
        is_idle = change.condition is claim.statement.condition or not sign.free <= set(claim.variables)
        if clock.is_over or is_idle or refute(mended, refuted.witness or {}):
            continue
        if (result := clock.decide(mended, _SIGN_SHARE, decide)).verdict == "proved":
            yield Repair("range", change, result)
            return


def _by_factor(claim: Claim, clock: Clock, decide: Decider) -> Iterator[Repair]:
    (symbol, *others), (left, right) = claim.statement.symbols, claim.statement.sides[:2]
    if others or symbol[0] not in "<>" or right is ZERO or clock.is_over:
        return
    c = fresh("c", claim.names)
    scaled = replace(claim, statement=Relation((left, node("mul", c, right)), (symbol,)))
    question = Question(scaled, c.name, SMALLEST if symbol[0] == "<" else LARGEST)
    proved = by_trials(question, _FACTOR_DIGITS, Clock(clock.share(1)), decide).proved
    if proved and is_beyond(proved.value, ZERO, 1):
        yield Repair("factor", proved.result.claim.statement, proved.result)
