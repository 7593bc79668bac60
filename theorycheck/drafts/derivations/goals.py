"""A comparison of terms with all that it may use."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from theorycheck.drafts.derivations.kinds import Hints
from theorycheck.drafts.derivations.terms import Term


class Basis(Enum):
    """Why a hypothesis may be used."""

    # The text states it. A range is used unasked, and a fact only where the search picks it.
    RANGE = auto()
    FACT = auto()
    # The text gives the symbol this range elsewhere.
    LENT = auto()
    CUSTOM = auto()
    # A fact requires it of its indices.
    GRANTED = auto()
    # Without it a side has no value.
    VALUE = auto()
    # It holds for any such quantities.
    CERTAIN = auto()


class Standing(IntEnum):
    """How plainly the text claims a step, which decides what it takes to doubt it."""

    # It may be a condition, an exception or a part of an argument by contradiction.
    UNCLAIMED = auto()
    # It may define its left side anew, stands in a line of text, or has another likely reading.
    PASSING = auto()
    DISPLAYED = auto()
    # It is displayed in a proof, or is a link of a displayed chain.
    LINK = auto()


@dataclass(frozen=True)
class Fact:
    """A comparison from the text. It holds for all values of its `schematic` variables that meet its `conditions`.

    Its `counters` are those of them that stand only for indices. One that `is_likely` holds with some probability.
    Its `extent` are those conditions that only say for which values it is stated.
    """

    relation: Term
    basis: Basis = Basis.FACT
    schematic: tuple[str, ...] = ()
    conditions: tuple[Term, ...] = ()
    is_likely: bool = False
    counters: tuple[str, ...] = ()
    extent: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Question:
    """A step, and the facts that hold where it stands, the nearest first. `reals` are said to have either sign.

    `before` and `after` are the links next to it in its chain.
    The `strays` are its symbols that the text around it never speaks of.
    """

    relation: Term
    facts: tuple[Fact, ...] = ()
    hints: Hints = field(default_factory=Hints)
    reals: tuple[str, ...] = ()
    before: Term | None = None
    after: Term | None = None
    strays: tuple[str, ...] = ()
    standing: Standing = Standing.LINK
    # What the reading of the relation takes for granted.
    provisos: tuple[str, ...] = ()
    # Whether the kernel has refuted it already, so that all that is sought is an edit.
    is_refuted: bool = False
    # The positions of the only facts to try, where an earlier run found which are needed.
    route: tuple[int, ...] | None = None


class Given(NamedTuple):
    """A hypothesis, and the position of the fact that it is an instance of. A `FACT` without one holds for any norm."""

    condition: Term
    basis: Basis
    fact: int | None = None
    is_conditional: bool = False

    @property
    def is_range(self) -> bool:
        """Whether models are drawn so as to meet it."""
        return self.basis not in (Basis.FACT, Basis.VALUE)


class Pin(NamedTuple):
    """In models, the `part` gets the `value`, so that they meet a hypothesis."""

    part: Term
    value: Term


@dataclass(frozen=True)
class Goal:
    """That the relation holds under the hypotheses. Some of those hold only if what is `owed` does."""

    relation: Term
    given: tuple[Given, ...] = ()
    pins: tuple[Pin, ...] = ()
    owed: tuple[Term, ...] = ()

    @property
    def terms(self) -> list[Term]:
        """The relation, and the facts that it uses."""
        return [self.relation, *(each.condition for each in self.given if each.basis is Basis.FACT), *self.owed]

    def asking(self, relation: Term) -> Goal:
        """Another relation under the same hypotheses."""
        return replace(self, relation=relation)

    def assuming(self, *given: Given) -> Goal:
        """The same relation under further hypotheses."""
        known = {each.condition: each for each in (*given[::-1], *self.given)}
        order = dict.fromkeys(each.condition for each in (*self.given, *given))
        return replace(self, given=tuple(known[condition] for condition in order))

    def changed(self, change: Callable[[Term], Term]) -> Goal:
        """The goal with each of its terms changed."""
        return Goal(
            change(self.relation),
            tuple(each._replace(condition=change(each.condition)) for each in self.given),
            tuple(Pin(change(part), change(value)) for part, value in self.pins),
            tuple(map(change, self.owed)),
        )
