"""Double sums in one order, and sums whose indicator picks out a term or a part of the range."""

from __future__ import annotations

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.moves.ranges import swapped
from theorycheck.kernel.spelling import canonical, names_in, place
from theorycheck.search.structured import closing, library
from theorycheck.search.structured.averaging import Averaging
from theorycheck.search.structured.instances import slots
from theorycheck.search.structured.scene import Scene, in_order
from theorycheck.search.structured.sizes import bounds_of
from theorycheck.syntax.claim import SIGNS, SYMBOLS, mirror
from theorycheck.syntax.expr import Expr, fresh, infinity, node
from theorycheck.syntax.traversal import replace_parts, substitute, subtrees

# For each comparison of the index with an integer k: the lemma, and what it takes for k.
_PICKING = {
    "==": ("sum-at", 0),
    "!=": ("sum-but", 0),
    "<=": ("sum-up-to", 0),
    "<": ("sum-up-to", -1),
    ">=": ("sum-from", 0),
    ">": ("sum-from", 1),
}


def _factored(scene: Scene, total: Expr, op: str) -> list[tuple[Expr, Expr]]:
    """For a sum of one monomial: each factor with this operator, and the product of the others."""
    if total.op != "Sum" or not scene.is_number(total) or infinity(total.args[3]):
        return []
    reveal, terms = scene.atoms.reveal, scene.atoms.poly(total.args[0]).ordered
    if len(terms) != 1:
        return []
    ((powers, scale),) = terms
    chosen = [item for item in powers if item[1] == 1 and reveal(item[0].expr).op == op]
    return [
        (reveal(item[0].expr), reveal(monomial_expr(tuple(p for p in powers if p != item), scale))) for item in chosen
    ]


def _at_new_index(scene: Scene, total: Expr) -> Expr:
    """The same sum, with a bound name that nothing else has."""
    index = fresh("t", scene.known.names | scene.work.taken | names_in(total))
    return node(total.op, canonical(substitute(total.args[0], {total.args[1].name: index})), index, *total.args[2:])


def mean_of_sum(scene: Scene, atom: Expr) -> Expr | None:
    """A mean of a finite sum as a sum of means."""
    if atom.op != "Expect" or atom.args[0].op != "Sum" or infinity(atom.args[0].args[3]):
        return None
    body, index, *ends = _at_new_index(scene, atom.args[0]).args
    other = canonical(node("Sum", node("Expect", body, *atom.args[1:]), index, *ends))
    scene.show_value(other)
    scene.make("swap", other)
    return other if scene.holds(node("==", atom, other)) else None


def absorbed(scene: Scene, atom: Expr) -> Expr | None:
    """A mean of a random factor times a sum as the mean of one sum, which a further rewrite turns round."""
    if atom.op != "Expect" or not scene.is_number(atom) or atom.args[0].op == "Sum":
        return None
    as_sum = node("Sum", atom.args[0], fresh("t", names_in(atom)), atom.args[0], atom.args[0])
    for inner, others in _factored(scene, as_sum, "Sum"):
        if not any(scene.is_random(end) or infinity(end) for end in inner.args[2:]):
            body, index, *ends = _at_new_index(scene, inner).args
            other = canonical(node("Expect", node("Sum", others * body, index, *ends), *atom.args[1:]))
            scene.show_plain_value(
                mean_terms := node("Sum", node("Expect", others * body, *atom.args[1:]), index, *ends)
            )
            scene.make("swap", mean_terms)
            Averaging(scene, atom).compare(atom, "==", other, 1)
            scene.note_derived(atom, other, canonical(mean_terms))
            closing.linearly(scene, equation := canonical(node("==", atom, mean_terms)))
            return mean_terms if scene.holds(equation) else None
    return None


def reordered(scene: Scene, atom: Expr) -> Expr | None:
    """A double sum in the order that comes first. An index that an indicator speaks of goes inside."""
    if atom.op != "Sum":
        return None
    total = _at_new_index(scene, atom)
    index, ends = total.args[1], total.args[2:]
    for inner, others in _factored(scene, total, "Sum"):
        if any(index.name in end.free or infinity(end) for end in inner.args[2:]):
            continue
        other = fresh("u", scene.known.names | scene.work.taken | names_in(total) | index.free)
        body = scene.atoms.reveal(
            scene.atoms.poly(others * canonical(substitute(inner.args[0], {inner.args[1].name: other}))).expr
        )
        nested = canonical(node("Sum", node("Sum", body, other, *inner.args[2:]), index, *ends))
        turned = canonical(swapped(nested))
        ranks = [
            (_is_picked(body, outer), tuple(end.key for end in each.args[2:]), _shape(each))
            for outer, each in ((index, nested), (other, turned))
        ]
        if ranks[1] < ranks[0]:
            if nested is not atom:
                scene.show_plain_value(nested)
                Averaging(scene, atom).compare(atom, "==", nested, 1)
            scene.make("swap", nested)
            scene.note_derived(atom, nested, turned)
            closing.linearly(scene, equation := node("==", atom, turned))
            return turned if scene.holds(equation) else None
    return None


def _shape(double: Expr) -> list[tuple[str, int]]:
    """Where the outer index stands in the sequences of a double sum. It does not depend on the order of factors."""
    index = double.args[1].name
    return sorted((op, position) for op, position, place in slots(double.args[0]) if index in place.free)


def _is_picked(body: Expr, index: Expr) -> bool:
    conditions = (part.args[0] for part in subtrees(body) if part.op == "Ind")
    return any(each.op in ("==", "!=") and index in each.args for each in conditions)


def picked(scene: Scene, atom: Expr) -> Expr | None:
    """A sum with an indicator that compares its index with an integer, without that indicator."""
    if atom.op != "Sum":
        return None
    total = _at_new_index(scene, atom)
    index, lower, upper = total.args[1:]
    for indicator, others in _factored(scene, total, "Ind"):
        condition = indicator.args[0]
        if condition.op not in SIGNS or index not in condition.args:
            continue
        is_first = condition.args[0] is index
        name, offset = _PICKING[condition.op if is_first else SYMBOLS[mirror(SIGNS[condition.op])]]
        if index.name not in (k := condition.args[is_first]).free:
            terms = {"a": library.sequence(others, index), "k": place(k + offset), "m": lower, "n": upper}
            same, form = library.use(scene, name, 1, **terms).args
            if same is not atom:
                Averaging(scene, atom).compare(atom, "==", same, 1)
            scene.note_derived(atom, same, form)
            closing.linearly(scene, equation := node("==", atom, form))
            return form if scene.holds(equation) else None
    return None


def by_values(scene: Scene, atom: Expr) -> Expr | None:
    """A mean of a function of a bounded random integer as a sum over its values, if their chances are written."""
    if atom.op != "Expect" or len(atom.args) > 1 or not scene.is_number(atom) or atom.args[0].op == "Ind":
        return None
    events = (part.args[0] for part in in_order(scene.work.written) if part.op == "Ind" and part.args[0].op == "==")
    for k in dict.fromkeys(event.args[0] for event in events if event.args[0] in subtrees(atom)):
        lows, highs = bounds_of(scene, k, scene.is_random)
        index = fresh("t", scene.known.names | scene.work.taken)
        term = replace_parts(atom.args[0], {k: index})
        if lows and highs and scene.is_random(k) and scene.known.is_whole(k) and not scene.is_random(term):
            form = canonical(
                node("Sum", node("Expect", node("Ind", node("==", k, index)) * term), index, lows[0], highs[0])
            )
            scene.show_plain_value(form)
            scene.make("swap", form)
            averaging = Averaging(scene, atom)
            library.use(averaging.inner, "sum-at", 1, a=library.sequence(term, index), k=k, m=lows[0], n=highs[0])
            averaging.compare(atom, "==", other := canonical(swapped(form)), 1)
            scene.note_derived(atom, other, form)
            return form if closing.follows(scene, node("==", atom, form)) else None
    return None
