"""Best constants against values known from calculus."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest

from benchmarks import oracle
from theorycheck import InputError, best_constant
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.verdicts import refute, replay
from theorycheck.reports.fields.of_constants import bracket_fields
from theorycheck.syntax.parser import parse_expr

SECONDS = 120


def value(text):
    return float(oracle.value(parse_expr(text), {}))


def smallest(claim, *given, **options):
    return best_constant(claim, given, smallest="c", seconds=SECONDS, **options)


def largest(claim, *given, **options):
    return best_constant(claim, given, largest="c", seconds=SECONDS, **options)


@pytest.mark.parametrize(
    ("find", "claim", "given", "truth", "place"),
    [
        (largest, "log(1 + x) >= c*x", ["0 < x <= 1"], "log(2)", "at x = 1"),
        (smallest, "x^2*exp(-x) <= c", ["x >= 0"], "4/E^2", "at x = 2"),
        (smallest, "1 - cos(x) <= c*x^2", ["x > 0"], "1/2", "as x -> 0 from above"),
        (smallest, "atan(x) <= c", [], "pi/2", "as x -> oo"),
        (largest, "floor(x) >= c*x", ["x >= 2"], "2/3", "as x -> 3 from below"),
        (largest, "floor(x) >= c*x", ["x >= 7"], "7/8", "as x -> 8 from below"),
        (largest, "x*log(x) >= c", ["x > 0"], "-1/E", "at x = "),
        (largest, "exp(-x) >= c", ["x >= 0"], "0", "as x -> oo"),
        (smallest, "1 - x >= exp(-c*x)", ["0 <= x <= 3/4"], "4*log(4)/3", "at x = 3/4"),
        (smallest, "log(x)/log(1 + x^3) <= c", ["x > 1"], "1/3", "as x -> oo"),
        (largest, "Phi(-x) >= c*phi(x)/(2 + x)", ["x >= 0"], "1", "as x -> oo"),
        (smallest, "p*(1 - p)^n <= c/n", ["0 <= p <= 1", "n >= 1"], "1/E", "as "),
        (smallest, "Integral(t*exp(-t), (t, 2, oo)) <= c", [], "3/E^2", ""),
        (smallest, "a + 2*b <= c*sqrt(a^2 + b^2)", ["a > 0", "b > 0"], "sqrt(5)", "at "),
        (smallest, "x/c <= log(1 + x) <= c*x", ["0 <= x <= 1"], "1/log(2)", "at x = 1"),
        (smallest, "(1 + x)^c >= 1 + 3*x", ["x >= 0"], "3", "as x -> 0"),
    ],
)
def test_the_closed_form_and_the_bracket_hold_the_truth(find, claim, given, truth, place):
    found = find(claim, *given)
    lower, exact, upper = value(found.lower), value(truth), value(found.upper)
    assert (found.status, found.is_monotone) == ("bracketed", True)
    assert lower <= exact <= upper <= lower + max(abs(exact), 0.1) * 1e-6
    assert abs(value(found.closed_form) - exact) < 1e-14
    assert found.where.startswith(place)


def test_both_ends_are_the_kernels():
    found = smallest("x*(1 - x)^2 <= c", "0 <= x <= 1")
    assert found.closed_form == "4/27"
    assert replay(loads(found.proved.result.certificate)).claim == found.question.at(found.formula)
    assert refute(found.question.at(parse_expr(found.lower)), found.refuted.result.witness).name == "refuted"


def test_without_a_closed_form_there_is_only_the_bracket():
    found = smallest("x*sin(x) <= c", "0 <= x <= 3", digits=15)
    with mpmath.workdps(40):
        peak = mpmath.findroot(lambda x: mpmath.sin(x) + x * mpmath.cos(x), 2)
        assert mpmath.mpf(found.lower) < peak * mpmath.sin(peak) < mpmath.mpf(found.upper)
    assert (found.closed_form, found.agreed) == (None, 15)


def test_a_formula_at_which_a_strict_claim_fails_is_only_a_guess():
    found = smallest("x*(1 - x) < c")
    assert (found.closed_form, str(found.guess), found.status) == (None, "1/4", "bracketed")
    assert "guess" in repr(found)


def test_a_near_coincidence_is_no_closed_form():
    found = smallest("x*(2 - x) + x*sin(x)/10^8 <= c", "0 <= x <= 2")
    assert found.closed_form is None
    assert 1 < Fraction(found.upper) < 1 + Fraction(1, 10**6)


def test_a_thousand_digits():
    found = smallest("1 - cos(x) <= c*x^2", digits=1000)
    assert 0 < Fraction(found.upper) - Fraction(found.lower) < Fraction(1, 10**1000)


def test_the_worst_point_may_be_a_narrow_spike():
    found = smallest("1/(1 + x^2) + 2/(1 + 10^12*(x - 37)^2) <= c")
    assert 2 < Fraction(found.lower) < Fraction(found.upper) < Fraction(2001, 1000)


def test_integer_variables_and_an_integer_constant():
    assert smallest("n^2/2^n <= c", "n >= 1", integers="n").closed_form == "9/8"
    assert smallest("n^3 <= 2^n", "n >= c", integers=["n", "c"]).closed_form == "10"


def test_the_end_of_a_range():
    found = largest("exp(x) <= 1 + 2*x", "0 <= x <= c")
    assert float(found.lower) < mpmath.findroot(lambda x: mpmath.exp(x) - 1 - 2 * x, 1.3) < float(found.upper)


def test_a_constant_in_a_denominator_is_sought_among_positive_values():
    found = largest("x <= 1/c", "0 < x <= 4")
    assert (found.closed_form, bracket_fields(found)["among"]) == ("1/4", ["c > 0"])


@pytest.mark.parametrize(
    ("claim", "given", "place"),
    [("x^2 <= c*x", "x > 0", "x -> oo"), ("log(1/x) <= c", "0 < x < 1", "x -> 0 from above")],
)
def test_when_no_constant_works_a_huge_one_is_refuted(claim, given, place):
    found = smallest(claim, given)
    assert (found.status, found.upper, found.closed_form) == ("unbounded", None, None)
    assert float(found.lower) >= 1e6
    assert place in found.where


def test_a_large_constant_is_not_taken_for_none():
    assert smallest("min(x, 10^30) <= c").status == "bracketed"


@pytest.mark.parametrize(
    ("claim", "given", "status"), [("sin(x)/x <= c", [], "undefined"), ("x <= c", ["x > 1", "x < 0"], "vacuous")]
)
def test_a_claim_that_no_constant_mends_says_why(claim, given, status):
    found = smallest(claim, *given)
    assert (found.status, found.upper) == (status, None)


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("log(1 + x) <= c*x", ["x > -1"], "not monotone in c"),
        ("(x - c)^2 <= 1", ["2 <= x <= 3"], "not monotone in c"),
        ("c*x <= exp(x)", ["x > 0"], "ask for the largest"),
        ("x == c*x", [], "needs an inequality"),
        ("x <= 1", [], "does not occur"),
        ("x <= c", ["x <= 2*c"], "not in both"),
        ("x <= c + O(x)", [], "in place of O"),
        ("x <~ c", [], "<= or >="),
    ],
)
def test_a_question_without_a_best_value_is_refused(claim, given, message):
    with pytest.raises(InputError, match=message):
        smallest(claim, *given)


@pytest.mark.parametrize("options", [{}, {"largest": "c", "smallest": "c"}, {"smallest": "c", "digits": 1001}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        best_constant("x <= c", **options)


def test_digits_are_not_rounded_unless_monotonicity_is_proved():
    found = replace(largest("log(1 + x) >= c*x", "0 < x <= 1"), monotone=(), sharpness=None)
    assert (found.lower, found.safe(6)) == ("log(2)", None)
    assert repr(found).startswith("the claim is proved at c = log(2) and fails at c = 0.69314719")
    assert "not proved in c" in repr(found)


def test_rounding_stays_among_the_eligible_values():
    found = smallest("x <= 1/(1 - c)", "0 < x <= 10^9", "c < 1")
    assert (found.safe(6), found.upper) == ("0.999999999", "0.999999999")


@pytest.mark.parametrize(
    ("find", "claim", "given", "truth"),
    [
        (largest, "log(2 - x) <= 1", "0 <= x < c", "2"),
        (largest, "sqrt(3 - x^2) <= 2", "0 <= x <= c", "sqrt(3)"),
        (smallest, "log(x) < x", "x > c", "0"),
        (smallest, "sqrt(c - x) >= 0", "0 <= x <= 3", "3"),
    ],
)
def test_a_value_at_which_the_claim_is_undefined_is_only_an_end(find, claim, given, truth):
    found = find(claim, given)
    assert found.status == "bracketed"
    assert value(found.lower) <= value(truth) <= value(found.upper)


def test_a_point_without_a_value_that_is_in_every_range_is_reported():
    found = largest("log(x) <= 0", "0 <= x <= c")
    assert repr(found).startswith("undefined at x = 0")
