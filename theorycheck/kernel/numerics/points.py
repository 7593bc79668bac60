"""The value of an expression at a point: exact as long as the arithmetic is, and a ball after."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.functions import FUNCTIONS, Cases
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, ball, is_known, settle, signs_of
from theorycheck.syntax.claim import ANY, NEGATIVE, NULL, POSITIVE
from theorycheck.syntax.expr import OO, Expr, var
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import subtrees

__all__ = ["Point", "Undefined", "Values", "estimate", "has_quadrature", "precisions", "sign", "value"]

Point = Mapping[str, Real]
_ROUGH_BITS = 16
_QUADRATURE_EFFORTS = ((64, _ROUGH_BITS), (96, 48), (384, 112))  # Working precisions, and the accuracies aimed at.
_SLOTS = tuple(var(name) for name in "abc")


class Values(dict[Expr, Real]):
    """The value of any tree at one point, computed when it is first looked up.

    Integrals and long sums aim at `accuracy` bits, by default the current precision up to a cap.
    """

    def __init__(self, point: Point, accuracy: int = 0) -> None:
        self.point, self.accuracy = point, accuracy

    def __missing__(self, tree: Expr) -> Real:
        result = self[tree] = tree.rational if tree.rational is not None else settle(self._compute(tree))
        return result

    def _compute(self, tree: Expr) -> Real:
        op = tree.op
        if op == "var":
            return self.point[tree.name]
        if op in BINDERS:
            from theorycheck.kernel.numerics.binders import binder_value  # Which evaluates the body here.

            return binder_value(tree, self)
        args = [self[arg] for arg in tree.args]
        if not all(map(is_known, args)):
            return NAN
        if op == "add" and (tail := self._upper_tail(tree)) is not None:
            return tail
        if op == "add":
            return sum(args[1:], args[0])
        if op == "mul":
            return args[0] * args[1]
        if op == "neg":
            return -args[0]
        if op not in FUNCTIONS:
            return arb.pi() if op == "pi" else arb.const_e() if op == "E" else NAN
        result = FUNCTIONS[op].at(*args)
        if not is_known(result) and _is_outside_domain(op, args):
            raise Undefined(f"{tree} has no real value")
        return result

    def _upper_tail(self, tree: Expr) -> Real | None:
        """1 - binom_cdf(k, n, p) without cancellation: for a whole n it is the chance of fewer than n - k failures."""
        first, *rest = tree.args
        if first.rational != 1 or len(rest) > 1 or rest[0].op != "neg" or rest[0].args[0].op != "binom_cdf":
            return None
        k, n, p = (self[arg] for arg in rest[0].args[0].args)
        if not (isinstance(n, fmpq) and n.q == 1):
            return None
        tail = FUNCTIONS["binom_cdf"].at(n - FUNCTIONS["floor"].at(k) - 1, n, 1 - p)
        return tail if is_known(tail) else None

    def excludes(self, cases: Cases) -> bool:
        """Whether each case certainly has a false fact."""
        return all(any(not signs_of(self[fact.expr]) & fact.signs for fact in case) for case in cases)


def _is_outside_domain(op: str, args: Sequence[Real]) -> bool:
    row, slots = FUNCTIONS[op], _SLOTS[: len(args)]
    values = Values({slot.name: arg for slot, arg in zip(slots, args, strict=True)})
    return values.excludes(row.domain(*slots) + row.doubtful(*slots))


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
