"""A value is called the best only for a proved tie or limit."""

import pytest

from theorycheck import best_constant, prove
from theorycheck.constants.question import LARGEST, SMALLEST, Question
from theorycheck.constants.sharpness import Approach, sharpness_claims
from theorycheck.reports.fields.of_constants import bracket_fields
from theorycheck.search.limited import decide_one
from theorycheck.syntax.parser import parse_claim, parse_expr

SECONDS = 60


@pytest.mark.parametrize(
    ("goal", "claim", "given", "truth"),
    [
        ("largest", "exp(-x) >= c", ["0 <= x <= 90"], "exp(-90)"),
        ("largest", "Phi(-x) >= c", ["0 <= x <= 13"], "Phi(-13)"),
        ("largest", "exp(-x^2) >= c", ["0 <= x < 20"], "exp(-400)"),
        ("smallest", "tanh(x) <= c", ["0 <= x <= 40"], "tanh(40)"),
        ("smallest", "atan(x) - exp(-80) <= c", [], "pi/2 - exp(-80)"),
        ("largest", "1 - cos(x) >= c*x", ["0 < x <= 1"], "0"),
        ("smallest", "p*(1 - p)^n <= c/n", ["0 <= p <= 1", "n >= 1"], "1/E"),
        ("largest", "x^2 <= 9", ["0 <= x <= c"], "3"),
    ],
)
def test_a_tie_or_a_limit_is_exact(goal, claim, given, truth):
    found = best_constant(claim, given, **{goal: "c"}, seconds=SECONDS)
    assert bracket_fields(found)["exact"]
    assert repr(found).startswith(f"the {goal} c is {found.closed_form}")
    assert prove(f"{found.closed_form} == {truth}", seconds=SECONDS).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("tanh(x) <= c", "0 <= x <= 1000"),
        ("2*tanh(x) <= c + c^3", "0 <= x <= 40"),
        ("x/(1 + x) <= c", "0 <= x <= 10^50"),
    ],
)
def test_a_value_that_only_shares_the_digits_of_the_best_is_no_closed_form(claim, given):
    found = best_constant(claim, given, smallest="c", seconds=10)
    assert found.closed_form != "1"
    assert found.is_exact or repr(found).startswith("the smallest c is between")


def test_a_tiny_constant_is_not_taken_for_none():
    found = best_constant("c*exp(c) <= exp(-x)", ["0 <= x <= 100", "c > 0"], largest="c", seconds=SECONDS)
    assert found.status in ("bracketed", "unknown")
    assert float(found.upper) > 3.72e-44


def shows_sharpness(question, value, point, threshold):
    approach = Approach({name: parse_expr(text) for name, text in point.items()}, parse_expr(threshold), 0)
    try:
        claims = sharpness_claims(question, parse_expr(value), approach)
    except ValueError:
        return False
    return all(decide_one(claim, SECONDS).verdict == "proved" for claim in claims)


@pytest.mark.parametrize(
    ("given", "integers", "value", "point", "threshold", "expected"),
    [
        (["x > 0"], [], "0", {"x": "m"}, "1/m", True),
        (["0 < x <= 10^6"], [], "0", {"x": "m"}, "1/m", False),
        (["x > 0"], [], "-1", {"x": "m"}, "1/m", False),
        (["x > 0"], [], "-1", {"x": "m"}, "-1", False),
        (["x > 0"], [], "-1", {"x": "m"}, "-1 + sqrt(2000 - m)/m^2", False),
        (["x > 0"], [], "0", {}, "0", False),
        (["x > 0"], [], "0", {"x": "2/c"}, "0", False),
        (["0 < x <= 5/2"], [], "2/5", {"x": "5/2"}, "2/5", True),
        (["0 < x <= 5/2"], ["x"], "2/5", {"x": "5/2"}, "2/5", False),
    ],
)
def test_a_forged_approach_shows_nothing(given, integers, value, point, threshold, expected):
    question = Question(parse_claim("1/x >= c", given, integers), "c", LARGEST)
    assert shows_sharpness(question, value, point, threshold) == expected


@pytest.mark.parametrize(("value", "point", "expected"), [("a^2/4", "a/2", True), ("a^2/2", "a/2", False)])
def test_a_formula_is_sharp_for_every_value_of_its_parameters(value, point, expected):
    question = Question(parse_claim("a*x - x^2 <= c", ["a > 0"]), "c", SMALLEST, frozenset("a"))
    assert shows_sharpness(question, value, {"x": point}, value) == expected
