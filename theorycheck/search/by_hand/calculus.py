"""Steps of calculus: the signs of the derivative with the values where the function is least, and humps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import compress
from operator import or_

from theorycheck.kernel.continuity import regularity
from theorycheck.kernel.goals import Goal, Proof, require
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.rule_options import EndOption, PathOption
from theorycheck.kernel.signs import within
from theorycheck.search import plans
from theorycheck.search.by_hand.checking import Checker, seems
from theorycheck.search.by_hand.plainness import is_one_sided
from theorycheck.search.by_hand.ranges import by_cases, cut_up, inner_zeros, is_zero
from theorycheck.search.by_hand.rewriting import kinks, splittings, weight_of
from theorycheck.search.by_hand.terms import difference
from theorycheck.search.by_hand.tidying import tidy
from theorycheck.search.by_hand.wants import End, Hump, Piece, Slopes, Step, Value, Want, context_of
from theorycheck.search.samples import samples_of
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node
from theorycheck.syntax.traversal import substitute

# What each idea costs a reader, beside its formulas.
_SLOPES, _PIECE, _LIMIT, _CONCAVE, _HUMP = 8, 3, 6, 14, 26


def _direction(signs: int) -> int:
    return 1 if within(signs, NONNEGATIVE) else -1


def _turned(signs: int, direction: int) -> int:
    return signs if direction > 0 else mirror(signs)


def _value(want: Want, checker: Checker, piece: Piece, side: int) -> Value:
    """At the low end (side 1) or the high end, with the weakest signs that serve. Raises `Rejected` if none do."""
    assert want.x is not None
    (point, is_open), outside = piece.low if side > 0 else piece.high, context_of(want.given)
    is_limit = is_open and not _is_continuous(want, checker, piece, side)
    if is_limit:
        raw = limit(want.context(piece.inside), want.expr, want.x, point, side)
    else:
        raw = substitute(want.expr, {want.x.name: point})
    if infinity(raw):
        require(infinity(raw) == _direction(piece.signs), "the limit is on the wrong side")
        return Value(point, side, True, raw, piece.signs & NONZERO)
    value = ZERO if outside.equal(raw, ZERO) else tidy(raw, outside)
    signs = outside.signs(value) if not value.free else piece.signs | (NULL if is_open else 0)
    require(within(signs, piece.signs | (NULL if is_open else 0)), "the value is on the wrong side")
    require(seems(outside, value, signs), "the value is on the wrong side")
    return Value(point, side, is_limit, value, signs)


def _is_continuous(want: Want, checker: Checker, piece: Piece, side: int) -> bool:
    """Whether the formula extends as it stands to the end on that side."""
    assert want.x is not None
    point = (piece.low if side > 0 else piece.high).point
    closed = piece._replace(low=End(point, False)) if side > 0 else piece._replace(high=End(point, False))
    if infinity(point):
        return False
    there = Goal(context_of(want.given), substitute(want.expr, {want.x.name: point}), ANY)
    is_smooth = all(map(checker.holds, regularity(want.context(closed), want.expr, want.x, False)))
    return is_smooth and checker.holds(there)


def _cost(want: Want, values: Iterable[Value]) -> float:
    """A limit is harder to check, the longer the formula. A value with parameters is paid for by its own want."""
    return want.expr.size + sum(
        value.point.size
        + (0 if value.value.free else value.value.size)
        + value.is_limit * (_LIMIT + want.expr.size / 5)
        for value in values
    )


def _distinct(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple({(value.point, value.is_limit * value.side, value.signs): value for value in values}.values())


def _about_values(want: Want, values: Iterable[Value]) -> list[Want]:
    return [Want(v.value, ZERO, (Piece(v.signs),), want.given) for v in values if v.value.free]


def slope_of(want: Want, tree: Expr) -> Expr:
    """The derivative, tidied."""
    return tidy(_derivative(want, tree), want.hull)


def _derivative(want: Want, tree: Expr) -> Expr:
    assert want.x is not None
    require(not any(kinks(want)), "a kink has no derivative")
    return derivative(tree, want.x)


def slopes(want: Want, checker: Checker) -> Iterator[Step]:
    """Cut the range where the derivative changes sign, and look at the end of each part where it is closest to 0."""
    if want.x is None:
        return
    slope, rules, rates, values = _derivative(want, want.expr), [], [], []
    for piece in want.pieces:
        is_mixed = not is_one_sided(samples_of(want.context(piece.inside)).signs(slope))
        cuts = inner_zeros(want, piece, [slope]) if is_mixed or not piece.signs & NULL else []
        parts = [_monotone(want, checker, slope, part) for part in cut_up(piece, cuts)]
        rules.append(by_cases(want.x, cuts, [rule for _, _, rule in parts]))
        rates += [rate for rate, _, _ in parts]
        values += [value for _, value, _ in parts]
    shown, slope = _distinct(values), tidy(slope, want.hull)
    for pieces in dict.fromkeys((_merged(want, checker, slope, rates), tuple(rates))):
        cost = _SLOPES + _PIECE * len(pieces) + _cost(want, shown)
        yield Step(Slopes(shown), cost, (want.about(slope, *pieces), *_about_values(want, shown)), tuple(rules))


def _monotone(want: Want, checker: Checker, slope: Expr, part: Piece) -> tuple[Piece, Value, Proof]:
    """The signs of the derivative on a part, the value at its anchor, and the plan."""
    assert want.x is not None
    seen, up = samples_of(want.context(part.inside)).signs(slope), _direction(part.signs)
    require(is_one_sided(seen), "the derivative changes sign")
    side = up * _direction(seen)
    value = _value(want, checker, part, side)
    rate = POSITIVE if value.signs & NULL and not part.signs & NULL else NONNEGATIVE
    rule = plans.monotone(
        want.x,
        value.point,
        side,
        start=NONNEGATIVE if value.signs & NULL else POSITIVE,
        gap=POSITIVE if (part.low if side > 0 else part.high).is_open else NONNEGATIVE,
        slope=rate,
        options=PathOption.LIMIT if value.is_limit else PathOption.NONE,
    )
    return part.inside._replace(signs=_turned(rate, side * up)), value, rule


def _merged(want: Want, checker: Checker, slope: Expr, rates: list[Piece]) -> tuple[Piece, ...]:
    """Neighbours with the same signs as one, if the function is smooth and the derivative has them in between."""
    assert want.x is not None
    pieces = rates[:1]
    for rate in rates[1:]:
        joined = pieces[-1]._replace(high=rate.high)
        context, between = want.context(joined), substitute(slope, {want.x.name: rate.low.point})
        is_smooth = rate.signs == joined.signs and all(map(checker.holds, regularity(context, want.expr, want.x, True)))
        if is_smooth and (rate.signs & NULL or not context.equal(between, ZERO)):
            pieces[-1] = joined
        else:
            pieces.append(rate)
    return tuple(pieces)


def concave(want: Want, checker: Checker) -> Iterator[Step]:
    """A concave function is least at an end."""
    if want.x is not None and len(want.pieces) == 1:
        slope = slope_of(want, want.expr)
        yield from _from_both_ends(want, checker, slope, [(ONE, slope)])


def humps(want: Want, checker: Checker) -> Iterator[Step]:
    """So is one whose derivative is a positive multiple of a decreasing function."""
    if want.x is not None and len(want.pieces) == 1:
        slope = slope_of(want, want.expr)
        yield from _from_both_ends(want, checker, slope, _weights(want, checker, slope))


def _weights(want: Want, checker: Checker, slope: Expr) -> Iterator[tuple[Expr, Expr]]:
    assert want.x is not None
    [piece] = want.pieces
    yield from splittings(want.about(slope, piece.inside), checker)
    # Where the derivative is 0 at an end, its quotient by the distance is the slope of a chord.
    for point, side in ((piece.low.point, 1), (piece.high.point, -1)):
        if not infinity(point) and is_zero(want, substitute(slope, {want.x.name: point})):
            gap = difference(*(want.x, point)[::side])
            yield gap, node("div", slope, gap)


def _from_both_ends(want: Want, checker: Checker, slope: Expr, pairs: Iterable[tuple[Expr, Expr]]) -> Iterator[Step]:
    """For each pair of a weight and a monotone core whose product is the derivative."""
    assert want.x is not None
    [piece] = want.pieces
    context = want.context(piece.inside)
    require(not is_one_sided(samples_of(context).signs(slope)), "one end is enough")
    values = tuple(_value(want, checker, piece, side) for side in (1, -1))
    require(all(within(value.signs, piece.signs) for value in values), "a strict inequality needs strict ends")
    options = reduce(or_, compress((EndOption.LOWER, EndOption.UPPER), (v.is_limit for v in values)), EndOption.NONE)
    falling = piece.inside._replace(signs=_turned(NONNEGATIVE, -_direction(piece.signs)))
    for weight, core in pairs:
        sign = checker.glance(context, weight, POSITIVE)
        if sign.signs == POSITIVE and seems(context, derivative(core, want.x), falling.signs):
            rule = plans.unimodal(want.x, piece.low.point, piece.high.point, weight=1 / weight, options=options)
            idea = _CONCAVE if weight is ONE else _HUMP + weight.size + weight_of((sign.reasons,))
            wants = (want.about(slope_of(want, core), falling), *_about_values(want, values))
            yield Step(Hump(weight, core, sign.reasons, values), idea + core.size + _cost(want, values), wants, (rule,))
