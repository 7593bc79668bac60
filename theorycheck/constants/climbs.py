"""Climbing to the point that calls for the most of the constant, in phases of rising reach and precision."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import asinh
from time import monotonic
from typing import NamedTuple

from flint import arb, ctx

from theorycheck.constants.pieces import pieces
from theorycheck.constants.question import Question
from theorycheck.constants.thresholds import NOWHERE, Threshold
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import FAR_END, MIDDLE, NEAR_END, Coordinate, Coordinates, changed, extent
from theorycheck.search.points.descent import Descent, Enough, Probe
from theorycheck.search.points.margins import UNKNOWN, Level, Margin
from theorycheck.search.points.minima import minimise
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import Trait, having
from theorycheck.syntax.traversal import substitute, subtrees

_SLOW = having(Trait.SLOW)
_GRID = 16
_STARTS_SHARE = 1 / 6
_LEVEL = 1e-11  # Climbs whose heights agree this well have reached the same peak.


class Phase(NamedTuple):
    """How many climbs go on, and how far: distances from an end lie between exp(-reach) and exp(reach).

    A peak is placed to about the `tolerance`, and so its height to the square of that, in at most `steps`. Values have
    `bits` of precision, and integrals aim at `accuracy`. The phase ends by that `share` of the time.
    """

    climbs: int
    reach: float
    tolerance: float
    steps: int
    bits: int
    accuracy: int
    share: float


THOROUGH = (
    Phase(8, 6, 1e-2, 30, 128, 24, 0.4),
    Phase(3, 22, 1e-5, 70, 320, 50, 0.7),
    Phase(1, 90, 1e-15, 200, 896, 110, 1),
)
# For functions that are slow at high precision or at large arguments.
MODEST = (
    Phase(5, 5, 1e-2, 20, 64, 20, 0.4),
    Phase(2, 12, 1e-4, 40, 128, 40, 0.7),
    Phase(1, 30, 1e-9, 80, 256, 70, 1),
)
# For those that are too slow even for that.
TIMID = (
    Phase(3, 4, 1e-2, 20, 64, 20, 0.4),
    Phase(1, 6, 1e-4, 30, 96, 30, 0.7),
    Phase(1, 9, 1e-6, 50, 128, 45, 1),
)
# From a point far along the route of a slow limit.
DISTANT = (
    Phase(1, 30, 1e-3, 20, 384, 70, 0.4),
    Phase(1, 30, 1e-6, 30, 384, 70, 0.7),
    Phase(1, 30, 1e-9, 40, 384, 70, 1),
)


class Climb(NamedTuple):
    """Where a climb on one piece stands, and the height at which each of its phases ended."""

    threshold: Threshold
    coordinates: Coordinates
    heights: tuple[arb, ...] = ()


def phases_for(question: Question) -> Sequence[Phase]:
    """The effort that the claim's functions allow."""
    is_slow = any(part.op in _SLOW for tree in question.claim.trees for part in subtrees(tree))
    return MODEST if is_slow else THOROUGH


def highest_climb(
    question: Question,
    phases: Sequence[Phase],
    seconds: float,
    pinned: Mapping[str, Expr],
    hint: Mapping[str, Expr] | None,
) -> Climb | None:
    """The best climb over the variables that are not pinned, from the hint if there is one."""
    start = monotonic()
    with ctx.workprec(PRECISION):
        thresholds = [Threshold(question, piece, pinned) for piece in pieces(question)]
        if hint:
            # A hint may lie far out, where it needs all the precision from the start.
            phases = [phase._replace(bits=phases[-1].bits) for phase in phases]
            with ctx.workprec(phases[0].bits):
                climbs = [Climb(threshold, threshold.coordinates(hint)) for threshold in thresholds]
        else:
            climbs = _starts(thresholds, asinh(phases[0].reach), start + _STARTS_SHARE * seconds)
    for phase, following in zip(phases, [*phases[1:], phases[-1]], strict=True):
        end = start + phase.share * seconds
        with ctx.workprec(phase.bits):
            climbs = [_continued(climb, phase, _turn_ends(end, len(climbs) - i)) for i, climb in enumerate(climbs)]
        climbs = _leaders(climbs, following.climbs)
    return climbs[0] if climbs else None


def _turn_ends(deadline: float, turns: int) -> float:
    """When the first of that many equal turns until the deadline ends."""
    return monotonic() + (deadline - monotonic()) / turns


def _is_before(deadline: float) -> bool:
    return monotonic() < deadline


def _starts(thresholds: Sequence[Threshold], reach: float, deadline: float) -> list[Climb]:
    """The middle of each piece, and the point of it that the search for witnesses finds the most demanding."""

    def within_reach(coordinate: Coordinate) -> Coordinate:
        return coordinate if coordinate.is_pinned else Coordinate(coordinate.t.min(reach).max(-reach))

    climbs = [Climb(threshold, (MIDDLE,) * len(threshold.chart.axes)) for threshold in thresholds]
    for i, threshold in enumerate(thresholds):
        if threshold.formula is not None and threshold.chart.axes:
            depth = substitute(threshold.formula, threshold.pinned) * -threshold.question.side
            keep_going = partial(_is_before, _turn_ends(deadline, len(thresholds) - i))
            if (lowest := minimise(threshold.claim(), depth, 1, keep_going)) and lowest.point:
                climbs.append(Climb(threshold, tuple(map(within_reach, threshold.coordinates(lowest.point)))))
    return climbs


def _continued(climb: Climb, phase: Phase, deadline: float) -> Climb:
    threshold, coordinates, heights = climb
    threshold.accuracy = phase.accuracy

    def depth(trial: Coordinates) -> Margin:
        height = threshold.height(trial)
        return Margin(Level.TRUE, (-height).mid()) if height.is_finite() else UNKNOWN

    def look(trial: Coordinates) -> Margin:
        if not _is_before(deadline):
            raise Enough
        return depth(trial)

    start = Probe(depth(coordinates), coordinates)
    reach = max(asinh(phase.reach), extent(coordinates))
    descent = Descent(look, reach, phase.steps, phase.tolerance**2, _GRID, lowest=start)
    with suppress(Enough):
        # The ends come first, so that a value which is attained is not taken for a limit.
        for i, end in product(range(len(coordinates)), (NEAR_END, FAR_END)):
            descent.probe(changed(descent.lowest.coordinates, i, end))
        peak = descent.descend(descent.lowest)
        for i, axis in enumerate(threshold.chart.axes):
            if axis.is_whole and (hopped := descent.hop(peak, i)) is not peak:
                peak = descent.descend(hopped)
    margin, coordinates = descent.lowest
    return Climb(threshold, coordinates, (*heights, NOWHERE if margin is UNKNOWN else (-margin.score).mid()))


def _leaders(climbs: Sequence[Climb], count: int) -> list[Climb]:
    """The highest climbs. Of those that are level, the first stands for all."""
    waiting, chosen = [climb for climb in climbs if climb.heights[-1].is_finite()], list[Climb]()
    while waiting and len(chosen) < count:
        top = max(climb.heights[-1] for climb in waiting)
        level = [climb for climb in waiting if not top - climb.heights[-1] > abs(top) * _LEVEL]
        chosen.append(level[0])
        waiting = [climb for climb in waiting if all(climb is not other for other in level)]
    return chosen
