"""Putting known bounds end to end, and finding the constant of the result."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial, reduce

from theorycheck.audit.transitivity import REVERSED, composition, path
from theorycheck.audit.written_constants import Bound, Constants, bounds
from theorycheck.constants.templates import has_big_o, hides_constant
from theorycheck.search.assembling import Assembly, Missing
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, Expr


def compose(assembly: Assembly, goal: Relation, facts: Mapping[Relation, Constants]) -> Constants:
    """Show a piece of a claim from the comparisons that are known with these constants, and return its own."""
    known = [bound for link, constants in facts.items() for bound in bounds(link, constants)]
    if not hides_constant(goal):
        for link in goal.comparisons():
            if not assembly.known.holds(link):
                _reach(assembly, Bound(link.sides[0], link.symbols[0], link.sides[1]), known)
        return Constants()
    errors = [side for side in goal.sides if has_big_o(side)]
    sizes = (constants.size for link, constants in facts.items() if any(side in errors for side in link.sides))
    constants = Constants(size=next(sizes, ONE))
    for bound in bounds(goal, constants):
        factor = _reach(assembly, bound, known)
        constants = constants._replace(low=factor) if ">" in bound.symbol else constants._replace(high=factor)
    return constants


def _reach(assembly: Assembly, goal: Bound, known: list[Bound]) -> Expr:
    """Show the bound, and return its factor."""
    directed = {(b.left, b.symbol, b.right): (b, b) for b in known}
    for bound in known:
        backwards = Bound(bound.right, REVERSED[bound.symbol], bound.left, ONE / bound.factor)
        directed.setdefault((backwards.left, backwards.symbol, backwards.right), (backwards, bound))
    way = path(goal.left, goal.symbol, goal.right, directed)
    if way is None:
        raise Missing(f"{goal.left} {goal.symbol} {goal.right} does not follow from the facts that it uses")
    for link, source in map(directed.__getitem__, way):
        _derive(assembly, link, source)
    whole = reduce(partial(_joined, assembly), (directed[link][0] for link in way))
    factor = whole.factor if "~" in goal.symbol else ONE
    _derive(assembly, goal._replace(factor=factor), whole)
    return factor


def _joined(assembly: Assembly, first: Bound, second: Bound) -> Bound:
    both = Bound(first.left, composition([first.symbol, second.symbol]), second.right, first.factor * second.factor)
    _derive(assembly, both, first, second)
    return both


def _derive(assembly: Assembly, goal: Bound, *premises: Bound) -> None:
    sides = [side for bound in premises for side in (bound.left, bound.right)]
    assembly.derive(goal.relation, [bound.relation for bound in premises], sides)
