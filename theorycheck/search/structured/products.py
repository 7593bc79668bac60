"""The inequality of Cauchy and Schwarz, for any three sums or means whose terms allow it."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.averaging import Averaging, by_measure
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.claim import NEGATIVE
from theorycheck.syntax.expr import ONE, ZERO, Expr, node

_MAX_MEANS = 8
_FOUND_PER_EFFORT = 2


def cauchy_schwarz(scene: Scene, goal: Expr, effort: int) -> None:
    """If c^2 <= a*b for terms a, b >= 0, then the same holds of their sums or means. The term b may be 1."""
    if not closing.is_comparison(scene, goal) or not (effort > 2 or is_curved(scene, goal)):
        return
    for group in by_measure(scene.focus(goal)):
        means = [mean for mean in group if scene.is_number(mean)][:_MAX_MEANS]
        if len(means) > 1 and scene.is_due("cauchy", *means, effort):
            with suppress(*SETBACKS):
                _among(scene, goal, means, effort)


def is_curved(scene: Scene, goal: Expr) -> bool:
    """Whether the goal or a hypothesis has a root, or is not linear in the sums and means."""
    for fact in (scene.statement(goal), *scene.hypotheses(goal)):
        names = {scene.atoms.hide(atom).name for atom in fact.atoms if atom.op in ("Sum", "Expect", "Var")}
        lines = [fact.poly.linear_in(name) for name in names & fact.poly.free]
        has_root = any(power.denominator != 1 for powers in fact.poly.terms for _, power in powers)
        if names and (has_root or any(line is None or line[0].free & names for line in lines)):
            return True
    return False


def _among(scene: Scene, goal: Expr, means: list[Expr], effort: int) -> None:
    averaging = Averaging(scene, means[0])
    terms = {mean: scene.atoms.poly(averaging.body(mean)) for mean in means}
    screen = averaging.screen(map(averaging.body, means))
    if averaging.is_finite:
        terms[ONE] = scene.atoms.poly(ONE)
    factors = [mean for mean, term in terms.items() if not screen.signs(term) & NEGATIVE]
    own = {*atoms_of(goal), *(atom for side in goal.args for atom in atoms_of(scene.in_forms(side)))}
    triples = [(c, a, b) for c in means for a, b in combinations(factors, 2) if c not in (a, b) and own & {a, b, c}]
    gaps = {(c, a, b): terms[a] * terms[b] - terms[c] * terms[c] for c, a, b in triples}
    likely = [triple for triple in triples if screen.allows(gaps[triple], ">=")]
    if effort > 2 and not screen.is_strict:
        likely += [triple for triple in triples if triple not in likely]
    likely.sort(key=lambda triple: (-len(own & set(triple)), not screen.allows(gaps[triple], "==")))
    for triple in likely[: _FOUND_PER_EFFORT * effort]:
        with suppress(*SETBACKS):
            bound_square(averaging, *triple)
            closing.fully(scene, goal)
            if scene.holds(goal):
                return


def bound_square(averaging: Averaging, middle: Expr, first: Expr, second: Expr) -> Expr:
    """Show that middle^2 <= first*second, and return that. `second` may be 1, for the number of terms.

    The form u^2*a - 2*u*v*c + v^2*b is not negative. Its average at four choices of (u, v) gives the result.
    """
    scene = averaging.outer
    last = averaging.count if second is ONE else second
    goal = canonical(node("<=", middle**2, first * last))
    if scene.holds(goal):
        return goal
    a, c = averaging.body(first), averaging.body(middle)
    b = ONE if second is ONE else averaging.body(second)
    averaging.outer = scope = scene.branch()
    try:
        for u, v in ((middle, first), (last, middle), (ONE, ONE), (ONE, -ONE)):
            weights = {first: u * u, middle: -2 * u * v} | ({} if second is ONE else {second: v * v})
            library.use(averaging.inner, "quadratic-form", 1, a=a, b=b, c=c, u=u, v=v)
            averaging.average(weights, v * v if second is ONE else ZERO, ">=", 0)
    finally:
        averaging.outer = scene
    closing.conclude(scope, goal, [library.use(scope, "discriminant", 0, a=first, b=last, c=middle)])
    scene.keep(goal, scope)
    scene.note_derived(*goal.args)
    return goal
