"""The status of each statement, from the outcomes of all that it rests on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache, partial

from theorycheck.audit.certifying.certifier import Certified
from theorycheck.audit.model import CONCLUSION, Erratum, Statement
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.paper import Paper
from theorycheck.audit.planning import REPAIRED, AllegedFault, Plan, as_one_step, select
from theorycheck.audit.proofs import Proofs, Remark
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.steps import Step
from theorycheck.audit.unused_hypotheses import needless
from theorycheck.audit.verifying import Verification, Verifier
from theorycheck.syntax.claim import Relation

STATUSES = ("verified", "conditional", "repaired", "gap", "false")


class _Health(IntEnum):
    """The worst that a node rests on."""

    PROVED = 0
    ASSUMED = 1
    UNKNOWN = 2
    FAILED = 3


_STATUS_OF = {_Health.PROVED: "verified", _Health.ASSUMED: "conditional"}


@dataclass(frozen=True, repr=False)
class StatementAudit:
    """What is known of one statement.

    `version` is the statement after the errata, with the assumptions that it inherits, if that is not what is printed.
    `mended` is the status that the repaired proof would have, had it been printed. `beneath` lists the outcomes
    of all that either proof rests on, and `prose` the cited and argued ones of the proof that stands. They are called
    on demand, since for every statement at once that is quadratic. `certified` is for the version that holds.
    """

    statement: Statement
    status: str
    version: Statement | None
    mended: str
    steps: tuple[Outcome, ...]
    uses: tuple[str, ...]
    remarks: tuple[Remark, ...]
    beneath: Callable[[], list[Outcome]]
    prose: Callable[[], list[Outcome]]
    certified: Certified | None

    @property
    def rests_on(self) -> list[str]:
        """The other statements that it rests on, directly or not."""
        names = dict.fromkeys([*(outcome.step.statement for outcome in self.beneath()), *self.uses])
        return [name for name in names if name != self.statement.id]

    @property
    def debts(self) -> list[Outcome]:
        """The steps that it rests on, its own or those of others, that are not proved."""
        return [outcome for outcome in self.beneath() if not outcome.is_proved]

    @property
    def axioms(self) -> list[str]:
        """The axioms in the proofs that it rests on."""
        return sorted({axiom for o in self.beneath() if o.result is not None for axiom in o.result.axioms})

    @property
    def unchecked(self) -> Counter[str]:
        """How many `argued`, `cited` and `skipped` steps the proof that stands rests on."""
        return Counter(outcome.verdict for outcome in self.prose())

    @property
    def is_argued_false(self) -> bool:
        """Whether it is false only by counterexamples that are tied to it by prose."""
        found = [o.step for o in self.steps if o.step.role == "counterexample" and o.verdict == "refuted"]
        return self.status == "false" and bool(found) and all(step.text for step in found)

    def __repr__(self) -> str:
        return f"<{self.statement.title}: {self.status}>"


@dataclass(frozen=True)
class ErratumCheck:
    """An erratum with the outcomes that confirm it, if the kernel does, and those of its statement's repairs."""

    erratum: Erratum
    title: str
    evidence: tuple[Outcome, ...]
    repairs: tuple[Outcome, ...]
    is_checkable: bool

    @property
    def standing(self) -> str:
        """`confirmed`, `not confirmed`, or `unchecked` if there is nothing for the kernel to refute."""
        return "confirmed" if self.evidence else "not confirmed" if self.is_checkable else "unchecked"


@dataclass(frozen=True, repr=False)
class Audit:
    """The accounts of the statements asked for, and the verification of all that they rest on."""

    verification: Verification
    statements: tuple[StatementAudit, ...]
    errata: tuple[ErratumCheck, ...]

    def __repr__(self) -> str:
        return f"<{self.paper.name}: {', '.join(map(repr, self.statements))}>"

    @property
    def paper(self) -> Paper:
        """The paper that was audited."""
        return self.verification.plan.paper


def audit_papers(papers: Iterable[Paper], only: str | None, settings: Settings) -> list[Audit]:
    """The audit of each paper that has steps under the name `only`, or of every paper."""
    return [
        audit(plan, (step.statement for step in steps), Runner.of(plan.paper, settings))
        for plan, steps in select(papers, only)
    ]


def audit(plan: Plan, statements: Iterable[str], runner: Runner) -> Audit:
    """The audit of these statements. Facts cited from elsewhere get no account of their own unless asked for alone."""
    names = list(dict.fromkeys(statements))
    needed = _steps_beneath(plan, *names)
    verifier = Verifier(plan, runner)
    verification = verifier.verify(step for step in plan.steps.values() if step in needed)
    auditor = _Auditor(verification)
    probes = auditor.probe(names, verifier)
    listed = [name for name in names if plan.paper.statements[name].kind != "cited"] or names
    remarks = (*verification.remarks, *needless(plan.printed, (auditor.own[name] for name in names), runner.settings))
    remarked = defaultdict(list)
    for remark in remarks:
        remarked[remark.statement].append(remark)
    accounts = tuple(auditor.account(name, probes.get(name), remarked[name]) for name in listed)
    asked = set(names)
    errata = tuple(f for f in map(auditor.finding, plan.paper.errata) if f.erratum.statement in asked or f.evidence)
    return Audit(
        replace(verification, steps=(*verification.steps, *probes.values()), remarks=remarks), accounts, errata
    )


def _steps_beneath(plan: Plan, *names: str) -> set[Step]:
    return {step for proofs in plan.versions for node in proofs.beneath(*names) for step in proofs.steps[node]}


def _given(step: Step) -> tuple[Relation, ...]:
    return step.claim.given if step.claim else ()


def _implies(statement: Step, step: Step) -> bool:
    """Whether the step's claim is the statement's under more hypotheses, so that a witness against it refutes both."""
    ours, theirs = statement.claim, step.claim
    if not (ours and theirs) or step.depends != statement.depends:
        return False
    return (
        ours.statement == theirs.statement and set(ours.given) <= set(theirs.given) and ours.integers <= theirs.integers
    )


class _Auditor:
    def __init__(self, verification: Verification) -> None:
        self.plan = plan = verification.plan
        self.outcomes = {outcome.step: outcome for outcome in verification.steps}
        self.own: dict[str, list[Outcome]] = defaultdict(list)
        for outcome in verification.steps:
            self.own[outcome.step.statement].append(outcome)
        self.verification = verification
        self.printed = self.health(plan.printed, verification.certified)
        self.repaired = self.health(plan.repaired, verification.mended)
        self.position = {name: index for index, name in enumerate((*plan.paper.statements, *plan.steps))}
        self.beneath = lru_cache(maxsize=1)(self.outcomes_beneath)
        self.charges: dict[str, list[AllegedFault]] = defaultdict(list)
        for charge in plan.charges:
            self.charges[charge.erratum.id].append(charge)
        self.amended = {erratum.statement for erratum in plan.paper.errata if erratum.amends}

    def health(self, proofs: Proofs, certified: Mapping[str, Certified]) -> dict[str, _Health]:
        """True steps are not enough: a statement with a claim is only as good as its certificate."""
        health: dict[str, _Health] = {}
        for node, supports in proofs.supports.items():
            own = (
                self.step_health(self.outcomes[step], proofs) for step in proofs.steps[node] if step in self.outcomes
            )
            health[node] = max([_Health.PROVED, *own, *(health[support] for support in supports)])
            if node in certified:
                health[node] = max(health[node], _Health.ASSUMED if certified[node].assumptions else _Health.PROVED)
            elif node in proofs.statements and proofs.statements[node].claim:
                health[node] = max(health[node], _Health.UNKNOWN)
        return health

    def step_health(self, outcome: Outcome, proofs: Proofs) -> _Health:
        if outcome.step.role == "counterexample":
            return {"refuted": _Health.FAILED, "unknown": _Health.UNKNOWN}.get(outcome.verdict, _Health.PROVED)
        if outcome.fails:
            return _Health.FAILED
        erratum = outcome.erratum
        # Prose that an erratum disputes is not to be relied on, although the kernel cannot refute it.
        is_disputed = erratum and erratum.kind != "typo" and (proofs is self.plan.printed or not erratum.has_repair)
        if outcome.step.is_assumed and not is_disputed:
            return _Health.ASSUMED
        return _Health.PROVED if outcome.is_proved else _Health.UNKNOWN

    def is_false(self, name: str, probe: Outcome | None = None) -> bool:
        statement = self.plan.paper.statements[name]
        alone = as_one_step(statement, name, "")
        for outcome in (*self.own[name], *filter(None, [probe])):
            step = outcome.step
            if step.role == "counterexample":
                is_instance = step.text or not statement.assumes
                if is_instance and step in self.plan.printed.steps[name] and outcome.verdict == "refuted":
                    return True
            elif outcome.verdict in ("refuted", "undefined") and not step.is_loose:
                is_printed = step.is_stated and not step.is_repair and set(statement.given) <= set(_given(step))
                if is_printed or _implies(alone, step):
                    return True
        return False

    def probe(self, names: list[str], verifier: Verifier) -> dict[str, Outcome]:
        """Each statement whose proof breaks for good, decided without that proof where it can be."""
        steps = [
            as_one_step(self.plan.paper.statements[name], f"{name}.{CONCLUSION}.alone", "without its proof")
            for name in names
            if self.printed[name] is _Health.FAILED
            and (self.repaired[name] > _Health.ASSUMED or name in self.amended)
            and not self.is_false(name)
        ]
        outcomes = verifier.verify(steps).steps
        return {o.step.statement: replace(o, complaint="") for o in outcomes if o.verdict != "unknown"}

    def account(self, name: str, probe: Outcome | None, remarks: list[Remark]) -> StatementAudit:
        plan, statement = self.plan, self.plan.paper.statements[name]
        assumes = tuple(sorted(plan.repaired.facts[name].assumes))
        is_changed = name in self.amended or set(assumes) != set(statement.assumes)
        version = replace(plan.paper.repaired[name], assumes=assumes) if is_changed else None
        status, mended = (_STATUS_OF.get(health[name], "gap") for health in (self.printed, self.repaired))
        proofs, certified = plan.printed, self.verification.certified
        if status == "gap" and mended != "gap":
            proofs, certified = plan.repaired, self.verification.mended
            if not is_changed:
                status = mended if self.is_repaired_in_prose(name) else "repaired"
        if self.is_false(name, probe):
            status = "false"
        steps, uses = (*self.own[name], *filter(None, [probe])), sorted(self.uses[name], key=self.position.__getitem__)
        beneath, prose = partial(self.beneath, name), partial(self.prose, proofs, name)
        return StatementAudit(
            statement, status, version, mended, steps, tuple(uses), tuple(remarks), beneath, prose, certified.get(name)
        )

    def is_repaired_in_prose(self, name: str) -> bool:
        """Whether nothing but prose takes the place of the false steps, which is no proved repair."""
        repairs = [outcome for outcome in self.beneath(name) if outcome.step.is_repair and outcome.step.role == "step"]
        mending = [outcome for outcome in repairs if outcome.step.id.removesuffix(REPAIRED) != f"{name}.{CONCLUSION}"]
        return bool(repairs) and all(outcome.is_assumed for outcome in mending or repairs)

    def prose(self, proofs: Proofs, name: str) -> list[Outcome]:
        outcomes = (self.outcomes[step] for node in proofs.beneath(name) for step in proofs.steps[node])
        return [outcome for outcome in outcomes if outcome.is_assumed]

    def outcomes_beneath(self, name: str) -> list[Outcome]:
        return [
            self.outcomes[step]
            for step in sorted(_steps_beneath(self.plan, name), key=lambda step: self.position[step.id])
        ]

    def finding(self, erratum: Erratum) -> ErratumCheck:
        charges = self.charges[erratum.id]
        named = [self.outcomes[step] for charge in charges for step in charge.steps if step in self.outcomes]
        own = self.own[erratum.statement] if erratum.has_repair else []
        return ErratumCheck(
            erratum,
            self.plan.paper.statements[erratum.statement].title,
            tuple(o for o in named if (o.verdict == "refuted" if o.step.role == "counterexample" else o.fails)),
            tuple(o for o in own if o.step.is_repair and any(map(o.step.is_under, erratum.touches))),
            any(not charge.is_about_prose for charge in charges),
        )

    @cached_property
    def uses(self) -> Mapping[str, set[str]]:
        uses: dict[str, set[str]] = defaultdict(set)
        for node, supports in (pair for proofs in self.plan.versions for pair in proofs.supports.items()):
            name = node.partition(".")[0]
            uses[name] |= {support.partition(".")[0] for support in supports} - {name}
        return uses
