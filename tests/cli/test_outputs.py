"""No output option replaces a file that is not theorycheck's own."""

import pytest

from theorycheck.cli import main

PAPER = """theorycheck = 1
[symbols]
x = { given = '0 <= x <= 1' }
[lemma.1]
claim = 'x^2 <= x'
[constant.c]
where = 'Lemma 1'
claim = 'x*(1 - x) <= c'
smallest = 'c'
[bound.b]
over = { n = [10, 100] }
truth = '1/n'
bound = '<= 2/n'
"""
DRAFT = "\\documentclass{article}\n\\begin{document}\nClearly $1 < 2$.\n\\end{document}\n"
ROWS = "label,a\n" + "".join(f"{i % 2},{i % 2 + i / 100}\n" for i in range(20))
# Each command, and the file that it writes.
WRITERS = [
    ("audit p.toml --html out", "out"),
    ("audit p.toml --errata out", "out"),
    ("audit d.tex --html out", "out"),
    ("table p.toml -o out", "out"),
    ("table p.toml --standalone -o out", "out"),
    ("table p.toml --format markdown -o out", "out"),
    ("table p.toml --format csv -o out", "out"),
    ("table p.toml --format commands -o out", "out"),
    ("prove x^2>=0 --certificate out", "out"),
    ("constant 2*x-x^2<=c --smallest c --certificate out", "out"),
    ("tightness p.toml --plots .", "b.png"),
    ("tightness p.toml --plots .", "b.pdf"),
    ("knn curve --data rows.csv --n 10 --k 1 --learnability out", "out"),
]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("p.toml", PAPER), ("d.tex", DRAFT), ("rows.csv", ROWS)):
        (tmp_path / name).write_text(text)


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_users_file_is_kept_unless_forced_and_our_own_is_replaced(command, name, tmp_path, capsys):
    file = tmp_path / name
    file.write_text(DRAFT)
    assert main(command.split()) == 2
    printed = capsys.readouterr()
    assert (file.read_text(), printed.out) == (DRAFT, "")
    assert "theorycheck did not write it" in printed.err
    assert main([*command.split(), "--force"]) == 0
    assert file.read_bytes() != DRAFT.encode()
    assert main(command.split()) == 0


@pytest.mark.parametrize("command", ["audit --html d.tex", "audit --errata d.tex", "table -o d.tex"])
def test_an_input_taken_for_the_output_is_refused_before_any_paper_is_read(command, tmp_path, monkeypatch):
    for module in ("audit", "table"):
        monkeypatch.setattr(f"theorycheck.cli.{module}.load_papers", pytest.fail)
    assert main(command.split()) == 2
    assert (tmp_path / "d.tex").read_text() == DRAFT


def test_figures_are_checked_before_they_are_computed(tmp_path, capsys):
    (tmp_path / "figure-3.pdf").write_bytes(b"%PDF-1.5 mine")
    assert main(["knn", "figures", "-o", "."]) == 2
    assert "figure-3.pdf is left as it is" in capsys.readouterr().err


@pytest.mark.parametrize("edit", [lambda text: text + "My remark.\n", lambda text: text.replace("None", "One")])
def test_an_edited_output_is_kept(edit, tmp_path, capsys):
    command, file = ["audit", "p.toml", "--errata", "report.tex"], tmp_path / "report.tex"
    assert main(command) == 0
    file.write_text(edited := edit(file.read_text()))
    assert main(command) == 2
    assert file.read_text() == edited
    assert "edited since" in capsys.readouterr().err


def with_remark(content):
    """The output without its checksum line, and with a word added to its middle line."""
    lines = [line for line in content.splitlines(keepends=True) if b"theorycheck checksum" not in line]
    middle = len(lines) // 2
    return b"".join([*lines[:middle], lines[middle].replace(b"\n", b"") + b" mine\n", *lines[middle + 1 :]])


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_no_edit_to_any_output_is_lost(command, name, tmp_path, monkeypatch, capsys):
    file = tmp_path / name
    assert main(command.split()) == 0
    file.write_bytes(edited := with_remark(file.read_bytes()))
    assert (main(command.split()), file.read_bytes()) == (2, edited)
    # Another machine has no checksum, just as for an output of an earlier release.
    monkeypatch.setenv("THEORYCHECK_CACHE", str(tmp_path / "elsewhere"))
    main(command.split())
    assert edited in [each.read_bytes() for each in tmp_path.glob(f"{name}*")]


def test_an_output_that_may_have_been_edited_is_copied_once_and_over_no_other_copy(tmp_path, capsys):
    command, old = (
        ["table", "p.toml", "--format", "csv", "-o", "out"],
        "paper,id,where,note,direction,printed,closed_form,\n",
    )
    (tmp_path / "out").write_text(old)
    (tmp_path / "out.1.bak").write_text("mine")
    assert (main(command), main(command)) == (0, 0)
    assert {file.name: file.read_text() for file in tmp_path.glob("*.bak")} == {"out.1.bak": "mine", "out.2.bak": old}
    assert "is now in out.2.bak" in capsys.readouterr().err


@pytest.mark.parametrize("command", [command for command, name in WRITERS[:8]])
def test_an_output_with_other_line_ends_is_still_ours(command, tmp_path):
    assert main(command.split()) == 0
    file = tmp_path / "out"
    file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert main(command.split()) == 0
    assert not list(tmp_path.glob("*.bak"))


def test_a_draft_into_which_a_table_was_pasted_is_kept(tmp_path):
    (tmp_path / "out").write_text("% Made by theorycheck. Needs nothing.\n" + DRAFT)
    assert main(["table", "p.toml", "-o", "out"]) == 2


@pytest.mark.parametrize("path", [".", "d.tex/page.html"])
def test_a_path_that_cannot_be_written_is_refused_first(path, capsys):
    assert main(["audit", "d.tex", "--html", path]) == 2
    assert "cannot write it" in capsys.readouterr().err


def test_two_outputs_cannot_share_a_file():
    assert main(["audit", "p.toml", "--html", "out", "--errata", "./out"]) == 2


def test_saving_certificates_keeps_another_file_of_that_name(tmp_path):
    (tmp_path / "p.certificates.jsonl").write_text('{"mine": 1}\n')
    assert main(["verify", "p.toml", "--save-certificates"]) == 2
    assert (tmp_path / "p.certificates.jsonl").read_text() == '{"mine": 1}\n'
