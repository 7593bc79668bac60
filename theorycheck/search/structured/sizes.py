"""Showing that a mean exists, by a bound on the size of what it is taken of."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.moves.means import domination
from theorycheck.kernel.spelling import canonical, names_in
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.scene import SETBACKS, Scene, in_order
from theorycheck.syntax.claim import NEGATIVE, POSITIVE
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node, number, total

_MAX_GUESSES = 8


def bounds_of(scene: Scene, tree: Expr, moves: Callable[[Expr], bool]) -> tuple[list[Expr], list[Expr]]:
    """The known lower and upper bounds of a number that do not move."""
    lows, highs = [], []
    for (left, right), signs in scene.known.signs.items():
        if left in (tree, call("abs", tree)) and scene.is_number(right) and not moves(right):
            if not signs & POSITIVE:
                highs.append(right)
                lows += [-right] if left is not tree else []
            if not signs & NEGATIVE and left is tree:
                lows.append(right)
    return lows, highs


def size(scene: Scene, tree: Expr) -> Expr:
    """The absolute value or the length."""
    return call("abs" if scene.is_number(tree) else "norm", tree)


def fixed_bound(scene: Scene, tree: Expr) -> Expr:
    """A fixed number B for which `abs(tree) <= B` is now known."""
    if not scene.is_number(tree):
        raise Missing(f"{tree} is not a number")
    if not scene.is_random(tree):
        return call("abs", tree)
    for way in (_by_facts, _by_parts):
        with suppress(*SETBACKS):
            bound, reasons = way(scene, tree)
            closing.conclude(scene, node("<=", call("abs", tree), bound), reasons)
            return bound
    raise Missing(f"{tree} is not known to be bounded")


def _by_facts(scene: Scene, tree: Expr) -> tuple[Expr, list[Expr]]:
    if tree.op == "Ind":
        scene.make("indicator", tree.args[0])
    lows, highs = bounds_of(scene, tree, scene.is_random)
    known = next((high for high in highs if scene.holds(node("<=", call("abs", tree), high))), None)
    if known is not None:
        return known, []
    if not lows or not highs:
        raise Missing(f"{tree} is not known to be bounded")
    return call("abs", lows[0]) + call("abs", highs[0]), [node("<=", lows[0], tree), node("<=", tree, highs[0])]


def _by_parts(scene: Scene, tree: Expr) -> tuple[Expr, list[Expr]]:
    op, args = tree.op, tree.args
    if op == "exp" and (highs := bounds_of(scene, args[0], scene.is_random)[1]):
        return call("exp", highs[0]), [node("<=", args[0], highs[0])]
    is_power = op == "pow" and (args[1].rational or 0) > 0
    is_share = op == "div" and not scene.is_random(args[1])
    if op not in ("add", "neg", "mul", "abs", "min", "max", "exp", "sqrt") and not is_power and not is_share:
        raise Missing(f"{tree} is not known to be bounded")
    moving = args[:1] if is_power or is_share else args
    bounds = [fixed_bound(scene, arg) for arg in moving]
    reasons = [node("<=", call("abs", arg), bound) for arg, bound in zip(moving, bounds, strict=True)]
    if op in ("add", "neg", "abs", "min", "max"):
        return total(bounds), reasons
    return node(op, *bounds, *(call("abs", arg) if is_share else arg for arg in args[len(bounds) :])), reasons


def dominate(scene: Scene, mean: Expr, bound: Expr, effort: int = 1) -> None:
    """Show that the mean exists, since the size of its integrand is at most an integrable bound."""
    larger = canonical(node("Expect", bound))
    scene.show_value(larger)
    scene.show_aside(domination(scene.known.sorts, mean, larger), effort)
    scene.make("dominated", mean, larger)


def by_domination(scene: Scene, mean: Expr) -> None:
    """Try bounds that the structure of the integrand suggests, and those built from integrands that have a mean."""
    if mean.op == "Var":
        scene.show_value(node("Expect", node("pow", mean.args[0], number(2))))
    if mean.op != "Expect" or scene.known.sure is not None or not scene.is_due("exists", mean):
        return
    body = mean.args[0]
    for atom in in_order(atom for atom in scene.known.valued | scene.known.written if atom.op == "Var"):
        if scene.is_new("moments", atom):
            with suppress(*SETBACKS):
                scene.make("variance", atom)
    for way in (_by_linearity, _by_size, _by_others):
        if not scene.known.has_value(mean):
            with suppress(*SETBACKS):
                way(scene, mean, body)


def _by_linearity(scene: Scene, _mean: Expr, body: Expr) -> None:
    """The kernel sees the mean once the parts have one."""
    is_plain = [not scene.is_random(arg) or (arg.op == "Ind" and body.op == "mul") for arg in body.args]
    is_scaled = any(is_plain[body.op == "div" :]) and body.op in ("mul", "div", "dot")
    if is_scaled or body.op in ("add", "neg", "abs", "min", "max", "norm"):
        scene.show_value(*(node("Expect", arg) for arg in body.args))


def _by_size(scene: Scene, mean: Expr, body: Expr) -> None:
    scope = scene.branch()
    scope.ground(body)
    for bound, reasons in _structural_bounds(scope, body):
        with suppress(*SETBACKS):
            larger = canonical(node("Expect", bound))
            scope.show_value(larger)
            closing.conclude(scope, domination(scope.known.sorts, mean, larger), reasons)
            scope.make("dominated", mean, larger)
            scene.keep(node("==", mean, mean), scope)
            return


def _structural_bounds(scene: Scene, body: Expr) -> Iterator[tuple[Expr, list[Expr]]]:
    with suppress(*SETBACKS):
        bound = fixed_bound(scene, body)
        yield bound, [node("<=", call("abs", body), bound)]
    if body.op == "mul" and scene.is_number(body):
        for first, second in (body.args, body.args[::-1]):
            with suppress(*SETBACKS):
                bound = fixed_bound(scene, first)
                yield bound * call("abs", second), [node("<=", call("abs", first), bound)]
        yield total(arg**2 for arg in body.args), []
    if body.op == "pow" and body.args[1].rational == 2 and body.args[0].op == "add":
        terms = [term.args[0] if term.op == "neg" else term for term in body.args[0].args]
        yield len(terms) * total(term**2 for term in terms), []
    if body.op == "sqrt":
        yield ONE + call("abs", body.args[0]), []


def _by_others(scene: Scene, mean: Expr, body: Expr) -> None:
    """Try the sum of the sizes of the known integrands that share a name, and of the terms that they are made of."""
    known, names = scene.known, names_in(body) & (scene.known.sorts.random | scene.known.sorts.events)
    means = in_order(each for each in known.valued | known.written if each.op == "Expect" and known.has_value(each))
    others = list(dict.fromkeys(each.args[0] for each in means if names & names_in(each.args[0])))
    for bound in list(dict.fromkeys(_guessed_bounds(scene, body, others)))[:_MAX_GUESSES]:
        with suppress(*SETBACKS):
            scope = scene.branch()
            scope.frozen.update(atom for atom in atoms_of(node("add", body, bound)) if not scene.is_random(atom))
            dominate(scope, mean, bound)
            scene.keep(node("==", mean, mean), scope)
            return


def _guessed_bounds(scene: Scene, body: Expr, others: list[Expr]) -> Iterator[Expr]:
    if not scene.is_number(body):
        yield from (ONE + size(scene, other) for other in others)
        return
    own = scene.atoms.hide(body).free
    for other in filter(scene.is_number, others):
        if own <= scene.atoms.hide(other).free:
            yield ONE + call("abs", other)
            yield from _solved_bounds(scene, body, other)
    if others:
        yield 2 * total([ONE, *(size(scene, other) for other in others)])


def _solved_bounds(scene: Scene, body: Expr, other: Expr) -> Iterator[Expr]:
    """Bounds on the body, where the other integrand is a multiple of it plus a rest, or such a thing squared."""
    is_square = other.op == "pow" and other.args[1].rational == 2
    root = body.args[0] if is_square and body.op == "pow" and body.args[1].rational == 2 else body
    atoms, whole = scene.atoms, other.args[0] if is_square else other
    groups = atoms.poly(whole).collect(lambda atom: scene.is_random(atoms.reveal(atom.expr)))
    for powers, factor in groups.items():
        if powers and not atoms.poly(root) - atoms.poly(atoms.reveal(monomial_expr(powers))):
            slope = atoms.reveal(factor.expr)
            rest = atoms.reveal((atoms.poly(whole) - factor * atoms.poly(root)).expr)
            if is_square:
                yield (ZERO if root is not body else ONE) + 2 * (other + rest**2) / slope**2
            else:
                yield (call("abs", other) + call("abs", rest)) / call("abs", slope)
