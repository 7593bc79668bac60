"""Where a table's rows start, and what its columns are called, as spreadsheets, R, numpy and pandas write them."""

import re
from collections.abc import Sequence
from itertools import repeat
from random import Random
from statistics import mode
from typing import NamedTuple

from theorycheck.errors import InputError
from theorycheck.knn.cells import Sheet, SourceLine, is_numeral, is_word
from theorycheck.knn.columns import TableColumn, is_telling_name
from theorycheck.knn.labels import FEW_ROWS

_SAMPLED_ROWS = 500
_SAMPLED_CELLS = 100_000  # A wide table gives fewer rows, down to the least.
_LEAST_SAMPLED_ROWS = 40
_SURELY_COUNTED = 5  # A first row that counts this many columns is no accident.


class TableHead(NamedTuple):
    """The columns, and the lines that hold the examples."""

    columns: list[TableColumn]
    body: list[SourceLine]


def find_layout(sheet: Sheet, has_header: bool | None) -> TableHead:
    """Pass over any title, and find the header unless the user has said whether there is one."""
    lines = _below_title(sheet)
    first = _filled(sheet.cells(lines[0]))
    below = _columns(sheet, lines[1:] or lines, [], len(first))
    names = [] if has_header is False else _commented_header(sheet, lines[0], below)
    if names and not _looks_like_header(first, below):
        return TableHead(_columns(sheet, lines, names, len(names)), lines)
    if has_header is None:
        has_header = _is_header(f"{sheet.path}:{lines[0].number}", first, below)
    if not has_header:
        return TableHead(_columns(sheet, lines, [], len(first)), lines)
    if len(lines) == 1:
        raise InputError(f"{sheet.path}: there are no rows below the header")
    names = [first[0].removeprefix("#"), *first[1:]]
    if len(names) == len(below) - 1 and below[0].distinct == len(below[0].sample):
        names.insert(0, "")  # R's write.table has no name for the column of row names.
    if len(names) != len(below):
        raise InputError(f"{sheet.path}:{lines[0].number}: {len(names)} names, where the rows have {len(below)} cells")
    return TableHead(_columns(sheet, lines[1:], names, len(names)), lines[1:])


def _filled(cells: Sequence[str]) -> list[str]:
    """Without the empty cells at the end."""
    return list(cells[: max((i for i, cell in enumerate(cells, 1) if cell), default=0)])


def _below_title(sheet: Sheet) -> list[SourceLine]:
    """A title holds no number, and either fills one cell or is followed by a wider line of words."""
    for i, line in enumerate(sheet.lines):
        cells = list(filter(None, sheet.cells(line)))
        following = list(filter(None, sheet.cells(sheet.lines[min(i + 1, len(sheet.lines) - 1)])))
        is_above_header = len(following) > len(cells) and not any(map(is_numeral, following))
        if any(map(is_numeral, cells)) or not (len(cells) <= 1 or is_above_header):
            return sheet.lines[i:]
    raise InputError(f"{sheet.path}: no row holds two or more cells")


def _columns(sheet: Sheet, lines: Sequence[SourceLine], names: Sequence[str], least: int) -> list[TableColumn]:
    """Columns with the cells of some rows. Empty ones at the end are left out, down to `least`."""
    count = max(min(_SAMPLED_ROWS, _SAMPLED_CELLS // max(least, 1)), _LEAST_SAMPLED_ROWS)
    # Evenly spread rows could all be of one class, where the classes take turns.
    chosen = Random(0).sample(lines, min(len(lines), count))
    rows = [sheet.cells(line) for line in sorted(chosen)]
    width = max(mode(len(_filled(row)) for row in rows), min(least, mode(map(len, rows))))
    samples = zip(*(row[:width] for row in rows if len(row) >= width), strict=True)
    named = zip(names or repeat(None), samples, strict=False)
    return [TableColumn(i, name, sample, len(lines)) for i, (name, sample) in enumerate(named)]


def _commented_header(sheet: Sheet, first: SourceLine, columns: Sequence[TableColumn]) -> list[str]:
    """The names in the last comment above the table, where numpy's savetxt puts them, if each column has one."""
    above = [line for line in sheet.comments if line.number < first.number]
    if not above:
        return []
    text = above[-1].text.lstrip("# ")
    for names in (sheet.cells(SourceLine(above[-1].number, text or '""')), re.split(r" *[,;\t] *", text)):
        if len(names) == len(columns) and _looks_like_header(names, columns):
            return [name.rstrip(",") for name in names]
    return []


def _looks_like_header(cells: Sequence[str], columns: Sequence[TableColumn]) -> bool:
    """Whether the row has words above numbers, other than one stray word, or a telling name that its column lacks."""
    pairs = list(zip(cells, columns, strict=False))
    words = [is_word(cell) for cell, column in pairs if not column.is_text]
    is_telling = any(is_telling_name(cell.removeprefix("#")) and cell not in column.sample for cell, column in pairs)
    return sum(words) > 1 or words == [True] or is_telling or all(map(is_word, cells))


def _is_header(place: str, cells: Sequence[str], columns: Sequence[TableColumn]) -> bool:
    """Whether the first row names the columns. One that could as well be an example is put to the user."""
    if _looks_like_header(cells, columns):
        return True
    strays = [cell for cell, column in zip(cells, columns, strict=False) if _is_out_of_place(cell, column)]
    # Among whole numbers alone, even an odd one may be an example.
    is_odd = bool(strays) and not all(column.is_whole for column in columns)
    # pandas counts the columns that have no names, after an empty cell for each level of its index.
    names = [cell for cell in cells if cell]
    is_counted = len(names) > 1 and names == list(map(str, range(len(names))))
    if is_counted and (is_odd or not cells[0] or len(names) >= _SURELY_COUNTED):
        return True
    if any(map(is_word, strays)) or (is_counted and len(names) > 2):
        shown = ", ".join(cells[:_SURELY_COUNTED])
        raise InputError(f"{place}: '{shown}' may be names or an example; say which with --header or --no-header")
    return False


def _is_out_of_place(cell: str, column: TableColumn) -> bool:
    """Whether the cell is of another kind than its column, or lacking from a column whose cells recur."""
    if cell in column.sample:
        return False
    return is_word(cell) != column.is_text or (column.repeats and len(column.sample) >= FEW_ROWS)
