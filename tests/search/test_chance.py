"""Steps that rest on independence, conditioning or a named law. Each proof is replayed from its text."""

import pytest

from theorycheck.search.structured.deciding import ROUNDS, DeductionSearch, decide_structured
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import parse_structured

SORTS = Sorts(frozenset("SUVXYZ"), frozenset("UVu"), frozenset("AB"))


def claim_of(text):
    """Capitals are random, A and B are events, U, V and u are vectors, and @ is the range of i from 1 to n."""
    statement, *given = text.replace("@", "(i, 1, n)").split(";")
    return parse_structured(statement, given, "nmk", "fg", SORTS)


MUTUAL = "n >= 1; independent(X[i], @)"
UNIT = f"{MUTUAL}; All(0 <= X[i] <= 1 and Expect(X[i]) == mu, @)"
SIGNS = "n >= 1; independent(S[i], @); All(law(S[i], Rademacher()), @)"
FAIR = "n >= 1; All(Expect(X[i], X[j], (j, 1, i - 1)) == 0, @)"

PRODUCTS = [
    "Prob(Sum(X[i], @)/n > Expect(X[1]) + e) <= Var(X[1])/(n*e^2); n >= 1; e > 0; iid(X[i], @)",
    f"Expect(Sum(Sum(S[i]*S[j]*a[i, j], (j, 1, n)), @)) == Sum(a[i, i], @); {SIGNS}",
    "Var(X*Y) == Expect(X^2)*Expect(Y^2) - Expect(X)^2*Expect(Y)^2; independent(X, Y)",
    "Prob(A or B) == Prob(A) + Prob(B) - Prob(A)*Prob(B); independent(Ind(A), Ind(B))",
    "Prob(Min(abs(X[i] - c), @) > e) == (1 - Prob(abs(X[1] - c) <= e))^n; n >= 1; iid(X[i], @)",
    "Prob(Any(A[i], @)) >= 1 - (1 - p)^n; n >= 1; 0 <= p <= 1; independent(Ind(A[i]), @); All(Prob(A[i]) >= p, @)",
    f"Prob(abs(Sum(X[i], @)/n - mu) >= e) <= v/(n*e^2); e > 0; {MUTUAL}; All(Expect(X[i]) == mu and Var(X[i]) <= v, @)",
    "Expect(norm(V - r*U)^2) == Expect(norm(V)^2) + r^2*Expect(norm(U)^2); independent(U, V); Expect(U) == 0",
]
CONDITIONS = [
    "Prob(Y != Ind(X > 1/2), X) == min(X, 1 - X); Y == 0 or Y == 1; Expect(Y, X) == X",
    "Expect(Z[n]) == Expect(Z[0]); n >= 1; All(Expect(Z[i], Z[j], (j, 0, i - 1)) == Z[i-1], @)",
    "Var(X) == Expect(Var(X, Z)) + Var(Expect(X, Z))",
    "Var(Expect(X, Z)) <= Var(X)",
    "Expect(X*Y + Z, Y, Z) == Y*Expect(X) + Z; independent(X, [Y, Z])",
    "Expect((Y - f(X))^2) == Expect((Y - g(X))^2) + Expect((g(X) - f(X))^2); Expect(Y, X) == g(X)",
    "Expect(l*Ind(A)/Z) == l; Z > 0; Prob(A, Z) == Z",
    f"Expect(Sum(X[i], @)^2) == Sum(Expect(X[i]^2), @); {FAIR}",
    "Expect(dot(U - grad(f, V), V - u)) == 0; Expect(U, V) == grad(f, V)",
]
LAWS = [
    "Prob(X > t) == 1 - Phi((t - c)/s); s > 0; law(X, Normal(c, s^2))",
    "Expect(log(X)) == -1; law(X, Uniform(0, 1))",
    "Prob(X == 0) == exp(-mu); law(X, Poisson(mu))",
    "Expect(exp(l*Sum(X[i], @))) == Product(1 - p[i] + p[i]*exp(l), @); independent(X[i], @); "
    "All(law(X[i], Bernoulli(p[i])), @)",
    "Expect(abs(X)^p) == Integral(p*t^(p - 1)*Prob(abs(X) >= t), (t, 0, oo)); p >= 1",
    "Expect(max(X - a, 0)) == Integral(Prob(X > t), (t, a, oo))",
]
TAILS = [
    f"Prob(abs(Z - mu) > e) <= 2*exp(-2*n*e^2); e > 0; Z == Sum(X[i], @)/n; {UNIT}",
    f"Prob(Sum(X[i], @) <= (1 - d)*n*p) <= exp(-d^2*n*p/2); 0 < d < 1; 0 < p; {MUTUAL}; "
    "All(law(X[i], Bernoulli(p)), @)",
    f"Prob(Sum(X[i], @) >= t) <= exp(-t^2/(2*(n*v + t/3))); t > 0; v > 0; {MUTUAL}; "
    "All(X[i] <= 1 and Expect(X[i]) == 0 and Var(X[i]) <= v, @)",
    f"Prob(Sum(X[i], @) >= t) <= exp(-t^2/(2*n*c^2)); t > 0; c > 0; {FAIR}; All(abs(X[i]) <= c, @)",
    f"Prob(Sum(X[i], @) >= t) <= exp(n*l^2*v/2 - l*t); l > 0; {MUTUAL}; All(Expect(exp(l*X[i])) <= exp(l^2*v/2), @)",
    "Expect(Max(X[i], @)) <= s*sqrt(2*log(n)); n >= 1; s > 0; All(law(X[i], Normal(0, s^2)), @)",
]
SYMMETRIES = [
    "Expect(exp(l*(X - Expect(X)))) <= Expect(exp(l*(X - Y))); iid(X, Y)",
    f"Expect(max(-Sum(S[i]*a[i], @), c)) == Expect(max(Sum(S[i]*a[i], @), c)); {SIGNS}",
]
SLIPS = [
    f"Prob(Sum(X[i], @)/n - mu >= e) <= exp(-2*n*e^2); {UNIT}",
    "Prob(Sum(X[i], @) >= t) <= exp(-t^2/(2*n)); t > 0; n >= 1; All(abs(X[i]) <= 1 and Expect(X[i]) == 0, @)",
    "Expect(X*Y, Z) == Expect(X, Z)*Expect(Y, Z); independent(X, Y)",
    "Expect(X) == Integral(Prob(X > t), (t, 0, oo))",
    "Expect(X) <= 1; law(X, Poisson(mu))",
]


@pytest.mark.parametrize("text", [*PRODUCTS, *CONDITIONS, *LAWS, *TAILS, *SYMMETRIES], ids=lambda text: text[:60])
def test_a_true_step_is_proved(text):
    assert decide_structured(claim_of(text), 60).outcome.name == "proved"


@pytest.mark.parametrize("text", SLIPS, ids=lambda text: text[:60])
def test_a_slip_has_no_deduction(text):
    assert DeductionSearch(claim_of(text), lambda: True).moves(*ROUNDS[0]) is None
