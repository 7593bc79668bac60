"""What hypotheses plainly say of their variables, and the two readings that are shorter once it is known.

An odd root is a power only if its radicand is not negative. The end of a sum such as `k \\le x` needs no rounding only
if it is an integer.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, number

_COUNTS = frozenset("dijkmnKMNT")
_NEVER_NEGATIVE = frozenset(("abs", "sqrt", "exp", "cosh", "pi", "E"))
_KEEP_SIGN = frozenset(("add", "mul", "div", "min", "max", "floor", "ceil"))
_KEEP_WHOLE = frozenset(("add", "mul", "neg", "min", "max"))


class PlainFacts(NamedTuple):
    """The variables that are not negative, and those that are integers."""

    nonnegative: frozenset[str] = frozenset()
    integers: frozenset[str] = frozenset()

    def is_nonnegative(self, tree: Expr) -> bool:
        """Whether the form of the tree shows it."""
        if tree.rational is not None:
            return tree.rational >= 0
        if tree.op == "var":
            return tree.name in self.nonnegative
        if tree.op == "pow":
            power = tree.args[1].rational
            return (power is not None and power.p % 2 == 0) or self.is_nonnegative(tree.args[0])
        return tree.op in _NEVER_NEGATIVE or (tree.op in _KEEP_SIGN and all(map(self.is_nonnegative, tree.args)))

    def is_whole(self, tree: Expr) -> bool:
        """Whether the form of the tree shows that it is an integer."""
        if tree.rational is not None:
            return tree.rational.q == 1
        if tree.op == "var":
            return tree.name in self.integers
        return tree.op in ("floor", "ceil") or (tree.op in _KEEP_WHOLE and all(map(self.is_whole, tree.args)))


NOTHING_KNOWN = PlainFacts()


def known_from(hypotheses: Iterable[Relation], integers: Iterable[str]) -> PlainFacts:
    """A variable counts as not negative if one comparison puts it above something that plainly is not."""
    nonnegative = set()
    for left, symbol, right in (link for hypothesis in hypotheses for link in hypothesis.links()):
        low, high = (left, right) if symbol in ("<", "<=") else (right, left)
        if symbol in ("<", "<=", "==", ">=", ">") and high.op == "var" and NOTHING_KNOWN.is_nonnegative(low):
            nonnegative.add(high.name)
    return PlainFacts(frozenset(nonnegative), frozenset(integers))


def root(radicand: Expr, degree: Expr, known: PlainFacts | None) -> Expr:
    """The real root. With None for `known`, a radicand that holds a variable is taken not to be negative."""
    if degree is number(2):
        return node("sqrt", radicand)
    exponent = node("div", ONE, degree)
    is_odd = degree.rational is not None and degree.rational.q == 1 and degree.rational.p % 2 == 1
    if not is_odd or (known is None and radicand.free) or (known or NOTHING_KNOWN).is_nonnegative(radicand):
        return node("pow", radicand, exponent)
    if radicand.op == "neg":
        return node("neg", root(radicand.args[0], degree, known))
    if radicand.rational is not None:
        return node("neg", root(number(-radicand.rational), degree, known))
    above, below = (node("pow", node("max", part, ZERO), exponent) for part in (radicand, node("neg", radicand)))
    return node("add", above, node("neg", below))


def rounded(way: str, end: Expr, known: PlainFacts | None) -> Expr:
    """The `floor` or `ceil` of the end of a sum. With None for `known`, the usual letters for counts are integers."""
    if end.rational is not None:
        return number(end.rational.floor() if way == "floor" else end.rational.ceil())
    return end if infinity(end) or (known or PlainFacts(integers=_COUNTS)).is_whole(end) else node(way, end)
