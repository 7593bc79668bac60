"""Solving a normal form for one variable. The answers only guide the search."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from theorycheck.kernel.algebra import NOTHING, Atom, Exponent, Monomial, Poly, TooLarge, coefficient, monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.projection import oriented
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import NONNEGATIVE, NONPOSITIVE, POSITIVE
from theorycheck.syntax.expr import Expr, call, number, var

_INVERSES = {"log": "exp", "exp": "log", "atan": "tan", "asin": "sin"}
_MAX_DEPTH = 4


class Root(NamedTuple):
    """A zero of a form. Where the form is not negative, the variable is above (side 1), below (-1) or either (0)."""

    value: Expr
    side: int
    is_strict: bool = False


def direction(signs: int) -> int:
    """1 or -1 if the signs are all on one side of 0, else 0."""
    return 1 if within(signs, NONNEGATIVE) else -1 if within(signs, NONPOSITIVE) else 0


@lru_cache(maxsize=8192)
def roots(context: Context, tree: Expr, name: str) -> list[Root]:
    """The zeros in the variable that can be written down."""
    try:
        found = _roots(context, context.normal(tree), name, _MAX_DEPTH)
        return [root._replace(value=context.normal(root.value).expr) for root in found]
    except TooLarge:
        return []


def _roots(context: Context, poly: Poly, name: str, depth: int) -> list[Root]:
    if name not in poly.free or not depth:
        return []
    if (line := poly.linear_in(name)) is not None:
        return [Root(-line[1].expr / line[0].expr, direction(context.ranges.signs(line[0])))]
    outside, core = context.ranges.core(poly)
    scale, powers = factor(core)
    moving = [atom for atom, _ in powers if name in atom.expr.free]
    if len(moving) > 1 or (len(powers) > 1 and moving):
        return [Root(root.value, 0) for atom in moving for root in _roots(context, atom.poly, name, depth - 1)]
    return _irreducible_roots(context, core if outside == POSITIVE else -core, name, depth)


def _irreducible_roots(context: Context, poly: Poly, name: str, depth: int) -> list[Root]:
    """The zeros of one moving term, of two that balance, of a sum of logarithms, or of a quadratic in one atom."""
    groups = poly.collect(lambda atom: name in atom.expr.free)
    rest = groups.pop((), NOTHING)
    if len(groups) == 1:
        ((powers, slope),) = groups.items()
        return _monomial_roots(context, powers, slope, rest, name, depth)
    if len(groups) == 2 and not rest and any(atom.op == "exp" for powers in groups for atom, _ in powers):
        (first, a), (second, b) = groups.items()
        balance = call("log", monomial_expr(first) / monomial_expr(second)) - call("log", -b.expr / a.expr)
        return [Root(root.value, 0) for root in _roots(context, context.normal(balance), name, depth - 1)]
    if groups and all(len(powers) == 1 and powers[0][0].op == "log" and powers[0][1] == 1 for powers in groups):
        lead = next(iter(groups.values()))
        ratio = context.normal(call("exp", poly.expr / lead.expr) - 1)
        return _turned(_roots(context, ratio, name, depth - 1), direction(context.ranges.signs(lead)))
    return _quadratic_roots(context, groups, rest, name, depth)


def _monomial_roots(context: Context, powers: Monomial, slope: Poly, rest: Poly, name: str, depth: int) -> list[Root]:
    """The zeros of slope*powers + rest."""
    side, target = direction(context.ranges.signs(slope)), -rest.expr / slope.expr
    if len(powers) == 1 and powers[0][0].op != "exp":
        return _power_roots(context, *powers[0], target, side, name, depth)
    if not rest:
        return []
    logarithm = call("log", monomial_expr(powers)) - call("log", target)
    return _turned(_roots(context, context.normal(logarithm), name, depth - 1), side)


def _turned(found: list[Root], side: int) -> list[Root]:
    return [Root(root.value, root.side * side) for root in found]


def _power_roots(
    context: Context, atom: Atom, power: Exponent, target: Expr, side: int, name: str, depth: int
) -> list[Root]:
    size = coefficient(power)
    value, side = target ** (1 / size), side if size > 0 else -side
    if atom.op == "abs" and side < 0 and depth == _MAX_DEPTH:
        return [root for sign in (1, -1) for root in roots(context, value + sign * atom.parts[0].expr, name)]
    branch = 1 if size.q > 1 or size.p % 2 else direction(context.ranges.signs(atom.poly))
    if branch:
        return _turned(_atom_roots(context, atom, value * branch, name, depth), side * branch)
    # An even power below a bound confines the atom from both sides; above a bound it does not.
    side = min(side, 0)
    return [
        root for sign in (1, -1) for root in _turned(_atom_roots(context, atom, value * sign, name, depth), side * sign)
    ]


def _atom_roots(context: Context, atom: Atom, value: Expr, name: str, depth: int) -> list[Root]:
    if atom.op == "var":
        return [Root(value, 1)]
    if atom.op == "abs":
        return [Root(r.value, 0) for v in (value, -value) for r in roots(context, atom.parts[0].expr - v, name)]
    if atom.op == "Phi" and context.equal(value, number(1) / 2):
        value = number(0)
    elif atom.op in _INVERSES:
        value = call(_INVERSES[atom.op], value)
    elif atom.op != "base":
        return []
    return _roots(context, atom.parts[0] - context.normal(value), name, depth - 1)


def _quadratic_roots(context: Context, groups: dict[Monomial, Poly], rest: Poly, name: str, depth: int) -> list[Root]:
    if len(groups) != 2 or any(len(powers) != 1 for powers in groups):
        return []
    (((atom, low),), b), (((other, high),), a) = sorted(groups.items(), key=lambda item: item[0][0][1])
    if atom is not other or high != 2 * low or low < 0:
        return []
    spread, lead = call("sqrt", (b * b - (a * rest).scale(4)).expr), direction(context.ranges.signs(a))
    # With a nonnegative unknown and roots of opposite signs, only the larger root matters.
    is_single = (
        lead and direction(context.ranges.signs(atom.poly)) > 0 and direction(context.ranges.signs(rest)) == -lead
    )
    found = []
    for sign in (lead,) if is_single else (1, -1):
        side = lead if is_single else sign if lead < 0 else 0
        found += _power_roots(context, atom, low, (sign * spread - b.expr) / (2 * a.expr), side, name, depth)
    return found


@lru_cache(maxsize=4096)
def limits_of(context: Context, name: str) -> list[Root]:
    """The bounds that the facts put on a variable, those that involve other variables first."""
    found: dict[tuple[Expr, int], Root] = {}
    for fact in (fact for fact in context.facts if name in fact.expr.free):
        for poly, signs in oriented(context, fact):
            for value, side, _ in roots(context, poly.expr, name):
                if side:
                    found.setdefault((value, side), Root(value, side, signs == POSITIVE))
    values = context.ranges.box(frozenset([name]))[var(name)]
    for side, half in ((1, values), (-1, -values)):
        end = half.rational_ends()[0]
        if end is not None and end.height_bits() < 64:
            # The interval's end is at least as tight as any rational bound that a fact states.
            found = {key: root for key, root in found.items() if root.side != side or root.value.rational is None}
            found[number(end * side), side] = Root(number(end * side), side, half.lo_open)
    return sorted(found.values(), key=lambda root: not root.value.free)
