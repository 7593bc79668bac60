"""Text from paper files, in which `$...$` is mathematics. Only mathematics that can do nothing else is typeset."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from theorycheck.audit.scope import Scope
from theorycheck.notation.typeset import name_to_latex, to_latex
from theorycheck.reports.wellformed import is_harmless
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ZERO

OPERATOR = re.compile(r"\\operatorname\{([\w\\]+)\}")

_MATHEMATICS = re.compile(r"(?<!\\)\$((?:[^$\\]|\\.)+)\$", re.DOTALL)
# A quotation mark opens at the start of a word. A single one must also close, or it is an apostrophe.
_DOUBLE_OPENING = re.compile(r'(?<![^\s(\[])"(?=\S)')
_SINGLE_OPENING = re.compile(r"(?<![^\s(\[])'(?=\S.*')", re.DOTALL)


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The text as pairs of words and the mathematics after them. Mathematics that is not harmless stays words."""
    start = 0
    for found in _MATHEMATICS.finditer(text):
        if is_harmless(found[1]):
            yield text[start : found.start()].replace(r"\$", "$"), " ".join(found[1].split())
            start = found.end()
    yield text[start:].replace(r"\$", "$"), ""


def harmless_names(names: Mapping[str, str]) -> dict[str, str]:
    """Those of the symbols' LaTeX spellings that can be typeset."""
    return {name: latex.strip("$") for name, latex in names.items() if is_harmless(latex.strip("$"))}


def sides_in_latex(relation: Relation, scope: Scope) -> list[str]:
    """The first side of the relation, then each further one after its sign, in the paper's symbols and definitions."""
    names, shown = _names(scope), scope.abridged(relation)
    links = (Relation((ZERO, right), (symbol,)) for _, symbol, right in shown.links())
    if relation.indicated is not None:
        parts = [to_latex(shown.indicated or shown, names)]
    else:
        parts = [to_latex(shown.sides[0], names), *(to_latex(link, names).removeprefix("0 ") for link in links)]

    def head(call: re.Match[str]) -> str:
        name = call[1].replace(r"\_", "_")
        return (names.get(name) or name_to_latex(name)) if name in scope.definitions else call[0]

    return [OPERATOR.sub(head, side) for side in parts]


def in_latex(relation: Relation, scope: Scope) -> str:
    """The whole relation, in the paper's symbols and definitions."""
    return " ".join(sides_in_latex(relation, scope))


@lru_cache(maxsize=64)
def _names(scope: Scope) -> dict[str, str]:
    return harmless_names(scope.latex_names())


def prose_to_latex(text: str) -> str:
    """The text as one paragraph of LaTeX, with its words escaped."""
    from pylatexenc.latexencode import unicode_to_latex

    def escaped(words: str) -> str:
        latex = unicode_to_latex(re.sub(r"\s+", " ", words), unknown_char_policy="unihex", unknown_char_warning=False)
        return str(latex)

    parts = list(pieces(text))
    # Whether a quotation mark opens depends on its neighbours, so a stand-in keeps each formula's place.
    quoted = _curled("\0".join(words.replace("\0", "") for words, _ in parts)).split("\0")
    return "".join(
        escaped(words) + (f"${latex}$" if latex else "") for words, (_, latex) in zip(quoted, parts, strict=True)
    )


def _curled(words: str) -> str:
    """The words with opening and closing quotation marks for straight ones, which LaTeX would all set as closing."""
    opened = _SINGLE_OPENING.sub("\u2018", _DOUBLE_OPENING.sub("\u201c", words))
    return opened.replace('"', "\u201d")
