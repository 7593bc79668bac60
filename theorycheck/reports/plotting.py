"""What the plots share. They use no pyplot, so drawing changes no global state and needs no display."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

from theorycheck.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
GREY = "#555555"
# The maker's name lets a later run replace the file.
_METADATA: dict[str, dict[str, str | None]] = {
    "png": {"Software": "theorycheck"},
    "pdf": {"Creator": "theorycheck", "CreationDate": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need matplotlib: pip install 'theorycheck[plot]'") from None
    return Figure((width, height), layout="constrained")


def dress(axes: Axes, title: str, across: str, up: str) -> None:
    """Give the axes their labels and a quiet frame."""
    axes.set_title(title, loc="left", fontsize=11)
    axes.set(xlabel=across, ylabel=up)
    axes.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as `png`, `pdf` or `svg`, without a date, so that a rerun gives the same file."""
    from matplotlib import rc_context

    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "theorycheck", "svg.fonttype": "none"}):
        figure.savefig(buffer, format=kind, dpi=150, metadata=_METADATA[kind])
    return buffer.getvalue()
