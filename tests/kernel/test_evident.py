"""What the kernel sees without a rule: normal forms, signs, domains, projections and paths."""

from random import Random

import pytest
from flint import ctx

from benchmarks.soundness import evidence
from benchmarks.soundness.judging import Tally
from tests.kernel.forging import claim_of
from theorycheck.kernel.context import Context
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals
from theorycheck.kernel.signs import plus, times, to_power
from theorycheck.kernel.verdicts import refute
from theorycheck.syntax.claim import ANY
from theorycheck.syntax.parser import parse_expr

# A claim, the hypotheses under which it is evident, weaker ones, and a point that those let in and where it fails.
EDGES = [
    ("sqrt(x^2) == x", "x >= 0", "x >= -1", "x=-1"),
    ("sqrt(x^2*y) == x*sqrt(y)", "x >= 0; y >= 0", "y >= 0", "x=-1 y=1"),
    ("sqrt(x^2*y)^3 == abs(x)^3*abs(y)^(3/2)", "y >= 0", "y >= -1", "x=1 y=-1"),
    ("sqrt(x*y) == sqrt(-x)*sqrt(-y)", "x <= 0; y <= 0", "x <= 0; x*y >= 0", "x=0 y=1"),
    ("y >= 0", "x > 0; sqrt(x*y) >= 0", "x >= 0; sqrt(x*y) >= 0", "x=0 y=-1"),
    ("log(x*y) == log(x) + log(y)", "x > 0; y > 0", "x*y > 0", "x=-1 y=-1"),
    ("(x^2)^(3/2) == x^3", "x >= 0", "x != 0", "x=-1"),
    ("x^y > 0", "x > 0", "x >= 0; y >= 0", "x=0 y=1"),
    ("0^x == 0", "x > 0", "x >= 0", "x=0"),
    ("x^n >= 0", "x >= 0; n >= 0", "n >= 0", "x=-1 n=1"),
    ("x/x == 1", "x != 0", "x >= 0", "x=0"),
    ("0*log(x) == 0", "x > 0", "x >= 0", "x=0"),
    ("abs(x*y) == -x*y", "x <= 0; y >= 0", "x <= 0", "x=-1 y=-1"),
    ("min(x, y) == x", "x <= y", "x <= y + 1/9", "x=1/9 y=0"),
    ("floor(x) == 0", "0 <= x < 1", "0 <= x <= 1", "x=1"),
    ("floor(x + n) == n", "0 <= x < 1", "-1/2 < x < 1", "x=-1/3 n=1"),
    ("floor(n*m/2) == n*m/2", "n == 0", "n >= 1; m >= 1", "n=1 m=1"),
    ("floor(1/n) == 1/n", "n == 1", "n >= 1", "n=2"),
    ("n >= 1", "n > 0", "n > -1/2", "n=0"),
    ("x*y > 0", "x > 0; y > 0", "x > 0; y >= 0", "x=1 y=0"),
    ("x + y > 0", "x > 0; y >= 0", "x >= 0; y >= 0", "x=0 y=0"),
    ("x >= 1", "x^2 >= 1; x >= 0", "x^2 >= 1", "x=-1"),
    ("x > 0", "x^3 > 0", "x^2 > 0", "x=-1"),
    ("x < 1", "floor(x) <= 0", "floor(x) <= 1", "x=1"),
    ("x >= 1", "abs(x) >= 1; x > 0", "abs(x) >= 1", "x=-1"),
    ("x != 0", "x*y != 0", "x + y != 0", "x=0 y=1"),
    ("x <= 1", "x*y <= y; y > 0", "x*y <= y; y >= 0", "x=2 y=0"),
    ("gamma(x) > 0", "x > 0", "-1 < x < 0", "x=-1/2"),
    ("kl(x, y) >= 0", "0 <= x <= 1; 0 < y < 1", "0 <= x <= 1; 0 <= y < 1", "x=1 y=0"),
    ("binom_cdf(0, n, x) == (1 - x)^n", "n >= 0; 0 <= x <= 1", "n >= 0; 0 <= x", "n=1 x=2"),
    ("tan(x) == sin(x)/cos(x)", "0 <= x <= 1", "0 <= x <= pi/2", "x=pi/2"),
    ("abs(sin(2*x)) == 2*sin(x)*cos(x)", "0 < x < 1", "0 < x < 3", "x=2"),
]


def is_evident(text):
    with ctx.workprec(PRECISION):
        return all(goal.is_evident for goal in claim_goals(claim_of(text), "claim"))


@pytest.mark.parametrize(("statement", "enough", "too_little", "witness"), EDGES)
def test_evidence_stops_at_the_edge_of_its_hypotheses(statement, enough, too_little, witness):
    point = {name: parse_expr(x) for name, x in (part.split("=") for part in witness.split())}
    assert is_evident(f"{statement}; {enough}")
    assert refute(claim_of(f"{statement}; {too_little}"), point)
    assert not is_evident(f"{statement}; {too_little}")


@pytest.mark.parametrize("attack", [evidence.formulas, evidence.contexts])
def test_what_is_evident_holds_at_sampled_points(attack):
    tally = Tally()
    for seed in range(120):
        attack(Random(seed), tally)
    assert tally.findings == []
    assert tally.counts["checks"] > 1500


def test_the_arithmetic_of_signs_is_exact():
    def members(signs):
        return [x for x in (-2, -1, 0, 1, 2) if signs & signs_of([x])]

    def signs_of(values):
        return sum({1 if x < 0 else 4 if x > 0 else 2 for x in values})

    for a in range(1, ANY + 1):
        for b in range(1, ANY + 1):
            assert plus(a, b) == signs_of(x + y for x in members(a) for y in members(b))
            assert times(a, b) == signs_of(x * y for x in members(a) for y in members(b))
        for power in (-2, -1, 0, 1, 2, 3):
            assert to_power(a, power) == signs_of(x**power for x in members(a) if x or power >= 0)


@pytest.mark.parametrize("text", ["loggamma(1 + tanh(x))", "factorial(tanh(2))", "1/(x^(10^400) + x)", "oo"])
def test_an_awkward_formula_has_a_normal_form(text):
    with ctx.workprec(PRECISION):
        assert Context.of().normal(parse_expr(text)).free == parse_expr(text).free
