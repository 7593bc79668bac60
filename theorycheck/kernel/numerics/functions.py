"""The table of functions: for each its values, enclosures, domain, regularity and partial derivatives."""

from __future__ import annotations

from flint import arb, fmpq, fmpz

from theorycheck.kernel.numerics import distributions, monotonicity, reals, special
from theorycheck.kernel.numerics.function_row import Cases, Function, function
from theorycheck.kernel.numerics.intervals import ABOVE_ZERO, EMPTY, FROM_ZERO, WHOLE
from theorycheck.kernel.numerics.monotonicity import SIGNED_UNIT, between, monotone, odd
from theorycheck.kernel.numerics.reals import NAN, exact_power
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, PI, ZERO, E, Expr, call, number

__all__ = [
    "FUNCTIONS",
    "KNOWN_BINDERS",
    "POLYNOMIAL",
    "Cases",
    "Function",
    "nonnegative",
    "positive",
    "smooth_in",
    "whole",
]

FUNCTIONS: dict[str, Function] = {}
# Beside the functions, the kernel knows only these operators. Any other is never taken as defined or smooth.
POLYNOMIAL = frozenset(("num", "var", "pi", "E", "add", "neg", "mul"))
KNOWN_BINDERS = frozenset(("Sum", "Integral", "diff"))


def smooth_in(tree: Expr, name: str) -> Cases:
    """Where the function at the root of the tree is smooth in those of its arguments that hold the variable."""
    row, moving = FUNCTIONS[tree.op], [i for i, arg in enumerate(tree.args) if name in arg.free]
    partials = row.partials(*tree.args)
    if any(partials[i] is None for i in moving):
        return []
    return (row.smooth_alone.get(moving[0], row.smooth) if len(moving) == 1 else row.smooth)(*tree.args)


def positive(*trees: Expr) -> list[Fact]:
    """Each is above 0."""
    return [Fact(tree, POSITIVE) for tree in trees]


def nonnegative(*trees: Expr) -> list[Fact]:
    """None is below 0."""
    return [Fact(tree, NONNEGATIVE) for tree in trees]


def _fraction(x: Expr) -> Expr:
    return x - call("floor", x) if x.rational is None else number(x.rational - x.rational.floor())


def whole(*trees: Expr) -> list[Fact]:
    """Each is an integer."""
    return [Fact(_fraction(tree), NULL) for tree in trees]


def _off_poles(x: Expr) -> Cases:
    return [positive(x), positive(_fraction(x))]


def _apart(x: Expr) -> Cases:
    return [[Fact(x, NONZERO)]]


def _sign(x: Expr) -> Expr:
    return x / call("abs", x)


def _enclose(name: str) -> monotonicity.Shape:
    return lambda x: FUNCTIONS[name].enclose(x)


def _even(shape: monotonicity.Shape) -> monotonicity.Shape:
    return lambda at, x: shape(at, abs(x))


def _factorial(x: fmpq) -> fmpq | None:
    return fmpq(fmpz.fac_ui(x.p)) if x.q == 1 and 0 <= x <= 10000 else None


def _power_domain(a: Expr, b: Expr) -> Cases:
    if b.rational is not None:
        signs = (NONNEGATIVE if b.rational.q != 1 else NONNEGATIVE | NEGATIVE) & ~(NULL if b.rational < 0 else 0)
        return [[]] if signs == NONNEGATIVE | NEGATIVE else [[Fact(a, signs)]]
    return [positive(a), nonnegative(a) + positive(b), whole(b) + nonnegative(b), [*whole(b), Fact(a, NONZERO)]]


def _power_smooth_in_base(a: Expr, b: Expr) -> Cases:
    return [[]] if b is ZERO else [positive(a), whole(b) + positive(b), [*whole(b), Fact(a, NONZERO)]]


_HALF = fmpq(1, 2)

# Arithmetic.
FUNCTIONS["div"] = function(
    lambda a, b: a / b,
    lambda _, a, b: a / b,
    lambda a, b: (1 / b, -(a / b**2)),
    lambda a, b: _apart(b),
    exact=lambda a, b: a / b if b else None,
)
FUNCTIONS["pow"] = function(
    reals.power,
    lambda _, a, b: monotonicity.power(_enclose("exp"), _enclose("log"), a, b),
    lambda a, b: (b * a ** (b - 1), a**b * call("log", a) if b.free else None),
    _power_domain,
    smooth=lambda a, b: [positive(a)] if b.free else _power_smooth_in_base(a, b),
    alone={0: _power_smooth_in_base},
    exact=exact_power,
)
FUNCTIONS["sqrt"] = function(
    arb.sqrt,
    lambda _, x: x.power(_HALF),
    lambda x: 1 / (2 * call("sqrt", x)),
    lambda x: [nonnegative(x)],
    smooth=lambda x: [positive(x)],
    exact=lambda x: exact_power(x, _HALF),
)
FUNCTIONS["abs"] = function(abs, lambda _, x: abs(x), _sign, smooth=_apart, exact=abs)
FUNCTIONS["min"] = function(
    arb.min,
    lambda _, a, b: a.minimum(b),
    lambda a, b: ((1 - _sign(a - b)) / 2, (1 + _sign(a - b)) / 2),
    smooth=lambda a, b: _apart(a - b),
    exact=min,
)
FUNCTIONS["max"] = function(
    arb.max,
    lambda _, a, b: -(-a).minimum(-b),
    lambda a, b: ((1 + _sign(a - b)) / 2, (1 - _sign(a - b)) / 2),
    smooth=lambda a, b: _apart(a - b),
    exact=max,
)
FUNCTIONS["floor"] = function(
    arb.floor,
    lambda _, x: monotonicity.floor(x),
    lambda x: ZERO,
    exact=lambda x: fmpq(x.floor()),
    smooth=lambda x: [positive(_fraction(x))],
    continuous=lambda x: [positive(_fraction(x))],
)
FUNCTIONS["ceil"] = function(
    arb.ceil,
    lambda _, x: -monotonicity.floor(-x),
    lambda x: ZERO,
    exact=lambda x: fmpq(x.ceil()),
    smooth=lambda x: [positive(_fraction(x))],
    continuous=lambda x: [positive(_fraction(x))],
)

# Elementary functions.
FUNCTIONS["exp"] = function(arb.exp, monotone(WHOLE, 0, between(0, 1), 1, between(1, None)), lambda x: call("exp", x))
FUNCTIONS["log"] = function(
    arb.log, monotone(ABOVE_ZERO, 1, -ABOVE_ZERO, 0, ABOVE_ZERO), lambda x: 1 / x, lambda x: [positive(x)]
)
FUNCTIONS["sin"] = function(arb.sin, monotonicity.wave(_HALF), lambda x: call("cos", x))
FUNCTIONS["cos"] = function(arb.cos, monotonicity.wave(fmpq(0)), lambda x: -call("sin", x))
FUNCTIONS["tan"] = function(
    arb.tan, monotonicity.tangent, lambda x: 1 + call("tan", x) ** 2, lambda x: _apart(call("cos", x))
)
FUNCTIONS["asin"] = function(
    arb.asin,
    odd(SIGNED_UNIT, 2),
    lambda x: 1 / call("sqrt", 1 - x**2),
    lambda x: [nonnegative(1 + x, 1 - x)],
    smooth=lambda x: [positive(1 + x, 1 - x)],
)
FUNCTIONS["acos"] = function(
    arb.acos,
    lambda at, x: monotonicity.falling(at, x.meet(SIGNED_UNIT)).meet(between(0, 4, "[)")),
    lambda x: -1 / call("sqrt", 1 - x**2),
    lambda x: [nonnegative(1 + x, 1 - x)],
    smooth=lambda x: [positive(1 + x, 1 - x)],
)
FUNCTIONS["atan"] = function(arb.atan, monotonicity.arctangent, lambda x: 1 / (1 + x**2))
FUNCTIONS["sinh"] = function(arb.sinh, odd(WHOLE, None), lambda x: call("cosh", x))
FUNCTIONS["cosh"] = function(arb.cosh, _even(monotone(WHOLE, 0, EMPTY, 1, between(1, None))), lambda x: call("sinh", x))
FUNCTIONS["tanh"] = function(arb.tanh, odd(WHOLE, 1), lambda x: 1 - call("tanh", x) ** 2)
FUNCTIONS["asinh"] = function(arb.asinh, odd(WHOLE, None), lambda x: 1 / call("sqrt", 1 + x**2))
FUNCTIONS["acosh"] = function(
    arb.acosh,
    monotone(between(1, None, "[)"), 1, EMPTY, 0, ABOVE_ZERO),
    lambda x: 1 / call("sqrt", x**2 - 1),
    lambda x: [nonnegative(x - 1)],
    smooth=lambda x: [positive(x - 1)],
)
FUNCTIONS["atanh"] = function(
    arb.atanh, odd(between(-1, 1), None), lambda x: 1 / (1 - x**2), lambda x: [positive(1 + x, 1 - x)]
)
FUNCTIONS["lambertw"] = function(
    arb.lambertw,
    monotone(WHOLE, 0, between(-1, 0, "[)"), 0, ABOVE_ZERO),
    lambda x: call("exp", -call("lambertw", x)) / (1 + call("lambertw", x)),
    lambda x: [nonnegative(x + 1 / E)],
    smooth=lambda x: [positive(x + 1 / E)],
)

# The normal law.
FUNCTIONS["erf"] = function(arb.erf, odd(WHOLE, 1), lambda x: 2 * call("exp", -(x**2)) / call("sqrt", PI))
FUNCTIONS["erfc"] = function(
    special.erfc,
    monotone(WHOLE, 0, between(1, 2), 1, between(0, 1)),
    lambda x: -2 * call("exp", -(x**2)) / call("sqrt", PI),
)
FUNCTIONS["Phi"] = function(
    special.normal_cdf, monotone(WHOLE, 0, between(0, _HALF), _HALF, between(_HALF, 1)), lambda x: call("phi", x)
)
FUNCTIONS["phi"] = function(
    special.normal_pdf, lambda at, x: monotonicity.falling(at, abs(x)).meet(ABOVE_ZERO), lambda x: -x * call("phi", x)
)

# Gamma and its kin.
FUNCTIONS["gamma"] = function(
    arb.gamma,
    lambda at, x: monotonicity.gamma(at, x).meet(WHOLE if x.signs & NEGATIVE else ABOVE_ZERO),
    lambda x: call("gamma", x) * call("digamma", x),
    _off_poles,
    exact=lambda x: _factorial(x - 1),
)
FUNCTIONS["factorial"] = function(
    lambda x: (x + 1).gamma(),
    lambda _, x: FUNCTIONS["gamma"].enclose(x + monotonicity.ONE),
    lambda x: call("factorial", x) * call("digamma", x + 1),
    lambda x: _off_poles(x + 1),
    exact=_factorial,
)
FUNCTIONS["loggamma"] = function(
    lambda x: x.lgamma() if x > 0 else NAN,
    lambda at, x: monotonicity.gamma(at, x.meet(FROM_ZERO)),
    lambda x: call("digamma", x),
    lambda x: [positive(x)],
)
FUNCTIONS["digamma"] = function(arb.digamma, monotonicity.digamma, lambda x: call("polygamma", 1, x), _off_poles)
FUNCTIONS["polygamma"] = function(
    special.polygamma,
    monotonicity.polygamma,
    lambda n, x: (None, call("polygamma", n + 1, x)),
    lambda n, x: [whole(n) + nonnegative(n) + case for case in _off_poles(x)],
    doubtful=lambda n, x: [positive(-n), positive(_fraction(n))],
)
FUNCTIONS["binomial"] = function(
    special.binomial,
    monotonicity.binomial,
    lambda n, k: (
        call("binomial", n, k) * (call("digamma", n + 1) - call("digamma", n - k + 1)),
        call("binomial", n, k) * (call("digamma", n - k + 1) - call("digamma", k + 1)),
    ),
    lambda n, k: [positive(n + 1), whole(k) + nonnegative(k), positive(_fraction(n))],
    smooth=lambda n, k: [positive(n + 1, k + 1, n - k + 1)],
    doubtful=lambda n, k: [whole(n, k) + positive(-n, -k)],
    exact=special.exact_binomial,
)
FUNCTIONS["zeta"] = function(arb.zeta, monotonicity.zeta, lambda x: None, lambda x: _apart(x - 1))

# Bessel functions (DLMF 10.29.2).
FUNCTIONS["besseli"] = function(
    special.besseli,
    monotonicity.besseli,
    lambda v, x: (None, call("besseli", v + 1, x) + v * call("besseli", v, x) / x),
    lambda v, x: [positive(x), nonnegative(x, v), whole(v)],
    smooth=lambda v, x: [[]] if v is ZERO else [positive(x), [*whole(v), Fact(x, NONZERO)]],
)
FUNCTIONS["besselk"] = function(
    special.besselk,
    monotonicity.besselk,
    lambda v, x: (None, v * call("besselk", v, x) / x - call("besselk", v + 1, x)),
    lambda v, x: [positive(x)],
)

# Distributions.
FUNCTIONS["kl"] = function(
    special.kl,
    monotonicity.kl,
    lambda p, q: (call("log", p / q) - call("log", (1 - p) / (1 - q)), (q - p) / (q * (ONE - q))),
    lambda p, q: [
        nonnegative(p, 1 - p) + positive(q, 1 - q),
        [Fact(p, NULL), *nonnegative(q), *positive(1 - q)],
        [Fact(1 - p, NULL), *positive(q), *nonnegative(1 - q)],
    ],
    smooth=lambda p, q: [positive(p, 1 - p, q, 1 - q)],
    alone={1: lambda p, q: [nonnegative(p, 1 - p) + positive(q, 1 - q)]},
    implied=lambda p, q: nonnegative(p, 1 - p, q, 1 - q),
    exact=lambda p, q: fmpq(0) if 0 <= p == q <= 1 else None,
)
FUNCTIONS["binom_cdf"] = function(
    distributions.binom_cdf,
    monotonicity.binom_cdf,
    lambda k, n, p: (
        None,
        None,
        -(n - (j := call("floor", k))) * call("binomial", n, j) * p**j * (1 - p) ** (n - j - 1),
    ),
    lambda k, n, p: [nonnegative(n, p, 1 - p)],
    smooth=lambda k, n, p: [positive(p, 1 - p) + nonnegative(n) + case for case in (whole(n), nonnegative(n - k))],
    exact=distributions.exact_binom_cdf,
)
FUNCTIONS["poisson_cdf"] = function(
    distributions.poisson_cdf,
    monotonicity.poisson_cdf,
    lambda k, mu: (None, -call("exp", -mu) * mu ** (j := call("floor", k)) / call("factorial", j)),
    lambda k, mu: [nonnegative(mu)],
    smooth=lambda k, mu: [positive(mu) + nonnegative(k)],
    doubtful=lambda k, mu: [positive(-mu)],
)
FUNCTIONS["chi2_cdf"] = function(
    distributions.chi2_cdf,
    monotonicity.chi2_cdf,
    lambda x, d: (call("ncx2_pdf", x, d, 0), None),
    lambda x, d: [positive(d)],
    smooth=lambda x, d: [positive(d, x), positive(d, -x)],
)
FUNCTIONS["ncx2_pdf"] = function(
    distributions.ncx2_pdf,
    monotonicity.ncx2_pdf,
    lambda x, d, lam: (
        (((d - 2) / x - 1) * (f := call("ncx2_pdf", x, d, lam)) + lam * (g := call("ncx2_pdf", x, d + 2, lam)) / x) / 2,
        None,
        (g - f) / 2,
    ),
    lambda x, d, lam: [positive(d) + nonnegative(lam)],
    smooth=lambda x, d, lam: [positive(x, d, lam)],
    alone={0: lambda x, d, lam: [positive(x, d) + nonnegative(lam)]},
    continuous=lambda x, d, lam: [
        case + nonnegative(lam) for case in (positive(x, d), positive(d - 2), [*positive(d), Fact(x, NONPOSITIVE)])
    ],
)
FUNCTIONS["ncx2_cdf"] = function(
    distributions.ncx2_cdf,
    monotonicity.chi2_cdf,
    lambda x, d, lam: (call("ncx2_pdf", x, d, lam), None, -call("ncx2_pdf", x, d + 2, lam)),
    lambda x, d, lam: [positive(d) + nonnegative(lam)],
    smooth=lambda x, d, lam: [positive(x, d, lam)],
    alone={0: lambda x, d, lam: [positive(x, d) + nonnegative(lam)]},
)
