"""Conditions, sums, products and extremes over a range of integers."""

from theorycheck.kernel.deduction import Known, in_range, move
from theorycheck.kernel.goals import Proof, require
from theorycheck.kernel.spelling import names_in
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, fresh, infinity, node, var
from theorycheck.syntax.operators import Trait, operator
from theorycheck.syntax.traversal import substitute

_JOINED_BY = {"Sum": "add", "Product": "mul"}
_WHEN_EMPTY = {"Sum": ZERO, "Product": ONE}


@move
def instance(known: Known, binder: Expr, index: Expr) -> None:
    """A binder that has a value has a term at each integer of its range.

    That term holds if `All` does, fails if `Any` does, and lies between `Min` and `Max`.
    """
    require(Trait.INDEXED in operator(binder.op).traits, f"{binder} has no index")
    known.require_value(binder)
    require(known.is_whole(index), f"{index} is not known to be an integer")
    for bound in in_range(binder, index):
        known.require(bound)
    term = known.term(binder, index)
    known.learn_value(term)
    if binder.op == "All" and known.is_true(binder):
        known.learn_condition(term)
    elif binder.op == "Any" and known.is_true(node("not", binder)):
        known.learn_condition(node("not", term))
    elif binder.op in ("Max", "Min"):
        known.learn_condition(node("<=" if binder.op == "Max" else ">=", term, binder))


@move
def obtain(known: Known, binder: Expr, name: str) -> None:
    """Name the first index at which `Any` holds, `All` fails, or `Max` or `Min` is attained.

    It depends on the outcome if the binder does, or if a case on a random formula is open.
    """
    require(binder.op in ("Any", "All", "Max", "Min"), f"{binder} singles out no index")
    known.require_value(binder)
    index = known.name_integer(name, known.sure is not None or known.sorts.is_random(binder))
    term = known.term(binder, index)
    if binder.op in ("Max", "Min"):
        known.learn_condition(node("==", term, binder))
    else:
        known.require_true(binder if binder.op == "Any" else node("not", binder))
        known.learn_condition(term if binder.op == "Any" else node("not", term))
    require(not infinity(binder.args[2]), "the range has no first index")
    for bound in in_range(binder, index):
        known.learn(bound)


@move
def every(known: Known, condition: Expr, name: str, moves: tuple[Proof, ...]) -> None:
    """`All` holds if its term does at a new index, given that it does at all lower ones. This is induction.

    There are countably many indices, so their exceptional outcomes together still have probability 0.
    """
    require(condition.op == "All", f"{condition} is not about all indices")
    branch, index = entered(known, condition, name)
    branch.learn_condition(before(condition, index))
    branch.run(moves)
    branch.require_true(branch.term(condition, index))
    known.learn_condition(condition)


def entered(known: Known, binder: Expr, name: str) -> tuple[Known, Expr]:
    """What is known at a new index of the binder's range, and that index."""
    return known.inside(binder, name), var(name)


def before(condition: Expr, index: Expr) -> Expr:
    """The same `All`, up to the integer before the index."""
    return node("All", *condition.args[:3], index - 1)


@move
def terms(known: Known, binder: Expr, name: str, moves: tuple[Proof, ...]) -> None:
    """A binder has a value if its term does at a new index, unless it is a series or the extreme of no terms."""
    branch, index = entered(known, binder, name)
    require(known.is_finite(binder), f"the range of {binder} may be empty or endless")
    branch.run(moves)
    branch.require_value(branch.term(binder, index))
    known.learn_value(binder)


@move
def short(known: Known, binder: Expr) -> None:
    """A sum of no terms is 0 and a product is 1. Either is its term if it has only one."""
    require(binder.op in _JOINED_BY, f"{binder} is neither a sum nor a product")
    known.require_value(binder)
    lower, upper = binder.args[2:]
    require(not infinity(lower) and not infinity(upper), "the range is endless")
    is_empty = known.holds(Relation((upper, lower), ("<",)))
    if not is_empty:
        known.require(Relation((upper, lower), ("==",)))
    known.learn_condition(node("==", binder, _WHEN_EMPTY[binder.op] if is_empty else known.term(binder, upper)))


@move
def divide(known: Known, binder: Expr, last: Expr) -> None:
    """A sum or a product is made of that up to an integer `last` and that of the rest. Either part may be empty."""
    require(binder.op in _JOINED_BY, f"{binder} is neither a sum nor a product")
    require(known.has_range(binder) and known.is_whole(last), "an end is not known to be an integer")
    body, index, lower, upper = binder.args
    for bound in in_range(node(binder.op, body, index, lower - 1, upper), last):
        known.require(bound)
    parts = [known.read(node(binder.op, body, index, *ends)) for ends in ((lower, last), (last + 1, upper))]
    if not known.has_value(binder):
        known.require_value(*parts)
    known.learn_condition(node("==", binder, node(_JOINED_BY[binder.op], *parts)))


@move
def renumber(known: Known, binder: Expr, offset: Expr, is_reversed: bool) -> None:
    """A sum or a product has the same terms if its index i is written j + offset, or offset - j."""
    require(binder.op in _JOINED_BY, f"{binder} is neither a sum nor a product")
    require(known.is_whole(offset) and not known.sorts.is_random(offset), f"{offset} is not a fixed integer")
    require(known.has_range(binder) and not (is_reversed and infinity(binder.args[3])), "the range is endless")
    known.require_value(binder)
    known.learn_condition(node("==", binder, shifted(binder, offset, is_reversed)))


def shifted(binder: Expr, offset: Expr, is_reversed: bool = False) -> Expr:
    """The binder with its index written j + offset, or offset - j."""
    body, old, lower, upper = binder.args
    new = fresh("j", names_in(binder) | offset.free)
    if is_reversed:
        return node(binder.op, substitute(body, {old.name: offset - new}), new, offset - upper, offset - lower)
    last = upper if infinity(upper) else upper - offset
    return node(binder.op, substitute(body, {old.name: new + offset}), new, lower - offset, last)


@move
def swap(known: Known, outer: Expr) -> None:
    """A finite sum of finite sums, or of means, is the same in the other order, if the inner range does not move."""
    require(outer.op == "Sum" and outer.args[0].op in ("Sum", "Expect"), f"{outer} is no sum of sums or of means")
    inner, index, *ends = outer.args
    others = inner.args[2:] if inner.op == "Sum" else inner.args[1:]
    require(all(index.name not in other.free for other in others), f"{inner} changes its range with {index}")
    known.require_value(outer, *others)
    require(all(map(known.is_whole, (*ends, *others) if inner.op == "Sum" else ends)), "an end is not an integer")
    if inner.op == "Expect":
        known.require_sure()
        require(not any(map(known.sorts.is_random, ends)), "the number of terms is random")
    known.learn_condition(node("==", outer, swapped(outer)))


def swapped(outer: Expr) -> Expr:
    """The sum of sums, or of means, in the other order."""
    inner, index, *ends = outer.args
    if inner.op == "Expect":
        return node("Expect", node("Sum", inner.args[0], index, *ends), *inner.args[1:])
    other = fresh("j", names_in(outer) | names_in(inner) | index.free)
    body = substitute(inner.args[0], {inner.args[1].name: other})
    return node("Sum", node("Sum", body, index, *ends), other, *inner.args[2:])
