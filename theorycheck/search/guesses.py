"""Quick values of sums and integrals, with a guessed error. They are far cheaper than enclosures, and only guide."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import cosh, exp, pi, sinh
from operator import mul

from flint import arb

from theorycheck.kernel.numerics.reals import NAN
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.operators import Trait, having
from theorycheck.syntax.traversal import subtrees

Column = list[arb]
Body = Callable[[Column], Column]  # The term or the integrand at each of some places.

_HEAD, _FOOT = 40, 12
_LEVELS = 4
_REACH = 3.25
# The relative change between two levels at which an integral is accepted: before the last level, and at it.
_USUAL_TOLERANCES = (2e-3, 0.1)
# Too few places on many waves give noise, in which two levels agree roughly by chance.
_WAVE_TOLERANCES = (1e-5, 1e-5)


@lru_cache(maxsize=2 * _LEVELS)
def _nodes(level: int, is_finite: bool) -> tuple[Column, Column]:
    """The places and weights that a level adds to the doubly exponential rule on (0, 1) or (0, oo)."""
    step = 0.5 / 2**level
    count = int((_REACH + (not is_finite) / 4) / step)
    steps = [k * step for k in range(-count, count + 1) if k % 2 or not level]
    sizes = [exp(pi / (1 if is_finite else 2) * sinh(u)) for u in steps]
    if not is_finite:
        return [*map(arb, sizes)], [arb(pi / 2 * cosh(u) * x) for u, x in zip(steps, sizes, strict=True)]
    weights = [arb(pi * cosh(u) * x / (1 + x) ** 2) for u, x in zip(steps, sizes, strict=True)]
    return [(arb(x) / (1 + arb(x))).mid() for x in sizes], weights


def _integral(
    body: Body, lower: arb | None, upper: arb | None, doubt: float, tolerances: tuple[float, float] = _USUAL_TOLERANCES
) -> arb:
    """An end that is None is infinite. The error is at least `doubt` times the integral of the absolute value."""
    origin = upper if lower is None else lower
    if origin is None:
        return _integral(body, None, arb(0), doubt) + _integral(body, arb(0), None, doubt)
    is_finite = lower is not None and upper is not None
    unit = upper - lower if upper is not None and lower is not None else arb(-1 if lower is None else 1)
    if unit.contains(0):
        return unit
    total = size = previous = edge = arb(0)
    for level in range(_LEVELS):
        places, weights = _nodes(level, is_finite)
        terms = list(map(mul, body([origin + unit * x for x in places]), weights))
        total, size = total + sum(terms, arb(0)), size + sum(map(abs, terms), arb(0))
        edge = abs(terms[0]) + abs(terms[-1]) if level < 2 else edge
        error = 3 * abs(total - 2 * previous) + 8 * edge * 2**level
        if not total.is_finite() or (level and error <= size * tolerances[level == _LEVELS - 1]):
            step: arb = (unit if is_finite else arb(1)) / 2 ** (level + 1)
            return step * arb(total, (error + size * doubt).upper())
        previous = total
    return NAN


def _sum(body: Body, first: arb, last: arb | None, doubt: float) -> arb:
    """The first and the last terms one by one, and those between as an integral."""
    length = None if last is None else (last - first + 1).unique_fmpz()
    if not first.is_integer() or (last is not None and length is None):
        return NAN
    if length is not None and length <= 2 * _HEAD:
        return sum(body([first + k for k in range(length)]), arb(0))
    head = body([first + k for k in range(_HEAD)])
    total, tail = sum(head, arb(0)), abs(head[-1]) + abs(head[-2])
    if last is None and tail < abs(total) * 1e-6 and tail < (abs(head[-3]) + abs(head[-4])) * 0.8:
        return total + arb(0, 1) * tail * 100
    foot = [arb(0)] * 2 if last is None else body([last - k for k in range(_FOOT)])
    middle = _integral(body, first + _HEAD - 0.5, None if last is None else last - _FOOT + 0.5, doubt)
    return total + sum(foot, middle) + arb(0, 1) * (abs(head[-1] - head[-2]) + abs(foot[-1] - foot[-2]))


def guess(tree: Expr, body: Body, lower: arb | None, upper: arb | None) -> arb:
    """The value of a sum or an integral between ends that may be infinite (None); not finite if it is unclear."""
    ops = {part.op for part in subtrees(tree.args[0]) if tree.args[1].name in part.free}
    doubt = 1e-7 if ops.isdisjoint(having(Trait.KINK)) else 0.03
    if any(end is not None and not end.is_finite() for end in (lower, upper)):
        return NAN
    has_waves = not ops.isdisjoint(having(Trait.WAVE))
    if tree.op == "Integral":
        may_alias = has_waves and lower is not None and upper is not None
        return _integral(body, lower, upper, doubt, _WAVE_TOLERANCES if may_alias else _USUAL_TOLERANCES)
    return NAN if lower is None else _sum(body, lower, upper, 2 if has_waves else doubt)
