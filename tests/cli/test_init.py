import json

import pytest

from theorycheck.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_example_verifies():
    assert main(["init"]) == 0
    assert main(["verify", "paper-steps.toml"]) == 0


def test_file_from_a_draft_verifies(tmp_path, capsys):
    (tmp_path / "notes.tex").write_text(
        r"""So $1<2$. \begin{claim} For an integer $n\ge1$, $\Pr[X'>n]\le1/n$.\end{claim}
        \begin{proof} Put $m=2n$. Then $n<m$, and $1/2n<1$.\end{proof}"""
    )
    assert main(["init", "notes.tex"]) == 0
    capsys.readouterr()
    assert main(["verify", "notes-steps.toml", "--json"]) == 0
    steps = json.loads(capsys.readouterr().out)["steps"]
    assert {step["verdict"] for step in steps} == {"proved", "unknown"}
    proved = [(step["claim"], step["given"], step["integers"]) for step in steps if step["verdict"] == "proved"]
    assert proved == [("n < 2*n", ["n >= 1"], ["n"]), ("1 < 2", [], [])]


def test_existing_file_is_left_alone(tmp_path, capsys):
    (tmp_path / "paper-steps.toml").write_text("mine")
    assert main(["init"]) == 2
    assert (tmp_path / "paper-steps.toml").read_text() == "mine"
    assert "exists" in capsys.readouterr().err
