"""Taking what holds over a range at the indices that matter, and naming the indices that a fact says exist."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from theorycheck.kernel.deduction import in_range, is_mean
from theorycheck.kernel.spelling import place
from theorycheck.search.structured import closing
from theorycheck.search.structured.atoms import Statement, atoms_of
from theorycheck.search.structured.scene import SETBACKS, Scene, in_order
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from theorycheck.syntax.expr import Expr, node, var
from theorycheck.syntax.operators import BINDERS, INDEX, ITSELF, Trait, operator
from theorycheck.syntax.traversal import subtrees

EXTREMES = ("Max", "Min")
# An instance brings new indices, at which the hypotheses are taken in the next round.
_ROUNDS = 3
_MAX_SIZE = 9
_MAX_OFFSET = 3

# A sequence, the position of one of its indices, and that index.
Slot = tuple[str, int, Expr]


@lru_cache(maxsize=1 << 13)
def slots(tree: Expr) -> tuple[Slot, ...]:
    """The indices at which the tree reads a sequence, other than those that it binds itself."""
    if tree.is_scalar:
        return ()
    if tree.op in BINDERS:
        body, bound, *ends = tree.args
        found = [slot for slot in slots(body) if bound.name not in slot[2].free]
        return tuple(dict.fromkeys((*found, *(slot for end in ends for slot in slots(end)))))
    own = [(tree.op, *pair) for pair in enumerate(tree.args)] if tree.op.endswith((INDEX, ITSELF)) else []
    return tuple(dict.fromkeys((*own, *(slot for arg in tree.args for slot in slots(arg)))))


def matches(binder: Expr, wanted: Iterable[Slot]) -> Iterator[Expr]:
    """The indices at which the binder's term reads a sequence at one of the wanted places."""
    body, bound = binder.args[:2]
    for op, position, index in wanted:
        for own_op, own_position, own in slots(body):
            if (op, position) == (own_op, own_position) and bound.name in own.free:
                offset = place(own - bound)
                if own is bound:
                    yield index
                elif bound.name not in offset.free:
                    yield place(index - offset)


def take(scene: Scene, binder: Expr, index: Expr) -> bool:
    """Take the binder at the index, if that can be shown to be an integer of its range."""
    with suppress(*SETBACKS):
        scene.show_whole(index)
        for bound in in_range(binder, index):
            scene.show(bound.condition, 0)
        scene.make("instance", binder, index)
        return True
    return False


def instances(scene: Scene, goal: Expr, _effort: int) -> None:
    """Each hypothesis over a range, and each extreme, at the indices that are named or that occur."""
    for attempt in range(_ROUNDS):
        count = len(scene.moves)
        focus = scene.focus(goal)
        _obtain(scene, [atom for atom in focus if atom.op in EXTREMES and _is_needed(scene, goal, atom)])
        facts = [
            node("==", *sides) for sides in scene.known.signs if sides[0].key < sides[1].key and sides not in scene.idle
        ]
        plain = [condition for condition in scene.conditions() if condition.op != "All"]
        wanted = list(dict.fromkeys(slot for tree in (goal, *facts, *plain) for slot in slots(tree)))
        for binder in _universals(scene, focus):
            named = scene.indices or (binder.args[2:3] if binder.op in EXTREMES else ())
            for index in dict.fromkeys((*named, *filter(_is_short, matches(binder, wanted)))):
                # Whether a term of a sequence is in the range may show only after other instances.
                key = "instance", binder, index
                is_due = scene.is_due(*key) or (not index.is_scalar and scene.is_due_again(key, attempt))
                if is_due and take(scene, binder, index):
                    scene.is_new(*key)
        if len(scene.moves) == count:
            return


def first_terms(scene: Scene, goal: Expr, _effort: int) -> None:
    """Each hypothesis over a range at its first index, for what it says of the goal's variables."""
    for binder in _universals(scene, ()):
        if binder.args[0].free & goal.free and scene.is_due("instance", binder, binder.args[2]):
            take(scene, binder, binder.args[2])


def _is_short(index: Expr) -> bool:
    numbers = (part.rational for part in subtrees(index) if part.rational is not None)
    return index.size <= _MAX_SIZE and (not index.free or all(abs(value) <= _MAX_OFFSET for value in numbers))


def _universals(scene: Scene, focus: Iterable[Expr]) -> list[Expr]:
    conditions = scene.conditions()
    holding = [condition for condition in conditions if condition.op == "All" and condition not in scene.frozen]
    failing = [each.args[0] for each in conditions if each.op == "not" and each.args[0].op == "Any"]
    return [*holding, *failing, *(atom for atom in focus if atom.op in EXTREMES)]


def _is_needed(scene: Scene, goal: Expr, extreme: Expr) -> bool:
    """Whether the index that attains an extreme may matter. That is not clear before there is a comparison to show."""
    return goal.op != "and" and not _only_helps(scene, goal, extreme)


def _only_helps(scene: Scene, goal: Expr, extreme: Expr) -> bool:
    """Whether the goal needs of a maximum only that it is large, or of a minimum only that it is small."""
    if not closing.is_comparison(scene, goal) or goal.op in ("==", "!="):
        return False
    poly = scene.statement(goal).poly
    line = poly.linear_in(scene.atoms.hide(extreme).name)
    if any(extreme in fact.atoms and not _is_instance(fact, extreme) for fact in scene.facts()):
        return False
    if line is None:
        return extreme not in atoms_of(goal) and extreme not in atoms_of(scene.in_forms(goal))
    signs = closing.signs_context(scene, poly.free).signs(line[0].expr)
    return not signs & (NEGATIVE if (goal.op in (">", ">=")) == (extreme.op == "Max") else POSITIVE)


def _is_instance(fact: Statement, extreme: Expr) -> bool:
    """Whether the fact may be the extreme's own comparison with one of its terms."""
    signs = NONPOSITIVE if extreme.op == "Max" else NONNEGATIVE
    return fact.right is extreme and fact.signs == signs and fact.left.op == extreme.args[0].op


def _obtain(scene: Scene, extremes: Iterable[Expr]) -> None:
    conditions = scene.conditions()
    holding = [condition for condition in conditions if condition.op == "Any"]
    failing = [each.args[0] for each in conditions if each.op == "not" and each.args[0].op == "All"]
    for binder in (*holding, *failing, *extremes):
        if scene.is_new("obtain", binder):
            with suppress(*SETBACKS):
                name = scene.work.new_name("k")
                scene.make("obtain", binder, name)
                scene.indices.append(index := var(name))
                term = scene.term(binder, index)
                found = {"Any": term, "All": node("not", term)}.get(binder.op) or node("==", term, binder)
                scene.assumed += [*(bound.condition for bound in in_range(binder, index)), found]


def take_valued(scene: Scene, tree: Expr) -> None:
    """Take each binder that is known to have a value at any index where its term holds the tree."""
    wanted = slots(tree)
    if not wanted and not scene.indices:
        return
    binders = (each for each in scene.known.valued | scene.known.written if Trait.INDEXED in operator(each.op).traits)
    for binder in in_order(binders):
        if not any(part.op == tree.op or (is_mean(part) and is_mean(tree)) for part in subtrees(binder.args[0])):
            continue
        for index in dict.fromkeys((*matches(binder, wanted), *scene.indices)):
            if _leads_to(scene, binder, index, tree) and take(scene, binder, index):
                if not scene.known.has_value(tree) and scene.is_new("valued", binder, index, tree):
                    take_valued(scene, tree)
                if scene.known.has_value(tree):
                    return


def _leads_to(scene: Scene, binder: Expr, index: Expr, tree: Expr) -> bool:
    with suppress(*SETBACKS):
        parts = list(subtrees(term := scene.term(binder, index)))
        is_nested = any(part.op in BINDERS for part in parts) or (is_mean(tree) and any(map(is_mean, parts)))
        return (tree in parts or is_nested) and term not in scene.known.valued
    return False
