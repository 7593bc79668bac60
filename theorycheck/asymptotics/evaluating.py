"""The value of a `Limit`, a `Sup` or an `Inf` as a tidy formula, proved under a claim's hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from flint import ctx

from theorycheck.asymptotics.binders import near
from theorycheck.asymptotics.deciding import decide_asymptotic
from theorycheck.asymptotics.optima import candidates
from theorycheck.asymptotics.values import limit_in
from theorycheck.constants.clock import Clock
from theorycheck.constants.spelling import prettiest, tidied
from theorycheck.errors import InputError
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.numerics.reals import Undefined
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.result import Optimum
from theorycheck.syntax.asymptotic import binders, check_asymptotic, has_order
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import ZERO, Expr, infinity
from theorycheck.syntax.traversal import outer_subtrees, replace_parts, substitute


def binders_of(claim: Claim) -> list[Expr]:
    """Each `Limit`, `Sup` and `Inf` of the statement."""
    return list(
        dict.fromkeys(part for side in claim.statement.sides for part in binders(side) if part in outer_subtrees(side))
    )


def evaluable(tree: Expr, point: Mapping[str, Expr], seconds: float) -> Expr:
    """The formula with the proved value at the point for each `Limit`, `Sup` and `Inf`, as far as those are found."""
    if has_order(tree):
        raise InputError("an order term has no one value")
    claim = Claim(relation(tree := substitute(tree, point), "==", ZERO))
    check_asymptotic(claim)
    clock = Clock(seconds)
    optima = [clock.run(partial(proved_value, claim, part, clock.share(1)), 1) for part in binders_of(claim)]
    for optimum in filter(None, optima):
        if infinity(optimum.value):
            raise Undefined(f"{optimum.binder} is {optimum.value}")
        tree = replace_parts(tree, {optimum.binder: optimum.value})
    return tree


def proved_value(claim: Claim, binder: Expr, seconds: float) -> Optimum | None:
    """The value that one formula gives wherever the hypotheses hold, if the kernel confirms it."""
    clock = Clock(seconds)
    with ctx.workprec(PRECISION):
        guesses = list(_guesses(claim, binder))
    for value in guesses:
        equation = replace(claim, statement=relation(binder, "==", value))
        result = decide_asymptotic(equation, clock.share(1), is_explicit=False)
        if result.verdict == "proved" and result.account:
            points = (optimum.point for optimum in result.account.optima if not optimum.case)
            return Optimum(binder, value, next(points, None))
    return None


def _guesses(claim: Claim, binder: Expr) -> Iterator[Expr]:
    aim = Aim(claim.statement, (), claim.integers, None, frozenset()).assume(*claim.given_comparisons)
    found = [limit_in(*near(aim, binder))] if binder.op == "Limit" else [c.value for c in candidates(aim, binder)]
    for value in (tidied(value, aim.context) for value in found if value is not None):
        yield from dict.fromkeys([value] if infinity(value) else [prettiest(value), value])
