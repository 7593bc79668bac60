"""A truth that a Python function computes. No file can give one."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping
from math import isfinite
from typing import Any

import numpy as np

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.points import value
from theorycheck.kernel.numerics.reals import Point
from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr, var
from theorycheck.tightness.findings import parameters
from theorycheck.tightness.measurements import Measured, Sampling
from theorycheck.tightness.results import exactly, is_binary, of_mean, of_trials

GENERATOR = "rng"
USUAL_CALLS = 100


class Function:
    """A function of some of the variables, by name, and perhaps of a generator `rng`.

    It returns a number, a list or array of trials, or a tuple of a mean and its standard error. With `rng` a number
    is one trial, and the function is called for each.
    """

    def __init__(self, function: Callable[..., Any], variables: Collection[str], lets: Mapping[str, Expr]) -> None:
        formulas = {name: var(name) for name in variables}
        formulas |= {name: tree for name, tree in lets.items() if tree.is_scalar and tree.free <= {*variables}}
        try:
            taken = inspect.signature(function).parameters.values()
        except ValueError:
            raise InputError("the names of the truth's parameters cannot be read; wrap it in a lambda") from None
        named = {each.name: each for each in taken if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)}
        for name, each in named.items():
            is_passed = name in (*formulas, GENERATOR) and each.kind is not each.POSITIONAL_ONLY
            if each.default is each.empty and not is_passed:
                raise InputError(
                    f"the truth takes {name}, but is called by name with {', '.join([*formulas, GENERATOR])}"
                )
        takes_all = any(each.kind is each.VAR_KEYWORD for each in taken)
        self.function, self.is_random = function, GENERATOR in named
        self.formulas = {name: tree for name, tree in formulas.items() if takes_all or name in named}
        self._found: dict[tuple[object, ...], Measured] = {}

    def measure(self, point: Point, sampling: Sampling) -> Measured:
        """Its value at a point, where it is called only once, or once for each trial."""
        values = parameters({name: value(tree, point) for name, tree in self.formulas.items()})
        if (key := (sampling.seed, *values.values())) not in self._found:
            self._found[key] = self._called(values, sampling)
        return self._found[key]

    def _called(self, values: Mapping[str, Any], sampling: Sampling) -> Measured:
        arguments = {**values, **({GENERATOR: np.random.default_rng(sampling.seed)} if self.is_random else {})}
        answer = self.function(**arguments)
        numbers = _numbers(answer)
        if isinstance(answer, tuple):
            if numbers.shape != (2,) or numbers[1] < 0:
                raise InputError("a tuple is a mean and its standard error; return trials as a list or an array")
            return of_mean(float(numbers[0]), float(numbers[1]), sampling.single_chance)
        if numbers.ndim == 0 and not self.is_random:
            return exactly(float(numbers))
        if numbers.ndim == 0:
            more = [self.function(**arguments) for _ in range((sampling.trials or USUAL_CALLS) - 1)]
            numbers = _numbers([answer, *more])
        return of_trials(numbers > 0 if is_binary(numbers) else numbers, sampling.single_chance)


def _numbers(answer: Any) -> Array:
    try:
        numbers = np.asarray(answer, float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim > 1 or not numbers.size or not all(map(isfinite, numbers.flat)):
        raise InputError(f"expected a finite number, a list of trials, or a mean and its error, not {answer!r:.60}")
    return numbers
