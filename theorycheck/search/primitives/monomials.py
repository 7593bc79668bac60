"""A term of a normal form as a function of one variable: powers, an exponential, and other factors."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from theorycheck.kernel.algebra import NOTHING, Monomial, Poly, coefficient, monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import cancel
from theorycheck.syntax.expr import ONE, Expr
from theorycheck.syntax.traversal import substitute

Powers = dict[Expr, Poly]
_MAX_DEGREE = 10


class Shape(NamedTuple):
    """The product of each base to a constant power, of exp(exponent), of the others and of the sign."""

    powers: Powers
    exponent: Poly
    others: Monomial
    sign: int


def groups(poly: Poly, t: Expr) -> dict[Monomial, Poly]:
    """The constant coefficient of each product of atoms that hold the variable."""
    return poly.collect(lambda atom: t.name in atom.expr.free)


def shape(monomial: Monomial, t: Expr) -> Shape:
    """The shape of a product of atoms that hold the variable."""
    powers: Powers = {}
    exponent, others, sign = NOTHING, [], 1
    for atom, power in monomial:
        if atom.op in ("var", "base"):
            powers[atom.expr] = Poly.constant(coefficient(power))
        elif atom.op == "exp":
            exponent += atom.parts[0].scale(coefficient(power))
        else:
            others.append((atom, power))
    for inner, scale in groups(exponent, t).items():
        if len(inner) == 1 and inner[0][0].op == "log" and inner[0][1] == 1:
            base = inner[0][0].parts[0].expr
            opposite = (-inner[0][0].parts[0]).expr
            if (whole := whole_number(powers.get(opposite, NOTHING))) is not None:
                moved, sign = powers.pop(opposite, NOTHING), sign * (-1 if whole % 2 else 1)
                powers[base] = powers.get(base, NOTHING) + moved
            powers[base] = powers.get(base, NOTHING) + scale
            exponent -= Poly.of(inner) * scale
    return Shape(powers, exponent, tuple(others), sign)


def stretched(form: Shape, t: Expr) -> tuple[Expr, Expr, Expr] | None:
    """a, b and p, if the shape is t^(a - 1)*exp(-b*t^p)."""
    decay = groups(form.exponent, t)
    if form.others or form.sign < 0 or form.powers.keys() - {t} or len(decay) != 1:
        return None
    ((monomial, rate),) = decay.items()
    inner = shape(monomial, t)
    if inner.exponent or inner.others or list(inner.powers) != [t]:
        return None
    return form.powers.get(t, NOTHING).expr + 1, (-rate).expr, inner.powers[t].expr


def coefficients(poly: Poly, t: Expr, max_degree: float = inf) -> list[Poly] | None:
    """The coefficients of a polynomial in the variable, from the constant one up to one that is not 0."""
    found = {}
    for monomial, scale in groups(poly, t).items():
        power = monomial[0][1] if monomial else 0
        is_power = not monomial or (len(monomial) == 1 and monomial[0][0].expr is t)
        if not is_power or not 0 <= power <= max_degree or power.denominator != 1:
            return None
        found[int(power)] = scale
    return [found.get(degree, NOTHING) for degree in range(max(found, default=-1) + 1)]


def whole_number(power: Poly) -> int | None:
    """The power, if it is one integer."""
    return None if power.rational is None or power.offset.q != 1 else int(power.offset.p)


def partial_fractions(context: Context, powers: Powers, t: Expr) -> list[tuple[Expr, Powers]] | None:
    """A product of powers of linear functions as a combination of single ones."""
    lines = {base: context.normal(base).linear_in(t.name) for base in powers}
    if None in lines.values() or sum(whole_number(power) is None for power in powers.values()) > 1:
        return None
    if sum(abs(whole_number(power) or 0) for power in powers.values()) > _MAX_DEGREE and len(powers) > 1:
        return None

    def split(scale: Expr, current: Powers) -> Iterator[tuple[Expr, Powers]]:
        current = {base: power for base, power in current.items() if power}
        if len(current) < 2:
            yield scale, current
            return
        first, second, *_ = sorted(current, key=lambda base: -(whole_number(current[base]) or -_MAX_DEGREE))
        (a, b), (c, d) = lines[first] or (NOTHING, NOTHING), lines[second] or (NOTHING, NOTHING)
        gap, unit = (b * c - a * d).expr, Poly.constant(1)
        # The identity c*first - a*second == gap lowers a positive power, or raises a negative one.
        if current[first].offset > 0:
            lowered = current | {first: current[first] - unit}
            yield from split(scale * a.expr / c.expr, lowered | {second: current[second] + unit})
            yield from split(scale * gap / c.expr, lowered)
        elif whole_number(current[second]) is None:
            yield scale, current
        else:
            yield from split(scale * c.expr / gap, current | {first: current[first] + unit})
            yield from split(-scale * a.expr / gap, current | {second: current[second] + unit})

    found = list(split(ONE, powers))
    return None if any(len(part) > 1 for _, part in found) else found


def geometric(context: Context, poly: Poly, t: Expr) -> tuple[list[Poly], Expr, Expr] | None:
    """A form as a polynomial times a power with a constant ratio: the coefficients, the power and the ratio."""
    parts = cancel(poly).collect(lambda atom: atom.op in ("exp", "pow") and t.name in atom.expr.free)
    if len(parts) != 1:
        return None
    ((monomial, rest),) = parts.items()
    power, found = monomial_expr(monomial), coefficients(rest, t)
    ratio = cancel(context.normal(shifted(power, t, 1) / power))
    return None if found is None or t.name in ratio.free else (found, power, ratio.expr)


def shifted(tree: Expr, t: Expr, step: int) -> Expr:
    """The formula at t + step."""
    return substitute(tree, {t.name: t + step})
