"""What some notation means, as facts that a text uses without stating them. This is trusted."""

from __future__ import annotations

from collections.abc import Iterator

from theorycheck.drafts.derivations.goals import Fact
from theorycheck.drafts.derivations.stripping import membership
from theorycheck.drafts.derivations.terms import (
    ONE,
    TWO,
    Term,
    add,
    compare,
    function,
    mul,
    parts,
    power,
    scoped_parts,
    sub,
    substitute,
    unused,
    variable,
)

_F, _X, _Y = map(variable, "fxy")
_SLOPE = Term("inner", "", (Term("app", "(#)", (Term("blob", r"\nabla #", (_F,)), _X)), sub(_Y, _X)))
_AT_X, _AT_Y = (Term("app", "(#)", (_F, point)) for point in (_X, _Y))

CONVEXITY = Fact(compare(add(_AT_X, _SLOPE), "<=", _AT_Y), schematic=("f", "x", "y"))


def of_extrema(term: Term) -> Iterator[Fact]:
    """That each infimum is at most its body at any point, and each supremum at least. A set must hold that point."""
    for part in dict.fromkeys(part for part, scope in scoped_parts(term) if part.op in ("sup", "inf") and not scope):
        body, bound, domain = part.args
        point = unused(bound, term.free)
        value = substitute(body, {bound.name: point})
        relation = compare(part, "<=" if part.op == "inf" else ">=", value)
        conditions = tuple(each for each in membership(point, domain) if each.op == "cmp")
        yield Fact(relation, schematic=(point.name,), conditions=conditions)


def in_coordinates(relation: Term) -> Iterator[Fact]:
    """Each length and inner product as a sum over the range of one that holds the coordinates of its vectors."""
    sums = [part for part in parts(relation) if part.op == "sum" and _counts_from_one(part.args[2])]
    for part in dict.fromkeys(part for part in parts(relation) if part.op in ("norm", "inner")):
        for body, index, domain in dict.fromkeys(each.args for each in sums):
            entries = [_coordinate(arg, index, set(parts(body))) for arg in part.args]
            if index.name not in part.free and all(entries) and (total := _summed(part, list(filter(None, entries)))):
                value = Term("sum", "", (total, index, domain))
                yield Fact(compare(part, "==", function("sqrt", value) if total.op == "pow" else value))


def _counts_from_one(domain: Term) -> bool:
    return domain.op == "range" and domain.args[0] == ONE and domain.args[1].is_variable


def _summed(part: Term, entries: list[Term]) -> Term | None:
    if part.op == "inner":
        return None if part.name else mul(*entries)
    return power(entries[0], TWO) if part.name in ("", "2") else function("abs", *entries) if part.name == "1" else None


def _coordinate(vector: Term, index: Term, written: set[Term]) -> Term | None:
    """An entry of a sum of vectors, if each of them has one that is written as `x_i`, `x_{t,i}` or `x(i)`."""
    if vector.op in ("add", "neg"):
        entries = [_coordinate(arg, index, written) for arg in vector.args]
        return vector.with_args(filter(None, entries)) if all(entries) else None
    if vector.op != "sym":
        return None
    name = vector.name[:-1] + ",#}" if vector.name.endswith("_{#}") else vector.name + "_{#}"
    plain = name.replace(r"\mathbf{", "", 1).replace("}", "", 1) if name.startswith(r"\mathbf{") else name
    forms = [*(Term("sym", each, (*vector.args, index)) for each in (name, plain)), Term("app", "(#)", (vector, index))]
    return next((each for each in forms if each in written), None)
