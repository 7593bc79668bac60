"""Random points between the ends of a chart's axes: mostly of moderate size, and some at ends and on diagonals.

The strategies screen their goals on these, so a change to the chances or their order changes which proofs are found.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from flint import arb

from theorycheck.kernel.numerics.reals import ball
from theorycheck.search.points.axes import LOWER, UPPER, Axis, AxisEnd
from theorycheck.search.points.estimates import Column, Columns
from theorycheck.syntax.expr import var

# Ranges of decimal exponents: of a distance, of one at a wide point, and of a share of the width beside an end.
_NARROW, _WIDE, _BESIDE_END = (-0.9, 0.9), (-3, 3.5), (-3.5, -0.7)
_WIDE_CHANCE = 0.7
_END_CHANCE, _LANDMARK_CHANCE, _BESIDE_MARK_CHANCE = 0.16, 0.1, 0.4
_EVEN_CHANCE = 0.5
_LONG_RANGE = 50
_MARK_OFFSET, _MARK_SPREAD = 0.1, 1 / 4  # Points beside a mark scatter over this share of its size plus the offset.


def draw_points(axes: Sequence[Axis], count: int, random: Random) -> Columns:
    """That many points. They may break a hypothesis that is no bound."""
    points, draws, chosen = Columns({}, count), _draws(random, count), list[Column]()
    for axis in axes:
        marks, column = [points[mark] for mark in axis.marks], []
        for i, ends in enumerate(axis.ends_at_each(points)):
            known = [mark[i] for mark in marks if mark[i].is_finite()]
            column.append(draws[i].on(axis, ends, known, (earlier[i] for earlier in chosen)))
        points[var(axis.name)] = column
        chosen.append(column)
    return points


def draw_reals(count: int, random: Random) -> Column:
    """That many numbers of either sign."""
    return [draw.inside(None, None) for draw in _draws(random, count)]


def _draws(random: Random, count: int) -> list[_Draw]:
    return [_Draw(random, is_wide=index % 2 == 1) for index in range(count)]


class _Draw(NamedTuple):
    """The choices for one point. A wide point goes further out, and nearer to the ends."""

    random: Random
    is_wide: bool

    def on(self, axis: Axis, ends: Mapping[int, AxisEnd], marks: Column, earlier: Iterable[arb]) -> arb:
        low = ball(ends[LOWER].value) if LOWER in ends else None
        high = ball(ends[UPPER].value) if UPPER in ends else None
        if low is not None and high is not None and not low < high:
            return low
        luck = self.random.random()
        if luck < _END_CHANCE and (closed := [end.value for end in ends.values() if not end.is_strict]):
            return ball(self.random.choice(closed))
        if luck > 1 - _LANDMARK_CHANCE and not axis.is_whole:
            landmark = self.random.choice([arb(0), arb(1), *earlier, *marks])
            if _is_between(low, landmark, high):
                return landmark
        x = self.inside(low, high, marks)
        return (x + 0.5).mid().floor() if axis.is_whole else x

    def inside(self, low: arb | None, high: arb | None, marks: Sequence[arb] = ()) -> arb:
        if marks and self.random.random() < _BESIDE_MARK_CHANCE:
            mark = self.random.choice(marks)
            x = (mark + (abs(mark) + _MARK_OFFSET) * (self.random.uniform(-1, 1) * self._size() * _MARK_SPREAD)).mid()
            if _is_between(low, x, high):
                return x
        if low is not None and high is not None:
            return self._between(low, high).mid()
        size, end = self._size(), low if high is None else high
        if end is None:
            return arb(size if self._toss() else -size)
        step = size * abs(end) if self._toss() and abs(end) > 0 else arb(size)
        return (end + step if high is None else end - step).mid()

    def _between(self, low: arb, high: arb) -> arb:
        width, luck = high - low, self.random.random()
        if luck < _EVEN_CHANCE and width > _LONG_RANGE:
            # On the scale of the end that is nearer to 0, where an even spread would put no point.
            origin, side = (low, LOWER) if abs(low) < abs(high) else (high, UPPER)
            return origin + side * width.min(self._size() * (abs(origin) + 1)) * self.random.random()
        if self.is_wide and luck < _WIDE_CHANCE:
            step = width * 10 ** self.random.uniform(*_BESIDE_END)
            return low + step if self._toss() else high - step
        return low + width * self.random.random()

    def _size(self) -> float:
        exponents = _WIDE if self.is_wide and self.random.random() < _WIDE_CHANCE else _NARROW
        return 10 ** self.random.uniform(*exponents)

    def _toss(self) -> bool:
        return self.random.random() < _EVEN_CHANCE


def _is_between(low: arb | None, x: arb, high: arb | None) -> bool:
    return (low is None or low < x) and (high is None or x < high)
