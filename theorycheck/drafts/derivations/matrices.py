"""The algebra that matrices share with numbers: linearity, transposes, traces and powers. This is trusted.

Each product is multiplied out into words, whose letters keep their order. A word is then an unknown number or vector.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from theorycheck.drafts.derivations.kinds import IllSorted, Rank, is_identity, rank
from theorycheck.drafts.derivations.terms import (
    BINDERS,
    DOT,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    compare,
    div,
    function,
    is_atom,
    mul,
    neg,
    number,
    power,
    substitute,
    unused,
)

_MAX_WORDS, _MAX_POWER = 150, 4
_DIMENSION = Term("blob", r"\mathrm{tr}(I)")
_PROBES = [Term("as", "vector", (Term("blob", name),)) for name in ("u", "v")]


class _Letter(NamedTuple):
    term: Term
    is_transposed: bool = False
    exponent: Fraction = Fraction(1)

    @property
    def written(self) -> Term:
        raised = self.term if self.exponent == 1 else power(self.term, number(self.exponent))
        return Term("transpose", "", (raised,)) if self.is_transposed else raised


_Word = tuple[_Letter, ...]


class _Summand(NamedTuple):
    """The numbers times the word, under some sums and means, the innermost first."""

    numbers: tuple[Term, ...] = ()
    word: _Word = ()
    around: tuple[Term, ...] = ()

    def closed(self, last: Term) -> Term:
        """With another term in place of its word."""
        return reduce(
            lambda body, outer: outer.with_args((body, *outer.args[1:])), self.around, mul(*self.numbers, last)
        )


class Expansion:
    """The matrices with `symmetric` heads are their own transposes. `used` gets those for which that was of use."""

    def __init__(self, symmetric: Container[str], euclidean: Container[str]) -> None:
        self.symmetric, self.euclidean = symmetric, euclidean
        self.used: set[Term] = set()

    def of(self, term: Term) -> Term:
        """A number or a condition with no matrix outside an atom. Raises `IllSorted` if it cannot be multiplied out."""
        if is_atom(term) or term.op in ("set", "event"):
            return term
        if (
            term.op == "cmp"
            and (shape := next(rank(arg) for arg in (*term.args, ONE) if arg != ZERO)) is not Rank.NUMBER
        ):
            before = [Term("transpose", "", (_PROBES[0],))] * (shape is not Rank.ROW)
            after = [_PROBES[1]] * (shape is not Rank.VECTOR)
            left, right = (side if side == ZERO else self.of(mul(*before, side, *after)) for side in term.args)
            return compare(left, term.name, right)
        if square := term.op == "pow" and term.args[1] == TWO and self._square(term.args[0]):
            return square
        if term.op == "norm":
            return self._norm(term)
        if term.op == "inner" and not term.name and rank(term.args[0]) in (Rank.VECTOR, Rank.MATRIX):
            product = mul(Term("transpose", "", term.args[:1]), term.args[1])
            return self.of(Term("trace", "", (product,)))
        if term.op == "trace" and rank(term.args[0]) is Rank.NUMBER:
            return self.of(term.args[0])
        if term.op == "trace":
            return add(*(each.closed(self._trace(each.word)) for each in self._summands(term.args[0])))
        if term.op == "mul" and any(rank(arg) is not Rank.NUMBER for arg in term.args):
            return add(*(each.closed(ONE) for each in self._product(term.args)))
        if term.op == "mean":
            return term.with_args((self.of(term.args[0]), *term.args[1:]))
        return term if term.op == "inner" else term.with_args(map(self.of, term.args))

    def _square(self, norm: Term) -> Term | None:
        if norm.op != "norm":
            return None
        is_frobenius = rank(norm.args[0]) is Rank.MATRIX and [each.letter for each in norm.args[1:]] == ["F"]
        is_length = rank(norm.args[0]) is Rank.VECTOR and norm.name in self.euclidean
        return self.of(Term("inner", "", (norm.args[0], norm.args[0]))) if is_frobenius or is_length else None

    def _norm(self, norm: Term) -> Term:
        if rank(norm.args[0]) is Rank.VECTOR:
            vector = add(*(each.closed(_vector(each.word)) for each in self._summands(norm.args[0])))
            return norm.with_args((vector, *norm.args[1:]))
        return function("sqrt", square) if (square := self._square(norm)) else norm

    def _summands(self, term: Term) -> list[_Summand]:
        op, args = term.op, term.args
        if rank(term) is Rank.NUMBER:
            return [] if term == ZERO else [_Summand((self.of(term),))]
        if op == "add":
            return [each for arg in args for each in self._summands(arg)]
        if op in ("neg", "div"):
            return self._product((neg(ONE) if op == "neg" else div(ONE, args[1]), args[0]))
        if op == "mul":
            return self._product(args)
        if op == "transpose":
            return [each._replace(word=self._transposed(each.word)) for each in self._summands(args[0])]
        if op in ("sum", "int", "mean"):
            return [each._replace(around=(*each.around, term)) for each in self._summands(args[0])]
        exponent = args[1].value if op == "pow" else None
        if exponent is not None and exponent.denominator == 1 and 0 < exponent <= _MAX_POWER:
            return self._product([args[0]] * int(exponent))
        if exponent:
            return [_Summand((), (_Letter(args[0], exponent=exponent),))]
        is_one = op == "as" and "matrix" in term.name and is_identity(args[0])
        return [_Summand((), () if is_one else (_Letter(term),))]

    def _product(self, found: Iterable[Term]) -> list[_Summand]:
        product = [_Summand()]
        for factor in (each for each in found if each != DOT):
            product = [self._times(a, b) for b in self._summands(factor) for a in product]
            if len(product) > _MAX_WORDS:
                raise IllSorted
        return product

    def _times(self, left: _Summand, right: _Summand) -> _Summand:
        left = _clear_of(left, right)
        right = _clear_of(right, left)
        numbers, word = [*left.numbers, *right.numbers], list(left.word)
        for letter in right.word:
            rows = [index for index, each in enumerate(word) if rank(each.written) is Rank.ROW]
            if rows and rank(letter.written) is Rank.VECTOR:
                numbers.append(self._number((*word[rows[-1] :], letter)))
                del word[rows[-1] :]
            elif word and word[-1][:2] == letter[:2] and rank(letter.term) is Rank.MATRIX:
                exponent = word.pop().exponent + letter.exponent
                word += [letter._replace(exponent=exponent)] * bool(exponent)
            else:
                word.append(letter)
        return _Summand(tuple(numbers), tuple(word), (*right.around, *left.around))

    def _transposed(self, word: _Word) -> _Word:
        return tuple(self._flipped(letter) for letter in reversed(word))

    def _flipped(self, letter: _Letter) -> _Letter:
        base = letter.term.args[0] if letter.term.op == "pow" else letter.term
        if rank(base) is Rank.MATRIX and is_atom(base) and base.head in self.symmetric:
            self.used.add(base)
            return letter
        return letter._replace(is_transposed=not letter.is_transposed)

    def _number(self, word: _Word) -> Term:
        """A row, any matrices and a vector."""
        half, middle = len(word) // 2, word[len(word) // 2]
        halved = (middle._replace(exponent=middle.exponent / 2),) * (len(word) % 2)
        last = (*halved, *word[half + len(halved) :])
        if all(each.exponent.denominator == 1 for each in halved) and self._transposed((*word[:half], *halved)) == last:
            return power(Term("norm", "2", (_vector(last),)), TWO)
        least = min(word, self._transposed(word), key=repr)
        return Term("inner", "", (least[0].term, _vector(least[1:])))

    def _trace(self, word: _Word) -> Term:
        for index in (index for index, letter in enumerate(word) if rank(letter.written) is Rank.ROW):
            return self._number(word[index:] + word[:index])
        turns = [each[i:] + each[:i] for each in (word, self._transposed(word)) for i in range(len(word))]
        return Term("trace", "", (_written(min(turns, key=repr)),)) if word else _DIMENSION


def _written(word: _Word) -> Term:
    return mul(*(letter.written for letter in word))


def _vector(word: _Word) -> Term:
    return word[0].term if len(word) == 1 else Term("as", "vector", (Term("blob", "#", (_written(word),)),))


def _clear_of(summand: _Summand, other: _Summand) -> _Summand:
    """The summand with indices so named that the other can go under its sums. Only what is fixed enters a mean."""
    whole = other.closed(_written(other.word))
    for position, outer in enumerate(summand.around):
        if outer.op == "mean" and ("random" in whole.key or other.around):
            raise IllSorted
        taken = whole.free | {each.args[1].name for each in other.around if each.op in BINDERS}
        if outer.op in BINDERS and outer.args[1].name in taken:
            if position:
                raise IllSorted
            fresh = unused(outer.args[1], taken | summand.closed(_written(summand.word)).free)
            values = {outer.args[1].name: fresh}
            summand = _Summand(
                tuple(substitute(each, values) for each in summand.numbers),
                tuple(each._replace(term=substitute(each.term, values)) for each in summand.word),
                (outer.with_args((outer.args[0], fresh, outer.args[2])), *summand.around[1:]),
            )
    return summand
