"""The search for the facts that a step rests on. Those come first that leave its sides speaking of the same things."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from theorycheck.drafts.derivations.customs import with_customs
from theorycheck.drafts.derivations.goals import Basis, Fact, Given, Goal, Question
from theorycheck.drafts.derivations.kinds import Hints, IllSorted, Kinds, rank
from theorycheck.drafts.derivations.matching import Instance, Targets
from theorycheck.drafts.derivations.solving import pins
from theorycheck.drafts.derivations.terms import BINDERS, Term, bare, for_all, indices, opened, operands, quantities, swapped
from theorycheck.drafts.derivations.trials import pinned

MAX_STATES, MAX_FACTS_USED, MAX_SIZE = 14, 4, 500
_PINS_A_FACT = 2


class State(NamedTuple):
    """A goal whose atoms are marked, and the number of things that only one side speaks of, once its facts are put in."""

    goal: Goal
    mismatch: int


def states(question: Question) -> Iterator[State]:
    """The step by itself, and then with more and more facts."""
    order, seen = count(), set[Term]()
    queue = [(0.0, next(order), Goal(question.relation), question.relation)]
    for _ in range(MAX_STATES):
        if not queue:
            return
        _, _, goal, current = heappop(queue)
        with suppress(IllSorted):
            yield State(_completed(goal, question), mismatch(current))
        for position, longer, after in _extensions(goal, current, question) if len(goal.pins) < MAX_FACTS_USED else ():
            if after not in seen and after.size <= MAX_SIZE:
                seen.add(after)
                heappush(queue, (mismatch(after) + 0.7 * len(longer.pins) + position / 50, next(order), longer, after))


def mismatch(relation: Term) -> int:
    """The number of atoms that stand on one side alone."""
    return len(subjects(relation.args[0]) ^ subjects(relation.args[1]))


@lru_cache(maxsize=1 << 14)
def subjects(term: Term) -> frozenset[str]:
    """What the term speaks of. All the terms of a sequence are one thing in a sum."""
    term = bare(term)
    if term.op == "slack":
        return frozenset()
    if term.op in BINDERS:
        return frozenset(each.partition("<")[0] for each in subjects(term.args[0]) - subjects(term.args[1]))
    if term.op in ("sym", "blob", "event"):
        return frozenset((term.key if term.args else term.key.partition("<")[0],))
    inner = frozenset[str]().union(*map(subjects, operands(term)))
    return inner | {term.head} if term.op == "app" else inner


def _extensions(goal: Goal, current: Term, question: Question) -> Iterator[tuple[int, Goal, Term]]:
    """The goal with one more instance of a fact, the position of that fact, and the relation with it put in."""
    targets, has_mean = Targets([goal.relation, current]), "mean:" in current.key
    used = {each.condition for each in goal.given}
    for position, fact in enumerate(question.facts):
        if fact.basis is not Basis.FACT or (fact.is_likely and has_mean):
            continue
        for instance in targets.instances(fact):
            longer = _with_instance(goal, instance, fact, position)
            if longer is None or for_all(instance.scope, instance.relation) in used:
                continue
            for pin in islice(pins(pinned(instance.relation, goal.pins), current), _PINS_A_FACT):
                yield position, replace(longer, pins=(*goal.pins, pin)), swapped(current, *pin)


def _with_instance(goal: Goal, instance: Instance, fact: Fact, position: int) -> Goal | None:
    """A condition on indices alone is taken to be met. Any other is owed, unless it would be owed for all of a scope."""
    counting = indices(instance.relation) | {bound.name for bound, _ in instance.scope}
    plain = [each for each in instance.conditions if each.free & counting and _is_linear(each)]
    owed = [each for each in instance.conditions if each not in plain]
    if any(bound.name in each.free for each in owed for bound, _ in instance.scope):
        return None
    given = [Given(for_all(instance.scope, each), Basis.CUSTOM) for each in plain]
    given.append(Given(for_all(instance.scope, instance.relation), fact.basis, position))
    return replace(goal.assuming(*given), owed=(*goal.owed, *owed))


def _is_linear(condition: Term) -> bool:
    is_of_letters = all(each.is_variable for each in quantities(condition))
    return condition.op == "whole" or (is_of_letters and not any(op in condition.key for op in ("mul:", "div:", "pow:", "fn:")))


def _completed(goal: Goal, question: Question) -> Goal:
    """The goal with its atoms marked and its ranges. Raises `IllSorted`."""
    goal = _with_ranges(goal, question)
    try:
        marked = _marked(goal, question.hints)
    except IllSorted:  # What is a matrix elsewhere may be a vector or a number here.
        marked = _marked(goal, replace(question.hints, matrices=frozenset()))
    return with_customs(marked, question.reals)


def _marked(goal: Goal, hints: Hints) -> Goal:
    marked = goal.changed(Kinds(goal.relation, goal.terms[1:], hints).marked)
    for given in (marked.relation, *marked.owed, *(each.condition for each in marked.given)):
        rank(opened(given)[1])
    return marked


def _with_ranges(goal: Goal, question: Question) -> Goal:
    targets = Targets(goal.terms)
    ranges = [
        Given(for_all(instance.scope, instance.relation), fact.basis, position)
        for position, fact in enumerate(question.facts)
        if fact.basis is not Basis.FACT
        for instance in targets.instances(fact)
    ]
    keys = " ".join(term.key for term in goal.terms)
    for _ in range(2):
        wanted = [each for each in ranges if any(part.key in keys for part in _compared(each.condition))]
        keys += " ".join(each.condition.key for each in wanted)
    return goal.assuming(*wanted)


def _compared(condition: Term) -> Iterator[Term]:
    return (each for side in opened(condition)[1].args for each in quantities(side))
