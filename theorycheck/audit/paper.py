"""A loaded paper."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from theorycheck.audit.model import Entry, Erratum, Statement
from theorycheck.audit.scope import Scope


@dataclass(frozen=True, eq=False, repr=False)
class Paper:
    """The contents of a paper file, or of a folder of them.

    `statements` are as printed, and `repaired` are the same with every erratum applied. `scope` holds what all the
    files share. If one file of a folder was asked for, it is the `path`, and only its results are reported.
    `certificates` is the file beside it that may hold the evidence for its steps.
    """

    name: str
    path: Path
    title: str
    authors: str
    note: str
    scope: Scope
    assumptions: Mapping[str, str]
    statements: Mapping[str, Statement]
    repaired: Mapping[str, Statement]
    errata: tuple[Erratum, ...]
    constants: tuple[Entry, ...]
    bounds: tuple[Entry, ...]
    certificates: Path

    def __repr__(self) -> str:
        return f"<Paper {self.name}: {len(self.statements)} statements, {len(self.errata)} errata>"

    def covers(self, statement: str) -> bool:
        """Whether the statement is in the file or folder that was asked for."""
        file = self.statements[statement].place.path
        return self.path in (file, file.parent)
