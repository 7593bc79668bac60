"""A draft's slips and suspects as a LaTeX list for a referee's report. It needs amsmath and amssymb."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from theorycheck.audit.outcomes import FAILURES
from theorycheck.outputs import LATEX_COMMENT, sealed
from theorycheck.reports import drafts
from theorycheck.reports.errata_latex import FIRST_LINE
from theorycheck.reports.inline_math import prose_to_latex
from theorycheck.reports.step_view import StepView
from theorycheck.reports.terminal import one_line

if TYPE_CHECKING:
    from theorycheck.drafts.auditing import DraftAudit

_GROUPS = {"Slips": FAILURES, "Suspects, the likeliest first": ("suspect",)}
# The marks around an opaque quantity are missing from LaTeX's default fonts.
_MARKS = {"«": r"$\langle$", "»": r"$\rangle$"}


def draft_latex(found: DraftAudit) -> str:
    """What the terminal says of each slip and suspect, and how much was checked."""
    lines = [FIRST_LINE, "", rf"\subsection*{{Findings in {_verbatim(found.draft.path.name)}}}"]
    for heading, kinds in _GROUPS.items():
        if outcomes := drafts.by_urgency(found.outcomes, kinds):
            lines += ["", rf"\subsubsection*{{{heading}}}", r"\begin{enumerate}\raggedright"]
            lines += [line for view in map(StepView, outcomes) for line in _item(view)]
            lines += [r"\end{enumerate}"]
    lines += ["", *map(prose_to_latex, drafts.summary(found))]
    return sealed("\n".join(lines) + "\n", LATEX_COMMENT)


def _item(view: StepView) -> Iterator[str]:
    where = f" ({prose_to_latex(view.where)})" if view.where else ""
    yield rf"\item {_verbatim(str(view.step.place))}: \textbf{{{view.label}}}{where}"
    yield rf"\par $\displaystyle {view.typeset_source}$" if view.typeset_source else rf"\par {_verbatim(view.saying)}"
    yield from (rf"\par\emph{{{label}}}\quad {_verbatim(text)}" for label, text in view.rows())
    yield from (rf"\par {_verbatim(line)}" for line in view.model)


def _verbatim(text: str) -> str:
    """The text in typewriter type, in which it does nothing and may break at any command or operator."""
    return rf"\texttt{{{''.join(map(_character, one_line(text)))}}}"


def _character(character: str) -> str:
    if not character.isascii():
        return _MARKS.get(character) or f"{{{prose_to_latex(character)}}}"
    if character.isalnum() or character in " ().":
        return character
    return rf"\allowbreak\symbol{{{ord(character)}}}" if character in "\\{+-*/=" else rf"\symbol{{{ord(character)}}}"
