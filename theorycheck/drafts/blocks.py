"""A statement, a proof or the text between them, with the cases and items that are open in it.

Each open part is a frame that holds the scope to go back to. So nothing that is assumed, chosen or displaced inside
a part is felt after it, but as a guess.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import count, takewhile

from theorycheck.drafts.premise_scope import Origin, Premise, PremiseScope
from theorycheck.drafts.roles import Mention


class Extent(Enum):
    """How long a premise lasts."""

    SENTENCE = auto()
    # A value that is tried or chosen for a variable: to the end of the paragraph, or the next turn of the argument.
    PARAGRAPH = auto()
    # "Suppose": to the next turn of the argument.
    SUPPOSITION = auto()
    CASE = auto()
    ITEM = auto()
    # "Let": to the end of the case or item in which it stands, or else of the block.
    REST = auto()


# These end only their own premises. A case or an item ends all that was said in it.
_PASSING = (Extent.PARAGRAPH, Extent.SUPPOSITION)


@dataclass
class _Frame:
    extent: Extent
    outer: PremiseScope
    # The sentence that opened it, and the depth of the list that it stands in.
    sentence: int
    depth: int


@dataclass
class Branch:
    """What the last "if" supposed, and what was chosen under it. While it `is_open`, "then" and "hence" go on in it."""

    supposed: list[Premise] = field(default_factory=list)
    chosen: list[Premise] = field(default_factory=list)
    is_open: bool = False
    # Whether it is a special value or the last of some alternatives, so that "hence" may go beyond it.
    is_last: bool = False
    sentence: int = 0


@dataclass
class Block:
    """A block as far as it has been read. `statement` is the id of the statement that it states or proves."""

    scope: PremiseScope
    origin: Origin
    statement: str = ""
    where: str = ""
    # A figure, a table or a footnote: nothing in it is checked.
    is_aside: bool = False
    is_standing: bool = False
    # In an assumption or a definition nothing is claimed.
    assumes_all: bool = False
    number: int = field(default_factory=count().__next__)
    # The sentence now being read, and the depth of the list that it stands in.
    sentence: int = 0
    depth: int = 0
    # The words that led into the present list.
    list_lead: str = ""
    # The display that the sentence before ended with.
    last_display: Mention | None = None
    is_random: bool = False
    is_indirect: bool = False
    branch: Branch = field(default_factory=Branch)
    # The conditions of each conclusion of a statement so far.
    conclusions: list[list[Premise]] = field(default_factory=list)
    # The symbols of which a statement says one thing for one conclusion, and another for the next.
    by_cases: set[str] = field(default_factory=set)
    frames: list[_Frame] = field(default_factory=list)

    @property
    def outermost(self) -> PremiseScope:
        """The scope outside all open parts."""
        return self.frames[0].outer if self.frames else self.scope

    @property
    def is_in_part(self) -> bool:
        """Whether a case or an item is open."""
        return any(frame.extent not in _PASSING for frame in self.frames)

    @property
    def opens_case(self) -> bool:
        """Whether the sentence now being read has opened a case."""
        return any(frame.extent is Extent.CASE and frame.sentence == self.sentence for frame in self.frames)

    def open(self, extent: Extent) -> None:
        """Start a part."""
        self.frames.append(_Frame(extent, self.scope.copy(), self.sentence, self.depth))

    def assume(self, premise: Premise, extent: Extent) -> None:
        """Take a premise in for so long."""
        is_open = bool(self.frames) and self.frames[-1].extent is extent
        if extent is not Extent.REST and not is_open:
            self.open(extent)
        if self.is_in_part:
            premise = replace(premise, origin=Origin.CASE)
        self.scope.add(premise)
        if extent is Extent.REST:
            for frame in takewhile(lambda frame: frame.extent in _PASSING, reversed(self.frames)):
                frame.outer.add(premise)

    def assume_throughout(self, premises: list[Premise]) -> None:
        """Take premises in to the end of the block, and let them displace nothing."""
        for scope in (self.scope, *(frame.outer for frame in self.frames)):
            scope.firm += [premise for premise in premises if premise not in scope.firm]

    def close(self, extents: Container[Extent], is_certain: bool = False) -> list[Premise]:
        """End the parts of these kinds in the present item, and give the premises that opened the outermost.

        What was assumed in them fades, since the words may have misled. If the end of a case `is_certain`, its own
        conditions are gone.
        """
        inside = takewhile(lambda frame: frame.extent is not Extent.ITEM, reversed(self.frames))
        ending = [frame for frame in inside if frame.extent in extents]
        return self._leave(ending[-1], is_certain) if ending else []

    def close_items(self, depth: int) -> None:
        """End all that was opened at this depth of lists, or deeper."""
        items = [frame for frame in self.frames if frame.extent is Extent.ITEM and frame.depth >= depth]
        if items:
            self._leave(items[0], is_certain=True)

    def close_all(self) -> None:
        """End every open part."""
        if self.frames:
            self._leave(self.frames[0], is_certain=False)

    def _leave(self, frame: _Frame, is_certain: bool) -> list[Premise]:
        outer = frame.outer
        known = {*outer.firm, *outer.faded}
        own = [p for p in (*self.scope.faded, *self.scope.firm) if p not in known]
        opening = [premise for premise in own if premise.sentence == frame.sentence]
        is_over = is_certain and frame.extent not in _PASSING
        narrowing = {
            p.says for p in own if outer.has_range(p.subject) or (p in opening and frame.extent is Extent.CASE)
        }
        outer.faded += [premise for premise in own if not (is_over and premise.says in narrowing)]
        if frame.extent in _PASSING:
            outer.lapsed = self.scope.lapsed
        else:
            self.branch = Branch()
        self.scope, self.frames = outer, list(takewhile(lambda other: other is not frame, self.frames))
        return opening

    def for_proof(self, namings: Container[Premise]) -> PremiseScope:
        """The scope in which this statement is proved: its hypotheses, and what all its conclusions suppose.

        The `namings` are worded as conclusions, but only give a formula a name.
        """
        self.close_all()
        scope = self.scope.copy()
        claimed = (premise for premise in scope.firm if premise.is_claimed and premise.origin is Origin.STATEMENT)
        scope.fade([premise for premise in claimed if premise not in namings])
        scope.fade(
            [p for p in scope.firm if p.relation and p.origin is Origin.STATEMENT and p.subject in self.by_cases]
        )
        scope.faded += [premise for premise in scope.lapsed if premise.origin is Origin.STATEMENT]
        scope.lapsed = [premise for premise in scope.lapsed if premise.origin is not Origin.STATEMENT]
        for premise in self.conclusions[0] if self.conclusions else ():
            if not premise.is_claimed and all(
                premise.says in [other.says for other in others] for others in self.conclusions
            ):
                scope.add(replace(premise, origin=Origin.STATEMENT))
        return scope
