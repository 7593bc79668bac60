"""For a bound that is refuted as a uniform one: a narrower range on which it is proved, away from one end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from flint import ctx

from theorycheck.asymptotics.deciding import decide_asymptotic
from theorycheck.asymptotics.values import limit_in
from theorycheck.constants.clock import Clock
from theorycheck.constants.decimals import is_beyond, whole_beside
from theorycheck.constants.repairs import Repair
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.result import Account
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import ONE, OO, ZERO, infinity, number, var

_SHARE = 0.3


def narrower_range(claim: Claim, refutation: Account, seconds: float) -> list[Repair]:
    """The first bound on one variable that leaves out the end of the path, and under which the claim is proved."""
    clock = Clock(seconds)
    with ctx.workprec(PRECISION):
        bounds = list(_bounds(claim, refutation))
    for bound in bounds:
        result = decide_asymptotic(replace(claim, given=(*claim.given, bound)), clock.share(_SHARE))
        if result.verdict == "proved":
            return [Repair("end", bound, result)]
        if clock.is_over:
            break
    return []


def _bounds(claim: Claim, refutation: Account) -> Iterator[Relation]:
    """Bounds that leave a variable room to tend to another end. Those for a variable that moves come first."""
    t, path = var(refutation.clock), refutation.path
    moving = Aim(relation(t, "==", t), (), t.free, relation(t, "->", OO), frozenset())
    scene = Aim(moving.link, (), claim.integers, None, frozenset())
    scene = scene.assume(*(link for link in claim.given_comparisons if "~" not in link.symbols[0]))
    for name in sorted(claim.statement.free, key=lambda name: (not path[name].free, name)):
        x, end = var(name), limit_in(moving, path[name])
        if end is None:
            continue
        if infinity(end):
            options = [("<=" if infinity(end) > 0 else ">=", infinity(end) * number(size)) for size in (1, 10)]
        else:
            options = [(">=", whole_beside(end, -1) + step) for step in (1, 2)]
            options += [("<=", end / 2)] if is_beyond(end, ZERO, 1) and name not in claim.integers else []
            options += [(">=", end + ONE / 10)] if name not in claim.integers else []
        for symbol, value in options:
            if not scene.assume(relation(x, symbol[0], value)).context.is_empty:
                yield relation(x, symbol, value)
