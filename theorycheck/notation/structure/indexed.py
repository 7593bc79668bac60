"""Sums, products, maxima and minima over an index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from theorycheck.notation.binding_operators import BINDING, covered, free_letters
from theorycheck.notation.limits import runs_over_integers
from theorycheck.notation.names import Name, mentions, read_scripts
from theorycheck.notation.spans import End, Span, read_spans
from theorycheck.notation.structure.cases import where
from theorycheck.notation.structure.logic import read_condition
from theorycheck.notation.structure.preparing import letters_in_subscripts
from theorycheck.notation.structure.ranging import binding, ranged
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, ambiguous, has, spell, split, walk
from theorycheck.syntax.expr import Expr

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader

_OPERATORS = {r"\sum": "Sum", r"\prod": "Product", r"\max": "Max", r"\sup": "Max", r"\min": "Min", r"\inf": "Min"}


def read(reader: StructureReader, cursor: Cursor) -> Expr | None:
    """Pass such an operator with its body, or pass nothing if none comes next."""
    start, head = cursor.position, cursor.peek()
    op = _OPERATORS.get(head.text)
    if op is None or (op in ("Max", "Min") and cursor.peek(1).text not in ("_", "^")):
        return None
    cursor.take()
    limits = read_scripts(cursor, Name(""))
    spans, condition = read_spans(limits.subscript, limits.power, head)
    spans = _with_pairs(reader, spans, limits.subscript, head)
    if op in ("Max", "Min") and not all(_is_index(reader, span, cursor) for span in spans):
        cursor.position = start
        return None
    if condition and op != "Sum":
        raise Unreadable(f"only a sum may have a condition such as {spell(condition)}", condition[0])
    tokens = _body(reader, cursor, start, spans)
    with binding(reader, spans):
        body = reader.expression(tokens, head)
        if condition:
            body = where(reader, read_condition(reader, condition, head), body)
    return ranged(reader, op, body, spans, head)


def _is_index(reader: StructureReader, span: Span, cursor: Cursor) -> bool:
    in_subscript = span.is_whole is None and span.name in letters_in_subscripts(cursor.tokens[cursor.position :])
    return in_subscript or runs_over_integers(span)


def _with_pairs(reader: StructureReader, spans: list[Span], below: Tokens, head: Token) -> list[Span]:
    """Under `i < j` and `i \\ne j` both letters run, unless j has a value already."""
    if spell(below).replace(" ", "") not in ("i<j", r"i\lej", r"i\nej") or "j" in reader.bound:
        return spans
    reader.taken_as_bound["j"] = ambiguous(
        [head, head.said("_"), head.holding("{", below)], "two sums", "the ends of i"
    )
    inner = spans[0]._replace(lower=End((head.said("1"),))) if spans[0].upper else spans[0]
    return [Span("j"), inner]


def _body(reader: StructureReader, cursor: Cursor, start: int, spans: list[Span]) -> Tokens:
    """Pass the body. It takes in later terms that hold the index, which could mean nothing else there."""
    head, middle = cursor.tokens[start], cursor.position
    readings = [covered(Cursor(cursor.tokens, middle), span.name, head) for span in spans]
    tokens = _before_other_operator(max(readings, key=len), spans)
    cursor.position = middle + len(tokens)
    sign, inside = spell(cursor.tokens[start:middle]), spell(tokens)
    if _has_several_terms(tokens):
        doubt = ambiguous(cursor.since(start), f"{sign}({inside})", "brackets around the operator and its first term")
        names = {span.name for span in spans}
        following = split(cursor.tokens[cursor.position + 1 :], "+-")[0]
        is_open = head.text in (r"\sum", r"\prod") and following and not has(list(walk(following)), BINDING)
        if is_open or names & set(reader.bound):
            raise doubt
        reader.taken_as_bound |= dict.fromkeys(names, doubt)
    if inside in (span.name for span in spans) and spell(cursor.tokens[cursor.position :][1:2]).isdigit():
        rest = spell(cursor.tokens[cursor.position :][:2])
        raise ambiguous(
            cursor.tokens[start : cursor.position + 2], f"{sign}({inside}{rest})", f"({sign} {inside}){rest}"
        )
    last = split(tokens, (r"\cdot",))[1:][-1:]
    if head.text == r"\prod" and last and not any(span.name in mentions(last[0]) for span in spans):
        raise ambiguous(cursor.since(start), f"{sign}({inside})", "the last factor before the product")
    return tokens


def _has_several_terms(tokens: Tokens) -> bool:
    pairs = zip(tokens, tokens[1:], strict=False)
    return any(token.text in ("+", "-") and before.text not in ("^", "_", r"\cdot", "/") for before, token in pairs)


def _before_other_operator(tokens: Tokens, spans: list[Span]) -> Tokens:
    """A body that has had its index ends before an operator that has nothing to do with it."""
    names = {span.name for span in spans}
    for index, token in enumerate(tokens):
        is_apart = (
            token.text in BINDING and names & mentions(tokens[:index]) and not names & free_letters(tokens[index:])
        )
        if is_apart and not tokens[index - 1].text.startswith((r"\mathbb", r"\log", r"\ln", r"\exp")):
            return tokens[: index - (tokens[index - 1].text in (r"\cdot", "/"))]
    return tokens
