"""Functions that go by a name, such as `\\log` and `\\min`, and how far their arguments reach."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.bars import pair_bars
from theorycheck.notation.names import Name, mentions, read_scripts, upright_word
from theorycheck.notation.relations_and_brackets import INFIXES
from theorycheck.notation.tokens import (
    SPACED,
    TIGHT,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    ambiguous,
    has,
    spell,
    split,
    unprinted,
)
from theorycheck.notation.vocabulary import BRACKETS, bracket_at
from theorycheck.syntax.expr import ONE, PI, E, Expr, node
from theorycheck.syntax.operators import ARITY

if TYPE_CHECKING:
    from theorycheck.notation.latex import Reader

_RECIPROCALS = {"cot": "sin", "sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh", "csch": "sinh"}
_ANGULAR = frozenset(("sin", "cos", "tan", "sinh", "cosh", "tanh", *_RECIPROCALS))
_NAMES = {
    **{name: name for name in (*ARITY, *_RECIPROCALS, "lg") if name not in GREEK and name != "O"},
    **{prefix + name: "a" + name for name in _ANGULAR - set(_RECIPROCALS) for prefix in ("arc", "ar")},
    "ln": "log",
    "KL": "kl",
}
_SMALL = frozenset(("delta", "epsilon", "varepsilon", "alpha", "beta", "eta", "gamma", "rho"))


def _name_at(cursor: Cursor) -> tuple[str, int]:
    """The function whose name comes next, and the number of tokens in that name."""
    token = cursor.peek()
    word = upright_word(token) or token.text[1:] * token.text.startswith("\\")
    if word:
        return (word, 1) if word in _NAMES and token.text != r"\sqrt" else ("", 0)
    letters = ""
    while cursor.peek(len(letters)).is_letter and not (letters and cursor.peek(len(letters)).gap) and len(letters) < 10:
        letters += cursor.peek(len(letters)).text
    for length in range(len(letters), 1, -1):
        word = letters[:length]
        # Without its backslash, a name that could be a product of letters needs a bracket after it.
        is_call = cursor.peek(length).text in ("(", "{", r"\{")
        if word in _NAMES and word.removeprefix("a") not in _ANGULAR - {word} and word not in ("kl", "KL", "lg"):
            if is_call or word in ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh"):
                return word, length
            if word == "ln" and letters == word and cursor.peek(2).text not in ("", "+", "-", "/"):
                return word, length
    return "", 0


def starts(cursor: Cursor) -> bool:
    """Whether the name of a function, or a sum or an integral, comes next."""
    return bool(_name_at(cursor)[0]) or cursor.peek().text in (r"\sum", r"\int", r"\Gamma", r"\Phi")


def read(reader: Reader, cursor: Cursor) -> Expr | None:
    """Pass a named function with its argument, or pass nothing if none comes next."""
    word, length = _name_at(cursor)
    if not word:
        return None
    start, head, function = cursor.position, cursor.peek(), _NAMES[word]
    if function == "kl" and not reader.vocabulary.is_special(word):
        return None
    cursor.position += length
    scripts = read_scripts(cursor, Name(word))
    _check_scripts(function, scripts, cursor.since(start))
    if function in ("min", "max") or ARITY.get(function, 1) > 1:
        tree = _several(reader, function, head, cursor)
    else:
        tree = _applied(function, _argument(reader, function, cursor, start))
    base = reader.vocabulary.base if word == "log" else E
    if (base := reader.expression(scripts.subscript, head) if scripts.subscript else base) is not E:
        tree = node("div", tree, node("log", base))
    return node("pow", tree, reader.expression(scripts.power, head)) if scripts.power else tree


def _applied(function: str, argument: Expr) -> Expr:
    if function not in _RECIPROCALS:
        return node(function, argument)
    return node("div", node("cos", argument) if function == "cot" else ONE, node(_RECIPROCALS[function], argument))


def _check_scripts(function: str, scripts: Name, written: Tokens) -> None:
    head = "\\" + scripts.stem
    if function == "lg":
        raise ambiguous(written, r"\log_2", r"\log_{10}")
    if scripts.marks or (scripts.subscript and function != "log") or spell(scripts.subscript or scripts.power) == "+":
        raise Unreadable(f"{spell(written)} is not a known function", written[0])
    if spell(scripts.power) == "-1":
        inverse = rf"\arc{function}" if function in _ANGULAR else "the inverse function by its name"
        raise ambiguous(written, inverse, f"1/{head}(...)")
    if len(scripts.power) == 1 and scripts.power[0].text == "(":
        raise ambiguous(written, f"{head}{head}... for the iterate", f"{head}^{{{spell(scripts.power[0].inner)}}}")


def _several(reader: Reader, function: str, head: Token, cursor: Cursor) -> Expr:
    bracket = bracket_at(cursor) or cursor.peek()
    cursor.take()
    parts = split(bracket.inner, (",", r"\|") if function == "kl" else (",",))
    if len(parts) < 2 or (function not in ("min", "max") and len(parts) != ARITY[function]):
        raise Unreadable(f"{function} takes {ARITY[function]} arguments in brackets, with commas between", head)
    arguments = [reader.expression(part, bracket) for part in parts]
    if function in ("min", "max"):
        return reduce(lambda left, right: node(function, left, right), arguments)
    return node(function, *arguments)


def _argument(reader: Reader, function: str, cursor: Cursor, start: int) -> Expr:
    head, middle = spell(cursor.since(start)), cursor.position
    bracket = bracket_at(cursor)
    if bracket is None and cursor.peek().text == "{" and cursor.peek(1).text not in ("_", "'", "^", "!"):
        return _braced_argument(reader, function, cursor, start)
    if bracket is None:
        return _bare_argument(reader, function, cursor, start)
    cursor.take()
    if function == "log" and (sign := cursor.accept("^", "!")):
        if sign.text == "^":
            cursor.argument()
        inner, mark = spell(bracket.inner), spell(cursor.since(middle + 1))
        raise ambiguous(cursor.since(start), f"({head}({inner})){mark}", f"{head}(({inner}){mark})")
    tree, end = reader.expression(bracket.inner, bracket), cursor.position
    if function in _ANGULAR and tree.op == "add" and bracket.text == "(" and _goes_on(reader, cursor):
        reader.factor(cursor)
        raise _two_reaches(cursor, start, middle, end)
    return tree


def _goes_on(reader: Reader, cursor: Cursor) -> bool:
    """Whether a factor follows that may belong to the angle before it."""
    after = cursor.peek()
    return reader.starts_factor(cursor) and not starts(cursor) and after.gap != SPACED and after.text not in ("^", "!")


def _braced_argument(reader: Reader, function: str, cursor: Cursor, start: int) -> Expr:
    """Braces give the argument, unless the page, which does not show them, clearly gives another."""
    group = cursor.take()
    inner, after = group.inner, cursor.peek()
    tree = reader.expression(inner, group)
    is_typed = cursor.tokens[start].is_letter
    if is_typed or inner[0].text == "-" or has(inner, INFIXES):
        return tree
    is_coefficient = function in _ANGULAR and not tree.free and _goes_on(reader, cursor)
    is_number = inner[-1].is_digit and (after.is_digit or after.text == ".")
    is_call = inner[-1].text in (r"\Gamma", r"\Phi") and bracket_at(cursor)
    if is_coefficient or is_number or is_call or _ends_sooner(function, pair_bars(inner), tree):
        raise unprinted(group)
    return tree


def _ends_sooner(function: str, tokens: Tokens, tree: Expr) -> bool:
    """Whether without braces around them only a part of these tokens would be the argument."""
    if len(tokens) > 1 and tokens[0].text in BRACKETS:
        return True
    for index, token in enumerate(tokens[1:], 1):
        if tokens[index - 1].text in ("^", "_"):
            continue
        if token.text in ("+", "-", "*", r"\cdot", r"\wedge", r"\vee"):
            return True
        is_nested = starts(Cursor(tokens, index - 1))
        if not is_nested and (token.gap == SPACED or starts(Cursor(tokens, index))):
            return True
    slash = next((token for token in tokens if token.text == "/"), None)
    return slash is not None and tree.op == "div" and _divides_value(function, tree.args[0], tree.args[1], (), slash)


def _bare_argument(reader: Reader, function: str, cursor: Cursor, start: int) -> Expr:
    """An argument with no brackets is one factor. More is read only as in `\\sin 2x`."""
    middle = cursor.position
    tree = last = reader.factor(cursor)
    while reader.starts_factor(cursor) and not starts(cursor):
        is_coefficient = last.rational is not None or last is PI
        end, gap = cursor.position, cursor.peek().gap
        if gap == SPACED and not (function in _ANGULAR and is_coefficient):
            break
        last = reader.factor(cursor)
        if function not in _ANGULAR or not is_coefficient or last.op not in ("var", "pi"):
            raise _two_reaches(cursor, start, middle, end)
        tree = node("mul", tree, last)
    end = cursor.position
    if cursor.peek().text == "/" and cursor.tokens[middle].text != r"\frac":
        ahead = Cursor(cursor.tokens, end + 1)
        below = reader.factor(ahead) if not starts(ahead) else None
        if below is not None and not _divides_value(function, tree, below, cursor.tokens[:start], cursor.peek()):
            raise _two_reaches(ahead, start, middle, end)
    return tree


def _divides_value(function: str, argument: Expr, below: Expr, before: Tokens, slash: Token) -> bool:
    """Whether `\\log n / k` can only be meant as a quotient of the logarithm."""
    if argument.free & below.free:
        return True
    if function != "log" or argument is ONE:
        return False
    if "delta" in below.free or (below.op == "var" and below.name in _SMALL | mentions(before[-2:])):
        return False
    return slash.gap != TIGHT or bool(argument.free) == bool(below.free)


def _two_reaches(cursor: Cursor, start: int, middle: int, end: int) -> Unreadable:
    head, first, rest = spell(cursor.tokens[start:middle]), spell(cursor.tokens[middle:end]), spell(cursor.since(end))
    return ambiguous(cursor.since(start), f"{head}({first} {rest})", f"{head}({first}) {rest}")
