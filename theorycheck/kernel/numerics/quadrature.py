"""Integrals and long sums, by Taylor models on pieces and asymptotic expansions at the ends.

The two differ only in their measure: length, or counting the integers. The piece with the largest error is split
until the total is accurate or the budget is spent; the result is rigorous either way.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from typing import TYPE_CHECKING

from flint import arb, fmpq, fmpq_poly, fmpz

from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, ball, settle, tolerance
from theorycheck.kernel.numerics.regularity import is_defined, is_smooth
from theorycheck.kernel.numerics.series import affordable_order, taylor_model
from theorycheck.kernel.numerics.tails import Tail
from theorycheck.syntax.claim import NONZERO
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.traversal import surface

if TYPE_CHECKING:
    from theorycheck.kernel.numerics.evaluators import Enclosures, Values

_FEW_TERMS = 16


@lru_cache(maxsize=1 << 12)
def moment(degree: int, width: fmpq, is_sum: bool) -> fmpq:
    """The integral or sum of (t - middle)^degree from one end of a piece to the other."""
    if degree % 2:
        return fmpq(0)
    half = width / 2
    return 2 * (fmpq_poly.bernoulli_poly(degree + 1)(half + 1) if is_sum else half ** (degree + 1)) / (degree + 1)


def _simplest(lo: fmpq, hi: fmpq) -> fmpq:
    """The rational in [lo, hi] with the least denominator, if that is short."""
    wholes: list[fmpz] = []
    while lo.ceil() > hi and len(wholes) < 40:
        wholes.append(whole := lo.floor())
        lo, hi = 1 / (hi - whole), 1 / (lo - whole)
    result = fmpq(lo.ceil()) if lo.ceil() <= hi else lo
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


def _tighter(a: arb, b: arb) -> arb:
    return a if not b.is_finite() or (a.is_finite() and a.rad() < b.rad()) else b


@dataclass(frozen=True)
class Summand:
    """A body in one variable, with the other variables at a point, to be summed or integrated."""

    body: Expr
    variable: Expr
    outer: Values
    is_sum: bool
    accuracy: int

    @property
    def others(self) -> Enclosures:
        """The other variables as intervals."""
        return self.outer.enclosures(self.body.free - self.variable.free)

    def along(self, side: Interval) -> Enclosures:
        """The enclosures as the variable runs over a side."""
        return self.others.moved({self.variable: side})

    def at(self, t: Real) -> Real:
        """The body at one value of the variable."""
        return self.outer.moved({self.variable.name: t}, self.accuracy)[self.body]

    def term_by_term(self, first: fmpq, last: fmpq) -> Real:
        """The sum over these integers."""
        result: Real = fmpq(0)
        for i in range(int(first.p), int(last.p) + 1):
            result = settle(result + self.at(fmpq(i)))
        return result

    def values(self, side: Interval) -> arb:
        """A ball around the body's values; finite only if it has one at every point of the side."""
        values = self.along(side)
        return values[self.body].ball() if is_defined(self.body, values) else NAN

    def over(self, whole: Interval) -> arb:
        """The sum or integral over an interval with rational or infinite ends. Those of an integral are open."""
        order = affordable_order(self.body, self.variable.name, 2 * (3 + self.accuracy // 5))
        budget = 100 + 12 * self.accuracy if order > 2 else self.accuracy // 4
        pieces: list[tuple[float, int, Interval, arb]] = []
        fresh: Sequence[Interval] = [whole]
        serial, finished, best = count(), arb(0), NAN
        for step in range(budget + 1):
            for side in fresh:
                part = self._piece(side, order)
                if self._is_few(side):
                    finished += part
                else:
                    heappush(pieces, (_urgency(part), next(serial), side, part))
            if not (pieces and finished.is_finite()):
                return _tighter(best, finished)
            worst = pieces[0][2]
            if step < 32 or step % 8 == 0 or step == budget or worst.lo is None or worst.hi is None:
                parts = [piece[3] for piece in pieces]
                rest = sum(parts, arb(0))
                best = _tighter(best, finished + rest)
                rounding = finished.rad() + sum(map(abs, parts), arb(0)) * 256 * tolerance()
                if rest.rad() < abs(finished + rest) * arb(2) ** -self.accuracy + rounding:
                    break
            *_, side, part = heappop(pieces)
            if not (fresh := self._split(side, part)):
                finished += part
        return best

    def _is_few(self, side: Interval) -> bool:
        return self.is_sum and side.lo is not None and side.hi is not None and side.hi - side.lo < _FEW_TERMS

    def _split(self, side: Interval, part: arb) -> Sequence[Interval]:
        """Two smaller pieces, or none if that is not worth it. Probes a piece without a bound for `Undefined`."""
        middle, lo, hi = side.middle(), side.lo, side.hi
        if middle is None or (not part.is_finite() and middle.height_bits() > 3 * self.accuracy + 100):
            return ()
        if (lo is None or hi is None) and any(tree.op in ("sin", "cos") for tree in surface(self.body)):
            end = hi if lo is None else lo  # Each period needs its own piece, so go out slowly.
            middle = 2 * end if isinstance(end, fmpq) and 0 < 2 * end * middle < middle * middle else middle
        if self.is_sum:
            middle = fmpq(middle.floor())
        elif isinstance(lo, fmpq) and isinstance(hi, fmpq):
            if 8 * (hi - lo) < 1 and side.lo_open != side.hi_open:
                middle = lo + (hi - lo) ** 2 if side.lo_open else hi - (hi - lo) ** 2
            if not part.is_finite():
                self._probe(lo, hi)
        if not part.is_finite():
            self.at(middle)
        return Interval(lo, middle, side.lo_open), Interval(middle + int(self.is_sum), hi, False, side.hi_open)

    def _piece(self, side: Interval, order: int) -> arb:
        lo, hi, result = side.lo, side.hi, NAN
        if isinstance(lo, fmpq) and isinstance(hi, fmpq):
            if self._is_few(side):
                return ball(self.term_by_term(lo, hi))
            model = taylor_model(self.body, self.variable.name, self.outer, lo, hi, order)
            if model:  # The order is even, so the last power keeps its sign.
                result = sum((model[k] * moment(k, hi - lo, self.is_sum) for k in range(0, order + 1, 2)), arb(0))
            if not model or result.rel_accuracy_bits() < 4:
                result = _tighter(result, self.values(side) * moment(0, hi - lo, self.is_sum))
            if model or side.lo_open == side.hi_open:
                return result
        direction = 1 if hi is None or (lo is not None and side.hi_open) else -1
        tail = Tail(self.variable, side, direction, self.others, self.is_sum)
        return _tighter(_tighter(result, tail.by_comparison(self.body)), tail.by_oscillation(self.body))

    def _probe(self, lo: fmpq, hi: fmpq) -> None:
        """Raise `Undefined` if the simplest point inside has no value, or a continuous divisor changes sign."""
        self.at(_simplest(lo + (hi - lo) / 16, hi - (hi - lo) / 16))
        values = self.along(Interval(lo, hi))
        for tree in surface(self.body):
            for fact in FUNCTIONS[tree.op].necessary(*tree.args) if tree.op in FUNCTIONS else ():
                if fact.signs == NONZERO and is_smooth(fact.expr, self.variable.name, values):
                    divisor = replace(self, body=fact.expr)
                    if divisor.at(lo) * divisor.at(hi) < 0:
                        raise Undefined(f"{tree} has a pole inside the range of the integral")


def _urgency(part: arb) -> float:
    """Least for the largest error."""
    if not part.is_finite():
        return -float("inf")
    mantissa, exponent = part.rad().man_exp()
    return -float(max(-(2**60), min(2**60, int(exponent) + mantissa.bit_length()))) if mantissa else float("inf")
