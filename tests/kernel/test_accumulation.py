"""The rules for sums and integrals prove true claims, and each side condition stops a forgery."""

import pytest
from flint import ctx

from tests.kernel.forging import EQ, GE, GT, NE, by, checked, claim_of, document
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.limits import Undecided, limit
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals, subgoals
from theorycheck.kernel.verdicts import refute
from theorycheck.search.witnesses import Refuter
from theorycheck.syntax.claim import ANY, SYMBOLS, Claim, Fact, Relation
from theorycheck.syntax.expr import OO, ZERO, var
from theorycheck.syntax.parser import parse_expr

LT, LE = 1, 3


def termwise(tree, primitive, signs=EQ, others=(), weights=(), options="", t="u", then=None):
    return by("termwise", tree, t, primitive, list(others), list(weights), signs, options, then=then)


def exists(tree, lower="0", upper="0", options="", t="u"):
    return by("exists", tree, t, [lower, upper], options)


SQUARES, ROOT, TAIL = "Sum(2*i - 1, (i, 1, n))", "Integral(1/sqrt(t), (t, 0, x))", "Integral(exp(-t), (t, x, oo))"
SERIES = "Sum(x^k/factorial(k), (k, 0, oo))"
BELL = "Integral(exp(-t^2), (t, 0, x))"

PROOFS = [
    (f"{SQUARES} == n^2; n >= 0", {0: exists(SQUARES), 1: termwise(SQUARES, "(u - 1)^2")}),
    (f"{ROOT} == 2*sqrt(x); x > 0", {0: exists(ROOT, "1/2", options="lower"), 1: termwise(ROOT, "2*sqrt(u)")}),
    (f"{TAIL} == exp(-x)", {0: exists(TAIL, upper="2"), 1: termwise(TAIL, "-exp(-u)")}),
    (f"{BELL} < x; x > 0", {1: termwise(BELL, "u", LT)}),
    (f"{BELL} == Integral(exp(-t^2), (t, 0, 1)) + Integral(exp(-t^2), (t, 1, x)); x > 1", {1: by("cut", BELL, "1", 0)}),
    (f"{BELL} == x*Integral(exp(-(x*u)^2), (u, 0, 1)); x > 0", {1: by("reindex", BELL, "u", "0", 1, "x")}),
    (f"{SERIES} == exp(x)", dict.fromkeys((0, 1), by("known", "exponential-series", ["x"]))),
    (f"{BELL} <= x; x >= 0", {1: by("monotone", "x", "0", 1, GE, GE, GE, "")}),
    (f"diff({BELL}, x) == exp(-x^2)", {}),
    ("Sum(1/i, (i, n, n + 1)) == 1/n + 1/(n + 1); n >= 1", {0: exists("Sum(1/i, (i, n, n + 1))")}),
    (f"{BELL} == -Integral(exp(-t^2), (t, x, 0)); x > 0", {}),
]

ONES, LINE = "Sum(1, (i, 1, n))", "Integral(1, (t, 0, x))"
HARMONIC = "Sum(1/i, (i, 1, n))"

# A claim, a point where it is false, and a step on the goal that it holds. The comment names what stands in the way.
FORGERIES = [
    (f"{ONES} == n", {"n": -2}, termwise(ONES, "u")),  # A reversed sum is empty.
    (f"{LINE} >= 0", {"x": -1}, termwise(LINE, "0", GE)),  # A reversed integral changes sign.
    (f"{ONES} > 0; n >= 0", {"n": 0}, termwise(ONES, "0", GT)),  # An empty range is not strict.
    (f"{LINE} > 0; x >= 0", {"x": 0}, termwise(LINE, "0", GT)),
    (f"{LINE} == 2*x; x > 0", {"x": 1}, termwise(LINE, "2*u")),  # The increment is the body.
    (f"{LINE} == x + floor(x); x > 0", {"x": 1}, termwise(LINE, "u + floor(u)")),  # The primitive has no jump.
    (f"{LINE} == x + 1; 0 < x < 1", {"x": "1/2"}, termwise(LINE, "u + ceil(u)")),  # Nor one at an end.
    (f"{LINE} <= 0; x > 0", {"x": 1}, termwise(LINE, "0", GE)),  # The bound is on the side that the goal needs.
    (f"1/({LINE} - 1) <= 1; 0 < x < 2; x != 1", {"x": "3/2"}, termwise(LINE, "0", GE)),  # No pole lies between.
    (f"{LINE} == 0; x > 0", {"x": 1}, termwise(LINE, "0", GE)),  # A bound shows no equation.
    (f"{LINE} >= 2*x; x > 0", {"x": 1}, termwise(LINE, "2*u", NE)),
    (f"{LINE} >= 2*x; x > 0", {"x": 1}, termwise(LINE, "u + log(-x)")),  # The primitive has a value.
    (f"{LINE} == 2; x > 0", {"x": 1}, termwise(LINE, "0", EQ, ["Integral(1, (t, 0, 2))"], ["1"])),  # The same range.
    (f"{LINE} >= 2; x > 0", {"x": 1}, termwise(LINE, "0", EQ, ["Integral(1/t, (t, 0, x))"], ["u"])),  # Fixed weights.
    (f"{LINE} == 0; x > u > 0; u == 1", {"x": 2, "u": 1}, termwise(LINE, "u^2/2")),  # The variable is new.
    (f"{LINE} >= 2; x > 0", {"x": 1}, termwise("Integral(1, (t, 0, 2))", "u")),  # The tree is in the goal.
    (f"{TAIL} <= 0", {"x": 0}, termwise(TAIL, "exp(u)*0 + u*exp(-x)", LE)),  # The limit is finite.
    (f"{ONES} == 3 + Sum(1, (i, 4, n)); n >= 0", {"n": 1}, by("cut", ONES, "4", 0)),  # The point is in the range.
    (f"{ONES} >= n + 1; n >= 2", {"n": 2}, by("cut", ONES, "3/2", 0)),  # It is whole.
    (f"{HARMONIC} <= 0; n >= 1", {"n": 1}, by("cut", HARMONIC, "oo", 1)),  # The longer range has a value.
    (f"{LINE} <= 0; x > 0", {"x": 1}, by("cut", LINE, "oo", 0)),
    (f"{ONES} <= 0; n >= 1", {"n": 1}, by("reindex", ONES, "u", "1/2", 1, "1")),  # A sum moves by a whole number.
    (f"{ONES} == n + 1; n >= 1", {"n": 1}, by("reindex", ONES, "u", "0", 1, "1/2")),  # It is not stretched.
    (f"{TAIL} <= 0", {"x": 0}, by("reindex", TAIL, "u", "0", 1, "-1")),  # The scale is positive.
    (f"{LINE} <= 0; x > 0", {"x": 1}, by("reindex", LINE, "x", "0", 1, "1")),
    (f"{HARMONIC} <= log(n + 1); n >= 1", {"n": 1}, by("staircase", HARMONIC, 1, LE)),  # The step is on that side.
    (f"{HARMONIC} <= 0; n >= 1", {"n": 1}, by("staircase", HARMONIC, -1, LE)),  # The integral converges.
    ("Sum(binomial(n, k)*2^k, (k, 0, n)) == 3^n", {"n": -1}, by("known", "binomial-theorem", ["n", "2"])),
    ("x >= 1", {"x": 0}, by("known", "sine-positive", ["x"])),
    ("Integral(floor(t), (t, 0, 1/2)) + floor(x) <= 0; x >= 0", {"x": 1}, by("monotone", "x", "0", 1, GE, GE, GE, "")),
    ("Integral(floor(x), (t, 0, 1)) <= 0; x >= 0", {"x": 1}, by("monotone", "x", "0", 1, GE, GE, GE, "")),
    (f"{ONES} <= 0; n >= 0", {"n": 1}, by("monotone", "n", "0", 1, GE, GE, GE, "")),  # A sum's ends do not move.
]

# A sum or an integral that has no value somewhere, and an attempt to show that it has one.
DIVERGENT = [
    ("Sum(x/i, (i, 1, oo)); x > 0", ("0", "1", "")),
    ("Sum(x/i, (i, 1, oo)); x > 0", ("0", "2", "")),
    ("Sum(x/(i*log(i)), (i, 2, oo)); x > 0", ("0", "1", "log")),
    ("Sum(x/(i*log(i)), (i, 2, oo)); x > 0", ("0", "2", "log")),
    ("Sum(x^i, (i, 0, oo)); 0 < x <= 1", ("0", "2", "")),
    ("Sum(x*(-1)^i, (i, 0, oo)); x > 0", ("0", "2", "")),
    ("Sum(1/i, (i, 0, n)); n >= 0", ("0", "0", "")),
    ("Sum(i, (i, 0, x)); x >= 0", ("0", "0", "")),
    ("Integral(1/t, (t, 0, x)); x > 0", ("0", "0", "")),
    ("Integral(1/t, (t, 0, x)); x > 0", ("1", "0", "lower")),
    ("Integral(1/t, (t, 0, x)); x > 0", ("1/2", "0", "lower log")),
    ("Integral(1/t^2, (t, -1, x)); x > 0", ("1/2", "1/2", "lower upper")),
    ("Integral(1/t^2, (t, 1, x)); x < 0", ("0", "0", "")),
    ("Integral(1/t^2, (t, 1, x)); x < 0", ("0", "0", "reversed")),
    ("Sum(1/i, (i, -1, n)); n >= 0", ("0", "0", "reversed")),
    ("Integral(t^(-x), (t, 1, oo)); x > 0", ("0", "x", "")),
    ("Integral(exp(-t), (t, -oo, x))", ("2", "0", "")),
    ("Integral(log(-x), (t, 0, x)); x > 0", ("0", "0", "")),
]


def left_open(claim, position, step):
    """The subgoals of a step that are not evident; None if the rule refuses."""
    certificate = loads(document(claim, by("claim", then={position: step})))
    with ctx.workprec(PRECISION):
        try:
            goals = subgoals(claim_goals(certificate.claim, "claim")[position], certificate.proof.children[position])
        except Rejected:
            return None
        return [goal for goal in goals if not goal.is_evident]


@pytest.mark.parametrize(("claim", "proofs"), PROOFS, ids=[claim for claim, _ in PROOFS])
def test_a_rule_proves_a_true_claim(claim, proofs):
    assert checked(claim, proofs) == ({"exponential-series"} if SERIES in claim else set())


def test_a_sum_is_compared_with_the_integral_over_the_steps_before_its_terms():
    tree = "Sum(-i, (i, 1, n))"
    assert left_open(f"{tree} <= Integral(-i, (i, 0, n)); n >= 1", 1, by("staircase", tree, -1, LE)) == []


@pytest.mark.parametrize(("claim", "point", "step"), FORGERIES)
def test_a_forged_step_is_refused_or_leaves_a_false_goal(claim, point, step):
    assert refute(claim_of(claim), {name: parse_expr(str(x)) for name, x in point.items()}).name == "refuted"
    goals = left_open(claim, 1, step)
    assert goals is None or any(map(is_false, goals))


@pytest.mark.parametrize(("text", "arguments"), DIVERGENT)
def test_no_value_is_shown_where_there_is_none(text, arguments):
    tree, *given = text.split(";")
    goals = left_open(";".join([f"{tree} >= 0", *given]), 0, exists(tree, *arguments))
    assert goals is None or any(map(is_false, goals))


def is_false(goal):
    """Whether the kernel confirms a point of the context at which the goal fails."""

    def relation(fact):
        return Relation((fact.expr, fact.expr if fact.signs == ANY else ZERO), (SYMBOLS.get(fact.signs, "=="),))

    given = [relation(fact) for fact in goal.context.facts if fact.signs != ANY]
    given += [relation(Fact(goal.expr, ANY))] * (goal.signs != ANY)
    refuter = Refuter(Claim(relation(goal.fact), tuple(given), goal.context.integers), lambda: True)
    verdict = refuter.search(0) or refuter.search(1)
    return verdict is not None and (verdict.name == "undefined") == (goal.signs == ANY)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("min(1, 2/x)*x", "2"),
        ("max(1, 2/x)", "1"),
        ("(-1)^x/x", "0"),
        ("Integral(exp(-t^2), (t, x, oo))", "0"),
        ("2^x*exp(-(4^x))", "0"),
    ],
)
def test_a_limit_at_infinity(formula, expected):
    with ctx.workprec(PRECISION):
        context = Context.of(claim_of("x > 0; x > 16").hypotheses())
        assert limit(context, parse_expr(formula), var("x"), OO, -1) is parse_expr(expected)


@pytest.mark.parametrize("formula", ["(-1)^x", "Integral(exp(-t^2), (t, -x, oo))", "x*Integral(1/t^2, (t, x, oo))"])
def test_a_limit_that_is_not_settled_is_refused(formula):
    with ctx.workprec(PRECISION), pytest.raises(Rejected):
        limit(Context.of(claim_of("x > 0; x > 16").hypotheses()), parse_expr(formula), var("x"), OO, -1)


def test_a_limit_names_the_sign_that_it_depends_on():
    with ctx.workprec(PRECISION), pytest.raises(Undecided) as doubt:
        limit(Context.of(), parse_expr("exp(y*x)"), var("x"), OO, -1)
    assert doubt.value.formula is var("y")
