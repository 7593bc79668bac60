"""Symbolic derivatives."""

from __future__ import annotations

from functools import lru_cache

from theorycheck.kernel.numerics.functions import FUNCTIONS, KNOWN_BINDERS
from theorycheck.syntax.expr import ONE, ZERO, Expr, fresh, infinity, node, total
from theorycheck.syntax.traversal import substitute


class NoDerivative(ArithmeticError):
    """The table has no formula for this derivative."""


@lru_cache(maxsize=1 << 15)
def derivative(expr: Expr, x: Expr) -> Expr:
    """The derivative in the variable x.

    It has a value, and is the true derivative, at each point where `expr` has a value and `smooth_in` holds for every
    function node that depends on x. Inside a `Sum` that must hold for each term, and inside a `diff` also in its own
    variable. Inside an `Integral` whose body depends on x it must hold on the closed range, where the body must also
    be continuous in the bound variable; and the body must be continuous near each end that depends on x.
    """
    op, args = expr.op, expr.args
    if x.name not in expr.free:
        return ZERO
    if op == "var":
        return ONE
    if op == "add":
        return total(derivative(term, x) for term in args)
    if op == "neg":
        return -derivative(args[0], x)
    if op == "mul":
        return derivative(args[0], x) * args[1] + args[0] * derivative(args[1], x)
    if op == "div" and x.name not in args[1].free:
        return derivative(args[0], x) / args[1]
    if op == "diff":
        return derivative(expand_diff(expr), x)
    if op in KNOWN_BINDERS:
        return _under_binder(expr, x)
    if op not in FUNCTIONS:
        raise NoDerivative(f"{op} has no derivative")
    terms = []
    for arg, partial in zip(args, FUNCTIONS[op].partials(*args), strict=True):
        if x.name in arg.free:
            if partial is None:
                raise NoDerivative(f"no formula for the derivative of {expr} in {x}")
            terms.append(partial * derivative(arg, x))
    return total(terms)


def expand_diff(tree: Expr) -> Expr:
    """The formula for a `diff` node, which is its value under the conditions of `derivative`."""
    body, bound, point = tree.args
    return substitute(derivative(body, bound), {bound.name: point})


def _under_binder(tree: Expr, x: Expr) -> Expr:
    """Leibniz's rule for an integral; term by term for a sum."""
    body, bound, lower, upper = tree.args
    if bound is x:
        bound = fresh(x.name, body.free | x.free)
        body = substitute(body, {x.name: bound})
    terms = []
    if x.name in body.free:
        if infinity(lower) or infinity(upper):
            raise NoDerivative(f"{tree} is not differentiated over an infinite range")
        terms.append(node(tree.op, derivative(body, x), bound, lower, upper))
    for end, direction in ((upper, ONE), (lower, -ONE)):
        if x.name in end.free:
            if tree.op == "Sum":
                raise NoDerivative(f"an end of {tree} depends on {x}")
            terms.append(direction * substitute(body, {bound.name: end}) * derivative(end, x))
    return total(terms)
