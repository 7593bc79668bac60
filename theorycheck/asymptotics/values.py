"""Numerical and symbolic guesses at values: at a point, and in a limit."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from flint import arb, ctx

from theorycheck.kernel.eventual.aims import Aim
from theorycheck.kernel.eventual.germs import Germs, expanded
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import Undecided
from theorycheck.kernel.numerics.reals import NAN, Undefined, ball
from theorycheck.search.points.estimates import Estimates
from theorycheck.syntax.claim import ANY, NEGATIVE, NULL, POSITIVE, Fact, Relation
from theorycheck.syntax.expr import Expr

BITS = 512


def value_at(tree: Expr, point: Mapping[str, arb], bits: int = BITS) -> arb:
    """An estimate, which is not finite where there is none."""
    with ctx.workprec(bits), suppress(Undefined):
        return ball(Estimates(dict(point))[tree])
    return NAN


def seems(link: Relation, point: Mapping[str, arb], bits: int = BITS) -> bool | None:
    """Whether the comparison seems to hold at the point; None if that cannot be told."""
    [fact] = link.facts()
    gap = value_at(fact.expr, point, bits)
    sign = POSITIVE if gap > 0 else NEGATIVE if gap < 0 else NULL if gap.is_zero() else 0
    return bool(sign & fact.signs) if sign else None


def limits_of_sides(aim: Aim, tree: Expr) -> list[Expr]:
    """The limit of a formula from each side of the aim's limit. Raises `Rejected`, which may be `Undecided`."""
    return [expanded(context, x, fact.expr, _limit) for context, fact, x in aim.germs(Fact(tree, ANY))]


def _limit(germs: Germs, tree: Expr) -> Expr:
    germs.elementary(tree)
    end = germs.limit(germs.elementary(germs.form(tree)))
    if end.free & germs.wobbles:
        raise Undecided(end)
    return end


def limit_in(aim: Aim, tree: Expr) -> Expr | None:
    """The limit of a formula, if it is found and is the same from each side."""
    with suppress(Rejected):
        found = limits_of_sides(aim, tree)
        if found and all(end is found[0] for end in found):
            return found[0]
    return None
