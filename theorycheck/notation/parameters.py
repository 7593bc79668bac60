"""The parameters of a macro, from each way to declare them."""

from typing import NamedTuple

from theorycheck.notation.tokens import Cursor, Token, Tokens

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"
_MAX_PARAMETERS = 9


class Parameter(NamedTuple):
    """An argument is what stands between `opener` and `closer`. With no closer, it is one group or token.

    One with a `default` may be left out. A flag is only its opener, such as a star.
    """

    opener: str = ""
    closer: str = ""
    default: tuple[str, ...] | None = None
    is_flag: bool = False


MANDATORY = Parameter()
STAR = Parameter("*", is_flag=True)


def optional(default: Tokens = ()) -> Parameter:
    """An argument in square brackets."""
    return Parameter("[", "]", _texts(default))


def of_primitive(text: Tokens) -> tuple[Parameter, ...] | None:
    """The parameters of a `\\def`, if at most one token stands before, between and after them."""
    cursor, found = Cursor(text), list[Parameter]()
    opener = "" if cursor.peek().text == "#" else cursor.take().text
    while cursor.accept("#") and cursor.accept(str(len(found) + 1)):
        found.append(Parameter(opener, "" if cursor.peek().text == "#" else cursor.take().text))
        opener = ""
    return None if cursor or opener or (text and text[-1].text == "#") else tuple(found)


def of_document_command(letters: Tokens) -> tuple[Parameter, ...] | None:
    """The parameters that xparse's letters declare, if all are of the usual kinds."""
    cursor, found = Cursor(letters), list[Parameter]()
    while cursor and len(found) <= _MAX_PARAMETERS:
        letter = cursor.take().text
        if letter == "m":
            found.append(MANDATORY)
        elif letter in ("s", "t"):
            found.append(STAR if letter == "s" else Parameter(cursor.take().text, is_flag=True))
        elif letter in ("o", "O", "g", "G", "d", "D", "r", "R"):
            opener, closer = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower()) or (
                cursor.take().text,
                cursor.take().text,
            )
            found.append(Parameter(opener, closer, _group(cursor) if letter.isupper() else (NO_VALUE,)))
        elif letter == "e":
            found += [Parameter(mark, "", (NO_VALUE,)) for mark in _group(cursor)]
        elif letter not in ("+", "!"):
            return None
    return None if cursor else tuple(found)


def _group(cursor: Cursor) -> tuple[str, ...]:
    start, depth = cursor.position, 0
    while (text := cursor.take().text) and (depth := depth + (text == "{") - (text == "}")):
        pass
    passed = cursor.since(start)
    return _texts(passed[1:-1] if len(passed) > 1 else passed)


def _texts(tokens: Tokens) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if token.text[:1] != "%")


def without_braces(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    """A delimited argument without the braces that hold all of it, which TeX takes away."""
    cursor = Cursor(tokens)
    _group(cursor)
    return tokens[1:-1] if len(tokens) > 1 and not cursor else tokens
