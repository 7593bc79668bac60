"""A hypothesis of a step, and the claim that some of them make with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from theorycheck.places import Place
from theorycheck.syntax.claim import Claim, Relation


@dataclass(frozen=True)
class Hypothesis:
    """A comparison, or that a variable is an integer. One without a place is not from the text."""

    relation: Relation | None = None
    integer: str = ""
    place: Place | None = None
    why: str = ""

    def __str__(self) -> str:
        return str(self.relation or f"integer {self.integer}")

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables that it speaks of."""
        return self.relation.free if self.relation else frozenset((self.integer,))


def claim_of(relation: Relation, hypotheses: Iterable[Hypothesis]) -> Claim:
    """The claim that the relation holds under the hypotheses."""
    hypotheses = list(hypotheses)
    given = tuple(dict.fromkeys(hypothesis.relation for hypothesis in hypotheses if hypothesis.relation))
    names = relation.free.union(*(hypothesis.free for hypothesis in given))
    return Claim(relation, given, names & {hypothesis.integer for hypothesis in hypotheses})


def reach(names: Iterable[str], hypotheses: Iterable[Hypothesis]) -> set[str]:
    """The variables, and those that a row of hypotheses connects with them."""
    reached, groups = set(names), [hypothesis.names for hypothesis in hypotheses]
    while more := [group for group in groups if group & reached and not group <= reached]:
        reached = reached.union(*more)
    return reached
