"""A paper's constants for the Python interface."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from theorycheck.errors import InputError
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.tabulating import Tabulation
from theorycheck.places import suggestion
from theorycheck.reports.fields import Fields
from theorycheck.reports.fields.of_constants import row_fields, tables_fields
from theorycheck.reports.table_formats import as_csv, as_markdown, digits_text
from theorycheck.reports.table_latex import as_commands, as_document, as_latex


@dataclass(frozen=True, repr=False)
class TableRow:
    """One constant. Its values are text, as in `--json`, or None where nothing is known."""

    id: str
    where: str
    printed: str | None
    lower: str | None
    upper: str | None
    closed_form: str | None
    _row: Row = field(compare=False)

    def fields(self) -> Fields:
        """The row as in `--json`."""
        return row_fields(self._row)

    def sympy(self) -> Any:
        """The closed form or, without one, the best value that is proved to work."""
        from theorycheck.notation.sympy_out import to_sympy

        if (value := self._row.formula or self._row.value) is None:
            raise InputError(f"no value of the constant {self.id} is proved to work")
        return to_sympy(value)

    _sympy_ = sympy

    def __float__(self) -> float:
        return float(self.sympy())

    def __repr__(self) -> str:
        values = ", ".join(filter(None, [self.closed_form, digits_text(self._row)])) or self._row.value or "no value"
        return f"{self.id}: {values}" + (f" (printed {self.printed})" if self.printed else "")


def _shown(row: Row) -> TableRow:
    printed, formula = (None if tree is None else str(tree) for tree in (row.constant.printed, row.formula))
    return TableRow(row.constant.id, row.constant.where, printed, *row.ends, formula, row)


class Table(Mapping[str, TableRow]):
    """The rows by their ids, and the table in each format of the command. It has no truth value: look at `ok`."""

    def __init__(self, found: Tabulation) -> None:
        self._tables = [found]
        self._rows = {row.constant.id: _shown(row) for row in found.rows}
        self.ok = all(row.table_verdict == "proved" for row in found.rows)

    def __getitem__(self, key: str) -> TableRow:
        if key not in self._rows:
            raise KeyError(f"no constant '{key}'{suggestion(str(key), list(self._rows))}")
        return self._rows[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __bool__(self) -> NoReturn:
        raise TypeError("a table is neither true nor false: look at its .ok")

    def fields(self) -> Fields:
        """The table as in `--json`."""
        return dict(tables_fields(self._tables))

    def latex(self, standalone: bool = False) -> str:
        r"""A fragment for `\input`, or a whole document."""
        return as_document(self._tables) if standalone else as_latex(self._tables)

    def commands(self) -> str:
        r"""A `\newcommand` for each constant."""
        return as_commands(self._tables)

    def markdown(self) -> str:
        """Pipe tables, with formulas between dollar signs."""
        return as_markdown(self._tables)

    def csv(self) -> str:
        """A line for each constant."""
        return as_csv(self._tables)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self._rows.values()))

    def _repr_markdown_(self) -> str:
        return self.markdown()
