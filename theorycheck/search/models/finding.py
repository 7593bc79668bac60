"""Models of one shape after another, until the kernel confirms one. Work is counted, so that every run is the same."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import Generic, TypeVar

from flint import ctx

from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import Verdict, refute, satisfies
from theorycheck.search.models.breeding import generations
from theorycheck.search.models.rounding import exact, rounded, simplest
from theorycheck.search.models.shapes import Shape
from theorycheck.search.models.sketches import sketched
from theorycheck.search.models.systems import System
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import Sort, unknown_name
from theorycheck.syntax.traversal import applications

Point = dict[str, Expr]
Found = TypeVar("Found")

# For each effort: its work, in about a microsecond each, and the generations that one shape may have.
_ROUNDS = ((8_000, 3), (50_000, 15), (200_000, 40), (600_000, 100), (1_500_000, 300))
EFFORTS = range(len(_ROUNDS))
_EXAMPLE_EFFORTS = range(3)
_SHAPE_WORK, _SKETCH_FACTOR, _GENERATION_WORK, _ALARM_WORK = 1000, 12, 400, 5000
_SHRINKING_GENERATIONS, _MAX_SHRINKINGS = 8, 12


class ModelSearch:
    """The search for a finite model of a claim's hypotheses, and for one in which the claim fails."""

    def __init__(self, claim: Claim, keep_going: Callable[[], bool]) -> None:
        self.claim = claim
        self._failures = _Hunt(claim, keep_going, partial(refute, claim), None)
        self._examples = _Hunt(claim, keep_going, self._confirmed, _only_in_properties(claim))
        self._example: Point | None = None
        self._example_efforts = iter(_EXAMPLE_EFFORTS)

    def refutation(self, effort: int) -> Verdict | None:
        """The kernel's verdict `refuted` or `undefined`, if this round finds a witness. Each round tries new models."""
        return self._failures.run(effort)

    def example(self) -> Point | None:
        """A point that the kernel confirms to meet the hypotheses. Asking again costs nothing."""
        if self._example is None:
            found = map(self._examples.run, self._example_efforts)
            self._example = next((point for point in found if point is not None), None)
        return self._example

    def _confirmed(self, point: Point) -> Point | None:
        return point if satisfies(self.claim, point) else None


def _only_in_properties(claim: Claim) -> frozenset[str]:
    """The random names that an example may draw from their laws."""
    plain = [relation.condition for relation in claim.given]
    plain += [tree for tree in claim.conditions if claim.sorts.of(tree) is not Sort.PROPERTY]
    names = {name for tree in plain for name in (*tree.free, *(unknown_name(part.op) for part in applications(tree)))}
    return claim.sorts.random - names


class _Hunt(Generic[Found]):
    """The search for an example, which may leave some names `unlisted`, or if that is None for a witness."""

    def __init__(
        self,
        claim: Claim,
        keep_going: Callable[[], bool],
        confirm: Callable[[Point], Found | None],
        unlisted: frozenset[str] | None,
    ) -> None:
        self.claim, self.keep_going, self.confirm, self.unlisted = claim, keep_going, confirm, unlisted
        self.is_refuting = unlisted is None
        self.work = 0
        self._trials = count(0 if self.is_refuting else 1)

    def run(self, effort: int) -> Found | None:
        allowance, depth = _ROUNDS[effort]
        limit = self.work + allowance
        with ctx.workprec(PRECISION):
            while self.work < limit and self.keep_going():
                shape = Shape(next(self._trials))
                if (found := self._attempt(shape, depth, limit + allowance)) is not None:
                    return self._shrunk(shape, found) if self.is_refuting else found
        return None

    def _shrunk(self, shape: Shape, found: Found) -> Found:
        pending = shape.smaller()
        for _ in range(_MAX_SHRINKINGS):
            if (smaller := next(pending, None)) is None or not self.keep_going():
                break
            if (better := self._attempt(smaller, _SHRINKING_GENERATIONS, self.work + _ROUNDS[1][0])) is not None:
                found, pending = better, smaller.smaller()
        return found

    def _attempt(self, shape: Shape, depth: int, limit: int) -> Found | None:
        self.work += _SHAPE_WORK
        with suppress(Rejected, RecursionError):
            unlisted = shape.variant("drawn", (self.unlisted, None)) if self.unlisted else None
            system = System(sketched(self.claim, shape, unlisted or frozenset()), self.is_refuting)
            self.work += _SKETCH_FACTOR * system.program.price
            for wanted in islice(generations(system, shape.trial), 0 if system.is_hopeless else depth):
                self.work += _GENERATION_WORK + system.program.price
                if wanted.shape[1]:
                    column = simplest(system, wanted)
                    if column is None:
                        return None
                    self.work += _ALARM_WORK
                    free = zip(system.inputs, map(exact, rounded(system, column)), strict=True)
                    return self.confirm(system.point(dict(free)))
                if self.work > limit or not self.keep_going():
                    break
        return None
