"""A table's columns, and which of them hold the labels, the features and row names. A doubt is put to the user."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from theorycheck.errors import InputError
from theorycheck.knn.cells import is_missing, is_numeral, number
from theorycheck.knn.labels import FEW_ROWS, are_nearly_unique

_LABEL_NAME = re.compile(r"(class[ _.-]?)?labels?|class(es)?|targets?", re.IGNORECASE)
_UNNAMED = re.compile(r"|Unnamed: \d+", re.IGNORECASE)
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|idx)|index|level_0|unnamed: \d+|row[ _.-]?(names?|number)?)|.*[a-z]I[dD]")
_FEW_CLASSES = 20
_SHOWN = 5
_DENSE = 2  # Shuffled row numbers, even of a part of a table, span less than this many times the rows.


@dataclass(frozen=True)
class Choices:
    """What the user says of a table. A column is given by its name, or by its number from 1."""

    label: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    header: bool | None = None

    @property
    def implied_header(self) -> bool | None:
        """Whether there is a header, if the user has said so or has called a column by its name."""
        keys = (self.label or "1", *self.drop, *self.keep)
        return True if self.header is None and not all(key.isdecimal() for key in keys) else self.header


@dataclass(frozen=True, eq=False)
class TableColumn:
    """A column's place from 0, its name if there is a header, and a sample, in order, of its `rows` cells."""

    index: int
    name: str | None
    sample: Sequence[str]
    rows: int

    @property
    def key(self) -> str:
        """What the user would type for it."""
        return self.name or str(self.index + 1)

    def __str__(self) -> str:
        return f"'{self.name}'" if self.name else self.key

    @cached_property
    def numerals(self) -> list[str]:
        """The distinct cells that are meant as numbers."""
        return list(filter(is_numeral, dict.fromkeys(self.sample)))

    @cached_property
    def is_text(self) -> bool:
        """Whether most of its filled cells are not numbers."""
        numerals, filled = set(self.numerals), [cell for cell in self.sample if not is_missing(cell)]
        return 2 * sum(cell in numerals for cell in filled) < len(filled)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers."""
        return not self.is_text and all(number(cell.replace(",", ".")).is_integer() for cell in self.numerals)

    @property
    def distinct(self) -> int:
        """The number of different cells."""
        return len(set(self.sample))

    @property
    def repeats(self) -> bool:
        """Whether it is text or whole numbers that recur, as classes do."""
        return 2 * self.distinct <= len(self.sample) and (self.is_text or self.is_whole)


class Roles(NamedTuple):
    """The columns of labels and of features. The others are left out."""

    label: TableColumn
    features: list[TableColumn]


def is_telling_name(name: str) -> bool:
    """Whether it is a usual name for a column of labels or of row names."""
    return bool(_LABEL_NAME.fullmatch(name) or _ID_NAME.fullmatch(name))


def assign_roles(path: Path, columns: Sequence[TableColumn], choices: Choices) -> Roles:
    """Follow the user's choices, and settle the rest where there is one reading."""
    label = None if choices.label is None else _find(path, columns, choices.label)
    dropped, kept = ([_find(path, columns, key) for key in keys] for keys in (choices.drop, choices.keep))
    if twice := [column for column in dropped if column is label or column in kept]:
        raise InputError(f"{path}: column {twice[0]} cannot be both dropped and used")
    row_names = _row_names(columns) - {label, *kept}
    rest = [column for column in columns if column not in dropped and column not in row_names]
    label = label or _label_column(path, [column for column in rest if column not in kept])
    features = [column for column in rest if column is not label]
    if not features:
        raise InputError(f"{path}: no column is left for the features, with the labels in column {label}")
    for column in features:
        if column not in kept and _may_number_rows(column):
            raise InputError(
                f"{path}: column {column} looks like a row number or an id; "
                f"leave it out with --drop {column}, or use it as a feature with --keep {column}"
            )
    return Roles(label, features)


def _find(path: Path, columns: Sequence[TableColumn], key: str) -> TableColumn:
    exact = [column for column in columns if column.name == key]
    found = exact or [column for column in columns if column.name and column.name.casefold() == key.casefold()]
    if len(found) > 1:
        raise InputError(f"{path}: {len(found)} columns are named '{key}'; give the number of one")
    if found:
        return found[0]
    if key.isdecimal() and 1 <= int(key) <= len(columns):
        return columns[int(key) - 1]
    raise InputError(f"{path}: no column '{key}'; give a name from the header or a number from 1 to {len(columns)}")


def _row_names(columns: Sequence[TableColumn]) -> set[TableColumn]:
    """The first columns if the header has no name for them, and those named as ids whose cells all differ."""
    unnamed = takewhile(lambda column: column.name is not None and _UNNAMED.fullmatch(column.name), columns)
    ids = (column for column in columns if column.name and _ID_NAME.fullmatch(column.name))
    unique = (column for column in ids if column.distinct == len(column.sample))
    return {*unnamed, *(column for column in unique if column.is_text or column.is_whole)}


def _may_number_rows(column: TableColumn) -> bool:
    """Whether it holds whole numbers under the name of an id, or ones that all differ and are sorted or dense."""
    if column.name and _ID_NAME.fullmatch(column.name):
        return column.is_whole
    count = len(column.sample)
    if count < FEW_ROWS or column.distinct < count or not column.is_whole:
        return False
    values = [number(cell.replace(",", ".")) for cell in column.numerals]
    is_sorted = len({later > earlier for earlier, later in pairwise(values)}) == 1
    return is_sorted or max(values) - min(values) < _DENSE * column.rows


def _label_column(path: Path, columns: Sequence[TableColumn]) -> TableColumn:
    """The one column that is named as labels are, or else the only one that could hold classes, if it is at an end."""
    named = [column for column in columns if _LABEL_NAME.fullmatch(column.name or "")]
    if len(named) == 1:
        return named[0]
    candidates = named or _possible_classes(columns)
    names = {(column.name or "").casefold(): column for column in columns}
    # Beside a column x, the name y is as likely a coordinate.
    if not named and "x" not in names and names.get("y") in candidates:
        return names["y"]
    if len(candidates) == 1 and candidates[0] in (columns[0], columns[-1]):
        return candidates[0]
    listed = ", ".join(map(str, candidates[:_SHOWN])) + (", ..." if len(candidates) > _SHOWN else "")
    doubt = f"the labels' column is in doubt (it may be {listed})" if candidates else "no column looks like classes"
    raise InputError(f"{path}: {doubt}; give its name or number with --label")


def _possible_classes(columns: Sequence[TableColumn]) -> list[TableColumn]:
    """Text that is not nearly unique, and whole numbers with few values or, at an end and if there is no text, many."""
    texts = {column for column in columns if column.is_text and not are_nearly_unique(column.sample)}
    ends = [] if texts else [*columns[:1], *columns[-1:]]
    return [
        column
        for column in columns
        if column in texts or (column.repeats and (1 < column.distinct <= _FEW_CLASSES or column in ends))
    ]
