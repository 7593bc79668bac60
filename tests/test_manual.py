"""The manual's examples give what it says they give."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from theorycheck.cli import main

DOCS = Path(__file__).parent.parent / "docs"


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(DOCS / "api.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_the_audit_of_a_draft(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source, console = re.findall(r"```\w+\n(.*?)```", (DOCS / "drafts.md").read_text("utf-8"), re.DOTALL)
    Path("paper.tex").write_text(source, "utf-8")
    assert main(["audit", "paper.tex"]) == 1
    found, shown = (re.sub(r" +repair .*\n", "", text) for text in (capsys.readouterr().out, console))
    assert f"$ theorycheck audit paper.tex\n{found}" == shown


@pytest.mark.parametrize(
    "page", ["asymptotics.md", "commands.md", "evaluating.md", "notation.md", "structured.md", "../README.md"]
)
def test_the_console_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^\$ theorycheck (.*)\n((?:[^$`].*\n)*)", (DOCS / page).read_text("utf-8"), re.MULTILINE)
    assert examples
    for words, output in examples:
        main(shlex.split(words))
        assert capsys.readouterr().out == output, words
