"""Goals that imply a given one, and leave out what its two sides share. This is trusted.

Equal parts make equal wholes in any context. A smaller part makes a smaller whole in a monotone one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from theorycheck.drafts.derivations.goals import Basis, Given, Goal
from theorycheck.drafts.derivations.kinds import Rank, rank
from theorycheck.drafts.derivations.norms import by_parts
from theorycheck.drafts.derivations.terms import (
    BINDERS,
    ONE,
    OO,
    ZERO,
    E,
    Term,
    add,
    addends,
    apart,
    bare,
    compare,
    div,
    factors,
    mul,
    quantities,
    replaced,
    substitute,
)

_INCREASING = frozenset(("exp", "log", "sqrt", "floor", "ceil", "min", "max", "tanh", "atan", "erf", "Phi"))
_MONOTONE_BINDERS = frozenset(("sum", "sup", "inf", "int"))


def stripped(goal: Goal, is_likely: Callable[[Goal], bool]) -> list[Goal]:
    """The smallest goals that seem to hold and together imply this one. None are left if its sides are the same."""
    left, right = goal.relation.args
    if left == right and goal.relation.name in ("==", "<="):
        return []
    for goals in reductions(goal):
        if all(map(is_likely, goals)):
            return [leaf for each in goals for leaf in stripped(each, is_likely)]
    return [goal]


def reductions(goal: Goal) -> Iterator[list[Goal]]:
    """Each way to take one layer off both sides, as the goals that it leaves."""
    (left, right), sign = goal.relation.args, goal.relation.name
    mine, theirs, shared = apart(addends(left), addends(right))
    if shared:
        yield [goal.asking(compare(add(*mine), sign, add(*theirs)))]
    yield from _merged(goal)
    if sign not in ("==", "<="):
        return
    if len(mine) == len(theirs) > 1:
        yield [goal.asking(compare(a, sign, b)) for a, b in zip(mine, theirs, strict=True)]
    if sign == "<=" and left.op == "norm":
        yield from ([goal.asking(each) for each in needed] for needed in by_parts(left, right))
    if not {"mul", "div"}.isdisjoint((left.op, right.op)):
        yield from _without_factors(goal)
    if (left.op, left.name, len(left.args)) != (right.op, right.name, len(right.args)):
        return
    if left.op in BINDERS:
        yield from _under_binder(goal)
    elif sign == "==" and left.args:
        yield from _equal_arguments(goal)
    elif sign == "<=":
        yield from _ordered_arguments(goal)


def _merged(goal: Goal) -> Iterator[list[Goal]]:
    """Two values of one function, one on each side and nowhere else, are one if their arguments are equal."""
    mine, theirs = (dict.fromkeys(quantities(side)) for side in goal.relation.args)
    for a, b in product((each for each in mine if each not in theirs), (each for each in theirs if each not in mine)):
        is_pair = bare(a).op == bare(b).op == "app" and a.head == b.head
        if is_pair and {a, b} != {*goal.relation.args}:
            yield [goal.asking(compare(a, "==", b)), goal.asking(replaced(goal.relation, b, a))]


def _without_factors(goal: Goal) -> Iterator[list[Goal]]:
    """Only numbers are taken out, since only they commute. In an inequality they must have one sign."""
    (left, right), sign = goal.relation.args, goal.relation.name
    numbers = [[each for each in _factors(side) if rank(each) is Rank.NUMBER] for side in (left, right)]
    if not (shared := apart(*numbers)[2]):
        return
    mine, theirs = (mul(*apart(_factors(side), shared)[0]) for side in (left, right))
    if sign == "==":
        yield [goal.asking(compare(mine, sign, theirs))]
        return
    yield [goal.asking(compare(mine, sign, theirs)), *(goal.asking(compare(ZERO, sign, each)) for each in shared)]
    yield [goal.asking(compare(theirs, sign, mine)), goal.asking(compare(mul(*shared), sign, ZERO))]


def _factors(term: Term) -> list[Term]:
    """Those of a product or a quotient, with 1 over each factor of a divisor."""
    if term.op == "div":
        return [*_factors(term.args[0]), *(div(ONE, each) for each in factors(term.args[1]))]
    return [each for arg in term.args for each in _factors(arg)] if term.op == "mul" else [term] * (term != ONE)


def _equal_arguments(goal: Goal) -> Iterator[list[Goal]]:
    left, right = map(bare, goal.relation.args)
    if (left.op, left.name, len(left.args)) != (right.op, right.name, len(right.args)) or left.op in BINDERS:
        if left.op == right.op == "bind" and left.name == right.name:
            yield from _under_binder(goal.asking(compare(left, "==", right)))
        return
    pairs = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
    is_one_function = left.op != "app" or left.args[0] == right.args[0]
    if is_one_function and left.op not in ("ind", "add") and pairs and all(rank(a) is rank(b) for a, b in pairs):
        yield [goal.asking(compare(a, "==", b)) for a, b in pairs]
    elif left.op == "ind":
        yield from _equal_conditions(goal, left.args[0], right.args[0])


def _equal_conditions(goal: Goal, left: Term, right: Term) -> Iterator[list[Goal]]:
    left, right = bare(left), bare(right)
    if (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args)) and left.op in ("cmp", "event"):
        yield [goal.asking(compare(a, "==", b)) for a, b in zip(left.args, right.args, strict=True) if a != b]


def _ordered_arguments(goal: Goal) -> Iterator[list[Goal]]:
    left, right = goal.relation.args

    def below(a: Term, b: Term) -> Goal:
        return goal.asking(compare(a, "<=", b))

    mine, theirs = left.args, right.args
    if left.op == "neg":
        yield [below(theirs[0], mine[0])]
    elif left.op == "fn" and left.name in _INCREASING:
        yield [below(a, b) for a, b in zip(mine, theirs, strict=True)]
    elif left.op == "mean" and mine[1:] == theirs[1:]:
        yield [below(mine[0], theirs[0])]
    elif left.op == "div" and mine[1] == theirs[1]:
        yield [below(mine[0], theirs[0]), below(ZERO, mine[1])]
    elif left.op == "div" and mine[0] == theirs[0]:
        yield [below(theirs[1], mine[1]), below(ZERO, theirs[1]), below(ZERO, mine[0])]
    elif left.op == "pow" and mine[0] == theirs[0] == E:
        yield [below(mine[1], theirs[1])]
    elif left.op == "pow" and mine[1] == theirs[1]:
        yield [below(mine[0], theirs[0]), below(ZERO, mine[0]), below(ZERO, mine[1])]


def _under_binder(goal: Goal) -> Iterator[list[Goal]]:
    """The bodies are compared at any one value of the variable, of which nothing that was known before is kept."""
    (left, right), sign = goal.relation.args, goal.relation.name
    (mine, bound, domain), (theirs, other, _) = left.args, right.args
    is_monotone = sign == "==" or left.op in _MONOTONE_BINDERS
    if domain != right.args[2] or not is_monotone or bound.name in right.free | domain.free:
        return
    given = [each for old in goal.given for each in _opened(old, (bound, other), domain)]
    may_run_backwards = left.op == "int" and sign == "=="
    given += [Given(condition, Basis.CERTAIN) for condition in membership(bound, domain) if not may_run_backwards]
    inner = compare(mine, sign, substitute(theirs, {other.name: bound}))
    renamed = goal.changed(lambda term: substitute(term, {other.name: bound}))
    goals = [replace(goal, relation=inner, given=tuple(given), pins=goal.pins + renamed.pins * (other != bound))]
    is_oriented = left.op == "int" and domain.op == "interval" and sign != "==" and domain.args[1] != OO
    yield goals + [goal.asking(compare(domain.args[0], "<=", domain.args[1])) for _ in range(is_oriented)]


def _opened(given: Given, bounds: tuple[Term, Term], domain: Term) -> Iterator[Given]:
    condition, bound = given.condition, bounds[0]
    if bound.name in condition.free:
        return
    if condition.op == "all" and condition.args[1] in bounds and condition.args[2] == domain:
        yield given._replace(condition=substitute(condition.args[0], {condition.args[1].name: bound}))
    else:
        yield given


def membership(bound: Term, domain: Term) -> Iterator[Term]:
    """What is known of a variable that runs over the domain."""
    if domain.op == "range":
        yield Term("whole", "", (bound,))
    if domain.op == "set":
        return
    low, high = domain.args
    signs = ["<" if bracket in "()" else "<=" for bracket in domain.name or "[]"]
    if OO not in low.args:
        yield compare(low, signs[0], bound)
    if high != OO:
        yield compare(bound, signs[1], high)
