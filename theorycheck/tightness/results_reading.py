"""The keys of a bound's table that speak of its `data`: which columns and rows are used, and what each column is."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from theorycheck.errors import InputError
from theorycheck.places import Place, as_typed, suggestion
from theorycheck.syntax.expr import CONSTANTS, Expr, node, var
from theorycheck.syntax.parser import NAME
from theorycheck.syntax.traversal import substitute, subtrees
from theorycheck.tightness.measurements import Experiment
from theorycheck.tightness.results import Results, ResultsFile, RowMean, Rows, Setting
from theorycheck.toml_tables import Table

_SHOWN = 12


class Columns:
    """The columns of a bound's data, under the names by which its formulas call them."""

    def __init__(self, table: Table, results: Results | None) -> None:
        self.table = table
        try:
            self.results = results or ResultsFile(_confined(table.text("data"), table.path.parent))
        except InputError as error:
            raise table.error(str(error).removeprefix(f"{table.place('data')}: "), "data") from None
        if isinstance(table.values.get("over"), dict):
            raise table.error("with `data`, `over` lists columns, as in over = ['n', 'k']", "over")
        renamed = table.table("columns")
        for name in (name for name in renamed if not _is_name(name)):
            raise renamed.error(f"'{name}' cannot be a name: use letters, digits and _, and none of pi, E and oo", name)
        self.headers = {header: header for header in self.results.headers if _is_name(header)}
        self.headers |= {name: self._header(renamed.text(name), renamed.place(name)) for name in renamed}
        self.over = table.texts("over")
        for position, name in enumerate(self.over):
            if name not in self.headers:
                header = self._header(name, table.place("over", position))
                raise table.error(f"'{header}' cannot stand in a formula; {_renaming(header)}", "over", position)
        self.errors: dict[str, Expr] = {}

    def named(self, text: str) -> Expr | None:
        """The column whose header is this whole text, if there is one."""
        if text and text in self.results.headers and text not in self.headers:
            self.headers[text] = text
        return var(text) if text in self.headers else None

    def check_constants(self, tree: Expr, place: Place) -> None:
        """Refuse E or pi where a column has that header."""
        for header in sorted({part.op for part in subtrees(tree)} & {*CONSTANTS} & {*self.results.headers}):
            if header not in [self.table.table("columns").text(name) for name in self.table.table("columns")]:
                raise place.error(f"{header} is a constant, and a column too; {_renaming(header)}")

    def unknown(self, name: str) -> str:
        """What to say of a name that is no column."""
        listed = ", ".join(f"'{header}'" for header in self.results.headers[:_SHOWN] if header)
        more = ", ..." * (len(self.results.headers) > _SHOWN)
        return f"no column '{name}'{suggestion(name, self.results.headers, f'the columns are {listed}{more}')}"

    def load(self, names: Collection[str], conditions: Sequence[Expr]) -> None:
        """Read these columns, in the rows that meet the conditions."""
        names = list(dict.fromkeys([*self.over, *sorted(names)]))
        choice = self.table.table("rows")
        wanted = {self._header(header, choice.place(header)): choice.text(header) for header in choice}
        headers = [self._header(self.headers[name], self.table.place("data")) for name in names]
        numbers, places = self.results.read(headers, wanted)
        table = Rows(dict(zip(names, numbers, strict=True)), places, (), {})
        kept = np.arange(len(places))
        for condition in conditions:
            kept = kept[table.values(node("Ind", condition), {}, kept) > 0]
        if not len(kept):
            raise self.table.error("no row of the data is left by `rows` and `given`", "data")
        keys, labels = np.unique(numbers[: len(self.over), kept].T, axis=0, return_inverse=True)
        order = np.argsort(labels, kind="stable")
        groups = np.split(kept[order], np.flatnonzero(np.diff(labels[order])) + 1)
        self.rows = Rows(table.columns, places, self.over, dict(zip(map(tuple, keys.tolist()), groups, strict=True)))

    def extracted(self, tree: Expr, results: Collection[str], call: Callable[[Experiment], Expr]) -> Expr:
        """The formula with a call in place of its columns, of which the truth reads the `results`.

        Trials are averaged after the formula, and means with errors before it.
        """
        names = sorted(tree.free & self.headers.keys() - {*self.over})
        varying = [name for name in names if name in results or not self.rows.are_settings([name])]
        if varying and not self.errors:
            return call(RowMean(self.rows, tree))
        for name in (name for name in names if name not in self.errors and not self.rows.are_settings([name])):
            raise InputError(f"the column {name} varies at one point, and has no error; add it to `over` or to `error`")
        columns = {
            name: RowMean(self.rows, var(name), self.errors[name]) if name in self.errors else Setting(self.rows, name)
            for name in names
        }
        return substitute(tree, {name: call(column) for name, column in columns.items()})

    def _header(self, header: str, place: Place) -> str:
        header = self.table.table("columns").text(header, header) if header not in self.results.headers else header
        if not header or header not in self.results.headers:
            raise place.error(self.unknown(header))
        if (count := self.results.headers.count(header)) > 1:
            raise place.error(f"{count} columns are named '{header}'")
        return header


def _confined(name: str, folder: Path) -> Path:
    if "\0" in name or not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
        raise InputError(f"'{name}' leads out of the paper file's folder; copy the table into it")
    return as_typed(folder / name)


def _is_name(text: str) -> bool:
    return bool(NAME.fullmatch(text)) and text not in CONSTANTS


def _renaming(header: str) -> str:
    return f"give the column a name, as in columns = {{ z = '{header}' }}"
