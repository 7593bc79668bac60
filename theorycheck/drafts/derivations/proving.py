"""From a goal to claims that the kernel has proved and that imply it. This is trusted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic

from theorycheck.drafts.derivations.certifying import Certifier
from theorycheck.drafts.derivations.customs import with_values
from theorycheck.drafts.derivations.goals import Basis, Given, Goal
from theorycheck.drafts.derivations.kinds import Hints, IllSorted, Rank, rank
from theorycheck.drafts.derivations.matrices import Expansion
from theorycheck.drafts.derivations.naming import Names, is_enumerated
from theorycheck.drafts.derivations.solving import rewritings
from theorycheck.drafts.derivations.stripping import stripped
from theorycheck.drafts.derivations.terms import (
    BINDERS,
    ONE,
    OO,
    Term,
    compare,
    has_order,
    mapped,
    opened,
    parts,
    replaced,
)
from theorycheck.drafts.derivations.translating import Depth, Translator, as_taken, is_formula, is_transcendental
from theorycheck.drafts.derivations.trials import Laboratory
from theorycheck.drafts.derivations.typesetting import latex
from theorycheck.search.result import Result

_FINITE = "a sum, an extremum or an integral over a set may be taken over finitely many points"
_SHARE, _COARSE_SHARE = 0.75, 0.2


@dataclass
class Derivation:
    """The proved claims, the hypotheses that they use, what else they assume in words, and the LaTeX of their names."""

    results: list[Result] = field(default_factory=list)
    used: list[Given] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)

    def __iadd__(self, other: Derivation) -> Derivation:
        self.results += other.results
        self.used += other.used
        self.assumed += other.assumed
        return self


class Prover:
    """Proves the goals of one step. Each claim gets a share of the `seconds`, and none is begun once they are spent."""

    def __init__(self, certifier: Certifier, hints: Hints, seconds: float) -> None:
        self.certifier, self.hints, self.seconds = certifier, hints, seconds
        self.laboratory, self.names = Laboratory(), Names()
        # Where the text has other norms, one without a subscript may be any.
        self.euclidean = ("2",) if hints.has_other_norms else ("", "2")
        self._spent = 0.0
        self._known: dict[tuple[Term, tuple[Given, ...]], Derivation | None] = {}

    def derivation(self, goal: Goal) -> Derivation | None:
        """The proof of a goal whose atoms are marked."""
        if OO in goal.relation.args:
            return None
        goal = with_values(goal)
        found = Derivation(
            used=[each for each in goal.given if each.basis in (Basis.VALUE, Basis.GRANTED)],
            spellings=self.names.spellings,
        )
        ranged = replace(goal, given=tuple(each for each in goal.given if not each.is_conditional))
        for each in (goal, *map(ranged.asking, goal.owed)):
            rewritten, equations = _rewritten(each)
            if (part := self._by_parts(with_values(rewritten))) is None:
                return None
            found += part
            found.used += equations
        if not found.results:
            found += self._leaf(Goal(compare(ONE, "==", ONE))) or Derivation()
        return found if found.results else None

    def refutation(self, goal: Goal) -> Derivation | None:
        """A model of the goal's ranges in which it fails, if that needs nothing to be assumed in words."""
        *_, (reading, _, assumed) = self._readings(with_values(goal))
        translation = Translator(reading, self.names, Depth.ALL, self.euclidean).translation()
        if (
            translation is None
            or assumed
            or (result := self.certifier.refutation(translation.claim, self.seconds)) is None
        ):
            return None
        used = [given for reasons in translation.reasons.values() for given in reasons]
        return Derivation([result], used, [], self.names.spellings)

    def is_likely(self, goal: Goal) -> bool:
        """Whether random models have nothing against the goal."""
        return self.laboratory.trial(goal).may_hold

    def _by_parts(self, goal: Goal) -> Derivation | None:
        found, leaves = Derivation(), stripped(goal, self.is_likely)
        for leaf in leaves:
            if (part := self._leaf(leaf)) is None:
                return None if leaves == [goal] else self._leaf(goal)
            found += part
        return found

    def _leaf(self, goal: Goal) -> Derivation | None:
        key = goal.relation, goal.given
        if key not in self._known:
            self._known[key] = None if has_order(goal.relation) else next(self._attempts(goal), None)
        return self._known[key]

    def _attempts(self, goal: Goal) -> Iterator[Derivation]:
        tried = set[object]()
        for reading, depth, assumed in self._readings(goal):
            if self._spent > self.seconds and not goal.relation.is_numeric:
                return
            translation = Translator(reading, self.names, depth, self.euclidean).translation()
            if translation is None or translation.claim in tried:
                continue
            tried.add(translation.claim)
            start = monotonic()
            is_last = depth is Depth.ALL or (depth is Depth.NUMBERS and _is_plain(goal))
            result = self.certifier.proof(translation.claim, self.seconds * (_SHARE if is_last else _COARSE_SHARE))
            self._spent += monotonic() - start
            if result is not None:
                kept = {str(each) for each in (*result.claim.given, *result.claim.conditions, *result.claim.integers)}
                used = [given for each, reasons in translation.reasons.items() if each in kept for given in reasons]
                yield Derivation([result], used, assumed)

    def _readings(self, goal: Goal) -> Iterator[tuple[Goal, Depth, list[str]]]:
        """Each way to put the goal to the kernel: the goal, how far it is looked into, and what that assumes."""
        if any(map(is_transcendental, parts(goal.relation))):
            yield goal, Depth.POLYNOMIALS, []
        yield goal, Depth.NUMBERS, []
        if any(map(_is_unknown_series, parts(goal.relation))):
            goal = replace(goal, pins=()).changed(_with_sets)
        every = [part for term in goal.terms for part in parts(term)]
        assumed = [_FINITE] * any(part.op in BINDERS and is_enumerated(as_taken(part)) for part in every)
        if assumed and goal.relation.name not in ("==", "<="):
            return
        if not any(map(_is_matrix, every)):
            yield goal, Depth.ALL, assumed
            return
        for symmetric in ((), self.hints.symmetric):
            with suppress(IllSorted):
                expansion = Expansion(symmetric, self.euclidean)
                expanded = replace(goal, pins=()).changed(expansion.of)
                yield (
                    expanded,
                    Depth.ALL,
                    assumed + [f"{latex(each)} is symmetric" for each in sorted(expansion.used, key=repr)],
                )


def _is_unknown_series(term: Term) -> bool:
    """Whether it is a series whose terms have no formula."""
    return term.op == "sum" and term.args[2].args[1:] == (OO,) and not is_formula(*term.args[:2])


def _with_sets(term: Term) -> Term:
    """The term with a set, of which nothing is known, for each range without an end."""
    return mapped(
        term, lambda part: Term("set", r"@\ge#", part.args[:1]) if part.op == "range" and OO in part.args else None
    )


def _is_matrix(term: Term) -> bool:
    with suppress(IllSorted):
        return term.op in ("as", "mul") and rank(term) is Rank.MATRIX
    return False


def _is_plain(goal: Goal) -> bool:
    return not any(
        part.op in ("sum", "int", "prod", "sup", "inf", "mean", "norm", "inner") for part in parts(goal.relation)
    )


def _rewritten(goal: Goal) -> tuple[Goal, list[Given]]:
    """The goal with each equation put in that can be, and those."""
    stated, spent = goal.given, []
    for position in (position for position, given in enumerate(stated) if given.basis is Basis.FACT):
        scope, equation = opened(goal.given[position].condition)
        later = [each.condition for each in goal.given[position + 1 :] if each.basis is Basis.FACT]
        found = (pin for targets in ([goal.relation], later) for pin in rewritings(equation, targets))
        if equation.name == "==" and (pin := next(found, None)):
            changed = replace(goal, pins=()).changed(partial(replaced, old=pin.part, new=pin.value, scope=scope))
            goal = replace(changed, pins=goal.pins)
            spent.append(position)
    kept = tuple(each for position, each in enumerate(goal.given) if position not in spent)
    return replace(goal, given=kept), [stated[position] for position in spent]
