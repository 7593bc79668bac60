"""A draft's files as a page quotes and names them: without their comments, and without the way to their folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from theorycheck.drafts.texfile import without_comments
from theorycheck.places import Place


class Sources:
    """A page may be passed on, so it tells nothing of the author's machine, nor of notes that the draft hides."""

    def __init__(self, main: Path, texts: Mapping[str, str]) -> None:
        self.main = main
        self.lines = {Path(name): text.split("\n") for name, text in texts.items()}

    @staticmethod
    def bare(latex: str) -> str:
        """The LaTeX without its comments."""
        return without_comments(latex).rstrip()

    def line(self, place: Place) -> str:
        """The text of the line."""
        return self.bare("".join(self.lines.get(place.path, [])[place.line - 1 : place.line]))

    def name(self, path: Path) -> str:
        """The file, as seen from the folder of the main one."""
        return Path(os.path.relpath(path, self.main.parent)).as_posix()

    def anchor(self, place: Place) -> str:
        """`71`, or `proofs.tex:71` outside the main file."""
        return str(place.line) if place.path == self.main else f"{self.name(place.path)}:{place.line}"

    def span(self, place: Place, last: int = 0) -> str:
        """`line 71` or `lines 71 to 75`, after the name of any file but the main one."""
        lines = f"lines {place.line} to {last}" if last > place.line else f"line\u00a0{place.line}"
        return lines if place.path == self.main else f"{self.name(place.path)}, {lines}"

    def shortened(self, message: str) -> str:
        """The message, with the files that it names as seen from the folder of the main one."""
        return message.replace(f"{self.main.parent}{os.sep}", "") if self.main.parent.name else message
