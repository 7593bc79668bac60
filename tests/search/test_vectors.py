"""Steps about vectors and functions of a class. Each proof is replayed from its text."""

import pytest

from theorycheck.search.structured.deciding import ROUNDS, DeductionSearch, decide_structured
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import parse_structured


def claim_of(text):
    """The names u to z and g are vectors, and so are the random X and Y."""
    statement, *given = text.split(";")
    return parse_structured(statement, given, "ntT", "fh", Sorts(frozenset("XY"), frozenset("guvwxyzXY")))


SQUARES = [
    "norm(x + y)^2 <= (1 + a)*norm(x)^2 + (1 + 1/a)*norm(y)^2; a > 0",
    "g == (x - y)/eta; eta > 0; y == x - eta*g",
    "x == y; norm(x - y) <= 0",
    "norm(x - dot(x, u)*u)^2 == norm(x)^2 - dot(x, u)^2; norm(u) == 1",
    "dot(x, u)^2 + dot(x, v)^2 <= norm(x)^2; norm(u) == 1; norm(v) == 1; dot(u, v) == 0",
    "G*norm(x) - mu/2*norm(x)^2 <= G^2/(2*mu); mu > 0",
    (
        "norm(z - u)^2 <= norm(x - u)^2 - (1 - eta^2*L^2)*norm(x - y)^2; eta > 0; y == x - eta*g; z == x - eta*v; "
        "norm(g - v) <= L*norm(x - y); dot(v, y - u) >= 0"
    ),
    (
        "dot(g[t], x[t] - u) <= (norm(x[t] - u)^2 - norm(x[t+1] - u)^2)/(2*eta[t]) + eta[t]*G^2/2; eta[t] > 0; "
        "norm(g[t]) <= G; y[t+1] == x[t] - eta[t]*g[t]; norm(x[t+1] - u) <= norm(y[t+1] - u)"
    ),
]
LENGTHS = [
    "abs(dot(x, y)) <= norm(x)*norm(y)",
    "norm(x - w) <= norm(x - y) + norm(y - z) + norm(z - w)",
    "norm(a*x + (1 - a)*y) <= R; 0 <= a <= 1; norm(x) <= R; norm(y) <= R",
    "norm(x/norm(x)) == 1; x != 0",
    "abs(max(0, 1 - dot(w, x)) - max(0, 1 - dot(v, x))) <= R*norm(w - v); norm(x) <= R",
    "exp(dot(w, x)) <= exp(B*R); norm(w) <= B; norm(x) <= R",
    "norm(x/max(1, norm(x))) <= 1",
    "exp(-norm(x - y)^2/2) == exp(-norm(x)^2/2)*exp(-norm(y)^2/2)*exp(dot(x, y))",
    "dot(g, -R*g/norm(g)) <= dot(g, u); norm(u) <= R; norm(g) > 0",
]
CLASSES = [
    "norm(grad(f, x) - grad(f, y))^2 <= L*dot(grad(f, x) - grad(f, y), x - y); convex(f); smooth(f, L)",
    (
        "dot(grad(f, x) - grad(f, y), x - y) >= mu*L/(mu + L)*norm(x - y)^2 + norm(grad(f, x) - grad(f, y))^2/(mu "
        "+ L); 0 < mu <= L; strongly_convex(f, mu); smooth(f, L)"
    ),
    (
        "a^2*(f(w) - f(u)) + L/2*norm(a*w - (a - 1)*x - u)^2 <= (a^2 - a)*(f(x) - f(u)) + L/2*norm(a*y - (a - 1)*x "
        "- u)^2; a >= 1; L > 0; convex(f); smooth(f, L); w == y - grad(f, y)/L"
    ),
    (
        "eta*dot(g, x - u) <= (h(u) - h(x) - dot(grad(h, x), u - x)) - (h(u) - h(y) - dot(grad(h, y), u - y)) + "
        "eta^2*norm(g)^2/(2*mu); strongly_convex(h, mu); mu > 0; eta > 0; dot(eta*g + grad(h, y) - grad(h, x), u - "
        "y) >= 0"
    ),
    (
        "f(y) - f(u) <= f(x) - f(u) - (f(x) - f(u))^2/(2*L*R^2); convex(f); smooth(f, L); L > 0; R > 0; y == x - "
        "grad(f, x)/L; norm(x - u) <= R; f(u) <= f(x)"
    ),
    "norm(grad(f, x)) <= G; convex(f); lipschitz(f, G)",
    "norm(grad(f, x)) <= norm(grad(f, y)) + L*norm(x - y); smooth(f, L)",
    "x == y; mu > 0; strongly_convex(f, mu); grad(f, x) == 0; grad(f, y) == 0",
    "f(u) < f(x); strongly_convex(f, mu); mu > 0; grad(f, u) == 0; x != u",
    "abs(f(x - eta*g) - f(x)) <= eta*G^2; lipschitz(f, G); norm(g) <= G; eta >= 0",
    "f(a + b) <= f(a) + f(b); concave(f); f(0) >= 0; a >= 0; b >= 0",
    "(f(a) - f(b))*(a - b) >= 0; increasing(f)",
    "f(max(a, b)) <= f(a) + f(b); f(a) >= 0; f(b) >= 0",
    "f(norm(x + y)) <= f(norm(x) + norm(y)); increasing(f)",
]
SUMS = [
    (
        "norm(Sum(p[i]*x[i], (i, 1, n))) <= R; All(p[i] >= 0, (i, 1, n)); Sum(p[i], (i, 1, n)) == 1; "
        "All(norm(x[i]) <= R, (i, 1, n))"
    ),
    (
        "f(Sum(p[i]*x[i], (i, 1, n))) <= Sum(p[i]*f(x[i]), (i, 1, n)); convex(f); All(p[i] >= 0, (i, 1, n)); "
        "Sum(p[i], (i, 1, n)) == 1"
    ),
    "Sum(dot(x[i], y[i]), (i, 1, n)) <= sqrt(Sum(norm(x[i])^2, (i, 1, n)))*sqrt(Sum(norm(y[i])^2, (i, 1, n)))",
    "Sum(norm(x[t] - Sum(x[s], (s, 1, T))/T)^2, (t, 1, T)) <= Sum(norm(x[t] - u)^2, (t, 1, T)); T >= 1",
    (
        "norm(Sum(g[s], (s, 1, t)))^2 == norm(Sum(g[s], (s, 1, t - 1)))^2 + 2*dot(Sum(g[s], (s, 1, t - 1)), g[t]) "
        "+ norm(g[t])^2; t >= 1"
    ),
    "x[T+1] == x[1] - eta*Sum(g[t], (t, 1, T)); T >= 0; All(x[t+1] == x[t] - eta*g[t], (t, 1, T))",
    (
        "Sum(dot(g[t], x[t] - u), (t, 1, T)) <= norm(x[1] - u)^2/(2*eta) + eta/2*Sum(norm(g[t])^2, (t, 1, T)); T "
        ">= 1; eta > 0; All(x[t+1] == x[t] - eta*g[t], (t, 1, T))"
    ),
    "f(Sum(x[t], (t, 1, T))/T) - f(u) <= Sum(dot(grad(f, x[t]), x[t] - u), (t, 1, T))/T; T >= 1; convex(f)",
]
RECURSIONS = [
    "Sum(f(x[t+1]) - f(u), (t, 1, T)) <= L/2*norm(x[1] - u)^2; T >= 1; L > 0; convex(f); smooth(f, L);"
    "All(x[t+1] == x[t] - grad(f, x[t])/L, (t, 1, T))",
]
MEANS = [
    "abs(dot(Expect(X), u)) <= R*norm(u); norm(X) <= R",
    "Expect(norm(X - Expect(X))) <= 2*Expect(norm(X))",
    "Var(f(X)) <= G^2*Expect(norm(X - Expect(X))^2); lipschitz(f, G)",
    "Expect(norm(X - Expect(X))^2) == Expect(norm(X)^2) - norm(Expect(X))^2",
    "norm(Expect(X)) <= Expect(norm(X))",
    (
        "Expect(norm(x - eta*X - u)^2) <= norm(x - u)^2 - 2*eta*(f(x) - f(u)) + eta^2*G^2; convex(f); eta > 0; "
        "Expect(X) == grad(f, x); Expect(norm(X)^2) <= G^2"
    ),
    "Prob(norm(X + Y) > 2*a) <= Prob(norm(X) > a) + Prob(norm(Y) > a)",
    "Expect(norm(X - u)^2) <= 2/mu*(Expect(f(X)) - f(u)); mu > 0; strongly_convex(f, mu); grad(f, u) == 0",
]
SLIPS = [
    "dot(x, y) <= norm(x)^2/(2*a) + a*norm(y)^2/2; a != 0",
    "norm(a*x + (1 - a)*y) <= R; a <= 1; norm(x) <= R; norm(y) <= R",
    "norm(x/norm(x)) == 1",
    "norm(x + y) < norm(x) + norm(y)",
    "norm(grad(f, x) - grad(f, y))^2 <= L*dot(grad(f, x) - grad(f, y), x - y); smooth(f, L)",
    "norm(grad(f, x)) <= G; lipschitz(f, G)",
    "f(x - eta*grad(f, x)) <= f(x); smooth(f, L); 0 < eta <= 3/L",
    "f(Sum(p[i]*x[i], (i, 1, n))) <= Sum(p[i]*f(x[i]), (i, 1, n)); convex(f); Sum(p[i], (i, 1, n)) == 1",
]


@pytest.mark.parametrize("text", [*SQUARES, *LENGTHS, *CLASSES, *SUMS, *RECURSIONS, *MEANS], ids=lambda text: text[:60])
def test_a_true_step_is_proved(text):
    assert decide_structured(claim_of(text), 60).outcome.name == "proved"


@pytest.mark.parametrize("text", SLIPS, ids=lambda text: text[:60])
def test_a_slip_has_no_deduction(text):
    assert DeductionSearch(claim_of(text), lambda: True).moves(*ROUNDS[0]) is None


def test_no_function_is_both_strongly_convex_and_lipschitz():
    claim = claim_of("f(x) <= 0; mu > 0; strongly_convex(f, mu); lipschitz(f, G)")
    assert decide_structured(claim, 60).outcome.name == "vacuous"
