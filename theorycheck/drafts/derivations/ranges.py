"""The ranges that the text gives to the symbols of a step, there or elsewhere, as facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from theorycheck.drafts.derivations.citing import Citation
from theorycheck.drafts.derivations.customs import is_parameter
from theorycheck.drafts.derivations.goals import Basis, Fact
from theorycheck.drafts.derivations.ledger import RANGING, Ledger, Said, mark
from theorycheck.drafts.derivations.subjects import counters_of, heads
from theorycheck.drafts.derivations.terms import Term, indices, quantities
from theorycheck.drafts.premise_scope import Kind, Origin, Premise


class _End(NamedTuple):
    premise: Premise
    sentence: int
    width: tuple[Fraction, bool]


class Ranges:
    """Knows each end that running text or an assumption gives to a parameter."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._ends: defaultdict[tuple[str, str], list[_End]] = defaultdict(list)
        for said in ledger.said:
            is_general = (said.block.origin is Origin.TEXT or said.block.assumes_all) and not said.mention.is_supposed
            for premise in said.reading.premises if is_general and said.mention.is_asserted else ():
                if premise.kind is Kind.BOUND and premise.end and (condition := ledger.condition(premise)):
                    self._note(premise, condition, said.sentence)

    def _note(self, premise: Premise, condition: Term, sentence: int) -> None:
        subject, limit = condition.args if premise.end == "upper" else condition.args[::-1]
        if is_parameter(subject) and limit.value is not None:
            width = limit.value if premise.end == "upper" else -limit.value
            self._ends[subject.head, premise.end].append(_End(premise, sentence, (width, condition.name == "<=")))

    def of(self, here: Said, terms: Sequence[Term]) -> Iterator[Citation]:
        """Those stated here, and then those lent. A letter that counts here may have meant anything elsewhere."""
        wanted, counting = heads(*terms), set[str]().union(*map(indices, terms))
        own, ranged = set(map(mark, here.reading.premises)), set[str]()
        for premise in (each for each in reversed(here.firm) if each.kind in RANGING and mark(each) not in own):
            if (condition := self.ledger.condition(premise)) and not wanted.isdisjoint(heads(condition)):
                ranged |= {premise.subject} if premise.end else set()
                yield _cited(premise, condition, Basis.RANGE if is_range(condition) else Basis.FACT)
        for premise in (*_agreed(here.lapsed), *(each for head in sorted(wanted) for each in self._lent(head, here))):
            condition = None if premise.subject in ranged else self.ledger.condition(premise)
            if condition and is_range(condition) and heads(condition) & wanted and not condition.free & counting:
                yield _cited(premise, condition, Basis.LENT)

    def _lent(self, head: str, here: Said) -> Iterator[Premise]:
        """The widest lower and upper end so far. An upper end above 1 is seldom meant to last."""
        for end in ("lower", "upper"):
            earlier = [each for each in self._ends[head, end] if each.sentence < here.sentence]
            if earlier and (widest := max(earlier, key=lambda each: each.width)).width[0] <= 1:
                yield widest.premise


def is_range(condition: Term) -> bool:
    """Whether it bounds a symbol by a number, orders formulas in plain variables, or says that one is whole."""
    if condition.op == "whole" or condition.name == "==":
        return condition.op == "whole"
    found = list(quantities(condition))
    is_plain = all(each.op == "sym" and not each.free - {each.name} for each in found)
    return is_plain or (len(found) == 1 and found[0].op == "sym" and found[0] in condition.args)


def _agreed(lapsed: Sequence[Premise]) -> Iterator[Premise]:
    """The ranges by numbers that earlier sentences gave, for each variable on which they do not differ."""
    for subject in dict.fromkeys(premise.subject for premise in lapsed):
        own = [premise for premise in lapsed if premise.subject == subject]
        latest = [premise for premise in own if premise.sentence == own[-1].sentence]
        if {premise.relation for premise in own} == {premise.relation for premise in latest}:
            yield from (premise for premise in latest if premise.kind is Kind.BOUND and premise.end)


def _cited(premise: Premise, condition: Term, basis: Basis) -> Citation:
    """What an argument supposes of one term of a sequence is not said of the others."""
    is_supposed = premise.origin in (Origin.CASE, Origin.SENTENCE, Origin.PROOF) and basis is not Basis.LENT
    schematic = () if is_supposed else tuple(sorted(counters_of(condition)))
    return Citation(Fact(condition, basis, schematic, counters=schematic), premise.place)
