"""Sequences that equations define, from draws, from other sequences, or from their own earlier terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr
from theorycheck.tightness.arrays import Arrays, MissingTerm
from theorycheck.tightness.ranges import Cases
from theorycheck.tightness.spans import Span


class Equation(NamedTuple):
    """In each of the `cases`, the term of `name` in one of the `rows` is the `formula`."""

    name: str
    rows: Array
    cases: Cases
    formula: Expr


def solve(arrays: Arrays, equations: Sequence[Equation]) -> None:
    """Fill in the terms. An equation is taken whole if it can be, and otherwise one value of an index at a time."""
    waiting = list(equations)
    for depth in range(1 + max((len(equation.cases.indices) for equation in equations), default=0)):
        if depth:
            parts = [part for equation in waiting for part in _split(equation, depth - 1)]
            waiting = [equation for _, equation in sorted(parts, key=lambda part: part[0])]
        while len(waiting) > len(waiting := _attempted(arrays, waiting)):
            pass
    for equation in waiting:
        _fill(arrays, equation)


def _split(equation: Equation, position: int) -> Iterator[tuple[int, Equation]]:
    """The equation for each value of one of its indices."""
    values = [*equation.cases.indices.values(), *[np.zeros(equation.cases.count)] * (position + 1)][position]
    order = np.argsort(values, kind="stable")
    for chosen in np.split(order, np.flatnonzero(np.diff(values[order])) + 1):
        yield values[chosen[0]], equation._replace(rows=equation.rows[chosen], cases=equation.cases.taken(chosen))


def _attempted(arrays: Arrays, equations: Sequence[Equation]) -> list[Equation]:
    """Those that are left. Each success is followed by the last failure, so a recursion may run either way."""
    left: list[Equation] = []
    for equation in equations:
        left.append(equation)
        try:
            while left:
                _fill(arrays, left[-1])
                left.pop()
        except MissingTerm:
            continue
    return left


def _fill(arrays: Arrays, equation: Equation) -> None:
    found, terms = arrays.of(equation.formula, equation.cases.frame), arrays.terms[equation.name]
    if terms.values.is_plain and not found.is_plain:
        terms = arrays.terms[equation.name] = terms._replace(values=Span(terms.values.lo, terms.values.lo.copy()))
    assert terms.known is not None
    terms.values.lo[equation.rows], terms.values.hi[equation.rows], terms.known[equation.rows] = *found, True
