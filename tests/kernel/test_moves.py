"""The moves on ranges, means and lemmas: a use of each that holds, and a forgery for each side condition."""

import json

import pytest

from theorycheck.kernel.certificates import FORMAT, loads
from theorycheck.kernel.deduction import check_deduction
from theorycheck.kernel.goals import Rejected
from theorycheck.search.models.finding import EFFORTS, ModelSearch
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import parse_structured

SORTS = Sorts(frozenset("XYZN"), frozenset("uv"), frozenset("AB"))


def claim_of(text):
    """Capitals are random, A and B are events, u and v are vectors, and n, m, k and N are integers."""
    statement, *given = text.split(";")
    return parse_structured(statement, given, "nmkN", "fg", SORTS)


def written(moves, lemmas):
    """A move is a tuple. A lemma stands in it as its text, and is taken on trust."""
    found = []
    for rule, *arguments in moves:
        if rule in ("apply", "adapt"):
            lemmas.append({"name": "L", **claim_of(arguments[0]).fields(), "proof": {"by": "assumed", "with": ["So."]}})
            arguments[0] = len(lemmas) - 1
        are_moves = [isinstance(x, list) and all(isinstance(each, tuple) for each in x) for x in arguments]
        found.append(
            {
                "by": rule,
                "with": [written(x, lemmas) if are else x for x, are in zip(arguments, are_moves, strict=True)],
            }
        )
    return found


def check(text, *moves, is_vacuous=False):
    lemmas = []
    proof = {"by": "deduce", "with": [written(moves, lemmas)]}
    head = {"format": FORMAT, "version": 2, **claim_of(text).fields(), "functions": ["f", "g"], "example": {}}
    certificate = loads(json.dumps({**head, "lemmas": lemmas, "proof": proof}))
    check_deduction(certificate.claim, certificate.proof.arguments[0], is_vacuous)


def over(word, body, lower="1", upper="n"):
    return f"{word}({body}, (i, {lower}, {upper}))"


SUM, MAX, SERIES = over("Sum", "a[i]"), over("Max", "a[i]"), over("Sum", "a[i]", upper="oo")
POSITIVE, SOME = over("All", "a[i] > 0"), over("Any", "a[i] > 0")
MEAN = ("average", ["Expect(X)"], ["1"], "0", ">=")
MARKOV = "c*Prob(X >= c) <= Expect(X); X >= 0"
TOTAL = f"{SUM} >= 0; {over('All', 'a[i] >= 0')}"
CENTRED = over("All", "Expect(X[i]) == 0")
STOPPED = over("Sum", "Expect(X[i])", "1", "N")
DOUBLE = "Sum(Sum(a[i, j], (j, 1, {})), (i, 1, n))"
TANGENT = "f(y) - f(x) >= grad(f, x)*(y - x); convex(f)"

SOUND = [
    (f"a[m] <= {MAX}; 1 <= m <= n; 1 <= n", ("instance", MAX, "m")),
    (f"not a[m] > 0; not {SOME}; 1 <= m <= n", ("instance", SOME, "m")),
    (f"a[N] > 0; {POSITIVE}; 1 <= N <= n", ("instance", POSITIVE, "N")),
    (
        f"{MAX} > 0; {POSITIVE}; 1 <= n",
        ("obtain", MAX, "j"),
        ("instance", POSITIVE, "j"),
        ("exchange", "a[j] > 0", "a[j]", MAX),
    ),
    (
        f"{over('All', 'a[i] >= 0')}; {POSITIVE}",
        ("every", over("All", "a[i] >= 0"), "j", [("instance", POSITIVE, "j")]),
    ),
    (
        f"{over('Sum', '1/a[i]')} == {over('Sum', '1/a[i]')}; {POSITIVE}",
        ("terms", over("Sum", "1/a[i]"), "j", [("instance", POSITIVE, "j")]),
    ),
    (f"{SUM} == 0; n < 1", ("short", SUM)),
    (f"{SUM} == a[n]; n == 1", ("short", SUM)),
    (f"{SUM} == {over('Sum', 'a[i]', '1', 'm')} + {over('Sum', 'a[i]', 'm + 1')}; 0 <= m <= n", ("divide", SUM, "m")),
    (f"{SUM} == {over('Sum', 'a[i + 1]', '0', 'n - 1')}", ("renumber", SUM, "1", False)),
    (f"{DOUBLE.format('m')} == Sum(Sum(a[i, j], (i, 1, n)), (j, 1, m))", ("swap", DOUBLE.format("m"))),
    (f"{over('Sum', 'Expect(X[i])')} == Expect({over('Sum', 'X[i]')})", ("swap", over("Sum", "Expect(X[i])"))),
    ("1*Expect(X) + 0 >= 0; 1*X + 0 >= 0", MEAN),
    ("Y*Expect(X, Y) + 0 >= 0; Y*X + 0 >= 0", ("average", ["Expect(X, Y)"], ["Y"], "0", ">=")),
    (f"1*{SUM} + 0 > 0; {over('All', '1*a[i] + 0 > 0')}; 1 <= n", ("average", [SUM], ["1"], "0", ">")),
    ("Var(X) >= 0", ("variance", "Var(X)")),
    ("X == 0; X >= 0; Expect(X) <= 0", ("vanishes", "Expect(X)")),
    ("Ind(A) == 1; A", ("indicator", "A")),
    ("2*Prob(Y^2 >= 2) <= Expect(Y^2); Y^2 >= 0", ("apply", MARKOV, ["Y^2", "2"])),
    ("X*X >= 0", ("aside", "X*X >= 0", [("apply", "x*x >= 0", ["X"])])),
    (
        f"{over('Sum', 'b[i]^2')} >= 0; {over('All', 'b[i]^2 >= 0')}",
        ("adapt", TOTAL, ["n"], ["a"], [over("Sum", "b[i]^2")]),
    ),
    (TANGENT.replace("f", "g"), ("adapt", TANGENT, ["x", "y"], ["f"], ["g(0)"])),
]

# Each of these claims has a finite countermodel.
FALSE = [
    (f"a[m] > 0; {SOME}; 1 <= m <= n", ("instance", SOME, "m")),
    ("not a[m] > 0; 1 <= m <= n", ("instance", SOME, "m")),
    (f"not a[m] > 0; not {POSITIVE}; 1 <= m <= n", ("instance", POSITIVE, "m")),
    ("log(a[m]) == log(a[m]); 1 <= m <= n", ("instance", over("Sum", "log(a[i])"), "m")),
    (f"a[x] > 0; {POSITIVE}; 1 <= x <= n", ("instance", POSITIVE, "x")),
    (f"a[m] <= {MAX}; 1 <= m; 1 <= n", ("instance", MAX, "m")),
    (f"Expect(X[N]) == 0; {CENTRED}; 1 <= N <= n", ("instance", CENTRED, "N")),
    (f"{MAX} == {MAX}",),
    ("1 <= n", ("obtain", MAX, "j"), ("apply", "1 <= n; 1 <= x <= n", ["n", "j"])),
    ("1 <= n", ("obtain", SOME, "j"), ("apply", "1 <= n; 1 <= x <= n", ["n", "j"])),
    (f"1 <= n; not {SOME}", ("obtain", SUM, "j"), ("apply", "1 <= n; 1 <= x <= n", ["n", "j"])),
    (f"a[m] > 0; {SOME}", ("obtain", SOME, "m")),
    (
        f"Prob(A[1]) == 1 or Prob(A[2]) == 1; {over('Any', 'A[i]', '1', '2')}",
        ("obtain", over("Any", "A[i]", "1", "2"), "j"),
        ("apply", "Prob(A[1]) == 1 or Prob(A[2]) == 1; A[k]; 1 <= k <= 2", ["j"]),
    ),
    (f"{POSITIVE}; a[m] > 0", ("every", POSITIVE, "m", [])),
    (POSITIVE, ("every", POSITIVE, "j", [])),
    (POSITIVE, ("every", POSITIVE, "j", [("instance", POSITIVE, "j")])),
    (f"{SOME}; {POSITIVE}", ("every", SOME, "j", [("instance", POSITIVE, "j")])),
    (f"{over('All', '0 <= 0', '1', 'x')}", ("every", over("All", "0 <= 0", "1", "x"), "j", [])),
    (f"{MAX} == {MAX}", ("terms", MAX, "j", [])),
    (f"{over('Sum', '1/a[i]')} == {over('Sum', '1/a[i]')}", ("terms", over("Sum", "1/a[i]"), "j", [])),
    (f"{SUM} == 0; n <= 1", ("short", SUM)),
    (f"{SUM} == a[n]; n >= 1", ("short", SUM)),
    (f"{over('Sum', '1/a[i]')} == 1/a[n]; n == 1", ("short", over("Sum", "1/a[i]"))),
    (f"{SUM} == {over('Sum', 'a[i]', '1', 'm')} + {over('Sum', 'a[i]', 'm + 1')}; 0 <= m", ("divide", SUM, "m")),
    (f"{SUM} == {over('Sum', 'a[i]', '1', 'm')} + {over('Sum', 'a[i]', 'm + 1')}; m <= n", ("divide", SUM, "m")),
    (f"{SUM} == {over('Sum', 'a[i]', '1', 'x')} + {over('Sum', 'a[i]', 'x + 1')}; 0 <= x <= n", ("divide", SUM, "x")),
    (
        "1/a[n] == 1/a[n]; 1 <= n; 0 <= n",
        ("divide", over("Sum", "1/a[i]"), "n"),
        ("instance", over("Sum", "1/a[i]"), "n"),
    ),
    (
        "1/a[n] == 1/a[n]; 1 <= n",
        ("renumber", over("Sum", "1/a[i]"), "1", False),
        ("instance", over("Sum", "1/a[i]"), "n"),
    ),
    (f"{SUM} == {over('Sum', 'a[i + x]', '1 - x', 'n - x')}", ("renumber", SUM, "x", False)),
    (
        f"{over('Sum', 'Expect(X[i])')} == {over('Sum', 'Expect(X[i + N])', '1 - N', 'n - N')}",
        ("renumber", over("Sum", "Expect(X[i])"), "N", False),
    ),
    (f"{DOUBLE.format('i')} == Sum(Sum(a[s, j], (s, 1, n)), (j, 1, i)); i == floor(i)", ("swap", DOUBLE.format("i"))),
    (
        f"{DOUBLE.format('x')} == Sum(Sum(a[i, j], (i, 1, n)), (j, 1, x)); {DOUBLE.format('x')} == 0",
        ("swap", DOUBLE.format("x")),
    ),
    (
        f"{STOPPED} == Expect({over('Sum', 'X[i]', '1', 'N')}); {STOPPED} <= c",
        ("swap", STOPPED),
    ),
    (f"{over('Sum', 'Expect(1/X[i])')} == Expect({over('Sum', '1/X[i]')})", ("swap", over("Sum", "Expect(1/X[i])"))),
    ("1*Expect(X) + 0 >= 0", MEAN),
    ("1*Expect(X) + 0 != 0; 1*X + 0 != 0", ("average", ["Expect(X)"], ["1"], "0", "!=")),
    ("Y*Expect(X) + 0 >= 0; Y*X + 0 >= 0", ("average", ["Expect(X)"], ["Y"], "0", ">=")),
    ("Y*Expect(X, Z) + 0 >= 0; Y*X + 0 >= 0", ("average", ["Expect(X, Z)"], ["Y"], "0", ">=")),
    ("1*Expect(X) + Y >= 0; 1*X + Y >= 0", ("average", ["Expect(X)"], ["1"], "Y", ">=")),
    (
        "1*Expect(X) + 1*Expect(Y, Z) + 0 >= 0; 1*X + 1*Y + 0 >= 0",
        ("average", ["Expect(X)", "Expect(Y, Z)"], ["1", "1"], "0", ">="),
    ),
    (
        f"{over('Sum', 'Y[i]')}*Expect(X, Y[i]) + 0 >= 0; {over('Sum', 'Y[i]')}*X + 0 >= 0; i == floor(i)",
        ("average", ["Expect(X, Y[i])"], [over("Sum", "Y[i]")], "0", ">="),
    ),
    (
        "1*Expect(X) + 0 >= 0 or not 1*X + 0 >= 0",
        ("cases", "1*X + 0 >= 0", "1*Expect(X) + 0 >= 0 or not 1*X + 0 >= 0", [MEAN], []),
    ),
    (f"1*{SUM} + 0 > 0; {over('All', '1*a[i] + 0 > 0')}", ("average", [SUM], ["1"], "0", ">")),
    (f"1*{SUM} + 1 >= 0; {over('All', '1*a[i] + 1 >= 0')}", ("average", [SUM], ["1"], "1", ">=")),
    (f"x/x*{SUM} + 0 >= 0; {over('All', 'x/x*a[i] + 0 >= 0')}", ("average", [SUM], ["x/x"], "0", ">=")),
    ("Var(1/X) >= 0", ("variance", "Var(1/X)")),
    ("0 <= Expect(X); Var(X) >= 0", ("variance", "Expect(X)")),
    ("X == 0; Expect(X) <= 0", ("vanishes", "Expect(X)")),
    ("X == 0; X >= 0; Expect(X) <= 1", ("vanishes", "Expect(X)")),
    ("X == 0; X >= 0; Var(X) <= 0", ("vanishes", "Var(X)")),
    ("X == 0 or X < 0; Expect(X) <= 0", ("cases", "X >= 0", "X == 0 or X < 0", [("vanishes", "Expect(X)")], [])),
    ("Ind(A) == 1", ("indicator", "A")),
    ("Ind(log(x) > 0) <= 1", ("indicator", "log(x) > 0")),
    ("x > 0", ("aside", "x > 0", [])),
    (
        "Expect(X) == Expect(Y) or X != Y",
        ("cases", "X == Y", "Expect(X) == Expect(Y) or X != Y", [("exchange", "Expect(X) == Expect(X)", "X", "Y")], []),
    ),
    ("Y*Prob(X >= Y) <= Expect(X); X >= 0", ("apply", MARKOV, ["X", "Y"])),
    (
        "c*Prob(X >= c) <= Expect(X) or X < 0",
        ("cases", "X >= 0", "c*Prob(X >= c) <= Expect(X) or X < 0", [("apply", MARKOV, ["X", "c"])], []),
    ),
    ("Expect(X[1]) == X[1]", ("adapt", "Expect(a[1]) == a[1]", [], ["a"], [over("Sum", "X[i]")])),
    (
        f"{over('Sum', '1/b[i]')} == {over('Sum', '1/b[i]')}",
        ("adapt", f"{SUM} == {SUM}", ["n"], ["a"], [over("Sum", "1/b[i]")]),
    ),
    ("floor(b[1]) == b[1]", ("adapt", "floor(k[1]) == k[1]", [], ["k"], [over("Sum", "b[i]")])),
    (
        "Expect(X[N]) == 0; " + f"{CENTRED}; 1 <= N <= n",
        (
            "adapt",
            f"a[m] == 0; {over('All', 'a[i] == 0')}; 1 <= m <= n",
            ["N", "n"],
            ["a"],
            [over("Sum", "Expect(X[i])")],
        ),
    ),
    ("dot(u, v)^2 == norm(u)^2*norm(v)^2", ("apply", "dot(x, y)^2 == norm(x)^2*norm(y)^2", ["u", "v"])),
    ("Expect(g[N](0)) == g[N](0)", ("adapt", "Expect(f(0)) == f(0)", [], ["f"], ["g[N](0)"])),
    ("g[x](0) == g[x](0)", ("adapt", "f(0) == f(0)", [], ["f"], ["g[x](0)"])),
]

# These need an infinite space or an endless sequence, or they are not well formed.
REFUSED = [
    # The sum of two variables may have a mean when neither has one.
    ("0 == 0; Expect(X + Y) == 0; 1*X + 0 >= 0", MEAN),
    ("0 == 0; Expect(X) == 0", ("variance", "Var(X)")),
    ("0 == 0; Expect(X) == 0; Expect(Y) == 0; X*Y >= 0", ("apply", MARKOV, ["X*Y", "1"])),
    ("0 == 0; Expect(X) == 0; X^2 >= 0", ("apply", MARKOV, ["X^2", "1"])),
    (
        f"0 == 0; {over('All', 'Expect(X[i]) == 0', '1', 'oo')}; {over('Sum', 'X[i]', '1', 'N')} >= 0",
        ("apply", MARKOV, [over("Sum", "X[i]", "1", "N"), "1"]),
    ),
    ("0 == 0; abs(X) <= Y", ("dominated", "Expect(X)", "Expect(Y)")),
    ("0 == 0; X <= Y; Expect(Y) == 1", ("dominated", "Expect(X)", "Expect(Y)")),
    ("0 == 0; abs(X) <= Y; Expect(Y) == 1", ("dominated", "Expect(X, 1/Z)", "Expect(Y)")),
    ("0 == 0; abs(X) <= Y; Var(Y) == 1", ("dominated", "Var(X)", "Var(Y)")),
    ("0 == 0; Expect(Y) == 1", ("cases", "abs(X) <= Y", "0 == 0", [("dominated", "Expect(X)", "Expect(Y)")], [])),
    (f"0 == 0; {over('All', 'abs(a[i]) <= 1', '1', 'oo')}", ("dominated", SERIES, over("Sum", "1"))),
    (f"0 == 0; {over('All', 'abs(a[i]) <= 1')}", ("dominated", SUM, "Expect(1)")),
    (f"{SERIES} == {SERIES}", ("terms", SERIES, "j", [])),
    (f"0 == 0; {SERIES} < 1; {over('All', '1*a[i] + 1 >= 0', '1', 'oo')}", ("average", [SERIES], ["1"], "1", ">=")),
    (f"0 == 0; {SERIES} < 1", ("renumber", SERIES, "0", True)),
    ("0 == 0; Sum(Sum(a[i, j], (j, 1, oo)), (i, 1, oo)) == 1", ("swap", "Sum(Sum(a[i, j], (j, 1, oo)), (i, 1, oo))")),
    (f"0 == 0; {over('Sum', 'Expect(X[i])', '1', 'oo')} == 0", ("swap", over("Sum", "Expect(X[i])", "1", "oo"))),
    (
        f"0 == 0; {over('Sum', 'Expect(X[i])')} == 0",
        ("cases", "A", "0 == 0", [("swap", over("Sum", "Expect(X[i])"))], []),
    ),
    (f"0 == 0; {SERIES} < 1; oo == 1", ("short", SERIES)),
    (f"0 == 0; {MAX} > 0; 0 <= m <= n", ("divide", MAX, "m")),
    (f"0 == 0; {MAX} > 0; n == 1", ("short", MAX)),
    (f"0 == 0; {MAX} > 0", ("renumber", MAX, "1", False)),
    ("0 == 0", ("swap", SUM)),
    ("0 == 0", ("swap", "Sum(Product(a[i, j], (j, 1, m)), (i, 1, n))")),
    ("0 == 0", ("swap", "Sum(Var(X[i]), (i, 1, 0))")),
    (
        "0 == 0; Product(Sum(a[i, j], (j, 1, m)), (i, 1, n)) == 1",
        ("swap", "Product(Sum(a[i, j], (j, 1, m)), (i, 1, n))"),
    ),
    ("0 == 0; Sum(Max(a[i, j], (j, 1, m)), (i, 1, n)) == 1", ("swap", "Sum(Max(a[i, j], (j, 1, m)), (i, 1, n))")),
    (f"0 == 0; {MAX} > 0; {over('All', '1*a[i] + 0 >= 0')}; 1 <= n", ("average", [MAX], ["1"], "0", ">=")),
    (f"0 == 0; {SERIES} < 1; {over('All', '1*a[i] + 0 > 0', '1', 'oo')}", ("average", [SERIES], ["1"], "0", ">")),
    (f"0 == 0; {over('All', 'abs(a[i]) <= 1', '1', 'oo')}", ("dominated", SERIES, over("Sum", "1", "1", "2"))),
    (f"0 == 0; abs(X) <= b[i]; {over('Sum', 'b[i]')} == 1", ("dominated", "Expect(X)", over("Sum", "b[i]"))),
    ("0 == 0; Integral(a[1], (i, 1, 2)) == 1", ("terms", "Integral(a[1], (i, 1, 2))", "j", [])),
    (f"0 == 0; {over('Sum', 'a[i]', '-oo', '0')} == 1", ("renumber", over("Sum", "a[i]", "-oo", "0"), "1", False)),
    (f"0 == 0; {over('Sum', 'a[i]', '-oo', '0')} == 1; 0 < -oo", ("short", over("Sum", "a[i]", "-oo", "0"))),
    ("0 == 0", ("adapt", "x == x", ["1"], ["y"], ["1"])),
    ("0 == 0", ("adapt", "0 == 0; convex(f)", [], ["f"], ["g[x](0)"])),
    ("0 == 0", ("swap", "Product(Sum(a[i, j], (j, 1, m)), (i, 1, n))")),
    (f"0 == 0; {MAX} > 0; {over('All', '1*a[i] + 0 >= 0')}", ("average", [MAX], ["1"], "0", ">=")),
    ("0 == 0", ("average", [], [], "0", ">=")),
    (f"0 == 0; not {over('All', 'a[i] > 0', '-oo', '0')}", ("obtain", over("All", "a[i] > 0", "-oo", "0"), "j")),
    (f"0 == 0; {SOME}", ("obtain", SOME, "j + 1")),
    ("0 == 0", ("every", over("All", "0 <= 0", "-oo", "0"), "j", [])),
    ("0 == 0", ("terms", "Integral(1/a[1], (i, 1, 2))", "j", [])),
    ("0 == 0", ("adapt", "a[1] == a[1]", ["1"], [], [])),
    ("0 == 0", ("adapt", "a[1] == a[1]", [], ["a"], [])),
    ("0 == 0", ("adapt", "x == x", ["1"], ["x"], ["log(0)"])),
    ("0 == 0", ("adapt", "a[1] == a[1]", [], ["a"], ["x + 1"])),
    ("0 == 0", ("adapt", "a[1, 1] == a[1, 1]", [], ["a"], [SUM])),
    ("0 == 0", ("adapt", "a[x] == a[x]", ["1"], ["a"], [SUM])),
    ("0 == 0", ("adapt", "f(0, 1) == f(0, 1)", [], ["f"], ["g(0)"])),
    ("0 == 0", ("adapt", "f(0) == f(0)", [], ["f"], ["exp(0)"])),
    ("g(u) == g(u)", ("adapt", "f(0) == f(0)", [], ["f"], ["g(u)"])),
]


def name(row):
    return row[0][:60]


@pytest.mark.parametrize("row", SOUND, ids=name)
def test_moves_show_a_true_claim(row):
    check(*row)


def test_a_bounded_mean_exists_in_a_true_claim():
    check("0 == 0; abs(X) <= Y; Expect(Y) == 1; 1*X + 0 >= 0", ("dominated", "Expect(X)", "Expect(Y)"), MEAN)


@pytest.mark.parametrize("row", [*FALSE, *REFUSED], ids=name)
def test_a_forgery_is_rejected(row):
    with pytest.raises(Rejected):
        check(*row)


@pytest.mark.parametrize("row", FALSE, ids=name)
def test_a_countermodel_of_each_forged_claim_is_found(row):
    assert any(map(ModelSearch(claim_of(row[0]), lambda: True).refutation, EFFORTS))


def test_hypotheses_are_vacuous_only_with_a_contradiction():
    check("x == x; X > 0; X <= 0", is_vacuous=True)
    with pytest.raises(Rejected, match="no contradiction"):
        check("x == x; X > 0", is_vacuous=True)
