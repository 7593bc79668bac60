from fractions import Fraction

import mpmath
import pytest
import sympy as sp

from benchmarks.oracle import value
from theorycheck.errors import InputError
from theorycheck.notation.inputs import Inputs
from theorycheck.notation.sympy_in import SympyReader, from_sympy
from theorycheck.notation.sympy_out import to_sympy
from theorycheck.syntax.operators import ARITY
from theorycheck.syntax.parser import parse, parse_expr

x, y, t = sp.symbols("x y t")


def agree(tree, expression, **point):
    point = {name: Fraction(v) for name, v in point.items()}
    theirs = expression.doit().subs({sp.Symbol(name): sp.Rational(v) for name, v in point.items()}).doit().evalf(20)
    return mpmath.almosteq(float(value(tree, point)), float(theirs), 1e-9)


@pytest.mark.parametrize("name", sorted(ARITY.keys() - {"O"}))
def test_each_function_keeps_its_value_in_sympy(name):
    arguments = {"kl": "x, 1/3", "binom_cdf": "2, 5, x", "acosh": "1 + x", "ncx2_cdf": "x, 2, 0"}
    default = ", ".join(["3", "2", "x"][-ARITY[name] :])
    tree = parse_expr(f"{name}({arguments.get(name, default)})")
    assert agree(tree, to_sympy(tree), x="2/5")


@pytest.mark.parametrize(
    "expression",
    [
        -2 * x / (3 * y**2) + sp.sqrt(x) - 1 / sp.sqrt(y),
        x ** sp.Rational(-3, 2) * 2**-y * sp.E**x / sp.pi,
        sp.Min(x, y, 1) + sp.Abs(-x + y) + sp.ceiling(x) + sp.LambertW(y),
        sp.digamma(x) + sp.trigamma(y) + sp.beta(x, y) + sp.harmonic(x),
        sp.cot(x) + sp.sec(x) + sp.csc(x) + sp.coth(x) + sp.sech(x) + sp.csch(x) + sp.frac(y),
        sp.EulerGamma + sp.GoldenRatio + sp.log(x, y, evaluate=False),
        sp.uppergamma(y, t) + 2 * sp.lowergamma(y, t),
        sp.Integral(x * t, (x, 0, t), (t, 1, y)),
        sp.Sum(x**t, (t, 0, 4)),
        sp.Derivative(x**3 * y**2, x, 2, y),
        sp.Subs(sp.Derivative(t**3 * x, t), t, x + 1),
    ],
    ids=str,
)
def test_an_expression_from_sympy_keeps_its_value(expression):
    assert agree(from_sympy(expression), expression, x="2/5", y="7/3", t="1/2")


@pytest.mark.parametrize(
    "text", ["Sum(x^i, (i, 0, 3))", "Integral(x*t, (t, 0, x))", "diff(x^3, x)", "diff(t^3*x, (t, 2*x))", "kl(0, x)"]
)
def test_binders_and_limits_keep_their_values_in_sympy(text):
    assert agree(parse_expr(text), to_sympy(parse_expr(text)), x="2/5")


@pytest.mark.parametrize(
    ("expression", "text"),
    [(0.1 * x, "0.1*x"), (x - 1e-30, "-1e-30 + x"), (-x / 2, "-x/2"), (sp.Float("0.1234567890123456789"),) * 2],
)
def test_a_float_is_the_decimal_that_it_shows(expression, text):
    assert from_sympy(expression) is parse(str(text))


def test_a_relation_reaches_sympy_undecided():
    assert to_sympy(parse("1 < 2")) == sp.Lt(1, 2, evaluate=False)
    assert to_sympy(parse("0 < x <= y")) == sp.And(sp.Lt(0, x), x <= y)


def test_a_conjunction_that_shares_sides_is_a_chain():
    chain = from_sympy(sp.And(x < 1, x >= y, y > 0))
    assert str(chain) in ("0 < y <= x < 1", "1 > x >= y > 0")
    with pytest.raises(InputError, match="do not form a chain"):
        from_sympy(sp.And(x < 1, y < 2))


@pytest.mark.parametrize(
    ("assumption", "hypotheses", "integers"),
    [
        ({}, [], []),
        ({"real": True}, [], []),
        ({"positive": True}, ["n > 0"], []),
        ({"nonpositive": True, "integer": True}, ["n <= 0"], ["n"]),
        ({"nonzero": True}, ["n != 0"], []),
        ({"positive": False}, ["n <= 0"], []),
        ({"even": True}, ["floor(n/2) == n/2"], ["n"]),
        ({"odd": True, "positive": True}, ["n > 0", "floor(n/2) != n/2"], ["n"]),
        ({"integer": False}, ["floor(n) != n", "n != 0"], []),
    ],
)
def test_assumptions_become_hypotheses(assumption, hypotheses, integers):
    reader = SympyReader()
    reader.expr(sp.Symbol("n", **assumption) + 1)
    assert (sorted(map(str, reader.assumptions())), reader.integers()) == (sorted(hypotheses), integers)


@pytest.mark.parametrize("assumption", ["prime", "irrational", "imaginary", "rational", "infinite", "complex"])
def test_an_assumption_that_would_be_lost_is_refused(assumption):
    reader = SympyReader()
    reader.expr(sp.Symbol("n", **{assumption: True}))
    with pytest.raises(InputError, match="cannot be stated"):
        reader.assumptions()


def test_symbols_keep_apart_from_constants_and_from_each_other():
    assert from_sympy(sp.Symbol("E") + sp.Symbol("pi") + sp.Symbol(r"\alpha_{1}")).free == {"E_", "pi_", "alpha_1"}
    index = sp.Dummy("x")
    assert value(from_sympy(sp.Sum(index * x, (index, 1, 3))), {"x": Fraction(10)}) == 60
    with pytest.raises(InputError, match="both called x"):
        from_sympy(x + sp.Symbol("x", positive=True))


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (sp.true, "that is no proof"),
        (sp.Symbol("A", commutative=False) * x, "does not commute"),
        (sp.Sum(2**t, (t, sp.oo, 0)), "backwards"),
        (sp.I * x, "nothing for sympy's I"),
        (sp.Function("exp")(x), "nothing for"),
        (sp.LambertW(x, -1), "nothing for"),
        (sp.Integral(x, x), "both ends"),
        (x + sp.oo, "oo can only be"),
        (sp.Or(x < 0, x > 1), "not a relation"),
    ],
    ids=str,
)
def test_what_has_no_meaning_here_is_refused(formula, reason):
    with pytest.raises(InputError, match=reason):
        from_sympy(formula)


@pytest.mark.parametrize("end", [-3, -1, 0, 1, 4])
def test_a_sum_with_its_ends_in_any_order_keeps_its_value_both_ways(end):
    theirs, ours = sp.Sum(t**2 + 1, (t, 1, x)), parse_expr("Sum(t^2 + 1, (t, 1, x))")
    assert agree(from_sympy(theirs), theirs, x=end) and agree(ours, to_sympy(ours), x=end)


def test_a_sum_that_sympy_knows_to_run_forwards_stays_one_sum():
    n = sp.Symbol("n", integer=True, nonnegative=True)
    assert from_sympy(sp.Sum(t, (t, 1, n))) is parse("Sum(t, (t, 1, n))")


@pytest.mark.parametrize("number", [0.9999999999999999, 1.0000000000000002, 0.1 + 0.2, 1 / 3, 2.5e-300])
def test_a_float_keeps_all_its_digits(number):
    assert from_sympy(sp.Float(number)) is parse(repr(number))


@pytest.mark.parametrize(("k", "expected"), [(-1, 0), (1, (2 / 3) ** 0.5), (3, 1)])
def test_a_binomial_tail_between_whole_counts_keeps_its_value(k, expected):
    assert float(to_sympy(f"binom_cdf({k}, 5/2, 1/3)").evalf()) == pytest.approx(expected)


def test_text_goes_to_sympy_too():
    assert to_sympy("1/E") == sp.exp(-1)


@pytest.mark.parametrize("formula", [None, "x + O(x^2)", "x <~ 1"])
def test_what_has_no_meaning_in_sympy_is_refused(formula):
    with pytest.raises(InputError):
        to_sympy(formula)


def test_sequences_products_and_unknown_functions_go_in_and_out():
    n, i = sp.Symbol("n", integer=True, positive=True), sp.Symbol("i", integer=True)
    a, f = sp.IndexedBase("a"), sp.Function("f")
    claim = Inputs().any_claim(sp.Le(sp.Product(a[i], (i, 1, n)), f(n)), "All(a[i] <= 1, (i, 1, n))")
    assert str(claim) == "Product(a[i], (i, 1, n)) <= f(n)  given  n > 0, All(a[i] <= 1, (i, 1, n)), integer n"
    assert to_sympy(claim.statement, {"n": n}).subs(n, 2).doit() == sp.Le(a[1] * a[2], f(2))


def test_limit_keeps_its_side():
    limit = sp.Limit(1 / sp.Symbol("t"), sp.Symbol("t"), 0, "-")
    assert str(from_sympy(limit)) == "Limit(1/t, (t, 0-))"
    assert to_sympy(from_sympy(limit)).doit() == -sp.oo


def test_what_would_change_its_meaning_in_sympy_is_refused():
    with pytest.raises(InputError, match="assumptions on"):
        from_sympy(sp.IndexedBase("a", positive=True)[1])
    with pytest.raises(InputError, match="nothing that means"):
        to_sympy(Inputs().any_claim("Expect(X) > 0", random="X").statement)
