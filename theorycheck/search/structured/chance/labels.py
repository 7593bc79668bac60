"""Members of an iid family in place of one another."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations

from theorycheck.kernel.moves.families import Reader
from theorycheck.kernel.moves.independence import member_at, relabelled, relabelling
from theorycheck.kernel.spelling import canonical, place
from theorycheck.search.structured.chance.steps import draws, hypotheses_on, rewrite, speaks_of
from theorycheck.search.structured.scene import SETBACKS, Scene, in_order
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.traversal import substitute

_MAX_MEMBERS = 3


def members_read(scene: Scene, hypothesis: Expr, tree: Expr) -> tuple[Expr, ...]:
    """The members that the tree is a function of, if it reads a few of them and none within a binder."""
    with suppress(*SETBACKS):
        reader = Reader(scene.known, hypothesis.args)
        readings = scene.checked(lambda: list(reader.readings(tree)))
        members = tuple(dict.fromkeys(member_at(reader, reading.places[0]) for reading in readings))
        if len(members) <= _MAX_MEMBERS and all(member.free <= scene.known.names for member in members):
            return members
    return ()


def _listed(family: tuple[Expr, ...], count: int) -> Iterator[Expr]:
    """The members in order, with the first few of each range."""
    for member in family:
        if member.op == "Family":
            body, index, lower, _ = member.args
            terms = (canonical(substitute(body, {index.name: place(lower + step)})) for step in range(count))
            yield from _listed(tuple(terms), count)
        else:
            yield member


def relabel(scene: Scene, hypothesis: Expr, tree: Expr, old: tuple[Expr, ...], new: tuple[Expr, ...]) -> None:
    """Make the move, once the members are shown to be distinct and in the family."""
    scene.show(scene.checked(relabelling, scene.known, hypothesis, old, new), 0)
    scene.make("relabel", hypothesis, tree, old, new)


def _changed(scene: Scene, tree: Expr, old: tuple[Expr, ...], new: tuple[Expr, ...]) -> Expr:
    return scene.checked(relabelled, scene.known, tree, old, new)


@rewrite("iid")
def of_first_members(scene: Scene, mean: Expr) -> Expr | None:
    """A mean about some members as that about the first ones, in the order that is spelt first."""
    for hypothesis in hypotheses_on(scene, mean, "iid"):
        old = members_read(scene, hypothesis, mean.args[0])
        first = tuple(islice(_listed(hypothesis.args, len(old)), len(old)))
        if old and len(first) == len(old):
            choices = {_changed(scene, mean, old, new): new for new in permutations(first)}
            other = min(choices, key=lambda each: _spelling(scene, each))
            if _spelling(scene, other) != _spelling(scene, mean):
                if not scene.known.has_value(mean):
                    scene.show_value(other)
                relabel(scene, hypothesis, mean, old, choices[other])
                return other
    return None


def _spelling(scene: Scene, mean: Expr) -> tuple[object, ...]:
    body = mean.args[0]
    return (scene.atoms.reveal(scene.atoms.poly(body).expr) if scene.is_number(body) else body).key


def by_other_members(scene: Scene, mean: Expr) -> None:
    """Show that a mean exists, since that of the same function of a member that a known mean is about does."""
    if mean.op != "Expect" or not speaks_of(scene, "iid"):
        return
    for hypothesis in hypotheses_on(scene, mean, "iid"):
        old = members_read(scene, hypothesis, mean.args[0])
        means = in_order(each for each in scene.known.valued | scene.known.written if each.op in ("Expect", "Var"))
        for new in dict.fromkeys(members_read(scene, hypothesis, each.args[0]) for each in means):
            if old and len(new) == len(old) and new != old and not scene.known.has_value(mean):
                with suppress(*SETBACKS):
                    scope = scene.branch()
                    scope.show_value(_changed(scope, mean, old, new))
                    relabel(scope, hypothesis, mean, old, new)
                    scene.keep(node("==", mean, mean), scope)


def shared(scene: Scene, goal: Expr, _effort: int) -> None:
    """What a hypothesis says of one member, it says of each member in the goal."""
    if not speaks_of(scene, "iid") or scene.known.sure is not None:
        return
    claim = scene.work.claim
    stated = [canonical(tree) for tree in (*(relation.condition for relation in claim.given), *claim.conditions)]
    for hypothesis in (each for each in scene.conditions() if each.op == "iid"):
        for fact in (each for each in stated if each.op == "law" or scene.is_random(each)):
            if len(old := members_read(scene, hypothesis, fact.args[0] if fact.op == "law" else fact)) == 1:
                for new in dict.fromkeys(members_read(scene, hypothesis, draw) for draw in draws(scene, goal)):
                    if len(new) == 1 and new != old and scene.is_new("shared", fact, new):
                        with suppress(*SETBACKS):
                            relabel(scene, hypothesis, fact, old, new)
