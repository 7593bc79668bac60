"""A comparison of terms with all that it may use."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from theorycheck.drafts.derivations.kinds import Hints
from theorycheck.drafts.derivations.terms import Term


@dataclass(frozen=True)
class Fact:
    """A comparison that the text gives. It holds for all values of its `schematic` variables that meet its `conditions`.

    One that `is_range` is used unasked. One that `is_far` may be over, and one that `is_likely` holds only with some
    probability. One that `is_lent` is a range from elsewhere in the text.
    """

    relation: Term
    schematic: frozenset[str] = frozenset()
    conditions: tuple[Term, ...] = ()
    is_range: bool = False
    is_far: bool = False
    is_likely: bool = False
    is_lent: bool = False

    def __repr__(self) -> str:
        flags = self.is_range, self.is_far, self.is_likely, self.is_lent
        return f"{self.relation} {sorted(self.schematic)} {self.conditions} {flags}"


@dataclass(frozen=True)
class Question:
    """A step, and the facts that hold where it stands, the nearest first. `reals` are said to have either sign.

    Slips are looked for only if it `may_slip`.
    """

    relation: Term
    facts: tuple[Fact, ...]
    hints: Hints
    reals: tuple[str, ...]
    may_slip: bool


class Given(NamedTuple):
    """A hypothesis, and the position of the fact that it is an instance of.

    One without a fact is only customary if it `is_assumed`, and else holds for any such quantities.
    """

    condition: Term
    fact: int | None = None
    is_assumed: bool = False


class Pin(NamedTuple):
    """In models, the `part` gets the `value`, so that they meet a hypothesis."""

    part: Term
    value: Term


@dataclass(frozen=True)
class Goal:
    """That the relation holds under the hypotheses."""

    relation: Term
    given: tuple[Given, ...] = ()
    pins: tuple[Pin, ...] = ()

    def asking(self, relation: Term) -> Goal:
        """Another relation under the same hypotheses."""
        return replace(self, relation=relation)

    def changed(self, change: Callable[[Term], Term]) -> Goal:
        """The goal with each of its terms changed."""
        return Goal(
            change(self.relation),
            tuple(each._replace(condition=change(each.condition)) for each in self.given),
            tuple(Pin(change(part), change(value)) for part, value in self.pins),
        )
