"""A paper's constants as a LaTeX table, or as a file of LaTeX commands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import wrap

from theorycheck.outputs import LATEX_COMMENT, sealed
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports.inline_math import prose_to_latex
from theorycheck.reports.table_formats import (
    HEADINGS,
    SUMMARY_HEADINGS,
    SUMMARY_LEGEND,
    Cell,
    arrow,
    best,
    footnotes,
    inline,
    legend,
    marks,
    mathematics,
    note,
    number,
    summary,
)
from theorycheck.syntax.expr import Expr

_MARKS = {"*": r"\ddagger", "§": r"\S", "≈": r"\approx", "?": "?", "!": r"\dagger", "#": r"\#"}
_PACKAGES = r"\usepackage{amsmath,amssymb,array,booktabs,longtable}"
_RAGGED = r">{\raggedright\arraybackslash}"
_COLUMNS = (0.37, 0.115, 0.245, 0.17, 0.1)
_SUMMARY_COLUMNS = (0.33, 0.09, 0.31, 0.26)
_CELL_DIGITS, _LINE_DIGITS = 16, 70
_LONG_FORMULA = 42
# A page breaks only between blocks of about this many lines, and each block has its heading.
_BLOCK_LINES = 20
_NOTE_WIDTH = 40
_UNBROKEN = r" \\*\noalign{\nobreak\vskip3pt}" + "\n"
_NUMERALS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def as_latex(tables: Sequence[Tabulation]) -> str:
    r"""Tables that break across pages, for `\input`."""
    return sealed(_fragment(tables), LATEX_COMMENT)


def as_document(tables: Sequence[Tabulation]) -> str:
    """The same as a document of its own."""
    head = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
    ]
    head += [r"\usepackage[margin=2cm]{geometry}", _PACKAGES, r"\begin{document}"]
    return sealed("\n".join([*head, _fragment(tables) + r"\end{document}", ""]), LATEX_COMMENT)


def _fragment(tables: Sequence[Tabulation]) -> str:
    lines = (line for table in tables for line in (*_summary(table), *_longtable(table)))
    return "\n".join([f"% Made by theorycheck. Needs {_PACKAGES}.", *_gaps(tables), *lines, ""])


def _gaps(tables: Sequence[Tabulation]) -> Iterator[str]:
    """A comment for each row that lacks something, by which a later run can tell that the file lacked it too."""
    for row in (row for table in tables for row in table.rows if row.has_gap):
        yield f"% Incomplete: {' '.join(row.constant.id.split())}, whose proved value is {row.value or 'missing'}."


def _box(share: float, align: str = "raggedright") -> str:
    """A paragraph column, less its share of the gaps between columns."""
    return rf">{{\{align}\arraybackslash}}p{{\dimexpr {share}\linewidth-1.6\tabcolsep\relax}}"


def _across(text: str, columns: int = len(HEADINGS)) -> str:
    return rf"\multicolumn{{{columns}}}{{@{{}}{_RAGGED}p{{\linewidth}}@{{}}}}{{{text}}}"


def _opening(table: Tabulation, kind: str, headings: Sequence[str], columns: Sequence[str], key: str) -> Iterator[str]:
    """A table of that kind, up to its first row."""
    heading = r"\toprule " + " & ".join(headings) + r" \\ \midrule"
    stem, label = kind.lower().replace(" ", "-"), re.sub(r"[^A-Za-z0-9]+", "-", table.paper.name)
    yield r"\begingroup\small\setlength{\tabcolsep}{4pt}\setlength{\LTcapwidth}{\linewidth}"
    yield r"\begin{longtable}{@{}" + "".join(columns) + "@{}}"
    yield rf"\caption{{{kind} in \emph{{{prose_to_latex(table.paper.title)}}}.}}\label{{tab:{stem}-{label}}}\\"
    yield from (heading + r" \endfirsthead", heading + r" \endhead")
    # The page keeps room for a foot's height, and not for its depth.
    foot = rf"\parbox[b]{{\linewidth}}{{\raggedright\footnotesize {key}}}"
    yield rf"\bottomrule \addlinespace {_across(foot, len(headings))} \endfoot"


def _summary(table: Tabulation) -> Iterator[str]:
    if headlines := list(summary(table.rows)):
        columns = [_box(share) for share in _SUMMARY_COLUMNS]
        yield from _opening(table, "Headline constants", SUMMARY_HEADINGS, columns, SUMMARY_LEGEND)
        for result, *cells in headlines:
            title = rf"\textbf{{\boldmath {prose_to_latex(result.text)}}}: {prose_to_latex(result.below)}"
            yield r"\addlinespace[3pt] " + " & ".join([title, *map(_cell, cells)]) + r" \\"
        yield r"\end{longtable}\endgroup"


def _cell(cell: Cell) -> str:
    below = rf"\newline {{\footnotesize {prose_to_latex(cell.below)}}}" if cell.below else ""
    return prose_to_latex(cell.text) + _signs(cell.marks) + below


def _signs(keys: Sequence[str]) -> str:
    return rf"$\,{{}}^{{{''.join(f'{{{_MARKS[key]}}}' for key in keys)}}}$" if keys else ""


def _longtable(table: Tabulation) -> Iterator[str]:
    columns = [_box(share) for share in _COLUMNS[:-1]] + [_box(_COLUMNS[-1], align="raggedleft")]
    notes = " ".join(f"${_MARKS[key]}$~{text}" for key, text in footnotes(table.rows).items())
    yield from _opening(table, "Constants", HEADINGS, columns, f"{legend(table.rows)} {notes}")
    for where, rows in groupby(table.rows, lambda row: row.constant.where):
        for index, block in enumerate(_blocks(list(rows))):
            title = rf"\textbf{{\boldmath {prose_to_latex(where)}}}" + (" (continued)" if index else "")
            yield r"\addlinespace[6pt]"
            yield _UNBROKEN.join([_across(title), *block]) + r" \\"
    yield r"\end{longtable}\endgroup"


def _blocks(rows: Sequence[Row]) -> Iterator[list[str]]:
    """The lines of rows under one heading, in blocks. The first row of a block says in full what it is."""
    block: list[str] = []
    height = 0
    for previous, row in zip((None, *rows), rows, strict=False):
        if height >= _BLOCK_LINES:
            yield block
            block, height = [], 0
        words = note(row, previous if block else None)
        lines = _row_lines(row, words)
        block += lines
        height += len(lines) + len(words) // _NOTE_WIDTH
    yield block


def _row_lines(row: Row, words: str) -> list[str]:
    """The row, then a line of its own for each part that is too long for its cell."""
    first = r"\leftskip=1em " + prose_to_latex(words) + _signs(marks(row))
    if row.constant.no_value or (row.constant.depends and row.printed is None):
        wide = prose_to_latex(row.constant.no_value) if row.constant.no_value else inline(*best(row), row)
        span = rf"p{{\dimexpr {sum(_COLUMNS[2:]):.3f}\linewidth-0.8\tabcolsep\relax}}@{{}}"
        return [rf"{first} & -- & \multicolumn{{3}}{{{_RAGGED}{span}}}{{{wide}}}"]
    cells, below = [first], []
    for label, sign, tree, room in (
        ("printed", "", row.printed, _LONG_FORMULA // 2),
        ("best", *best(row), _LONG_FORMULA),
    ):
        if tree is not None and _width(tree) > room:
            cells.append(r"\emph{below}")
            below.append(rf"\emph{{{label}:}} $\displaystyle {sign} {mathematics(tree, row)}$")
        else:
            cells.append(inline(sign, tree, row))
    shown, long_digits = _digits(row)
    cells += [shown, f"${number(row.factor)}$" if row.factor else "--"]
    return [" & ".join(cells), *(_across(rf"\leftskip=2em {line}") for line in (*below, *long_digits))]


def _width(tree: Expr) -> int:
    """About how wide the formula is set, in characters of the plain notation. Digits are the widest of those."""
    text = str(tree).replace(" ", "")
    return len(text) + 2 * sum(map(str.isdigit, text)) // 3


def _digits(row: Row) -> tuple[str, list[str]]:
    """The cell for the digits, and the lines that hold them if they do not fit."""
    digits = row.decimal
    if digits is None:
        return "--", []
    if len(digits) <= _CELL_DIGITS or not re.fullmatch(r"-?[\d.]+(e-?\d+)?", digits):
        return rf"${number(digits)}\,{{{arrow(row)}}}$", []
    figures, _, power = digits.partition("e")
    lines = wrap(figures, _LINE_DIGITS)
    lines[-1] += rf" \times 10^{{{power}}}" if power else ""
    return rf"\emph{{below}}~${arrow(row)}$", [f"${line}$" for line in lines]


def as_commands(tables: Sequence[Tabulation]) -> str:
    r"""`\constId` for each constant's digits, and `\constIdExact` for its closed form. Both need math mode."""
    lines = [
        r"% Made by theorycheck. Digits are rounded to the safe side. Needs \usepackage{amsmath}.",
        "% Where one constant uses another, take the digits of both, or the closed forms of both.",
        *_gaps(tables),
    ]
    owners: dict[str, Row] = {}
    for table in tables:
        for row in table.rows:
            stem = _command((f"{table.paper.name}-" if len(tables) > 1 else "") + row.constant.id)
            for name, body in _bodies(stem, row):
                if (owner := owners.setdefault(name, row)) is not row:
                    raise row.constant.place.error(f"this id and {owner.constant.id} both give the command {name}")
                lines.append(rf"\newcommand{{{name}}}{{{_operand(body)}}}")
    return sealed("\n".join([*lines, ""]), LATEX_COMMENT)


def _bodies(stem: str, row: Row) -> Iterator[tuple[str, str]]:
    if row.decimal:
        yield stem, number(row.decimal)
    if row.formula is not None:
        yield f"{stem}Exact", mathematics(row.formula, row)


def _operand(latex: str) -> str:
    """The formula in brackets unless it is one number or letter, so that it can be a factor, a base or subtracted."""
    return latex if re.fullmatch(r"[\d.]+|\\pi|e", latex) else rf"\left({latex}\right)"


def _command(identifier: str) -> str:
    """A command's name holds only letters."""
    words = re.findall(r"[A-Za-z]+|\d", identifier.replace("/", " over ").replace("=-", " minus "))
    return r"\const" + "".join(_NUMERALS[int(word)] if word.isdigit() else word[0].upper() + word[1:] for word in words)
