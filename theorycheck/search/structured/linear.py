"""Whether a comparison follows from others by adding them up, with each monomial as an unknown of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import fmpq

from theorycheck.kernel.algebra import UNIT, Monomial, Poly
from theorycheck.search.cones.simplex import nonnegative_weights
from theorycheck.syntax.claim import ANY, NEGATIVE, NONZERO, NULL, POSITIVE

Signed = tuple[Poly, int]
_Column = dict[Monomial | None, fmpq]
_WORK = 40_000
_ONE = fmpq(1)
# The key of the row that adds up the weights of the strict facts.
_MARGIN: Monomial | None = None


def needed(goal: Signed, facts: Sequence[Signed], is_whole: Callable[[Poly], bool] | None = None) -> set[int] | None:
    """The positions of some facts that imply the goal. With `is_whole`, a positive integer counts as at least 1."""
    poly, signs = goal
    denied = ANY ^ signs
    used: set[int] = set()
    columns = [(position, column) for position, fact in enumerate(facts) for column in _columns(*fact, is_whole)]
    for denial in (POSITIVE, NEGATIVE) if denied == NONZERO else (denied,):
        own: list[_Column] = [*_columns(poly, denial, is_whole), {(): _ONE, _MARGIN: _ONE}]
        weights = nonnegative_weights([column for _, column in columns] + own, {_MARGIN: _ONE}, _WORK)
        if weights is None:
            return None
        used.update(columns[j][0] for j in weights if j < len(columns))
    return used


def _columns(poly: Poly, signs: int, is_whole: Callable[[Poly], bool] | None) -> list[_Column]:
    """The nonnegative forms that a fact gives."""
    if signs in (NONZERO, ANY):
        return []
    if signs == NULL:
        return [dict(form.terms.items()) for form in (poly, -poly) if form]
    form = poly if signs & POSITIVE else -poly
    if signs & NULL:
        return [dict(form.terms.items())] if form else []
    if is_whole and is_whole(form):
        return [dict((form - UNIT).terms.items())]
    return [{**dict(form.terms.items()), _MARGIN: _ONE}]
