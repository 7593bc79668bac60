"""The optimiser: downhill in a chart without derivatives, along each coordinate and then by Nelder and Mead's simplex.

Doubles, and so scipy, would not do: values may be near 1e3900, differ only in their thirtieth digit, or be missing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import copysign, inf, sinh, sqrt
from operator import attrgetter
from random import Random
from typing import NamedTuple

from flint import arb

from theorycheck.search.points.charts import EDGE, Coordinate, Coordinates, changed, exactly
from theorycheck.search.points.margins import UNKNOWN, Level, Margin
from theorycheck.syntax.expr import Expr

_GOLDEN = 0.381966
_MAX_ROUNDS = 4
_MODERATE = 2  # Grids are densest within this coordinate, which is a distance of about 40.
_POINTS_PER_MARK, _POINTS_PER_DIP = 3, 8  # So many points of a grid pay for one landmark, or for refining one more dip.
_FIRST_STEP = 0.3
_NOISE = 1e-6  # A gain below this share of the flatness is put down to rounding.
_SHORTEST_HOP = 1e-9
# Where a new corner of the simplex lies: 0 is the centre of the better corners, and 1 is the worst corner.
_REFLECTED, _EXPANDED, _HALFWAY = -1, -2, 0.5


class Enough(Exception):
    """The budget is spent, or the caller has what it wanted."""


class Probe(NamedTuple):
    """A point that was looked at."""

    margin: Margin
    coordinates: Coordinates


by_margin = attrgetter("margin")


@dataclass
class Descent:
    """Lowers what `look` returns. That may raise `Enough`, after which `lowest` is the best point seen.

    `reach` bounds the coordinates, and `grid` is the number of points in a scan along one. A minimum is refined for at
    most `steps` in each dimension, until the scores around it agree to the relative `flatness`. `marks` are values of
    each variable that are worth trying exactly.
    """

    look: Callable[[Coordinates], Margin]
    reach: float
    steps: int
    flatness: float
    grid: int = 0
    marks: Sequence[Sequence[Expr]] = ()
    random: Random = field(default_factory=lambda: Random(0))
    lowest: Probe = field(default=Probe(UNKNOWN, ()))

    def probe(self, coordinates: Coordinates) -> Probe:
        """The point with its margin."""
        found = Probe(self.look(coordinates), coordinates)
        self.lowest = self._better(self.lowest, found)
        return found

    def descend(self, start: Probe) -> Probe:
        """A point at which no coordinate and no simplex makes much headway."""
        if len(start.coordinates) == 1:
            return self._sweep(start)
        for _ in range(_MAX_ROUNDS):
            end = self.simplex(self._sweep(start))
            if _agree(end.margin, start.margin, self.flatness):
                return end
            start = end
        return start

    def _better(self, old: Probe, new: Probe) -> Probe:
        """The new point only if it gains more than rounding could, so that an idle variable stays where it is."""
        return new if new.margin < old.margin and not _agree(new.margin, old.margin, _NOISE * self.flatness) else old

    def _sweep(self, best: Probe) -> Probe:
        """The best along each coordinate in turn, among its landmarks too."""
        size = len(best.coordinates)
        for i in self.random.sample(range(size), size):
            start, marks = best.coordinates, self.marks[i] if self.marks else ()
            chosen = self.random.sample(marks, min(len(marks), self.grid // _POINTS_PER_MARK))
            tried = [self.probe(changed(start, i, exactly(mark))) for mark in chosen]
            line = Coordinate(start[i].t) if start[i].is_pinned else start[i]
            best = self._better(best, min([self.scan(changed(start, i, line), i), *tried], key=by_margin))
        return best

    def scan(self, start: Coordinates, i: int) -> Probe:
        """The lowest of a few local minima along one coordinate, which keeps its anchor."""

        def moved(t: arb) -> Probe:
            return self.probe(changed(start, i, start[i]._replace(t=t)))

        shift, inner = self.random.random(), min(_MODERATE, self.reach)
        shares = (2 * (k + shift) / self.grid - 1 for k in range(self.grid))
        ts = [arb(u * (inner + (self.reach - inner) * u**4)) for u in shares]
        ts += [start[i].t] if abs(start[i].t) < self.reach else []
        ts = sorted([arb(-self.reach), *ts, arb(self.reach)])
        row = [moved(t) for t in ts]
        best = min(moved(arb(-EDGE)), moved(arb(EDGE)), *row, key=by_margin)
        dips = [k for k in range(1, len(ts) - 1) if row[k - 1].margin > row[k].margin <= row[k + 1].margin]
        for k in sorted(dips, key=lambda k: row[k].margin)[: 1 + self.grid // _POINTS_PER_DIP]:
            best = min(best, self._refine(moved, ts[k - 1 : k + 2], row[k - 1 : k + 2]), key=by_margin)
        return best

    def _refine(self, moved: Callable[[arb], Probe], ts: list[arb], row: list[Probe]) -> Probe:
        """Close in on the minimum between three points, by parabolas, or golden sections where those are too slow."""
        widths = [inf, inf]
        for _ in range(self.steps):
            if _agree(row[1].margin, max(row[0].margin, row[2].margin), self.flatness):
                break
            narrow, wide = sorted((float(ts[0] - ts[1]), float(ts[2] - ts[1])), key=abs)
            widths.append(abs(wide - narrow))
            vertex = _vertex(ts, row) if widths[-1] <= widths[-3] / 2 else None
            move = _GOLDEN * wide if vertex is None else self._safeguarded(vertex, narrow, wide)
            t, outer = (ts[1] + move).mid(), 2 if move > 0 else 0
            new = moved(t)
            if new.margin < row[1].margin:
                ts[2 - outer], row[2 - outer], ts[1], row[1] = ts[1], row[1], t, new
            else:
                ts[outer], row[outer] = t, new
        return row[1]

    def _safeguarded(self, move: float, narrow: float, wide: float) -> float:
        """A move that is long enough to tell something. Once the middle has settled, it cuts off the wide side."""
        least = min(sqrt(self.flatness) / 4, abs(wide) / 100)
        if abs(move) < abs(wide) / 100 and abs(narrow) < abs(wide) / 10:
            return copysign(3 * max(abs(move), least), wide)
        return move if abs(move) > least else copysign(least, wide)

    def hop(self, best: Probe, i: int) -> Probe:
        """A local minimum along the coordinate of an integer, on whose level stretches a scan can stop one short."""
        step = _FIRST_STEP
        while step > _SHORTEST_HOP and not best.coordinates[i].is_pinned:
            here = best.coordinates[i]
            ts = (max(-self.reach, min(float(here.t) + move, self.reach)) for move in (step, -step))
            beside = [self.probe(changed(best.coordinates, i, here._replace(t=arb(t)))) for t in ts]
            if all(other.margin == best.margin for other in beside):
                break
            better = self._better(best, min(beside, key=by_margin))
            best, step = better, step / 2 if better is best else step
        return best

    def simplex(self, start: Probe) -> Probe:
        """A local minimum in the coordinates that are not pinned.

        The simplex moves in sinh(t), the logarithm of a distance, where a valley such as n*p^2 = 1 is straight.
        """
        free = [i for i, coordinate in enumerate(start.coordinates) if not coordinate.is_pinned]
        if not free or start.margin.level == Level.UNKNOWN:
            return start
        edge = sinh(self.reach)

        def corner(logs: list[float]) -> _Corner:
            logs, moved = [max(-edge, min(size, edge)) for size in logs], list(start.coordinates)
            for i, size in zip(free, logs, strict=True):
                moved[i] = moved[i]._replace(t=arb(size).asinh().mid())
            return _Corner(*self.probe(tuple(moved)), logs)

        ts = [float(start.coordinates[i].t) for i in free]
        origin = list(map(sinh, ts))
        corners = [_Corner(*start, origin)]
        for k, t in enumerate(ts):
            inward = t - _FIRST_STEP if t > 0 else t + _FIRST_STEP
            corners.append(corner([*origin[:k], sinh(inward), *origin[k + 1 :]]))
        for step in range(self.steps * len(free)):
            corners.sort(key=by_margin)
            if step > 2 * len(free) and _agree(corners[0].margin, corners[-1].margin, self.flatness):
                break
            corners = _next_simplex(corners, corner)
        best = min(corners, key=by_margin)
        return self._better(start, Probe(best.margin, best.coordinates))


class _Corner(NamedTuple):
    margin: Margin
    coordinates: Coordinates
    logs: list[float]


def _next_simplex(corners: list[_Corner], corner: Callable[[list[float]], _Corner]) -> list[_Corner]:
    """One step, from corners that are sorted: the worst is replaced, or else all shrink towards the best."""

    def towards(origin: list[float], target: _Corner, share: float) -> _Corner:
        return corner([a + share * (b - a) for a, b in zip(origin, target.logs, strict=True)])

    *kept, worst = corners
    centre = [sum(column) / len(kept) for column in zip(*(other.logs for other in kept), strict=True)]
    new = towards(centre, worst, _REFLECTED)
    if new.margin < kept[0].margin:
        new = min(new, towards(centre, worst, _EXPANDED), key=by_margin)
    elif new.margin >= kept[-1].margin:
        new = min(new, towards(centre, worst, -_HALFWAY if new.margin < worst.margin else _HALFWAY), key=by_margin)
    if new.margin < worst.margin:
        return [*kept, new]
    return [kept[0], *(towards(kept[0].logs, other, _HALFWAY) for other in corners[1:])]


def _agree(low: Margin, high: Margin, tolerance: float) -> bool:
    return low.level == high.level and bool(high.score - low.score <= tolerance * abs(low.score))


def _vertex(ts: Sequence[arb], row: Sequence[Probe]) -> float | None:
    """How far the lowest point of the parabola through three scores is from the middle one, if they have a parabola."""
    left, middle, right = map(by_margin, row)
    if not left.level == middle.level == right.level:
        return None
    before, after = ts[1] - ts[0], ts[2] - ts[1]
    fall, rise = (left.score - middle.score) * after, (right.score - middle.score) * before
    move = (fall * after - rise * before) / (2 * (fall + rise))
    return float(move) if -before < move < after else None
