"""Which file of a folder is the one that LaTeX is run on."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.files import read_text

_MAX_NAMED = 20
_COMMENT = re.compile(r"(?<!\\)%.*")
_DOCUMENT = re.compile(r"\\document(class|style)\b|\\begin\s*\{document\}")
# What the subfiles or standalone package can typeset alone is only a part.
_PART = re.compile(r"\\documentclass\s*(\[[^]]*\])?\s*\{(subfiles|standalone)\}")
_INCLUSION = re.compile(r"\\(?:input|include|subfile)\b\s*\{?\s*([^\s{}\\]+)")
# The two forms of arXiv's 00README.
_TOP_LEVEL = re.compile(r'^(\S+)\s+toplevelfile|\{(?=[^{}]*"toplevel")[^{}]*?"filename"\s*:\s*"([^"]+)"', re.MULTILINE)


def tex_files(folder: Path) -> Iterator[Path]:
    """The .tex files in the folder and below it, but for hidden ones."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() == ".tex" and path.is_file())


def main_file(folder: Path, named: str | None, label: Path) -> Path:
    """The file that is `named`, or else the only one that can be the main file. Messages call the folder `label`."""
    sources = list(tex_files(folder))
    if not sources:
        raise InputError(f"{label}: it holds no .tex file")
    matching = [path for path in sources if named and _is_called(path, named)]
    if named and folder / named in matching:
        return folder / named
    found = matching if named else _declared(folder, sources) or _outermost(_documents(sources))
    if len(found) == 1:
        return found[0]
    if named and not found:
        raise InputError(f"{label}: it holds no {named}; the main file may be {_listed(_documents(sources), folder)}")
    raise InputError(f"{label}: name the main file with --main; it may be any of {_listed(found, folder)}")


def _is_called(path: Path, name: str) -> bool:
    parts = Path(name).parts
    return parts in (path.parts[-len(parts) :], path.with_suffix("").parts[-len(parts) :])


def _declared(folder: Path, sources: Sequence[Path]) -> list[Path]:
    notes = (read_text(note, errors="replace") for note in folder.glob("00README*") if note.is_file())
    paths = {folder / (old or new) for note in notes for old, new in _TOP_LEVEL.findall(note)}
    return [path for path in sources if path in paths]


def _documents(sources: Sequence[Path]) -> list[Path]:
    """Those that make a document and that no other file includes, or all of them if there is none such."""
    texts = {path: _COMMENT.sub("", _text(path)) for path in sources}
    wholes = {path: text for path, text in texts.items() if not _PART.search(text)}
    includes = {
        path: {path.parent / f"{name.removesuffix('.tex')}.tex" for name in _INCLUSION.findall(text)}
        for path, text in wholes.items()
    }
    started = {path for path, text in wholes.items() if _DOCUMENT.search(text)}
    included = {other for others in includes.values() for other in others}
    documents = [path for path in wholes if path in started or includes[path] & started]
    return [path for path in documents or sources if path not in included] or documents or list(sources)


def _text(path: Path) -> str:
    """A file that cannot be read is no obstacle until the draft includes it."""
    try:
        return read_text(path, errors="replace")
    except InputError:
        return ""


def _outermost(paths: Sequence[Path]) -> list[Path]:
    depth = min(len(path.parts) for path in paths)
    return [path for path in paths if len(path.parts) == depth]


def _listed(paths: Sequence[Path], folder: Path) -> str:
    names = ", ".join(path.relative_to(folder).as_posix() for path in paths[:_MAX_NAMED])
    return f"{names} and {len(paths) - _MAX_NAMED} more" if len(paths) > _MAX_NAMED else names
