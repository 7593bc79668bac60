"""A paper's verdicts for a terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from theorycheck.audit.counting import ORIGINS, PAPER, counted_once
from theorycheck.audit.outcomes import Outcome
from theorycheck.audit.paper import Paper
from theorycheck.audit.planning import REPAIRED
from theorycheck.audit.verifying import Verification
from theorycheck.papers.discovery import bundled
from theorycheck.places import as_typed
from theorycheck.reports import results
from theorycheck.reports.constants import repair_lines
from theorycheck.reports.results import counted
from theorycheck.reports.step_view import StepView
from theorycheck.reports.terminal import clipped, one_line, wrapped

VERDICTS = ("proved", "refuted", "undefined", "vacuous", "unknown", "cited", "argued", "skipped")

_ORIGINS = {
    PAPER: ("step", " of the paper"),
    "beyond": ("step", " beyond the paper"),
    "repair": ("step", " in repairs"),
    "counterexample": ("counterexample", ""),
}
_FAULTS = {"refuted": "is false", "undefined": "has no value", "vacuous": "has contradictory hypotheses"}


def verification_lines(verification: Verification) -> Iterator[str]:
    """A line for each step, then each surprise in full, then the totals."""
    paper = verification.plan.paper
    yield heading(paper)
    for name, outcomes in groupby(verification.steps, lambda outcome: outcome.step.statement):
        yield ""
        yield one_line(paper.statements[name].title)
        yield from _statement_lines(list(outcomes))
    yield from closing_lines(verification)


def closing_lines(verification: Verification) -> Iterator[str]:
    """The remarks, each surprise in full, and the totals."""
    if remarks := verification.remarks:
        yield ""
        yield from (f"{remark.place}: note: {remark.text}" for remark in remarks)
    for outcome in verification.unexpected:
        yield ""
        yield from complaint_lines(outcome, verification.plan.paper)
    yield ""
    yield from wrapped(f"{verification.plan.paper.name}: {totals(verification)}")


def totals(verification: Verification) -> str:
    """How many steps have each verdict, and whether that is what the paper file says."""
    surprises, parts = verification.unexpected, list(_step_totals(verification))
    connections = [outcome for outcome in verification.steps if outcome.step.role == "connection"]
    if joints := Counter(outcome.is_proved for outcome in counted_once(connections, verification.plan.paper)):
        noun = "connection" if joints.total() == len(connections) else "distinct connection"
        parts.append(f"{joints[True]} of {counted(joints.total(), noun)} proved.")
    if surprises:
        parts.append(f"{are_counted(surprises)} NOT as the paper file says.")
    elif any(outcome.fails or outcome.verdict == "unknown" for outcome in verification.steps):
        parts.append("The paper file records every step that is false or open.")
    return " ".join(parts) or "No steps."


def are_counted(outcomes: Sequence[Outcome]) -> str:
    """`1 step is`, or `2 steps and 1 connection are`."""
    nouns = Counter("connection" if outcome.step.role == "connection" else "step" for outcome in outcomes)
    counts = (counted(nouns[noun], noun) for noun in ("step", "connection") if nouns[noun])
    return f"{' and '.join(counts)} {'is' if len(outcomes) == 1 else 'are'}"


def _step_totals(verification: Verification) -> Iterator[str]:
    """A sentence for the steps of each origin."""
    groups = {name: counts for name in ORIGINS if (counts := verification.counts(name))}
    for name, counts in groups.items():
        noun, whose = ("step", "") if list(groups) == [PAPER] else _ORIGINS[name]
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
        yield f"{counted(counts.total(), noun)}{whose}: {verdicts}."
    listed = sum(outcome.step.role != "connection" for outcome in verification.steps)
    if repeats := listed - sum(counts.total() for counts in groups.values()):
        yield f"{counted(repeats, 'repeat')} {'is' if repeats == 1 else 'are'} not counted."


def complaint_lines(outcome: Outcome, paper: Paper) -> Iterator[str]:
    """Where a surprise is, what it is, the evidence, and how to see it again."""
    step = outcome.step
    what = "does not follow" if step.is_loose and outcome.verdict == "refuted" else _FAULTS.get(outcome.verdict)
    why = "" if outcome.verdict == "unknown" else f": {outcome.complaint}"
    yield f"{step.place}: {step.id} {what or 'is ' + outcome.verdict}{at_witness(outcome)}{why}"
    yield from detail_lines(outcome)
    if outcome.fails and not outcome.erratum:
        yield from repair_lines(outcome.repairs)
        yield f"  {_advice(outcome, paper)}"
    elif step.id.removesuffix(REPAIRED) == f"{step.statement}.certificate":
        yield "  Each step holds, but they do not add up to the statement: state what is missing under `given`."
    elif outcome.verdict == "unknown" and step.claim and not step.at:
        yield "  Allow more `seconds`, split the step, give it facts under `using`, or mark it `open`."
    yield f"  Rerun:  {command('audit', paper, '--only', step.id.partition('.certificate')[0])}"


def command(name: str, paper: Paper, *options: str) -> str:
    """A command on the paper, to paste into a shell."""
    path = paper.name if paper.path in bundled().values() else str(as_typed(paper.path))
    return shlex.join(["theorycheck", name, path, *options])


def detail_lines(outcome: Outcome) -> Iterator[str]:
    """The claim in full, and the evidence for the verdict."""
    view = StepView(outcome)
    for name, text in (("where", view.where), ("claim", view.saying if view.claim else ""), *view.rows()):
        yield from wrapped(text, f"    {name:<7} ")
    yield from (f"{'':12}{line}" for line in view.model)


def at_witness(outcome: Outcome) -> str:
    """` at x = 1, y = 2`, ` in a finite model`, or nothing."""
    witness = None if outcome.result is None else outcome.result.witness
    if (view := StepView(outcome)).path or view.model:
        return f" {view.path or 'in a finite model'}"
    return f" at {results.point_text(witness)}" if witness else ""


def heading(paper: Paper) -> str:
    """The paper's title and authors."""
    return one_line(", ".join(filter(None, [paper.title, paper.authors])))


def _statement_lines(outcomes: list[Outcome]) -> Iterator[str]:
    listed = [outcome for outcome in outcomes if outcome.step.role != "connection" or not outcome.is_proved]
    views = list(map(StepView, listed))
    width = min(max((len(view.id) for view in views), default=0), 28)
    for outcome, view in zip(listed, views, strict=True):
        yield clipped(
            f"{'!' if outcome.complaint else ' '} {view.label:<9} {view.id:<{width}}  {one_line(view.saying)}"
        )
        if outcome.fails:
            erratum = outcome.erratum
            recorded = f"erratum {erratum.id} ({erratum.kind})" if erratum else outcome.complaint
            yield from wrapped(": ".join(filter(None, [at_witness(outcome).strip(), recorded])), " " * (width + 14))
    if joints := len(outcomes) - len(listed):
        yield f"  proved    {counted(joints, 'connection')}"


def _advice(outcome: Outcome, paper: Paper) -> str:
    prose = (each for each in paper.statements[outcome.step.statement].passages() if each.is_assumed)
    if any(outcome.step.is_under(f"{each.id}.needs.{use.target}") for each in prose for use in each.using):
        return "If the prose applies it at values of its own, list it under `lemmas`, and not under `using`."
    if outcome.verdict == "vacuous":
        return "No point meets all the hypotheses: look for a slip in `given`, or in a fact under `using`."
    if outcome.step.is_loose:
        return "Only the hypotheses above are known to it: add what is missing under `using` or `given`."
    return "Correct it, narrow `given`, or record an erratum with a `repair`."
