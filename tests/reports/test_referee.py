"""What each report says of suspects, edits and assumed ranges."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from theorycheck.audit import statuses
from theorycheck.audit.excerpts import Edit, Excerpt, Sourced, Suspicion
from theorycheck.audit.model import Statement, WrittenStep
from theorycheck.audit.paper import Paper
from theorycheck.audit.planning import plan
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.scope import Scope, Symbol
from theorycheck.cli import main
from theorycheck.drafts import auditing
from theorycheck.drafts.starter import paper_file
from theorycheck.places import Place
from theorycheck.refereeing import DraftReport
from theorycheck.reports import drafts
from theorycheck.reports.draft_latex import draft_latex
from theorycheck.reports.fields.of_audits import draft_fields
from theorycheck.reports.terminal import shortened
from theorycheck.search.limited import decide_one
from theorycheck.syntax.parser import parse_claim

PATH = Path("a.tex")


def passage(line, latex, claim=None, given=(), symbols=(), **told):
    place = Place(PATH, line)
    excerpt = Excerpt(f"a.tex:{line}", "Lemma 1, proof", latex, **told)
    step = WrittenStep(f"lemma-1.step-{line}", place, Scope(), basis="open", excerpt=excerpt)
    if claim is None:
        return step
    read = parse_claim(claim, given)
    named = {name: Symbol(name, place) for name in read.names} | {symbol.name: symbol for symbol in symbols}
    return replace(step, scope=Scope(named), claim=read.statement, given=read.given, basis="claimed")


def audited(*steps):
    place = Place(PATH, 1)
    prose = WrittenStep("lemma-1.conclusion", place, Scope(), basis="skipped", text="prose")
    statements = {"lemma-1": Statement("lemma-1", "lemma", "Lemma 1", place, Scope(), "", (), (), steps, prose)}
    paper = Paper("a", PATH, "a.tex", "", "", Scope(), {}, statements, statements, (), (), (), PATH)
    audit = statuses.audit(plan(paper), statements, Runner(Settings(seconds=20, workers=1)))
    outcomes = [outcome for outcome in audit.verification.steps if outcome.step.excerpt]
    draft = SimpleNamespace(path=PATH, statements=(), steps=(), premises=(), problems=())
    return auditing.DraftAudit(draft, [], outcomes, audit)


@pytest.fixture(scope="module")
def steps():
    norm = Symbol("q", Place(PATH, 3), r"\|w\|", opaque=True)
    return {
        "proved": passage(
            3,
            r"f(\|w\|) \le f(n\|w\|)",
            "q <= n*q",
            ["n >= 1", "q >= 0"],
            [norm],
            hypotheses=(Sourced(r"f \text{ increases}", Place(PATH, 2)),),
            assumed=(Sourced(parse_claim("n >= 1").statement, why="a count"),),
            parts=(decide_one(parse_claim("0 <= n^2"), 20),),
        ),
        "weak": passage(4, "a = b<c", suspicion=Suspicion(("both sides speak of the same things",), 1)),
        "strong": passage(
            5,
            "x + x = 3x",
            "x + x == 3*x",
            suspicion=Suspicion(("it is a link of a chain", "it fails at ordinary points"), 4),
            edit=Edit("3x", "<b>2x", Place(PATH, 6)),
        ),
        "unknown": passage(7, r"a \le b", missing=r"a \le c"),
        "refuted": passage(8, "2 < 1", "2 < 1", edit=Edit("1", "3", Place(PATH, 8))),
    }


def test_json_marks_and_ranks_suspects(steps):
    report = draft_fields(audited(*steps.values()))
    proved, weak, strong, unknown, refuted = report["steps"]
    assert [(step["verdict"], step["suspect"], step.get("rank")) for step in report["steps"]] == [
        ("proved", False, None),
        ("unknown", True, 2),
        ("unknown", True, 1),
        ("unknown", False, None),
        ("refuted", False, None),
    ]
    assert (proved["assumed"], proved["edit"]) == (["n >= 1"], None)
    assert proved["hypotheses"] == [{"text": r"f \text{ increases}", "file": "a.tex", "line": 2}]
    assert [(part["claim"], part["verdict"]) for part in proved["parts"]] == [("0 <= n^2", "proved")]
    assert (weak["claim"], weak["signs"]) == (None, ["both sides speak of the same things"])
    assert (strong["witness"], list(strong["fails_at"])) == (None, ["x"])
    assert strong["edit"] == {"old": "3x", "new": "<b>2x", "file": "a.tex", "line": 6}
    assert (unknown["missing"], refuted["edit"]["new"]) == (r"a \le c", "3")
    assert (report["counts"]["suspect"], report["counts"]["unknown"], report["coverage"]) == (2, 1, 40)


def test_referee_gets_slips_then_suspects_then_coverage(steps):
    lines = list(drafts.lines(audited(*steps.values())))
    assert [line for line in lines if line and not line.startswith(" ")] == [
        "a.tex:8: refuted (Lemma 1, proof): 2 < 1",
        "a.tex:5: suspect (Lemma 1, proof): x + x = 3x",
        "a.tex:4: suspect (Lemma 1, proof): a = b<c",
        "5 steps: 1 refuted, 2 suspects, 1 unknown, 1 proved (1 under assumed ranges). "
        "Only 2 (40%) could be checked; the others may be false.",
        "For the other steps add --all, or for some of them --show unknown,proved",
    ]
    assert "    edit    it is proved with `<b>2x` for `3x` (line 6)" in lines
    assert lines.count("    guess   it may be a slip, or it may rest on a fact that was missed") == 2


def test_the_other_steps_are_shown_on_request(steps):
    lines = list(drafts.lines(audited(steps["proved"], steps["unknown"]), ["proved", "unknown"]))
    assert lines[:9] == [
        r"a.tex:7: unknown (Lemma 1, proof): a \le b",
        r"    lacks   it is proved if a \le c",
        "",
        r"a.tex:3: proved (Lemma 1, proof): f(\|w\|) \le f(n\|w\|)",
        r"    given   f \text{ increases} (line 2)",
        "    assumed n >= 1 (a count)",
        r"    read as «\|w\|» <= n*«\|w\|»",
        "    needs   0 <= n^2, which is proved",
        "",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_list_for_a_referee_compiles_and_keeps_the_source_as_text(steps, tmp_path):
    odd = r"\mine{a}^^5c #$%&~_ é «x» \le" + r"\alpha+" * 50
    suspect = passage(9, odd, suspicion=Suspicion((odd,), 2), edit=Edit(odd, r"\stop}", Place(Path("b_%.tex"), 1)))
    text = draft_latex(audited(*steps.values(), suspect))
    assert text.index("Slips") < text.index("2 < 1") < text.index("Suspects") < text.index("x + x = 3x")
    assert "6 steps: 1 refuted, 3 suspects" in text
    page = "\\documentclass{article}\\usepackage{amsmath,amssymb}\\begin{document}\n" + text + "\\end{document}"
    (tmp_path / "page.tex").write_text(page)
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=300)
    assert (done.returncode, "Overfull" in done.stdout) == (0, False), done.stdout[-2000:]


def test_paper_file_leaves_suspects_open_and_says_what_was_assumed(steps, tmp_path, capsys):
    text = paper_file(audited(*steps.values()).audit.paper)
    assert "open = 'it is a suspect; it is proved with `<b>2x` for `3x`'\n# claim = 'x + x == 3*x'" in text
    assert r"open = 'it is proved if a \le c'" in text
    assert r"The draft has `f(\|w\|) \le f(n\|w\|)`. The draft does not state n >= 1." in text
    (tmp_path / "a.toml").write_text(text)
    main(["verify", str(tmp_path / "a.toml"), "--json"])
    verdicts = [step["verdict"] for step in json.loads(capsys.readouterr().out)["steps"]]
    assert verdicts == ["proved", "unknown", "unknown", "unknown", "refuted", "skipped"]


def test_python_gets_the_same_findings(steps):
    report = DraftReport(audited(*steps.values()))
    assert [[each.place.line for each in part] for part in (report.slips, report.suspects)] == [[8], [5, 4]]
    strong = report.suspects[0]
    assert (strong.verdict, strong.kind, strong.edit.old, report.coverage) == ("unknown", "suspect", "3x", 40)
    assert report.steps[0].fields()["assumed"] == ["n >= 1"]
    assert repr(strong) in repr(report)
    assert ("a.tex:7" in report.text(), "a.tex:7" in report.text("unknown")) == (False, True)
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(report)


@pytest.mark.parametrize("name", ["weak", "strong"])
def test_statement_with_a_suspect_is_a_gap(steps, name):
    [account] = audited(steps["proved"], replace(steps[name], is_stated=True)).audit.statements
    assert account.status == "gap"


@pytest.mark.parametrize(
    ("other", "options", "status"),
    [
        ("weak", [], 3),
        ("weak", ["--allow-unknown"], 3),
        ("unknown", [], 3),
        ("unknown", ["--allow-unknown", "--coverage", "50"], 0),
        ("unknown", ["--allow-unknown", "--coverage", "51"], 3),
        ("refuted", ["--allow-unknown"], 1),
    ],
)
def test_exit_status(steps, tmp_path, monkeypatch, other, options, status):
    (tmp_path / "a.tex").write_text("")
    monkeypatch.setattr(auditing, "audit", lambda *_: audited(steps["proved"], steps[other]))
    assert main(["audit", str(tmp_path / "a.tex"), *options]) == status


def test_long_source_keeps_both_ends_and_whole_commands():
    assert shortened(r"a+\alpha+\beta+\gamma+\delta+z", 12) == r"a+ [...] +z"
    assert shortened(r"a+\alpha", 12) == r"a+\alpha"
