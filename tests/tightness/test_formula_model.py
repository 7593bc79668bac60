"""k-NN on a distribution that a bound's table gives by formulas, against closed forms."""

import json
import math

import numpy as np
import pytest
from flint import fmpq

from theorycheck import evaluate
from theorycheck.cli import main
from theorycheck.errors import InputError
from theorycheck.knn.confidence import Trials
from theorycheck.syntax.operators import LAWS
from theorycheck.syntax.structured import StructuredParser
from theorycheck.tightness.arrays import Arrays, Shape, Terms, fixed
from theorycheck.tightness.laws import Law
from theorycheck.tightness.spans import Span

LINE = "d = 1, x = 'Uniform(0, 1)'"
RISK, SQUARES = "truth = 'simulated_excess_risk(5, 1)'", "truth = 'simulated_squared_error(5, 1)'"


def model(keys):
    return f"model = {{ name = 'formula', {keys} }}"


def at(text, *points, **numbers):
    rows = np.array(points, float)
    point = {name: fmpq(number) for name, number in numbers.items()}
    arrays = Arrays({"x": Terms(Shape((1,), rows.shape[1:]), Span.of(rows.T))})
    return arrays.of(fixed(StructuredParser(text).tree(), point)).lo


MOMENTS = {
    "Rademacher": ((), 0, 1),
    "Bernoulli": ((0.25,), 0.25, 3 / 16),
    "Binomial": ((10, 0.3), 3, 2.1),
    "Poisson": ((4,), 4, 4),
    "Exponential": ((4,), 1 / 4, 1 / 16),
    "Uniform": ((1, 4), 2.5, 0.75),
    "Normal": ((1, 9), 1, 9),
}


@pytest.mark.parametrize("name", LAWS)
def test_each_named_law_is_drawn_with_the_parameters_of_the_notation(name):
    parameters, mean, variance = MOMENTS[name]
    law = Law(name, parameters)
    draws = law.draw(np.random.default_rng(0), (1000, 200))
    assert draws.mean() == pytest.approx(mean, abs=0.01 * math.sqrt(variance))
    assert (draws.var(), law.moments.variance) == (pytest.approx(variance, rel=0.03), pytest.approx(variance))
    assert law.support[0] <= draws.min() and draws.max() <= law.support[1]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name}(x[1])" for name in ("exp", "log", "sqrt", "abs", "floor", "ceil", "erf", "erfc", "Phi", "phi")),
        *(f"{inverse}{name}(x[1])" for inverse in ("", "a") for name in ("sin", "cos", "tan", "sinh", "tanh")),
        "cosh(x[1])",
        "acosh(1 + x[1])",
        "min(x[1], 1/4) - max(x[1], 1/4)/x[1]^pi + zeta(3)*(-x[1])^3",
    ],
)
def test_a_function_on_arrays_agrees_with_its_enclosure(text):
    exact = evaluate(text.replace("x[1]", "(3/8)"), digits=20)
    assert at(text, [3 / 8])[0] == pytest.approx(float(exact.value), rel=1e-13)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sum(i*x[i], (i, 1, d))", 20),
        ("Product(x[i], (i, 2, d)) + Sum(x[i], (i, 1, 0)) + Product(x[i], (i, 1, 0))", 13),
        ("Max(x[i], (i, 1, d)) - Min(x[i], (i, 1, d))", 2),
        ("Sum(Sum(x[i]*x[j], (j, 1, i - 1)), (i, 1, d))", 26),
        ("Ind(All(x[i] > 2, (i, 1, d))) + 2*Ind(Any(x[i] == 3, (i, 1, d))) + 4*Ind(not x[1] < 2 <= x[2])", 6),
        ("Ind(x[1] != 2 or x[2] >= 3) + Ind(x[1] > 0) - Ind(All(x[i] < 0, (i, 1, 0)))", 1),
        ("x[floor((9*d)^(1/3))]", 4),
        ("1/(1 + exp(1000*x[1]))", 0),
    ],
)
def test_ranges_and_conditions_have_their_values(text, expected):
    assert at(text, [2, 3, 4], d=3).tolist() == [expected]


@pytest.mark.parametrize("text", ["1/x[1]", "x[1]^(-1)", "Ind(log(x[1]) > 0)", "sqrt(x[1] - 1)^0", "min(1, 1/x[1])"])
def test_a_part_without_a_value_leaves_the_whole_without_one(text):
    assert np.isnan(at(text, [0], [2])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("keys", "truth", "expected"),
    [
        # One training point says nothing of another label: the risk is 1/2, and the Bayes risk is 1/4.
        ("d = 2, x = 'Uniform(0, 1)', eta = 'x[1]'", "simulated_excess_risk(1, 1)", 1 / 4),
        ("d = 3, x = 'Normal(0, 4)', eta = 'Phi(x[d]/2)'", "simulated_excess_risk(1, 1)", 1 / 4),
        ("d = 2, x = 'Exponential(1)', eta = 0.2", "simulated_excess_risk(30, 3)", 0.6 * (3 * 0.04 * 0.8 + 0.008)),
        # The rule's threshold is halfway between the points on each side of 1/2, if there are any.
        (f"{LINE}, eta = 'Ind(x[1] > 1/2)'", "simulated_excess_risk(30, 1)", 1 / 62),
        # Every atom is seen, and tied distances are broken at random.
        ("x = ['Bernoulli(1/2)', 'Rademacher()'], eta = '(1 + 2*x[1])/4'", "simulated_excess_risk(60, 1)", 1 / 8),
        (f"{LINE}, mean = 7, noise = '\\mathcal{{N}}(0, 4d)'", "simulated_squared_error(9, 3)", 4 / 3),
        (f"{LINE}, mean = 'x[1]'", "simulated_squared_error(10, 1)", 17 / (2 * 11 * 12 * 13)),
        (f"{LINE}, mean = 'x[1]', noise = 'Exponential(2)'", "simulated_squared_error(4, 4)", 5 / 48 + 1 / 16),
        (
            "x = ['Normal(0, 9)', 'Poisson(2)'], mean = 'Sum(x[i], (i, 1, d))', noise = 'Uniform(-3, 3)'",
            "simulated_squared_error(5, 5)",
            11 * 6 / 5 + 3 / 5,
        ),
        (f"{LINE}, eta = '\\frac{{x_1}}{{2}}'", "simulated_pointwise_error(1, 1)", 1 / 4),
    ],
)
def test_a_simulation_agrees_with_its_closed_form(compared, keys, truth, expected):
    (row,) = compared(model(keys), "x = [0]", f"truth = '{truth}'", "bound = '<= 100'").rows
    assert 0 < row.error < expected / 10 and abs(row.truth - expected) < 4 * row.error


def test_a_model_moves_with_the_grid_and_errors_pass_through_formulas(compared):
    lines = model("d = 'd', x = 'Normal(0, s)', mean = 'Sum(x[i], (i, 1, d))'"), "over = { d = [1, 3] }"
    lines += "let = { s = '1/d' }", "bound = '<= 100'", "trials = 100"
    plain = compared(*lines, "truth = 'simulated_squared_error(4, 4)'").rows
    scaled = compared(*lines, "truth = '1 + 3*simulated_squared_error(4, 4)'").rows
    assert all(abs(row.truth - 5 / 4) < 4 * row.error for row in plain)
    assert [float(row.error) for row in scaled] == pytest.approx([3 * float(row.error) for row in plain])


@pytest.mark.parametrize("sign", ["<=", ">="])
def test_rounding_does_not_violate_a_squared_error_that_never_varies(compared, sign):
    lines = model(f"{LINE}, mean = 0.1, noise = 'Normal(0, 1)'"), "over = { k = [3, 7, 10] }", "trials = 5"
    result = compared(*lines, "truth = 'simulated_squared_error(10, k)'", f"bound = '{sign} 1/k'")
    assert {(row.flag, row.in_doubt) for row in result.rows} == {("tight", False)}


@pytest.mark.parametrize(
    ("law", "mean", "bound", "flag"),
    [
        ("Uniform(0, 1)", "x[1]", "<= 1/10", "violated"),
        ("Uniform(0, 1)", "x[1]", ">= 1/3", "violated"),
        ("Normal(0, 1)", "x[1]", "<= 1", "violated"),
        ("Normal(0, 1)", "Ind(x[1] > 0) + sin(x[1])/9", ">= 1", "violated"),
        ("Normal(0, 1)", "x[1]", "<= 2", "tight"),
    ],
)
def test_a_squared_error_is_judged_from_each_side_that_has_a_limit(compared, law, mean, bound, flag):
    lines = model(f"d = 1, x = '{law}', mean = '{mean}'"), "truth = 'simulated_squared_error(1, 1)'"
    assert [row.flag for row in compared(*lines, f"bound = '{bound}'").rows] == [flag]


@pytest.mark.parametrize("law", ["Bernoulli(1e-9)", "Poisson(1e-9)"])
def test_a_rare_huge_error_that_no_trial_sees_does_not_violate_a_true_lower_bound(compared, monkeypatch, law):
    monkeypatch.setattr("theorycheck.tightness.comparison._FURTHER_LOOKS", ((1, -2.0),))
    lines = model(f"d = 1, x = '{law}', mean = '1e5*x[1]'"), "truth = 'simulated_squared_error(1, 1)'"
    (row,) = compared(*lines, "bound = '>= 19'").rows
    assert (row.truth, row.flag, row.in_doubt) == (0, "loose", True)


@pytest.mark.parametrize("count", [2, 40])
def test_the_lower_limit_holds_for_outcomes_without_a_variance(count):
    rng = np.random.default_rng(0)
    limits = [Trials(1 + rng.pareto(1.5, count), 1, math.inf).limits(0.1) for _ in range(200)]
    assert sum(low > 3 for low, _ in limits) <= 10 and {high for _, high in limits} == {math.inf}
    assert np.median([low for low, _ in limits]) > 1


def test_a_wrong_rate_for_a_bounded_mean_is_found(compared):
    lines = model(f"{LINE}, mean = 'x[1]/10', noise = 'Normal(0, 1)'"), "over = { n = [4, 16, 64] }", "fit = 'c'"
    lines += ("truth = 'simulated_squared_error(n, sqrt(n))'",)
    rates = [compared(*lines, f"bound = '<= c/{rate}'").rate.verdict for rate in ("n", "sqrt(n)")]
    assert rates == ["too-fast", "fits"]


def test_a_seed_gives_the_same_numbers_on_any_workers(tmp_path, capsys):
    def run(*options):
        assert main(["tightness", str(tmp_path / "p.toml"), "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)["bounds"]

    keys = f"{LINE}, eta = 'x[1]'"
    table = f"{model(keys)}\n{RISK}\ntrials = 20\nbound = '<= 1'\n"
    (tmp_path / "p.toml").write_text(f"theorycheck = 1\n[bound.a]\n{table}[bound.b]\n{table}")
    alone = run("--jobs", "1")
    assert alone == run("--jobs", "2") != run("--seed", "1")
    assert [bound["method"] for bound in alone] == ["simulate"] * 2
    options = {"n_workers": 1, "processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with pytest.importorskip("distributed").LocalCluster(**options) as cluster:
        assert run("--scheduler", cluster.scheduler_address) == alone


@pytest.mark.parametrize(
    ("keys", "truth", "message"),
    [
        (f"{LINE}, eta = '2*x[1]'", RISK, r":3: eta must lie between 0 and 1, but is 1\.\d+ at x = \(0\.\d+\)"),
        ("d = 9, x = 'Normal(0, 1)', eta = 'sqrt(x[1])/9'", RISK, r":3: eta has no value at x = \(-.*, \.\.\.\)"),
        ("d = 1, x = 'Bernoulli(1/2)', mean = '1/x[1]'", SQUARES, r":3: mean has no value at x = \(0\)"),
        (f"{LINE}, mean = 'exp(1000*x[1])'", SQUARES, ":3: mean must be at most"),
        (f"{LINE}, eta = 'x[2]'", RISK, r":3: x\[2\] is out of range: the index runs from 1 to 1"),
        (f"{LINE}, eta = 'Sum(x[i], (i, 0, d))'", RISK, r":3: x\[0\] is out of range"),
        (f"{LINE}, eta = 'x[1/2]'", RISK, ":3: .* a whole number"),
        (f"{LINE}, eta = 'x[1, 1]'", RISK, ":3: .* is no term of x"),
        (f"{LINE}, eta = 'x'", RISK, ":3: write the point by its coordinates"),
        (f"{LINE}, eta = 'y[1]'", RISK, ":3: undeclared symbol 'y'"),
        (f"{LINE}, eta = 'x[1] > 0'", RISK, ":3: expected a number.*Ind"),
        (f"{LINE}, eta = 'Uniform(0, 1)'", RISK, ":3: expected a number"),
        (f"{LINE}, eta = ['x[1]']", RISK, ":3: expected a number"),
        (f"{LINE}, eta = 'zeta(x[1])'", RISK, ":3: zeta .* cannot be simulated"),
        (f"{LINE}, eta = 'Expect(x[1])'", RISK, ":3: Expect .* cannot be simulated"),
        (f"{LINE}, eta = 'Sum(x[1], (i, 1, 10^9))'", RISK, ":3: .* limited to 4,000,000 terms"),
        (f"{LINE}, eta = 'Sum(x[1]/2^i, (i, 1, oo))'", RISK, ":3: oo"),
        (f"{LINE}, eta = 'Max(x[i], (i, 1, 0))'", RISK, ":3: .* its range is empty"),
        (f"{LINE}, eta = 'x[1]*log(0)'", RISK, r":3: log\(0\) has no value"),
        (f"{LINE}, eta = '__import__(\"os\")'", RISK, ":3: "),
        (f"{LINE}, eta = 'radius_above(9, 2, 1/2)'", RISK, ":3: a model cannot depend on a measurement"),
        ("d = 1, x = 'Cauchy(0, 1)', eta = 1", RISK, ":3: unknown law 'Cauchy'.*Uniform"),
        ("d = 1, x = 'uniform(0, 1)', eta = 1", RISK, ":3: .*did you mean 'Uniform'"),
        ("d = 1, x = 'Uniform', eta = 1", RISK, ":3: .*Uniform"),
        ("d = 1, x = '\\frac12', eta = 1", RISK, ":3: expected a law"),
        ("d = 1, x = 'Uniform(0, 1)) or law(x, Normal(0, 1)', eta = 1", RISK, ":3: expected a law"),
        ("d = 2, x = 'Uniform(0, 1), Normal(0, 1)', eta = 1", RISK, ":3: expected a law"),
        ("d = 1, x = 'Uniform(1)', eta = 1", RISK, ":3: .*Uniform"),
        ("d = 1, x = 'Uniform(0, 1) + 1', eta = 1", RISK, ":3: .*law"),
        ("d = 1, x = 'Uniform(1, 0)', eta = 1", RISK, ":3: .* needs a < b"),
        ("d = 1, x = 'Binomial(1/2, 1/2)', eta = 1", RISK, ":3: .* needs a whole n"),
        (f"{LINE}, mean = 1, noise = 'Normal(0, -1)'", SQUARES, ":3: .* needs variance > 0"),
        (f"{LINE}, mean = 1, noise = 'Normal(0, x[1])'", SQUARES, ":3: .* do not depend on x"),
        (f"{LINE}, mean = 1, noise = 'Uniform(0, 1e200)'", SQUARES, ":4: .* noise is limited"),
        ("d = 3, x = ['Poisson(1)', 'Poisson(2)'], eta = 1", RISK, ":3: x lists 2 laws, but d is 3"),
        ("d = 0, x = 'Poisson(1)', eta = 1", RISK, ":3: d is a whole number from 1"),
        ("x = 'Poisson(1)', eta = 1", RISK, ":3: the formula model needs d"),
        ("d = 1, x = [], eta = 1", RISK, ":3: the formula model needs x"),
        (f"{LINE}, eta = 1, mean = 1", RISK, ":3: .* either eta or"),
        (f"{LINE}, eta = 1, noise = 'Normal(0, 1)'", RISK, ":3: .* either eta or"),
        (f"{LINE}, eta = 1, link = 'logit'", RISK, ":3: unknown key 'link'"),
        (f"{LINE}, eta = 1", SQUARES, ":4: simulated_squared_error needs .* mean ="),
        (f"{LINE}, mean = 1", RISK, ":4: simulated_excess_risk needs .* eta ="),
        (f"{LINE}, eta = 1", "truth = 'excess_risk(5, 1)'", ":4: the formula model has no excess_risk; it has simul"),
    ],
)
def test_a_mistake_in_a_model_is_reported_at_its_line(compared, keys, truth, message):
    with pytest.raises(InputError, match=message):
        compared(model(keys), truth, "bound = '<= 1'")


def test_other_models_have_no_squared_error_and_a_misspelt_one_lists_them_all(compared):
    with pytest.raises(InputError, match="needs a model such as"):
        compared("model = { name = 'logistic', d = 2 }", SQUARES, "bound = '<= 1'")
    with pytest.raises(InputError, match="the models are .*formula, not 'formulas'"):
        compared("model = { name = 'formulas', d = 2, x = 'Uniform(0, 1)', eta = 'x[1]' }", RISK, "bound = '<= 1'")
