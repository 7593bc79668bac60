"""Proving that a value is exactly the best: every eligible value beyond it fails, however close.

Agreeing digits cannot show this, since 0 agrees with exp(-100) to 43 places. It takes a tie or a limit.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from flint import ctx

from theorycheck.constants.clock import Clock
from theorycheck.constants.families import START, families
from theorycheck.constants.question import Demand, Question
from theorycheck.constants.surveys import Survey
from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import limit
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import refute
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import OO, Expr, call, fresh, infinity, number, var
from theorycheck.syntax.traversal import substitute

_CLAIM_SHARE = 0.3  # Of the time.


class Approach(NamedTuple):
    """Points at which the question's demand of this number fails, for each value of the constant beyond `threshold`.

    Both are formulas in the parameters and, for a limit, in a growing integer. The threshold tends to the best value.
    """

    point: Mapping[str, Expr]
    threshold: Expr
    demand: int


@dataclass(frozen=True)
class Sharpness:
    """An approach, with the proofs of its `sharpness_claims`."""

    approach: Approach
    proofs: tuple[Result, ...]


def sharpness_claims(question: Question, value: Expr, approach: Approach) -> list[Claim]:
    """Claims that together show that the value cannot be improved. Raises `ValueError` if the approach cannot serve.

    Take an eligible constant beyond the value. The thresholds tend to the value, so the constant is beyond one of
    them. The point that goes with it meets the hypotheses, and there the constant fails the demand.
    """
    (point, threshold, index), c, m = approach, var(question.name), _counter(question)
    parameters, demand = question.parameters, question.demands()[index]
    used = frozenset().union(*(formula.free for formula in (threshold, *point.values())))
    if point.keys() != set(question.claim.variables) - parameters - c.free or not used <= parameters | m.free:
        raise ValueError("the approach has the wrong variables")
    is_limit = m.name in used
    standing = tuple(hypothesis for hypothesis in question.given if hypothesis.free <= parameters)
    late = (*standing, Relation((m, number(START)), (">=",))) if is_limit else standing
    whole = question.claim.integers & parameters
    counted = whole | m.free if is_limit else whole

    reached = _limit(Claim(_equal(threshold, threshold), late, whole), m) if is_limit else threshold
    claims = [Claim(_equal(reached, value), standing, whole)] if reached is not value else []
    claims += [Claim(_equal(threshold, threshold), late, whole)] if is_limit else []
    claims += [Claim(need, late, counted) for need in _needs(question, demand, point) if need not in standing]
    beyond = Relation((c, threshold), ("<" if question.side > 0 else ">",))
    failure = demand.comparison.negation().substitute(point)
    return [*claims, Claim(failure, (*late, *question.eligible, beyond), counted)]


def _counter(question: Question) -> Expr:
    return fresh("m", question.claim.variables)


def _equal(left: Expr, right: Expr) -> Relation:
    return Relation((left, right), ("==",))


def _limit(has_value: Claim, m: Expr) -> Expr:
    """The kernel's limit of the formula of which the claim says that it has a value for all large m."""
    with ctx.workprec(PRECISION):
        context = Context.of(has_value.hypotheses(), has_value.integers)
        try:
            reached = limit(context, has_value.statement.sides[0], m, OO, -1)
        except (Rejected, TooLarge) as error:
            raise ValueError("the limit is not known") from error
    if infinity(reached):
        raise ValueError("the limit is infinite")
    return reached


def _needs(question: Question, demand: Demand, point: Mapping[str, Expr]) -> list[Relation]:
    """What makes the point one at which the demand is made."""
    claim = question.claim
    # The end of a range must also leave out a point at which the statement has no value.
    if question.coupled and refute(Claim(claim.statement, question.given, claim.integers), point) is not None:
        return []
    sorts = (_equal(call("floor", x) if name in claim.integers else x, x) for name, x in sorted(point.items()))
    return [*sorts, *(hypothesis.substitute(point) for hypothesis in demand.given)]


def prove_sharp(
    question: Question, value: Expr, found: Survey | None, witness: Mapping[str, Expr] | None, seconds: float
) -> Sharpness | None:
    """The proof that the value cannot be improved, by way of the survey's extreme or of a witness just beyond it."""
    return Clock(seconds).run(partial(_first_proved, question, value, found, witness, seconds), 1)


def _first_proved(
    question: Question, value: Expr, found: Survey | None, witness: Mapping[str, Expr] | None, seconds: float
) -> Sharpness | None:
    clock, tried = Clock(seconds), []
    for approach in _approaches(question, value, found, witness):
        if approach not in tried and not clock.is_over:
            tried.append(approach)
            if (sharpness := _proved(question, value, approach, clock)) is not None:
                return sharpness
    return None


def _approaches(
    question: Question, value: Expr, found: Survey | None, witness: Mapping[str, Expr] | None
) -> Iterator[Approach]:
    m = _counter(question)
    points = list(families(found.extreme, found.moves, question.parameters, m)) if found else []
    formula = found.extreme.formula if found else None
    for point in [*points, witness] if witness is not None else points:
        own = {name: x for name, x in point.items() if name in question.claim.variables}
        threshold = value
        if any(m.name in x.free for x in point.values()):
            threshold = value - question.side / call("sqrt", m) if formula is None else substitute(formula, point)
        yield from (Approach(own, threshold, index) for index in range(len(question.demands())))


def _proved(question: Question, value: Expr, approach: Approach, clock: Clock) -> Sharpness | None:
    from theorycheck.search.decide import decide

    try:
        claims = sharpness_claims(question, value, approach)
    except ValueError:
        return None
    proofs = []
    for claim in claims:
        proofs.append(decide(claim, clock.share(_CLAIM_SHARE)))
        if proofs[-1].verdict != "proved":
            return None
    return Sharpness(approach, tuple(proofs))
