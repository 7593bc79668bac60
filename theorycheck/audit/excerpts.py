"""How a step stands in the LaTeX source from which it was read. A step of a paper file has none of this."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from theorycheck.places import Place
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Relation

if TYPE_CHECKING:
    from theorycheck.constants.repairs import Repair


class Sourced(NamedTuple):
    """A hypothesis or a definition, with the place where the text gives it or else the reason why it holds."""

    fact: Relation | str
    place: Place | None = None
    why: str = ""


@dataclass(frozen=True)
class Excerpt:
    """`written` is the step's comparison before its `definitions` are expanded.

    A step with a `question` fails as it was read, but perhaps only for want of something that the author assumed;
    `holds_if` is then proved to be enough, unless it is empty. `ends` is the comparison of the ends of its chain.
    """

    id: str
    where: str
    latex: str
    written: Relation | None = None
    definitions: tuple[Sourced, ...] = ()
    hypotheses: tuple[Sourced, ...] = ()
    question: str = ""
    holds_if: tuple[Sourced, ...] = ()
    ends: tuple[Relation, Result] | None = None
    repairs: tuple[Repair, ...] = ()
