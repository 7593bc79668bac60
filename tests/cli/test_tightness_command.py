import json
from xml.etree import ElementTree

import pytest

from theorycheck.cli import main
from theorycheck.papers.loading import load_papers
from theorycheck.reports.tightness_plots import svg
from theorycheck.tightness import comparison

DRAFT = """theorycheck = 1
[bound.tail]
where = 'Lemma 1, for $a < b & c'
over = { x = [1, 3, 50] }
truth = 'Phi(-x)'
steps = [{ id = 'mills', is = '<= phi(x)/x' }, { id = 'drop x', is = '<= phi(x)' }]
[bound.slip]
over = { x = [0, 1] }
truth = 'exp(x)'
bound = '<= 1 + x'
"""


@pytest.fixture
def draft(tmp_path):
    (tmp_path / "draft.toml").write_text(DRAFT)
    return tmp_path / "draft.toml"


def test_json_has_the_contracted_fields(draft, capsys):
    assert main(["tightness", str(draft), "--only", "tail", "--json"]) == 0
    (bound,) = json.loads(capsys.readouterr().out)["bounds"]
    point = bound["points"][0]
    assert (bound["id"], point["parameters"], point["flag"]) == ("tail", {"x": 1}, "tight")
    assert (point["truth"], point["bound"], point["error"]) == pytest.approx((0.158655, 0.241971, 0), abs=1e-6)
    assert bound["points"][2]["steps"][1]["factor"] == pytest.approx(50)


def test_a_violation_fails_the_run_unless_recorded_and_so_does_a_stale_record(draft, capsys):
    assert main(["tightness", str(draft)]) == 1
    assert "at x = 1: the truth is 2.72, the bound 2" in " ".join(capsys.readouterr().out.split())
    draft.write_text(DRAFT + "expect = 'violated'")
    assert main(["tightness", str(draft)]) == 0
    assert "violated, as recorded: slip" in capsys.readouterr().out
    draft.write_text(DRAFT.replace("<= 1", ">= 1") + "expect = 'violated'")
    assert main(["tightness", str(draft)]) == 1


def test_too_fast_a_rate_fails_the_run(draft, capsys):
    draft.write_text("theorycheck = 1\n[bound.b]\nover = { n = [4, 9] }\ntruth = 1\nbound = '<= c/n'\nfit = 'c'")
    assert main(["tightness", str(draft), "--json"]) == 1
    (bound,) = json.loads(capsys.readouterr().out)["bounds"]
    assert (bound["rate"], bound["slope"]) == ("too-fast", pytest.approx(1))
    assert main(["tightness", str(draft)]) == 1
    assert "TOO-FAST: b" in capsys.readouterr().out


def test_an_interruption_keeps_the_finished_bounds(draft, capsys, monkeypatch):
    def interrupted(bounds, **_):
        yield comparison.compare(bounds[0])
        raise KeyboardInterrupt

    monkeypatch.setattr(comparison, "compare_all", interrupted)
    assert main(["tightness", str(draft), "--json"]) == 130
    assert [bound["id"] for bound in json.loads(capsys.readouterr().out)["bounds"]] == ["tail"]


def test_an_unknown_id_is_refused(draft, capsys):
    assert main(["tightness", str(draft), "--only", "tails"]) == 2
    assert "did you mean 'tail'" in capsys.readouterr().err


def test_plots_are_written_and_keep_the_title_as_text(draft, tmp_path):
    pytest.importorskip("matplotlib")
    main(["tightness", str(draft), "--plots", str(tmp_path / "plots")])
    assert sorted(file.name for file in (tmp_path / "plots").iterdir()) == [
        "slip.pdf",
        "slip.png",
        "tail.pdf",
        "tail.png",
    ]
    drawing = ElementTree.fromstring(svg(comparison.compare(comparison.select(load_papers([draft]))[0])))
    assert "Lemma 1, for $a < b & c" in drawing.itertext()
