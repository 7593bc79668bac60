"""Indicators of compound events as polynomials in those of simple ones, which independence and laws can reach."""

from __future__ import annotations

from functools import partial

from theorycheck.kernel.moves.families import redrawn
from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.chance.steps import INDEPENDENCE, draws, recast, rewrite, speaks_of
from theorycheck.search.structured.grounding import indicators, undecided
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.claim import as_relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, product
from theorycheck.syntax.traversal import replace_parts

_DENIED = {">": "<=", ">=": "<", "!=": "=="}


@rewrite(*INDEPENDENCE, "law")
def by_simple_events(scene: Scene, mean: Expr) -> Expr | None:
    """A mean with each indicator in its body taken apart by one step."""
    body = mean.args[0]
    if not scene.is_number(body):
        return None
    for atom in atoms_of(body):
        if atom.op == "Ind" and (form := _taken_apart(scene, atom.args[0])) is not None:
            _by_truth_table(scene, node("==", form := canonical(form), atom))
            return recast(scene, mean, replace_parts(body, {atom: form}), 0)
    return None


@rewrite("given")
def by_two_values(scene: Scene, mean: Expr) -> Expr | None:
    """A mean whose indicators speak of a variable that is 0 or 1, with its body as a line in that variable."""
    body = mean.args[0]
    events = [atom for atom in atoms_of(body) if atom.op == "Ind"] if scene.is_number(body) else []
    for either in (each for each in scene.conditions() if each.op == "or" and events):
        y = either.args[0].args[0] if either.args[0].op == "==" else ONE
        is_binary = set(either.args) == {node("==", y, ZERO), node("==", y, ONE)}
        if is_binary and not scene.is_determined(y, mean.args[1:]) and any(y in draws(scene, each) for each in events):
            ends = {value: scene.checked(redrawn, scene.known.sorts, body, {y: value}) for value in (ZERO, ONE)}
            scene.show_value(line := ends[ZERO] + y * (ends[ONE] - ends[ZERO]))
            equation = canonical(node("==", body, line))
            scene.split(node("==", y, ZERO), equation, *(partial(_at_value, equation, y, value) for value in ends))
            return recast(scene, mean, line)
    return None


def _at_value(equation: Expr, y: Expr, value: Expr, scene: Scene) -> None:
    # The kernel sees the second of two alternatives once the first is denied in a case.
    scene.make("cases", *map(as_relation, (node("==", y, value),) * 2), (), ())
    body = equation.args[0]
    closing.conclude(scene, equation, [node("==", y, value), node("==", body, scene.replace(body, y, value))])


def _by_truth_table(scene: Scene, equation: Expr) -> None:
    """Show an equation between indicators by cases on the conditions of its left side."""
    if scene.holds(equation):
        return
    scene.show_value(equation)
    simple = (undecided(scene, atom.args[0]) for atom in atoms_of(equation.args[0]) if atom.op == "Ind")
    if (condition := next(filter(None, simple), None)) is not None:
        settle = partial(_by_truth_table, equation=equation)
        scene.split(condition, equation, settle, settle)
        return
    event = equation.args[1].args[0]
    indicators(scene, equation, 1)
    value = scene.atoms.poly(scene.in_forms(equation.args[0])).rational
    if value in (0, 1) and scene.can_show(event if value else node("not", event)):
        indicators(scene, equation, 1)
    scene.show(equation, 1)


def _ind(op: str, *args: Expr) -> Expr:
    return node("Ind", node(op, *args))


def _taken_apart(scene: Scene, event: Expr) -> Expr | None:
    op, args = event.op, event.args
    if op == "not":
        return ONE - node("Ind", args[0])
    if op in _DENIED:
        return ONE - _ind(_DENIED[op], *args)
    if op == "and":
        return _interval(scene, event) or product(node("Ind", part) for part in args)
    if op == "or":
        return ONE - product(ONE - node("Ind", part) for part in args)
    if op in ("All", "Any"):
        return library.use(scene, f"indicator-of-{op.lower()}", 0, A=event, m=args[2], n=args[3]).args[1]
    if op == "==":
        return (
            _ind("<=", *args) - _ind("<", *args)
            if speaks_of(scene, "law") and all(map(scene.is_number, args))
            else None
        )
    return _of_extreme(scene, op, *args) if op in ("<", "<=") else None


def _interval(scene: Scene, event: Expr) -> Expr | None:
    """The indicator of a <= X <= b as a difference."""
    first, second, *others = event.args
    if others or not {first.op, second.op} <= {"<", "<="} or first.args[1] is not second.args[0]:
        return None
    if not scene.can_show(node("<" if first.op == second.op == "<" else "<=", first.args[0], second.args[1])):
        return None
    return node("Ind", second) - _ind(_other(first.op), *first.args[::-1])


def _other(symbol: str) -> str:
    return "<" if symbol == "<=" else "<="


def _of_extreme(scene: Scene, symbol: str, small: Expr, large: Expr) -> Expr | None:
    """The indicator of a comparison with a size, a maximum or a minimum on one side."""
    if scene.is_random(large) and not scene.is_random(small):
        return ONE - _ind(_other(symbol), large, small)
    if small.op in ("max", "min"):
        return _ind("and" if small.op == "max" else "or", *(node(symbol, part, large) for part in small.args))
    if small.op in ("Max", "Min") and small.args[1].name not in large.free:
        return _ind("All" if small.op == "Max" else "Any", node(symbol, small.args[0], large), *small.args[1:])
    if small.op == "abs" and speaks_of(scene, "law"):
        return _ind("and", node(symbol, -large, small.args[0]), node(symbol, small.args[0], large))
    return None
