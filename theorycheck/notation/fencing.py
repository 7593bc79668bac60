"""How tightly a piece of LaTeX holds together, and the brackets that go around it."""

from enum import IntEnum

_TALL = (r"\frac", r"\sum", r"\prod", r"\int", r"\binom")


class Level(IntEnum):
    """From the loosest to the tightest. A piece needs brackets where a tighter one is wanted."""

    PHRASE, CONNECTIVE, LINK, SUM, NEGATION, PRODUCT, FRACTION, POWER, ATOM = range(9)


def fenced(text: str, left: str = "(", right: str = ")") -> str:
    """The text in brackets, which grow with it if it is tall."""
    return rf"\left{left}{text}\right{right}" if any(tall in text for tall in _TALL) else left + text + right
