"""Means, variances, probabilities and indicators."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from theorycheck.notation.bars import pair_bars
from theorycheck.notation.names import Name, read_scripts, upright_word, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.structure.families import read_family
from theorycheck.notation.structure.logic import is_condition, read_condition
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, ambiguous, has, spell
from theorycheck.notation.vocabulary import bracket_at
from theorycheck.syntax.expr import Expr, node

if TYPE_CHECKING:
    from theorycheck.notation.structure.reader import StructureReader

_WORDS = {"E": "Expect", "P": "Prob", "Pr": "Prob", "Prob": "Prob", "V": "Var", "Var": "Var", "var": "Var"}
_WORDS |= {"1": "Ind", "I": "Ind", "Ind": "Ind", "Cov": "Cov", "cov": "Cov"}
# What papers commonly call these. A formula that is pasted without its preamble still uses the names.
_MACROS = {"EE": "E", "Ex": "E", "PP": "P", "prob": "P", "ind": "1", "one": "1", "indicator": "1"}
_FONTS = (r"\mathbb", r"\mathbf", r"\operatorname", r"\mathrm", r"\mathsf", r"\text", r"\textbf", "{")


class Mean(NamedTuple):
    """A mean or a probability, with the subscript that says what it is taken over."""

    tree: Expr
    subscript: Tokens
    head: Token


def read(reader: StructureReader, cursor: Cursor) -> Expr | None:
    """Pass one of these with its argument, or pass nothing if none comes next."""
    start, head = cursor.position, cursor.peek()
    op, length = _operator(reader, cursor)
    if not op:
        return None
    cursor.position += length
    scripts = read_scripts(cursor, Name(""))
    if scripts.marks or (scripts.power and spell(scripts.power) != "2"):
        raise Unreadable(f"{spell(cursor.since(start))} may be under another law, and a claim has only one", head)
    if op == "Ind":
        return node("Ind", read_condition(reader, scripts.subscript or _bracketed(cursor, head), head))
    is_bare = not _is_bracketed(cursor, start) if op == "Expect" else op == "Var" and not _opens(cursor)
    tree = node(op, _factors(reader, cursor)) if is_bare else _mean(reader, op, _bracketed(cursor, head), head)
    reader.means.append(Mean(tree, scripts.subscript, head))
    return node("pow", tree, reader.expression(scripts.power, head)) if scripts.power else tree


def _operator(reader: StructureReader, cursor: Cursor) -> tuple[str, int]:
    """The operator whose name comes next, and the number of tokens in that name."""
    token, is_styled = cursor.peek(), False
    while token.text in _FONTS and len(token.inner) == 1:
        token, is_styled = token.inner[0], is_styled or token.text != "{"
    word = spell(token.inner) if token.text in _FONTS else upright_word(token) or token.text.lstrip("\\")
    if word == "V" and upright_word(cursor.peek(1)) == "ar":
        return "Var", 2
    if is_styled or token.text.startswith("\\"):
        return _WORDS.get(_MACROS.get(word, word), ""), 1
    typed = re.match("Var|Cov|Pr|[EPI1]", spell([cursor.peek(ahead) for ahead in range(3)]))
    if typed is None or typed[0] in reader.vocabulary.functions:
        return "", 0
    after = Cursor(cursor.tokens, cursor.position + len(typed[0]))
    subscript = read_scripts(after, Name("")).subscript if after.peek().text == "_" else ()
    bracket = bracket_at(after)
    if typed[0] in "1I":
        fits = has(subscript or (bracket.inner if bracket else ()), RELATIONS) or (typed[0] == "1" and bool(subscript))
    else:
        fits = bracket is not None and typed[0] not in reader.vocabulary.usage.alone | reader.vocabulary.named_whole
    return (_WORDS[typed[0]], len(typed[0])) if fits else ("", 0)


def _bracketed(cursor: Cursor, head: Token) -> Tokens:
    if not _opens(cursor):
        raise Unreadable(f"{spell([head])} needs its argument in brackets", head)
    bracket = bracket_at(cursor) or cursor.peek()
    cursor.take()
    return bracket.inner


def _opens(cursor: Cursor) -> bool:
    return bracket_at(cursor) is not None or cursor.peek().text == "{"


def _is_bracketed(cursor: Cursor, start: int) -> bool:
    """Whether a mean covers just the bracket after it. Round ones around a sum may be the first of several factors."""
    bracket = bracket_at(cursor)
    is_sum = bracket is not None and has(bracket.inner[1:], "+-")
    if bracket and cursor.peek(1).text == "^" and is_sum != (bracket.text == "("):
        written, inner = [*cursor.since(start), bracket, cursor.peek(1), cursor.peek(2)], spell(bracket.inner)
        raise ambiguous(written, rf"(\mathbb{{E}}[{inner}])^2", rf"\mathbb{{E}}[({inner})^2]")
    if bracket:
        return bracket.text != "(" or not is_sum or bool(_conditioned(bracket.inner)[1])
    return cursor.peek().text == "{" and cursor.peek(1).text not in ("^", "_", "'")


def _factors(reader: StructureReader, cursor: Cursor) -> Expr:
    """Pass the factors up to the next sign or mean."""
    tree = reader.factor(cursor)
    while reader.starts_factor(cursor) and _operator(reader, cursor)[0] in ("", "Ind"):
        tree = node("mul", tree, reader.factor(cursor))
    return tree


def _conditioned(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """What stands before and after the bar of a condition: `\\mid`, or the one plain bar that has no partner."""
    bars = [index for index, token in enumerate(tokens) if token.text == "|"]
    cuts = [index for index, token in enumerate(tokens) if token.text == r"\mid"]
    for index in bars[::2] if len(bars) % 2 and not cuts and len(bars) < 20 else ():
        with suppress(Unreadable):
            pair_bars(tokens[:index]), pair_bars(tokens[index + 1 :])
            is_between = (
                0 < index < len(tokens) - 1 and not {tokens[index - 1].text, tokens[index + 1].text} & RELATIONS
            )
            cuts += [index] if is_between else []
    if len(cuts) > 1:
        raise Unreadable("it is not clear which bar starts the condition: write one \\mid", tokens[cuts[1]])
    return (tokens[: cuts[0]], tokens[cuts[0] + 1 :] or tokens[cuts[0] :]) if cuts else (tokens, ())


def _mean(reader: StructureReader, op: str, tokens: Tokens, head: Token) -> Expr:
    written, given = _conditioned(tokens)
    if op == "Cov":
        pair = read_family(reader, written, head)
        if len(pair) != 2 or given:
            raise Unreadable("a covariance is read of two numbers, and without a condition", head)
        return node("Expect", node("mul", *(node("add", x, node("neg", node("Expect", x))) for x in pair)))
    body = read_condition(reader, written, head) if op == "Prob" else reader.expression(written, head)
    if not given or not _is_event(reader, given, op == "Prob" and not has(written, RELATIONS)):
        return node(op, body, *(read_family(reader, given, head) if given else ()))
    event = read_condition(reader, given, head)
    if op == "Var":
        raise Unreadable("a variance given an event is not read: write it with means", head)
    both = node("and", body, event) if op == "Prob" else node("mul", body, node("Ind", event))
    return node("div", node(op, both), node("Prob", event))


def _is_event(reader: StructureReader, tokens: Tokens, follows_event: bool) -> bool:
    """Whether what is conditioned on is an event, and no list of random variables."""
    name, declared = whole_name(tokens), reader.vocabulary.declared
    if name is None:
        return is_condition(tokens)
    spellings = {str(name), str(name._replace(subscript=()))}
    is_usual = (follows_event and name.stem not in "UVWXYZ") or (name.stem in "ABE" and not declared["events"])
    return bool(spellings & declared["events"]) or (is_usual and not spellings & declared["random"])
