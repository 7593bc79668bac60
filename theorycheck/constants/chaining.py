"""Digits for a constant whose claim has other constants' rounded digits written in.

Digits that are safe one at a time need not be safe together: 0.38 and 5.2 stand for two values whose product is 2.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import ctx

from theorycheck.constants.decimals import ROUGH_DIGITS, is_beyond, rounded, value_of
from theorycheck.constants.question import Question
from theorycheck.kernel.numerics.reals import ball
from theorycheck.kernel.precision import PRECISION
from theorycheck.syntax.expr import ZERO, Expr, call, number
from theorycheck.syntax.parser import parse_expr

_MAX_DOUBLINGS = 24


def nearest_safe(question: Question, value: Expr, digits: int, holds: Callable[[Expr], bool]) -> str | None:
    """The nearest number of that many digits, from the value on to its safe side, of which `holds` is true."""
    side = question.side
    if question.is_whole:
        return _first(lambda steps: str((value + side * steps).rational), holds)
    start = parse_expr(rounded(value, side, digits))
    unit = number(10) ** number(_exponent(start) + 1 - digits)

    def shrunk(steps: int) -> Expr:
        return start / (1 + steps * unit / call("abs", start))

    def shifted(steps: int) -> Expr:
        return start + side * steps * unit

    def decimal(move: Callable[[int], Expr], steps: int) -> str:
        return rounded(move(steps), side, digits)

    # A rate of 0 is safe and useless, so a value on its way to 0 keeps its sign if it can.
    moves = (shrunk, shifted) if is_beyond(ZERO, start, side) else (shifted,)
    return next(filter(None, (_first(partial(decimal, move), holds) for move in moves)), None)


def _exponent(value: Expr) -> int:
    """The place of the leading digit."""
    with ctx.workprec(PRECISION):
        size = abs(ball(value_of(value, ROUGH_DIGITS)))
        return int(size.log_base(10).lower().floor().fmpz()) if size > 0 else 0


def _first(decimal: Callable[[int], str], holds: Callable[[Expr], bool]) -> str | None:
    """The decimal of the fewest steps that holds, found by doubling them and then halving the gap."""
    too_few = -1
    for enough in (0, *(2**power for power in range(_MAX_DOUBLINGS))):
        if holds(parse_expr(decimal(enough))):
            break
        too_few = enough
    else:
        return None
    while enough - too_few > 1:
        middle = (enough + too_few) // 2
        if holds(parse_expr(decimal(middle))):
            enough = middle
        else:
            too_few = middle
    return decimal(enough)
