"""Small steps on means, which the methods of this package share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, wraps
from itertools import pairwise

from theorycheck.kernel.moves.families import is_drawn
from theorycheck.kernel.moves.independence import separation
from theorycheck.kernel.spelling import canonical
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.forms import plainest
from theorycheck.search.structured.instances import instances
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.search.structured.work import Method, Rewrite
from theorycheck.syntax.claim import Claim, as_relation
from theorycheck.syntax.expr import ONE, Expr, node
from theorycheck.syntax.operators import BINDERS, MEANS
from theorycheck.syntax.traversal import subtrees

INDEPENDENCE = ("independent", "iid")
_SHARES = 3
AFRESH = "afresh"  # The mark of a scene whose next goal about means is treated as the statement is.
CHANCE = (*INDEPENDENCE, "law", "given")


@lru_cache(maxsize=16)
def _operators(claim: Claim) -> frozenset[str]:
    parts = [part for tree in claim.trees for part in subtrees(tree)]
    return frozenset("given" if part.op in MEANS and len(part.args) > 1 else part.op for part in parts)


def speaks_of(scene: Scene, *ops: str) -> bool:
    """Whether the claim holds one of these operators. `given` stands for a conditional mean."""
    return not _operators(scene.work.claim).isdisjoint(ops)


def rewrite(*ops: str) -> Callable[[Rewrite], Rewrite]:
    """Make a rewrite of means for claims that speak of these operators. Only its equation is kept."""

    def decorate(function: Rewrite) -> Rewrite:
        @wraps(function)
        def kept(scene: Scene, atom: Expr) -> Expr | None:
            if atom.op != "Expect" or scene.known.sure is not None or not speaks_of(scene, *ops):
                return None
            scope = scene.branch()
            if (form := function(scope, atom)) is not None:
                scene.keep(canonical(node("==", atom, form)), scope)
            return form

        return kept

    return decorate


def at_first(*methods: Method) -> Method:
    """The methods as one, for the statement of a claim that speaks of independence, laws or conditional means."""

    def run(scene: Scene, goal: Expr, effort: int) -> None:
        is_stated = goal in subtrees(canonical(scene.work.claim.statement.condition)) and not scene.assumed
        is_inner = AFRESH in scene.marks and any(atom.op == "Expect" for atom in atoms_of(goal))
        if (is_stated or is_inner) and speaks_of(scene, *CHANCE):
            scene.marks.discard(AFRESH)
            for method in methods:
                if is_stated and not is_inner:
                    scene.work.renew(_SHARES)
                if not scene.holds(goal):
                    with suppress(*SETBACKS):
                        method(scene, goal, effort)

    return run


def easily(scene: Scene, goal: Expr, effort: int = 1) -> None:
    """Show a side condition, which is most likely plain."""
    if not scene.can_show(goal):
        scene.show_aside(goal, effort)


def is_conditional(tree: Expr) -> bool:
    """Whether the tree is a mean or a variance with a condition."""
    return tree.op in MEANS and len(tree.args) > 1


def mean_of(body: Expr, *given: Expr) -> Expr:
    """The mean, in its one spelling."""
    return canonical(node("Expect", body, *given))


def chain(scene: Scene, *trees: Expr) -> Expr:
    """Show that the first tree equals the last, where each is known to equal the next. Returns the last."""
    links = [node("==", *pair) for pair in pairwise(map(canonical, trees)) if pair[0] is not pair[1]]
    if scene.is_number(trees[0]):
        closing.conclude(scene, canonical(node("==", trees[0], trees[-1])), links)
    else:
        for link in links[1:]:
            scene.make("exchange", as_relation(node("==", trees[0], link.args[0])), *link.args)
    return canonical(trees[-1])


def recast(scene: Scene, mean: Expr, body: Expr, effort: int = 1) -> Expr:
    """The mean of another body, which is shown to be equal. One of the two means must be known to exist."""
    other = mean_of(body, *mean.args[1:])
    if other is not mean:
        easily(scene, node("==", mean.args[0], other.args[0]), effort)
        source, target = (mean, other) if scene.known.has_value(mean) else (other, mean)
        if scene.replace(source, source.args[0], target.args[0]) is not target:
            raise Missing(f"{mean} holds its body twice")
    return other


def pull_out(scene: Scene, mean: Expr, factor: Expr, other: Expr) -> Expr:
    """The factor times another mean, which exists. The body of the first is shown to be the factor times its body."""
    if factor is ONE:
        return recast(scene, mean, other.args[0])
    scene.show_value(factor)
    if not scene.known.has_value(mean):
        recast(scene, mean, node("mul", factor, other.args[0]))
    return Averaging(scene, mean).compare(mean, "==", node("mul", factor, other), 1).args[1]


def line_in(scene: Scene, tree: Expr, part: Expr) -> tuple[Expr, Expr]:
    """The slope and the rest of a formula that is linear in a variable or an atom."""
    hidden = scene.atoms.hide(part)
    line = scene.atoms.poly(tree).linear_in(hidden.name) if hidden.op == "var" else None
    if line is None:
        raise Missing(f"{tree} is not linear in {part}")
    return scene.atoms.reveal(line[0].expr), scene.atoms.reveal(line[1].expr)


def factors_of(tree: Expr) -> list[Expr]:
    """The factors of a product. A divisor gives its reciprocal."""
    if tree.op == "div" and tree.rational is None:
        return [*([] if tree.args[0] is ONE else factors_of(tree.args[0])), ONE / tree.args[1]]
    return [factor for arg in tree.args for factor in factors_of(arg)] if tree.op == "mul" else [tree]


def draws(scene: Scene, tree: Expr) -> Iterator[Expr]:
    """The random variables and events that the tree is a function of, with a family for those in a binder."""
    if not scene.is_random(tree):
        return
    if is_drawn(scene.known.sorts, tree):
        yield tree
    elif tree.op in BINDERS:
        for part in draws(scene, tree.args[0]):
            is_bound = tree.args[1].name in part.free
            yield canonical(node("Family", as_member(scene, part), *tree.args[1:])) if is_bound else part
    else:
        yield from (draw for part in tree.args[tree.op in MEANS :] for draw in draws(scene, part))


def as_member(scene: Scene, draw: Expr) -> Expr:
    """The draw, or the indicator of an event."""
    return (
        node("Ind", draw)
        if draw.op.removesuffix("[]") in scene.known.sorts.events or draw.name in scene.known.sorts.events
        else draw
    )


def hypotheses_on(scene: Scene, tree: Expr, *ops: str) -> list[Expr]:
    """The known hypotheses of these kinds, once those over a range are taken at the indices of the tree."""
    with suppress(*SETBACKS):
        instances(scene, tree, 1)
    return [condition for condition in scene.conditions() if condition.op in ops]


def show_independent(scene: Scene, wanted: Expr) -> None:
    """Make it known that some groups are independent, or raise `Missing`."""
    wanted = canonical(wanted)
    if scene.holds(wanted):
        return
    for hypothesis in hypotheses_on(scene, wanted, *INDEPENDENCE):
        with suppress(*SETBACKS):
            scene.show(scene.checked(separation, scene.known, hypothesis, wanted), 0)
            scene.show_value(
                *(part for member in wanted.args for part in (member.args if member.op == "joint" else [member]))
            )
            scene.make("separate", hypothesis, wanted)
            return
    raise Missing(f"{wanted} could not be shown")


def worked_out(scene: Scene, mean: Expr) -> Expr:
    """A formula that is then known to equal a mean, with each mean in it in its plainest form."""
    tree = mean
    while part := next((p for p in subtrees(tree) if p.op == "Expect" and plainest(scene, p) is not p), None):
        tree = chain(scene, mean, tree, scene.replace(tree, part, scene.forms[part]))
    return tree
