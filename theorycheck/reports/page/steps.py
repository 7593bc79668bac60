"""One step, with its verdict, its claim and the evidence."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from theorycheck.audit.excerpts import Sourced
from theorycheck.audit.outcomes import Outcome
from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.typeset import name_to_latex
from theorycheck.places import Place
from theorycheck.reports.inline_math import harmless_names
from theorycheck.reports.markup import Content, Markup, chip, facts, fold, formula, join, mathml, prose, separated, tag
from theorycheck.reports.page.links import Links
from theorycheck.reports.proofs.html import as_html
from theorycheck.reports.proofs.showing import stored_proof
from theorycheck.reports.step_view import Parts, StepView, own_note
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var

_LABELS = {"assumed": "assumed, not stated", "open": "left open"}
_LONGEST_PROOF = 2500  # In characters of its certificate.
# LaTeX has a blank only after a command. A word that follows one there is a word.
_QUANTITY = re.compile(
    r"(?<!\S)(?:(?=\S*[\\^_]|[A-Za-z]\()(?:\\[A-Za-z]+ (?![a-z]{2,}(?:[ ,:]|$))|\S)+?|"
    + "|".join(GREEK)
    + r")(?=[,:?]?(?: |$))"
)
_WORDS = re.compile(r"(?<![\\a-z])[a-z]{2,} [a-z]|^integer ")


def step_row(outcome: Outcome, links: Links, *more: Content, understood: Collection[Relation | str] = ()) -> Markup:
    """A paper's step at its anchor, without the hypotheses that are `understood`."""
    body = step_body(outcome, links, understood)
    return tag("div.step", body, more, id=links.anchor(outcome.step.id), data_kind=outcome.kind)


def repeat_row(outcome: Outcome, links: Links) -> Markup:
    """A step that is not counted, with only its claim."""
    view = StepView(outcome)
    claim = tag("div.claim", _StepWriter(view, links).part(view.claim)) if view.claim else None
    return tag("div.repeat", step_head(outcome, links), claim, id=links.anchor(outcome.step.id))


def proof(outcome: Outcome) -> Markup | None:
    """The proof of a step, folded, unless it is too long to read or speaks of variables that its row does not show."""
    result = outcome.result
    if result is None or len(result.certificate or "") > _LONGEST_PROOF or outcome.step.standing_for:
        return None
    document = stored_proof(result)
    return fold("Proof, in the names of the paper file", as_html(document)) if document else None


def step_body(outcome: Outcome, links: Links, understood: Collection[Relation | str] = ()) -> Markup:
    """All that is said of a paper's step."""
    view, erratum = StepView(outcome), outcome.erratum
    hypotheses = [each for each in view.hypotheses if each.fact not in understood and not _is_idle(each)]
    shown = _StepWriter(view, links)
    return join(
        step_head(outcome, links),
        tag("div.claim", shown.part(view.claim)) if view.claim else None,
        facts(
            [
                ("given", shown.hypotheses(hypotheses)),
                *shown.stand_ins(),
                *shown.remarks(),
                ("erratum", links.to_erratum(erratum) if erratum else None),
            ]
        ),
        tag("p.complaint", outcome.complaint) if outcome.complaint else None,
    )


def step_head(outcome: Outcome, links: Links) -> Markup:
    """Its verdict and its place, with a link to itself."""
    step = outcome.step
    role = " (connection)" if step.role == "connection" else " (in a repair)" if step.is_repair else ""
    name = links.to_step(step, tag("code", StepView(outcome).id))
    return tag("div.head", chip(outcome.kind), " ", prose(step.where), role, " ", name)


def draft_step_body(outcome: Outcome, links: Links) -> Markup | None:
    """What a draft's step was decided under, and what was found. The step itself and its edit are shown elsewhere."""
    view = StepView(outcome)
    assert view.excerpt
    shown = _StepWriter(view, links)
    return facts(
        [
            ("with", shown.hypotheses(view.excerpt.definitions)),
            ("given", shown.hypotheses(view.hypotheses)),
            (_LABELS["assumed"], shown.hypotheses(view.excerpt.assumed)),
            *shown.remarks(),
        ]
    )


def _is_idle(hypothesis: Sourced) -> bool:
    """Whether it compares mere numbers."""
    return isinstance(hypothesis.fact, Relation) and hypothesis.fact.is_scalar and not hypothesis.fact.free


class _StepWriter:
    def __init__(self, view: StepView, links: Links) -> None:
        self.view, self.step, self.links = view, view.step, links
        # A witness gives values to the variables that stand for formulas. Otherwise the formulas say more.
        self.standing_for = {} if view.outcome.fails else view.step.standing_for
        self.scope = view.step.scope
        if view.outcome.fails and view.step.standing_for:
            self.scope = self.scope.declaring(view.step.standing_for, view.step.place)
        self.odd_names = view.opaque.keys() - harmless_names(view.opaque).keys()

    def part(self, part: str | Expr | Relation) -> Markup:
        if isinstance(part, str):
            return prose(part)
        relation = part if isinstance(part, Relation) else Relation((part,), ())
        if self.odd_names & {*relation.free, *relation.unknowns}:
            return tag("code", self.view.text(part))
        if isinstance(part, Expr):
            return formula(part, self.scope.unabridged)
        return formula(relation.substitute(self.standing_for) if self.standing_for else relation, self.scope)

    def hypotheses(self, listed: Sequence[Sourced]) -> Markup:
        groups = (
            (separated(map(self._fact, group), ",\u2002"), self._source(place, why))
            for group, place, why in self.view.grouped(listed)
        )
        return separated(groups, ";\u2002")

    def _fact(self, fact: Relation | str) -> Content:
        """A draft's fact that is no relation is LaTeX, or else words."""
        if isinstance(fact, Relation) and "(" in fact.sides[0].name:
            # A function that the draft defines has its parameters in its name.
            head = re.sub(r"\w+", lambda name: name_to_latex(name[0]), fact.sides[0].name)
            return mathml(f"{head} ="), " ", self.part(fact.sides[1])
        if isinstance(fact, Relation):
            return self.part(fact)
        sort, _, names = fact.partition(" ")
        if sort.isalpha() and all(name in self.scope.symbols for name in names.split(", ")):
            return sort, " ", separated(self.part(var(name)) for name in names.split(", "))
        is_words = not self.view.excerpt or _WORDS.search(re.sub(r"\\text\w*\{[^}]*", "", fact))
        return prose(fact) if is_words else mathml(fact)

    def _source(self, place: Place | None, why: str) -> Content:
        file = "" if place is None or place.path == self.step.place.path else f"{place.path.name}, "
        parts = [self.links.to_line(place, f"{file}line\u00a0{place.line}")] if place else []
        return (" (", separated([*parts, *filter(None, [why])]), ")") if place or why else None

    def stand_ins(self) -> Iterator[tuple[str, Content]]:
        for name, meant in self.step.standing_for.items() if self.view.outcome.fails else ():
            yield "where", (self.part(var(name)), " stands for ", formula(meant, self.step.scope.unabridged))

    def remarks(self) -> Iterator[tuple[str, Content]]:
        for label, parts in self.view.remarks():
            if label != "edit":
                yield _LABELS.get(label, label), self._remark(label, parts)
        if self.view.model and not self.view.path:
            yield "model", tag("pre.scroll", "\n".join(self.view.model))

    def _remark(self, label: str, parts: Parts) -> Content:
        if label == "note":
            return self.links.prose(own_note(self.step))
        if label == "lacks" and self.view.excerpt and self.view.excerpt.missing:
            return "it is proved if ", mathml(self.view.excerpt.missing)
        if parts == [self.step.text] and label != "cited" and not self.view.excerpt:
            return self.links.prose(self.step.text)
        if label in ("why", "query") and self.view.excerpt:
            return map(_with_quantities, map(self.view.text, parts))
        return tag("code", map(self.view.text, parts)) if label == "stuck on" else map(self.part, parts)


def _with_quantities(reason: str) -> Content:
    """A reason given for a draft's step, with the quantities that it names typeset."""
    for_name = (name_to_latex(part) if part.isidentifier() else part for part in _QUANTITY.findall(reason))
    quantities = [*map(mathml, for_name), None]
    return zip(_QUANTITY.split(reason), quantities, strict=True)
