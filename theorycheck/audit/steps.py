"""Steps as the kernel sees them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from theorycheck.audit.excerpts import Excerpt
from theorycheck.audit.model import UNCHECKED
from theorycheck.audit.scope import Scope
from theorycheck.places import Place
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """One thing to decide, or to take on trust.

    `role` is `step`, `connection`, `counterexample` (which is tried only `at` its point, if it has one) or `probe`
    (a statement tried without its proof). `basis` and `text` are as in the passage; the claim of a cited or argued
    step is only screened. A claim that `is_loose` leaves out something that is known of its variables, so a witness
    shows only that the step does not follow. One that `excludes` a combination of cases also holds by being vacuous.
    Some variables of the claim may be `standing_for` formulas. `is_stated` and `excerpt` are as in the passage.
    A connection that `is_outline` only puts comparisons end to end.
    """

    id: str
    statement: str
    where: str
    place: Place
    scope: Scope
    claim: Claim | None
    role: str = "step"
    basis: str = "claimed"
    text: str = ""
    note: str = ""
    is_loose: bool = False
    excludes: bool = False
    is_repair: bool = False
    depends: frozenset[str] = frozenset()
    lemmas: tuple[Step, ...] = ()
    seconds: int = 0
    at: Mapping[str, Expr] = field(default_factory=dict)
    standing_for: Mapping[str, Expr] = field(default_factory=dict)
    is_stated: bool = False
    excerpt: Excerpt | None = None
    is_outline: bool = False

    @property
    def is_assumed(self) -> bool:
        """Whether the step is cited, argued or skipped."""
        return self.basis in UNCHECKED

    @property
    def is_decidable(self) -> bool:
        """Whether there is a claim to put to the search. An assumed or open claim about an opaque quantity is none."""
        is_screened = self.basis != "skipped" and not self.is_loose
        return self.claim is not None and (self.basis == "claimed" or is_screened)

    def is_under(self, name: str) -> bool:
        """Whether the name is the id of this step or of something that contains it."""
        return f"{self.id}.".startswith(f"{name}.")


def bare_step(claim: Claim, seconds: int = 0) -> Step:
    """A claim that belongs to no statement."""
    return Step("", "", "", Place(Path(), 0), Scope(), claim, seconds=seconds)
