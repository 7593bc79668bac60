"""What the search hands back for one claim."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from theorycheck.syntax.claim import Claim, Relation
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


class Optimum(NamedTuple):
    """A `Limit`, `Sup` or `Inf`, its proved value in one case, and the point that attains it, if there is one."""

    binder: Expr
    value: Expr
    point: Expr | None
    case: tuple[Relation, ...] = ()

    def fields(self) -> dict[str, object]:
        """As it stands in JSON."""
        point = None if self.point is None else str(self.point)
        return {"of": str(self.binder), "value": str(self.value), "at": point, "given": list(map(str, self.case))}


@dataclass(frozen=True)
class Account:
    """What the certificate of an asymptotic claim holds, for a reader.

    `explicit` are scalar claims that imply it, or None if a threshold is missing. A `path` is in the integer `clock`.
    """

    constants: dict[str, Expr] = field(default_factory=dict)
    thresholds: tuple[Relation, ...] = ()
    explicit: tuple[Claim, ...] | None = None
    optima: tuple[Optimum, ...] = ()
    path: dict[str, Expr] = field(default_factory=dict)
    clock: str = ""

    def fields(self) -> dict[str, object]:
        """The account as it stands in JSON."""
        return {
            "explicit": None if self.explicit is None else [claim.fields() for claim in self.explicit],
            "constants": {name: str(value) for name, value in self.constants.items()},
            "thresholds": list(map(str, self.thresholds)),
            "optima": [optimum.fields() for optimum in self.optima],
            "path": {name: str(value) for name, value in self.path.items()} or None,
        }


@dataclass(frozen=True)
class Result:
    """A claim with the kernel's verdict on it, or with the reason why there is none."""

    claim: Claim
    outcome: Verdict | Doubt
    seconds: float
    certificate: str | None = None
    account: Account | None = None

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
        fields = {"verdict": self.verdict, "witness": witness, "axioms": list(self.axioms), "seconds": self.seconds}
        return {**fields, **(self.account.fields() if self.account else {})}

    def __bool__(self) -> NoReturn:
        raise TypeError("a result is neither true nor false: compare its .verdict with 'proved'")
