"""Drafts that come as a folder or an archive."""

import gzip
import io
import json
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from theorycheck.audit import runner
from theorycheck.cli import main
from theorycheck.drafts import archives
from theorycheck.drafts.opening import open_draft
from theorycheck.errors import InputError

WHOLE = r"\documentclass{article}\begin{document}%s\end{document}"
PROJECT = {"ms.tex": WHOLE % r"\input{parts/one}", "parts/one.tex": "Plainly\n$2<1$.", "plot.png": "\0"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in ("work", "scratch"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(files, *others):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text.encode()))
        for info in others:
            archive.addfile(info)
    return content.getvalue()


def opened(content, name="a.zip", **options):
    Path(name).write_bytes(content)
    return open_draft(Path(name), **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(PROJECT)),
        ("a.ZIP", zipped({"parts\\": "", **{name.replace("/", "\\"): text for name, text in PROJECT.items()}})),
        ("a.zip", zipped(PROJECT | {"__MACOSX/._ms.tex": WHOLE})),
        ("a.tar", tarred({f"./{name}": text for name, text in PROJECT.items()})),
        *((name, gzip.compress(tarred(PROJECT))) for name in ("a.tar.gz", "a.tgz", "a.gz", "2401.01234v2")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_places_are_inside_the_archive_and_nothing_is_left_behind(folder, capsys, name, content):
    Path(name).write_bytes(content)
    assert main(["audit", name, "--json"]) == 1
    out, err = capsys.readouterr()
    [step] = json.loads(out)["steps"]
    assert (Path(step["file"]), step["line"], step["verdict"]) == (Path("parts/one.tex"), 2, "refuted")
    assert err.startswith("theorycheck: the main file is ms.tex\ntheorycheck: 1 step: 1 refuted")
    assert [path.name for path in folder.glob("*/*")] == [name]


@pytest.mark.parametrize("name", ["a.gz", "a.tex.gz"])
def test_single_compressed_file(name):
    assert [str(step.place) for step in opened(gzip.compress(b"So\n$1<2$. % \0"), name).steps] == ["a.tex:2"]


def test_second_run_searches_nothing(monkeypatch):
    Path("a.zip").write_bytes(zipped({"a.tex": r"For all $x>0$ we have $\log x<x$."}))
    assert main(["audit", "a.zip", "--seconds", "30"]) == 0
    monkeypatch.setattr(runner, "_search", None)
    assert main(["audit", "a.zip"]) == 0


def test_paper_file_is_written_beside_the_archive(folder):
    (folder / "a.zip").write_bytes(zipped({"inner/ms.tex": "$1<2$"}))
    assert main(["init", "../a.zip"]) == 0
    assert main(["verify", "../ms-steps.toml"]) == 0


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"top/a.tex": WHOLE, "top/old/b.tex": WHOLE}, "top/a.tex"),
        ({"macros.tex": "", "text/a.tex": WHOLE}, "text/a.tex"),
        ({"a.tex": r"\input{head}\begin{document}", "head.tex": r"\documentclass{book}"}, "a.tex"),
        ({"a.tex": r"\def\long{1}\input body.tex", "body.tex": WHOLE}, "a.tex"),
        ({"a.tex": WHOLE, "b.tex": "%" + WHOLE, "c.tex": r"\documentclass[a]{subfiles}\begin{document}"}, "a.tex"),
        ({"a.tex": r"\input{b}", "b.tex": ""}, "a.tex"),
        ({"a.tex": WHOLE, "b.tex": "\0"}, "a.tex"),
        ({"a.tex": WHOLE, "b.tex": WHOLE, "00README.XXX": "a.tex ignore\nb.tex toplevelfile\n"}, "b.tex"),
        (
            {
                **dict.fromkeys(("a.tex", "b.tex"), WHOLE),
                "00README.json": json.dumps(
                    {"sources": [{"filename": "a.tex", "usage": "ignore"}, {"usage": "toplevel", "filename": "b.tex"}]}
                ),
            },
            "b.tex",
        ),
    ],
)
def test_main_file_is_found(files, expected):
    assert opened(zipped(files)).path == Path(expected)


def test_choice_of_main_file_is_left_to_the_user():
    content = zipped({"p/main.tex": WHOLE, "p/reply.tex": WHOLE, "p/part.tex": ""})
    with pytest.raises(InputError, match=r"^a.zip: name the main file with --main; .* of p/main.tex, p/reply.tex$"):
        opened(content)
    with pytest.raises(InputError, match=r"holds no other.tex; the main file may be p/main.tex, p/reply.tex$"):
        opened(content, main="other.tex")
    assert {opened(content, main=name).path for name in ("p/reply.tex", "reply.tex", "reply")} == {Path("p/reply.tex")}


def test_all_of_a_folder_may_be_included(capsys):
    Path("p/text").mkdir(parents=True)
    Path("p/text/a.tex").write_text(WHOLE % r"\input{../shared}")
    Path("p/shared.tex").write_text("$1<2$")
    assert main(["audit", "p"]) == 0
    assert "1 proved" in capsys.readouterr().out


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../b.tex", "a/../../b.tex", "..\\b.tex", "C:b.tex", "{folder}/b.tex"])
def test_member_outside_the_archive_is_refused(folder, pack, name):
    with pytest.raises(InputError, match="points outside it"):
        opened(pack({"a.tex": WHOLE, name.format(folder=folder): "$1<2$"}))
    assert list(folder.rglob("*.tex")) == []


def test_nothing_outside_the_archive_is_read(folder):
    (folder / "other.tex").write_text("$1<2$")
    link = tarfile.TarInfo("link.tex")
    link.type, link.linkname = tarfile.SYMTYPE, str(folder / "other.tex")
    draft = opened(tarred({"a.tex": WHOLE % r"\input{link}\input{../../other}"}, link), "a.tar")
    assert (draft.steps, len(draft.problems)) == ((), 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no archive"),
        (b"<html>Log in</html>", "no archive"),
        (zipped(PROJECT)[:-30], "damaged"),
        (zipped(PROJECT, zipfile.ZIP_STORED).replace(b"2<1", b"1<2"), "damaged"),
        (gzip.compress(tarred(PROJECT))[:-30], "damaged"),
        (gzip.compress(b"%PDF-1.5\n\0"), "holds a PDF"),
        (zipped({"a.pdf": ""}), "holds no .tex file"),
        (zipped({"a": "", "a/b.tex": ""}), "cannot unpack it"),
        (zipped(PROJECT, zipfile.ZIP_BZIP2), "unusually compressed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archive_gets_its_reason(content, message):
    with pytest.raises(InputError, match=f"^a.zip: .*{message}"):
        opened(content)


@pytest.mark.parametrize(("limit", "value"), [("MAX_MEMBERS", 2), ("MAX_ARCHIVE_BYTES", 1000), ("MAX_BYTES", 50)])
def test_limits(monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(InputError, match="limited to"):
        opened(gzip.compress(tarred(PROJECT)), "a.tgz")
