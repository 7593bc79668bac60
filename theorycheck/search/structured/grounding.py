"""What is known of single atoms: indicators, variances, and applications at equal arguments."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.work import Method
from theorycheck.syntax.claim import ANY, NULL, SIGNS, SYMBOLS, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, node
from theorycheck.syntax.operators import INDEX, is_unknown
from theorycheck.syntax.traversal import outer_subtrees, subtrees

_DOMAINS = {"log": ">", "sqrt": ">="}


def indicators(scene: Scene, goal: Expr, _effort: int) -> None:
    """The bounds of each indicator, and its value once its condition is settled. Inner ones come first."""
    for atom in scene.focus(goal):
        _indicate(scene, atom)


def _indicate(scene: Scene, atom: Expr) -> None:
    if atom.op != "Ind":
        return
    condition = atom.args[0]
    for inner in atoms_of(condition):
        _indicate(scene, inner)
    if scene.is_due("settle", condition, len(scene.known.signs)):
        settle(scene, condition, closing.linearly)
    value = ONE if scene.holds(condition) else ZERO if scene.holds(node("not", condition)) else None
    if scene.is_new("indicator", atom, value):
        scene.make("indicator", condition)
        scene.note_derived(ZERO, atom, ONE)
        if value is not None:
            scene.define(atom, value)


def complement(scene: Scene, atom: Expr) -> Expr | None:
    """An indicator as 1 less that of the opposite condition, if that one occurs too and comes first."""
    if atom.op != "Ind":
        return None
    condition = atom.args[0]
    opposites = [condition.args[0]] if condition.op == "not" else []
    if condition.op in SIGNS:
        signs = ANY ^ SIGNS[condition.op]
        opposites = [node(SYMBOLS[signs], *condition.args), node(SYMBOLS[mirror(signs)], *condition.args[::-1])]
    for other in (node("Ind", each) for each in opposites):
        if other.key < atom.key and {atom, other} <= scene.work.written:
            scene.show_aside(node("==", atom, ONE - other), 1)
            return ONE - other
    return None


def define_terms(scene: Scene) -> None:
    """A term of a sequence that a hypothesis gives by a formula in other sequences has that formula for its form."""
    for fact in (fact for fact in scene.facts() if fact.signs == NULL and (fact.left, fact.right) not in scene.derived):
        is_term = fact.left.op.endswith(INDEX) and fact.left not in scene.forms
        if is_term and all(part.op != fact.left.op for part in subtrees(scene.in_forms(fact.right))):
            scene.forms[fact.left] = fact.right


def domains(scene: Scene, goal: Expr, _effort: int) -> None:
    """What a hypothesis takes the logarithm of is positive, and what it takes the root of is not negative."""
    for fact in scene.hypotheses(goal):
        for part in (part for side in fact.hidden.sides for part in outer_subtrees(side) if part.op in _DOMAINS):
            inside = node(_DOMAINS[part.op], scene.atoms.reveal(part.args[0]), ZERO)
            if atoms_of(inside) and not scene.holds(inside) and scene.is_new("domain", inside):
                whole = scene.atoms.reveal(part)
                closing.conclude(scene, inside, [node("==", whole, whole)])
                scene.note_derived(*inside.args)


def variances(scene: Scene, goal: Expr, _effort: int) -> None:
    """Each variance as a mean square."""
    for atom in scene.focus(goal):
        if atom.op == "Var":
            variance(scene, atom)


def variance(scene: Scene, atom: Expr) -> Expr | None:
    """A variance as the mean square about the mean."""
    if atom.op != "Var":
        return None
    body, *given = atom.args
    centred = scene.known.read(node("Expect", node("add", body, node("neg", node("Expect", *atom.args))) ** 2, *given))
    if scene.is_new("variance", atom):
        before = set(scene.known.signs)
        scene.make("variance", atom)
        scene.derived.update(scene.known.signs.keys() - before)
        scene.define(atom, centred)
    return centred


def equal_arguments(scene: Scene, goal: Expr, _effort: int) -> None:
    """Applications of one sequence or function are equal if their arguments are."""
    atoms = [atom for atom in scene.focus(goal) if is_unknown(atom.op) or atom.op == "at"]
    for first, second in combinations(atoms, 2):
        if (first.op, len(first.args)) == (second.op, len(second.args)) and not scene.holds(node("==", first, second)):
            with suppress(*SETBACKS):
                equate(scene, first, second)


def equate(scene: Scene, first: Expr, second: Expr) -> None:
    """Make it known that two applications are equal, if each pair of their arguments can be shown to be."""
    pairs = [pair for pair in zip(first.args, second.args, strict=True) if pair[0] is not pair[1]]
    if not all(_are_equal(scene, *pair) for pair in pairs):
        return
    reached, steps = first, []
    for old, new in pairs:
        steps.append(node("==", reached, reached := scene.replace(reached, old, new)))
    if reached is not second:
        steps.append(node("==", second, scene.replace(second, *pairs[0])))
    closing.linearly(scene, node("==", first, second))


def _are_equal(scene: Scene, left: Expr, right: Expr) -> bool:
    equation = node("==", left, right)
    if scene.holds(equation) or not closing.is_comparison(scene, equation):
        return scene.holds(equation)
    if not scene.statement(equation).poly.rational and scene.is_new("equal", equation, len(scene.known.signs) // 8):
        closing.linearly(scene, equation)
    return scene.holds(equation)


def settle(scene: Scene, condition: Expr, method: Method) -> None:
    """Try to show each comparison in a condition, or else its negation."""
    for part in condition.args if condition.op in ("and", "or", "not") else ():
        settle(scene, part, method)
    if closing.is_comparison(scene, condition):
        for wanted in (condition, node(SYMBOLS[ANY ^ SIGNS[condition.op]], *condition.args)):
            if not scene.holds(condition) and not scene.holds(node("not", condition)):
                method(scene, wanted, 1)


def undecided(scene: Scene, condition: Expr) -> Expr | None:
    """A comparison, an event or a condition over a range that is part of this one, and is not settled."""
    if scene.holds(condition) or scene.holds(node("not", condition)):
        return None
    if condition.op in ("and", "or", "not"):
        return next(filter(None, (undecided(scene, part) for part in condition.args)), None)
    inner = [atom.args[0] for atom in atoms_of(condition) if atom.op == "Ind"] if condition.op in SIGNS else []
    return next(filter(None, (undecided(scene, each) for each in inner)), condition)
