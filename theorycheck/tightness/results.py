"""Results from elsewhere: a table whose columns are variables, and whose rows are trials or means."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from scipy import special

from theorycheck.errors import InputError
from theorycheck.files import MAX_BYTES
from theorycheck.kernel.numerics.reals import Point, ball
from theorycheck.knn.cells import is_word, number, read_sheet
from theorycheck.knn.confidence import Trials, student_limits
from theorycheck.knn.grids import Array
from theorycheck.knn.spreadsheet import number_reader, rows_of
from theorycheck.knn.table_head import find_layout
from theorycheck.syntax.expr import Expr
from theorycheck.tightness.arrays import Arrays, Shape, Terms, fixed
from theorycheck.tightness.measurements import Measured, Sampling
from theorycheck.tightness.spans import TIE, Span

_LARGEST = 1e150


class Results(Protocol):
    """A table, with the `headers` of its columns."""

    headers: Sequence[str]

    def read(self, headers: Sequence[str], wanted: Mapping[str, str]) -> tuple[Array, Sequence[str]]:
        """A row of numbers for each of these columns, from the rows with the wanted texts, and where each stands."""


class ResultsFile:
    """A CSV file."""

    def __init__(self, path: Path) -> None:
        if not os.path.isfile(path):
            raise InputError(f"there is no file {path}")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a file is limited to {MAX_BYTES // 2**20} MiB; give a mean and an error a row")
        self._sheet = read_sheet(path)
        self._layout = find_layout(self._sheet, has_header=True)
        self.headers: Sequence[str] = [column.name or "" for column in self._layout.columns]

    def read(self, headers: Sequence[str], wanted: Mapping[str, str]) -> tuple[Array, Sequence[str]]:
        """As for any table. A cell that is no number is refused, since leaving out failed runs would bias a mean."""
        columns = [self._layout.columns[self.headers.index(header)] for header in headers]
        texts = [(self.headers.index(header), text) for header, text in wanted.items()]
        numbers, rows, places = number_reader(self._sheet.path, columns), [], []
        for line, cells in rows_of(self._sheet, self._layout):
            if all(cells[index] == text for index, text in texts):
                rows.append(numbers(cells))
                places.append(f"{self._sheet.path}:{line.number}")
                for column, found in zip(columns, rows[-1], strict=True):
                    if not abs(found) < _LARGEST:
                        raise InputError(f"{places[-1]}: {_fault(column.key, cells[column.index])}")
        return np.array(rows).reshape(len(rows), len(columns)).T, places


class ResultsInMemory:
    """Columns by their names, as in a dict or a data frame."""

    def __init__(self, columns: Any) -> None:
        self._columns = {str(name): np.asarray(columns[name]) for name in columns.keys()}  # noqa: SIM118
        self.headers: Sequence[str] = list(self._columns)
        if len({column.shape for column in self._columns.values()}) != 1 or self._columns[self.headers[0]].ndim != 1:
            raise InputError("the columns of `data` are lists of one length")

    def read(self, headers: Sequence[str], wanted: Mapping[str, str]) -> tuple[Array, Sequence[str]]:
        """As for any table."""
        rows = np.arange(len(self._columns[self.headers[0]]))
        for header, text in wanted.items():
            rows = rows[self._columns[header][rows].astype(str) == text]
        numbers = np.empty((len(headers), len(rows)))
        for position, header in enumerate(headers):
            column = self._columns[header][rows]
            numbers[position] = column if column.dtype.kind in "biuf" else np.nan
            for row in np.flatnonzero(~(np.abs(numbers[position]) < _LARGEST))[:1]:
                raise InputError(f"row {rows[row]} of `data`: {_fault(header, str(column[row]))}")
        return numbers, [f"row {row} of `data`" for row in rows]


def _fault(header: str, cell: str) -> str:
    if abs(number(cell)) >= _LARGEST:
        return f"column '{header}' holds {cell[:40]}, but numbers are limited to {_LARGEST:g}"
    if is_word(cell):
        return f"column '{header}' holds '{cell[:40]}', not a number. To choose rows by their text, use `rows`"
    return f"column '{header}' " + (f"holds '{cell[:40]}'" if cell else "is empty") + "; mend the row or remove it"


@dataclass(frozen=True, eq=False)
class Rows:
    """The `columns` by their names, the place of each row, and the rows at each setting of the variables `over`."""

    columns: Mapping[str, Array]
    places: Sequence[str]
    over: Sequence[str]
    groups: Mapping[tuple[float, ...], Array]

    def values(self, tree: Expr, point: Point, rows: Array) -> Array:
        """A formula's value in each of these rows."""
        terms = {name: Terms(Shape(), Span.of(self.columns[name][None, rows])) for name in tree.free - point.keys()}
        found = np.broadcast_to(Arrays(terms).of(fixed(tree, point)).lo, len(rows))
        for row in rows[~(np.abs(found) < _LARGEST)][:1]:
            raise InputError(f"{tree} has no value, or is too large, at {self.places[row]}")
        return found

    def at(self, point: Point) -> Array:
        """The rows at a point of the grid."""
        if (key := tuple(float(ball(point[name])) for name in self.over)) not in self.groups:
            raise InputError("the table has no row there")
        return self.groups[key]

    def are_settings(self, names: Collection[str]) -> bool:
        """Whether these columns keep one value at each point."""
        return not any(np.ptp(self.columns[name][rows]) for name in names for rows in self.groups.values())


@dataclass(frozen=True)
class Setting:
    """A column with one exact value at each point."""

    rows: Rows
    name: str

    def measure(self, point: Point, sampling: Sampling) -> Measured:
        """That value."""
        return exactly(float(self.rows.columns[self.name][self.rows.at(point)[0]]))


@dataclass(frozen=True)
class RowMean:
    """The mean of a formula over the rows at a point. They are trials, unless each has a standard `error`."""

    rows: Rows
    tree: Expr
    error: Expr | None = None

    @cached_property
    def _is_event(self) -> bool:
        return self.tree.op == "Ind" or (self.tree.op == "var" and is_binary(self.rows.columns[self.tree.name]))

    def measure(self, point: Point, sampling: Sampling) -> Measured:
        """The mean, with its error and its limits."""
        chosen = self.rows.at(point)
        values = self.rows.values(self.tree, point, chosen)
        if self.error is None:
            return of_trials(values > 0 if self._is_event else values, sampling.single_chance)
        errors = self.rows.values(self.error, point, chosen)
        for row in chosen[errors < 0][:1]:
            raise InputError(f"the error is negative at {self.rows.places[row]}")
        return of_mean(float(values.mean()), float(np.linalg.norm(errors)) / len(errors), sampling.single_chance)


def is_binary(values: Array) -> bool:
    """Whether each value is 0 or 1."""
    return bool(np.isin(values, (0, 1)).all())


def exactly(value: float) -> Measured:
    """A number that has no error but its rounding."""
    return Measured(value, 0, (value - TIE * abs(value), value + TIE * abs(value)))


def of_mean(value: float, error: float, chance: float) -> Measured:
    """A mean with a known standard error, which is taken to be normal."""
    reach = -float(special.ndtri(chance / 2)) * error + TIE * abs(value)
    return Measured(value, error, (value - reach, value + reach))


def of_trials(outcomes: Array, chance: float) -> Measured:
    """The mean of independent trials of an unknown law. One trial says nothing of its error."""
    if (count := len(outcomes)) == 1:
        return Measured(float(outcomes[0]), inf, (-inf, inf))
    value, error = (trials := Trials(outcomes)).estimate
    if outcomes.dtype == bool:
        return Measured(value, error, trials.limits(chance))
    # Counts can agree by luck, so one of them is imagined to differ by 1.
    least = 1 / count if (outcomes % 1 == 0).all() else 0
    return Measured(value, error, student_limits(outcomes, max(error, least), chance))
