"""Statements as relations: chains, lists such as `a, b > 0`, and membership such as `p \\in (0, 1]`."""

import re
from itertools import product
from typing import NamedTuple

from flint import fmpq

from theorycheck.notation.displays import MathStatement
from theorycheck.notation.latex import Reader
from theorycheck.notation.relations_and_brackets import COMPARISONS
from theorycheck.notation.tokens import Token, Tokens, Unreadable, has, spell, split
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity

_MAX_LISTED = 200
_NUMBER_SETS: dict[str, tuple[str, Expr] | None] = {
    r"[RZ]": None,
    r"R(_\+|\^\+|_\+\+|_>0|_\+\^\*|\^\*_\+)": (">", ZERO),
    r"[RZN][_^]\\ge0|N_0": (">=", ZERO),
    r"N(\^\*|[_^]\+)?|Z[_^]\+|[NZ]_(>0|\\ge1)": (">=", ONE),
}


class Conditions(NamedTuple):
    """What a statement says of its variables. `declared` holds those that it puts in a set of numbers."""

    relations: tuple[Relation, ...] = ()
    integers: frozenset[str] = frozenset()
    declared: frozenset[str] = frozenset()


def comparison(sign: Token) -> str:
    """The sign in the plain notation."""
    if sign.text not in COMPARISONS:
        raise Unreadable(f"{sign.text} is no comparison of two numbers", sign)
    return COMPARISONS[sign.text]


def read_conditions(reader: Reader, statement: MathStatement) -> Conditions:
    """All that a statement with at least one relation sign says."""
    sides, signs = list(statement.sides), statement.signs
    last = signs[-1]
    # In `k = 1, \dots, n` and `i = 1, 2` the variable takes one of the values, and not all.
    lists_values = has(sides[-1], ",") and (has(sides[-1], (r"\dots",)) or not _has_comma_in_number(sides[-1]))
    if last.text == "=" and lists_values:
        sides[-1], last = [last.holding(r"\{", sides[-1], r"\}")], last.said(r"\in")
    if last.text != r"\in":
        return Conditions(_chains(reader, sides, signs))
    members = [reader.expression(part, last) for side in sides[:-1] for part in split(side, ",")]
    ends, whole = _set(reader, sides[-1], last)
    relations = [relation for member in members for relation in _within(member, ends)]
    names = frozenset(member.name for member in members if member.op == "var")
    if whole and len(names) < len(members):
        raise Unreadable("only a variable can be declared an integer", last)
    chains = _chains(reader, sides[:-1], signs[:-1]) if signs[:-1] else ()
    return Conditions((*chains, *relations), names if whole else frozenset(), names)


def _has_comma_in_number(tokens: Tokens) -> bool:
    return bool(re.search(r"(^|[^_^])\d,\d", "".join(" " * token.gap + token.text for token in tokens)))


def _chains(reader: Reader, sides: list[list[Token]], signs: Tokens) -> tuple[Relation, ...]:
    symbols = tuple(map(comparison, signs))
    lists, count = [], 1
    for side, sign in zip(sides, [signs[0], *signs], strict=True):
        if _has_comma_in_number(side):
            raise Unreadable("a comma inside a number: write 1000 or 0.5", next(t for t in side if t.text == ","))
        parts = [part for part in split(side, ",") if spell(part) != r"\dots" or len(side) == 1]
        count *= len(parts)
        if count > _MAX_LISTED:
            raise Unreadable(f"a list is limited to {_MAX_LISTED} relations", sign)
        lists.append([reader.side(part, sign) for part in parts])
    return tuple(Relation(choice, symbols) for choice in product(*lists))


# Each end of a range: how a member compares with it, and its value.
_Ends = list[tuple[str, Expr]]


def _set(reader: Reader, tokens: Tokens, sign: Token) -> tuple[_Ends, bool]:
    """The ends of a set of numbers, and whether it holds integers only."""
    text = re.sub(r"\\math(bb|bf|rm|cal(?=\{N))|[{} ]", "", spell(tokens))
    for pattern, end in _NUMBER_SETS.items():
        if spell(tokens).lstrip("{").startswith(r"\math") and re.fullmatch(pattern, text):
            return [end] if end else [], text[0] != "R"
    group = tokens[0] if len(tokens) == 1 else sign
    parts = split(group.inner, ",;")
    if group.text in ("(", "[") and len(parts) == 2:
        lower, upper = (reader.side(part, sign) for part in parts)
        return [(">" if group.text == "(" else ">=", lower), ("<" if group.close == ")" else "<=", upper)], False
    if group.text == "[" and len(parts) == 1:
        return [(">=", ONE), ("<=", reader.expression(parts[0], sign))], True
    if group.text == r"\{" and len(parts) > 1 and spell(parts[0]) != r"\dots":
        values = [None if spell(part) == r"\dots" else reader.expression(part, sign) for part in parts]
        if ends := _consecutive(values):
            return ends, True
    raise Unreadable(f"{spell(tokens)} is no interval of numbers", sign)


def _consecutive(members: list[Expr | None]) -> _Ends | None:
    """The ends of a listed set, if it counts up through the integers. None among the members stands for dots."""
    leading = [member.rational for member in members[: (*members, None).index(None)] if member]
    first = leading[0]
    counts_up = first is not None and first.q == 1 and leading == [first + i for i in range(len(leading))]
    if members[0] and counts_up and _ends_after_dots(members[len(leading) :], leading[-1]):
        return [(">=", members[0]), *([("<=", members[-1])] if members[-1] else [])]
    return None


def _ends_after_dots(rest: list[Expr | None], latest: fmpq | None) -> bool:
    """Whether what follows the first members of a set is at most dots and an end, with nothing left out before it."""
    ends = [value.rational for value in rest if value]
    return len(ends) <= 1 and all(end is None or latest is None or end >= latest for end in ends)


def _within(member: Expr, ends: _Ends) -> list[Relation]:
    finite = [(symbol, end) for symbol, end in ends if not infinity(end)]
    if len(finite) == 2:
        (above, lower), (below, upper) = finite
        return [Relation((lower, member, upper), (above.replace(">", "<"), below))]
    return [Relation((member, end), (symbol,)) for symbol, end in finite]
