"""The k nearest rows, in any order, for the few test points of one trial. Little is built, since it is used once.

The rows are sorted along one coordinate, and a block of test points meets only the slab of rows that it can reach.
As in `neighbours`, single precision only screens, and equal distances go to the earlier row.
"""

from collections.abc import Iterator

import numpy as np

from theorycheck.knn.grids import Array
from theorycheck.knn.neighbours import Neighbours, probes_of, slack_near, slices

_SAMPLE = 31
_CACHED = 1 << 18  # Squared distances in one block, if that leaves it enough test points.
_CELLS = 1 << 23  # The same, at most.
_SORTED_UP_TO = 8  # In more dimensions a slab holds nearly every row.
_LEAST_SORTED = 2048
_LARGEST_UNTILED = 20_000  # Beyond this a block leaves the cache, which the tiles of `neighbours` do not.
_SLAB_BLOCK = 32
_SPARE = 1.1
_GROUPS_PER_NEIGHBOUR, _LEAST_GROUPS = 12, 128


def nearest_rows(train: Array, test: Array, k: int) -> Array:
    """For each test point, a row with the numbers of its k nearest training points."""
    n, d = train.shape
    if k == n:
        return np.broadcast_to(np.arange(n), (len(test), n))
    if d == 1 and (found := _on_line(train[:, 0], test[:, 0], k)) is not None:
        return found
    if d > _SORTED_UP_TO and n > max(_LARGEST_UNTILED, 100 * k):
        tiled = Neighbours(train)
        return np.vstack([next(tiled.nearest(part, [n], [k])) for part in np.array_split(test, -(-len(test) // 256))])
    search, found = _Search(train, test, k), np.empty((len(test), k), np.intp)
    for chosen, rows in search.in_slabs() if search.is_sorted else search.in_blocks():
        found[chosen] = rows
    return found


def _on_line(train: Array, test: Array, k: int) -> Array | None:
    """On a line the neighbours are k in a row. None if a distance is tied."""
    order = np.argsort(train)
    ordered = train[order]
    middles = np.append(ordered[:-k] / 2 + ordered[k:] / 2, np.inf)
    starts = np.searchsorted(middles, test)
    if (ordered[1:] == ordered[:-1]).any() or (middles[starts] == test).any():
        return None
    found: Array = np.lib.stride_tricks.sliding_window_view(order, k)[starts]
    return found


class _Search:
    """The points, centred and scaled. A probe times a column is a squared distance."""

    def __init__(self, train: Array, test: Array, k: int) -> None:
        self.train, self.test, self.k = train, test, k
        n, d = train.shape
        sample = np.sort(train[:: max(1, n // _SAMPLE)], axis=0)
        self.centre, self.axis = sample[len(sample) // 2], int(np.argmax(sample[-1] - sample[0]))
        size = max(train.max(), -train.min(), test.max(), -test.min())
        self.scale = 2.0 ** -max(int(np.frexp(size)[1]), -1000)
        self.is_sorted = d <= _SORTED_UP_TO and n >= _LEAST_SORTED
        self.order = np.argsort(train[:, self.axis]) if self.is_sorted else np.arange(n)
        self.columns = self._lifted(train.take(self.order, axis=0) if self.is_sorted else train).T
        self.probes = probes_of(self._lifted(test))

    def in_blocks(self) -> Iterator[tuple[Array, Array]]:
        """Some test points and their neighbours, from all the rows. Wide rows multiply faster in large blocks."""
        n, d = self.train.shape
        step = max(1, min(max(_CACHED // n, 32, 128 * (d // 40)), _CELLS // n))
        for start in range(0, len(self.test), step):
            chosen = np.arange(start, min(start + step, len(self.test)))
            yield chosen, self._chosen(chosen, *self._screened(chosen, 0, n)[:-1])

    def in_slabs(self) -> Iterator[tuple[Array, Array]]:
        """The same from a slab as wide as the last block needed. A point that reaches beyond it is done again."""
        n = len(self.train)
        heights, levels = self.train[self.order, self.axis], self.test[:, self.axis]
        step, margin = max(1, min(max(_SLAB_BLOCK, _CACHED // n), _CELLS // n)), 0.0
        for chosen in np.split(np.argsort(levels), range(step, len(levels), step)):
            first, last = np.searchsorted(heights, [levels[chosen[0]] - margin, levels[chosen[-1]] + margin])
            first, last = max(first - self.k, 0), min(last + self.k, n)
            *screened, radii = self._screened(chosen, first, last)
            yield chosen, self._chosen(chosen, *screened)
            lows, highs = (
                np.searchsorted(heights, levels[chosen] - radii),
                np.searchsorted(heights, levels[chosen] + radii, "right"),
            )
            if len(again := chosen[(lows < first) | (highs > last)]):
                yield again, self._chosen(again, *self._screened(again, lows.min(), highs.max())[:-1])
            margin = _SPARE * radii.max() if margin else np.median(radii)

    def _lifted(self, points: Array) -> Array:
        """Rows (x, |x|^2, 1). Narrow ones are stored by columns, along which numpy then runs."""
        count, d = points.shape
        rows = np.empty((count, d + 2), np.float32, "F" if d <= _SORTED_UP_TO else "C")
        for part in slices(count, 16 * d):
            gaps = np.subtract(points[part], self.centre, order="F" if d <= _SORTED_UP_TO else "C")
            np.multiply(gaps, self.scale, out=rows[part, :-2])
        rows[:, -2], rows[:, -1] = np.einsum("ij,ij->i", rows[:, :-2], rows[:, :-2]), 1
        return rows

    def _screened(self, chosen: Array, first: int, last: int) -> tuple[Array, Array, Array, Array]:
        """The rows that may be nearest, how many each point has, which of them surely are, and each point's radius."""
        probes, k, width = self.probes[chosen], self.k, last - first
        squares = probes @ self.columns[:, first:last]
        # The least of each group of columns is a distance too, so the k-th of those is no less than the k-th of all.
        size = max(1, width // max(_GROUPS_PER_NEIGHBOUR * k, _LEAST_GROUPS)) if k > 1 else 1
        least = squares[:, : width - width % size].reshape(len(chosen), size, -1).min(axis=1) if size > 1 else squares
        edges = _kth(least, k)
        places = np.flatnonzero(squares <= edges + slack_near(edges, probes))
        starts = width * np.arange(len(chosen) + 1)
        counts = np.diff(np.searchsorted(places, starts))
        values = squares.take(places)
        if size > 1:
            padded = np.full((len(chosen), counts.max()), np.inf, np.float32)
            padded[np.arange(padded.shape[1]) < counts[:, None]] = values
            edges = _kth(padded, k)
        slack = slack_near(edges, probes)
        places -= np.repeat(starts[:-1] - first, counts)
        is_sure = values < np.repeat(edges - slack, counts)
        return self.order[places], counts, is_sure, np.sqrt(np.abs(edges + slack), dtype=float)[:, 0] / self.scale

    def _chosen(self, chosen: Array, rows: Array, counts: Array, is_sure: Array) -> Array:
        """Where too many rows are left, the farthest of the doubtful ones go, by their distances in doubles."""
        if len(rows) > len(chosen) * self.k:
            doubtful = np.flatnonzero(~is_sure)
            owners = np.searchsorted(np.cumsum(counts), doubtful, side="right")
            is_crowded = counts[owners] > self.k
            doubtful, owners = doubtful[is_crowded], owners[is_crowded]
            squares = np.empty(len(doubtful))
            for part in slices(len(doubtful), self.train.shape[1]):
                gaps = (self.train[rows[doubtful[part]]] - self.test[chosen[owners[part]]]) * self.scale
                squares[part] = np.einsum("ij,ij->i", gaps, gaps)
            ranked = doubtful[np.lexsort((rows[doubtful], squares, owners))]
            from_last = np.searchsorted(owners, owners, side="right") - np.arange(len(owners))
            rows = np.delete(rows, ranked[from_last <= counts[owners] - self.k])
        return rows.reshape(len(chosen), self.k)


def _kth(squares: Array, k: int) -> Array:
    """A column with the k-th least of each row."""
    return squares.min(axis=1, keepdims=True) if k == 1 else np.partition(squares, k - 1, axis=1)[:, k - 1 : k]
