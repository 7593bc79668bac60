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
        \begin{proof} Put $m=2n$. Then $n<m$, and $n\in S$.\end{proof}"""
    )
    assert main(["init", "notes.tex"]) == 0
    capsys.readouterr()
    assert main(["verify", "notes-steps.toml", "--json"]) == 0
    steps = json.loads(capsys.readouterr().out)["steps"]
    assert {step["verdict"] for step in steps} == {"proved", "skipped"}
    proved = [(step["claim"], step["given"], step["integers"]) for step in steps if step["verdict"] == "proved"]
    assert proved == [("n < 2*n", ["n >= 1"], ["n"]), ("1 < 2", [], [])]


def test_existing_file_is_left_alone(tmp_path, capsys):
    (tmp_path / "paper-steps.toml").write_text("mine")
    assert main(["init"]) == 2
    assert (tmp_path / "paper-steps.toml").read_text() == "mine"
    assert "exists" in capsys.readouterr().err


DRAFT = r"""
\newtheorem{lemma}{Lemma}[section]\section{One}
\begin{lemma}\label{a} Let $x>0$. Then $x^2\ge x$.\end{lemma}
\begin{lemma}\label{b} Let $y>0$. Then $y+1>y$.\end{lemma}
\begin{proof} By Lemma~\ref{a}, and for Lemma~\ref{c}.\end{proof}
\begin{lemma}\label{c} Let $n\ge1$ be an integer. Then $(n-1)(n-2)\ge0$.\end{lemma}
\begin{proof} This is like Lemma~\ref{b}.\end{proof}
\begin{lemma} Let $n>0$ be real. Then $\Pr[X>n]\le1/n$.\end{lemma}
\begin{proof} We have $n<n+1$ and $n\ne0$.\end{proof}
\begin{lemma} Then $u\le u^2$.\end{lemma}
\begin{lemma} It is plain.\end{lemma}
Also $1<2$.
"""


def test_a_draft_and_its_paper_file_get_the_same_statuses(tmp_path, capsys):
    (tmp_path / "d.tex").write_text(DRAFT)
    assert main(["init", "d.tex"]) == 0
    found = []
    for name in ("d.tex", "d-steps.toml"):
        capsys.readouterr()
        assert main(["audit", name, "--json"]) == 1
        statements = json.loads(capsys.readouterr().out)["statements"]
        found.append([(each["id"], each["title"], each["status"], each["uses"]) for each in statements])
    assert found[0] == found[1]
    assert [status for _, _, status, _ in found[0]] == [
        "false",
        "gap",
        "conditional",
        "conditional",
        "gap",
        "conditional",
        "conditional",
    ]
