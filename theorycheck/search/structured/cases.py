"""Showing a goal by cases."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import is_mean
from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.grounding import settle, undecided
from theorycheck.search.structured.scene import Scene
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees, surface

_MAX_CONDITIONS = 7


def on_indicators(scene: Scene, goal: Expr, effort: int) -> None:
    """Settle the conditions of the goal's indicators."""
    _on_first(scene, goal, effort, (atom.args[0] for atom in atoms_of(goal) if atom.op == "Ind"))


def on_counts(scene: Scene, goal: Expr, effort: int) -> None:
    """Settle whether any of the conditions holds that a sum in the goal counts."""
    counts = (atom for atom in atoms_of(goal) if atom.op == "Sum" and atom not in scene.frozen)
    if any(atom.op == "Ind" or scene.forms.get(atom) in (ZERO, ONE) for atom in atoms_of(goal)):
        _on_first(scene, goal, effort, filter(None, map(_any_counted, counts)))


def _any_counted(count: Expr) -> Expr | None:
    if count.op == "Ind":
        return count.args[0]
    inner = _any_counted(count.args[0]) if count.op == "Sum" and not infinity(count.args[3]) else None
    return inner and canonical(node("Any", inner, *count.args[1:]))


def on_alternatives(scene: Scene, goal: Expr, effort: int) -> None:
    """Settle the parts of a known disjunction, or else the conditions of the indicators in the facts."""
    either = [each for each in scene.conditions() if each.op == "or" or (each.op == "not" and each.args[0].op == "and")]
    parts = [part for each in either if not _is_met(scene, each) for part in _alternatives(each)]
    hypotheses = scene.hypotheses(goal)
    conditions = [atom.args[0] for fact in hypotheses for atom in fact.atoms if atom.op == "Ind"]
    _on_first(scene, goal, effort, (*parts, *conditions))


def _alternatives(disjunction: Expr) -> list[Expr]:
    return (
        list(disjunction.args) if disjunction.op == "or" else [node("not", part) for part in disjunction.args[0].args]
    )


def _is_met(scene: Scene, disjunction: Expr) -> bool:
    return any(map(scene.holds, _alternatives(disjunction)))


def _on_first(scene: Scene, goal: Expr, effort: int, conditions: Iterable[Expr]) -> None:
    is_about_means = not scene.is_random(goal) and any(is_mean(a) and a not in scene.frozen for a in atoms_of(goal))
    found = dict.fromkeys(filter(None, (undecided(scene, condition) for condition in conditions)))
    usable = [condition for condition in found if not (is_about_means and scene.is_random(condition))]
    if 0 < len(usable) <= _MAX_CONDITIONS and scene.is_due("cases", goal, usable[0], effort):
        first = usable[0]
        if any(scene.is_random(each) == scene.is_random(first) for each in scene.assumed) or effort > 1:
            settle(scene, first, closing.fully)
        if undecided(scene, first):
            scene.show_by_cases(first, goal, effort)
        else:
            scene.show(goal, effort)


def against_cases(scene: Scene, _goal: Expr, effort: int) -> None:
    """Refute an open case that compares sums or products, now that more is known of their terms."""
    for case in scene.assumed:
        comparison = case.args[0] if case.op == "not" else case
        is_about_sums = any(atom.op in ("Sum", "Product") for atom in atoms_of(comparison))
        is_usable = closing.is_comparison(scene, comparison) and is_about_sums and case.op != "=="
        if is_usable and scene.is_due("against", case):
            signs = SIGNS[comparison.op] if case.op == "not" else ANY ^ SIGNS[comparison.op]
            scene.can_show(node(SYMBOLS[signs], *comparison.args), effort)


def on_emptiness(scene: Scene, goal: Expr, effort: int) -> None:
    """Settle whether a range of the goal has any term."""
    for atom in atoms_of(goal):
        if atom.op in ("Sum", "Product") and atom not in scene.frozen and not infinity(atom.args[3]):
            some = node("<=", *atom.args[2:])
            if not scene.can_show(some) and not scene.can_show(node("not", some)):
                if scene.is_due("cases", goal, some):
                    scene.show_by_cases(some, goal, effort)
                return


def on_degeneracy(scene: Scene, goal: Expr, effort: int) -> None:
    """Settle whether a sum or a mean is 0. There a root of it has no tangent, and a strict sign fails."""
    if not closing.is_comparison(scene, goal):
        return
    poly = scene.statement(goal).poly
    for mean in (a for a in atoms_of(goal) if a.op in AVERAGED and a not in scene.frozen and not scene.is_random(a)):
        is_curved = poly.linear_in(scene.atoms.hide(mean).name) is None
        positive = node(">", mean, ZERO)
        if (is_curved or goal.op in ("<", ">")) and scene.holds(node(">=", mean, ZERO)) and undecided(scene, positive):
            if scene.is_due("cases", goal, positive):
                scene.split(positive, goal, lambda yes: yes.show(goal, effort), partial(_at_zero, mean, goal, effort))
            return


def _at_zero(mean: Expr, goal: Expr, effort: int, scene: Scene) -> None:
    """A sum or a mean of terms that are not negative is 0 only if each of them is. The goal then loses that atom."""
    if mean.op == "Expect":
        scene.show(node(">=", mean.args[0], ZERO), 1)
        scene.make("vanishes", mean)
    else:
        scene.show(node("All", node("<=", mean.args[0], ZERO), *mean.args[1:]), 2)
    scene.show(node("==", mean, ZERO), 0)
    hidden = {scene.atoms.hide(mean).name: ZERO}
    sides = [Context.of().normal(substitute(scene.atoms.hide(side), hidden)).expr for side in goal.args]
    scene.show(plainer := node(goal.op, *map(scene.atoms.reveal, sides)), effort)
    closing.conclude(scene, goal, [plainer, node("==", mean, ZERO)])


def both_ways(scene: Scene, goal: Expr, effort: int) -> None:
    """An equation as two inequalities, and a bound on an absolute value as two bounds."""
    if not closing.is_comparison(scene, goal) or not any(atom not in scene.frozen for atom in atoms_of(goal)):
        return
    small, large = goal.args if goal.op in ("<", "<=") else goal.args[::-1]
    if goal.op == "==":
        parts = [node("<=", *goal.args), node(">=", *goal.args)]
    elif goal.op == "!=":
        return
    elif small.op in ("abs", "max") or large.op == "min":
        symbol = "<" if goal.op in ("<", ">") else "<="
        lows = (small.args[0], -small.args[0]) if small.op == "abs" else small.args if small.op == "max" else (small,)
        parts = [node(symbol, low, high) for low in lows for high in (large.args if large.op == "min" else (large,))]
    elif (inner := _bounded_size(scene, small, large)) is not None:
        parts = [replace_parts(goal, {inner: side}) for side in (inner.args[0], -inner.args[0])]
    else:
        return
    if scene.is_due("both ways", goal, effort):
        for part in parts:
            scene.show(part, effort)
        closing.conclude(scene, goal, parts)


def _bounded_size(scene: Scene, small: Expr, large: Expr) -> Expr | None:
    """The absolute value of a formula in sums or means that the smaller side alone holds, outside any atom."""
    hidden = (part for part in surface(scene.atoms.hide(small)) if part.op == "abs")
    sizes = (scene.atoms.reveal(part) for part in hidden)
    usable = (size for size in sizes if size not in subtrees(large))
    return next(
        (size for size in usable if any(a.op in AVERAGED and a not in scene.frozen for a in atoms_of(size))), None
    )
