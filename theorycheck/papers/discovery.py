"""Which files are paper files. The pytest plugin imports this in every project, so it imports nothing heavy."""

import re
from pathlib import Path

from theorycheck.files import PROOFS

SHARED = "paper.toml"
VERSION_KEY = "theorycheck"

_MARK = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*(?:theorycheck[ \t]*=[ \t]*['\"]?\d+['\"]?\s*(?:#|$)"
    rb"|\[+(?:lemma|proposition|theorem|corollary|erratum)\.)",
    re.MULTILINE,
)


def is_paper_file(path: Path) -> bool:
    """Whether the file is TOML that states the format's version or holds a result."""
    if path.suffix.lower() != ".toml" or path.name.startswith(".") or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            # Without its null bytes a UTF-16 file is recognised, and is then refused by name instead of passed over.
            return bool(_MARK.search(file.read(2**16).replace(b"\0", b"")))
    except OSError:
        return False


def bundled() -> dict[str, Path]:
    """The folder of each paper that ships with the package."""
    return {file.parent.name: file.parent for file in sorted(PROOFS.glob(f"*/{SHARED}"), reverse=True)}
