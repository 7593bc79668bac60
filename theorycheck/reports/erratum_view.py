"""What the page and the list for a referee say of an erratum: all that it takes to check it by hand."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from theorycheck.audit.model import Statement
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.planning import REPAIRED
from theorycheck.audit.scope import Scope
from theorycheck.audit.statuses import Audit, ErratumCheck
from theorycheck.audit.terms import hypotheses_of
from theorycheck.reports import notation_key
from theorycheck.reports.inline_math import in_latex
from theorycheck.reports.models import value_text
from theorycheck.reports.step_view import StepView, own_note
from theorycheck.search.sides import Sides
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, var
from theorycheck.syntax.points import WEIGHT, gathered

_FAULTS = {"refuted": "It fails", "undefined": "It has no value", "vacuous": "Its hypotheses contradict each other"}


class Formula(NamedTuple):
    """Mathematics in LaTeX. One that is a block of its own is displayed."""

    latex: str


# Its strings are prose, which may hold mathematics between dollar signs.
Words = list[str | Formula]
Block = Words | Formula


class ErratumView:
    """An erratum in blocks: each of its `failures`, and then its `repair`. The `key` explains the names in them."""

    def __init__(self, finding: ErratumCheck, audit: Audit) -> None:
        self.finding, self.erratum, self.audit = finding, finding.erratum, audit
        self.printed = audit.paper.statements[self.erratum.statement]
        self._key: dict[notation_key.Entry, None] = {}
        distinct = {outcome.claim.statement: outcome for outcome in reversed(finding.evidence) if outcome.claim}
        self.failures = {outcome.step: list(self._failure(outcome)) for outcome in reversed(distinct.values())}
        self.repair = [*self._repairs(), *self._amendment()]
        self.key = sorted(self._key, key=lambda entry: bool(entry.rest))

    @property
    def where(self) -> str:
        """The paper's name for the place of the fault."""
        is_about_step = self.failures and not self.erratum.counterexample
        return self.finding.evidence[0].step.where.partition(":")[0] if is_about_step else self.finding.title

    @property
    def caveat(self) -> str:
        """That the kernel has not confirmed it, if so."""
        if self.failures:
            return ""
        return (
            "Not checked by machine." if self.finding.standing == "unchecked" else "The machine did not confirm this."
        )

    def _set(self, relation: Relation, scope: Scope) -> Formula:
        self._key |= dict.fromkeys(notation_key.key([relation], scope))
        return Formula(in_latex(relation, scope))

    def _listed(self, relations: Iterable[Relation], scope: Scope) -> Words:
        return _separated([self._set(relation, scope)] for relation in relations)

    def _values(self, point: Mapping[str, Expr], scope: Scope) -> Words:
        return self._listed((Relation((var(name), value), ("==",)) for name, value in point.items()), scope.unabridged)

    def _failure(self, outcome: Outcome) -> Iterator[Block]:
        step, claim = outcome.step, outcome.claim
        assert claim
        scope = step.scope.declaring(step.standing_for, step.place) if step.standing_for else step.scope
        if step.role == "counterexample":
            yield [step.text, " " * bool(step.text), *self._instance(outcome)]
        else:
            yield ["The proof needs"]
        yield self._set(claim.statement, scope)
        # A hypothesis about mere numbers has been checked, and tells nothing.
        given = [each for each in hypotheses_of(claim) if scope.names([each])]
        whole = [
            [Formula(in_latex(Relation((var(x),), ()), scope) + r" \in \mathbb{Z}")] for x in sorted(claim.integers)
        ]
        if conditions := _separated([*([self._set(each, scope)] for each in given), *whole]):
            yield ["given ", *conditions, "."]
        for name, formula in step.standing_for.items():
            letter, meant = (Relation((each,), ()) for each in (var(name), formula))
            yield [
                "Here ",
                self._set(letter, scope),
                " is any number. It stands for ",
                self._set(meant, step.scope.unabridged),
                ".",
            ]
        yield [_FAULTS[outcome.verdict], *self._witness(outcome, claim, scope), " ", own_note(step)]
        if step.is_loose and outcome.result is not None and outcome.result.witness:
            yield ["Nothing that the step cites excludes those values."]

    def _instance(self, outcome: Outcome) -> Words:
        """The values that were written into the claim no longer show in it."""
        example, witness = self.erratum.counterexample, outcome.result.witness if outcome.result is not None else None
        written = {name: x for name, x in (example.at if example else {}).items() if name not in (witness or {})}
        what = "statement" if example is None or example.target == self.printed.id else "step"
        opening: Words = ["With ", *self._values(written, outcome.step.scope), ", the"] if written else ["The"]
        return [*opening, f" {what} would{'' if written else ' then'} give"]

    def _witness(self, outcome: Outcome, claim: Claim, scope: Scope) -> Words:
        """Where it fails and how. The values that only the hypotheses need come last."""
        witness = (outcome.result.witness if outcome.result is not None else None) or {}
        sides = self._sides(outcome, claim, scope)
        if path := StepView(outcome).path:
            return [f" {path}."]
        if witness and not claim.is_scalar:
            return [" in the finite model with ", *_model(witness, claim, scope), *sides]
        own = {name: value for name, value in witness.items() if name in claim.statement.free}
        others = {name: value for name, value in witness.items() if name not in own}
        at: Words = [" at ", *self._values(own, scope)] if own else []
        also: Words = [" The hypotheses hold with ", *self._values(others, scope), "."] if others else []
        hidden = sorted(own.keys() - scope.abridged(claim.statement).free)
        letters = _separated([Formula(in_latex(Relation((var(name),), ()), scope))] for name in hidden)
        through: Words = [" Its definitions bring in ", *letters, "."] if hidden else []
        return [*at, *sides, *through, *also]

    def _sides(self, outcome: Outcome, claim: Claim, scope: Scope) -> Words:
        sides = outcome.sides
        if isinstance(sides, Expr):
            return [", since ", self._set(Relation((sides,), ()), scope), " has none."]
        if not isinstance(sides, Sides):
            return ["."]
        link: Words = [] if sides.link == claim.statement else ["in ", self._set(sides.link, scope), ", "]
        gap: Words = [", and they differ by ", _number(sides.gap.lstrip("-"))] if sides.gap else []
        at = f" at outcome {sides.outcome}" if sides.outcome else ""
        return [
            ": ",
            *link,
            "the left side is ",
            _number(sides.left),
            " and the right side ",
            _number(sides.right),
            *gap,
            f"{at}.",
        ]

    def _repairs(self) -> Iterator[Block]:
        """Each step of the repair that says something new, or that is a false one under the added hypotheses."""
        finding, steps = self.finding, self.audit.verification.plan.steps
        if not all(outcome.is_proved or outcome.step.is_assumed for outcome in finding.repairs):
            return
        failed, found = {outcome.step for outcome in finding.evidence}, dict[Relation, Outcome]()
        for outcome in finding.repairs:
            step, claim = outcome.step, outcome.claim
            printed = steps.get(step.id.removesuffix(REPAIRED))
            before = printed.claim.statement if printed and printed.claim else None
            is_new = claim is not None and claim.statement != before
            if claim and step.role == "step" and claim.statement not in claim.given and (is_new or printed in failed):
                found[claim.statement.substitute(step.standing_for)] = outcome
        for index, (statement, outcome) in enumerate(found.items()):
            scope, added = outcome.step.scope, self._added(outcome)
            how = "it is proved" if outcome.is_proved else f"it is {outcome.verdict}, and not checked,"
            opening = "Then " if index else "Instead, "
            lead: Words = ["Given also ", *self._listed(added, scope), ", "] if added else [opening]
            yield [*lead, f"{how} that"]
            yield self._set(statement, scope)

    def _added(self, repair: Outcome) -> list[Relation]:
        """The hypotheses of a repaired step that the printed one did not have."""
        step, claim = repair.step, repair.claim
        assert claim
        printed = self.audit.verification.plan.steps.get(step.id.removesuffix(REPAIRED))
        stated = self.audit.paper.statements[step.statement].given
        before = printed.claim.given if printed and printed.claim else ()
        known = (*stated, *step.scope.standing(claim.variables), *before)
        added = (each.substitute(step.standing_for) for each in claim.given if each not in known)
        return [each for each in added if each.free]

    def _amendment(self) -> Iterator[Block]:
        """What the statement becomes with all its errata applied, if this one changes it."""
        printed, version = self.printed, self._version()
        if version is None:
            return
        given = dict.fromkeys(hypothesis for hypothesis in version.given if hypothesis not in printed.given)
        words = (
            self.audit.paper.assumptions[name].rstrip(".") for name in version.assumes if name not in printed.assumes
        )
        if added := _separated([self._listed(given, version.scope), *([each] for each in words)], "; "):
            yield ["With all its errata applied, the statement also assumes: ", *added, "."]
        if version.claim and version.claim != printed.claim:
            yield ["Its conclusion becomes"]
            yield self._set(version.claim, version.scope)

    def _version(self) -> Statement | None:
        versions = (account.version for account in self.audit.statements if account.statement.id == self.printed.id)
        return next(versions, None) if self.erratum.amends else None


def _separated(items: Iterable[Sequence[str | Formula]], between: str = ", ") -> Words:
    return [part for item in items if item for part in (between, *item)][1:]


def _model(witness: Mapping[str, Expr], claim: Claim, scope: Scope) -> Words:
    """Each number, and for what is random or a vector, the list of its values."""

    def entry(label: str, value: object) -> Words:
        if label in witness and label in scope.symbols:
            return [Formula(in_latex(Relation((var(label), witness[label]), ("==",)), scope.unabridged))]
        if (name := re.split(r"[(\[]", label)[0]) in scope.symbols:
            symbol = Formula(notation_key.of_symbol(scope.symbols[name], scope).latex)
            return [symbol, f"{label.removeprefix(name)} = {value_text(value)}"]
        return ["outcomes of probability " if label == WEIGHT else f"{label} = ", value_text(value)]

    values = gathered(witness, claim.sorts.events)
    return _separated(entry(label, values[label]) for label in sorted(values, key=lambda each: (each != WEIGHT, each)))


def _number(decimal: str) -> str | Formula:
    found = re.fullmatch(r"(-?[\d.]+)(?:e\+?(-?\d+))?", decimal)
    return Formula(found[1] + (rf" \cdot 10^{{{found[2]}}}" if found[2] else "")) if found else decimal
