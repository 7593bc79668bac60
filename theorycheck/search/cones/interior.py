"""A primal-dual interior-point method, in floating point, for Gram matrices that solve homogeneous equations.

It minimises s subject to A(X) = s*A(I) and a fixed trace. Then X = I, s = 1 is a start near the central path, and the
path ends at a solution of the greatest rank. Blocks of one size are stacked, so that each operation is one call.

Clarabel is no faster on these small programmes, takes longer to load than most of their proofs take, and with it the
means inequality in five variables is not proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
_MAX_STEPS = 40
_FINAL_GAP = 1e-12
_USEFUL_GAP = 1e-6
# By how much a target may be missed, and the cost from which it counts as out of reach.
_SHORTFALL, _ENDLESS = 1e-5, 1e5


class Solution(NamedTuple):
    """The blocks, and the gap at which the method stopped. An eigenvalue near the gap stands for zero."""

    blocks: list[Array]
    gap: float


class _Layout:
    """GramBlock-diagonal matrices as flat vectors, with the blocks in order of size."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.groups: list[tuple[slice, int]] = []
        start = 0
        for size in sorted(set(sizes)):
            self.groups.append((slice(start, start := start + sizes.count(size) * size**2), size))
        self.identity = np.concatenate([np.eye(size).ravel() for size in sizes])

    def stacks(self, flat: Array) -> list[Array]:
        return [flat[..., part].reshape(*flat.shape[:-1], -1, size, size) for part, size in self.groups]

    def map(self, function: Callable[..., Array], *flats: Array) -> Array:
        results = [function(*stacks) for stacks in zip(*map(self.stacks, flats), strict=True)]
        return np.concatenate([result.reshape(*result.shape[:-3], -1) for result in results], axis=-1)

    def reach(self, inverse_root: Array, direction: Array) -> float:
        """How far to go in a direction so as to stay well inside the cone."""
        pairs = zip(self.stacks(inverse_root), self.stacks(direction), strict=True)
        least = min(float(np.linalg.eigvalsh(root @ move @ root.swapaxes(-1, -2)).min()) for root, move in pairs)
        return 1.0 if least > -0.95 else -0.95 / least


def _symmetric_product(left: Array, middle: Array, right: Array) -> Array:
    product = left @ middle @ right
    return np.asarray((product + product.swapaxes(-1, -2)) / 2)


def _path(layout: _Layout, rows: Array, target: Array, x: Array, z: Array) -> Iterator[tuple[Array, Array]]:
    """Mehrotra's predictor and corrector, with the direction of Helmberg, Kojima and Monteiro. The cost is z."""
    for _ in range(_MAX_STEPS):
        roots = [layout.map(lambda stack: np.linalg.inv(np.linalg.cholesky(stack)), flat) for flat in (x, z)]
        inverse = layout.map(lambda root: root.swapaxes(-1, -2) @ root, roots[1])
        # A QR factorisation keeps the digits that forming the normal equations would lose near the end.
        scaled = layout.map(
            lambda a, b, c: np.linalg.cholesky(a).swapaxes(-1, -2) @ b @ c.swapaxes(-1, -2), x, rows, roots[1]
        )
        solver = np.linalg.inv(
            np.linalg.qr(scaled.T, mode="r") if x @ z < 1e-4 else np.linalg.cholesky(scaled @ scaled.T).T
        )
        aim = np.zeros_like(x)
        for is_corrector in (False, True):
            dz = -(solver @ (solver.T @ (target - rows @ aim))) @ rows
            dx = aim - x - layout.map(_symmetric_product, x, dz, inverse)
            new_x, new_z = x + layout.reach(roots[0], dx) * dx, z + layout.reach(roots[1], dz) * dz
            if not is_corrector:
                centre = max(float(new_x @ new_z / (x @ z)) ** 2, 0.02) * (x @ z) / layout.identity.sum()
                aim = centre * inverse - layout.map(_symmetric_product, dx, dz, inverse)
        x, z = new_x, new_z
        yield x, z


def greatest_solution(equations: Array, sizes: Sequence[int], keep_going: Callable[[], bool]) -> Solution | None:
    """Positive semidefinite blocks, not all zero, that the rows annul. The sizes come in rising order."""
    layout = _Layout([1, *sizes])
    lengths = np.linalg.norm(equations, axis=1, keepdims=True)
    equations = equations / np.where(lengths > 0, lengths, 1)
    values, vectors = np.linalg.eigh(equations @ equations.T)
    equations = (vectors[:, values > 1e-11] / np.sqrt(values[values > 1e-11])).T @ equations
    rows = np.vstack([np.column_stack([-equations @ layout.identity[1:], equations]), layout.identity])
    best, gap = layout.identity, 1.0
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        for x, z in _path(layout, rows, rows @ best, best, np.append(2.0, best[1:])):
            # The gap bounds how far s lies above its least value.
            if not keep_going() or x[0] > 2 * (x @ z) + 1e-9:
                return None
            if not np.abs(rows @ (x - layout.identity)).max() < 1e-7:
                break
            best, gap = x, float(x @ z / layout.identity.sum())
            least = min(np.linalg.eigvalsh(stack).min() for stack in layout.stacks(np.append(1, x[1:])))
            if gap < _FINAL_GAP or least > 1e3 * max(x[0], gap**0.5):
                break
    blocks = [block for stack in layout.stacks(best) for block in stack]
    return Solution(blocks[1:], gap) if gap <= _USEFUL_GAP else None


def cheapest_weights(columns: Array, target: Array, costs: Array, size: int) -> Array | None:
    """Nonnegative weights of least cost that leave of the target a positive semidefinite matrix.

    The matrix is the last size^2 entries of the target and of each column. The other entries must be met exactly.
    """
    layout = _Layout([1] * len(costs) + [size] * (size > 0))
    block = np.eye(size**2).reshape(size**2, size, size)
    block = np.vstack(
        [np.zeros((len(target) - size**2, size**2)), (block + block.swapaxes(1, 2)).reshape(size**2, size**2) / 2]
    )
    rows = np.column_stack([columns.T, block])
    values, vectors = np.linalg.eigh(rows @ rows.T)
    change = (vectors[:, values > 1e-11] / np.sqrt(values[values > 1e-11])).T
    best, least, cost = None, _SHORTFALL, np.append(costs, layout.identity[len(costs) :] / 10)
    nearest = (change @ target) @ (change @ rows)
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        for x, z in _path(layout, change @ rows, change @ target, 100 * layout.identity, cost):
            shortfall = np.abs(rows @ x - target).max()
            if (error := max(float(shortfall), float(x @ z / (cost @ x + 1)) / 1000)) < least:
                best, least = x[: len(costs)], error
            # Whatever meets the target costs at least the dual objective.
            if least < _SHORTFALL / 1000 or (cost - z) @ nearest > _ENDLESS:
                break
    return best
