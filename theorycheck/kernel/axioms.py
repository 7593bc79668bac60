"""The few claims that are taken from the literature without proof. Each is tested numerically."""

from functools import cache
from typing import NamedTuple

from theorycheck.kernel.goals import Lemma
from theorycheck.syntax.parser import parse_claim


class Axiom(NamedTuple):
    """A claim and where it comes from."""

    source: str
    claim: str
    given: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()


_STIRLING = "(x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x)"
_PSI = "log(x) - 1/(2*x) - 1/(12*x^2)"
_TRIGAMMA = "1/x + 1/(2*x^2) + 1/(6*x^3)"

AXIOMS = {
    "lambert": Axiom("DLMF 4.13.1", "lambertw(x)*exp(lambertw(x)) == x", ("x >= -1/E",)),
    "sine-positive": Axiom("DLMF Table 4.16.1", "sin(x) > 0", ("0 < x < pi",)),
    "stirling-series": Axiom(
        "DLMF 5.11.1, 5.11(ii)", f"{_STIRLING} - 1/(360*x^3) < loggamma(x) < {_STIRLING}", ("x > 0",)
    ),
    "digamma-series": Axiom("DLMF 5.11.2, 5.11(ii)", f"{_PSI} < digamma(x) < {_PSI} + 1/(120*x^4)", ("x > 0",)),
    "trigamma-series": Axiom(
        "DLMF 5.15.8; the bounds follow from the integral 5.9.13",
        f"{_TRIGAMMA} - 1/(30*x^5) < polygamma(1, x) < {_TRIGAMMA}",
        ("x > 0",),
    ),
    "exponential-series": Axiom("DLMF 4.2.19", "Sum(x^k/factorial(k), (k, 0, oo)) == exp(x)"),
    "cosh-series": Axiom("DLMF 4.33.2", "Sum(x^k/factorial(2*k), (k, 0, oo)) == cosh(sqrt(x))", ("x >= 0",)),
    "logarithmic-series": Axiom("DLMF 4.6.1", "Sum(x^k/k, (k, 1, oo)) == -log(1 - x)", ("-1 <= x < 1",)),
    "zeta-series": Axiom("DLMF 25.2.1", "Sum(k^(-a), (k, 1, oo)) == zeta(a)", ("a > 1",)),
    "bessel-series": Axiom(
        "DLMF 10.25.2",
        "Sum(x^k/(factorial(k)*gamma(a + k + 1)), (k, 0, oo)) == besseli(a, 2*sqrt(x))/x^(a/2)",
        ("a > -1", "x > 0"),
    ),
    "binomial-theorem": Axiom("DLMF 1.2.2", "Sum(binomial(a, k)*x^k, (k, 0, a)) == (1 + x)^a", ("a >= 0",), ("a",)),
    "binomial-sum": Axiom(
        "DLMF 8.17.5",
        "Sum(binomial(a, k)*x^k, (k, 0, m)) == (1 + x)^a*binom_cdf(m, a, x/(1 + x))",
        ("a >= 0", "x > 0"),
        ("a", "m"),
    ),
    "poisson-sum": Axiom(
        "DLMF 8.4.10", "Sum(x^k/factorial(k), (k, 0, m)) == exp(x)*poisson_cdf(m, x)", ("x > 0",), ("m",)
    ),
    "gamma-integral": Axiom(
        "DLMF 5.9.1",
        "Integral(t^(a - 1)*exp(-b*t^p), (t, 0, oo)) == gamma(a/p)/(p*b^(a/p))",
        ("a > 0", "b > 0", "p > 0"),
    ),
    "beta-integral": Axiom(
        "DLMF 5.12.1",
        "Integral(t^(a - 1)*(1 - t)^(b - 1), (t, 0, 1)) == gamma(a)*gamma(b)/gamma(a + b)",
        ("a > 0", "b > 0"),
    ),
}


@cache
def axiom(name: str) -> Lemma:
    """The axiom as a lemma without a proof."""
    return Lemma(name, parse_claim(*AXIOMS[name][1:]), None)
