"""Comparisons of bounds with the truth, for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from mpmath import inf, mpf, nstr

from theorycheck.tightness.findings import FLAGS, Comparison, GridRow, Loss, Parameters

FITTED_NOTE = "* The paper names no constant, so one is fitted to the grid: the flags say nothing of its size."
ONSET_NOTE = "Useful from: where the bound starts to beat the trivial one at every value tried, up to 1e15."
FEW = 3
_EXACT_RESULTS = {"data": "say `error = 0`", "function": "return it as a number"}
_WIDTH = 118


def short(number: mpf | None, digits: int = 3) -> str:
    """A number to a few digits, at any size."""
    if number is None:
        return "-"
    return (
        str(nstr(mpf(number), digits, min_fixed=-4, max_fixed=5))
        .replace(".0e", "e")
        .replace("e+", "e")
        .removesuffix(".0")
    )


def setting(parameters: Parameters) -> str:
    """The values of some parameters."""
    return ", ".join(f"{name} = {_parameter(value)}" for name, value in parameters.items())


def _parameter(value: float) -> str:
    return str(value) if isinstance(value, int) and abs(value) < 10**6 else short(value)


def flag_counts(comparison: Comparison) -> str:
    """How many points have each flag."""
    counts = Counter(row.flag for row in comparison.rows)
    return ", ".join(f"{counts[flag]} {flag}" for flag in FLAGS if counts[flag])


def ratio_range(comparison: Comparison) -> str:
    """The least and greatest ratio."""
    return _range([row.ratio for row in comparison.rows if row.ratio is not None])


def _range(numbers: Sequence[mpf]) -> str:
    return " to ".join(dict.fromkeys(short(pick(numbers), 2) for pick in (min, max))) if numbers else "-"


def useful_from(comparison: Comparison) -> str:
    """From where it was found to beat the trivial bound, over all settings of the other parameters."""
    firsts = [onset.first for onset in comparison.onsets if onset.first is not None]
    if not firsts:
        return "not found" if comparison.onsets else "-"
    last = "not found" if len(firsts) < len(comparison.onsets) else _parameter(max(firsts))
    return f"{comparison.axes[0]} = " + " to ".join(dict.fromkeys([_parameter(min(firsts)), last]))


def marked_id(comparison: Comparison) -> str:
    """The id, with the mark of `FITTED_NOTE` if that applies."""
    return f"{comparison.id}*" if comparison.fitted else comparison.id


def rate_verdict(comparison: Comparison) -> str:
    """Whether a fitted bound's rate fits, with the slope."""
    rate = comparison.rate
    if rate is None:
        return "not judged" if comparison.fitted else ""
    return f"{'in doubt' if rate.in_doubt else rate.verdict} ({rate.slope:+z.2f})"


def notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """What a table of these bounds needs below it."""
    if any(comparison.fitted for comparison in comparisons):
        yield FITTED_NOTE
    if any(comparison.onsets for comparison in comparisons):
        yield ONSET_NOTE


def report(comparisons: Sequence[Comparison], in_full: int = FEW) -> str:
    """Every point, if there are no more than `in_full` bounds; a line for each of several; and the findings."""
    blocks = [list(details(comparison)) for comparison in comparisons if len(comparisons) <= in_full]
    blocks += [list(summary(comparisons)) if len(comparisons) > 1 else [], list(findings(comparisons))]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def summary(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """A line for each bound."""
    cells = [
        [
            marked_id(comparison),
            flag_counts(comparison),
            ratio_range(comparison),
            rate_verdict(comparison),
            useful_from(comparison),
            comparison.costliest.id if comparison.costliest else "",
        ]
        for comparison in comparisons
    ]
    heading = ["bound", "points", "ratio to the truth", "rate (slope)", "useful from", "costliest step"]
    yield from _columns([heading, *cells], str.ljust)
    yield from notes(comparisons)


def findings(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """What fails or is in doubt, and the bounds that say nothing at most of their points, each with its numbers."""
    for comparison in comparisons:
        for sentence in (*_failures(comparison), *_doubts(comparison)):
            yield from _wrapped(sentence, "  ")
    for comparison in comparisons:
        vacuous = [row for row in comparison.rows if row.flag == "vacuous"]
        if 2 * len(vacuous) >= len(comparison.rows):
            row = max(vacuous, key=lambda row: [row.parameters[name] for name in comparison.axes])
            sides = f"bound {short(row.bound)}, trivial bound {short(row.trivial)}, truth {short(row.truth)}"
            yield from _wrapped(f"vacuous: {comparison.id}{_at(comparison, row)}: {sides}", "  ")


def _at(comparison: Comparison, row: GridRow) -> str:
    return " at " * bool(comparison.axes) + setting({name: row.parameters[name] for name in comparison.axes})


def _failures(comparison: Comparison) -> Iterator[str]:
    if comparison.violations:
        row = min(comparison.violations, key=lambda row: row.ratio or 0)
        digits = next((count for count in range(3, 16) if short(row.truth, count) != short(row.bound, count)), 16)
        sides = f"the truth is {short(row.truth, digits)}, the bound {short(row.bound, digits)}"
        yield f"{_heading(comparison, 'violated')}{_at(comparison, row)}: {sides}"
    elif comparison.is_too_fast:
        yield f"{_heading(comparison, 'too-fast')}: {_rate(comparison)}"
    elif comparison.expected:
        source = comparison.place or "the call"
        yield f"NOT {comparison.expected.upper()}: {comparison.id}, although {source} expects it to be"


def _heading(comparison: Comparison, failure: str) -> str:
    if comparison.expected == failure:
        return f"{failure}, as recorded: {comparison.id}"
    return f"{failure.upper()}: {comparison.id}" + f" ({comparison.place})" * bool(comparison.place)


def _doubts(comparison: Comparison) -> Iterator[str]:
    if doubtful := [row for row in comparison.rows if row.in_doubt]:
        yield f"in doubt: {comparison.id}{_at(comparison, doubtful[0])}: {_doubt(comparison, doubtful[0])}"
    if comparison.rate and comparison.rate.in_doubt:
        yield f"in doubt: {comparison.id}: {_rate(comparison)}"


def _doubt(comparison: Comparison, row: GridRow) -> str:
    side = "is on the wrong side of the bound or of a step"
    if row.error == inf and comparison.method in _EXACT_RESULTS:
        advice = f"add trials or, if it is exact, {_EXACT_RESULTS[comparison.method]}"
        return f"the result {side}, but one trial has no error; {advice}"
    if row.limits and abs(row.limits[comparison.relation == ">="]) == inf:
        return f"the mean {side}, but no bound on its tail was found, so no number of trials can tell"
    trials = "many more `trials`" if comparison.method == "simulate" else "more trials"
    return f"the mean {side}, but within its confidence limits; {trials} may tell"


def _rate(comparison: Comparison) -> str:
    rate = comparison.rate
    if rate is None:
        return "its rate is not judged, which takes two positive values of the first variable that need a constant"
    (name,), axis = comparison.fitted, comparison.axes[0]
    held = f" at {setting(rate.parameters)}" if rate.parameters else ""
    meaning = {
        "fits": "no lasting slope was found, so the rate fits",
        "too-slow": "the slope lasts as far as was measured, so the rate looks too slow",
        "too-fast": f"the slope lasts as far as was measured, so the rate looks too fast for any {name}",
    }[rate.verdict]
    if rate.in_doubt:
        meaning = "the rate may be too fast, and a longer grid or more `trials` would tell"
    return f"the {name} that it needs goes like {axis}^{rate.slope:z.2f} on this grid{held}; {meaning}"


def details(comparison: Comparison) -> Iterator[str]:
    """Every point of one bound, the factor lost at each step, its rate, and from where it is useful."""
    rows = comparison.rows
    yield f"{comparison.id}: {comparison.where}" if comparison.where != comparison.id else comparison.id
    yield from _wrapped(f"  {comparison.statement}", "      ")
    yield from _wrapped(f"  {comparison.note}", "  ")
    fixed = {
        name: value for name, value in rows[0].parameters.items() if all(row.parameters[name] == value for row in rows)
    }
    if fixed:
        yield f"  with {setting(fixed)}"
    if comparison.fitted:
        yield from _wrapped(f"  fitted to this grid: {setting(comparison.fitted)}; {_rate(comparison)}", "  ")
    yield ""
    yield from _point_table(rows, [name for name in rows[0].parameters if name not in fixed])
    if len(rows[0].steps) > 1:
        yield "\n  Factor lost at each step:"
        losses = [[*(_parameter(row.parameters[a]) for a in comparison.axes), *map(_loss, row.steps)] for row in rows]
        heading = [*comparison.axes, *(loss.id for loss in rows[0].steps)]
        yield from (f"  {line}" for line in _columns([heading, *losses], str.rjust))
    if comparison.onsets:
        yield ""
    for onset in comparison.onsets:
        axis, held = comparison.axes[0], f" ({setting(onset.parameters)})" if onset.parameters else ""
        if onset.first is None:
            yield f"  No {axis} up to 1e15 was found from which it beats the trivial bound{held}"
        else:
            yield f"  Beats the trivial bound from {axis} = {onset.first:,}, at every larger {axis} tried{held}"


def _point_table(rows: Sequence[GridRow], names: Sequence[str]) -> Iterator[str]:
    columns = [[name, *(_parameter(row.parameters[name]) for row in rows)] for name in names]
    columns.append(["truth", *(short(row.truth) for row in rows)])
    if any(row.error for row in rows):
        columns.append(["error", *("unknown" if row.error == inf else short(row.error, 1) for row in rows)])
    columns.append(["bound", *(short(row.bound) for row in rows)])
    columns.append(["ratio", *(short(row.ratio) for row in rows)])
    if any(row.exponent_ratio is not None for row in rows):
        columns.append(["of exponents", *(short(row.exponent_ratio) for row in rows)])
    columns.append(["flag", *(f"{row.flag} (in doubt)" if row.in_doubt else row.flag for row in rows)])
    return (f"  {line}" for line in _columns(list(zip(*columns, strict=True)), str.rjust))


def _loss(loss: Loss) -> str:
    return short(loss.factor) + " (fails)" * loss.fails


def _columns(cells: Sequence[Sequence[str]], justify: Callable[[str, int], str]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(justify, row, widths)).rstrip() for row in cells)


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
