"""Yang and Zhang's Figures 1 to 3, drawn from the laboratory's numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from theorycheck.knn.figures import IMAGE_NEIGHBOURS, IMAGE_SHUFFLES, RECTANGLE_RULE, Anatomy, Curve, ModelRow
from theorycheck.reports.plotting import COLOURS, GREY, dress, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CLASS_COLOURS = (COLOURS[1], COLOURS[0])
_INSTANCE_COLOURS = (COLOURS[2], "#7B3294")
_FITS = "Dashes: the least-squares broken line. Diamonds: its turning point."


def describe(curve: Curve) -> str:
    """A curve's name, slopes and turning point."""
    fit = curve.phases
    if fit.early == fit.late:
        return f"{curve.name}: slope {fit.early:.2f} throughout"
    return f"{curve.name}: slope {fit.early:.2f}, then {fit.late:.2f} from n = {float(f'{fit.turn:.2g}'):,.0f}"


def figure_1(curves: Sequence[Curve]) -> Figure:
    """Test error against n on the image sets."""
    figure = new_figure(7, 4.8)
    axes = figure.subplots()
    _draw_curves(axes, curves)
    axes.set_yticks(ticks := [0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7], [f"{tick:g}" for tick in ticks])
    axes.set_yticks([], minor=True)
    axes.autoscale_view()
    dress(axes, "Figure 1. Test error on images", "training images $n$", "test error")
    _caption(figure, f"$k$ = {IMAGE_NEIGHBOURS} on raw pixels, mean of {IMAGE_SHUFFLES} shuffles. {_FITS}")
    return figure


def figure_2(rows: Sequence[ModelRow]) -> Figure:
    """For each model, a sample and the excess risk against n."""
    figure = new_figure(10.5, 8)
    for row, (left, right) in zip(rows, figure.subplots(2, 2, width_ratios=(1, 2)), strict=True):
        left.scatter(*row.points.T, s=7, c=np.array(_CLASS_COLOURS)[row.labels.astype(int)], linewidths=0)
        left.axline((0, 0), (1, 2) if row.name == "rectangle" else (0, 1), color="black", linewidth=1)
        left.set(xlim=(-4.2, 4.2), ylim=(-4.2, 4.2), aspect="equal")
        dress(left, f"The {row.name} model", "$x_1$", "$x_2$")
        _draw_curves(right, row.curves)
        if row.name == "rectangle":
            right.set_yticks(ticks := [0.02, 0.03, 0.05, 0.1, 0.2, 0.3], [f"{tick:g}" for tick in ticks])
            right.set_yticks([], minor=True)
        dress(right, _rule(row.rule), "sample size $n$", "expected excess risk")
    figure.suptitle("Figure 2. A fast rate, and two phases", x=0.01, ha="left")
    notes = "Left: label 1 in blue. Right: exact risks; rings are simulations, with two standard errors."
    _caption(figure, f"{notes}\n{_FITS} In the top row that only marks where the fast rate sets in.")
    return figure


def figure_3(parts: Anatomy) -> Figure:
    """Why the rectangle has two phases: easy and hard points."""
    figure = new_figure(13, 7.6)
    panels = figure.subplot_mosaic("abc;ade;aff", width_ratios=(0.8, 1, 1))
    _draw_map(figure, panels["a"], parts)
    for instance, colour, letter in zip(parts.instances, _INSTANCE_COLOURS, "bc", strict=True):
        for label, density in enumerate(instance.densities):
            panels[letter].plot(instance.radii, density, color=_CLASS_COLOURS[label], label=f"label {label}")
        title = f"({letter}) From the {instance.name} point $({instance.x[0]:g}, {instance.x[1]:g})$, where $f^* = 1$"
        dress(panels[letter], title, "distance in $(x_1, x_2)$", "density")
        panels["d"].loglog(instance.masses, instance.strengths, color=colour, label=instance.name)
        panels["e"].semilogx(instance.sizes, instance.errors, color=colour, label=instance.name)
    panels["d"].set_xticks(10.0 ** np.arange(-24, 1, 6))
    panels["d"].axhline(1, color=GREY, linewidth=0.8, linestyle=":")
    dress(panels["d"], "(d) Relative signal strength", "mass of the ball", "$S_r(x)$")
    dress(panels["e"], f"(e) Pointwise error, odd {_rule(RECTANGLE_RULE)}", "sample size $n$", r"P[$k$-NN $\neq f^*$]")
    for (rho, values), colour in zip(parts.majorants.items(), COLOURS[3:], strict=False):
        panels["f"].loglog(parts.levels, values, color=colour, label=rf"$\rho$ = {rho:g}")
    dress(panels["f"], "(f) The least majorant in (14): hard points keep it above 0", "level $t$", r"$\psi(\rho, t)$")
    for letter in "bcdef":
        panels[letter].legend(frameon=False, fontsize=9)
    figure.suptitle(f"Figure 3. Easy and hard points of the rectangle model, $d$ = {parts.d}", x=0.01, ha="left")
    _caption(figure, "All exact. In (a), (d) and (e) the test point's other coordinates have squared norm $d - 2$.")
    return figure


def _draw_map(figure: Figure, axes: Axes, parts: Anatomy) -> None:
    from matplotlib.colors import SymLogNorm

    reach = np.abs(parts.taus).max()
    scale = SymLogNorm(0.03, vmin=-reach, vmax=reach)
    mesh = axes.pcolormesh(parts.across, parts.up, parts.taus, cmap="PRGn", norm=scale, rasterized=True)
    axes.plot([-1, 1], [-2, 2], color="black", linewidth=1.2)
    for instance in parts.instances:
        axes.plot(*instance.x, "o", color="white", markeredgecolor="black")
        box = {"boxstyle": "round,pad=0.2", "color": "white"}
        axes.annotate(instance.name, instance.x, (-8, -14), textcoords="offset points", ha="right", bbox=box)
    figure.colorbar(mesh, ax=axes, shrink=0.7, ticks=[-1, -0.1, 0, 0.1, 1], format="$%g$")
    axes.set(xlim=(-1, 1), ylim=(-4, 4), xticks=(-1, 0, 1), aspect="equal")
    dress(axes, rf"(a) $\tau_\rho(x)$ at $\rho$ = {parts.rho:g}", "$x_1$", "$x_2$")


def _draw_curves(axes: Axes, curves: Sequence[Curve]) -> None:
    for curve, colour in zip(curves, COLOURS, strict=False):
        fit = curve.phases
        axes.loglog(curve.sizes, curve.values, ".-", color=colour, linewidth=1.4, label=_label(curve))
        corners = np.array([curve.sizes[0], fit.turn, curve.sizes[-1]])
        axes.plot(corners, fit(corners), "--", color=colour, linewidth=0.8)
        if fit.early != fit.late:
            axes.plot(fit.turn, fit.level, "D", color=colour, markeredgecolor="black", markersize=6, zorder=3)
        for n, (value, error) in curve.checks:
            axes.errorbar(n, value, 2 * error, fmt="o", color=colour, markerfacecolor="none", markersize=8, linewidth=1)
    axes.legend(frameon=False, fontsize=9)


def _rule(rule: str) -> str:
    """A rule for k, such as n/12 or n^(3/4), typeset."""
    return r"$k = \lfloor " + rule.replace("(", "{").replace(")", "}") + r" \rfloor$"


def _label(curve: Curve) -> str:
    return re.sub(r"\b([dn]) =", r"$\1$ =", describe(curve).replace(" -", " \N{MINUS SIGN}"))


def _caption(figure: Figure, text: str) -> None:
    figure.supxlabel(text, fontsize=8, color=GREY, x=0.01, ha="left")
