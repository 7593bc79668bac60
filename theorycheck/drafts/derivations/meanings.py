"""What some notation means, as facts that a text uses without stating them. This is trusted."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from theorycheck.drafts.derivations.goals import Fact
from theorycheck.drafts.derivations.stripping import membership
from theorycheck.drafts.derivations.terms import (
    ONE,
    TWO,
    Term,
    add,
    addends,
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

_NO_RANGE, _BAR = Term("set", "@"), r"\mid"
_LIST, _FILTRATION = re.compile(r"( ?(#|\\dots),?)+"), re.compile(r"\\mathcal\{[FGH]\}_\{#\}")
_TOWER = "the inner mean is conditional under the law of the outer one"
_FUBINI = "two means over independent variables may be exchanged"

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


def with_ranges(relation: Term) -> Term:
    """An equation with a range for each sum that has none, if its other sums over that letter have one whole range."""
    domains = defaultdict(set)
    for part in (part for part in parts(relation) if part.op == "sum" and part.args[2] != _NO_RANGE):
        domains[part.args[1]].add(part.args[2])

    def completed(term: Term) -> Term:
        term = term.with_args(map(completed, term.args))
        others = domains[term.args[1]] if term.op == "sum" and term.args[2] == _NO_RANGE else ()
        is_clear = len(others) == 1 and all(_is_whole(each) and each.free <= relation.free for each in others)
        return term.with_args((*term.args[:2], *others)) if is_clear else term

    return completed(relation) if relation.name == "==" else relation


def _is_whole(domain: Term) -> bool:
    is_space = domain.name.replace(" ", "") == r"@\in#" and domain.args[0].name.startswith(r"\mathcal")
    return _counts_from_one(domain) or (is_space and domain.args[0].is_variable)


def of_integrals(relation: Term) -> Iterator[Fact]:
    """That the integrals of one function over two adjoining intervals add up to that over both."""
    found = [part for part, scope in scoped_parts(relation) if part.op == "int" and not scope]
    found = [each for each in dict.fromkeys(found) if each.args[2].op == "interval"]
    for first, second in permutations(found, 2):
        (low, middle), (start, high) = first.args[2].args, second.args[2].args
        if first.args[:2] == second.args[:2] and middle == start:
            whole = first.with_args((*first.args[:2], first.args[2].with_args((low, high))))
            if whole in found:
                yield Fact(compare(whole, "==", add(first, second)))


def of_means(relation: Term) -> Iterator[tuple[Fact, str]]:
    """The union bound, the tower rule and the exchange of two means, each with what it assumes."""
    for part, scope in dict.fromkeys(pair for pair in scoped_parts(relation) if pair[0].op == "mean"):
        body, schematic = part.args[0], tuple(bound.name for bound, _ in scope if bound.name in part.free)
        if body.op == "ind" and body.args[0].op == "any":
            condition, *binding = body.args[0].args
            single = part.with_args((Term("ind", "", (condition,)), *part.args[1:]))
            if all(binding[0].name not in each.free for each in part.args[1:]):
                yield Fact(compare(part, "<=", Term("sum", "", (single, *binding))), schematic=schematic), ""
        if (plain := _without_conditions(body, part)) != body:
            yield Fact(compare(part, "==", part.with_args((plain, *part.args[1:]))), schematic=schematic), _TOWER
        if body.op == "mean" and _are_unrelated(part, body):
            exchanged = body.with_args((part.with_args((body.args[0], *part.args[1:])), *body.args[1:]))
            if exchanged.key in relation.key:
                yield Fact(compare(part, "==", exchanged)), _FUBINI


def _without_conditions(term: Term, outer: Term) -> Term:
    """A sum of terms, without each conditional mean around one that is given all that the outer mean is."""
    if term.op in ("add", "neg"):
        return term.with_args(_without_conditions(arg, outer) for arg in term.args)
    if term.op == "sum" and term.args[1].name not in outer.free:
        return term.with_args((_without_conditions(term.args[0], outer), *term.args[1:]))
    return term.args[0] if term.op == "mean" and _is_given_more(term, outer) else term


def _is_given_more(inner: Term, outer: Term) -> bool:
    (law, bar, mine), (other_law, other_bar, theirs) = inner.name.partition(_BAR), outer.name.partition(_BAR)
    is_same_law = law == other_law and inner.args[1 : 1 + law.count("#")] == outer.args[1 : 1 + law.count("#")]
    if law and not (is_same_law or (r"\sim" in law and not other_law)):
        return False
    if other_law and not is_same_law and r"\sim" not in other_law:  # Its subscript may be what it is given.
        return False
    if not bar or not other_bar:
        return bool(bar)
    own, others = (mean.args[len(mean.args) - form.count("#") :] for mean, form in ((inner, mine), (outer, theirs)))
    if not (_LIST.fullmatch(mine) and _LIST.fullmatch(theirs)):
        return False
    is_later = mine == theirs and own[:-1] == others[:-1] and _comes_later(own[-1], others[-1])
    if "dots" in mine + theirs:
        return is_later
    return {*others} <= {*own} or (is_later and _FILTRATION.fullmatch(own[-1].name) is not None)


def _comes_later(term: Term, other: Term) -> bool:
    if term.head != other.head or len(term.args) != 1:
        return False
    mine, theirs = (addends(each.args[0]) for each in (term, other))
    letters = [{each for each in side if each.value is None} for side in (mine, theirs)]
    shifts = [sum(each.value or 0 for each in side) for side in (mine, theirs)]
    return letters[0] == letters[1] and shifts[0] >= shifts[1]


def _are_unrelated(outer: Term, inner: Term) -> bool:
    """Whether each is over a variable with a law, and neither label has a symbol of the other."""
    has_laws = all(r"\sim" in each.name and _BAR not in each.name for each in (outer, inner))
    mine, theirs = ({name for arg in each.args[1:] for name in arg.free} for each in (outer, inner))
    return has_laws and mine.isdisjoint(theirs)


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
