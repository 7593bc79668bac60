"""Confidence limits for the mean of an unbounded formula in variables with known laws.

At a level L, each draw lies within its law's box, and each sum of independent terms within Bernstein's distance of
its mean, unless one of K events of chance exp(-L) happens. Interval arithmetic then gives the formula a floor. A ladder
of levels bounds the mean of what lies below any one floor. So the trials are cut off at a floor, a betting bound gives
a limit for those, and that mean is taken off. The floor is chosen without looking at the trials.
"""

from collections.abc import Mapping

import numpy as np

from theorycheck.knn.confidence import least_mean
from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr
from theorycheck.tightness.arrays import Frame, Terms
from theorycheck.tightness.laws import Moments
from theorycheck.tightness.linear import at_mean, moment, summands, with_body
from theorycheck.tightness.space import Outcomes, Space
from theorycheck.tightness.spans import TIE, Span, apply, widened

LEVELS = np.r_[np.geomspace(4, 690, 63), np.inf]
_FADED = 1e-6  # An endless ladder is cut off if its last rung adds no more than this share of what the largest does.
_UNSEEN = 1e-280  # It stands for what lies beyond the last rung, or underflows.


class Boxes(Outcomes):
    """Evaluates on intervals, with one of the `levels` in each column. It counts the `events` that it rules out."""

    def __init__(self, terms: Mapping[str, Terms], space: Space, levels: Array) -> None:
        super().__init__(terms)
        self.space, self.levels = space, levels
        self.events = 2 * sum(each.shape.size for each in terms.values())

    def over_range(self, tree: Expr, frame: Frame) -> Span:
        """Given all the other names, a sum that is linear in one is sub-gamma about its mean."""
        plain = super().over_range(tree, frame)
        summand = next(summands(tree, self.space), None) if tree.op == "Sum" else None
        if summand is None:
            return plain
        term, weight = summand
        centre = self.of(with_body(tree, at_mean(tree.args[0], term)), frame)
        variance = self.of(with_body(tree, weight**2 * moment("variance", term)), frame).hi
        # A norm is at least the largest entry, and unlike that it is 0 on an empty range.
        scale = self.of(with_body(tree, (weight * moment("scale", term)) ** 8), frame).hi ** (1 / 8)
        with np.errstate(all="ignore"):
            reach = Moments(0, variance, scale).reach(self.levels)
        near = apply("add", centre, widened(-reach, reach))
        self.events += 2 * near.lo.size // len(self.levels)
        return widened(np.fmax(plain.lo, near.lo), np.fmin(plain.hi, near.hi))


def lower_limit(outcomes: Array, floors: Array, events: float, chance: float) -> float:
    """A number above the true mean with at most this chance. At each of the `LEVELS`, an outcome has its floor."""
    floors, risks = np.minimum.accumulate(floors), np.minimum(events * np.exp(-LEVELS[:-1]), 1)
    with np.errstate(all="ignore"):
        rungs = risks * (floors[:-1] - floors[1:])
        if floors[-1] == -np.inf and np.isfinite(floors[-2]) and rungs[-2] <= _FADED * rungs[:-1].max():
            rungs[-1] = rungs[-2]
        shortfalls = np.r_[np.cumsum(rungs[::-1])[::-1], 0] + _UNSEEN
        costs = np.nan_to_num(shortfalls + floors * np.log(chance) / len(outcomes), nan=np.inf, posinf=np.inf)
    if not np.isfinite(costs[best := np.argmin(costs)]):
        return -np.inf
    gain = least_mean(np.maximum(outcomes - floors[best], 0), chance)
    return float(floors[best] + gain - shortfalls[best] - TIE * (abs(floors[best]) + gain))
