"""One-sided limits, by expansion in a small positive e. Whatever the expansion does not settle is refused.

A scale (a, b, c) is e^a / L^b / log(L)^c with L = log(1/e); of two scales the larger triple is the smaller function.
The other variables are fixed, so no estimate needs to be uniform in them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from theorycheck.kernel.algebra import NOTHING, UNIT, Exponent, Poly, coefficient, exponent
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import is_zero
from theorycheck.kernel.goals import Rejected, require
from theorycheck.kernel.identities import arguments, conditions, formula
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.functions import FUNCTIONS, smooth_in
from theorycheck.kernel.numerics.intervals import WHOLE
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.syntax.claim import ANY, NEGATIVE, POSITIVE, Fact
from theorycheck.syntax.expr import OO, Expr, call, fresh, infinity, node
from theorycheck.syntax.traversal import substitute

Scale = tuple[Exponent, Exponent, Exponent]
Terms = dict[Scale, Poly]
CONSTANT: Scale = (0, 0, 0)
LOG: Scale = (0, -1, 0)
LOG_LOG: Scale = (0, 0, -1)

# f = main + o(error) as one argument tends to oo, -oo or 0 from above. A row is (position, end): (conditions, main,
# error). DLMF 4.13.10, 4.24.4, 7.12.1, 5.11.1, 5.11.2, 5.15.8, 10.25.2, 10.30.2, 10.40.1, 10.40.2,
# 8.11.2 and 25.2.1.
ASYMPTOTES: dict[str, dict[tuple[int, str], tuple[str, str, str]]] = {
    "atan": {(0, "oo"): ("", "pi/2 - atan(1/x)", "0"), (0, "-oo"): ("", "-pi/2 - atan(1/x)", "0")},
    "Phi": {
        (0, "oo"): ("", "1 - Phi(-x)", "0"),
        (0, "-oo"): ("", "exp(-x^2/2)/sqrt(2*pi)*(-1/x + 1/x^3 - 3/x^5)", "exp(-x^2/2)/x^6"),
    },
    "loggamma": {(0, "oo"): ("", "(x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x) - 1/(360*x^3)", "1/x^4")},
    "digamma": {(0, "oo"): ("", "log(x) - 1/(2*x) - 1/(12*x^2)", "1/x^3")},
    "polygamma": {(1, "oo"): ("x == 1", "1/y + 1/(2*y^2) + 1/(6*y^3)", "1/y^4")},
    "besseli": {
        (1, "0"): ("x > -1", "exp(x*log(y/2))/gamma(x + 1)*(1 + y^2/(4*(x + 1)))", "exp(x*log(y))*y^3"),
        (1, "oo"): ("", "exp(y)/sqrt(2*pi*y)*(1 - (4*x^2 - 1)/(8*y))", "exp(y)/y^2"),
    },
    "besselk": {
        (1, "0"): ("x > 0", "gamma(x)/2*exp(x*log(2/y))", "exp(-x*log(y))"),
        (1, "oo"): ("", "exp(-y)*sqrt(pi/(2*y))*(1 + (4*x^2 - 1)/(8*y))", "exp(-y)/y^2"),
    },
    "lambertw": {(0, "oo"): ("", "log(x/log(x)) + log(log(x))/log(x)", "log(log(x))^3/log(x)^2")},
    "zeta": {(0, "oo"): ("", "1 + 2^(-x) + 3^(-x)", "3^(-x)/x")},
    "chi2_cdf": {(0, "oo"): ("", "1", "exp(-x/4)")},
    "ncx2_cdf": {(0, "oo"): ("", "1", "exp(-x/4)")},
    "poisson_cdf": {(1, "oo"): ("", "0", "exp(-y/2)")},
}


class Undecided(Rejected):
    """The limit depends on the sign of a formula in the other variables, which is not evident."""

    def __init__(self, formula: Expr) -> None:
        super().__init__(f"the sign of {formula} is not evident")
        self.formula = formula


def _shift(a: Scale, b: Scale, multiple: Exponent = 1) -> Scale:
    return a[0] + multiple * b[0], a[1] + multiple * b[1], a[2] + multiple * b[2]


def _sum(*parts: Terms) -> Terms:
    scales = sorted({scale for part in parts for scale in part})
    sums = {scale: Poly.sum(part[scale] for part in parts if scale in part) for scale in scales}
    return {scale: poly for scale, poly in sums.items() if not is_zero(poly)}


def _scaled(terms: Terms, factor: Poly, shift: Scale = CONSTANT) -> Terms:
    return {_shift(scale, shift): poly * factor for scale, poly in terms.items()}


@dataclass(frozen=True)
class Series:
    """exp(growth)*(terms + o(error)). Scales are in order; those of `growth` are unbounded; no error means exact."""

    terms: Terms
    error: Scale | None = None
    growth: Terms = field(default_factory=dict)

    @property
    def size(self) -> Scale | None:
        """A scale that the bracket is O of; None if it is exactly 0."""
        return next(iter(self.terms), self.error)


class _Expansion:
    def __init__(self, context: Context, order: int) -> None:
        self.context, self.order = context, order

    def series(self, terms: Terms, *errors: Scale | None, growth: Terms | None = None) -> Series:
        error = min((scale for scale in errors if scale is not None), default=None)
        kept = [item for item in _sum(terms).items() if error is None or item[0] <= error]
        if len(kept) > self.order + 2:
            kept, error = kept[: self.order + 2], kept[self.order + 1][0]
        return Series(dict(kept), error, growth or {})

    def sign(self, terms: Terms) -> int:
        """The sign of the leading coefficient, which must be evident."""
        require(terms, "there is no leading term")
        lead = next(iter(terms.values())).expr
        if (signs := self.context.signs(lead)) not in (NEGATIVE, POSITIVE):
            raise Undecided(lead)
        return 1 if signs == POSITIVE else -1

    def flat(self, a: Series) -> Series:
        """The same without growth, which must tend to -oo."""
        if not a.growth or a.size is None:
            return Series(a.terms, a.error)
        require(self.sign(a.growth) < 0, "an exponential is unbounded")
        beats_powers = next(iter(a.growth))[:2] < LOG[:2]
        return Series({}, (max(a.size[0], 0) + 4 * self.order, 0, 0) if beats_powers else a.size)

    def add(self, a: Series, b: Series) -> Series:
        if a.size is None or b.size is None:
            return b if a.size is None else a
        excess = _sum(b.growth, _scaled(a.growth, -UNIT))
        if excess and self.context.signs(next(iter(excess.values())).expr) not in (NEGATIVE, POSITIVE):
            a, b = self.flat(a), self.flat(b)
        elif excess and self.sign(excess) > 0:
            return self.add(b, a)
        else:
            b = self.flat(Series(b.terms, b.error, excess))
        return self.series(_sum(a.terms, b.terms), a.error, b.error, growth=a.growth)

    def mul(self, a: Series, b: Series) -> Series:
        if a.size is None or b.size is None:
            return Series({})
        errors = [_shift(error, size) for error, size in ((a.error, b.size), (b.error, a.size)) if error is not None]
        terms = _sum(*(_scaled(b.terms, poly, scale) for scale, poly in a.terms.items()))
        return self.series(terms, *errors, growth=_sum(a.growth, b.growth))

    def taylor(self, function: Expr, u: Expr, a: Series) -> Series:
        """A function of u, smooth at the finite limit of the series, composed with it."""
        centre = {u.name: a.terms.get(CONSTANT, NOTHING).expr}
        small = Series({scale: poly for scale, poly in a.terms.items() if scale > CONSTANT}, a.error)
        result, power = Series({}), Series({CONSTANT: UNIT})
        value = Fact(substitute(function, centre), ANY)
        for degree in range(self.order + 1):
            result = self.add(result, self.mul(power, self.constant(substitute(function, centre))))
            if small.size is None:
                return result
            if degree == self.order:
                break
            function = derivative(function, u) / (degree + 1)
            # Smoothness gives the first derivative's formula a value, but not that of a higher one.
            if degree and not self.context.assume(value).is_defined(substitute(function, centre)):
                break
            power = self.mul(power, small)
        # The remainder is o(power), as small tends to 0.
        return self.series(result.terms, result.error, power.size)

    def constant(self, tree: Expr) -> Series:
        return self.series({CONSTANT: self.context.normal(tree)})

    def monic(self, a: Series) -> tuple[Scale, Poly, Series]:
        """The leading scale and coefficient, and the bracket divided by them, which tends to 1."""
        self.sign(a.terms)
        scale, lead = next(iter(a.terms.items()))
        inverse, back = self.context.normal(1 / lead.expr), _shift(CONSTANT, scale, -1)
        rest = _scaled(a.terms, inverse, back) | {CONSTANT: UNIT}
        return scale, lead, Series(rest, None if a.error is None else _shift(a.error, back))

    def power(self, a: Series, power: Exponent) -> Series:
        if power.denominator == 1 and 0 <= power <= 8:
            return self.mul(a, self.power(a, power - 1)) if power else Series({CONSTANT: UNIT})
        growth = _scaled(a.growth, Poly.constant(coefficient(power)))
        if not a.terms and a.error is not None and power > 0:
            return Series({}, _shift(CONSTANT, a.error, power), growth)
        scale, lead, unit = self.monic(a)
        require(power.denominator == 1 or self.sign(a.terms) > 0, "a root of a negative number")
        front = Series(
            {_shift(CONSTANT, scale, power): self.context.normal(lead.expr ** coefficient(power))}, None, growth
        )
        return self.mul(front, self.taylor(formula("x") ** coefficient(power), formula("x"), unit))

    def log(self, a: Series) -> Series:
        scale, lead, unit = self.monic(a)
        require(self.sign(a.terms) > 0 and not scale[2], "a logarithm is out of reach")
        front = {LOG: Poly.constant(-coefficient(scale[0])), LOG_LOG: Poly.constant(-coefficient(scale[1]))}
        front[CONSTANT] = self.context.normal(call("log", lead.expr))
        return self.add(self.series(_sum(front, a.growth)), self.taylor(formula("log(x)"), formula("x"), unit))

    def exp(self, a: Series) -> Series:
        if a.growth and self.sign(a.growth) > 0:
            require(self.tends(a) < 0, "an exponential of an exponential")
            beats_powers = next(iter(a.growth))[:2] < LOG[:2]
            return Series({}, CONSTANT, {(-2, 0, 0): -UNIT} if beats_powers else {})
        a = self.flat(a)
        growth = {scale: poly for scale, poly in a.terms.items() if scale < CONSTANT}
        if a.error is not None and a.error < CONSTANT:
            # The exponent is eventually below half its leading term.
            require(self.sign(growth) < 0, "an exponent is not known closely enough")
            scale, lead = next(iter(growth.items()))
            return self.flat(Series({CONSTANT: UNIT}, None, {scale: lead.scale(fmpq(1, 2))}))
        shift = [growth[scale].offset if scale in growth else fmpq() for scale in (LOG, LOG_LOG)]
        growth = _sum(growth, {LOG: Poly.constant(-shift[0]), LOG_LOG: Poly.constant(-shift[1])})
        front = Series({(-exponent(shift[0]), -exponent(shift[1]), 0): UNIT}, None, growth)
        bounded = Series({scale: poly for scale, poly in a.terms.items() if scale >= CONSTANT}, a.error)
        return self.mul(front, self.taylor(formula("exp(x)"), formula("x"), bounded))

    def tends(self, a: Series) -> int:
        """1 or -1 if the series tends to oo or -oo, and 0 if `flat` gives its finite limit."""
        if a.growth and a.size is not None and self.sign(a.growth) > 0:
            require(next(iter(a.growth))[:2] < LOG[:2] or a.size <= CONSTANT, "two growths compete")
            return self.sign(a.terms)
        a = self.flat(a)
        if a.size is not None and a.size < CONSTANT:
            return self.sign(a.terms)
        return 0

    def function(self, tree: Expr, moving: dict[str, Series]) -> Series:
        """A function of the table: by its behaviour where its one moving argument tends, or else as merely bounded."""
        positions = [i for i, arg in enumerate(tree.args) if not arg.free.isdisjoint(moving)]
        if len(positions) == 1 and (series := self.composed(tree, positions[0], moving)) is not None:
            return series
        values = FUNCTIONS[tree.op].enclose(*[WHOLE] * len(tree.args))
        require(values.lo is not None and values.hi is not None, f"{tree} is out of reach")
        return Series({}, LOG_LOG)

    def composed(self, tree: Expr, position: int, moving: dict[str, Series]) -> Series | None:
        u, argument = fresh("u", tree.free | self.context.names), tree.args[position]
        general = node(tree.op, *tree.args[:position], u, *tree.args[position + 1 :])
        a, rows = self.expand(argument, moving), ASYMPTOTES.get(tree.op, {})
        end = {1: "oo", -1: "-oo", 0: "finite"}[self.tends(a)]
        if (
            end == "finite"
            and (position, "0") in rows
            and CONSTANT not in self.flat(a).terms
            and self.sign(a.terms) > 0
        ):
            end = "0"
        if (position, end) not in rows:
            return self.at_finite_limit(general, u, argument, self.flat(a)) if end == "finite" else None
        required, main, error = rows[position, end]
        table = arguments(*general.args)
        require(all(self.context.holds(c.substitute(table)) for c in conditions(required)), f"{tree} is out of reach")
        rest = self.expand(substitute(formula(error), table), {u.name: a})
        leading = self.expand(substitute(formula(main), table), {u.name: a})
        return self.add(leading, Series({}, rest.size, rest.growth))

    def at_finite_limit(self, function: Expr, u: Expr, argument: Expr, a: Series) -> Series | None:
        """A function of u, at an argument whose series has a limit where the function is smooth or continuous."""
        centre, smooth = {u.name: a.terms.get(CONSTANT, NOTHING).expr}, smooth_in(function, u.name)
        if not smooth:
            return None
        if self.context.meets([[fact.substitute(centre) for fact in case] for case in smooth]):
            return self.taylor(function, u, a)
        # The argument reaches its limit inside one set on which the function is continuous.
        for case in FUNCTIONS[function.op].continuous(*function.args):
            if all(self.context.holds(fact.substitute(at)) for fact in case for at in (centre, {u.name: argument})):
                return self.series(self.constant(substitute(function, centre)).terms, CONSTANT)
        return None

    def is_tail(self, tree: Expr, moving: dict[str, Series]) -> bool:
        """Whether only one end moves, and towards the other end, which is infinite. As it converges, it tends to 0."""
        body, bound, *ends = tree.args
        if not (body.free - bound.free).isdisjoint(moving):
            return False
        return any(
            infinity(far) and not infinity(near) and self.tends(self.expand(near, moving)) == infinity(far)
            for near, far in (ends, ends[::-1])
        )

    def expand(self, tree: Expr, moving: dict[str, Series]) -> Series:
        op, args = tree.op, tree.args
        if tree.free.isdisjoint(moving):
            return self.constant(tree)
        if op == "var":
            return moving[tree.name]
        if op in ("pow", "sqrt") and (op == "sqrt" or args[1].rational is not None):
            power = Fraction(1, 2) if op == "sqrt" else exponent(args[1].rational or fmpq())
            return self.power(self.expand(args[0], moving), power)
        if op == "pow" and args[0].rational == -1:
            return Series({}, LOG_LOG)
        if op in ("min", "max"):
            first, second = (self.expand(arg, moving) for arg in args)
            is_larger = self.sign(self.expand(node("add", args[0], node("neg", args[1])), moving).terms) > 0
            return first if is_larger == (op == "max") else second
        if op in ("Sum", "Integral") and self.is_tail(tree, moving):
            return Series({}, CONSTANT)
        if op not in ("add", "neg", "mul", "div", "exp", "log", "abs"):
            require(op in FUNCTIONS, f"the limit of {tree} is out of reach")
            return self.function(tree, moving)
        return self.elementary(op, *(self.expand(arg, moving) for arg in args))

    def elementary(self, op: str, first: Series, *others: Series) -> Series:
        if op in ("neg", "abs"):
            return self.mul(first, Series({CONSTANT: Poly.constant(-1 if op == "neg" else self.sign(first.terms))}))
        if op in ("exp", "log"):
            return self.exp(first) if op == "exp" else self.log(first)
        if op in ("mul", "div"):
            return self.mul(first, others[0] if op == "mul" else self.power(others[0], -1))
        return self.total((first, *others))

    def total(self, terms: tuple[Series, ...]) -> Series:
        # Terms of equal growth go together first, so that they can cancel before a smaller one is absorbed.
        groups: list[Series] = []
        for term in terms:
            twin = next((g for g in groups if not _sum(g.growth, _scaled(term.growth, -UNIT))), None)
            groups = [g for g in groups if g is not twin] + [term if twin is None else self.add(twin, term)]
        result = Series({})
        for group in groups:
            result = self.add(result, group)
        return result


@lru_cache(maxsize=1024)
@at_kernel_precision
def limit(context: Context, f: Expr, x: Expr, anchor: Expr, side: int) -> Expr:
    """The limit of f, or `oo` or `-oo`, as x tends to the anchor from above (side 1) or below (side -1).

    For the values of the other variables in question, the context must hold all x near the anchor on that side, and f
    must have a value there.
    """
    form, reason = context.normal(f).expr, Rejected()
    direction = Poly.constant(infinity(anchor) or side)
    outward = -1 if infinity(anchor) else 1
    # The second way to approach makes log(x) a power of e, for formulas such as sqrt(log(x)).
    approaches = (
        Series({(outward, 0, 0): direction}),
        Series({CONSTANT: direction}, None, {(-1, 0, 0): Poly.constant(-outward)}),
    )
    for order, approach in ((2, approaches[0]), (5, approaches[0]), (2, approaches[1])):
        expansion = _Expansion(context, order)
        try:
            start = approach if infinity(anchor) else expansion.add(expansion.constant(anchor), approach)
            series = expansion.expand(form, {x.name: start})
            end = expansion.tends(series)
            return OO if end > 0 else -OO if end < 0 else expansion.flat(series).terms.get(CONSTANT, NOTHING).expr
        except Rejected as error:
            reason = reason if isinstance(reason, Undecided) else error
    raise reason if isinstance(reason, Undecided) else Rejected(f"the limit of {f} at {x} = {anchor}: {reason}")
