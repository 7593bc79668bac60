"""A card for each statement of a paper: what it says, what it rests on, and its steps."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from theorycheck.audit.model import ASSUMPTION, Statement, WrittenStep
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.statuses import Audit, StatementAudit
from theorycheck.reports.audit import meaning
from theorycheck.reports.markup import Content, Markup, card, chip, facts, fold, formula, join, prose, separated, tag
from theorycheck.reports.page.counts import Listing, tally
from theorycheck.reports.page.filters import filtered
from theorycheck.reports.page.frame import unfolder
from theorycheck.reports.page.links import Links
from theorycheck.reports.page.notation import to_notation
from theorycheck.reports.page.steps import proof, repeat_row, step_head, step_row
from theorycheck.reports.results import counted
from theorycheck.reports.standing import fate
from theorycheck.syntax.claim import Relation

# For each statement, the links to what other sections say of it, under their headings.
Related = Mapping[str, Mapping[str, Sequence[Markup]]]

_MAX_LISTED, _MAX_UNFOLDED = 40, 4
# With more steps, their proofs would make up most of the page and of its time.
_MAX_WITH_PROOFS = 300
_GROUPS = ("The paper's own", "Beyond the paper", "Cited results and assumptions")
_UNDERSTOOD = (
    "A proved step is shown without the hypotheses of its statement, and without the ranges that are listed under "
)


def card_titles(audit: Audit) -> dict[str, str]:
    """The statements that get a card: those that were audited, and all that these use or assume."""
    names = {outcome.step.statement for outcome in audit.verification.steps}
    for account in audit.statements:
        names |= {account.statement.id, *account.uses, *(account.version or account.statement).assumes}
    return {
        name: f"Assumption {each.title}" if each.kind == ASSUMPTION else each.title
        for name, each in audit.paper.statements.items()
        if name in names
    }


def _status_chips(account: StatementAudit) -> Markup:
    """Its status as printed and, if it has an amended form, whether that holds."""
    if fate(account) != "amended":
        return chip(account.status)
    return join(chip(account.status), tag("span.quiet", " as printed, "), tag("span.chip.amended", "holds as amended"))


def statements_section(audit: Audit, listing: Listing, links: Links, related: Related) -> Markup:
    """The cards in groups, under the bar that filters their steps."""
    cards, groups = _Cards(audit, listing, links, related), defaultdict(list)
    for statement in map(audit.paper.statements.__getitem__, links.titles):
        group = 2 if statement.kind in ("cited", ASSUMPTION) else int(statement.beyond)
        groups[group].append(cards.card(statement))
    content = (
        tag("div.holder", tag("h3", f"{_GROUPS[group]} ({len(groups[group])})"), groups[group])
        for group in sorted(groups)
    )
    only = " Proofs are shown for repairs; for those of one statement, make a page with ", tag("code", "--only"), "."
    hint = only if len(listing.rows) > _MAX_WITH_PROOFS else None
    note = tag("p.quiet", _UNDERSTOOD, links.to_section("Notation", "Notation"), ".", hint)
    return join(note, filtered(listing.rows, links, content, unfolder())) if groups else join()


class _Cards:
    def __init__(self, audit: Audit, listing: Listing, links: Links, related: Related) -> None:
        self.paper, self.listing, self.links, self.related = audit.paper, listing, links, related
        self.accounts = {account.statement.id: account for account in audit.statements}
        self.users: dict[str, list[str]] = defaultdict(list)
        for account in audit.statements:
            for used in account.uses:
                self.users[used].append(account.statement.id)

    def card(self, statement: Statement) -> Markup:
        name, account = statement.id, self.accounts.get(statement.id)
        summary = (
            tag("span.name.searched", prose(self.links.titles[name])),
            tag("span", _status_chips(account)) if account else None,
            tag("span.quiet", tally(Counter(outcome.kind for outcome in self.listing.rows_of(name)))),
        )
        return card(
            summary,
            tag("div.extra", self._about(statement, account)),
            self._steps(statement),
            id=self.links.anchor(name),
            kind="holder",
            is_open=len(self.links.titles) <= _MAX_UNFOLDED,
        )

    def _about(self, statement: Statement, account: StatementAudit | None) -> Iterable[Content]:
        yield tag("p.quiet", meaning(account)) if account else None
        if statement.kind == ASSUMPTION:
            yield tag("p", self.links.prose(self.paper.assumptions[statement.id]))
            yield tag("ul", (tag("li", _assumed(step)) for step in self.paper.formulas_of([statement.id])))
        else:
            yield self._saying(statement, statement)
        if account and account.version:
            heading = tag("h4", "As amended ", chip(account.mended))
            yield tag("div.amendment", heading, self._saying(account.version, statement))
        yield self._references(statement, account)
        yield self._debts(account) if account else None

    def _saying(self, statement: Statement, printed: Statement) -> Markup:
        """What it says. What the printed statement lacks is marked, and a hypothesis that it drops is struck out."""

        def marked(content: Content, is_printed: bool) -> Content:
            return content if is_printed else tag("ins", content)

        scope = statement.scope
        given = [marked(formula(each, scope), each in printed.hypotheses) for each in statement.hypotheses]
        given += (tag("del", formula(each, scope)) for each in printed.given if each not in statement.hypotheses)
        assumed = (marked(self._assumption(name), name in printed.assumes) for name in statement.assumes)
        depends = marked(", ".join(sorted(statement.depends)), statement.depends == printed.depends)
        claim = statement.claim and marked(formula(statement.claim, scope), statement.claim == printed.claim)
        return join(
            tag("p", marked(self.links.prose(statement.text), statement.text == printed.text))
            if statement.text
            else None,
            tag("div.claim", claim) if claim else None,
            facts(
                [
                    ("given", separated(given, ",\u2002")),
                    ("assuming", separated(assumed, "; ")),
                    ("constants depend on", depends if statement.depends else None),
                ]
            ),
        )

    def _assumption(self, name: str) -> Content:
        words = prose(self.paper.assumptions[name].rstrip("."))
        return (words, " (", self.links.to(name, "", "in formulas"), ")") if name in self.links.titles else words

    def _references(self, statement: Statement, account: StatementAudit | None) -> Markup | None:
        links, uses = self.links, account.uses if account else ()
        indirect = [name for name in account.rests_on if name not in uses] if account else []
        return facts(
            [
                *((heading, separated(found.get(statement.id, ()), "; ")) for heading, found in self.related.items()),
                ("Uses", tag("span.uses", separated(map(links.to_statement, uses), "; ")) if uses else None),
                ("Through those", separated(_some(list(map(links.to_statement, indirect))), "; ")),
                ("Used by", separated(_some(list(map(links.to_statement, self.users[statement.id]))), "; ")),
                ("Axioms", separated(account.axioms) if account else None),
                ("Notes", separated((remark.text for remark in account.remarks), "; ") if account else None),
                ("See also", (to_notation(statement, links), " · ", links.to(statement.id, "", "link to this card"))),
            ]
        )

    def _debts(self, account: StatementAudit) -> Markup | None:
        debts = [debt for debt in account.debts if debt.step.statement != account.statement.id]
        summary = f"{counted(len(debts), 'step')} of other statements beneath it, not proved"
        return fold(summary, _some([step_head(debt, self.links) for debt in debts])) if debts else None

    def _steps(self, statement: Statement) -> Content:
        """The steps that are not proved are in sight, and the others folded."""
        rows, repeats = self.listing.rows_of(statement.id), self.listing.repeats_of(statement.id)
        symbols = statement.scope.symbols
        understood: set[Relation | str] = {
            *statement.hypotheses,
            *statement.scope.standing(symbols),
            *(f"integer {name}" for name in statement.scope.integers(symbols)),
        }
        proved = [
            step_row(each, self.links, self._proof(each), understood=understood) for each in rows if each.is_proved
        ]
        again = fold(
            f"{counted(len(repeats), 'repeat')}, not counted", (repeat_row(each, self.links) for each in repeats)
        )
        return (
            [step_row(outcome, self.links) for outcome in rows if not outcome.is_proved],
            fold(counted(len(proved), "proved step"), proved) if proved else None,
            tag("div.extra", again) if repeats else None,
        )

    def _proof(self, outcome: Outcome) -> Markup | None:
        return proof(outcome) if outcome.step.is_repair or len(self.listing.rows) <= _MAX_WITH_PROOFS else None


def _assumed(step: WrittenStep) -> Markup:
    """A formula of an assumption, with the range in which it is assumed."""
    assert isinstance(step.claim, Relation)
    limits = separated((formula(each, step.scope) for each in step.given), ", ")
    return join(formula(step.claim, step.scope), (" for ", limits) if step.given else None)


def _some(items: Sequence[Content]) -> list[Content]:
    more = len(items) - _MAX_LISTED
    return [*items[:_MAX_LISTED], *([f"and {more} more"] if more > 0 else [])]
