"""A paper's bounds beside the true quantities, each with its plot."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from theorycheck import parallel
from theorycheck.audit.notes import Notes, code_digest
from theorycheck.audit.runner import Settings
from theorycheck.errors import InputError
from theorycheck.reports import tightness_text
from theorycheck.reports.markup import Content, Markup, card, chip, join, prose, row, table, tag
from theorycheck.reports.page.links import Links
from theorycheck.reports.tightness_plots import NARROW, svg
from theorycheck.tightness.findings import Comparison

_HEADINGS = ("Bound", "Points", "Ratio to the truth", "Rate (slope)", "Useful from")
_EVIDENCE = "Each bound beside the true quantity, by quadrature or simulation. This is evidence, not proof."
_MAX_UNFOLDED = 3
_IN_TAG = "(?=[^<>]*>)"  # Not in the text of a label.
_STYLE = re.compile(rf' style="([^"]*)"{_IN_TAG}')
_PLACE = re.compile(rf' (?:d|x|y)="[^"]*"{_IN_TAG}')
_IDLE = re.compile(rf'(?: id="[\w.]+_\d+"| transform="rotate\(-0 [^"]*"|; font-family: [^;"]*){_IN_TAG}')
_FONT = "text{font-family: DejaVu Sans, Verdana, sans-serif}"


def bound_links(comparisons: Sequence[Comparison], links: Links) -> dict[str, list[Markup]]:
    """For each statement, a link to the plot of each of its bounds."""
    found = defaultdict(list)
    for comparison in comparisons:
        if name := links.owner(comparison.where):
            found[name].append(links.to(comparison.id, "bound", prose(comparison.where)))
    return found


def tightness_section(comparisons: Sequence[Comparison], links: Links, settings: Settings) -> Markup:
    """A row for each bound, then each bound's plot and numbers."""
    are_few = len(comparisons) <= _MAX_UNFOLDED
    plot = partial(_plot, Notes(settings.cache), code_digest("reports"))
    drawn = parallel.run(plot, comparisons, workers=1 if are_few else settings.workers, progress="plots")
    plots = (
        tag("p.quiet", "The plot could not be drawn.") if isinstance(each, parallel.Stopped) else each for each in drawn
    )
    rows = (
        row(
            (links.to(each.id, "bound", prose(each.where)), " ", tag("code", tightness_text.marked_id(each))),
            (_failure(each), tightness_text.flag_counts(each), _fitted(each)),
            tightness_text.ratio_range(each),
            tightness_text.rate_verdict(each),
            tightness_text.useful_from(each),
        )
        for each in comparisons
    )
    return join(
        tag("p.quiet", _EVIDENCE),
        table(_HEADINGS, rows),
        (tag("p.quiet.small", note) for note in tightness_text.notes(comparisons)),
        tag("h3", "Plots"),
        (_card(each, plot, links, are_few) for each, plot in zip(comparisons, plots, strict=True)),
    )


def _failure(comparison: Comparison) -> Content:
    failure = "violated" if comparison.violations else "too-fast" if comparison.is_too_fast else ""
    return (chip(failure), " ") if failure else None


def _fitted(comparison: Comparison) -> Markup | None:
    value = tightness_text.setting(comparison.fitted)
    return tag("div.small", chip("fitted"), f" {value}, not proved") if comparison.fitted else None


def _card(comparison: Comparison, plot: Markup, links: Links, is_one_of_few: bool) -> Markup:
    owner = links.owner(comparison.where)
    chips = _failure(comparison), chip("fitted") if comparison.fitted else None
    return card(
        (tag("span.name", prose(comparison.where)), tag("span", chips), tag("code", comparison.id)),
        _fitted(comparison),
        tag("div.plotted", plot, tag("pre.scroll", "\n".join(tightness_text.details(comparison)))),
        tag("p.small", "For what is proved, see ", links.to_statement(owner), ".") if owner else None,
        id=links.anchor(comparison.id, "bound"),
        is_open=is_one_of_few or not comparison.as_claimed,
    )


def _plot(notes: Notes, version: str, comparison: Comparison) -> Markup:
    """It is drawn for a phone, and on a wider screen has its numbers beside it. A rerun draws only what has changed."""
    key = "plot", version, repr(comparison)
    if not (picture := notes.get(key)):
        try:
            picture = _compact(svg(comparison, NARROW)).encode(errors="replace").decode()
        except InputError as missing:
            return tag("p.quiet", str(missing))
        notes.keep(key, picture)
    # As an image, a plot's ids and styles stay apart from the page's.
    source = "data:image/svg+xml;base64," + b64encode(picture.encode()).decode()
    return tag("img", src=source, alt=f"The bound {comparison.id} beside the true quantity")


def _compact(picture: str) -> str:
    """The SVG at half its size, with rounded coordinates, each style said once, and nothing that does not show."""
    picture = _PLACE.sub(lambda place: re.sub(r"(\.\d)\d+", r"\1", place[0]), picture)
    picture = _IDLE.sub("", picture)
    picture = re.sub(r"\s+", " ", re.sub(r">\s+<", "><", picture))
    styles = {style: f"s{index}" for index, style in enumerate(dict.fromkeys(_STYLE.findall(picture)))}
    sheet = "".join(f".{name}{{{style}}}" for style, name in styles.items()) + _FONT
    picture = _STYLE.sub(lambda style: f' class="{styles[style[1]]}"', picture)
    return picture.replace("</style>", f"{sheet}</style>", 1)
