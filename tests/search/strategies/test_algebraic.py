"""Each strategy's plan goes to the kernel alone, so that no other strategy can stand in for it."""

from functools import partial
from itertools import zip_longest
from random import Random

import pytest
from flint import ctx

from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals, subgoals
from theorycheck.search.decide import decide
from theorycheck.search.problem import Problem
from theorycheck.search.strategies import combinations, ordering, polynomials, relaxing
from theorycheck.syntax.parser import parse_claim


def left_open(goal, plan):
    if goal.is_evident:
        return []
    if plan is None:
        return [goal]
    return [rest for pair in zip_longest(subgoals(goal, plan), plan.children) for rest in left_open(*pair)]


def outcomes(strategy, statement, given):
    """For each step proposed, the goals that the kernel leaves. Without a statement the goal is a contradiction."""
    claim = parse_claim(statement or "0 > 0", given, [])
    with ctx.workprec(PRECISION):
        goal = claim_goals(claim, "claim" if statement else "contradiction")[-1]
        assert not goal.is_evident
        return [left_open(goal, step.plan) for step in strategy(Problem(goal, [], lambda: True))]


def all_of(relation, names):
    return [f"{name} {relation}" for name in names]


@pytest.mark.parametrize(
    ("level", "statement", "given"),
    [
        (0, "a <= f + 3*e", ["a <= b + e", "b <= c + e", "2*c <= d + f", "d <= f + 2*e"]),
        (0, "a < f", ["a <= b", "b + c < d", "d <= f + c"]),
        (0, "r <= B*C*e", ["r <= p*a", "0 <= p <= B", "0 <= a <= C*e"]),
        (0, "r <= 2*exp(t) + log(n)", ["r <= a + b", "a <= p*exp(t) + s", "p <= 2", "b + s <= log(n)"]),
        (0, "u*x >= u*y", ["u <= 0", "x <= z", "z <= y"]),
        (1, "a*x + b*y >= a*y + b*x + c - d", ["a >= b", "x >= y", "c <= d"]),
        (0, None, ["a + b < c", "c + d <= e", "e <= a + f", "f <= b + d"]),
    ],
)
def test_products_of_facts_close_the_goal(level, statement, given):
    assert outcomes(partial(combinations.products, level), statement, given) == [[]]


@pytest.mark.parametrize(
    ("level", "statement", "given"),
    [
        (0, "x^4 + y^4 + z^4 >= x*y*z*(x + y + z)", []),
        (0, "x^4 + y^4 + 1 > 2*x*y", []),
        (0, "x^4 + y^4 + 2.000001 > 4*x*y", []),
        (0, "5*x + 12*y <= 13", ["x^2 + y^2 == 1"]),
        (0, "3*x + 4*y <= 50000", ["x^2 + y^2 <= 100000000"]),
        (0, "x^3 + y^3 + 8 >= 6*x*y", all_of(">= 0", "xy")),
        (0, None, ["x^2 + 4*y^2 < 4", "x*y >= 1"]),
        (2, "x^4*y^2 + x^2*y^4 + 8 >= 6*x^2*y^2", []),
        (1, "b^2 >= a*c", ["a*x^2 + 2*b*x + c == 0"]),
    ],
)
def test_sums_of_squares_close_the_goal(level, statement, given):
    assert outcomes(partial(combinations.squares, level), statement, given) == [[]]


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("x^2/a + 4*y^2/b >= (x + 2*y)^2/(a + b) - (x - a)^2", all_of("> 0", "ab")),
        ("x + 2*y <= sqrt(5)", ["x^2 + y^2 <= 1"]),
    ],
)
def test_denominators_and_surds_are_cleared_first(statement, given):
    assert decide(parse_claim(statement, given, []), 60).verdict == "proved"
    assert len(outcomes(partial(combinations.directly, 2), statement, given)) == 1


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("x^4 + y^4 + 2 > 4*x*y", []),
        ("x^4 + y^4 + 1.999999999999 >= 4*x*y", []),
        ("5*x + 12*y < 13", ["x^2 + y^2 == 1"]),
        ("a < d", ["a <= b + c", "b + c <= d"]),
        (None, ["x^2 + 4*y^2 <= 4", "x*y >= 1"]),
    ],
)
def test_a_near_miss_is_never_closed(statement, given):
    for strategy in (
        partial(combinations.products, 0),
        partial(combinations.products, 1),
        partial(combinations.squares, 1),
    ):
        assert [] not in outcomes(strategy, statement, given)


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_identity_is_recovered(seed):
    random = Random(seed)

    def line():
        return "(" + " + ".join(f"({random.randint(1, 4) * random.choice([1, -1])})*{x}" for x in "xyz1") + ")"

    fact = f"{line()}*{line()} + 30"
    statement = f"({line()}*{line()})^2 + {line()}^2*({fact}) + (x^2 + y^2 + z^2 - 1)^2 + 1 - z + z^2 >= 0"
    assert outcomes(partial(combinations.squares, 2), statement, [f"{fact} >= 0"]) == [[]]


def test_each_order_of_the_variables_is_closed():
    schur = "a^4*(a - b)*(a - c) + b^4*(b - a)*(b - c) + c^4*(c - a)*(c - b) >= 0"
    assert outcomes(ordering.differences, schur, all_of(">= 0", "abc")) == [[]]
    assert outcomes(ordering.differences, "a^3 + b^3 + c^3 >= 4*a*b*c", all_of(">= 0", "abc")) == []


def test_bounded_variables_give_way_to_numbers():
    statement = "3*n^2 + 3 + s^2*n^2 + t*n >= s*t*n + 2*s*n + t^2"
    ((goal,),) = outcomes(relaxing.bounded_coefficients, statement, ["0 <= s <= 1", "0 <= t <= 1", "n >= 2"])
    assert goal.expr.free == {"n"}


def test_bernstein_coefficients_close_a_goal_on_an_interval():
    assert [] in outcomes(polynomials.expansions, "1 - 3*x + 3*x^2 + x^3*y >= 0", ["0 <= x <= 1", "y >= 0"])


def test_many_dense_linear_facts_are_combined_at_once():
    random = Random(0)
    rows = [[random.randint(-3, 3) for _ in range(6)] for _ in range(12)]
    forms = [
        " + ".join(f"({scale})*x{i}" for i, scale in enumerate(row))
        for row in [*rows, map(sum, zip(*rows, strict=True))]
    ]
    statement, given = f"{forms[-1]} <= 12", [f"{form} <= 1" for form in forms[:-1]]
    assert outcomes(combinations.chains, statement, given) == [[]]
    assert decide(parse_claim(statement, given, []), 60).verdict == "proved"


def test_a_root_of_a_product_is_split_where_one_factor_vanishes():
    claim = parse_claim("x <= sqrt(a*b) + a", ["x <= sqrt(a*(b + x))", "a >= 0", "b >= 0"], [])
    assert decide(claim, 60).verdict == "proved"
