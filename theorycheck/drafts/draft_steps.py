"""One comparison of a draft as a claim: its hypotheses, and the reasons to doubt a counterexample to it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from theorycheck.drafts.hypotheses import Hypothesis, reach
from theorycheck.drafts.premise_scope import Origin, Premise
from theorycheck.drafts.quantities import Quantity
from theorycheck.drafts.requirements import Requirement
from theorycheck.drafts.restating import Source
from theorycheck.places import Place
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.traversal import subtrees


@dataclass(frozen=True)
class Setting:
    """A comparison with its definitions expanded, and all that the text around it says of its variables.

    `hypotheses` are stated. `guesses` may have been meant. `unranged` variables have no stated range, and of `vague`
    ones the text says something, at that place, that could not be read. Its definitions apply only if each of
    `requirements` holds, which the claim beside it would show.
    """

    relation: Relation
    as_written: Relation
    definitions: tuple[Premise, ...]
    hypotheses: tuple[Hypothesis, ...]
    guesses: tuple[Hypothesis, ...]
    opaque: tuple[Quantity, ...]
    unranged: tuple[str, ...]
    vague: Mapping[str, Place]
    is_one_statement: bool
    requirements: Mapping[Requirement, Claim | None]

    @property
    def direct(self) -> tuple[Hypothesis, ...]:
        """The hypotheses that bring in no further variable."""
        return tuple(hypothesis for hypothesis in self.hypotheses if hypothesis.names <= self.relation.free)

    def loose(self, side: int) -> set[str]:
        """The variables of one side that neither the other side nor a hypothesis ties to it."""
        return set(self.relation.sides[side].free) - reach(self.relation.sides[1 - side].free, self.hypotheses)

    @property
    def is_unlinked(self) -> bool:
        """Whether it compares quantities that no algebra connects, as a condition or a fact about them does."""
        loose = [self.loose(0), self.loose(1)]
        for side, other, names in zip(self.relation.sides, self.relation.sides[::-1], loose, strict=True):
            is_simple = all(part.op in ("var", "num", "mul", "div", "add", "neg", "abs") for part in subtrees(side))
            is_coupled = any(len(reach((name,), self.hypotheses) & side.free) > 1 for name in side.free)
            is_once = all(len(re.findall(rf"\b{name}\b", str(side))) == 1 for name in side.free)
            is_alone = side.op == "var" and (bool(other.free) or reach(names, self.hypotheses) == names)
            if names and (
                is_alone or (is_simple and is_once and side.op != "var" and not other.free and not is_coupled)
            ):
                return not self.definitions or bool(self.unranged or self.opaque)
        left, right = self.relation.sides
        return all(loose) and (left.free.isdisjoint(right.free) or any("_" in name for name in loose[0] | loose[1]))


class Caveat(Enum):
    """Why the words around a step make its failure mean little."""

    NONE = auto()
    EXCEPTED = auto()
    NARROWED = auto()
    INDIRECT = auto()
    RANDOM = auto()


@dataclass(frozen=True)
class DraftStep:
    """One relation sign that the text puts forward. Without a `setting` it is skipped, for `reason`."""

    place: Place
    written: str
    statement: str
    where: str
    setting: Setting | None = None
    reason: str = ""
    caveat: Caveat = Caveat.NONE
    is_asserted: bool = True
    is_shown: bool = False
    # Whether it is a hypothesis or a definition, or says one again.
    is_given: bool = False
    # Whether a comment says to skip it.
    is_set_aside: bool = False
    # Whether it stands in running text, in a statement or in a proof.
    origin: Origin = Origin.TEXT
    # Whether the text gives it as the reason for another step.
    is_reason: bool = False
    # The position of its formula in the ledger, and that of its sign in the formula.
    chain: int = 0
    link: int = 0
    # The position of its sign in the text of its file.
    offset: int = 0
    sentence: int = 0
    block: int = 0
    # The comparison of the ends of its chain, if that has more than one link.
    ends: Setting | None = field(default=None, repr=False)
    source: Source | None = field(default=None, repr=False, compare=False)

    @property
    def is_conclusion(self) -> bool:
        """Whether it is a claim of a statement itself."""
        return self.origin is Origin.STATEMENT
