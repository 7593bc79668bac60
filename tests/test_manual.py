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
