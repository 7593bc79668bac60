"""Points that tend to an extreme, as formulas in a growing integer. These are proposals, for the kernel to check."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from theorycheck.constants.extremes import Extreme
from theorycheck.constants.routes import AT, AWAY, Route, decades, shortened
from theorycheck.syntax.expr import ONE, Expr, infinity, number
from theorycheck.syntax.traversal import substitute

# A family is asked to meet the hypotheses from this value of its integer on.
START = 1000
# How much faster each limit is taken than the next, to imitate taking them one after another.
_PACES = (1, 3)
_OFFSET_DIGITS, _VALUE_DIGITS = 2, 6


class Destination(NamedTuple):
    """A variable is put at `anchor` (side 0), or tends to it from above (1) or below (-1). It may be infinite."""

    name: str
    anchor: Expr
    side: int


def along(route: Route, m: Expr) -> dict[str, Expr]:
    """Each limit as a power of m, in about the proportions of the route."""
    slowest = min((abs(decades(placement.offset)) for placement in route if placement.kind != AT), default=1)
    point: dict[str, Expr] = {}
    for name, anchor, offset, kind, unit in route:
        step = shortened(offset, _OFFSET_DIGITS)
        if kind != AT:
            size = m ** round(abs(decades(offset)) / slowest)
            step = (size if kind == AWAY else ONE / size) * (1 if (offset.rational or 0) > 0 else -1)
        point[name] = substitute(anchor + step * unit, point)
    return point


def families(
    extreme: Extreme, moves: Sequence[Destination], parameters: frozenset[str], m: Expr
) -> Iterator[dict[str, Expr]]:
    """Formulas in m and the parameters for the other variables: by the moves that gave a closed form, or the route."""
    route = tuple(placement for placement in extreme.route if placement.name not in parameters)
    beside_ends = {name: anchor + shortened(offset, _OFFSET_DIGITS) * unit for name, anchor, offset, _, unit in route}
    where_seen = {name: shortened(number(extreme.point[name]), _VALUE_DIGITS) for name, *_ in route}
    for pace, idle in product(_PACES, (beside_ends, where_seen)):
        if moves and (point := _resolved({**idle, **_moved(moves, m, pace)})) is not None:
            yield point
    yield along(route, m)


def _moved(moves: Sequence[Destination], m: Expr, pace: int) -> dict[str, Expr]:
    point, power = {}, 1
    for name, anchor, side in reversed(moves):
        if not side:
            point[name] = anchor
            continue
        point[name] = -side * m**power if infinity(anchor) else anchor + side / m**power
        power *= pace
    return point


def _resolved(point: Mapping[str, Expr]) -> dict[str, Expr] | None:
    """The formulas with each written into the others, unless they refer to each other in a circle."""
    resolved = dict(point)
    for _ in point:
        resolved = {name: substitute(value, point) for name, value in resolved.items()}
    return None if any(value.free & point.keys() for value in resolved.values()) else resolved
