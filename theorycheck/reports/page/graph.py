"""Which statements rest on which, as pictures coloured by status."""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from theorycheck.audit.statuses import Audit, StatementAudit
from theorycheck.reports.markup import Content, Markup, card, prose, tag
from theorycheck.reports.page.graph_layout import layout
from theorycheck.reports.page.links import Links, is_numbered
from theorycheck.reports.standing import fate

Uses = Mapping[str, Sequence[str]]

_WIDTH, _HEIGHT, _ACROSS, _DOWN, _MARGIN, _HEAD = 122, 48, 154, 58, 2, 6
_LINE, _LETTERS = 13, 15
_LEAST_SCALE = 0.8
_MAX_IN_ONE = 20
_LEGEND = (
    "Arrows lead from a statement to those that rest on it; one that others imply is left out. "
    "Point at a statement to see all that it rests on."
)


def graph_section(audit: Audit, links: Links) -> Content:
    """The whole graph or, if that is large, one of the paper's numbered results and one of the parts of each result."""
    accounts = {account.statement.id: account for account in audit.statements}
    uses = _uses(audit, links)
    if not any(uses.values()):
        return None
    results = _results(audit, links)
    if not results:
        return tag("p.quiet", _LEGEND), _picture(uses, accounts, links, "")
    own = [name for name in results if not audit.paper.statements[name].beyond] or results
    among = {name: [each for each in _beneath(name, uses, own) if each in own and each != name] for name in own}
    return (
        tag("p.quiet", "The numbered results. ", _LEGEND),
        _picture(among, accounts, links, ""),
        card(
            tag("span.name", "The parts of each result"),
            (
                (
                    tag("h3", prose(links.titles[name]), id=links.anchor(name, "graph")),
                    _picture(part, accounts, links, name),
                )
                for name, part in _parts(uses, results).items()
            ),
        ),
    )


def graph_links(audit: Audit, links: Links) -> dict[str, list[Markup]]:
    """For each statement that has a picture of its parts, a link to that."""
    results = _results(audit, links)
    parts = _parts(_uses(audit, links), results) if results else {}
    return {name: [links.to(name, "graph", "what it rests on")] for name in parts}


def _uses(audit: Audit, links: Links) -> dict[str, list[str]]:
    stated = {account.statement.id: account.uses for account in audit.statements}
    return {name: [used for used in stated.get(name, ()) if used in links.titles] for name in links.titles}


def _results(audit: Audit, links: Links) -> list[str]:
    """The numbered results, unless one picture is enough or they are all that there is."""
    statements = map(audit.paper.statements.__getitem__, links.titles)
    numbered = [each.id for each in statements if each.kind not in ("fact", "cited") and is_numbered(each.title)]
    return numbered if len(links.titles) > _MAX_IN_ONE and len(numbered) < len(links.titles) else []


def _beneath(name: str, uses: Uses, ends: Collection[str]) -> list[str]:
    """All that the name uses, directly or not, as far down as the `ends`."""
    reached = list(uses[name])
    for each in reached:
        reached += [] if each in ends else [used for used in uses[each] if used not in reached]
    return reached


def _parts(uses: Uses, results: Sequence[str]) -> dict[str, Uses]:
    """For each result, the graph down to other results. A statement that is in none of these gets its own."""
    parts: dict[str, Uses] = {}
    drawn: set[str] = set()
    for name in (*results, *reversed(list(uses))):
        if uses[name] and name not in drawn:
            members = dict.fromkeys([*_beneath(name, uses, results), name])
            inner = {name, *members.keys() - set(results)}
            parts[name] = {each: uses[each] if each in inner else [] for each in members}
            drawn |= inner
    return parts


def _picture(uses: Uses, accounts: Mapping[str, StatementAudit], links: Links, name: str) -> Markup:
    spots, arrows = layout(uses)
    corners = {
        stop: (_MARGIN + column * _ACROSS, _MARGIN + round(row * _DOWN)) for stop, (column, row) in spots.items()
    }
    width = max(x for x, _ in corners.values()) + _WIDTH + _MARGIN
    height = max(y for _, y in corners.values()) + _HEIGHT + _MARGIN
    head = links.anchor(name, "arrowhead")
    shape = {"viewBox": "0 0 8 8", "refX": "8", "refY": "4", "markerWidth": "6", "markerHeight": "6", "orient": "auto"}
    edges = (
        tag(
            "path.edge",
            d=_path([corners[stop] for stop in arrow]),
            data_from=links.anchor(str(arrow[0])),
            data_to=links.anchor(str(arrow[-1])),
        )
        for arrow in arrows
    )
    picture = tag(
        "svg.graph",
        tag("marker", tag("path", d="M0 0L8 4L0 8z"), id=head, **shape),
        tag("g", edges, marker_end=f"url(#{head})"),
        (_box(each, accounts.get(each), *corners[each], links) for each in uses),
        viewBox=f"0 0 {width} {height}",
        width=width,
        style=f"min-width: {_LEAST_SCALE * width:.0f}px",
        aria_label="Which statements rest on which",
    )
    return tag("div.panned", picture)


def _path(corners: Sequence[tuple[int, int]]) -> str:
    """From one box to another, through the lanes between. One that runs leftwards keeps below the others."""
    is_forward = corners[0][0] < corners[-1][0]
    leaving, entering, step = (_WIDTH, 0, _HEAD) if is_forward else (0, _WIDTH, -_HEAD)
    heights = [y + _HEIGHT // 2 + (0 if is_forward else _HEAD) for _, y in corners]
    path = f"M{corners[0][0] + leaving} {heights[0]}"
    for ((x0, _), y0), ((x1, _), y1) in pairwise(zip(corners, heights, strict=True)):
        start, end = x0 + leaving, x1 + entering - step
        path += f"H{start}C{(start + end) // 2} {y0} {(start + end) // 2} {y1} {end} {y1}H{end + step}"
    return path


def _box(name: str, account: StatementAudit | None, x: int, y: int, links: Links) -> Markup:
    title, middle = links.titles[name].replace("$", ""), x + _WIDTH // 2
    lines = textwrap.wrap(title, _LETTERS, max_lines=2, placeholder="…")
    colour = status = account.status if account else ""
    if account and fate(account) == "amended":
        colour, status = "amended", "holds as amended"
    top = y + (_HEIGHT - _LINE * (len(lines) - (not status))) // 2 + 4
    return tag(
        f"a.{colour or 'plain'}",
        tag("title", title),
        tag("rect", x=x, y=y, width=_WIDTH, height=_HEIGHT, rx=6),
        (tag("text", line, x=middle, y=top + index * _LINE) for index, line in enumerate(lines)),
        tag("text.status", status, x=middle, y=top + len(lines) * _LINE) if status else None,
        href=links.href(name),
    )
