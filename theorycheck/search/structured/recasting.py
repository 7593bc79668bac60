"""Showing a goal by way of another in which the sums and means stand more plainly."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from theorycheck.kernel.algebra import Atom, Poly, coefficient, monomial_expr
from theorycheck.kernel.moves.ranges import swapped
from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.tangents import by_tangents
from theorycheck.syntax.claim import NULL
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node

# A goal, and side conditions, that together give the wanted one.
Route = tuple[Expr, list[Expr]]


def monotonely(scene: Scene, goal: Expr, effort: int) -> None:
    """Take logarithms, undo a monotone function, or put its tangent in its place."""
    if not closing.is_comparison(scene, goal) or goal.op in ("==", "!=") or "recast" in scene.marks:
        return
    small, large = goal.args if goal.op in ("<", "<=") else goal.args[::-1]
    symbol = "<" if goal.op in ("<", ">") else "<="
    forms = {atom: form for atom, form in scene.forms.items() if atom.op == "Product"}
    view = scene.branch()
    view.forms = forms
    gap = scene.atoms.poly(view.in_forms(large)) - scene.atoms.poly(view.in_forms(small))
    equations = [fact.condition for fact in closing.definitions(view, [scene.statement(goal)])]
    for other, sides in (*_logarithms(scene, gap, symbol), *_undone(scene, gap, symbol)):
        if scene.is_due("recast", other, effort):
            with suppress(*SETBACKS):
                scope = scene.branch()
                scope.marks.add("recast")
                for side in sides:
                    scope.show(side, 1)
                scope.show(other, effort)
                closing.conclude(scope, goal, [other, *sides, *equations])
                scene.keep(goal, scope)
                return


def _is_averaged(scene: Scene, atom: Atom) -> bool:
    parts = atoms_of(scene.atoms.reveal(atom.expr))
    return any(part.op in (*AVERAGED, "Var") and part not in scene.frozen for part in parts)


def _logarithms(scene: Scene, gap: Poly, symbol: str) -> Iterator[Route]:
    """Both sides are products, and one has a sum or a mean in an exponent or under a power."""
    terms = sorted(gap.ordered, key=lambda term: term[1])
    if len(terms) != 2 or not terms[0][1] < 0 < terms[1][1]:
        return
    if not any(atom.op in ("exp", "pow") and _is_averaged(scene, atom) for atom in gap.atoms):
        return
    sides, positive = [], []
    for powers, scale in terms:
        logarithm = ZERO if abs(scale) == 1 else call("log", abs(scale))
        for atom, power in powers:
            tree = scene.atoms.reveal(atom.expr)
            base, exponent = tree.args if atom.op == "pow" else (tree, ONE)
            logarithm += coefficient(power) * (tree.args[0] if atom.op == "exp" else exponent * call("log", base))
            positive += [] if atom.op == "exp" else [node(">", base, ZERO)]
        sides.append(logarithm)
    yield canonical(node(symbol, *sides)), positive


def _undone(scene: Scene, gap: Poly, symbol: str) -> Iterator[Route]:
    """The goal is slope*F(u) + rest >= 0 for a logarithm, an exponential or a root F, with a sum or a mean in u."""
    reveal = scene.atoms.reveal
    groups = gap.collect(lambda atom: _is_averaged(scene, atom))
    for powers, factor in groups.items():
        outer = monomial_expr(powers)
        if outer.op not in ("log", "exp", "sqrt"):
            continue
        slope, u = reveal(factor.expr), reveal(outer.args[0])
        level = reveal((-(gap - factor * Poly.of(powers))).expr) / slope
        for sign, wanted in ((">", {"<": ">", "<=": ">="}[symbol]), ("<", symbol)):
            if scene.can_show(side := node(sign, slope, ZERO)):
                yield from (
                    (canonical(node(wanted, *pair)), [side, *more])
                    for *pair, more in _inverses(outer.op, u, level, sign)
                )


def _inverses(op: str, u: Expr, level: Expr, sign: str) -> Iterator[tuple[Expr, Expr, list[Expr]]]:
    """Two formulas whose order, with some side conditions, gives that of F(u) and the level. With `>`, F is above."""
    if op == "log":
        yield u, call("exp", level), []
        if sign == "<":
            yield u - 1, level, []
    elif op == "sqrt":
        yield u, level**2, [] if sign == ">" else [node(">=", level, ZERO)]
    elif sign == ">":
        yield 1 + u, level, []
    else:
        yield u, call("log", level), [node(">", level, ZERO)]


def by_definitions(scene: Scene, goal: Expr, effort: int) -> None:
    """Put for a variable that stands within the goal's atoms the formula that a hypothesis gives for it."""
    if not closing.is_comparison(scene, goal) or "defined" in scene.marks:
        return
    within = frozenset[str]().union(*(atom.free for atom in atoms_of(goal) if atom not in scene.frozen))
    equations = [(fact.left, fact.right) for fact in scene.hypotheses(goal) if fact.signs == NULL]
    scope, sides, reasons = scene.branch(), list(goal.args), []
    for name, formula in (*equations, *(equation[::-1] for equation in equations)):
        is_open = name.op == "var" and name.name in within and not scene.known.is_whole(name)
        if is_open and name.name not in formula.free and formula.args and any(name.name in side.free for side in sides):
            changed = [scope.replace(side, name, formula) for side in sides]
            reasons += [node("==", *pair) for pair in zip(sides, changed, strict=True) if pair[0] is not pair[1]]
            sides = changed
    if reasons and scene.is_due("defined", goal, effort):
        for reason in reasons:
            scope.note_idle(*reason.args)
        scope.marks.add("defined")
        scope.frozen.update(set(atoms_of(goal)) - set(atoms_of(other := node(goal.op, *sides))))
        scope.show(other, effort)
        closing.conclude(scope, goal, [other, *reasons])
        scene.keep(goal, scope)


def lifted(scene: Scene, goal: Expr, effort: int) -> None:
    """Work at one outcome, with each sum of means as the mean of a sum."""
    trees = [scene.in_forms(atom) for atom in scene.focus(goal) if scene.is_number(atom)]
    sums = dict.fromkeys(a for tree in trees for a in atoms_of(tree) if a.op == "Sum" and _holds_mean(a))
    view = scene.branch()
    for total in sums:
        with suppress(*SETBACKS):
            view.forms.pop(form := _lift(scene, total), None)
            view.define(total, form)
    if view.forms != scene.forms:
        by_tangents(scene, goal, effort, view.forms)


def _holds_mean(total: Expr) -> bool:
    return total.args[0].op == "Expect" or (total.args[0].op == "Sum" and _holds_mean(total.args[0]))


def _lift(scene: Scene, total: Expr) -> Expr:
    """The mean of a sum that is now known to equal this sum of means, or of sums of means."""
    plain = total
    if total.args[0].op == "Sum":
        averaging = Averaging(scene, total)
        plain = averaging.mean(_lift(averaging.inner, averaging.body(total)))
        averaging.compare(total, "==", plain, 0)
    scene.make("swap", plain)
    scene.show(node("==", total, form := canonical(swapped(plain))), 0)
    scene.note_derived(total, plain, form, total)
    return form
