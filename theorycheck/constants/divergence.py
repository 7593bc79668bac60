"""Showing that no positive constant works, by a family of witnesses that the kernel checks all at once."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.constants.clock import Clock
from theorycheck.constants.families import START, along
from theorycheck.constants.question import Question
from theorycheck.constants.routes import Route
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, fresh, number, var

_SHARE = 0.15  # Of the time, for each claim.


def defeats_every_constant(question: Question, route: Route, parameters: frozenset[str], clock: Clock) -> bool:
    """Whether it is proved that for each positive constant some point fails the claim, with the parameters fixed.

    The points are those of the route, as functions of an integer m. Each positive constant is within the reach of
    some m, since the reach grows without bound.
    """
    claim, c = question.claim, var(question.name)
    m = fresh("m", [*claim.variables, *(placement.name for placement in route)])
    point = along(route, m)
    if not point.keys() >= set(claim.variables) - c.free or any(point[name].free for name in parameters):
        return False
    late, whole = Relation((m, number(START)), (">=",)), m.free
    needs = [hypothesis.substitute(point) for hypothesis in claim.given]
    needs += [
        Relation((call("floor", point[name]), point[name]), ("==",)) for name in claim.integers.intersection(point)
    ]

    def holds(statement: Relation, *given: Relation) -> bool:
        return clock.decide(Claim(statement, (late, *given), whole), _SHARE).verdict == "proved"

    if not all(map(holds, needs)):
        return False
    failures = [link.negation().substitute(point) for link in claim.statement.comparisons()]
    # A constant within reach is written as a share of the reach. The range of the share is free of m, which makes the
    # proof a hundred times quicker than under the hypothesis c <= reach.
    shares = Relation((ZERO, c, ONE), ("<", "<="))
    for reach in _reaches(m):
        constant = {c.name: c * reach if question.side > 0 else ONE / (c * reach)}
        if any(holds(failure.substitute(constant), shares) for failure in failures if not clock.is_over):
            return True
    return False


def _reaches(m: Expr) -> Iterator[Expr]:
    """Positive formulas that grow without bound, ever more slowly. They start small, below most ratios."""
    yield m ** (ONE / 8) / 100
    yield call("log", m) ** (ONE / 4) / 100
    yield call("log", call("log", m)) ** (ONE / 4) / 100
