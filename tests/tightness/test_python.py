"""Bounds from Python."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

from theorycheck import InputError, check_bound, load_paper
from theorycheck.cli import main
from theorycheck.experiments import paper_tightness

GRID = {"n": np.array([2, 4])}


@pytest.mark.parametrize(
    ("truth", "error"),
    [
        (lambda n: 1 / n, 0),
        (lambda k: 2 / k, 0),
        (lambda **point: (1 / point["n"], 0.01), 0.01),
        (lambda n, unused=1: [1 / n - 0.01, 1 / n + 0.01] * 50, 0.001),
        (lambda n, rng: rng.normal(1 / n, 0.1), 0.01),
        (lambda rng, n: rng.normal(1 / n, 0.1, size=400), 0.005),
    ],
)
def test_a_function_gives_a_number_trials_or_a_mean_with_its_error(truth, error):
    report = check_bound(truth, "<= 1/n", over=GRID, let={"k": "2*n"})
    points = report.fields()["bounds"][0]["points"]
    assert report.ok and [point["truth"] for point in points] == pytest.approx([0.5, 0.25], abs=4 * error)
    assert [point["error"] for point in points] == pytest.approx([error] * 2, rel=0.2)
    assert not check_bound(truth, "<= 1/n - 1/8", over=GRID, let={"k": "2*n"}).ok


def test_a_function_is_called_once_for_each_trial_and_its_seed_repeats():
    calls = []

    def coin(n, rng):
        calls.append(n)
        return rng.random() < 0.5

    first = check_bound(coin, "<= 1/2", over=GRID, trials=30)
    assert calls == [2] * 30 + [4] * 30 and "coin <= 1/2" in repr(first)
    assert first == check_bound(coin, "<= 1/2", over=GRID, trials=30) != check_bound(coin, "<= 1/2", over=GRID, seed=1)


def test_the_keys_of_a_table_are_keywords(tmp_path):
    n = sympy.Symbol("n")
    (row,) = check_bound(1 / n, steps=[{"is": "<= 2/n"}], over={"n": [Fraction(1, 3)]}).bounds[0].rows
    assert (row.truth, row.bound) == (3, 6)
    mean = check_bound("Expect(X^2)", "<= 1/2", random="X", given="law(X, Normal(0, 1))", jobs=1)
    assert not mean.ok and "VIOLATED: bound: the truth is" in repr(mean)
    (tmp_path / "runs.csv").write_text("n,loss\n1,2.5\n1,3.5\n")
    for data in (tmp_path / "runs.csv", {"n": [1, 1], "loss": np.array([2.5, 3.5]), "who": ["a", "b"]}):
        (row,) = check_bound("loss", "<= 9", data=data, over=["n"]).bounds[0].rows
        assert (float(row.truth), float(row.error)) == pytest.approx((3, 0.5))


@pytest.mark.parametrize(
    ("truth", "keys", "message"),
    [
        (lambda m: 1, {"over": GRID}, "^the truth takes m, but is called by name with n, rng"),
        (lambda n: (1, 2, 3), {"over": GRID}, "^truth at n = 2: a tuple is a mean and its standard error"),
        (lambda n: math.nan, {"over": GRID}, "expected a finite number"),
        (lambda n: None, {"over": GRID}, "expected a finite number"),
        (lambda: 1, {"overr": GRID}, "^unknown key 'overr'; did you mean 'over'"),
        (lambda: 1, {"seed": -1}, "a seed is"),
        ("x", {"data": {"x": [1, math.nan]}}, "^row 1 of `data`: column 'x' holds 'nan'"),
        ("x", {"data": {"x": [1], "y": [1, 2]}}, "lists of one length"),
    ],
)
def test_a_mistake_is_an_input_error(truth, keys, message):
    with pytest.raises(InputError, match=message):
        check_bound(truth, "<= 1", **keys)


def test_a_paper_gives_what_the_command_prints(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    (path := tmp_path / "p.toml").write_text("theorycheck = 1\n[bound.b]\nover.x = [1, 2]\ntruth = 'x'\nbound = '<= 2'")
    report = paper_tightness(load_paper(path), "b", jobs=1)
    main(["tightness", str(path), "--json"])
    main(["tightness", str(path)])
    assert capsys.readouterr().out == f"{json.dumps(report.fields())}\n{report!r}\n"
    assert [file.name for file in report.plots(tmp_path / "plots") if file.exists()] == ["b.png", "b.pdf"]
    assert "<iframe" in report._repr_html_()
    with pytest.raises(TypeError):
        bool(report)
