"""What every report says of one step, whether it comes from a paper file or from a draft."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from theorycheck.audit.excerpts import Excerpt, Sourced
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.steps import Step
from theorycheck.audit.terms import hypotheses_of
from theorycheck.places import Place
from theorycheck.reports import results
from theorycheck.reports.models import model_rows
from theorycheck.reports.terminal import shortened
from theorycheck.reports.wellformed import is_harmless
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.traversal import rename_unknowns, substitute

_ENDS = {
    "proved": "still hold, so the links between them can be dropped",
    "refuted": "fail too",
    "undefined": "have no value somewhere",
}
_REASONS = {"claimed": "because", "skipped": "why"}
_LONGEST_SAYING, _LONGEST_SOURCE = 90, 400
_GUESS = "it may be a slip, or it may rest on a fact that was missed"

Row = tuple[str, str]
Parts = Sequence[str | Expr | Relation]


class StepView:
    """A step as (label, text) rows. A page typesets the `claim`, the `hypotheses` and the `remarks`."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.step, self.excerpt = outcome, outcome.step, outcome.step.excerpt
        symbols = self.step.scope.symbols.values() if self.excerpt else ()
        self.opaque = {symbol.name: symbol.latex for symbol in symbols if symbol.latex}

    @property
    def label(self) -> str:
        """The verdict, but `open` for a step that is expected to be unknown, and its kind for one of a draft."""
        if self.excerpt:
            return self.outcome.kind
        return "open" if self.step.basis == "open" and self.outcome.verdict == "unknown" else self.outcome.verdict

    @property
    def id(self) -> str:
        """Its id within its statement, or its place in a draft."""
        return self.excerpt.id if self.excerpt else self.step.id.removeprefix(f"{self.step.statement}.")

    @property
    def where(self) -> str:
        """The paper's own name for its place."""
        return self.excerpt.where if self.excerpt else self.step.where

    @property
    def claim(self) -> Relation | None:
        """What it says, in the author's own symbols."""
        if self.excerpt:
            return None if self.outcome.verdict == "skipped" else self.excerpt.written
        return self.outcome.claim.statement if self.outcome.claim else None

    @property
    def saying(self) -> str:
        """The claim as text or, if there is none, the source or the prose."""
        if self.claim:
            return self.text(self.claim)
        if self.excerpt is None:
            return self.step.text
        return shortened(self.excerpt.latex, _LONGEST_SOURCE if self.is_flagged else _LONGEST_SAYING)

    @property
    def is_flagged(self) -> bool:
        """Whether it fails or is a suspect."""
        return self.outcome.fails or self.label == "suspect"

    @property
    def source(self) -> str:
        """The LaTeX of a draft's step that is flagged, unless that is its `saying`."""
        return shortened(self.excerpt.latex, _LONGEST_SOURCE) if self.excerpt and self.is_flagged and self.claim else ""

    @property
    def typeset_source(self) -> str:
        """The LaTeX of a draft's step, if it is safe to typeset."""
        return self.excerpt.latex if self.excerpt and is_harmless(self.excerpt.latex) else ""

    @property
    def hypotheses(self) -> list[Sourced]:
        """All that its verdict is under."""
        claim = self.outcome.claim
        if claim is None:
            return list(self.excerpt.hypotheses) if self.excerpt else []
        lists = claim.declarations | ({"functions": claim.functions} if claim.functions else {})
        declared = [Sourced(f"{field} {', '.join(names)}") for field, names in lists.items()]
        if self.excerpt:
            return [*self.excerpt.hypotheses, *declared]
        whole = (Sourced(f"integer {name}") for name in sorted(claim.integers))
        return [*map(Sourced, hypotheses_of(claim)), *whole, *declared]

    def rows(self) -> list[Row]:
        """All that there is to say below the claim."""
        return [(label, text) for label, text in (*self._setting(), *self.findings()) if text]

    def _setting(self) -> Iterator[Row]:
        yield "source", self.source
        yield "with", self.listed(self.excerpt.definitions if self.excerpt else ()).replace(" == ", " = ")
        yield "given", self.listed(self.hypotheses)
        yield "assumed", self.listed(self.excerpt.assumed if self.excerpt else ())

    def findings(self) -> Iterator[Row]:
        """The rows that follow the hypotheses. Some may be empty."""
        return ((label, self._plain(parts)) for label, parts in self.remarks())

    def _plain(self, parts: Parts) -> str:
        return "".join(map(self.text, parts))

    def remarks(self) -> Iterator[tuple[str, Parts]]:
        """The `findings`, with their formulas apart from their words."""
        step, result = self.step, self.outcome.result
        yield "why" if self.excerpt else _REASONS.get(step.basis, step.basis), [step.text]
        yield "note", [step.note]
        if result is not None and not self.outcome.is_assumed:
            yield from self._evidence(result)
        if self.excerpt:
            yield from self._advice(self.excerpt)

    def _evidence(self, result: Result) -> Iterator[tuple[str, Parts]]:
        if isinstance(result.outcome, Doubt):
            yield "why", [result.outcome.reason]
        if self.excerpt and self.excerpt.written is None:
            yield "read as", [result.claim.statement]
        elif self.excerpt and self.step.claim and result.claim.statement != self.step.claim.statement:
            yield "that is", [self._as_written(result.claim.statement)]
        if self.path:
            yield "fails", [self.path]
        elif self.model:
            yield "fails", ["in this finite model, where ", *self.fault(result)]
        elif result.witness is not None:
            point = [part for name, value in result.witness.items() for part in (var(name), " = ", value, ", ")]
            yield "fails", ["at ", *point, "where ", *self.fault(result)] if point else self.fault(result)
        told = {*results.claim_rows(result.claim), *self._model_rows}
        yield from ((label, [text]) for label, text in results.rows(result) if (label, text) not in told)

    @property
    def path(self) -> str:
        """Where an asymptotic claim fails, for every constant and threshold."""
        result = self.outcome.result
        if result is None or result.witness is None or not result.claim.is_asymptotic or result.account is None:
            return ""
        return results.headline(result).removeprefix(result.verdict).strip() or "for every constant"

    @cached_property
    def _model_rows(self) -> list[Row]:
        result = self.outcome.result
        if result is None or not result.witness or result.claim.is_scalar or result.claim.is_asymptotic:
            return []
        return list(model_rows(result.claim, result.witness))

    @property
    def model(self) -> list[str]:
        """The lines of the tables of its witness, if that is a finite model. They follow the `rows`."""
        width = max((len(label) for label, _ in self._model_rows), default=0)
        return [] if self.outcome.is_assumed else [f"{label:<{width}}  {text}" for label, text in self._model_rows]

    def fault(self, result: Result) -> Parts:
        """What is wrong at the witness."""
        sides = None if self.outcome.is_in_doubt else self.outcome.sides
        if sides is None:
            return ["it is false" if result.verdict == "refuted" else "a side has no value"]
        if isinstance(sides, Expr):
            return [sides, " has no value"]
        link: Parts = [] if sides.link == result.claim.statement else [" of ", sides.link]
        apart = f", {sides.gap} apart" if sides.gap else ""
        where = f" at outcome {sides.outcome}" if sides.outcome else ""
        return ["the sides", *link, f" are {sides.left} and {sides.right}{apart}{where}"]

    def _advice(self, excerpt: Excerpt) -> Iterator[tuple[str, Parts]]:
        for part in excerpt.parts:
            yield "needs", [part.claim.statement, ", which is proved"]
        if excerpt.suspicion:
            yield "guess", [_GUESS]
            yield from (("sign", [sign]) for sign in excerpt.suspicion.signs)
        if edit := excerpt.edit:
            yield "edit", [f"it is proved with `{edit.new}` for `{edit.old}`{self._source(edit.place, '')}"]
        for repair in excerpt.repairs:
            how = "for" if repair.kind == "range" else "in the form"
            yield "repair", [f"it is proved {how} ", self._as_written(repair.change)]
        if excerpt.ends:
            ends, result = excerpt.ends
            yield "chain", [f"its ends {_ENDS.get(result.verdict, 'are undecided')}: ", ends]
        yield "query", [self.question]
        yield "lacks", [excerpt.missing and f"it is proved if {excerpt.missing}"]

    @property
    def question(self) -> str:
        """What the author of a draft is asked."""
        excerpt = self.excerpt
        if excerpt and excerpt.holds_if:
            return f"holds if {self.listed(excerpt.holds_if)}: {excerpt.question}"
        return excerpt.question if excerpt else ""

    @property
    def missing(self) -> str:
        """What a draft's open step is proved from, if that is known."""
        facts = self.excerpt.holds_if if self.excerpt else ()
        return (self.excerpt and self.excerpt.missing) or ", ".join(self.text(each.fact) for each in facts)

    def outline(self) -> list[str]:
        """The outline of its proof, if it is a proved step of its own."""
        result = self.outcome.result
        is_wanted = self.outcome.is_proved and self.step.role == "step"
        return results.proof_outline(result) if result is not None and is_wanted else []

    def _as_written(self, relation: Relation) -> Relation:
        """The relation with each side of the step, where it occurs whole, as the author wrote that."""
        if not (self.step.claim and self.excerpt and self.excerpt.written):
            return relation
        sides = zip(self.step.claim.statement.sides, self.excerpt.written.sides, strict=True)
        return relation.replace_parts({expanded: written for expanded, written in sides if expanded.rational is None})

    def text(self, formula: Expr | Relation | str) -> str:
        """A formula with its definitions abridged, and a draft's opaque quantities as they are written."""
        if isinstance(formula, Relation):
            abridged = self.step.scope.abridged(formula)
            return str(Relation(tuple(map(self._spelt, abridged.sides)), abridged.symbols))
        return formula if isinstance(formula, str) else str(self._spelt(formula))

    def _spelt(self, formula: Expr) -> Expr:
        names = {name: f"«{latex}»" for name, latex in self.opaque.items()}
        return rename_unknowns(substitute(formula, {name: var(new) for name, new in names.items()}), names)

    def listed(self, facts: Iterable[Sourced]) -> str:
        """The facts, each group with its source."""
        groups = self.grouped(facts)
        return "; ".join(", ".join(map(self.text, group)) + self._source(place, why) for group, place, why in groups)

    def grouped(self, facts: Iterable[Sourced]) -> Iterator[tuple[list[Relation | str], Place | None, str]]:
        """Each run of facts from one source, with its place and its reason."""
        for (place, why), group in groupby(facts, lambda each: (each.place, each.why)):
            own = [each.fact for each in group]
            yield _chained(own) if self.excerpt else own, place, why

    def _source(self, place: Place | None, why: str) -> str:
        where = "" if place is None else f"line {place.line}" if place.path == self.step.place.path else str(place)
        return f" ({', '.join(filter(None, (where, why)))})" if where or why else ""


def _chained(facts: Iterable[Relation | str]) -> list[Relation | str]:
    """The facts, with the links of a chain put together again."""
    parts: list[Relation | str] = []
    for fact in facts:
        last = parts[-1] if parts else ""
        if isinstance(fact, Relation) and isinstance(last, Relation) and _continues(last, fact):
            parts[-1] = Relation(last.sides + fact.sides[1:], last.symbols + fact.symbols)
        else:
            parts.append(fact)
    return parts


def _continues(first: Relation, second: Relation) -> bool:
    return first.sides[-1] is second.sides[0] and bool(second.sides[0].free)


def own_note(step: Step) -> str:
    """The file's note on the step, without the sentences that say in plain notation what its variables stand for."""
    return (
        step.note.partition(f"Here {next(iter(step.standing_for))} stands for ")[0] if step.standing_for else step.note
    )
