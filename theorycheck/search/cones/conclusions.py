"""From terms that add up to zero to a plan for the kernel."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial, reduce

from flint import fmpq

from theorycheck.kernel.algebra import monomial, monomial_expr, raised
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Goal, Proof
from theorycheck.kernel.projection import oriented
from theorycheck.search import costs, plans
from theorycheck.search.cones.system import ConeTerm, System
from theorycheck.search.plans import ShownFact
from theorycheck.search.problem import ProofStep
from theorycheck.syntax.claim import NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, number

_MAX_CASES = 6
_MAX_REPEATED = 200


def step_from(goal: Goal, system: System, terms: list[ConeTerm]) -> ProofStep:
    """The step that rests on nonnegative terms whose sum is zero.

    If the denial occurs once, with a plain weight, the other terms add up to the goal's formula. Otherwise one term is
    positive where the goal fails, which is absurd; the points where a factor of that term vanishes are left open.
    """
    denying = [term for term in terms if any(c is system.denial for c in term.factors)]
    choices = sorted(dict.fromkeys(_gaps(system, term) for term in terms if not _is_zero(term)), key=_difficulty)
    if not choices[0] and len(denying) == 1 and _is_plain(system, denying[0]):
        rest = [term._replace(weight=term.weight / denying[0].weight) for term in terms if term is not denying[0]]
        return ProofStep(costs.FREE, _sum(system, rest, ()))
    plan = None
    for gaps in reversed(_cases(choices, len(terms))):
        otherwise, plan = plan, _sum(system, terms, gaps)
        if goal.expr is not ZERO:
            plan = plans.have(Fact(ZERO, POSITIVE), shown=plan)
        if denying:
            plan = plans.split(goal.fact, fails=plan)
        for gap in gaps:
            plan = plans.split(gap, holds=plan, fails=otherwise)
    assert plan is not None
    return ProofStep(costs.PER_OPEN_CASE * len(choices[0]), plan)


def _is_plain(system: System, term: ConeTerm) -> bool:
    """Whether the term is a number times one constraint."""
    return len(term.factors) == 1 and term.powers == system.one and term.root is None


def _cases(choices: list[tuple[Fact, ...]], size: int) -> list[tuple[Fact, ...]]:
    """The choices to go through, for a sum of this size. Where one term vanishes, the next may not."""
    most = min(_MAX_CASES, _MAX_REPEATED // size) if len(choices[0]) == 1 else 0
    singles: list[tuple[Fact, ...]] = [gaps for gaps in choices if len(gaps) == 1]
    return singles[:most] or choices[:1]


def as_multiple(context: Context, tree: Expr, fact: Fact, plan: Proof | None = None) -> Proof:
    """The plan for a formula that is a fact's formula times a product of evident sign."""
    (scale, own), (divisor, other) = factor(context.normal(tree)), factor(context.normal(fact.expr))
    ratio = monomial_expr(monomial(own + raised(other, -1)), scale / divisor)
    return plans.rewrite(node("mul", ratio, fact.expr), ShownFact(fact, plan))


def _is_zero(term: ConeTerm) -> bool:
    return any(c.fact.signs == NULL for c in term.factors)


def _gaps(system: System, term: ConeTerm) -> tuple[Fact, ...]:
    """What else must hold for the term to be positive."""
    gaps = [Fact(c.fact.expr, POSITIVE) for c in term.factors if c.fact.signs != POSITIVE]
    for index, (power, signs) in enumerate(zip(term.powers, system.signs, strict=True)):
        if power and signs & NULL:
            gaps.append(Fact(system.unknown(index), POSITIVE if signs == NONNEGATIVE else NONZERO))
    return tuple(gaps) if term.root is None else (*gaps, Fact(system.expr(term.root), NONZERO))


def _difficulty(gaps: tuple[Fact, ...]) -> int:
    return sum(gap.expr.size for gap in gaps)


def _sum(system: System, terms: Iterable[ConeTerm], gaps: tuple[Fact, ...]) -> Proof:
    trees: list[Expr] = []
    facts: dict[Expr, Fact] = {}
    for weight, factors, powers, root in terms:
        if all(c.fact.expr is not ZERO for c in factors):
            pieces = [number(weight), system.expr({powers: fmpq(1)}), *(c.fact.expr for c in factors)]
            pieces += [system.expr(root) ** 2] if root else []
            trees.append(reduce(partial(node, "mul"), [piece for piece in pieces if piece is not ONE] or [ONE]))
            facts |= {c.fact.expr: c.fact for c in factors}
    facts |= {gap.expr: gap for gap in gaps}
    parts = [ShownFact(fact, None if fact in gaps else _derivation(system.context, fact)) for fact in facts.values()]
    return plans.rewrite(node("add", *trees) if len(trees) > 1 else trees[0] if trees else ZERO, *parts)


def _derivation(context: Context, fact: Fact) -> Proof | None:
    """The plan for a constraint that is not evident from the fact that it came from."""
    if context.holds(fact):
        return None
    for stated in context.facts:
        if stated != fact and any(form.expr is fact.expr for form, _ in oriented(context, stated)):
            return as_multiple(context, fact.expr, stated)
    return None
