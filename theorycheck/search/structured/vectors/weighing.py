"""Weights, as formulas in the parameters, for which a goal less the weighted facts is a sum of squares.

A numerical programme at one sample point says which facts to use, and roughly with what weights. The squares are then
completed with the weights left open. Each weight is fixed where a coefficient must vanish, or where it makes a square
vanish or be largest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from theorycheck.kernel.algebra import TooLarge
from theorycheck.search.cones.interior import Array, cheapest_weights
from theorycheck.search.samples import Samples
from theorycheck.search.structured.vectors.quadratics import Quadratic
from theorycheck.search.structured.vectors.ratios import Field, Ratio
from theorycheck.syntax.expr import ONE, Expr

_MAX_FACTS, _MAX_TRIALS, _MAX_BRANCHES, _MAX_TERMS = 14, 40, 4, 400
_SLIGHT = 1e-3

Matrix = dict[Expr, dict[Expr, Ratio]]


class Column(NamedTuple):
    """A form that is known not to be negative, or to be 0."""

    form: Quadratic
    is_equation: bool
    cost: float
    is_product: bool = False


class Square(NamedTuple):
    """A multiple of the square of a combination of directions."""

    scale: Ratio
    root: dict[Expr, Ratio]


class Weights(NamedTuple):
    """The goal is the sum of the squares and of the weighted columns, each given by its position."""

    field: Field
    columns: dict[int, Ratio]
    squares: list[Square]


def weighings(
    goal: Quadratic, columns: Sequence[Column], samples: Samples, tick: Callable[[], None], points: int
) -> Iterator[Weights]:
    """Weights that seem right at all the sample points. The facts are chosen at so many of them in turn."""
    yield from _Completion(goal, {}, samples, tick).solutions()
    table, plain = _Table(goal, columns, samples), [i for i, column in enumerate(columns) if not column.is_product]
    every = list(range(len(columns)))
    # Products of facts open many routes that hold at one point only, so these are first tried without squares.
    for chosen, has_squares in [(every, False), (plain, True), (every, True)] if plain != every else [(every, True)]:
        pending, used, tried = table.ordinary_points(), dict[int, float](), [set[int]()]
        for _ in range(points):
            tick()
            if not pending or (found := table.cheapest(point := pending.pop(0), chosen, has_squares)) is None:
                break
            used = dict.fromkeys(used, 0.0) | found
            for guess in (found, used):
                if guess.keys() not in tried and len(guess) <= _MAX_FACTS:
                    tried.append(set(guess))
                    completion = _Completion(goal, {i: columns[i] for i in guess}, samples, tick, has_squares)
                    yield from completion.solutions(point, list(guess.values()))
                    pending.sort(key=(-completion.failures).__getitem__)


class _Table:
    """The goal and the columns in floating point, at each sample point."""

    def __init__(self, goal: Quadratic, columns: Sequence[Column], samples: Samples) -> None:
        self.columns, self.forms = columns, [goal, *(column.form for column in columns)]
        scales = {scale.expr for form in self.forms for scale in form.values()}
        self.values = {tree: np.array([float(value) for value in samples[tree]]) for tree in scales}
        self.count = samples.count

    def ordinary_points(self) -> list[int]:
        """The points, with those first where the coefficients are of moderate size and no two happen to agree."""
        values = np.abs(np.array([np.ones(self.count), *self.values.values()]))
        with np.errstate(all="ignore"):
            spread = np.minimum(np.abs(np.log(values)), 30).max(axis=0)
        ties = [len(values) - len(set(np.round(column, 9))) for column in values.T]
        return sorted(map(int, np.flatnonzero(np.isfinite(values).all(axis=0))), key=lambda i: ties[i] + spread[i])

    def cheapest(self, point: int, chosen: Sequence[int], has_squares: bool) -> dict[int, float] | None:
        """The weights of a cheap choice of columns that will do at the point."""
        rows = [{pair: self.values[scale.expr][point] for pair, scale in form.items()} for form in self.forms]
        signed = [(i, sign) for i in chosen for sign in (1, -1)[: 1 + self.columns[i].is_equation]]
        signed, squared = _useful(rows, signed, has_squares)
        if not signed:
            return None
        pairs = dict.fromkeys(pair for i in (0, *(i + 1 for i, _ in signed)) for pair in rows[i])
        others = [pair for pair in pairs if not set(pair) <= set(squared)]

        def flat(row: dict[tuple[Expr, Expr], float]) -> Array:
            matrix = np.array([[row.get((a, b), 0.0) for b in squared] for a in squared]).reshape(
                len(squared), -1 if squared else 0
            )
            return np.append([row.get(pair, 0.0) for pair in others], (matrix + matrix.T) / 2)

        target, matrix = flat(rows[0]), np.array([sign * flat(rows[i + 1]) for i, sign in signed])
        size, sizes = np.linalg.norm(target) or 1.0, np.maximum(np.linalg.norm(matrix, axis=1), 1e-300)
        costs = np.array([self.columns[i].cost * (1 + i / 1000) for i, _ in signed])
        weights = cheapest_weights(matrix / sizes[:, None], target / size, costs, len(squared))
        if weights is None:
            return None
        found = zip(signed, weights, weights * size / sizes, strict=True)
        return {i: sign * float(weight) for (i, sign), share, weight in found if share > _SLIGHT * weights.max()}


def _useful(
    rows: Sequence[dict[tuple[Expr, Expr], float]], signed: list[tuple[int, int]], has_squares: bool
) -> tuple[list[tuple[int, int]], list[Expr]]:
    """The columns that bring nothing which no other could cancel, and the directions that can be part of a square."""
    while True:
        ups: dict[tuple[Expr, Expr], set[bool]] = {}
        for i, sign in ((-1, -1), *signed):
            for pair, value in rows[i + 1].items():
                ups.setdefault(pair, set()).update([sign * value < 0] if value else [])
        squared = [a for (a, b), seen in ups.items() if a is b and True in seen and (has_squares or a is ONE)]
        stuck = {pair for pair, seen in ups.items() if len(seen) == 1 and not set(pair) <= set(squared)}
        kept = [(i, sign) for i, sign in signed if stuck.isdisjoint(rows[i + 1])]
        if any(rows[0].get(pair) for pair in stuck):
            return [], []
        if len(kept) == len(signed):
            return signed, squared
        signed = kept


class _Completion:
    """The search for exact weights of some chosen columns. `failures` counts the points that spoke against a guess."""

    def __init__(
        self,
        goal: Quadratic,
        columns: dict[int, Column],
        samples: Samples,
        tick: Callable[[], None],
        has_squares: bool = True,
    ) -> None:
        self.has_squares = has_squares
        forms = [goal, *(column.form for column in columns.values())]
        self.field = field = Field(len(columns), (scale for form in forms for scale in form.values()), samples)
        self.columns, self.tick, self.point, self.trials = columns, tick, 0, _MAX_TRIALS
        self.goal, *self.forms = ({pair: field.read(scale) for pair, scale in form.items()} for form in forms)
        self.failures = np.zeros(samples.count)

    def solutions(self, point: int = 0, guide: Sequence[float] = ()) -> Iterator[Weights]:
        """Exact weights, with those first that are nearest to the guide at the point."""
        self.point, self.field.points[:, : len(guide)] = point, guide
        with suppress(TooLarge):
            yield from self._from([self.field.weight(position) for position in range(len(guide))])

    def _from(self, weights: list[Ratio]) -> Iterator[Weights]:
        self.tick()
        field = self.field
        signed = [w for w, column in zip(weights, self.columns.values(), strict=True) if not column.is_equation]
        if self.trials < 0 or not all(field.open_in(weight) or self._is_nonnegative(weight) for weight in signed):
            return
        matrix, squares = self._matrix(weights), list[Square]()
        while matrix:
            if (obstacle := self._drop_flat(matrix)) is not None:
                yield from self._branches(weights, [each for each in field.turns(obstacle) if each[2]], 1)
                return
            if (pivot := self._pivot(matrix)) is None:
                break
            if not field.open_in(matrix[pivot][pivot]) and not self._is_nonnegative(matrix[pivot][pivot]):
                self.trials -= 1
                return
            squares.append(self._complete(matrix, pivot))
        if not any(map(field.open_in, weights)):
            self.trials -= 1
            if not matrix:
                yield Weights(field, {i: w for i, w in zip(self.columns, weights, strict=True) if w.above}, squares)
            return
        rest = [value for row in matrix.values() for value in row.values()]
        slants = [value for square in squares for value in square.root.values()]
        ratios = [*(row[a] for a, row in matrix.items() if a in row), *(s.scale for s in squares[::-1]), *weights]
        turns = [each for ratio in (*ratios, *rest, *slants) if field.open_in(ratio) for each in field.turns(ratio)]
        self.trials -= 1
        yield from self._branches(weights, turns, _MAX_BRANCHES)

    def _branches(self, weights: list[Ratio], turns: list[tuple[int, Ratio, bool]], most: int) -> Iterator[Weights]:
        field, seen = self.field, set[str]()
        for position, value, _ in sorted(turns, key=self._remoteness):
            with suppress(ZeroDivisionError, TooLarge):
                changed = [field.put(weight, position, value) for weight in weights]
                # One equation can be solved for several weights.
                key = str(field.weight(position).less(field.constant(1), value).above.factor()[1])
                if key not in seen and len(seen) < most:
                    seen.add(key)
                    yield from self._from(changed)

    def _remoteness(self, turn: tuple[int, Ratio, bool]) -> tuple[float, int, int]:
        position, value, _ = turn
        near, values = self.field.points[self.point, position], self.field.values(value)
        far = float(values[self.point])
        distance = abs(far - near) / (abs(far) + abs(near) + 1e-9) if np.isfinite(far) else 2
        return round(float(distance), 2), int(value.below.total_degree()), value.size

    def _matrix(self, weights: list[Ratio]) -> Matrix:
        field, rest = self.field, dict(self.goal)
        for weight, form in zip(weights, self.forms, strict=True):
            for pair, scale in form.items():
                rest[pair] = rest.get(pair, field.constant(0)).less(weight, scale)
        matrix: Matrix = {}
        for (a, b), value in rest.items():
            if value.above:
                share = value if a is b else value.over(field.constant(2))
                matrix.setdefault(a, {})[b] = matrix.setdefault(b, {})[a] = share
        return matrix

    def _is_nonnegative(self, ratio: Ratio) -> bool:
        against = self.field.values(ratio) < 0
        self.failures += against
        return not against.any()

    def _is_zero(self, ratio: Ratio) -> bool:
        return not ratio.above or not np.nan_to_num(self.field.values(ratio)).any() and not self.field.open_in(ratio)

    def _drop_flat(self, matrix: Matrix) -> Ratio | None:
        """Remove the directions without a square. Returns the plainest of their coefficients that is not 0."""
        flat = [a for a, row in matrix.items() if a not in row or self._is_zero(row[a])]
        flat = flat if self.has_squares else [a for a in matrix if a is not ONE or a in flat]
        obstacles = [value for a in flat for value in matrix[a].values() if not self._is_zero(value)]
        for a in flat:
            del matrix[a]
        for row in matrix.values():
            for a in flat:
                row.pop(a, None)
        return min(obstacles, key=lambda value: (len(self.field.open_in(value)), value.size), default=None)

    def _pivot(self, matrix: Matrix) -> Expr | None:
        """The direction to square next. One with open weights must have a square that is clearly there."""

        def rank(a: Expr) -> tuple[bool, bool, bool, int, int]:
            slants = [value.over(matrix[a][a]) for value in matrix[a].values()]
            has_pole = not all(np.isfinite(self.field.values(slant)).all() for slant in slants)
            below = sum(int(slant.below.total_degree()) for slant in slants)
            return bool(self.field.open_in(matrix[a][a])), has_pole, a is ONE, below, matrix[a][a].size

        def is_usable(a: Expr) -> bool:
            scale = matrix[a][a]
            return scale.size < _MAX_TERMS and (not self.field.open_in(scale) or self._is_clear(scale))

        return min(filter(is_usable, matrix), key=rank, default=None)

    def _is_clear(self, ratio: Ratio) -> bool:
        """Whether it is positive at the guide, and stays so if any weight is slightly off."""
        field, values = self.field, []
        for position in field.open_in(ratio):
            near = field.points[self.point, position]
            for factor in (1 + 10 * _SLIGHT, 1 - 10 * _SLIGHT, 1):
                field.points[:, position] = near * factor
                values.append(field.values(ratio)[self.point])
        return all(value > 0 for value in values)

    def _complete(self, matrix: Matrix, pivot: Expr) -> Square:
        row = matrix.pop(pivot)
        root = {a: value.over(row[pivot]) for a, value in row.items() if value.above}
        for a in root.keys() - {pivot}:
            del matrix[a][pivot]
            for b in (b for b in root if b is not pivot):
                matrix[a][b] = matrix[a].get(b, self.field.constant(0)).less(root[a], row[b])
        for other in matrix.values():
            other.pop(pivot, None)
        return Square(row[pivot], root)
