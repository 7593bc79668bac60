"""A goal as a combination of constraints times sums of squares, found numerically and made exact.

Where the two sides touch, every Gram matrix is singular, and rounding would push it out of the cone. So each kernel is
read off as a rational subspace and removed from the basis, until the solution has room around it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import log10
from operator import add, mul

import numpy as np
from flint import fmpq, fmpq_mat

from theorycheck.search.cones.gram_blocks import Entries, GramBlock, Truncation, size_of
from theorycheck.search.cones.interior import Array, Solution, greatest_solution
from theorycheck.search.cones.system import ConeTerm
from theorycheck.search.cones.vectors import Powers, Vector, combined, multiplied

_MAX_REDUCTIONS = 6
_MAX_CHANCE = 0.02
_GRIDS = (2, 12, 240, 2**14, 2**22, 2**32)


def _units(truncation: Truncation) -> list[int]:
    """For each unknown, the power of ten at which the terms of each constraint are most alike in size."""
    rows = []
    for constraint in (*truncation.pool, *truncation.system.equations):
        table = np.array([[*p, log10(abs(int(c.p))) - log10(int(c.q))] for p, c in constraint.vector.items()])
        rows.append(table - table.mean(axis=0))
    stacked = np.vstack(rows)
    return [int(unit) for unit in np.linalg.lstsq(stacked[:, :-1], -stacked[:, -1], rcond=None)[0] * 1.2]


def _in_units(block: GramBlock, units: list[int]) -> GramBlock:
    """The block scaled so that its polynomial and its basis are of size 1."""

    def scaled(vector: Vector) -> Vector:
        size = max(abs(scale) * fmpq(10) ** sum(map(mul, units, powers)) for powers, scale in vector.items())
        return combined([(vector, 1 / size)])

    return block._replace(vector=scaled(block.vector), basis=list(map(scaled, block.basis)))


def find_squares(
    truncation: Truncation, blocks: list[GramBlock], keep_going: Callable[[], bool]
) -> list[ConeTerm] | None:
    """Nonnegative terms from these blocks, not all zero, that add up to zero."""
    units = _units(truncation)
    blocks = [_in_units(block, units) for block in blocks]
    for _ in range(_MAX_REDUCTIONS):
        blocks = sorted((block for block in blocks if block.basis), key=lambda block: len(block.basis))
        entries = truncation.entries(blocks)
        rows = {powers: i for i, powers in enumerate(dict.fromkeys(p for vector in entries.values() for p in vector))}
        solution = _solve(blocks, entries, rows, keep_going) if rows else None
        if solution is None:
            return None
        # A narrow margin also makes eigenvalues small, but leaves them well above the gap.
        if min(np.linalg.eigvalsh(gram)[0] for gram in solution.blocks) > 300 * solution.gap:
            for grams in _roundings(solution, entries, rows):
                if terms := _terms(truncation, blocks, grams):
                    return [*terms, *_from_equations(truncation, terms)]
        try:
            smaller = [_on_face(block, gram, solution.gap) for block, gram in zip(blocks, solution.blocks, strict=True)]
        except _Irrational:
            return None
        if size_of(smaller) == size_of(blocks):
            return None
        blocks = smaller
    return None


def _solve(
    blocks: list[GramBlock], entries: Entries, rows: dict[Powers, int], keep_going: Callable[[], bool]
) -> Solution | None:
    sizes = [len(block.basis) for block in blocks]
    parts = [np.zeros((len(rows), size, size)) for size in sizes]
    for (k, i, j), vector in entries.items():
        for powers, scale in vector.items():
            if scale.height_bits() > 500:
                return None
            parts[k][rows[powers], i, j] = parts[k][rows[powers], j, i] = float(scale)
    return greatest_solution(np.hstack([part.reshape(len(rows), -1) for part in parts]), sizes, keep_going)


class _Irrational(Exception):
    """A range has no evident rational basis."""


def _simplest(value: float) -> fmpq:
    """The fraction that is most surprisingly close."""
    if abs(value - round(value)) < 1e-6:
        return fmpq(round(value))
    near = (Fraction(value).limit_denominator(limit) for limit in (1, 6, 40, 300, 3000, 30000))
    chance, best = min((max(abs(value - q), 1e-10) * q.denominator**1.7, q) for q in near)
    if chance > _MAX_CHANCE:
        raise _Irrational
    return fmpq(best.numerator, best.denominator)


def _on_face(block: GramBlock, gram: Array, gap: float) -> GramBlock:
    """The block with a rational basis of the range of its Gram matrix."""
    values, vectors = np.linalg.eigh(gram)
    span = vectors[:, values > 30 * gap**0.5].T.copy()
    if len(span) == len(gram):
        return block
    for i in range(len(span)):
        pivot = np.argmax(np.abs(span[i:]).max(axis=0).round(3))
        other = i + int(np.argmax(np.abs(span[i:, pivot])))
        span[[i, other]] = span[[other, i]]
        row = span[i] / span[i, pivot]
        span -= np.outer(span[:, pivot], row)
        span[i] = row
    return block._replace(basis=[combined(zip(block.basis, map(_simplest, row), strict=True)) for row in span.tolist()])


def _roundings(
    solution: Solution, entries: Entries, rows: dict[Powers, int]
) -> Iterator[dict[tuple[int, int, int], fmpq]]:
    """Exact solutions of the linear equations, ever closer to the numerical one."""
    keys = sorted(entries, key=lambda key: (len(entries[key]), -solution.blocks[key[0]][key[1], key[1]]))
    matrix = fmpq_mat(len(rows), len(keys))
    for column, key in enumerate(keys):
        for powers, scale in entries[key].items():
            matrix[rows[powers], column] = scale if key[1] == key[2] else 2 * scale
    echelon, rank = matrix.rref()
    pivots = [-1]
    for row in range(rank):
        pivots.append(next(column for column in range(pivots[-1] + 1, len(keys)) if echelon[row, column]))
    for grid in _GRIDS:
        values = [fmpq(round(solution.blocks[k][i, j] * grid)) for k, i, j in keys]
        errors = echelon * fmpq_mat(len(keys), 1, values)
        for row, column in enumerate(pivots[1:]):
            values[column] -= errors[row, 0]
        if all(value > 0 for (_, i, j), value in zip(keys, values, strict=True) if i == j):
            yield dict(zip(keys, values, strict=True))


def _terms(
    truncation: Truncation, blocks: list[GramBlock], grams: dict[tuple[int, int, int], fmpq]
) -> list[ConeTerm] | None:
    """The squares of an LDL factorisation of each block, unless one is not positive definite."""
    terms = []
    for k, block in enumerate(blocks):
        # The last square is that of one element, so the simplest goes last: it may be evidently positive.
        order = sorted(range(len(block.basis)), key=lambda i: (-len(block.basis[i]), -max(map(sum, block.basis[i]))))
        gram = [[grams[k, min(i, j), max(i, j)] for j in order] for i in order]
        height = max(truncation.system.product(block.factors).values()) / max(block.vector.values())
        for i, row in enumerate(gram):
            if row[i] <= 0:
                return None
            for other in gram[i + 1 :]:
                ratio = other[i] / row[i]
                other[i:] = [a - ratio * b for a, b in zip(other[i:], row[i:], strict=True)]
            root = combined((block.basis[order[j]], row[j] / row[i]) for j in range(i, len(row)))
            if len(root) == 1:
                ((half, scale),) = root.items()
                powers = tuple(map(add, block.powers, map(add, half, half)))
                terms.append(ConeTerm(row[i] * scale**2 / height, block.factors, powers))
            elif root:
                terms.append(ConeTerm(row[i] / height, block.factors, block.powers, root))
    return terms


def _from_equations(truncation: Truncation, terms: list[ConeTerm]) -> list[ConeTerm]:
    """The multiples of equations that cancel the sum of the terms."""
    if not truncation.multiples:
        return []
    total: list[tuple[Vector, fmpq]] = []
    for weight, factors, powers, root in terms:
        vector = multiplied(truncation.system.product(factors), {powers: fmpq(1)})
        total.append((multiplied(vector, multiplied(root, root)) if root else vector, weight))
    weights = truncation.ideal.divide(combined(total))[1]
    return [
        ConeTerm(-weight, (truncation.multiples[j][0],), truncation.multiples[j][1]) for j, weight in weights.items()
    ]
