"""The page of a draft: what was found, the author's own lines, each statement's status, and what was not checked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from theorycheck.audit.outcomes import FAILURES, Outcome, by_statement
from theorycheck.reports import drafts
from theorycheck.reports.markup import Content, Markup, chip, facts, join, prose, row, separated, table, tag
from theorycheck.reports.page import terms
from theorycheck.reports.page.counts import tally
from theorycheck.reports.page.draft_lines import Transcript, typeset_lines
from theorycheck.reports.page.draft_steps import edited, saying
from theorycheck.reports.page.filters import filtered, to_kind
from theorycheck.reports.page.frame import article, whole_page
from theorycheck.reports.page.graph import graph_section
from theorycheck.reports.page.links import Links
from theorycheck.reports.page.sources import Sources
from theorycheck.reports.results import counted

if TYPE_CHECKING:
    from theorycheck.drafts.auditing import DraftAudit

_WEAK = (*drafts.FLAGGED, "question", "unknown")
_MAX_LISTED = 4
_PROSE = (
    "Only single equations and inequalities are checked, each under the hypotheses shown beside it. The prose that "
    "joins them is not, so no statement is verified as a whole. Footnotes, tables, figures, algorithms, comments and "
    "verbatim text are passed over."
)


def draft_page(found: DraftAudit) -> str:
    """The page of a draft's audit."""
    page, title = _DraftPage(found), found.audit.paper.title
    switch = tag("label", tag("input.sources", type="checkbox"), " LaTeX source")
    sections = {
        "Findings": page.findings(),
        "Text": filtered(found.outcomes, page.links, typeset_lines(page.transcript, page.links), switch),
        "Statements": page.statements(),
        "Graph": graph_section(found.audit, page.links),
        "Not checked": page.unchecked(),
        "Terms": terms.terms_section(terms.OF_DRAFTS),
    }
    opening = tag("h1", title), page.verdict(), tag("p.quiet.small", terms.pointer(page.links))
    return whole_page(f"Audit: {title}", article(page.links, opening, sections))


class _DraftPage:
    def __init__(self, found: DraftAudit) -> None:
        self.found, self.tally = found, drafts.Tally.of(found.outcomes)
        self.sources = Sources(found.draft.path, found.draft.texts)
        self.transcript = Transcript(found, self.sources)
        stated = {each.statement.id for each in self.transcript.shown if each.statement and not each.is_resumed}
        accounts = (account for name, account in self.transcript.accounts.items() if name in stated)
        titles = {account.statement.id: account.statement.title for account in accounts}
        steps = frozenset(outcome.step.id for outcome in found.outcomes)
        self.links = Links("", titles, steps, lines=self.transcript.anchors)

    def verdict(self) -> Markup:
        counts, links, problems = self.tally.counts, self.links, self.found.draft.problems
        kinds = [kind for kind in drafts.STEP_KINDS if counts[kind]]
        mood = next((kind for kind in kinds if kind in drafts.FLAGGED), "conditional")
        partly = (f"The source was read only in part: {counted(len(problems), 'place')} could not be followed. ",)
        return tag(
            f"div.verdict.{mood}",
            tag("p.headline", self._headline()),
            tag("div.bar", (tag(f"span.{kind}", style=f"flex: {counts[kind]}") for kind in kinds), aria_hidden="true"),
            tag("p", separated((to_kind(kind, links, chip(kind), f" {counts[kind]}") for kind in kinds), "\u2003")),
            tag("p", drafts.coverage(self.tally)),
            tag(
                "p",
                tag("b", partly) if problems else None,
                "Prose, footnotes and tables are passed over: see ",
                links.to_section("Not checked", "what was not checked"),
                ".",
            ),
        )

    def _headline(self) -> str:
        counts = self.tally.counts
        false, suspects = sum(counts[kind] for kind in FAILURES), counts["suspect"]
        parts = [f"{counted(false, 'step')} {'fails' if false == 1 else 'fail'} as written"] * bool(false)
        like = "looks like a slip" if suspects == 1 else "look like slips"
        parts += [f"{suspects} more {like}" if false else f"{counted(suspects, 'step')} {like}"] * bool(suspects)
        if parts:
            return ", and ".join(parts) + "."
        if not self.tally.checked:
            return "No step could be checked."
        return f"No slip was found in the {counted(self.tally.checked, 'step')} that could be checked."

    def findings(self) -> Iterator[Content]:
        """An index of the slips and suspects, the likeliest first."""
        for outcome in drafts.by_urgency(self.found.outcomes, drafts.FLAGGED):
            step, excerpt = outcome.step, outcome.step.excerpt
            assert excerpt
            place = self.links.to_step(step, self.sources.span(step.place))
            yield tag(
                "div.card.finding",
                tag("div.head", chip(outcome.kind), " ", place, f" ({excerpt.where})" if excerpt.where else None),
                tag("div.claim", saying(outcome)),
                (tag("p.small.quiet", "It is proved with this edit:"), edited(excerpt.edit, self.sources))
                if excerpt.edit
                else None,
            )

    def statements(self) -> Markup | None:
        own, rows = by_statement(self.found.outcomes), []
        for account in self.found.audit.statements:
            name, statement = account.statement.id, account.statement
            rows.append(
                row(
                    self.links.to_statement(name) if name in self.links.titles else prose(statement.title),
                    chip(account.status),
                    tally(Counter(outcome.kind for outcome in own[name])) or "none",
                    self._stuck([*account.debts, *own[name]]),
                    separated(self.links.to_statement(used) for used in account.uses if used in self.links.titles),
                )
            )
        return table(("Statement", "Status", "Its steps", "False or open at", "Refers to"), rows) if rows else None

    def _stuck(self, outcomes: Sequence[Outcome]) -> Content:
        weak = list({each.step: each for each in drafts.by_urgency(outcomes, _WEAK) if each.step.excerpt})
        shown = (self.links.to_step(step, self.sources.span(step.place)) for step in weak[:_MAX_LISTED])
        return separated([*shown, *([f"and {len(weak) - _MAX_LISTED} more"] if weak[_MAX_LISTED:] else [])], "; ")

    def unchecked(self) -> Markup:
        return join(tag("p", _PROSE), facts(self._passed_over()))

    def _passed_over(self) -> Iterator[tuple[str, Content]]:
        draft, sources, links, counts = self.found.draft, self.sources, self.links, self.tally.counts
        problems = [
            tag("div", links.to_line(each.place, sources.span(each.place)), ": ", sources.shortened(each.message))
            for each in draft.problems
        ]
        yield "Not read", problems
        for kind, heading in (("skipped", "Skipped"), ("unknown", "Undecided"), ("question", "Questions")):
            if counts[kind]:
                yield heading, (to_kind(kind, links, counted(counts[kind], "step")), ", each with its reason")
        if draft.premises:
            yield (
                "Taken on trust",
                f"{counted(len(draft.premises), 'relation')} in proofs, such as hypotheses and definitions",
            )
        asides = defaultdict(list)
        for aside in self.transcript.asides:
            asides[aside.name].append(links.to_line(aside.place, sources.span(aside.place)))
        yield from (
            (f"{name.capitalize()} ({len(places)})", separated(places, "; ")) for name, places in asides.items()
        )
