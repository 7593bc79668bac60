"""A plot for each bound: the bound and the truth along the grid's first axis, and what each step loses."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from mpmath import inf, log10, mpf, nint

from theorycheck.outputs import Output
from theorycheck.reports import plot_labels as labels
from theorycheck.reports.plotting import COLOURS, GREY, dress, new_figure, rendered
from theorycheck.tightness.findings import Comparison, GridRow

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Series = dict[str, list[GridRow]]
_MARKERS = "osD^v<>"
_RED = "#B00020"
# Tol's muted palette, so that no step has the colour of a curve beside it.
_STEP_COLOURS = ("#332288", "#DDCC77", "#44AA99", "#882255", "#88CCEE", "#999933", "#CC6677", "#AA4499")
_BOUND: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white"}
_TRIVIAL: dict[str, Any] = {"linestyle": ":", "color": GREY, "linewidth": 1}
_RATES = {"fits": "fits", "too-slow": "looks too slow", "too-fast": "is too fast"}
_TITLE_LETTERS, _LEGEND_LETTERS = 11, 52  # In an inch, and in a row.
_MOST_NAMED, _MOST_BARS = 12, 6
_HUGE_RATIO = 1e5
_ROUND = (1, 2, 5, 10)


class Layout(NamedTuple):
    """A figure's size in inches, and in how many rows its two panels stand."""

    width: float
    height: float
    rows: int


WIDE = Layout(10, 4.6, 1)
NARROW = Layout(4.2, 7.6, 2)  # At 380 pixels its smallest text is 11 pixels high.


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
    """First the two sides; then the steps' losses in a chain, or else the ratio. Each legend stands under its panel."""
    figure = new_figure(layout.width, layout.height)
    first, second = figure.subplots(layout.rows, 2 // layout.rows)
    series: Series = {}
    for row in sorted(comparison.rows, key=lambda row: [row.parameters[name] for name in reversed(comparison.axes)]):
        held = {name: row.parameters[name] for name in comparison.axes[1:]}
        series.setdefault(labels.setting(held, comparison.latex), []).append(row)
    _draw_sides(first, comparison, series)
    if len(comparison.rows[0].steps) > 1:
        _draw_losses(second, comparison, *next(iter(series.items())))
    else:
        _draw_ratios(second, comparison, series)
    title = labels.words(textwrap.fill(comparison.where, int(_TITLE_LETTERS * layout.width), max_lines=3))
    figure.suptitle(title, x=0.01, ha="left")
    return figure


def _places(comparison: Comparison, rows: Sequence[GridRow]) -> list[float]:
    return [row.parameters[comparison.axes[0]] if comparison.axes else 0 for row in rows]


def _across(comparison: Comparison) -> str:
    return labels.variable(comparison.axes[0], comparison.latex) if comparison.axes else ""


def _along(axes: Axes, comparison: Comparison, title: str, up: str) -> None:
    from matplotlib.ticker import MaxNLocator

    places = sorted(set(_places(comparison, comparison.rows)))
    if 0 < 10 * places[0] <= places[-1]:
        axes.set_xscale("log")
        axes.set_xticks([], minor=True)
        if places[-1] < 200 * places[0]:
            ticks = [digit * 10.0**power for power in _decades(places[0], places[-1]) for digit in (1, 3)]
            ticks = [tick for tick in ticks if places[0] / 1.1 < tick < 1.1 * places[-1]]
            axes.set_xticks(ticks, list(map(labels.number, ticks)))
    elif len(places) == 1:
        axes.set_xticks(places if comparison.axes else [])
    else:
        axes.xaxis.set_major_locator(
            MaxNLocator(5, steps=_ROUND, integer=all(isinstance(place, int) for place in places))
        )
    dress(axes, title, _across(comparison), up)


def _decades(low: mpf, high: mpf) -> range:
    return range(int(log10(low)) - 1, int(log10(high)) + 2)


def _scale(axes: Axes, numbers: Sequence[mpf]) -> Callable[[mpf | None], float]:
    """Fit the vertical axis to the numbers, and return the map to heights. Logarithms are taken before doubles are."""
    from matplotlib.ticker import FixedLocator, MaxNLocator

    positive = [number for number in numbers if number > 0]
    if any(number < 0 for number in numbers) or not positive or max(positive) < 10 * min(positive):
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=_ROUND))
        axes.yaxis.set_major_formatter(lambda height, _: labels.number(height, 6))
        return lambda number: np.nan if number is None else float(number)
    if max(positive) < 500 * min(positive):
        ticks = [decade + np.log10(digit) for decade in _decades(min(positive), max(positive)) for digit in (1, 2, 5)]
        axes.yaxis.set_major_locator(FixedLocator(ticks))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_formatter(lambda height, _: labels.number(mpf(10) ** height))
    return lambda number: float(log10(number)) if number else np.nan


def _style(position: int) -> dict[str, Any]:
    marker = _MARKERS[position // len(COLOURS) % len(_MARKERS)]
    return {"color": COLOURS[position % len(COLOURS)], "marker": marker, "markersize": 4}


def _legend(axes: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    """Under the axes, where it hides nothing."""
    from matplotlib.transforms import offset_copy

    handles, names = zip(*entries, strict=True)
    longest = max(len(re.sub(r"\\[a-z]+|[${}^_]", "", name)) for name in names)
    columns = min(max(1, _LEGEND_LETTERS // (longest + 6)), 4)
    below = offset_copy(axes.transAxes, axes.get_figure(), y=-36, units="points")  # type: ignore[arg-type]
    options = {"frameon": False, "fontsize": 9, "columnspacing": 1, "handletextpad": 0.5, "borderaxespad": 0}
    axes.legend(
        handles, names, ncols=columns, loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=below, **options
    )


def _draw_sides(axes: Axes, comparison: Comparison, series: Series) -> None:
    from matplotlib.lines import Line2D

    everything = [number for row in comparison.rows for number in (row.truth, row.bound, row.trivial) if number]
    height, named = _scale(axes, everything), []
    curves = set(zip(_places(comparison, comparison.rows), (row.bound for row in comparison.rows), strict=True))
    shared: dict[str, Any] = {"color": GREY} if len(curves) == len(dict(curves)) < len(comparison.rows) else {}
    for i, (name, rows) in enumerate(series.items()):
        places, style = _places(comparison, rows), _style(i)
        named += [(line, name) for line in axes.plot(places, [height(row.truth) for row in rows], **style) if name]
        axes.plot(places, [height(row.bound) for row in rows], **(style | shared), **_BOUND)
        axes.plot(places, [height(row.trivial) for row in rows], **_TRIVIAL)
        for place, row in zip(places, rows, strict=True):
            if comparison.simulated and row.error < inf:
                low, high = row.truth - 2 * row.error, row.truth + 2 * row.error
                low = max(low, min(everything, default=low) / 2) if min(everything, default=0) > 0 else low
                axes.vlines(place, height(low), height(high), color=style["color"], linewidth=1)
    plain: dict[str, Any] = _style(0) | ({"color": GREY} if named else {})
    entries: list[tuple[Any, str]] = [
        (Line2D([], [], **plain), "truth \N{PLUS-MINUS SIGN} 2 s.e." if comparison.simulated else "truth"),
        (Line2D([], [], **plain, **_BOUND), "fitted bound" if comparison.fitted else "bound"),
    ]
    if comparison.rows[0].trivial is not None:
        entries.append((Line2D([], [], **_TRIVIAL), "trivial bound"))
    if wrong := comparison.violations:
        heights = [height(row.truth) for row in wrong]
        entries.append((axes.plot(_places(comparison, wrong), heights, "x", color=_RED, markersize=10)[0], "violated"))
    _legend(axes, entries + (named if len(named) <= _MOST_NAMED else []))
    title = "Upper bound and truth" if comparison.relation == "<=" else "Lower bound and truth"
    if comparison.fitted:
        title += f",\nwith {labels.setting(comparison.fitted, comparison.latex)} fitted to these points"
    _along(axes, comparison, title, labels.quantity(comparison.truth, comparison.latex))


def _draw_ratios(axes: Axes, comparison: Comparison, series: Series) -> None:
    """A fitted constant makes some point tight, so then only the slope is pointed out."""
    height = _scale(axes, [mpf(1), *(row.ratio for row in comparison.rows if row.ratio)])
    for i, rows in enumerate(series.values()):
        axes.plot(_places(comparison, rows), [height(row.ratio) for row in rows], **_style(i))
    axes.axhline(height(mpf(1)), color=GREY, linewidth=0.8)
    if comparison.fitted:
        rate = comparison.rate
        verdict = "is not judged" if rate is None else "is in doubt" if rate.in_doubt else _RATES[rate.verdict]
        title = f"Ratio, with the fitted constant:\nthe rate {verdict}"
    else:
        axes.axhspan(height(mpf(1)), height(mpf(2)), color=COLOURS[2], alpha=0.12, linewidth=0)
        title = "Ratio, with the tight range shaded"
    _along(axes, comparison, title, "bound / truth" if comparison.relation == "<=" else "truth / bound")


def _draw_losses(axes: Axes, comparison: Comparison, name: str, rows: Sequence[GridRow]) -> None:
    """A bar for each of some points, under its ratio, cut into the steps' shares of the logarithm of that."""
    rows = [rows[i] for i in sorted({round(place) for place in np.linspace(0, len(rows) - 1, _MOST_BARS)})]
    logs = np.array([[float(log10(loss.factor)) if loss.factor else 0.0 for loss in row.steps] for row in rows])
    shares = logs / np.maximum(np.abs(logs).sum(axis=1, keepdims=True), 1e-9)
    above, below = np.zeros((2, len(rows)))
    bars = []
    for share, colour in zip(shares.T, cycle(_STEP_COLOURS)):
        bars.append(axes.bar(range(len(rows)), share, 0.7, bottom=np.where(share < 0, below, above), color=colour))
        above, below = above + np.maximum(share, 0), below + np.minimum(share, 0)
    for i, row in enumerate(rows):
        ratio = mpf(10) ** nint(log10(row.ratio)) if row.ratio and row.ratio > _HUGE_RATIO else row.ratio
        axes.text(i, above[i] + 0.02, labels.number(ratio, 2), ha="center", fontsize=9)
    axes.set_xticks(range(len(rows)), [labels.number(place, 4) for place in _places(comparison, rows)], fontsize=9)
    axes.set_ylim(min(1.1 * below.min(), 0), 1.15)
    axes.yaxis.set_major_formatter(lambda share, _: f"{labels.number(round(100 * share))}%")
    _legend(axes, [(bar, labels.words(loss.id)) for bar, loss in zip(bars, rows[0].steps, strict=True)])
    title = "The ratio, and where it is lost" + f"\nat {name}" * bool(name)
    dress(axes, title, _across(comparison), "share of log(ratio)")
    axes.grid(False, axis="x")
