"""The anchors of one article, and links that lead only to what is on the page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from theorycheck.audit.paper import Erratum
from theorycheck.audit.steps import Step
from theorycheck.places import Place
from theorycheck.reports.inline_math import pieces
from theorycheck.reports.markup import Content, Markup, join, mathml, prose, tag

_NUMBERED = re.compile(r"[^,$]* \(?[A-Z]?[\d.]*\d\)?")
# "Smith (2003), Theorem 1", "their Theorem 1" and "Theorem 1 of Smith" are in other works.
_NOT_AFTER_WORK = r"(?<!\d{4}\), )(?<!\d{4}, )(?<!\], )(?<!'s )(?<![Tt]heir )"
_NOT_BEFORE_WORK = r"(?!\s+(?:of|in|from)\s+[A-Z\[])"


def is_numbered(title: str) -> bool:
    """Whether the title is one such as `Theorem 3, upper bound` or `Display (12)`."""
    return bool(_NUMBERED.match(title))


@dataclass(frozen=True)
class Links:
    """The page shows the statements in `titles`, these `steps`, `errata` and `constants`, and a draft's `lines`.

    The `prefix` keeps the anchors of several papers apart.
    """

    prefix: str = ""
    titles: Mapping[str, str] = field(default_factory=dict)
    steps: frozenset[str] = frozenset()
    errata: frozenset[str] = frozenset()
    constants: frozenset[str] = frozenset()
    lines: Mapping[Place, str] = field(default_factory=dict)

    def anchor(self, name: str, kind: str = "") -> str:
        """The anchor of a statement or a step, or of a thing of some other kind."""
        return self.prefix + (f"{kind}:" if kind else "") + "".join(name.split())

    def href(self, name: str, kind: str = "") -> str:
        """The address of that anchor."""
        return "#" + quote(self.anchor(name, kind), safe=":/=,@", errors="replace")

    def to(self, name: str, kind: str, *content: Content) -> Markup:
        """A link to that anchor."""
        return tag("a", content, href=self.href(name, kind))

    def section(self, heading: str) -> str:
        """The anchor of the section."""
        return self.anchor(heading.lower(), "section")

    def to_section(self, heading: str, text: str) -> Markup:
        """A link to the section."""
        return self.to(heading.lower(), "section", text)

    def to_statement(self, name: str) -> Markup:
        """Its title, as a link to its card."""
        return self.to(name, "", prose(self.titles[name]))

    def to_step(self, step: Step, *content: Content) -> Markup:
        """The content, as a link to the step if that has a row."""
        return self.to(step.id, "", content) if step.id in self.steps else join(content)

    def to_erratum(self, erratum: Erratum) -> Markup:
        """Its title, as a link if it has a card."""
        title = prose(erratum.title or erratum.id)
        return self.to(erratum.id, "erratum", title) if erratum.id in self.errata else title

    def to_constant(self, name: str, *content: Content) -> Markup:
        """The content, as a link to the constant if that has a row."""
        return self.to(name, "constant", content) if name in self.constants else join(content)

    def to_line(self, place: Place, *content: Content) -> Markup:
        """The content, as a link to that line of a draft if it is shown."""
        return self.to(self.lines[place], "line", content) if place in self.lines else join(content)

    def prose(self, text: str) -> Markup:
        """Text from a paper file, in which each statement that it names by its number is a link."""
        return join((self._linked(words), mathml(latex) if latex else None) for words, latex in pieces(text))

    def _linked(self, words: str) -> Iterator[Content]:
        for index, part in enumerate(self._mention.split(words)):
            yield self.to(self._by_name[_spaced(part)], "", part) if index % 2 else part

    def owner(self, where: str) -> str | None:
        """The statement at whose title this name of a place starts. The title need have no number."""
        found = self._opening.match(where)
        return self._by_title[_spaced(found[0])] if found else None

    def place(self, where: str) -> Markup:
        """The name of a place, in which the title of its `owner` is a link."""
        found = self._opening.match(where)
        if found is None:
            return self.prose(where)
        return join(self.to(self._by_title[_spaced(found[0])], "", prose(found[0])), prose(where[found.end() :]))

    @cached_property
    def _by_title(self) -> dict[str, str]:
        return {_spaced(title): name for name, title in self.titles.items() if title.strip()} | self._by_name

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{_any_of(self._by_title)})(?!\w|\.\d)")

    @cached_property
    def _by_name(self) -> dict[str, str]:
        """`Theorem 3` is the statement of that title, or else the first whose title goes on after a comma."""
        numbered = [(name, _spaced(title)) for name, title in self.titles.items() if is_numbered(title)]
        stems = {title.partition(",")[0]: name for name, title in reversed(numbered)}
        return stems | {title: name for name, title in reversed(numbered)}

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w){_NOT_AFTER_WORK}({_any_of(self._by_name)})(?!\w|\.\d){_NOT_BEFORE_WORK}")


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _any_of(titles: Iterable[str]) -> str:
    """A pattern for the longest of them, which a line break may interrupt."""
    patterns = (r"\s+".join(map(re.escape, title.split())) for title in sorted(titles, key=len, reverse=True))
    return "|".join(patterns) or "(?!)"
