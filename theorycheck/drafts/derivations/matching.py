"""The instances of a fact that speak of a goal's parts. This is trusted: an instance must follow from its fact."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from theorycheck.drafts.derivations.goals import Fact
from theorycheck.drafts.derivations.terms import (
    ARITHMETIC,
    BINDERS,
    Scope,
    Term,
    add,
    addends,
    collected,
    neg,
    quantities,
    scoped_parts,
    substitute,
)

_LABELS = frozenset((*"xyzwfg", "mu", "theta", "lambda", "sigma", "beta", "alpha", "delta", "eta", "epsilon"))
_MAX_INSTANCES, _MAX_BINDINGS = 10, 40


class Instance(NamedTuple):
    """The relation holds for all values in the scope that meet the conditions."""

    relation: Term
    scope: Scope
    conditions: tuple[Term, ...]


class Targets:
    """The parts of some terms, each with what is bound around it."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._by_shape: defaultdict[tuple[str, str], dict[tuple[Term, Scope], None]] = defaultdict(dict)
        for term in terms:
            for part, scope in scoped_parts(term):
                self._by_shape[part.op, part.name][part, scope] = None

    def holds(self, part: Term, instance: Instance) -> bool:
        """Whether a part of the instance is one of these, with its variables bound in the same way."""
        own = {pair for pair in instance.scope if pair[0].name in part.free}
        others = self._by_shape.get((part.op, part.name), ())
        return any(
            other == part and own == {pair for pair in scope if pair[0].name in part.free} for other, scope in others
        )

    def instances(self, fact: Fact) -> list[Instance]:
        """The fact with those values for its variables that make parts of it some of these, and then as it stands."""
        patterns, found = _patterns(fact), dict[Instance, None]()
        for values, scope in islice(self._bindings(patterns, fact, {}, ()), _MAX_BINDINGS):
            if instance := _instance(fact, tuple(sorted(values.items())), scope):
                found[instance] = None
        return list(dict.fromkeys([*list(found)[:_MAX_INSTANCES], Instance(fact.relation, (), fact.conditions)]))

    def _bindings(
        self, patterns: Sequence[Term], fact: Fact, known: dict[str, Term], around: Scope
    ) -> Iterator[tuple[dict[str, Term], Scope]]:
        """Each match of a pattern, with the variables that it leaves open taken from matches of the later ones."""
        for position, pattern in enumerate(patterns):
            if all(name in known for name in pattern.free.intersection(fact.schematic)):
                continue
            for part, scope in self._by_shape.get((pattern.op, pattern.name), ()):
                values, (short, long) = dict(known), sorted((scope, around), key=len)
                if long[: len(short)] == short and _matches(pattern, part, fact.schematic, values):
                    further = list(islice(self._bindings(patterns[position + 1 :], fact, values, long), _MAX_INSTANCES))
                    yield from [each for each in further if len(set(each[0].values())) == len(each[0])] or [
                        (values, long)
                    ]


@lru_cache(maxsize=1024)
def _patterns(fact: Fact) -> list[Term]:
    """The largest come first, since they fix the most variables."""
    inner = (part for part, scope in scoped_parts(fact.relation) if not scope and part.op not in ARITHMETIC)
    found = sorted(dict.fromkeys((*fact.relation.args, *inner)), key=lambda part: -part.size)
    return [part for part in found if part.args and part.op != "cmp" and not part.free.isdisjoint(fact.schematic)]


@lru_cache(maxsize=1 << 13)
def _instance(fact: Fact, pairs: tuple[tuple[str, Term], ...], scope: Scope) -> Instance | None:
    """None if a variable that is not schematic has the name of a bound one."""
    fixed = fact.relation.free.union(*(each.free for each in fact.conditions)).difference(fact.schematic)
    names = [bound.name for bound, _ in scope]
    if not fixed.isdisjoint(names) or len(set(names)) < len(names):
        return None
    values = dict(pairs)
    if not all(_is_index(value) for name, value in pairs if name in fact.counters):
        return None
    relation = substitute(fact.relation, values)
    needed = set(relation.free)
    for bound, domain in reversed(scope):
        needed |= domain.free if bound.name in needed else set()
    conditions = tuple(substitute(each, values) for each in fact.conditions)
    return Instance(relation, tuple(pair for pair in scope if pair[0].name in needed), conditions)


def _is_index(term: Term) -> bool:
    """Whether it is no mere label, as the `x` of `\\delta_x` is."""
    return all(each.letter not in _LABELS for each in quantities(term))


def _matches(pattern: Term, target: Term, schematic: Sequence[str], values: dict[str, Term]) -> bool:
    if pattern.free.isdisjoint(schematic):
        return pattern == target
    if pattern.is_variable:
        return values.setdefault(pattern.name, target) == target
    moving = [each for each in addends(pattern) if each.value is None] if pattern.op == "add" else []
    if len(moving) == 1 and moving[0].is_variable and moving[0].name in schematic:
        shift = (neg(each) for each in addends(pattern) if each.value is not None)
        return _matches(moving[0], collected(add(target, *shift)), schematic, values)
    if (pattern.op, pattern.name, len(pattern.args)) != (target.op, target.name, len(target.args)):
        return False
    if pattern.op in BINDERS:
        return _matches(pattern.args[2], target.args[2], schematic, values)
    return all(_matches(a, b, schematic, values) for a, b in zip(pattern.args, target.args, strict=True))
