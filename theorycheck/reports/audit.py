"""An audit for a terminal: a one-screen summary, or the whole account of a statement."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from textwrap import shorten

from theorycheck.audit.counting import PAPER, counted_once, origin
from theorycheck.audit.model import UNCHECKED, Statement
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.paper import Paper
from theorycheck.audit.statuses import Audit, ErratumCheck, StatementAudit
from theorycheck.reports.results import counted
from theorycheck.reports.standing import Standing
from theorycheck.reports.step_view import StepView
from theorycheck.reports.terminal import clipped, one_line, wrapped
from theorycheck.reports.verification import (
    at_witness,
    closing_lines,
    detail_lines,
    heading,
)

_TITLE_WIDTH = 28
_SCREEN = 40

MEANINGS = {
    "verified": "The kernel has checked one proof of it, from its hypotheses to its claim.",
    "conditional": "Its steps are proved, but for those that are cited, argued or skipped, which nothing checks.",
    "repaired": "It rests on a printed step that is false, and follows after a repair.",
    "gap": "As printed, it rests on an unknown step or on a false one without repair. That does not make it false.",
    "false": "As printed, it has a counterexample.",
}


def meaning(account: StatementAudit) -> str:
    """What the status says of this statement, and how much of that the kernel checked."""
    if account.is_argued_false:
        return f"{MEANINGS['false']} The kernel confirmed its arithmetic; that the numbers belong here is argued."
    if account.status == "false":
        return f"{MEANINGS['false']} The kernel confirmed it."
    if account.status != "gap" and not account.certified:
        return _without_certificate(account)
    if account.status == "verified" and account.certified and account.certified.claim.is_asymptotic:
        return "The kernel has checked its claim, and in turn each fact from which that follows."
    if account.status == "conditional" and not account.unchecked and account.statement.assumes:
        return "It follows, given its assumptions and what the file declares of its symbols."
    if account.status == "conditional" and not account.unchecked:
        return "It follows, given what the file declares of its opaque symbols."
    if account.status == "conditional":
        return f"It follows {proviso(account)}, which nothing checks."
    if account.status == "repaired" and account.unchecked:
        return f"{MEANINGS['repaired'].removesuffix('.')}, {proviso(account)}."
    return MEANINGS[account.status]


def _without_certificate(account: StatementAudit) -> str:
    """For a statement that is no formula, so that the kernel saw only its steps."""
    steps = "After a repair of a printed step, its steps" if account.status == "repaired" else "Its steps"
    rest = f", but for {proviso(account).removeprefix('given ')}" if account.unchecked else ""
    return f"{steps} are proved{rest}. The kernel did not check the statement itself."


def proviso(account: StatementAudit) -> str:
    """`given 3 argued and 1 cited steps`, or nothing if the proof that stands has none."""
    counts = [f"{account.unchecked[basis]} {basis}" for basis in UNCHECKED if account.unchecked[basis]]
    return f"given {' and '.join(counts)} step{'s' * (account.unchecked.total() > 1)}" if counts else ""


def audit_lines(standing: Standing) -> Iterator[str]:
    """The verdict, a line for each statement, and the totals."""
    audit = standing.audit
    yield heading(audit.paper)
    yield from wrapped(" ".join(standing.verdict))
    yield ""
    width = min(max((len(account.statement.title) for account in audit.statements), default=0), _TITLE_WIDTH)
    helpers = _helpers(audit) if len(audit.statements) > _SCREEN else set()
    for account in (each for each in audit.statements if each.statement.id not in helpers):
        title = shorten(one_line(account.statement.title), _TITLE_WIDTH, placeholder="...")
        gist = "; ".join(filter(None, [upshot(account), tally(account, audit.paper)]))
        yield clipped(f"  {title:<{width}}  {account.status:<11}  {gist}")
    if helpers:
        yield f"  Not listed: {counted(len(helpers), 'lemma')} beyond the paper; see --json or --html."
    yield from closing_lines(audit.verification)
    if worst := standing.worst:
        yield f"For one statement's steps and all that it rests on, add --only {worst.statement.id}"


def _helpers(audit: Audit) -> set[str]:
    """The statements beyond the paper that hold, have no number, and serve another."""
    used = {name for account in audit.statements for name in account.uses}
    holding = (each.statement for each in audit.statements if each.status in ("verified", "conditional", "repaired"))
    return {each.id for each in holding if each.beyond and each.id in used and not each.id.startswith(f"{each.kind}-")}


def account_lines(audit: Audit) -> Iterator[str]:
    """Each statement with its steps, its errata and all that it rests on."""
    paper = audit.paper
    yield heading(paper)
    for account in audit.statements:
        statement = account.statement
        yield ""
        yield from wrapped(f"{statement.title}: {account.status}. {meaning(account)}")
        yield from _statement_lines(statement, paper)
        if account.version:
            yield f"  As amended: {account.mended} {proviso(account)}".rstrip()
            yield from _statement_lines(account.version, paper)
        yield from _legend_lines(statement)
        for outcome in (each for each in account.steps if not (each.step.is_outline and each.is_proved)):
            yield ""
            yield f"  {StepView(outcome).label:<9} {StepView(outcome).id}{at_witness(outcome)}"
            yield from detail_lines(outcome)
            outline = StepView(outcome).outline()
            yield from (f"    {'' if index else 'proof':<7} {line}" for index, line in enumerate(outline))
        for finding in audit.errata:
            yield from _finding_lines(finding) if finding.erratum.statement == statement.id else ()
        yield ""
        yield "  Rests on" if account.rests_on or account.debts or account.axioms else "  Rests on nothing else."
        yield from wrapped(", ".join(paper.statements[name].title for name in account.rests_on), "    results   ")
        for debt in account.debts:
            yield clipped(f"    {StepView(debt).label:<9} {debt.step.id}: {one_line(_reason(debt))}")
        yield from wrapped(", ".join(account.axioms), "    axioms    ")
    yield from closing_lines(audit.verification)


def tally(account: StatementAudit, paper: Paper) -> str:
    """How many of a statement's own steps have each verdict, and after those the steps that the file adds to them."""
    steps = counted_once((outcome for outcome in account.steps if outcome.step.role == "step" or outcome.fails), paper)
    own = "beyond" if account.statement.beyond else PAPER
    written = _verdicts(account, (outcome for outcome in steps if origin(outcome.step, paper) == own))
    added = _verdicts(account, (outcome for outcome in steps if origin(outcome.step, paper) != own))
    return "; ".join(filter(None, [written, added and f"added: {added}"]))


def _verdicts(account: StatementAudit, outcomes: Iterable[Outcome]) -> str:
    counts = Counter(StepView(outcome).label for outcome in outcomes)
    order = ["proved", "refuted", "undefined", "vacuous", "suspect", "question", "unknown", "open"]
    if account.mended == "gap":  # Otherwise the upshot counts them, with those of all that it rests on.
        order += UNCHECKED
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in order if counts[verdict])


def upshot(account: StatementAudit) -> str:
    """What most needs saying about a status: the form in which the statement holds, or where its proof is stuck."""
    parts = []
    if account.version and account.mended != "gap":
        printed, version = account.statement, account.version
        added = ", ".join(sorted(set(version.assumes).difference(printed.assumes)))
        is_same = _wording(version) == _wording(printed)
        parts.append(" ".join(filter(None, ["holds", "" if is_same else "as amended", added and f"assuming {added}"])))
    if account.mended != "gap" and account.unchecked:
        parts[-1:] = [", ".join([*parts[-1:], proviso(account)])]
    if account.status == "gap" == account.mended:
        weak = (debt for debt in (*account.debts, *account.steps) if debt.complaint or _is_open(debt))
        parts += [f"stuck at {debt.step.place if debt.step.excerpt else debt.step.id}" for debt in islice(weak, 1)]
    if account.status != "false" and account.probe and account.probe.is_proved:
        parts.append("the claim itself is proved")
    return "; ".join([*parts, *(["beyond the paper"] if account.statement.beyond else [])])


def _is_open(outcome: Outcome) -> bool:
    return outcome.step.basis == "open" and outcome.verdict == "unknown"


def _wording(statement: Statement) -> tuple[object, ...]:
    return statement.given, statement.claim, statement.text, statement.conclusion and statement.conclusion.depends


def _statement_lines(statement: Statement, paper: Paper) -> Iterator[str]:
    scope = statement.scope
    yield from wrapped(statement.text, "    says    ")
    if statement.claim:
        yield f"    claim   {scope.abridged(statement.claim)}"
    yield from wrapped(", ".join(str(scope.abridged(h)) for h in statement.hypotheses), "    given   ")
    yield from wrapped(", ".join(sorted(statement.conclusion.depends if statement.conclusion else ())), "    depends ")
    yield from wrapped("; ".join(paper.assumptions[name] for name in statement.assumes), "    assumes ")
    for each in paper.formulas_of(statement.assumes):
        assert each.claim
        limits = ", ".join(map(str, each.given))
        yield from wrapped(f"{each.scope.abridged(each.claim)}{' for ' * bool(limits)}{limits}", "            ")


def _legend_lines(statement: Statement) -> Iterator[str]:
    """What the names stand for in a statement about the model."""
    scope, relations = statement.scope, [*filter(None, [statement.claim]), *statement.hypotheses]
    parts = sorted(scope.particular(scope.names(relations)))
    equations = scope.defining(relations) if parts else {}
    legend = [f"{equation.sides[0]} is {equation.sides[1]}" for equation in equations.values()]
    legend += [f"{name}: {scope.symbols[name].meaning}" for name in parts if scope.symbols[name].meaning]
    for index, line in enumerate(legend):
        yield from wrapped(line, f"    {'' if index else 'where':<8}")


def _finding_lines(finding: ErratumCheck) -> Iterator[str]:
    erratum = finding.erratum
    yield ""
    yield f"  Erratum {erratum.id} ({erratum.kind}, {finding.standing}) {one_line(erratum.title)}".rstrip()
    yield from wrapped(erratum.note, "    note    ")
    yield from wrapped(", ".join(StepView(outcome).id for outcome in finding.evidence), "    false   ")
    yield from wrapped(", ".join(f"{StepView(o).id} ({StepView(o).label})" for o in finding.repairs), "    repair  ")
    yield from wrapped(erratum.effect, "    effect  ")


def _reason(debt: Outcome) -> str:
    return f"erratum {debt.erratum.id}" if debt.erratum else debt.complaint or debt.step.text
