"""A step with its result."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from theorycheck.audit.model import UNCHECKED
from theorycheck.audit.paper import Erratum
from theorycheck.audit.steps import Step
from theorycheck.search.result import Result
from theorycheck.search.sides import Sides, sides_of
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr

if TYPE_CHECKING:
    from theorycheck.constants.repairs import Repair

REPAIR_SECONDS = 2
FAILURES = ("refuted", "undefined", "vacuous")


@dataclass(frozen=True, repr=False)
class Outcome:
    """A step with its result. A `complaint` says how that differs from what the file expects."""

    step: Step
    result: Result | None
    erratum: Erratum | None = None
    complaint: str = ""
    is_replayed: bool = False

    def __repr__(self) -> str:
        return f"<{self.step.id}: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """The kernel's verdict, or the basis of an assumed step in which screening found no fault.

        A draft's step that `is_in_doubt` counts as unknown, whatever became of its claim.
        """
        verdict = "unknown" if self.result is None or self.is_in_doubt else self.result.verdict
        return self.step.basis if self.step.is_assumed and verdict not in FAILURES else verdict

    @property
    def is_in_doubt(self) -> bool:
        """Whether it is a draft's step whose claim may lack something that the author assumed."""
        excerpt = self.step.excerpt
        return bool(excerpt and (excerpt.question or excerpt.suspicion or excerpt.missing or self.step.basis == "open"))

    @property
    def kind(self) -> str:
        """The verdict, with a draft's suspects and questions told apart from its other unknown steps."""
        excerpt = self.step.excerpt
        if excerpt is None or self.verdict != "unknown":
            return self.verdict
        return "suspect" if excerpt.suspicion else "question" if excerpt.question else "unknown"

    @property
    def claim(self) -> Claim | None:
        """The claim that was decided, with any hidden constant filled in, or the one that is assumed."""
        return self.step.claim if self.result is None else self.result.claim

    @cached_property
    def sides(self) -> Sides | Expr | None:
        """The values of both sides at the witness, or the part of the claim that has no value there."""
        return None if self.result is None else sides_of(self.result)

    @cached_property
    def repairs(self) -> list[Repair]:
        """Nearby claims that are proved, if this one is refuted as it stands. Finding them takes a search."""
        from theorycheck.constants.repairs import find_repairs

        step, result = self.step, self.result
        is_false = self.verdict == "refuted" and not step.is_loose and step.role in ("step", "connection")
        if (
            result is None
            or not is_false
            or result.claim != step.claim
            or not result.claim.is_scalar
            or result.claim.limit
        ):
            return []
        return find_repairs(result, REPAIR_SECONDS)

    @property
    def is_proved(self) -> bool:
        """Whether the kernel has shown what the step is there to show."""
        return self.verdict == "proved" or (self.verdict == "vacuous" and self.step.excludes)

    @property
    def is_assumed(self) -> bool:
        """Whether the step is cited, argued or skipped, and screening found no fault in it."""
        return self.verdict in UNCHECKED

    @property
    def fails(self) -> bool:
        """Whether the kernel has shown that the step is wrong."""
        return self.verdict in FAILURES and not self.is_proved


def by_statement(outcomes: Iterable[Outcome]) -> defaultdict[str, list[Outcome]]:
    """The outcomes of each statement, in their order."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.step.statement].append(outcome)
    return groups
