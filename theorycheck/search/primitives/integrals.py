"""Antiderivatives of powers, exponentials, Gaussians and waves, by parts and by substitution."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import comb

from flint import fmpq

from theorycheck.kernel.algebra import Atom, Exponent, Monomial, Poly, monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import cancel
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.projection import bounds
from theorycheck.search.atom_kinds import WAVES
from theorycheck.search.primitives.monomials import (
    Powers,
    Shape,
    coefficients,
    groups,
    partial_fractions,
    shape,
    stretched,
    whole_number,
)
from theorycheck.search.roots import direction, roots
from theorycheck.syntax.claim import ANY, Fact
from theorycheck.syntax.expr import ONE, PI, ZERO, Expr, call, fresh, total, var
from theorycheck.syntax.traversal import replace_outer, substitute

_BY_PARTS = ("log", "Phi", "atan", "asin")
_HALF = fmpq(1, 2)


@lru_cache(maxsize=1024)
def antiderivative(context: Context, body: Expr, t: Expr, depth: int = 5, changes: int = 2) -> Expr | None:
    """A function whose derivative in t should be the body on the context."""
    if not depth:
        return None
    parts = []
    for monomial, scale in groups(context.normal(body), t).items():
        if (part := next(_attempts(context, monomial, t, depth - 1, changes), None)) is None:
            return None
        parts.append(scale.expr * part)
    return total(parts)


def _attempts(context: Context, monomial: Monomial, t: Expr, depth: int, changes: int) -> Iterator[Expr]:
    form = shape(monomial, t)
    degree = whole_number(form.powers.get(t, Poly({}))) if form.powers.keys() <= {t} else None
    if not form.exponent and not form.others:
        yield from (form.sign * found for found in _algebraic(context, form.powers, t))
    elif degree is not None and degree >= 0:
        yield from _exponential(form, degree, t)
    for atom, power in form.others:
        if atom.op in _BY_PARTS and power > 0 and power.denominator == 1:
            rest = monomial_expr(tuple(item for item in monomial if item[0] is not atom))
            if (outer := antiderivative(context, rest, t, depth, 0)) is not None and atom not in context.normal(
                outer
            ).atoms:
                u = atom.expr ** int(power)
                if (inner := antiderivative(context, outer * derivative(u, t), t, depth, changes)) is not None:
                    yield outer * u - inner
    if changes:
        yield from _substitutions(context, monomial, t, depth, changes - 1)
    if changes > 1 and (found := stretched(form, t)) is not None:
        yield _incomplete_gamma(context, t, *found)


def _incomplete_gamma(context: Context, t: Expr, a: Expr, b: Expr, p: Expr) -> Expr:
    """The antiderivative of t^(a - 1)*exp(-b*t^p), with the order brought down by parts."""
    if p.rational is not None and 0 < p.rational < context.normal(a).offset < 8 * p.rational:
        return ((a - p) * _incomplete_gamma(context, t, a - p, b, p) - t ** (a - p) * call("exp", -b * t**p)) / (b * p)
    return call("gamma", a / p) / (p * b ** (a / p)) * call("chi2_cdf", 2 * b * t**p, 2 * a / p)


def _power(context: Context, base: Expr, power: Poly, slope: Expr) -> Expr:
    """The antiderivative of a power of a linear function."""
    if power.rational == -1:
        return call("log", base * (direction(context.signs(base)) or 1)) / slope
    higher = (power + Poly.constant(1)).expr
    return base**higher / (higher * slope)


def _algebraic(context: Context, powers: Powers, t: Expr) -> Iterator[Expr]:
    if (fractions := partial_fractions(context, powers, t)) is not None:
        singles = ((scale, *next(iter(part.items()), (t, Poly({})))) for scale, part in fractions)
        yield total(scale * _power(context, base, power, derivative(base, t)) for scale, base, power in singles)
    else:
        yield from _with_quadratic(context, powers, t)


def _with_quadratic(context: Context, powers: Powers, t: Expr) -> Iterator[Expr]:
    """A whole power of t times a whole or half-whole power of a quadratic."""
    degree = whole_number(powers.get(t, Poly({})))
    rest = {base: power for base, power in powers.items() if base is not t or degree is None}
    if len({power.expr for power in rest.values()}) != 1 or (degree or 0) < 0:
        return
    quadratic, power = ONE, next(iter(rest.values())).rational
    for base in rest:
        quadratic *= base
    found = coefficients(context.normal(quadratic), t)
    if found is not None and len(found) == 3 and power is not None and power.q <= 2 and abs(power) < 8:
        c, b, a = (part.expr for part in found)
        shift, level, k = b / (2 * a), context.normal(c - b * b / (4 * a)).expr, degree or 0
        moments = (_quadratic(context, t + shift, a, level, j, power) for j in range(k + 1))
        yield total(comb(k, j) * (-shift) ** (k - j) * moment for j, moment in enumerate(moments))


def _quadratic(context: Context, s: Expr, a: Expr, c: Expr, k: int, r: fmpq) -> Expr:
    """The antiderivative of s^k*(a*s^2 + c)^r in s, where 2*r is whole."""
    q = a * s**2 + c
    if k >= 2:
        return (_quadratic(context, s, a, c, k - 2, r + 1) - c * _quadratic(context, s, a, c, k - 2, r)) / a
    if k == 1:
        return (call("log", q) if r == -1 else q ** (r + 1) / (r + 1)) / (2 * a)
    if r == -1:
        return call("atan", s * call("sqrt", a / c)) / call("sqrt", a * c)
    if r == -_HALF and direction(context.signs(a)) < 0:
        return call("asin", s * call("sqrt", -a / c)) / call("sqrt", -a)
    if r == -_HALF:
        return call("log", call("sqrt", a) * s + call("sqrt", q)) / call("sqrt", a)
    if r > -_HALF:
        return (s * q**r + (2 * c * r * _quadratic(context, s, a, c, 0, r - 1) if r else ZERO)) / (2 * r + 1)
    return (_quadratic(context, s, a, c, 0, r + 1) * (2 * r + 3) - s * q ** (r + 1)) / (2 * c * (r + 1))


def _exponential(form: Shape, degree: int, t: Expr) -> Iterator[Expr]:
    """t^degree times an exponential of a polynomial of degree at most 2, or of degree at most 1 and a wave."""
    found = coefficients(form.exponent, t)
    if found is None or len(found) > 3:
        return
    growth, (_, b, a) = call("exp", form.exponent.expr), [*(part.expr for part in found), ZERO, ZERO, ZERO][:3]
    if a is not ZERO and not form.others:
        width = call("sqrt", -2 * a)
        bell = call("sqrt", 2 * PI) / width * call("Phi", width * (t + b / (2 * a)))
        bell *= ONE if b is ZERO else call("exp", -b * b / (4 * a))
        moments = [ZERO, bell]
        for k in range(degree):
            moments.append((t**k * growth - k * moments[-2] - b * moments[-1]) / (2 * a))
        yield moments[-1]
    elif not form.others:
        moment = ZERO
        for k in range(degree + 1):
            moment = (t**k * growth - k * moment) / b
        yield moment
    elif a is ZERO and len(form.others) == 1 and form.others[0][0].op in WAVES:
        yield from _with_wave(*form.others[0], degree, growth, b, t)


def _with_wave(wave: Atom, power: Exponent, degree: int, growth: Expr, rate: Expr, t: Expr) -> Iterator[Expr]:
    """t^degree times an exponential `growth` at this rate and a wave, or the square of a wave alone."""
    line, angle = wave.parts[0].linear_in(t.name), wave.parts[0].expr
    if line is None:
        return
    frequency = line[0].expr
    if power == 1:
        sine, cosine, size = ZERO, ZERO, rate * rate + frequency * frequency
        for k in range(degree + 1):
            s = t**k * growth * call("sin", angle) - k * sine
            c = t**k * growth * call("cos", angle) - k * cosine
            sine, cosine = (rate * s - frequency * c) / size, (rate * c + frequency * s) / size
        yield sine if wave.op == "sin" else cosine
    elif power == 2 and not degree and rate is ZERO:
        both = call("sin", angle) * call("cos", angle) / frequency
        yield (t + (both if wave.op == "cos" else -both)) / 2


def _inner_functions(monomial: Monomial, t: Expr) -> Iterator[Expr]:
    for atom in dict.fromkeys(reversed(list(Poly({monomial: fmpq(1)}).all_atoms()))):
        if t.name not in atom.expr.free:
            continue
        if any(other is atom and power.denominator == 2 for other, power in monomial):
            yield call("sqrt", atom.expr)
        if atom.op == "log" and atom.parts[0].linear_in(t.name) is None:
            yield atom.parts[0].expr
        if atom.op == "exp" and atom.parts[0].linear_in(t.name) is None:
            yield monomial_expr(next(iter(groups(atom.parts[0], t))))
        elif atom.op != "var":
            yield atom.expr


def _substitutions(context: Context, monomial: Monomial, t: Expr, depth: int, changes: int) -> Iterator[Expr]:
    body = monomial_expr(monomial)
    u = fresh("u", context.names | body.free)
    for inner in list(dict.fromkeys(_inner_functions(monomial, t)))[:5]:
        # A small context that many others share.
        signs = (Fact(x, context.signs(x) or ANY) for x in map(var, sorted(body.free - t.free)))
        extent = bounds(u, context.ranges.interval(context.normal(inner)))
        scope = Context.of((Fact(u, context.signs(inner) or ANY), *signs, *(f for f in extent if f.expr.size < 5)))
        changed = replace_outer(cancel(context.normal(body / derivative(inner, t))).expr, inner, u)
        if t.name in changed.free:
            solutions = roots(context.assume(*scope.facts) if inner.op == "pow" else scope, inner - u, t.name)
            if len(solutions) != 1:
                continue
            back = solutions[0].value
            changed = cancel(scope.normal(substitute(body, {t.name: back}) * derivative(back, u))).expr
        if not scope.is_empty and (found := antiderivative(scope, changed, u, depth, changes)) is not None:
            yield substitute(found, {u.name: inner})
