from random import Random

import pytest
from flint import fmpq

from theorycheck.kernel.numerics.cover import check_cover
from theorycheck.kernel.numerics.monotonicity import between
from theorycheck.search.bisection import find_cover
from theorycheck.syntax.expr import var
from theorycheck.syntax.parser import parse_relation

UNIT, FROM_ONE, POSITIVE = between(0, 1, "[]"), between(1, None, "[)"), between(0, None)


def goal(text, sides, given=(), integers=""):
    (fact,) = parse_relation(text).facts()
    hypotheses = [fact for hypothesis in given for fact in parse_relation(hypothesis).facts()]
    return fact, hypotheses, {var(name): side for name, side in sides.items()}, frozenset(integers)


TRUE = [
    goal("x^2 - x + 1/4 + 1e-30 > 0", {}),
    goal("x*log(x) > -1/E - 1e-25", {"x": POSITIVE}),
    goal("abs(sin(x) - x + x^3/6) < 0.00814", {"x": between(-1, 1, "[]")}),
    goal("1 - Phi(x) > phi(x)/(x + 1)", {"x": between(1, 12, "[]")}),
    goal("log(x) < x^(1/3) + 0.3", {"x": POSITIVE}),
    goal("sin(x) < x", {"x": POSITIVE}),
    goal("cos(x) - x != 0", {"x": FROM_ONE}),
    goal("x*y*(1 - x - y) < 0.0371", {"x": UNIT, "y": UNIT}),
    goal("x*y <= 0.26", {"x": UNIT, "y": UNIT}, ["x + y <= 1"]),
    goal("(n - 5/2)^2 >= 1/4", {}, integers="n"),
    goal("Sum(1/i^2, (i, 1, n)) < 1.6", {"n": between(1, 20, "[]")}, integers="n"),
    goal("Integral(exp(-x*t^2), (t, 0, 1)) > 0.74", {"x": UNIT}),
    goal("max(x, 1 - x) > 0.49", {}),
]
FALSE = [
    goal("x^2 - x + 1/4 - 1e-30 > 0", {}),
    goal("x*(1 - x) > 0", {"x": between(0, 1, "(]")}),
    goal("x > 0", {"x": UNIT}),
    goal("sin(x) < x", {"x": UNIT}),
    goal("x < 1e40", {"x": FROM_ONE}),
    goal("1/x >= -1", {"x": between(-1, 1, "[]")}, ["x != 0"]),
    goal("x - floor(x) <= 1/2", {"x": between(0, 2, "[]")}),
    goal("tan(x) >= 0", {"x": between(0, 2, "[]")}),
    goal("abs(x - 1/3) >= 1/100", {"x": UNIT}),
    goal("min(x, 1 - x) < 1/2", {"x": UNIT}),
    goal("y > 3/4", {"x": UNIT, "y": UNIT}, ["x + y >= 3/2"]),
    goal("x + y > 7/4", {"x": UNIT, "y": UNIT}, ["x*y >= 1/2"]),
    goal("(x - 1/2)^2 + (y - 1/2)^2 - 3*(x - 1/2)*(y - 1/2) >= -1/100", {"x": UNIT, "y": UNIT}),
    goal("(n - 3)^2 > 0", {}, integers="n"),
    goal("x == 0", {"x": UNIT}),
]


@pytest.mark.parametrize("case", TRUE, ids=lambda case: str(case[0]))
def test_a_plan_is_found_and_needs_all_its_steps(case):
    plan = find_cover(*case, 3000, lambda: True)
    assert plan and check_cover(*case, plan)
    assert not check_cover(*case, plan.rpartition(" ")[0])
    assert not check_cover(*case, plan + " e")


@pytest.mark.parametrize("case", FALSE, ids=lambda case: str(case[0]))
def test_no_plan_covers_a_false_fact(case):
    assert find_cover(*case, 300, lambda: True) is None
    rng = Random(0)

    def forged(depth):
        i, kind = rng.randrange(2), rng.randrange(8 if depth else 3)
        if kind < 3:
            return rng.choice(["e", "h", "t", "q", f"<{i}", f">{i}"])
        if kind < 5:
            return f"{rng.choice('m<>')}{i} {forged(depth - 1)}"
        step = "k" if kind == 5 else f"s{i}:{rng.choice([0, 1, 3, 16, fmpq(1, 16), fmpq(1, 2), fmpq(15, 16)])}"
        return f"{step} {forged(depth - 1)} {forged(depth - 1)}"

    assert not any(check_cover(*case, forged(3)) for _ in range(1500))


@pytest.mark.parametrize("plan", ["", "x", "s0:1/0 e e", "s7:1 e e", "s0 e e", "m", "m0:1 e", "p " * 20 + "e", "ee"])
def test_a_malformed_plan_is_rejected(plan):
    assert not check_cover(*goal("x >= 0", {"x": UNIT}), plan)


def test_the_search_obeys_its_budget_and_its_clock():
    assert find_cover(*TRUE[1], 3, lambda: True) is None
    assert find_cover(*TRUE[1], 3000, lambda: False) is None
