"""Drafts for the Python interface, with findings that show themselves in a terminal or a notebook."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from theorycheck.audit.excerpts import Edit
from theorycheck.audit.outcomes import FAILURES, Outcome
from theorycheck.audit.runner import DRAFT_SECONDS, Settings
from theorycheck.drafts.auditing import DraftAudit, audit
from theorycheck.drafts.opening import open_draft
from theorycheck.errors import InputError
from theorycheck.places import Place
from theorycheck.reports import drafts
from theorycheck.reports.fields import Fields
from theorycheck.reports.fields.of_audits import draft_fields, step_fields
from theorycheck.reports.step_view import StepView


@dataclass(frozen=True, repr=False)
class Finding:
    """One step of a draft. Its `kind` is its `verdict`, or `suspect` or `question` for some that are unknown."""

    place: Place
    latex: str
    verdict: str
    kind: str
    edit: Edit | None
    _outcome: Outcome = field(compare=False)

    def fields(self) -> Fields:
        """The step as in `--json`, with its hypotheses and its evidence."""
        return step_fields(self._outcome)

    def __repr__(self) -> str:
        return "\n".join(drafts.entry(StepView(self._outcome)))


def _finding(outcome: Outcome) -> Finding:
    excerpt = outcome.step.excerpt
    assert excerpt
    return Finding(outcome.step.place, excerpt.latex, outcome.verdict, outcome.kind, excerpt.edit, outcome)


class DraftReport:
    """The `steps` in the draft's order, the `slips` and the ranked `suspects` among them, and the `coverage`.

    That is the percentage of the steps that were decided. `problems` names each part that could not be read.
    """

    def __init__(self, found: DraftAudit) -> None:
        self._found = found
        self.steps = list(map(_finding, found.outcomes))
        self.slips = list(map(_finding, drafts.by_urgency(found.outcomes, FAILURES)))
        self.suspects = list(map(_finding, drafts.by_urgency(found.outcomes, ["suspect"])))
        self.coverage = drafts.Tally.of(found.outcomes).coverage
        self.problems = [f"{problem.place}: {problem.message}" for problem in found.draft.problems]

    def fields(self) -> Fields:
        """The audit as in `--json`."""
        return draft_fields(self._found)

    def text(self, *show: str) -> str:
        """The report of the terminal, with the steps of these kinds beside the slips and the suspects."""
        _check_kinds(show)
        return "\n".join(drafts.lines(self._found, show))

    def html(self) -> str:
        """The page of `--html`."""
        from theorycheck.reports.page import draft_page

        return draft_page(self._found)

    def latex(self) -> str:
        """The list of `--errata`."""
        from theorycheck.reports.draft_latex import draft_latex

        return draft_latex(self._found)

    def paper_file(self) -> str:
        """The text that `init` writes, to go on from by hand."""
        from theorycheck.drafts.starter import paper_file

        return paper_file(self._found.audit.paper)

    def __bool__(self) -> NoReturn:
        raise TypeError("a report is neither true nor false: look at its .slips, .suspects and .coverage")

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        from theorycheck.reports.page import framed

        return framed(self.html())


def _check_kinds(kinds: Collection[str]) -> None:
    for kind in kinds:
        if kind not in drafts.STEP_KINDS:
            raise InputError(f"a step is one of {', '.join(drafts.STEP_KINDS)}, and not '{kind}'")


def audit_draft(
    path: str | os.PathLike[str],
    only: str | None = None,
    *,
    main: str | None = None,
    root: str | os.PathLike[str] | None = None,
    seconds: float = DRAFT_SECONDS,
    cache: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> DraftReport:
    """Audit a .tex file, or a folder or an archive with one. Raises `InputError` if it cannot be read.

    The other arguments are the options of `theorycheck audit`.
    """
    settings = Settings(seconds, cache, jobs, scheduler)
    return DraftReport(audit(open_draft(Path(path), main, Path(root) if root else None), settings, only))
