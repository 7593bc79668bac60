"""The account of each statement: the status that `status_rules` gives it, and all that it rests on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from theorycheck.audit.counting import counted_once
from theorycheck.audit.meaning import Certified
from theorycheck.audit.model import ASSUMPTION, CONCLUSION, Statement
from theorycheck.audit.outcomes import Outcome, by_statement
from theorycheck.audit.paper import Erratum, Paper
from theorycheck.audit.planning import REPAIRED, AllegedFault, Plan, as_one_step, select
from theorycheck.audit.proofs import Proofs, Remark
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.status_rules import Health, StatusRules
from theorycheck.audit.steps import Step
from theorycheck.audit.unused_hypotheses import needless
from theorycheck.audit.verifying import Verification, Verifier

STATUSES = ("verified", "conditional", "repaired", "gap", "false")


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

    @property
    def probe(self) -> Outcome | None:
        """The verdict on its claim alone, if its proof is broken and the claim was decided without it."""
        return next((outcome for outcome in self.steps if outcome.step.role == "probe"), None)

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


def verify_and_audit(papers: Iterable[Paper], settings: Settings) -> list[tuple[Verification, Callable[[], Audit]]]:
    """Each paper's steps, and a call for the statuses that they lead to, which may take more searches.

    One file of a folder has its own steps, and each surprise among those of other files that it rests on.
    """
    found: list[tuple[Verification, Callable[[], Audit]]] = []
    for plan, steps in select(papers, None):
        verifier = Verifier(plan, Runner.of(plan.paper, settings))
        names = list(dict.fromkeys(step.statement for step in steps))
        whole = verifier.verify(_needed(plan, names))
        listed = (each for each in whole.steps if each.complaint or plan.paper.covers(each.step.statement))
        remarks = tuple(each for each in whole.remarks if plan.paper.covers(each.statement))
        own = replace(whole, steps=tuple(listed), remarks=remarks)
        found.append((own, partial(_audited, verifier, whole, names, ())))
    return found


def audit(plan: Plan, statements: Iterable[str], runner: Runner) -> Audit:
    """The audit of these statements. Facts cited from elsewhere get no account of their own unless asked for alone."""
    names = list(dict.fromkeys(statements))
    verifier = Verifier(plan, runner)
    verification = verifier.verify(_needed(plan, names))
    own = by_statement(verification.steps)
    return _audited(verifier, verification, names, needless(plan.printed, map(own.__getitem__, names), runner.settings))


def _audited(verifier: Verifier, verification: Verification, names: list[str], more: Iterable[Remark]) -> Audit:
    plan, auditor = verifier.plan, _Auditor(verification)
    probes = auditor.probe(names, verifier)
    listed = [name for name in names if plan.paper.statements[name].kind not in ("cited", ASSUMPTION)] or names
    remarks = (*verification.remarks, *more)
    remarked = defaultdict(list)
    for remark in remarks:
        remarked[remark.statement].append(remark)
    accounts = tuple(auditor.account(name, probes.get(name), remarked[name]) for name in listed)
    asked = set(names)
    errata = tuple(f for f in map(auditor.finding, plan.paper.errata) if f.erratum.statement in asked or f.evidence)
    return Audit(
        replace(verification, steps=(*verification.steps, *probes.values()), remarks=remarks), accounts, errata
    )


def _needed(plan: Plan, names: list[str]) -> list[Step]:
    beneath = _steps_beneath(plan, *names)
    return [step for step in plan.steps.values() if step in beneath]


def _steps_beneath(plan: Plan, *names: str) -> set[Step]:
    return {step for proofs in plan.versions for node in proofs.beneath(*names) for step in proofs.steps[node]}


class _Auditor:
    def __init__(self, verification: Verification) -> None:
        self.plan = plan = verification.plan
        self.own = by_statement(verification.steps)
        self.verification = verification
        self.rules = StatusRules(verification)
        self.outcomes = self.rules.outcomes
        self.position = {name: index for index, name in enumerate((*plan.paper.statements, *plan.steps))}
        self.beneath = lru_cache(maxsize=1)(self.outcomes_beneath)
        self.charges: dict[str, list[AllegedFault]] = defaultdict(list)
        for charge in plan.charges:
            self.charges[charge.erratum.id].append(charge)

    def probe(self, names: list[str], verifier: Verifier) -> dict[str, Outcome]:
        """Each statement whose proof breaks for good, decided without that proof where it can be."""
        amended = {erratum.statement for erratum in self.plan.paper.errata if erratum.amends}
        steps = [
            as_one_step(self.plan.paper.statements[name], f"{name}.{CONCLUSION}.alone", "without its proof")
            for name in names
            if self.rules.printed[name] is Health.FAILED
            and (self.rules.repaired[name] > Health.ASSUMED or name in amended)
            and not self.rules.is_false(name, self.own[name])
        ]
        outcomes = verifier.verify(steps).steps
        return {o.step.statement: replace(o, complaint="") for o in outcomes if o.verdict != "unknown"}

    def account(self, name: str, probe: Outcome | None, remarks: list[Remark]) -> StatementAudit:
        plan, rules = self.plan, self.rules
        proofs, certified = plan.printed, self.verification.certified
        if rules.repaired[name] <= Health.ASSUMED < rules.printed[name]:
            proofs, certified = plan.repaired, self.verification.mended
        steps = (*self.own[name], *filter(None, [probe]))
        return StatementAudit(
            plan.paper.statements[name],
            rules.status(name, steps),
            rules.amended(name),
            rules.repaired[name].status,
            steps,
            tuple(sorted(self.uses[name], key=self.position.__getitem__)),
            tuple(remarks),
            partial(self.beneath, name),
            partial(self.prose, proofs, name),
            certified.get(name),
        )

    def prose(self, proofs: Proofs, name: str) -> list[Outcome]:
        outcomes = (self.outcomes[step] for node in proofs.beneath(name) for step in proofs.steps[node])
        return counted_once((outcome for outcome in outcomes if outcome.is_assumed), self.plan.paper)

    def outcomes_beneath(self, name: str) -> list[Outcome]:
        steps = _steps_beneath(self.plan, name)
        for copy in self.verification.copies:
            if copy.step in steps:
                steps = (steps - {copy.step}) | {self.plan.steps[copy.step.id.removesuffix(REPAIRED)]}
        return [self.outcomes[step] for step in sorted(steps, key=lambda step: self.position[step.id])]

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
