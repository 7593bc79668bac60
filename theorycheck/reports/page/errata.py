"""A paper's errata. Folded, their cards are their index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from theorycheck.audit.statuses import Audit
from theorycheck.reports.errata_latex import GROUPS
from theorycheck.reports.erratum_view import Block, ErratumView, Formula
from theorycheck.reports.markup import Content, Markup, card, chip, facts, join, mathml, prose, separated, tag
from theorycheck.reports.page.frame import unfolder
from theorycheck.reports.page.links import Links
from theorycheck.reports.page.notation import key_list
from theorycheck.reports.step_view import StepView

_MAX_UNFOLDED = 3


def errata_links(audit: Audit, links: Links) -> dict[str, list[Markup]]:
    """For each statement, a link to each of its errata."""
    found = defaultdict(list)
    for erratum in (finding.erratum for finding in audit.errata):
        found[erratum.statement].append(links.to_erratum(erratum))
    return found


def errata_section(audit: Audit, links: Links) -> Iterator[Content]:
    """The errors, then the slips, then the typos."""
    is_open = len(audit.errata) <= _MAX_UNFOLDED
    yield unfolder() if not is_open else None
    for kind, heading in GROUPS.items():
        if views := [ErratumView(finding, audit) for finding in audit.errata if finding.erratum.kind == kind]:
            yield tag("h3", f"{heading} ({len(views)})")
            for view in views:
                anchor = links.anchor(view.erratum.id, "erratum")
                yield card(_summary(view), _body(view, links), id=anchor, kind="erratum", is_open=is_open)


def _summary(view: ErratumView) -> Content:
    erratum = view.erratum
    return (
        tag("span.name", prose(view.where), tag("span.title", ": ", prose(erratum.title or erratum.id))),
        tag("span", chip(erratum.kind), " ", chip(view.finding.standing)),
    )


def _body(view: ErratumView, links: Links) -> Markup:
    erratum, finding = view.erratum, view.finding
    repairs = [outcome for outcome in finding.repairs if outcome.step.id in links.steps]
    steps = (
        separated(links.to_step(outcome.step, tag("code", StepView(outcome).id)) for outcome in outcomes)
        for outcomes in (finding.evidence, repairs)
    )
    return join(
        tag("p", links.prose(erratum.note)),
        tag("p.quiet", view.caveat) if view.caveat else None,
        (tag("div.failure", _blocks(blocks, links)) for blocks in view.failures.values()),
        tag("div.amendment", _blocks(view.repair, links)) if view.repair else None,
        tag("p", tag("b", "Effect. "), links.prose(erratum.effect)) if erratum.effect else None,
        facts(
            [
                ("Notation", key_list((each.latex, prose(each.meaning)) for each in view.key) if view.key else None),
                ("Statement", links.to_statement(erratum.statement) if erratum.statement in links.titles else None),
                *zip(("False steps", "Repaired steps"), steps, strict=True),
                ("See also", links.to(erratum.id, "erratum", "link to this card")),
            ]
        ),
    )


def _blocks(blocks: Iterable[Block], links: Links) -> Iterator[Content]:
    for block in blocks:
        if isinstance(block, Formula):
            yield tag("div.claim", mathml(block.latex))
        else:
            yield tag("p", (mathml(each.latex) if isinstance(each, Formula) else links.prose(each) for each in block))
