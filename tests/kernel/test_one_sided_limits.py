from random import Random

import pytest
from flint import ctx

from benchmarks.soundness import limits
from benchmarks.soundness.judging import Tally
from tests.kernel.forging import claim_of
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import limit
from theorycheck.kernel.precision import PRECISION
from theorycheck.syntax.expr import infinity, var
from theorycheck.syntax.parser import parse_expr

WAYS = {"0+": ("0", 1, "0 < x < 1/9"), "0-": ("0", -1, "-1/9 < x < 0"), "oo": ("oo", -1, "x > 9")}


def tends_to(text, way, expected):
    """Whether the kernel's limit has a value and is the one expected. Raises `Rejected` if it gives none."""
    (formula, *given), (anchor, side, near) = text.split(";"), WAYS[way]
    claim, expected = claim_of(";".join([f"{formula} == 0", near, *given])), parse_expr(expected)
    with ctx.workprec(PRECISION):
        context = Context.of(claim.hypotheses(), claim.integers)
        found = limit(context, parse_expr(formula), var("x"), parse_expr(anchor), side)
        return found is expected if infinity(found) else context.is_defined(found) and context.equal(found, expected)


@pytest.mark.parametrize(
    ("text", "way", "expected"),
    [
        ("x*log(x)", "0+", "0"),
        ("x^x", "0+", "1"),
        ("(exp(x) - 1 - x)/x^2", "0-", "1/2"),
        ("abs(x)/x", "0-", "-1"),
        ("1/x^3", "0-", "-oo"),
        ("x*sin(1/x)", "0+", "0"),
        ("exp(-1/x)/x^9", "0+", "0"),
        ("x^y; y > 0", "0+", "0"),
        ("besseli(1, x)/(x*besseli(0, x))", "0+", "1/2"),
        ("x*((1 + 1/x)^x - E)", "oo", "-E/2"),
        ("sqrt(x^2 + x) - x", "oo", "1/2"),
        ("log(x)/log(log(x))", "oo", "oo"),
        ("x*Phi(-x)/phi(x)", "oo", "1"),
        ("factorial(x)*exp(x)/x^(x + 1/2)", "oo", "sqrt(2*pi)"),
        ("x*(1 - besseli(1, x)/besseli(0, x))", "oo", "1/2"),
    ],
)
def test_a_limit_is_found(text, way, expected):
    assert tends_to(text, way, expected)


@pytest.mark.parametrize(
    ("text", "way", "truth"),
    [
        ("(besseli(0, x) - 1)/x^2", "0-", "1/4"),
        ("floor(x)", "0-", "-1"),
        ("ceil(x)", "0+", "1"),
        ("ncx2_pdf(x, 2, 0)", "0+", "1/2"),
        ("chi2_cdf(x, 3)/x^2", "0+", "oo"),
        ("(sin(x) - x + x^3/6 - x^5/120 + x^7/5040)/x^9", "0+", "1/362880"),
        ("x^7*(Phi(-x)/phi(x) - 1/x + 1/x^3 - 3/x^5)", "oo", "-15"),
        ("x^3*(loggamma(x) - (x - 1/2)*log(x) + x - log(2*pi)/2 - 1/(12*x))", "oo", "-1/360"),
        ("exp(sqrt(log(x)))/x", "oo", "0"),
        ("x*exp(-sqrt(log(x)))", "oo", "oo"),
        ("x^y/x^3; 0 < y < 1", "oo", "0"),
        ("x^3*x^(-y); 0 < y < 1", "oo", "oo"),
        ("exp(x + sin(x)/x)/exp(x)", "oo", "1"),
        ("exp(y*x) + exp(x); y > 0", "oo", "oo"),
        ("log(log(log(x)))", "oo", "oo"),
        ("besselk(0, x)/log(1/x)", "0+", "1"),
        ("besselk(x, 1)/x", "oo", "oo"),
        ("x*polygamma(2, x)", "oo", "0"),
        ("exp(exp(x))*exp(-exp(x))", "oo", "1"),
    ],
)
def test_a_hard_limit_is_right_or_refused(text, way, truth):
    try:
        outcome = tends_to(text, way, truth)
    except Rejected:
        outcome = "refused"
    assert outcome in (True, "refused")


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("sin(1/x)", "0+"),
        ("x - floor(x)", "oo"),
        ("exp(x + sin(x))/exp(x)", "oo"),
        ("x*(2 + sin(x))/x", "oo"),
        ("y/x; y >= 0", "0+"),
        ("x^y; y >= 0", "0+"),
        ("exp(-y*x); y >= 0", "oo"),
        ("floor(y + x)", "0-"),
        ("log(sin(x) - x)", "0+"),
        ("Integral(exp(t^2), (t, 0, x))/x", "oo"),
    ],
)
def test_a_limit_that_fails_to_exist_or_jumps_with_a_parameter_is_refused(text, way):
    with pytest.raises(Rejected):
        tends_to(text, way, "0")


def test_random_limits_agree_with_mpmath():
    tally = Tally()
    for seed in range(100):
        limits.attack(Random(seed), tally)
    assert tally.findings == []
    assert tally.counts["limits checked"] > 150
