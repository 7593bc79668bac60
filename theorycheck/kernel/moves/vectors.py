"""Inner products and lengths. A number counts as a vector of one coordinate."""

from dataclasses import replace
from functools import lru_cache

from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import Known, move
from theorycheck.kernel.goals import require
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node, total, var
from theorycheck.syntax.operators import BINDERS, SCALAR, Sort
from theorycheck.syntax.sorts import Sorts


def multiples(sorts: Sorts, vector: Expr) -> list[tuple[Expr, Expr]]:
    """Pairs of an expanded number and a vector that is no sum or multiple. Their products add up to the vector."""
    op, args = vector.op, vector.args
    if op == "add":
        return [pair for arg in args for pair in multiples(sorts, arg)]
    if op == "neg":
        return [(-scale, part) for scale, part in multiples(sorts, args[0])]
    if op == "div":
        return [(scale / expanded(sorts, args[1], False), part) for scale, part in multiples(sorts, args[0])]
    if op == "mul":
        factor, inner = args if sorts.of(args[1]) is Sort.VECTOR else args[::-1]
        return [(expanded(sorts, factor) * scale, part) for scale, part in multiples(sorts, inner)]
    return [] if vector is ZERO else [(ONE, vector)]


def entry(first: Expr, second: Expr) -> Expr:
    """The inner product, in one order."""
    return node("dot", *sorted((first, second), key=lambda vector: vector.key))


@lru_cache(maxsize=1 << 14)
def expanded(sorts: Sorts, tree: Expr, opens_squares: bool = True) -> Expr:
    """A formula that has the number's value wherever that has one, with `dot` multiplied out.

    So is `norm(v)^2`, except in a denominator or under a function such as a root, where it is the plainer form.
    """
    op, args = tree.op, tree.args
    if opens_squares and op == "pow" and args[0].op == "norm" and args[1].rational == 2:
        op, args = "dot", args[0].args * 2
    if op in ("dot", "norm") and all(sorts.of(arg) is Sort.NUMBER for arg in args):
        op = "mul" if op == "dot" else "abs"
    if op == "dot":
        left, right = (multiples(sorts, arg) for arg in args)
        return total(a * b * entry(u, v) for a, u in left for b, v in right)
    if op not in SCALAR or op in BINDERS or not args:
        return tree
    opened = 1 if op == "div" else len(args) * (op in ("add", "neg", "mul", "abs", "min", "max", "exp"))
    return node(op, *(expanded(sorts, arg, opens_squares and i < opened) for i, arg in enumerate(args)))


def _hidden(tree: Expr, names: dict[Expr, Expr]) -> Expr:
    """The formula with a new variable for each variable, and for each part that is no function of real numbers."""
    if tree.op == "var" or tree.op in BINDERS or tree.op not in SCALAR:
        return names.setdefault(tree, var(f"x{len(names)}"))
    return node(tree.op, *(_hidden(arg, names) for arg in tree.args)) if tree.args else tree


def _vanishes(sorts: Sorts, tree: Expr) -> bool:
    """Whether a number, or each coefficient of a vector, is 0 by algebra alone."""
    if sorts.of(tree) is Sort.VECTOR:
        # Each vector stands for any one of its coordinates.
        formula = total(scale * part for scale, part in multiples(sorts, tree))
    else:
        formula = expanded(sorts, tree)
    return Context.of().equal(_hidden(formula, {}), ZERO)


def excess(comparison: Expr) -> Expr:
    """The larger side less the smaller one. For an equation, the left side less the right one."""
    require(comparison.op in ("<", "<=", "==", ">=", ">"), f"{comparison} is no equation or inequality")
    require(not any(map(infinity, comparison.args)), "infinity is no value")
    large, small = comparison.args[::-1] if comparison.op in ("<", "<=") else comparison.args
    return large - small


def weighted(sorts: Sorts, weight: Expr, tree: Expr) -> Expr:
    """The product, which for two vectors is the inner one."""
    return node("dot", weight, tree) if sorts.of(weight) is sorts.of(tree) is Sort.VECTOR else weight * tree


@move
def combine(known: Known, goal: Expr, weights: tuple[Expr, ...], facts: tuple[Expr, ...]) -> None:
    """The goal is a weighted sum of known comparisons, by the ring laws and since `dot` is symmetric and bilinear.

    The weight of an inequality is a number that is not negative. That of an equation is any number or vector.
    """
    require(len(weights) == len(facts), "each fact needs a weight")
    known.require_value(goal, *weights)
    rest, is_strict = excess(goal), False
    for weight, fact in zip(weights, facts, strict=True):
        known.require_true(fact)
        rest -= weighted(known.sorts, weight, excess(fact))
        if fact.op != "==":
            require(goal.op != "==", "an equation is no sum of inequalities")
            is_positive = (weight.rational or 0) > 0 or known.is_true(known.read(node(">", weight, ZERO)))
            if not is_positive:
                known.require_true(node(">=", weight, ZERO))
            is_strict |= is_positive and fact.op in ("<", ">")
    require(is_strict or goal.op not in ("<", ">"), "no strict inequality has a positive weight")
    require(_vanishes(known.sorts, known.read(rest)), f"{goal} is not that sum")
    known.learn_condition(goal)


@move
def length(known: Known, vector: Expr) -> None:
    """`dot(v, v)` is a sum of squares and `norm(v)` is its root, so they are 0 only if each coordinate is."""
    norm, square = node("norm", vector), node("dot", vector, vector)
    known.require_value(norm)
    for fact in (node(">=", norm, ZERO), node(">=", square, ZERO), node("==", norm * norm, square)):
        known.learn_condition(fact)
    if known.is_true(node("<=", square, ZERO)):
        known.learn_condition(node("==", vector, ZERO))


@move
def direction(known: Known, name: str) -> None:
    """The dimension is at least 1, so a new name may stand for a fixed vector of length 1."""
    require(name.isidentifier() and name not in known.names, f"the name {name} is not new")
    known.sorts = replace(known.sorts, vectors=known.sorts.vectors | {name})
    known.learn_condition(node("==", node("dot", var(name), var(name)), ONE))
