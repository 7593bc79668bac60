"""The ranges that the text gives to its symbols, as facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from theorycheck.drafts.derivations.customs import is_parameter
from theorycheck.drafts.derivations.ledger import Ledger
from theorycheck.drafts.derivations.terms import Term, compare
from theorycheck.drafts.premise_scope import Kind, Origin, Premise
from theorycheck.errors import InputError
from theorycheck.notation.typeset import to_latex
from theorycheck.notation.written import tidied
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr, var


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

    @cached_property
    def lendable(self) -> dict[str, list[Premise]]:
        """For each parameter, the widest lower and upper end that running text or an assumption gives it anywhere."""
        stated: defaultdict[tuple[str, str], dict[Premise, None]] = defaultdict(dict)
        for said in self.ledger.said:
            is_general = said.block.origin is not Origin.PROOF and not said.mention.is_supposed
            for premise in said.reading.premises if is_general and said.mention.is_asserted else ():
                if premise.kind is Kind.BOUND and premise.end:
                    stated[premise.subject, premise.end][premise] = None
        found = defaultdict(list)
        for (_, end), premises in stated.items():
            if widths := sorted(self._widths(list(premises), end), key=lambda each: each[0]):
                found[widths[-1][1]].append(widths[-1][2])
        return found

    def _widths(self, premises: list[Premise], end: str) -> Iterator[tuple[tuple[float, bool], str, Premise]]:
        for premise in premises:
            if condition := self.condition(premise):
                subject, limit = condition.args if end == "upper" else condition.args[::-1]
                if is_parameter(subject) and limit.value is not None and (end == "lower" or limit.value <= 1):
                    yield (
                        (float(limit.value if end == "upper" else -limit.value), condition.name == "<="),
                        subject.head,
                        premise,
                    )
