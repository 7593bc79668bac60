"""Hypotheses that a proof mentions but does not need: its certificates replay without them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from theorycheck import parallel
from theorycheck.audit.model import Statement
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.proofs import Proofs, Remark
from theorycheck.audit.runner import REPLAY_SECONDS, Settings
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.verdicts import replay
from theorycheck.syntax.claim import Relation


def needless(proofs: Proofs, outcomes: Iterable[Sequence[Outcome]], settings: Settings) -> Iterator[Remark]:
    """A remark for each hypothesis that a proved statement can do without, given the outcomes of its own steps."""
    jobs = {}
    for own in outcomes:
        statement = proofs.statements[own[0].step.statement]
        if all(outcome.verdict == "proved" for outcome in own) and _is_self_contained(statement, proofs):
            results = [outcome.result for outcome in own if outcome.result is not None]
            for hypothesis in statement.given:
                if certificates := [result.certificate or "" for result in results if hypothesis in result.claim.given]:
                    jobs[statement.id, hypothesis] = hypothesis, certificates
    answers = parallel.attempt(
        _replay_without, jobs.values(), workers=settings.workers, scheduler=settings.scheduler, seconds=REPLAY_SECONDS
    )
    noted = {remark.statement for remark in proofs.remarks}
    for (name, hypothesis), answer in zip(jobs, answers, strict=True):
        # Two hypotheses may each make the other needless, so a statement gets one such remark at a time.
        if answer is True and name not in noted:
            noted.add(name)
            yield Remark(name, proofs.statements[name].place, f"unused hypothesis of {name}: {hypothesis}")


def _is_self_contained(statement: Statement, proofs: Proofs) -> bool:
    """Whether its hypotheses act only through its claims. One that meets a fact's needs word for word is in none."""
    return all(
        not (passage.given or passage.cases or any(use.values for use in passage.using))
        and not any(step.is_loose and step.role == "step" for step in proofs.steps[passage.id])
        and all(support.startswith(f"{statement.id}.") for support in proofs.supports[passage.id])
        for passage in statement.passages()
    )


def _replay_without(job: tuple[Relation, list[str]]) -> bool:
    hypothesis, certificates = job
    try:
        for certificate in map(loads, certificates):
            given = tuple(other for other in certificate.claim.given if str(other) != str(hypothesis))
            replay(replace(certificate, claim=replace(certificate.claim, given=given)))
    except Rejected:
        return False
    return True
