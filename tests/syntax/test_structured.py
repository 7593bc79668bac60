"""The notation of sequences, random variables, vectors and functions, and the sorts of its trees."""

import pytest

from theorycheck.errors import InputError
from theorycheck.syntax.parser import ParseError, parse_expr
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import StructuredParser, parse_structured

SORTS = Sorts(random=frozenset("XYN"), vectors=frozenset("uv"), events=frozenset("AB"))


def read(statement, *given):
    return parse_structured(statement, given, ["n", "N"], ["f"], SORTS)


@pytest.mark.parametrize(
    "text",
    [
        "Prob(A and (B or not (X > 0))) <= Expect(Ind(A), Y)",
        "Expect(X[t], X[s], (s, 1, t - 1), [Y, Ind(A)]) == 0",
        "(a > 0 and b > 0) and c > 0 or not A",
        "All(Any(a[i, j] != 0, (j, 1, i)), (i, 1, oo))",
        "Max(a[i], (i, 1, n)) >= max(a[1], Product(a[i], (i, 1, 1)))",
        "f[t](u) - f[t](0) <= dot(grad(f[t], u), u - 2*v/3)",
        "Ind(x > 0) == 1",
        "0 < norm(Sum(u[i], (i, 1, N))) <= 1",
    ],
)
def test_a_statement_prints_as_it_is_typed(text):
    assert str(read(text).statement) == text


def test_commas_separate_hypotheses_but_not_members():
    claim = read("x > 0", "0 < x < 1, iid(X[i], (i, 1, n)), law(Y, Rademacher())", "convex(f)")
    assert claim.fields()["given"] == ["0 < x < 1", "iid(X[i], (i, 1, n))", "law(Y, Rademacher())", "convex(f)"]


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("|x - |y||", "abs(x - abs(y))"),
        ("n!^2/(n - 1)!", "factorial(n)^2/factorial(n - 1)"),
        ("log2(x)", "log(x)/log(2)"),
    ],
)
def test_short_forms(short, long):
    assert parse_expr(short) is parse_expr(long)


def test_bars_around_a_vector_are_its_length():
    assert str(read("||u - v|| <= |u| + |x|").statement) == "norm(u - v) <= norm(u) + abs(x)"


@pytest.mark.parametrize(
    ("statement", "given", "column", "message"),
    [
        ("1 + u*v > 0", [], 5, "dot"),
        ("x > 0", ["x < 1, u <= v"], 8, "u is a vector"),
        ("Prob(X) > 0", [], 1, "needs a condition"),
        ("2*A > 0", [], 1, "A is a condition"),
        ("f(u) >= f(x)", [], 9, "needs a vector"),
        ("convex(f)", [], 1, "only among the hypotheses"),
        ("x > 0", ["convex(f) or x > 1"], 1, "needs a condition"),
        ("x > 0", ["law(X, Normal(Y, 1))"], 8, "Y is random"),
        ("x > 0", ["iid(X[i], (i, 1, N))"], 5, "N is random"),
        ("x > 0", ["law(X, Normal(0))"], 8, "takes 2 arguments"),
        ("Max(a[i], (i, 1, oo)) > 0", [], 1, "must be finite"),
        ("x + 1", [], 1, "relation sign"),
    ],
)
def test_a_sort_error_names_its_place(statement, given, column, message):
    with pytest.raises(ParseError, match=message) as caught:
        read(statement, *given)
    assert caught.value.column == column


@pytest.mark.parametrize(
    ("text", "is_random"),
    [
        ("Expect(X) + Prob(A)", False),
        ("Expect(X, Y)", True),
        ("a[N]", True),
        ("Sum(Expect(Y[i]), (i, 1, N))", True),
        ("Sum(X, (X, 1, n))", False),
        ("Ind(A)", True),
    ],
)
def test_what_is_random(text, is_random):
    assert SORTS.is_random(StructuredParser(text).tree()) is is_random


@pytest.mark.parametrize("text", ["(" * 200 + "x > 0" + ")" * 200, "not " * 200 + "A", "Expect(X, " + "[" * 200 + "Y"])
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match="levels of nesting"):
        read(text)
