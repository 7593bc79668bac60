"""Guesses at where a `Sup` or an `Inf` is attained or approached."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from flint import arb, fmpq

from theorycheck.asymptotics.values import limit_in, value_at
from theorycheck.constants.decimals import beside
from theorycheck.constants.spelling import tidied
from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.eventual.bindings import STEP
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.numerics.digits import round_down
from theorycheck.search.roots import roots
from theorycheck.search.samples import samples_of
from theorycheck.syntax.claim import POSITIVE, Fact, Relation
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, infinity, number
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees

_FAR, _SAMPLES, _TIE = 10**8, 12, 1e-12
_GRID, _ZOOMS, _DIGITS = 40, 6, (2, 5, 12)


class Candidate(NamedTuple):
    """A point with the body's value there, or a point that moves with the limit of those values."""

    point: Expr
    value: Expr


def _at(tree: Expr, point: Expr) -> Candidate:
    return Candidate(point, substitute(tree.args[0], {tree.args[1].name: point}))


def _place(tree: Expr, odds: Expr) -> Expr:
    """A point of the range, which runs from the lower end to the upper one as the odds run from 0 to oo."""
    low, high = tree.args[2:]
    if infinity(low):
        return odds - 1 / odds if infinity(high) else high - 1 / odds
    return low + odds if infinity(high) else (low + odds * high) / (1 + odds)


def interior(tree: Expr) -> Candidate:
    """Any point of the range."""
    return _at(tree, _place(tree, ONE))


def _inside(aim: Aim, tree: Expr) -> tuple[Context, Expr, Expr]:
    """The context of the range, with its variable and the body."""
    x, (low, high) = aim.fresh("x"), tree.args[2:]
    within = aim.assume(relation(low, "<", x), relation(x, "<", high))
    return within.context, x, _at(tree, x).value


def _pieces(body: Expr, x: Expr) -> tuple[list[Expr], list[Expr]]:
    """The smooth formulas that the body is made of, and those whose zeros are its corners."""
    kink = next((part for part in subtrees(body) if part.op in ("min", "max", "abs") and x.name in part.free), None)
    if kink is None:
        return [body], []
    first, second = (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args
    parts = [_pieces(replace_parts(body, {kink: arg}), x) for arg in (first, second)]
    return [p for smooth, _ in parts for p in smooth], [first - second, *(c for _, corners in parts for c in corners)]


def _slopes(body: Expr, x: Expr) -> Iterator[Expr]:
    for piece in _pieces(body, x)[0]:
        with suppress(NoDerivative):
            yield derivative(piece, x)


def _zeros(aim: Aim, tree: Expr, formulas: list[Expr]) -> list[Candidate]:
    context, x, _ = _inside(aim, tree)
    points = dict.fromkeys(root.value for formula in formulas for root in roots(context, formula, x.name))
    tidy = (_at(tree, tidied(point, aim.context)) for point in points)
    return [Candidate(point, tidied(value, aim.context)) for point, value in tidy]


def _ends(aim: Aim, tree: Expr) -> Iterator[Candidate]:
    stepping = aim._replace(fixed=aim.names, integers=aim.integers | STEP.free).towards(relation(STEP, "->", OO))
    low, high = tree.args[2:]
    for end, side in ((low, 1), (high, -1)):
        point = -side * STEP if infinity(end) else end + side / STEP
        if (value := limit_in(stepping, _at(tree, point).value)) is not None:
            yield Candidate(point, value if infinity(value) else tidied(value, aim.context))


def _points(aim: Aim, names: frozenset[str]) -> list[dict[str, arb]]:
    """Sample values of the variables, with the moving one near its limit."""
    context = aim.context
    if aim.limit is not None:
        x, anchor = aim.limit.sides
        near = infinity(anchor) * x - _FAR if infinity(anchor) else ONE / _FAR**2 - (x - anchor) ** 2
        context = context.assume(Fact(near, POSITIVE))
    samples = samples_of(context)
    return [samples.point(index, names) for index in range(min(samples.count, _SAMPLES if names else 1))]


def _height(tree: Expr, candidate: Candidate, point: dict[str, arb]) -> arb | None:
    """The candidate's value, negated for an `Inf`, or None if it is not in the range."""
    sign, (low, high) = 1 if tree.op == "Sup" else -1, tree.args[2:]
    if infinity(candidate.value):
        return arb(sign * infinity(candidate.value) * float("inf"))
    if STEP.name not in candidate.point.free:
        gaps = [side * (candidate.point - end) for end, side in ((low, 1), (high, -1)) if not infinity(end)]
        if not all(value_at(gap, point) > 0 for gap in gaps):
            return None
    height = sign * value_at(candidate.value, point)
    return height if height.is_finite() else None


@lru_cache(maxsize=256)
def candidates(aim: Aim, tree: Expr) -> list[Candidate]:
    """Stationary points, corners and ends that are the best of these at each sample point."""
    _, x, body = _inside(aim, tree)
    found = [*_zeros(aim, tree, [*_slopes(body, x), *_pieces(body, x)[1]]), *_ends(aim, tree)]
    best = found
    for point in _points(aim, tree.free):
        heights = {c: height for c in (*found, interior(tree)) if (height := _height(tree, c, point)) is not None}
        best = [
            c for c in best if c in heights and not any(h > heights[c] + _slack(heights[c]) for h in heights.values())
        ]
    return best


def _slack(height: arb) -> arb:
    return abs(height) * _TIE if height.is_finite() else arb(0)


def approaches(aim: Aim, tree: Expr) -> list[Candidate]:
    """Other points that may be good enough: where two terms balance, the ends, and the best that a scan sees."""
    _, x, body = _inside(aim, tree)
    terms = [term for term in body.args if x.name in term.free] if body.op == "add" else []
    found = [_at(tree, point) for point in _scanned(tree)]
    found += _zeros(aim, tree, [*_slopes(body, x), *(a - b for a, b in combinations(terms, 2))])
    found += [*_ends(aim, tree), interior(tree)]
    points = _points(aim, tree.free)
    usable = (c for c in dict.fromkeys(found) if all(_height(tree, c, point) is not None for point in points))
    return [candidate for candidate in usable if candidate not in candidates(aim, tree)]


def _scanned(tree: Expr) -> list[Expr]:
    """For a binder without free variables: the best point of an ever finer grid, to more and more digits."""
    if tree.free:
        return []
    middle, width = 0.0, 60.0
    for _ in range(_ZOOMS):
        grid = [middle + width * (2 * i / _GRID - 1) for i in range(_GRID + 1)]
        places = {u: _place(tree, number(fmpq(*(2.0**u).as_integer_ratio()))) for u in grid}
        heights = {u: h for u, place in places.items() if (h := _height(tree, _at(tree, place), {})) is not None}
        if not heights:
            return []
        middle, width = max(heights, key=lambda u: heights[u].mid()), 4 * width / _GRID
    return [parse_expr(round_down(value_at(places[middle], {}), digits)) for digits in _DIGITS]


def rough_bounds(aim: Aim, tree: Expr, other: Expr, best: list[Candidate]) -> Iterator[Expr]:
    """Bounds on the body that may lie strictly between its optimum and the other side."""
    sign = 1 if tree.op == "Sup" else -1
    values = [candidate.value for candidate in best or approaches(aim, tree)[:3] if not infinity(candidate.value)]
    for value in values:
        if not (value.free or other.free or infinity(other)):
            yield from (beside((value + other) / 2, sign, digits) for digits in _DIGITS)
        yield from (value, value * 2, value / 2)


def cases(aim: Aim, tree: Expr) -> Iterator[Relation]:
    """Open questions that decide where the optimum is: the slope at an end, or a corner's place in the range."""
    _, x, body = _inside(aim, tree)
    ends = [end for end in tree.args[2:] if not infinity(end)]
    formulas = [
        substitute(formula, {x.name: end}) for formula in (*_slopes(body, x), *_pieces(body, x)[1]) for end in ends
    ]
    for formula in filter(aim.context.is_defined, formulas):
        for symbol in "<>":
            case = relation(tidied(formula, aim.context), symbol, ZERO)
            if not any(aim._replace(link=link).is_evident for link in (case, case.negation())):
                yield case
