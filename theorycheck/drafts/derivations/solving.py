"""A comparison solved for one of its parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from zlib import crc32

from theorycheck.drafts.derivations.goals import Pin
from theorycheck.drafts.derivations.signs import Signs
from theorycheck.drafts.derivations.terms import (
    DOT,
    ONE,
    Term,
    add,
    div,
    function,
    mul,
    neg,
    parts,
    power,
    quantities,
    sub,
)


def rewritings(equation: Term, targets: Sequence[Term]) -> Iterator[Pin]:
    """Each part of the targets with what the equation makes it equal to, whatever the values. This is trusted."""
    for part in _wanted([*equation.args, *_unknowns(equation)], targets):
        for side, other in (equation.args, equation.args[::-1]):
            value = _isolated(part, side, other)
            if value is not None and part.key not in value.key:
                yield Pin(part, value)


def pins(relation: Term, target: Term) -> Iterator[Pin]:
    """Ways to give a part of the target a value that meets the relation, at least in most models."""
    left, right = relation.args
    if relation.name == "==":
        yield from rewritings(relation, [target])
    for part in _wanted([*_unknowns(relation), left, right], [target]):
        side, other = (left, right) if part.key in left.key else (right, left)
        slack = Term("slack", str(crc32(relation.key.encode())), (other,))
        other = other if relation.name == "==" else add(other, neg(slack) if side is left else slack)
        value = _undone(part, side, other)
        if value is not None and part.key not in value.key:
            yield Pin(part, value if Signs(()).nonnegative(part) is None else Term("nonnegative", "", (value,)))


def _unknowns(relation: Term) -> list[Term]:
    """The largest come first: they are more often what is bounded than what it is bounded by."""
    values = (part for part in parts(relation) if (part.op, part.name) == ("fn", "gamma"))
    return sorted(dict.fromkeys((*quantities(relation), *values)), key=lambda part: -part.size)


def _wanted(candidates: Sequence[Term], targets: Sequence[Term]) -> Iterator[Term]:
    for part in dict.fromkeys(candidates):
        if not part.is_numeric and any(part.key in target.key for target in targets):
            yield part


def _isolated(part: Term, side: Term, value: Term) -> Term | None:
    """The value of a part of the side, where only sums and signs stand around it."""
    if side == part:
        return value
    if side.op == "neg":
        return _isolated(part, side.args[0], neg(value))
    inside = [index for index, arg in enumerate(side.args) if part.key in arg.key]
    if side.op != "add" or len(inside) != 1:
        return None
    others = (arg for index, arg in enumerate(side.args) if index != inside[0])
    return _isolated(part, side.args[inside[0]], sub(value, add(*others)))


def _undone(part: Term, side: Term, value: Term) -> Term | None:
    """The value of a part of the side, where each operation around it has an inverse for positive numbers."""
    inside = [index for index, arg in enumerate(side.args) if part.key in arg.key]
    if side == part or len(inside) != 1:
        return value if side == part else None
    position = inside[0]
    others = [arg for index, arg in enumerate(side.args) if index != position and arg != DOT]
    inverses = {
        "neg": lambda: neg(value),
        "add": lambda: sub(value, add(*others)),
        "mul": lambda: div(value, mul(*others)),
        "div": lambda: div(others[0], value) if position else mul(others[0], value),
        "pow": lambda: div(_log(value), _log(others[0])) if position else power(value, div(ONE, others[0])),
        "sqrt": lambda: power(Term("nonnegative", "", (value,)), add(ONE, ONE)),
        "abs": lambda: Term("nonnegative", "", (value,)),
        "exp": lambda: _log(value),
        "log": lambda: function("exp", value),
    }
    inverse = inverses.get(side.name if side.op == "fn" else side.op)
    return inverse and _undone(part, side.args[position], inverse())


def _log(value: Term) -> Term:
    return function("log", value)
