"""What the functions mean whose names a reader may not know."""

from collections.abc import Iterable, Iterator
from functools import cache

from theorycheck.reports.proofs.document import Phrase, phrase
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import parse_expr, parse_relation
from theorycheck.syntax.traversal import subtrees

# The words, and the formulas that stand in them.
MEANINGS = {
    "kl": ("{}, with {}", "kl(p, q) == p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))", "0*log(0) == 0"),
    "Phi": ("{} is the standard normal distribution function", "Phi(x)"),
    "phi": ("{} is the standard normal density", "phi(x) == exp(-x^2/2)/sqrt(2*pi)"),
    "erf": ("{} is the error function", "erf(x) == 2/sqrt(pi)*Integral(exp(-t^2), (t, 0, x))"),
    "erfc": ("{}", "erfc(x) == 2/sqrt(pi)*Integral(exp(-t^2), (t, x, oo))"),
    "loggamma": ("{}", "loggamma(x) == log(gamma(x))"),
    "digamma": ("{} is the derivative of {}", "digamma(x)", "log(gamma(x))"),
    "polygamma": ("{} is the derivative of order {} of {}", "polygamma(n, x)", "n + 1", "log(gamma(x))"),
    "zeta": ("{} is the Riemann zeta function", "zeta(x)"),
    "lambertw": ("{} is the solution {} of {}", "lambertw(x)", "w >= -1", "w*exp(w) == x"),
    "besseli": ("{} is the modified Bessel function of the first kind", "besseli(nu, x)"),
    "besselk": ("{} is the modified Bessel function of the second kind", "besselk(nu, x)"),
    "binom_cdf": (
        "{} is the probability of at most {} successes in {} independent trials with success probability {}",
        *("binom_cdf(k, n, p)", "k", "n", "p"),
    ),
    "poisson_cdf": (
        "{} is the probability that a Poisson variable of mean {} is at most {}",
        "poisson_cdf(k, mu)",
        "mu",
        "k",
    ),
    "chi2_cdf": ("{} is the chi-square distribution function with {} degrees of freedom", "chi2_cdf(x, d)", "d"),
    "ncx2_pdf": (
        "{} is the chi-square density with {} degrees of freedom and noncentrality {}",
        *("ncx2_pdf(x, d, lambda)", "d", "lambda"),
    ),
    "ncx2_cdf": (
        "{} is the chi-square distribution function with {} degrees of freedom and noncentrality {}",
        *("ncx2_cdf(x, d, lambda)", "d", "lambda"),
    ),
}


@cache
def _meaning(function: str) -> Phrase:
    words, *texts = MEANINGS[function]
    return phrase(words, *(parse_relation(text) if "=" in text else parse_expr(text) for text in texts))


def meanings(trees: Iterable[Expr]) -> Iterator[Phrase]:
    """The definition of each such function that the trees hold."""
    used = {part.op for tree in trees for part in subtrees(tree)}
    return (_meaning(function) for function in MEANINGS if function in used)
