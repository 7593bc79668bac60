"""Recognising a sum or an integral as a multiple of one that an axiom evaluates."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from flint import fmpq

from theorycheck.kernel.algebra import NOTHING, Poly
from theorycheck.kernel.axioms import axiom
from theorycheck.kernel.binders import body_at
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.identities import formula
from theorycheck.search import plans
from theorycheck.search.primitives.monomials import Shape, geometric, groups, shape, stretched
from theorycheck.search.primitives.sums import reduced
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr
from theorycheck.syntax.traversal import substitute

# The terms m(k) of these series have m(k + 1)/m(k) = rise(k)/fall(k + 1). The third formula is fall(k)*m(k), spelt so
# that it has one form up to one past the last index. A polynomial factor then telescopes, but for a constant.
_RATIOS = {
    "exponential-series": ("x", "k", "k*x^k/factorial(k)"),
    "binomial-theorem": ("x*(a - k)", "k", "k*(a + 1 - k)/(a + 1)*binomial(a + 1, k)*x^k"),
}
_MAX_START = 8
_PARTIAL = {"exponential-series": "poisson-sum", "binomial-theorem": "binomial-sum"}


class KnownValue(NamedTuple):
    """An axiom with values for its variables, and the multiple of its body that a given body holds."""

    name: str
    values: dict[str, Expr]
    weight: Expr

    @property
    def tree(self) -> Expr:
        """The sum or the integral that the axiom evaluates."""
        return substitute(axiom(self.name).claim.statement.sides[0], self.values)

    @property
    def value(self) -> Expr:
        """The formula that the axiom gives for it."""
        return substitute(axiom(self.name).claim.statement.sides[1], self.values)

    def step(self, then: Proof | None = None) -> Proof:
        """Put its value for it."""
        return plans.known(axiom(self.name), self.values, then=then)


class KnownSeries(NamedTuple):
    """At t - shift, a sum's term is the increment of the primitive plus a multiple of the model's term at t."""

    model: KnownValue
    shift: int
    primitive: Expr


def _factorials(form: Shape, t: Expr) -> list[tuple[fmpq, Expr]]:
    """The slope and the intercept in t of each factorial that divides the term. A squared one counts twice."""
    lines = []
    for monomial, scale in groups(form.exponent, t).items():
        if len(monomial) == 1 and monomial[0][0].op == "loggamma" and scale.rational in (-1, -2):
            slope, intercept = monomial[0][0].parts[0].linear_in(t.name) or (NOTHING, NOTHING)
            lines += [(slope.offset, intercept.expr - 1)] * int(-scale.offset)
    return lines


def _candidates(context: Context, poly: Poly, t: Expr, last: Expr) -> Iterator[tuple[str, Expr]]:
    """Axioms whose terms have the gamma functions of this form, each with a value for its parameter."""
    form = shape(next(iter(groups(poly, t))), t)
    lines = _factorials(form, t)
    slopes = [slope for slope, _ in lines]
    if sorted(slopes) == [-1, 1]:
        size = min(lines, key=lambda pair: pair[0])[1]
        yield from (("binomial-theorem", a) for a in dict.fromkeys(context.normal(size + k).expr for k in (0, -1, -2)))
    elif slopes == [1]:
        yield "exponential-series", ZERO
    elif last is OO and slopes == [2]:
        yield "cosh-series", ZERO
    elif last is OO and slopes == [1, 1]:
        order = max((a for _, a in lines), key=lambda a: a.size)
        yield from (("bessel-series", order + k) for k in (0, -1, 1, -2))
    elif last is OO and not slopes and len(form.powers) == 1:
        yield (
            ("logarithmic-series", ZERO)
            if form.exponent or form.others
            else ("zeta-series", -next(iter(form.powers.values())).expr)
        )


class _Match(NamedTuple):
    """A term as that of an axiom with parameter `a` at t + shift, times a polynomial and a power of `ratio`."""

    name: str
    a: Expr
    shift: int
    polynomial: list[Poly]
    power: Expr
    ratio: Expr
    is_partial: bool


def _match(scope: Context, tree: Expr, body: Expr, t: Expr, name: str, a: Expr, shift: int) -> _Match | None:
    a = scope.normal(a + shift if name == "binomial-theorem" else a - shift if name == "bessel-series" else a).expr
    plain, first = KnownValue(name, {"a": a, "x": ONE}, ONE).tree, _small_start(tree)
    divisor = body_at(plain, t + shift)
    starts_too_early = first is not None and first + shift < (plain.args[2].rational or 0)
    if starts_too_early or not scope.is_defined(divisor):
        return None
    if (found := geometric(scope, scope.normal(body / divisor), t)) is None:
        return None
    polynomial, power, ratio = found
    if (len(polynomial) != 1 and name not in _RATIOS) or (name == "zeta-series" and ratio is not ONE):
        return None
    is_partial = name == "binomial-theorem" and not scope.equal(a, tree.args[3] + shift)
    return _Match(name, a, shift, polynomial, power, ratio, is_partial)


def _small_start(tree: Expr) -> int | None:
    """The first index of a sum, if it is a small number."""
    first = tree.args[2].rational
    return int(first.p) if first is not None and abs(first) <= _MAX_START else None


def _best_match(scope: Context, tree: Expr, body: Expr, t: Expr) -> _Match | None:
    poly, first = scope.normal(body), _small_start(tree)
    if not poly:
        return None
    shifts = dict.fromkeys([0, -(first or 0), 1, 2, -1])
    found = []
    for (name, a), shift in product(_candidates(scope, poly, t, tree.args[3]), shifts):
        if (match := _match(scope, tree, body, t, name, a, shift)) is not None:
            found.append(match)
            if not match.is_partial and not shift:
                break
    # A series can be begun later only by a few terms, or by a partial sum that has a formula.
    usable = (match for match in found if first is not None or match.name in _PARTIAL)
    return min(usable, key=lambda match: (match.is_partial, abs(match.shift), len(match.polynomial)), default=None)


def series(scope: Context, tree: Expr, body: Expr, t: Expr) -> KnownSeries | None:
    """The known series that a sum is, up to its ends. The scope has t in the range, where the term is `body`."""
    if (match := _best_match(scope, tree, body, t)) is None:
        return None
    name, a, shift, polynomial, power, x, _ = match
    last = tree.args[3]
    values, scale, primitive = {"a": a, "x": x}, scope.normal(substitute(power, {t.name: ZERO})).expr, ZERO
    if len(polynomial) > 1:
        rise, fall, edge = (substitute(formula(text), values | {"k": t}) for text in _RATIOS[name])
        quotient, polynomial = reduced(scope, polynomial, t, rise, fall)
        primitive = scale * quotient * edge
    model = KnownValue(name, values, scale * polynomial[0].expr if polynomial else ZERO)
    if last is not OO and not scope.equal(model.tree.args[3], last + shift):
        model = model._replace(name=_PARTIAL[name], values=values | {"m": last})
    return KnownSeries(model, shift, primitive)


def integrals(scope: Context, tree: Expr, body: Expr, t: Expr) -> list[KnownValue] | None:
    """The gamma or beta integrals that an integral is a combination of."""
    if tree.args[2] is not ZERO:
        return None
    models = []
    for monomial, scale in groups(scope.normal(body), t).items():
        form = shape(monomial, t)
        rest = {base: power for base, power in form.powers.items() if base is not t}
        if tree.args[3] is OO and (found := stretched(form, t)) is not None:
            models.append(KnownValue("gamma-integral", dict(zip("abp", found, strict=True)), scale.expr))
        elif tree.args[3] is ONE and not (form.others or form.exponent) and all(scope.equal(x, 1 - t) for x in rest):
            values = {"a": form.powers.get(t, NOTHING).expr + 1, "b": Poly.sum(rest.values()).expr + 1}
            models.append(KnownValue("beta-integral", values, form.sign * scale.expr))
        else:
            return None
    return models or None
