"""Text that one run leaves in the user's cache for the next. Nothing checks it, so it must never decide a verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from theorycheck.errors import InputError
from theorycheck.files import cache_folder, keep_in_cache, read_text

_PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Notes:
    """A note's `key` is all that it depends on. Unless notes `are_kept`, none is read or written."""

    are_kept: bool

    def get(self, key: Sequence[str]) -> str | None:
        """The note under this key, if there is one that can be read."""
        try:
            return read_text(_path(key)) if self.are_kept else None
        except InputError:
            return None

    def keep(self, key: Sequence[str], text: str) -> None:
        """Keep the note, if the cache can be written."""
        if self.are_kept:
            keep_in_cache(_path(key), text)


def _path(key: Sequence[str]) -> Path:
    return cache_folder() / f"{sha256(json.dumps(list(key)).encode()).hexdigest()[:32]}.note"


@cache
def code_digest(*parts: str) -> str:
    """A digest of the source of these parts of the package, for the key of a note that other code would not give."""
    paths = sorted(path for part in parts for path in (_PACKAGE / part).rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
