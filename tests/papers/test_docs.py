"""The manual's paper files, run as a reader would."""

import doctest
import re
from pathlib import Path

from theorycheck import load_paper
from theorycheck.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


def test_the_tutorial_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    statuses = []
    for language, text in blocks("tutorial.md"):
        if language == "toml":
            with open("jl.toml", "a", encoding="utf-8") as file:
                file.write(text)
        else:
            command, _, shown = text.partition("\n")
            statuses.append(main([*command.split()[2:], "--seconds", "120"]))
            printed = capsys.readouterr().out
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert statuses == [0, 0, 0, 1, 0]


def test_the_first_example_of_the_format_is_verified(write):
    audit = load_paper(write(blocks("paper-files.md")[0][1], head="")).audit(seconds=120)
    assert [account.status for account in audit.statements] == ["verified", "verified"]


def test_the_structured_example_of_the_format_is_verified(write):
    [text] = [text for _, text in blocks("paper-files.md") if "markov" in text]
    assert [account.status for account in load_paper(write(text, head="")).audit().statements] == ["verified"] * 2
