"""The claims whose refutation makes a statement false. This is trusted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from theorycheck.audit.model import Counterexample, Statement, WrittenStep
from theorycheck.audit.scope import Scope
from theorycheck.audit.terms import is_integer
from theorycheck.constants.templates import hides_constant
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr


def refutable(statement: Statement, passage: WrittenStep) -> Claim | None:
    """A claim of the statement without its proof, unless prose or an opaque symbol might exclude a witness."""
    if passage.claim is None or statement.assumes or passage.assumes:
        return None
    claim = statement.scope.claim(passage.claim, (*statement.given, *passage.given))
    return claim if claim.is_scalar and not statement.scope.opaque(claim.variables) else None


def is_weakening(claim: Claim, of: Claim) -> bool:
    """Whether the claim is the other under more hypotheses, so that a witness against it refutes both."""
    return claim.statement == of.statement and set(of.given) <= set(claim.given) and of.integers <= claim.integers


def instance_of(
    example: Counterexample, statement: Statement, target: Relation | None, requires: Iterable[Relation]
) -> tuple[Claim, dict[str, Expr]]:
    """The claim that the counterexample refutes, and the point at which it does, if it names a whole one.

    It is aimed at the statement, or at a step with the `target` claim. Either `requires` some hypotheses.
    """
    scope = statement.scope
    if example.target == statement.id:
        target, requires = statement.claim, (*requires, *statement.given)
    goal = example.claim or target
    if goal is None or hides_constant(goal) or not goal.is_scalar:
        advice = "give the counterexample a 'claim' and 'argued'"
        raise example.place.error(f"'{example.target}' has no explicit claim; {advice}")
    claim = scope.claim(goal, example.given if example.claim else (*requires, *example.given))
    for name in sorted(scope.opaque(claim.variables).difference(example.at)):
        raise example.place.error(f"give the opaque symbol '{name}' its value under 'at'")
    for name in sorted(scope.integers(example.at)):
        if not is_integer(example.at[name], claim.integers):
            raise example.place.error(f"'{name}' is an integer, and {example.at[name]} is not plainly one")
    claim = _substituted(claim, {name: example.at[name] for name in scope.opaque(example.at)}, scope)
    point = {name: value for name, value in example.at.items() if name in claim.variables}
    if len(point) < len(claim.variables) or any(value.free for value in point.values()):
        return _substituted(claim, point, scope), {}
    return claim, point


def _substituted(claim: Claim, values: Mapping[str, Expr], scope: Scope) -> Claim:
    return scope.claim(claim.statement.substitute(values), (given.substitute(values) for given in claim.given))
