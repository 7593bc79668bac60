"""Each rule proves something, and each of its side conditions stops a forgery that nothing else would."""

import json

import pytest

from tests.kernel.forging import EQ, GE, GT, NE, assert_refused, assert_stopped, by, checked, document, lemma, named
from theorycheck.errors import InputError
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.goals import Rejected

RISES = by("monotone", "x", "0", 1, GT, GE, GE, "")
WHOLE_SQUARE = lemma("n^2 >= n", by("split", "n - 1 >= 0"))
LEMMAS = [WHOLE_SQUARE, lemma("x >= 1; x >= 2", None), lemma("x^2 >= 0", None), lemma("x >= 0; sqrt(x) >= 0", None)]

PROOFS = [
    ("sqrt(exp(x) - x) >= 0; x >= 0", {0: by("have", "exp(x) - x > 0", then={1: RISES})}),
    ("abs(x) >= x", {1: by("split", "x >= 0")}),
    ("x^2 + y^2 + z^2 >= 2*x*y", {1: by("rewrite", "(x - y)^2 + z^2", [])}),
    ("atan(x) >= atan(y); x >= y", {1: by("increasing", "atan(x)", "x", "y")}),
    ("sqrt(x^2 + 1) > x; x >= 0", {1: by("increasing", "x^2", "sqrt(x^2 + 1)", "x")}),
    ("digamma(y) > log(y) - 1; y > 1", {1: by("use", "digamma-series", ["y"])}),
    ("(m + 1)^2 >= m + 1", {1: by("use", 0, ["m + 1"])}),
    ("abs(x) >= x; y > x", {1: by("drop", ["y - x > 0"], then={0: by("split", "x >= 0")})}),
    ("y < z; y < x; x <= z", {1: by("forget", "x")}),
    ("exp(x) == exp(2*y); x == 2*y", {1: by("replace", "x", "2*y")}),
    ("x + 1 >= 2*sqrt(x); x >= 0", {1: by("change", "x", "u", "sqrt(x)", "u^2")}),
    ("floor(x) >= 2*x/3; x >= 3", {1: by("name", "u", "floor(x)")}),
    ("log(1 + x) <= x; x >= 0", {1: by("monotone", "x", "0", 1, GE, GE, GE, "")}),
    ("exp(x) > 1 + x; x < 0", {1: by("monotone", "x", "0", -1, EQ, GT, GT, "keep")}),
    ("Phi(-x) < phi(x)/x; x > 0", {1: by("monotone", "x", "oo", -1, GE, GT, GT, "limit")}),
    ("exp(x) >= 1 + x; x >= 0", {1: by("monotone", "x", "0", 1, GE, GE, GE, "failing")}),
    ("atan(x) + atan(1/x) == pi/2; x >= 1", {1: by("monotone", "x", "1", 1, EQ, GE, EQ, "")}),
    ("log(1 + x) >= x*log(2); 0 <= x <= 1", {1: by("unimodal", "x", "0", "1", "1", "")}),
    ("-x*log(x) >= x*(1 - x)/2; 0 < x <= 1", {1: by("unimodal", "x", "0", "1", "1", "lower")}),
    ("2^n >= n + 1; n >= 0", {1: by("induct", "n", "0", 1)}),
    ("exp(x) > 2*x; 0 <= x <= 1", {1: by("bisect", "s0:1/2 t t")}),
]

# A false claim, and a step on the goal that it holds. The comment names the condition that stands in the way.
FORGERIES = [
    ("x >= 0", by("have", "sqrt(x) >= 0")),  # The fact has a value.
    ("x >= 0", by("have", "x >= 0")),  # It holds.
    ("x > 0; x >= 0", by("have", "x >= 0")),  # The goal remains.
    ("x >= 0", by("split", "sqrt(x) >= 0")),  # A value.
    ("x >= 0", by("split", "x >= 0")),  # The other case.
    ("x >= 0", by("split", "x < 0")),  # The first case.
    ("x^2 > 0", by("split", "x != 0")),  # The boundary.
    ("x >= 0", by("rewrite", "x^2", [])),  # The same formula.
    ("x >= 0", by("rewrite", "x", [])),  # Its sign follows.
    ("x >= 0", by("rewrite", "sqrt(x)^2", [])),  # The form has a value.
    ("x >= 0", by("rewrite", "x", ["x >= 0"])),  # The parts have their signs.
    ("x^2 + y^2 > 0", by("rewrite", "x^2 + y^2", [])),
    ("x*x > 0", by("rewrite", "x*x", [])),
    ("x^3 >= 0; x != 0", by("rewrite", "x^3", ["x != 0"])),
    ("x/y > 0; x >= 0; y > 0", by("rewrite", "x/y", ["x >= 0", "y > 0"])),
    ("x - y >= 0; x > 0; y > 0", by("rewrite", "x - y", ["x > 0", "y > 0"])),
    ("sqrt(x) > 0; x >= 0", by("rewrite", "sqrt(x)", ["x >= 0"])),
    ("sin(x) >= sin(y); x >= y", by("increasing", "sin(x)", "x", "y")),  # The function is listed.
    ("exp(-x) >= exp(-y); x >= y", by("increasing", "exp(-x)", "x", "y")),  # Its argument is x.
    ("x^(-1) >= y^(-1); x >= y > 0", by("increasing", "x^(-1)", "x", "y")),
    ("x == y; x > 0; y > 0", by("increasing", "x^0", "x", "y")),
    ("x^2 >= y^2; x >= y; x >= 0", by("increasing", "x^2", "x", "y")),  # The right side is not negative.
    ("x >= y; x^2 >= y^2; y >= 0", by("increasing", "x^2", "x", "y")),  # Nor is the left.
    ("x >= 0", by("increasing", "sqrt(x)", "x", "0")),  # Values.
    ("x >= 0", by("increasing", "exp(x)", "1", "0")),  # The goal is one of the differences.
    ("x > 0; x >= 0", by("increasing", "exp(x)", "x", "0")),  # The other difference.
    ("sin(x) > 0; x > 0", by("use", "sine-positive", ["x"])),  # The lemma's hypotheses.
    ("x >= 0", by("use", 2, ["sqrt(x)"])),  # Values.
    ("x >= 0", by("use", 3, ["x"])),  # The hypotheses have values.
    ("x^2 >= x", by("use", 0, ["x"])),  # Its integers.
    ("x >= 3; x >= 2", by("use", 1, ["x"])),  # The goal remains.
    ("x > 0; x >= 0; y > x", by("drop", ["x >= 0"])),
    ("y < z; y <= x; x <= z", by("forget", "x")),  # Weak bounds stay weak.
    ("y*w < z; y < x; w*x <= z; w >= 0", by("forget", "x")),  # A slope of 0 loses the strictness.
    ("x >= 1", by("replace", "x", "1")),  # Equality.
    ("y >= 0; x == 0", by("replace", "x", "0*sqrt(y)")),  # A value.
    ("x >= 1; x == y", by("replace", "x", "y")),
    ("x >= 0", by("change", "x", "u", "abs(x)", "u")),  # There and back.
    ("x >= 0", by("change", "x", "u", "sqrt(x)", "u^2")),  # Values.
    ("y >= 0; x > 0", by("change", "x", "u", "x", "u + 0*sqrt(y)")),
    ("x >= y", by("change", "x", "y", "x", "y")),  # A new variable.
    ("x^2 >= x; n > 0", by("change", "x", "n", "x", "n")),
    ("(n/2)^2 >= n/2", by("change", "n", "u", "n/2", "2*u")),  # It need not be whole.
    ("x >= y", by("name", "y", "x")),  # A new variable.
    ("x >= 1", by("name", "u", "u + 1")),
    ("x >= 0", by("name", "u", "sqrt(x)")),  # A value.
    ("floor(x) < x", by("name", "u", "floor(x)")),
    ("x^2 >= x", by("name", "u", "x")),
    ("Sum(sin(t), (t, 1, 45)) == 0; t == 0", by("name", "u", "t")),  # A bound variable is another one.
    ("Sum(sin(u*x), (u, 1, 45)) > 1; x == 0", by("name", "u", "x")),  # The name is not captured.
    ("x >= 1; x >= 0", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # The start.
    ("x <= 0; x >= 0", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # The slope.
    ("x >= 0; x <= 0", by("monotone", "x", "0", -1, GE, GE, GE, "")),
    ("x >= 0", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # The side.
    ("x > 0; x >= 0", by("monotone", "x", "0", 1, GE, GT, GT, "")),  # The gap.
    ("x > 0; x >= 0", by("monotone", "x", "0", 1, GE, GE, GT, "")),  # The signs add up.
    ("x == 0; x >= 0", by("monotone", "x", "0", 1, EQ, GE, GE, "")),
    ("x*(1 - x) > 0; 0 < x <= 1", by("monotone", "x", "0", 1, GE, GT, GT, "failing")),  # Only a weak goal may fail.
    ("x == 0; x >= 0", by("monotone", "x", "0", 1, EQ, GE, EQ, "failing")),
    ("x <= 0; x >= 0", by("monotone", "x", "0", 1, GE, GE, GE, "failing")),
    ("-1/x >= 1; x > 0", by("monotone", "x", "-1", 1, GE, GE, GE, "")),  # A pole on the way.
    ("floor(x) <= 0; 0 <= x <= 1", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # A jump at x.
    ("ceil(x) <= 0; 0 <= x <= 1/2", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # A jump at the anchor.
    ("floor(x) <= 0; 0 < x <= 1", by("monotone", "x", "0", 1, GE, GT, GE, "limit")),
    ("sqrt(y*x) >= x; x >= 0; y == 0", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # The slope has a value.
    ("x + y >= 0; x >= 0", by("monotone", "x", "0*sqrt(y)", 1, GE, GE, GE, "")),  # The anchor has one.
    ("exp(-x) <= 0", by("monotone", "x", "oo", 1, GE, GT, GE, "limit")),  # Nothing lies above oo.
    ("x >= 1; x > 0", by("monotone", "x", "0", 1, GE, GT, GE, "limit")),  # The limit's sign.
    ("log(x) >= 0; x > 0", by("monotone", "x", "0", 1, GE, GT, GE, "limit")),
    ("((z*x)^n - n*z*x)/x^2 >= 1; x > 0; n == 1", by("monotone", "x", "0", 1, GE, GT, GE, "limit")),  # It has a value.
    ("n^3/3 >= n^2/2; n >= 0", by("monotone", "n", "0", 1, GE, GE, GE, "")),  # The way is real.
    ("n^3/3 >= n^2/2; n >= 0", by("monotone", "n", "0", 1, GE, GE, GE, "keep")),
    ("(x - 1)^2 >= 1; x >= 1", by("monotone", "x", "0", 1, GE, GE, GE, "")),  # It leaves the hypotheses.
    ("(x - 1)^2 >= 1; x >= 1", by("monotone", "x", "0", 1, GE, GE, GE, "keep")),
    ("(x - y)^2 >= y^2; x <= y < 0", by("monotone", "x", "0", -1, GE, GE, GE, "")),
    ("x*(x - 2*x_) >= 0; x == x_; x > 0", by("monotone", "x", "0", 1, GE, GE, GE, "keep")),  # The old x is new.
    ("x^2 >= 1; -1 <= x <= 1", by("unimodal", "x", "-1", "1", "1", "")),  # The slope falls.
    ("x >= 1; 0 <= x <= 1", by("unimodal", "x", "0", "1", "1", "")),  # Each end.
    ("x <= 0; 0 <= x <= 1", by("unimodal", "x", "0", "1", "1", "")),
    ("x*(1 - x) >= 0; x >= 0", by("unimodal", "x", "0", "1", "1", "")),  # x lies between them.
    ("x*(1 - x) > 0; 0 <= x <= 1", by("unimodal", "x", "0", "1", "1", "")),
    ("x*(1 - x) == 0; 0 <= x <= 1", by("unimodal", "x", "0", "1", "1", "")),  # An inequality.
    ("x^2 >= 1; -1 <= x <= 1", by("unimodal", "x", "-1", "1", "0", "")),  # The weight is positive.
    ("x^2 >= 1; -1 <= x <= 1", by("unimodal", "x", "-1", "1", "1 + sqrt(-1)", "")),  # It has a value.
    ("x^2 >= 1; -1 <= x <= 1", by("unimodal", "x", "-1", "1", "1/(x^2 + floor(1 - x^2))", "")),  # It is smooth.
    ("abs(x) >= 1; -1 <= x <= 1", by("unimodal", "x", "-1", "1", "1", "")),
    ("ceil(x) >= 1; 0 <= x <= 1/2", by("unimodal", "x", "0", "1/2", "1", "lower")),  # x avoids a limit's end.
    ("cos(2*pi*x) >= 1; x >= 0", by("induct", "x", "0", 1)),  # An integer.
    ("n >= 1; n >= 0", by("induct", "n", "0", 1)),  # The base.
    ("n <= 1; 0 <= n <= 2", by("induct", "n", "0", 1)),  # The last step.
    ("n >= -1; -2 <= n <= 0", by("induct", "n", "0", -1)),
    ("n^2 >= 3*n; n >= 2", by("induct", "n", "0", 1)),  # The steps before the hypotheses begin.
    ("n >= 0", by("induct", "n", "0", 1)),  # n is reached.
    ("n*(n - 2) >= 0; n >= 0", by("induct", "n", "0", 2)),  # One at a time.
    ("n - floor(n) >= 1/2; n >= 1", by("induct", "n", "1/2", 1)),  # The start is whole.
    ("n + y >= 0; n >= 0", by("induct", "n", "0*sqrt(y)", 1)),  # It has a value.
    ("0/(n - 1) >= n; n >= 2", by("induct", "n", "0", 1)),  # No step is left out for want of a value.
    ("x^2 > 0; -1 <= x <= 1", by("bisect", "s0:0 e e")),
    ("x >= 1; 0 <= x <= 2", by("bisect", "")),
    ("x >= 1; 0 <= x <= 2", by("bisect", "s0:1 h e")),
    ("x*(x - 1) >= 0; 0 <= x <= 1", by("bisect", "s0:0 e e")),
]

# Steps that would be harmless or meaningless, which the rule refuses at once.
MISUSES = [
    (by("split", "x is real"), "needs a sign"),
    (by("use", "sine-positive", []), "has the variables"),
    (by("forget", "x + 1"), "not a variable"),
    (by("replace", "2", "1"), "not a variable"),
    (by("replace", "x", "x + 0"), "free of"),
    (by("change", "x", "u", "x", "x"), "must be free"),
    (by("change", "x", "2", "x", "1"), "must be free"),
    (by("name", "2", "x"), "not a new variable"),
    (by("monotone", "x", "x/2", 1, GE, GE, GE, ""), "free of it"),
    (by("monotone", "2", "0", 1, GE, GE, GE, ""), "a variable"),
    (by("monotone", "x", "0", 0, GE, GE, GE, ""), "a variable"),
    (by("monotone", "x", "0", 1, NE, GE, GE, ""), "signs must be"),
    (by("monotone", "x", "0", 1, GE, GE, 0, ""), "signs must be"),
    (by("monotone", "x", "0", 1, GE, 0, GE, ""), "away from the anchor"),
    (by("monotone", "x", "0", 1, GE, GE, GE, "limit"), "away from the anchor"),
    (by("monotone", "x", "-oo", 1, GE, GT, GE, ""), "needs a limit"),
    (by("induct", "n", "n - 1", 1), "not an integer variable"),
]


@pytest.mark.parametrize(("claim", "proofs"), PROOFS, ids=[claim for claim, _ in PROOFS])
def test_a_rule_proves_a_true_claim(claim, proofs):
    assert checked(claim, proofs, LEMMAS) == ({"digamma-series"} if "digamma" in claim else set())


@pytest.mark.parametrize(("claim", "step"), FORGERIES, ids=named)
def test_a_forged_step_is_stopped(claim, step):
    assert_stopped(claim, 1, step, LEMMAS)


@pytest.mark.parametrize(
    "step",
    [
        by("rewrite", "x", []),
        by("increasing", "exp(x)", "x", "0"),
        by("name", "u", "x"),
        by("monotone", "x", "1", 1, GE, GE, GE, ""),
        by("unimodal", "x", "-1", "1", "1", ""),
        by("bisect", "e"),
    ],
    ids=named,
)
def test_a_step_about_signs_shows_no_value(step):
    assert_stopped("x^2/x >= 0; -1 <= x <= 1", 0, step)


def test_a_variable_of_a_superseded_fact_is_not_new():
    terms, gap = "Sum(binomial(i, 1/2), (i, -3, n))", "x + sin(x)^2 + cos(x)^2 - 2"
    steps = {1: by("rewrite", f"({gap}) + 1/2", [f"{gap} >= 0"]), 2: by("exists", terms, "t", ["0", "0"], "")}
    with pytest.raises(Rejected):
        checked(
            f"{terms} == {terms}; n >= 1; x + 0*binomial(t, 1/2) >= 0; {gap} >= 0",
            {0: by("have", "x - 1/2 >= 0", then=steps)},
        )


@pytest.mark.parametrize(
    ("claim", "position", "step", "reason"),
    [
        ("O(x) >= 0", 1, by("monotone", "x", "0", 1, GE, GE, GE, ""), "up to a constant"),
        ("zeta(x) >= 2; x >= 2", 1, by("monotone", "x", "2", 1, GE, GE, GE, ""), "no known derivative"),
        ("1/x >= 0; x >= 0", 0, by("monotone", "x", "0", 1, GE, GE, GE, ""), "signs must be"),
        ("1/n >= 0; n >= 0", 0, by("induct", "n", "0", 1), "shows a sign"),
    ],
)
def test_a_rule_refuses_a_goal_that_it_cannot_speak_of(claim, position, step, reason):
    assert_refused(claim, position, step, reason)


@pytest.mark.parametrize(("step", "reason"), MISUSES, ids=named)
def test_a_misused_rule_is_refused(step, reason):
    with pytest.raises(Rejected, match=reason):
        checked("x + n >= 0; x >= 0; n >= 0", {1: step})


@pytest.mark.parametrize(
    "step",
    [
        by("name", "u", "oo"),
        by("use", 0, ["oo"]),
        by("use", "stirling-series", ["-oo"]),
        by("replace", "x", "oo"),
        by("change", "x", "u", "oo", "u"),
        by("increasing", "exp(x)", "oo", "oo"),
    ],
    ids=named,
)
def test_infinity_is_not_a_number(step):
    with pytest.raises(Rejected, match="oo.* is real"):
        checked("0*x >= 0; x == 1", {1: step}, LEMMAS)


@pytest.mark.parametrize("options", ["limits", "nolimit", "LIMIT", "none", "limit,keep", "limit lower", 1, ["limit"]])
def test_an_option_that_the_rule_does_not_know_is_refused(options):
    step = by("monotone", "x", "0", 1, GE, GE, GE, options)
    with pytest.raises(InputError, match=r"is not one of limit, failing, keep|expected str"):
        loads(document("exp(x) >= 1; x >= 0", by("claim", then={1: step})))


@pytest.mark.parametrize(
    "step",
    [
        *(by("monotone", "x", "0", 1, GE, GT, GE, options) for options in ("", "keep", "limit failing keep")),
        by("exists", "Integral(t, (t, 0, x))", "u", ["0", "0"], "lower upper reversed log"),
    ],
    ids=named,
)
def test_options_are_written_as_they_were_read(step):
    written = json.loads(dumps(loads(document("exp(x) >= 1; x > 0", by("claim", then={1: step})))))
    assert written["proof"]["then"]["1"]["with"] == step["with"]
