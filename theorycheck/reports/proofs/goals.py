"""The kernel's goals as a reader is shown them. Each form is one that the kernel finds equal."""

from __future__ import annotations

from collections.abc import Mapping

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Goal
from theorycheck.kernel.signs import times, within
from theorycheck.reports.proofs.document import (
    Phrase,
    prefixed,
)
from theorycheck.search.by_hand.plainness import Glance, balanced
from theorycheck.search.by_hand.terms import folded, without_idle_parts
from theorycheck.search.by_hand.tidying import tidy
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, Fact, Relation
from theorycheck.syntax.expr import ZERO, Expr, node, var
from theorycheck.syntax.traversal import subtrees

_LARGEST_FACTOR = 25


def stated_fact(fact: Fact, context: Context) -> Relation:
    """In a form that the kernel finds equal on the context."""
    return balanced(Fact(tidy(fact.expr, context), fact.signs))


def facts_of(context: Context) -> list[Relation]:
    """The hypotheses. Each is tidied on its own, since on the whole context it may seem to say nothing."""
    facts = [stated_fact(fact, Context.of()) for fact in context.facts if fact.signs != ANY and fact.expr.free]
    return sorted(facts, key=lambda fact: (len(fact.free), sorted(fact.free), fact.symbols[0].startswith("<")))


def where(goal: Goal, before: Goal | None) -> Phrase:
    """The hypotheses that are new, or all of them if one was lost or no goal came before on the same points."""
    old, new = facts_of(before.context) if before else [], facts_of(goal.context)
    whole = prefixed("integer ", [var(name) for name in sorted(goal.context.integers & goal.names)])
    if before and {*old} <= {*new} and goal.context.integers == before.context.integers:
        return prefixed(" when also ", [fact for fact in new if fact not in old])
    return prefixed(" whenever ", [*new, *filter(None, [whole])]) or (" for all real values",)


def glance_at(goal: Goal) -> Glance:
    """What is plain for all real values of the variables."""
    real = Context.of(goal.context.facts) if goal.context.integers else goal.context
    return Glance(real, real.signs, not goal.signs & NULL)


def plain_factor(goal: Goal, part: Goal) -> Expr | None:
    """A short factor of plain sign, which times the part's formula is the goal's."""
    quotient = goal.context.normal(node("div", goal.expr, part.expr))
    scale, powers = factor(quotient)
    weight = tidy(monomial_expr(powers, scale), goal.context) if scale else ZERO
    is_plain = weight.size <= _LARGEST_FACTOR and glance_at(goal)(weight).signs in (POSITIVE, NONNEGATIVE)
    is_enough = is_plain and within(times(glance_at(goal)(weight).signs, part.signs), goal.signs)
    is_exact = goal.context.is_defined(weight) and goal.context.equal(goal.expr, node("mul", weight, part.expr))
    return weight if is_enough and is_exact else None


def with_tidy_parts(form: Expr, parts: Mapping[Expr, Expr], context: Context) -> Expr:
    """The same sum or product, with each part, factor and term tidied."""
    has_part = any(tree in parts for tree in subtrees(form))
    if form in parts or form.op not in ("add", "neg", "mul", "div") or not (has_part or form.op == "add"):
        return parts.get(form) or min(tidy(form, context), without_idle_parts(form), key=lambda tree: tree.op == "add")
    return folded(node(form.op, *(with_tidy_parts(arg, parts, context) for arg in form.args)))
