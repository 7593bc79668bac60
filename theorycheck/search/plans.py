"""Builders of plans, one for each rule of the kernel. A plan is a proof whose missing parts are left to the search.

A certificate numbers a rule's subgoals by position, and only this file knows those numbers. A builder takes the plan
for a subgoal under that subgoal's name; `then` is always the goal itself, as the rule leaves it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from theorycheck.kernel.goals import Lemma, Proof
from theorycheck.kernel.rule_options import EndOption, PathOption
from theorycheck.syntax.claim import NEGATIVE, NONPOSITIVE, Fact, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr

# Stands for a subgoal that has no name, such as that a formula has a value.
_SIDE_CONDITION = None


class ShownFact(NamedTuple):
    """A fact, with the plan that shows it."""

    fact: Fact
    plan: Proof | None


class Weighted(NamedTuple):
    """A multiple of a sum or an integral."""

    weight: Expr
    tree: Expr


def upright(fact: Fact) -> Fact:
    """The same fact, with a formula that is not negative."""
    return Fact(-fact.expr, mirror(fact.signs)) if fact.signs in (NEGATIVE, NONPOSITIVE) else fact


def have(fact: Fact, *, shown: Proof | None = None, then: Proof | None = None) -> Proof:
    """Show a fact, and go on with it."""
    return Proof("have", (upright(fact),), (_SIDE_CONDITION, shown, then))


def split(fact: Fact, *, holds: Proof | None = None, fails: Proof | None = None) -> Proof:
    """Treat the points where the fact holds and those where it fails apart."""
    return Proof("split", (upright(fact),), (_SIDE_CONDITION, holds, fails))


def rewrite(form: Expr, *parts: Fact | ShownFact) -> Proof:
    """Take the sign from a form of the formula, given facts about its parts. Each fact is a subgoal."""
    shown = [ShownFact(part, None) if isinstance(part, Fact) else part for part in parts]
    facts = tuple(part.fact for part in shown)
    return Proof("rewrite", (form, facts), (_SIDE_CONDITION, *(part.plan for part in shown)))


def increasing(function: Expr, left: Expr, right: Expr) -> Proof:
    """Apply an increasing function of x to both sides, or take it off them."""
    return Proof("increasing", (function, left, right))


def use(lemma: Lemma, values: Mapping[str, Expr], *, then: Proof | None = None) -> Proof:
    """Assume the lemma's conclusion, with these values for its variables."""
    return Proof("use", (lemma, _in_order(lemma, values)), (then,))


def known(lemma: Lemma, values: Mapping[str, Expr], *, then: Proof | None = None) -> Proof:
    """Put for a sum or an integral the formula that the lemma gives."""
    return Proof("known", (lemma, _in_order(lemma, values)), (then,))


def _in_order(lemma: Lemma, values: Mapping[str, Expr]) -> tuple[Expr, ...]:
    return tuple(values[variable] for variable in lemma.claim.variables)


def drop(*facts: Fact) -> Proof:
    """Go on without these facts."""
    return Proof("drop", (facts,))


def forget(x: Expr) -> Proof:
    """Eliminate a variable from the facts."""
    return Proof("forget", (x,))


def replace(x: Expr, value: Expr, *, then: Proof | None = None) -> Proof:
    """Put for a variable a value that it equals."""
    return Proof("replace", (x, value), (_SIDE_CONDITION, _SIDE_CONDITION, then))


def change(old: Expr, new: Expr, *, forward: Expr, backward: Expr, then: Proof | None = None) -> Proof:
    """Change the variable, with new = forward and old = backward."""
    return Proof("change", (old, new, forward, backward), (_SIDE_CONDITION, _SIDE_CONDITION, then))


def name(new: Expr, tree: Expr, *, then: Proof | None = None) -> Proof:
    """Let a new variable stand for a subtree."""
    return Proof("name", (new, tree), (_SIDE_CONDITION, then))


def monotone(
    x: Expr,
    anchor: Expr,
    side: int,
    *,
    start: int,
    gap: int,
    slope: int,
    options: PathOption = PathOption.NONE,
    derivative: Proof | None = None,
) -> Proof:
    """Go from the anchor to x. The formula there, the distance and the slope have the signs `start`, `gap`, `slope`."""
    return Proof("monotone", (x, anchor, side, start, gap, slope, options), (derivative,))


def unimodal(x: Expr, low: Expr, high: Expr, *, weight: Expr, options: EndOption) -> Proof:
    """Go to both ends of a hump."""
    return Proof("unimodal", (x, low, high, weight, options))


def induct(n: Expr, start: Expr, side: int) -> Proof:
    """Induct upwards (side 1) or downwards (side -1)."""
    return Proof("induct", (n, start, side))


def bisect(cover: str) -> Proof:
    """Close the goal by a cover of cells."""
    return Proof("bisect", (cover,))


def exists(tree: Expr, t: Expr, powers: tuple[Expr, ...] = (ZERO, ZERO), options: EndOption = EndOption.NONE) -> Proof:
    """Show that a sum or an integral converges, by comparison with a power at each end."""
    return Proof("exists", (tree, t, powers, options))


def termwise(
    tree: Expr,
    t: Expr,
    *,
    signs: int,
    primitive: Expr = ZERO,
    others: Sequence[Weighted] = (),
    options: EndOption = EndOption.NONE,
    then: Proof | None = None,
) -> Proof:
    """Compare the body with the primitive's increment plus the others' bodies. The excess has these signs."""
    trees, weights = tuple(other.tree for other in others), tuple(other.weight for other in others)
    return Proof("termwise", (tree, t, primitive, trees, weights, signs, options), (_SIDE_CONDITION, then))


def cut(tree: Expr, point: Expr, side: int = 0, *, then: Proof | None = None) -> Proof:
    """Cut the range at a point, or extend it down (side -1) or up (side 1) to one."""
    return Proof("cut", (tree, point, side), (then,))


def reindex(tree: Expr, t: Expr, offset: Expr, side: int = 1, scale: Expr = ONE) -> Proof:
    """Put offset + side*scale*t for the bound variable."""
    return Proof("reindex", (tree, t, offset, side, scale))


def staircase(tree: Expr, side: int, signs: int) -> Proof:
    """Compare each term with the integral over the unit step before it (side -1) or after it."""
    return Proof("staircase", (tree, side, signs))
