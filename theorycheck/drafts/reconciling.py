"""What algebra alone says of a step, what the facts around it say, and what those on its neighbours say, made one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from theorycheck.audit.excerpts import Edit
from theorycheck.drafts.deriving import Derived
from theorycheck.drafts.judging import FAILURES, StepFinding
from theorycheck.drafts.roles import Role
from theorycheck.drafts.walk import Draft


def is_to_be_examined(finding: StepFinding, draft: Draft) -> bool:
    """Whether the facts around the step may yet prove it, or show how it is wrong."""
    step = finding.step
    mention = draft.sources.ledger.said[step.chain].mention
    is_supposed = step.is_given and (
        mention.role is not Role.CLAIM or mention.statement.signs[step.link].text in (":=", "=:")
    )
    return finding.kind not in ("proved", "vacuous", "undefined") and not (step.is_set_aside or is_supposed)


def with_derived(finding: StepFinding, derived: Derived | None) -> StepFinding:
    """A witness that meets the stated ranges stands against a custom, but not against a fact that it left out."""
    if derived is None:
        return finding
    if finding.kind == "refuted":
        stated = {hypothesis.place for hypothesis in finding.hypotheses}
        if not (derived.results and derived.results[0].verdict == "proved" and derived.rests_on - stated):
            return replace(finding, derived=Derived(edit=None if derived.assumed else derived.edit))
    if derived.results:
        return StepFinding(finding.step, derived.results[0], derived=derived)
    if derived.suspicion:
        return StepFinding(replace(finding.step, setting=None), derived=derived)
    return finding if finding.holds_if else replace(finding, derived=derived)


def reconciled(findings: Sequence[StepFinding]) -> list[StepFinding]:
    """One slip that spoils two links is a suspect once, and nothing counts as proved from a line that is in doubt."""
    doubted = {each.step.place for each in findings if each.kind in ("suspect", *FAILURES)}
    edits, found = set[Edit](), []
    for finding in findings:
        derived = finding.derived
        if finding.kind == "suspect" and derived.edit and derived.edit in edits:
            finding = _left_open(finding, f"the edit on line {derived.edit.place.line} would also mend this step")
        elif finding.kind == "proved" and (shaky := derived.rests_on & doubted - {finding.step.place}):
            doubted.add(finding.step.place)
            finding = _left_open(finding, f"it rests on line {min(shaky).line}, which is in doubt")
        edits.update(filter(None, [derived.edit]))
        found.append(finding)
    return found


def _left_open(finding: StepFinding, reason: str) -> StepFinding:
    return StepFinding(replace(finding.step, setting=None), reason=reason)
