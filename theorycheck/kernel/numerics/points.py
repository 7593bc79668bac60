"""The value and the sign of an expression at a point, each with the effort that it needs."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, ctx

from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.reals import NAN, Point, Real, Undefined, ball, signs_of
from theorycheck.syntax.claim import ANY, NEGATIVE, NULL, POSITIVE
from theorycheck.syntax.expr import OO, Expr
from theorycheck.syntax.traversal import subtrees

__all__ = ["Undefined", "estimate", "has_quadrature", "precisions", "sign", "value"]

_ROUGH_BITS = 16
_QUADRATURE_EFFORTS = ((64, _ROUGH_BITS), (96, 48), (384, 112))  # Working precisions, and the accuracies aimed at.


def value(expr: Expr, point: Point) -> Real:
    """The value at the current precision. A finite result certifies that every subterm has a value.

    Raises `Undefined` only when that is certain; the result is not finite when neither is known.
    """
    return Values(point)[expr]


def estimate(expr: Expr, point: Point) -> arb:
    """The value, with little effort spent on integrals and long sums. Not finite where it is undefined."""
    try:
        return ball(Values(point, _ROUGH_BITS)[expr])
    except Undefined:
        return NAN


def has_quadrature(expr: Expr) -> bool:
    """Whether it holds an integral or a series, which make high precision slow."""
    return any(tree is OO or tree.op == "Integral" for tree in subtrees(expr))


def precisions(bits: int) -> Iterator[int]:
    """Rising working precisions that end with `bits`."""
    current = 64
    while current < bits:
        yield current
        current *= 3
    yield bits


def sign(expr: Expr, point: Point, bits: int | None = None) -> int:
    """The signs that the value may have, trying precisions up to `bits`. Raises `Undefined`.

    Anything but ANY certifies that there is a value. By default the limit rises with the longest number written.
    """
    signs = ANY
    if bits is None:
        longest = max((tree.rational.height_bits() for tree in subtrees(expr) if tree.rational is not None), default=0)
        bits = min(max(4096, 4 * longest), 1 << 15)
    efforts = _QUADRATURE_EFFORTS if has_quadrature(expr) else ((precision, 0) for precision in precisions(bits))
    for precision, accuracy in efforts:
        with ctx.workprec(min(precision, bits)):
            signs &= signs_of(Values(point, min(accuracy, bits))[expr])
        if signs in (NEGATIVE, NULL, POSITIVE):
            break
    return signs
