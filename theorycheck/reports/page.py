"""Audits as one HTML page that needs no network and runs no script."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, TypeVar

from theorycheck import __version__
from theorycheck.audit.excerpts import Sourced
from theorycheck.audit.model import Statement, WrittenStep
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.paper import ERRATUM_KINDS, Erratum
from theorycheck.audit.scope import Scope
from theorycheck.audit.statuses import STATUSES, Audit, ErratumCheck, StatementAudit
from theorycheck.audit.terms import hypotheses_of
from theorycheck.audit.verifying import Verification
from theorycheck.outputs import HTML_COMMENT, sealed
from theorycheck.reports import drafts
from theorycheck.reports.audit import MEANINGS, meaning, tally, upshot
from theorycheck.reports.graph import graph
from theorycheck.reports.markup import Content, Markup, chip, formula, join, mathml, prose, separated, table, tag
from theorycheck.reports.results import counted
from theorycheck.reports.standing import Standing
from theorycheck.reports.step_view import StepView
from theorycheck.reports.verification import totals
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import var

if TYPE_CHECKING:
    from theorycheck.drafts.auditing import DraftAudit

Item = TypeVar("Item")

_MAX_LISTED = 100
_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"""


def audit_page(audits: Sequence[tuple[Audit, Mapping[str, Markup]]]) -> str:
    """The page of these audits, each with further sections by their headings."""
    articles = (
        _Article(audit, f"p{i}-" if i else "").whole([totals(audit.verification)], _surprises(audit), more)
        for i, (audit, more) in enumerate(audits)
    )
    return whole_page("Audit: " + "; ".join(audit.paper.title for audit, _ in audits), articles)


def _surprises(audit: Audit) -> Markup:
    return join(map(step_row, sorted(audit.verification.unexpected, key=lambda each: not each.fails)))


def draft_page(found: DraftAudit) -> str:
    """The page of a draft's audit, which opens with its slips and suspects."""
    undecided = drafts.by_urgency(found.outcomes, ["question", "unknown"])
    findings = join(
        map(step_row, drafts.by_urgency(found.outcomes, drafts.FLAGGED)),
        _folded(f"{counted(len(undecided), 'step')} left open", undecided),
    )
    article = _Article(found.audit, "").whole(drafts.summary(found), findings, {})
    return whole_page(f"Audit: {found.audit.paper.title}", article)


def verification_page(verification: Verification) -> str:
    """A page of steps, with the surprises first."""
    others = [o for o in verification.steps if not o.complaint and (o.step.role != "connection" or not o.is_proved)]
    title = verification.plan.paper.title
    steps = map(step_row, [*verification.unexpected, *others])
    return whole_page(title, (tag("h3", prose(title)), tag("p", totals(verification)), steps))


def framed(page: str) -> str:
    """The page inside another, such as a notebook, whose styles it leaves alone."""
    inner = page.replace("<title>", '<base href="about:srcdoc"><title>', 1)
    return tag("div", tag("iframe", srcdoc=inner, style="width: 100%; height: 32rem; border: 0; background: white"))


def whole_page(title: str, content: Content) -> str:
    style = Markup(files("theorycheck.reports").joinpath("page.css").read_text("utf-8"))
    footer = tag("footer", f"Made by theorycheck {__version__}. Only its kernel says proved or refuted.")
    page = join(Markup(_HEAD), tag("title", title), tag("style", style), tag("body", content, footer))
    # A file's name may hold bytes that are no text.
    return sealed(f"{page}\n".encode(errors="replace").decode(), HTML_COMMENT)


class _Article:
    def __init__(self, audit: Audit, prefix: str) -> None:
        self.audit, self.paper, self.prefix = audit, audit.paper, prefix
        self.listed = {account.statement.id for account in audit.statements}
        self.errata: dict[str, list[Erratum]] = defaultdict(list)
        for finding in audit.errata:
            self.errata[finding.erratum.statement].append(finding.erratum)

    def whole(self, lead: Sequence[str], findings: Markup, more: Mapping[str, Markup]) -> Markup:
        audit, paper = self.audit, self.paper
        errata = sorted(audit.errata, key=lambda finding: ERRATUM_KINDS.index(finding.erratum.kind))
        sections = {
            "Findings": findings,
            "Summary": self.summary(),
            "Errata": join(map(self.erratum, errata)),
            "Statements": join(map(self.account, audit.statements)),
            **more,
        }
        shown = {heading: (f"{self.prefix}{heading}.section", body) for heading, body in sections.items() if body}
        return tag(
            "article",
            tag("h1", prose(paper.title)),
            tag("p.quiet", paper.authors),
            tag("p.lead", " ".join(Standing(audit).verdict)),
            (tag("p", line) for line in lead),
            tag("p.quiet", prose(paper.note)),
            tag("nav", (tag("a", heading, href=f"#{anchor}") for heading, (anchor, _) in shown.items())),
            (tag("section", tag("h2", heading, id=anchor), body) for heading, (anchor, body) in shown.items()),
        )

    def summary(self) -> Markup:
        accounts = self.audit.statements
        present = [status for status in STATUSES if any(account.status == status for account in accounts)]
        return join(
            tag("div.scroll", graph(accounts, self.prefix)),
            tag("p.given", "An arrow leads to a statement that uses another. One that is mended holds as amended."),
            tag("dl.legend", ((tag("dt", chip(status)), tag("dd", MEANINGS[status])) for status in present)),
            table(
                ("Statement", "Status", "In short", "Its own steps"),
                ((self.link(a.statement.id), chip(a.status), upshot(a), tally(a, self.paper)) for a in accounts),
            ),
        )

    def link(self, statement: str) -> Markup:
        title = prose(self.paper.statements[statement].title)
        return tag("a", title, href=f"#{self.prefix}{statement}") if statement in self.listed else title

    def erratum(self, finding: ErratumCheck) -> Markup:
        erratum = finding.erratum
        repairs = [outcome for outcome in finding.repairs if outcome.step.role != "connection" or outcome.complaint]
        return tag(
            "div.card",
            tag(
                "h3",
                tag("span", self.link(erratum.statement), f": {erratum.title or erratum.id}"),
                chip(erratum.kind),
                chip(finding.standing),
            ),
            tag("p", prose(erratum.note)),
            map(step_row, finding.evidence),
            tag("p", tag("b", "Effect. "), prose(erratum.effect)) if erratum.effect else None,
            _folded(f"The repair: {counted(len(repairs), 'step')}", repairs),
            id=f"{self.prefix}erratum.{erratum.id}",
        )

    def account(self, account: StatementAudit) -> Markup:
        statement, version = account.statement, account.version
        steps = [o for o in account.steps if o.step.role != "connection" or not o.is_proved]
        joints = [o for o in account.steps if o.step.role == "connection" and o.is_proved]
        return tag(
            "div.card",
            tag(
                "h3",
                tag("span", prose(statement.title)),
                chip(account.status),
                chip("beyond") if statement.beyond else None,
            ),
            tag("p", meaning(account)),
            self.saying(statement),
            tag("div.amended", tag("h4", "As amended", chip(account.mended)), self.saying(version))
            if version
            else None,
            self.references(account),
            _folded(f"Steps: {tally(account, self.paper) or len(steps)}", steps),
            _folded(f"{counted(len(joints), 'connection')}, proved", joints),
            _debts([debt for debt in account.debts if debt.step.statement != statement.id]),
            _notation(statement.scope, [o.step.claim for o in account.steps if o.step.claim]),
            id=f"{self.prefix}{statement.id}",
        )

    def references(self, account: StatementAudit) -> Markup:
        errata = self.errata[account.statement.id]
        indirect = [name for name in account.rests_on if name not in account.uses]
        facts = {
            "Errata": separated(tag("a", e.title or e.id, href=f"#{self.prefix}erratum.{e.id}") for e in errata),
            "Uses": separated(map(self.link, account.uses)),
            "Through them": separated(_some(indirect, self.link)),
            "Axioms": separated(account.axioms),
            "Notes": separated((remark.text for remark in account.remarks), "; "),
        }
        return tag("dl", ((tag("dt", name), tag("dd", value)) for name, value in facts.items() if value))

    def saying(self, statement: Statement) -> Markup:
        conditions = [formula(hypothesis, statement.scope) for hypothesis in statement.hypotheses]
        conditions += [prose(self.paper.assumptions[name]) for name in statement.assumes]
        conditions += map(_assumed, self.paper.formulas_of(statement.assumes))
        return join(
            tag("p", prose(statement.text)) if statement.text else None,
            tag("div.claim", formula(statement.claim, statement.scope)) if statement.claim else None,
            _given(conditions),
        )


def _assumed(step: WrittenStep) -> Markup:
    """A formula of an assumption, with the range in which it is assumed."""
    assert step.claim
    limits = separated((formula(each, step.scope) for each in step.given), ", ")
    return join(formula(step.claim, step.scope), (" for ", limits) if step.given else None)


def _some(items: Sequence[Item], show: Callable[[Item], Content]) -> list[Content]:
    more = len(items) - _MAX_LISTED
    return [*map(show, items[:_MAX_LISTED]), *([f"and {more} more"] if more > 0 else [])]


def _folded(summary: str, outcomes: Sequence[Outcome]) -> Markup | None:
    return tag("details", tag("summary", summary), map(step_row, outcomes)) if outcomes else None


def _debts(debts: Sequence[Outcome]) -> Markup | None:
    def row(debt: Outcome) -> Markup:
        return tag(
            "div.debt",
            chip(StepView(debt).label),
            " ",
            prose(debt.step.where),
            " ",
            tag("span.quiet", prose(debt.step.text)),
        )

    summary = tag("summary", f"{counted(len(debts), 'step')} of other statements beneath it, not proved")
    return tag("details", summary, _some(debts, row)) if debts else None


def _notation(scope: Scope, claims: Sequence[Claim]) -> Markup | None:
    symbols = (scope.symbols.get(name) for name in sorted({name for claim in claims for name in claim.variables}))
    rows = [(formula(var(s.name), scope), prose(s.meaning)) for s in symbols if s and s.meaning]
    for name, equation in scope.defining(
        part for claim in claims for part in (claim.statement, *hypotheses_of(claim))
    ).items():
        rows.append((formula(equation, scope.unabridged), prose(scope.definitions[name].meaning)))
    return tag("details", tag("summary", "Notation"), table((), rows)) if rows else None


def step_row(outcome: Outcome) -> Markup:
    """A step with its verdict, its claim and the evidence."""
    view, scope = StepView(outcome), outcome.step.scope
    claim = formula(view.claim, scope) if view.claim else _source(view)
    outline = view.outline()
    return tag(
        "div.step",
        tag("div", chip(view.label)),
        tag(
            "div",
            tag("div.where", prose(view.where), " ", tag("code", view.id)),
            tag("div.claim", claim) if claim else None,
            tag("div", tag("code", view.source)) if view.source else None,
            _typeset("with ", view, view.excerpt.definitions if view.excerpt else ()),
            _typeset("given ", view, view.hypotheses),
            _typeset(
                "assumed, though the text does not state it: ", view, view.excerpt.assumed if view.excerpt else ()
            ),
            (_finding(name, text, view) for name, text in view.findings() if text),
            tag("p.complaint", outcome.complaint) if outcome.complaint and not view.excerpt else None,
            tag("details", tag("summary", "Outline"), tag("pre.scroll", "\n".join(outline))) if outline else None,
        ),
    )


def _source(view: StepView) -> Markup | None:
    """A draft's step as the author wrote it. One that is flagged also shows its LaTeX, to which an edit refers."""
    code = tag("code", view.saying) if view.excerpt else None
    if not view.typeset_source:
        return code
    return join(tag("span.formula", mathml(view.typeset_source)), tag("div", code) if view.is_flagged else None)


def _typeset(word: str, view: StepView, facts: Sequence[Sourced]) -> Markup | None:
    def shown(fact: Relation | str) -> Content:
        return fact if isinstance(fact, str) else formula(fact, view.step.scope)

    groups = [join(separated(map(shown, group), ",\u2002"), source) for group, source in view.grouped(facts)]
    return tag("div.given", word, separated(groups, ";\u2002")) if groups else None


def _finding(name: str, text: str, view: StepView) -> Markup:
    result, scope = view.outcome.result, view.step.scope
    if name == "fails" and (view.model or view.path):
        return tag("div.witness", f"Fails {text}.", tag("pre.scroll", "\n".join(view.model)) if view.model else None)
    if name == "fails" and result is not None:
        point = [formula(Relation((var(x), value), ("==",)), scope) for x, value in (result.witness or {}).items()]
        return tag(
            "div.witness", "Fails at " if point else "Fails", separated(point, ",\u2002"), f": {view.fault(result)}."
        )
    is_prose = text in (view.step.text, view.step.note) and not view.excerpt
    return tag("p", prose(text)) if is_prose else tag("div.given", f"{name}: {text}")


def _given(conditions: Sequence[Markup]) -> Markup | None:
    return tag("div.given", "given ", separated(conditions, ",\u2002")) if conditions else None
