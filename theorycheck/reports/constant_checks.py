"""What `verify`, `audit`, `table` and pytest say of a paper's constants, and of the bounds that were left out."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.audit.paper import Paper
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.solving import FIXED_DIGITS
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports.constants import headline
from theorycheck.reports.results import counted, point_text
from theorycheck.reports.terminal import wrapped

_FAULTS = {"refuted": "is false", "undefined": "has no value", "vacuous": "has contradictory hypotheses"}


def complaint(row: Row) -> str:
    """Where the row is, and how it differs from what the file says or what the table lacks of it."""
    return f"{row.constant.place}: {row.constant.id}: {_trouble(row)}"


def _trouble(row: Row) -> str:
    if row.is_unfounded:
        return f"'{row.constant.of}' does not follow from its steps, so its constant is not shown; see `verify`"
    if row.is_misjudged and row.improved is not None:
        return f"{row.improved.constant.id} is said to improve it, but has a worse value"
    if row.is_outdated and row.bracket is not None:
        best = row.bracket.formula or row.bracket.safe(FIXED_DIGITS)
        return f"the paper uses {row.fixed}, but the best value is {best}; change `expect`, or remove it"
    if row.fixed is not None and row.value is None and row.inputs is not None:
        fault = _FAULTS.get(row.findings.fixed, "was neither proved nor refuted")
        return f"the claim {fault} at {row.fixed}, the value that the paper uses"
    if row.printed is not None and row.verdict == "refuted":
        if row.constant.fails:
            return f"the file says that the printed value {row.printed} fails, but it is proved to hold"
        return f"{_failure(row)}; correct it, or record that with `fails = true`"
    if row.inputs is None:
        return "a constant that it uses has no proved value"
    if row.bracket is not None and row.is_hopeless:
        return headline(row.bracket)
    if row.printed_verdict == "unknown":
        return f"the printed value {row.printed} was neither proved nor refuted; allow more `seconds`"
    if not all(source.is_as_settled_as_said for source in row.sources.values()):
        return "a constant that it uses is not settled"
    if row.is_as_settled_as_said:
        return "no rounded value was proved with the digits of the constants that it uses; try more --digits"
    return "no value was proved in the time" if row.bracket is None else headline(row.bracket)


def _failure(row: Row) -> str:
    result = row.findings.printed
    at = f" at {point_text(result.witness)}" if result is not None and result.witness else ""
    if row.constant.formula is not None:
        computed = row.ends[0 if row.constant.side > 0 else 1] or row.value
        side = "below" if row.constant.side > 0 else "above"
        return f"the printed value {row.printed} is false{at}: it is {side} the computed {computed}"
    fault = _FAULTS[row.printed_verdict or "refuted"]
    return f"the claim {fault} at the printed value {row.printed}" + (f", with{at.removeprefix(' at')}" if at else "")


def check_lines(checked: Tabulation) -> Iterator[str]:
    """Each surprise among the constants, then their totals."""
    for row in checked.rows:
        if row.verdict != "proved":
            yield from wrapped(complaint(row))
    yield from wrapped(f"{checked.paper.name}: {totals(checked)}")


def totals(checked: Tabulation) -> str:
    """How many printed values hold, and whether that is what the paper file says."""
    rows = checked.rows
    holding = sum(row.printed_verdict == "proved" for row in rows)
    false = sum(row.is_printed_refuted for row in rows)
    unknown = sum(row.printed_verdict == "unknown" for row in rows)
    unvalued = sum(bool(row.constant.no_value) for row in rows)
    unprinted = sum(row.printed is None for row in rows) - unvalued
    counts = {"proved as printed": holding, "false as printed": false, "unknown": unknown, "not printed": unprinted}
    counts["without a value"] = unvalued
    parts = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    text = f"{counted(len(rows), 'constant')}: {parts}."
    if wrong := sum(row.verdict == "refuted" for row in rows):
        text += f" {wrong} {'is' if wrong == 1 else 'are'} NOT as the paper file says."
    elif false:
        text += " The paper file records each that is false."
    return text


def left_out(paper: Paper) -> str:
    """That the paper's bounds were not compared."""
    bounds = counted(len(paper.bounds), "bound")
    return f"{paper.name}: {bounds} left out of this verdict; `theorycheck tightness` checks bounds."
