"""Best constants and repairs beyond the optimiser's own claims: optima, finite models and safe fallbacks."""

from fractions import Fraction
from itertools import count

import pytest
from flint import fmpq

from theorycheck import best_constant, evaluate, prove
from theorycheck.constants.trials import simplest_between
from theorycheck.errors import InputError


@pytest.mark.parametrize(("low", "high"), [("0", "1"), ("3/10", "7/20"), ("-5/2", "-2"), ("-1", "1"), ("2", "21/10")])
def test_the_simplest_fraction_between_two(low, high):
    found, ends = simplest_between(fmpq(low), fmpq(high)), (Fraction(low), Fraction(high))
    least = next(q for q in count(1) if any(ends[0] < Fraction(p, q) < ends[1] for p in range(-3 * q, 3 * q)))
    assert fmpq(low) < found < fmpq(high) and found.q == least


def test_an_infimum_gives_its_value_and_its_point():
    found = best_constant("Inf(A/x + B*x, (x, 0, oo)) <= c", ["A > 0", "B > 0"], smallest="c", depends=["A", "B"])
    assert (found.closed_form, str(found.optima[0].point)) == ("2*sqrt(A*B)", "sqrt(A/B)")


def test_an_optimum_and_a_limit_have_digits():
    assert evaluate("Sup(x*exp(-a*x), (x, 0, oo)) + Limit(sin(x)/x, (x, 0))", {"a": 2}, 6).value == "1.18394"


def test_a_formula_is_written_with_powers_and_says_where_it_is_attained():
    found = best_constant("(1 + x)^p <= c*(1 + x^p)", ["x > 0", "p >= 1"], smallest="c", depends="p")
    assert (found.closed_form, found.where) == ("2^(p - 1)", "at x = 1")


def test_a_structured_constant_lies_between_a_proof_and_a_model():
    found = best_constant("Expect(X*Y) <= c*(Expect(X^2) + Expect(Y^2))", smallest="c", random=["X", "Y"], seconds=60)
    assert (found.status, found.closed_form, found.is_monotone) == ("bracketed", "1/2", True)
    assert (found.proved.result.verdict, found.refuted.result.verdict) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("claim", "declared"),
    [("Expect(X) <= c", {"random": ["X", "c"]}), ("Expect(X) <= c*a", {"random": "X", "depends": "a"})],
)
def test_a_constant_that_cannot_be_sought_is_refused(claim, declared):
    with pytest.raises(InputError):
        best_constant(claim, smallest="c", **declared)


@pytest.mark.parametrize(
    ("claim", "declared", "change"),
    [
        ("Expect(X) <= Expect(2*X)", {"random": "X"}, "X >= 0"),
        (
            "norm(x + y)^2 <= norm(x)^2 + norm(y)^2",
            {"vectors": ["x", "y"]},
            "norm(x + y)^2 <= 2*(norm(x)^2 + norm(y)^2)",
        ),
    ],
)
def test_a_refuted_structured_claim_gets_a_proved_repair(claim, declared, change):
    repairs = prove(claim, **declared).repairs(seconds=30)
    assert (change, "proved") in [(str(repair.change), repair.result.verdict) for repair in repairs]
