"""Every example of the manual runs, and gives what the manual says.

A page is read from the top in an empty folder. A file that it shows is saved under the name that the next command uses.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from theorycheck import load_paper
from theorycheck.cli import _options, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HEAD = "theorycheck = 1\n"
# Without a stored certificate, a loaded machine may need more than the default.
PATIENCE = ["--seconds", "120"]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def sessions(text):
    return re.findall(r"^\$ theorycheck (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)


class Reader:
    def __init__(self, capsys):
        self.capsys, self.names, self.paper = capsys, {}, None

    def toml(self, text, later):
        """A file without its version goes on from the one before. It holds, unless a command shows otherwise."""
        if text.startswith(HEAD) or self.paper is None:
            self.paper = self.named(".toml", later)
            self.paper.write_text("" if text.startswith(HEAD) else HEAD, "utf-8")
        self.paper.write_text(self.paper.read_text("utf-8") + text, "utf-8")
        if later and later[0][0] == "console":
            return
        paper = load_paper(self.paper)
        assert (checked := paper.verify(seconds=120)).ok, checked
        assert all(account.mended != "gap" for account in paper.audit(seconds=120).statements)
        assert not paper.constants or paper.table(seconds=120).ok
        own = re.findall(r"^\[bound\.([\w-]+)\]", text, re.MULTILINE)
        assert all(main(["tightness", str(self.paper), "--only", name]) == 0 for name in own)

    def latex(self, text, later):
        self.named(".tex", later).write_text(text, "utf-8")

    def csv(self, text, later):
        self.named(".csv", later).write_text(text, "utf-8")

    def named(self, suffix, later):
        found = re.search(rf"[\w-]+\{suffix}", "".join(text for _, text in later))
        return Path(found[0] if found else f"example{suffix}")

    def console(self, text, later):
        assert sessions(text)
        for command, shown in sessions(text):
            words = shlex.split(command, comments=True)
            self.capsys.readouterr()
            status = main(words + PATIENCE * (words[0] in ("verify", "audit") and ".tex" not in words[1]))
            printed = self.capsys.readouterr().out
            assert status != 2 and doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed

    def sh(self, text, later):
        """These commands are slow or need data, so only their options are checked."""
        for command in re.findall(r"(?:^|&& )theorycheck (.*)", text, re.MULTILINE):
            assert _options(shlex.split(command, comments=True)).command

    def json(self, text, later):
        is_certificate = "theorycheck certificate" in text
        Path("example.json").write_text(text, "utf-8")
        assert main(["check", "example.json"] if is_certificate else ["prove", "--batch", "example.json"]) == 0

    def python(self, text, later):
        if text.startswith("@rule"):
            assert text in (ROOT / "theorycheck/kernel/rules.py").read_text("utf-8")
        elif ">>>" in text:
            test = doctest.DocTestParser().get_doctest(text, self.names, "example", None, 0)
            outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
            self.names = test.globs
            assert not outcome.failed, self.capsys.readouterr().out
        else:
            exec(text, self.names)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    reader, found = Reader(capsys), [block for block in blocks(page) if block[0]]
    for index, (language, text) in enumerate(found):
        getattr(reader, language)(text, found[index + 1 :])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
