"""The section of the HTML audit about constants."""

from __future__ import annotations

from typing import TYPE_CHECKING

from theorycheck.reports.markup import Content, Markup, formula, join, prose, table, tag

if TYPE_CHECKING:
    from theorycheck.papers.rows import Row
    from theorycheck.papers.tabulating import Tabulation


def constants_section(tabulation: Tabulation) -> Markup:
    """Each printed constant beside the best one."""
    from theorycheck.reports import table as report

    def cells(row: Row) -> list[Content]:
        constant = row.constant
        formulas = (
            "\u2013" if tree is None else formula(tree, constant.scope) for tree in (report.printed(row), row.formula)
        )
        digits = f"{row.decimal}\u00a0{'↑' if constant.side > 0 else '↓'}" if row.decimal else "\u2013"
        where = prose(constant.where), tag("div.given", prose(report.note(row)))
        return [where, *formulas, digits, (row.factor or "\u2013", " ", tag("sup", report.mark(row)))]

    notes = (f" ({key}) {text}" for key, text in report.footnotes(tabulation.rows).items())
    return join(table(report.HEADINGS, map(cells, tabulation.rows)), tag("p.given", prose(report.LEGEND), notes))
