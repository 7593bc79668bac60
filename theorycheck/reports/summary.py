"""What `verify` prints: the answer first, and as much of the rest as fits on two screens."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.paper import Paper
from theorycheck.audit.statuses import ErratumCheck, StatementAudit
from theorycheck.reports import constant_checks
from theorycheck.reports.results import counted
from theorycheck.reports.standing import FATES, Standing, listing, titles
from theorycheck.reports.terminal import clipped, one_line, wrapped
from theorycheck.reports.verification import at_witness, command, complaint_lines, heading, totals

MOST_LINES = 80
_LONGEST_ENTRY = 24
_MOST_NAMED = 12

Entry = list[str]


@dataclass(frozen=True)
class _Section:
    """Entries under a heading, the most urgent first. The least detail still shows so many as are `kept`.

    So many more are `unwritten`, since they could never fit.
    """

    heading: str
    entries: Sequence[Entry]
    kept: int = 0
    unwritten: int = 0

    def lines(self, detail: int) -> Iterator[str]:
        shown, total = self.entries[: self.kept + detail], len(self.entries) + self.unwritten
        if shown:
            part = f" (the first {len(shown)} of {total})" if len(shown) < total else ""
            yield from ("", self.heading + part)
            yield from (line for entry in shown for line in _cut(entry))


def summary_lines(standings: Sequence[Standing]) -> list[str]:
    """At most `MOST_LINES` lines on one paper or on several. Every section gives up its last entries alike."""
    sections_of = _urgent_sections if len(standings) > 1 else _all_sections
    papers = [(_opening(standing), sections_of(standing)) for standing in standings]
    closing = ["", "Next", *_next_commands(standings)]
    longest = max(len(section.entries) for _, sections in papers for section in sections)
    for detail in range(min(longest, MOST_LINES), -1, -1):
        lines = []
        for opening, sections in papers:
            lines += ["", *opening, *(line for section in sections for line in section.lines(detail))]
        if len(lines[1:] + closing) <= MOST_LINES:
            return lines[1:] + closing
    return _a_line_each(standings, MOST_LINES - len(closing)) + closing


def _cut(entry: Entry) -> Entry:
    """A long entry keeps its last line, which says how to see the rest."""
    return entry if len(entry) <= _LONGEST_ENTRY else [*entry[: _LONGEST_ENTRY - 2], "    ...", entry[-1]]


def _a_line_each(standings: Sequence[Standing], room: int) -> list[str]:
    ordered = sorted(standings, key=_is_as_said)
    lines = [clipped(f"{one_line(each.audit.paper.name)}: {' '.join(each.verdict)}") for each in ordered]
    if len(lines) <= room:
        return lines
    rest = ordered[room - 1 :]
    failing = sum(not _is_as_said(each) for each in rest)
    return [*lines[: room - 1], f"... and {counted(len(rest), 'paper')} more, {failing} of them with a surprise."]


def _is_as_said(standing: Standing) -> bool:
    return standing.audit.verification.ok and not standing.surprising_constants


def _opening(standing: Standing) -> list[str]:
    return [clipped(heading(standing.audit.paper)), *wrapped(" ".join(standing.verdict))]


def _to_mend(standing: Standing) -> _Section:
    """Each entry takes a search for repairs, so none is written after the one that overflows."""
    audit, rows = standing.audit, standing.surprising_constants
    steps = sorted(audit.verification.unexpected, key=lambda outcome: outcome.verdict == "unknown")
    surprises = chain(
        (complaint_lines(outcome, audit.paper) for outcome in steps),
        (wrapped(constant_checks.complaint(row)) for row in rows),
    )
    entries: list[Entry] = []
    for lines in surprises:
        entries.append([*lines])
        if sum(len(_cut(entry)) for entry in entries) > MOST_LINES:
            break
    return _Section("To mend first", entries, kept=1, unwritten=len(steps) + len(rows) - len(entries))


def _urgent_sections(standing: Standing) -> list[_Section]:
    remarks = standing.audit.verification.remarks
    return [
        _to_mend(standing),
        _Section("What must change, in the words of the paper file", list(_changes(standing))),
        _Section("What is unchecked", list(_unchecked(standing))),
        _Section("Notes", [_item(f"{each.place}: note: {each.text}") for each in remarks]),
    ]


def _all_sections(standing: Standing) -> list[_Section]:
    first, *rest = _urgent_sections(standing)
    verification = standing.audit.verification
    written = replace(verification, steps=tuple(each for each in verification.steps if each.step.role != "probe"))
    counts = [totals(written), standing.constants and constant_checks.totals(standing.constants)]
    results = _Section("Results", list(_results(standing)), kept=len(FATES))
    return [first, results, *rest, _Section("Totals", [_item(text) for text in counts if text])]


def _item(text: str) -> Entry:
    return [*wrapped(text, "  - ")]


def _list(what: str, names: Sequence[str]) -> Entry:
    return _item(f"{what}: {listing(names, _MOST_NAMED)}.")


def _results(standing: Standing) -> Iterator[Entry]:
    width = max((len(FATES[name]) for name in standing.fates), default=0)
    for name, accounts in standing.fates.items():
        names = list(map(_with_witness, accounts)) if name == "false" else titles(accounts)
        yield [*wrapped(listing(names, _MOST_NAMED), f"  {FATES[name]:<{width}}  ")]


def _with_witness(account: StatementAudit) -> str:
    return account.statement.title + (at_witness(account.probe) if account.probe else "")


def _changes(standing: Standing) -> Iterator[Entry]:
    yield from map(_change, standing.changes)
    if recorded := [row for row in standing.false_constants if row.verdict == "proved"]:
        values = [f"{row.printed} in {row.constant.where or row.constant.id}" for row in recorded]
        yield _list("Constants that are false as printed", values)
    if len(standing.slips) <= _MOST_NAMED // 2:
        yield from (_change([check]) for check in standing.slips)
    else:
        kinds = Counter(check.erratum.kind for check in standing.slips)
        yield _item(f"{listing([counted(count, kind) for kind, count in kinds.items()])} that change no statement.")


def _change(checks: Sequence[ErratumCheck]) -> Entry:
    erratum, where = checks[0].erratum, list(dict.fromkeys(check.title for check in checks))
    saying = f"Effect: {erratum.effect}" if erratum.effect else erratum.note
    return _item(f"{listing(where, _MOST_NAMED)}: {erratum.title or erratum.id}. {saying}")


def _unchecked(standing: Standing) -> Iterator[Entry]:
    paper = standing.audit.paper
    for basis, outcomes in standing.unchecked.items():
        yield _list(counted(len(outcomes), f"{basis} step"), _places(outcomes, paper))
    if formulaless := standing.formulaless:
        yield _list("Stated in words, so that the kernel saw only steps", titles(formulaless))
    if standing.assumptions:
        yield _list("Whether the assumptions can be met", standing.assumptions)
    if doubtful := [check.erratum.id for check in standing.audit.errata if check.standing == "unchecked"]:
        yield _list("Errata with nothing for the kernel to refute", doubtful)
    if paper.bounds:
        yield _item(f"{counted(len(paper.bounds), 'bound')} left out of this verdict.")


def _places(outcomes: Iterable[Outcome], paper: Paper) -> list[str]:
    counts = Counter(outcome.step.statement for outcome in outcomes)
    return [paper.statements[name].title + f" [{count}]" * (count > 1) for name, count in counts.items()]


def _next_commands(standings: Sequence[Standing]) -> list[str]:
    """What to run on the paper that most needs it."""
    standing = min(standings, key=lambda each: (_is_as_said(each), -len(each.audit.errata)))
    paper = standing.audit.paper
    commands = {command("verify", paper): "this paper alone, in more detail"} if len(standings) > 1 else {}
    if worst := standing.worst:
        commands[command("audit", paper, "--only", worst.statement.id)] = "one result, and all that it rests on"
        commands[command("audit", paper, "--html", "audit.html")] = "all of it, as a page"
        commands[command("verify", paper, "--steps")] = "every step"
    if paper.constants:
        commands[command("table", paper, "--format", "markdown")] = "the best constants"
    if paper.bounds:
        commands[command("tightness", paper)] = "each bound beside the truth"
    width = max(map(len, commands), default=0)
    return [f"  {line:<{width}}  # {purpose}" for line, purpose in commands.items()]
