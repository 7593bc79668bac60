"""Bounds beside the true quantities, for the Python interface."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from theorycheck.audit.paper import Entry, Paper
from theorycheck.audit.scope import Scope
from theorycheck.errors import InputError
from theorycheck.reports.fields import Fields
from theorycheck.reports.fields.of_experiments import comparison_fields
from theorycheck.reports.tightness_plots import plot_files, save_plot
from theorycheck.reports.tightness_text import report
from theorycheck.tightness.comparison import compare, compare_all, select
from theorycheck.tightness.findings import Comparison
from theorycheck.tightness.reading import read_bound
from theorycheck.tightness.results import Results, ResultsFile, ResultsInMemory
from theorycheck.toml_tables import Table

_CALL = Path("check_bound")  # It stands for the file in the place of a mistake.


@dataclass(frozen=True, repr=False)
class Tightness:
    """Each of some `bounds` beside its truth. It has no truth value: look at `ok`."""

    bounds: tuple[Comparison, ...]

    @property
    def ok(self) -> bool:
        """Whether the command would exit with 0: no bound is violated or too fast, unless `expect` says so."""
        return all(bound.as_claimed for bound in self.bounds)

    def fields(self) -> Fields:
        """The report as in `--json`."""
        return {"bounds": list(map(comparison_fields, self.bounds))}

    def plots(self, folder: str | os.PathLike[str], *, force: bool = False) -> list[Path]:
        """Write a PNG and a PDF of each bound, and return their paths."""
        files = plot_files([bound.id for bound in self.bounds], Path(folder), force)
        for bound, outputs in zip(self.bounds, files, strict=True):
            save_plot(bound, outputs)
        return [output.path for outputs in files for output in outputs]

    def __bool__(self) -> NoReturn:
        raise TypeError("a report is neither true nor false: look at its .ok")

    def __repr__(self) -> str:
        return report(self.bounds)

    def _repr_html_(self) -> str:
        from theorycheck.reports.page import framed, tightness_page

        return framed(tightness_page(self.bounds))


def paper_tightness(
    paper: Paper,
    only: str | Iterable[str] | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Tightness:
    """The paper's bounds, or those with these ids, each beside its truth."""
    bounds = select([paper], [only] if isinstance(only, str) else list(only or ()))
    if not bounds:
        raise InputError(f"{paper.name} has no [bound.ID] table to compare")
    return Tightness(tuple(compare_all(bounds, seed=_seed(seed), workers=jobs, scheduler=scheduler)))


def check_bound(
    truth: str | Callable[..., Any],
    bound: str | None = None,
    *,
    id: str = "bound",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **keys: Any,
) -> Tightness:
    """One bound beside its truth. The `keys` are those of a `[bound.ID]` table.

    The truth may be a function of the grid's variables, by name. It returns a number, a list of trials, or a tuple of
    a mean and its standard error. If it takes `rng`, that is a seeded numpy generator, and a number is one trial.
    `data` is a path, a dict of columns or a data frame.

    >>> check_bound(lambda n, rng: rng.normal(size=n).max(), "<= sqrt(2*log(n))", over={"n": [10, 100]}).ok
    True
    """
    function, keys = truth if callable(truth) else None, {key: each for key, each in keys.items() if each is not None}
    if function and "data" in keys:
        raise InputError("the truth is a function or a column of `data`, not both")
    results = _results(keys["data"]) if "data" in keys else None
    name = getattr(function, "__name__", "")
    keys |= {"truth": (name if name.isidentifier() else "truth") if function else truth}
    keys |= ({"bound": bound} if bound is not None else {}) | ({"data": "data"} if results else {})
    table = Table(_plain(keys), _CALL, (), {(): 0})
    try:
        read = read_bound(Entry(id, table, Scope()), function, results)
        return Tightness((compare(read, _seed(seed), workers=jobs, scheduler=scheduler),))
    except InputError as error:
        raise InputError(str(error).replace(f"{table.place()}: ", "")) from None


def _seed(seed: int) -> int:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"a seed is a whole number from 0, not {seed!r}")
    return int(seed)


def _results(data: Any) -> Results:
    if isinstance(data, str | os.PathLike):
        return ResultsFile(Path(data))
    if not hasattr(data, "keys"):
        raise InputError("`data` is the path of a CSV file, a dict of columns or a data frame")
    return ResultsInMemory(data)


def _plain(value: Any) -> Any:
    """The value as TOML would give it. A fraction or a sympy formula becomes its text."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if type(value).__module__.startswith("sympy."):
        from theorycheck.notation.sympy_in import from_sympy

        return str(from_sympy(value))
    return list(map(_plain, value)) if isinstance(value, Iterable) else str(value)
