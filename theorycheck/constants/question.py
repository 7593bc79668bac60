"""A claim in which one variable is a constant to be chosen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from theorycheck.errors import InputError
from theorycheck.kernel.verdicts import satisfies
from theorycheck.notation.inputs import Inputs, check_integers
from theorycheck.syntax.asymptotic import has_order
from theorycheck.syntax.claim import SIGNS, Claim, Relation
from theorycheck.syntax.expr import ZERO, Expr, var
from theorycheck.syntax.traversal import substitute

SMALLEST, LARGEST = 1, -1


class Demand(NamedTuple):
    """The constant must satisfy `comparison` at every point that meets `given`, which is free of it."""

    comparison: Relation
    given: tuple[Relation, ...]


@dataclass(frozen=True)
class Question:
    """Which is the best value of `name`? `side` is the direction in which values are safe: SMALLEST or LARGEST.

    The constant stands in the statement, or else in one hypothesis, where it is the end of a range. Hypotheses about
    the constant alone say which values are eligible. The answer may be a formula in the `parameters`.
    """

    claim: Claim
    name: str
    side: int
    parameters: frozenset[str] = frozenset()

    def check(self) -> None:
        """Raise `InputError` unless the question is of that form."""
        claim, name = self.claim, self.name
        if any("~" in symbol for relation in claim.given for symbol in relation.symbols):
            raise InputError("a best constant needs each constant of the hypotheses written in")
        if any(symbol not in SIGNS for symbol in claim.statement.symbols):
            raise InputError(f"write the relation with <= or >= and the constant {name} in its place")
        if any(map(has_order, claim.statement.sides)):
            raise InputError(f"write {name}*abs(e) in place of O(e)")
        if name in claim.uniform | claim.sorts.random | claim.sorts.vectors or name in (claim.limit or ZERO).free:
            raise InputError(f"the constant {name} must be one fixed number")
        if name in self.parameters:
            raise InputError(f"the constant {name} cannot depend on itself")
        places = len(self.coupled) + (name in claim.statement.free or any(name in c.free for c in claim.conditions))
        if not places:
            others = ", ".join(other for other in claim.variables if other != name) or "none"
            raise InputError(f"the constant {name} does not occur in the claim; its variables are: {others}")
        if places > 1:
            raise InputError(f"the constant {name} may stand in the statement or in one hypothesis, but not in both")
        if any(demand.comparison.symbols[0] in ("==", "!=") for demand in self.demands()):
            raise InputError(f"an equation is not monotone in {name}; a best constant needs an inequality")

    @property
    def word(self) -> str:
        """`smallest` or `largest`."""
        return "smallest" if self.side == SMALLEST else "largest"

    @property
    def is_whole(self) -> bool:
        """Whether the constant is an integer."""
        return self.name in self.claim.integers

    @property
    def eligible(self) -> tuple[Relation, ...]:
        """The hypotheses about the constant alone."""
        return tuple(h for h in self.claim.given_comparisons if h.free == {self.name})

    @property
    def coupled(self) -> tuple[Relation, ...]:
        """The hypotheses that tie the constant to a variable."""
        return tuple(h for h in self.claim.given_comparisons if h.free > {self.name})

    @property
    def given(self) -> tuple[Relation, ...]:
        """The hypotheses that are free of the constant."""
        return tuple(h for h in self.claim.given_comparisons if self.name not in h.free)

    def demands(self) -> list[Demand]:
        """What the claim asks of the constant. The end of a range must leave out each point where the claim fails."""
        links = self.claim.statement.comparisons()
        if self.coupled:
            return [Demand(self.coupled[0].negation(), (*self.given, link.negation())) for link in links]
        return [Demand(link, self.given) for link in links if self.name in link.free]

    def at(self, value: Expr) -> Claim:
        """The claim with this value for the constant."""
        return replace(self.using({self.name: value}).claim, integers=self.claim.integers - {self.name})

    def admits(self, value: Expr) -> bool:
        """Whether the number certainly meets the hypotheses about the constant alone, and is whole if it must be."""
        c = var(self.name)
        return satisfies(Claim(Relation((c, c), ("==",)), self.eligible, self.claim.integers), {self.name: value})

    def using(self, values: Mapping[str, Expr]) -> Question:
        """The same question with these values for other constants."""
        claim = self.claim
        given = tuple(hypothesis.substitute(values) for hypothesis in claim.given)
        conditions = tuple(substitute(condition, values) for condition in claim.conditions)
        return replace(
            self, claim=replace(claim, statement=claim.statement.substitute(values), given=given, conditions=conditions)
        )

    def positive(self) -> Question:
        """The same question among positive values."""
        given = (*self.claim.given, Relation((var(self.name), ZERO), (">",)))
        return replace(self, claim=replace(self.claim, given=given))


def ask(claim: Claim, inputs: Inputs, largest: Any, smallest: Any) -> Question:
    """The question that a caller asks, naming the constant as either `largest` or `smallest`."""
    if (largest is None) == (smallest is None):
        raise InputError("name the constant as either the largest or the smallest")
    check_integers(claim)
    name, side = (smallest, SMALLEST) if largest is None else (largest, LARGEST)
    question = Question(replace(claim, depends=frozenset()), inputs.name(name), side, claim.depends)
    question.check()
    return question
