"""Single terms against their sum or their extreme, and the signs of products."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from theorycheck.kernel.deduction import in_range
from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.instances import EXTREMES, matches, slots
from theorycheck.search.structured.scene import NARROW, SETBACKS, Scene
from theorycheck.syntax.claim import POSITIVE, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node

_PRODUCT_BOUNDS = (
    ("product-positive", ">", ZERO),
    ("product-nonnegative", ">=", ZERO),
    ("product-at-most-one", "<=", ONE),
)


def terms_below_sums(scene: Scene, goal: Expr, _effort: int) -> None:
    """A sum of terms that are not negative is at least its term at each index that is named or in the goal."""
    atoms = dict.fromkeys((*atoms_of(goal), *(atom for fact in scene.bearing_on(goal) for atom in fact.atoms)))
    _terms_below(scene, goal, atoms)


def terms_below_known_sums(scene: Scene, goal: Expr, _effort: int) -> None:
    """The same for the sums that a hypothesis bounds from above, as that of a probability vector."""
    if scene.indices and scene.work.effort > 1 and NARROW not in scene.marks:
        facts = [fact for fact in scene.hypotheses(goal) if len(fact.atoms) == 1]
        sides = [(fact.left, fact.signs) for fact in facts] + [(fact.right, mirror(fact.signs)) for fact in facts]
        _terms_below(scene, goal, [side for side, signs in sides if not signs & POSITIVE])


def _terms_below(scene: Scene, goal: Expr, atoms: Iterable[Expr]) -> None:
    for total in (a for a in atoms if a.op == "Sum" and scene.is_number(a) and not infinity(a.args[3])):
        for index in dict.fromkeys((*scene.indices, *matches(total, slots(goal)))):
            is_wanted = closing.follows(scene, node(">=", total, ZERO)) and scene.is_new("term", total, index)
            if is_wanted and all(scene.can_show(bound.condition) for bound in in_range(total, index)):
                with suppress(*SETBACKS):
                    fact = library.use(scene, "term-below-sum", 1, **library.over(total), k=index)
                    scene.note_derived(*fact.args)


def bounded_extremes(scene: Scene, goal: Expr, effort: int) -> None:
    """Bound a random extreme whose terms hold means, which no index can single out, by bounding each term."""
    if not closing.is_comparison(scene, goal) or goal.op not in ("<=", ">="):
        return
    small, large = goal.args if goal.op == "<=" else goal.args[::-1]
    for extreme in (atom for atom in atoms_of(goal) if atom.op in EXTREMES and scene.is_random(atom)):
        line = (scene.atoms.poly(large) - scene.atoms.poly(small)).linear_in(scene.atoms.hide(extreme).name)
        if line is None or not scene.is_due("extreme", goal, extreme, effort):
            continue
        slope, rest = (scene.atoms.reveal(part.expr) for part in line)
        if scene.can_show(sign := node("<" if extreme.op == "Max" else ">", slope, ZERO)):
            name = "max-below" if extreme.op == "Max" else "min-above"
            closing.conclude(
                scene, goal, [library.use(scene, name, effort, **library.over(extreme), c=-rest / slope), sign]
            )
            return


def product_signs(scene: Scene, goal: Expr, _effort: int) -> None:
    """A product is positive, not negative, or at most 1 as well, if its factors are."""
    atoms = dict.fromkeys((*atoms_of(goal), *scene.focus(goal)))
    for product in (atom for atom in atoms if atom.op == "Product" and scene.is_due("sign", atom)):
        for name, symbol, bound in _PRODUCT_BOUNDS:
            if not scene.holds(node(symbol, product, bound)):
                with suppress(*SETBACKS):
                    fact = library.use(scene, name, 1, **library.over(product))
                    scene.note_derived(*fact.args)


def product_order(scene: Scene, goal: Expr, effort: int) -> None:
    """The order of two products over one range whose factors are equal, or in order and not negative."""
    products = [atom for atom in scene.focus(goal) if atom.op == "Product"]
    for low, high in ((a, b) for a in products for b in products if a is not b and a.args[2:] == b.args[2:]):
        for name in ("product-equal", "product-order"):
            if not scene.holds(node("<=", low, high)) and scene.is_due(name, low, high):
                with suppress(*SETBACKS):
                    library.use(scene, name, effort - 1, **library.over(low), b=high)


def as_exponential(scene: Scene, atom: Expr) -> Expr | None:
    """A product of a constant as its power, and one of positive factors as the exponential of a sum."""
    if atom.op != "Product":
        return None
    body, index, lower, upper = atom.args
    if index.name not in body.free:
        return library.use(scene, "product-constant", 0, c=body, m=lower, n=upper).args[1]
    if not scene.holds(node(">", atom, ZERO)):
        return None
    return canonical(library.use(scene, "product-exponential", 1, **library.over(atom)).args[1])
