"""The audit of a draft: as lines for a terminal, as JSON and as a page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from theorycheck.drafts.audit import Audit
from theorycheck.drafts.hypotheses import Hypothesis
from theorycheck.drafts.judging import Finding
from theorycheck.drafts.scope import Kind, Premise
from theorycheck.drafts.source import Place
from theorycheck.reports.results import counted
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.traversal import substitute

_KINDS = ("refuted", "undefined", "vacuous", "question", "unknown", "proved", "skipped")
_ENDS = {"proved": "still hold", "refuted": "fail too", "undefined": "have no value somewhere"}
_EXCERPT = 70


def lines(audit: Audit) -> Iterator[str]:
    """Each finding as `file:line: ...`, with the most pressing kind last, next to the counts."""
    for kind in reversed(_KINDS):
        for entry in _entries(audit, kind):
            yield _printable(f"{entry.step.place}: {kind}{entry.where}: {entry.reading()}")
            yield from (_printable(f"    {label:<7} {text}") for label, text in entry.rows())
        yield from [""] * bool(audit.counts[kind])
    yield from map(_printable, _summary(audit))


def page(audit: Audit) -> str:
    """The findings as one HTML page, with the most pressing first."""
    from theorycheck.reports.markup import chip, tag
    from theorycheck.reports.page import whole_page

    def row(entry: _Entry) -> str:
        details = tag("dl", ((tag("dt", label), tag("dd", _printable(text))) for label, text in entry.rows()))
        where = _printable(f"{entry.step.place}{entry.where}")
        body = tag("div", tag("p.where", where), tag("p", entry.reading()), details)
        return tag("div.step", tag("div", chip(entry.finding.kind)), body)

    title = _printable(f"Audit: {audit.draft.path.name}")
    steps = (row(entry) for kind in _KINDS for entry in _entries(audit, kind))
    summary = (tag("p.lead", _printable(line)) for line in _summary(audit))
    return whole_page(title, (tag("h1", title), summary, steps))


def _entries(audit: Audit, kind: str) -> Iterator["_Entry"]:
    return (_Entry(finding) for finding in audit.findings if finding.kind == kind)


def _summary(audit: Audit) -> Iterator[str]:
    """Skipped steps are always counted, since nothing checked them."""
    counts, total = audit.counts, len(audit.findings)
    shown = [kind for kind in _KINDS if counts[kind] or kind in ("refuted", "proved", "skipped")]
    parts = [counted(counts[kind], kind) if kind == "question" else f"{counts[kind]} {kind}" for kind in shown]
    yield f"{counted(total, 'step')}: {', '.join(parts)}."
    if not total:
        yield "No comparison was found in math mode."
    elif audit.checked < total:
        share = f"{audit.checked} of the {counted(total, 'step')} ({int(audit.coverage)}%)"
        yield f"Only {share} could be checked. The others may be false, and no prose was checked."
    else:
        yield "Each step was checked, but not the prose that joins them."
    if premises := audit.draft.premises:
        more = counted(len(premises), "further relation")
        yield f"Taken on trust in proofs: {more}, such as hypotheses and definitions, which --json lists."
    if problems := audit.draft.problems:
        yield f"The source was read only in part: see {', '.join(str(problem.place) for problem in problems)}."


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


class _Entry:
    def __init__(self, finding: Finding) -> None:
        self.finding, self.step = finding, finding.step
        self.where = f" ({self.step.where})" if self.step.where else ""
        opaque = self.step.setting.opaque if self.step.setting else ()
        self.spelling = {quantity.name: var(f"«{quantity.latex}»") for quantity in opaque}

    def reading(self) -> str:
        if self.step.setting and self.finding.kind != "skipped":
            return self.show(self.step.setting.as_written)
        written = self.step.written
        return written if len(written) <= _EXCERPT else written[: _EXCERPT - 3] + "..."

    def rows(self) -> list[tuple[str, str]]:
        finding, setting = self.finding, self.step.setting
        if finding.kind == "skipped" or setting is None or finding.result is None:
            return [("why", finding.reason)]
        rows = [("with", self.definitions(setting.definitions)), ("given", self.hypotheses(finding.hypotheses))]
        return [(label, text) for label, text in (*rows, *self.evidence(finding.result)) if text]

    def evidence(self, result: Result) -> Iterator[tuple[str, str]]:
        finding = self.finding
        if isinstance(result.outcome, Doubt):
            yield "why", result.outcome.reason
        if self.step.setting and result.claim.statement != self.step.setting.relation:
            yield "that is", self.as_written(result.claim.statement)
        yield "axioms", ", ".join(result.axioms)
        if result.witness is not None:
            point = ", ".join(f"{self.show(var(name))} = {value}" for name, value in result.witness.items())
            fault = "it is false" if result.verdict == "refuted" else "a side has no value"
            if sides := finding.sides:
                fault = f"the sides are {sides.left} and {sides.right}" + f", {sides.gap} apart" * bool(sides.gap)
            yield "fails", f"at {point}, where {fault}" if point else fault
        for repair in finding.repairs:
            yield (
                "repair",
                f"it is proved {'for' if repair.kind == 'range' else 'in the form'} {self.as_written(repair.change)}",
            )
        if (ends := finding.ends) is not None:
            yield "chain", f"its ends {_ENDS.get(ends.verdict, 'are undecided')}: {self.ends()}"
        yield "query", self.question()

    def as_written(self, relation: Relation) -> str:
        """The relation with each side of the step, where it occurs whole, in the author's own symbols."""
        setting = self.step.setting
        for expanded, written in zip(setting.relation.sides, setting.as_written.sides, strict=True) if setting else ():
            relation = Relation(tuple(_replaced(side, expanded, written) for side in relation.sides), relation.symbols)
        return self.show(relation)

    def ends(self) -> str:
        return self.show(self.step.ends.as_written) if self.step.ends else ""

    def question(self) -> str:
        enough, question = self.finding.holds_if, self.finding.question
        return f"holds if {self.hypotheses(enough)}: {question}" if enough else question

    def show(self, formula: Expr | Relation) -> str:
        if isinstance(formula, Expr):
            return str(substitute(formula, self.spelling))
        return str(formula.substitute(self.spelling))

    def source(self, place: Place | None, why: str = "") -> str:
        where = "" if place is None else f"line {place.line}" if place.file == self.step.place.file else str(place)
        return f" ({', '.join(filter(None, (where, why)))})" if where or why else ""

    def hypotheses(self, hypotheses: Iterable[Hypothesis]) -> str:
        groups = groupby(hypotheses, lambda hypothesis: (hypothesis.place, hypothesis.why))
        return "; ".join(self.joined(group) + self.source(*origin) for origin, group in groups)

    def joined(self, hypotheses: Iterable[Hypothesis]) -> str:
        """The hypotheses in a list, with the links of a chain put together again."""
        parts: list[Relation | str] = []
        for hypothesis in hypotheses:
            last, new = parts[-1] if parts else "", hypothesis.relation
            if new and isinstance(last, Relation) and last.sides[-1] is new.sides[0] and new.sides[0].free:
                parts[-1] = Relation(last.sides + new.sides[1:], last.symbols + new.symbols)
            else:
                parts.append(new or str(hypothesis))
        return ", ".join(part if isinstance(part, str) else self.show(part) for part in parts)

    def definitions(self, definitions: Iterable[Premise]) -> str:
        return "; ".join(f"{_head(d)} = {self.show(d.value)}{self.source(d.place)}" for d in definitions if d.value)


def _replaced(tree: Expr, old: Expr, new: Expr) -> Expr:
    if tree is old:
        return new
    return node("mul", *(new if factor is old else factor for factor in tree.args)) if tree.op == "mul" else tree


def _head(definition: Premise) -> str:
    name, parameters = definition.subject, ", ".join(definition.parameters)
    if definition.kind is Kind.DEFINITION:
        return name
    return name.replace("[]", f"_{parameters}") if "[" in name else f"{name}({parameters})"


def fields(audit: Audit) -> dict[str, object]:
    """The audit as it stands in JSON."""
    seen: Counter[Place] = Counter()
    steps = []
    for finding in audit.findings:
        seen[place := finding.step.place] += 1
        steps.append({"id": f"{place}{f'.{seen[place]}' * (seen[place] > 1)}", **_step_fields(finding)})
    statements = [
        {"id": s.heading.id, "title": s.heading.title, **s.heading.place._asdict()}
        | {"status": s.status, "uses": s.heading.uses, "rests_on": s.rests_on}
        for s in audit.statements
    ]
    problems = [{**problem.place._asdict(), "message": problem.message} for problem in audit.draft.problems]
    counts = {kind: audit.counts[kind] for kind in _KINDS}
    premises = [{**p.place._asdict(), "latex": p.written, "reason": p.reason} for p in audit.draft.premises]
    found = {"statements": statements, "steps": steps, "premises": premises, "problems": problems}
    return {**found, "counts": counts, "coverage": audit.coverage}


def _placed(text: str, place: Place | None) -> dict[str, object]:
    return {"text": text, **(place._asdict() if place else {"file": None, "line": None})}


def _step_fields(finding: Finding) -> dict[str, object]:
    step, result = finding.step, finding.result
    found: dict[str, object] = {"statement": step.statement or None, "where": step.where, **step.place._asdict()}
    found |= {"latex": step.written, "verdict": finding.verdict}
    if finding.kind == "skipped" or result is None or step.setting is None:
        found |= {"reason": finding.reason, "witness": None, "axioms": [], "seconds": 0.0}
        return found | {"claim": None, "given": [], "integers": [], "hypotheses": []}
    found |= {**result.fields(), **result.claim.fields(), "verdict": finding.verdict}
    definitions = [_placed(f"{_head(d)} == {d.value}", d.place) for d in step.setting.definitions]
    found["hypotheses"] = [*definitions, *(_placed(str(h), h.place) for h in finding.hypotheses)]
    found["opaque"] = {quantity.name: quantity.latex for quantity in step.setting.opaque}
    if finding.question:
        found |= {"witness": None, "question": _Entry(finding).question(), "fails_at": result.fields()["witness"]}
    if finding.ends is not None:
        found["ends"] = {**finding.ends.fields(), **finding.ends.claim.fields()}
    return found | ({"repairs": [repair.fields() for repair in finding.repairs]} if finding.repairs else {})
