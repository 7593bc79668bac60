"""Errata as a LaTeX list for a referee's report. It needs amsmath and amssymb."""

from collections.abc import Iterable, Iterator

from theorycheck.audit.model import Statement
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.planning import REPAIRED
from theorycheck.audit.scope import Scope
from theorycheck.audit.statuses import Audit, ErratumCheck
from theorycheck.outputs import LATEX_COMMENT, sealed
from theorycheck.reports.inline_math import prose_to_latex, sides_in_latex
from theorycheck.reports.results import point_text
from theorycheck.reports.step_view import StepView
from theorycheck.search.sides import Sides
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import var

FIRST_LINE = r"% Made by theorycheck. Needs \usepackage{amsmath,amssymb}."

_GROUPS = {"error": "Errors", "slip": "Slips that leave the results standing", "typo": "Typos"}
_LONG = 190


def errata_latex(audits: Iterable[Audit]) -> str:
    """For each paper, its errors, slips and typos, with the witnesses and repairs that the kernel confirmed."""
    lines = [FIRST_LINE]
    for audit in audits:
        lines += ["", rf"\subsection*{{Errata for {prose_to_latex(audit.paper.title)}}}"]
        lines += [prose_to_latex(audit.paper.note if audit.errata else "None is recorded.")]
        for kind, heading in _GROUPS.items():
            if findings := [finding for finding in audit.errata if finding.erratum.kind == kind]:
                lines += ["", rf"\subsubsection*{{{heading}}}", r"\begin{enumerate}"]
                lines += [line for finding in findings for line in _item(finding, audit) if line]
                lines += [r"\end{enumerate}"]
    return sealed("\n".join(lines) + "\n", LATEX_COMMENT)


def _item(finding: ErratumCheck, audit: Audit) -> Iterator[str]:
    erratum, scope = finding.erratum, audit.paper.statements[finding.erratum.statement].scope
    failures = {outcome.claim.statement: outcome for outcome in reversed(finding.evidence) if outcome.claim}
    yield _heading(finding)
    yield prose_to_latex(erratum.note)
    for outcome in reversed(failures.values()):
        yield from _failure(outcome)
    if not failures:
        yield "(Not checked by machine.)" if finding.standing == "unchecked" else "(The machine did not confirm this.)"
    repairs = _repairs(finding, audit)
    for claim, added in repairs.items():
        yield f"Given also {_listed(added, scope)}, it is proved that" if added else "It is proved instead that"
        yield _display(claim, scope)
    shown = [*failures, *repairs, *(hypothesis for added in repairs.values() for hypothesis in added)]
    if version := _amended(finding, audit):
        printed = audit.paper.statements[erratum.statement]
        given = list(dict.fromkeys(hypothesis for hypothesis in version.given if hypothesis not in printed.given))
        yield _added_assumptions(given, [name for name in version.assumes if name not in printed.assumes], scope, audit)
        shown += given
        if version.claim and version.claim != printed.claim:
            yield from ("Its conclusion becomes", _display(version.claim, scope))
            shown.append(version.claim)
    if equations := scope.defining(shown).values():
        yield f"Here {_listed(equations, scope.unabridged)}."
    yield rf"\par\emph{{Effect.}} {prose_to_latex(erratum.effect)}" if erratum.effect else ""


def _heading(finding: ErratumCheck) -> str:
    is_about_step = any(outcome.claim for outcome in finding.evidence) and not finding.erratum.counterexample
    where = finding.evidence[0].step.where.partition(":")[0] if is_about_step else finding.title
    return rf"\item \textbf{{{prose_to_latex(': '.join(filter(None, [where, finding.erratum.title])))}.}}"


def _amended(finding: ErratumCheck, audit: Audit) -> Statement | None:
    """The statement with all its errata applied, if this one changes it."""
    versions = {account.statement.id: account.version for account in audit.statements}
    return versions.get(finding.erratum.statement) if finding.erratum.amends else None


def _added_assumptions(given: list[Relation], names: list[str], scope: Scope, audit: Audit) -> str:
    words = [prose_to_latex(audit.paper.assumptions[name]) for name in names]
    assumed = "; ".join(filter(None, [_listed(given, scope), *words]))
    return f"With all its errata applied, the statement also assumes: {assumed}." if assumed else ""


def _repairs(finding: ErratumCheck, audit: Audit) -> dict[Relation, list[Relation]]:
    """Each proved step of the repair that says something new, or that is a false one under the added hypotheses."""
    if not all(outcome.is_proved or outcome.step.is_assumed for outcome in finding.repairs):
        return {}
    steps, found = audit.verification.plan.steps, dict[Relation, list[Relation]]()
    failed = {outcome.step for outcome in finding.evidence}
    for outcome in finding.repairs:
        printed, claim = steps.get(outcome.step.id.removesuffix(REPAIRED)), outcome.claim
        if claim and outcome.is_proved and outcome.step.role == "step" and claim.statement not in claim.given:
            before = printed.claim if printed else None
            if before is None or before.statement != claim.statement or printed in failed:
                stated = audit.paper.statements[outcome.step.statement].given
                known = (*stated, *outcome.step.scope.standing(claim.variables), *(before.given if before else ()))
                found[claim.statement] = [hypothesis for hypothesis in claim.given if hypothesis not in known]
    return found


def _failure(outcome: Outcome) -> Iterator[str]:
    step, result = outcome.step, outcome.result
    assert result is not None
    if step.role == "counterexample":
        yield prose_to_latex(step.text)
    yield "The statement would then give" if step.role == "counterexample" else "The proof needs"
    yield _display(result.claim.statement, step.scope)
    plain = result.witness if result.witness and result.claim.is_scalar else {}
    point = [Relation((var(name), value), ("==",)) for name, value in plain.items()]
    fault = {"refuted": "which fails", "undefined": "which has no value", "vacuous": "under contradictory hypotheses"}
    sides = outcome.sides
    values = f": the left side is {sides.left} and the right side {sides.right}" if isinstance(sides, Sides) else ""
    at = f" at {_listed(point, step.scope.unabridged)}" if point else ""
    if path := StepView(outcome).path:
        at = prose_to_latex(f" {path}")
    elif result.witness and not result.claim.is_scalar:
        at = prose_to_latex(f" in the finite model with {point_text(result.witness)}")
    yield f"{fault[outcome.verdict]}{at}{prose_to_latex(values)}."
    yield prose_to_latex(step.note)
    yield "Nothing that the step cites excludes those values." if step.is_loose and at else ""


def _listed(relations: Iterable[Relation], scope: Scope) -> str:
    return ", ".join(_inline(relation, scope) for relation in relations)


def _inline(relation: Relation, scope: Scope) -> str:
    return f"${' '.join(sides_in_latex(relation, scope))}$"


def _display(relation: Relation, scope: Scope) -> str:
    sides = sides_in_latex(relation, scope)
    if sum(map(len, sides)) <= _LONG:
        return rf"\[ {' '.join(sides)} \]"
    return r"\begin{multline*} " + r" \\ ".join(sides) + r" \end{multline*}"
