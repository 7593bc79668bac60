"""LaTeX source to tokens that remember their place, and a cursor to read them with."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from operator import attrgetter
from typing import NamedTuple

from theorycheck.errors import InputError

MAX_NESTING = 50
# What precedes a token: nothing, blanks that TeX ignores in formulas, or a space that it prints.
TIGHT, BLANK, SPACED = range(3)
FAULT = "\\fault!"
_WORDED = (r"\text", r"\mbox", r"\intertext")


class Token(NamedTuple):
    """A character, a command or a comment; or, once brackets are matched, a bracket with what it holds."""

    text: str
    offset: int = 0
    line: int = 1
    file: str = ""
    gap: int = TIGHT
    inner: tuple[Token, ...] = ()
    close: str = ""

    def said(self, text: str) -> Token:
        """Another token in the same place."""
        return tuple.__new__(Token, (text, *self[1:5], (), ""))

    def holding(self, text: str, inner: Iterable[Token], close: str = "}") -> Token:
        """A group in the same place."""
        return tuple.__new__(Token, (text, *self[1:5], tuple(inner), close))

    def fault(self, reason: str) -> Token:
        """A token that no formula can hold, so that only the formula around it is lost."""
        return self.holding(FAULT, (), reason)

    @property
    def is_letter(self) -> bool:
        """Whether this is one Latin letter."""
        return self.text.isascii() and self.text.isalpha()

    @property
    def is_digit(self) -> bool:
        """Whether this is one decimal digit."""
        return self.text.isascii() and self.text.isdigit()


Tokens = Sequence[Token]
END = Token("")
_text_of = attrgetter("text")


class Unreadable(InputError):
    """A formula that has no meaning here, or more than one."""

    def __init__(self, reason: str, token: Token) -> None:
        super().__init__(reason, token)
        self.reason, self.token = reason, token

    def __str__(self) -> str:
        return self.reason


def ambiguous(written: Tokens, first: str, second: str) -> Unreadable:
    """The refusal of something with two readings, each of which is given as it should be written."""
    return Unreadable(f"{spell(written)} is ambiguous: write {first} or {second}", written[0])


def unprinted(group: Token) -> Unreadable:
    """The refusal of braces that group the formula otherwise than the page shows it."""
    inner = spell(group.inner)
    return ambiguous([group], f"({inner})", f"{inner} without the braces, which TeX does not print")


def tokenize(source: str, file: str = "", at_is_letter: bool = False) -> list[Token]:
    """The tokens of the source. Blanks become gaps, an empty line is `\\par`, and a comment is one token.

    The name of a command may hold an @ after `\\makeatletter`, or from the start if `at_is_letter`, as in a package.
    """
    tokens: list[Token] = []
    position, line = 0, 1
    while True:
        for match in _TOKENS[at_is_letter].finditer(source, position):
            blanks, word, text = match.groups()
            if "\n" in blanks:
                line += blanks.count("\n")
                if blanks.count("\n") > 1:
                    tokens.append(Token("\\par", match.start(), line, file))
                elif tokens and tokens[-1].text[0] == "%":
                    blanks = ""
            start, gap = match.end() - len(word or text), BLANK if blanks else TIGHT
            if word:
                tokens += _characters(word, start, line, file, gap)
                continue
            if not text:
                return tokens
            tokens.append(Token("\\ " if text[0] == "\\" and text[1:].isspace() else text, start, line, file, gap))
            line += text == "\\\n"
            if text in _SETS_AT:
                position, at_is_letter = match.end(), _SETS_AT[text]
                break


def _characters(word: str, start: int, line: int, file: str, gap: int) -> Iterator[Token]:
    """A token for each character. They are made without a call in Python, since a thesis has a million."""
    fields = zip(word, count(start), repeat(line), repeat(file), chain((gap,), repeat(TIGHT)), repeat(()), repeat(""))
    return map(tuple.__new__, repeat(Token), fields)


_TOKENS = [
    re.compile(rf"(\s*)(?:([^\s\\%$]+)|(\\[A-Za-z{at}]+|\\.|%[^\n\r]*|\$\$|.|\Z))", re.DOTALL) for at in ("", "@")
]
_SETS_AT = {r"\makeatletter": True, r"\makeatother": False}


def commands(names: str) -> frozenset[str]:
    """The commands with these names."""
    return frozenset("\\" + name for name in names.split())


def walk(tokens: Tokens) -> Iterator[Token]:
    """Each token, then those inside it."""
    for token in tokens:
        yield token
        yield from walk(token.inner)


def spell(tokens: Tokens) -> str:
    """The tokens as LaTeX, with no needless blank."""
    if len(tokens) == 1 and not tokens[0].close:
        return tokens[0].text
    text, is_command = "", False
    for token in tokens:
        word = token.text
        if word == FAULT:
            word = "?"
        elif token.close:
            inner = (_spaced if word.startswith(_WORDED) else spell)(token.inner)
            word += "{" if token.close == "}" and word != "{" else " " * (inner[:1].isalpha() and word[-1].isalpha())
            word += inner + token.close
        text += " " + word if is_command and word[:1].isalpha() else word
        is_command = len(word) > 1 and word[-1].isalpha() and "\\" in word
    return text


def _spaced(tokens: Tokens) -> str:
    return "".join(" " * bool(token.gap) + token.text for token in tokens)


def split(tokens: Tokens, separators: Container[str]) -> list[list[Token]]:
    """The stretches between the separators."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def has(tokens: Tokens, texts: Container[str]) -> bool:
    """Whether one of the tokens, outside all brackets, is among these."""
    return any(map(texts.__contains__, map(_text_of, tokens)))


class Cursor:
    """A position in a row of tokens."""

    def __init__(self, tokens: Tokens, position: int = 0) -> None:
        self.tokens, self.position = tokens, position

    def __bool__(self) -> bool:
        return self.position < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        """The next token or a later one; past the end, an empty token placed at the last."""
        try:
            return self.tokens[self.position + ahead]
        except IndexError:
            return self.tokens[-1].said("") if self.tokens else END

    def take(self) -> Token:
        """Pass the next token."""
        if self.position >= len(self.tokens):
            return self.peek()
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *texts: str) -> Token | None:
        """Pass the next token if it is one of these."""
        if self.position < len(self.tokens) and (token := self.tokens[self.position]).text in texts:
            self.position += 1
            return token
        return None

    def argument(self) -> Tokens:
        """Pass one argument of a command: what braces hold, or else one token."""
        token = self.take()
        if not token.text:
            raise Unreadable("the formula ends where an argument is expected", token)
        return token.inner if token.text == "{" else (token,)

    def rest(self) -> Tokens:
        """Pass all that is left."""
        start, self.position = self.position, len(self.tokens)
        return self.since(start)

    def since(self, start: int) -> Tokens:
        """The tokens passed since that position."""
        return self.tokens[start : self.position]
