"""The method for a goal about vectors or functions, and the cases that it may need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.moves.vectors import excess
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing, library, showing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.grounding import undecided
from theorycheck.search.structured.scene import ABSURDITY, SETBACKS, Scene
from theorycheck.search.structured.vectors import functions, norms
from theorycheck.search.structured.vectors.spans import Span, is_vector, shows_scalar
from theorycheck.search.structured.vectors.summing import Degenerate, Problem
from theorycheck.search.structured.vectors.terms import (
    identify,
    is_about_vectors,
    is_geometric,
    lengths,
    occurring,
    parts_of,
    show_zero,
)
from theorycheck.search.structured.work import Method
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS
from theorycheck.syntax.expr import ZERO, Expr, infinity, node

_MAX_CASES, _MAX_BOUNDS = 3, 6
# The mark of a scene in which a weighted sum is being shown.
BUSY = "weighing"


def by_squares(scene: Scene, goal: Expr, effort: int) -> None:
    """Show the goal from the facts, the classes of the functions, and that squares are not negative."""
    if not is_about_vectors(scene) or BUSY in scene.marks or any(map(infinity, goal.args)):
        return
    is_vectorial = any(is_vector(scene, side) for side in goal.args)
    if is_vectorial or any(map(is_geometric, parts_of(goal) if effort < 2 else occurring(scene, goal))):
        _attempt(scene, goal)
    elif not any(atom not in scene.frozen and atom.op != "Ind" for atom in atoms_of(goal)):
        # The last case about vectors may be impossible.
        cases = [case for case in map(_as_comparison, scene.assumed) if case and any(map(is_geometric, parts_of(case)))]
        for case in cases[-1:]:
            _attempt(scene, node(SYMBOLS[ANY ^ SIGNS[case.op]], *case.args))


def _as_comparison(case: Expr) -> Expr | None:
    if case.op == "not" and case.args[0].op in SIGNS:
        return node(SYMBOLS[ANY ^ SIGNS[case.args[0].op]], *case.args[0].args)
    return case if case.op in SIGNS else None


def _attempt(scene: Scene, goal: Expr) -> None:
    if scene.is_due("squares", goal, len(scene.hypotheses(goal)), len(scene.forms)):
        scope = scene.branch()
        scope.marks.add(BUSY)
        _show(scope, goal, _MAX_CASES)
        scene.keep(goal, scope)


def by_bounds(scene: Scene, goal: Expr, _effort: int) -> None:
    """Hand the inequalities for the lengths, inner products and values that occur to the search for real variables."""
    is_wanted = is_about_vectors(scene) and BUSY not in scene.marks and closing.is_comparison(scene, goal)
    if not is_wanted or not any(map(is_geometric, parts_of(goal))) or not scene.is_due("bounds", goal):
        return
    scope = scene.branch()
    span, parts, count = Span(scope), occurring(scope, goal), len(scope.known.signs)
    identify(span, parts)
    offers = list(functions.definitions(span, parts))[:_MAX_BOUNDS]
    parts += [part for offer in offers for part in parts_of(offer.condition)]
    products = [part for part in dict.fromkeys(parts) if part.op == "dot" and part.args[0] is not part.args[1]]
    products = [part for part in products if all(is_vector(scope, arg) for arg in part.args)][:_MAX_BOUNDS]
    vectors = [part.args[0] for part in parts if part.op == "norm" and is_vector(scope, part.args[0])]
    found = norms.lines(span, [*vectors, *(arg for part in products for arg in part.args)])
    offers += [offer for part in products for offer in norms.angles(part.args)]
    for offer in (*offers, *islice(norms.triangles(span, found), _MAX_BOUNDS)):
        with suppress(*SETBACKS):
            if not scope.holds(offer.condition):
                offer.show(scope)
    if len(scope.known.signs) > count:
        lengths(scope, goal)
        closing.fully(scope, goal)
    if scope.holds(goal):
        scene.keep(goal, scope)


def only(*methods: Method) -> Method:
    """The methods as one, for claims about vectors or functions."""

    def run(scene: Scene, goal: Expr, effort: int) -> None:
        if is_about_vectors(scene) and BUSY not in scene.marks:
            showing.in_turn(scene, goal, effort, methods)

    return run


def _show(scene: Scene, goal: Expr, cases: int) -> None:
    lengths(scene, goal)
    if goal.op == "==":
        _equate(scene, goal, cases)
    elif goal.op != "!=":
        _bound(scene, goal, cases)
    elif is_vector(scene, difference := goal.args[0] - goal.args[1]):
        _bound(scene, positive := node(">", node("dot", difference, difference), ZERO), cases)
        scene.split(goal, goal, lambda _: None, lambda no: Span(no).conclude(ABSURDITY, [(ZERO + 1, positive)]))
    else:
        raise Missing(f"{goal} has no side")


def _equate(scene: Scene, goal: Expr, cases: int) -> None:
    span, (left, right) = Span(scene), goal.args
    identify(span, occurring(scene, goal))
    if span.equate(left, right):
        return
    span.root(part for part in occurring(scene, goal) if part.op == "norm" and is_vector(scene, part.args[0]))
    if span.equate(left, right):
        return
    if is_vector(scene, left - right):
        _bound(scene, node("<=", node("dot", left - right, left - right), ZERO), cases)
        show_zero(scene, left, right)
    else:
        for symbol in ("<=", ">="):
            _bound(scene, node(symbol, left, right), cases)


def _bound(scene: Scene, goal: Expr, cases: int) -> None:
    if scene.holds(goal):
        return
    problem, conditions = Problem(scene.branch(), goal), []
    for way in (_directly, _squared):
        try:
            way(problem, goal)
            scene.keep(goal, problem.scene)
            return
        except Degenerate as error:
            conditions.append(node("==", error.divisor, ZERO))
        except SETBACKS:
            continue
    conditions = [*_forks(problem, goal), *conditions]
    condition = next((each for each in conditions if undecided(problem.scene, each)), None)
    if condition is None or not cases:
        raise Missing(f"{goal} is no weighted sum of facts and squares")
    scene.split(condition, goal, lambda yes: _bound(yes, goal, cases - 1), lambda no: _bound(no, goal, cases - 1))


def _directly(problem: Problem, goal: Expr) -> None:
    closing.linearly(problem.scene, goal)
    if not problem.scene.holds(goal) and len(problem.scene.statement(goal).poly.terms) == 1:
        closing.plainly(problem.scene, goal)
    if not problem.scene.holds(goal):
        problem.show(goal)


def _squared(problem: Problem, goal: Expr) -> None:
    """Compare the squares, where the goal bounds lengths or an absolute value from above."""
    scene, span = problem.scene, problem.span
    gap = span.poly(excess(goal))
    roots = gap.collect(lambda atom: span.atoms.reveal(atom.expr).op in ("norm", "sqrt"))
    below = Poly.sum(Poly.of(powers) * scale for powers, scale in roots.items() if powers and _is_negative(scale))
    if not below:
        raise Missing(f"{goal} bounds no length")
    small, large = span.tree(-below), span.tree(gap - below)
    if not scene.can_show(sign := node(">=", large, ZERO)):
        with suppress(*SETBACKS):
            problem.show(sign)
    symbol = "<" if goal.op in ("<", ">") else "<="
    if not shows_scalar(scene, sign):
        raise Missing(f"{sign} could not be shown")
    problem.show(node(symbol, node("mul", small, small), node("mul", large, large)))
    library.use(scene, "root-below" if symbol == "<=" else "root-strictly-below", 0, a=small, b=large)
    span.conclude(goal, [(ZERO + 1, node(symbol, small, large))])


def _is_negative(scale: Poly) -> bool:
    return all(value < 0 for value in scale.terms.values())


def _forks(problem: Problem, goal: Expr) -> Iterator[Expr]:
    """The conditions that settle an absolute value or an extreme, or the order of two points of a monotone function."""
    scene = problem.scene
    for kink in problem.kinks(problem.trees):
        yield from _if_open(scene, kink.args[0], ZERO if kink.op == "abs" else kink.args[1])
    for kinds, points in functions.by_function(problem.span, occurring(scene, goal)):
        if any(kind.op in functions.MONOTONE for kind in kinds):
            yield from [] if any(map(is_geometric, parts_of(goal))) else [goal]
            yield from (each for i, x in enumerate(points) for y in points[:i] for each in _if_open(scene, x, y))


def _if_open(scene: Scene, left: Expr, right: Expr) -> Iterator[Expr]:
    if not any(scene.can_show(node(symbol, left, right)) for symbol in ("<=", ">=")):
        yield node("<=", left, right)
