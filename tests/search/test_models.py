"""The search for finite models, and how they are shown."""

import pytest

from tests.kernel.test_finite_models import claim_of
from theorycheck import prove
from theorycheck.kernel.verdicts import satisfies
from theorycheck.search.models.finding import EFFORTS, ModelSearch
from theorycheck.syntax.points import extent, point_fields

FAIR = "All(Expect(X[t], X[s], (s, 1, t - 1)) == 0, (t, 1, n))"
DESCENT = "L > 0; convex(f); smooth(f, L); grad(f, u) == 0"


def refutation(text):
    search = ModelSearch(claim_of(text), lambda: True)
    return next(filter(None, map(search.refutation, EFFORTS)))


@pytest.mark.parametrize(
    "text",
    [
        "Sum(abs(a[i]), (i, 1, n)) <= 3*sqrt(Sum(a[i]^2, (i, 1, n)))",
        "Sum(a[i], (i, 1, n))^2 <= (n - 1)*Sum(a[i]^2, (i, 1, n)); n >= 100",
        "a[n] <= n; n >= 1; a[0] == 1; All(a[i] == a[i - 1]*exp(r), (i, 1, n)); 0 < r < 1/2",
        "Expect(X*Y) <= Expect(X^p)^(1/q)*Expect(Y^q)^(1/p); X > 0; Y > 0; p > 1; 1/p + 1/q == 1",
        "Expect(exp(c*X)) <= exp(c^2*(b - a)^2/8.1); a <= X <= b; Expect(X) == 0",
        "Expect(X*log(X)) <= 10; X > 0; Expect(X) == 1",
        "Expect(X^4) <= 3; Expect(X) == 0; Var(X) == 1; Expect(X^3) == 0",
        "Expect(X*Y*Z) == Expect(X*Y)*Expect(Z); independent(X, Y); independent(Y, Z); independent(X, Z)",
        "Expect(X*Y, Z) == Expect(X, Z)*Expect(Y, Z); independent(X, Y)",
        f"Expect(Max(Sum(X[s], (s, 1, t))^2, (t, 1, n))) <= Expect(Sum(X[t], (t, 1, n))^2); n >= 1; {FAIR}",
        "Expect(abs(X[1] + X[2])) >= 1.1; iid(X[i], (i, 1, 2)); law(X[1], Rademacher())",
        "Prob(X >= n*p) >= 1/4; n >= 5; 0 < p < 1; law(X, Binomial(n, p))",
        "Expect(X[N]) <= Max(Expect(X[i]), (i, 1, n)); n >= 1; 1 <= N <= n",
        "Expect(X) == Integral(Prob(X > t), (t, 0, oo))",
        "Sum(p[i]^2, (i, 1, oo)) >= 1/2; All(p[i] >= 0, (i, 1, oo)); Sum(p[i], (i, 1, oo)) == 1",
        "Sum(dot(u, v[i])^2, (i, 1, 2)) == norm(u)^2; All(norm(v[i]) == 1, (i, 1, 2)); dot(v[1], v[2]) == 0",
        f"f(v - grad(f, v)/L) - f(u) <= L*norm(v - u)^2/6.1; {DESCENT}",
        "f(exp(a)) <= f(1 + a); increasing(f)",
    ],
)
def test_a_slip_is_refuted(text):
    assert refutation(text).name == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "Expect(X/Y) >= 0; X >= 0; Y >= 0",
        "f(1/a) - f(b) <= G*abs(1/a - b); lipschitz(f, G)",
        "f(log(a)) - f(b) >= grad(f, b)*(log(a) - b); convex(f)",
        "Min(a[i]^2, (i, 1, n)) >= 0; n >= 0",
    ],
)
def test_a_missing_value_is_found(text):
    assert refutation(text).name == "undefined"


@pytest.mark.parametrize(
    ("text", "outcomes", "dimension", "terms"),
    [
        ("Expect(X)^2 <= Expect(X)", 1, 1, 0),
        ("Expect(X^2) <= Expect(X)^2", 2, 1, 0),
        ("dot(u, v)^2 >= norm(u)^2*norm(v)^2", 0, 2, 0),
        ("Sum(a[i], (i, 1, n)) <= 3; All(a[i] <= 1, (i, 1, n))", 0, 1, 4),
    ],
)
def test_a_witness_is_small_and_simple(text, outcomes, dimension, terms):
    witness = refutation(text).witness
    assert extent(witness) == (outcomes, dimension, terms)
    assert all(value.rational.height_bits() <= 3 for value in witness.values())


@pytest.mark.parametrize(
    "given",
    [
        "n >= 2; iid(X[i], (i, 1, n)); law(X[1], Normal(c, s^2)); Y == Sum(X[i], (i, 1, n))/n",
        "n >= 100; All(law(X[i], Rademacher()), (i, 1, n)); independent(X[i], (i, 1, n))",
        "n >= log(k/d)/e; k >= 2; 0 < d < 1/10; 0 < e < 1/10; All(Prob(A[i]) <= (1 - e)^n, (i, 1, k))",
        "Prob(X > t) == d; 0 < d < 1; Prob(X == t) == 0",
        "All(0 < a[i + 1] <= a[i], (i, 1, oo))",
        "strongly_convex(f, L); smooth(f, L); L > 0; f(u) < f(v)",
        f"n >= 2; {FAIR}; All(Var(X[t]) > 0, (t, 1, n))",
    ],
)
def test_hypotheses_get_an_example(given):
    claim = claim_of(f"0 == 0; {given}")
    assert satisfies(claim, ModelSearch(claim, lambda: True).example())


def test_a_gradient_is_listed_with_its_point():
    [row] = point_fields(refutation("grad(f, x) >= 0; x == 3").witness)["f"]
    assert (row["at"], row["grad"]) == ("3", "-1")


def test_the_search_stops_when_it_is_told_to():
    search = ModelSearch(claim_of("Expect(X) > 0"), lambda: False)
    assert search.refutation(EFFORTS[-1]) is None and search.example() is None


def test_a_model_is_shown_as_a_table_with_both_sides():
    shown = repr(prove("X <= Expect(X) + a[2]", ["a[2] == 0", "Prob(X == 0) == 1/2", "X == 0 or X == 4"], random=["X"]))
    rows = [line.split() for line in shown.splitlines()]
    assert rows[0] == ["refuted", "in", "a", "finite", "model"]
    assert all(row in rows for row in (["a[i]", "0"], ["Prob", "1/2", "1/2"], ["left", "4"], ["right", "2"]))
    [values] = [row[1:] for row in rows if row[0] == "X"]
    assert f"at outcome {values.index('4') + 1}" in shown


def test_the_part_without_a_value_is_named():
    assert ["no", "value", "log(X)"] in map(
        str.split, repr(prove("Expect(log(X)) < 0", ["0 <= X < 1"], random=["X"])).splitlines()
    )
