"""What a symbol stands for: a variable, a constant, a function that goes by a letter, or something opaque."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.names import Name, mentions, read_name, read_scripts, upright_word, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import FAULT, Cursor, Token, Tokens, Unreadable, ambiguous, has, spell, split, walk
from theorycheck.notation.vocabulary import arguments_in, bracket_at
from theorycheck.syntax.expr import PI, E, Expr, node

if TYPE_CHECKING:
    from theorycheck.notation.latex import Reader

_SPECIAL = {"Gamma": "gamma", "Phi": "Phi", "phi": "phi", "varphi": "phi", "zeta": "zeta", "O": "O", "O_cal": "O"}
_ORDERS = frozenset(("o", "Omega", "omega", "Theta"))
# With these letters, `x^T y` is a transpose far more often than a power.
VECTOR_LETTERS = frozenset((*"guvwxyzABHMQUVWXYZ", "theta", "phi"))
_BESSEL = {"I": "besseli", "K": "besselk"}
_OPERATORS = frozenset((r"\mathbb", r"\Pr", r"\det", r"\dim", r"\deg"))
_WORD = re.compile(r"eps|err|opt|OPT|Var|Cov|Pr|pi|(?=[A-Za-z]{4})[A-Z]?[a-z]*[a-z][aeiou][a-z]+|[A-Z]{4,}")


def read(reader: Reader, cursor: Cursor) -> Expr | None:
    """Pass a symbol and any argument of it, or pass nothing if none comes next."""
    start, head = cursor.position, _unbraced(cursor.peek())
    if head.text in (r"\lVert", r"\langle") or (head.text == r"\lvert" and cursor.peek(1).text == "_"):
        cursor.take()
        scripts = read_scripts(cursor, Name(""))
        written = [head, *([head.said("_"), head.holding("{", scripts.subscript)] if scripts.subscript else [])]
        return _raised(reader, reader.opaque(written, _not_algebra(written)), scripts)
    if head.text in _OPERATORS or (head.text == r"\mathbf" and spell(head.inner) in ("E", "P", "1", "Pr", "Var")):
        cursor.take()
        return _operator(reader, cursor, start, read_scripts(cursor, Name("")))
    name = _typed_word(cursor) or read_name(cursor)
    return None if name is None else _named(reader, cursor, start, head, name)


def _named(reader: Reader, cursor: Cursor, start: int, head: Token, name: Name) -> Expr:
    """What a name that has just been passed stands for, with any argument. It began at `start`, with `head`."""
    bracket = bracket_at(cursor)
    if bracket and _is_call(name) and (value := reader.vocabulary.defined(name, arguments_in(bracket), reader)):
        cursor.take()
        return _raised(reader, value, name)
    _refuse_order_symbol(reader, cursor, start, head, name)
    if _is_operator_name(name, head) and reader.starts_factor(cursor) and cursor.peek().text != "!":
        return _applied(reader, cursor, start, name) if bracket else _operator(reader, cursor, start, name)
    is_euler = name.stem == "e" and name.is_bare and head.text != r"\mathit"
    if bracket and not (is_euler and (name.power or whole_name(bracket.inner) is None)):
        if special := _special(reader, cursor, name, bracket):
            return special
        if not reader.vocabulary.is_factor(name, bracket, cursor.peek(1)):
            return _applied(reader, cursor, start, name)
    if (is_euler or name.stem == "pi") and _is_constant(reader, name):
        return _raised(reader, E if is_euler else PI, name)
    return _variable(reader, name, cursor.since(start), cursor)


def _is_operator_name(name: Name, head: Token) -> bool:
    is_word = len(name.stem) > 1 and name.stem not in GREEK and head.text != r"\mathit"
    return is_word or head.text == r"\operatorname"


def _is_constant(reader: Reader, name: Name) -> bool:
    """Whether an e or a pi is the number, and no variable."""
    return name.is_bare and str(name) not in reader.bound and reader.vocabulary.is_constant(name)


def _refuse_order_symbol(reader: Reader, cursor: Cursor, start: int, head: Token, name: Name) -> None:
    bracket = bracket_at(cursor)
    is_big_o = bracket is not None and _SPECIAL.get(str(name)) == "O" and _is_call(name)
    if not is_big_o and _is_order_symbol(name, bracket, reader.starts_factor(cursor)):
        written = [*cursor.since(start), *([bracket] if bracket else [])]
        reason = f"{spell(written)} is an order of growth that is not read here: state the bound with its constant"
        raise Unreadable(reason, head)


def _is_order_symbol(name: Name, bracket: Token | None, has_operand: bool) -> bool:
    """Whether the symbol is one of O, o, Ω, ω and Θ as they are used for rates, with any accent or script."""
    has_tilde = "tilde" in name.accents
    if name.stem == "O":
        return has_tilde or has_operand
    if name.stem in ("Omega", "Theta") and has_tilde and has_operand:
        return True
    if bracket is None or has(bracket.inner, ","):
        return False
    return name.stem in _ORDERS and name.stem not in mentions(bracket.inner)


def _unbraced(token: Token) -> Token:
    while token.text in ("{", r"\operatorname", r"\mathrm") and len(token.inner) == 1 and token.inner[0].close:
        token = token.inner[0]
    return token


def _typed_word(cursor: Cursor) -> Name | None:
    """Pass letters that spell a word, which TeX would set as a product."""
    if not cursor.peek(1).is_letter:
        return None
    if cursor.position and cursor.tokens[cursor.position - 1].is_letter and not cursor.peek().gap:
        return None
    ahead = Cursor(cursor.tokens, cursor.position)
    while ahead.peek().is_letter and not (ahead.position > cursor.position and ahead.peek().gap):
        ahead.take()
    letters = ahead.since(cursor.position)
    word = spell(letters)
    if word in GREEK and len(word) > 2:
        cursor.position = ahead.position
        return read_scripts(cursor, Name(word))
    if _WORD.fullmatch(word) and not re.search("log|exp|sin|cos|tan|sqrt|min|max", word):
        raise ambiguous(letters, "\\pi" if word == "pi" else rf"\mathit{{{word}}} for one name", " ".join(word))
    return None


def _variable(reader: Reader, name: Name, written: Tokens, cursor: Cursor) -> Expr:
    power = name.power
    if fault := next((token for token in walk(name.subscript) if token.text == FAULT), None):
        raise Unreadable(fault.close, fault)
    if has(name.subscript, RELATIONS):
        return reader.opaque(written, Unreadable(f"{spell(written)} is no variable", written[0]))
    if len(power) == 1 and power[0].text == "(" and not has(power[0].inner, ("/", r"\frac")):
        inner = spell(power[0].inner)
        return reader.opaque(written, ambiguous(written, f"a power ^{{{inner}}}", f"an index _{{{inner}}}"))
    is_italic_name = spell(power).startswith(r"\mathit") and r"\_" in spell(power)
    if len(power) == 1 and len(upright_word(power[0])) > 1 and not is_italic_name:
        return reader.opaque(written, Unreadable(f"{spell(written)} is no power: name it with a subscript", written[0]))
    is_product_of_vectors = spell(power) == "T" and name.stem in VECTOR_LETTERS and _starts_operand(cursor)
    if spell(power) == r"\top" or (len(power) == 1 and upright_word(power[0]) == "T") or is_product_of_vectors:
        return _inner_product(reader, name, written, cursor)
    value = reader.vocabulary.defined(name, (), reader)
    if value is None:
        if str(name) not in reader.bound:
            reason = f"{spell(written)} changes with its index, and has no formula"
            check_constant(reader, name.subscript, Unreadable(reason, written[0]))
        value = reader.vocabulary.variable(name, written, reader)
    return _raised(reader, value, name)


def _starts_operand(cursor: Cursor) -> bool:
    """Whether a symbol or a round bracket comes next."""
    return cursor.peek().text == "(" or read_name(Cursor(cursor.tokens, cursor.position)) is not None


def _inner_product(reader: Reader, name: Name, written: Tokens, cursor: Cursor) -> Expr:
    """`x^\\top A y`, which is a number if it starts and ends with a small letter."""
    error = Unreadable(f"{spell(written)} is a transpose, and only real numbers are read", written[0])
    start = cursor.position - len(written)
    while name.stem.islower() and (factor := read_name(cursor)):
        if factor.stem.islower() and not factor.power and not reader.starts_factor(cursor):
            return reader.opaque(cursor.since(start), error)
    raise error


def check_constant(reader: Reader, written: Tokens, error: Unreadable) -> None:
    """Raise the error if one variable cannot stand for these tokens, since they change within a sum or an integral."""
    if reader.bound and not mentions(written).isdisjoint(bound.partition("_")[0] for bound in reader.bound):
        raise error


def _raised(reader: Reader, base: Expr, name: Name) -> Expr:
    return node("pow", base, reader.expression(name.power, name.power[0])) if name.power else base


def _is_call(name: Name) -> bool:
    """Whether any exponent on a function's name is a power, and not the mark of an inverse or a derivative."""
    return not spell(name.power).startswith(("-", "("))


def _special(reader: Reader, cursor: Cursor, name: Name, bracket: Token) -> Expr | None:
    function = _SPECIAL.get(str(name))
    if name.stem in _BESSEL and name.subscript and not name.accents and not name.marks:
        is_order = name.stem == "I" or "nu" in mentions(name.subscript) or whole_name(bracket.inner) is not None
        function = _BESSEL[name.stem] if is_order else None
    if function is None or not _is_call(name) or len(split(bracket.inner, ",;")) > 1:
        return None
    if not reader.vocabulary.is_special(function):
        return None
    cursor.take()
    parts = [name.subscript, bracket.inner] if name.subscript else [bracket.inner]
    return _raised(reader, node(function, *(reader.expression(part, bracket) for part in parts)), name)


def _applied(reader: Reader, cursor: Cursor, start: int, name: Name) -> Expr:
    head, bracket = spell(cursor.since(start)), bracket_at(cursor) or cursor.peek()
    cursor.take()
    if cursor.peek().text == "^" and (not reader.vocabulary.is_function(name) or name.stem in ("E", "Var")):
        cursor.take()
        cursor.argument()
    written, argument = cursor.since(start), spell([bracket])
    reason = (
        f"{spell(written)} is ambiguous: {head} may be a function or a factor. "
        f"Write {head}\\cdot{argument} for the product; for a function, declare it or write its formula"
    )
    return reader.opaque(written, Unreadable(reason, written[0]))


def _operator(reader: Reader, cursor: Cursor, start: int, name: Name) -> Expr:
    """An expectation or the like. Without square brackets it may cover all the factors after it."""
    bracket = bracket_at(cursor)
    is_mean = "E" in spell(cursor.since(start)[:1])
    if bracket and (bracket.text != "(" or not is_mean):
        cursor.take()
    else:
        first = cursor.position
        while reader.starts_factor(cursor):
            if cursor.position > first and _unbraced(cursor.peek()).text in _OPERATORS and bracket:
                break
            if cursor.take().text in ("^", "_"):
                cursor.take()
    return reader.opaque(cursor.since(start), _not_algebra(cursor.since(start)))


def _not_algebra(written: Tokens) -> Unreadable:
    return Unreadable(f"{spell(written)} has no formula here: write a variable in its place", written[0])
