"""The value of an expression at a point, and its enclosure on a box.

Each needs the other for a sum, an integral or a derivative. The files that compute those are handed an evaluator, and
get the others that they need from it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.binder_values import binder_value
from theorycheck.kernel.numerics.functions import FUNCTIONS, KNOWN_BINDERS, POLYNOMIAL, Cases
from theorycheck.kernel.numerics.intervals import FROM_ZERO, WHOLE, Interval
from theorycheck.kernel.numerics.reals import NAN, Point, Real, Undefined, is_known, settle, signs_of
from theorycheck.syntax.expr import Expr, infinity, var

Box = Mapping[Expr, Interval]
_ACCURACY = 48  # Bits of a sum or an integral. More cost much, and `points.sign` has them for a claim that needs them.
_SLOTS = tuple(var(name) for name in "abc")


class Values(dict[Expr, Real]):
    """The value of any tree at one point, computed when it is first looked up: exact as long as the arithmetic is.

    Integrals and long sums aim at `accuracy` bits, by default the current precision up to a cap.
    """

    def __init__(self, point: Point, accuracy: int = 0) -> None:
        self.point, self.accuracy = point, accuracy

    def __missing__(self, tree: Expr) -> Real:
        result = self[tree] = tree.rational if tree.rational is not None else settle(self._compute(tree))
        return result

    def moved(self, changes: Point, accuracy: int = 0) -> Values:
        """The values at the point that differs from this one in the given variables."""
        return Values({**self.point, **changes}, accuracy)

    def enclosures(self, names: Iterable[str]) -> Enclosures:
        """The enclosures with these variables at the point, and the others free."""
        return Enclosures({var(name): Interval.point(self.point[name]) for name in names})

    def _compute(self, tree: Expr) -> Real:
        op = tree.op
        if op == "var":
            return self.point[tree.name]
        if op in KNOWN_BINDERS:
            return binder_value(tree, self)
        if op not in FUNCTIONS and op not in POLYNOMIAL:
            return NAN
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
        if op in ("pi", "E"):
            return arb.pi() if op == "pi" else arb.const_e()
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
        return self._binder(tree) if op in KNOWN_BINDERS else WHOLE

    def moved(self, changes: Box) -> Enclosures:
        """The enclosures on the box that has these sides in place of its own."""
        return Enclosures({**self.box, **changes})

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
