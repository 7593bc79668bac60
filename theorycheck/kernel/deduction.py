"""Proofs that put lemmas together. Each move adds to what is known, and formulas are compared only letter for letter.

Here alone a formula may apply an unknown function. To a lemma about real variables it is one more value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from theorycheck.kernel.goals import Lemma, Proof, Rejected, require
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import ANY, NULL, SIGNS, Claim, Relation, mirror
from theorycheck.syntax.expr import Expr, infinity, node
from theorycheck.syntax.operators import INDEX, Sort, Trait, is_unknown, operator, unknown_name
from theorycheck.syntax.sorts import NUMBERS
from theorycheck.syntax.traversal import outer_subtrees, substitute


class Known:
    """What holds at every point that meets a claim's hypotheses. A comparison holds only where it has values."""

    def __init__(self, integers: frozenset[str]) -> None:
        self.integers = integers
        self.signs: dict[tuple[Expr, Expr], int] = {}  # The signs that left - right may have.
        self.valued: set[Expr] = set()
        self.conditions: set[Expr] = set()
        self.is_absurd = False

    @classmethod
    def of(cls, claim: Claim) -> Known:
        """The claim's hypotheses."""
        require(claim.sorts == NUMBERS, "a deduction knows only fixed numbers")
        names = {*claim.variables, *(unknown_name(tree.op) for tree in claim.applications)}
        known = cls(claim.integers & names)
        for relation in claim.given:
            known.learn(relation)
        for condition in claim.conditions:
            known.learn_condition(condition)
        return known

    def assuming(self, *relations: Relation) -> Known:
        """A copy in which the relations hold too."""
        copy = Known(self.integers)
        copy.signs, copy.valued, copy.conditions = dict(self.signs), set(self.valued), set(self.conditions)
        copy.is_absurd = self.is_absurd
        for relation in relations:
            copy.learn(relation)
        return copy

    def learn(self, relation: Relation) -> None:
        """Take in a relation that holds."""
        for left, symbol, right in relation.links():
            require(symbol in SIGNS, "a relation up to a constant is not a fact until the constant is named")
            signs = self._signs(left, right) & SIGNS[symbol]
            self.signs[left, right], self.signs[right, left] = signs, mirror(signs)
            self.is_absurd |= not signs
        self.valued.update(part for side in relation.sides if not infinity(side) for part in outer_subtrees(side))

    def learn_condition(self, condition: Expr) -> None:
        """Take in a condition that holds."""
        require(operator(condition.op).result is Sort.CONDITION, f"{condition} is not a condition")
        if condition.op == "and":
            for part in condition.args:
                self.learn_condition(part)
        elif condition.op in SIGNS:
            self.learn(Relation(condition.args, (condition.op,)))
        else:
            self.conditions.add(condition)

    def holds(self, relation: Relation) -> bool:
        """Whether each comparison is known."""
        has_values = all(infinity(side) or self.has_value(side) for side in relation.sides)
        are_known = all(within(self._signs(a, b), SIGNS.get(symbol, 0)) for a, symbol, b in relation.links())
        return self.is_absurd or (has_values and are_known)

    def _signs(self, left: Expr, right: Expr) -> int:
        return self.signs.get((left, right), NULL if left is right else ANY)

    def has_value(self, tree: Expr) -> bool:
        """Whether the tree is part of a known relation, or is built from such parts by operators that cannot fail."""
        if tree.rational is not None or tree in self.valued or self.is_absurd:
            return True
        if tree.op.endswith(INDEX):
            return all(map(self.is_whole, tree.args))
        return _cannot_fail(tree) and all(map(self.has_value, tree.args))

    def is_whole(self, tree: Expr) -> bool:
        """Whether the tree is known to have a value, which is an integer."""
        if self.signs.get((node("floor", tree), tree)) == NULL or self.is_absurd:
            return True
        if tree.rational is not None:
            return bool(tree.rational.q == 1)
        traits = operator(tree.op).traits
        if Trait.KEEPS_WHOLE in traits or _is_natural_power(tree):
            return all(map(self.is_whole, tree.args))
        name = unknown_name(tree.op) if is_unknown(tree.op) else tree.name
        return (Trait.ROUNDS in traits or (bool(name) and name in self.integers)) and self.has_value(tree)

    def run(self, moves: Iterable[Proof]) -> None:
        """Make the moves in turn."""
        for each in moves:
            require(each.rule in MOVES and not each.children, f"there is no move {each.rule}")
            MOVES[each.rule](self, *each.arguments)

    def require(self, relation: Relation) -> None:
        """Reject the move unless the relation is known."""
        if not self.holds(relation):
            raise Rejected(f"it is not known that {relation}")


def _cannot_fail(tree: Expr) -> bool:
    is_share = tree.op == "div" and bool(tree.args[1].rational)
    return is_share or _is_natural_power(tree) or Trait.TOTAL in operator(tree.op).traits


def _is_natural_power(tree: Expr) -> bool:
    exponent = tree.args[1].rational if tree.op == "pow" else None
    return exponent is not None and exponent.q == 1 and exponent >= 0


Move = Callable[..., None]
MOVES: dict[str, Move] = {}


def move(function: Move) -> Move:
    """Register a move. It may add only what follows from what is known."""
    MOVES[function.__name__] = function
    return function


@move
def apply(known: Known, lemma: Lemma, values: tuple[Expr, ...]) -> None:
    """Where a lemma's hypotheses hold, so does its statement. The values are for its variables, in order.

    An unknown function is the same one in the lemma as here: nothing can be put in its place.
    """
    claim = lemma.claim
    require(len(values) == len(claim.variables), f"{lemma.name} has the variables {claim.variables}")
    table = dict(zip(claim.variables, values, strict=True))
    for name, value in table.items():
        require(known.has_value(value), f"{value} is not known to have a value")
        require(name not in claim.integers or known.is_whole(value), f"{value} is not known to be an integer")
    whole = claim.integers.intersection(unknown_name(tree.op) for tree in claim.applications)
    require(whole <= known.integers, f"{lemma.name} is only about integer values of {sorted(whole)}")
    for hypothesis in claim.given:
        known.require(hypothesis.substitute(table))
    for condition in claim.conditions:
        require(substitute(condition, table) in known.conditions, f"it is not known that {condition}")
    known.learn(claim.statement.substitute(table))


@move
def cases(known: Known, condition: Relation, goal: Relation, yes: tuple[Proof, ...], no: tuple[Proof, ...]) -> None:
    """Where both its sides have values, a comparison holds or its negation does. The goal follows from either."""
    require(len(condition.symbols) == 1 and condition.symbols[0] in SIGNS, "a case is one comparison")
    require(all(map(known.has_value, condition.sides)), f"the sides of {condition} are not known to have values")
    for case, moves in ((condition, yes), (condition.negation(), no)):
        branch = known.assuming(case)
        branch.run(moves)
        branch.require(goal)
    known.learn(goal)


@move
def exchange(known: Known, relation: Relation, old: Expr, new: Expr) -> None:
    """When a part of a known relation gives way to its equal, each side keeps its value, so the relation holds."""
    require(not infinity(old) and not infinity(new), "infinity is no value")
    known.require(Relation((old, new), ("==",)))
    known.require(relation)
    changed = relation.replace_parts({old: new})
    known.learn(changed)
    for sides in zip(relation.sides, changed.sides, strict=True):
        known.learn(Relation(sides, ("==",)))


@move
def instance(known: Known, condition: Expr, index: Expr) -> None:
    """What holds at all integers of a range holds at one of them."""
    require(condition.op == "All" and condition in known.conditions, f"it is not known that {condition}")
    body, bound, lower, upper = condition.args
    require(known.is_whole(index), f"{index} is not known to be an integer")
    require(infinity(lower) <= 0 <= infinity(upper), "an infinite end is on the wrong side")
    for below, above in ((lower, index), (index, upper)):
        if not infinity(below) and not infinity(above):
            known.require(Relation((below, above), ("<=",)))
    known.learn_condition(substitute(body, {bound.name: index}))


def check_deduction(claim: Claim, moves: Iterable[Proof]) -> None:
    """Raises `Rejected` unless the moves lead from the claim's hypotheses to its statement."""
    known = Known.of(claim)
    known.run(moves)
    known.require(claim.statement)
