"""Cases, equals and indicators."""

from theorycheck.kernel.deduction import Known, is_mean, move
from theorycheck.kernel.goals import Proof, require
from theorycheck.syntax.claim import Relation, as_relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, infinity, node
from theorycheck.syntax.traversal import subtrees


@move
def aside(known: Known, goal: Relation, moves: tuple[Proof, ...]) -> None:
    """The moves show the goal. Whatever else they show is forgotten."""
    branch = known.assuming()
    branch.run(moves)
    branch.require(goal)
    known.learn(goal)


@move
def cases(known: Known, condition: Relation, goal: Relation, yes: tuple[Proof, ...], no: tuple[Proof, ...]) -> None:
    """Where it has a value, a condition holds or its negation does. The goal follows from either."""
    known.require_value(condition.condition)
    for case, moves in ((condition, yes), (opposite(condition), no)):
        branch = known.assuming(case)
        branch.run(moves)
        branch.require(goal)
    known.learn(goal)


def opposite(condition: Relation) -> Relation:
    """That which holds where the condition has a value and fails."""
    return as_relation(node("not", condition.condition))


@move
def exchange(known: Known, relation: Relation, old: Expr, new: Expr) -> None:
    """When a part of a known relation gives way to its equal, each side keeps its value, so the relation holds.

    Under a mean the two must be equal almost surely, and not only in the case at hand.
    """
    require(not infinity(old) and not infinity(new), "infinity is no value")
    known.require(Relation((old, new), ("==",)))
    known.require(relation)
    means = [part for side in relation.sides for part in subtrees(side) if is_mean(part) and part is not old]
    if (known.sorts.is_random(old) or known.sorts.is_random(new)) and any(old in subtrees(mean) for mean in means):
        known.require_sure()
    changed = relation.replace_parts({old: new})
    known.learn(changed)
    for sides in zip(relation.sides, changed.sides, strict=True):
        known.learn(Relation(sides, ("==",)))


@move
def indicator(known: Known, condition: Expr) -> None:
    """`Ind` is 1 where its condition holds and 0 where that fails."""
    value = node("Ind", condition)
    known.require_value(value)
    known.learn(Relation((ZERO, value, ONE), ("<=", "<=")))
    for case, result in ((condition, ONE), (node("not", condition), ZERO)):
        if known.is_true(case):
            known.learn(Relation((result, value), ("==",)))
