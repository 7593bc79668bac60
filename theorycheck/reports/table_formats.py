"""What a table of constants says of each row, and the table as Markdown or CSV."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from theorycheck.constants.brackets import CLOSE
from theorycheck.constants.decimals import rounded
from theorycheck.notation.typeset import name_to_latex, to_latex
from theorycheck.outputs import HTML_COMMENT, sealed
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.tabulating import Tabulation
from theorycheck.reports.csv_cells import inert
from theorycheck.reports.fields.of_constants import row_fields
from theorycheck.reports.inline_math import harmless_names, pieces, sides_in_latex
from theorycheck.reports.notation_key import of_functions
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.parser import parse_expr

HEADINGS = ("Where", "Printed", "Best value", "In digits", "Factor lost")
_WIDE_HEADINGS = (HEADINGS[0], "Constant", *HEADINGS[1:])
SUMMARY_HEADINGS = ("Result", "Printed", "Along the paper's proof", "Improved")
SUMMARY_LEGEND = (
    "Each value is a row of the full table, which says what it is and explains the marks. A threshold is that of the "
    "proof as it is encoded, and the result may well hold below it."
)
_LEGEND = (
    "Unless marked, a value is the best for its own row's claim, which is proved at it and fails beyond it. Without a "
    "closed form, the best is known only to about the digits shown. Digits are rounded to the safe side, up "
    "($\\uparrow$) or down ($\\downarrow$), and hold together with the digits of the rows that they use."
)
_FOOTNOTES = {
    "*": "Computed from the constants above it.",
    "§": "Taken from a statement, or computed from such a value. It is not claimed to be the best, and rests on "
    "whatever cited or argued steps that statement does.",
    "?": "Not settled: the digits shown are proved, and the best lies between them and any bound shown.",
    "!": "The claim fails at the printed value. That alone does not make the paper's result false.",
    "#": "The printed value was neither proved nor refuted.",
}
_NEAR = {"≈": "Proved, but seen to be the best only to some digits or at sample values."}
_CSV_KEYS = (
    *("id", "where", "note", "direction", "printed", "closed_form", "value", "lower", "upper", "factor", "settled"),
    *("exact", "proved", "printed_verdict", "among", "headline", "needs", "improves", "improved", "of", "open", "none"),
)
# In characters. A longer closed form gives way to the formula that computes it, and in the summary to its digits.
_LONG_COMPUTED, _LONG_IN_SUMMARY = 70, 24


def marks(row: Row) -> list[str]:
    """The keys of the footnotes that the row needs."""
    applies = {
        "*": row.constant.formula is not None and not row.constant.of,
        "§": row.is_stated,
        "?": not row.is_settled and not row.constant.no_value,
        "!": row.is_printed_refuted,
        "#": row.printed_verdict == "unknown",
    }
    return [key for key in _FOOTNOTES if applies[key]]


def footnotes(rows: Sequence[Row]) -> dict[str, str]:
    """The footnotes that these rows need, by their keys."""
    needed = {key for row in rows for key in marks(row)}
    near = _NEAR if any(row.formula is not None and not row.is_exact for row in rows) else {}
    return near | {key: text for key, text in _FOOTNOTES.items() if key in needed}


def legend(rows: Sequence[Row]) -> str:
    """How to read the table, and what each function in it is that a reader may not know."""
    claims = [row.constant.question.claim.statement for row in rows if row.constant.question and not row.constant.note]
    values = [Relation((tree,), ()) for row in rows for tree in (row.printed, best(row)[1]) if tree is not None]
    meanings = (
        f"${entry.latex}${(', ' if entry.rest else ' is ') * bool(entry.meaning)}{entry.meaning}."
        for entry in of_functions([*claims, *values])
    )
    return " ".join([_LEGEND, *meanings])


def best(row: Row) -> tuple[str, Expr | None]:
    """The formula for the best value, or else a bound on it, after a sign in LaTeX unless it is proved equal."""
    if row.formula is not None:
        is_unwieldy = row.constant.formula is not None and row.decimal and _is_unwieldy(row.formula)
        shown = row.constant.recipe if is_unwieldy else row.formula
        is_only_its_name = is_unwieldy and shown is not None and shown.op == "var"
        return "" if row.is_exact else r"\approx", None if is_only_its_name else shown
    if row.constant.depends and row.value is not None:
        return r"\le" if row.constant.side > 0 else r"\ge", row.value
    refuted = row.ends[row.constant.side < 0]
    if not row.is_settled and row.bracket is not None and row.bracket.is_monotone and refuted and row.has_closed_inputs:
        side = row.constant.side
        return r"\ge" if side > 0 else r"\le", parse_expr(rounded(parse_expr(refuted), -side, CLOSE))
    return "", None


def _is_unwieldy(formula: Expr) -> bool:
    return len(text := str(formula)) > _LONG_COMPUTED or bool(re.search(r"\d{10}|\de", text))


def note(row: Row, previous: Row | None = None) -> str:
    """What the constant is, as prose with mathematics. Under a row of the same kind, only its parameters' values."""
    return _sentences(_description(row, previous), *_remarks(row))


def _description(row: Row, previous: Row | None) -> str:
    parts = [f"${_name(name, row)} = {slashed(value, row)}$" for name, value in row.constant.at.items()]
    is_said = bool(parts) and previous is not None and previous.constant.place == row.constant.place
    parts += [f"among ${_relation(hypothesis, row)}$" for hypothesis in row.among]
    what = _subject(row).rstrip(".") if parts else _subject(row)
    return ", ".join(parts if is_said else [what, *parts])


def _remarks(row: Row) -> Iterator[str]:
    if row.needs:
        yield f"Needs {_conditions(row)}"
    if row.constant.open and not row.is_settled:
        yield row.constant.open


def _sentences(*parts: str) -> str:
    return " ".join([*(part.rstrip(".") + "." for part in parts[:-1]), parts[-1]])


def _conditions(row: Row) -> str:
    return ", ".join(f"${_relation(need, row)}$" for need in row.needs)


class Cell(NamedTuple):
    """A cell of the summary: prose with mathematics, the keys of its footnotes, and a line to stand below."""

    text: str
    marks: Sequence[str] = ()
    below: str = ""


def summary(rows: Sequence[Row]) -> Iterator[list[Cell]]:
    """The cells of each headline row."""
    for row in (row for row in rows if row.constant.is_headline):
        printed = Cell(inline("", row.printed, row), [key for key in marks(row) if key in "!#"])
        improved = _outcome(row.improved) if row.improved else Cell("--")
        yield [Cell(row.constant.where, below=_description(row, None)), printed, _outcome(row), improved]


def _outcome(row: Row) -> Cell:
    """The row's value, or why it has none, and what it needs."""
    sign, tree = best(row)
    parts = []
    if row.decimal is None or (tree is row.formula and len(str(tree)) <= _LONG_IN_SUMMARY) or not row.is_settled:
        parts += [] if tree is None else [inline(sign, tree, row)]
    if row.decimal and not (parts and tree is parse_expr(row.decimal) and not sign):
        parts.append(rf"${number(row.decimal)}\,{{{arrow(row)}}}$")
    value = row.constant.no_value or ", ".join(parts) or "--"
    return Cell(value, [key for key in marks(row) if key in "§?"], f"needs {_conditions(row)}" if row.needs else "")


def arrow(row: Row) -> str:
    """In LaTeX, the way that the row's digits are rounded."""
    return r"\uparrow" if row.constant.side > 0 else r"\downarrow"


def _subject(row: Row) -> str:
    """The file's note, or else the claim or the formula."""
    constant = row.constant
    if constant.note or constant.no_value:
        return constant.note or constant.id
    if constant.question is None:
        assert constant.formula
        return f"${mathematics(constant.formula, row)}$"
    question = constant.question
    ranges = "".join(f" if ${_relation(hypothesis, row)}$" for hypothesis in question.coupled)
    return f"${_relation(question.claim.statement, row)}${ranges}"


def _name(name: str, row: Row) -> str:
    return harmless_names(row.constant.scope.latex_names()).get(name) or name_to_latex(name)


def _relation(relation: Relation, row: Row) -> str:
    return " ".join(sides_in_latex(relation, row.constant.scope))


def mathematics(tree: Expr, row: Row) -> str:
    """The formula in LaTeX, with the paper's symbols."""
    return _relation(Relation((tree,), ()), row)


def slashed(tree: Expr, row: Row) -> str:
    """The same with its outer fraction on one line, where a built-up one would be too small to read."""
    if tree.op == "neg" and tree.rational is not None:
        return "-" + slashed(tree.args[0], row)
    if tree.op != "div":
        return mathematics(tree, row)
    top, bottom = (mathematics(part, row) for part in tree.args)
    top = rf"\left({top}\right)" if tree.args[0].op in ("add", "div") else top
    return f"{top}/" + (rf"\left({bottom}\right)" if tree.args[1].op in ("add", "neg", "mul", "div") else bottom)


def inline(sign: str, tree: Expr | None, row: Row) -> str:
    """The formula after its sign, between dollars, or a dash for none."""
    return "--" if tree is None else f"${f'{sign} {slashed(tree, row)}'.strip()}$"


def number(decimal: str) -> str:
    """A decimal for math mode."""
    if found := re.fullmatch(r"(-?[\d.]+)(?:e(-?\d+))?", decimal):
        return found[1] + (rf" \times 10^{{{found[2]}}}" if found[2] else "")
    return to_latex(parse_expr(decimal))


def digits_text(row: Row) -> str | None:
    """The digits, with an arrow for the way that they were rounded."""
    return row.decimal and f"{row.decimal} {'↑' if row.constant.side > 0 else '↓'}"


def as_markdown(tables: Sequence[Tabulation]) -> str:
    """Pipe tables, with formulas between dollar signs."""
    lines = []
    for table in tables:
        lines += [f"### Constants in {_markdown(table.paper.title)}", ""]
        if headlines := list(summary(table.rows)):
            lines += ["| " + " | ".join(SUMMARY_HEADINGS) + " |", "|---|---|---|---|"]
            lines += ["| " + " | ".join(map(_markdown_cell, cells)) + " |" for cells in headlines]
            lines += ["", SUMMARY_LEGEND, ""]
        lines += ["| " + " | ".join(_WIDE_HEADINGS) + " |", "|---|---|---|---|---|--:|"]
        lines += ["| " + " | ".join(_markdown_cells(row)) + " |" for row in table.rows]
        notes = (f"({_markdown(key)}) {text}" for key, text in footnotes(table.rows).items())
        lines += ["", " ".join([legend(table.rows), *notes]), ""]
    return sealed("\n".join([*lines, ""]), HTML_COMMENT)


def _markdown_cell(cell: Cell) -> str:
    return _markdown(" ".join([cell.text, *cell.marks]) + (f"; {cell.below}" if cell.below else ""))


def _markdown_cells(row: Row) -> list[str]:
    if row.constant.no_value:
        return [_markdown(row.constant.where), _markdown(note(row)), "--", _markdown(row.constant.no_value), "--", "--"]
    formulas = (inline(*shown, row).replace("|", r"\vert ") for shown in (("", row.printed), best(row)))
    factor = " ".join([row.factor or "--", *map(_markdown, marks(row))])
    return [_markdown(row.constant.where), _markdown(note(row)), *formulas, _markdown(digits_text(row) or "--"), factor]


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
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("paper", *_CSV_KEYS))
    for table in tables:
        for row in table.rows:
            fields = {**row_fields(row), "among": ", ".join(map(str, row.among))}
            fields["needs"] = ", ".join(map(str, row.needs))
            writer.writerow(map(inert, (table.paper.name, *(fields[key] for key in _CSV_KEYS))))
    return text.getvalue()
