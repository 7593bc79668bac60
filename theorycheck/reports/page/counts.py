"""Which of a paper's steps a page lists, and their counts. The cards, the filter and the table all count these."""

from collections import Counter, defaultdict

from theorycheck.audit.counting import ORIGINS, origin
from theorycheck.audit.outcomes import Outcome, by_statement
from theorycheck.audit.verifying import Verification
from theorycheck.reports.drafts import counted_as
from theorycheck.reports.markup import Markup, join, row, table, tag
from theorycheck.reports.page.filters import KINDS, to_kind
from theorycheck.reports.page.links import Links
from theorycheck.reports.verification import totals

_CONNECTION = "connection"
_NAMES = dict(zip(ORIGINS, ("Of the paper", "Beyond the paper", "In repairs", "Counterexamples"), strict=True))
_NAMES[_CONNECTION] = "Connections that are not proved"
_ORDER = ("proved", *(kind for kind in KINDS if kind != "proved"))


class Listing:
    """The `rows` are the counted steps and the connections that are not proved. The other steps are `repeats`."""

    def __init__(self, verification: Verification) -> None:
        self.verification = verification
        counted = {outcome.step for outcome in verification.counted()}
        listed = [each for each in verification.steps if each.step.role != _CONNECTION or not each.is_proved]
        self.rows = [each for each in listed if each.step in counted or each.step.role == _CONNECTION]
        self.repeats = [each for each in listed if each.step not in counted and each.step.role != _CONNECTION]
        self.ids = frozenset(outcome.step.id for outcome in listed)
        self._rows, self._repeats = by_statement(self.rows), by_statement(self.repeats)

    def rows_of(self, statement: str) -> list[Outcome]:
        """The rows of one statement."""
        return self._rows[statement]

    def repeats_of(self, statement: str) -> list[Outcome]:
        """The repeats of one statement."""
        return self._repeats[statement]


def tally(counts: Counter[str]) -> str:
    """`3 proved, 1 refuted`."""
    return ", ".join(counted_as(counts[kind], kind) for kind in _ORDER if counts[kind])


def counts_section(listing: Listing, links: Links) -> Markup:
    """The steps by their origin and their verdict. Each total is a link that lists those steps."""
    paper, groups = listing.verification.plan.paper, defaultdict[str, Counter[str]](Counter)
    for outcome in listing.rows:
        groups[_CONNECTION if outcome.step.role == _CONNECTION else origin(outcome.step, paper)][outcome.kind] += 1
    whole = Counter(outcome.kind for outcome in listing.rows)
    kinds = [kind for kind in _ORDER if whole[kind]]
    rows = [
        row(title, *(str(groups[name][kind] or "") for kind in kinds), str(groups[name].total()))
        for name, title in _NAMES.items()
        if name in groups
    ]
    rows.append(row("All", *(to_kind(kind, links, str(whole[kind])) for kind in kinds), str(whole.total())))
    counts = tag("div.counts", table(("Steps", *kinds, "in all"), rows)) if whole else None
    return join(counts, tag("p.quiet", totals(listing.verification)))
