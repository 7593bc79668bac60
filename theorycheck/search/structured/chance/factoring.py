"""The mean of a product of independent factors, and conditions that can be left out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.moves.independence import apart, factorisation
from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.chance.steps import (
    INDEPENDENCE,
    chain,
    draws,
    factors_of,
    line_in,
    mean_of,
    recast,
    rewrite,
    show_independent,
)
from theorycheck.search.structured.forms import peel, plainest
from theorycheck.search.structured.grounding import indicators
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node, product
from theorycheck.syntax.traversal import substitute, subtrees


@rewrite(*INDEPENDENCE)
def factored(scene: Scene, mean: Expr) -> Expr | None:
    """The mean of a product as the product of the means."""
    for body in _products(scene, mean):
        with suppress(*SETBACKS):
            form = factorise(scene, other := mean_of(body, *mean.args[1:]))
            recast(scene, mean, body)
            return chain(scene, mean, other, form)
    return None


def factorise(scene: Scene, mean: Expr) -> Expr:
    """The product of the means of the factors as they stand, which is then known to equal this mean."""
    independence, form = scene.checked(factorisation, mean)
    show_independent(scene, independence)
    scene.show_value(form)
    scene.make("factorise", mean)
    return form


def _products(scene: Scene, mean: Expr) -> Iterator[Expr]:
    """The body as a long product, or as two factors that share no random variable."""
    body = mean.args[0]
    if body.op == "Product":
        yield body
    if body.op == "dot" or not scene.is_number(body):
        is_product = body.op in ("dot", "mul") and all(map(scene.is_random, body.args))
        yield from (body, node(body.op, *body.args[::-1])) if is_product else ()
        return
    factors = [part for factor in factors_of(body) for part in _split(scene, factor)]
    groups: list[tuple[set[Expr], list[Expr]]] = []
    for factor in factors:
        own = set(draws(scene, factor))
        linked = [group for group in groups if group[0] & own or not group[0] or not own]
        linked = linked if own else linked[:1]
        groups = [group for group in groups if group not in linked]
        groups.append(
            (own.union(*(group[0] for group in linked)), [f for group in linked for f in group[1]] + [factor])
        )
    if len(groups) > 1:
        for _, chosen in groups:
            yield node(
                "mul", product(chosen), product(f for _, others in groups if others is not chosen for f in others)
            )
    elif body.op == "exp":
        for way in (_but_last, _as_product):
            with suppress(*SETBACKS):
                yield from way(scene, body)


def _split(scene: Scene, factor: Expr) -> list[Expr]:
    """An exponential of a sum as those of its terms."""
    if factor.op != "exp":
        return [factor]
    terms = scene.atoms.poly(factor.args[0]).ordered
    return [call("exp", scene.atoms.reveal(Poly.of(powers).scale(scale).expr)) for powers, scale in terms]


def _but_last(scene: Scene, body: Expr) -> Iterator[Expr]:
    """The exponential of a sum as that of its last term times the rest, where the claim writes that rest."""
    for total in (atom for atom in atoms_of(body) if atom.op == "Sum" and scene.is_random(atom)):
        shorter = canonical(node("Sum", *total.args[:3], total.args[3] - 1))
        if any(shorter in subtrees(canonical(tree)) for tree in scene.work.claim.trees):
            slope, rest = line_in(scene, body.args[0], total)
            parts = peel(scene, total)
            split = node("mul", call("exp", slope * shorter + rest), call("exp", slope * parts.args[1]))
            closing.conclude(scene, node("==", body, split), [node("==", total, parts)])
            yield split


def _as_product(scene: Scene, body: Expr) -> Iterator[Expr]:
    for total in (atom for atom in atoms_of(body) if atom.op == "Sum" and scene.is_random(atom)):
        slope, rest = line_in(scene, body.args[0], total)
        if rest is ZERO and not scene.is_random(slope):
            equation = library.use(scene, "exponential-of-sum", 0, **library.over(total), l=slope)
            closing.conclude(scene, node("==", body, equation.args[1]), [equation])
            yield equation.args[1]


@rewrite(*INDEPENDENCE)
def unconditioned(scene: Scene, mean: Expr) -> Expr | None:
    """A conditional mean without the conditions that are independent of all else."""
    body, *given = mean.args
    choices = [[], *([other for other in given if other is not member] for member in given)]
    for kept in choices[: len(given) + (len(given) > 1)]:
        with suppress(*SETBACKS):
            show_independent(scene, apart((body, *kept), tuple(member for member in given if member not in kept)))
            scene.make("ignore", mean, other := canonical(node("Expect", body, *kept)))
            return other
    return None


@rewrite(*INDEPENDENCE)
def on_diagonal(scene: Scene, mean: Expr) -> Expr | None:
    """A mean about two terms of a sequence, at indices of two sums, by whether those are equal."""
    terms = list(dict.fromkeys(draws(scene, mean.args[0])))
    pairs = [pair for a, b in combinations(terms, 2) if a.op == b.op for pair in zip(a.args, b.args, strict=True)]
    pairs = [pair for pair in pairs if pair[0] is not pair[1] and set(pair) <= set(scene.indices)]
    if len(pairs) != 1 or not scene.is_number(mean) or scene.can_show(node("!=", *pairs[0])):
        return None
    outer, inner = sorted(pairs[0], key=scene.indices.index)
    same = node("==", inner, outer)
    if scene.holds(same):
        return None
    apart_case = scene.branch(node("not", same))
    apart_case.show(node("!=", outer, inner), 0)
    if (off := plainest(apart_case, mean)) is mean:
        return None
    on = canonical(substitute(mean, {inner.name: outer}))
    scene.show_value(form := off + node("Ind", same) * (on - off))
    goal = canonical(node("==", mean, form))

    def finish(case: Scene) -> None:
        indicators(case, goal, 1)
        if case.holds(same):
            case.replace(mean, inner, outer)
        else:
            case.show(node("==", mean, plainest(case, mean)), 0)
        value = node("==", node("Ind", same), ONE if case.holds(same) else ZERO)
        closing.conclude(case, goal, [value, node("==", mean, on if case.holds(same) else off)])

    scene.split(same, goal, finish, finish)
    return form
