"""Guesses at bounds on a formula, read off the facts. Whoever uses one has to show it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from theorycheck.kernel.algebra import Poly, monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.factoring import cancel
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.chance.steps import speaks_of
from theorycheck.search.structured.forms import plainest
from theorycheck.search.structured.scene import Scene
from theorycheck.search.structured.sizes import fixed_bound
from theorycheck.syntax.claim import NEGATIVE, POSITIVE
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node, total

Moves = Callable[[Expr], bool]


def tidy(scene: Scene, tree: Expr) -> Expr:
    """The formula in its normal form, by what is known of the signs of its variables."""
    hidden = scene.atoms.hide(tree)
    return scene.atoms.reveal(cancel(closing.signs_context(scene, hidden.free).normal(hidden)).expr)


def parts_of(scene: Scene, tree: Expr, moves: Moves) -> tuple[dict[Expr, Expr], Expr]:
    """The coefficient of each product of moving factors, and the rest."""
    reveal = scene.atoms.reveal
    groups = scene.atoms.poly(tree).collect(lambda atom: moves(reveal(atom.expr)))
    rest = groups.pop((), Poly.sum([]))
    return {reveal(monomial_expr(powers)): reveal(factor.expr) for powers, factor in groups.items()}, reveal(rest.expr)


def _upper_bounds(scene: Scene) -> Iterator[Expr]:
    """Formulas that are known not to be negative. The plain signs of sums and means say too little."""
    for fact in scene.facts():
        if (fact.left, fact.right) in scene.derived and any(atom.op in AVERAGED for atom in fact.atoms):
            continue
        for small, large, wrong in ((fact.left, fact.right, POSITIVE), (fact.right, fact.left, NEGATIVE)):
            if not fact.signs & wrong:
                yield large - small
                if small.op == "abs":
                    yield from (large - small.args[0], large + small.args[0])


def above(scene: Scene, tree: Expr, moves: Moves) -> Expr | None:
    """An upper bound that does not move, from one fact."""
    ours, _ = parts_of(scene, tree := scene.in_forms(tree), moves)
    if not ours:
        return tidy(scene, tree)
    first = next(iter(ours))
    for gap in map(scene.in_forms, _upper_bounds(scene)):
        theirs, _ = parts_of(scene, gap, moves)
        if theirs.keys() == ours.keys():
            ratio = scene.atoms.reveal(cancel(Context.of().normal(scene.atoms.hide(-ours[first] / theirs[first]))).expr)
            bound = tidy(scene, tree + ratio * gap)
            if not moves(bound) and scene.branch().can_show(node(">=", ratio, ZERO)):
                return bound
    return None


def ceiling(scene: Scene, tree: Expr) -> Expr:
    """A fixed upper bound on a random formula."""
    if (found := above(scene, tree, scene.is_random)) is not None:
        return found
    parts, rest = parts_of(scene, tree, scene.is_random)
    return tidy(scene, total([rest, *(_scaled(scene, factor, part) for part, factor in parts.items())]))


def _scaled(scene: Scene, factor: Expr, part: Expr) -> Expr:
    if (found := above(scene, factor * part, scene.is_random)) is not None:
        return found
    low, high = _ends(scene, part)
    if scene.can_show(node(">=", factor, ZERO)):
        return factor * high
    if scene.can_show(node("<=", factor, ZERO)):
        return factor * low
    return factor * (low + high) / 2 + call("abs", factor) * (high - low) / 2


def _ends(scene: Scene, part: Expr) -> tuple[Expr, Expr]:
    below, high = (above(scene, each, scene.is_random) for each in (-part, part))
    if below is not None and high is not None:
        return -below, high
    if part.op == "Ind":
        return ZERO, ONE
    size = fixed_bound(scene, part)
    return ZERO if scene.can_show(node(">=", part, ZERO)) else -size, size


def has_mean(tree: Expr) -> bool:
    """Whether a formula holds a mean or a variance."""
    return any(atom.op in ("Expect", "Var") for atom in atoms_of(tree))


def explicit(scene: Scene, moment: Expr) -> Expr:
    """A fixed upper bound on a mean: one without means, or else its plainest form, as for iid members."""
    form = plainest(scene, moment)
    for atom in scene.focus(moment):
        if atom.op in ("Expect", "Var") and scene.is_number(atom):
            plainest(scene, atom)
    is_common = (
        speaks_of(scene, "iid")
        and not scene.is_random(form)
        and form.free.isdisjoint(index.name for index in scene.indices)
    )
    if not is_common and (found := above(scene, form, has_mean)) is not None and not scene.is_random(found):
        return found
    if scene.is_random(form):
        raise Missing(f"{moment} has no fixed bound")
    return form
