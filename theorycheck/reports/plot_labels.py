"""Names, numbers and a user's words, as they stand in a plot. What matplotlib cannot typeset stays text."""

import re
from collections.abc import Mapping
from functools import cache

from mpmath import mpf

from theorycheck.errors import InputError
from theorycheck.notation.alphabet import GREEK
from theorycheck.notation.reading import is_latex
from theorycheck.notation.typeset import name_to_latex, to_latex
from theorycheck.reports.tightness_text import short
from theorycheck.syntax.structured import StructuredParser

_LONGEST_FORMULA = 60
# Math between dollars, a Greek letter by name or a letter with a subscript, or a short root.
_MATH = re.compile(rf"\$([^$]+)\$|\b((?:{'|'.join(GREEK)})(?:_\w+)?|[A-Za-z]_\w+)\b|\bsqrt\((\w\w?(?:/\w)?)\)")
_WORDS = re.compile(r"([A-Za-z]{2,}(?:[_ ][A-Za-z]+)+|[A-Za-z]{3,}$)(\([^()]*\))?")
_RESPELT = {r"\lvert": "|", r"\rvert": "|", r"\le ": r"\leq ", r"\ge ": r"\geq ", r"\Pr": r"\mathbb{P}"}


def math(latex: str, otherwise: str) -> str:
    """The formula between dollars if it can be set, and otherwise the other text."""
    for old, new in _RESPELT.items():
        latex = latex.replace(old, new)
    return f"${latex}$" if _can_set(latex) else otherwise.replace("$", r"\$")


@cache
def _can_set(latex: str) -> bool:
    from matplotlib.mathtext import MathTextParser

    try:
        return bool(latex) and "$" not in latex and bool(MathTextParser("path").parse(f"${latex}$"))
    except (ValueError, RecursionError):
        return False


def variable(name: str, latex: Mapping[str, str]) -> str:
    """A variable, as its paper prints it. A column's name in words stays in words."""
    if name not in latex and name.partition("_")[0] not in GREEK and _WORDS.fullmatch(name):
        return name.replace("_", " ")
    return math(latex.get(name) or name_to_latex(name), name)


def number(value: mpf | float | None, digits: int = 3) -> str:
    """A number at any size, with a power of 10 in place of an `e`."""
    figures, _, power = short(value, digits).partition("e")
    if not power:
        return figures.replace("-", "\N{MINUS SIGN}")
    return f"$10^{{{power}}}$" if figures == "1" else rf"${figures}{{\times}}10^{{{power}}}$"


def setting(values: Mapping[str, float], latex: Mapping[str, str]) -> str:
    """The values of some variables."""
    return ", ".join(f"{variable(name, latex)} = {number(value, 4)}" for name, value in values.items())


def words(text: str) -> str:
    """A title or the name of a step, with its math, Greek letters, subscripts and roots typeset."""

    def typeset(found: re.Match[str]) -> str:
        return math(found[1] or (name_to_latex(found[2]) if found[2] else rf"\sqrt{{{found[3]}}}"), found[0])

    pieces, end = [], 0
    for found in _MATH.finditer(text):
        pieces += [text[end : found.start()].replace("$", r"\$"), typeset(found)]
        end = found.end()
    return "".join(pieces) + text[end:].replace("$", r"\$")


def quantity(text: str, latex: Mapping[str, str]) -> str:
    """What a truth is called: a measurement or a column in words, or a formula if it reads well along an axis."""
    formula = text.strip("$") if is_latex(text) else _latex_of(text, latex)
    if (named := _WORDS.fullmatch(text)) and not (named[2] and formula):
        name = named[1].removeprefix("simulated_")
        return "probability" if name in ("radius_above", "radius_below") else words(name.replace("_", " "))
    is_plain = len(text) <= _LONGEST_FORMULA and not any(mark in formula for mark in (r"\_", r"\frac", r"\int"))
    return math(formula, "value") if is_plain else "value"


def _latex_of(text: str, latex: Mapping[str, str]) -> str:
    try:
        return to_latex(StructuredParser(text).tree(), latex)
    except InputError:
        return ""
