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


class Edit(NamedTuple):
    """A small change to the source, in the author's own LaTeX. `old` stands on the line of `place`."""

    old: str
    new: str
    place: Place


class Suspicion(NamedTuple):
    """Why a step that is not refuted is likely to be a slip. One with a larger `weight` is likelier."""

    signs: tuple[str, ...]
    weight: int


@dataclass(frozen=True)
class Excerpt:
    """`written` is the step's comparison before its `definitions` are expanded.

    A step with a `question` fails as it was read, but perhaps only for want of something that the author assumed;
    `holds_if` is then proved to be enough, unless it is empty. `ends` is the comparison of the ends of its chain.

    Its proof may have `assumed` customary ranges, which are not among the `hypotheses`, and may rest on `parts`, which
    are further claims that the kernel proved. With the `edit` it is proved, and so it is with the `missing` fact.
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
    assumed: tuple[Sourced, ...] = ()
    parts: tuple[Result, ...] = ()
    suspicion: Suspicion | None = None
    edit: Edit | None = None
    missing: str = ""
