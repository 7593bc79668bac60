"""What the search hands back for one claim."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn

from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.points import point_fields

if TYPE_CHECKING:
    from theorycheck.kernel.goals import Lemma
    from theorycheck.kernel.verdicts import Verdict


@dataclass(frozen=True)
class Doubt:
    """Why a claim is unknown. Nothing here is rigorous. More seconds may help if the search `timed_out`."""

    reason: str
    stuck: str | None = None
    points: int = 0
    margin: str | None = None
    where: dict[str, Expr] = field(default_factory=dict)
    timed_out: bool = False


OUT_OF_TIME = Doubt("the time ran out", timed_out=True)


@dataclass(frozen=True)
class Result:
    """A claim with the kernel's verdict on it, or with the reason why there is none."""

    claim: Claim
    outcome: Verdict | Doubt
    seconds: float
    certificate: str | None = None

    @property
    def verdict(self) -> str:
        """`proved`, `refuted`, `undefined`, `vacuous` or `unknown`; for a certificate also `conditional`."""
        return "unknown" if isinstance(self.outcome, Doubt) else self.outcome.name

    @property
    def witness(self) -> dict[str, Expr] | None:
        """The exact point at which the claim is false or has no value."""
        return None if isinstance(self.outcome, Doubt) else self.outcome.witness

    @property
    def axioms(self) -> tuple[str, ...]:
        """The names of the axioms that the proof uses."""
        return () if isinstance(self.outcome, Doubt) else self.outcome.axioms

    @property
    def assumptions(self) -> tuple[Lemma, ...]:
        """What a `conditional` proof takes on trust."""
        return () if isinstance(self.outcome, Doubt) else self.outcome.assumptions

    def fields(self) -> dict[str, object]:
        """The result as it stands in JSON."""
        witness = None if self.witness is None else point_fields(self.witness, self.claim.sorts.events)
        return {"verdict": self.verdict, "witness": witness, "axioms": list(self.axioms), "seconds": self.seconds}

    def __bool__(self) -> NoReturn:
        raise TypeError("a result is neither true nor false: compare its .verdict with 'proved'")
