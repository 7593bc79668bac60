"""HTML and MathML in which every plain string is escaped."""

from collections.abc import Iterable
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

import htpy
from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element
from markupsafe import Markup as Markup

from theorycheck.audit.scope import Scope
from theorycheck.reports.inline_math import OPERATOR, pieces, sides_in_latex
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr

_APPLIED, _THIN = "\u2061", "0.167em"
_KEPT = ("mathvariant", "stretchy", "fence", "form", "linethickness", "minsize", "maxsize", "width", "accent")
_REFUSALS: list[type[Exception]] = [found for found in vars(exceptions).values() if isinstance(found, type)]
_MALFORMED: tuple[type[Exception], ...] = (*_REFUSALS, LookupError, StopIteration, ValueError, RecursionError)


Content = str | None | Iterable["Content"]


def join(*parts: Content) -> Markup:
    """The parts, one after another."""
    return Markup(htpy.fragment[parts])


def tag(name: str, *content: Content, **attributes: str | float) -> Markup:
    """An element. `name` may carry classes, as in `span.chip.proved`, and `_` in an attribute stands for `-`."""
    name, *classes = name.split(".")
    element = getattr(htpy, name)(class_=classes, **{key: str(value) for key, value in attributes.items()})
    return Markup(element[content] if content else element)


def chip(word: str) -> Markup:
    """A status or a verdict in its colour."""
    return tag(f"span.chip.{word.replace(' ', '-')}", word)


def table(headings: Iterable[str], rows: Iterable[Iterable[Content]]) -> Markup:
    """A table that scrolls sideways on a narrow screen."""
    head = tag("tr", (tag("th", heading) for heading in headings))
    return tag("div.scroll", tag("table", head, (tag("tr", (tag("td", cell) for cell in row)) for row in rows)))


def separated(parts: Iterable[Content], between: str = ", ") -> Markup:
    """The parts with some text between them."""
    return join(between).join(map(join, parts))


def prose(text: str) -> Markup:
    """Text from a paper file, with its mathematics typeset."""
    return join((words, mathml(latex) if latex else None) for words, latex in pieces(text))


def formula(tree: Expr | Relation, scope: Scope) -> Markup:
    """A formula in the paper's own symbols. A relation may break across lines at its signs."""
    first, *links = sides_in_latex(tree if isinstance(tree, Relation) else Relation((tree,), ()), scope)
    return tag("span.formula", mathml(first), (mathml("{}" + link) for link in links), title=str(tree))


@lru_cache(maxsize=4096)
def mathml(latex: str) -> Markup:
    """The LaTeX as MathML, or as code if it is malformed."""
    # The converter breaks an operator's name into letters if it holds more than letters.
    marked = OPERATOR.sub(lambda call: r"\text{" + _APPLIED + call[1].replace("\\", "") + "}", latex)
    try:
        return _copied(convert_to_element(marked), None, None)
    except _MALFORMED:
        return tag("code", latex)


def _copied(element: Element, before: Element | None, after: Element | None) -> Markup:
    """The element with TeX's spacing. The converter passes links and styles through, so only layout is copied."""
    name, text = element.tag, _text(element)
    attributes = {key: value for key, value in element.attrib.items() if key in _KEPT}
    follows_opening = before is not None and before.tag == "mo" and _opens(before)
    if _is_operator_name(name, text):
        left = 0 if before is None or follows_opening else _THIN
        right = 0 if after is None or _opens(after) else _THIN
        return tag("mo", text.removeprefix(_APPLIED), lspace=left, rspace=right)
    if name == "mo" and (text in "/|‖" or (text in "−+" and follows_opening)):
        attributes |= {"lspace": "0", "rspace": "0", "stretchy": attributes.get("stretchy", "false")}
    if name == "mi" and "Α" <= text <= "Ω":
        attributes["mathvariant"] = "normal"
    return tag(name, text, _children(element), **attributes)


def _children(element: Element) -> list[Markup]:
    """Only in a row does a child's spacing depend on its neighbours."""
    if element.tag != "mrow":
        return [_copied(child, None, None) for child in element]
    padded = [None, *element, None]
    return list(map(_copied, element, padded, padded[2:]))


def _is_operator_name(name: str, text: str) -> bool:
    return text.startswith(_APPLIED) or (name in ("mi", "mo") and text.isalpha() and len(text) > 1)


def _text(element: Element) -> str:
    return unescape(element.text or "")


def _opens(element: Element) -> bool:
    """Whether it is an operator or an opening bracket, or a group that starts with one."""
    if element.tag == "mrow" and len(element) and element[0].get("fence"):
        return True
    return element.tag == "mo" and _text(element) not in tuple(")]}|⌋⌉!′") and element.get("form") != "postfix"
