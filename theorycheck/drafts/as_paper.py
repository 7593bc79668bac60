"""A draft and the findings on its steps as a paper, such as a paper file gives."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from theorycheck.audit.excerpts import Excerpt, Sourced
from theorycheck.audit.model import CONCLUSION, STATEMENT_KINDS, Statement, Use, WrittenStep
from theorycheck.audit.paper import Paper
from theorycheck.audit.scope import Scope, Symbol
from theorycheck.audit.terms import as_goals, hypotheses_of
from theorycheck.drafts.hypotheses import Hypothesis, claim_of
from theorycheck.drafts.judging import StepFinding
from theorycheck.drafts.premise_scope import Kind, Premise
from theorycheck.drafts.walk import Draft, Heading
from theorycheck.errors import InputError
from theorycheck.places import Place
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import fresh, var

_PROSE = "Nothing checks the prose that joins these steps."


def headings_under(draft: Draft, only: str | None) -> list[Heading]:
    """The statement that `only` names and those that it refers to, or all of them and the running text.

    A reference that would close a cycle is left out, so that what rests on what has an order.
    """
    uses: dict[str, list[str]] = {heading.id: [] for heading in draft.statements}
    for heading in draft.statements:
        uses[heading.id] += [other for other in heading.uses if heading.id not in _reached(other, uses)]
    headings = [replace(heading, uses=uses[heading.id]) for heading in draft.statements]
    if only is None:
        loose = next((step for step in draft.steps if not step.statement), None)
        return [*headings, Heading("", "Running text", loose.place)] if loose else headings
    ids = _ids(headings)
    named = next((heading.id for heading in headings if only in (heading.id, ids[heading.id], heading.title)), None)
    if named is None:
        raise InputError(f"{draft.path} has no statement {only}; it has {', '.join(ids.values()) or 'none'}")
    wanted = _reached(named, uses)
    return [heading for heading in headings if heading.id in wanted]


def _reached(name: str, uses: Mapping[str, Sequence[str]]) -> list[str]:
    found = [name]
    for each in found:
        found += [other for other in uses[each] if other not in found]
    return found


def _ids(headings: Iterable[Heading]) -> dict[str, str]:
    """An id for each statement that a paper file can hold."""
    ids: dict[str, str] = {}
    for heading in headings:
        stem = re.sub(r"[^a-z0-9]+", "-", heading.id).strip("-") or "text"
        stem = stem if stem[0].isalpha() else f"statement-{stem}"
        ids[heading.id] = fresh(stem, [CONCLUSION, *ids.values()]).name
    return ids


def as_paper(draft: Draft, headings: Sequence[Heading], findings: Sequence[StepFinding]) -> tuple[Paper, list[str]]:
    """The paper, and the id that each finding's step has in it."""
    ids, seen = _ids([*draft.statements, *(heading for heading in headings if not heading.id)]), Counter[Place]()
    passages: dict[str, list[WrittenStep]] = defaultdict(list)
    names = []
    for finding in findings:
        place, own = finding.step.place, passages[finding.step.statement]
        seen[place] += 1
        names.append(f"{ids[finding.step.statement]}.step-{len(own) + 1}")
        label = f"{place.path}:{place.line}"
        own.append(_passage(names[-1], finding, f"{label}.{seen[place]}" if seen[place] > 1 else label))
    statements = {ids[heading.id]: _statement(heading, passages[heading.id], ids) for heading in headings}
    path = draft.path
    return Paper(path.stem, path, path.name, "", "", Scope(), {}, statements, statements, (), (), (), path), names


def _statement(heading: Heading, steps: Sequence[WrittenStep], ids: Mapping[str, str]) -> Statement:
    name, place, nothing = ids[heading.id], heading.place, Scope()
    kinds = [kind for kind in STATEMENT_KINDS if kind != "cited" and heading.title.lower().startswith(kind)]
    kind = kinds[0] if kinds else "remark"
    lemmas = tuple(Use(ids[other], place) for other in heading.uses)
    prose = WrittenStep(f"{name}.{CONCLUSION}", place, nothing, lemmas=lemmas, basis="skipped", text=_PROSE)
    return Statement(name, kind, heading.title, place, nothing, "", (), (), tuple(steps), prose)


def _passage(name: str, finding: StepFinding, label: str) -> WrittenStep:
    step, setting, place = finding.step, finding.step.setting, finding.step.place
    derived = finding.derived
    excerpt = Excerpt(label, step.where, step.written, hypotheses=derived.hypotheses, assumed=derived.assumed)
    excerpt = replace(excerpt, suspicion=derived.suspicion, edit=derived.edit, missing=derived.missing)
    passage = WrittenStep(name, place, Scope(), where=f"line {place.line}", excerpt=excerpt)
    if finding.verdict == "skipped":
        passage = replace(passage, basis="skipped", text=finding.reason)
    if finding.is_derived:
        first, *others = derived.results
        excerpt = replace(excerpt, parts=tuple(others))
        return _with_claim(passage, first.claim, excerpt, step.is_conclusion, derived.spellings)
    if finding.is_restated and finding.result is not None:
        claim = finding.result.claim
        excerpt = replace(excerpt, written=claim.statement, hypotheses=tuple(map(_sourced, finding.hypotheses)))
        return _with_claim(passage, claim, excerpt, step.is_conclusion, {})
    if finding.verdict == "unknown" and finding.result is None:
        return replace(passage, basis="open")
    if setting is None:
        return passage
    claim = claim_of(setting.relation, finding.hypotheses)
    spellings = {quantity.name: quantity.latex for quantity in setting.opaque}
    symbols = {
        each: Symbol(each, place, spellings.get(each, ""), integer=each in claim.integers, opaque=each in spellings)
        for each in (*claim.variables, *spellings)
    }
    passage = replace(passage, scope=Scope(symbols), claim=next(as_goals([claim.statement])), given=claim.given)
    if finding.verdict == "skipped":
        return passage
    excerpt = replace(
        excerpt,
        written=setting.as_written,
        definitions=tuple(_definition(each) for each in setting.definitions if each.value),
        hypotheses=tuple(map(_sourced, finding.hypotheses)),
        question=finding.question,
        holds_if=tuple(map(_sourced, finding.holds_if)),
        ends=(step.ends.as_written, finding.ends) if step.ends and finding.ends is not None else None,
        repairs=finding.repairs,
    )
    return replace(passage, is_stated=step.is_conclusion and not finding.question, excerpt=excerpt)


def _with_claim(
    passage: WrittenStep, claim: Claim, excerpt: Excerpt, is_stated: bool, spellings: Mapping[str, str]
) -> WrittenStep:
    lists = claim.declarations | {"functions": claim.functions}
    symbols = {
        name: Symbol(
            name,
            passage.place,
            spellings.get(name, ""),
            integer=name in claim.integers,
            listed=frozenset(field for field, names in lists.items() if name in names and field != "depends"),
        )
        for name in claim.names.union(*(part.claim.names for part in excerpt.parts))
    }
    return replace(
        passage,
        scope=Scope(symbols),
        claim=claim.statement,
        given=hypotheses_of(claim),
        depends=claim.depends,
        is_stated=is_stated,
        excerpt=excerpt,
    )


def _sourced(hypothesis: Hypothesis) -> Sourced:
    return Sourced(hypothesis.relation or str(hypothesis), hypothesis.place, hypothesis.why)


def _definition(definition: Premise) -> Sourced:
    assert definition.value
    head, parameters = definition.subject, ", ".join(definition.parameters)
    if definition.kind is not Kind.DEFINITION:
        head = head.replace("[]", f"_{parameters}") if "[" in head else f"{head}({parameters})"
    return Sourced(Relation((var(head), definition.value), ("==",)), definition.place)
