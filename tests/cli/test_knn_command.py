import csv
import json

import numpy as np
import pytest

from theorycheck.cli import main
from theorycheck.knn import figures, sources
from theorycheck.knn.dataset import from_arrays
from theorycheck.knn.models import Logistic, Rectangle
from theorycheck.knn.risk import excess_risk


def rows(capsys, line, *words):
    assert main(["knn", *line.split(), *map(str, words), "--json"]) == 0
    return list(map(json.loads, capsys.readouterr().out.splitlines()))


def test_risk_gives_a_line_for_each_n_and_rule(capsys):
    found = rows(capsys, "risk --model logistic --d 3 --n 81,1e4 --k n^(3/4),min(n,5)")
    assert [(row["n"], row["k"]) for row in found] == [(81, 27), (81, 5), (10000, 1000), (10000, 5)]
    assert list(found[0]) == ["model", "d", "n", "k", "excess_risk", "error"]
    assert found[0]["excess_risk"] == pytest.approx(excess_risk(Logistic(3), 81, 27).value)


def test_point_takes_atoms(capsys):
    (row,) = rows(capsys, "point --model atoms --points 0,1 --masses 1/5,4/5 --eta 2/3,1/30 --x 0 --n 250 --k 2*n/5")
    assert (row["pointwise_error"], row["learnability"] ** 2) == pytest.approx((0.9953, 0.4), abs=1e-4)


def test_curve_trains_on_the_first_rows_and_writes_labels_as_text(capsys, tmp_path):
    np.savez(tmp_path / "d.npz", X_train=[0, 10, 20], y_train=["=a", "b", "c"], X_test=[1, 19], y_test=["=a", "c"])
    found = rows(
        capsys, "curve --no-shuffle --n 2,3 --k 1 --data", tmp_path / "d.npz", "--learnability", tmp_path / "t.csv"
    )
    assert [row["test_error"] for row in found] == [0.5, 0]
    assert [row["label"] for row in csv.DictReader((tmp_path / "t.csv").read_text().splitlines())] == ["'=a", "c"] * 2


def test_curve_drops_columns_and_says_in_json_how_it_read_the_table(capsys, tmp_path):
    lines = [f"{i},p{i},day {i},{i % 2 + i / 99},{['no', 'yes'][i % 2]}" for i in range(20)]
    (tmp_path / "d.csv").write_text("\n".join(["PassengerId,name,date,a,outcome", *lines]))
    (row,) = rows(capsys, "curve --n 16 --k 1 --drop name,3 --data", tmp_path / "d.csv")
    assert (row["test_error"], row["label_column"], row["classes"]) == (0, "outcome", ["no", "yes"])
    assert (row["features"], row["dropped"]) == (1, ["PassengerId", "name", "date"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("risk --model logistic --d 3 --n 100,5 --k n/12", "k = 0 at n = 5"),
        ("risk --model logistic --d 3 --n 10,000 --k 1", "without commas"),
        ("risk --model rectangle --n 10 --k 1", "needs d"),
        ("risk --model logistic --d 1000 --n 1e9 --k 1 --method simulate", "limited"),
        ("curve --data missing.npz --n 1 --k 1", "cannot read"),
        ("curve --data cifar --n 1 --k 1", "named sets"),
    ],
)
def test_bad_input_prints_no_row(capsys, line, message):
    assert main(["knn", *line.split()]) == 2
    captured = capsys.readouterr()
    assert message in captured.err and not captured.out


def test_figures_are_written_with_their_slopes(capsys, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    points = np.random.default_rng(0).standard_normal((400, 4))
    data = from_arrays(points[:200], points[:200, 0] > 0, points[200:], points[200:, 0] > 0)
    monkeypatch.setattr(sources, "local_copy", lambda name: data if name == "mnist" else None)
    monkeypatch.setattr(figures, "_ROWS", [(kind, "n/2", [3], [4, 8, 16, 64, 256]) for kind in (Logistic, Rectangle)])
    assert main(["knn", "figures", "-o", str(tmp_path)]) == 0
    captured = capsys.readouterr()
    assert captured.out.count("slope -") == 3 and "no local copy of fashion-mnist" in captured.err
    assert sorted(file.read_bytes()[:4] for file in tmp_path.iterdir()) == [b"%PDF"] * 3 + [b"\x89PNG"] * 3
