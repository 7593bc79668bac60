"""The method for a goal about vectors or functions, and the cases that it may need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.moves.vectors import excess
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing, library, showing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.grounding import indicators, undecided
from theorycheck.search.structured.scene import ABSURDITY, SETBACKS, Scene
from theorycheck.search.structured.vectors import functions
from theorycheck.search.structured.vectors.problems import Problem
from theorycheck.search.structured.vectors.spans import Span, is_vector, shows_scalar
from theorycheck.search.structured.vectors.summing import Degenerate, show_as_sum
from theorycheck.search.structured.vectors.terms import (
    BUSY,
    are_related,
    classes_of,
    identify,
    is_about_vectors,
    is_geometric,
    lengths,
    occurring,
    parts_of,
    show_zero,
    vanishing,
)
from theorycheck.search.structured.work import Method
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node

_MAX_CASES = 3
# The mark of a scene in which the order of two points is being shown.
_ORDERING = "ordering"


def by_squares(scene: Scene, goal: Expr, effort: int) -> None:
    """Show the goal from the facts, the classes of the functions, and that squares are not negative."""
    if not is_about_vectors(scene) or BUSY in scene.marks or any(map(infinity, goal.args)):
        return
    if closing.GUESSING in scene.marks and not are_related(scene):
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
        _show(scope, goal, 1 if closing.GUESSING in scene.marks else _MAX_CASES)
        scene.keep(goal, scope)


def only(*methods: Method) -> Method:
    """The methods as one, for claims about vectors or functions."""

    def run(scene: Scene, goal: Expr, effort: int) -> None:
        if are_related(scene) and BUSY not in scene.marks:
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
        scene.split(goal, goal, lambda _: None, lambda no: Span(no).conclude(ABSURDITY, [(ONE, positive)]))
    else:
        raise Missing(f"{goal} has no side")


def _equate(scene: Scene, goal: Expr, cases: int) -> None:
    span, (left, right) = Span(scene), goal.args
    identify(span, occurring(scene, goal))
    if span.equate(left, right):
        return
    span.root_all()
    if span.equate(left, right):
        return
    if is_vector(scene, left - right):
        _bound(scene, node("<=", node("dot", left - right, left - right), ZERO), cases)
        show_zero(scene, left, right)
    else:
        branches = {node(symbol, left, right): scene.branch() for symbol in ("<=", ">=")}
        for side, branch in branches.items():
            _bound(branch, side, cases)
        for side, branch in branches.items():
            scene.keep(side, branch)


def _bound(scene: Scene, goal: Expr, cases: int) -> None:
    if not scene.holds(goal) and len(scene.statement(goal).poly.terms) == 1:
        closing.plainly(scene, goal)
    if scene.holds(goal):
        return
    for indicator in (part for part in parts_of(goal) if part.op == "Ind"):
        indicators(scene, node("==", indicator, indicator), 0)
    vanishing(scene, goal)
    _order_points(scene, goal)
    problem, conditions = Problem(scene.branch(), goal), []
    has_root = any(part.op == "sqrt" for side in goal.args for part in (side, *side.args[: 2 * (side.op == "mul")]))
    for way in (_squared, _directly) if has_root else (_directly, _squared):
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


def _order_points(scene: Scene, goal: Expr) -> None:
    """Try to order the points of each monotone function, where they hold more than plain variables."""
    if _ORDERING in scene.marks or not any(kind.op in functions.MONOTONE for kind in classes_of(scene)):
        return
    for kinds, points in functions.by_function(Span(scene), occurring(scene, goal)):
        pairs = combinations(points, 2) if any(kind.op in functions.MONOTONE for kind in kinds) else ()
        for x, y in (pair for pair in pairs if atoms_of(pair[0] - pair[1]) and any(_if_open(scene, *pair))):
            scope = scene.branch()
            scope.marks = scope.marks - {BUSY} | {_ORDERING, closing.GUESSING}
            for order in (node("<=", x, y), node("<=", y, x)):
                if scene.is_due("order", order) and scope.can_show(order, 1):
                    scene.keep(order, scope)
                    break


def _directly(problem: Problem, goal: Expr) -> None:
    closing.linearly(problem.scene, goal)
    if not problem.scene.holds(goal):
        show_as_sum(problem, goal)


def _squared(problem: Problem, goal: Expr) -> None:
    """Compare the squares, where the goal bounds lengths or roots from above."""
    scene, span = problem.scene, problem.span
    gap = span.poly(excess(goal))
    rooted = {atom for powers in gap.terms for atom, power in powers if power.denominator == 2}
    rooted = {atom for atom in rooted if any(map(is_geometric, parts_of(span.atoms.reveal(atom.expr))))}
    roots = gap.collect(lambda atom: atom in rooted or span.atoms.reveal(atom.expr).op == "norm")
    below = Poly.sum(Poly.of(powers) * scale for powers, scale in roots.items() if powers and _is_negative(scale))
    if not below:
        raise Missing(f"{goal} bounds no length")
    small, large = span.tree(-below), span.tree(gap - below)
    if not scene.can_show(sign := node(">=", large, ZERO)):
        with suppress(*SETBACKS):
            show_as_sum(problem, sign)
    symbol = "<" if goal.op in ("<", ">") else "<="
    if not shows_scalar(scene, sign):
        raise Missing(f"{sign} could not be shown")
    show_as_sum(problem, node(symbol, node("mul", small, small), node("mul", large, large)))
    library.use(scene, "root-below" if symbol == "<=" else "root-strictly-below", 0, a=small, b=large)
    span.conclude(goal, [(ONE, node(symbol, small, large))])


def _is_negative(scale: Poly) -> bool:
    return all(value < 0 for value in scale.terms.values())


def _forks(problem: Problem, goal: Expr) -> Iterator[Expr]:
    """The conditions that settle an absolute value or an extreme, or the order of two points of a monotone function."""
    scene = problem.scene
    yield from (part.args[0] for part in parts_of(goal) if part.op == "Ind" and part.args[0].op in SIGNS)
    for kink in problem.kinks(problem.trees):
        yield from _if_open(scene, kink.args[0], ZERO if kink.op == "abs" else kink.args[1])
    for kinds, points in functions.by_function(problem.span, occurring(scene, goal)):
        if any(kind.op in functions.MONOTONE for kind in kinds):
            yield from [] if any(map(is_geometric, parts_of(goal))) else [goal]
            yield from (each for i, x in enumerate(points) for y in points[:i] for each in _if_open(scene, x, y))


def _if_open(scene: Scene, left: Expr, right: Expr) -> Iterator[Expr]:
    if not any(scene.can_show(node(symbol, left, right)) for symbol in ("<=", ">=")):
        yield node("<=", left, right)
