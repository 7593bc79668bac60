"""Quick values at one point, and how near a fact comes to failing there. They only guide the search."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.derivatives import NoDerivative, expand_diff
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, ball, is_known, settle, signs_of
from theorycheck.search.samples import rough_value
from theorycheck.syntax.claim import NEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, infinity, node
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import outer_subtrees, subtrees

ROUGH = 16  # At this accuracy in bits, sums and integrals are guessed.
_SHORT = 12
_ENCLOSURE = 15  # The price of an enclosure, in guesses.
_SERIES_LIMIT = 50  # With larger or smaller variables, enclosing a series or finding a divergence can take seconds.
_EXACT_BITS = 2048
_EXACT = ("div", "floor", "ceil", "abs", "min", "max", "sqrt", "kl")
# The price of a function, in arithmetic operations, and the size of argument beyond which it is too slow to try.
_SLOW = {
    **dict.fromkeys(("binom_cdf", "poisson_cdf", "chi2_cdf"), (60, 1e7)),
    **dict.fromkeys(("besseli", "besselk", "ncx2_pdf"), (40, 1e12)),
    **dict.fromkeys(("zeta", "polygamma"), (20, 1e30)),
    "ncx2_cdf": (600, 1e5),
    "Sum": (100, 1e12),
    "Integral": (200, 1e12),
    "diff": (200, 1e12),
}


class Quick(Values):
    """Values that stay exact only while that is cheap, and are not finite where they are undefined or slow."""

    point: dict[str, Real]
    surcharge = 0  # For the sums and integrals that were enclosed, not guessed.

    def __missing__(self, tree: Expr) -> Real:
        result = self[tree] = tree.rational if tree.rational is not None else self._quick(tree)
        return result

    def _quick(self, tree: Expr) -> Real:
        op, args = tree.op, tree.args
        if op == "mul":
            return self[args[0]] * self[args[1]]
        if op == "add":
            return sum(map(self.__getitem__, args[1:]), self[args[0]])
        if op == "neg":
            return -self[args[0]]
        if op in BINDERS:
            return self._binder(tree)
        if op not in FUNCTIONS:
            return self._compute(tree)
        if op in _SLOW and self._is_too_large(tree):
            return NAN
        values = [self[arg] for arg in args]
        if op in _EXACT:
            return settle(FUNCTIONS[op].at(*values), _EXACT_BITS)
        if op == "pow" and isinstance(values[1], fmpq) and values[1].height_bits() < 5:
            return FUNCTIONS[op].at(*values)
        return FUNCTIONS[op].value(*map(ball, values))

    def _is_too_large(self, tree: Expr, limit: float = 0) -> bool:
        limit = limit or _SLOW[tree.op][1]
        if tree.op not in BINDERS:
            return not all(abs(ball(self[arg])) < limit for arg in tree.args)
        sizes = (abs(ball(self.point[name])) for name in tree.free)
        return not all(size.is_zero() or 1 / limit < size < limit for size in sizes)

    def _binder(self, tree: Expr) -> Real:
        if self._is_too_large(tree):
            return NAN
        if not tree.free:
            return _constant(tree, self.accuracy)
        is_short = tree.op == "Sum" and abs(ball(self[tree.args[3]] - self[tree.args[2]])) < _SHORT
        if not is_short and self.accuracy <= ROUGH:
            return rough_value(tree, {name: ball(self.point[name]) for name in tree.free})
        if self._is_too_large(tree, _SERIES_LIMIT if tree.op == "Sum" and infinity(tree.args[3]) else 0):
            return NAN
        self.surcharge += 0 if is_short else _ENCLOSURE * price(tree)
        try:
            return self._compute(tree)
        except Undefined:
            return NAN

    def is_undefined(self, tree: Expr) -> bool:
        """Whether the tree, whose quick value is not finite, certainly has no value."""
        first = next((part for part in outer_subtrees(tree) if not is_known(self[part])), tree)
        if first.op in _SLOW and self._is_too_large(first, _SERIES_LIMIT if first.op in BINDERS else 0):
            return False
        self.surcharge += _ENCLOSURE * price(first) if first.op in BINDERS else 0
        try:
            Values(self.point, self.accuracy)[first] if first.op in BINDERS else self._compute(first)
        except Undefined:
            return True
        return False


@lru_cache(maxsize=256)
def _constant(tree: Expr, accuracy: int) -> Real:
    try:
        return Values({}, accuracy)[tree]
    except Undefined:
        return NAN


def is_slow(tree: Expr) -> bool:
    """Whether a value at high precision can take seconds."""
    return any(part.op in _SLOW and _SLOW[part.op][0] > 50 for part in subtrees(tree))


@lru_cache(maxsize=1024)
def price(tree: Expr) -> int:
    """Roughly the time that one value takes, in arithmetic operations."""
    parts = [part for part in outer_subtrees(tree) if part.free]
    bodies = sum(price(part.args[0]) * 50 for part in parts if part.op in BINDERS)
    return 1 + bodies + sum(_SLOW[part.op][0] if part.op in _SLOW else 1 for part in parts)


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
    BLIND = 6  # Nothing was learnt.


class Reading(NamedTuple):
    """Readings are ordered: the lower, the nearer to a witness. The score is an exact ball."""

    level: Level
    score: arb = arb(0)


BLIND = Reading(Level.BLIND)
_GOOD_BITS = 12


def _balance(tree: Expr, values: Quick) -> tuple[Real, arb, arb]:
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


def read(fact: Fact, values: Quick) -> tuple[Reading, bool]:
    """How the fact fares at the point, and whether more precision could not tell more."""
    total, above, below = _balance(fact.expr, values)
    if not is_known(total):
        return BLIND, False
    signs = signs_of(total)
    if signs not in (NEGATIVE, POSITIVE):
        return BLIND if fact.signs & NULL else Reading(Level.TIE), signs == NULL
    size, opposed = abs(ball(total)), below if signs == POSITIVE else above
    is_sharp = size.rel_accuracy_bits() >= _GOOD_BITS
    if not signs & fact.signs:
        return Reading(Level.FALSE, (-size / (size + opposed)).mid()), True
    if opposed.is_zero():
        return Reading(Level.UNOPPOSED, size.mid()), is_sharp
    return Reading(Level.TRUE, (size.mid() / opposed.mid()).mid()), is_sharp


def has_gap(tree: Expr, values: Quick) -> bool:
    """Whether the tree certainly has no value at the point."""
    return any(not is_known(values[term]) and values.is_undefined(term) for _, term in terms(tree))


def breach(hypotheses: tuple[Fact, ...], values: Quick) -> tuple[arb | None, bool]:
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
            amount = (amount / (above if signs == NEGATIVE else below).max(amount * 2.0**-40)).log1p()
        elif is_known(value) and fact.signs & NULL:
            continue
        else:
            amount, is_clear = arb(0 if is_known(value) else 100), False
        missed = (amount if missed is None else missed + amount).mid()
    return missed, is_clear
