"""Nearest neighbours in every prefix of a training set, from one pass of matrix products.

Products in single precision only screen. Wherever their rounding could change a set of neighbours, the distances are
computed again from differences of the original coordinates. Equal distances go to the earlier row.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from theorycheck.knn.grids import Array
from theorycheck.knn.sketch import leading_subspace, sketched

_TILE = 4096  # Training rows in one product: its result stays in cache.
_CELLS = 1 << 21  # Entries in one temporary array.
_LAST = np.iinfo(np.int64).max


class Neighbours:
    """A training set made ready for search. Threads may share it."""

    def __init__(self, train: Array) -> None:
        self._train = train
        sample = np.sort(train[:: max(1, len(train) // 101)], axis=0)
        self._centre = sample[len(sample) // 2].astype(np.result_type(train, np.float32))
        spread = max(train.max() - self._centre.min(), self._centre.max() - train.min())
        self._scale = 2.0 ** -max(int(np.frexp(spread)[1]), np.finfo(self._centre.dtype).minexp)
        self._rows = self._lifted(train, np.float32)
        self._basis = leading_subspace(self._rows[:, :-2])
        self._sketches = self._rows if self._basis is None else sketched(self._rows[:, :-2], self._basis)

    def block(self, depth: int) -> int:
        """How many queries to pass at once, so that memory stays bounded."""
        return int(np.clip(_CELLS // max(depth, self._train.shape[1]), 1, 512))

    def nearest(self, queries: Array, sizes: Sequence[int], ranks: Sequence[int]) -> Iterator[Array]:
        """For each of the increasing sizes n, the rows nearest to each query among the first n, nearest first.

        The first k columns are exactly the k nearest rows for each k in the increasing `ranks`.
        """
        points = self._lifted(queries, np.float32)
        remote = ~(points[:, -2] < 1e30)
        points[remote] = 0  # Their products would overflow; they are searched in double precision below.
        probes = probes_of(points)
        screens = probes if self._basis is None else probes_of(sketched(points[:, :-2], self._basis))
        width = ranks[-1] + ranks[-1] // 32 + 8
        best, done = np.empty((len(queries), 0), np.int64), 0
        for n in sizes:
            while done < n:
                tile = slice(done, min(n, done + max(2 * width, min(max(done, 256), _TILE))))
                if done < width:
                    fresh = _keys(probes @ self._rows[tile].T, np.arange(tile.start, tile.stop))
                else:
                    fresh = self._nearer(probes, screens, tile, _distances(best[:, -1:]))
                best, done = np.hstack([best, fresh]), tile.stop
                if done >= width:
                    best.partition(width - 1, axis=1)
                    best = best[:, :width]
            best.sort(axis=1)
            found = best & 0xFFFFFFFF
            doubtful = _doubtful(_distances(best), probes, [k for k in ranks if k < n])
            crowded = remote | (doubtful[:, -1] & (n > width))
            doubtful[crowded] = False
            self._reorder(found, doubtful, queries)
            depth = min(ranks[-1], n)
            if crowded.any():
                found[crowded, :depth] = self._nearest_in_doubles(queries[crowded], n, depth)
            yield found[:, :depth]

    def _lifted(self, points: Array, precision: type[np.floating[Any]]) -> Array:
        """Rows (x, |x|^2, 1), centred and scaled."""
        rows = np.empty((len(points), points.shape[1] + 2), precision)
        centre = self._centre.astype(np.result_type(self._centre, precision))
        with np.errstate(over="ignore"):
            for part in slices(*points.shape):
                np.multiply(points[part] - centre, self._scale, out=rows[part, :-2])
                rows[part, -2], rows[part, -1] = np.vecdot(rows[part, :-2], rows[part, :-2]), 1
        return rows

    def _nearer(self, probes: Array, screens: Array, tile: slice, limits: Array) -> Array:
        """For each query, the keys of the tile's rows that may lie within its limit, padded to one length."""
        squares = screens @ self._sketches[tile].T
        places = np.flatnonzero(squares < limits)
        if self._basis is not None and 20 * len(places) > squares.size:  # Past this share a full product is cheaper.
            screens, squares = probes, probes @ self._rows[tile].T
            places = np.flatnonzero(squares < limits)
        starts = squares.shape[1] * np.arange(len(squares) + 1)
        counts = np.diff(np.searchsorted(places, starts))
        rows = places - np.repeat(starts[:-1] - tile.start, counts)
        values = squares.take(places)
        if screens is not probes:
            which = places // squares.shape[1]
            for part in slices(len(rows), probes.shape[1]):
                values[part] = np.vecdot(self._rows.take(rows[part], axis=0), probes.take(which[part], axis=0))
        keys = np.full((len(squares), counts.max()), _LAST)
        keys[np.arange(keys.shape[1]) < counts[:, None]] = _keys(values, rows)
        return keys

    def _squared(self, queries: Array, which: Array, rows: Array) -> Array:
        """The squared distance from each queries[which] to its training row, free of cancellation."""
        squares = np.empty(len(rows))
        for part in slices(len(rows), queries.shape[1]):
            gaps = np.subtract(self._train[rows[part]], queries[which[part]], dtype=np.float64)
            gaps *= self._scale
            squares[part] = np.vecdot(gaps, gaps)
        return squares

    def _reorder(self, found: Array, doubtful: Array, queries: Array) -> None:
        """Put the doubtful entries of each row in their true order, among the places that they hold."""
        places = np.flatnonzero(doubtful)
        which, rows = places // found.shape[1], found.take(places)
        found.put(places, rows[np.lexsort((rows, self._squared(queries, which, rows), which))])

    def _nearest_in_doubles(self, queries: Array, n: int, depth: int) -> Array:
        """The same for queries with too many near ties for single precision: repeated points, or far clusters."""
        found = np.empty((len(queries), depth), np.int64)
        step = max(1, 4 * _CELLS // n)
        for first in range(0, len(queries), step):
            probes = probes_of(self._lifted(queries[first : first + step], np.float64))
            tiles = (self._lifted(self._train[i : min(n, i + _TILE)], np.float64) for i in range(0, n, _TILE))
            squares = np.hstack([probes @ tile.T for tile in tiles])
            edge = np.partition(squares, depth - 1, axis=1)[:, [depth - 1]]
            for i, near in enumerate(squares <= edge + slack_near(edge, probes), first):
                rows = np.flatnonzero(near)
                found[i] = rows[np.argsort(self._squared(queries, np.full_like(rows, i), rows), kind="stable")[:depth]]
        return found


def slices(count: int, columns: int) -> Iterator[slice]:
    """Runs of rows short enough to stay in cache."""
    step = max(1, (1 << 19) // columns)
    return (slice(start, start + step) for start in range(0, count, step))


def probes_of(rows: Array) -> Array:
    """From lifted rows, the rows (-2q, 1, |q|^2), whose product with a lifted row is a squared distance."""
    return np.hstack([-2 * rows[:, :-2], rows[:, [-1, -2]]])


def _distances(keys: Array) -> Array:
    """A key holds a squared distance's 32 bits above its row number, so keys sort as distances do."""
    return (keys >> 32).astype(np.int32).view(np.float32)


def _keys(squares: Array, rows: Array) -> Array:
    keys: Array = np.maximum(squares.view(np.int32), 0).astype(np.int64)
    keys <<= 32
    keys |= rows
    return keys


def slack_near(squares: Array, probes: Array) -> Array:
    """Two computed squared distances near these are in their true order if they differ by more than this.

    A product of m terms errs by at most m*eps/2 times the sum of their sizes, here (|q| + |x|)^2 <= (2|q| + |x - q|)^2.
    The squared norms err by as much again. The 16 more terms cover the rounding of the rows, and `tiny` underflow.
    """
    kind = np.finfo(probes.dtype)
    reach = 2 * np.sqrt(probes[:, -1:]) + np.sqrt(np.abs(squares))
    slack: Array = (probes.shape[1] + 16) * (2.1 * kind.eps * reach**2 + 4 * kind.tiny)
    return slack


def _doubtful(squares: Array, probes: Array, ranks: Sequence[int]) -> Array:
    """Which of the sorted squared distances rounding may have put on the wrong side of one of the ranks."""
    doubtful = np.zeros(squares.shape, bool)
    if ranks:
        edges = np.array([0, *ranks, squares.shape[1]])
        last_in, first_out = squares[:, edges[1:-1] - 1], squares[:, edges[1:-1]]
        slack, spans = slack_near(first_out, probes), np.diff(edges)
        doubtful[:, : ranks[-1]] = squares[:, : ranks[-1]] >= np.repeat(first_out - slack, spans[:-1], axis=1)
        doubtful[:, ranks[0] :] |= squares[:, ranks[0] :] <= np.repeat(last_in + slack, spans[1:], axis=1)
    return doubtful
