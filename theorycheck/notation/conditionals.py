"""The tests by which macros choose between two texts. Each passes what it compares. None means undecided."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from theorycheck.notation.parameters import NO_VALUE, TRUE
from theorycheck.notation.tokens import Token, Tokens, commands, spell

if TYPE_CHECKING:
    from theorycheck.notation.macros import Expander

    Test = Callable[[Expander], bool | None]

SWITCHES = {r"\iftrue": True, r"\iffalse": False}
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NUMBERS = re.compile(r"([0-9]{1,9})([<=>])([0-9]{1,9})")
_UNDEFINED = commands("undefined @undefined")
_MAX_DIGITS = 9


def _same_meaning(source: Expander) -> bool | None:
    first, second = (source.original(source.take().text) for _ in range(2))
    macros = [source.macros.get(name) for name in (first, second)]
    if first == second:
        return True
    if any(
        macro and (macro.doubt or (macro.body and not macro.body[0].file and source.peek().file)) for macro in macros
    ):
        return None
    if macros[0] and macros[1]:
        return macros[0].is_like(macros[1])
    # A command that is not known here may be undefined, unless a formula uses it.
    unknown = [name for name in (first, second) if name[:1] == "\\" and not source.scopes.is_defined(name)]
    if source.scopes.in_formula and _UNDEFINED.isdisjoint(unknown):
        return False
    return False if not unknown or (len(unknown) == 1 and unknown[0] in _UNDEFINED | {r"\relax", "\\\\"}) else None


def _same_character(source: Expander) -> bool | None:
    if not source.scopes.in_formula:
        return None
    first, second = (_character(source) for _ in range(2))
    return first == second or first[:1] == second[:1] == "\\"


def _character(source: Expander) -> str:
    while source.accept(r"\detokenize"):
        source.push([source.peek().said("?")] if source.argument() else [])
    return source.take_expanded().text


def _ordered(source: Expander) -> bool | None:
    left = _digits(source)
    if not left or source.peek().text not in _ORDERS:
        return None
    return _compares(left + source.take().text + _digits(source))


def _digits(source: Expander) -> str:
    """Pass a number that is written out, or that a macro stands for."""
    macro = source.macros.get(source.peek().text)
    if macro and not macro.parameters and spell(macro.body).isdigit():
        source.take()
        return spell(macro.body)
    text = ""
    while source.peek().is_digit and not (text and source.peek().gap) and len(text) < _MAX_DIGITS:
        text += source.take().text
    return text


def _compares(text: str) -> bool | None:
    match = _NUMBERS.fullmatch(text)
    return _ORDERS[match[2]](int(match[1]), int(match[3])) if match else None


# These choose up to an `\else` and a `\fi`.
PRIMITIVES: dict[str, Test] = {
    r"\iftrue": lambda _: True,
    r"\iffalse": lambda _: False,
    r"\ifx": _same_meaning,
    r"\if": _same_character,
    r"\ifnum": _ordered,
    r"\ifmmode": lambda source: source.scopes.in_formula,
    r"\ifdefined": lambda source: _is_macro(source, source.take().text),
}


def _is_macro(source: Expander, name: str) -> bool | None:
    macro = source.macros.get(name)
    return True if macro and macro.body and macro.body[0].file and source.scopes.is_defined(name) else None


def _is_empty(source: Expander) -> bool:
    return not _text(source.argument())


def _text(tokens: Tokens) -> str:
    return spell([token for token in tokens if token.text[:1] != "%"])


def _are_equal(source: Expander) -> bool | None:
    first, second = (_text(source.expanded(source.argument())) for _ in range(2))
    # A command that is not known here may stand for the other text, though hardly for none in a formula.
    is_plain = "\\" not in first + second or (source.scopes.in_formula and not (first and second))
    return first == second if is_plain or first == second else None


def _switch(prefix: str) -> Test:
    return lambda source: SWITCHES.get(source.original(rf"\if{prefix}{spell(source.argument())}"))


def _comes_next(source: Expander) -> bool:
    wanted, first, second = spell(source.argument()), source.argument(), source.argument()
    is_next = source.peek().text == ("{" if wanted == r"\bgroup" else wanted)
    source.push([*_braced(first), *_braced(second)])
    return is_next


def _is_starred(source: Expander) -> bool:
    first, second = source.argument(), source.argument()
    is_starred = source.accept("*")
    source.push([*_braced(first), *_braced(second)])
    return is_starred


def _braced(tokens: Tokens) -> list[Token]:
    return [Token("{"), *tokens, Token("}")]


_CONDITIONS: dict[str, Test] = {r"\equal": _are_equal, r"\isempty": _is_empty, r"\boolean": _switch("")}


def _holds(source: Expander) -> bool | None:
    """The condition of an `\\ifthenelse`, if it is one test or the opposite of one."""
    condition = source.argument()
    with source.reading(condition):
        is_denied = source.accept(r"\not") or source.accept(r"\NOT")
        if test := _CONDITIONS.get(source.peek().text):
            source.take()
        holds = (test or _ordered)(source)
        return None if holds is None or source.peek().text else holds != is_denied


_OF_XPARSE: dict[str, Test] = {
    "NoValue": lambda source: spell(source.argument()) == NO_VALUE,
    "Value": lambda source: spell(source.argument()) != NO_VALUE,
    "Boolean": lambda source: spell(source.argument()) == TRUE,
    "Blank": _is_empty,
}
# These choose among the arguments after them. Each has its test, and the outcome for which each argument is read.
CHOICES: dict[str, tuple[Test, tuple[bool, ...]]] = {
    r"\ifthenelse": (_holds, (True, False)),
    **dict.fromkeys(commands("ifstrempty ifblank ifempty @ifempty @ifmtarg"), (_is_empty, (True, False))),
    **dict.fromkeys(commands("@ifnotempty @ifnotmtarg"), (_is_empty, (False,))),
    r"\notblank": (_is_empty, (False, True)),
    **dict.fromkeys(commands("ifstrequal IfStrEq"), (_are_equal, (True, False))),
    r"\ifbool": (_switch(""), (True, False)),
    r"\iftoggle": (_switch("toggle:"), (True, False)),
    r"\nottoggle": (_switch("toggle:"), (False, True)),
    r"\@ifstar": (_is_starred, (True, False)),
    **dict.fromkeys(commands("@ifnextchar new@ifnextchar kernel@ifnextchar"), (_comes_next, (True, False))),
    **{
        rf"\If{name}{ending}": (test, tuple(letter == "T" for letter in ending))
        for name, test in _OF_XPARSE.items()
        for ending in ("T", "F", "TF")
    },
}
