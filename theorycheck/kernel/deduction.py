"""Proofs that put lemmas together. Each move adds to what is known, and formulas are compared letter for letter.

Here alone a formula may hold sequences, means, vectors and unknown functions. To a lemma about real variables each is
one more value. The moves are in `moves/`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any, Self

from theorycheck.kernel.goals import Proof, Rejected, require
from theorycheck.kernel.signs import within
from theorycheck.kernel.spelling import canonical, names_in
from theorycheck.syntax.claim import ANY, NULL, SIGNS, Claim, Relation, mirror
from theorycheck.syntax.expr import ONE, ZERO, Expr, fresh, infinity, node, number, var
from theorycheck.syntax.operators import INDEX, ITSELF, MEANS, Sort, Trait, is_unknown, operator, unknown_name
from theorycheck.syntax.sorts import NUMBERS, SortError, Sorts
from theorycheck.syntax.traversal import outer_subtrees, substitute, subtrees

_STAYS_INTEGRABLE = ("add", "neg", "abs", "norm", "min", "max")


class Known:
    """What holds, in any model of a claim's hypotheses, at almost every outcome at which the open cases hold.

    A condition holds only where it has a value. `sure` is what was known before the first case on a random formula,
    and is None while there is no such case. Only then do the facts hold almost surely, so that they bear on means.
    """

    def __init__(self, integers: frozenset[str], sorts: Sorts = NUMBERS) -> None:
        self.integers, self.sorts = integers, sorts
        self.names = integers | sorts.random | sorts.vectors | sorts.events | sorts.on_vectors
        self.signs: dict[tuple[Expr, Expr], int] = {}  # The signs that left - right may have.
        self.conditions: set[Expr] = set()
        self.valued: set[Expr] = set()
        self.wholes: set[Expr] = set()
        self.written: set[Expr] = set()  # Parts of the statement, whose means the claim takes to exist.
        self.sure: Known | None = None
        self.is_absurd = False

    @classmethod
    def of(cls, claim: Claim) -> Self:
        """The claim's hypotheses."""
        known = cls(claim.integers & claim.names, claim.sorts)
        known.written.update(outer_subtrees(known.read(claim.statement.condition)))
        for relation in claim.given:
            known.learn(relation)
        for condition in claim.conditions:
            known.learn_condition(condition)
        return known

    def read(self, tree: Expr) -> Expr:
        """The tree in its one spelling, if its sorts fit. Its names are no longer new."""
        tree = canonical(tree)
        try:
            self.sorts.of(tree)
        except SortError as error:
            raise Rejected(str(error)) from None
        self.names |= names_in(tree)
        return tree

    def assuming(self, *cases: Relation) -> Self:
        """A copy in which the cases hold too."""
        branch = copy(self)
        for field in ("signs", "conditions", "valued", "wholes", "written"):
            setattr(branch, field, copy(getattr(self, field)))
        for case in cases:
            if branch.sure is None and self.sorts.is_random(branch.read(case.condition)):
                branch.sure = self.assuming()
            branch.learn(case)
        return branch

    def name_integer(self, name: str, is_random: bool = False) -> Expr:
        """A new integer, of which nothing is known yet."""
        require(name.isidentifier() and name not in self.names, f"the name {name} is not new")
        self.names |= {name}
        self.integers |= {name}
        if is_random:
            self.sorts = replace(self.sorts, random=self.sorts.random | {name})
        return var(name)

    def inside(self, binder: Expr, name: str) -> Self:
        """A copy with a new index in the binder's range, whose ends must be integers."""
        require(Trait.INDEXED in operator(binder.op).traits, f"{binder} has no index")
        require(self.has_range(binder), f"the ends of {binder} are not known to be integers")
        named = self.assuming()
        named.read(binder)
        index = named.name_integer(name)
        branch = named.assuming(*in_range(binder, index))
        if binder in self.written:
            branch.written.update(outer_subtrees(branch.term(binder, index)))
        return branch

    def term(self, binder: Expr, index: Expr) -> Expr:
        """The binder's body at an index."""
        return self.read(self.put(binder.args[0], {binder.args[1].name: index}))

    def put(self, body: Expr, indices: dict[str, Expr]) -> Expr:
        """The body at these indices. A random index cannot go under a mean, where it would be averaged too."""
        moving = {name for name, index in indices.items() if self.sorts.is_random(index)}
        if moving and any(is_mean(part) and part.free & moving for part in subtrees(body)):
            raise Rejected(f"a random index cannot be put into {body}")
        return substitute(body, indices)

    def learn(self, relation: Relation) -> None:
        """Take in a relation that holds."""
        require(set(relation.symbols) <= SIGNS.keys(), "a relation up to a constant is no fact until that is named")
        self.learn_condition(relation.condition)

    def learn_condition(self, condition: Expr) -> None:
        """Take in a condition that holds."""
        condition = self.read(condition)
        require(self.sorts.of(condition) in (Sort.CONDITION, Sort.PROPERTY), f"{condition} is not a condition")
        self.learn_value(condition)
        self._settle(condition, True)
        self.is_absurd = self.is_absurd or any(self._by_parts(each) is False for each in self.conditions)

    def learn_value(self, tree: Expr) -> None:
        """Take in that a tree, in its one spelling, has a value."""
        for part in outer_subtrees(tree):
            if not infinity(part):
                self.valued.add(part)
            if part.op == "Expect":
                self.valued.add(node("Expect", part.args[0]))
            elif part.op == "div":
                self.valued.add(node("div", ONE, part.args[1]))
            elif part.op.endswith((INDEX, ITSELF)):
                self.wholes.update(part.args)
            elif Trait.INDEXED in operator(part.op).traits:
                self.wholes.update(end for end in part.args[2:] if not infinity(end))

    def _settle(self, condition: Expr, truth: bool) -> None:
        op, args = condition.op, condition.args
        if op == "not" or op == ("and" if truth else "or"):
            for part in args:
                self._settle(part, truth != (op == "not"))
        elif op in SIGNS:
            signs = self._signs(*args) & (SIGNS[op] if truth else ANY ^ SIGNS[op])
            self.signs[args[0], args[1]], self.signs[args[1], args[0]] = signs, mirror(signs)
            self.is_absurd |= not signs
        else:
            self.conditions.add(condition if truth else node("not", condition))

    def holds(self, relation: Relation) -> bool:
        """Whether the relation is known."""
        return set(relation.symbols) <= SIGNS.keys() and self.is_true(canonical(relation.condition))

    def is_true(self, condition: Expr) -> bool:
        """Whether a condition, in its one spelling, is known to have a value and to hold."""
        return self.is_absurd or (self._truth(condition) is True and self.has_value(condition))

    def _truth(self, condition: Expr) -> bool | None:
        return True if condition in self.conditions else self._by_parts(condition)

    def _by_parts(self, condition: Expr) -> bool | None:
        """Whether the condition holds wherever it has a value, by what is known of its parts and its negation."""
        op, args = condition.op, condition.args
        if node("not", condition) in self.conditions:
            return False
        if op in SIGNS:
            signs = self._signs(*args)
            return True if within(signs, SIGNS[op]) else None if signs & SIGNS[op] else False
        if op == "not":
            truth = True if args[0] in self.conditions else self._by_connective(args[0])
            return None if truth is None else not truth
        return self._by_connective(condition)

    def _by_connective(self, condition: Expr) -> bool | None:
        if condition.op not in ("and", "or"):
            return self._by_parts(condition) if condition.op in (*SIGNS, "not") else None
        deciding = condition.op == "or"
        truths = [self._truth(part) for part in condition.args]
        return deciding if deciding in truths else None if None in truths else not deciding

    def _signs(self, left: Expr, right: Expr) -> int:
        return self.signs.get((left, right), NULL if left is right else ANY)

    def has_value(self, tree: Expr) -> bool:
        """Whether the tree is part of a known relation, or is built from such parts by operators that cannot fail."""
        if tree.rational is not None or tree in self.valued or self.is_absurd:
            return True
        if tree.op.endswith((INDEX, ITSELF)):
            return all(map(self.is_whole, tree.args))
        if tree.op in SIGNS:
            return all(infinity(side) or self.has_value(side) for side in tree.args)
        if tree.op in MEANS:
            return self._has_mean(tree)
        if Trait.INDEXED in operator(tree.op).traits:
            return self._holds_inside(tree, Known.has_value)
        return self._cannot_fail(tree) and all(map(self.has_value, tree.args))

    def _cannot_fail(self, tree: Expr) -> bool:
        if tree.op == "div":
            below = tree.args[1]
            return bool(below.rational) or node("div", ONE, below) in self.valued or not self._signs(below, ZERO) & NULL
        return _is_natural_power(tree) or Trait.TOTAL in operator(tree.op).traits

    def _has_mean(self, mean: Expr) -> bool:
        if self.sure is not None:
            return names_in(mean).isdisjoint(self.sorts.random - self.sure.sorts.random) and self.sure.has_value(mean)
        body = node("pow", mean.args[0], number(2)) if mean.op == "Var" else mean.args[0]
        return all(map(self.has_value, mean.args)) and (mean in self.written or self.is_integrable(body))

    def _holds_inside(self, binder: Expr, holds: Callable[[Known, Expr], bool]) -> bool:
        """Whether the range is fit to give the binder a value, and the test holds of the body throughout."""
        if not self.is_finite(binder):
            return False
        index = fresh("i", self.names | names_in(binder))
        branch = self.inside(binder, index.name)
        return holds(branch, branch.term(binder, index))

    def has_range(self, binder: Expr) -> bool:
        """Whether the ends are integers. The upper one may be `oo`."""
        lower, upper = binder.args[2:]
        return self.is_whole(lower) and (infinity(upper) > 0 or self.is_whole(upper))

    def is_finite(self, binder: Expr) -> bool:
        """Whether the binder has a value once its terms do: a series may diverge, and a maximum needs a term."""
        ends = binder.args[2:]
        if not self.has_range(binder) or (binder.op == "Sum" and infinity(ends[1])):
            return False
        return binder.op not in ("Max", "Min") or self.is_true(node("<=", *ends))

    def is_integrable(self, tree: Expr) -> bool:
        """Whether the tree has a mean, by its structure. This asks that no case on a random formula is open."""
        op, args = tree.op, tree.args
        if not self.sorts.is_random(tree) or op in ("Ind", *MEANS):
            return self.has_value(tree)
        if node("Expect", tree) in self.valued or self.is_absurd:
            return True
        if op in _STAYS_INTEGRABLE:
            return all(map(self.is_integrable, args))
        if op in ("mul", "dot"):
            return any(self._is_bounded(a) and self.is_integrable(b) for a, b in (args, args[::-1]))
        if op in ("Sum", "Max", "Min"):
            return not any(map(self.sorts.is_random, args[2:])) and self._holds_inside(tree, Known.is_integrable)
        if op == "div" and not self.sorts.is_random(args[1]):
            return self.is_integrable(args[0]) and self.has_value(tree)
        return self._is_bounded(tree)

    def _is_bounded(self, tree: Expr) -> bool:
        if not self.sorts.is_random(tree) or tree.op == "Ind":
            return self.has_value(tree)
        is_closed = tree.op in (*_STAYS_INTEGRABLE, "mul", "exp") or _is_natural_power(tree)
        return is_closed and all(map(self._is_bounded, tree.args))

    def is_whole(self, tree: Expr) -> bool:
        """Whether the tree is known to have a value, which is an integer."""
        if tree.rational is not None:
            return bool(tree.rational.q == 1) or self.is_absurd
        traits = operator(tree.op).traits
        name = unknown_name(tree.op) if is_unknown(tree.op) else tree.name
        if (Trait.ROUNDS in traits or (bool(name) and name in self.integers)) and self.has_value(tree):
            return True
        if (Trait.KEEPS_WHOLE in traits or _is_natural_power(tree)) and all(map(self.is_whole, tree.args)):
            return True
        return tree in self.wholes or self.signs.get((node("floor", tree), tree)) == NULL or self.is_absurd

    def run(self, moves: Iterable[Proof]) -> None:
        """Make the moves in turn."""
        for each in moves:
            require(each.rule in MOVES and not each.children, f"there is no move {each.rule}")
            MOVES[each.rule](self, *map(self._spelt, each.arguments))

    def _spelt(self, argument: Any) -> Any:
        if isinstance(argument, Relation):
            require(set(argument.symbols) <= SIGNS.keys(), "a relation up to a constant cannot stand in a move")
            self.read(argument.condition)
            return Relation(tuple(map(canonical, argument.sides)), argument.symbols)
        if type(argument) is tuple:
            return tuple(map(self._spelt, argument))
        return self.read(argument) if isinstance(argument, Expr) else argument

    def require(self, relation: Relation) -> None:
        """Reject the move unless the relation is known."""
        if not self.holds(relation):
            raise Rejected(f"it is not known that {relation}")

    def require_true(self, condition: Expr) -> None:
        """Reject the move unless the condition is known."""
        if not self.is_true(self.read(condition)):
            raise Rejected(f"it is not known that {condition}")

    def require_value(self, *trees: Expr) -> None:
        """Reject the move unless the trees are known to have values."""
        for tree in trees:
            if not self.has_value(self.read(tree)):
                raise Rejected(f"{tree} is not known to have a value")

    def require_sure(self) -> None:
        """Reject a move about means within a case on a random formula."""
        require(self.sure is None, "what holds in one case of a random formula says nothing of a mean")


def is_mean(tree: Expr) -> bool:
    """Whether the tree looks at all outcomes at once, as a mean or a hypothesis on laws does."""
    return Trait.AVERAGES in operator(tree.op).traits


def in_range(binder: Expr, index: Expr) -> list[Relation]:
    """What says that an integer lies in the binder's range."""
    lower, upper = binder.args[2:]
    require(infinity(lower) <= 0 <= infinity(upper), "an infinite end is on the wrong side")
    return [Relation(sides, ("<=",)) for sides in ((lower, index), (index, upper)) if not any(map(infinity, sides))]


def _is_natural_power(tree: Expr) -> bool:
    exponent = tree.args[1].rational if tree.op == "pow" else None
    return exponent is not None and exponent.q == 1 and exponent >= 0


Move = Callable[..., None]
MOVES: dict[str, Move] = {}


def move(function: Move) -> Move:
    """Register a move. It may add only what follows from what is known. Its trees reach it in their one spelling."""
    MOVES[function.__name__] = function
    return function


def check_deduction(claim: Claim, moves: Iterable[Proof], is_vacuous: bool = False) -> None:
    """Raises `Rejected` unless the moves lead from the claim's hypotheses to its statement, or to a contradiction."""
    known = Known.of(claim)
    known.run(moves)
    require(known.is_absurd or not is_vacuous, "no contradiction is known")
    known.require(claim.statement)
