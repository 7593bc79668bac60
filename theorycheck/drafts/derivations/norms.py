"""What holds for any norm, and is used without being stated. This is trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, combinations, islice, product

from theorycheck.drafts.derivations.kinds import IllSorted, Rank, rank
from theorycheck.drafts.derivations.terms import (
    DOT,
    ONE,
    ZERO,
    Scope,
    Term,
    add,
    addends,
    compare,
    div,
    factors,
    function,
    mul,
    neg,
    parts,
    scoped_parts,
)

_Label = tuple[str, tuple[Term, ...]]
_LENGTHS = ("", "2", "op")
# For vectors and then for matrices, the pairs of subscripts of which the first gives the smaller norm.
_ORDERED = (
    [(r"\infty", "2"), (r"\infty", "1"), ("2", "1")],
    [(each, "F") for each in _LENGTHS],
)
_MAX_PARTS = 5
_DUALS = [("", "*"), ("1", r"\infty")]


def bounds(relation: Term) -> Iterator[tuple[Term, Scope]]:
    """For each norm and inner product in a marked relation, what it is at most or equal to in terms of the others."""
    norms = [part for part in parts(relation) if part.op == "norm"]
    for part, scope in dict.fromkeys(scoped_parts(relation)):
        with suppress(IllSorted):
            if part.op == "norm" and rank(part.args[0]) is not Rank.NUMBER:
                yield from ((each, scope) for each in _of_norm(part, [each for each in norms if each != part]))
            elif (pair := _paired(part)) and (bound := _of_product(pair, norms)):
                yield compare(function("abs", part), "<=", bound), scope
                yield compare(part, "<=", bound), scope
                yield compare(neg(bound), "<=", part), scope


def by_parts(norm: Term, bound: Term) -> Iterator[list[Term]]:
    """Ways to bound a norm by a sum of products of norms: its array is that sum without the bars, up to signs."""
    found = [_without_bars(each, norm) for each in _multiplied_out(bound)]
    if not all(found) or len(found) > _MAX_PARTS:
        return
    pairs = list(filter(None, found))
    signed = [compare(ZERO, "<=", size) for size, _ in pairs if size != ONE]
    for arrays in product(*((mul(size, array), neg(mul(size, array))) for size, array in pairs)):
        yield [compare(norm.args[0], "==", add(*arrays)), *signed]


def _multiplied_out(term: Term) -> list[list[Term]]:
    """The factors of each term."""
    if term.op == "add":
        return [each for arg in term.args for each in _multiplied_out(arg)]
    if term.op == "mul" and "norm:" in term.key:
        return [[*chain(*each)] for each in islice(product(*map(_multiplied_out, term.args)), _MAX_PARTS + 1)]
    if term.op == "div" and "norm:" not in term.args[1].key:
        return [[div(ONE, term.args[1]), *each] for each in _multiplied_out(term.args[0])]
    return [[term]]


def _without_bars(found: Sequence[Term], whole: Term) -> tuple[Term, Term] | None:
    """A number and an array such that the product is at least the number times the array's norm."""
    norms = [each for each in found if each.op == "norm"]
    words = [_word(each) for each in norms]
    is_same = [_label(each) for each in norms] == [_label(whole)]
    is_spectral = {*words, _word(whole)} <= {*_LENGTHS, "F"} and (_word(whole) != "F" or "F" in words)
    with suppress(IllSorted):
        array = mul(*sorted((each.args[0] for each in norms), key=lambda each: rank(each) is Rank.VECTOR))
        are_arrays = all(rank(each.args[0]) in (Rank.MATRIX, Rank.VECTOR) for each in norms)
        is_spectral &= all(_label(each) == _label(whole) for each in norms if rank(each.args[0]) is Rank.VECTOR)
        if norms and are_arrays and (is_same or is_spectral) and rank(array) is rank(whole.args[0]):
            return mul(*(each for each in found if each.op != "norm" and each != DOT)), array
    return None


def _of_norm(norm: Term, others: Sequence[Term]) -> Iterator[Term]:
    array = norm.args[0]
    if weight := _weight(norm):
        yield compare(norm, "==", function("sqrt", mul(Term("transpose", "", (array,)), weight, array)))
    ordered = _ORDERED[rank(array) is Rank.MATRIX]
    for other in (each for each in others if each.args[0] == array and (_word(norm), _word(each)) in ordered):
        yield compare(norm, "<=", other)
    if found := _telescoped(norm, [each for each in others if _label(each) == _label(norm)]):
        yield compare(norm, "<=", add(*found))
    bound = _Bound(norm, others)
    value = bound.of(norm.args[0])
    if value != norm and any(each in others for each in parts(value)):
        yield compare(norm, "==" if bound.is_exact else "<=", value)


def _weight(norm: Term) -> Term | None:
    """The matrix in the subscript of a vector's norm."""
    label = norm.args[1] if norm.name == "#" and rank(norm.args[0]) is Rank.VECTOR else None
    base = label.args[0] if label and label.op == "pow" else label
    is_matrix = (
        base is not None and base.letter[:1].isupper() and base.letter not in "FLHKX" and "mathcal" not in base.key
    )
    return label if is_matrix else None


def _telescoped(norm: Term, others: Sequence[Term]) -> Sequence[Term]:
    """Two or three norms whose arrays, each with some sign, add up to this one's, once terms cancel."""
    candidates = list(dict.fromkeys(others))[:5]
    counts = {each: _coefficients(each.args[0]) for each in (norm, *candidates)}
    for chosen in (each for count in (2, 3) for each in combinations(candidates, count)):
        terms = set[Term]().union(*(counts[each] for each in (norm, *chosen)))
        for signs in product((1, -1), repeat=len(chosen)):
            pairs = list(zip(signs, (counts[each] for each in chosen), strict=True))
            if all(sum(sign * count[term] for sign, count in pairs) == counts[norm][term] for term in terms):
                return chosen
    return ()


@lru_cache(maxsize=1024)
def _coefficients(array: Term) -> Counter[Term]:
    found = Counter[Term]()
    for term in addends(array):
        found[term.args[0] if term.op == "neg" else term] += -1 if term.op == "neg" else 1
    return found


class _Bound:
    """Takes a norm apart down to those that the relation has anyway. It `is_exact` while only numbers come out."""

    def __init__(self, norm: Term, others: Sequence[Term]) -> None:
        self.norm, self.others, self.is_exact = norm, others, True

    def of(self, term: Term) -> Term:
        """An upper bound on the norm of an array."""
        for other in (each for each in self.others if _label(each) == _label(self.norm)):
            if _negated(other.args[0]) == term or other.args[0] == term:
                return other
        if term.op == "neg":
            return self.of(term.args[0])
        if term.op == "div":
            return div(self.of(term.args[0]), _size(term.args[1]))
        if term.op == "mul":
            return self._product(term)
        if term.op in ("add", "sum", "mean") or (term.op == "int" and _runs_forwards(term.args[2])):
            self.is_exact = False
            return self._sum(term) if term.op == "add" else term.with_args((self.of(term.args[0]), *term.args[1:]))
        return self._whole(term)

    def _whole(self, term: Term) -> Term:
        return Term("norm", self.norm.name, (term, *self.norm.args[1:]))

    def _sum(self, term: Term) -> Term:
        """Terms that make up one of the other norms stay together."""
        left, found = addends(term), []
        for other in (each for each in self.others if _label(each) == _label(self.norm) and each.args[0].op == "add"):
            for own in (addends(other.args[0]), addends(_negated(other.args[0]))):
                if len(set(own)) == len(own) and all(each in left for each in own):
                    for each in own:
                        left.remove(each)
                    found.append(other)
        return add(*found, *map(self.of, left))

    def _product(self, term: Term) -> Term:
        numbers = [each for each in term.args if rank(each) is Rank.NUMBER and each != DOT]
        arrays = [each for each in term.args if rank(each) is not Rank.NUMBER]
        rest = mul(*arrays)
        if len(arrays) == 1 or (numbers and any(each.args[0] == rest for each in self.others)):
            return mul(*map(_size, numbers), self.of(rest))
        if not arrays or _word(self.norm) not in (*_LENGTHS, "F"):
            return self._whole(term)
        self.is_exact = False
        sizes = _sizes(arrays, self.others)
        has_frobenius = _word(self.norm) != "F" or any(_word(each) == "F" for each in sizes or ())
        return mul(*map(_size, numbers), *sizes) if sizes and has_frobenius else self._whole(term)


def _runs_forwards(domain: Term) -> bool:
    return domain.op == "set" or domain.args == (ZERO, ONE)


def _sizes(arrays: Sequence[Term], norms: Sequence[Term]) -> list[Term] | None:
    """Norms of the relation for runs of the factors, none below the spectral one."""
    for count in range(len(arrays), 0, -1):
        run = mul(*arrays[:count])
        forms = (run, run.args[0]) if run.op == "transpose" else (run, Term("transpose", "", (run,)))
        found = next((each for each in norms if each.args[0] in forms and _word(each) in (*_LENGTHS, "F")), None)
        if found and (rest := _sizes(arrays[count:], norms) if arrays[count:] else []) is not None:
            return [found, *rest]
    return None


def _paired(term: Term) -> list[Term]:
    """The arrays of an inner product, or of a row, any matrices and a vector."""
    if term.op == "inner" and not term.name and rank(term.args[0]) is Rank.VECTOR:
        return list(term.args)
    is_form = (
        term.op == "mul" and rank(term) is Rank.NUMBER and all(rank(each) is not Rank.NUMBER for each in term.args)
    )
    return list(term.args) if is_form and [rank(each) for each in term.args].count(Rank.ROW) == 1 else []


def _of_product(arrays: Sequence[Term], norms: Sequence[Term]) -> Term | None:
    vectors = [each.args[0] if each.op == "transpose" else each for each in arrays]
    found = [[norm for norm in norms if norm.args[0] in (each, _negated(each))] for each in vectors]
    for first in found[0] if len(arrays) == 2 else ():
        for second in (each for each in found[1] if _are_dual(first, each)):
            return mul(first, second)
    if any(_word(each) == "*" for each in norms):
        return None
    flat = [part for each in arrays for part in factors(each) if part != DOT]
    sizes = _sizes(flat, norms) if len(flat) > 2 and all(rank(each) is not Rank.NUMBER for each in flat) else None
    return mul(*sizes) if sizes else None


def _are_dual(first: Term, second: Term) -> bool:
    weights = [_weight(first), _weight(second)]
    is_inverse = any(a and b and a.op == "pow" and a.args[0] == b for a, b in (weights, weights[::-1]))
    return is_inverse or tuple(sorted((_word(first), _word(second)))) in _DUALS


def _label(norm: Term) -> _Label:
    return norm.name, norm.args[1:]


def _word(norm: Term) -> str:
    return norm.args[1].letter if norm.name == "#" else norm.name


@lru_cache(maxsize=1024)
def _negated(term: Term) -> Term:
    return add(*map(neg, addends(term)))


def _size(number: Term) -> Term:
    return number if number.op == "num" else function("abs", number)
