"""Goals, proofs and lemmas."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from theorycheck.syntax.claim import ANY, NEGATIVE, NONPOSITIVE, Claim, Fact, mirror
from theorycheck.syntax.expr import Expr, fresh, node

if TYPE_CHECKING:
    from theorycheck.kernel.context import Context


class Rejected(Exception):
    """A step of a proof does not follow."""


def require(condition: object, reason: str) -> None:
    """Reject the step unless the condition holds."""
    if not condition:
        raise Rejected(reason)


class Goal(NamedTuple):
    """With signs ANY: the formula has a value at every point of the context.

    With any other signs: at every point of the context where the formula has a value, its sign is among them.
    """

    context: Context
    expr: Expr
    signs: int

    def __str__(self) -> str:
        given = [*map(str, self.context.facts), *(f"integer {name}" for name in sorted(self.context.integers))]
        return f"{self.fact}  given  {', '.join(given)}" if given else str(self.fact)

    @property
    def fact(self) -> Fact:
        """What is asked."""
        return Fact(self.expr, self.signs)

    @property
    def names(self) -> frozenset[str]:
        """The variables that the goal speaks of."""
        return self.context.names | self.expr.free

    @property
    def is_evident(self) -> bool:
        """Whether it holds without a rule."""
        return self.context.is_defined(self.expr) if self.signs == ANY else self.context.holds(self.fact)

    def ask(self, expr: Expr, signs: int) -> Goal:
        """Another goal in the same context."""
        return (
            Goal(self.context, -expr, mirror(signs))
            if signs in (NEGATIVE, NONPOSITIVE)
            else Goal(self.context, expr, signs)
        )

    def ask_values(self, *trees: Expr) -> Goal:
        """The goal that all the trees have a value."""
        return Goal(self.context, trees[0] if len(trees) == 1 else node("add", *trees), ANY)

    def assume(self, *facts: Fact) -> Goal:
        """The same goal where the facts also hold."""
        return self._replace(context=self.context.assume(*facts))

    def fresh(self, stem: str, *others: Expr) -> Expr:
        """A variable that neither the goal nor the other trees speak of."""
        return fresh(stem, self.names.union(*(other.free for other in others)))


# Beside `claim` and `contradiction`, a proof may be a list of moves to the statement or to a contradiction, or only a
# reason for taking the claim on trust.
DEDUCE, ABSURD, ASSUMED = "deduce", "absurd", "assumed"


class Proof(NamedTuple):
    """A rule, its arguments, and a proof for each subgoal that it leaves. None, or no entry, says "evident"."""

    rule: str
    arguments: tuple[Any, ...] = ()
    children: tuple[Proof | None, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Lemma:
    """A claim with its proof, or an axiom. Lemmas compare by a digest, since one may be used many times in another."""

    name: str
    claim: Claim
    proof: Proof | None
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", sha256(repr((self.name, self.claim, self.proof)).encode()).hexdigest())

    @property
    def is_assumed(self) -> bool:
        """Whether it is taken on trust, which makes all that rests on it conditional."""
        return self.proof is not None and self.proof.rule == ASSUMED

    def __repr__(self) -> str:
        return f"Lemma({self.digest})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lemma) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


class Checkable(Protocol):
    """A goal, or an aim of a claim about limits."""

    @property
    def is_evident(self) -> bool:
        """Whether it holds without a rule."""


Asked = TypeVar("Asked", bound=Checkable)


def check_each(
    goals: list[Asked], proofs: tuple[Proof | None, ...], left_by: Callable[[Asked, Proof], list[Asked]]
) -> None:
    """Raises `Rejected` unless each goal is evident or has a proof. `left_by` gives the goals that a rule leaves."""
    require(len(proofs) <= len(goals), "there are more proofs than goals")
    for goal, proof in zip_longest(goals, proofs):
        if proof is not None:
            check_each(left_by(goal, proof), proof.children, left_by)
        elif not goal.is_evident:
            raise Rejected(f"not evident: {goal}")


Rule = Callable[..., list[Goal]]
RULES: dict[str, Rule] = {}


def rule(function: Rule) -> Rule:
    """Register a rule. It maps a goal and its arguments to subgoals that together imply the goal."""
    RULES[function.__name__] = function
    return function
