"""The audit of a draft for a terminal: each step at its line, and how much was checked."""

from collections.abc import Iterator

from theorycheck.drafts.auditing import DraftAudit
from theorycheck.reports.results import counted
from theorycheck.reports.step_view import STEP_KINDS, StepView


def lines(audit: DraftAudit) -> Iterator[str]:
    """Each step as `file:line: ...`, with the most pressing kind last, next to the counts."""
    views = list(map(StepView, audit.outcomes))
    for kind in reversed(STEP_KINDS):
        for view in (view for view in views if view.label == kind):
            where = f" ({view.where})" if view.where else ""
            yield _printable(f"{view.step.place}: {kind}{where}: {view.saying}")
            yield from (_printable(f"    {label:<7} {text}") for label, text in view.rows())
            yield from (f"{'':12}{line}" for line in view.model)
        if audit.counts[kind]:
            yield ""
    yield from summary(audit)


def summary(audit: DraftAudit) -> list[str]:
    """The counts. Skipped steps are always among them, since nothing checked those."""
    return list(map(_printable, _summary(audit)))


def _summary(audit: DraftAudit) -> Iterator[str]:
    counts, total = audit.counts, len(audit.findings)
    shown = [kind for kind in STEP_KINDS if counts[kind] or kind in ("refuted", "proved", "skipped")]
    parts = [counted(counts[kind], kind) if kind == "question" else f"{counts[kind]} {kind}" for kind in shown]
    yield f"{counted(total, 'step')}: {', '.join(parts)}."
    if not total:
        yield "No comparison was found in math mode."
    elif audit.checked < total:
        share = f"{audit.checked} of the {counted(total, 'step')} ({int(audit.coverage)}%)"
        yield f"Only {share} could be checked. The others may be false, and no prose was checked."
    else:
        yield "Each step was checked, but not the prose that joins them."
    if premises := audit.draft.premises:
        more = counted(len(premises), "further relation")
        yield f"Taken on trust in proofs: {more}, such as hypotheses and definitions, which --json lists."
    if problems := audit.draft.problems:
        yield f"The source was read only in part: see {', '.join(str(problem.place) for problem in problems)}."


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
