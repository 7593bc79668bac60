"""Levenberg and Marquardt's descent on the margins that fall short. It follows narrow valleys that breeding cannot."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from theorycheck.search.models.programs import Array
from theorycheck.search.models.systems import System

# The margins that are aimed at, one after another. A hypothesis is asked for a share of each.
_AIMS, _SHARE = (3e-2, 1e-3, 3e-5), 0.1
_WEIGHT = 3
_DAMPINGS = 10.0 ** np.arange(-9, 2.1, 0.5)
_NUDGE, _LEAST_SIZE, _PROGRESS = 1e-7, 1e-2, 0.97


def descent(system: System, column: Array) -> Iterator[Array]:
    """For each step from the column, those of the columns that it tried which are wanted."""
    for aim in _AIMS:
        while True:
            sizes = np.maximum(np.abs(column), _LEAST_SIZE * np.abs(column).max() + _NUDGE)
            sizes *= np.where(column + _NUDGE * sizes < system.upper[:, 0], 1, -1) * ~system.is_whole[:, 0]
            nudged = column[:, None] + np.column_stack([0 * column, np.diag(_NUDGE * sizes)])
            shortfalls = _shortfalls(system.look(nudged).margins, aim)
            slopes = (shortfalls[:, 1:] - shortfalls[:, :1]) / _NUDGE
            is_short = shortfalls[:, 0] > 0
            if not is_short.any() or not np.isfinite(shortfalls[:, 0]).all():
                return
            left, values, right = np.linalg.svd(np.nan_to_num(slopes[is_short], posinf=0, neginf=0), False)
            gains = values[:, None] / (values[:, None] ** 2 + _DAMPINGS)
            steps = right.T @ (gains * (left.T @ shortfalls[is_short, :1]))
            rows = system.inside(column[:, None] - sizes[:, None] * np.hstack([steps, steps / 3]), column[:, None])
            outlook = system.look(rows)
            yield rows[:, outlook.is_wanted]
            costs = np.where(np.isfinite(outlook.score), _cost(_shortfalls(outlook.margins, aim)), np.inf)
            if not costs.min() < _PROGRESS * _cost(shortfalls)[0]:
                break
            column = rows[:, np.argmin(costs)]
        if shortfalls[0, 0] > 3 * aim:
            return


def _shortfalls(margins: Array, aim: float) -> Array:
    return np.vstack([margins[:1] + aim, _WEIGHT * (_SHARE * aim - margins[1:])])


def _cost(shortfalls: Array) -> Array:
    cost: Array = (np.maximum(shortfalls, 0) ** 2).sum(axis=0)
    return cost
