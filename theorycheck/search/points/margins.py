"""How near a fact comes to failing at one point. This only guides the search."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.derivatives import NoDerivative, expand_diff
from theorycheck.kernel.numerics.reals import Real, ball, is_known, signs_of
from theorycheck.search.points.estimates import Estimates
from theorycheck.syntax.claim import NEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import subtrees

_GOOD_BITS = 12
_WORST_RELATIVE_MISS = 2.0**40
_NO_VALUE_MISS = 100  # A hypothesis without a value is missed by more than any other.


@lru_cache(maxsize=1024)
def terms(tree: Expr) -> tuple[tuple[int, Expr], ...]:
    """The tree as a sum of terms with signs, its derivatives worked out."""

    def split(part: Expr, sign: int) -> Iterator[tuple[int, Expr]]:
        if part.op in ("add", "neg"):
            for arg in part.args:
                yield from split(arg, -sign if part.op == "neg" else sign)
        else:
            yield sign, part

    def expanded(part: Expr) -> Expr:
        if part.op == "diff":
            return expand_diff(part)
        return node(part.op, *map(expanded, part.args)) if part.args and part.op not in BINDERS else part

    try:
        return tuple(split(expanded(tree) if any(part.op == "diff" for part in subtrees(tree)) else tree, 1))
    except NoDerivative:
        return tuple(split(tree, 1))


class Level(IntEnum):
    """What a point shows of a fact, from the most promising for a witness to the least."""

    FALSE = 0  # The score is the relative margin, which is negative.
    UNDEFINED = 1
    TIE = 2  # The fact is strict, and its formula is zero as far as the precision shows.
    TRUE = 3  # The score is the margin relative to the terms that work against the fact.
    UNOPPOSED = 4  # No term works against the fact. The score is the margin.
    OUTSIDE = 5  # A hypothesis fails. The score says by how much.
    UNKNOWN = 6  # Nothing was learnt.


class Margin(NamedTuple):
    """Margins are ordered: the lower, the nearer to a witness. The score is an exact ball."""

    level: Level
    score: arb = arb(0)


UNKNOWN = Margin(Level.UNKNOWN)


def _balance(tree: Expr, values: Estimates) -> tuple[Real, arb, arb]:
    """The value, and the sizes of the positive and of the negative terms."""
    total: Real = fmpq()
    above = below = arb(0)
    for sign, term in terms(tree):
        value = values[term] if sign > 0 else -values[term]
        total += value
        if value > 0:
            above += value
        elif value < 0:
            below -= value
    return total, above, below


def margin_of(fact: Fact, values: Estimates) -> tuple[Margin, bool]:
    """How the fact fares at the point, and whether more precision could not tell more."""
    total, above, below = _balance(fact.expr, values)
    if not is_known(total):
        return UNKNOWN, False
    signs = signs_of(total)
    if signs not in (NEGATIVE, POSITIVE):
        return UNKNOWN if fact.signs & NULL else Margin(Level.TIE), signs == NULL
    size, opposed = abs(ball(total)), below if signs == POSITIVE else above
    is_sharp = size.rel_accuracy_bits() >= _GOOD_BITS
    if not signs & fact.signs:
        return Margin(Level.FALSE, (-size / (size + opposed)).mid()), True
    if opposed.is_zero():
        return Margin(Level.UNOPPOSED, size.mid()), is_sharp
    return Margin(Level.TRUE, (size.mid() / opposed.mid()).mid()), is_sharp


def has_gap(tree: Expr, values: Estimates) -> bool:
    """Whether the tree certainly has no value at the point."""
    return any(not is_known(values[term]) and values.is_undefined(term) for _, term in terms(tree))


def breach(hypotheses: tuple[Fact, ...], values: Estimates) -> tuple[arb | None, bool]:
    """By how much the point misses the hypotheses, if it seems to, and whether more precision could not tell more."""
    missed, is_clear = None, True
    for fact in hypotheses:
        value = values[fact.expr]
        signs = signs_of(value)
        if signs in (NEGATIVE, NULL, POSITIVE):
            if signs & fact.signs:
                continue
            _, above, below = _balance(fact.expr, values)
            amount = abs(ball(value)) if signs != NULL else arb(2) ** -ctx.prec
            amount = (amount / (above if signs == NEGATIVE else below).max(amount / _WORST_RELATIVE_MISS)).log1p()
        elif is_known(value) and fact.signs & NULL:
            continue
        else:
            amount, is_clear = arb(0 if is_known(value) else _NO_VALUE_MISS), False
        missed = (amount if missed is None else missed + amount).mid()
    return missed, is_clear
