"""What the kernel knows of `Sum`, `Integral` and `diff` without a rule."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from theorycheck.kernel.algebra import NOTHING, Atom, Poly
from theorycheck.kernel.goals import Goal, require
from theorycheck.kernel.numerics import points
from theorycheck.kernel.numerics.derivatives import NoDerivative, expand_diff
from theorycheck.kernel.numerics.functions import FUNCTIONS, POLYNOMIAL, Cases, smooth_in
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.ranges import Ranges
from theorycheck.kernel.signs import plus, within
from theorycheck.syntax.claim import NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import OO, ZERO, Expr, infinity, node, total
from theorycheck.syntax.traversal import outer_subtrees, substitute, subtrees

if TYPE_CHECKING:
    from theorycheck.kernel.context import Context
    from theorycheck.kernel.normal import Normaliser

MAX_TERMS = 40


def span(tree: Expr) -> tuple[Expr, Expr]:
    """Where the range starts and stops. A sum stops one past its last index, so that ranges join as for integrals."""
    _, _, lower, upper = tree.args
    return lower, upper + 1 if tree.op == "Sum" and not infinity(upper) else upper


def over(op: str, body: Expr, t: Expr, start: Expr, stop: Expr) -> Expr:
    """The sum or the integral with this span."""
    return node(op, body, t, start, stop - 1 if op == "Sum" and not infinity(stop) else stop)


def backwards(tree: Expr) -> Expr:
    """The integral with its ends exchanged."""
    return node(tree.op, *tree.args[:2], tree.args[3], tree.args[2])


def body_at(tree: Expr, place: Expr) -> Expr:
    """The term or the integrand at a place."""
    return substitute(tree.args[0], {tree.args[1].name: place})


def inside(context: Context, tree: Expr, t: Expr, closed: tuple[bool, bool] = (False, False)) -> Context:
    """The context with a new t in the range: an index of a sum, or strictly between the ends that are not closed."""
    _, _, lower, upper = tree.args
    facts = [
        Fact(gap, NONNEGATIVE if is_closed or tree.op == "Sum" else POSITIVE)
        for end, gap, is_closed in zip((lower, upper), (t - lower, upper - t), closed, strict=True)
        if not infinity(end)
    ]
    # A known bound on an end is also a bound on t, which would not be evident.
    for gap, known in product(tuple(facts), context.facts):
        if known.signs in (NONNEGATIVE, POSITIVE) and len(known.expr.free) > 1 and (own := gap.expr.free - t.free):
            both = node("add", gap.expr, known.expr)
            if own <= known.expr.free and own.isdisjoint(context.normal(both).free):
                facts.append(Fact(both, plus(gap.signs, known.signs)))
    return context.assume(*facts, integers=t.free if tree.op == "Sum" else ())


def order(goal: Goal, start: Expr, stop: Expr, signs: int = NONNEGATIVE) -> list[Goal]:
    """Goals under which stop - start has these signs. Only the start may be -oo, and only the stop oo."""
    require(infinity(start) <= 0 <= infinity(stop), "an infinite end is on the wrong side")
    return [] if infinity(start) or infinity(stop) else [goal.ask(stop - start, signs)]


def _terms(tree: Expr, length: fmpq | None) -> list[Expr] | None:
    """The terms of a short sum, given their number."""
    if tree.op != "Sum" or length is None or length.q != 1 or length > MAX_TERMS:
        return None
    return [body_at(tree, tree.args[2] + i) for i in range(int(length.p))]


def _is_entire(tree: Expr) -> bool:
    """Whether an integral is proper, and its integrand smooth in everything and everywhere."""
    parts = [part for part in subtrees(tree.args[0]) if part.args and part.op not in ("add", "neg", "mul")]
    is_smooth = all(part.op in FUNCTIONS and all(smooth_in(part, x) == [[]] for x in part.free) for part in parts)
    return (
        is_smooth and all(FUNCTIONS[part.op].domain(*part.args) == [[]] for part in parts) and OO not in subtrees(tree)
    )


def diff_conditions(tree: Expr) -> Iterator[Cases]:
    """Conditions under which a `diff` node has a value, given by `expand_diff`. Inner ones come first."""
    body, bound, point = tree.args
    for alternatives in _smoothness(body, bound):
        yield [[fact.substitute({bound.name: point}) for fact in case] for case in alternatives]


def _smoothness(body: Expr, x: Expr) -> Iterator[Cases]:
    """Conditions under which the body has a value and is smooth in x. No bound variable is free in them."""
    for part in outer_subtrees(body):
        if part.op == "diff":
            # Differentiating twice needs the inner formula to be smooth in both variables.
            yield from diff_conditions(part)
            yield from _smoothness(body_at(part, part.args[2]), x)
            yield from _smoothness(expand_diff(part), x)
        elif part.op in FUNCTIONS:
            yield smooth_in(part, x.name) if x.name in part.free else FUNCTIONS[part.op].domain(*part.args)
        elif part.op not in POLYNOMIAL and not (part.op == "Integral" and _is_entire(part)):
            yield []


def normal(normaliser: Normaliser, tree: Expr) -> Poly:
    """The normal form of a binder."""
    if tree.op == "diff":
        try:
            if all(any(map(normaliser.holds, cases)) for cases in diff_conditions(tree)):
                return normaliser(expand_diff(tree))
        except NoDerivative:
            pass
        return Atom.of(tree).poly
    body, t, *ends = tree.args
    lower, upper = (end if infinity(end) else normaliser(end).expr for end in ends)
    tree = node(tree.op, body, t, lower, upper)
    if body is ZERO:
        return NOTHING
    if infinity(lower) or infinity(upper):
        is_reversed = infinity(lower) > infinity(upper) and tree.op == "Integral"
    else:
        length = normaliser(span(tree)[1] - lower)
        signs = normaliser.ask(Ranges.signs, length)
        is_reversed = within(signs, NONPOSITIVE)
        if signs == NULL or (is_reversed and tree.op == "Sum"):
            return NOTHING
        if (listed := _terms(tree, length.rational)) is not None:
            return normaliser(total(listed))
    return -Atom.of(backwards(tree)).poly if is_reversed else Atom.of(tree).poly


def has_value(context: Context, tree: Expr) -> bool:
    """Whether a binder evidently has a value at every point, given that its ends do."""
    if tree.op == "diff":
        try:
            if all(map(context.meets, diff_conditions(tree))):
                return True
        except NoDerivative:
            return False
    else:
        # A fact has a value, so its normal form has one, and so does each atom of that.
        stated = (fact.expr for fact in context.facts if any(part.op == tree.op for part in subtrees(fact.expr)))
        if any(atom.expr is tree for expr in stated for atom in context.normal(expr).all_atoms()):
            return True
        first, last = (end.rational for end in tree.args[2:])
        length = last - first + 1 if first is not None and last is not None and first.q == 1 else None
        if (listed := _terms(tree, length)) is not None:
            return all(map(context.is_defined, listed))
        if tree.op == "Integral" and _is_entire(tree):
            return True
    return not tree.free and _is_finite(tree)


@lru_cache(maxsize=256)
@at_kernel_precision
def _is_finite(tree: Expr) -> bool:
    return points.estimate(tree, {}).is_finite()
