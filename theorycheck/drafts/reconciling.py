"""What algebra alone says of a step, what the facts around it say, and what those on its neighbours say, made one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from theorycheck.audit.excerpts import Edit, Suspicion
from theorycheck.drafts.derivations.examining import Outlook
from theorycheck.drafts.derivations.shapes import idle_index
from theorycheck.drafts.deriving import Derived
from theorycheck.drafts.judging import FAILURES, StepFinding
from theorycheck.drafts.roles import Role
from theorycheck.drafts.walk import Draft


def is_to_be_examined(finding: StepFinding, draft: Draft) -> bool:
    """Whether the facts around the step may yet prove it, or show how it is wrong."""
    step = finding.step
    said = draft.sources.ledger.said[step.chain]
    mention = said.mention
    sign = mention.statement.signs[step.link].text
    is_supposed = step.is_given and (mention.role is not Role.CLAIM or sign in (":=", "=:"))
    # An identity is meant wherever its sides have a value.
    is_settled = finding.kind in ("proved", "vacuous") or (finding.kind == "undefined" and sign != "=")
    if finding.kind == "proved" and r"\sum" in step.written and (relation := said.between(step.link, step.link + 1)):
        is_settled = not idle_index(said, relation)
    return not (is_settled or step.is_set_aside or is_supposed)


def with_derived(finding: StepFinding, derived: Derived | None) -> StepFinding:
    """A witness that meets the stated ranges stands against a custom, but not against a fact that it left out."""
    if derived is None or (finding.kind == "undefined" and not derived.results):
        return finding
    if derived.repeats and finding.kind != "refuted":
        return _left_open(finding, f"it repeats line {derived.repeats.line}")
    if finding.kind == "refuted" and derived.outlook is Outlook.FOLLOWS:
        return replace(finding, question="does it follow from what was said before it?", ends=None)
    if finding.kind == "refuted":
        stated = {hypothesis.place for hypothesis in finding.hypotheses}
        if not (derived.results and derived.results[0].verdict == "proved" and derived.rests_on - stated):
            assumed = tuple(each._replace(why="for the edit") for each in derived.assumed if derived.edit)
            return replace(finding, derived=Derived(edit=derived.edit, assumed=assumed))
    if derived.results:
        return StepFinding(finding.step, derived.results[0], derived=derived)
    if derived.suspicion:
        return StepFinding(replace(finding.step, setting=None), derived=derived)
    return finding if finding.holds_if else replace(finding, derived=derived)


def reconciled(findings: Sequence[StepFinding]) -> list[StepFinding]:
    """One slip that spoils several steps is a suspect once, and nothing counts as proved from a line in doubt."""
    doubted = {each.step.place for each in findings if each.kind in ("suspect", *FAILURES)}
    edits, oddities, found = set[Edit](), dict[tuple[int, Suspicion | None], int](), []
    for finding in findings:
        derived, step = finding.derived, finding.step
        is_one_sign = derived.suspicion is not None and len(derived.suspicion.signs) == 1
        if finding.kind == "suspect" and derived.edit and derived.edit in edits:
            finding = _left_open(finding, f"the edit on line {derived.edit.place.line} would also mend this step")
        elif is_one_sign and (line := oddities.get((step.block, derived.suspicion))):
            finding = _left_open(finding, f"what makes line {line} a suspect holds for it too")
        elif finding.kind == "proved" and (shaky := derived.rests_on & doubted - {step.place}):
            doubted.add(step.place)
            finding = _left_open(finding, f"it rests on line {min(shaky).line}, which is in doubt")
        edits.update(filter(None, [derived.edit]))
        oddities.setdefault((step.block, derived.suspicion), step.place.line)
        found.append(finding)
    return found


def _left_open(finding: StepFinding, reason: str) -> StepFinding:
    return StepFinding(replace(finding.step, setting=None), reason=reason)
