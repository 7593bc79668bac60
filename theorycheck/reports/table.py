"""A paper's constants as LaTeX, Markdown, CSV, or a file of LaTeX commands."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

from theorycheck.constants.decimals import rounded
from theorycheck.notation.typeset import name_to_latex, to_latex
from theorycheck.outputs import HTML_COMMENT, LATEX_COMMENT, sealed
from theorycheck.papers.rows import Row
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports.prose import harmless_names, pieces, prose_to_latex, sides_in_latex
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import parse_expr

HEADINGS = ("Where", "Printed", "Best value", "In digits", "Factor lost")
_WIDE_HEADINGS = (HEADINGS[0], "Constant", *HEADINGS[1:])
LEGEND = (
    "The claim is proved at each best value and, if that is a number, refuted just beyond it. Digits are rounded to "
    "the safe side, up ($\\uparrow$) or down ($\\downarrow$), so they may be used in a proof."
)
_NOTES = {
    "*": "Computed from the constants above it, as the note says.",
    "!": "The claim is false at the printed value. That alone does not make the paper's result false.",
    "?": "Not settled: a value shown is proved, but may not be the best.",
}
_MARKS = {"*": r"\ddagger", "!": r"\dagger", "?": "?"}
_PACKAGES = r"\usepackage{amsmath,amssymb,array,booktabs,longtable}"
_RAGGED = r">{\raggedright\arraybackslash}"
_COLUMNS = (0.37, 0.115, 0.245, 0.17, 0.1)
_CELL_DIGITS, _LINE_DIGITS = 10, 70
_LONG_FORMULA = 42
_NUMERALS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def mark(row: Row) -> str:
    """The key of the footnote that the row needs, if any."""
    return "?" if not row.is_settled else "!" if row.is_printed_refuted else "*" if row.bracket is None else ""


def footnotes(rows: Sequence[Row]) -> dict[str, str]:
    """The footnotes that these rows need, by their keys."""
    return {key: text for key, text in _NOTES.items() if key in set(map(mark, rows))}


def note(row: Row, previous: Row | None = None) -> str:
    """What the constant is, as prose with mathematics. Under a row of the same kind, only its parameters' values."""
    at = ", ".join(f"${_name(name, row)} = {_slashed(value, row)}$" for name, value in row.constant.at.items())
    is_said = at and previous is not None and previous.constant.place == row.constant.place
    return ", ".join(filter(None, ["" if is_said else row.constant.note.rstrip("." * bool(at)), at]))


def _name(name: str, row: Row) -> str:
    return harmless_names(row.constant.scope.latex_names()).get(name) or name_to_latex(name)


def _mathematics(tree: Expr, row: Row) -> str:
    return sides_in_latex(Relation((tree,), ()), row.constant.scope)[0]


def _slashed(tree: Expr, row: Row) -> str:
    """The formula with its outer fraction on one line, where a built-up one would be too small to read."""
    if tree.op != "div":
        return (
            "-" + _slashed(tree.args[0], row)
            if tree.op == "neg" and tree.rational is not None
            else _mathematics(tree, row)
        )
    top, bottom = (_mathematics(part, row) for part in tree.args)
    top = rf"\left({top}\right)" if tree.args[0].op in ("add", "div") else top
    return f"{top}/" + (rf"\left({bottom}\right)" if tree.args[1].op in ("add", "neg", "mul", "div") else bottom)


def printed(row: Row) -> Expr | None:
    """The printed value, in digits if it is a long formula for a number."""
    is_long = row.printed is not None and len(str(row.printed)) > _LONG_FORMULA
    return parse_expr(rounded(row.printed, row.constant.side, 4)) if row.printed and is_long else row.constant.printed


def _inline(tree: Expr | None, row: Row) -> str:
    return "--" if tree is None else f"${_slashed(tree, row)}$"


def _number(decimal: str) -> str:
    """A decimal for math mode. What is no decimal is a proved value that may not be rounded."""
    if found := re.fullmatch(r"(-?[\d.]+)(?:e(-?\d+))?", decimal):
        return found[1] + (rf" \times 10^{{{found[2]}}}" if found[2] else "")
    return to_latex(parse_expr(decimal))


def as_latex(tables: Sequence[Tabulation]) -> str:
    r"""Tables that break across pages, for `\input`."""
    return sealed(_fragment(tables), LATEX_COMMENT)


def _fragment(tables: Sequence[Tabulation]) -> str:
    return "\n".join(
        [f"% Made by theorycheck. Needs {_PACKAGES}.", *(line for t in tables for line in _longtable(t)), ""]
    )


def as_document(tables: Sequence[Tabulation]) -> str:
    """The same as a document of its own."""
    head = [
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
    ]
    head += [r"\usepackage[margin=2cm]{geometry}", _PACKAGES, r"\begin{document}"]
    return sealed("\n".join([*head, _fragment(tables) + r"\end{document}", ""]), LATEX_COMMENT)


def _box(share: float, align: str = "raggedright") -> str:
    """A paragraph column, less its share of the gaps between columns."""
    return rf">{{\{align}\arraybackslash}}p{{\dimexpr {share}\linewidth-1.6\tabcolsep\relax}}"


def _longtable(table: Tabulation) -> Iterator[str]:
    heading = r"\toprule " + " & ".join(HEADINGS) + r" \\ \midrule"
    columns = [_box(share) for share in _COLUMNS[:-1]] + [_box(_COLUMNS[-1], align="raggedleft")]
    notes = " ".join(f"${_MARKS[key]}$~{text}" for key, text in footnotes(table.rows).items())
    label = re.sub(r"[^A-Za-z0-9]+", "-", table.paper.name)
    yield r"\begingroup\small\setlength{\tabcolsep}{4pt}\setlength{\LTcapwidth}{\linewidth}"
    yield r"\begin{longtable}{@{}" + "".join(columns) + "@{}}"
    yield rf"\caption{{Constants in \emph{{{prose_to_latex(table.paper.title)}}}.}}\label{{tab:constants-{label}}}\\"
    yield from (heading + r" \endfirsthead", heading + r" \endhead", r"\bottomrule \endfoot")
    yield r"\bottomrule \addlinespace " + _across(rf"\footnotesize {LEGEND} {notes}") + r" \endlastfoot"
    for previous, row in zip((None, *table.rows), table.rows, strict=False):
        if previous is None or previous.constant.where != row.constant.where:
            yield r"\addlinespace[6pt]"
            yield _across(rf"\textbf{{\boldmath {prose_to_latex(row.constant.where)}}}") + r" \\*[1pt]"
        else:
            yield r"\addlinespace[3pt]"
        yield from _latex_row(row, previous)
    yield r"\end{longtable}\endgroup"


def _latex_row(row: Row, previous: Row | None) -> Iterator[str]:
    """The row, then a line of its own for each part that is too long for its cell."""
    constant, below = row.constant, []
    sign = rf"$\,{{}}^{{{_MARKS[mark(row)]}}}$" if mark(row) else ""
    words = r"\leftskip=1em " + prose_to_latex(note(row, previous)) + sign
    if constant.depends and constant.printed is None:
        span = rf"p{{\dimexpr {sum(_COLUMNS[2:]):.3f}\linewidth-0.8\tabcolsep\relax}}@{{}}"
        yield rf"{words} & -- & \multicolumn{{3}}{{{_RAGGED}{span}}}{{{_inline(row.formula, row)}}} \\"
        return
    cells = []
    for label, tree, room in (("printed", printed(row), _LONG_FORMULA // 2), ("best", row.formula, _LONG_FORMULA)):
        is_long = tree is not None and len(str(tree).replace(" ", "")) > room
        below += [rf"\emph{{{label}:}} $\displaystyle {_mathematics(tree, row)}$"] if tree and is_long else []
        cells.append(r"\emph{below}" if is_long else _inline(tree, row))
    arrow, digits = r"\uparrow" if constant.side > 0 else r"\downarrow", row.decimal or ""
    if len(digits) > _CELL_DIGITS + 6 and re.fullmatch(r"-?[\d.]+(e-?\d+)?", digits):
        figures, _, power = digits.partition("e")
        lines = wrap(figures, _LINE_DIGITS)
        lines[-1] = _number(f"1e{power}").replace("1", lines[-1], 1) if power else lines[-1]
        below += [f"${line}$" for line in lines]
        shown = rf"\emph{{below}}~${arrow}$"
    else:
        shown = rf"${_number(digits)}\,{{{arrow}}}$" if digits else "--"
    factor = f"${_number(row.factor)}$" if row.factor else "--"
    yield " & ".join([words, *cells, shown, factor]) + (r" \\*[2pt]" if below else r" \\")
    yield from (_across(rf"\leftskip=2em {line}") + r" \\" for line in below)


def _across(text: str) -> str:
    return rf"\multicolumn{{5}}{{@{{}}{_RAGGED}p{{\linewidth}}@{{}}}}{{{text}}}"


def as_markdown(tables: Sequence[Tabulation]) -> str:
    """Pipe tables, with formulas between dollar signs."""
    lines = []
    for table in tables:
        lines += [f"### Constants in {_markdown(table.paper.title)}", ""]
        lines += ["| " + " | ".join(_WIDE_HEADINGS) + " |", "|---|---|---|---|---|--:|"]
        for row in table.rows:
            formulas = (_inline(tree, row).replace("|", r"\vert ") for tree in (printed(row), row.formula))
            digits = _markdown(_digits(row) or "--")
            factor = f"{row.factor or '--'} {_markdown(mark(row))}".strip()
            lines += [
                "| "
                + " | ".join((_markdown(row.constant.where), _markdown(note(row)), *formulas, digits, factor))
                + " |"
            ]
        lines += [
            "",
            " ".join([LEGEND, *(f"({_markdown(key)}) {text}" for key, text in footnotes(table.rows).items())]),
            "",
        ]
    return sealed("\n".join([*lines, ""]), HTML_COMMENT)


def _markdown(text: str) -> str:
    def escaped(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&#~!])", r"\\\1", re.sub(r"\s+", " ", words))

    def guarded(latex: str) -> str:
        # A renderer without mathematics would read tags and links in it.
        safe = {"|": r"\vert ", "<": r"\lt ", ">": r"\gt ", "`": "", "](": "] ("}
        return re.sub(r"[|<>`]|\]\(", lambda found: safe[found[0]], latex.replace(r"\|", r"\Vert "))

    return "".join(escaped(words) + (f"${guarded(latex)}$" if latex else "") for words, latex in pieces(text))


def as_csv(tables: Sequence[Tabulation]) -> str:
    """One line for each constant, with formulas in the plain notation."""
    keys = (
        "id",
        "where",
        "note",
        "direction",
        "printed",
        "closed_form",
        "value",
        "lower",
        "upper",
        "factor",
        "settled",
    )
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("paper", *keys))
    for table in tables:
        for fields in map(Row.fields, table.rows):
            writer.writerow(map(_inert, (table.paper.name, *(fields[key] for key in keys))))
    return text.getvalue()


def _inert(cell: object) -> str:
    """The cell as text that no spreadsheet takes for a formula."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if re.match(r"\s*[-=+@]", text) and not re.fullmatch(r"-[\d.]+(e-?\d+)?", text) else text


def as_commands(tables: Sequence[Tabulation]) -> str:
    r"""`\constId` for each constant's digits, and `\constIdExact` for its closed form. Both need math mode."""
    lines = [r"% Made by theorycheck. Digits are rounded to the safe side. Needs \usepackage{amsmath}."]
    owners: dict[str, Row] = {}
    for table in tables:
        for row in table.rows:
            stem = _command((f"{table.paper.name}-" if len(tables) > 1 else "") + row.constant.id)
            bodies = {
                stem: row.decimal and _number(row.decimal),
                f"{stem}Exact": row.formula and _mathematics(row.formula, row),
            }
            for name, body in bodies.items():
                if body and owners.setdefault(name, row) is not row:
                    raise row.constant.place.error(
                        f"this id and {owners[name].constant.id} both give the command {name}"
                    )
                lines += [rf"\newcommand{{{name}}}{{{body}}}"] if body else []
    return sealed("\n".join([*lines, ""]), LATEX_COMMENT)


def _command(identifier: str) -> str:
    """A command's name holds only letters."""
    words = re.findall(r"[A-Za-z]+|\d", identifier.replace("/", " over ").replace("=-", " minus "))
    return r"\const" + "".join(_NUMERALS[int(word)] if word.isdigit() else word[0].upper() + word[1:] for word in words)


def _digits(row: Row) -> str | None:
    return row.decimal and f"{row.decimal} {'↑' if row.constant.side > 0 else '↓'}"
