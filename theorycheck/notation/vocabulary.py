"""What the symbols of a formula stand for, where the formula alone does not say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from theorycheck.notation.calls import defined_call
from theorycheck.notation.names import SIGN_MARKS, Name, names_in, read_name, whole_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import SPACED, Cursor, Token, Tokens, Unreadable, ambiguous, has, spell, split, walk
from theorycheck.syntax.expr import E, Expr, var

if TYPE_CHECKING:
    from theorycheck.notation.latex import Reader

BRACKETS = ("(", "[", r"\{")
_FUNCTION_LETTERS = frozenset(
    (*"fghoEFGHJPQW", "ell", "phi", "varphi", "psi", "Phi", "Psi", "Omega", "Theta", "Lambda", "Gamma")
)
_NUMBER_LETTERS = frozenset(
    (*"abcdijkmnpqtxyzCKN", "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta", "lambda", "pi")
)


class Usage:
    """How some formulas use each symbol: alone, as a number is used, or before a bracket."""

    def __init__(self, tokens: Tokens = ()) -> None:
        self.names: list[Name] = []
        self.alone: set[str] = set()
        self.functions: set[str] = set()
        self.arguments: defaultdict[str, set[str]] = defaultdict(set)
        self.add(tokens)

    def add(self, tokens: Tokens) -> None:
        """Take one more formula into account."""
        for name, after in names_in(tokens):
            self.names.append(name)
            if (bracket := _as_bracket(after)) is None:
                self.alone.add(str(name))
                continue
            self.arguments[str(name)].add(spell(bracket.inner))
            with suppress(Unreadable):
                if _is_argument_list(bracket.inner):
                    self.functions.add(str(name))

    def include(self, other: Usage) -> None:
        """Take over which symbols other formulas use alone, and which as functions."""
        self.alone |= other.alone
        self.functions |= other.functions


def bracket_at(cursor: Cursor) -> Token | None:
    """The bracket that comes next, with any braces around it removed."""
    return _as_bracket(cursor.peek())


def _as_bracket(token: Token) -> Token | None:
    while token.text == "{" and len(token.inner) == 1:
        token = token.inner[0]
    return token if token.text in BRACKETS else None


def defined_name(tokens: Tokens) -> tuple[Name, tuple[str, ...]] | None:
    """The symbol and the parameters, if the tokens could be the left side of a definition."""
    with suppress(Unreadable):
        cursor = Cursor(tokens)
        name = read_name(cursor)
        if name is None or name.power or (name.is_bare and name.stem in ("e", "pi") and not cursor):
            return None
        if not cursor:
            return name, ()
        bracket = bracket_at(cursor)
        if bracket and bracket.text == "(" and cursor.position == len(tokens) - 1:
            parameters = [whole_name(part) for part in arguments_in(bracket)]
            return (name, tuple(map(str, parameters))) if all(parameters) else None
    return None


def arguments_in(bracket: Token) -> list[list[Token]]:
    """The arguments of a function. One double bar parts two of them, as in a divergence."""
    has_one_bar = sum(token.text == r"\|" for token in bracket.inner) == 1
    return split(bracket.inner, (",", ";", *[r"\|"] * has_one_bar))


def _is_argument_list(tokens: Tokens) -> bool:
    """Whether nobody would put these tokens in brackets to multiply by them."""
    one_bar = sum(token.text in ("|", r"\|") for token in tokens) % 2
    if one_bar or has(tokens, RELATIONS | {",", ";", r"\mid"}) or all(token.is_digit for token in tokens):
        return True
    cursor = Cursor(tokens)
    name = read_name(cursor)
    return (name is not None and not cursor and not (name.power and name.stem == "e")) or spell(tokens) == r"\cdot"


class Vocabulary:
    """The meaning of symbols in formulas that come with no text around them. A draft knows more, and refuses less."""

    def __init__(self, tokens: Tokens = (), functions: Collection[str] = ()) -> None:
        self.usage = Usage(tokens)
        self.functions = functions
        # The base of a `\log` that shows none.
        self.base = E
        self.written = {token.text for token in walk(tokens)}
        self.fonts: dict[str, str] = {}
        self.spellings: dict[str, tuple[str, ...]] = {}

    def variable(self, name: Name, written: Tokens, reader: Reader) -> Expr:
        """The quantity that a symbol stands for."""
        if name.marks[-1:] and name.marks[-1] in SIGN_MARKS.values():
            raise ambiguous(written, r"\max\{x, 0\} for a positive part", "a subscript for a name")
        if spell(name.subscript) == "+" and name.stem in self.usage.alone:
            raise ambiguous(written, f"({name.stem})_+ for the positive part", "another subscript for a name")
        font = written[0].text if written[0].text in (r"\mathsf", r"\mathtt") else ""
        if len(name.stem) == 1 and self.fonts.setdefault(str(name), font) != font:
            raise Unreadable(f"{name} is written in two fonts, which may be two quantities: rename one", written[0])
        return self.named(name)

    def named(self, name: Name) -> Expr:
        """The variable for a symbol."""
        text = str(name)
        # A star may be a subscript or a superscript, and only this tells the two apart.
        while self.spellings.setdefault(text, name.marks) != name.marks:
            text += "_"
        return var(text)

    def defined(self, name: Name, arguments: Sequence[Tokens], reader: Reader) -> Expr | None:
        """The value of a function or a sequence whose formula is known. A sequence has no arguments."""
        if not arguments or str(name) not in self.functions:
            return None
        return defined_call(str(name), (reader.expression(argument, Token(name.stem)) for argument in arguments))

    def opaque(self, written: Tokens, error: Unreadable) -> Expr:
        """A real quantity whose formula cannot be read, for that reason."""
        raise error

    def is_special(self, function: str) -> bool:
        """Whether a letter before a bracket has its usual meaning, as `\\Phi` has for the normal distribution."""
        if function == "phi":
            return bool(self.written & {r"\Phi", r"\pi"})
        return function != "zeta" or "zeta" not in self.usage.alone

    def is_constant(self, name: Name) -> bool:
        """Whether a plain `e` or `\\pi` is the number."""
        return True

    def is_function(self, name: Name) -> bool:
        """Whether the symbol is known to be a function."""
        return str(name) in self.usage.functions

    def is_factor(self, name: Name, bracket: Token, after: Token) -> bool:
        """Whether a symbol multiplies the bracket after it, beyond reasonable doubt."""
        text, inner = str(name), bracket.inner
        if _is_argument_list(inner):
            return False
        if text in Usage(inner).alone:
            return True
        if self.is_function(name) or name.stem in _FUNCTION_LETTERS:
            return False
        if text in self.usage.alone or bracket.gap == SPACED:
            return True
        needs_brackets = has(inner[1:], ("+", "-", r"\wedge", r"\vee")) or after.text in ("^", "!")
        if name.stem in _NUMBER_LETTERS:
            return needs_brackets or has(inner, (r"\frac", r"\log", r"\ln"))
        return needs_brackets and len(self.usage.arguments[text]) <= 1
