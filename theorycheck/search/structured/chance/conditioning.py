"""Conditioning on what the claim conditions on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from theorycheck.kernel.spelling import names_in
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.chance.steps import (
    AFRESH,
    chain,
    factors_of,
    hypotheses_on,
    is_conditional,
    mean_of,
    recast,
    rewrite,
    speaks_of,
    worked_out,
)
from theorycheck.search.structured.forms import plainest
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.tangents import by_tangents
from theorycheck.syntax.claim import ANY, NULL, SYMBOLS
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, product
from theorycheck.syntax.traversal import outer_subtrees

_MAX_CONDITIONS = 3


def tower(scene: Scene, mean: Expr, given: tuple[Expr, ...]) -> Expr:
    """The mean of the body's mean under a finer condition, which is then known to equal this mean."""
    nested = mean_of(mean_of(mean.args[0], *given), *mean.args[1:])
    scene.show_determined(given, *mean.args[1:])
    scene.show_value(nested)
    scene.make("tower", nested)
    return nested


def _ways(scene: Scene, body: Expr) -> Iterator[tuple[Expr, Expr, str]]:
    """The body as a weight, a part, and the product that joins them."""
    yield ONE, body, "mul"
    if body.op == "dot":
        yield from ((body.args[0], body.args[1], "dot"), (body.args[1], body.args[0], "dot"))
    elif len(factors := factors_of(body)) > 1:
        for position, factor in enumerate(factors):
            yield product(factors[:position] + factors[position + 1 :]), factor, "mul"


def take_out(scene: Scene, mean: Expr, weight: Expr, inner: Expr, op: str) -> Expr:
    """Show that the mean of weight*X, as the first one is, equals that of weight*Expect(X, G). Returns the second."""
    given = inner.args[1:]
    nested = tower(scene, mean, given)
    if weight is ONE:
        return nested
    whole, weighted = nested.args[0], node(op, weight, inner)
    Averaging(scene, whole).average({whole: -ONE, inner: weight}, ZERO, "==", 1)
    scene.show(node("==", whole, weighted), 1)
    return chain(scene, mean, nested, recast(scene, nested, weighted, 0))


@rewrite("given")
def flattened(scene: Scene, mean: Expr) -> Expr | None:
    """The mean of a conditional mean times a weight that the condition determines, without that condition."""
    for weight, inner, op in _ways(scene, mean.args[0]):
        if inner.op == "Expect" and is_conditional(inner) and scene.is_determined(weight, inner.args[1:]):
            plain = mean_of(inner.args[0] if weight is ONE else node(op, weight, inner.args[0]), *mean.args[1:])
            scene.show_value(plain)
            other = take_out(scene, plain, weight, inner, op)
            recast(scene, mean, other.args[0])
            return chain(scene, mean, other, plain)
    return None


@rewrite("given")
def by_hypothesis(scene: Scene, mean: Expr) -> Expr | None:
    """A mean in which a factor gives way to its conditional mean, where the hypotheses give that a value."""
    for given in conditions_near(scene, mean)[:_MAX_CONDITIONS]:
        for weight, part, op in _ways(scene, mean.args[0]):
            inner = mean_of(part, *given)
            if inner is mean or scene.is_determined(part, given) or not scene.is_determined(weight, given):
                continue
            with suppress(*SETBACKS):
                scene.show_determined(given, *mean.args[1:])
                scene.show_value(inner)
                if not any(map(is_conditional, outer_subtrees(value := worked_out(scene, inner)))):
                    other = take_out(scene, mean, weight, inner, op)
                    return chain(scene, mean, other, scene.replace(other, inner, value))
    return None


def conditions_near(scene: Scene, tree: Expr) -> list[tuple[Expr, ...]]:
    """What the tree and the hypotheses on its random variables condition on."""
    hypotheses_on(scene, tree)
    names = names_in(tree) & (scene.known.sorts.random | scene.known.sorts.events)
    sides = [side for pair in scene.known.signs if pair not in scene.derived for side in pair]
    bodies = [atom.args[0] for atom in atoms_of(tree) if atom.op == "Expect"]
    means = [part for each in (*bodies, *sides) for part in outer_subtrees(each) if is_conditional(part)]
    indices = frozenset(index.name for index in scene.indices) & tree.free
    means = sorted((mean for mean in means if names & names_in(mean)), key=lambda mean: len(indices - mean.free))
    return list(dict.fromkeys(mean.args[1:] for mean in means))


def conditioned(scene: Scene, goal: Expr, effort: int) -> None:
    """Compare the conditional means of the bodies, and average that."""
    if not speaks_of(scene, "given") or scene.known.sure is not None or not closing.is_comparison(scene, goal):
        return
    means = [atom for atom in atoms_of(goal) if atom.op == "Expect" and atom not in scene.frozen]
    for given in conditions_near(scene, goal)[:_MAX_CONDITIONS] if means else ():
        if not scene.holds(goal) and str(given) not in scene.marks and scene.is_due("conditioned", goal, given, effort):
            scope, forms = scene.branch(), {}
            scope.marks |= {str(given), AFRESH}
            for mean in means:
                if mean.args[1:] != given and not scope.is_determined(mean.args[0], given):
                    with suppress(*SETBACKS):
                        forms[mean] = tower(scope, mean, given)
                        scope.note_derived(mean, forms[mean])
            if forms:
                by_tangents(scope, goal, effort, forms)
            if scope.holds(goal):
                scene.keep(goal, scope)


def unconditionally(scene: Scene, goal: Expr, _effort: int) -> None:
    """The mean of each hypothesis that bounds the conditional mean of what the goal takes the plain mean of."""
    if not speaks_of(scene, "given") or scene.known.sure is not None:
        return
    means = {atom.args[0]: atom for atom in atoms_of(goal) if atom.op == "Expect" and len(atom.args) == 1}
    for (own, bound), signs in list(scene.known.signs.items()):
        is_bound = own.op == "Expect" and is_conditional(own) and (own, bound) not in scene.derived and own is not bound
        if (
            is_bound
            and signs | NULL != ANY
            and own.args[0] in means
            and scene.is_number(own)
            and scene.is_due("unconditionally", own, bound)
        ):
            with suppress(*SETBACKS):
                scope, mean, symbol = scene.branch(), means[own.args[0]], SYMBOLS[signs | NULL]
                nested = tower(scope, mean, own.args[1:])
                scope.show_value(level := mean_of(bound))
                Averaging(scope, nested).compare(nested, symbol, level, 0)
                scope.show(fact := node(symbol, mean, plainest(scope, level)), 0)
                scene.keep(fact, scope)
