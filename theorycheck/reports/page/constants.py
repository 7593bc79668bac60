"""A paper's constants, each beside its best value and linked to its improvement and its statement."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from theorycheck.papers.constant_rows import Row
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports import table_formats as report
from theorycheck.reports.markup import Content, Markup, card, formula, join, prose, row, table, tag
from theorycheck.reports.page.links import Links
from theorycheck.syntax.traversal import subtrees

_DASH = "\u2013"
_MAX_NAMED = 3
_SIGNS = {"": "", r"\approx": "≈ ", r"\le": "≤ ", r"\ge": "≥ "}


def constant_links(tabulation: Tabulation, links: Links) -> dict[str, list[Markup]]:
    """For each statement, links to the constants that belong to it, are read off it, are proved by it or are in it."""
    found, users = defaultdict(list), _users(tabulation, links)
    for each in tabulation.rows:
        constant = each.constant
        for name in dict.fromkeys(
            filter(None, [links.owner(constant.where), constant.of, constant.by, *users[constant.name]])
        ):
            found[name].append(each)
    return {name: _chief(rows, links) for name, rows in found.items()}


def _users(tabulation: Tabulation, links: Links) -> defaultdict[str, list[str]]:
    """For each named constant, the statements whose claims hold it. A mere fraction may be there by chance."""
    users, names = defaultdict(list), {each.constant.name for each in tabulation.rows}
    for statement in map(tabulation.paper.statements.__getitem__, links.titles):
        parts = {part for side in (statement.claim.sides if statement.claim else ()) for part in subtrees(side)}
        for name in names & statement.scope.definitions.keys():
            if (value := statement.scope.definitions[name].body) in parts and value.rational is None:
                users[name].append(statement.id)
    return users


def _chief(rows: Sequence[Row], links: Links) -> list[Markup]:
    """Of many constants, only the headlines and their improvements are named."""
    is_few = len(rows) <= _MAX_NAMED
    named = [each for each in rows if is_few or each.constant.is_headline or each.constant.improves or each.improved]
    shown = [
        links.to_constant(each.constant.id, prose(each.constant.note.rstrip(".") or each.constant.id), _in_digits(each))
        for each in named
    ]
    return shown if named == rows else [*shown, links.to_constant(rows[0].constant.id, f"all {len(rows)} in the table")]


def _in_digits(each: Row) -> str:
    return f" ({each.decimal})" if each.decimal else ""


def constants_section(tabulation: Tabulation, links: Links) -> Markup:
    """The headline constants, and then all of them."""
    rows = tabulation.rows
    by_id = {each.constant.id: each for each in rows}
    notes = (f" ({key}) {text}" for key, text in report.footnotes(rows).items())
    full = tag("div.constants", table(report.HEADINGS, (_row(each, by_id, links) for each in rows)))
    legend = tag("p.quiet.small", prose(report.legend(rows)), notes)
    headlines = [each for each in rows if each.constant.is_headline]
    if not headlines:
        return join(full, legend)
    summary = (_headline(each, cells, links) for each, cells in zip(headlines, report.summary(rows), strict=True))
    return join(
        table(report.SUMMARY_HEADINGS, summary),
        tag("p.quiet.small", report.SUMMARY_LEGEND),
        card(tag("span.name", f"The full table: all {len(rows)} constants"), full),
        legend,
    )


def _headline(each: Row, cells: list[report.Cell], links: Links) -> Markup:
    def shown(cell: report.Cell, source: Row | None) -> Content:
        text = _DASH if cell.text == "--" else prose(cell.text)
        return (
            links.to_constant(source.constant.id, text) if source and not source.constant.no_value else text,
            _marks(cell.marks),
            _below(prose(cell.below)),
        )

    name, printed, own, improved = cells
    where = links.place(name.text), _below(prose(name.below))
    return row(where, shown(printed, None), shown(own, each), shown(improved, each.improved))


def _row(each: Row, by_id: dict[str, Row], links: Links) -> Markup:
    constant, (sign, value) = each.constant, report.best(each)
    best: Content = _DASH if value is None else (_SIGNS[sign], formula(value, constant.scope))
    return row(
        (
            links.place(constant.where),
            _below(links.prose(report.note(each))),
            map(_below, _pointers(each, by_id, links)),
        ),
        _DASH if each.printed is None else formula(each.printed, constant.scope),
        prose(constant.no_value) if constant.no_value else best,
        (report.digits_text(each) or _DASH).replace(" ", "\u00a0"),
        (each.factor or _DASH, _marks(report.marks(each))),
        id=links.anchor(constant.id, "constant"),
    )


def _pointers(each: Row, by_id: dict[str, Row], links: Links) -> Iterator[Content]:
    """A value is the best only for its own row's claim, so the row names any other value of the same constant."""
    constant = each.constant
    if each.improved:
        better = links.to_constant(each.improved.constant.id, "a better value", _in_digits(each.improved))
        yield "Another argument gives ", better, "."
    if older := by_id.get(constant.improves):
        yield "It improves on ", links.to_constant(older.constant.id, "an earlier value", _in_digits(older)), "."
    for words, name in (("Read off ", constant.of), ("Proved by ", constant.by)):
        if name in links.titles:
            yield words, links.to_statement(name), "."


def _marks(keys: Sequence[str]) -> Content:
    return (" ", tag("sup", " ".join(keys))) if keys else None


def _below(content: Content) -> Markup | None:
    return tag("div.quiet.small", text) if (text := join(content)) else None
