"""Equations among the entries of a model are solved by formula, so that they hold exactly at any values of the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from math import prod
from zlib import crc32

from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node, total, var
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees

_PRIME = 2**61 - 1
_MAX_DEGREE = 2
_INVERTIBLE = ("div", "exp", "log", "sqrt", "pow")
_PART = var("the part")


class Equations:
    """The variables that have been solved for, each as a formula in the others."""

    def __init__(self) -> None:
        self.solved: dict[str, Expr] = {}
        self._prints: dict[Expr, int] = {}

    def resolved(self, tree: Expr) -> Expr:
        """The tree without the solved variables."""
        return substitute(tree, self.solved)

    def assign(self, name: str, value: Expr) -> None:
        """Put the value in for the variable from now on."""
        self.solved = {other: substitute(tree, {name: value}) for other, tree in self.solved.items()} | {name: value}

    def is_zero(self, tree: Expr) -> bool:
        """Whether the tree seems to vanish identically, by its value at one point modulo a prime."""
        return self._fingerprint(self.resolved(tree)) == 0

    def _fingerprint(self, tree: Expr) -> int:
        if tree not in self._prints:
            self._prints[tree] = _residue(tree, [*map(self._fingerprint, tree.args)]) % _PRIME
        return self._prints[tree]

    def solutions(self, left: Expr, right: Expr, names: Sequence[str]) -> Iterator[tuple[str, Expr]]:
        """Ways to make the sides equal by one of the variables: linear ones, then by inverting, then quadratic."""
        left, right = _without_roots(left, right)
        gap, quadratics, hard = left - right, [], []
        for name in names:
            try:
                c, b, a = (*_coefficients(gap, name, {}), ZERO, ZERO)[:3]
            except _NotPolynomial:
                hard += [name] * (name != _PART.name)
                continue
            if not self.is_zero(a):
                quadratics.append((name, a, b, c))
            elif not self.is_zero(b):
                yield name, -c / b
        for name in hard:
            yield from islice(self._by_inverting(gap, name), 1)
        for name, a, b, c in quadratics:
            root = call("sqrt", b * b - 4 * a * c)
            yield from ((name, (sign * root - b) / (2 * a)) for sign in (1, -1))

    def _by_inverting(self, gap: Expr, name: str) -> Iterator[tuple[str, Expr]]:
        """For a variable that stands in just one place under a function or a fraction bar, such as q in 1/p + 1/q."""
        for part in (part for part in subtrees(gap) if name in part.free and part.op in _INVERTIBLE):
            outer = replace_parts(gap, {part: _PART})
            if name not in outer.free and (part.op != "div" or name not in part.args[0].free):
                for _, value in islice(self.solutions(outer, ZERO, [_PART.name]), 1):
                    left, right = _inverted(part, value, name)
                    yield from self.solutions(left, right, [name]) if name not in right.free else ()


def _inverted(part: Expr, value: Expr, name: str) -> tuple[Expr, Expr]:
    """The argument that holds the variable, and what it must be for the part to have the value."""
    first, last = part.args[0], part.args[-1]
    if part.op == "div":
        return last, first / value
    if part.op == "pow":
        return (first, value ** (ONE / last)) if name in first.free else (last, call("log", value) / call("log", first))
    return first, value * value if part.op == "sqrt" else call("log" if part.op == "exp" else "exp", value)


def _residue(tree: Expr, args: list[int]) -> int:
    op = tree.op
    if tree.rational is not None:
        return int(tree.rational.p) * pow(int(tree.rational.q), _PRIME - 2, _PRIME)
    if op in ("add", "neg", "mul"):
        return sum(args) if op == "add" else -args[0] if op == "neg" else prod(args)
    if op == "div":
        return args[0] * pow(args[1], -1, _PRIME) if args[1] else 0
    if op == "pow" and tree.args[1].rational is not None and args[1] < _PRIME // 2**20:
        return pow(args[0], args[1], _PRIME)
    return pow(crc32(f"{op} {tree.name} {args}".encode()) + 2, 65537, _PRIME)


def _without_roots(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The equation squared, if that rids it of a root or a modulus. It may gain solutions."""
    if {left.op, right.op}.isdisjoint(("sqrt", "abs")) or "var" in (left.op, right.op):
        return left, right
    return _square(left), _square(right)


def _square(tree: Expr) -> Expr:
    inner = tree.args[0] if tree.op in ("sqrt", "abs") else tree
    return inner if tree.op == "sqrt" else inner * inner


class _NotPolynomial(Exception):
    pass


def _coefficients(tree: Expr, name: str, known: dict[Expr, list[Expr]]) -> list[Expr]:
    """The tree as a polynomial of low degree in the variable, with the constant term first."""
    if name not in tree.free or tree.op == "var":
        return [ZERO, ONE] if name in tree.free else [tree]
    if tree not in known:
        op, args = tree.op, tree.args
        if op == "pow" and args[1].rational == _MAX_DEGREE:
            op, args = "mul", (args[0], args[0])
        elif op == "div" and name not in args[1].free:
            op, args = "mul", (args[0], node("div", ONE, args[1]))
        if op not in ("add", "neg", "mul"):
            raise _NotPolynomial
        parts = [_coefficients(arg, name, known) for arg in args]
        if op == "mul":
            parts = [[ZERO] * power + [a * b for b in parts[1]] for power, a in enumerate(parts[0])]
        known[tree] = [-total(terms) if op == "neg" else total(terms) for terms in zip_longest(*parts, fillvalue=ZERO)]
    if len(known[tree]) > _MAX_DEGREE + 1:
        raise _NotPolynomial
    return known[tree]
