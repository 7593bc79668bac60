"""The search for the facts that a step rests on. Those come first that leave its sides speaking of the same things."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from theorycheck.drafts.derivations.conditions import at_ends, may_be_granted
from theorycheck.drafts.derivations.customs import with_customs
from theorycheck.drafts.derivations.goals import Basis, Given, Goal, Question
from theorycheck.drafts.derivations.kinds import Hints, IllSorted, Kinds, rank
from theorycheck.drafts.derivations.matching import Instance, Targets
from theorycheck.drafts.derivations.norms import bounds
from theorycheck.drafts.derivations.solving import pins
from theorycheck.drafts.derivations.subjects import mismatch, subjects
from theorycheck.drafts.derivations.terms import (
    Term,
    add,
    addends,
    apart,
    for_all,
    indices,
    opened,
    quantities,
    swapped,
    unmarked,
)
from theorycheck.drafts.derivations.trials import pinned

MAX_STATES, MAX_FACTS_USED, MAX_SIZE = 18, 5, 500
_PINS_A_FACT = 2


class State(NamedTuple):
    """A goal whose atoms are marked, and the mismatch of its sides once its facts are put in."""

    goal: Goal
    mismatch: int


def states(question: Question) -> Iterator[State]:
    """The step by itself, and then with more and more facts."""
    order, seen = count(), set[Term]()
    queue = [(0.0, next(order), 0.0, Goal(question.relation), question.relation)]
    for left in reversed(range(MAX_STATES)):
        if not queue:
            return
        _, _, spent, goal, current = heappop(queue)
        with suppress(IllSorted):
            yield State(_completed(goal, question), mismatch(current))
        for each in _extensions(goal, current, question) if left and len(goal.pins) < MAX_FACTS_USED else ():
            if each.after not in seen and each.after.size <= MAX_SIZE:
                seen.add(each.after)
                # A fact that speaks only of what the step does is worth a trial, however little it seems to bring.
                is_own = not goal.pins and subjects(each.fact) <= subjects(current)
                cost = spent + each.cost(current)
                heappush(queue, (cost + mismatch(each.after) * (not is_own), next(order), cost, each.goal, each.after))


class _Extension(NamedTuple):
    """The goal with one more fact, the position of that among all, and the relation `after` it is put in."""

    goal: Goal
    fact: Term
    position: int
    after: Term

    def cost(self, before: Term) -> float:
        """More if it brings the sides no nearer, brings in new things, or is solved for a mere parameter."""
        news, part = len(subjects(self.after) - subjects(before)), self.goal.pins[-1].part
        is_contrived = part.is_variable and part not in self.fact.args and not subjects(self.fact) <= subjects(before)
        own = 0.5 if mismatch(self.after) < mismatch(before) else 1 + min(news, 3) / 2
        return own + 1.5 * is_contrived + self.position / 40


def _extensions(goal: Goal, current: Term, question: Question) -> Iterator[_Extension]:
    differing = _without_shared(current)
    targets = Targets([_without_shared(goal.relation), differing])
    used = {opened(each.condition)[1] for each in goal.given}
    for position, relation, instances in _candidates(targets, differing, question):
        for pin in islice(pins(pinned(relation, goal.pins), differing), _PINS_A_FACT) if relation not in used else ():
            needed = [each for each in instances if targets.holds(pin.part, each)] or instances[:1]
            if longer := _with_instances(goal, needed, position, question):
                yield _Extension(
                    replace(longer, pins=(*goal.pins, pin)), relation, position or 0, swapped(current, *pin)
                )


def _without_shared(relation: Term) -> Term:
    """No fact is needed for a term that both sides have."""
    mine, theirs, _ = apart(*map(addends, relation.args))
    return relation.with_args((add(*mine), add(*theirs)))


def _candidates(
    targets: Targets, current: Term, question: Question
) -> Iterator[tuple[int | None, Term, list[Instance]]]:
    """Each relation that may be used, with the position of its fact and the scopes in which it is wanted."""
    if "norm:" in current.key:
        for bound, scope in bounds(Kinds(current, (), question.hints).marked(current)):
            if "slack:" not in bound.key and "nonnegative:" not in bound.key:
                relation = unmarked(bound)
                yield (
                    None,
                    relation,
                    [Instance(relation, tuple((name, unmarked(domain)) for name, domain in scope), ())],
                )
    for position, fact in enumerate(question.facts):
        is_wanted = fact.basis is Basis.FACT and (question.route is None or position in question.route)
        if is_wanted and not (fact.is_likely and "mean:" in current.key):
            by_relation: defaultdict[Term, list[Instance]] = defaultdict(list)
            for instance in targets.instances(fact):
                by_relation[instance.relation].append(instance)
            yield from ((position, *each) for each in by_relation.items())


def _with_instances(goal: Goal, instances: Sequence[Instance], position: int | None, question: Question) -> Goal | None:
    """The goal under these instances, with each of their conditions stated, granted or owed. None if one cannot be."""
    stated = {fact.relation: index for index, fact in enumerate(question.facts) if not fact.conditions}
    lent = {relation for relation, index in stated.items() if question.facts[index].basis is Basis.LENT}
    extent = () if position is None else question.facts[position].extent
    for relation, scope, conditions in instances:
        counting = indices(relation) | {bound.name for bound, domain in scope if domain.op == "range"}
        for condition in conditions:
            if (ends := at_ends(condition, scope)) is None:
                return None
            for each in ends:
                if each in stated and each not in lent:
                    goal = goal.assuming(Given(each, Basis.RANGE, stated[each]))
                elif each in lent or each in extent or (condition.free & counting and may_be_granted(each)):
                    goal = goal.assuming(Given(each, Basis.GRANTED))
                else:
                    goal = replace(goal, owed=(*goal.owed, each))
        goal = goal.assuming(Given(for_all(scope, relation), Basis.FACT, position, bool(conditions)))
    return goal


def _completed(goal: Goal, question: Question) -> Goal:
    """The goal with its atoms marked and its ranges. Raises `IllSorted`."""
    goal = _with_ranges(goal, question)
    # What is a matrix elsewhere may be a vector or a number here, and what has a range may be a vector.
    for hints in (question.hints, replace(question.hints, matrices=())):
        with suppress(IllSorted):
            return with_customs(_marked(goal, hints), question.reals)
    facts = tuple(each for each in goal.given if each.basis is Basis.FACT)
    return with_customs(_marked(replace(goal, given=facts), replace(question.hints, numbers=())), question.reals)


def _marked(goal: Goal, hints: Hints) -> Goal:
    marked = goal.changed(Kinds(goal.relation, goal.terms[1:], hints).marked)
    for given in (marked.relation, *marked.owed, *(each.condition for each in marked.given)):
        rank(opened(given)[1])
    return marked


def _with_ranges(goal: Goal, question: Question) -> Goal:
    """The goal with the ranges of its symbols, and of those that these bring in."""
    targets = Targets(goal.terms)
    ranges = [
        (instance, Given(for_all(instance.scope, instance.relation), fact.basis, position))
        for position, fact in enumerate(question.facts)
        if fact.basis is not Basis.FACT
        for instance in targets.instances(fact)
    ]
    for _ in range(2):
        wanted = [
            given for each, given in ranges if any(targets.holds(part, each) for part in _compared(each.relation))
        ]
        targets = Targets([*goal.terms, *(each.condition for each in wanted)])
    return goal.assuming(*wanted)


def _compared(condition: Term) -> Iterator[Term]:
    return (each for side in condition.args for each in quantities(side))
