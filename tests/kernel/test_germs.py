"""Signs and limits in the end, against known limits and against values far out."""

from random import Random

import pytest
from flint import arb, ctx

from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.germs import expanded, holds_in_the_end
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import Undecided
from theorycheck.kernel.numerics.points import estimate
from theorycheck.kernel.precision import PRECISION
from theorycheck.syntax.claim import POSITIVE, Fact
from theorycheck.syntax.expr import var
from theorycheck.syntax.parser import parse_expr, parse_relation

X = var("x")


def context(given=(), integers=""):
    return Context.of(tuple(fact for text in given for fact in parse_relation(text).facts()), frozenset(integers))


def holds(text, given=(), integers=""):
    return holds_in_the_end(context(given, integers), parse_relation(text).facts()[0], X)


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("(1 + 3/x)^(2*x)", "exp(6)"),
        ("exp(x)*(log(1 + 1/x + exp(-x)) - log(1 + 1/x))", "1"),
        ("exp(exp(x + 1/x))/exp(exp(x))", "oo"),
        ("(2^x + x^9)^(1/x)", "2"),
        ("log(log(x^3 + x))/log(log(x))", "1"),
        ("log(x)^log(log(x))/x^a", "0"),
        ("x*(a^(1/x) - 1)", "log(a)"),
        ("factorial(x)^(1/x)/x", "1/E"),
        ("floor(a*x)/x", "a"),
        ("(x + cos(x^2))/(x - sin(x))", "1"),
        ("x*Phi(-x)/phi(x)", "1"),
        ("exp(sqrt(log(x)^2 + 6*log(x)))/x", "exp(3)"),
        ("floor(1 - 1/x)", "0"),
        ("lambertw(x)/log(x)", "1"),
    ],
)
def test_a_limit(formula, limit):
    with ctx.workprec(PRECISION):
        found = expanded(context(["a > 0"]), X, parse_expr(formula), lambda g, tree: g.limit(g.elementary(tree)))
        assert context(["a > 0"]).equal(found, parse_expr(limit))


@pytest.mark.parametrize(
    ("text", "given", "integers", "truth"),
    [
        ("log(x)^1000 < x^0.001", [], "", True),
        ("log(log(log(x))) <= 1e100", [], "", False),
        ("x^a > x^b", ["a > b"], "", True),
        ("x*(3 + 2*sin(x)) > x/2", [], "", True),
        ("cos(2*pi*x) == 1", [], "x", True),
        ("(-1)^(2*x + 1) < 0", [], "x", True),
        ("ceil(x) < x + 1 + 1/x", [], "x", True),
    ],
)
def test_a_sign(text, given, integers, truth):
    assert holds(text, given, integers) is truth


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("sin(x) + 1/x > 0", []),
        ("cos(2*pi*x) == 1", []),
        ("(-1)^x < 2", []),  # It has no value between the integers.
        ("1/(x - floor(x) + 1e-9/x) < x", []),
        ("1/(1 + sin(x)) < x", []),
        ("1/(floor(x) - x + 1) < x", []),  # It has a value throughout, but no bound.
        ("x*(1 + sin(x)) > 1", []),
        ("x^(1 + cos(x)) > 2", []),
        ("tan(x) < x", []),
        ("0*log(5 - x) == 0", []),
        ("x/a >= 0", ["a >= 0"]),
        ("x^a > 2", ["a >= 0"]),
        ("floor(x) > x - 1/2", []),
        ("loggamma(x) - ((x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x) - 1/(360*x^3)) <= 0", []),
    ],
)
def test_what_does_not_hold_in_the_end_for_all_values_is_refused(text, given):
    with pytest.raises(Rejected):
        holds(text, given)


def test_a_missing_sign_is_named():
    with pytest.raises(Undecided, match="sign of -?a"):
        holds("x^a > 2")


def random_formula(random, depth):
    if not depth:
        return random.choice(["x", "x", "log(x)", "1/x", "2", "sqrt(x)", "floor(x)", "(2 + sin(x))"])
    a, b = random_formula(random, depth - 1), random_formula(random, random.randrange(depth))
    forms = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "log(1 + {})", "exp(1/({}))", "sqrt({})", "atan({})"]
    return random.choice([*forms, "max({}, {})", "abs({} - {})"]).format(a, b)


def test_a_sign_in_the_end_is_the_sign_far_out():
    random, compared = Random(0), 0
    for _ in range(150):
        tree = parse_expr(f"{random_formula(random, 3)} - {random_formula(random, 2)}")
        try:
            is_positive = holds_in_the_end(context(), Fact(tree, POSITIVE), X)
        except Rejected:
            continue
        with ctx.workprec(20_000):
            value = estimate(tree, {"x": arb(10) ** 600 + 0.3})
        assert not (value <= 0 if is_positive else value > 0), tree
        compared += bool(value > 0 or value < 0)
    assert compared > 70
