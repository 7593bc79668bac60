import math

import pytest
from mpmath import log

from theorycheck.errors import InputError


def flags(comparison):
    return [row.flag for row in comparison.rows]


def test_each_flag_of_an_upper_bound(compared):
    result = compared("over = { b = [0.9, 1, 2, 2.1, 5, 6] }", "truth = 1", "bound = '<= b'", "trivial = 5")
    assert flags(result) == ["violated", "tight", "tight", "loose", "vacuous", "vacuous"]
    assert not result.as_claimed


def test_each_flag_of_a_lower_bound(compared):
    result = compared("over = { b = [1.1, 0.5, 0.4, 0, -1] }", "truth = 1", r"bound = '\ge b'", "trivial = 0")
    assert flags(result) == ["violated", "tight", "loose", "vacuous", "vacuous"]
    assert [row.ratio for row in result.rows[1:]] == [2, 2.5, None, None]


def test_a_plain_formula_has_no_error(compared):
    (row,) = compared("truth = '5.998'", "bound = '<= 2*pi'").rows
    assert row.error == row.bound_error == 0


def test_rounding_is_no_violation(compared):
    assert flags(compared("over = { x = [1, 2] }", "truth = 'sin(x)^2 + cos(x)^2'", "bound = '<= 1'")) == ["tight"] * 2


def test_a_chain_shares_out_the_ratio_even_below_the_least_double(compared):
    result = compared(
        "over = { n = [100000] }",
        "truth = 'binom_cdf(n/4, n, 1/2)'",
        "steps = [{ id = 'chernoff', is = '<= exp(-n*kl(1/4, 1/2))' }, { id = 'pinsker', is = '<= exp(-n/8)' }]",
        "trivial = '1/2'",
        "exponential = true",
    )
    (row,), divergence = result.rows, math.log(0.5) / 4 + 3 * math.log(1.5) / 4
    assert float(log(row.steps[1].factor)) == pytest.approx(1e5 * (divergence - 1 / 8))
    assert float(row.steps[0].factor * row.steps[1].factor / row.ratio) == pytest.approx(1)
    assert float(row.exponent_ratio) == pytest.approx(8 * divergence, rel=1e-3)
    assert result.costliest.id == "pinsker" and result.onsets[0].first == math.ceil(8 * math.log(2))


@pytest.mark.parametrize(
    "link",
    ["<=2*pi", "< 2*pi", "≤ 2*pi", "⩽2*pi", r"\le 2*pi", r"\leqslant 2\pi", r"<= $2\pi$", r"$\leq 2\pi$", r"\lt 2\pi"],
)
def test_a_sign_and_its_formula_may_each_be_in_any_notation(compared, link):
    (row,) = compared("truth = 6", "steps = [{ is = '= 3 + 3' }, { is = '== 2*3' }]", f"bound = '{link}'").rows
    assert float(row.ratio) == pytest.approx(math.pi / 3)


@pytest.mark.parametrize("link", ["<~ 7", "!= 7", r"\lesssim 7", "<= 7 <= 8", "7", "<> 7"])
def test_a_link_that_is_no_plain_bound_is_refused(compared, link):
    with pytest.raises(InputError):
        compared("truth = 6", f"bound = '{link}'")


def test_a_false_step_shows_although_the_bound_holds(compared):
    (row,) = compared("truth = 2", "steps = [{ is = '<= 1' }]", "bound = '<= 3'").rows
    assert row.flag == "tight" and [(loss.factor, loss.fails) for loss in row.steps] == [(0.5, True), (3, False)]


def test_hypotheses_prune_the_grid_and_delay_the_onset(compared):
    lines = "over = { n = [10, 100] }", "let = { k = 'floor(n/7)' }", "truth = 0", "bound = '<= 1/k'", "trivial = 1"
    result = compared(*lines, "given = ['k >= 5']")
    assert [row.parameters for row in result.rows] == [{"n": 100, "k": 14}] and result.onsets[0].first == 35


def test_a_variable_is_set_at_its_best_or_worst(compared):
    (best,) = compared("best = { t = [0.001, 1000] }", "truth = 1", "bound = '<= t + 9/t'").rows
    (worst,) = compared("worst = { p = [0, 1] }", "truth = 'p^2*(1 - p)'", "bound = '<= 1/4'").rows
    assert float(best.bound) == pytest.approx(6, rel=1e-4) and worst.parameters["p"] == pytest.approx(2 / 3, abs=0.002)


@pytest.mark.parametrize(("sign", "constant"), [("<=", 0.834), (">=", 0.5)])
def test_a_fitted_constant_is_the_best_that_holds_on_the_grid(compared, sign, constant):
    result = compared("over = { n = [1, 5] }", "truth = '1 + 1/(n + 1)'", f"bound = '{sign} 1 + c/n'", "fit = 'c'")
    assert result.fitted == {"c": pytest.approx(constant)} and not result.violations


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["truth = 1"], ":2: 'bound' is missing"),
        (["truth = 1", "bound = '2'"], ":4: .* relation sign"),
        (["truht = 1"], ":3: .* did you mean 'truth'"),
        (["truth = 'y'", "bound = '<= 1'"], ":3: undeclared symbol 'y'"),
        (["truth = 1", "bound = '<= 2'", "steps = [{ is = '>= 1' }]"], "one way"),
        (["truth = 'log(x)'", "bound = '<= x'", "over = { x = [1, 0] }"], ":3: log.x. has no value at x = 0"),
        (["truth = 'excess_risk(9, 3)'", "bound = '<= 1'"], "needs the key 'model'"),
        (["truth = 'radius_above(9, 5/2, 0.1)'", "bound = '<= 1'"], ":3: .* k must be a whole number"),
        (["truth = 'bayes_risk'", "bound = '<= 1'", "model = { name = 'logistic' }"], "needs d"),
        (["truth = 1", "bound = '<= 2'", "expect = 'too-fast'"], ":5: .* with `fit`"),
        (
            [
                "model = { name = 'constant', eta = 1 }",
                "truth = 'margin_integral(simulated_excess_risk(9, 1))'",
                "bound = '<= 1'",
            ],
            "cannot be an argument",
        ),
        (["truth = 1", "bound = '<= exp(c)'", "fit = 'c'"], r"a \+ b\*c"),
        (["truth = 1", "bound = '<= 2'", "over = { n = [] }"], "from 1 to"),
        (["truth = 1", "bound = '<= 2'", "over = { n = [1] }", "given = 'n > 1'"], "no point"),
    ],
)
def test_a_mistake_is_reported_at_its_line(compared, lines, message):
    with pytest.raises(InputError, match=message):
        compared(*lines)
