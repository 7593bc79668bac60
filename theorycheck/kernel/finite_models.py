"""A claim at one point. A point may give an unknown function a number, `f`, or a few values, `f(1/2)` and `a[3]`.

Those values extend to a function on the whole line, so such a point is as good a witness as one of numbers alone.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from flint import fmpq

from theorycheck.kernel.goals import Rejected, require
from theorycheck.kernel.numerics import points
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.syntax.claim import SIGNS, Relation
from theorycheck.syntax.expr import ZERO, Expr, node, number
from theorycheck.syntax.operators import BINDERS, CALL, INDEX, SCALAR, is_unknown, unknown_name
from theorycheck.syntax.traversal import substitute

MAX_TERMS = 2000


class Model:
    """Turns formulas into ones without variables or unknowns. Raises `Rejected` where the point does not say enough."""

    def __init__(self, point: Mapping[str, Expr]) -> None:
        self.point = point
        self.used: dict[str, tuple[str, Expr]] = {}  # For each entry that was read, whose value it is, and the value.
        self.terms = 0

    def relation(self, relation: Relation) -> Relation:
        """The relation at the point."""
        return Relation(tuple(self._expanded(self.closed(side)) for side in relation.sides), relation.symbols)

    def condition(self, condition: Expr) -> Iterator[Relation]:
        """The comparisons that the condition comes to at the point."""
        condition = self.closed(condition)
        if condition.op in SIGNS:
            yield self.relation(Relation(condition.args, (condition.op,)))
            return
        require(condition.op in ("and", "All"), f"{condition} is not a condition")
        for part in condition.args if condition.op == "and" else self._terms(condition):
            yield from self.condition(part)

    def exact(self, tree: Expr) -> Expr:
        """The value of an argument, which must be rational so that equal arguments are spelt alike."""
        return number(_rational(self._expanded(self.closed(tree))))

    def closed(self, tree: Expr) -> Expr:
        """The tree with the point's numbers for its variables."""
        return substitute(tree, {name: self.read(name, name) for name in sorted(tree.free)})

    def read(self, entry: str, name: str) -> Expr:
        """The number that the point lists for a variable, or for one value of the unknown with this name."""
        require(entry in self.point, f"{entry} has no value")
        value = self.point[entry]
        require(value.is_scalar and not value.free, f"{value} is not a number")
        self.used[entry] = name, value
        return value

    def _expanded(self, tree: Expr) -> Expr:
        if tree.is_scalar:
            return tree
        if tree.op == "Sum":
            return node("add", ZERO, ZERO, *map(self._expanded, self._terms(tree)))
        require(tree.op not in BINDERS, f"a few values of a function do not settle {tree}")
        require(tree.op in SCALAR or tree.op.endswith((CALL, INDEX)), f"a point does not settle {tree}")
        args = [self._expanded(arg) for arg in tree.args]
        return self.applied(tree.op, args) if is_unknown(tree.op) else node(tree.op, *args)

    def applied(self, op: str, args: list[Expr]) -> Expr:
        """The value of an unknown at these arguments."""
        name = unknown_name(op)
        if op.endswith(INDEX):
            args = [number(_integer(arg)) for arg in args]
        if name in self.point:
            # The arguments stay, since they must have values.
            return node("add", self.read(name, name), *(node("mul", ZERO, arg) for arg in args))
        return self.read(str(node(op, *map(self.exact, args))), name)

    def _terms(self, tree: Expr) -> list[Expr]:
        body, bound, *ends = tree.args
        lower, upper = (_integer(self._expanded(end)) for end in ends)
        self.terms += max(0, upper - lower + 1)
        require(self.terms <= MAX_TERMS, f"a point is limited to {MAX_TERMS} terms")
        return [substitute(body, {bound.name: number(index)}) for index in range(lower, upper + 1)]


@at_kernel_precision
def _rational(tree: Expr) -> fmpq:
    try:
        value = points.value(tree, {})
    except points.Undefined:
        value = None
    if not isinstance(value, fmpq):
        raise Rejected(f"{tree} is not evidently a rational number")
    return value


def _integer(tree: Expr) -> int:
    value = _rational(tree)
    require(value.q == 1, f"{tree} is not an integer")
    return int(value.p)
