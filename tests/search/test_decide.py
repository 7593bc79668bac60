"""One claim or more for each line of attack, and what `decide` says when none works."""

from time import process_time

import pytest

from theorycheck.errors import InputError
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.verdicts import replay
from theorycheck.search.decide import decide
from theorycheck.syntax.parser import parse_claim


def decided(text, seconds=30, **options):
    """The result for `claim | hypothesis; ... | integer, ...`, on processor time so that load does not matter."""
    statement, given, integers = [*map(str.strip, text.split("|")), "", ""][:3]
    claim = parse_claim(statement, filter(None, given.split(";")), filter(None, integers.split(",")))
    return decide(claim, seconds, clock=process_time, **options)


TRUE = {
    "factors": "x^3*y + x*y^3 >= 2*x^2*y^2 | x*y >= 0",
    "slope": "log(1 + 3*x) <= 3*x | x > -1/3",
    "second slope": "log(1 - p + p*exp(2*s)) <= 2*p*s + s^2/2 | 0 <= p <= 1",
    "limit at infinity": "Phi(-2*x) <= phi(2*x)/(2*x) | x > 0",
    "limit at an open end": "-x*log(x) <= sqrt(x) | x > 0",
    "touching on a diagonal": "a*log(a/b) >= a - b | a > 0; b > 0",
    "limit of a singular function": "x*besselk(1, x) <= 1 | x > 0",
    "hump": "sin(x) >= 3*x/pi | 0 <= x <= pi/6",
    "turning point": "x^3*exp(-b*x) <= (3/(E*b))^3 | x >= 0; b > 0",
    "two turning points": "p*log(p) + q*log(q) + (2 - p - q)*log(2 - p - q) >= 2*log(2/3) | p > 0; q > 0; p + q < 2",
    "taylor": "sin(x)/x >= (pi^2 - x^2)/(pi^2 + x^2) | 0 < x <= pi",
    "logarithms": "(1 + 2/n)^n <= E^2 | n > 0",
    "roots": "sqrt(a + 4*b) <= sqrt(a) + 2*sqrt(b) | a >= 0; b >= 0",
    "increasing function": "atan(x) <= atan(x + y^2)",
    "pieces": "abs(max(a, 0) - max(b, 0)) <= abs(a - b)",
    "zero base": "x^p <= x | 0 <= x <= 1; p >= 1",
    "equation": "a*b <= a^p/p + b^q/q | a >= 0; b >= 0; p > 1; 1/p + 1/q == 1",
    "scaling": "(a - b)/(log(a) - log(b)) >= sqrt(a*b) | a > b > 0",
    "translation": "exp(x) - exp(y) >= (x - y)*exp((x + y)/2) | x >= y",
    "nested root": "Phi(-sqrt(2*log(1/d))) <= d/2 | 0 < d < 1",
    "shares": "exp(-x) + exp(-3*x) + exp(-x*y) <= 3*exp(-x/2) | x >= 0; y >= 1",
    "floor": "floor(x) >= 3*x/4 | x >= 3",
    "residues": "floor(n/3) + floor((n + 1)/3) + floor((n + 2)/3) == n | | n",
    "whole numbers": "3^n >= n^3 | n >= 1 | n",
    "stirling": "factorial(n) >= 2*(n/E)^n | n >= 1 | n",
    "comparison": "x*besseli(v + 1, x) <= besseli(v, x)*(sqrt(x^2 + v^2) - v) | v >= 0; x > 0",
    "binomial tail": "binom_cdf(k, n, p) <= exp(-n*p/4) | n >= 1; 0 <= 4*k <= n*p; 0 <= p <= 1 | k,n",
    "median": "poisson_cdf(k, k) >= 1/2 | k >= 1 | k",
    "typed lemma": "p <= q + sqrt(2*q*kl(p, q)) + 2*kl(p, q) | 0 <= p <= 1; 0 < q < 1",
    "lambert": "lambertw(x) <= log(x) | x >= E",
    "trigonometric identity": "sin(3*x) == 3*sin(x) - 4*sin(x)^3",
    "circle": "sin(x) + 2*cos(x) <= sqrt(5)",
    "cells before cases": "abs(x*sin(3*y)) + abs(y*cos(2*x)) <= 7.1 | abs(x) <= 4; abs(y) <= 3",
    "cells": "x*Phi(-x) <= 0.171 | x >= 0",
    "domain": "log(exp(x) - x) >= 0",
    "lemma under other names": (
        "abs(diff(ncx2_pdf(y, m, b), y)) <= 1.657*w*ncx2_pdf(y, m, b)"
        " | 0 < w <= 1/8; m*w >= 4; b >= 0; abs(y - m - b) <= 2*w*(m + 2*b)"
    ),
}


@pytest.mark.parametrize("text", TRUE.values(), ids=TRUE)
def test_a_true_claim_gets_a_certificate_that_replays(text):
    result = decided(text)
    assert result.verdict == "proved"
    assert replay(loads(result.certificate)).claim == result.claim


@pytest.mark.parametrize("text", ["x == 0 | x > 1; x < 0", "x == 0 | log(x) > x", "n == 0 | 0 < 3*n < 2 | n"])
def test_contradictory_hypotheses_are_vacuous_and_not_proved(text):
    assert decided(text).verdict == "vacuous"


def test_a_result_lists_the_axioms_under_the_lemmas_that_it_uses():
    assert "stirling-series" in decided("factorial(n) >= sqrt(2*pi*n)*(n/E)^n | n >= 1 | n").axioms
    assert decided(TRUE["slope"]).axioms == ()


def test_the_same_claim_gets_the_same_certificate():
    first = decided(TRUE["second slope"]).certificate
    decided(TRUE["shares"])
    assert decided(TRUE["second slope"]).certificate == first


def test_an_earlier_certificate_serves_as_a_lemma():
    lemma = loads(decided("Phi(-x) >= exp(-x^2)/4 | x >= 0").certificate)
    result = decided("Phi(-a*b) >= exp(-a^2*b^2)/4 | a >= 0; b >= 0", lemmas=[lemma])
    assert result.verdict == "proved"
    assert '"name": "step 1"' in result.certificate


def test_unknown_names_the_goal_and_the_margin():
    # zeta is log-convex, which no strategy can show.
    doubt = decided("zeta(1 + x)*zeta(1 + y) >= zeta(1 + (x + y)/2)^2 | x > 0; y > 0", seconds=0.3).outcome
    assert "zeta" in doubt.stuck
    assert doubt.points > 0
    assert doubt.margin is not None


def test_a_hidden_constant_is_not_decided_here():
    with pytest.raises(InputError, match="constant"):
        decided("x <~ x^2 + 1")


def test_a_series_with_a_polynomial_and_a_geometric_factor_is_enclosed():
    assert decided("Sum((1 + j)/(4^j*factorial(j)*factorial(1 + j)), (j, 0, oo)) <= 1.26").verdict == "refuted"


def test_a_bessel_function_of_a_negative_argument_is_reflected():
    assert decided("besseli(0, x) <= exp(x^2/4)").verdict == "proved"
