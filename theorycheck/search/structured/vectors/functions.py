"""What the classes of the functions say of the points that occur."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from theorycheck.kernel.moves.classes import gap, inequalities
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.vectors import norms
from theorycheck.search.structured.vectors.offers import DEFINED, DERIVED, Offer, restate
from theorycheck.search.structured.vectors.spans import Span, is_vector, shows_scalar
from theorycheck.search.structured.vectors.terms import classes_of, measure, points_of
from theorycheck.syntax.expr import ONE, ZERO, Expr, node

MONOTONE = ("increasing", "decreasing")
_MAX_POINTS = 6


class Bend(NamedTuple):
    """A class, with the bound that it puts on the curvature from one side."""

    kind: Expr
    curvature: Expr

    def at(self, scene: Scene, x: Expr, y: Expr, position: int) -> Expr:
        """Make the class's first or last inequality at the points known, and return it."""
        take(self.kind, x, y, scene)
        return inequalities(self.kind, x, y)[position]


def take(kind: Expr, x: Expr, y: Expr, scene: Scene) -> None:
    """Make known what the class says of two points."""
    scene.show_value(x, y)
    scene.make("belongs", kind, x, y)


def bends(kinds: Sequence[Expr]) -> tuple[Bend | None, Bend | None]:
    """The best lower and upper bounds on the curvature that a function's classes give."""
    named = {kind.op: kind for kind in kinds}
    lows = (Bend(named[op], sign * named[op].args[-1] if sign else ZERO) for op, sign in _LOWER if op in named)
    highs = (Bend(named[op], named[op].args[-1] if sign else ZERO) for op, sign in _UPPER if op in named)
    return next(lows, None), next(highs, None)


_LOWER = (("strongly_convex", 1), ("convex", 0), ("smooth", -1))
_UPPER = (("concave", 0), ("smooth", 1))


def by_function(span: Span, parts: Sequence[Expr]) -> Iterator[tuple[list[Expr], list[Expr]]]:
    """For each function that occurs, its classes and its points."""
    kinds = classes_of(span.scene)
    for function in dict.fromkeys(kind.args[0] for kind in kinds):
        yield [kind for kind in kinds if kind.args[0] is function], points_of(span, function, parts)[:_MAX_POINTS]


def definitions(span: Span, parts: Sequence[Expr]) -> Iterator[Offer]:
    """Each class at each two points. What a monotone one says of points in a known order is known at once."""
    for kinds, points in by_function(span, parts):
        for kind in kinds:
            for x, y in (combinations if kind.op == "lipschitz" else permutations)(points, 2):
                if kind.op in MONOTONE and span.scene.can_show(node("<=", x, y)):
                    take(kind, x, y, span.scene)
                elif kind.op not in MONOTONE:
                    yield from (Offer(each, DEFINED, partial(take, kind, x, y)) for each in inequalities(kind, x, y))


def consequences(span: Span, parts: Sequence[Expr], has_lengths: bool) -> Iterator[Offer]:
    """What the definitions give by way of points that do not occur. Some of it only serves unsquared lengths."""
    for kinds, points in by_function(span, parts):
        low, high = bends(kinds)
        if low and high:
            yield from (_interpolation(low, high, x, y) for x, y in permutations(points, 2))
        for kind in (kind for kind in kinds if kind.op == "smooth" and has_lengths):
            sloped = [x for x in points if node("grad", kind.args[0], x) in parts]
            yield from (_gradients(kind, x, y) for x, y in combinations(sloped, 2))
        for side, bend in ((1, low), (-1, high)):
            if bend and bend.kind.op != "smooth":
                sloped = [
                    x for x in points if node("grad", bend.kind.args[0], x) in parts or not is_vector(span.scene, x)
                ]
                yield from (offer for kind in kinds for x in sloped for offer in _slope(kind, bend, side, x))


def _interpolation(low: Bend, high: Bend, x: Expr, y: Expr) -> Offer:
    """With curvature between m and M, the gradients at x and y bound the gap from below."""
    function, m = low.kind.args[0], low.curvature
    turn = node("grad", function, y) - node("grad", function, x) - m * (y - x)
    width, room = high.curvature - m, gap(function, x, y) - m / 2 * node("norm", y - x) ** 2
    goal = node("<=", node("dot", turn, turn), 2 * width * room)

    def by_step(step: Expr, scene: Scene) -> Expr:
        z = y - step * turn
        bound = node("<=", (step - width * step * step / 2) * node("dot", turn, turn), room)
        restate(scene, bound, low.at(scene, x, z, 0), high.at(scene, y, z, -1))
        return bound

    def wide(scene: Scene) -> None:
        scene.show_value(ONE / width)
        scene.show(node(">=", 2 * width, ZERO), 0)
        Span(scene).conclude(goal, [(2 * width, by_step(ONE / width, scene))])

    def narrow(scene: Scene) -> None:
        # The gap has no room, so the gradients differ by just m*(y - x).
        distance, square = node("norm", y - x) ** 2, node("dot", turn, turn)
        restate(scene, upper := node("<=", room, width / 2 * distance), high.at(scene, x, y, -1))
        restate(scene, lower := node(">=", room, ZERO), low.at(scene, x, y, 0))
        signs = [node(">=", measure(scene, each), ZERO) for each in (turn, y - x)]
        closing.conclude(scene, goal, [by_step(ONE, scene), upper, lower, node(">=", square, ZERO), *signs])

    def show(scene: Scene) -> None:
        scope = scene.branch()
        if shows_scalar(scope, is_wide := node(">", width, ZERO)):
            wide(scope)
        else:
            scope.split(is_wide, goal, wide, narrow)
        scene.keep(goal, scope)

    return Offer(goal, DERIVED, show)


def _gradients(kind: Expr, x: Expr, y: Expr) -> Offer:
    """The gradient of a smooth function is Lipschitz."""
    (function, limit), low, high = kind.args, Bend(kind, -kind.args[1]), Bend(kind, kind.args[1])
    turn = node("grad", function, y) - node("grad", function, x)
    small, large = node("norm", turn), limit * node("norm", y - x)

    def show(scene: Scene) -> None:
        scope, offers = scene.branch(), [_interpolation(low, high, *ends) for ends in ((x, y), (y, x))]
        for offer in offers:
            offer.show(scope)
        span = Span(scope)
        for vector in (turn, y - x):
            measure(scope, vector)
        span.root_all()
        span.conclude(
            node("<=", node("mul", small, small), node("mul", large, large)),
            [(ONE / 2, offer.condition) for offer in offers],
        )
        scene.keep(library.use(scope, "root-below", 0, a=small, b=large), scope)

    return Offer(node("<=", small, large), DERIVED, show)


def _slope(kind: Expr, bend: Bend, side: int, x: Expr) -> Iterator[Offer]:
    """The gradient of a convex or concave function obeys a Lipschitz bound, and has the sign of a monotone function."""
    slope = node("grad", kind.args[0], x)

    def tangent(scene: Scene, z: Expr) -> list[Expr]:
        """That the function lies on one side of its tangent at z."""
        fact, plain = bend.at(scene, x, z, 0), node(">=", side * gap(kind.args[0], x, z), ZERO)
        square = node("dot", z - x, z - x)
        measure(scene, z - x)
        if bend.curvature is not ZERO:
            scene.show(node(">=", bend.curvature / 2, ZERO), 0)
        Span(scene).conclude(
            plain, [(ONE, fact), *[(bend.curvature / 2, node(">=", square, ZERO))] * (bend.curvature is not ZERO)]
        )
        return [plain]

    def bounded(goal: Expr, scene: Scene) -> None:
        z, size, scope = x + side * slope, goal.args[0], scene.branch()
        take(kind, x, z, scope)
        span = Span(scope)
        if is_vector(scope, x):
            norms.lines(span, [slope, z - x])
            span.root_all()
        facts = [*tangent(scope, z), inequalities(kind, x, z)[side > 0]]
        span.conclude(bound := node("<=", size * size, kind.args[1] * size), [(ONE, fact) for fact in facts])
        closing.conclude(scope, goal, [bound, node(">=", kind.args[1], ZERO)])
        scene.keep(goal, scope)

    def signed(goal: Expr, scene: Scene) -> None:
        step, scope = -side if kind.op == "increasing" else side, scene.branch()
        ends = (x, x + step) if step > 0 else (x + step, x)
        scope.show(node("<=", *ends), 0)
        take(kind, *ends, scope)
        restate(scope, goal, *tangent(scope, x + step), *inequalities(kind, *ends))
        scene.keep(goal, scope)

    if kind.op == "lipschitz":
        goal = node("<=", node("norm", slope), kind.args[1])
        yield Offer(goal, DERIVED, partial(bounded, goal))
    elif kind.op in MONOTONE:
        goal = node(">=" if kind.op == "increasing" else "<=", slope, ZERO)
        yield Offer(goal, DERIVED, partial(signed, goal))
