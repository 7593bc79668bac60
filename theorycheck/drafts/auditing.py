"""The audit of a draft. Each step is judged, and the result is audited as any paper file is."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from theorycheck.audit import statuses
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.planning import plan
from theorycheck.audit.repairing import repairs_for
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.steps import Step, bare_step
from theorycheck.audit.terms import needs_limits
from theorycheck.constants.repairs import Repair
from theorycheck.drafts.as_paper import as_paper, headings_under
from theorycheck.drafts.deriving import derive
from theorycheck.drafts.doubts import unchecked_neighbours
from theorycheck.drafts.draft_steps import DraftStep
from theorycheck.drafts.judging import Judge, StepFinding, judge, judge_again
from theorycheck.drafts.reconciling import is_to_be_examined, reconciled, with_derived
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


def audit(draft: Draft, settings: Settings, only: str | None = None) -> DraftAudit:
    """Judge the steps of the draft, or those of the statement `only` and of all that it rests on."""
    runner = Runner(settings)
    headings = headings_under(draft, only)
    statements, steps = {heading.id for heading in headings}, draft.steps
    indices = [index for index, step in enumerate(steps) if step.statement in statements]
    findings = _judged(
        [judge(steps[i], unchecked_neighbours(steps, i) if steps[i].setting else ()) for i in indices], runner
    )
    findings = _judged([judge_again(finding) for finding in _examined(findings, draft, runner)], runner)
    findings = _with_repairs(reconciled(findings), runner)
    paper, ids = as_paper(draft, headings, findings)
    planned = plan(paper)
    for name, finding in zip(ids, findings, strict=True):
        if finding.result is not None and finding.verdict != "skipped":
            # The judge may have found a witness that also meets what the author may have assumed.
            runner.remember(finding.result, planned.steps[name])
    found = statuses.audit(planned, paper.statements, runner)
    outcomes = {outcome.step.id: outcome for outcome in found.verification.steps}
    return DraftAudit(draft, findings, [outcomes[name] for name in ids], found)


def _judged(judges: Sequence[Judge], runner: Runner) -> list[StepFinding]:
    """The judges run side by side, so each round is decided in parallel."""
    findings: dict[int, StepFinding] = {}
    results: dict[Claim, Result] = {}
    asked: dict[int, Claim | None] = dict.fromkeys(range(len(judges)))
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
    return [findings[index] for index in range(len(judges))]


def _step_for(claim: Claim, settings: Settings) -> Step:
    """A second reading gets a share of the time, since most rest on something that it lacks."""
    if claim.is_scalar and not needs_limits(claim.statement, claim.given):
        return bare_step(claim)
    return replace(bare_step(claim, int(settings.seconds * SECOND_SHARE)), role="probe")


def _examined(findings: Sequence[StepFinding], draft: Draft, runner: Runner) -> list[StepFinding]:
    due = [index for index, finding in enumerate(findings) if is_to_be_examined(finding, draft)]
    steps, refuted = [findings[index].step for index in due], [findings[index].kind == "refuted" for index in due]
    derived = dict(zip(due, derive(draft, steps, refuted, runner), strict=True))
    return [with_derived(finding, derived.get(index)) for index, finding in enumerate(findings)]


def _with_repairs(findings: Sequence[StepFinding], runner: Runner) -> list[StepFinding]:
    refuted = {
        i: f.result for i, f in enumerate(findings) if f.result is not None and f.kind == "refuted" and not f.is_derived
    }
    due = dict(islice(refuted.items(), MAX_REPAIRED))
    repairs = dict(zip(due, repairs_for(list(due.values()), runner, runner.settings.seconds / 2), strict=True))
    links = {(finding.step.chain, finding.step.link) for finding in findings}
    return [
        replace(each, repairs=_fitting(repairs.get(index, ()), each.step, links)) for index, each in enumerate(findings)
    ]


def _fitting(repairs: Sequence[Repair], step: DraftStep, links: Container[tuple[int, int]]) -> tuple[Repair, ...]:
    """A repair that changes the right side is no repair of a chain whose next link starts from that side."""
    goes_on = (step.chain, step.link + 1) in links
    return tuple(repair for repair in repairs if repair.kind == "range" or not goes_on)
