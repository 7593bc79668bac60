"""HTML in which every plain string is escaped."""

from collections.abc import Iterable

import htpy
from markupsafe import Markup as Markup

from theorycheck.audit.scope import Scope
from theorycheck.reports.inline_math import in_latex, pieces
from theorycheck.reports.mathml import typeset
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr

Content = str | None | Iterable["Content"]


def join(*parts: Content) -> Markup:
    """The parts, one after another."""
    return Markup(htpy.fragment[parts])


def tag(name: str, /, *content: Content, **attributes: str | float) -> Markup:
    """An element. `name` may carry classes, as in `span.chip.proved`, and `_` in an attribute stands for `-`."""
    name, *classes = name.split(".")
    element = getattr(htpy, name)(class_=classes, **{key: str(value) for key, value in attributes.items()})
    return Markup(element[content] if content else element)


def chip(word: str) -> Markup:
    """A status or a verdict in its colour."""
    return tag(f"span.chip.{word.replace(' ', '-')}", word)


def table(headings: Iterable[str], rows: Iterable[Markup]) -> Markup:
    """A table of `row`s. On a narrow screen each is a block, whose cells the stylesheet labels with the headings."""
    names = list(headings)
    labels = "; ".join(f'--column-{number}: "{name}"' for number, name in enumerate(names, 1))
    head = tag("thead", tag("tr", (tag("th", name) for name in names)))
    return tag("div.scroll", tag("table", head, tag("tbody", rows), style=labels))


def row(name: Content, *cells: Content, **attributes: str) -> Markup:
    """A row of a table, with the cell that names it."""
    return tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in cells), **attributes)


def fold(summary: Content, *content: Content) -> Markup:
    """Content that is shown on request."""
    return tag("details", tag("summary", summary), content)


def card(summary: Content, *content: Content, is_open: bool = False, kind: str = "", **attributes: str) -> Markup:
    """A box that shows only its summary until it is opened. `kind` is a further class."""
    attributes |= {"open": ""} if is_open else {}
    return tag(f"details.card.{kind}".rstrip("."), tag("summary", summary), content, **attributes)


def facts(pairs: Iterable[tuple[Content, Content]]) -> Markup | None:
    """Each value beside its name, but for those that are empty."""
    shown = [(tag("dt", name), tag("dd", text)) for name, value in pairs if (text := join(value))]
    return tag("dl", shown) if shown else None


def separated(parts: Iterable[Content], between: str = ", ") -> Markup:
    """The parts with some text between them."""
    return join(between).join(map(join, parts))


def prose(text: str) -> Markup:
    """Text from a paper file, with its mathematics typeset."""
    return join((words, mathml(latex) if latex else None) for words, latex in pieces(text))


def formula(tree: Expr | Relation, scope: Scope) -> Markup:
    """A formula in the paper's own symbols. A relation has its plain notation as a title, which a search finds."""
    relation = tree if isinstance(tree, Relation) else Relation((tree,), ())
    shown = mathml(in_latex(relation, scope))
    return tag("span", shown, title=str(scope.abridged(relation))) if relation.symbols or relation.indicated else shown


def mathml(latex: str) -> Markup:
    """The LaTeX as MathML, or as code if it is malformed."""
    return typeset(latex) or tag("code", latex)
