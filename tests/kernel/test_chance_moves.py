"""The moves on conditioning, independence, laws and integrals: uses that hold, and a forgery for each condition."""

import mpmath
import pytest
import sympy

from tests.kernel.test_moves import check, claim_of
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.moves.laws import LAWS
from theorycheck.search.models.finding import EFFORTS, ModelSearch

ALL = "(i, 1, n)"
MUTUAL, ALIKE = f"independent(X[i], {ALL})", f"iid(X[i], {ALL})"
PAIRWISE = "independent(X, Y); independent(X, Z); independent(Y, Z)"
SIGN = "law(X, Rademacher())"
SIGNS = f"All(law(X[i], Rademacher()), {ALL})"
PAST = "X[i], (i, 1, n)"
TAIL = "Integral(1*Prob(X > t), (t, 0, 1))"
CAKE = "Expect(Integral(1, (i, 0, max(min(X, 1), 0))))"
ORDERED = "0 <= 1; 1 >= 0"


def equal(left, right, *given):
    return ";".join((f"{left} == {right}", *given))


def tower(inner, outer, *given):
    nested = f"Expect(Expect(Y, {inner}), {outer})"
    return equal(nested, f"Expect(Y, {outer})", *given), ("tower", nested)


def product(first, second, hypothesis, *given):
    mean, form = f"Expect({first}*{second})", f"Expect({first})*Expect({second})"
    moves = ("separate", hypothesis, f"independent([{first}], [{second}])"), ("factorise", mean)
    return equal(mean, form, hypothesis, *given), *moves


def relabel(hypothesis, first, second, old, new, *given):
    means = f"Expect({first})", f"Expect({second})"
    return equal(*means, hypothesis, *given), ("relabel", hypothesis, means[0], old, new)


def toss(body, up, down, *given):
    text = equal(f"Expect({body})", f"1/2*Expect({up}) + 1/2*Expect({down})", SIGN, *given)
    return text, ("toss", SIGN, f"Expect({body})", ["Y"])


def reflect(body, other, *given, laws=SIGNS, others=()):
    text = equal(f"Expect({body})", f"Expect({other})", laws, *given)
    return text, ("reflect", laws, f"Expect({body})", list(others))


def long_product(*given):
    mean = f"Expect(Product(X[i], {ALL}))"
    return equal(mean, f"Product(Expect(X[i]), {ALL})", *given), ("factorise", mean)


def in_one_case(row):
    """The same moves within a case on a random formula."""
    text, *moves = row
    goal = text.split(";")[0]
    return text, ("cases", "N > 0", goal, moves, moves)


SOUND = [
    tower("X, Z", "Z"),
    tower(PAST, "X[k]", "1 <= k <= n"),
    tower(PAST, f"Sum(exp(X[i]), {ALL})"),
    product("X", "exp(Y)", "independent(X, Y, Z)"),
    product("X[k]", "X[m]", MUTUAL, "1 <= k <= n", "1 <= m <= n", "k != m"),
    long_product(MUTUAL),
    (
        equal("Expect(Y, X, Z)", "Expect(Y, X)", "independent([Y, X], [Z])"),
        ("ignore", "Expect(Y, X, Z)", "Expect(Y, X)"),
    ),
    relabel("iid(X, Y)", "X*exp(Y)", "Y*exp(X)", ["X", "Y"], ["Y", "X"]),
    relabel("iid(X, Y)", "abs(X - Expect(X))", "abs(Y - Expect(X))", ["X"], ["Y"]),
    toss("X*Y", "1*Y", "(-1)*Y", "independent([X], [Y])"),
    reflect(f"exp(Sum(X[i], {ALL}))", f"exp(Sum(-X[i], {ALL}))", MUTUAL),
    ("X > 0; law(X, Exponential(r))", ("support", "law(X, Exponential(r))")),
    ("Expect(X) == r; law(X, Poisson(r))", ("tabled", "law(X, Poisson(r))", "Expect(X)", "0")),
    (equal(TAIL, CAKE, ORDERED, f"{CAKE} >= 0"), ("layers", TAIL, "s", [])),
    (
        "Expect(exp(Z)*X) == Expect(exp(Z)*X); X >= 0; Expect(exp(Z)*Expect(X, Z)) <= 1",
        ("weighted", "exp(Z)", "Expect(X, Z)"),
    ),
]

# Each of these has a finite countermodel.
FALSE = [
    tower("X", "Z"),
    tower(PAST, "X[k]", "1 <= k"),
    tower(PAST, "X[k]", "k <= n"),
    tower(PAST, "Sum(X[i], (i, 1, n + 1))"),
    tower("X + Z", "Z"),
    product("X", "exp(X + Y)", "independent(X, Y)"),
    product("X", "Z", "independent(X, Y)"),
    product("X", "Y", "independent([X, Y], Z)"),
    product("X[k]", "X[m]", MUTUAL, "1 <= k <= n", "1 <= m <= n"),
    product("X[k]", "X[m]", MUTUAL, "1 <= k <= n", "k != m"),
    product("X[k]", f"Sum(X[i], {ALL})", MUTUAL, "1 <= k <= n"),
    long_product(),
    (
        equal("Expect(X*Y, Z)", "Expect(X)*Expect(Y, Z)", "independent([X], [Y])"),
        ("factorise", "Expect(X*Y, Z)"),
    ),
    (equal("Expect(Y, X, Z)", "Expect(Y, X)", "independent([Y], [Z])"), ("ignore", "Expect(Y, X, Z)", "Expect(Y, X)")),
    relabel("independent(X, Y)", "X", "Y", ["X"], ["Y"]),
    relabel("iid(X, Y)", "X*Y", "Y*Y", ["X"], ["Y"]),
    relabel("iid(X, Y)", "X*Y", "Y*Y", ["X", "Y"], ["Y", "Y"]),
    relabel("iid(X, Y)", "X*Z", "Y*Z", ["X"], ["Y"]),
    relabel("iid(X, Y)", "X*Expect(X*Z)", "Y*Expect(Y*Z)", ["X"], ["Y"]),
    relabel(ALIKE, "X[k]", "X[m]", ["X[k]"], ["X[m]"], "1 <= k <= n"),
    toss("X*Y", "1*Y", "(-1)*Y"),
    toss("X*Z", "1*Z", "(-1)*Z", "independent([X], [Y])"),
    reflect("X[1]*Y", "-X[1]*Y", MUTUAL, "1 <= n"),
    reflect("X[1]*Y", "-X[1]*Y", MUTUAL, "1 <= n", others=["Y"]),
    reflect("X[0]", "-X[0]", MUTUAL),
    reflect("X[1]", "-X[1]", MUTUAL, "1 <= n", laws=f"All(law(X[i], Bernoulli(p)), {ALL})"),
]

REFUSED = [
    product("(X*Y)", "Z", "independent(X, Z)", PAIRWISE),
    long_product(f"All(All(independent(X[i], X[j]), (j, 1, i - 1)), {ALL})"),
    (f"0 == 0; {MUTUAL}; 1 <= 1 <= n", ("separate", MUTUAL, f"independent(X[1], {ALL})")),
    (f"0 == 0; {MUTUAL}; 1 <= N <= n; N != 1; 1 <= 1 <= n", ("separate", MUTUAL, "independent(X[N], X[1])")),
    ("0 == 0; independent(X, Y)", ("separate", "independent(X, Y)", "independent(log(X), Y)")),
    ("0 == 0", ("separate", "independent(X, Y)", "independent(X, Y)")),
    # No mean is used that is not known to exist.
    ("0 == 0", ("tower", "Expect(Expect(X, Z))")),
    ("0 == 0; independent([X], [Y]); Expect(X) == 1", ("factorise", "Expect(X*Y)")),
    ("0 == 0; independent([X], [Y])", ("ignore", "Expect(X, Y)", "Expect(X)")),
    ("0 == 0; iid(X, Y)", ("relabel", "iid(X, Y)", "Expect(X)", ["X"], ["Y"])),
    (f"0 == 0; {SIGN}; independent([X], [Y])", ("toss", SIGN, "Expect(X*Y)", ["Y"])),
    ("0 == 0; Expect(exp(Z)*Expect(X, Z)) <= 1", ("weighted", "exp(Z)", "Expect(X, Z)")),
    ("0 == 0; X >= 0; Expect(exp(Y)*Expect(X, Z)) <= 1", ("weighted", "exp(Y)", "Expect(X, Z)")),
    ("0 == 0; law(X, Exponential(r))", ("tabled", "law(X, Exponential(r))", "Expect(exp(t*X))", "t")),
    ("0 == 0; law(X, Normal(0, 1))", ("integrate", "law(X, Normal(0, 1))", "Expect(exp(X^2))")),
    ("0 == 0; law(X, Poisson(r))", ("tabled", "law(X, Poisson(r))", "Expect(exp(Y*X))", "Y")),
    ("0 == 0; law(X, Poisson(r))", ("tabled", "law(X, Poisson(r))", "Expect(X, X)", "0")),
    ("0 == 0; law(X, Binomial(n, p)); Expect(X*Y) == 1", ("integrate", "law(X, Binomial(n, p))", "Expect(X*Y)")),
    ("X > 0", ("support", "law(X, Exponential(r))")),
    (f"0 == 0; {ORDERED}", ("layers", TAIL, "s", [])),
    (f"0 == 0; {ORDERED}; Integral(c*Prob(X > t), (t, 0, 1)) > 0", ("layers", TAIL.replace("1*", "c*"), "s", [])),
    (f"0 == 0; {ORDERED}; {TAIL} > 0; s > 0", ("layers", TAIL, "s", [])),
    (f"0 == 0; 1 >= 0; {TAIL.replace('0, 1', 'a, b')} > 0", ("layers", TAIL.replace("0, 1", "a, b"), "s", [])),
    (f"0 == 0; {ORDERED}; {TAIL} > 0", ("integrands", f"{TAIL} == {TAIL.replace('X', 'Y')}", "s", [])),
    (f"0 == 0; {ORDERED}; {TAIL} > 0", ("integrands", f"{TAIL} == {TAIL.replace('0, 1', '0, 2')}", "s", [])),
    *map(in_one_case, SOUND),
]


def name(row):
    return row[0][:60]


@pytest.mark.parametrize("row", SOUND, ids=name)
def test_moves_show_a_true_claim(row):
    check(*row)


@pytest.mark.parametrize("row", [*FALSE, *REFUSED], ids=name)
def test_a_forgery_is_rejected(row):
    with pytest.raises(Rejected):
        check(*row)


@pytest.mark.parametrize("row", FALSE, ids=name)
def test_a_countermodel_of_each_forged_claim_is_found(row):
    assert any(map(ModelSearch(claim_of(row[0]), lambda: True).refutation, EFFORTS))


def value(text, names):
    """A formula of the table, by sympy's parser and mpmath."""

    def distribution(law):
        return lambda k, *parameters: sum(MASSES[law](j, *parameters) for j in range(int(k) + 1))

    tree = sympy.sympify(
        text.replace("ceil", "ceiling"), locals={"Ind": sympy.Function("Ind"), "max": sympy.Max, "min": sympy.Min}
    )
    own = {
        "Ind": int,
        "Phi": mpmath.ncdf,
        "binom_cdf": distribution("Binomial"),
        "poisson_cdf": distribution("Poisson"),
    }
    return sympy.lambdify(list(names), tree, [own, "mpmath"])


MASSES = {
    "Binomial": lambda k, n, p: mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k),
    "Poisson": lambda k, mu, _=None: mpmath.exp(-mu) * mu**k / mpmath.factorial(k),
}
DENSITIES = {
    "Exponential": (lambda x, a, _: a * mpmath.exp(-a * x), lambda *_: (0, mpmath.inf)),
    "Uniform": (lambda _, a, b: 1 / (b - a), lambda a, b: (a, b)),
    "Normal": (lambda x, a, b: mpmath.npdf(x, a, mpmath.sqrt(b)), lambda *_: (-mpmath.inf, mpmath.inf)),
}
PARAMETERS = {
    "Binomial": (5, 0.3),
    "Poisson": (1.7, 0),
    "Exponential": (3.5, 0),
    "Uniform": (-0.5, 1.25),
    "Normal": (0.4, 1.6),
}


@pytest.mark.parametrize("law", PARAMETERS)
def test_each_tabled_mean_is_the_average_under_the_law(law):
    a, b = PARAMETERS[law]
    weight = LAWS[law].average.partition("(")[2].rpartition(", (x")[0]
    own = value(weight, "hxab")
    assert float(own(1, 1, a, b)) == pytest.approx(float((MASSES.get(law) or DENSITIES[law][0])(1, a, b)))
    for body, mean in LAWS[law].means:
        h, wanted = value(body, "xt"), value(mean, "abt")
        for t in (-1, 0.6, 2):
            if law in MASSES:
                found = sum(h(k, t) * MASSES[law](k, a, b) for k in range(80))
            else:
                density, (low, high) = DENSITIES[law][0], DENSITIES[law][1](a, b)
                cuts = [low, min(max(t, low), high), high]
                found = mpmath.quad(lambda x, h=h, t=t, density=density: h(x, t) * density(x, a, b), cuts)
            assert float(found) == pytest.approx(float(wanted(a, b, t)), abs=1e-9)
