"""Files that an option names for output. Nothing that someone else wrote or edited is lost, unless that is forced.

A file is replaced if its checksum, in its last line or in the user's cache, shows it to be as theorycheck left it. If
there is no checksum to ask, but it is of a kind that theorycheck writes, a copy of it is kept. Any other file stays.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
from dataclasses import dataclass
from enum import Enum
from hashlib import sha256
from itertools import count
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.files import MAX_BYTES, cache_folder, keep_in_cache, write_whole

LATEX_COMMENT, HTML_COMMENT = "% {}", "<!-- {} -->"

_SEAL = re.compile(rb"^(?:%|<!--) theorycheck checksum ([0-9a-f]{16})(?: -->)?$", re.MULTILINE)
# The whole of each kind of output that may come without a checksum.
_KINDS = (
    rb'\s*\{\s*"format":\s*"theorycheck certificate",.*',
    rb"paper,id,where,note,direction,printed,closed_form,.*",
    rb"n,k,test_row,label,wrong,learnability\n.*",
    rb"\x89PNG.{,200}Software\0theorycheck.*",
    rb"%PDF-.*/Creator \(theorycheck\).*",
    rb"% Made by theorycheck\. [^\n]*\n(?!.*\\(?:documentclass|section|begin\{document\})).*",
    rb"\\documentclass\{article\}\n(?:\\[^\n]*\n){4}\\begin\{document\}\n% Made by theorycheck\. "
    rb".*\\endgroup\s*\\end\{document\}\n",
    rb"### Constants in [^\n]*\n\n\| Where \|.*",
    rb"<!DOCTYPE html>\n.*<footer>Made by theorycheck [^<]*</footer>\s*</body>\n",
)


def sealed(text: str, comment: str) -> str:
    """The text with its checksum in a last line, so that a later run can tell whether someone has edited it."""
    return text + comment.format(f"theorycheck checksum {_checksum(text.encode())}") + "\n"


def _checksum(content: bytes) -> str:
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


class _Origin(Enum):
    """Where the contents of a file come from. The value says why they may not be replaced."""

    OURS = ""
    UNSURE = None
    EDITED = "it has been edited since theorycheck wrote it"
    FOREIGN = "theorycheck did not write it"


def _record(target: Path) -> Path:
    """The file in the cache that lists the checksums of all that was written to the target."""
    return cache_folder() / f"{_checksum(os.fsencode(target))}.written"


def _checksums(target: Path) -> list[str]:
    with contextlib.suppress(OSError, ValueError):
        return _record(target).read_text("ascii").split()
    return []


def _origin(target: Path, content: bytes) -> _Origin:
    content, written = content.replace(b"\r\n", b"\n"), _checksums(target)
    if not content or _checksum(content) in written:
        return _Origin.OURS
    if seal := _SEAL.search(content):
        is_intact = seal[1].decode() == _checksum(content[: seal.start()]) and not content[seal.end() :].strip()
        return _Origin.OURS if is_intact else _Origin.EDITED
    if not any(re.fullmatch(kind, content, re.DOTALL) for kind in _KINDS):
        return _Origin.FOREIGN
    return _Origin.EDITED if written else _Origin.UNSURE


def _set_aside(path: Path, content: bytes) -> None:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    copy = next(name for name in names if not os.path.lexists(name))
    write_whole(copy, content)
    print(f"theorycheck: {path} may have been edited, so what it held is now in {copy}", file=sys.stderr)


@dataclass(frozen=True)
class Output:
    """A file to write. Making one checks that it may be written, so make it before the work."""

    path: Path
    force: bool = False

    def __post_init__(self) -> None:
        self._check()

    @property
    def _target(self) -> Path:
        return Path(os.path.realpath(self.path))

    def write(self, data: str | bytes) -> None:
        """Write the file whole, unless someone has made or changed it during the work."""
        content = data.encode() if isinstance(data, str) else data
        doubtful = self._check()
        if doubtful is not None and doubtful != content:
            _set_aside(self.path, doubtful)
        write_whole(self.path, content)
        if self.path.is_file():
            checksums = dict.fromkeys([*_checksums(self._target), _checksum(content)])
            keep_in_cache(_record(self._target), "\n".join(checksums))

    def _check(self) -> bytes | None:
        """Raises InputError if the file may not be replaced. Returns its contents if they may have been edited."""
        target = self._target
        if self.path.is_dir():
            raise InputError(f"{self.path}: cannot write it: it is a folder")
        if self.path.exists() and not self.path.is_file():
            return None  # A device or a pipe has nothing to lose.
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{self.path}: cannot write it: {folder} is no folder that you may write in")
        if self.force or not target.exists():
            return None
        with target.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        origin = _origin(target, content) if len(content) <= MAX_BYTES else _Origin.FOREIGN
        if origin.value:
            advice = "Name another file, or add --force"
            raise InputError(f"{self.path} is left as it is, because {origin.value}. {advice}")
        return content if origin is _Origin.UNSURE else None
