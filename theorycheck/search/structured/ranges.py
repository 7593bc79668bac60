"""Relating sums and products over different ranges: shifting, cutting, and induction on an end."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.deduction import is_mean
from theorycheck.kernel.moves.ranges import shifted
from theorycheck.kernel.spelling import canonical, names_in, place
from theorycheck.search.assembling import Missing
from theorycheck.search.structured import closing, comparing, extremes
from theorycheck.search.structured.atoms import atoms_of
from theorycheck.search.structured.forms import JOINED_BY, cut, peel, unrolled
from theorycheck.search.structured.instances import matches, slots, take
from theorycheck.search.structured.scene import NO_INDUCTION, SETBACKS, Scene
from theorycheck.syntax.claim import NEGATIVE, NULL
from theorycheck.syntax.expr import ZERO, Expr, fresh, infinity, node, number
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import replace_parts, subtrees

_MAX_PEELED = 3
_SHIFTS = (1, -1)
# The mark of a scene within an induction. A second one may start there, but no third.
_WITHIN = "induction"


def align(scene: Scene, goal: Expr, _effort: int) -> None:
    """Relate sums or products of the same terms, up to a shift of the index, over ranges that differ."""
    for _ in range(2 * _MAX_PEELED):
        binders = [a for a in scene.focus(goal) if a.op in JOINED_BY and a not in scene.forms and scene.is_number(a)]
        pairs = (pair for pair in combinations(binders, 2) if pair[0].op == pair[1].op)
        if not any(scene.is_due("align", *pair) and aligned(scene, *pair) for pair in pairs):
            return


def partition(scene: Scene, goal: Expr, _effort: int) -> None:
    """Cut a sum of the goal where another range that shares one of its ends, and lies within it, stops."""
    sums = [atom for atom in atoms_of(scene.in_forms(goal)) if atom.op == "Sum" and scene.is_number(atom)]
    ranges = [*sums, *(each for each in scene.conditions() if each.op == "All" and each not in scene.frozen)]
    for own, other in ((own, other) for own in sums if own not in scene.frozen for other in ranges):
        lower, upper = map(place, own.args[2:])
        low, high = map(place, other.args[2:])
        if own in scene.forms or (lower is low) == (upper is high) or infinity(high if lower is low else low):
            continue
        if scene.is_due("partition", own, low, high):
            with suppress(*SETBACKS):
                scene.define(own, node("add", *cut(scene, own, high if lower is low else place(low - 1))))


def aligned(scene: Scene, first: Expr, second: Expr) -> bool:
    """Whether one of the two was given a form that is nearer to the other."""
    for own, other in permutations((first, second)):
        with suppress(*SETBACKS):
            if (form := _nearer(scene, own, other)) is not None and own not in atoms_of(scene.in_forms(form)):
                scene.define(own, form)
                return True
    return False


def _nearer(scene: Scene, own: Expr, other: Expr) -> Expr | None:
    index = fresh("j", names_in(own) | names_in(other) | scene.known.names)
    wanted = scene.term(other, index)
    if _is_same(scene, scene.term(own, index), wanted):
        return _trimmed(scene, own, other)
    for is_reversed in (False, True):
        for offset in _offsets(own, wanted, index, is_reversed, other):
            moved = canonical(shifted(own, offset, is_reversed))
            if _is_same(scene, scene.term(moved, index), wanted):
                scene.make("renumber", own, offset, is_reversed)
                return moved
    return None


def _offsets(own: Expr, wanted: Expr, index: Expr, is_reversed: bool, other: Expr) -> Iterator[Expr]:
    if is_reversed:
        found = [] if infinity(own.args[3]) else [place(own.args[3] + other.args[2])]
    else:
        found = [place(match - index) for match in matches(own, slots(wanted))] or list(map(number, _SHIFTS))
    return (offset for offset in dict.fromkeys(found) if index.name not in offset.free)


def _is_same(scene: Scene, left: Expr, right: Expr) -> bool:
    return not scene.atoms.poly(left) - scene.atoms.poly(right)


def _trimmed(scene: Scene, own: Expr, other: Expr) -> Expr | None:
    """A form for a binder whose range reaches beyond that of another with the same terms."""
    for position in (3, 2):
        ours, theirs = own.args[position], other.args[position]
        if place(ours) is place(theirs) or infinity(theirs):
            continue
        excess = None if infinity(ours) else place(ours - theirs if position == 3 else theirs - ours).rational
        with suppress(*SETBACKS):
            if excess is None or excess > _MAX_PEELED:
                return node(JOINED_BY[own.op], *cut(scene, own, theirs if position == 3 else place(theirs - 1)))
            if excess > 0:
                return peel(scene, own, is_first=position == 2)
    return None


def induction(scene: Scene, goal: Expr, effort: int) -> None:
    """Show the goal for each value of an upper end or an index, from a known lower bound up to the value it has."""
    if not closing.is_comparison(scene, goal) or NO_INDUCTION in scene.marks:
        return
    for n in _ends(scene, goal):
        if not scene.holds(goal) and scene.is_due("induction", goal, n, effort):
            for start in islice(_starts(scene, goal, n), 1):
                with suppress(*SETBACKS):
                    induct(scene, goal, n, start, effort)


def plain_induction(scene: Scene, goal: Expr, effort: int) -> None:
    """Induction with less effort in its cases."""
    induction(scene, goal, effort - 1)


def _ends(scene: Scene, goal: Expr) -> list[Expr]:
    parts = [part for atom in atoms_of(goal) if atom not in scene.frozen for part in subtrees(atom)]
    recursive = _recursive(scene)
    places = [part.args[3] for part in parts if part.op in JOINED_BY]
    places += [index for op, position, index in slots(goal) if (op, position) in recursive]
    variables = (part for each in places for part in _summands(each) if part.free and part.free <= goal.free)
    usable = [n for n in dict.fromkeys(variables) if scene.known.is_whole(n) and not scene.is_random(n)]
    return [n for n in usable if n not in scene.frozen]


def _summands(tree: Expr) -> list[Expr]:
    """The variables, and the formulas such as ceil(T/2), that an index is a polynomial in."""
    return [part for arg in tree.args for part in _summands(arg)] if tree.op in ("add", "neg", "mul") else [tree]


def _recursive(scene: Scene) -> set[tuple[str, int]]:
    """The sequences, each with the position of an index, that a hypothesis ties to their earlier terms."""
    found = set()
    for condition in (each for each in scene.conditions() if each.op == "All"):
        bound = condition.args[1].name
        moving = [slot[:2] for slot in slots(condition.args[0]) if bound in slot[2].free]
        is_summed = any(part.op in JOINED_BY and bound in part.args[3].free for part in subtrees(condition))
        found |= {slot for slot in moving if is_summed or moving.count(slot) > 1}
    return found


def _starts(scene: Scene, goal: Expr, n: Expr) -> Iterator[Expr]:
    """Integers that are at most n: the known lower bounds from the largest down, and the lower ends of the ranges."""
    found = []
    for (left, right), signs in scene.known.signs.items():
        if left is n and n.free.isdisjoint(right.free) and not signs & NEGATIVE and scene.known.is_whole(right):
            found.append(right if signs & NULL else place(right + 1))
    yield from sorted(found, key=lambda start: (start.rational is not None, -(start.rational or 0)))
    lowers = [atom.args[2] for atom in atoms_of(goal) if atom.op in JOINED_BY and n.free.isdisjoint(atom.args[2].free)]
    for start in (place(lower - shift) for lower in lowers for shift in (0, 1)):
        if scene.can_show(node("<=", start, n)):
            yield start


def induct(scene: Scene, goal: Expr, n: Expr, start: Expr, effort: int) -> None:
    """Show the goal by induction on n."""
    m = fresh("m", scene.known.names)
    claim = canonical(node("All", replace_parts(goal, {n: m}), m, start, n))
    if scene.is_refuted(claim):
        raise Missing(f"{goal} fails for a lower value of {n}")
    scope = scene.branch()
    scope.show(node("<=", start, n), 0)
    scope.marks.add(NO_INDUCTION if _WITHIN in scene.marks else _WITHIN)
    scope.frozen.update((n, *(atom for atom in scene.focus(goal) if atom.op in BINDERS and n.free & atom.free)))
    first = scope.term(claim, start)
    _show_first(scope, first, effort)
    inner, index, earlier = scope.induction(claim)
    inner.frozen.add(index)
    wanted = inner.term(claim, index)
    inner.split(
        node("<=", index, start),
        wanted,
        lambda least: _first_case(least, wanted, first, index, start),
        lambda later: _later_case(later, wanted, index, earlier, effort),
    )
    scope.keep_every(claim, index, inner)
    if not take(scope, claim, n):
        raise Missing(f"{n} is not in the range of the induction")
    scope.show(goal, 0)
    scene.keep(goal, scope)


def _show_first(scene: Scene, goal: Expr, effort: int) -> None:
    scope = scene.branch()
    scope.frozen.difference_update(atoms_of(goal))
    scope.show_value(goal)
    for atom in atoms_of(goal):
        if atom not in scope.forms and (form := unrolled(scope, atom)) is not None:
            scope.define(atom, form)
    _finish(scope, goal, effort)
    scene.keep(goal, scope)
    scene.note_idle(goal.args[0], goal.args[1])
    scene.frozen.update(atom for atom in atoms_of(goal) if atom.op in BINDERS)


def _first_case(scene: Scene, goal: Expr, first: Expr, index: Expr, start: Expr) -> None:
    """The goal at an index that is the start, from the same at the start."""
    scene.show(node("==", index, start), 0)
    for atom in (atom for atom in atoms_of(first) if is_mean(atom)):
        with suppress(*SETBACKS):
            scene.replace(atom, start, index)
    equations = [node("==", side, scene.replace(side, index, start)) for side in goal.args]
    closing.conclude(scene, goal, [first, *equations])


def _later_case(scene: Scene, goal: Expr, index: Expr, earlier: Expr, effort: int) -> None:
    take(scene, earlier, place(index - 1))
    scene.frozen.add(earlier)
    scene.show_value(goal)
    binders = (part for part in subtrees(goal) if part.op in JOINED_BY)
    scene.last_indices |= {binder.args[3] for binder in binders if index.name in binder.args[3].free}
    for atom in atoms_of(goal):
        if atom.op in JOINED_BY and atom.args[3] in scene.last_indices and atom not in scene.forms:
            scene.define(atom, peel(scene, atom))
    _finish(scene, goal, effort)


def peeled(scene: Scene, atom: Expr) -> Expr | None:
    """Within a step of an induction, a sum or a product up to the new index, with its last term apart."""
    is_current = atom.op in JOINED_BY and atom.args[3] in scene.last_indices
    return peel(scene, atom) if is_current and place(atom.args[3] + 1) not in scene.last_indices else None


def _finish(scene: Scene, goal: Expr, effort: int) -> None:
    """A step of an induction is mostly algebra, so that comes before any work on the sums."""
    scene.ground(*goal.args)
    for method in (closing.linearly, comparing.signs, extremes.product_signs, closing.fully):
        if not scene.holds(goal):
            method(scene, goal, 1)
    scene.show(goal, effort)


def strengthened(scene: Scene, goal: Expr, effort: int) -> None:
    """Induction on the goal without the part of a sum's last term that only a next term would cancel."""
    if not closing.is_comparison(scene, goal) or goal.op not in ("<=", ">=") or _WITHIN in scene.marks:
        return
    for total in (atom for atom in atoms_of(goal) if atom.op == "Sum" and not infinity(atom.args[3])):
        ahead = _ahead(scene, total)
        if ahead is not ZERO and scene.is_due("strengthened", goal, total, effort):
            stronger = canonical(replace_parts(goal, {total: total - ahead}))
            scope = scene.branch()
            induction(scope, stronger, effort)
            if scope.holds(stronger):
                scope.show(goal, 1)
                scene.keep(goal, scope)
                return


def _ahead(scene: Scene, total: Expr) -> Expr:
    """The monomials of the last term that read a sequence beyond the last index."""
    last, reveal = total.args[3], scene.atoms.reveal
    poly = scene.atoms.poly(scene.term(total, last))
    beyond = place(last + 1)
    terms = [reveal(monomial_expr(*term)) for term in poly.ordered]
    ahead = [term for term in terms if any(slot[2] is beyond for slot in slots(term))]
    return sum(ahead, ZERO) if len(ahead) < len(terms) else ZERO
