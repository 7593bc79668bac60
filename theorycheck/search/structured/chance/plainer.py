"""Working in the plainest forms, for claims that speak of independence, laws or conditional means."""

from __future__ import annotations

from contextlib import suppress

from theorycheck.kernel.spelling import canonical
from theorycheck.search.structured import cases, closing, comparing, library
from theorycheck.search.structured.atoms import AVERAGED, atoms_of
from theorycheck.search.structured.chance.spans import above, has_mean, tidy
from theorycheck.search.structured.chance.steps import AFRESH, CHANCE, chain, easily, hypotheses_on, rewrite, speaks_of
from theorycheck.search.structured.forms import normalise, plainest
from theorycheck.search.structured.instances import instances
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.claim import NULL
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import MEANS
from theorycheck.syntax.traversal import substitute, subtrees


@rewrite(*CHANCE)
def by_equation(scene: Scene, mean: Expr) -> Expr | None:
    """A mean as the value that a hypothesis gives it, if that holds no mean."""
    hypotheses_on(scene, mean)
    values = (right for (left, right), signs in scene.known.signs.items() if left is mean and signs == NULL)
    for value in values:
        if all(part.op not in MEANS for part in subtrees(value)):
            scene.work.stated.add((mean, value))
            return value
    return None


def without_names(scene: Scene, goal: Expr, effort: int) -> None:
    """Show the goal with each random variable that a hypothesis defines by a sum written out."""
    if not closing.is_comparison(scene, goal):
        return
    scope, sides = scene.branch(), [[side] for side in goal.args]
    for (name, value), signs in scene.known.signs.items():
        is_defined = signs == NULL and name.op == "var" and name.name in goal.free - value.free
        if is_defined and scene.is_random(name) and any(part.op == "Sum" for part in subtrees(value)):
            for side in sides:
                side.append(scope.replace(side[-1], name, value))
            scope.note_idle(name, value)
    if len(sides[0]) > 1:
        equations = [node("==", side[0], chain(scope, *side)) for side in sides]
        for equation in equations:
            scope.note_idle(*equation.args)
        scope.marks.add(AFRESH)
        scope.show(other := node(goal.op, sides[0][-1], sides[1][-1]), effort)
        closing.conclude(scope, goal, [other, *equations])
        scene.keep(goal, scope)


def take_equations(scene: Scene) -> None:
    """Let each mean give way to the value that a known equation gives it, if that holds no mean."""
    for (left, right), signs in list(scene.known.signs.items()):
        if signs == NULL and left.op == "Expect" and scene.is_number(left) and not has_mean(right):
            scene.forms.setdefault(left, right)


def of_factors(scene: Scene, atom: Expr) -> Expr | None:
    """A product of means as that of their plainest forms."""
    if atom.op != "Product" or not has_mean(atom.args[0]) or not speaks_of(scene, *CHANCE):
        return None
    scope = scene.branch()
    inner, index = scope.inside(atom)
    inner.show_value(term := inner.term(atom, index))
    form = tidy(inner, plainest(inner, term))
    if not inner.atoms.poly(term) - inner.atoms.poly(form):
        return None
    inner.show(equation := node("==", term, form), 0)
    scope.keep_every(canonical(node("All", equation, index, *atom.args[2:])), index, inner)
    found = library.use(scope, "product-equal", 0, **library.over(atom), b=library.sequence(form, index))
    scene.keep(found, scope)
    return found.args[1]


def product_bounds(scene: Scene, goal: Expr, _effort: int) -> None:
    """A product of means against a power and an exponential, by the bounds that the hypotheses give each factor."""
    for product in (atom for side in goal.args for atom in atoms_of(scene.in_forms(side)) if atom.op == "Product"):
        if has_mean(product.args[0]) and scene.is_due("product bounds", product):
            inner, index = scene.inside(product)
            inner.ground(term := inner.term(product, index))
            high, below = (above(inner, each, has_mean) for each in (term, -term))
            uses = [("product-below-tangents", {"b": library.sequence((high or term) - 1, index)})]
            uses += [("product-below-power", {"c": high})] if high and index.name not in high.free else []
            uses += (
                [("product-above-power", {"c": tidy(inner, -below)})] if below and index.name not in below.free else []
            )
            for name, terms in uses:
                with suppress(*SETBACKS):
                    plainest(scene, library.use(scene, name, 1, **library.over(product), **terms).args[1])


def in_plain_terms(scene: Scene, goal: Expr, _effort: int = 0) -> None:
    """Close the goal by the scalar search, with each side in the plainest form that is known."""
    if not closing.is_comparison(scene, goal):
        return
    sides = [scene.in_forms(side) for side in goal.args]
    scope, equations = scene.branch(), [node("==", *pair) for pair in zip(goal.args, sides, strict=True)]
    for equation in equations:
        closing.conclude(
            scope, equation, [each.condition for each in closing.definitions(scope, [scope.statement(equation)])]
        )
    for fact in scene.hypotheses(goal):
        if (formed := node(fact.condition.op, *map(scene.in_forms, fact.condition.args))) is not fact.condition:
            with suppress(*SETBACKS):
                scope.show_value(formed)
                closing.linearly(scope, formed)
    for fact in scene.facts():
        if any(atom in scene.forms for atom in fact.atoms):
            scope.note_idle(fact.left, fact.right)
    for equation in equations:
        scope.note_idle(*equation.args)
    closing.fully(scope, plain := canonical(node(goal.op, *sides)))
    if not scope.holds(plain) and scope.is_random(plain) and any(atom.op == "Ind" for atom in atoms_of(plain)):
        scope.frozen.update(atom for atom in atoms_of(plain) if atom.op == "Expect")
        cases.on_indicators(scope, plain, 1)
    if scope.holds(plain):
        closing.conclude(scope, goal, [plain, *equations])
        scene.keep(goal, scope)


def simplified(scene: Scene, tree: Expr) -> Expr:
    """A plainer formula that is known to be at least this one: its sums worked out, or bounded by a hypothesis."""
    scene.show_value(tree)
    scope = scene.branch()
    form = tidy(scope, plainest(scope, tree))
    for gather in (instances, comparing.summed):
        if _is_averaged(form):
            gather(scope, subject := node("==", tree, form), 1)
            normalise(scope, subject, 1)
            form = above(scope, form, _is_averaged) or tidy(scope, scope.in_forms(form))
    goal = canonical(node("<=", tree, form))
    scope.show_value(goal)
    for method in (closing.linearly, in_plain_terms):
        if not scope.holds(goal):
            method(scope, goal)
    easily(scope, goal)
    scene.keep(goal, scope)
    scene.note_derived(*goal.args)
    return goal.args[1]


def _is_averaged(tree: Expr) -> bool:
    return any(atom.op in AVERAGED for atom in atoms_of(tree))


def by_bound(scene: Scene, goal: Expr, bound: Expr) -> None:
    """Show the goal from a known bound on a mean in it, where what is left is about sums of fixed terms."""
    mean, level = bound.args
    sides = [
        scene.atoms.reveal(substitute(scene.atoms.hide(side), {scene.atoms.hide(mean).name: level}))
        for side in goal.args
    ]
    rest = canonical(node(goal.op, *sides))
    if any(atom.op == "Sum" for atom in atoms_of(rest)) and not has_mean(rest):
        scope = scene.branch()
        scope.frozen.add(mean)
        scope.show(rest, 2)
        closing.conclude(scope, goal, [bound, rest])
        scene.keep(goal, scope)
