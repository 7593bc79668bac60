"""The audit of a draft: a finding for each step, and a status for each statement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from theorycheck.constants.hidden import resolve
from theorycheck.constants.repairs import find_repairs
from theorycheck.constants.templates import hides_constant
from theorycheck.drafts.doubts import unchecked_neighbours
from theorycheck.drafts.draft import Draft, Heading
from theorycheck.drafts.judging import FAILURES, Finding, judge
from theorycheck.errors import InputError
from theorycheck.search.limited import DEFAULT_SECONDS, decide_all
from theorycheck.search.result import Doubt, Result
from theorycheck.search.sides import Sides, sides_of
from theorycheck.syntax.claim import Claim

MAX_REPAIRED = 20


@dataclass(frozen=True)
class Effort:
    """The time for one claim, and where claims are decided."""

    seconds: float = DEFAULT_SECONDS
    workers: int | None = None
    scheduler: str | None = None

    def decide(self, claims: Sequence[Claim]) -> dict[Claim, Result]:
        """The result for each claim. One that hides a constant gets the result for an explicit one."""
        exact = [claim for claim in claims if not hides_constant(claim.statement)]
        found = decide_all(exact, self.seconds, workers=self.workers, scheduler=self.scheduler, progress="claims")
        results = dict(zip(exact, found, strict=True))
        for claim in (claim for claim in claims if claim not in results):
            try:
                results[claim] = resolve(claim, frozenset(), self.seconds)
            except InputError as error:
                results[claim] = Result(claim, Doubt(str(error)), 0)
        return results


@dataclass(frozen=True)
class Standing:
    """A statement's status, and all the statements that it rests on."""

    heading: Heading
    status: str
    rests_on: tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    """All that was found in a draft."""

    draft: Draft
    findings: tuple[Finding, ...]
    statements: tuple[Standing, ...]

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


def audit(draft: Draft, effort: Effort, only: str | None = None) -> Audit:
    """Judge the steps of the draft, or those of the statement `only` and of all that it rests on."""
    rests_on = {heading.id: _closure(heading, draft.statements) for heading in draft.statements}
    if only and only not in rests_on:
        raise InputError(f"{draft.path} has no statement {only}; it has {', '.join(rests_on) or 'none'}")
    wanted = {only, *rests_on.get(only or "", ())}
    indices = [index for index, step in enumerate(draft.steps) if not only or step.statement in wanted]
    findings = _judge_all(draft, indices, effort)
    slips = [index for index, finding in enumerate(findings) if finding.kind == "refuted"]
    for index in slips[:MAX_REPAIRED]:
        findings[index] = _explained(findings[index], effort)
    statements = (
        Standing(heading, _status(heading.id, rests_on[heading.id], findings), rests_on[heading.id])
        for heading in draft.statements
        if not only or heading.id in wanted
    )
    return Audit(draft, tuple(findings), tuple(statements))


def _judge_all(draft: Draft, indices: list[int], effort: Effort) -> list[Finding]:
    """Run the judges side by side, so that each round of their claims is decided in parallel."""
    steps = draft.steps
    judges = {i: judge(steps[i], unchecked_neighbours(steps, i) if steps[i].setting else ()) for i in indices}
    findings: dict[int, Finding] = {}
    results: dict[Claim, Result] = {}
    asked: dict[int, Claim | None] = dict.fromkeys(indices)
    while asked:
        new = [claim for claim in dict.fromkeys(asked.values()) if claim and claim not in results]
        results |= effort.decide(new) if new else {}
        for index, claim in list(asked.items()):
            try:
                asked[index] = judges[index].send(results[claim]) if claim else next(judges[index])
            except StopIteration as stop:
                findings[index] = stop.value
                del asked[index]
    return [findings[index] for index in indices]


def _explained(finding: Finding, effort: Effort) -> Finding:
    """A refuted step with the values of its sides, and its repairs."""
    assert finding.result is not None
    sides, repairs = sides_of(finding.result), find_repairs(finding.result, effort.seconds / 2)
    return replace(finding, sides=sides if isinstance(sides, Sides) else None, repairs=tuple(repairs))


def _closure(heading: Heading, statements: Sequence[Heading]) -> tuple[str, ...]:
    uses = {other.id: other.uses for other in statements}
    reached = list(heading.uses)
    for name in reached:
        reached += [other for other in uses[name] if other not in reached and other != heading.id]
    return tuple(reached)


def _status(name: str, rests_on: Sequence[str], findings: Sequence[Finding]) -> str:
    """Never `verified`: nothing checks the prose of a statement or of its proof."""
    own = [finding for finding in findings if finding.step.statement == name]
    if any(finding.step.is_conclusion and finding.verdict in FAILURES for finding in own):
        return "false"
    verdicts = {finding.verdict for finding in findings if finding.step.statement in (name, *rests_on)}
    return "conditional" if verdicts <= {"proved", "skipped"} else "gap"
