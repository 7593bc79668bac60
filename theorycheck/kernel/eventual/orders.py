"""What order terms mean: the claim with a name for each hidden constant, and the range of a right side."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from theorycheck.kernel.goals import Rejected, require
from theorycheck.kernel.signs import within
from theorycheck.syntax.asymptotic import has_order
from theorycheck.syntax.claim import EQUIVALENT, NONNEGATIVE, NONPOSITIVE, POSITIVE, Claim, Relation
from theorycheck.syntax.expr import ONE, OO, ZERO, E, Expr, call, fresh, infinity, node
from theorycheck.syntax.operators import ORDERS
from theorycheck.syntax.traversal import subtrees

LARGE, SMALL = 1, -1
Signs = Callable[[Expr], int]


class Template:
    """The comparisons of a claim with its constants as variables, which stand for positive numbers.

    An order term becomes `O(g, C)`, `Omega(g, c)` or `Theta(g, c, C)`, and `o(g)` becomes `O(g, tolerance)`.
    """

    def __init__(self, claim: Claim) -> None:
        self.limit = claim.limit
        self.taken = {part.name for tree in claim.trees for part in subtrees(tree)} | claim.integers
        # For each constant, whether a large or a small one is meant to make the claim easier.
        self.constants: dict[str, int] = {}
        self.tolerance, self.threshold, self.clock = map(self._fresh, ("eps", "M", "t"))
        hypotheses = [link for link in claim.given_comparisons if not link.is_limit]
        self.plain = tuple(link for link in hypotheses if "~" not in link.symbols[0])
        self.sizes = tuple(self._size(link) for link in hypotheses if link not in self.plain)
        self.links = tuple(part for link in claim.statement.comparisons() for part in self._link(link))

    def _fresh(self, stem: str) -> Expr:
        self.taken.add((variable := fresh(stem, self.taken)).name)
        return variable

    def _constant(self, side: int, stem: str = "") -> Expr:
        self.constants[(constant := self._fresh(stem or ("C" if side == LARGE else "c"))).name] = side
        return constant

    def _size(self, link: Relation) -> Relation:
        symbol = link.symbols[0].replace("~", "=")
        return Relation((link.sides[0], self._constant(LARGE if symbol == ">=" else SMALL) * link.sides[1]), (symbol,))

    def _link(self, link: Relation) -> Iterator[Relation]:
        (left, right), (symbol,) = link.sides, link.symbols
        if symbol == EQUIVALENT:
            yield Relation((left, node("add", right, node("O", right, self.tolerance))), ("==",))
        elif "~" in symbol:
            for sign in {"<~": ["<="], ">~": [">="], "~~": [">=", "<="]}[symbol]:
                yield Relation((left, node("mul", self._constant(LARGE if sign == "<=" else SMALL), right)), (sign,))
        else:
            left, right = (right, left) if has_order(left) else (left, right)
            yield Relation((left, self._named(right)), (symbol,))

    def _named(self, tree: Expr) -> Expr:
        if tree.op not in ORDERS:
            return node(tree.op, *map(self._named, tree.args)) if has_order(tree) else tree
        size = tree.args[0]
        if tree.op == "o":
            return node("O", size, self.tolerance)
        if tree.op == "Otilde":
            assert self.limit is not None
            x, anchor = self.limit.sides
            logarithm = call("abs", call("log", call("abs", x if infinity(anchor) else x - anchor)))
            return node("O", node("mul", size, logarithm ** self._constant(LARGE, "k")), self._constant(LARGE))
        sides = {"O": [LARGE], "Omega": [SMALL], "Theta": [SMALL, LARGE]}[tree.op]
        return node(tree.op, size, *map(self._constant, sides))


class Span(NamedTuple):
    """A formula takes all values between the ends, and no others. It takes each finite end too, unless it `is_open`."""

    low: Expr
    high: Expr
    is_open: bool = False

    def __neg__(self) -> Span:
        return Span(-self.high, -self.low, self.is_open)


def span(tree: Expr, signs: Signs) -> Span:
    """The values of a right side as each order term runs over its range. Each occurs once, so intervals are exact."""
    if not has_order(tree):
        return Span(tree, tree)
    op, args = tree.op, tree.args
    if op in ORDERS:
        size = _size(args[0], signs)
        return Span(-(args[1] * size) if op == "O" else args[1] * size, OO if op == "Omega" else args[-1] * size)
    if op == "pow":
        require(signs(args[0]) == POSITIVE, f"the base of {tree} is not evidently positive")
        return span(node("exp", args[1] if args[0] is E else node("mul", args[1], call("log", args[0]))), signs)
    first, *others = (span(arg, signs) for arg in (args[:1] if op == "div" else args))
    if op == "neg":
        return -first
    if op == "exp":
        ends = (ZERO if infinity(end) < 0 else end if infinity(end) else call("exp", end) for end in first[:2])
        return Span(next(ends), next(ends), first.is_open or infinity(first.low) < 0)
    if op == "add":
        parts = (first, *others)
        return Span(_sum([p.low for p in parts]), _sum([p.high for p in parts]), any(p.is_open for p in parts))
    return _product(first, Span(ONE / args[1], ONE / args[1]) if op == "div" else others[0], signs)


def _size(tree: Expr, signs: Signs) -> Expr:
    if tree.op in ("mul", "pow") and any(part.op == "abs" for part in subtrees(tree)):
        tree = _without_bars(tree, signs)
    known = signs(tree)
    return tree if within(known, NONNEGATIVE) else -tree if within(known, NONPOSITIVE) else call("abs", tree)


def _without_bars(tree: Expr, signs: Signs) -> Expr:
    if tree.op not in ("abs", "mul", "pow", "log"):
        return tree
    args = [_without_bars(arg, signs) for arg in tree.args]
    return _size(args[0], signs) if tree.op == "abs" else node(tree.op, *args)


def _sum(ends: list[Expr]) -> Expr:
    return next(filter(infinity, ends), None) or node("add", *ends)


def _product(a: Span, b: Span, signs: Signs) -> Span:
    def sign(end: Expr) -> int:
        return signs(ONE * infinity(end) if infinity(end) else end)

    def times(first: Expr, second: Expr) -> Expr:
        if infinity(first) or infinity(second):
            require(sign(second if infinity(first) else first) == POSITIVE, "an unbounded order needs a factor's sign")
            return first if infinity(first) else second
        return first * second

    is_open = a.is_open or b.is_open
    for one, other in ((a, b), (b, a), (-a, -b), (-b, -a)):
        if within(sign(one.low), NONNEGATIVE):
            if one.low is one.high:
                return Span(times(other.low, one.low), times(other.high, one.low), is_open)
            if within(sign(other.low), NONNEGATIVE):
                return Span(times(one.low, other.low), times(one.high, other.high), is_open)
    if any(map(infinity, (*a[:2], *b[:2]))):
        raise Rejected("an unbounded order needs a factor's sign")
    corners = list(dict.fromkeys(first * second for first in a[:2] for second in b[:2]))
    low, high = corners[0], corners[0]
    for corner in corners[1:]:
        low, high = call("min", low, corner), call("max", high, corner)
    return Span(low, high, is_open)


def comparisons(link: Relation, signs: Signs, to_prove: bool) -> list[Relation]:
    """Comparisons without order terms that imply the link, or else that it implies, where its sides have values."""
    (left, right), (symbol,) = link.sides, link.symbols
    if not has_order(right):
        return [link]
    values = span(right, signs)
    is_strict = symbol in ("<", ">") or (to_prove and values.is_open)
    ends = [(values.low, ">")] * (symbol in (">", ">=", "==")) + [(values.high, "<")] * (symbol in ("<", "<=", "=="))
    return [Relation((left, end), (sign if is_strict or infinity(end) else sign + "=",)) for end, sign in ends]


def skeleton(tree: Expr) -> Expr:
    """A formula without order terms that has a value only if the tree has one, given that its bases are positive."""
    if tree.op in ORDERS:
        return tree.args[0]
    return node(tree.op, *map(skeleton, tree.args)) if has_order(tree) else tree
