"""The point, or the limit, that calls for the most of the constant: what a climb's end means. This is not rigorous."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import asinh, sinh

from flint import arb, ctx, fmpq

from theorycheck.constants.climbs import Climb, Phase, highest_climb
from theorycheck.constants.identifying import fraction
from theorycheck.constants.pieces import SmoothPiece
from theorycheck.constants.question import Question
from theorycheck.constants.routes import AT, AWAY, TOWARDS, Placement, Route, describe, moving
from theorycheck.constants.thresholds import NOWHERE, Threshold
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import Point, Real, ball
from theorycheck.search.points.axes import LOWER, UPPER, Axis
from theorycheck.search.points.charts import MIDDLE, NEAR_END, Coordinate, Coordinates, changed, near_side
from theorycheck.search.points.estimates import Estimates
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, number, var

HUGE = 10**60
# A height still grows if the last phase gained this share of what the one before did, and this share of the height.
_KEEPS_PACE, _NOTICEABLE = 0.7, 1 / 50
_HEIGHT_ERROR = 100  # In squares of the tolerance.
# Logarithms of distances. A variable tends to a limit beyond the first if the height is level, to a relative _LEVEL,
# when that logarithm is _NEARER times as large; and beyond the second if another is as far out.
_FAR_IF_LEVEL, _FAR_TOGETHER = 9, 15
_LEVEL, _NEARER = 1e-4, 0.8
# The digits on which a coordinate must agree with a fraction, after a fine climb and after a rough one.
_FINE_TOLERANCE, _FINE_DIGITS, _ROUGH_DIGITS = 1e-12, 12, 7
_SPARE_DIGITS = 3


@dataclass(frozen=True)
class Extreme:
    """The most that any point was seen to call for, that point, and the route through it.

    It `grows` if the value had not settled at the edge of the search. `formula` is the piece's threshold.
    """

    value: fmpq
    route: Route
    grows: bool
    piece: SmoothPiece
    formula: Expr | None
    point: Mapping[str, fmpq]

    @property
    def where(self) -> str:
        """The place in words."""
        return describe(self.route, dict(self.piece.named))


def locate(
    question: Question,
    phases: Sequence[Phase],
    seconds: float,
    pinned: Mapping[str, Expr],
    hint: Mapping[str, Expr] | None = None,
) -> Extreme | None:
    """The extreme over the variables that are not pinned, from the hint if there is one. None if no point has one."""
    climb = highest_climb(question, phases, seconds, pinned, hint)
    with ctx.workprec(phases[-1].bits):
        return None if climb is None else _extreme(climb, phases[-1])


def _extreme(climb: Climb, phase: Phase) -> Extreme:
    threshold, coordinates, (first, middle, height) = climb
    gain = height - middle
    grows = bool(height > HUGE or (gain > (middle - first) * _KEEPS_PACE and gain > abs(height) * _NOTICEABLE))
    # Whatever is as high as this is as good as the peak.
    floor = height - abs(height) * (1 / 2 if grows else _HEIGHT_ERROR * phase.tolerance**2)
    coordinates = _plainest(threshold, coordinates, floor, phase)
    limits = _limits(threshold, coordinates, height, phase)
    values = threshold.values(threshold.point(coordinates) or {})
    axes, integers = threshold.chart.axes, threshold.piece.integers
    route = [_placement(axis, coordinates[i], values, integers, i in limits) for i, axis in enumerate(axes)]
    for i, placement in enumerate(route):
        if placement.offset is not ZERO:
            route[i] = _simplest(threshold, route, i, floor, phase)
    point = {name: _rational(value) for name, value in _follow(threshold, route).items()}
    value = _rational(height) * threshold.question.side
    pins = (Placement(name, pin, ZERO, AT) for name, pin in threshold.pinned.items())
    return Extreme(value, (*pins, *route), grows, threshold.piece, threshold.formula, point)


def _plainest(threshold: Threshold, coordinates: Coordinates, floor: arb, phase: Phase) -> Coordinates:
    """Each variable at its first integer or its middle, or else at the edge of the reach, if that loses nothing."""
    for i, axis in enumerate(threshold.chart.axes):
        here = coordinates[i]
        # An integer that has left its first value is on its way out, though its coordinate may still be negative.
        is_outward = here.t > 0 or (axis.is_whole and len({bound.side for bound in axis.bounds}) == 1)
        edge = here if here.is_pinned else Coordinate(arb(asinh(phase.reach if is_outward else -phase.reach)))
        for trial in (NEAR_END if axis.is_whole and axis.bounds else MIDDLE, edge):
            if trial == here or threshold.height(changed(coordinates, i, trial)) >= floor:
                coordinates = changed(coordinates, i, trial)
                break
    return coordinates


def _limits(threshold: Threshold, coordinates: Coordinates, height: arb, phase: Phase) -> set[int]:
    """The indices of the variables that stand for a limit."""
    logs = {i: sinh(float(coordinate.t)) for i, coordinate in enumerate(coordinates) if not coordinate.is_pinned}

    def is_level(i: int) -> bool:
        nearer = changed(coordinates, i, Coordinate(arb(asinh(_NEARER * logs[i]))))
        return bool(threshold.height(nearer) > height - abs(height) * _LEVEL)

    # The evaluator may give out before the edge. Far out and level, that is still a limit.
    alone = {
        i for i, size in logs.items() if abs(size) > phase.reach / 3 or (abs(size) > _FAR_IF_LEVEL and is_level(i))
    }
    # In a narrow valley, several variables tend to their limits together and none can move alone.
    far = {i for i, size in logs.items() if abs(size) > _FAR_TOGETHER}
    return alone | far if len(far) > 1 else alone


def _placement(
    axis: Axis, coordinate: Coordinate, values: Estimates, integers: frozenset[str], is_limit: bool
) -> Placement:
    """A variable by its distance from the nearer end, so that rounding keeps it inside."""
    ends = axis.ends(values)
    side = UPPER if len(ends) == 2 and coordinate.t > 0 else near_side(ends)
    anchor = _end_formula(axis, ends[side].expr, side, integers) if ends else ZERO
    unit = ends[UPPER].expr - ends[LOWER].expr if len(ends) == 2 and not axis.is_whole else ONE
    offset = ball(values[var(axis.name)] - values[anchor])
    if offset.contains(0):
        return Placement(axis.name, anchor, ZERO, AT, unit)
    size = fmpq(1, 2) if coordinate.t == 0 and unit is not ONE else _rational(offset / values[unit])
    if not (is_limit and size):
        kind = AT
    elif not ends or (len(ends) == 1 and coordinate.t > 0):
        kind = AWAY
    else:
        kind = AT if axis.is_whole else TOWARDS
    return Placement(axis.name, anchor, number(size), kind, unit)


def _end_formula(axis: Axis, bound: Expr, side: int, integers: frozenset[str]) -> Expr:
    if not axis.is_whole:
        return bound
    return Context.of((), integers).normal(call("ceil" if side == LOWER else "floor", bound)).expr


def _simplest(threshold: Threshold, route: list[Placement], i: int, floor: arb, phase: Phase) -> Placement:
    """The placement at a closed end, or at or beside a simple fraction, if that loses nothing."""
    old, axis = route[i], threshold.chart.axes[i]
    anchor: Expr | None = None
    if old.kind == TOWARDS and not any(bound.is_strict and bound.value is old.anchor for bound in axis.bounds):
        anchor = old.anchor
    elif old.kind == AT and not (old.anchor.free | old.unit.free) & moving(route):
        digits = _FINE_DIGITS if phase.tolerance < _FINE_TOLERANCE else _ROUGH_DIGITS
        anchor = fraction(ball(_follow(threshold, route)[old.name]), digits, _SPARE_DIGITS)
    if anchor is None:
        return old
    exact = Placement(old.name, anchor, ZERO, AT)
    beside = Placement(old.name, anchor, number(fmpq(1, 10 ** int(phase.reach / 3))), TOWARDS)
    for trial in (exact, beside) if old.kind == AT and not axis.is_whole else (exact,):
        if threshold.height_at(_follow(threshold, [*route[:i], trial, *route[i + 1 :]])) >= floor > NOWHERE:
            return trial
    return old


def _follow(threshold: Threshold, route: Sequence[Placement]) -> Point:
    point = threshold.origin()
    for name, anchor, offset, _, unit in route:
        point[name] = threshold.values(point)[anchor + offset * unit]
    return point


def _rational(value: Real) -> fmpq:
    """The middle of the ball, with what is too large or too small to write down cut off."""
    x, limit = ball(value), arb(HUGE) ** 10
    if not x.is_finite() or abs(x) < 1 / limit:
        return fmpq()
    return x.mid().min(limit).max(-limit).mid().fmpq()
