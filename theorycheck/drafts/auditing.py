"""The audit of a draft. Each step is judged, and the result is audited as any paper file is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from theorycheck.audit import statuses
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.planning import plan
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.steps import Step, bare_step
from theorycheck.audit.terms import needs_limits
from theorycheck.constants.repairs import find_repairs
from theorycheck.drafts.as_paper import as_paper, headings_under
from theorycheck.drafts.doubts import unchecked_neighbours
from theorycheck.drafts.judging import StepFinding, judge
from theorycheck.drafts.walk import Draft
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim

MAX_REPAIRED = 20
SECOND_SHARE = 0.25


@dataclass(frozen=True)
class DraftAudit:
    """The `findings` on the steps of a draft, and the `audit` of the paper that they make. Both are in its order."""

    draft: Draft
    findings: Sequence[StepFinding]
    outcomes: Sequence[Outcome]
    audit: statuses.Audit

    @property
    def counts(self) -> Counter[str]:
        """The number of steps with each verdict, with questions counted apart from the other unknown ones."""
        return Counter(finding.kind for finding in self.findings)

    @property
    def checked(self) -> int:
        """The number of steps that the kernel decided."""
        return sum(finding.verdict not in ("unknown", "skipped") for finding in self.findings)

    @property
    def coverage(self) -> float:
        """The percentage of the steps that the kernel decided."""
        return 100 * self.checked / len(self.findings) if self.findings else 0


def audit(draft: Draft, settings: Settings, only: str | None = None) -> DraftAudit:
    """Judge the steps of the draft, or those of the statement `only` and of all that it rests on."""
    runner = Runner(settings)
    headings = headings_under(draft, only)
    findings = judge_all(draft, runner, {heading.id for heading in headings})
    slips = [index for index, finding in enumerate(findings) if finding.kind == "refuted"]
    for index in slips[:MAX_REPAIRED]:
        findings[index] = _with_repairs(findings[index], settings.seconds / 2)
    paper, ids = as_paper(draft, headings, findings)
    planned = plan(paper)
    for name, finding in zip(ids, findings, strict=True):
        if finding.result is not None and finding.verdict != "skipped":
            # The judge may have found a witness that also meets what the author may have assumed.
            runner.remember(finding.result, planned.steps[name])
    found = statuses.audit(planned, paper.statements, runner)
    outcomes = {outcome.step.id: outcome for outcome in found.verification.steps}
    return DraftAudit(draft, findings, [outcomes[name] for name in ids], found)


def judge_all(draft: Draft, runner: Runner, statements: set[str]) -> list[StepFinding]:
    """The findings on these statements' steps. The judges run side by side, so each round is decided in parallel."""
    steps = draft.steps
    indices = [index for index, step in enumerate(steps) if step.statement in statements]
    judges = {i: judge(steps[i], unchecked_neighbours(steps, i) if steps[i].setting else ()) for i in indices}
    findings: dict[int, StepFinding] = {}
    results: dict[Claim, Result] = {}
    asked: dict[int, Claim | None] = dict.fromkeys(indices)
    while asked:
        new = {
            _step_for(claim, runner.settings): claim
            for claim in dict.fromkeys(asked.values())
            if claim and claim not in results
        }
        results |= {new[step]: result for step, result in runner.decide(new).items()}
        for index, claim in list(asked.items()):
            try:
                asked[index] = judges[index].send(results[claim]) if claim else next(judges[index])
            except StopIteration as stop:
                findings[index] = stop.value
                del asked[index]
    return [findings[index] for index in indices]


def _step_for(claim: Claim, settings: Settings) -> Step:
    """A second reading gets a share of the time, since most rest on something that it lacks."""
    if claim.is_scalar and not needs_limits(claim.statement, claim.given):
        return bare_step(claim)
    return replace(bare_step(claim, int(settings.seconds * SECOND_SHARE)), role="probe")


def _with_repairs(finding: StepFinding, seconds: float) -> StepFinding:
    assert finding.result is not None
    return replace(finding, repairs=tuple(find_repairs(finding.result, seconds)))
