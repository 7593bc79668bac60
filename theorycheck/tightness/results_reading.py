"""The keys of a bound's table that speak of its `data`: which columns and rows are used, and what each column is."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
from flint import fmpq

from theorycheck.audit.scope import Scope
from theorycheck.errors import InputError
from theorycheck.papers.formulas import Formulas
from theorycheck.papers.statements import split_link
from theorycheck.places import Place, as_typed, suggestion
from theorycheck.syntax.claim import Relation, as_relation
from theorycheck.syntax.expr import CONSTANTS, Expr, node, number, var
from theorycheck.syntax.parser import NAME
from theorycheck.syntax.traversal import substitute, subtrees
from theorycheck.tightness.bound_reader import BoundReader, Grid, as_text, structured_parts
from theorycheck.tightness.bounds import WrittenFormula, measured
from theorycheck.tightness.measurements import EXPERIMENT, Experiment
from theorycheck.tightness.results import Results, ResultsFile, RowMean, Rows, Setting
from theorycheck.toml_tables import Table

_UNDECLARED = re.compile(r"undeclared symbol '(.*?)'")
_SHOWN = 12


class Columns:
    """The columns of a bound's data, under the names by which its formulas call them."""

    def __init__(self, table: Table, results: Results | None) -> None:
        self.table, file = table, table.text("data")
        try:
            self.results = results or ResultsFile(_confined(file, table.path.parent))
        except InputError as error:
            raise table.error(str(error), "data") from None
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


class DataReader(BoundReader):
    """Reads a table with `data`. All its formulas are read once beforehand, to find which columns they use."""

    method = "data"
    formulas = Formulas

    def __init__(self, table: Table, scope: Scope, columns: Columns) -> None:
        self.columns = columns
        for name in sorted({*table.table("let"), *table.texts("fit")} & columns.headers.keys()):
            raise table.error(f"{name} is a column of the data, so it cannot be given another value")
        super().__init__(table, scope, columns.over, columns.headers)
        self.read_lets()
        self.truth = self.read(table.values.get("truth", 0), table.place("truth"))
        self.results = self.truth.free & columns.headers.keys() - {*columns.over}
        if not self.results:
            raise table.error("with `data`, the truth is a column outside `over`, or a formula in columns", "truth")

    def read(self, written: object, place: Place) -> Expr:
        if column := self.columns.named(as_text(written, place)):
            return column
        try:
            tree = super().read(written, place)
        except InputError as error:
            unknown = _UNDECLARED.search(str(error))
            raise (place.error(self.columns.unknown(unknown[1])) if unknown else error) from None
        self.columns.check_constants(tree, place)
        return tree

    def grid(self) -> Grid:
        table, columns = self.table, self.columns
        columns.errors = self.errors()
        links = [split_link(each, key) + (each.place(key),) for _, each, key in self.links()]
        trees = [self.read(dollars + text, place) for dollars, _, text, place in links]
        trees += [self.read(each, table.place("trivial")) for each in table.items("trivial")]
        given = [substitute(each.condition, self.lets) for each in Formulas(self.scope).relations(table, "given")]
        self.on_rows = [tree for tree in given if tree.free <= columns.headers.keys() and not measured(tree)]
        self.on_points = [as_relation(tree) for tree in given if tree not in self.on_rows]
        trees += [self.truth, *given, *self.lets.values(), *columns.errors.values()]
        columns.load({name for tree in trees for name in tree.free if name in columns.headers}, self.on_rows)
        self.check_size(len(keys := list(columns.rows.groups)))
        values = [sorted(set(column)) for column in zip(*keys, strict=True)]
        over = {
            name: tuple(WrittenFormula(repr(x), _decimal(x), table.place("over")) for x in found)
            for name, found in zip(columns.over, values, strict=True)
        }
        return over, tuple(tuple(map(list.index, values, key)) for key in keys)

    def errors(self) -> dict[str, Expr]:
        """The standard error of each column that is a mean."""
        table = self.table
        if isinstance(table.values.get("error"), dict):
            errors = table.table("error")
            for name in (name for name in errors if not self.columns.named(name)):
                raise errors.error(self.columns.unknown(name), name)
            return {name: self.read(errors.values[name], errors.place(name)) for name in errors}
        if "error" not in table:
            return {}
        error, (name, *others) = self.read(table.values["error"], table.place("error")), sorted(self.results)
        if error.rational == 0:
            return dict.fromkeys(self.results, error)
        if others or (error.free & self.truth.free and self.truth.op != "var"):
            advice = f"say which column has which error, as in error = {{ {name} = 'se' }}"
            raise table.error(
                f"an error is that of a column, and passes through the truth's formula; {advice}", "error"
            )
        return {name: error}

    def given(self) -> Sequence[Relation]:
        return self.on_points

    def with_calls(self, tree: Expr) -> Expr:
        variables = {*self.columns.over, *(tree.free & self.known)}
        found = self.columns.extracted(tree, self.results, lambda experiment: self.call(experiment, variables))
        for name in sorted(tree.free - self.known - self.columns.headers.keys()):
            raise InputError(self.columns.unknown(name))
        if found.op == EXPERIMENT and measured(tree):
            raise InputError("a measurement cannot stand in a formula that is averaged over rows")
        for part in structured_parts(found):
            raise InputError(f"with `data`, this {part.op} can stand only in a formula that is averaged over trials")
        return found


def _decimal(double: float) -> Expr:
    """The shortest decimal that gives the double."""
    return number(fmpq(*Fraction(repr(double)).as_integer_ratio()))


def _confined(name: str, folder: Path) -> Path:
    if "\0" in name or not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
        raise InputError(f"'{name}' leads out of the paper file's folder; copy the table into it")
    return as_typed(folder / name)


def _is_name(text: str) -> bool:
    return bool(NAME.fullmatch(text)) and text not in CONSTANTS


def _renaming(header: str) -> str:
    return f"give the column a name, as in columns = {{ z = '{header}' }}"
