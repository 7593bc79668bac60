"""The pages of a paper: its whole audit, or only its steps or its bounds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from theorycheck.audit.runner import Settings
from theorycheck.audit.verifying import Verification
from theorycheck.papers.constant_entries import belongs
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports.markup import Content, Markup, join, prose, separated, tag
from theorycheck.reports.page import terms
from theorycheck.reports.page.constants import constant_links, constants_section
from theorycheck.reports.page.counts import Listing, counts_section
from theorycheck.reports.page.errata import errata_links, errata_section
from theorycheck.reports.page.filters import filtered
from theorycheck.reports.page.frame import article, whole_page
from theorycheck.reports.page.graph import graph_links, graph_section
from theorycheck.reports.page.links import Links
from theorycheck.reports.page.notation import notation_section
from theorycheck.reports.page.statements import card_titles, statements_section
from theorycheck.reports.page.steps import step_body, step_row
from theorycheck.reports.page.verdict import particulars, verdict
from theorycheck.reports.standing import Standing

if TYPE_CHECKING:
    from theorycheck.tightness.findings import Comparison


class Audited(NamedTuple):
    """A paper's standing, with the best values of its constants and its bounds, if those were worked out."""

    standing: Standing
    constants: Tabulation | None = None
    bounds: Sequence[Comparison] = ()


def in_full(standing: Standing, only: str | None, settings: Settings) -> Audited:
    """With its constants, which must have been tabulated, and with the bounds that `only` leaves, measured now."""
    paper = standing.audit.paper
    if not paper.bounds:
        return Audited(standing, standing.constants)
    from theorycheck.tightness.comparison import compare_all, select

    bounds = [bound for bound in select([paper]) if belongs(bound.where, paper, only)]
    comparisons = compare_all(bounds, workers=settings.workers, scheduler=settings.scheduler)
    return Audited(standing, standing.constants, list(comparisons))


def audit_page(papers: Sequence[Audited], settings: Settings) -> str:
    """One page, with an article for each paper. The settings say how its plots are drawn."""
    titles = [each.standing.audit.paper.title for each in papers]
    prefixes = [f"p{number}-" if number else "" for number in range(len(papers))]
    entries = (Links(prefix).to("top", "section", prose(title)) for prefix, title in zip(prefixes, titles, strict=True))
    contents = tag("p.papers", "On this page: ", separated(entries, "; ")) if papers[1:] else None
    return whole_page("Audit: " + "; ".join(titles), (contents, map(_article, papers, prefixes, repeat(settings))))


def _article(audited: Audited, prefix: str, settings: Settings) -> Markup:
    standing, constants, bounds = audited
    audit, paper, listing = standing.audit, standing.audit.paper, Listing(standing.audit.verification)
    errata = frozenset(finding.erratum.id for finding in audit.errata)
    rows = frozenset(row.constant.id for row in constants.rows) if constants else frozenset()
    links = Links(prefix, card_titles(audit), listing.ids, errata, rows)
    related, appendix = {"Errata": errata_links(audit, links), "Graph": graph_links(audit, links)}, dict[str, Content]()
    if constants:
        related["Constants"], appendix["Constants"] = (
            constant_links(constants, links),
            constants_section(constants, links),
        )
    if bounds:
        from theorycheck.reports.page.tightness import bound_links, tightness_section

        related["Plots"], appendix["Tightness"] = bound_links(bounds, links), tightness_section(bounds, links, settings)
    opening = (
        tag("h1", prose(paper.title)),
        tag("p.quiet", paper.authors),
        verdict(standing),
        tag("p.quiet.small", links.prose(paper.note), " ", terms.pointer(links)),
        particulars(standing, links),
    )
    sections = {
        "Surprises": _surprises(audit.verification, links),
        "Errata": errata_section(audit, links),
        "Statements": statements_section(audit, listing, links, related),
        "Graph": graph_section(audit, links),
        **appendix,
        "Counts": counts_section(listing, links),
        "Notation": notation_section(audit, links),
        "Terms": terms.terms_section({**terms.OF_PAPERS, **terms.OF_BOUNDS} if bounds else terms.OF_PAPERS),
    }
    return article(links, opening, sections)


def _surprises(verification: Verification, links: Links) -> Content:
    """The steps that are not as the paper file says, the false ones first."""
    outcomes = sorted(verification.unexpected, key=lambda outcome: not outcome.fails)
    return (tag("div.card.surprise", step_body(outcome, links)) for outcome in outcomes)


def verification_page(verification: Verification, standing: Standing | None) -> str:
    """A page of steps, after the verdict and the surprises."""
    listing, title = Listing(verification), verification.plan.paper.title
    links = Links(steps=frozenset(outcome.step.id for outcome in listing.rows))
    sections = {
        "Surprises": _surprises(verification, links),
        "Counts": counts_section(listing, links),
        "Steps": filtered(listing.rows, links, (step_row(outcome, links) for outcome in listing.rows)),
        "Terms": terms.terms_section({name: terms.OF_PAPERS[name] for name in ("Words", "Steps")}),
    }
    return whole_page(
        title, article(links, (tag("h1", prose(title)), verdict(standing) if standing else None), sections)
    )


def tightness_page(bounds: Sequence[Comparison]) -> str:
    """A page with only the bounds and their plots."""
    from theorycheck.reports.page.tightness import tightness_section

    section = tightness_section(bounds, Links(), Settings(cache=False, workers=1))
    return whole_page("Tightness", join(section, terms.terms_section(terms.OF_BOUNDS)))
