"""Sums, integrals and derivatives: their variable, their ends and how far their body reaches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from theorycheck.notation.known import NOTHING_KNOWN, rounded
from theorycheck.notation.names import Name, mentions, read_name, read_scripts, upright_word, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import Cursor, Token, Tokens, Unreadable, ambiguous, commands, has, spell, split, walk
from theorycheck.syntax.expr import OO, Expr, infinity, node, number, var

if TYPE_CHECKING:
    from theorycheck.notation.latex import Reader

_UNREAD = commands("prod sup inf lim limsup liminf iint oint")
BINDING = commands("sum prod max min sup inf lim bigcup bigcap")


def read(reader: Reader, cursor: Cursor) -> Expr | None:
    """Pass an operator that binds a variable, with its body, or pass nothing if none comes next."""
    start, head = cursor.position, cursor.peek()
    if head.text == r"\frac":
        return _derivative(reader, cursor)
    if head.text == r"\Sigma" and cursor.peek(1).text == "_" and has(cursor.peek(2).inner, RELATIONS):
        head = head.said(r"\sum")
    is_extreme = head.text in (r"\min", r"\max") and cursor.peek(1).text == "_"
    if head.text not in (r"\sum", r"\int") and head.text not in _UNREAD and not is_extreme:
        return None
    cursor.take()
    limits, middle = read_scripts(cursor, Name("")), cursor.position
    try:
        if head.text == r"\int":
            return _integral(reader, cursor, head, limits)
        if head.text == r"\sum":
            return _sum(reader, cursor, start, limits)
        raise Unreadable(f"{spell(cursor.since(start))} is not read: write a variable in its place", head)
    except Unreadable as error:
        cursor.position = middle
        _pass_reach(cursor, mentions(limits.subscript[:1] if has(limits.subscript, "=") else limits.subscript), head)
        return reader.opaque(cursor.since(start), error)


def check_ends_before(sign: Token, parts: list[list[Token]]) -> None:
    """Refuse a `\\wedge` or `\\vee` between these parts if it may lie within the reach of an operator before it."""
    for index, part in enumerate(parts[:-1]):
        for start, token in enumerate(part):
            is_extreme = token.text in (r"\min", r"\max") and spell(part[start + 1 : start + 2]) == "_"
            is_derivative = spell(part[start : start + 3]).startswith((r"\frac{d}{d", r"\frac{\partial"))
            if token.text in (r"\sum", *_UNREAD) or is_extreme or is_derivative:
                left, right = spell(part[start:]), spell([sign, *parts[index + 1]])
                written = [*part[start:], sign, *parts[index + 1]]
                raise ambiguous(written, f"({left}){right}", f"brackets around all that {token.text} covers")


def _pass_term(cursor: Cursor) -> None:
    cursor.accept("+", "-")
    while cursor.peek().text not in ("+", "-", ""):
        if cursor.take().text in ("^", "_", r"\cdot", "/"):
            cursor.take()


def _pass_reach(cursor: Cursor, bound: set[str], head: Token) -> None:
    """Pass as much as the operator may cover: one term, and on to the last that holds its variable."""
    _pass_term(cursor)
    ahead = Cursor(cursor.tokens, cursor.position)
    while ahead and not (head.text == r"\int" and _differential(cursor.tokens[: cursor.position][-4:])):
        start = ahead.position
        _pass_term(ahead)
        term = ahead.since(start)
        if head.text == r"\int" or not bound or (bound & mentions(term) and not has(term, (head.text,))):
            cursor.position = ahead.position


def covered(cursor: Cursor, bound: str, head: Token) -> Tokens:
    """Pass the body of an operator: one term, and on to the last that holds its variable.

    Another operator over the same variable ends it, also within a product.
    """
    start, letter = cursor.position, bound.partition("_")[0]
    tokens = cursor.tokens
    stop = next((index for index in range(start + 1, len(tokens)) if _rebinds(tokens[index:], letter)), len(tokens))
    is_cut = stop < len(tokens) and tokens[stop - 1].text in (r"\cdot", "/", "*", "+", "-")
    inside = Cursor(tokens[: stop - is_cut], start)
    _pass_term(inside)
    ahead = Cursor(inside.tokens, inside.position)
    while ahead:
        first = ahead.position
        _pass_term(ahead)
        if letter in free_letters(ahead.since(first)):
            inside.position = ahead.position
    cursor.position = inside.position
    return cursor.since(start)


def _rebinds(tokens: Tokens, letter: str) -> bool:
    """Whether the tokens start with an operator whose variable is this letter."""
    if tokens[0].text not in BINDING or spell(tokens[1:2]) not in ("_", "^"):
        return False
    sides = split(read_scripts(Cursor(tokens, 1), Name("")).subscript, RELATIONS | {":"})
    is_between = len(sides) > 2 and spell(sides[0]) != letter
    return any(
        spell(part) == letter for side in (sides[1:-1] if is_between else sides[:1]) for part in split(side, ",")
    )


def free_letters(tokens: Tokens) -> set[str]:
    """The letters in one term, but for those that an operator in it binds."""
    starts = [group[index:] for group in (tokens, *(t.inner for t in walk(tokens))) for index in range(len(group))]
    operators = [start for start in starts if start[0].text in BINDING]
    return {letter for letter in mentions(tokens) if not any(_rebinds(start, letter) for start in operators)}


def read_body(reader: Reader, tokens: Tokens, bound: str, head: Token) -> Expr:
    """The meaning of the tokens, with this variable bound."""
    reader.bound.append(bound)
    try:
        body = reader.expression(tokens, head)
    finally:
        reader.bound.pop()
    hidden = body.free if head.text == r"\frac" else body.free & {"f", "g", "h"}
    if hidden and bound not in body.free:
        raise Unreadable(f"{min(hidden)} may depend on {bound}: write its formula", head)
    return body


def _sum(reader: Reader, cursor: Cursor, start: int, limits: Name) -> Expr:
    head, middle = cursor.tokens[start], cursor.position
    bound, lower, upper = _range(reader, head, limits)
    _pass_term(cursor)
    end = cursor.position
    body = read_body(reader, cursor.since(middle), bound, head)
    ahead = Cursor(cursor.tokens, end)
    while ahead:
        first = ahead.position
        _pass_term(ahead)
        term = ahead.since(first)
        rebinds = has(term, (r"\sum", r"\prod", r"\int"))
        dangles = first == end and body.op == "var" and all(token.is_digit for token in term[1:])
        if dangles or (bound in mentions(term) and not rebinds):
            sign, inside, rest = (
                spell(cursor.tokens[start:middle]),
                spell(cursor.since(middle)),
                spell(ahead.since(end)),
            )
            raise ambiguous(ahead.since(start), f"{sign}({inside}{rest})", f"({sign} {inside}){rest}")
    return node("Sum", body, var(bound), lower, upper)


def _range(reader: Reader, head: Token, limits: Name) -> tuple[str, Expr, Expr]:
    signs = tuple(token.text for token in limits.subscript if token.text in RELATIONS)
    parts = split(limits.subscript, RELATIONS)
    name = whole_name(parts[len(signs) == 2])
    ends = _ends(reader, head, signs, parts, limits.power) if name else None
    if ends is None or infinity(ends[0]) == 1 or infinity(ends[1]) == -1:
        raise Unreadable("a sum needs both its ends, as in \\sum_{i=1}^{n}", head)
    return str(name), *ends


def _ends(
    reader: Reader, head: Token, signs: tuple[str, ...], parts: Sequence[Tokens], above: Tokens
) -> tuple[Expr, Expr] | None:
    """The first and last index of a sum, from the parts around the signs below it and from what stands above it."""
    if above and signs == ("=",):
        return reader.side(parts[1], head), reader.side(above, head)
    if above and signs == (r"\ge",):
        return first_above(reader, reader.side(parts[1], head), signs[0]), reader.side(above, head)
    if not above and signs in ((r"\ge",), (">",)):
        return first_above(reader, reader.side(parts[1], head), signs[0]), OO
    if not above and len(signs) == 2 and {*signs} <= {"<", r"\le"}:
        lower = first_above(reader, reader.side(parts[0], head), signs[0])
        return lower, last_below(reader, reader.side(parts[2], head), signs[1])
    return None


def first_above(reader: Reader, end: Expr, sign: str) -> Expr:
    """The least integer that stands in this relation to the end."""
    if sign in ("<", ">"):
        return _next_to(rounded("floor", end, reader.known or NOTHING_KNOWN), 1)
    return rounded("ceil", end, reader.known)


def last_below(reader: Reader, end: Expr, sign: str) -> Expr:
    """The greatest integer that stands in this relation to the end."""
    if sign == "<":
        return _next_to(rounded("ceil", end, reader.known or NOTHING_KNOWN), -1)
    return rounded("floor", end, reader.known)


def _next_to(end: Expr, step: int) -> Expr:
    if end.rational is not None:
        return number(end.rational + step)
    return end if infinity(end) else node("add", end, number(step))


def _is_d(token: Token) -> bool:
    return token.text in ("d", r"\partial", r"\dd") or upright_word(token) == "d" or spell([token]) == "{d}"


def _differential(tokens: Tokens) -> tuple[int, str] | None:
    """Where the `dx` that ends the tokens starts, and its variable."""
    for index in reversed(range(max(0, len(tokens) - 5), len(tokens) - 1)):
        is_script = index and tokens[index - 1].text in ("^", "_")
        if _is_d(tokens[index]) and not is_script and (name := whole_name(tokens[index + 1 :])):
            return index, str(name)
    return None


def _integral(reader: Reader, cursor: Cursor, head: Token, limits: Name) -> Expr:
    if not limits.subscript or not limits.power:
        raise Unreadable("an integral needs both its ends, as in \\int_0^1", head)
    ends = reader.side(limits.subscript, head), reader.side(limits.power, head)
    start, inner = cursor.position, 0
    while cursor:
        token = cursor.take()
        inner += token.text == r"\int"
        if token.text in ("^", "_"):
            cursor.take()
        elif token.text == r"\frac" and not inner and (found := _differential(cursor.peek().inner)):
            numerator = cursor.peek().inner[: found[0]] or [token.said("1")]
            cursor.take()
            body = [*cursor.since(start)[:-1], token.holding("{", numerator), cursor.take()]
            return node("Integral", read_body(reader, body, found[1], head), var(found[1]), *ends)
        elif _is_d(token) and (name := _variable_of_integration(cursor)):
            if not inner:
                body = list(cursor.since(start)[: name[0] - start - 1]) or [token.said("1")]
                body = body[:-1] if body[-1].text == r"\cdot" else body
                return node("Integral", read_body(reader, body, name[1], head), var(name[1]), *ends)
            inner -= 1
    raise Unreadable("an integral ends with its variable, as in \\,dx", head)


def _variable_of_integration(cursor: Cursor) -> tuple[int, str] | None:
    """Pass the variable after a `d`, unless that `d` is a factor. Gives the position at which it starts."""
    ahead = Cursor(cursor.tokens, cursor.position)
    name = read_name(ahead)
    if (
        name is None
        or name.power
        or ahead.peek().text not in ("+", "-", "", "/", r"\cdot", r"\int")
        and not _is_d(ahead.peek())
    ):
        return None
    later = cursor.tokens[ahead.position :]
    if not has(later, (r"\int",)) and not _is_d(ahead.peek()) and _differential(later):
        return None
    start, cursor.position = cursor.position, ahead.position
    return start, str(name)


def _derivative(reader: Reader, cursor: Cursor) -> Expr | None:
    start, head = cursor.position, cursor.peek()
    above, below = cursor.peek(1).inner or (cursor.peek(1),), cursor.peek(2).inner
    if len(below) < 2 or not _is_d(above[0]) or not _is_d(below[0]):
        return None
    order = spell(above[2:]).strip("{}") if spell(above[1:2]) == "^" else "1" * (len(above) == 1)
    ahead = Cursor(below, 1 + 2 * (below[1].text == "^" and above[0].text != "d"))
    name = read_name(ahead)
    if name is None or ahead:
        return None
    cursor.position += 3
    if order not in ("1", "2", "3", "4") or (spell(name.power) or "1") != order or not reader.starts_factor(cursor):
        written = cursor.since(start)
        raise ambiguous(written, rf"\frac{{d}}{{d{name}}}(...) with a formula", r"d\cdot for a factor d")
    middle = cursor.position
    if cursor.peek().text in ("(", "[") and cursor.peek(1).text in ("+", "-", ""):
        cursor.take()
    else:
        _pass_term(cursor)
    tree = read_body(reader, cursor.since(middle), str(name), head)
    for _ in range(int(order)):
        tree = node("diff", tree, var(str(name)), var(str(name)))
    return tree
