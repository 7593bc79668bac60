"""Nonnegative solutions of sparse linear equations, by the simplex method in exact arithmetic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import fmpq

from theorycheck.search.cones.vectors import Key, add_into, combined

Row = dict[int, fmpq]
_TARGET = -1


def nonnegative_weights(columns: Sequence[Mapping[Key, fmpq]], target: Mapping[Key, fmpq], work: int) -> Row | None:
    """Positive weights under which some columns add up to the target, if about `work` operations find them."""
    table: dict[Key, Row] = {key: {_TARGET: value} for key, value in target.items()}
    for index, column in enumerate(columns):
        for key, value in column.items():
            table.setdefault(key, {})[index] = value
    if not _prune(table, columns):
        return None
    rows = [combined([(row, fmpq(-1))]) if row.get(_TARGET, 0) < 0 else row for row in table.values() if row]
    return _pivoted(rows, _first_basis(rows, columns), work)


def _first_basis(rows: list[Row], columns: Sequence[Mapping[Key, fmpq]]) -> dict[int, int]:
    """For each row that has one, a column with no other entry. The row is scaled so that this entry is 1."""
    basis = {}
    for i, row in enumerate(rows):
        for j, value in row.items():
            if j != _TARGET and len(columns[j]) == 1 and (value > 0 or _TARGET not in row):
                rows[i], basis[i] = combined([(row, 1 / value)]), j
                break
    return basis


def _pivoted(rows: list[Row], basis: dict[int, int], work: int) -> Row | None:
    """The weights, once pivots have removed the shortfall of the rows outside the basis."""
    shortfall = combined((row, fmpq(1)) for i, row in enumerate(rows) if i not in basis)
    while _TARGET in shortfall:
        gains = [(value, -j) for j, value in shortfall.items() if j != _TARGET and value > 0]
        if not gains or work < 0:
            return None
        entering = -max(gains)[1]
        touched = [i for i, row in enumerate(rows) if entering in row]
        leaving = min(
            (rows[i].get(_TARGET, 0) / rows[i][entering], i in basis, len(rows[i]), i)
            for i in touched
            if rows[i][entering] > 0
        )[-1]
        pivot = rows[leaving] = combined([(rows[leaving], 1 / rows[leaving][entering])])
        for row in (shortfall, *(rows[i] for i in touched if i != leaving)):
            add_into(row, pivot, -row[entering])
        basis[leaving] = entering
        work -= len(pivot) * (len(touched) + 1) + len(shortfall)
    return {j: rows[i][_TARGET] for i, j in basis.items() if _TARGET in rows[i]}


def _prune(table: dict[Key, Row], columns: Sequence[Mapping[Key, fmpq]]) -> bool:
    """Remove the columns that nothing could cancel. False if the signs of a row rule out a solution."""
    pending = set(table)
    while pending:
        row = table[pending.pop()]
        if len({(value > 0) != (j == _TARGET) for j, value in row.items()}) == 1:
            if _TARGET in row:
                return False
            for j in list(row):
                for key in columns[j]:
                    del table[key][j]
                    pending.add(key)
    return True
