"""Which names on the command line stand for a draft, and the main file of each."""

import re
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.papers.discovery import bundled, is_paper_file

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
# A part that the subfiles or standalone package can typeset alone has a class too.
_MAIN = re.compile(r"^[^%\n]*\\document(class|style)\b(?!\s*(\[[^]]*\])?\s*\{(subfiles|standalone)\})", re.MULTILINE)


def is_draft(name: str) -> bool:
    """Whether this is a LaTeX source in some form: a file, an archive, a PDF, or a folder with no paper file."""
    path = Path(name)
    if not path.is_dir():
        return path.suffix.lower() in (".tex", ".pdf", *_ARCHIVES)
    return name not in bundled() and bool(_sources(path)) and not any(map(is_paper_file, path.rglob("*")))


def main_file(path: Path) -> Path:
    """The .tex file to start from."""
    if path.is_dir():
        return _main_in(path)
    if path.suffix.lower() == ".pdf":
        raise InputError(f"{path}: a PDF cannot be read; name the main .tex file of its source")
    if path.suffix.lower() in _ARCHIVES:
        raise InputError(f"{path}: an archive cannot be read; unpack it, and name its folder or the main .tex file")
    if path.suffix.lower() != ".tex":
        raise InputError(f"{path}: expected a .tex file; a file to write is named with -o")
    return path


def _main_in(folder: Path) -> Path:
    sources = _sources(folder)
    mains = [path for path in sources if _MAIN.search(read_text(path, errors="replace"))] or sources
    if not mains:
        raise InputError(f"{folder}: no .tex file in this folder")
    if len(mains) > 1:
        raise InputError(f"{folder}: name the main file; it may be any of {', '.join(path.name for path in mains)}")
    return mains[0]


def _sources(folder: Path) -> list[Path]:
    paths = (path for path in folder.glob("[!.]*") if path.suffix.lower() == ".tex")
    return sorted(path for path in paths if path.is_file())
