"""The interval value of an expression on a box."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, reduce

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.intervals import FROM_ZERO, WHOLE, Interval
from theorycheck.kernel.numerics.points import Values
from theorycheck.kernel.numerics.reals import NAN, Real, Undefined, is_known
from theorycheck.syntax.expr import Expr, infinity, var
from theorycheck.syntax.operators import BINDERS

Box = Mapping[Expr, Interval]
_ACCURACY = 48  # Bits of a sum or an integral. More cost much, and `points.sign` has them for a claim that needs them.


class Enclosures(dict[Expr, Interval]):
    """The enclosure of any tree on one box, computed when it is first looked up.

    The box may bound any subtree. A variable that it leaves out ranges over the line.
    """

    def __init__(self, box: Box) -> None:
        self.box = box

    def __missing__(self, tree: Expr) -> Interval:
        values, bound = self._compute(tree), self.box.get(tree)
        values = self[tree] = values if bound is None else values.meet(bound)
        return values

    def _compute(self, tree: Expr) -> Interval:
        op, args = tree.op, tree.args
        if tree.rational is not None:
            return Interval(tree.rational, tree.rational)
        if op == "mul":
            return self[args[0]].power(2) if args[0] is args[1] else self[args[0]] * self[args[1]]
        if op == "add":
            return sum(map(self.__getitem__, args[1:]), self[args[0]])
        if op == "neg":
            return -self[args[0]]
        if op in FUNCTIONS:
            return FUNCTIONS[op].enclose(*map(self.__getitem__, args))
        if op in ("pi", "E"):
            return Interval.point(arb.pi() if op == "pi" else arb.const_e())
        return self._binder(tree) if op in BINDERS else WHOLE

    def inside(self, binder: Expr) -> Enclosures:
        """The enclosures in the body of a binder, whose variable lies between its ends."""
        _, bound, *ends = binder.args
        finite = [self[end] for end in ends if not infinity(end)]
        side = reduce(Interval.span, finite) if finite else WHOLE
        for end in ends:
            if infinity(end):
                side += FROM_ZERO.scale(fmpq(infinity(end)))
        box = {tree: values for tree, values in self.box.items() if bound.name not in tree.free}
        return Enclosures({**box, bound: side})

    def on_balls(self, tree: Expr) -> Real:
        """The value with each variable as a ball: finite only if there is one at every point of the box."""
        return _on_balls(tree, tuple(self[var(name)] for name in sorted(tree.free)), ctx.prec)

    def _binder(self, tree: Expr) -> Interval:
        body, _, *ends = tree.args
        values = Interval.point(self.on_balls(tree))
        if tree.op == "diff":
            return values
        if any(map(infinity, ends)):
            is_forward = infinity(ends[0]) <= 0 <= infinity(ends[1])
            measure = FROM_ZERO if is_forward else WHOLE
        else:
            measure = self[ends[1]] - self[ends[0]]
            if tree.op == "Sum":
                measure = -(-measure - Interval.point(1)).minimum(Interval.point(0))
        # An empty range gives 0 even if the body has no value. The mean over an infinite one need not be a value.
        mean = self.inside(tree)[body]
        if mean.is_empty or any(map(infinity, ends)):
            mean = mean.hull(Interval.point(0))
        return values.meet(measure * mean)


@lru_cache(maxsize=1 << 10)
def _on_balls(tree: Expr, sides: tuple[Interval, ...], _precision: int) -> Real:
    point = {
        name: side.ball() if side.only is None else side.only
        for name, side in zip(sorted(tree.free), sides, strict=True)
    }
    try:
        return Values(point, min(ctx.prec, _ACCURACY))[tree] if all(map(is_known, point.values())) else NAN
    except Undefined:
        return NAN


def enclose(expr: Expr, box: Box) -> Interval:
    """An interval that holds the value at every point of the box where there is one."""
    return Enclosures(box)[expr]
