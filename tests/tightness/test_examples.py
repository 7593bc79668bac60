"""The examples of docs/tightness.md."""

import doctest
import json
import re
from pathlib import Path

import pytest
from scipy import stats

from theorycheck.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "tightness.md"


def blocks(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))


def test_the_tables_hold_and_agree_with_closed_forms(tmp_path, capsys):
    (tmp_path / "p.toml").write_text(blocks("toml"))
    (tmp_path / "runs.csv").write_text(blocks("csv"))
    assert main(["tightness", str(tmp_path / "p.toml"), "--json", "--jobs", "1"]) == 0
    last = {bound["id"]: bound["points"][-1] for bound in json.loads(capsys.readouterr().out)["bounds"]}
    assert last["cube"]["truth"] == pytest.approx(1 / 3 - 1 / 4, abs=0.001)
    assert (last["regret"]["truth"], last["regret"]["error"]) == pytest.approx((38.75, 2.25))
    for name, expected in {"maximum": 3.2414358, "walk": 2 * stats.binom.sf(17, 25, 0.5)}.items():
        assert abs(last[name]["truth"] - expected) < 4 * last[name]["error"]


def test_the_python_example():
    outcome = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
