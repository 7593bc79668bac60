"""Coordinates in which most points meet the hypotheses, and which reach far out and close to every end."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from flint import arb, fmpq

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import NAN, Real, ball
from theorycheck.search.points.axes import LOWER, UPPER, Axis, AxisEnd, axes_of, is_moderate, nearest_integer
from theorycheck.search.points.estimates import ROUGH, Estimates
from theorycheck.search.points.numbers import rational, simple_numbers, written
from theorycheck.syntax.expr import Expr

EDGE = 16
_FAR = 3.3  # A distance near 1e6, or 1e-6.
# Integers are spread out, on a line and on a half-line, so that the first few do not crowd into one short stretch.
_LINE_SPREAD, _HALF_LINE_SPREAD = 3, 4
_MAX_BARREN = 100
_IRRATIONAL_END_RANK = 3  # So many simple numbers come before an end such as sqrt(2).


class Coordinate(NamedTuple):
    """Where one variable lies: from the anchor towards the bound on one side, at a distance that grows with t.

    The distance is exp(sinh(t)) or, before a far bound, divides the way there in that ratio. At -EDGE it is zero, and
    at EDGE the variable is on the far bound. Without an anchor, the near bound serves.
    """

    t: arb
    anchor: Expr | None = None
    side: int = LOWER

    @property
    def is_pinned(self) -> bool:
        """Whether it is exactly on an anchor or a bound."""
        return not abs(self.t) < EDGE


Coordinates = tuple[Coordinate, ...]
MIDDLE, NEAR_END, FAR_END = (Coordinate(arb(t)) for t in (0, -EDGE, EDGE))


def exactly(value: Expr) -> Coordinate:
    """Exactly at a value, which may depend on earlier variables."""
    return Coordinate(arb(-EDGE), value)


def changed(coordinates: Coordinates, index: int, new: Coordinate) -> Coordinates:
    """The same coordinates but for one."""
    return (*coordinates[:index], new, *coordinates[index + 1 :])


def extent(coordinates: Coordinates) -> float:
    """The size of the largest coordinate that is not pinned."""
    return max((abs(float(coordinate.t)) for coordinate in coordinates if not coordinate.is_pinned), default=0)


def near_side(ends: Mapping[int, AxisEnd]) -> int:
    """The side of the end from which a coordinate without an anchor counts."""
    return UPPER if UPPER in ends and LOWER not in ends else LOWER


def value_on(axis: Axis, coordinate: Coordinate, earlier: Estimates) -> Real:
    """The value of a variable, given the earlier ones."""
    t, anchor, side = coordinate
    if anchor is not None and t <= -EDGE:
        x = earlier[anchor]
    elif anchor is not None:
        x = _stepped(axis, coordinate, earlier[anchor], axis.ends(earlier).get(-side))
    elif ends := axis.ends(earlier):
        side = near_side(ends)
        x = _stepped(axis, Coordinate(t, None, side), ends[side].value, ends.get(-side))
    else:
        x = NAN if coordinate.is_pinned else t.sinh().sinh() * (_LINE_SPREAD if axis.is_whole else 1)
    return nearest_integer(x) if axis.is_whole else x


def _stepped(axis: Axis, coordinate: Coordinate, near: Real, far: AxisEnd | None) -> Real:
    t, _, side = coordinate
    if coordinate.is_pinned:
        return near if t < 0 else NAN if far is None else far.value
    if far is not None:
        return near if far.value == near else near + (far.value - near) / (1 + (-t.sinh()).exp())
    if axis.is_whole:
        return near + side * _HALF_LINE_SPREAD * (t.sinh() if t > 0 else t / 2).exp()
    return near + side * t.sinh().exp()


def _coordinate_on(axis: Axis, x: Real, earlier: Estimates) -> Coordinate:
    ends = axis.ends(earlier)
    if not ends:
        return Coordinate((ball(x) / (_LINE_SPREAD if axis.is_whole else 1)).asinh().asinh().mid())
    near = near_side(ends)
    gaps = [ball((x - ends[side].value) * side) for side in (near, -near) if side in ends]
    if not all(gap > 0 for gap in gaps):
        return FAR_END if gaps[0] > 0 else NEAR_END
    if len(gaps) == 1 and axis.is_whole:
        size = (gaps[0] / _HALF_LINE_SPREAD).log()
        return Coordinate((size.asinh() if size > 0 else 2 * size).mid())
    return Coordinate((gaps[0] / gaps[1] if len(gaps) == 2 else gaps[0]).log().asinh().mid())


def _inner_rational(ends: Mapping[int, AxisEnd], side: int) -> fmpq | None:
    """A rational such that whatever is strictly inside it is strictly inside that end."""
    if side not in ends:
        return None
    value = ends[side].value
    return value if isinstance(value, fmpq) else rational(value.upper() if side == LOWER else value.lower())


class Chart:
    """One coordinate for each of the named variables."""

    def __init__(self, context: Context, names: Sequence[str]) -> None:
        self.axes = [axis for axis in axes_of(context) if axis.name in names]
        self.axes += [Axis(name) for name in names if name not in context.names]
        self._simple: dict[tuple[object, ...], tuple[list[Expr], Iterator[fmpq]]] = {}

    def locate(self, coordinates: Sequence[Coordinate], accuracy: int = 0) -> Estimates | None:
        """The values at a point, or at its first few coordinates. None if the coordinates name no point."""
        values = Estimates({}, accuracy)
        for axis, coordinate in zip(self.axes, coordinates, strict=False):
            x = value_on(axis, coordinate, values)
            if not is_moderate(x):
                return None
            values.point[axis.name] = x
        return values

    def coordinates(self, point: Mapping[str, Real]) -> Coordinates:
        """Coordinates of a point, moved onto any bound that it breaks."""
        values = Estimates(dict(point), ROUGH)
        return tuple(_coordinate_on(axis, point[axis.name], values) for axis in self.axes)

    def corners(self, start: Coordinates = ()) -> Iterator[Coordinates]:
        """The points with each variable on a bound; near it if it is strict, and far out if there is none."""
        if len(start) == len(self.axes):
            yield start
        elif (values := self.locate(start, ROUGH)) is not None:
            ends = self.axes[len(start)].ends(values)
            near = near_side(ends)
            for sign, end in ((-1, ends.get(near)), (1, ends.get(-near))):
                t = sign * (_FAR if end is None or end.is_strict else EDGE)
                yield from self.corners((*start, Coordinate(arb(t))))

    def simple_values(self, axis: Axis, earlier: Estimates, number: int) -> list[Expr]:
        """The first few values of a variable, from the easiest to quote, given the earlier variables."""
        ends = axis.ends(earlier)
        lo, hi = _inner_rational(ends, LOWER), _inner_rational(ends, UPPER)
        closed = [end for end in ends.values() if not end.is_strict]
        exact = [end.value for end in closed if isinstance(end.value, fmpq)]
        if lo is not None and hi is not None and lo >= hi:
            return [written(lo)[1]] if lo == hi and exact else [end.expr for end in closed][:1]
        key = lo, hi, axis.is_whole, *exact
        if key not in self._simple:
            self._simple[key] = [], simple_numbers(lo, hi, exact, axis.is_whole)
        known, more = self._simple[key]
        known += (written(x)[1] for x in islice(more, max(number - len(known), 0)))
        found = known[:number]
        for end in closed:
            if not isinstance(end.value, fmpq):
                found.insert(_IRRATIONAL_END_RANK, end.expr)
        return found[:number]

    def simple_points(self) -> Iterator[Coordinates]:
        """Points with exact coordinates, from the easiest to quote. They need not meet the hypotheses."""
        queue: list[tuple[int, int, int, Coordinates]] = [(0, 0, 0, ())]
        tickets, barren = count(1), 0
        while queue and barren < _MAX_BARREN:
            rank, _, index, start = heappop(queue)
            barren += 1
            if len(start) == len(self.axes):
                barren = 0
                yield start
            elif (values := self.locate(start, ROUGH)) is not None:
                for choice in self.simple_values(self.axes[len(start)], values, index + 1)[index:]:
                    heappush(queue, (rank, -next(tickets), 0, (*start, exactly(choice))))
                    heappush(queue, (rank + 1, next(tickets), index + 1, start))
