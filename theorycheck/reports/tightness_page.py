"""The section of the HTML audit about tightness."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence

from theorycheck.errors import InputError
from theorycheck.reports import tightness_text
from theorycheck.reports.markup import Markup, chip, join, prose, table, tag
from theorycheck.tightness.findings import Comparison


def tightness_section(comparisons: Sequence[Comparison]) -> Markup:
    """A row for each bound, then each bound's plot and numbers."""
    rows = (
        (
            prose(c.where),
            tag("code", tightness_text.marked_id(c)),
            tightness_text.flag_counts(c),
            tightness_text.ratio_range(c),
            tightness_text.rate_verdict(c),
            tightness_text.useful_from(c),
        )
        for c in comparisons
    )
    cards = (
        tag(
            "details.card",
            tag("summary", prose(c.where), " ", tag("code", c.id), " ", _failure(c)),
            _plot(c),
            tag("pre.scroll", "\n".join(tightness_text.details(c))),
            **({"open": ""} if c.violations or c.is_too_fast or c is comparisons[0] else {}),
        )
        for c in comparisons
    )
    return join(
        tag(
            "p.quiet", "Each bound beside the true quantity, by quadrature or simulation. This is evidence, not proof."
        ),
        table(("Where", "Bound", "Points", "Ratio to the truth", "Rate (slope)", "Useful from"), rows),
        (tag("p.given", note) for note in tightness_text.notes(comparisons)),
        cards,
    )


def _failure(comparison: Comparison) -> Markup | None:
    if comparison.violations:
        return chip("violated")
    return tag("span.chip.violated", "too-fast") if comparison.is_too_fast else None


def _plot(comparison: Comparison) -> Markup:
    from theorycheck.reports.tightness_plots import svg

    try:
        # As an image, a plot's ids and styles stay apart from the page's.
        source = f"data:image/svg+xml;base64,{b64encode(svg(comparison).encode()).decode()}"
    except InputError as missing:
        return tag("p.quiet", str(missing))
    return tag("figure", tag("img", src=source, alt=f"The bound {comparison.id} beside the true quantity"))
