"""Whether a comparison follows from others by adding them up, with each monomial as an unknown of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq

from theorycheck.kernel.algebra import UNIT, Monomial, Poly
from theorycheck.search.cones.simplex import nonnegative_weights
from theorycheck.search.cones.vectors import combined
from theorycheck.syntax.claim import ANY, NEGATIVE, NONZERO, NULL, POSITIVE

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
    poly, signs = goal
    denied = ANY ^ signs
    used: set[int] = set()
    origins = [(position, sign) for position, fact in enumerate(facts) for sign in _directions(*fact)]
    columns = [_column(*facts[position], sign, is_whole) for position, sign in origins]
    multiples: dict[int, fmpq] | None = None
    for denial in (POSITIVE, NEGATIVE) if denied == NONZERO else (denied,):
        directions = _directions(poly, denial)
        own = [_column(poly, denial, sign, is_whole) for sign in directions]
        weights = nonnegative_weights([*columns, *own, _NUMBER], {_MARGIN: _ONE}, _WORK)
        if weights is None:
            return None
        used.update(origins[j][0] for j in weights if j < len(columns))
        scale = -sum(sign * weights.get(len(columns) + j, 0) for j, sign in enumerate(directions))
        if scale and is_whole is None:
            multiples = combined(({origins[j][0]: w / scale}, fmpq(origins[j][1])) for j, w in weights.items() if j < len(columns))
    return Combination(sorted(used), multiples)


def _directions(poly: Poly, signs: int) -> tuple[int, ...]:
    """The factors that make the fact's formula nonnegative."""
    if signs in (NONZERO, ANY) or (not poly and signs & NULL):
        return ()
    return (1, -1) if signs == NULL else (1,) if signs & POSITIVE else (-1,)


def _column(poly: Poly, signs: int, direction: int, is_whole: Callable[[Poly], bool] | None) -> _Column:
    form = poly if direction > 0 else -poly
    if signs & NULL:
        return dict(form.terms.items())
    if is_whole and is_whole(form):
        return dict((form - UNIT).terms.items())
    return {**dict(form.terms.items()), _MARGIN: _ONE}
