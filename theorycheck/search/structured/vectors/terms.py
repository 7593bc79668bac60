"""The vectors, lengths and points that a goal and its facts speak of, and which of them are equal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from theorycheck.kernel.algebra import UNIT
from theorycheck.kernel.deduction import is_mean
from theorycheck.search.structured import closing, grounding
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.vectors.spans import Span, added, is_vector
from theorycheck.syntax.claim import NONZERO, Claim
from theorycheck.syntax.expr import ONE, ZERO, Expr, node
from theorycheck.syntax.operators import BINDERS, CLASSES, INDEX, unknown_name
from theorycheck.syntax.sorts import function_of, is_application
from theorycheck.syntax.traversal import rebuild, subtrees

# The mark of a scene in which a weighted sum is being shown.
BUSY = "weighing"


def is_geometric(tree: Expr) -> bool:
    """Whether it is an inner product, a length, or the value or the gradient of a function."""
    return tree.op in ("dot", "norm") or is_application(tree)


@lru_cache(maxsize=1 << 13)
def parts_of(tree: Expr) -> tuple[Expr, ...]:
    """The subtrees that are not within a sum, a mean or an indicator, inner ones first."""
    inner = () if tree.op in (*BINDERS, "Ind") or is_mean(tree) else tree.args
    return tuple(dict.fromkeys((*(part for arg in inner for part in parts_of(arg)), tree)))


def is_about_vectors(scene: Scene) -> bool:
    """Whether the claim has any term for these methods."""
    return any(map(_has_geometry, scene.work.claim.trees)) or bool(scene.known.sorts.vectors)


@lru_cache(maxsize=1 << 10)
def _has_geometry(tree: Expr) -> bool:
    return not tree.is_scalar and any(map(is_geometric, subtrees(tree)))


def are_related(scene: Scene) -> bool:
    """Whether the claim's sums and means may gain from a look into their vectors.

    They do not if it has only one length or inner product, up to indices, as in `norm(x[t] - u)^2` for several t.
    """
    return is_about_vectors(scene) and _are_related(scene.work.claim)


@lru_cache(maxsize=16)
def _are_related(claim: Claim) -> bool:
    # What stands only inside a function of no class cannot matter.
    has_classes = any(part.op in CLASSES for tree in claim.trees for part in subtrees(tree))
    largest = (part for tree in claim.trees for part in _products_in(tree, has_classes))
    shapes = {rebuild(part, _without_indices) for part in largest}
    outside = [part for tree in claim.trees for part in subtrees(rebuild(tree, _without_products))]
    values = {part for part in outside if is_application(part)}
    moves = any(claim.sorts.is_random(part) or part.op.endswith(INDEX) for value in values for part in subtrees(value))
    is_tied = has_classes and (len(values) > 1 or moves or any(map(_has_application, shapes)))
    bare = (arg for part in outside if not is_application(part) for arg in part.args)
    is_bare = any((unknown_name(arg.op) if arg.op.endswith(INDEX) else arg.name) in claim.sorts.vectors for arg in bare)
    return len(shapes) > 1 or is_tied or is_bare or any(part.op == "grad" for part in outside)


def _products_in(tree: Expr, enters_functions: bool) -> list[Expr]:
    if tree.op in ("dot", "norm"):
        return [tree]
    inner = tree.args if enters_functions or not is_application(tree) else ()
    return [part for arg in inner for part in _products_in(arg, enters_functions)]


def _has_application(tree: Expr) -> bool:
    return any(map(is_application, subtrees(tree)))


def _without_products(tree: Expr) -> Expr:
    return ONE if tree.op in ("dot", "norm") else tree


def _without_indices(tree: Expr) -> Expr:
    return node(tree.op, ZERO) if tree.op.endswith(INDEX) else tree


def occurring(scene: Scene, goal: Expr) -> list[Expr]:
    """The parts of the goal, of the facts that bear on it, and of the comparisons of vectors."""
    sides = [side for pair in scene.known.signs if any(is_vector(scene, side) for side in pair) for side in pair]
    trees = (goal, *(fact.condition for fact in scene.bearing_on(goal)), *sides)
    return list(dict.fromkeys(part for tree in trees for part in parts_of(tree)))


def classes_of(scene: Scene) -> list[Expr]:
    """The classes that functions are known to be in."""
    return [condition for condition in scene.conditions() if condition.op in CLASSES]


def measure(scene: Scene, vector: Expr) -> Expr:
    """Make known what holds of any length, and return the length."""
    norm, square = node("norm", vector), node("dot", vector, vector)
    if not scene.holds(node("==", norm * norm, square)):
        scene.show_value(vector)
        fresh = [
            pair for pair in ((norm, ZERO), (square, ZERO), (norm * norm, square)) if pair not in scene.known.signs
        ]
        scene.make("length", vector)
        for pair in fresh:
            scene.note_derived(*pair)
            if pair[0] is not norm:
                scene.note_idle(*pair)
    return norm


def show_zero(scene: Scene, left: Expr, right: Expr) -> None:
    """Show that two vectors are equal, once it is known that the square of their difference is at most 0."""
    scene.make("length", left - right)
    scene.make("combine", node("==", left, right), (ONE,), (node("==", left - right, ZERO),))


def lengths(scene: Scene, goal: Expr, _effort: int = 0) -> None:
    """The signs of the lengths and of the parameters of classes. On the line, `dot` and `norm` are plain formulas."""
    if not is_about_vectors(scene):
        return
    for kind in classes_of(scene):
        if len(kind.args) > 1 and not scene.can_show(sign := node(">=", kind.args[1], ZERO)):
            scope = scene.branch()
            scope.make("belongs", kind, ZERO, ZERO)
            scene.keep(sign, scope)
    for (left, right), signs in list(scene.known.signs.items()):
        if signs == NONZERO and is_vector(scene, left) and (right is ZERO or left.key < right.key):
            _set_apart(scene, left, right)
    for part in occurring(scene, goal):
        if part.op in ("dot", "norm") and not any(is_vector(scene, arg) for arg in part.args):
            plain = node("mul" if part.op == "dot" else "abs", *part.args)
            if part not in scene.forms:
                scene.make("combine", node("==", part, plain), (), ())
                scene.define(part, plain)
        elif part.op == "norm":
            measure(scene, part.args[0])
        elif part.op == "dot" and part.args[0] is part.args[1]:
            norm = measure(scene, part.args[0])
            scene.idle -= {(part, ZERO), (ZERO, part), (norm * norm, part), (part, norm * norm)}


def _set_apart(scene: Scene, left: Expr, right: Expr) -> None:
    positive = node(">", node("dot", left - right, left - right), ZERO)
    if not scene.holds(positive):
        scene.split(positive, positive, lambda _: None, lambda no: show_zero(no, left, right))
        norm = measure(scene, left - right)
        closing.conclude(scene, node(">", norm, ZERO), [positive, node("==", norm * norm, positive.args[0])])


def vanishing(scene: Scene, goal: Expr) -> None:
    """A vector is 0 if a hypothesis bounds its length by what is plainly 0."""
    for fact in scene.hypotheses(goal):
        for side, other in ((fact.left, fact.right), (fact.right, fact.left)):
            if side.op != "norm" or atoms_of(other) or not is_vector(scene, vector := side.args[0]):
                continue
            closing.linearly(scene, null := node("==", side, ZERO))
            if scene.holds(null) and not scene.holds(node("==", vector, ZERO)):
                square = node("dot", vector, vector)
                facts = null, node("==", measure(scene, vector) * side, square)
                scene.make("combine", node("==", square, ZERO), (side, -ONE), facts)
                scene.make("length", vector)


def identify(span: Span, parts: Iterable[Expr]) -> None:
    """Equate terms of a sequence at equal indices, and the values and gradients of a function at equal points."""
    scene = span.scene
    for first, second in _alike(scene, parts):
        with suppress(*SETBACKS):
            if first.op.endswith(INDEX):
                grounding.equate(scene, first, second)
            elif _coincide(span, old := second.args[-1], new := first.args[-1]):
                scene.replace(second, old, new)
            if not scene.holds(equation := node("==", second, first)):
                continue
            if is_vector(scene, first):
                span.take(equation)
            else:
                scene.define(second, first)
                span.forget()


def _coincide(span: Span, old: Expr, new: Expr) -> bool:
    is_open = not is_vector(span.scene, old - new) and span.poly(old - new).rational is None
    return span.equate(old, new) or (is_open and span.scene.can_show(node("==", old, new)))


def _alike(scene: Scene, parts: Iterable[Expr]) -> Iterator[tuple[Expr, Expr]]:
    chosen = [part for part in parts if is_application(part) or (part.op.endswith(INDEX) and is_vector(scene, part))]
    for pair in combinations(sorted(chosen, key=lambda part: part.key), 2):
        first, second = pair
        is_alike = first.op == second.op and (first.op.endswith(INDEX) or function_of(first) is function_of(second))
        if is_alike and second not in scene.forms and not scene.holds(node("==", first, second)):
            yield pair


def points_of(span: Span, function: Expr, parts: Iterable[Expr]) -> list[Expr]:
    """The distinct points at which the function or its gradient occurs."""
    found: list[Expr] = []
    for point in (part.args[-1] for part in parts if is_application(part) and function_of(part) is function):
        own = span.coordinates(point)
        if all(added((UNIT, own), (-UNIT, span.coordinates(other))) for other in found):
            found.append(point)
    return found
