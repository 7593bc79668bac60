"""Which atoms of some terms are vectors, matrices or random, from the way in which they are used."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from theorycheck.drafts.derivations.terms import (
    ATOMS,
    BINDERS,
    DOT,
    ZERO,
    Term,
    addends,
    atoms,
    factors,
    mapped,
    mul,
    operands,
    parts,
    quantities,
    variable,
)
from theorycheck.drafts.derivations.typesetting import latex

_PARAMETERS = frozenset(
    (*"cnmkijtT", "eta", "lambda", "alpha", "gamma", "rho", "tau", "kappa", "delta", "epsilon", "varepsilon", "sigma")
)
_LINEAR = frozenset(("neg", "div", "mean", "sum", "int"))
_IDENTITY, _DIMENSIONS = re.compile(r"(I|\\math\w+\{I\})(_\{#(,#)?\})?"), frozenset("ndpmND")
_ROUNDS = 3


class Rank(Enum):
    """The shape of a value."""

    NUMBER = "number"
    VECTOR = "vector"
    ROW = "row"
    MATRIX = "matrix"


_PRODUCTS = {
    (Rank.ROW, Rank.VECTOR): Rank.NUMBER,
    (Rank.VECTOR, Rank.ROW): Rank.MATRIX,
    (Rank.MATRIX, Rank.MATRIX): Rank.MATRIX,
    (Rank.MATRIX, Rank.VECTOR): Rank.VECTOR,
    (Rank.ROW, Rank.MATRIX): Rank.ROW,
}
_TRANSPOSED = {Rank.VECTOR: Rank.ROW, Rank.ROW: Rank.VECTOR}


class IllSorted(Exception):
    """A term whose parts have shapes that do not fit."""


@dataclass(frozen=True)
class Hints:
    """The heads that the draft has elsewhere as `matrices`, never transposes, or gives a range as `numbers`."""

    matrices: tuple[str, ...] = ()
    symmetric: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    has_other_norms: bool = False


@lru_cache(maxsize=1 << 14)
def rank(term: Term) -> Rank:
    """The shape of a term whose atoms are marked. Raises `IllSorted`."""
    op = term.op
    if op == "as":
        return Rank.VECTOR if "vector" in term.name else Rank.MATRIX if "matrix" in term.name else Rank.NUMBER
    if op in ATOMS or op in ("event", "set"):
        return Rank.NUMBER
    ranks = [rank(arg) for arg in operands(term)]
    if op == "mul":
        return _product_rank(ranks)
    if op in ("add", "inner", "cmp"):
        shapes = {shape for shape, arg in zip(ranks, term.args, strict=False) if arg != ZERO} or {Rank.NUMBER}
        is_ordered = op == "cmp" and term.name != "==" and shapes != {Rank.NUMBER}
        if len(shapes) > 1 or is_ordered:
            raise IllSorted
        return shapes.pop() if op == "add" else Rank.NUMBER
    if op in ("norm", "trace"):
        return Rank.NUMBER
    is_kept = op in _LINEAR or op == "transpose" or (op == "pow" and ranks[0] is Rank.MATRIX)
    if any(shape is not Rank.NUMBER for shape in ranks[is_kept:]):
        raise IllSorted
    return Rank.NUMBER if not is_kept else _TRANSPOSED.get(ranks[0], ranks[0]) if op == "transpose" else ranks[0]


def _product_rank(ranks: Iterable[Rank]) -> Rank:
    open_ranks: list[Rank] = []
    for shape in ranks:
        while open_ranks and (open_ranks[-1], shape) in _PRODUCTS and shape is not Rank.ROW:
            shape = _PRODUCTS[open_ranks.pop(), shape]
        open_ranks += [shape] * (shape is not Rank.NUMBER)
    while len(open_ranks) > 1:
        if (last := _PRODUCTS.get((open_ranks[-2], open_ranks[-1]))) is None:
            raise IllSorted
        open_ranks[-2:] = [last] * (last is not Rank.NUMBER)
    return open_ranks[0] if open_ranks else Rank.NUMBER


class Kinds:
    """The kinds of the atoms in a goal and the facts beside it. All that stands only under means is random."""

    def __init__(self, goal: Term, beside: Sequence[Term], hints: Hints) -> None:
        terms = [goal, *beside]
        every = [part for term in terms for part in parts(term)]
        self.numbers = {*hints.numbers} | {each.head for part in every for each in _numbers_in(part)}
        self.arrays: dict[str, Rank] = {}
        for atom in (part for part in every if part.op in ATOMS and part.head not in self.numbers):
            if shape := Rank.MATRIX if atom.head in hints.matrices else _by_its_looks(atom):
                self.arrays[atom.head] = shape
        shaping = [part for part in every if part.op in ("norm", "inner", "trace", "transpose", "mul", "add", "cmp")]
        for _ in range(_ROUNDS):
            before = dict(self.arrays)
            for part in shaping[::-1]:
                self._learn(part)
            if before == self.arrays:
                break
        with_means = [term for term in terms if any(part.op == "mean" for part in parts(term))]
        outside = [{_pattern(part) for part in _outside_means(term)} for term in with_means]
        own = {_pattern(part) for part in parts(goal) if part.op in ATOMS and part.letter not in _PARAMETERS}
        own -= {_pattern(part) for part in _outside_means(goal)}
        # A fact may define a random quantity by means, so only the goal itself can fix what it speaks of.
        self.fixed = set[str]().union(
            *(each if term is goal else each - own for term, each in zip(with_means, outside, strict=True))
        )
        self.fixed |= {name for part in every for name in _indices_in(part)}
        for mean in (part for part in every[::-1] if part.op == "mean"):
            inside = {_pattern(each) for each in parts(mean.args[0]) if each.op in ATOMS or each.op == "event"}
            if inside <= self.fixed:  # Nobody takes the mean of what is fixed.
                self.fixed -= {_pattern(each) for each in atoms(mean.args[0]) if each.letter not in _PARAMETERS}
        # What only a range speaks of is fixed.
        spoken = {_pattern(part) for part in every if part.op in ATOMS or part.op == "event"}
        self.random = spoken - self.fixed if with_means else set()

    def marked(self, term: Term) -> Term:
        """The term with each atom that is no fixed number marked, and with a dot between vectors as their product."""
        if term.op in BINDERS:
            body, bound, domain = term.args
            inner = term.with_args((self.marked(body), bound, self.marked(domain)))
        elif term.op == "app":
            inner = term.with_args(
                (term.args[0].with_args(map(self.marked, term.args[0].args)), *map(self.marked, term.args[1:]))
            )
        else:
            inner = term.with_args(map(self.marked, term.args))
        if term.op not in ATOMS and term.op != "event":
            return _sorted(_without_dots(inner) if term.op == "mul" and DOT in term.args else inner)
        is_random = _pattern(term) in self.random
        words = [self.arrays[term.head].value] if term.head in self.arrays and term.op != "event" else []
        words += ["random"] * is_random
        return Term("as", " ".join(words), (inner,), term.span) if words else inner

    def _shape(self, term: Term) -> Rank:
        """Its shape as far as that is known. One part of a sum is enough."""
        if term.op in ATOMS:
            return self.arrays.get(term.head, Rank.NUMBER)
        if term.op == "add":
            return next((shape for arg in term.args if (shape := self._shape(arg)) is not Rank.NUMBER), Rank.NUMBER)
        if term.op == "mul" and DOT not in term.args:
            with suppress(IllSorted):
                return _product_rank(map(self._shape, term.args))
        if term.op == "mul":
            arrays = [shape for arg in term.args if (shape := self._shape(arg)) is not Rank.NUMBER]
            return arrays[-1] if len(arrays) == 1 or Rank.MATRIX in arrays else Rank.NUMBER
        if term.op == "transpose":
            return _TRANSPOSED.get(shape := self._shape(term.args[0]), shape)
        return self._shape(term.args[0]) if term.op in _LINEAR or term.op == "pow" else Rank.NUMBER

    def _learn(self, term: Term) -> None:
        """Take in what one operation shows of its operands."""
        shapes = [self._shape(arg) for arg in operands(term)]
        known = (
            Rank.MATRIX if Rank.MATRIX in shapes else next((each for each in shapes if each is not Rank.NUMBER), None)
        )
        if term.op == "mul":
            self._learn_of_factors(term.args, shapes)
        elif known or term.op not in ("add", "cmp"):
            is_matrix = term.op == "trace" or (term.op == "norm" and _is_matrix_norm(term))
            for arg in operands(term):
                self._demand(arg, known or (Rank.MATRIX if is_matrix else Rank.VECTOR))

    def _learn_of_factors(self, found: Sequence[Term], shapes: Sequence[Rank]) -> None:
        """What follows a row or a matrix is an array, and so is a capital before a matrix or a vector."""
        able = [
            index for index, each in enumerate(found) if shapes[index] is not Rank.NUMBER or self._may_be_array(each)
        ]
        for before, after in zip(able, able[1:], strict=False):
            is_before_array = shapes[before] in (Rank.NUMBER, Rank.VECTOR) and shapes[after] in (
                Rank.VECTOR,
                Rank.MATRIX,
            )
            if shapes[before] in (Rank.ROW, Rank.MATRIX) and shapes[after] is Rank.NUMBER:
                is_inside = after != able[-1] or shapes[before] is Rank.MATRIX
                self._demand(found[after], Rank.MATRIX if is_inside and self._is_capital(found[after]) else Rank.VECTOR)
            elif is_before_array and after == before + 1 and self._is_capital(found[before]):
                self._demand(found[before], Rank.MATRIX)
        if shapes[-1] is Rank.NUMBER and Rank.ROW in shapes[-2:] and Rank.VECTOR not in shapes:
            self._demand(found[-1], Rank.VECTOR)

    def _demand(self, term: Term, wanted: Rank) -> None:
        """Make the term an array of this shape, if it is not yet known to be an array."""
        if term.op == "add" or term.op in _LINEAR or (term.op == "pow" and wanted is Rank.MATRIX):
            for arg in term.args if term.op == "add" else term.args[:1]:
                self._demand(arg, wanted)
        elif term.op == "transpose":
            self._demand(term.args[0], _TRANSPOSED.get(wanted, wanted))
        elif term.op in ATOMS and wanted is not Rank.ROW and term.head not in self.numbers:
            if wanted is Rank.MATRIX and (term.letter[:1].isupper() or term.op != "sym"):
                self.arrays[term.head] = wanted
            self.arrays.setdefault(term.head, wanted)
        elif term.op == "mul" and self._shape(term) is Rank.NUMBER:
            able = [each for each in term.args if self._may_be_array(each)]
            able = able or [each for each in term.args if each.op in ATOMS and each.head not in self.numbers]
            if able:
                self._demand(able[-1], wanted)
        elif term.op == "mul" and wanted is Rank.MATRIX:
            arrays = [each for each in term.args if self._shape(each) is not Rank.NUMBER]
            if len(arrays) == 1:  # It was taken for a vector for want of anything better.
                self._demand(arrays[0], wanted)

    def _may_be_array(self, term: Term) -> bool:
        if term.op in ATOMS:
            return term.head not in self.numbers and not (term.op == "sym" and term.letter in _PARAMETERS)
        if term.op == "add":
            return all(map(self._may_be_array, term.args))
        if term.op == "pow":
            return self._is_capital(term.args[0])
        inner = term.args if term.op == "mul" else term.args[:1] if term.op in _LINEAR else ()
        return any(map(self._may_be_array, inner))

    def _is_capital(self, term: Term) -> bool:
        """Whether each of its terms has a factor that is written as a matrix is."""
        if term.op in ATOMS:
            return term.letter[:1].isupper() and self._may_be_array(term)
        if term.op == "add":
            return all(map(self._is_capital, term.args))
        inner = term.args[-1:] if term.op == "mul" else term.args[:1] if term.op in _LINEAR | {"pow"} else ()
        return any(map(self._is_capital, inner))


def is_identity(atom: Term) -> bool:
    """Whether it is written as the identity matrix is: an `I` with no mark, and no subscript but a dimension."""
    letters = {each.name for arg in atom.args for each in quantities(arg)}
    is_sized = letters <= _DIMENSIONS and bool(letters) == bool(atom.args)
    return atom.op == "sym" and bool(_IDENTITY.fullmatch(atom.name)) and is_sized


def _by_its_looks(atom: Term) -> Rank | None:
    """A gradient is a vector, and so is a bold small letter."""
    name = atom.args[0].name if atom.op == "app" else atom.name
    if name.startswith(r"\nabla"):
        return Rank.MATRIX if "^2" in name.replace("{", "") else Rank.VECTOR
    if is_identity(atom):
        return Rank.MATRIX
    if r"\mathbf" in name and atom.op == "sym":
        return Rank.MATRIX if atom.letter[:1].isupper() else Rank.VECTOR
    return None


def _is_matrix_norm(norm: Term) -> bool:
    return any(label.letter in ("F", "op", "HS") for label in norm.args[1:])


def _numbers_in(term: Term) -> Iterator[Term]:
    """The atoms that only a number could be, where they stand in this operation."""
    inside: Sequence[Term] = ()
    if term.op in ("div", "pow"):
        inside = term.args[1:]
    elif term.op == "range" or (term.op == "fn" and term.name != "abs") or (term.op == "cmp" and term.name != "=="):
        inside = term.args
    for each in (part for arg in inside for part in addends(arg)):
        found = factors(each.args[0] if each.op == "neg" else each)
        if not any(part.op == "transpose" or part == DOT for factor in found for part in _arithmetic(factor)):
            yield from (atom for atom in quantities(each) if atom.op in ATOMS)


def _arithmetic(term: Term) -> Iterator[Term]:
    yield term
    if term.op in ("add", "neg", "mul", "div", "pow", "fn"):
        for arg in term.args:
            yield from _arithmetic(arg)


def _sorted(term: Term) -> Term:
    """Arithmetic on shapes that do not fit may go entry by entry. It is then an unknown function of its operands."""
    if term.op not in ("add", "mul", "div", "pow", "fn"):
        return term
    try:
        rank(term)
    except IllSorted:
        if term.name == "abs":  # It is some norm, whether or not that is taken entry by entry.
            return Term("norm", r"|\cdot|", term.args, term.span)
        with suppress(IllSorted):
            shape = "matrix" if {rank(arg) for arg in term.args} <= {Rank.MATRIX, Rank.NUMBER} else "vector"
            form = latex(term.with_args([Term("blob", "(#)")] * len(term.args)))
            return Term("as", shape, (Term("blob", form, term.args),), term.span)
    return term


def _without_dots(product: Term) -> Term:
    kept: list[Term] = []
    is_after_dot = False
    for each in product.args:
        if is_after_dot and kept and _is_vector(kept[-1]) and _is_vector(each):
            kept[-1] = Term("inner", "", (kept[-1], each))
        elif each != DOT:
            kept.append(each)
        is_after_dot = each == DOT
    return product.with_args(kept) if len(kept) > 1 else mul(*kept)


def _is_vector(term: Term) -> bool:
    with suppress(IllSorted):
        return rank(term) is Rank.VECTOR
    return False


def _outside_means(term: Term) -> Iterator[Term]:
    if term.op in ATOMS or term.op == "event":
        yield term
    for arg in term.args[1:] if term.op == "mean" and r"\sim" not in term.name else term.args * (term.op != "mean"):
        if term.op != "mean" or r"\mid" in term.name:
            yield from _outside_means(arg)


def _indices_in(term: Term) -> Iterator[str]:
    """The letters that count in this operation. They are not random, unless they are capitals in a subscript."""
    if term.op in BINDERS:
        yield term.args[1].key
    if term.op in ("sym", "range"):
        letters = (each for arg in term.args for each in quantities(arg) if each.is_variable)
        yield from (each.key for each in letters if term.op == "range" or each.letter.islower())


_ANY_LETTER = variable("")


def _pattern(atom: Term) -> str:
    """The same for `X_i` and `X_j`, but not for `X_{i+1}`. The value of a function is fixed if the function is."""
    if atom.op == "app":
        return f"{_pattern(atom.args[0])}()"
    return atom.with_args(mapped(arg, lambda part: _ANY_LETTER if part.is_variable else None) for arg in atom.args).key
