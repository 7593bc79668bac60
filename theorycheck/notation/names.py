"""How a symbol with its accents, subscript and primes is named in the plain notation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from string import ascii_letters
from typing import NamedTuple

from theorycheck.notation.alphabet import ACCENTS, GREEK
from theorycheck.notation.relations_and_brackets import TEXTS
from theorycheck.notation.tidy import FONTS
from theorycheck.notation.tokens import END, TIGHT, Cursor, Token, Tokens, Unreadable, ambiguous, spell
from theorycheck.syntax.expr import CONSTANTS

_ACCENTS = {"\\" + command: suffix for suffix, command in ACCENTS.items()}
_MARKS = {"'": "prime", r"\prime": "prime", "*": "star", r"\dagger": "dagger", r"\circ": "circ"}
SIGN_MARKS = {"+": "pos", "-": "neg"}
_IN_SUBSCRIPTS = {
    "+": "_plus_",
    "-": "_minus_",
    "/": "_over_",
    ",": "_",
    "_": "_sub_",
    r"\_": "_",
    "^": "_sup_",
    ":": "_to_",
}
_UNDERSCORES = re.compile("_+")
_UPRIGHT = (FONTS | TEXTS) - {r"\mathcal", r"\mathbb", r"\mathbf", r"\mathfrak"}
_STARTS_OF_NAMES = _UPRIGHT | {"{", *_ACCENTS}


class Name(NamedTuple):
    """A symbol as written. `power` is an exponent that stood before its subscript or among its marks."""

    stem: str
    accents: tuple[str, ...] = ()
    subscript: tuple[Token, ...] = ()
    marks: tuple[str, ...] = ()
    power: tuple[Token, ...] = ()

    def __str__(self) -> str:
        if not (self.accents or self.subscript or self.marks or self.stem in CONSTANTS):
            return self.stem
        name = "_".join(filter(None, (self.stem, *self.accents, _subscript(self.subscript), *self.marks)))
        return f"{name}_" if name in CONSTANTS else name  # The plain notation has taken these for constants.

    @property
    def is_bare(self) -> bool:
        """Whether it is a letter with nothing on it but perhaps an exponent."""
        return not (self.accents or self.subscript or self.marks)


_LETTERS = {**{letter: Name(letter) for letter in ascii_letters}, **{"\\" + letter: Name(letter) for letter in GREEK}}


def upright_word(token: Token) -> str:
    """The word that `\\mathrm`, `\\operatorname` or the like holds, or nothing."""
    while token.text == "{" and len(token.inner) == 1:
        token = token.inner[0]
    if token.text not in _UPRIGHT:
        return ""
    word = upright_word(token.inner[0]) if len(token.inner) == 1 else ""
    word = word or spell(token.inner).replace(r"\_", "_").replace("-", "_")
    return word if re.fullmatch(r"[A-Za-z]\w*", word, re.ASCII) else ""


def read_name(cursor: Cursor) -> Name | None:
    """Pass a symbol with all its scripts, or pass nothing if none starts here."""
    start, first = cursor.position, cursor.peek().text
    if first in _LETTERS:
        cursor.position += 1
        return read_scripts(cursor, _LETTERS[first])
    if first not in _STARTS_OF_NAMES:
        return None
    name = _base(cursor)
    if name is None:
        cursor.position = start
        return None
    return read_scripts(cursor, name)


def names_in(tokens: Tokens) -> Iterator[tuple[Name, Token]]:
    """Each symbol outside subscripts and texts, with the token after it. A row is given up at one that is malformed."""
    cursor, end = Cursor(tokens), len(tokens)
    while cursor.position < end:
        token = tokens[cursor.position]
        try:
            name = read_name(cursor) if token.text in _LETTERS or token.text in _STARTS_OF_NAMES else None
        except Unreadable:
            return
        if name is None:
            cursor.position += 1
            inner = () if token.text in TEXTS else token.inner
        else:
            yield name, tokens[cursor.position] if cursor.position < end else END
            inner = name.power
        if inner:
            yield from names_in(inner)


def whole_name(tokens: Tokens) -> Name | None:
    """The symbol, if the tokens are one symbol with no exponent."""
    cursor = Cursor(tokens)
    name = read_name(cursor)
    return name if name and not cursor and not name.power else None


def _base(cursor: Cursor) -> Name | None:
    accents: list[str] = []
    while (token := cursor.take()).text in _ACCENTS and not token.inner:
        accents.insert(0, _ACCENTS[token.text])
    name: Name | None = None
    if token.is_letter or token.text[1:] in GREEK:
        name = Name(token.text.lstrip("\\"))
    elif word := upright_word(token):
        name = Name(word)
    elif token.text == "{" or token.text in _ACCENTS:
        name = whole_name(token.inner)
        accents[:0] = [_ACCENTS[token.text]] if token.text in _ACCENTS else []
    return name._replace(accents=(*name.accents, *accents)) if name and accents else name


def read_scripts(cursor: Cursor, name: Name) -> Name:
    """Pass the subscript, primes and exponent that follow a symbol, in any order."""
    while token := cursor.accept("'", "_", "^"):
        if token.text == "'":
            name = name._replace(marks=(*name.marks, "prime"))
            continue
        script = list(read_script(cursor, token))
        if token.text == "_":
            if name.subscript:
                raise Unreadable("a symbol has two subscripts", token)
            name = Name(name.stem, name.accents, tuple(script), name.marks, name.power)
            continue
        if spell(script) in SIGN_MARKS:
            name = name._replace(marks=(*name.marks, SIGN_MARKS[spell(script)]))
            continue
        while script and (mark := _MARKS.get(spell(script[:1]).strip("{}"))):
            name = name._replace(marks=(*name.marks, mark))
            del script[0]
        if script and name.power:
            first, second = spell(name.power), spell(script)
            written = [token.said(name.stem), token, token.holding("{", name.power), token, token.holding("{", script)]
            raise ambiguous(written, f"({name.stem}^{{{first}}})^{{{second}}}", f"{name.stem}^{{{first}^{{{second}}}}}")
        name = Name(name.stem, name.accents, name.subscript, name.marks, tuple(script) or name.power)
    return name


def read_script(cursor: Cursor, sign: Token) -> Tokens:
    """Pass what a `^`, a `_` or a command takes as its argument."""
    start, first = cursor.position, cursor.peek()
    script = cursor.argument()
    if first.text in (r"\frac", r"\binom", r"\sqrt", *_ACCENTS) and not first.inner:
        cursor.argument()
        if first.text in (r"\frac", r"\binom"):
            cursor.argument()
        return cursor.since(start)
    if first.text == "(" and first.close == ")" and sign.text == "^" and first.inner:
        return first.inner
    after = cursor.peek()
    more = after.is_digit or (after.text == "." and cursor.peek(1).is_digit)
    is_signed = first.text == "-" and sign.text == "^" and after.text not in ("", "+", "-", "/", "_", ",", r"\cdot")
    if (first.is_digit and more and after.gap == TIGHT) or is_signed:
        rest = [cursor.take(), *([cursor.take()] if after.text == "." else [])]
        tail = spell(rest)
        raise ambiguous(
            [sign, first, *rest], f"{sign.text}{{{first.text}{tail}}}", f"{sign.text}{{{first.text}}}{tail}"
        )
    if not script:
        raise Unreadable(f"{sign.text} is followed by empty braces", sign)
    return script


def _subscript(tokens: Tokens) -> str:
    text = "".join(map(_part, tokens))
    return _UNDERSCORES.sub("_", text).strip("_") if "_" in text else text


def _part(token: Token) -> str:
    if token.text in _LETTERS:
        return _LETTERS[token.text].stem
    if token.text in _IN_SUBSCRIPTS or token.text in _MARKS:
        return _IN_SUBSCRIPTS.get(token.text) or f"_{_MARKS[token.text]}_"
    inner = "".join(map(_part, token.inner))
    if token.text == "{" or token.text in _UPRIGHT:
        return inner
    if token.close:
        return f"_{'of' if token.text == '(' else re.sub('[^A-Za-z]', '', token.text) or 'at'}_{inner}_"
    word = token.text.lstrip("\\")
    return word if word.isascii() and word.isalnum() else "_" + "".join(f"u{ord(c)}" for c in word) + "_"


def mentions(tokens: Tokens) -> set[str]:
    """The letters, Latin and Greek, that the tokens hold anywhere outside words."""
    found: set[str] = set()
    for token in tokens:
        if token.text in _LETTERS:
            found.add(_LETTERS[token.text].stem)
        elif token.inner and (token.text not in _UPRIGHT or len(token.inner) == 1):
            found |= mentions(token.inner)
    return found
