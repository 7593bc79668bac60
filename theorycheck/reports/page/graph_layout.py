"""A layered layout of a dependency graph, in which no arrow passes behind a box."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

# A box, or a point that the arrow between two boxes passes in a column.
Stop = str | tuple[str, str, int]

_LANE, _WIDEST_GAP = 0.2, 1.3
_SWEEPS = 9
_MIN_COLUMNS = 5


class Layout(NamedTuple):
    """The column and row of each stop's centre, and the stops of each arrow. Boxes are at least one row apart."""

    spots: dict[Stop, tuple[int, float]]
    arrows: list[list[Stop]]


def layout(uses: Mapping[str, Sequence[str]]) -> Layout:
    """Arrows lead from each name to those that use it, but for the ones that others imply.

    They run to the right, unless they close a cycle. Names that touch no other are set below the rest.
    """
    order = _ordered(uses)
    closing = [(used, name) for name in order for used in uses[name] if order[used] > order[name]]
    direct = _reduced({name: [used for used in uses[name] if order[used] < order[name]] for name in order})
    before = {name: list(direct[name]) for name in order}
    for used, name in closing:
        before[used].append(name)
    depth = _depths(before)

    def stops(left: str, right: str) -> list[Stop]:
        return [left, *((left, right, column) for column in range(depth[left] + 1, depth[right])), right]

    forward = [stops(used, name) for name in direct for used in direct[name]]
    backward = [stops(name, used) for used, name in closing]
    arrows = forward + backward
    columns: dict[int, list[Stop]] = defaultdict(list)
    joined = dict.fromkeys(stop for arrow in arrows for stop in arrow)
    for name in filter(joined.__contains__, uses):
        columns[depth[name]].append(name)
    for stop in joined:
        if not isinstance(stop, str):
            columns[stop[2]].append(stop)
    rows = _rows([columns[column] for column in sorted(columns)], arrows)
    spots = {stop: (column, rows[stop]) for column, stops in columns.items() for stop in stops}
    below, across = max(rows.values(), default=-_WIDEST_GAP) + _WIDEST_GAP, max(len(columns), _MIN_COLUMNS)
    for index, name in enumerate(name for name in uses if name not in joined):
        spots[name] = index % across, below + index // across
    return Layout(spots, forward + [arrow[::-1] for arrow in backward])


def _ordered(uses: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The position of each name, after those that it uses as far as cycles allow."""
    kept = {name: set(used) - {name} for name, used in uses.items()}
    listed = {name: index for index, name in enumerate(uses)}
    while True:
        try:
            order = TopologicalSorter({name: sorted(used) for name, used in kept.items()}).static_order()
            return {name: index for index, name in enumerate(order)}
        except CycleError as error:
            # Two statements may use each other's steps without any step resting on itself.
            used, name = min(pairwise(error.args[1]), key=lambda pair: listed[pair[1]])
            kept[name].remove(used)


def _reduced(uses: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The uses that no others imply. Each name comes after those that it uses."""
    bit = {name: 1 << index for index, name in enumerate(uses)}
    beneath: dict[str, int] = {}
    direct = {}
    for name, earlier in uses.items():
        implied = 0
        for used in earlier:
            implied |= beneath[used]
        direct[name] = [used for used in earlier if not implied & bit[used]]
        beneath[name] = implied | sum(bit[used] for used in direct[name])
    return direct


def _depths(direct: Mapping[str, list[str]]) -> dict[str, int]:
    """The column of each name: after all that it uses, and then as near as may be to the first that uses it."""
    depth: dict[str, int] = {}
    users = defaultdict(list)
    for name, uses in direct.items():
        depth[name] = 1 + max((depth[used] for used in uses), default=-1)
        for used in uses:
            users[used].append(name)
    for name in reversed(list(direct)):
        if users[name] and len(users[name]) >= len(direct[name]):
            depth[name] = min(depth[user] for user in users[name]) - 1
    return depth


def _rows(columns: list[list[Stop]], arrows: list[list[Stop]]) -> dict[Stop, float]:
    """Sweep back and forth, moving each stop toward its neighbours in the column just passed."""
    left: dict[Stop, list[Stop]] = defaultdict(list)
    right: dict[Stop, list[Stop]] = defaultdict(list)
    for start, end in (pair for arrow in arrows for pair in pairwise(arrow)):
        right[start].append(end)
        left[end].append(start)
    rows = {stop: float(index) for column in columns for index, stop in enumerate(column)}
    for sweep in range(_SWEEPS):
        near, far = (right, left) if sweep % 2 else (left, right)
        for column in reversed(columns) if sweep % 2 else columns:
            rows |= _spread({stop: fmean(rows[other] for other in near[stop] or far[stop]) for stop in column})
    levels = sorted(set(rows.values()))
    closed = accumulate((min(low - high, _WIDEST_GAP) for high, low in pairwise(levels)), initial=0.0)
    moved = dict(zip(levels, closed, strict=False))
    return {stop: moved[row] for stop, row in rows.items()}


def _spread(wishes: Mapping[Stop, float]) -> dict[Stop, float]:
    """Rows in the order of the wishes and without overlap: halfway between pushing down and pushing up."""
    order = sorted(wishes, key=wishes.__getitem__)
    gaps = [sum(1 if isinstance(stop, str) else _LANE for stop in pair) / 2 for pair in pairwise(order)]
    down, up = [wishes[order[0]]], [wishes[order[-1]]]
    for stop, gap in zip(order[1:], gaps, strict=True):
        down.append(max(wishes[stop], down[-1] + gap))
    for stop, gap in zip(order[-2::-1], gaps[::-1], strict=True):
        up.append(min(wishes[stop], up[-1] - gap))
    return {stop: (low + high) / 2 for stop, low, high in zip(order, down, up[::-1], strict=True)}
