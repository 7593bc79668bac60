import json
import os
import subprocess
import sys

import pytest

from theorycheck.cli import main

DRAFT = r"""\begin{lemma}
Let $0<\delta\le1$.
\end{lemma}
\begin{proof}
Put $L := 2\delta$. Then $\Pr[A<B] \le L$, and
\[ L^2 \le L
   \le 2. \]
Also $u \le u^2$.
\end{proof}
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.tex").write_text(DRAFT)
    return tmp_path / "paper.tex"


def test_each_finding_has_its_place_and_its_hypotheses(paper, capsys):
    assert main(["audit", "paper.tex", "--seconds", "30", "--all", "--html", "audit.html", "--errata", "e.tex"]) == 1
    text = capsys.readouterr().out
    assert text.startswith("paper.tex:6: refuted (Lemma 1, proof): L^2 <= L\n    source  L^2")
    assert "with    L = 2*delta (line 5)" in text
    assert "given   0 < delta <= 1 (line 2)" in text
    assert "repair  it is proved for delta <= " in text
    assert "holds if u >= 1: did you assume that?" in text
    assert "4 steps: 1 refuted, 1 question, 1 proved, 1 skipped. Only 2 (50%) could be checked" in text
    assert r"\textbf{refuted} (Lemma 1, proof)" in paper.with_name("e.tex").read_text("utf-8")
    assert "[A&lt;B]" in paper.with_name("audit.html").read_text("utf-8")


def test_json_holds_each_step_in_full(paper, capsys):
    main(["audit", "paper.tex", "--json", "--seconds", "30"])
    report = json.loads(capsys.readouterr().out)
    skipped, slip, true, question = report["steps"]
    assert [(step["line"], step["verdict"]) for step in report["steps"]] == [
        (5, "skipped"),
        (6, "refuted"),
        (7, "proved"),
        (8, "unknown"),
    ]
    assert (true["claim"], true["given"]) == ("2*delta <= 2", ["0 < delta", "delta <= 1"])
    assert [(h["text"], h["line"]) for h in true["hypotheses"]] == [
        ("L == 2*delta", 5),
        ("0 < delta", 2),
        ("delta <= 1", 2),
    ]
    assert list(slip["witness"]) == ["delta"]
    assert question["missing"] == "u >= 1"
    assert (skipped["claim"], question["witness"]) == (None, None)
    assert [(s["id"], s["status"]) for s in report["statements"]] == [("lemma-1", "gap")]


@pytest.mark.parametrize(("text", "status"), [("$1<2$", 0), (r"$1<2$ \input{absent}", 3), ("No formula.", 3)])
def test_draft_that_was_not_all_read_is_not_all_clear(paper, text, status):
    paper.write_text(text)
    assert main(["audit", "paper.tex"]) == status


def test_folder_is_audited_from_its_main_file(paper, capsys):
    paper.write_text(r"\documentclass{article}\begin{document}\input{part}\end{document}")
    paper.with_name("part.tex").write_text("% \\documentclass{article}\n$1<2$")
    paper.with_name("figure.tex").write_text(r"\documentclass[tikz]{standalone}")
    assert main(["audit", ".", "--show", "proved"]) == 0
    assert "part.tex:2: proved" in capsys.readouterr().out
    paper.with_name("talk.tex").write_text(r"\documentclass{beamer}")
    assert main(["audit", "."]) == 2
    assert "paper.tex, talk.tex" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "advice"), [("a.7z", "unpack"), ("a.PDF", "a PDF cannot")])
def test_other_archive_or_pdf_gets_advice(paper, capsys, name, advice):
    paper.with_name(name).write_bytes(b"7z\xff")
    assert main(["audit", name]) == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize(("percent", "status"), [("50", 0), ("50%", 0), ("50.1", 3)])
def test_coverage_can_be_demanded(paper, percent, status):
    paper.write_text(r"So $1<2$, and $\Pr[A]\le1/2$.")
    assert main(["audit", "paper.tex", "--coverage", percent]) == status


def test_name_with_an_accent_is_found_in_a_locale_without_any(paper):
    paper.write_text(r"\input{é}", "utf-8")
    paper.with_name("é.tex").write_text("$1<2$")
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "theorycheck", "audit", "paper.tex", "--html", "a.html"]
    done = subprocess.run(command, env=os.environ | locale, capture_output=True, check=False)
    assert (done.returncode, b"1 proved" in done.stdout) == (0, True)
