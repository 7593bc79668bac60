"""Labelled rows from a table: a CSV file, or text in columns as R and numpy write it."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import isfinite
from pathlib import Path
from typing import NamedTuple

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.cells import Sheet, SourceLine, is_numeral, number, read_sheet
from theorycheck.knn.columns import Choices, Roles, TableColumn, assign_roles
from theorycheck.knn.grids import Array
from theorycheck.knn.labels import check_spellings, classes_of
from theorycheck.knn.table_head import TableHead, find_layout

_GROUPED_BY_COMMA = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED_BY_POINT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_USUAL = Choices()


class LabelledRows(NamedTuple):
    """Features and labels, and the columns that they came from.

    `first_seen` has a place in the file for each class, and `comments` counts the comment lines among the rows.
    """

    features: Array
    labels: Array
    columns: list[TableColumn]
    roles: Roles
    first_seen: dict[str, str]
    comments: int

    @property
    def left_out(self) -> list[TableColumn]:
        """The columns that hold neither features nor labels."""
        used = {self.roles.label, *self.roles.features}
        return [column for column in self.columns if column not in used]


def read_csv(path: Path, choices: Choices = _USUAL) -> LabelledRows:
    """Read a table."""
    sheet = read_sheet(path)
    layout = find_layout(sheet, choices.implied_header)
    return _table(sheet, layout, assign_roles(path, layout.columns, choices))


def read_like(path: Path, model: LabelledRows, choices: Choices) -> LabelledRows:
    """Read a table whose columns have the roles that they have in another: by name if both have names."""
    sheet = read_sheet(path)
    layout = find_layout(sheet, choices.header)
    columns, used = layout.columns, [model.roles.label, *model.roles.features]
    if columns[0].name is not None and model.columns[0].name is not None:
        ours, theirs = _named(columns, model.left_out), sorted(used, key=lambda column: column.index)
        matches = [(column.name or "").casefold() for column in ours] == [(c.name or "").casefold() for c in theirs]
    else:
        ours, theirs = columns, model.columns
        matches = len(ours) == len(theirs)
    if not matches:
        raise InputError(f"{path}: its columns must be those of the training table, in the same order")
    counterparts = dict(zip(theirs, ours, strict=True))
    label, *features = (counterparts[column] for column in used)
    table = _table(sheet, layout, Roles(label, features))
    check_spellings([*model.first_seen.items(), *table.first_seen.items()])
    return table


def _named(columns: Sequence[TableColumn], left_out: Sequence[TableColumn]) -> list[TableColumn]:
    """The columns that have a name, unless it is that of one left out."""
    names = {"", *(column.name for column in left_out)}
    return [column for column in columns if column.name not in names]


def rows_of(sheet: Sheet, layout: TableHead) -> Iterator[tuple[SourceLine, list[str]]]:
    """Each row with its cells, of which it has one for each column."""
    width = len(layout.columns)
    for line in layout.body:
        cells = sheet.cells(line)
        if len(cells) < width or any(cells[width:]):
            raise InputError(f"{sheet.path}:{line.number}: {len(cells)} cells, where the table has {width} columns")
        yield line, cells


def number_reader(path: Path, columns: Sequence[TableColumn]) -> Callable[[Sequence[str]], list[float]]:
    """What takes a row's cells to its numbers in these columns, with NaN for a cell that is none."""
    indices = [column.index for column in columns]
    if _has_decimal_commas(path, columns):
        return lambda cells: _numbers([_with_decimal_point(cells[i]) for i in indices])
    return lambda cells: _numbers([cells[i] for i in indices])


def _table(sheet: Sheet, layout: TableHead, roles: Roles) -> LabelledRows:
    read = number_reader(sheet.path, roles.features)
    numbers = array("d")
    labels: list[str] = []
    places: dict[str, str] = {}
    for line, cells in rows_of(sheet, layout):
        row = read(cells)
        if not all(map(isfinite, row)):
            column = roles.features[int(np.argmin(np.isfinite(row)))]
            raise InputError(f"{sheet.path}:{line.number}: {_fault(column, cells[column.index], roles.label)}")
        numbers.fromlist(row)
        labels.append(label := cells[roles.label.index])
        if label not in places:
            places[label] = f"{sheet.path}:{line.number}: column {roles.label}"
    features = np.frombuffer(numbers).reshape(len(labels), len(roles.features))
    classes = classes_of(places, Counter(labels))
    comments = sum(line.number > layout.body[0].number for line in sheet.comments)
    first_seen = {str(classes[cell]): place for cell, place in places.items()}
    check_spellings(first_seen.items())
    values = np.array([classes[cell] for cell in labels])
    return LabelledRows(features, values, layout.columns, roles, first_seen, comments)


def _numbers(texts: list[str]) -> list[float]:
    """`number` of each cell. Plain `float` is much faster, and agrees with it where it works and there is no _."""
    try:
        return list(map(number if "_" in "".join(texts) else float, texts))
    except ValueError:
        return list(map(number, texts))


def _has_decimal_commas(path: Path, features: Sequence[TableColumn]) -> bool:
    found = [(column, cell) for column in features for cell in column.numerals if "," in cell]
    if found and all(_GROUPED_BY_COMMA.fullmatch(cell) for _, cell in found):
        column, cell = found[0]
        raise InputError(f"{path}: '{cell}' in column {column} may be a decimal or thousands; write it without a comma")
    return bool(found)


def _with_decimal_point(cell: str) -> str:
    """Beside decimal commas 1.200 may be thousands, so it is no number."""
    return "" if _GROUPED_BY_POINT.fullmatch(cell) else cell.replace(",", ".")


def _fault(column: TableColumn, cell: str, label: TableColumn) -> str:
    fault = f"column {column} holds '{cell}', not a number"
    if column.is_text or not column.numerals:
        return f"{fault}; leave it out with --drop {column}. The labels are taken from column {label}"
    if is_numeral(cell) and ("," in cell or "." in cell):
        return f"{fault}; write all numbers with one decimal mark, and without marks for thousands"
    return fault
