"""Formulas that are linear in some draws. Their means and variances are formulas in the moments of the laws."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from theorycheck.syntax.expr import ONE, ZERO, Expr, node
from theorycheck.syntax.operators import INDEX
from theorycheck.syntax.traversal import replace_parts, subtrees
from theorycheck.tightness.arrays import is_term, name_of
from theorycheck.tightness.space import Space


class Summand(NamedTuple):
    """The body of a sum is a + weight*term, with a draw of its own for each index. Neither a nor weight reads those."""

    term: Expr
    weight: Expr


def moment(kind: str, term: Expr) -> Expr:
    """The term's `mean`, `variance` or `scale`, as a term of one of `Space.moments`."""
    return node(f"{kind} {name_of(term)}{INDEX}", *term.args)


def summands(total: Expr, space: Space) -> Iterator[Summand]:
    """Each way to read the body of a sum as one."""
    body, index, *ends = total.args
    if any(map(space.is_random, ends)):
        return
    for term in filter(space.is_drawn, subtrees(body)):
        steps = (_slope(each, index, lambda part: index.name in part.free) for each in term.args)
        if any(step is not None and step.rational for step in steps):
            weight = _slope(body, term, lambda part: name_of(term) in space.sources([part]))  # noqa: B023
            if weight is not None:
                yield Summand(term, weight)


def with_body(total: Expr, body: Expr, op: str = "Sum") -> Expr:
    """Another sum, or an extreme, over the same range."""
    return node(op, body, *total.args[1:])


def at_mean(tree: Expr, term: Expr) -> Expr:
    """The tree with the term's mean in its place."""
    return replace_parts(tree, {term: moment("mean", term)})


def exact_mean(tree: Expr, space: Space) -> Expr | None:
    """The mean of a formula that is linear in all its draws."""
    if not space.is_random(tree):
        return tree
    if space.is_drawn(tree):
        return moment("mean", tree)
    random = [arg for arg in tree.args if space.is_random(arg)]
    is_scaled = len(random) == 1 and (tree.op == "mul" or (tree.op in ("div", "Sum") and random[0] is tree.args[0]))
    if not (is_scaled or tree.op in ("add", "neg")):
        return None
    means = [exact_mean(arg, space) for arg in tree.args]
    return None if None in means else node(tree.op, *filter(None, means))


def exact_variance(tree: Expr, space: Space) -> Expr | None:
    """The variance of one draw, or of a weighted sum of the terms of a sequence, scaled and shifted."""
    if space.is_drawn(tree):
        return moment("variance", tree)
    if tree.op == "Sum":
        for term, weight in summands(tree, space):
            if not space.is_random(at_mean(tree.args[0], term)):
                space.check_independent([name_of(term)])
                return with_body(tree, weight**2 * moment("variance", term))
    random = [arg for arg in tree.args if space.is_random(arg)]
    if len(random) != 1 or is_term(tree) or (factor := _slope(tree, random[0], space.is_random)) is None:
        return None
    return (variance := exact_variance(random[0], space)) and factor**2 * variance


def _slope(tree: Expr, part: Expr, moves: Callable[[Expr], bool]) -> Expr | None:
    """The b for which the tree is a + b*part, where neither a nor b `moves`."""
    if tree is part or not moves(tree):
        return ONE if tree is part else ZERO
    if tree.op not in ("add", "neg", "mul", "div"):
        return None
    slopes = list(filter(None, (_slope(arg, part, moves) for arg in tree.args)))
    first, last = tree.args[0], tree.args[-1]
    if len(slopes) < len(tree.args):
        return None
    if tree.op in ("add", "neg"):
        return sum(slopes, ZERO) if tree.op == "add" else -slopes[0]
    if not moves(last):
        return slopes[0] * last if tree.op == "mul" else slopes[0] / last
    return first * slopes[1] if tree.op == "mul" and not moves(first) else None
