"""Finite models of structured claims: those that the kernel confirms, and forged ones that it must turn down."""

import pytest

from theorycheck.kernel.verdicts import refute, satisfies
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.points import point_fields
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import parse_structured

SORTS = Sorts(frozenset("XYZNw"), frozenset("uvw"), frozenset("AB"))
HALVES, QUARTERS = "Prob: 1/2 1/2", "Prob: 1/4 1/4 1/4 1/4"
SIGNS = f"{QUARTERS} | X: 1 1 -1 -1 | Y: 1 -1 1 -1 | Z: 1 -1 -1 1"


def claim_of(text):
    """Capitals are random, A and B are events, u, v and w are vectors, and n, k, N and g are integers."""
    statement, *given = text.split(";")
    return parse_structured(statement, given, "nkNg", "fg", SORTS)


def point_of(text):
    """`x = 1 | X: 1 2` lists x, and X at two outcomes."""
    point = {}
    for part in filter(None, map(str.strip, text.split("|"))):
        label, is_fixed, value = part.partition(" = ")
        if is_fixed:
            point[label] = parse_expr(value)
        else:
            label, values = part.split(": ")
            point |= {f"{label}@{w}": parse_expr(x) for w, x in enumerate(values.split(), 1)}
    return point


def triples(*rows):
    return " | ".join(f"f({x}) = {value} | grad f({x}) = {slope}" for x, value, slope in rows)


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("Var(X) < 1", f"{HALVES} | X: -1 1", "refuted"),
        ("Var(X) <= 1", f"{HALVES} | X: -1 1", None),
        ("X > 0", f"{HALVES} | X: 1 0", "refuted"),
        ("X > 0 or X < 0", f"{HALVES} | X: 1 -1", None),
        ("Prob(A and not B) < 1/2", f"{HALVES} | A: 1 1 | B: 0 1", "refuted"),
        ("Prob(A) <= 1", f"{HALVES} | A: 2 2", None),
        ("Expect(X) <= 1; X <= 1", "Prob: 1 1 | X: 1 1", None),
        ("Expect(X) <= 1; X <= 1", "Prob: 2 -1 | X: 1 0", None),
        ("X == Expect(X)", "Prob: 1 0 | X: 1 0", None),
        ("Expect(X, Y) != 0", SIGNS, "refuted"),
        ("Expect(X, Y, Z) == X", SIGNS, None),
        ("Var(X, [Y, Z]) > 0", SIGNS, "refuted"),
        ("Expect(X, Y) == Expect(X)", f"{HALVES} | X: 0 1 | Y: sqrt(8) 2*sqrt(2)", None),
        ("Expect(X[2], X[s], (s, 1, n)) == 1/2", f"{HALVES} | X[1]: 0 1 | X[2]: 0 1 | n = 0", None),
        ("Expect(X[2], X[s], (s, 1, n)) == 1/2", f"{HALVES} | X[1]: 0 1 | X[2]: 0 1 | n = 1", "refuted"),
        ("Expect(a[N]) != 3", f"{HALVES} | N: 1 2 | a[1] = 2 | a[2] = 4", "refuted"),
        ("N <= 0 or N >= 1", f"{HALVES} | N: 0 1/2", None),
        ("Expect(Ind(X > 0)*log(X)) <= 5", f"{HALVES} | X: 0 1", "undefined"),
        ("X <= 0 or log(X) < X", f"{HALVES} | X: 0 1", "undefined"),
        ("x > 0; 0*log(x) == 0; a[1] == 0", "x = 0 | a[1] = 0", None),
        ("a[1] == a[1]", "a[1] = 1/0", None),
        ("a[1] < 0", "a[1] = oo", None),
        ("Max(a[i], (i, 1, n)) >= 0", "n = 0", "undefined"),
        ("Product(a[i], (i, 1, n)) == 1 and not Any(a[i] > 0, (i, 1, n))", "n = -2", None),
        ("Sum(a[n], (n, 1, n)) != 3", "n = 2 | a[1] = 1 | a[2] = 2", "refuted"),
        ("Sum(X*i, (i, 1, N)) != 3", "N: 2 | X: 1", "refuted"),
        ("norm(u + v) < norm(u) + norm(v)", "u.1 = 1 | u.2 = 1 | v.1 = 2 | v.2 = 2", "refuted"),
        ("norm(u + v) <= norm(u) + norm(v)", "u.1 = 1 | u.2 = 1 | v.1 = 2 | v.2 = 2", None),
        ("u != v", "u.1 = 1 | u.2 = 1 | v.1 = 1 | v.2 = 2", None),
        ("dot(u, v) == 0", "u.1 = 1 | u.2 = 1 | v.1 = 1", None),
        ("f(u - u) == f(0)", "u.1 = 1 | u.2 = 1 | f([0; 0]) = 1 | f([0]) = 2", None),
        ("f(x^2) == f(2)", "x = sqrt(2) | f(2) = 1 | f(sqrt(2)^2) = 2", None),
        ("Integral(Prob(X > t), (t, 0, oo)) <= 1", f"{HALVES} | X: -5 3", "refuted"),
        ("Integral(Prob(X > t), (t, 0, oo)) >= 1.49", f"{HALVES} | X: -5 3", None),
        ("Integral(Prob(X > t), (t, 2, 0)) > 0", "X: 1", "refuted"),
        ("Integral(Prob(X > t^2), (t, 0, 9)) < 3", "X: 4", None),
        ("Sum(a[i], (i, 1, oo)) < 3", "a[1] = 1 | a[9] = 2 | a = 0", "refuted"),
        ("Sum(a[i], (i, 1, oo)) > 0", "a[1] = -1 | a = 1/1000", None),
        ("a[9] > 0; All(a[i] > 0, (i, 1, oo))", "a[9] = 0 | a = 1", None),
        ("a[9] > 0; All(a[i - 20] > 0, (i, 1, oo))", "a[9] = 0 | a = 1", None),
        ("a[10^120] > 0; All(a[i] > 0, (i, 1, oo))", f"a[{10**120}] = 0 | a = 1", None),
        ("x < 5; All(x*a[i] >= i, (i, 1, oo))", "x = 1000 | a = 1", None),
        ("Max(a[i], (i, 1, 2)) - Min(a[i], (i, 1, 2)) != 3", "a[1] = 4 | a[2] = 1", "refuted"),
        ("a[1] < 0", "a[1] = x", None),
        ("a[1] + 0*tan(pi/2 + sin(1)^2 + cos(1)^2 - 1 + a[1]) < 0", "a[1] = 0", None),
        ("Expect(oo) < 0", "", None),
        ("diff(f(x), x) == 1", "x = 0 | f(0) = 0", None),
        ("Integral(f(x), (x, 0, 1)) < 0", "f(t) = 1", None),
        ("Integral(Ind(t^2 > X), (t, 1, 3)) > 5", "X: 4", None),
        ("Integral(Ind(t^2 > X), (t, 1/2, 3)) > 5", "X: 1/3", None),
        ("Sum(a[i], (i, 1, n)) < 0", "n = 10^6 | a = 1", None),
        ("X < 0", f"Prob: {'1/300 ' * 300} | X: {'1 ' * 300}", None),
        ("Expect(X) == 0; law(X, Normal(0, 1))", "", None),
        ("X == 0; law(X, Exponential(1))", "", "refuted"),
    ],
)
def test_what_a_model_shows(text, values, expected):
    found = refute(claim_of(text), point_of(values))
    assert (found and found.name) == expected


@pytest.mark.parametrize(
    ("given", "values", "is_met"),
    [
        ("independent(X, Y); independent(Y, Z); iid(X, Z)", SIGNS, True),
        ("independent(X, Y, Z)", SIGNS, False),
        ("independent(X, [Y, Z])", SIGNS, False),
        ("independent(X, X)", f"{HALVES} | X: 0 1", False),
        ("independent(X, Y)", "Prob: 1/3 1/6 1/6 1/3 | X: 0 0 1 1 | Y: 0 1 0 1", False),
        ("iid(X, 2*Y)", SIGNS, False),
        ("iid(X, Y)", "Prob: 1/3 1/6 1/3 1/6 | X: 0 0 1 1 | Y: 0 1 0 1", False),
        ("iid(X, [Y, Z])", "X: 1 | Y: 1 | Z: 0", False),
        ("law(X, Rademacher()); law((X + Y)/2 + 1, Binomial(2, 1/2))", SIGNS, True),
        ("law(X, Bernoulli(p))", f"{HALVES} | X: 0 1 | p = 1/3", False),
        ("law(X, Bernoulli(1))", "X: 1", True),
        ("law(X, Normal(0, 1))", f"{HALVES} | X: -1 1", False),
        ("law(X[1], Normal(0, 1)); iid(X[i], (i, 1, 3)); Y == X[1] + X[3]; independent(X[2], Z)", "Z: 4", True),
        ("law(X, Uniform(a, b)); a <= X <= b", "a = 0 | b = 2", True),
        ("law(X, Uniform(a, b))", "a = 2 | b = 2", False),
        ("law(X, Normal(0, s))", "s = 0", False),
        ("law(X, Bernoulli(p))", "p = 2", False),
        ("law(X, Binomial(x, 1/2))", "x = 1/2", False),
        ("law(N, Uniform(0, 1))", "", False),
        ("law(X, Normal(0, 1)); X > 0", "", False),
        ("law(X, Poisson(1)); X > 0", "", False),
        ("law(X, Binomial(3, 1/2)); X < 3", "", False),
        ("law(X, Normal(0, 1)); Expect(X) == X", "", False),
        ("law(X, Normal(0, 1)); law(X, Normal(0, 2))", "", False),
        ("law(X, Normal(0, 1)); law(Y, Normal(0, 2)); iid(X, Y)", "", False),
        ("law(X, Normal(0, 1)); iid(X, Y)", "Y: 0", False),
        ("law(X, Normal(0, 1)); iid(X, 0)", "", False),
        ("law(X, Normal(0, 1)); law(Y, Normal(0, 1)); iid([X, 1], [1, Y])", "", False),
        ("All(law(X[i], Normal(0, 1)), (i, 1, oo)); All(X[i] == 0, (i, 1, 2))", "X: 0", False),
        ("law(X, Normal(0, 1)); independent(X, X)", "", False),
        ("law(X, Normal(0, 1)); Y == 2*X; independent(X, Y)", "", False),
        ("law(X, Normal(0, 1)); Y == log(X)", "", False),
        ("law(X, Normal(0, 1)); N == X", "", False),
        ("law(X, Normal(0, 1)); Y == X; Y == X + 1", "", False),
        ("law(X[7], Normal(0, 1)); All(X[i] > 0, (i, 1, oo))", "X: 1", False),
        ("convex(f); f(1) < f(0)", triples((0, 1, -1), (1, 0, 0)), True),
        ("convex(f); f(1) < f(0)", triples((0, 1, 0), (1, 0, 0)), False),
        ("concave(f); f(1) < f(0)", triples((0, 1, -2), (1, 0, -2)), False),
        ("strongly_convex(f, 2); f(0) < f(1)", triples((0, 0, 0), (1, 1, 2)), True),
        ("strongly_convex(f, 3); f(0) < f(1)", triples((0, 0, 0), (1, 1, 2)), False),
        ("strongly_convex(f, 2); smooth(f, 2); f(0) < f(1)", triples((0, 0, 0), (1, 1, 2)), True),
        ("strongly_convex(f, 2); smooth(f, 1)", "", False),
        ("strongly_convex(f, 1); lipschitz(f, 9)", "", False),
        ("strongly_convex(f, 1); increasing(f)", "", False),
        ("strongly_convex(f, 1)", "f = 0", False),
        ("smooth(f, -1)", "f = 0", False),
        ("smooth(f, 1); lipschitz(f, 1); concave(f); increasing(f)", "f = 3", True),
        # Both quadratic bounds hold and the gradients are near enough, yet no smooth function has these.
        ("smooth(f, 1); f(0) < f(1)", triples((0, 0, 0), (1, "1/2", 0)), False),
        ("smooth(f, 1); f(0) < f(1)", triples((0, 0, 0), (1, "1/4", 0)), True),
        ("lipschitz(f, 1); f(0) < f(1)", "f(0) = 0 | f(1) = 2", False),
        ("lipschitz(f, 1); convex(f); f(0) == 0", triples((0, 0, 2)), False),
        ("increasing(f); convex(f); f(0) == 0", triples((0, 0, -1)), False),
        ("decreasing(f); f(0) < f(1)", "f(0) = 0 | f(1) = 2", False),
        ("increasing(f); f(u) == 0", "u.1 = 1 | f([1]) = 0", False),
        ("lipschitz(g, 1); g(0) < g(1)", "g(0) = 0 | g(1) = 1", False),
        ("All(convex(f[t]), (t, 1, 2)); f[1](0) < f[2](0)", "f[1](0) = 0 | f[2](0) = 1", False),
    ],
)
def test_which_hypotheses_a_model_meets(given, values, is_met):
    assert satisfies(claim_of(f"0 == 0; {given}"), point_of(values)) is is_met


def test_the_values_that_the_statement_reads_must_fit_the_class_too():
    claim = claim_of("f(1) <= (f(0) + f(2))/2; convex(f)")
    assert refute(claim, point_of(triples((0, 0, 0), (1, 1, 0), (2, 0, 0)))) is None


def test_a_witness_holds_what_was_read_and_is_gathered_for_json():
    claim = claim_of("f(w[1]) < Prob(A); convex(f)")
    point = point_of(f"{HALVES} | A: 1 0 | w[1]@1.1 = 0 | w[1]@2.1 = 0 | f([0]) = 1 | grad f([0]).1 = 2 | y = 5")
    assert point_fields(refute(claim, point).witness, claim.sorts.events) == {
        "Prob": ["1/2", "1/2"],
        "A": [True, False],
        "w": {"from": 1, "terms": [[["0"], ["0"]]]},
        "f": [{"at": ["0"], "value": "1", "grad": ["2"]}],
    }
