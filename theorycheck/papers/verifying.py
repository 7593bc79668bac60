"""Deciding a paper's steps, and comparing each verdict with what the paper file leads one to expect."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from theorycheck.kernel.certificates import loads
from theorycheck.kernel.verdicts import Verdict
from theorycheck.papers import evidence
from theorycheck.papers.certifying.statements import Certified, Certifier
from theorycheck.papers.certifying.stock import Stock
from theorycheck.papers.deciding import Settings, decide_steps
from theorycheck.papers.located import Place
from theorycheck.papers.model import Erratum, Statement
from theorycheck.papers.paper import Paper
from theorycheck.papers.planning import REPAIRED, Charge, Plan, as_one_step, select, stated_claim
from theorycheck.papers.proofs import Proofs, Remark
from theorycheck.papers.scope import Scope
from theorycheck.papers.steps import Step
from theorycheck.search.assembling import Missing
from theorycheck.search.result import Doubt, Result
from theorycheck.search.sides import Sides, sides_of
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr

if TYPE_CHECKING:
    from theorycheck.constants.repairs import Repair

REPAIR_SECONDS = 2
JOINT_SECONDS = 5
FAILURES = ("refuted", "undefined", "vacuous")

_NO_CLAIM: Mapping[str, object] = {"claim": None, "given": [], "integers": []}


@dataclass(frozen=True, repr=False)
class Outcome:
    """A step with its result. A `complaint` says how that differs from what the file expects."""

    step: Step
    result: Result | None
    erratum: Erratum | None = None
    complaint: str = ""
    is_replayed: bool = False

    def __repr__(self) -> str:
        return f"<{self.step.id}: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """The kernel's verdict, or `cited` or `argued` for an assumed step in which screening found no fault."""
        verdict = "unknown" if self.result is None else self.result.verdict
        return self.step.basis if self.step.is_assumed and verdict not in FAILURES else verdict

    @property
    def claim(self) -> Claim | None:
        """The claim that was decided, with any hidden constant filled in, or the one that is assumed."""
        return self.step.claim if self.result is None else self.result.claim

    @cached_property
    def sides(self) -> Sides | Expr | None:
        """The values of both sides at the witness, or the part of the claim that has no value there."""
        return None if self.result is None else sides_of(self.result)

    @cached_property
    def repairs(self) -> list[Repair]:
        """Nearby claims that are proved, if this one is refuted as it stands. Finding them takes a search."""
        from theorycheck.constants.repairs import find_repairs

        step, result = self.step, self.result
        is_false = self.verdict == "refuted" and not step.is_loose and step.role in ("step", "connection")
        if result is None or not is_false or result.claim != step.claim:
            return []
        return find_repairs(result, REPAIR_SECONDS)

    @property
    def is_proved(self) -> bool:
        """Whether the kernel has shown what the step is there to show."""
        return self.verdict == "proved" or (self.verdict == "vacuous" and self.step.excludes)

    @property
    def is_assumed(self) -> bool:
        """Whether the step is cited or argued, and screening found no fault in it."""
        return self.verdict in ("cited", "argued")

    @property
    def fails(self) -> bool:
        """Whether the kernel has shown that the step is wrong."""
        return self.verdict in FAILURES and not self.is_proved

    def fields(self) -> dict[str, object]:
        """The step as it stands in JSON."""
        step, result = self.step, None if self.verdict in ("cited", "argued") else self.result
        decided = result.fields() if result is not None else {"witness": None, "axioms": [], "seconds": 0}
        claim = _NO_CLAIM if result is None else result.claim.fields()
        about = {"role": step.role, "file": str(step.place.path), "line": step.place.line}
        found = {"id": step.id, "statement": step.statement, "where": step.where, "verdict": self.verdict}
        extra = {
            "source" if step.basis == "cited" else "reason": step.text,
            "assumed": step.claim.fields() if step.claim and result is None else None,
            "erratum": self.erratum and self.erratum.id,
            "complaint": self.complaint,
        }
        flags = {"expected": not self.complaint, "open": step.basis == "open", "repair": step.is_repair}
        return {**found, **decided, **claim, **about, **flags, **{key: text for key, text in extra.items() if text}}


@dataclass(frozen=True, repr=False)
class Verification:
    """The outcomes of some or all of a paper's steps, in the paper's order.

    The statements that follow from them are `certified` as printed, and `mended` with their repairs. `joints` are the
    results for the small claims that their certificates needed beside the steps.
    """

    plan: Plan
    steps: tuple[Outcome, ...]
    remarks: tuple[Remark, ...] = ()
    certified: Mapping[str, Certified] = field(default_factory=dict)
    mended: Mapping[str, Certified] = field(default_factory=dict)
    joints: Mapping[Step, Result] = field(default_factory=dict)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts().items())
        return f"<{self.plan.paper.name}: {counts}; {len(self.unexpected)} unexpected>"

    def __bool__(self) -> NoReturn:
        raise TypeError("a verification is neither true nor false: look at its .ok")

    @property
    def unexpected(self) -> list[Outcome]:
        """The outcomes that the paper file does not account for."""
        return [outcome for outcome in self.steps if outcome.complaint]

    @property
    def ok(self) -> bool:
        """Whether every step is as the paper file says."""
        return not self.unexpected

    def counts(self) -> Counter[str]:
        """The number of steps with each verdict, not counting connections."""
        return Counter(outcome.verdict for outcome in self.steps if outcome.step.role != "connection")

    def fields(self) -> list[dict[str, object]]:
        """The steps as they stand in JSON."""
        return [{"paper": self.plan.paper.name, **outcome.fields()} for outcome in self.steps]

    def save(self) -> None:
        """Keep the evidence beside the paper."""
        decided = ((outcome.step, outcome.result) for outcome in self.steps if outcome.result is not None)
        evidence.save(self.plan.paper, [*decided, *self.joints.items()])


def verify_papers(papers: Iterable[Paper], only: str | None, settings: Settings) -> list[Verification]:
    """The verification of each paper that has steps under the name `only`, or of every paper."""
    return [Verifier(plan, settings).verify(steps) for plan, steps in select(papers, only)]


class Verifier:
    """Decides the steps of one plan, all at once or a few at a time."""

    def __init__(self, plan: Plan, settings: Settings) -> None:
        self.plan, self.settings = plan, settings
        self.saved = evidence.saved(plan.paper) if settings.cache else {}
        self.charges: dict[Step, list[Charge]] = {}
        for charge in plan.charges:
            for step in charge.steps:
                self.charges.setdefault(step, []).append(charge)
        self.results: dict[Step, Result] = {}
        self.replayed: set[Step] = set()
        self.joints: dict[Step, Result] = {}
        self.stock = Stock(self._decide_joint)
        self.certifiers = [Certifier(proofs, self.stock) for proofs in plan.versions]

    def verify(self, steps: Iterable[Step]) -> Verification:
        """The outcomes of these steps, and the certificates of the statements that they conclude."""
        wanted = list(steps)
        concluded = [self._concluded(proofs, set(wanted)) for proofs in self.plan.versions]
        # Whether an erratum is borne out depends on all the steps that it names.
        together = [other for step in wanted for charge in self.charges.get(step, ()) for other in charge.steps]
        for proofs, names in zip(self.plan.versions, concluded, strict=True):
            together += [step for node in proofs.beneath(*names) for step in proofs.steps[node]]
        self._decide([*wanted, *together])
        outcomes = [self._judged(self._outcome(step), self.results) for step in wanted]
        certified: list[dict[str, Certified]] = []
        for certifier, names in zip(self.certifiers, concluded, strict=True):
            found = {name: self._certify(certifier, name) for name in self._sound(certifier.proofs, names)}
            certified.append({name: each for name, each in found.items() if isinstance(each, Certified)})
            outcomes += [each for each in found.values() if isinstance(each, Outcome)]
        statements = {step.statement for step in wanted}
        remarks = tuple(remark for remark in self.plan.printed.remarks if remark.statement in statements)
        listed = tuple({outcome.step.id: outcome for outcome in outcomes}.values())
        return Verification(self.plan, listed, remarks, certified[0], certified[-1], self.joints)

    def _decide(self, steps: Iterable[Step]) -> None:
        new = [step for step in dict.fromkeys(steps) if step not in self.results]
        hints = {step: charge.erratum.at for step in new for charge in self.charges.get(step, ()) if charge.erratum.at}
        results, replayed = decide_steps(new, hints, self.saved, self.settings)
        self.results |= results
        self.replayed |= replayed
        self.stock.add(results)

    def _decide_joint(self, claim: Claim) -> Result:
        step = Step("joint", "", "", Place(self.plan.paper.path, 1), Scope(), claim, "connection")
        settings = replace(self.settings, seconds=JOINT_SECONDS, workers=1, scheduler=None)
        self.joints[step] = decide_steps([step], {}, self.saved, settings)[0][step]
        return self.joints[step]

    def _outcome(self, step: Step) -> Outcome:
        return Outcome(step, self.results.get(step), is_replayed=step in self.replayed)

    def _concluded(self, proofs: Proofs, steps: set[Step]) -> list[str]:
        """The statements with a claim, a step of whose conclusion is among these."""
        conclusions = {name: each.conclusion for name, each in proofs.statements.items() if each.claim}
        return [name for name, last in conclusions.items() if last and not steps.isdisjoint(proofs.steps[last.id])]

    def _sound(self, proofs: Proofs, names: list[str]) -> list[str]:
        """Those of the statements that rest only on steps that are proved, cited or argued."""
        broken: set[str] = set()
        needed = set(proofs.beneath(*names))
        for node, supports in proofs.supports.items():
            if node in needed:
                outcomes = (self._outcome(step) for step in proofs.steps[node] if step.role != "counterexample")
                if not (broken.isdisjoint(supports) and all(o.is_proved or o.is_assumed for o in outcomes)):
                    broken.add(node)
        return [name for name in names if name not in broken]

    def _certify(self, certifier: Certifier, name: str) -> Certified | Outcome:
        """The statement's certificate or, if its steps do not add up to one, the outcome that says so."""
        statement = certifier.proofs.statements[name]
        try:
            return certifier.certify(statement)
        except Missing as reason:
            is_changed = statement != self.plan.paper.statements[name]
            return self._without_proof(statement, f"{name}.certificate{REPAIRED * is_changed}", str(reason))

    def _without_proof(self, statement: Statement, name: str, reason: str) -> Certified | Outcome:
        step = replace(as_one_step(statement, name, "the statement follows from its steps"), role="connection")
        self._decide([step])
        result = self.results.get(step)
        if result is not None and isinstance(result.outcome, Verdict):
            self.joints[step] = result
            if result.verdict == "proved" and result.certificate:
                return Certified([loads(result.certificate)], [result.outcome])
            return Outcome(step, result, complaint=reason)
        claim = stated_claim(statement)
        assert claim
        return Outcome(step, Result(claim, Doubt(reason), 0), complaint=reason)

    def _judged(self, outcome: Outcome, results: Mapping[Step, Result]) -> Outcome:
        step, charges = outcome.step, self.charges.get(outcome.step, [])
        if outcome.fails and not charges:
            return replace(outcome, complaint="the repair fails" if step.is_repair else "no erratum records this")
        if outcome.fails:
            erratum = charges[0].erratum
            complaint = f"erratum {erratum.id} does not repair this" if step in self.plan.surviving else ""
            if step.role == "counterexample" and outcome.verdict != "refuted":
                complaint = "a counterexample must meet the hypotheses, and give both sides a value"
            return replace(outcome, erratum=erratum, complaint=complaint)
        for charge in charges:
            if charge.is_about_prose and step.id == charge.name:
                return replace(outcome, erratum=charge.erratum)
            main = next((other for other in charge.steps if other.role != "connection"), charge.steps[0])
            if step is main and not charge.is_about_prose:
                others = (Outcome(other, results.get(other)) for other in charge.steps)
                if not any(other.fails or other.verdict == "unknown" for other in others):
                    complaint = f"erratum {charge.erratum.id} says that this is false, but it is not refuted"
                    return replace(outcome, erratum=charge.erratum, complaint=complaint)
        is_doubtful = outcome.verdict == "unknown" and step.basis == "claimed"
        return replace(outcome, complaint="neither proved nor refuted" if is_doubtful else "")
