"""Lists of random variables, such as `X_1, \\dots, X_n` and `(X_i)_{i=1}^n`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from theorycheck.notation.names import Name, read_scripts, whole_name
from theorycheck.notation.spans import read_spans
from theorycheck.notation.structure.ranging import binding, ranged
from theorycheck.notation.structure.runs import with_run
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, has, spell, split
from theorycheck.notation.vocabulary import BRACKETS
from theorycheck.syntax.expr import Expr, node

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader


def read_family(reader: StructureReader, tokens: Tokens, near: Token) -> list[Expr]:
    """The members that commas or `and` separate. A run of terms is one `Family`."""
    parts, members = split(tokens, (",", r"\and")), list[Expr]()
    while parts:
        part = parts.pop(0)
        if spell(part) != r"\dots":
            members.append(_member(reader, part, near))
        elif members and parts:
            members = with_run("Family", members, _member(reader, parts.pop(0), near), part[0])
        else:
            raise Unreadable("a list needs its first and last member, as in X_1, \\dots, X_n", part[0])
    return members


def _member(reader: StructureReader, tokens: Tokens, near: Token) -> Expr:
    name = whole_name(tokens)
    if name and "cal" in name.accents and str(name._replace(subscript=())) not in reader.vocabulary.named_whole:
        reason = (
            f"{spell(tokens)} is taken for a sigma-algebra: list the variables that generate it, as X_1, \\dots, X_t"
        )
        raise Unreadable(reason, tokens[0])
    if name and len(ends := split(name.subscript, ":")) == 2:
        first, last = (reader.vocabulary.defined(name._replace(subscript=tuple(end)), (), reader) for end in ends)
        if first and last:
            return with_run("Family", [first], last, tokens[0])[0]
    if not tokens or tokens[0].text not in BRACKETS:
        return reader.expression(tokens, near)
    cursor, group = Cursor(tokens, 1), tokens[0]
    limits = read_scripts(cursor, Name(""))
    if cursor or not (limits.subscript or (has(group.inner, ",") and not limits.power) or group.text == "["):
        return reader.expression(tokens, near)
    spans, condition = read_spans(limits.subscript, limits.power, group) if limits.subscript else ([], ())
    if condition:
        raise Unreadable("a list of random variables needs a whole range of indices", condition[0])
    with binding(reader, spans):
        inner = read_family(reader, group.inner, group)
    return ranged(reader, "Family", inner[0] if spans and len(inner) == 1 else node("joint", *inner), spans, group)
