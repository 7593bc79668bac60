"""The hypotheses that prose inherits from its statement, where another statement uses it.

That one is spared those that a large value of a helper symbol always meets, such as `risk <= psi`. The kernel checks
the value.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from theorycheck.audit.facts import Established
from theorycheck.audit.model import Use
from theorycheck.audit.scope import Scope
from theorycheck.audit.terms import variables
from theorycheck.constants.templates import is_positive
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, Expr, call, total, var


def without_inherited(fact: Established, use: Use) -> Established:
    """The fact with only those requirements that share a symbol with what is written of it, directly or not."""
    written = variables([*fact.conditions, *filter(None, [fact.claim])]).union(use.values)
    tied = fact.scope.in_force(written, fact.requires)
    return replace(fact, requires=tuple(need for need in fact.requires if need in tied))


def spared(fact: Established, use: Use) -> Established:
    """The fact without the inherited requirements that large values meet, nor the ranges that came with those."""
    scope, written = fact.scope, without_inherited(fact, use).relations
    large = _large_values(scope, written, fact.requires)
    ranges = scope.standing(fact.free)
    left = [each for each in fact.requires if each.free.isdisjoint(large) and each not in ranges]
    needed = {*written, *left, *scope.declared([*written, *left])}
    requires = tuple(each for each in fact.requires if each in needed)
    return replace(fact, requires=requires, large=large) if large else fact


def _large_values(scope: Scope, fixed: Sequence[Relation], hypotheses: Sequence[Relation]) -> dict[str, Expr]:
    """Values that meet all hypotheses about them, for plain symbols on which the fixed relations do not depend."""
    pool = list(dict.fromkeys((*scope.declared([*fixed, *hypotheses]), *hypotheses)))
    taken = frozenset().union(*map(scope.causes, fixed))
    values: dict[str, Expr] = {}
    for name in sorted(variables(hypotheses) - taken - scope.opaque(variables(hypotheses))):
        about = [each for each in pool if name in scope.causes(each)]
        ranges = [each for each in scope.standing(variables(about)) if each.is_scalar and name not in each.free]
        bounds = [_threshold(each, name, scope, ranges) for each in about]
        if all(bounds) and variables(about).isdisjoint(values):
            values[name] = call("floor", reduce(partial(call, "max"), filter(None, bounds))) + 1
    return values


def _threshold(hypothesis: Relation, name: str, scope: Scope, ranges: Sequence[Relation]) -> Expr | None:
    """A formula such that, within the ranges, the hypothesis holds for every greater value of the symbol."""
    if hypothesis.symbols not in (("<",), ("<=",), (">",), (">=",)) or not hypothesis.is_scalar:
        return None
    if any(name in scope.spelt_out(var(each)).free for each in scope.opaque(hypothesis.free)):
        return None
    low, high = hypothesis.sides if "<" in hypothesis.symbols[0] else hypothesis.sides[::-1]
    factors = []
    while high is not var(name):
        moving = [arg for arg in high.args if name in arg.free]
        others = [arg for arg in high.args if name not in arg.free]
        if len(moving) != 1:
            return None
        if high.op == "add":
            low -= total(others)
        elif high.op == "mul" or (high.op == "div" and moving[0] is high.args[0]):
            low = low / others[0] if high.op == "mul" else low * others[0]
            factors.append(others[0])
        elif high.op == "pow" and (high.args[1].rational or 0) >= 1:
            low = call("abs", low) + 1
        else:
            return None
        high = moving[0]
    within = Claim(hypothesis, tuple(ranges))
    is_sure = name not in low.free and all(is_positive(each, within) for each in (*factors, ONE + call("abs", low)))
    return low if is_sure else None
