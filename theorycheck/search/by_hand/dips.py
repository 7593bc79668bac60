"""The step for a convex function that stays above 0, and whose least point has no formula."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq

from theorycheck.kernel.continuity import regularity
from theorycheck.kernel.goals import require
from theorycheck.kernel.signs import within
from theorycheck.search.by_hand.calculus import slope_of
from theorycheck.search.by_hand.checking import Checker, seems
from theorycheck.search.by_hand.plainness import rounded_towards_zero
from theorycheck.search.by_hand.wants import Dip, Step, Want, context_of
from theorycheck.search.samples import Samples, samples_of
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, POSITIVE
from theorycheck.syntax.expr import Expr, literal, node
from theorycheck.syntax.traversal import substitute

_DIP, _MOST_PLACES, _HALVINGS = 45, 6, 50


def _decimal(value: fmpq) -> Expr:
    return literal(value) if value >= 0 else node("neg", literal(-value))


def _zero(want: Want, x: Expr, slope: Expr) -> arb:
    """About where the rising slope is 0."""
    samples = samples_of(want.hull)
    pairs = list(zip(samples[x], samples[slope], strict=True))
    below, above = [at.mid() for at, rate in pairs if rate < 0], [at.mid() for at, rate in pairs if rate > 0]
    require(below and above, "the derivative has one sign")
    low, high = max(below), min(above)
    for _ in range(_HALVINGS):
        middle = ((low + high) / 2).mid()
        low, high = (middle, high) if Samples({x.name: [middle]}, 1)[slope][0] < 0 else (low, middle)
    return low


def dips(want: Want, checker: Checker) -> Iterator[Step]:
    """Enclose the least point between two decimals, and bound the function there by its tangent at the first."""
    x, piece, context = want.x, want.pieces[0], context_of(())
    if x is None or want.expr.free != x.free or want.given or want.pieces[1:] or not within(piece.signs, NONNEGATIVE):
        return
    slope = slope_of(want, want.expr)
    bend = slope_of(want, slope)
    require(seems(want.hull, bend, NONNEGATIVE), "it is not convex")
    conditions = regularity(want.context(piece), want.expr, x, False) + regularity(want.hull, want.expr, x, True)
    require(all(map(checker.holds, conditions)), "it is not smooth")
    zero = _zero(want, x, slope)
    for scale in (10**places for places in range(_MOST_PLACES + 1)):
        start = fmpq((zero * scale).mid().floor().unique_fmpz(), scale)
        low, high, width = map(_decimal, (start, start + fmpq(1, scale), fmpq(1, scale)))
        first, last = (substitute(slope, {x.name: end}) for end in (low, high))
        bound = rounded_towards_zero(substitute(want.expr, {x.name: low}) + width * first)
        inside = (fact.substitute({x.name: end}) for fact in want.hull.facts for end in (low, high))
        is_enclosed = context.signs(first) == NEGATIVE and context.signs(last) == POSITIVE
        if is_enclosed and all(map(context.holds, inside)) and bound is not None and bound.op != "neg":
            rising = want.about(bend, piece.inside._replace(signs=NONNEGATIVE))
            yield Step(Dip(slope, low, high, width, bound), _DIP + want.expr.size + slope.size, (rising,), (None,))
            return
