"""Reading the `[bound.ID]` tables of a paper file."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from theorycheck.audit.paper import Entry
from theorycheck.papers.declarations import with_lists
from theorycheck.syntax.expr import var
from theorycheck.tightness.bound_reader import BoundReader
from theorycheck.tightness.bounds import Bound
from theorycheck.tightness.random_reading import RandomReader, random_names
from theorycheck.tightness.results import Results
from theorycheck.tightness.results_reading import Columns, DataReader
from theorycheck.toml_tables import Table

_KEYS = (
    *("where", "note", "truth", "bound", "steps", "trivial", "over", "let", "given", "best", "worst", "fit"),
    *("model", "x", "trials", "exponential", "expect", "integers"),
)
_MEAN = re.compile(r"\b(Expect|Prob|Var)\(|\\(Pr|mathbb\{[EP]\})")
_DATA_KEYS = ("error", "columns", "rows")


def read_bound(entry: Entry, function: Callable[..., Any] | None = None, results: Results | None = None) -> Bound:
    """Check a table and read its formulas. In Python a function may stand for its truth, and results for its data."""
    table = entry.table
    for key in (key for key in ("vectors", "events", "functions") if key in table):
        raise table.error("only numbers have named laws: write a vector as X[i], and an event as its condition", key)
    for key in (key for key in _DATA_KEYS if key in table and "data" not in table):
        raise table.error(f"'{key}' speaks of a table of results, so it needs `data`", key)
    table.allow(*_KEYS, "data", *(_DATA_KEYS if "data" in table else ["random"]))
    if not re.fullmatch(r"\w[\w.-]{0,99}", entry.id):
        raise table.error("a bound's id names its plot's file, so it holds only letters, digits, _, . and -")
    reader = _reader(entry, results)
    over, points = reader.grid()
    reader.known |= set(over)
    choice = reader.choice()
    reader.known |= {*table.texts("fit"), *([choice.name] if choice else [])}
    given = reader.hypotheses()
    let = reader.shown()
    direction, steps = reader.chain()
    variables = sorted(reader.known - {*table.texts("fit")})
    truth = reader.called(function, variables) if function else reader.one(table, "truth")
    model = table.table("model")
    bound = Bound(
        entry.id,
        table.place(),
        table.text("where", entry.id),
        " ".join(table.text("note", "").split()),
        truth,
        direction,
        steps,
        reader.one(table, "trivial") if "trivial" in table else None,
        over,
        points,
        let,
        given,
        {name: reader.lets.get(name, var(name)) for name in reader.scope.integers([*over, *let])},
        choice,
        table.text("fit", ""),
        model.text("name") if "model" in table else "",
        reader.settings(model),
        model.text("link", ""),
        reader.several(table, "x"),
        _trials(table),
        table.flag("exponential"),
        _expectation(table),
        tuple(reader.experiments),
        "function" if function else reader.method if truth.is_simulated else "exact",
        {name: latex for name, latex in entry.scope.latex_names().items() if name in entry.scope.symbols},
    )
    if bound.fit and (bound.fit in bound.truth.tree.free or bound.fit not in bound.formula.tree.free):
        raise table.error(f"the fitted constant {bound.fit} must be in the bound, and not in the truth", "fit")
    return bound


def _reader(entry: Entry, results: Results | None) -> BoundReader:
    table = entry.table
    if "data" in table:
        return DataReader(table, entry.scope, Columns(table, results))
    scope = with_lists(table, entry.scope)
    if random := random_names(table, scope):
        return RandomReader(table, scope, random)
    if (mean := _MEAN.search(str(table.values.get("truth")))) and mean[1] not in {*scope.definitions, *scope.symbols}:
        raise table.error("list the random variables, as in random = ['X'], and give their laws under `given`", "truth")
    return BoundReader(table, scope, table.table("over"))


def _expectation(table: Table) -> str:
    expected = table.text("expect", "")
    if "expect" in table and expected != "violated" and not (expected == "too-fast" and "fit" in table):
        raise table.error("expect 'violated' or, of a bound with `fit`, 'too-fast'", "expect")
    return expected


def _trials(table: Table) -> int | None:
    trials = table.values.get("trials")
    if trials is not None and not (type(trials) is int and trials >= 2):
        raise table.error("'trials' is a whole number, at least 2", "trials")
    return trials
