"""Facts about sums and means that come from comparing their terms: signs, order, and the hypotheses added up."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from theorycheck.kernel.algebra import NOTHING, monomial_expr
from theorycheck.kernel.moves.means import measure
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import Statement, atoms_of
from theorycheck.search.structured.averaging import Averaging, by_measure
from theorycheck.search.structured.forms import plainest
from theorycheck.search.structured.instances import EXTREMES
from theorycheck.search.structured.products import is_curved
from theorycheck.search.structured.scene import NARROW, SETBACKS, Scene
from theorycheck.syntax.claim import NEGATIVE, NONZERO, NULL, POSITIVE, SIGNS, SYMBOLS
from theorycheck.syntax.expr import ONE, ZERO, Expr, node, total
from theorycheck.syntax.traversal import surface

_MAX_COMPARED = 7
_MAX_SUMMED = 12


def signs(scene: Scene, goal: Expr, effort: int) -> None:
    """The sign of each sum or mean whose terms have one, and that a probability is at most 1."""
    groups = by_measure(dict.fromkeys((*atoms_of(goal), *scene.focus(goal))))
    is_strict = bool(groups) and _may_need_strictness(scene, goal)
    for group in groups:
        means = [mean for mean in group if scene.is_number(mean) and scene.is_due("sign", mean, is_strict)]
        means = [mean for mean in means if not scene.holds(node(">" if is_strict else ">=", mean, ZERO))]
        if means:
            with suppress(*SETBACKS):
                _signs(scene, means, is_strict, max(effort - 1, 1))


def _may_need_strictness(scene: Scene, goal: Expr) -> bool:
    if goal.op not in ("<=", ">=", "==") or not closing.is_comparison(scene, goal):
        return True
    return is_curved(scene, goal)


def _signs(scene: Scene, means: list[Expr], is_strict: bool, effort: int) -> None:
    averaging = Averaging(scene, means[0])
    averaging.inner.marks.update((closing.GUESSING, NARROW))
    bodies = {mean: averaging.body(mean) for mean in means}
    screen = averaging.screen(bodies.values())
    for mean, body in bodies.items():
        seen = screen.signs(scene.atoms.poly(body))
        is_nested = any(atom.op not in ("Ind", "dot") and not atom.op.endswith(("[]", "()")) for atom in atoms_of(body))
        symbols = (
            []
            if seen & NEGATIVE and not is_nested
            else [">="]
            if seen & NULL or body.op == "Ind" or not is_strict
            else [">", ">="]
        )
        any(note(averaging, mean, symbol, ZERO, effort) for symbol in symbols)
        if not seen & POSITIVE:
            note(averaging, mean, "<=", ZERO, effort)
        if mean.op == "Expect" and body.op == "Ind":
            note(averaging, mean, "<=", ONE, 1)


def note(averaging: Averaging, left: Expr, symbol: str, right: Expr, effort: int) -> bool:
    """Try to show a comparison term by term, as a derived fact."""
    is_new = (left, right) not in averaging.outer.known.signs
    with suppress(*SETBACKS):
        fact = averaging.compare(left, symbol, right, effort)
        if is_new:
            averaging.outer.note_derived(*fact.args)
        return True
    return False


def order(scene: Scene, goal: Expr, effort: int) -> None:
    """The order of two sums or means whose terms are in order. One of the two is in the goal."""
    own = set(atoms_of(goal)) | set(atoms_of(scene.in_forms(total(goal.args))))
    for group in by_measure(scene.focus(goal)):
        means = [mean for mean in group if scene.is_number(mean)][:_MAX_COMPARED]
        pairs = [pair for pair in combinations(means, 2) if own & set(pair) and scene.is_due("order", *pair)]
        if pairs:
            with suppress(*SETBACKS):
                _order(scene, means, pairs, max(effort - 1, 1))


def _order(scene: Scene, means: list[Expr], pairs: list[tuple[Expr, Expr]], effort: int) -> None:
    averaging = Averaging(scene, means[0])
    averaging.inner.marks.update((closing.GUESSING, NARROW))
    screen = averaging.screen(map(averaging.body, means))
    for first, second in pairs:
        gap = scene.atoms.poly(averaging.body(first)) - scene.atoms.poly(averaging.body(second))
        for symbol in ("==", ">=", "<="):
            is_plausible = screen.allows(gap, symbol) or (not screen.is_strict and symbol != "==")
            if is_plausible and note(averaging, first, symbol, second, effort):
                break
        # A term and its absolute value.
        for own, size in ((first, second), (second, first)):
            term, bound = (scene.atoms.poly(averaging.body(mean)) for mean in (own, size))
            is_size = any(part.op == "abs" for part in surface(size.args[0]))
            if is_size and screen.signs(term) & NEGATIVE and screen.allows(term + bound, ">="):
                note(averaging, size, ">=", -own, effort)


def parts(scene: Scene, goal: Expr, effort: int) -> None:
    """For a goal that is linear in sums or means over different things: the sign of its part over each."""
    if not closing.is_comparison(scene, goal) or goal.op == "!=":
        return
    atoms, poly = scene.atoms, closing.formed(scene, scene.statement(goal))
    groups = by_measure(atom for atom in atoms_of(atoms.reveal(poly.expr)) if atom not in scene.frozen)
    for means in groups if len(groups) > 1 else ():
        names = {atoms.hide(mean).name for mean in means}
        terms = poly.collect(lambda atom: bool(atom.expr.free & names))  # noqa: B023  (it is used at once)
        part = poly - terms.pop((), NOTHING)
        is_linear = all(len(powers) == 1 and powers[0][0].op == "var" and powers[0][1] == 1 for powers in terms)
        if is_linear and len(terms) > 1 and scene.is_due("part", part.expr, effort):
            with suppress(*SETBACKS):
                averaging = Averaging(scene, means[0])
                averaging.inner.marks.add(NARROW)
                if note(averaging, atoms.reveal(part.expr), SYMBOLS[SIGNS[goal.op] | NULL], ZERO, effort - 1):
                    closing.linearly(scene, goal)


def certainties(scene: Scene, goal: Expr, _effort: int) -> None:
    """What holds almost surely since a mean of nonnegative terms is 0, or a probability is 1."""
    stated = (scene.forms.get(a, a) if a.op == "Var" else a for fact in scene.hypotheses(goal) for a in fact.atoms)
    for mean in dict.fromkeys(atom for atom in stated if atom.op == "Expect" and scene.is_number(atom)):
        if mean in scene.frozen or not scene.is_due("certain", mean):
            continue
        body = mean.args[0]
        with suppress(*SETBACKS):
            if body.op == "Ind" and closing.follows(scene, node(">=", mean, ONE)):
                averaging = Averaging(scene, mean)
                averaging.compare(other := averaging.mean(ONE - body), "==", ONE - mean, 1)
                _vanish(scene, other, body.args[0])
            elif closing.follows(scene, node("<=", mean, ZERO)):
                _vanish(scene, mean, node("not", body.args[0]) if body.op == "Ind" else None)


def _vanish(scene: Scene, mean: Expr, consequence: Expr | None) -> None:
    scene.show(node("<=", mean, ZERO), 0)
    scene.show_aside(node(">=", mean.args[0], ZERO), 1)
    scene.make("vanishes", mean)
    if mean.args[0].op == "pow" and mean.args[0].args[1].rational == 2:
        library.use(scene, "square-zero", 0, x=mean.args[0].args[0])
    if consequence is not None:
        scene.show_aside(consequence, 1)


def summed(scene: Scene, goal: Expr, _effort: int) -> None:
    """The hypotheses on each index or outcome, added up."""
    focus = scene.focus(goal)
    ranges = [atom for atom in focus if atom.op in EXTREMES]
    ranges += [each for each in scene.conditions() if each.op == "All" and each.args[3].free & goal.free]
    samples = [*focus, *(node("Sum", ZERO, *binder.args[1:]) for binder in ranges)]
    for group in by_measure(samples):
        if scene.is_due("summed", group[0].op, measure(group[0])):
            with suppress(*SETBACKS):
                _sum_up(scene, group)


def _sum_up(scene: Scene, means: list[Expr]) -> None:
    averaging = Averaging(scene, means[0])
    inner = averaging.inner
    bodies = [averaging.body(mean) for mean in means if scene.is_number(mean)]
    averaging.hold(*(atom for body in bodies for atom in atoms_of(body)))
    inner.ground(*bodies, *inner.indices)
    facts = [fact for fact in inner.facts() if _is_worth_summing(averaging, fact)]
    for fact in facts[:_MAX_SUMMED]:
        with suppress(*SETBACKS):
            _sum_one(averaging, fact)


def _is_worth_summing(averaging: Averaging, fact: Statement) -> bool:
    inner = averaging.inner
    is_about_index = averaging.index is not None and not fact.atoms
    is_length = fact.left.op == "norm" and fact.right is ZERO and (fact.left, ZERO) in inner.derived
    named_inside = {k.name for k in inner.indices if k is not averaging.index and k not in averaging.outer.indices}
    is_usable = fact.signs != NONZERO and named_inside.isdisjoint(fact.condition.free)
    return (
        is_usable
        and averaging.moves(fact.condition)
        and not is_about_index
        and not is_length
        and not inner.is_definition(fact)
    )


def _sum_one(averaging: Averaging, fact: Statement) -> None:
    scene, atoms = averaging.outer, averaging.outer.atoms
    plainest(averaging.inner, total((fact.left, fact.right)))
    parts = averaging.parts(closing.formed(averaging.inner, fact))
    constant = parts.pop((), None)
    terms = [atoms.reveal(factor.expr) * averaging.mean(atoms.reveal(monomial_expr(m))) for m, factor in parts.items()]
    if terms:
        rest = ZERO if constant is None else -averaging.count * atoms.reveal(constant.expr)
        scene.show_value(*terms)
        has_term = averaging.index is None or scene.can_show(node("<=", *measure(averaging.sample)))
        found = averaging.compare(total(terms), SYMBOLS[fact.signs if has_term else fact.signs | NULL], rest, 1)
        if (fact.left, fact.right) in averaging.inner.derived:
            scene.note_derived(*found.args)
