"""The audit of a draft for a referee: slips, then suspects, then how much was checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from theorycheck.audit.outcomes import FAILURES, Outcome
from theorycheck.reports.results import counted
from theorycheck.reports.step_view import StepView

if TYPE_CHECKING:
    from theorycheck.drafts.auditing import DraftAudit

FLAGGED = (*FAILURES, "suspect")
# The most pressing first.
STEP_KINDS = (*FLAGGED, "question", "unknown", "proved", "skipped")


@dataclass(frozen=True)
class Tally:
    """The number of steps of each kind, and of the proofs that are `assuming` a customary range."""

    counts: Counter[str]
    assuming: int

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Tally:
        """The tally of a draft's steps."""
        assuming = sum(bool(each.step.excerpt and each.step.excerpt.assumed) for each in outcomes if each.is_proved)
        return cls(Counter(outcome.kind for outcome in outcomes), assuming)

    @property
    def checked(self) -> int:
        """The number of steps that the kernel decided."""
        return sum(self.counts[kind] for kind in (*FAILURES, "proved"))

    @property
    def coverage(self) -> float:
        """The percentage of the steps that the kernel decided."""
        return 100 * self.checked / self.counts.total() if self.counts else 0


def by_urgency(outcomes: Iterable[Outcome], kinds: Collection[str]) -> list[Outcome]:
    """The steps of these kinds, kind by kind. Suspects come likeliest first, and the others in the draft's order."""

    def urgency(outcome: Outcome) -> tuple[int, int]:
        suspicion = outcome.step.excerpt and outcome.step.excerpt.suspicion
        return STEP_KINDS.index(outcome.kind), -suspicion.weight if suspicion else 0

    return sorted((outcome for outcome in outcomes if outcome.kind in kinds), key=urgency)


def lines(audit: DraftAudit, more: Collection[str] = ()) -> Iterator[str]:
    """Each slip, each suspect and each step of `more` kinds as `file:line: ...`, and then the summary."""
    kinds = {*FLAGGED, *more}
    for view in map(StepView, by_urgency(audit.outcomes, kinds)):
        yield from entry(view)
        if view.label != "skipped":
            yield ""
    if "skipped" in kinds and any(outcome.kind == "skipped" for outcome in audit.outcomes):
        yield ""
    yield from summary(audit)
    if hidden := [kind for kind in STEP_KINDS if kind not in kinds and any(o.kind == kind for o in audit.outcomes)]:
        yield f"For the other steps add --all, or for some of them --show {','.join(hidden)}"
    elif premises := audit.draft.premises:
        further = counted(len(premises), "further relation")
        yield f"Taken on trust in proofs: {further}, such as hypotheses and definitions, which --json lists."


def entry(view: StepView) -> list[str]:
    """The lines on one step."""
    where = f" ({view.where})" if view.where else ""
    rows = (f"    {label:<7} {text}" for label, text in view.rows())
    model = (f"{'':12}{line}" for line in view.model)
    return list(map(_printable, (f"{view.step.place}: {view.label}{where}: {view.saying}", *rows, *model)))


def summary(audit: DraftAudit) -> list[str]:
    """How much was checked, and on what that rests."""
    found = [coverage(Tally.of(audit.outcomes))]
    if problems := audit.draft.problems:
        found.append(f"The source was read only in part: see {', '.join(str(problem.place) for problem in problems)}.")
    return list(map(_printable, found))


def coverage(tally: Tally) -> str:
    """The steps of each kind, and how many of them were checked."""
    counts, total = tally.counts, tally.counts.total()
    if not total:
        return "Nothing was checked: no comparison was found in math mode."
    shown = (kind for kind in STEP_KINDS if counts[kind] or kind in ("refuted", "proved"))
    parts = {k: counted_as(counts[k], k) for k in shown}
    if tally.assuming:
        parts["proved"] += f" ({tally.assuming} under assumed ranges)"
    start = f"{counted(total, 'step')}: {', '.join(parts.values())}."
    if tally.checked == total:
        return f"{start} Each was checked, but not the prose that joins them."
    return f"{start} Only {tally.checked} ({int(tally.coverage)}%) could be checked; the others may be false."


def counted_as(count: int, kind: str) -> str:
    """`2 proved`, or `2 suspects`."""
    return counted(count, kind) if kind in ("suspect", "question") else f"{count} {kind}"


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
