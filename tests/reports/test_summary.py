"""What `verify` says first."""

import shlex

import pytest

from theorycheck import load_paper
from theorycheck.audit import statuses
from theorycheck.cli import main

HEAD = "theorycheck = 1\n[symbols]\nx = { given = 'x > 0' }\nrisk = { opaque = ['x'] }\n"
TRUE = "[lemma.1]\nclaim = 'x + 1 > x'\n"
FALSE = "[lemma.2]\nclaim = 'x^2 >= x'\n"
BROKEN = "[lemma.3]\nstart = 'x'\nsteps = [{ is = '<= x/2' }, { is = '<= 2*x' }]\n"
REPAIR = "[erratum.half]\nstep = 'lemma-3.1'\nrepair = '<= 3*x/2'\neffect = 'None.'\n"
AMENDMENT = "[erratum.range]\nkind = 'error'\nstep = 'lemma-2.conclusion'\namend = { given = ['x >= 1'] }\n"
CITED = "[lemma.4]\nclaim = 'risk <= x'\ncited = 'A book.'\n"
ON_CITED = "[theorem.1]\nclaim = 'risk <= 2*x'\nusing = ['lemma-4']\n"
REMARK = "[remark.1]\nclaim = 'x >= 2'\n"
CONSTANT = "[constant.c]\nlargest = 'c'\nclaim = 'x + 1/x >= c'\nprinted = '3'\n"


@pytest.fixture
def verify(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*parts, options=()):
        (tmp_path / "my paper.toml").write_text(HEAD + "".join(parts))
        status = main(["verify", "my paper.toml", "--jobs", "1", "--seconds", "60", *options])
        return status, capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("parts", "status", "verdict"),
    [
        ([TRUE], 0, "The result stands as printed."),
        ([TRUE, FALSE], 1, "Not every result stands: Lemma 2 is false. 1 step is not as the paper file says."),
        (
            [BROKEN],
            1,
            "Not every proof is complete: there is a gap in the proof of Lemma 3. "
            "Lemma 3 is proved by another argument. 1 step is not as the paper file says.",
        ),
        (
            ["[lemma.5]\nclaim = 'risk <= 1'\nopen = 'Hard.'\n"],
            0,
            "Not every proof is complete: there is a gap in the proof of Lemma 5. A gap does not make a result false.",
        ),
        ([TRUE, BROKEN, REPAIR], 0, "Both results stand after changes: 1 needs a repaired proof."),
        (
            [FALSE, AMENDMENT],
            0,
            "The result stands after changes: 1 needs an amended statement. 1 result is false as printed.",
        ),
        (
            ["[lemma.6]\nsteps = [{ claim = 'x + 1 > x' }]\n"],
            0,
            "Given what is unchecked, the result stands as printed. "
            "The kernel checked steps, and no statement, for Lemma 6.",
        ),
        ([CITED], 0, "No result is checked: each is taken on trust. Nothing checks 1 cited step."),
        (
            [CITED, ON_CITED],
            0,
            "Given what is unchecked, 1 of the 2 results stands as printed. Nothing checks 1 cited step. "
            "Taken on trust: Lemma 4.",
        ),
        (
            [TRUE, REMARK],
            1,
            "The result stands as printed. Among the other statements, Remark 1 is false. "
            "1 step is not as the paper file says.",
        ),
        ([TRUE, CONSTANT], 1, "The result stands as printed. 1 constant is false as printed."),
        ([CONSTANT], 1, "The file states no results. 1 constant is false as printed."),
    ],
)
def test_the_verdict_comes_first(verify, parts, status, verdict):
    found, text = verify(*parts)
    assert found == status
    assert " ".join(text.partition("\n\n")[0].splitlines()[1:]) == verdict
    assert load_paper("my paper.toml").audit(seconds=60).verdict == verdict


def test_a_statement_that_is_false_without_its_proof_is_called_false(verify):
    _, text = verify(BROKEN.replace("2*x", "3*x/4"))
    assert "Lemma 3 is false" in text and "Lemma 3 at x = " in text and "beyond" not in text


def test_a_result_that_only_quotes_another_is_not_taken_on_trust(verify):
    _, text = verify(CITED, "[corollary.1]\nclaim = 'risk <= x'\nusing = ['lemma-4']\n")
    assert "Taken on trust: Lemma 4." in " ".join(text.split())


def test_changes_and_unchecked_steps_are_named(verify):
    _, text = verify(BROKEN, REPAIR, CITED, ON_CITED)
    assert "  - Lemma 3: half. Effect: None.\n" in text
    assert "  - 1 cited step: Lemma 4.\n" in text


def test_each_command_that_it_suggests_runs(verify, capsys):
    _, text = verify(TRUE, CONSTANT.replace("'3'", "'2'"), "[bound.b]\nover = { n = [1] }\ntruth = 'n'\nbound = '<= 2'")
    commands = [shlex.split(line, comments=True) for line in text.partition("\nNext\n")[2].splitlines()]
    assert [words[1] for words in commands] == ["audit", "audit", "verify", "table", "tightness"]
    assert [main(words[1:]) for words in commands] == [0] * 5


@pytest.mark.parametrize("columns", ["60", "200"])
def test_many_faults_fit_and_the_option_lists_them_all(verify, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    lemmas = [f"[lemma.{number}]\nclaim = '{number} + 1 <= {number}'\n" for number in range(1, 31)]
    status, text = verify(*lemmas)
    assert status == 1 and len(text.splitlines()) <= 80
    assert "lemma-1.conclusion is false" in text and " of 30)" in text
    assert "lemma-30.conclusion is false" in verify(*lemmas, options=["--steps"])[1]


def test_repairs_are_not_sought_for_surprises_that_cannot_be_shown(verify, monkeypatch):
    asked = []
    monkeypatch.setattr("theorycheck.constants.repairs.find_repairs", lambda *arguments: asked.append(arguments) or [])
    text = verify(*(f"[lemma.{number}]\nclaim = 'x^2 >= {number}*x'\n" for number in range(1, 41)))[1]
    assert " of 40)" in text and text.count(".conclusion is false") <= len(asked) < 20


@pytest.mark.parametrize(("options", "is_audited"), [([], True), (["--json"], False), (["--steps"], False)])
def test_statuses_are_worked_out_only_for_the_summary(verify, monkeypatch, options, is_audited):
    calls, audited = [], statuses._audited
    monkeypatch.setattr(statuses, "_audited", lambda *arguments: calls.append(arguments) or audited(*arguments))
    assert verify(BROKEN, options=options)[0] == 1
    assert bool(calls) == is_audited


def test_among_many_papers_the_failing_one_comes_first(tmp_path, capsys):
    for number in range(90):
        (tmp_path / f"p{number:02}.toml").write_text(HEAD + (FALSE if number == 88 else TRUE))
    assert main(["verify", str(tmp_path), "--jobs", "1"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 80 and lines[0].startswith("p88: Not every result stands")


def test_one_file_of_a_folder_has_the_status_that_the_others_leave_it(tmp_path, capsys):
    (tmp_path / "paper.toml").write_text(HEAD)
    (tmp_path / "a.toml").write_text("theorycheck = 1\n" + BROKEN)
    (tmp_path / "b.toml").write_text("theorycheck = 1\n[theorem.1]\nclaim = 'x <= 3*x'\nusing = ['lemma-3']\n")
    assert main(["verify", str(tmp_path / "b.toml"), "--jobs", "1"]) == 1
    assert "there is a gap in the proof of Theorem 1" in " ".join(capsys.readouterr().out.split())
