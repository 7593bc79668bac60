"""The semidefinite programmes of one system, from the smallest up."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache

from theorycheck.search.cones.gram_blocks import GramBlock, Truncation, shapes, size_of
from theorycheck.search.cones.system import ConeTerm, System
from theorycheck.search.cones.vectors import Powers

_MAX_FAMILIES = 3
# Pruning seldom shrinks a programme by more than this factor.
_PRUNING = 3


class Programmes:
    """Each programme is set up once, and one that failed is not solved again."""

    def __init__(self, system: System) -> None:
        self.system = system
        self._failed: set[Hashable] = set()
        self._families: dict[tuple[int, Powers], tuple[Truncation, list[list[GramBlock]]]] = {}
        self._pruned: dict[tuple[int, Powers, int], list[GramBlock]] = {}

    def _within(self, extra: int, size: int) -> Iterator[tuple[Truncation, list[GramBlock]]]:
        for top, caps in shapes(self.system, extra):
            if (top, caps) not in self._families:
                truncation = Truncation(self.system, top, caps)
                self._families[top, caps] = truncation, truncation.families()[:_MAX_FAMILIES]
            truncation, families = self._families[top, caps]
            for index, family in enumerate(families):
                if size_of(family) > _PRUNING * size:
                    # With tight caps and the lowest grade, everything later is larger still.
                    if min(caps) < top and not index:
                        return
                    break
                if (top, caps, index) not in self._pruned:
                    self._pruned[top, caps, index] = truncation.pruned(family)
                if 0 < size_of(self._pruned[top, caps, index]) <= size:
                    yield truncation, self._pruned[top, caps, index]

    def solve(self, extra: int, size: int, keep_going: Callable[[], bool]) -> list[ConeTerm] | None:
        """Nonnegative terms that add up to zero, with at most so many extra degrees and unknown Gram entries."""
        for truncation, blocks in self._within(extra, size):
            key = len(truncation.multiples), frozenset((*b.vector, *(p for e in b.basis for p in e)) for b in blocks)
            if key not in self._failed:
                # numpy is loaded only now, as simple proofs do without it.
                from theorycheck.search.cones.squares import find_squares

                if (terms := find_squares(truncation, blocks, keep_going)) or not keep_going():
                    return terms
                self._failed.add(key)
        return None


programmes_of = lru_cache(maxsize=64)(Programmes)
