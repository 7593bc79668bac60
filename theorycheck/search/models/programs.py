"""Formulas compiled to steps on arrays of floats, which try many models at once. Nothing here is rigorous.

A condition has a margin between -1 and 1, which is positive where it seems to hold.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.points import estimate
from theorycheck.syntax.claim import SIGNS
from theorycheck.syntax.expr import Expr

Array = NDArray[np.float64]

# Sides that differ by this share of their terms are taken to be equal. Terms count as at least this large.
TOLERANCE, _FLOOR = 1e-10, 1e-4
_SLOW_PRICE, _SLOW_LIMIT = 400, 1e4

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "abs", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "add": lambda *terms: reduce(np.add, terms),
    "neg": np.negative,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "floor": lambda x: np.floor(x + TOLERANCE),
    "ceil": lambda x: np.ceil(x - TOLERANCE),
    "kl": lambda p, q: _relative(p, q) + _relative(1 - p, 1 - q),
    "and": lambda *margins: reduce(np.minimum, margins),
    "not": np.negative,
    "Ind": lambda margin: np.heaviside(margin, 0),
}


def _relative(p: Array, q: Array) -> Array:
    return np.where(p == 0, 0 * np.sqrt(q), p * np.log(p / q))


def _margin(symbol: str, count: int, *terms: Array) -> Array:
    """The first `count` terms are those of the left side."""
    gap = reduce(np.add, terms[:count]) - reduce(np.add, terms[count:])
    gap = gap / sum(map(np.abs, terms), _FLOOR)
    gap = gap if symbol in (">", ">=") else np.abs(gap) if symbol == "!=" else -np.abs(gap) if symbol == "==" else -gap
    margin: Array = gap + (TOLERANCE if symbol in ("<=", "==", ">=") else -TOLERANCE)
    return margin


def _slow(op: str, *args: float) -> float:
    if not all(abs(x) < _SLOW_LIMIT for x in args):
        return math.nan
    return float(FUNCTIONS[op].value(*(arb(float(x)) for x in args)))


def approximate(tree: Expr) -> float:
    """The value of a scalar formula without variables."""
    if tree.rational is not None and tree.rational.height_bits() < 1000:
        return float(tree.rational)
    return float(estimate(tree, {}))


class Program:
    """The values of some trees. A variable is one of the `inputs`, or has a definition."""

    def __init__(self, inputs: Sequence[str], definitions: Mapping[str, Expr], outputs: Sequence[Expr]) -> None:
        self._inputs, self._definitions = {name: row for row, name in enumerate(inputs)}, definitions
        self._start: list[Any] = [None] * len(inputs)
        self._steps: list[tuple[int, Callable[..., Any], list[int]]] = []
        self._slots: dict[Expr, int] = {}
        # About the number of operations on arrays in one run.
        self.price = len(outputs)
        self._outputs = [self._slot(tree) for tree in outputs]

    def _slot(self, tree: Expr) -> int:
        if tree.op == "var":
            return self._inputs[tree.name] if tree.name in self._inputs else self._slot(self._definitions[tree.name])
        if tree not in self._slots:
            is_constant = tree.is_scalar and not tree.free
            step = None if is_constant else self._step(tree)
            self._slots[tree] = len(self._start)
            self._start.append(np.float64(approximate(tree)) if is_constant else None)
            if step:
                self._steps.append((self._slots[tree], *step))
        return self._slots[tree]

    def _step(self, tree: Expr) -> tuple[Callable[..., Any], list[int]]:
        args, operation = tree.args, _OPERATIONS.get(tree.op)
        if tree.op in SIGNS:
            left, right = (side.args if side.op == "add" else (side,) for side in args)
            args, operation = (*left, *right), partial(_margin, tree.op, len(left))
            self.price += 4 + 2 * len(args)
        elif operation is None:
            operation = np.vectorize(partial(_slow, tree.op), otypes=[float])
            self.price += _SLOW_PRICE
        self.price += max(1, len(args) - 1)
        return operation, [self._slot(arg) for arg in args]

    def __call__(self, rows: Array) -> Array:
        """A row for each output, from a row for each input. Each column is one model."""
        values = [*rows, *self._start[len(rows) :]]
        found = np.empty((len(self._outputs), rows.shape[1]), rows.dtype)
        with np.errstate(all="ignore"):
            for slot, operation, args in self._steps:
                values[slot] = operation(*[values[arg] for arg in args])
        for row, slot in enumerate(self._outputs):
            found[row] = values[slot]
        return found
