"""A plot for each bound: the bound and the truth along the grid's first axis, and what each step loses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from mpmath import log10, mpf

from theorycheck.outputs import Output
from theorycheck.reports.plotting import COLOURS, GREY, dress, new_figure, rendered
from theorycheck.reports.tightness_text import setting, short
from theorycheck.tightness.findings import Comparison, GridRow

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKERS = "osD^v<>"


class Layout(NamedTuple):
    """A figure's size in inches, and in how many rows its two panels stand."""

    width: float
    height: float
    rows: int


WIDE = Layout(10, 4.2, 1)
NARROW = Layout(4, 6.6, 2)  # At 360 pixels its smallest text is 11 pixels high.


def plot_files(ids: Sequence[str], folder: Path, force: bool) -> list[list[Output]]:
    """For each bound, its plot's file of each kind. Two papers may use one id, and then the later file is numbered."""
    counts = (ids[: index + 1].count(name) for index, name in enumerate(ids))
    stems = (name if count == 1 else f"{name} ({count})" for name, count in zip(ids, counts, strict=True))
    return [[Output(folder / f"{stem}.{kind}", force) for kind in ("png", "pdf")] for stem in stems]


def save_plot(comparison: Comparison, files: Sequence[Output]) -> None:
    """Write the plot to each file, in the kind that its suffix names."""
    figure = plot(comparison)
    for file in files:
        file.write(rendered(figure, file.path.suffix[1:]))


def svg(comparison: Comparison, layout: Layout = WIDE) -> str:
    """The plot as an `<svg>` element, to put in a page."""
    text = rendered(plot(comparison, layout), "svg").decode()
    return text[text.index("<svg") :]


def plot(comparison: Comparison, layout: Layout = WIDE) -> Figure:
    """On the left the two sides; on the right the steps' losses in a chain, or else the ratio."""
    figure = new_figure(layout.width, layout.height)
    left, right = figure.subplots(layout.rows, 2 // layout.rows)
    series: dict[str, list[GridRow]] = {}
    for row in sorted(comparison.rows, key=lambda row: [row.parameters[name] for name in reversed(comparison.axes)]):
        series.setdefault(setting({name: row.parameters[name] for name in comparison.axes[1:]}), []).append(row)
    _draw_sides(left, comparison, series)
    if len(comparison.rows[0].steps) > 1:
        _draw_losses(right, comparison, *next(iter(series.items())))
    else:
        _draw_ratios(right, comparison, series)
    fitted = f" (fitted: {setting(comparison.fitted)})" if comparison.fitted else ""
    figure.suptitle(comparison.where + fitted, x=0.01, ha="left", parse_math=False)
    return figure


def _places(comparison: Comparison, rows: Sequence[GridRow]) -> list[float]:
    return [row.parameters[comparison.axes[0]] if comparison.axes else 0 for row in rows]


def _along(axes: Axes, comparison: Comparison, title: str, up: str) -> None:
    places = _places(comparison, comparison.rows)
    if 0 < 20 * min(places) <= max(places):
        axes.set_xscale("log")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    dress(axes, title, comparison.axes[0] if comparison.axes else "", up)


def _scale(axes: Axes, numbers: Sequence[mpf]) -> Callable[[mpf | None], float]:
    """Fit the vertical axis to the numbers, and return the map to heights. Logarithms are taken before doubles are."""
    positive = [number for number in numbers if number > 0]
    if any(number < 0 for number in numbers) or not positive or max(positive) < 10 * min(positive):
        return lambda number: np.nan if number is None else float(number)
    from matplotlib.ticker import FixedLocator, MaxNLocator

    low, high = int(log10(min(positive))) - 1, int(log10(max(positive))) + 1
    if max(positive) < 500 * min(positive):
        ticks = [decade + np.log10(digit) for decade in range(low, high + 1) for digit in (1, 2, 5)]
        axes.yaxis.set_major_locator(FixedLocator(ticks))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_formatter(lambda height, _: short(mpf(10) ** height))
    return lambda number: float(log10(number)) if number else np.nan


def _draw_sides(axes: Axes, comparison: Comparison, series: dict[str, list[GridRow]]) -> None:
    everything = [number for row in comparison.rows for number in (row.truth, row.bound, row.trivial) if number]
    height = _scale(axes, everything)
    for i, (name, rows) in enumerate(series.items()):
        places, colour = _places(comparison, rows), COLOURS[i % len(COLOURS)]
        style: dict[str, Any] = {
            "color": colour,
            "marker": _MARKERS[i // len(COLOURS) % len(_MARKERS)],
            "markersize": 4,
        }
        axes.plot(places, [height(row.truth) for row in rows], label=name or None, **style)
        axes.plot(places, [height(row.bound) for row in rows], linestyle="--", markerfacecolor="white", **style)
        axes.plot(places, [height(row.trivial) for row in rows], ":", color=GREY, linewidth=1)
        if comparison.simulated:
            ends = [[height(max(row.truth + side * row.error, row.truth / 100)) for row in rows] for side in (-1, 1)]
            axes.vlines(places, ends[0], ends[1], color=colour, linewidth=1)
    if wrong := comparison.violations:
        heights = [height(row.truth) for row in wrong]
        axes.plot(_places(comparison, wrong), heights, "x", color="#B00020", markersize=10, label="violated")
    if 0 < len(axes.get_legend_handles_labels()[0]) <= 12:
        axes.legend(frameon=False, fontsize=8)
    trivial = ", trivial bound (dotted)" if comparison.rows[0].trivial is not None else ""
    _along(axes, comparison, f"Truth (solid), bound (dashed){trivial}", "")


def _draw_ratios(axes: Axes, comparison: Comparison, series: dict[str, list[GridRow]]) -> None:
    height = _scale(axes, [mpf(1), *(row.ratio for row in comparison.rows if row.ratio)])
    axes.axhspan(height(mpf(1)), height(mpf(2)), color=COLOURS[2], alpha=0.12, linewidth=0)
    for i, rows in enumerate(series.values()):
        heights = [height(row.ratio) for row in rows]
        axes.plot(_places(comparison, rows), heights, "o-", color=COLOURS[i % len(COLOURS)], markersize=4)
    _along(
        axes,
        comparison,
        "Ratio (tight in the band)",
        "bound / truth" if comparison.relation == "<=" else "truth / bound",
    )


def _draw_losses(axes: Axes, comparison: Comparison, name: str, rows: Sequence[GridRow]) -> None:
    """A bar for each point, cut into the steps' shares of the logarithm of the ratio, which is written above it."""
    logs = np.array([[float(log10(loss.factor)) if loss.factor else 0.0 for loss in row.steps] for row in rows])
    shares = logs / np.maximum(np.abs(logs).sum(axis=1, keepdims=True), 1e-9)
    above, below = np.zeros((2, len(rows)))
    bars = []
    for i, share in enumerate(shares.T):
        bottom = np.where(share < 0, below, above)
        bars.append(axes.bar(range(len(rows)), share, 0.7, bottom=bottom, color=COLOURS[i % len(COLOURS)]))
        above, below = above + np.maximum(share, 0), below + np.minimum(share, 0)
    for i, row in list(enumerate(rows))[:: len(rows) // 9 + 1]:
        axes.text(i, above[i] + 0.02, "\N{MULTIPLICATION SIGN}" + short(row.ratio, 2), ha="center", fontsize=8)
    ticks = range(0, len(rows), len(rows) // 9 + 1)
    axes.set_xticks(ticks, [short(_places(comparison, rows)[i], 4) for i in ticks], fontsize=9)
    axes.set_ylim(min(below.min() - 0.02, 0), 1.1)
    names = [loss.id.replace("$", r"\$") for loss in rows[0].steps]
    axes.legend(bars[::-1], names[::-1], frameon=False, fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5))
    title = "Where the factor is lost" + f" ({name})" * bool(name)
    dress(axes, title, comparison.axes[0] if comparison.axes else "", "share of log(ratio)")
