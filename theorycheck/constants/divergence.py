"""Showing that no positive constant works, by a family of witnesses that the kernel checks all at once."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.constants.families import START, along
from theorycheck.constants.question import Question
from theorycheck.constants.routes import Route
from theorycheck.constants.surveys import Clock
from theorycheck.search.limited import decide_one
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, fresh, number, var


def defeats_every_constant(question: Question, route: Route, parameters: frozenset[str], clock: Clock) -> bool:
    """Whether it is proved that for each positive constant some point fails the claim, with the parameters fixed.

    The points are those of the route, as functions of an integer m. Each positive constant is within the reach of
    some m, since the reach grows without bound.
    """
    claim, c = question.claim, var(question.name)
    m = fresh("m", [*claim.variables, *(leg.name for leg in route)])
    point = along(route, m)
    if not point.keys() >= set(claim.variables) - c.free or any(point[name].free for name in parameters):
        return False
    late, whole = Relation((m, number(START)), (">=",)), m.free
    needs = [hypothesis.substitute(point) for hypothesis in claim.given]
    needs += [
        Relation((call("floor", point[name]), point[name]), ("==",)) for name in claim.integers.intersection(point)
    ]

    def holds(statement: Relation, *given: Relation) -> bool:
        return decide_one(Claim(statement, (late, *given), whole), clock.share(0.15)).verdict == "proved"

    if not all(map(holds, needs)):
        return False
    failures = [link.negation().substitute(point) for link in claim.statement.comparisons()]
    ranges = (
        Relation((ZERO, c, reach), ("<", "<=")) if question.side > 0 else Relation((c, ONE / reach), (">=",))
        for reach in _reaches(m)
    )
    return any(holds(failure, among) for among in ranges for failure in failures if not clock.is_over)


def _reaches(m: Expr) -> Iterator[Expr]:
    yield m ** (ONE / 8) / 100
    yield call("log", m) ** (ONE / 4) / 100
    yield call("log", call("log", m)) ** (ONE / 4) / 100
