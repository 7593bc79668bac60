"""A table of results from elsewhere, against sums done by hand."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from theorycheck.cli import main
from theorycheck.errors import InputError
from theorycheck.tightness.results import of_trials

RUNS = "T,K,seed,algo,regret\n10,2,1,ucb,3.5\n100,2,1,ucb,10.5\n10,2,2,ucb,4.5\n100,2,2,ucb,14.5\n10,5,1,eps,7.5\n"
MEANS = "n,risk,se,other\n10,0.5,0.01,2\n20,0.3,0.02,3\n"
OVER = "over = ['T', 'K']"


@pytest.fixture
def on(compared, tmp_path):
    def run(text, *lines):
        (tmp_path / "runs.csv").write_text(text, "utf-8")
        return compared("data = 'runs.csv'", *lines)

    return run


def numbers(result):
    return [pytest.approx((*row.parameters.values(), float(row.truth), float(row.error))) for row in result.rows]


def test_rows_that_agree_are_trials(on):
    result = on(RUNS, OVER, "truth = 'regret'", "bound = '<= 8*sqrt(K*T*log(T))'", "trivial = 'T'")
    assert numbers(result) == [(10, 2, 4, 0.5), (100, 2, 12.5, 2), (10, 5, 7.5, math.inf)]
    assert [onset.first for onset in result.onsets] == [866, 2505]
    reach = 4 - result.rows[0].limits[0]
    assert reach == pytest.approx(0.5 * stats.t.isf(1e-3 / 20, 1))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("truth = 'regret^2/T'", "given = 'K == 2'"), [(10, 2, 1.625, 0.4), (100, 2, 1.6025, 0.5)]),
        (("truth = 'r'", "let = { r = 'regret/T' }", "rows = { algo = 'eps' }"), [(10, 5, 0.75, 0.75, math.inf)]),
        (("truth = 'R'", "columns = { R = 'regret' }", "given = ['seed > 1', 'T > 10']"), [(100, 2, 14.5, math.inf)]),
        ((r"truth = '\frac{R}{T}'", "columns = { R = 'regret' }", "given = 'T > 10'"), [(100, 2, 0.125, 0.02)]),
    ],
)
def test_formulas_and_choices_of_rows(on, lines, expected):
    assert numbers(on(RUNS, OVER, "bound = '<= 100'", *lines)) == expected


def test_a_mean_with_an_error_passes_it_through_the_formula(on):
    lines = "over = ['n']", "error = 'se'", "bound = '<= other*sqrt(n)'"
    result = on(MEANS + "20,0.1,0.02,3\n", *lines, "truth = 'n*risk'")
    assert numbers(result) == [(10, 5, 0.1), (20, 4, 0.2 * math.sqrt(2))]
    assert [float(row.bound) for row in result.rows] == pytest.approx([2 * math.sqrt(10), 3 * math.sqrt(20)])
    both = on(MEANS, "over = ['n']", "error = { risk = 'se', other = '2*se' }", "truth = 'risk'", "bound = '<= other'")
    assert [float(row.bound_error) for row in both.rows] == pytest.approx([0.02, 0.04])


@pytest.mark.parametrize(
    ("lines", "flags"),
    [
        (("error = 'se'", "bound = '<= 0.26'"), [("violated", False), ("tight", False)]),
        (("error = 'se'", "bound = '>= 0.535'"), [("tight", True), ("violated", False)]),
        (("bound = '<= 0.4'",), [("tight", True), ("tight", False)]),
        (("error = 0", "bound = '<= 0.3'"), [("violated", False), ("tight", False)]),
    ],
)
def test_a_result_is_violated_only_beyond_its_error(on, lines, flags):
    assert [(row.flag, row.in_doubt) for row in on(MEANS, "over = ['n']", "truth = 'risk'", *lines).rows] == flags


@pytest.mark.parametrize(("cell", "bound"), [("0", ">= 0.01"), ("false", ">= 0.01"), ("7", "<= 6.9")])
def test_counts_that_happen_to_agree_violate_nothing_near(on, cell, bound):
    lines = "over = ['n']", "truth = 'hit'"
    assert on("n,hit\n" + f"5,{cell}\n" * 20, *lines, f"bound = '{bound}'").as_claimed
    assert on("n,hit\n" + f"5,{cell}\n" * 20, *lines, "bound = '>= 8'").violations


def test_limits_allow_for_skewed_trials():
    trials = np.random.default_rng(0).chisquare(1, (2000, 10))
    assert sum(of_trials(row, 5e-6).limits[1] < 1 for row in trials) <= 2  # Student's alone miss about 13 times.


def test_a_rate_is_judged_on_the_table(on):
    text = "n,loss,se\n" + "".join(f"{n},{n**-0.5},{n**-0.5 / 100}\n" for n in (10, 100, 1000, 10000))
    lines = "over = ['n']", "truth = 'loss'", "error = 'se'", "fit = 'c'"
    rates = [on(text, *lines, f"bound = '<= c*n^(-{power})'").rate for power in (1, 0.5, 0.25)]
    assert [rate.verdict for rate in rates] == ["too-fast", "fits", "too-slow"]
    assert rates[0].slope == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("\ufeffmy runs\r\nn;mean loss\r\n0,1;1,5\r\n\r\n0,1;2,5\r\n", ("over = ['n']", "truth = 'mean loss'")),
        ("# n E\n1.0e-01 1.5e+00\n1.0e-01 2.5e+00\n", ("over = ['n']", "truth = 'E'")),
        (
            ',pi,excess_risk,why\n0,.1,1.5,\n1,0.10,2.5,"a, b"\n',
            ("over = 'p'", "columns.p = 'pi'", "truth = 'excess_risk'"),
        ),
        ("lambda,gamma\n0.1,1.5\n0.1,2.5\n", ("over = ['lambda']", "truth = 'gamma*lambda*10'")),
    ],
)
def test_headers_and_cells_as_people_write_them(on, text, lines):
    assert numbers(on(text, *lines, "bound = '<= 9'")) == [(0.1, 2, 0.5)]


@pytest.mark.parametrize(
    ("text", "lines", "message"),
    [
        (RUNS + "10,2,3,ucb,\n", (OVER, "truth = 'regret'"), "runs.csv:7: column 'regret' is empty"),
        (RUNS + "10,2,3,ucb,nan\n", (OVER, "truth = 'regret'"), "runs.csv:7: column 'regret' holds 'nan'"),
        (RUNS + "10,2\n", (OVER, "truth = 'regret'"), "runs.csv:7: 2 cells"),
        (RUNS, ("over = ['algo']", "truth = 'regret'"), "runs.csv:2: column 'algo' holds 'ucb'.*`rows`"),
        (RUNS, (OVER, "truth = 'regrets'"), ":5: no column 'regrets'; did you mean 'regret'"),
        (RUNS, ("over = ['horizon']", "truth = 'regret'"), ":4: no column 'horizon'; the columns are 'T', 'K'"),
        (RUNS, ("over = { T = [10] }", "truth = 'regret'"), ":4: with `data`, `over` lists columns"),
        (RUNS, ("over = ['T', 'T']", "truth = 'regret'"), "T is given its value twice"),
        (RUNS, (OVER, "truth = 'T'"), ":5: with `data`, the truth is a column"),
        (RUNS, (OVER, "truth = 'log(regret - 4)'"), ":5: .* has no value.* at .*runs.csv:2"),
        (RUNS, (OVER, "truth = 'regret'", "given = 'T > 100'"), ":3: no row"),
        (RUNS, (OVER, "truth = 'regret'", "let = { K = 2 }"), "K is a column"),
        (RUNS, (OVER, "truth = 'regret'", "random = ['X']"), ":6: unknown key 'random'"),
        (RUNS, (OVER, "truth = 'Expect(regret)'"), ":5: .*Expect"),
        ("n,x,x\n1,2,3\n", ("over = ['n']", "truth = 'x'"), "2 columns are named 'x'"),
        ("n,E,x\n1,2,3\n", ("over = ['n']", "truth = 'x*E'"), ":5: E is a constant, and a column too"),
        ("sample size,x\n1,2\n", ("over = ['sample size']", "truth = 'x'"), ":4: .*columns = { z = 'sample size' }"),
        ("n,x\n", ("over = ['n']", "truth = 'x'"), "no rows below the header"),
        ("n,x\n" + "".join(f"{n},1\n" for n in range(2001)), ("over = ['n']", "truth = 'x'"), "from 1 to 2000 points"),
        (MEANS, ("over = ['n']", "truth = 'risk/other'", "error = 'se'"), ":6: .* which column has which error"),
        (MEANS, ("over = ['n']", "truth = 'risk/n'", "error = 'se/n'"), ":6: .* which column has which error"),
        (MEANS, ("over = ['n']", "truth = 'risk'", "error = '-se'"), "negative at .*runs.csv:2"),
    ],
)
def test_a_mistake_is_reported_with_its_place(on, text, lines, message):
    with pytest.raises(InputError, match=message):
        on(text, *lines, "bound = '<= 1'")


@pytest.mark.parametrize("name", ["../runs.csv", "link.csv", "{outside}"])
def test_the_table_lies_in_the_folder_of_the_paper(tmp_path, capsys, name):
    (tmp_path / "runs.csv").write_text(RUNS)
    (folder := tmp_path / "paper").mkdir()
    (folder / "link.csv").symlink_to(tmp_path / "runs.csv")
    table = "theorycheck = 1\n[bound.b]\ndata = '{}'\nover = ['T']\ntruth = 'regret'\nbound = '<= T'\n"
    (folder / "p.toml").write_text(table.format(name.format(outside=tmp_path / "runs.csv")))
    assert main(["tightness", str(folder / "p.toml")]) == 2
    assert "p.toml:3" in (message := capsys.readouterr().err) and "leads out of" in message
    (tmp_path / "p.toml").write_text(table.format("paper/link.csv"))
    assert main(["tightness", str(tmp_path / "p.toml"), "--json"]) == 0
    (bound,) = json.loads(capsys.readouterr().out)["bounds"]
    assert (bound["method"], bound["points"][1]["truth"]) == ("data", 12.5)


def test_eight_trials_a_point_fault_a_bound_that_is_a_quarter_of_the_truth(on):
    trials = np.random.default_rng(0).lognormal(0, 0.3, (6, 8))
    text = "T,regret\n" + "".join(f"{point},{value}\n" for point, row in enumerate(trials, 1) for value in row)
    assert not on(text, "over = ['T']", "truth = 'regret'", "bound = '<= 1/4'").as_claimed
