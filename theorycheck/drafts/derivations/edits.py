"""The small changes to a relation that would undo a slip of the pen."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from math import isqrt
from typing import NamedTuple

from theorycheck.drafts.derivations.terms import (
    BINDERS,
    DOT,
    ONE,
    TWO,
    Term,
    add,
    bare,
    collected,
    div,
    function,
    indices,
    is_atom,
    mul,
    neg,
    number,
    parts,
    power,
    variable,
)

_MAX_SYMBOLS = 6
_OPPOSITES = {"min": "max", "max": "min", "floor": "ceil", "ceil": "floor", "sup": "inf", "inf": "sup"}


class Change(NamedTuple):
    """With `new` for the last part of the `path`, which starts at a relation. The `kind` says what is changed."""

    kind: str
    path: tuple[Term, ...]
    new: Term

    @property
    def old(self) -> Term:
        """The part that is changed."""
        return self.path[-1]

    @property
    def side(self) -> int:
        """0 if the change is on the left, and 1 if it is on the right."""
        return int(self.path[1] is self.path[0].args[1])

    @property
    def relation(self) -> Term:
        """The changed relation."""
        return list(self.wholes())[-1][1]

    def wholes(self) -> Iterator[tuple[Term, Term]]:
        """Each part around the change as it was and as it becomes, the smallest first."""
        new = self.new
        yield self.old, new
        for parent, old in zip(self.path[-2::-1], self.path[::-1], strict=False):
            new = parent.with_args([new if arg is old else arg for arg in parent.args])
            yield parent, new


class _Choices(NamedTuple):
    numbers: list[Fraction]
    symbols: list[Term]
    counters: list[Term]


def changes(relation: Term, beside: Sequence[Term], kinds: Container[str], spared: set[Term]) -> Iterator[Change]:
    """Each change of these kinds to one part that was read from the source. The `spared` terms are left alone."""
    every = [part for term in (relation, *beside) for part in parts(term)]
    outer = dict.fromkeys(each for term in (relation, *beside) for each in _symbols(term))
    choices = _Choices(
        sorted({part.value for part in every if part.op == "num" and part.value}),
        list(outer)[: _MAX_SYMBOLS * ("factor" in kinds or "symbol" in kinds)],
        [variable(name) for name in sorted(indices(relation))],
    )
    for path in _paths((relation,), spared):
        for kind, new in dict.fromkeys(_replacements(path[-1], path[-2], choices)) if path[-1].span else ():
            if kind in kinds and new != path[-1]:
                yield Change(kind, path, new)


def _symbols(term: Term) -> Iterator[Term]:
    counting = indices(term)
    found = (part for part in parts(term) if part.op in ("as", "sym") and bare(part).op == "sym")
    marked = {part.args[0] for part in parts(term) if part.op == "as"}
    marked |= {part.args[0] for part in parts(term) if part.op == "app"}
    return (
        each
        for each in found
        if each not in marked and each.free <= term.free and (each.name not in counting or each.name.isupper())
    )


def _paths(path: tuple[Term, ...], shared: set[Term]) -> Iterator[tuple[Term, ...]]:
    """From the relation down to each of its parts."""
    parent = path[-1]
    inner = parent.args[0].args if parent.op == "as" else parent.args[::2] if parent.op in BINDERS else parent.args
    for arg in inner[: 1 if parent.op in ("mean", "norm") else None] if parent.op != "set" else ():
        if len(path) > 2 or arg not in shared:
            longer = (*path, parent.args[0], arg) if parent.op == "as" else (*path, arg)
            yield longer
            yield from _paths(longer, shared)


def _replacements(part: Term, parent: Term, choices: _Choices) -> Iterator[tuple[str, Term]]:
    if parent.op in ("sym", "range"):
        yield from (("index", collected(add(part, step))) for step in (ONE, neg(ONE)))
        yield from (("index", other) for other in choices.counters if part.is_variable)
        return
    is_exponent = parent.op == "pow" and part is parent.args[1]
    if part.op == "num" and part.value is not None:
        near = _near(part.value, choices.numbers)
        yield from (("exponent" if is_exponent else "constant", number(n)) for n in near if n != 1 or not is_exponent)
    if parent.op == "app" and part is parent.args[0]:
        return
    is_term = parent.op in ("add", "neg", "cmp", "fn", "div", "mean", "sum", "inner") or is_exponent
    if is_term and part.op != "const" and parent.op != "neg" and not (parent.op == "div" and part is parent.args[1]):
        yield "sign", neg(part)
    if is_term and part.op not in ("num", "neg"):
        yield from (("constant", mul(number(n), part)) for n in (2, 4))
        yield from (("constant", div(part, number(n))) for n in (2, 4))
        yield from (
            ("factor", each)
            for symbol in choices.symbols
            for each in (mul(symbol, part), div(part, symbol))
            if symbol != part
        )
    yield from _of_operation(part)
    if is_atom(part) or part.op in ("norm", "add", "fn", "mul", "div"):
        yield from (("exponent", each) for each in (power(part, TWO), function("sqrt", part)) if parent.op != "pow")
    if bare(part).op == "sym" and part in choices.symbols:
        yield from (("symbol", other) for other in choices.symbols)


def _of_operation(part: Term) -> Iterator[tuple[str, Term]]:
    if part.op == "pow" or (part.op, part.name) == ("fn", "sqrt"):
        yield "exponent", part.args[0]
    if part.op == "pow" and part.args[1].free:
        yield from (("exponent", power(part.args[0], collected(add(part.args[1], step)))) for step in (ONE, neg(ONE)))
    if part.op == "div":
        yield "constant" if part.args[1].is_numeric else "factor", part.args[0]
        yield "factor", div(part.args[1], part.args[0])
    for position, each in enumerate(part.args) if part.op == "mul" else ():
        others = [arg for index, arg in enumerate(part.args) if index != position and arg != DOT]
        yield "constant" if each.is_numeric else "factor", mul(*others)
    if part.op == "fn" and part.name in _OPPOSITES:
        yield "function", function(_OPPOSITES[part.name], *part.args)


def _near(value: Fraction, others: Sequence[Fraction]) -> list[Fraction]:
    multiples = [value * factor**sign for factor in (Fraction(2), Fraction(3), Fraction(4)) for sign in (1, -1)]
    found = [value + 1, value - 1, *multiples, value + 2, value - 2, value**2, Fraction(isqrt(int(value))), *others]
    return [each for each in dict.fromkeys(found) if each > 0 and (each.denominator == 1 or value.denominator > 1)]
