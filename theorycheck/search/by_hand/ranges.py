"""Steps on the range: the choice of a variable and its interval, symmetry, and cases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.projection import bounds, eliminate
from theorycheck.search import plans
from theorycheck.search.by_hand.checking import Checker
from theorycheck.search.by_hand.plainness import balanced
from theorycheck.search.by_hand.rewriting import kinks, weight_of
from theorycheck.search.by_hand.terms import difference
from theorycheck.search.by_hand.tidying import tidy
from theorycheck.search.by_hand.wants import Cases, Choose, End, Mirror, Piece, Step, Want, context_of
from theorycheck.search.roots import limits_of, roots
from theorycheck.syntax.claim import ANY, NONNEGATIVE, POSITIVE, Claim, Fact, Relation
from theorycheck.syntax.expr import ONE, OO, PI, ZERO, Expr, infinity, number, var
from theorycheck.syntax.traversal import substitute, subtrees

_CHOOSE, _CASES, _MIRROR = 1, 24, 10
_GUESSES = (ZERO, ONE, number(1) / 2, -ONE, number(2), PI / 2, PI)
_MOST_CUTS, _LONGEST_CUT = 4, 30


def real_hypotheses(claim: Claim) -> tuple[Relation, ...]:
    """Those of the claim, and the bounds that come from rounding to an integer."""
    real, whole = context_of(claim.given), Context.of(claim.hypotheses(), claim.integers)
    rounded = [fact for x, values in whole.ranges.box(claim.integers).items() for fact in bounds(x, values)]
    return (*claim.given, *(balanced(fact) for fact in rounded if not real.holds(fact)))


def _nearest(want: Want, x: Expr, side: int, outside: Context) -> End:
    """The nearest bound on one side, as the hypotheses spell it."""
    ends = [end for end in limits_of(want.hull, x.name) if end.side == side and outside.is_defined(end.value)]
    if not ends:
        return End(-OO if side > 0 else OO)
    best = max(ends, key=lambda a: sum(outside.holds(Fact((a.value - b.value) * side, NONNEGATIVE)) for b in ends))
    written = (tree for link in want.given for tree in link.sides if x.name not in tree.free)
    point = next((tree for tree in written if outside.equal(tree, best.value)), tidy(best.value, outside))
    return End(point, best.is_strict)


def choices(want: Want, checker: Checker) -> Iterator[Step]:
    """Let one variable move between its bounds, with the others fixed."""
    for x in map(var, sorted(want.expr.free)) if want.x is None else ():
        links = [link for relation in want.given for link in relation.comparisons()]
        given = tuple(link for link in links if x.name not in link.free)
        implied = (fact for fact in eliminate(want.hull, x.name).facts if fact.signs != ANY and fact.expr.free)
        others = tuple(balanced(fact) for fact in implied if not context_of(given).holds(fact))
        given += others
        outside = context_of(given)
        low, high = _nearest(want, x, 1, outside), _nearest(want, x, -1, outside)
        stated = {fact for link in links for fact in link.facts()}
        # A bound that has parameters may only be in the way.
        wider = [(End(-OO), high)] * bool(low.point.free) + [(low, End(OO))] * bool(high.point.free)
        for ends in [(low, high), *wider] if low != high else ():
            whole = Piece(want.pieces[0].signs, *ends)
            moving = want._replace(pieces=(whole,), given=given, x=x)
            holes = inner_zeros(moving, whole, [link.facts()[0].expr for link in links if link.symbols == ("!=",)])
            pieces = [Piece(whole.signs, *pair) for pair in pairwise([whole.low, *map(End, holes), whole.high])]
            derived = tuple(bound for bound in whole.bounds(x) if not {*bound.facts()} <= stated)
            plan = by_cases(x, holes, [None] * len(pieces))
            cost = _CHOOSE + weight_of((derived,))
            yield Step(Choose((*derived, *others)), cost, (moving.on(*pieces),), (plan,))


def by_cases(x: Expr, cuts: Sequence[Expr], parts: Sequence[Proof | None]) -> Proof | None:
    """The plan that follows one part up to each cut, and the last one beyond them."""
    if not cuts:
        return parts[0]
    return plans.split(
        Fact(difference(cuts[0], x), NONNEGATIVE), holds=parts[0], fails=by_cases(x, cuts[1:], parts[1:])
    )


def cut_up(piece: Piece, cuts: Sequence[Expr]) -> list[Piece]:
    """The parts between the cuts, which belong to both of their sides."""
    ends = [piece.low, *(End(cut, False) for cut in cuts), piece.high]
    return [Piece(piece.signs, low, high) for low, high in pairwise(ends)]


def inner_zeros(want: Want, piece: Piece, trees: Iterable[Expr]) -> list[Expr]:
    """The points strictly inside the piece at which one of the trees is 0, in order, as far as they are found."""
    assert want.x is not None
    name, outside = want.x.name, context_of(want.given)

    def is_below(low: Expr, high: Expr) -> bool:
        return bool(infinity(low) or infinity(high)) or outside.holds(Fact(difference(high, low), POSITIVE))

    found: list[Expr] = []
    for tree in (tree for tree in trees if name in tree.free):
        guesses = (*_GUESSES, *map(var, sorted(tree.free - {name})))
        context = want.context(piece.inside)
        parts = (tree, *(atom.expr for atom, power in factor(context.normal(tree))[1] if power > 0))
        solved = dict.fromkeys(root.value for part in parts for root in roots(context, part, name))
        for point in (*(g for g in guesses if is_zero(want, substitute(tree, {name: g}))), *solved):
            is_inside = (
                outside.is_defined(point) and is_below(piece.low.point, point) and is_below(point, piece.high.point)
            )
            if is_inside and all(is_below(point, old) or is_below(old, point) for old in found):
                found.insert(sum(is_below(old, point) for old in found), tidy(point, outside))
    return [point for point in found if point.size <= _LONGEST_CUT]


def is_zero(want: Want, tree: Expr) -> bool:
    """Whether a formula in the parameters is evidently 0."""
    context = context_of(want.given)
    return context.is_defined(tree) and context.equal(tree, ZERO)


def mirrors(want: Want, checker: Checker) -> Iterator[Step]:
    """Treat half of a range about whose middle the formula is symmetric."""
    first, last, x = want.pieces[0], want.pieces[-1], want.x
    is_balanced = first.low.is_open == last.high.is_open and infinity(first.low.point) == -infinity(last.high.point)
    if x is None or not is_balanced or first.signs != last.signs or len(want.pieces) > 2:
        return
    outside = context_of(want.given)
    twice = ZERO if infinity(last.high.point) else tidy(first.low.point + last.high.point, outside)
    middle, image = tidy(twice / 2, outside), difference(twice, x)
    half = last if len(want.pieces) == 2 else last._replace(low=End(middle, False))
    if outside.equal(half.low.point, middle) and want.hull.equal(want.expr, substitute(want.expr, {x.name: image})):
        yield Step(Mirror(image), _MIRROR, (want.on(half),), (by_cases(x, [middle], [None, None]),) * len(want.pieces))


def cases(want: Want, checker: Checker) -> Iterator[Step]:
    """Treat the pieces apart, or both sides of a point where something changes sign, or the ends apart."""
    x, piece = want.x, want.pieces[0]
    if x is None:
        return
    if len(want.pieces) > 1:
        yield Step(_cases(x, want.pieces), _CASES, tuple(map(want.on, want.pieces)), (None,) * len(want.pieces))
        return
    yield from _ends_apart(want, x, piece)
    trees = [test for _, test, _, _ in kinks(want)]
    with suppress(NoDerivative):
        if not trees:
            slope = tidy(derivative(want.expr, x), want.hull)
            trees = [want.expr, slope, tidy(derivative(slope, x), want.hull)]
    cuts = dict.fromkeys(cut for tree in trees for cut in inner_zeros(want, piece, [tree]))
    for cut in list(cuts)[:_MOST_CUTS]:
        parts = cut_up(piece, [cut])
        yield Step(
            _cases(x, parts), _CASES + 3 * cut.size, tuple(map(want.on, parts)), (by_cases(x, [cut], [None] * 2),)
        )


def _cases(x: Expr, pieces: Iterable[Piece]) -> Cases:
    return Cases(tuple(bound for piece in pieces for bound in piece.bounds(x)))


def _ends_apart(want: Want, x: Expr, piece: Piece) -> Iterator[Step]:
    """An end may keep a side from being positive, or a power from being continuous."""
    ends = [end.point for end in (piece.low, piece.high) if not end.is_open]
    if not ends or not any(part.op in ("pow", "exp", "kl") for part in subtrees(want.expr)):
        return
    outside = context_of(want.given)
    for points in dict.fromkeys((*((point,) for point in ends), tuple(ends))):
        rest = Piece(piece.signs, *(End(end.point, end.is_open or end.point in points) for end in piece[1:]))
        wants, plan = [], None
        for point in points:
            left, right = (tidy(substitute(side, {x.name: point}), outside) for side in (want.left, want.right))
            wants.append(Want(left, right, (Piece(piece.signs),), want.given))
            gap = difference(x, point) if point is piece.low.point else difference(point, x)
            plan = plans.split(Fact(gap, POSITIVE), holds=plan, fails=plans.replace(x, point))
        idea = Cases((*(Relation((x, point), ("==",)) for point in points), *rest.bounds(x)))
        yield Step(idea, _CASES / 2 * len(points), (*wants, want.on(rest)), (plan,))
        if want.expr.free - x.free and want.right is not ZERO:
            # Without its ends, the variable may serve as a parameter.
            inner = Want(want.left, want.right, (Piece(piece.signs),), (*want.given, *rest.bounds(x)))
            yield Step(idea, _CASES / 2 * len(points), (*wants, inner), (plan,))
