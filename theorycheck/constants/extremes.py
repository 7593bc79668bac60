"""Finding the point, or the limit, that calls for the most of the constant. Nothing here is rigorous."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theorycheck.constants.charts import Chart, Point
from theorycheck.constants.climbing import NOWHERE, Climb, Position
from theorycheck.constants.identifying import fraction
from theorycheck.constants.pieces import Piece, pieces
from theorycheck.constants.question import Question
from theorycheck.constants.routes import AT, AWAY, TOWARDS, Placement, Route, describe, moving
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.minima import minimise
from theorycheck.syntax.expr import ONE, ZERO, Expr, number
from theorycheck.syntax.traversal import substitute, subtrees

HUGE = 10**60
_SLOW = {"Integral", "Sum", "besseli", "besselk", "binom_cdf", "poisson_cdf", "chi2_cdf", "ncx2_pdf", "ncx2_cdf"}


class Phase(NamedTuple):
    """One round: how many climbs go on, how far, how finely, at how many bits, and the share of the time by its end."""

    climbs: int
    reach: float
    tolerance: float
    sweeps: int
    bits: int
    accuracy: int
    share: float


THOROUGH = (
    Phase(8, 6, 1e-2, 4, 128, 24, 0.4),
    Phase(3, 22, 1e-5, 8, 320, 50, 0.7),
    Phase(1, 90, 1e-15, 24, 896, 110, 1),
)
# For functions that are slow at high precision or at large arguments.
MODEST = (Phase(5, 5, 1e-2, 3, 64, 20, 0.4), Phase(2, 12, 1e-4, 5, 128, 40, 0.7), Phase(1, 30, 1e-9, 8, 256, 70, 1))
# From a point far along the route of a slow limit.
DISTANT = (Phase(1, 30, 1e-3, 1, 384, 70, 0.4), Phase(1, 30, 1e-6, 1, 384, 70, 0.7), Phase(1, 30, 1e-9, 1, 384, 70, 1))
TIMID = (Phase(3, 4, 1e-2, 3, 64, 20, 0.4), Phase(1, 6, 1e-4, 4, 96, 30, 0.7), Phase(1, 9, 1e-6, 6, 128, 45, 1))


@dataclass(frozen=True)
class Extreme:
    """The most that any point was seen to call for, that point, and the route through it.

    It `grows` if the value had not settled at the edge of the search. `formula` is the piece's threshold.
    """

    value: fmpq
    route: Route
    grows: bool
    piece: Piece
    formula: Expr | None
    point: Mapping[str, fmpq]

    @property
    def where(self) -> str:
        """The place in words."""
        return describe(self.route, dict(self.piece.named))


class _Track(NamedTuple):
    chart: Chart
    position: Position
    heights: tuple[arb, ...]


def phases_for(question: Question) -> Sequence[Phase]:
    """The effort that the claim's functions allow."""
    sides = (side for relation in (question.claim.statement, *question.claim.given) for side in relation.sides)
    return MODEST if any(tree.op in _SLOW for side in sides for tree in subtrees(side)) else THOROUGH


def locate(
    question: Question,
    phases: Sequence[Phase],
    seconds: float,
    pinned: Mapping[str, Expr],
    hint: Mapping[str, Expr] | None = None,
) -> Extreme | None:
    """The extreme over the variables that are not pinned, from the hint if there is one. None if no point has one."""
    start = monotonic()
    with ctx.workprec(PRECISION):
        charts = [Chart(question, piece, pinned) for piece in pieces(question)]
        if hint:
            with ctx.workprec(phases[-1].bits):
                tracks = [_Track(chart, chart.position(hint), ()) for chart in charts]
        else:
            tracks = _starts(charts, phases[0], start + seconds / 6)
    for phase in phases:
        climbed = []
        for index, (chart, position, heights) in enumerate(tracks):
            chart.accuracy = phase.accuracy
            until = monotonic() + (start + phase.share * seconds - monotonic()) / (len(tracks) - index)
            reach = max([phase.reach, *map(abs, position)]) if hint else phase.reach
            stepped = [i for i, stage in enumerate(chart.stages) if stage.is_whole]
            with ctx.workprec(phases[-1].bits if hint else phase.bits):
                climb = Climb(chart.height, position, reach, stepped, until)
                climb.run(phase.tolerance, phase.sweeps)
            climbed.append(_Track(chart, climb.position, (*heights, climb.best)))
        following = phases[min(phases.index(phase) + 1, len(phases) - 1)]
        tracks = _leaders(climbed, following.climbs)
    with ctx.workprec(phases[-1].bits):
        return _extreme(tracks[0], phases[-1]) if tracks else None


def _starts(charts: Sequence[Chart], phase: Phase, until: float) -> list[_Track]:
    """The middle of each chart, and the place in it that the search for witnesses finds the most demanding."""
    tracks = [_Track(chart, (0.0,) * len(chart.stages), ()) for chart in charts]
    for index, chart in enumerate(charts):
        if chart.formula is not None and chart.stages:
            own = monotonic() + (until - monotonic()) / (len(charts) - index)
            formula = substitute(chart.formula, chart.pinned) * -chart.question.side
            if lowest := minimise(chart.claim(), formula, 1, partial(_is_before, own)):
                with suppress(KeyError):
                    position = tuple(max(-phase.reach, min(u, phase.reach)) for u in chart.position(lowest.point))
                    tracks.append(_Track(chart, position, ()))
    return tracks


def _is_before(deadline: float) -> bool:
    return monotonic() < deadline


def _leaders(tracks: Sequence[_Track], count: int) -> list[_Track]:
    """The highest tracks. Of those that are level, the first stands for all."""
    waiting, chosen = [track for track in tracks if track.heights[-1].is_finite()], list[_Track]()
    while waiting and len(chosen) < count:
        top = max(track.heights[-1] for track in waiting)
        level = [track for track in waiting if not top - track.heights[-1] > abs(top) * 1e-11]
        chosen.append(level[0])
        waiting = [track for track in waiting if all(track is not other for other in level)]
    return chosen


def _extreme(track: _Track, phase: Phase) -> Extreme:
    chart, position, (first, middle, height) = track
    grows = bool(height > HUGE or (height - middle > (middle - first) * 0.7 and height - middle > abs(height) / 50))
    floor = height - (abs(height) * phase.tolerance**2 * 100 if not grows else abs(height) / 2)
    limits, level = set(), height - abs(height) / 10**4
    for index, u in enumerate(position):
        for trial in (0.0, phase.reach if u > 0 else -phase.reach) if u else ():
            moved = (*position[:index], trial, *position[index + 1 :])
            if chart.height(moved) >= floor:
                position = moved
                break
        # The evaluator may give out before the edge. Far out and level, that is still a limit.
        nearer = (*position[:index], 0.8 * position[index], *position[index + 1 :])
        if abs(position[index]) > phase.reach / 3 or (abs(position[index]) > 9 and chart.height(nearer) > level):
            limits.add(index)
    # In a narrow valley, several variables tend to their limits together and none can move alone.
    far = {index for index, u in enumerate(position) if abs(u) > 15}
    route = _route(chart, position, limits | far if len(far) > 1 else limits)
    for index, leg in enumerate(route):
        route[index] = _simplest(chart, route, index, floor, phase) if leg.offset is not ZERO else leg
    point = {name: _rational(value) for name, value in _follow(chart, route).items()}
    value = _rational(height) * chart.question.side
    pins = (Placement(name, pin, ZERO, AT) for name, pin in chart.pinned.items())
    return Extreme(value, (*pins, *route), grows, chart.piece, chart.formula, point)


def _route(chart: Chart, position: Position, limits: set[int]) -> list[Placement]:
    """Each variable by its distance from the nearer end, so that rounding keeps it inside."""
    point, route = chart.point(position), []
    for index, (stage, u) in enumerate(zip(chart.stages, position, strict=True)):
        low, high = chart.ends(stage, point)
        end = (high if u > 0 else low) if low and high else low or high
        anchor = ZERO if end is None else end.bound.value
        offset = point[stage.name] - (0 if end is None else end.value)
        unit = high.bound.value - low.bound.value if low and high and not stage.is_whole else ONE
        offset = offset if offset.contains(0) else offset / chart.value(unit, point)
        is_outward = end is None or (u > 0 and not (low and high))
        kind = AT if index not in limits else AWAY if is_outward else AT if stage.is_whole else TOWARDS
        size = fmpq() if offset.contains(0) else _rational(offset)
        size = fmpq(1, 2) * (1 if size > 0 else -1) if not u and unit is not ONE and size else size
        route.append(Placement(stage.name, anchor, number(size), kind if size else AT, unit))
    return route


def _simplest(chart: Chart, route: list[Placement], index: int, floor: arb, phase: Phase) -> Placement:
    """The leg with its variable at a closed end or at a simple fraction, if that loses nothing."""
    leg, stage, point = route[index], chart.stages[index], _follow(chart, route)
    anchor: Expr | None = None
    if leg.kind == TOWARDS and not any(b.is_strict and b.value is leg.anchor for b in stage.bounds):
        anchor = leg.anchor
    elif leg.kind == AT and not (leg.anchor.free | leg.unit.free) & moving(route):
        anchor = fraction(point[leg.name], 12 if phase.tolerance < 1e-12 else 7, 3)
    if anchor is None:
        return leg
    exact = Placement(leg.name, anchor, ZERO, AT)
    beside = Placement(leg.name, anchor, number(fmpq(1, 10 ** int(phase.reach / 3))), TOWARDS)
    for trial in (exact, beside) if leg.kind == AT and not stage.is_whole else (exact,):
        if chart.height_at(_follow(chart, [*route[:index], trial, *route[index + 1 :]])) >= floor > NOWHERE:
            return trial
    return leg


def _follow(chart: Chart, route: Sequence[Placement]) -> Point:
    point = chart.origin()
    for leg in route:
        point[leg.name] = chart.value(leg.anchor + leg.offset * leg.unit, point)
    return point


def _rational(x: arb) -> fmpq:
    """The middle of the ball, with what is too large or too small to write down cut off."""
    limit = arb(HUGE) ** 10
    if not x.is_finite() or abs(x) < 1 / limit:
        return fmpq()
    return x.mid().min(limit).max(-limit).mid().fmpq()
