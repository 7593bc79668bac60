"""Files that an option names for output. One that theorycheck did not write, or that was edited since, is kept."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.files import MAX_BYTES, write_whole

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


def _reason_to_keep(path: Path) -> str | None:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES).replace(b"\r\n", b"\n")
    if seal := _SEAL.search(content):
        is_intact = seal[1].decode() == _checksum(content[: seal.start()]) and not content[seal.end() :].strip()
        return None if is_intact else "it has been edited since theorycheck wrote it"
    if not content or any(re.fullmatch(kind, content, re.DOTALL) for kind in _KINDS):
        return None
    return "theorycheck did not write it"


@dataclass(frozen=True)
class Output:
    """A file to write. Making one checks that it may be written, so make it before the work."""

    path: Path
    force: bool = False

    def __post_init__(self) -> None:
        self._check()

    def write(self, data: str | bytes) -> None:
        """Write the file whole, unless someone has made or changed it during the work."""
        self._check()
        write_whole(self.path, data)

    def _check(self) -> None:
        target = Path(os.path.realpath(self.path))
        if self.path.is_dir():
            raise InputError(f"{self.path}: cannot write it: it is a folder")
        if self.path.exists() and not self.path.is_file():
            return  # A device or a pipe has nothing to lose.
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{self.path}: cannot write it: {folder} is no folder that you may write in")
        if target.exists() and not self.force and (reason := _reason_to_keep(target)):
            raise InputError(f"{self.path} is left as it is, because {reason}. Name another file, or add --force")
