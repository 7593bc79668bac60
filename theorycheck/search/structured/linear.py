"""Whether a comparison follows from others by adding them up, with each monomial as an unknown of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from theorycheck.kernel.algebra import UNIT, Monomial, Poly
from theorycheck.search.cones.simplex import nonnegative_weights
from theorycheck.search.cones.vectors import combined
from theorycheck.syntax.claim import ANY, NEGATIVE, NONZERO, NULL, POSITIVE
from theorycheck.syntax.expr import Expr

Signed = tuple[Poly, int]
_Column = dict[Monomial | None, fmpq]
_WORK = 40_000
_ONE = fmpq(1)
# The key of the row that adds up the weights of the strict facts.
_MARGIN: Monomial | None = None
_NUMBER: _Column = {(): _ONE, _MARGIN: _ONE}


class Combination(NamedTuple):
    """The positions of some facts that imply a goal. If the goal's formula is a sum of multiples of theirs and a
    number, `weights` has those multiples."""

    positions: list[int]
    weights: dict[int, fmpq] | None


def needed(goal: Signed, facts: Sequence[Signed], is_whole: Callable[[Poly], bool] | None = None) -> Combination | None:
    """Some facts that imply the goal. With `is_whole`, a positive integer counts as at least 1."""
    positions = _connected(goal[0], facts)
    strict = [poly for poly, signs in ((goal[0], ANY ^ goal[1]), *(facts[i] for i in positions)) if not signs & NULL]
    whole = frozenset(poly.expr for poly in strict if is_whole and is_whole(poly))
    if is_whole and not whole:
        return None
    key = _Problem(goal, [facts[position] for position in positions], whole)
    if (found := _solved(key)) is None:
        return None
    weights = found.weights and {positions[i]: weight for i, weight in found.weights.items()}
    return Combination([positions[i] for i in found.positions], weights)


def _connected(goal: Poly, facts: Sequence[Signed]) -> list[int]:
    """The facts that are tied to the goal through shared monomials. All of them are, if it is a number."""
    reach, pending = goal.terms.keys() - {()}, dict(enumerate(facts))
    while reach and (more := [i for i, (poly, _) in pending.items() if not reach.isdisjoint(poly.terms)]):
        reach.update(*(pending.pop(i)[0].terms for i in more))
        reach.discard(())
    return [i for i in range(len(facts)) if not reach or i not in pending]


class _Problem:
    """A goal, some facts, and those of their formulas that count as integers. Equal problems are solved once."""

    def __init__(self, goal: Signed, facts: Sequence[Signed], whole: frozenset[Expr]) -> None:
        self.goal, self.facts, self.whole = goal, facts, whole
        self.key = tuple((poly.expr, signs) for poly, signs in (goal, *facts)), whole

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Problem) and self.key == other.key


@lru_cache(maxsize=1 << 12)
def _solved(problem: _Problem) -> Combination | None:
    (poly, signs), facts, whole = problem.goal, problem.facts, problem.whole
    denied = ANY ^ signs
    used: set[int] = set()
    origins = [(position, sign) for position, fact in enumerate(facts) for sign in _directions(*fact)]
    columns = [_column(*facts[position], sign, whole) for position, sign in origins]
    multiples: dict[int, fmpq] | None = None
    for denial in (POSITIVE, NEGATIVE) if denied == NONZERO else (denied,):
        directions = _directions(poly, denial)
        own = [_column(poly, denial, sign, whole) for sign in directions]
        weights = nonnegative_weights([*columns, *own, _NUMBER], {_MARGIN: _ONE}, _WORK)
        if weights is None:
            return None
        used.update(origins[j][0] for j in weights if j < len(columns))
        scale = -sum(sign * weights.get(len(columns) + j, 0) for j, sign in enumerate(directions))
        if scale and not whole:
            multiples = combined(
                ({origins[j][0]: w / scale}, fmpq(origins[j][1])) for j, w in weights.items() if j < len(columns)
            )
    return Combination(sorted(used), multiples)


def _directions(poly: Poly, signs: int) -> tuple[int, ...]:
    """The factors that make the fact's formula nonnegative."""
    if signs in (NONZERO, ANY) or (not poly and signs & NULL):
        return ()
    return (1, -1) if signs == NULL else (1,) if signs & POSITIVE else (-1,)


def _column(poly: Poly, signs: int, direction: int, whole: frozenset[Expr]) -> _Column:
    form = poly if direction > 0 else -poly
    if signs & NULL:
        return dict(form.terms.items())
    if poly.expr in whole:
        return dict((form - UNIT).terms.items())
    return {**dict(form.terms.items()), _MARGIN: _ONE}
