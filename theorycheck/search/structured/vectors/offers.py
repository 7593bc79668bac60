"""A fact that a weighted sum may use. It is shown only once it is chosen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from theorycheck.kernel.moves.vectors import excess
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.vectors.spans import Span
from theorycheck.syntax.expr import ONE, ZERO, Expr, node

# What it costs to use a known fact, the definition of a class, and a fact that needs a proof of its own.
KNOWN, DEFINED, DERIVED = 1, 2, 4


class Offer(NamedTuple):
    """`show` makes the condition known in a scene."""

    condition: Expr
    cost: float = KNOWN
    show: Callable[[Scene], object] = lambda _: None
    is_product: bool = False


def restate(scene: Scene, goal: Expr, *facts: Expr) -> None:
    """Show a goal that is the plain sum of some known comparisons."""
    if not scene.holds(goal):
        Span(scene).conclude(goal, [(ONE, fact) for fact in facts])


def product(first: Offer, second: Offer) -> Offer:
    """The product of two inequalities, or of an inequality and an equation."""
    symbol = "==" if second.condition.op == "==" else ">="
    goal = node(symbol, excess(first.condition) * excess(second.condition), ZERO)
    return Offer(goal, first.cost + second.cost + 1, partial(_multiply, goal, first, second), True)


def squared(offer: Offer, small: Expr) -> Offer:
    """An inequality between the squares, where the offer is an upper bound on a number that is not negative."""
    twice = Offer(node(">=", excess(offer.condition) + 2 * small, ZERO), 0, partial(_beyond, offer, small))
    return product(twice, offer)._replace(cost=offer.cost, is_product=False)


def _beyond(offer: Offer, small: Expr, scene: Scene) -> None:
    offer.show(scene)
    scene.show(sign := node(">=", small, ZERO), 0)
    restate(scene, node(">=", excess(offer.condition) + 2 * small, ZERO), offer.condition, sign, sign)


def _multiply(goal: Expr, first: Offer, second: Offer, scene: Scene) -> None:
    first.show(scene)
    second.show(scene)
    weight = excess(first.condition)
    if goal.op != "==":
        restate(scene, node(">=", weight, ZERO), first.condition)
    scene.make("combine", goal, (weight,), (second.condition,))
