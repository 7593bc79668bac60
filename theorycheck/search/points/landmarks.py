"""Values of a variable at which a formula may do something special: kinks, jumps, poles, peaks and diagonals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import arb, fmpq

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.search.points.axes import Axis
from theorycheck.search.points.numbers import rational
from theorycheck.search.roots import roots
from theorycheck.syntax.expr import ONE, PI, ZERO, Expr, number, var
from theorycheck.syntax.operators import Trait, having
from theorycheck.syntax.traversal import outer_subtrees, subtrees

_WAVES = having(Trait.WAVE)
_STEPPED = having(Trait.ROUNDS) | {"binom_cdf", "poisson_cdf"}  # They jump where the first argument is whole.
_MAX_NUMERATOR = 10**12
_MAX_SIZE = 80
_MAX_MARKS = 40


def _nearby(context: Context, tree: Expr, step: Expr) -> list[Expr]:
    """The first few multiples of the step in the range of the tree, and the last."""
    lo, hi = context.ranges.interval(context.normal(tree / step)).rational_ends()
    first = [int(lo.ceil()) + k for k in range(4)] if lo is not None else []
    last = [int(hi.floor()) - k for k in range(2)] if hi is not None else []
    inside = (k for k in [*first, *last, 0, 1, 2, -1] if (lo is None or lo <= k) and (hi is None or k <= hi))
    return [number(k) * step for k in dict.fromkeys(inside)]


def _vanishing(context: Context, tree: Expr) -> Iterator[Expr]:
    """Formulas whose zeros matter to the function at the root of the tree."""
    op, args = tree.op, tree.args
    if op in ("min", "max", "kl", "binomial"):
        yield args[0] - args[1]
    elif op in _STEPPED or op in _WAVES:
        yield from (args[0] - level for level in _nearby(context, args[0], PI / 2 if op in _WAVES else ONE))
    elif op in ("log", "zeta"):
        yield from (args[0] - 1, args[0])
    elif op in ("asin", "acos", "atanh", "acosh"):
        yield from (args[0] - 1, args[0] + 1)
    elif op in ("gamma", "digamma", "factorial"):
        yield from (args[0], args[0] + 1)
    elif op == "div":
        yield args[1]
    elif op == "diff":
        yield from (zero for part in subtrees(args[0]) if args[1] is args[2] for zero in _vanishing(context, part))
    elif args and op not in ("add", "neg", "mul", "Sum", "Integral"):
        yield args[0]


def _near_quarter_turns(context: Context, tree: Expr, name: str) -> Iterator[Expr]:
    """Integers at which a wave's argument is unusually near a multiple of pi/2: numerators of convergents."""
    line = context.normal(tree.args[0]).linear_in(name) if tree.op in _WAVES else None
    if line is not None and line[0].rational:
        rest, earlier, last = abs(rational(arb.pi()) / 2 / line[0].offset), fmpq(0), fmpq(1)
        while last < _MAX_NUMERATOR:
            earlier, last = last, rest.floor() * last + earlier
            yield number(last)
            rest = 1 / (rest - rest.floor())


def landmarks(context: Context, order: Sequence[Axis], trees: Sequence[Expr]) -> list[list[Expr]]:
    """For each variable its landmarks in terms of the earlier ones. The first tree is the one under study."""
    parts = list(dict.fromkeys(part for tree in trees for part in outer_subtrees(tree)))
    zeros = [*(zero for part in parts if part.free for zero in _vanishing(context, part)), *trees]
    numbers = [part for part in subtrees(trees[0]) if part.op == "num"]
    found, known = [], frozenset[str]()
    for axis in order:
        name, marks = axis.name, [ZERO, ONE, *map(var, sorted(known))]
        known |= {name}
        slopes = []
        with suppress(NoDerivative):
            slopes.append(derivative(trees[0], var(name)))
        for zero in dict.fromkeys([*zeros, *slopes]):
            if name in zero.free and zero.size < _MAX_SIZE:
                marks += [root.value for root in roots(context, zero, name) if root.value.free < known]
        marks += axis.marks
        if axis.is_whole:
            marks += [mark for part in parts for mark in _near_quarter_turns(context, part, name)]
        found.append(list(dict.fromkeys([*marks, -ONE, *numbers]))[:_MAX_MARKS])
    return found
