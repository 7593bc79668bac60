"""A draft's own lines, typeset, with what was found for each step beside its line."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.statuses import StatementAudit
from theorycheck.drafts.transcript import Aside, Line, Mathematics, Passage, Reference, transcribe
from theorycheck.notation.tokens import Token
from theorycheck.places import Place
from theorycheck.reports.drafts import FLAGGED
from theorycheck.reports.markup import Content, Markup, chip, tag
from theorycheck.reports.mathml import typeset
from theorycheck.reports.page.authors_latex import as_text, for_converter
from theorycheck.reports.page.draft_steps import draft_step
from theorycheck.reports.page.links import Links
from theorycheck.reports.page.sources import Sources

if TYPE_CHECKING:
    from theorycheck.drafts.auditing import DraftAudit


class Transcript:
    """The draft's passages. Those that are `shown` are the audited statements, and the others that hold a step."""

    def __init__(self, found: DraftAudit, sources: Sources) -> None:
        self.passages, self.sources = transcribe(found.draft), sources
        accounts = {(each.statement.place, each.statement.title): each for each in found.audit.statements}
        headings = ((each.id, accounts.get((each.place, each.title))) for each in found.draft.statements)
        self.accounts: Mapping[str, StatementAudit] = {name: account for name, account in headings if account}
        self.steps = self._placed(found)
        self.shown = [passage for passage in self.passages if self._is_shown(passage)]
        self.anchors: dict[Place, str] = {}
        for line in (line for passage in self.shown for line in passage.lines):
            for number in range(line.place.line, line.last + 1):
                self.anchors.setdefault(line.place._replace(line=number), sources.anchor(line.place))

    def _placed(self, found: DraftAudit) -> dict[int, list[Outcome]]:
        """The steps of each line, by its identity. A step's line is the last to start before its sign."""
        by_file, steps = defaultdict[Path, list[Line]](list), defaultdict(list)
        for line in sorted((line for each in self.passages for line in each.lines), key=lambda line: line.offset):
            by_file[line.place.path].append(line)
        for finding, outcome in zip(found.findings, found.outcomes, strict=True):
            place = outcome.step.place
            lines = by_file[place.path]
            if index := bisect_right(lines, finding.step.offset, key=lambda line: line.offset):
                line = lines[index - 1]
            else:
                line = Line(place, 0, place.line)
                self.passages.append(Passage("text", lines=[line]))
            steps[id(line)].append(outcome)
        return steps

    def _is_shown(self, passage: Passage) -> bool:
        is_audited = passage.statement is not None and passage.statement.id in self.accounts
        return passage.kind == "heading" or is_audited or any(id(line) in self.steps for line in passage.lines)

    @property
    def asides(self) -> list[Aside]:
        """The footnotes, tables, figures and the like."""
        parts = (part for passage in self.passages for line in passage.lines for part in line.parts)
        return [part for part in parts if isinstance(part, Aside)]


def typeset_lines(transcript: Transcript, links: Links) -> Iterator[Content]:
    """The passages that are shown, in the source's order, with a note in the place of the others."""
    writer, shown = _Writer(transcript, links), set(map(id, transcript.shown))
    for is_shown, run in groupby(transcript.passages, lambda passage: id(passage) in shown):
        passages = list(run)
        yield list(map(writer.passage, passages)) if is_shown else writer.gap(passages)


class _Writer:
    def __init__(self, transcript: Transcript, links: Links) -> None:
        self.transcript, self.sources, self.links = transcript, transcript.sources, links
        self.labels = {
            label: (each, line) for each in transcript.passages for line in each.lines for label in line.labels
        }
        self.file = self.sources.main
        self.quoted: set[Place] = set()
        self.anchored: set[str] = set()

    def gap(self, passages: Iterable[Passage]) -> Markup | None:
        lines = [line for passage in passages for line in passage.lines if _has_content(line)]
        spans = []
        for _, run in groupby(lines, lambda line: line.place.path):
            own = list(run)
            spans.append(self.sources.span(own[0].place, own[-1].last))
        return (
            tag("p.left-out.extra", f"Not shown, with no step that was audited: {'; '.join(spans)}") if spans else None
        )

    def passage(self, passage: Passage) -> Markup:
        if passage.kind == "heading" and not any(id(line) in self.transcript.steps for line in passage.lines):
            words = [(self._words(line), " ") for line in passage.lines]
            return tag("h3.extra", words, **self._anchor(passage.lines[0]))
        account = self.transcript.accounts.get(passage.statement.id) if passage.statement else None
        title: Content = None
        if passage.statement and not passage.is_resumed:
            title = tag("b", passage.statement.title), " ", _status(account) if account else None
        # Once a filter has hidden the passages before it, each must name its own file.
        path = passage.lines[0].place.path
        file = tag("p.file.again", self.sources.name(path)) if path != self.sources.main else None
        lines = [self._line(line, title if line is passage.lines[0] else None) for line in passage.lines]
        anchor = {"id": self.links.anchor(account.statement.id)} if account and title else {}
        return tag(f"div.passage.holder.{passage.kind}", file, lines, **anchor)

    def _anchor(self, line: Line) -> dict[str, str]:
        """Several rows may start on one line of the source, and the first has its anchor."""
        name = self.sources.anchor(line.place)
        is_first = name not in self.anchored
        self.anchored.add(name)
        return {"id": self.links.anchor(name, "line")} if is_first else {}

    def _line(self, line: Line, title: Content) -> Content:
        steps, anchor = self.transcript.steps.get(id(line), []), self._anchor(line)
        if not (title or steps or _has_content(line)):
            return tag("span", **anchor) if anchor else None
        file = None if line.place.path == self.file else tag("p.file.extra", self.sources.name(line.place.path))
        self.file = line.place.path
        worst = next((kind for kind in FLAGGED if any(outcome.kind == kind for outcome in steps)), "")
        layout = "display.continued" if _is_continued(line) else "display" if line.is_display else "words"
        return file, tag(
            "div.line.holder" + (f".flagged.{worst}" if worst else ""),
            tag(
                "a.number",
                "\u2013".join(map(str, dict.fromkeys([line.place.line, line.last]))),
                href=self.links.href(self.sources.anchor(line.place), "line"),
                tabindex=-1,
            ),
            tag(f"div.{layout}.searched", title, self._words(line)),
            [draft_step(outcome, self.sources, self.links) for outcome in steps if outcome.kind not in FLAGGED],
            self._source(line),
            [draft_step(outcome, self.sources, self.links) for outcome in steps if outcome.kind in FLAGGED],
            **anchor,
        )

    def _source(self, line: Line) -> Markup | None:
        """The lines of the source that the row stands on, but for those that an earlier row has shown."""
        places = [line.place._replace(line=number) for number in range(line.place.line, line.last + 1)]
        new = [place for place in places if place not in self.quoted]
        self.quoted.update(new)
        return tag("pre.source.searched", "\n".join(map(self.sources.line, new))) if new else None

    def _words(self, line: Line) -> Iterator[Content]:
        for is_text, parts in groupby(line.parts, lambda part: isinstance(part, Token)):
            run = list(parts)
            yield as_text([part for part in run if isinstance(part, Token)]) if is_text else list(map(self._part, run))

    def _part(self, part: Token | Mathematics | Reference | Aside) -> Content:
        if isinstance(part, Mathematics):
            latex = for_converter(part.tokens, self._named)
            return latex if latex == "" else (latex and typeset(latex)) or tag("code", Sources.bare(part.source))
        if isinstance(part, Reference):
            target, name = self.labels.get(part.label), self._named(part.label, is_named=part.is_named)
            return self.links.to_line(target[1].place, name) if target else name
        return tag("span.aside", f" [{part.name}: not checked]") if isinstance(part, Aside) else None

    def _named(self, label: str, is_named: bool = False) -> str:
        """The number of a statement. Equations and sections are not counted here, so they go by their labels."""
        passage, line = self.labels.get(label, (None, None))
        if passage and line and passage.statement and not line.is_display:
            return passage.statement.title if is_named else passage.statement.title.rpartition(" ")[2]
        return f"({label})"


def _status(account: StatementAudit) -> Content:
    is_idle = account.status == "conditional" and not any(outcome.is_proved for outcome in account.steps)
    return chip(account.status), " ", tag("span.aside", "no step of it was checked ") if is_idle else None


def _has_content(line: Line) -> bool:
    tokens: Sequence[Token] = [part for part in line.parts if isinstance(part, Token)]
    return len(tokens) < len(line.parts) or bool(as_text(tokens).strip())


def _is_continued(line: Line) -> bool:
    """Whether it is a row of a display that starts at the column where the rows are aligned."""
    first = line.parts[0] if line.is_display and line.parts else None
    return isinstance(first, Mathematics) and first.tokens[0].text == "&"
