"""Hypotheses on laws and functions: `X \\sim N(0, 1)`, `X \\perp Y`, "are independent", "is L-smooth"."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from theorycheck.notation.names import read_name
from theorycheck.notation.structure.families import read_family
from theorycheck.notation.structure.lexicon import CLASS_WORDS
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, has, spell, split
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import CLASSES, LAWS

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader

_INDEPENDENCE = (r"\iid", r"\independent")
PROPERTY_SIGNS = frozenset((r"\sim", r"\perp", *_INDEPENDENCE, *CLASS_WORDS))
_LAWS = {
    "Normal": "n|normal|gaussian",
    "Bernoulli": "ber(n|noulli)?",
    "Binomial": "bin(om|omial)?",
    "Poisson": "poi(s|ss|sson)?",
    "Exponential": "exp(onential)?",
    "Uniform": "u(nif|niform)?",
    "Rademacher": r"rad(emacher)?|u(nif|niform)?\(?\\(pm1|-1,\+?1|\+?1,-1)\\\)?",
}


def read_properties(reader: StructureReader, tokens: Tokens) -> list[Expr]:
    """All that one such hypothesis says."""
    index = next(index for index, token in enumerate(tokens) if token.text in PROPERTY_SIGNS)
    sign, subject = tokens[index], tokens[:index]
    if sign.text in CLASS_WORDS:
        return _classes(reader, tokens)
    if sign.text == r"\perp":
        sides = [read_family(reader, side, sign) for side in split(tokens, (sign.text,)) if side]
        if len(sides) != 2:
            raise Unreadable("\\perp stands between two lists of random variables", sign)
        return [node("independent", *(_as_one(side) for side in sides))]
    members, words = read_family(reader, subject, sign), (*_INDEPENDENCE, r"\sim", ",")
    found = [node(token.text[1:], *members) for token in tokens if token.text in _INDEPENDENCE]
    if written := [token for token in tokens[index:] if token.text not in words]:
        law = _law(reader, written)
        found += [_with_law(member, law) for member in members]
    elif has(tokens, (r"\sim",)):
        raise Unreadable("a law is missing after \\sim", sign)
    return found


def _as_one(members: list[Expr]) -> Expr:
    return members[0] if len(members) == 1 and members[0].op != "Family" else node("joint", *members)


def _with_law(member: Expr, law: Expr) -> Expr:
    if member.op == "Family":
        return node("All", _with_law(member.args[0], law), *member.args[1:])
    return node("law", member, law)


def _law(reader: StructureReader, tokens: Tokens) -> Expr:
    def named(part: Tokens) -> str:
        word = re.sub(r"\\(math|text|operatorname)[a-z]*|[{} ]", "", spell(part)).lower().replace("\\\\pm", "\\pm")
        return next((law for law, pattern in _LAWS.items() if re.fullmatch(pattern, word.lstrip("\\"))), "")

    if named(tokens) == "Rademacher":
        return node("Rademacher")
    law, bracket = named(tokens[:-1]), tokens[-1]
    while len(bracket.inner) == 1 and bracket.inner[0].text == "[" and law == "Uniform":
        bracket = bracket.inner[0]
    parts = split(bracket.inner, ",")
    if not law or bracket.text not in ("(", "[") or len(parts) != LAWS[law]:
        raise Unreadable(f"{spell(tokens)} is none of the laws {', '.join(LAWS)} with its parameters", tokens[0])
    if law == "Normal" and re.search(r"\bI(\b|_)|\\Sigma", spell(parts[1]).replace("2I", "2 I")):
        raise Unreadable("only the normal law of one number is read", bracket)
    return node(law, *(reader.expression(part, bracket) for part in parts))


def _classes(reader: StructureReader, tokens: Tokens) -> list[Expr]:
    """`f` and then words, each with any parameter before it."""
    cursor = Cursor(tokens)
    name = read_name(cursor)
    function = reader.vocabulary.function(name, reader) if name else None
    if function is None:
        raise Unreadable("expected the name of a function, as in f \\text{ is convex}", tokens[0])
    found, parameter = [], list[Token]()
    for token in tokens[cursor.position :]:
        if token.text in CLASS_WORDS:
            op = CLASS_WORDS[token.text]
            if bool(parameter) != bool(CLASSES[op]):
                raise Unreadable(f"{op} takes {'a' if CLASSES[op] else 'no'} constant before it", token)
            found.append(node(op, function, *([reader.expression(parameter, token)] if parameter else [])))
            parameter = []
        elif token.text not in (",", r"\and"):
            parameter.append(token)
    if parameter:
        raise Unreadable(f"{spell(parameter)} is no property of a function", parameter[0])
    return found
