"""A plan given under a name reaches the subgoal of that name, among those that the kernel's rule returns."""

from inspect import signature
from itertools import zip_longest

import pytest
from flint import ctx

from tests.kernel.forging import claim_of
from theorycheck.kernel.axioms import axiom
from theorycheck.kernel.goals import RULES, Proof
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals, subgoals
from theorycheck.search import plans
from theorycheck.syntax.claim import NONNEGATIVE, NULL, POSITIVE
from theorycheck.syntax.parser import parse_expr as tree

MARK = Proof("mark")
X, Y, U = tree("x"), tree("y"), tree("u")
AREA = tree("Integral(exp(t^3), (t, 0, x))")
SERIES = "Sum(x^k/factorial(k), (k, 0, oo))"


def fact(text):
    return claim_of(text).statement.facts()[0]


# For each builder and name: a claim, the plan with the mark under that name, and the marked goal with a fact of it.
CASES = {
    "have shown": ("x*y >= 1", plans.have(fact("x > y"), shown=MARK), "x > y", None),
    "have then": ("x*y >= 1", plans.have(fact("x > y"), then=MARK), "x*y >= 1", "x > y"),
    "split holds": ("x*y >= 1", plans.split(fact("x > y"), holds=MARK), "x*y >= 1", "x > y"),
    "split fails": ("x*y >= 1", plans.split(fact("x > y"), fails=MARK), "x*y >= 1", "x <= y"),
    "rewrite parts": (
        "x*y >= 0",
        plans.rewrite(X * Y, fact("x >= 0"), plans.ShownFact(fact("y >= 0"), MARK)),
        "y >= 0",
        None,
    ),
    "use then": (
        "y >= 1; y > 0",
        plans.use(axiom("lambert"), {"x": Y}, then=MARK),
        "y >= 1",
        "lambertw(y)*exp(lambertw(y)) == y",
    ),
    "known then": (
        f"{SERIES} >= 2",
        plans.known(axiom("exponential-series"), {"x": X}, then=MARK),
        "exp(x) >= 2",
        None,
    ),
    "replace then": ("x >= 1", plans.replace(X, Y**2, then=MARK), "y^2 >= 1", None),
    "change then": ("x >= 1", plans.change(X, U, forward=X / 2, backward=2 * U, then=MARK), "2*u >= 1", None),
    "name then": ("exp(x) >= y", plans.name(U, tree("exp(x)"), then=MARK), "u >= y", "u == exp(x)"),
    "monotone derivative": (
        "x^3 >= x; x >= 1",
        plans.monotone(X, tree("1"), 1, start=NULL, gap=NONNEGATIVE, slope=POSITIVE, derivative=MARK),
        "3*x^2 > 1",
        "x > 1",
    ),
    "termwise then": (
        f"{AREA} >= x^2; x > 0",
        plans.termwise(AREA, U, signs=NONNEGATIVE, primitive=U, then=MARK),
        "x >= x^2",
        None,
    ),
    "cut then": (
        f"{AREA} >= 2; x > 1",
        plans.cut(AREA, tree("1"), then=MARK),
        "Integral(exp(t^3), (t, 0, 1)) + Integral(exp(t^3), (t, 1, x)) >= 2",
        None,
    ),
}


@pytest.mark.parametrize(("claim", "plan", "asked", "given"), CASES.values(), ids=CASES)
def test_a_named_plan_reaches_its_subgoal(claim, plan, asked, given):
    with ctx.workprec(PRECISION):
        left = subgoals(claim_goals(claim_of(claim), "claim")[1], plan)
        [goal] = [goal for goal, child in zip_longest(left, plan.children) if child is MARK]
        assert goal.signs == fact(asked).signs
        assert goal.context.equal(goal.expr, fact(asked).expr)
        assert given is None or goal.context.holds(fact(given))


def test_each_rule_has_a_builder_and_each_named_subgoal_a_case():
    parameters = [(rule, each) for rule in RULES for each in signature(getattr(plans, rule)).parameters.values()]
    named = {
        f"{rule} {each.name}" for rule, each in parameters if each.annotation in ("Proof | None", "Fact | ShownFact")
    }
    assert named == CASES.keys()
