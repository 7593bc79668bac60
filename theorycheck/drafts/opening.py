"""A draft in the forms in which users have one: a .tex file, a folder or an archive."""

from __future__ import annotations

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from theorycheck.drafts.archives import is_archive, unpack
from theorycheck.drafts.main_file import main_file, tex_files
from theorycheck.errors import InputError
from theorycheck.papers.discovery import bundled, is_paper_file

if TYPE_CHECKING:
    from theorycheck.drafts.walk import Draft

_OTHER_ARCHIVES = (".bz2", ".xz", ".7z", ".rar")


def is_draft(name: str) -> bool:
    """Whether this is a LaTeX source in some form: a file, an archive, a PDF, or a folder with no paper file."""
    path = Path(name)
    if not path.is_dir():
        return path.suffix.lower() in (".tex", ".pdf", *_OTHER_ARCHIVES) or is_archive(path)
    return name not in bundled() and any(tex_files(path)) and not any(map(is_paper_file, path.rglob("*")))


def open_draft(path: Path, main: str | None = None, root: Path | None = None) -> Draft:
    """Read the draft. `main` names the main file of a folder or an archive, and `root` a wider folder to read in."""
    from theorycheck.drafts.walk import read_draft

    if path.is_dir():
        return read_draft(main_file(path, main, path), root or path)
    if not is_archive(path):
        _check_is_tex(path, main)
        return read_draft(path, root)
    if root:
        raise InputError("--root does not go with an archive, of which all is read and nothing else")
    with TemporaryDirectory(prefix="theorycheck-") as folder:
        unpack(path, Path(folder))
        # Read from within, each place and each message has its path in the archive.
        with chdir(folder):
            return read_draft(main_file(Path(), main, path), Path())


def _check_is_tex(path: Path, main: str | None) -> None:
    if path.suffix.lower() == ".pdf":
        raise InputError(f"{path}: a PDF cannot be read; name the main .tex file of its source")
    if path.suffix.lower() in _OTHER_ARCHIVES:
        raise InputError(f"{path}: only .zip, .tar and .gz archives are read; unpack it, and name its folder")
    if path.suffix.lower() != ".tex":
        raise InputError(f"{path}: expected a .tex file, or a folder or an archive with one")
    if main:
        raise InputError("--main goes with a folder or an archive")
