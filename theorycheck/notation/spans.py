"""The ranges that stand under a sum, a maximum or a supremum, or after a quantifier. Their ends are not read here."""

import re
from typing import NamedTuple

from theorycheck.notation.names import mentions, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import Token, Tokens, Unreadable, has, spell, split

_UP, _DOWN = ("<", r"\le"), (">", r"\ge")
_ZERO, _ONE, _INFINITY = ((Token(text),) for text in ("0", "1", r"\infty"))


class End(NamedTuple):
    """One end of a range. An open end is not a part of it."""

    tokens: Tokens
    is_open: bool = False


class Span(NamedTuple):
    """A variable and those of its ends that are written. Inequalities do not show whether it `is_whole`."""

    name: str
    lower: End | None = None
    upper: End | None = None
    is_whole: bool | None = None


def read_spans(below: Tokens, above: Tokens, head: Token) -> tuple[list[Span], Tokens]:
    """The range of each variable, outermost first, and any further condition on them."""
    written, condition = _parted(below)
    signs = [token.text for token in written if token.text in RELATIONS]
    sides = split(written, RELATIONS)
    if signs == [r"\ne"]:
        spans, condition = _named(sides[0], Span("")), written
    else:
        spans = _spans(sides, signs, bool(above))
    if not spans or (above and any(span.upper for span in spans)):
        raise Unreadable(f"{spell(below) or head.text} gives no range: write one such as 1 \\le i \\le n", head)
    return [span._replace(upper=End(above), is_whole=True) if above else span for span in spans], condition


def _parted(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The range and the condition after it, as in `i : a_i > 0` and `j = 1, j \\ne i`."""
    for index, token in enumerate(tokens):
        before, after = tokens[:index], tokens[index + 1 :]
        is_second = token.text == "," and has(before, RELATIONS) and has(split(after, ",")[0], RELATIONS)
        if token.text in (":", r"\mid") or (is_second and not _shares_ends(before, after)):
            return before, after
    return tokens, ()


def _shares_ends(before: Tokens, after: Tokens) -> bool:
    """Whether the comma stands as in `1 \\le i, j \\le n`."""
    sides = split(before, _UP)
    return len(sides) == 2 and sides[0][:1] != [] and sides[0][0].is_digit and has(after, _UP)


def _spans(sides: list[list[Token]], signs: list[str], has_upper: bool) -> list[Span]:
    if not signs:
        return _named(sides[0], Span(""))
    if signs == ["="]:
        span = Span("", End(sides[1]), is_whole=True) if has_upper else _listed(sides[1])
        return _named(sides[0], span)
    if signs == [r"\in"]:
        return _named(sides[0], _set(sides[1]))
    if len(signs) == 1 and signs[0] in _DOWN:
        return _named(sides[0], Span("", lower=End(sides[1], signs[0] == ">")))
    if not set(signs) <= set(_UP):
        return []
    if len(signs) == 1:
        is_open = signs[0] == "<"
        if mentions(sides[0]):
            return _named(sides[0], Span("", upper=End(sides[1], is_open)))
        return _named(sides[1], Span("", lower=End(sides[0], is_open)))
    upper = End(sides[-1], signs[-1] == "<")
    links = zip(sides[:-2], signs, sides[1:-1], strict=False)
    found = [_named(names, Span("", End(lower, sign == "<"), upper)) for lower, sign, names in links]
    return [span for spans in found for span in spans] if all(found) else []


def _named(tokens: Tokens, span: Span | None) -> list[Span]:
    names = [whole_name(part) for part in split(tokens, ",")]
    return [span._replace(name=str(name)) for name in names] if span and all(names) else []


def _listed(tokens: Tokens) -> Span | None:
    """`1, \\dots, n`, `0, 1, \\dots` or `1, 2, 3`."""
    parts = split(tokens, ",")
    texts = [spell(part) for part in parts]
    leading = texts[: (*texts, r"\dots").index(r"\dots")]
    following = parts[len(leading) + 1 :]
    if len(parts) < 2 or not leading or len(following) > 1 or not all(map(_is_next, leading, leading[1:])):
        return None
    last = _INFINITY if texts[-1] == r"\dots" else parts[-1]
    return Span("", End(parts[0]), End(last), is_whole=True)


def _is_next(first: str, second: str) -> bool:
    return second == f"{first}+1" or (first.isdigit() and len(first) < 10 and second == str(int(first) + 1))


def _set(tokens: Tokens) -> Span | None:
    text = re.sub(r"[{} ]", "", spell(tokens))
    if found := re.fullmatch(r"\\mathbb([RN])(|[_^]\+|_>0|_0|_\\ge0)", text):
        has_zero = found[2] in ("_0", r"_\ge0")
        if found[1] == "N":
            return Span("", End(_ZERO if has_zero else _ONE), End(_INFINITY), is_whole=True)
        return Span("", End(_ZERO, not has_zero) if found[2] else None, is_whole=False)
    if len(tokens) != 1:
        return None
    group, parts = tokens[0], split(tokens[0].inner, ",")
    if group.text == r"\{":
        return _listed(group.inner)
    if group.text == "[" and len(parts) == 1:
        return Span("", End(_ONE), End(group.inner), is_whole=True)
    if group.text in ("(", "[") and len(parts) == 2:
        return Span("", End(parts[0], group.text == "("), End(parts[1], group.close == ")"), is_whole=False)
    return None
