"""What a draft shows of its own notation: which symbols are functions, which are numbers, and which are arrays."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from theorycheck.drafts.quantities import Quantities, is_of_the_circle
from theorycheck.notation.names import Name, read_name
from theorycheck.notation.relations_and_brackets import RELATIONS
from theorycheck.notation.tokens import SPACED, Cursor, Token, Tokens, Unreadable, has, spell
from theorycheck.notation.vocabulary import Usage

_FUNCTION_LETTERS = frozenset((*"fghoFHJOPQVW", "ell", "phi", "varphi", "psi", "Phi", "Psi", "Omega", "Theta", "Gamma"))
_WITH_EULERS, _INDEXED_PI = re.compile(r"(?<![A-Za-z])e\^(?!\{?\\top)|\\exp|!"), re.compile(r"\\pi ?[_(]")
# The letters that are raised to a power far more often than they are transposed.
RATES = frozenset(("e", "gamma", "lambda", "rho", "eta", "alpha", "kappa", "delta", "epsilon", "varepsilon", "tau"))


@dataclass
class Lexicon:
    """`usage` is that of the `formula` now being read. The `ranged` symbols are numbers there."""

    quantities: Quantities
    formula: Tokens = ()
    usage: Usage = field(default_factory=Usage)
    ranged: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        everywhere = self.quantities.everywhere
        self._functions = Counter(map(_family, everywhere.functions))
        self._alone = Counter(map(_family, everywhere.alone))

    def enter(self, tokens: Tokens, ranged: Iterable[str]) -> None:
        """Go on to another formula."""
        self.formula, self.usage, self.ranged = tokens, Usage(tokens), frozenset(ranged)

    def is_iterate(self, tokens: Tokens) -> bool:
        """Whether the superscript of the symbol that starts here counts iterations."""
        name = _name(tokens)
        return name is not None and self.quantities.iterates.holds(name, str(name) in self.ranged)

    def is_constant(self, letter: str) -> bool:
        """Whether a bare `e` or `pi` is the number."""
        if letter not in self.quantities.shadowed:
            return True
        text = spell(self.formula)
        if letter == "e":
            return bool(_WITH_EULERS.search(text)) and "e" not in self.ranged
        return is_of_the_circle(self.formula) or (r"\Gamma" in text and not _INDEXED_PI.search(text))

    def applies(self, symbol: Tokens, bracket: Token) -> tuple[bool, bool]:
        """Whether the symbol is a function of what the bracket holds, and whether that is beyond reasonable doubt."""
        name = _name(symbol)
        if is_argument_list(bracket.inner):
            is_value = has(bracket.inner[-1:], "(") and not has(bracket.inner, ",")
            return not (is_value and name is not None and name.stem in RATES and str(name) in self.usage.alone), True
        if name is None:
            return bracket.text == "(" and symbol[0].text != r"\mathbf", False
        text, family = str(name), _family(str(name))
        is_function = text in self.usage.functions or family in map(_family, self.usage.functions)
        is_number = text in self.usage.alone or text in self.ranged or text in Usage(bracket.inner).alone
        if is_function != is_number:
            return is_function, True
        is_word = len(name.stem) > 1 and symbol[0].close and not spell(bracket.inner).startswith(("1+", "1-"))
        if name.stem in _FUNCTION_LETTERS or is_word:
            return True, not is_number
        if is_number or bracket.text != "(" or bracket.gap == SPACED or name.power:
            return False, not is_function
        if family in self._functions:
            return True, family not in self._alone
        return family not in self._alone, family in self._alone


def is_argument_list(tokens: Tokens) -> bool:
    """Whether nobody would put these tokens in brackets to multiply by them."""
    has_bar = sum(token.text in ("|", r"\|") for token in tokens) % 2
    if has_bar or has(tokens, RELATIONS | {",", ";", r"\mid"}) or all(token.is_digit for token in tokens):
        return True
    cursor = Cursor(tokens)
    try:
        name = read_name(cursor)
    except Unreadable:
        return False
    is_value = name is not None and cursor.peek().text == "(" and cursor.position == len(tokens) - 1
    is_value = is_value and is_argument_list(cursor.peek().inner)
    return (
        is_value
        or (name is not None and not cursor and not name.power)
        or [token.text for token in tokens] == [r"\cdot"]
    )


def _name(tokens: Tokens) -> Name | None:
    try:
        return read_name(Cursor(tokens))
    except Unreadable:
        return None


def _family(name: str) -> str:
    """The same for all the members of a sequence."""
    return re.sub(r"^([A-Za-z]+(?:_(?:hat|bar|tilde|cal))*)(_.*)?", lambda match: match[1] + "_" * bool(match[2]), name)
