"""The statements of an audit as a picture, coloured by status."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise

from theorycheck.audit.statuses import StatementAudit
from theorycheck.reports.graph_layout import layout
from theorycheck.reports.markup import Markup, tag

_WIDTH, _HEIGHT, _ACROSS, _DOWN, _MARGIN = 140, 50, 172, 62, 2
_LINE, _LETTERS = 14, 17


def graph(accounts: Sequence[StatementAudit], prefix: str) -> Markup:
    """An SVG whose boxes link to the anchors `prefix + id`. An arrow that others imply is left out."""
    listed = {account.statement.id: account for account in accounts}
    spots, arrows = layout({name: [used for used in a.uses if used in listed] for name, a in listed.items()})
    corners = {
        stop: (_MARGIN + column * _ACROSS, _MARGIN + round(row * _DOWN)) for stop, (column, row) in spots.items()
    }
    width = max((x for x, _ in corners.values()), default=0) + _WIDTH + _MARGIN
    height = max((y for _, y in corners.values()), default=0) + _HEIGHT + _MARGIN
    head = tag("path", d="M0 0L8 4L0 8z")
    return tag(
        "svg.graph",
        tag("marker", head, id=f"{prefix}-head", viewBox="0 0 8 8", refX=8, refY=4, markerWidth=6, markerHeight=6),
        (_arrow([corners[stop] for stop in arrow], f"url(#{prefix}-head)") for arrow in arrows),
        (_box(account, *corners[name], prefix) for name, account in listed.items()),
        viewBox=f"0 0 {width} {height}",
        width=width,
        style=f"min-width: {0.65 * width:.0f}px",
        aria_label="Which statements use which",
    )


def _arrow(corners: list[tuple[int, int]], head: str) -> Markup:
    path = f"M{corners[0][0] + _WIDTH} {corners[0][1] + _HEIGHT // 2}"
    for (x0, y0), (x1, y1) in pairwise(corners):
        start, end, y0, y1 = x0 + _WIDTH, x1 - 6, y0 + _HEIGHT // 2, y1 + _HEIGHT // 2
        path += f"H{start}C{(start + end) // 2} {y0} {(start + end) // 2} {y1} {end} {y1}H{x1}"
    return tag("path.edge", d=path, marker_end=head)


def _box(account: StatementAudit, x: int, y: int, prefix: str) -> Markup:
    title, middle = account.statement.title, x + _WIDTH / 2
    lines = textwrap.wrap(title, _LETTERS, max_lines=2, placeholder="…")
    top = y + (_HEIGHT - _LINE * len(lines)) / 2 + 4
    status = f"{account.status}; mended" if account.version and account.mended != "gap" else account.status
    return tag(
        f"a.{account.status}",
        tag("title", title),
        tag("rect", x=x, y=y, width=_WIDTH, height=_HEIGHT, rx=6),
        (tag("text", line, x=middle, y=top + index * _LINE) for index, line in enumerate(lines)),
        tag("text.status", status, x=middle, y=top + len(lines) * _LINE),
        href=f"#{prefix}{account.statement.id}",
    )
