"""Antidifferences: polynomials times geometric terms, and terms that telescope."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from theorycheck.kernel.algebra import NOTHING, Poly, monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import cancel, is_zero
from theorycheck.search.primitives.monomials import coefficients, geometric, groups, partial_fractions, shape, shifted
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, product, total

_MAX_SHIFT = 4
_MAX_TERMS = 12


def reduced(context: Context, found: list[Poly], t: Expr, rise: Expr, fall: Expr) -> tuple[Expr, list[Poly]]:
    """q and a remainder of low degree such that the polynomial is q(t + 1)*rise - q(t)*fall plus the remainder."""
    quotient = ZERO
    for degree in reversed(range(len(found) + 1)):
        image = coefficients(context.normal((t + 1) ** degree * rise - t**degree * fall), t) or []
        while image and is_zero(image[-1]):
            image.pop()
        if image and len(image) <= len(found):
            scale = cancel(context.normal(found[len(image) - 1].expr / image[-1].expr))
            quotient += scale.expr * t**degree
            found = [cancel(old - scale * new) for old, new in zip(found, image[:-1], strict=False)]
    return quotient, found


def _simple_terms(context: Context, poly: Poly, t: Expr) -> Poly:
    """The form with its rational terms in partial fractions."""
    parts = []
    for monomial, scale in groups(poly, t).items():
        form = shape(monomial, t)
        fractions = None if form.exponent or form.others else partial_fractions(context, form.powers, t)
        singles = [
            form.sign * c * product(base**power.expr for base, power in part.items()) for c, part in fractions or ()
        ]
        parts.append(scale.expr * (total(singles) if singles else monomial_expr(monomial)))
    return context.normal(total(parts))


def _cancellations(context: Context, poly: Poly, t: Expr) -> Iterator[tuple[Expr, Poly]]:
    """Antidifferences of parts of the form, found by moving one term onto another, with what is left."""
    terms = groups(poly, t)
    if len(terms) >= _MAX_TERMS:
        return
    for monomial, scale in terms.items():
        term = Poly.of(monomial) * scale
        for step in range(1, _MAX_SHIFT + 1):
            rest = poly - term + context.normal(shifted(term.expr, t, step))
            if len(groups(rest, t)) < len(terms):
                yield -total(shifted(term.expr, t, k) for k in range(step)), rest


@lru_cache(maxsize=512)
def antidifference(context: Context, body: Expr, t: Expr, special: tuple[str, ...] = ("loggamma",)) -> Expr | None:
    """A function F for which F(t + 1) - F(t) should be the body on the context. It may use the special functions."""
    parts, rest = [], NOTHING
    whole = context.normal(body)
    for monomial, cofactor in whole.collect(
        lambda atom: atom.op in ("exp", "pow") and t.name in atom.expr.free
    ).items():
        term = Poly.of(monomial) * cofactor
        if (found := geometric(context, term, t)) is None:
            rest += term
        else:
            parts.append(reduced(context, found[0], t, found[2], ONE)[0] * found[1])
    rest = _simple_terms(context, rest, t)
    while (step := next(_cancellations(context, rest, t), None)) is not None:
        parts.append(step[0])
        rest = step[1]
    for monomial, scale in groups(rest, t).items():
        term = Poly.of(monomial)
        if (found := geometric(context, term, t)) is not None:
            parts.append(scale.expr * reduced(context, found[0], t, found[2], ONE)[0] * found[1])
            continue
        (atom, power), *others = monomial
        line = (atom.parts[0] if atom.op == "log" else atom.poly).linear_in(t.name)
        function = {("log", 1): "loggamma", ("base", -1): "digamma"}.get((atom.op.replace("var", "base"), int(power)))
        if others or line is None or function not in special or power.denominator != 1:
            return None
        slope, value = line[0].expr, call(function, t + line[1].expr / line[0].expr)
        parts.append(scale.expr * (value + t * call("log", slope) if function == "loggamma" else value / slope))
    return total(parts)
