"""Where something stands in a user's file, and help with a name that is not found there."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from theorycheck.errors import InputError


def as_typed(path: Path) -> Path:
    """The path from the working directory, if it is under that."""
    here = Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


class Place(NamedTuple):
    """A line of a file."""

    path: Path
    line: int

    def __str__(self) -> str:
        return f"{as_typed(self.path)}:{self.line}"

    def error(self, message: str) -> InputError:
        """An error to raise about this line."""
        return InputError(f"{self}: {message}")


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about an unknown word: the nearest known one, or else the other advice."""
    spellings = {name.lower(): name for name in known}
    for match in get_close_matches(word.lower(), spellings, 1):
        return f"; did you mean '{spellings[match]}'?"
    return f"; {otherwise}" if otherwise else ""
