"""The opening of a paper's page: whether its results stand, what must change, and what is unchecked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.statuses import ErratumCheck, StatementAudit
from theorycheck.reports.markup import Content, Markup, facts, formula, prose, separated, tag
from theorycheck.reports.page.links import Links
from theorycheck.reports.results import counted
from theorycheck.reports.standing import FATES, Standing, listing


def verdict(standing: Standing) -> Markup:
    """The sentences alone, in the colour of the worst fate."""
    headline, *rest = standing.verdict
    mood = next(iter(standing.fates), "unchecked")
    return tag(
        f"div.verdict.{mood}", tag("p.headline", prose(headline)), tag("p", prose(" ".join(rest))) if rest else None
    )


def particulars(standing: Standing, links: Links) -> Iterator[Content]:
    """What the verdict rests on, with a link to each part."""
    fates = ((tag(f"span.chip.{name}", FATES[name]), _named(group, links)) for name, group in standing.fates.items())
    changes, unchecked = list(_changes(standing, links)), list(_unchecked(standing, links))
    yield tag("div.fates", facts(fates))
    if changes:
        yield tag("h2", "What must change ", tag("span.quiet.small", "in the words of the paper file"))
        yield tag("ul", (tag("li", each) for each in changes))
    if unchecked:
        yield tag("h2", "What is unchecked")
        yield facts(unchecked)


def _named(accounts: Iterable[StatementAudit], links: Links) -> Markup:
    return separated((links.to_statement(account.statement.id) for account in accounts), "; ")


def _changes(standing: Standing, links: Links) -> Iterator[Content]:
    yield from (_change(checks, links) for checks in standing.changes)
    if standing.false_constants:
        values = (
            links.to_constant(
                row.constant.id,
                formula(row.printed, row.constant.scope) if row.printed else None,
                " in ",
                prose(row.constant.where or row.constant.id),
            )
            for row in standing.false_constants
        )
        yield "Constants that are false as printed: ", separated(values, "; "), "."
    if kinds := Counter(check.erratum.kind for check in standing.slips):
        minor = listing([counted(count, kind) for kind, count in kinds.items()])
        yield links.to_section("Errata", minor), f" that change{'s' * (kinds.total() == 1)} no statement."


def _change(checks: Sequence[ErratumCheck], links: Links) -> Content:
    erratum, first = checks[0].erratum, {check.title: check.erratum for check in reversed(checks)}
    where = separated((links.to(each.id, "erratum", prose(title)) for title, each in reversed(first.items())), "; ")
    effect = tag("span.quiet", prose(erratum.effect)) if erratum.effect else None
    return where, ": ", prose(erratum.title or erratum.id), ". ", effect


def _unchecked(standing: Standing, links: Links) -> Iterator[tuple[str, Content]]:
    audit = standing.audit
    for basis, outcomes in standing.unchecked.items():
        yield counted(len(outcomes), f"{basis} step"), _places(outcomes, links)
    if standing.formulaless:
        yield "Stated in words", (_named(standing.formulaless, links), ". The kernel saw only their steps.")
    if standing.assumptions:
        names = (links.to(name, "", name) if name in links.titles else name for name in standing.assumptions)
        yield "Assumptions", ("Whether these can be met: ", separated(names), ".")
    if doubtful := [check.erratum for check in audit.errata if check.standing == "unchecked"]:
        yield "Errata with no formula", separated(map(links.to_erratum, doubtful), "; ")


def _places(outcomes: Sequence[Outcome], links: Links) -> Markup:
    """The statement of each step, as a link to the first of its steps."""
    counts = Counter(outcome.step.statement for outcome in outcomes)
    first = {outcome.step.statement: outcome.step for outcome in reversed(outcomes)}
    named = (
        (links.to_step(first[name], prose(links.titles[name])), f" ({count})" * (count > 1))
        for name, count in counts.items()
    )
    return separated(named, "; ")
