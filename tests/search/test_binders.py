"""Claims with sums and integrals are proved by each kind of argument, and their near misses are not."""

from itertools import count

import pytest
from flint import ctx, fmpq

from tests.kernel.forging import claim_of
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.points import value
from theorycheck.kernel.numerics.reals import ball
from theorycheck.kernel.precision import PRECISION
from theorycheck.reports.results import proof_outline
from theorycheck.search.decide import decide
from theorycheck.search.points.estimates import rough_value
from theorycheck.search.primitives.integrals import antiderivative
from theorycheck.search.primitives.monomials import shifted
from theorycheck.search.primitives.sums import antidifference
from theorycheck.syntax.expr import var
from theorycheck.syntax.parser import parse_expr

T = var("t")
POINT = {"t": fmpq(2, 5), "a": fmpq(7, 3)}
SCOPE = Context.of(claim_of("t > 0; 0 < t < 1; a > 2").hypotheses())


def decided(text):
    """The result within a fixed number of looks at the clock."""
    return decide(claim_of(text), 20_000, clock=count().__next__)


@pytest.mark.parametrize(
    ("claim", "axioms"),
    [
        ("Sum(i^3, (i, 1, n)) == (n*(n + 1)/2)^2; n >= 1", ()),
        ("Sum(i*x^i, (i, 0, oo)) == x/(1 - x)^2; abs(x) < 1", ()),
        ("Sum(1/(i^2 - 1), (i, 2, n)) < 3/4; n >= 2", ()),
        ("Sum(i*factorial(i), (i, 1, n)) == factorial(n + 1) - 1; n >= 1", ()),
        ("Sum(i^(-x), (i, 1, n)) <= x/(x - 1); n >= 1; x > 1", ()),
        ("Sum(1/(i*log(i)^2), (i, n + 1, oo)) <= 1/log(n); n >= 2", ()),
        ("Sum(1/i, (i, 1, 2*n)) - Sum(1/i, (i, 1, n)) >= 1/2; n >= 1", ()),
        ("Sum(exp(-x*i^2), (i, 1, oo)) <= sqrt(pi/x)/2; x > 0", ()),
        ("Sum(Sum(1/i^4, (j, 1, i)), (i, 1, n)) <= 3/2; n >= 1", ()),
        ("Sum(i*binomial(n, i)*p^i*(1 - p)^(n - i), (i, 0, n)) == n*p; n >= 1; 0 <= p <= 1", ("binomial-theorem",)),
        ("Sum(i^2*exp(-x)*x^i/factorial(i), (i, 0, oo)) == x^2 + x; x > 0", ("exponential-series",)),
        ("Sum((-1)^(i + 1)*x^i/i, (i, 1, oo)) == log(1 + x); 0 < x < 1", ("logarithmic-series",)),
        ("Sum(6*x/(pi*i)^2, (i, 1, oo)) == x", ("zeta-series",)),
        ("Integral(exp(x*t^2)*phi(t), (t, -oo, oo)) == 1/sqrt(1 - 2*x); x < 1/2", ()),
        ("Integral(sin(t), (t, 0, x)) == 1 - cos(x)", ()),
        ("Integral((t - x)/t, (t, x, y)) == y - x - x*log(y/x); x > 0; y > 0", ()),
        ("Integral(exp(-t^4), (t, x - y, x + y)) >= 0.8; x >= 1; y >= x", ()),
        ("Integral(exp(-t^3), (t, x, oo)) <= exp(-x^3)/(3*x^2); x > 0", ()),
        ("Integral(min(1, x*exp(-t)), (t, 0, oo)) == log(x) + 1; x >= 1", ()),
        ("Integral(sqrt(log(1 + 2*x/t)), (t, 0, x)) <= 2*x; x > 0", ()),
        ("Integral(exp(-x*t^2)/(1 + t), (t, 0, 1)) <= sqrt(pi/x)/2; x >= 1", ()),
        ("Integral(tanh(t)*phi(t), (t, x - y, x + y)) >= 0; x > 0; y > 0", ()),
        ("Integral(abs(t)^x*phi(t), (t, -oo, oo)) == 2^(x/2)*gamma((x + 1)/2)/sqrt(pi); x > 0", ("gamma-integral",)),
        ("Integral(t^(m - 1)*(1 - t)^(n - m), (t, 0, 1)) == 1/(m*binomial(n, m)); 1 <= m <= n", ("beta-integral",)),
    ],
)
def test_a_true_claim_is_proved_and_explained(claim, axioms):
    result = decided(claim)
    assert (result.verdict, result.axioms) == ("proved", axioms)
    assert proof_outline(result)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Sum(i, (i, 1, n)) == n*(n + 1)/2", "refuted"),
        ("Sum(x^i, (i, 0, n)) <= 1/(1 - x); -1 < x < 1; n >= 0", "refuted"),
        ("Sum(x^i, (i, 0, oo)) >= 1; 0 < x <= 1", "undefined"),
        ("Sum((-x)^i/i, (i, 1, oo)) == log(1 + x); 0 < x < 1", "refuted"),
        ("Sum(i*(1 - x)^(i - 1), (i, 1, oo)) == 1/x; 0 < x <= 1", "refuted"),
        ("Integral((1 + t^2)^(-x), (t, 0, oo)) <= pi/2", "refuted"),
        ("Integral(exp(t), (t, 0, x)) >= 0", "refuted"),
        ("Integral(1/t^2, (t, x, 1)) == 1/x - 1; x != 0", "undefined"),
    ],
)
def test_a_slip_is_noticed(claim, verdict):
    assert decided(claim).verdict == verdict


@pytest.mark.parametrize(
    "body",
    [
        *("t^a*log(t)^2", "t*(1 - t)^(a - 1)", "1/(t*(t + a)^2)", "t^2/(t^2 + a)^2", "t^2*sqrt(1 - t^2)"),
        *("1/sqrt(t^2 + t + 1)", "t^3*exp(a*t - t^2)", "t*exp(-t)*cos(a*t)", "sin(a*t)^2", "t*Phi(-a*t)", "atan(t)"),
        *("sqrt(log(a/t))", "exp(-sqrt(t))", "1/(1 + exp(a*t))", "t/(1 + t^2)^a", "t^(a + 2)*exp(-t^2)"),
    ],
)
def test_an_antiderivative(body):
    with ctx.workprec(PRECISION):
        primitive = antiderivative(SCOPE, parse_expr(body), T)
        assert abs(value(derivative(primitive, T) - parse_expr(body), POINT)) * 10**25 < 1


@pytest.mark.parametrize(
    "body", ["t^4", "t^2*a^t", "1/(t*(t + 3))", "log(1 + 1/t)", "log(2*t + a)", "sqrt(t + 1) - sqrt(t)"]
)
def test_an_antidifference(body):
    with ctx.workprec(PRECISION):
        primitive = antidifference(SCOPE, parse_expr(body), T)
        assert abs(value(shifted(primitive, T, 1) - primitive - parse_expr(body), POINT)) * 10**25 < 1


@pytest.mark.parametrize(
    ("tree", "exact"),
    [
        ("Integral(1/sqrt(t), (t, 0, 4))", "4"),
        ("Integral(exp(-t^2), (t, -oo, oo))", "sqrt(pi)"),
        ("Integral(abs(t), (t, 2, -1))", "-5/2"),
        ("Sum(1/i^2, (i, 1, oo))", "pi^2/6"),
        ("Sum(i, (i, 1, 10000))", "50005000"),
        ("Sum((-1/2)^i, (i, 0, oo))", "2/3"),
    ],
)
def test_a_guess_holds_the_value(tree, exact):
    with ctx.workprec(PRECISION):
        guess, truth = rough_value(parse_expr(tree), {}), ball(value(parse_expr(exact), {}))
        assert guess.overlaps(truth)
        assert guess.rad() < abs(truth) / 10


@pytest.mark.parametrize("tree", ["Integral(1/t, (t, 0, 1))", "Sum(1/i, (i, 1, oo))", "Sum(i, (i, 1, 5/2))"])
def test_there_is_no_guess_without_a_value(tree):
    with ctx.workprec(PRECISION):
        assert not rough_value(parse_expr(tree), {}).is_finite()
