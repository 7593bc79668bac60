"""The ranges that the text gives to its symbols, as facts."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from theorycheck.drafts.derivations.customs import is_parameter
from theorycheck.drafts.derivations.ledger import Ledger, Said
from theorycheck.drafts.derivations.terms import Term, compare
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.errors import InputError
from theorycheck.notation.typeset import to_latex
from theorycheck.notation.written import tidied
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var


class _End(NamedTuple):
    premise: Premise
    sentence: int
    width: tuple[Fraction, bool]


class Ranges:
    """Reads the premises of a draft again, as terms."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._terms: dict[Expr, Term | None] = {}
        self._conditions: dict[tuple[object, ...], Term | None] = {}

    def term(self, tree: Expr) -> Term | None:
        """A formula of a premise."""
        if tree not in self._terms:
            opaque = filter(None, map(self.ledger.quantities.by_name.get, tree.free))
            try:
                tokens = tidied(to_latex(tree, {each.name: "{" + each.latex + "}" for each in opaque}), as_pasted=False)
                self._terms[tree] = self.ledger.reader(tokens, tree.free).side(tokens)
            except InputError:
                self._terms[tree] = None
        return self._terms[tree]

    def condition(self, premise: Premise) -> Term | None:
        """What a premise says, if that is a comparison or that its subject is whole."""
        key = premise.kind, premise.subject, premise.relation
        if key not in self._conditions:
            self._conditions[key] = self._condition(premise)
        return self._conditions[key]

    def _condition(self, premise: Premise) -> Term | None:
        if premise.kind is Kind.INTEGER:
            return (subject := self.term(var(premise.subject))) and Term("whole", "", (subject,))
        if premise.relation is None or premise.requires or premise.kind not in (Kind.BOUND, Kind.DEFINITION):
            return None
        return self.comparison(premise.relation)

    def comparison(self, relation: Relation) -> Term | None:
        """One comparison of a premise."""
        left, right = map(self.term, relation.sides)
        return left and right and compare(left, relation.symbols[0], right)

    def lent(self, head: str, here: Said) -> list[Premise]:
        """The widest lower and upper end that running text or an assumption has so far given a parameter."""
        found = []
        for end in ("lower", "upper"):
            stated = [each for each in self._general[head, end] if each.sentence < here.sentence]
            widest = max(stated, key=lambda each: each.width, default=None)
            found += [widest.premise] if widest and widest.width[0] <= 1 else []
        return found

    @cached_property
    def _general(self) -> defaultdict[tuple[str, str], list[_End]]:
        found = defaultdict(list)
        for said in self.ledger.said:
            is_general = (said.block.origin is Origin.TEXT or said.block.assumes_all) and not said.mention.is_supposed
            for premise in said.reading.premises if is_general and said.mention.is_asserted else ():
                if premise.kind is Kind.BOUND and premise.end and (condition := self.condition(premise)):
                    subject, limit = condition.args if premise.end == "upper" else condition.args[::-1]
                    if is_parameter(subject) and limit.value is not None:
                        width = limit.value if premise.end == "upper" else -limit.value
                        found[subject.head, premise.end].append(
                            _End(premise, said.sentence, (width, condition.name == "<="))
                        )
        return found
