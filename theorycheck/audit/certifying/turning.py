"""The facts that lead to an asymptotic statement, in an order in which each follows from those before it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from theorycheck.audit.certifying.stock import Stock
from theorycheck.audit.deriving import Derived
from theorycheck.audit.facts import Established, Instance, unmet
from theorycheck.audit.in_turn import Turns
from theorycheck.audit.model import Statement, Use
from theorycheck.audit.proofs import Proofs
from theorycheck.audit.terms import as_goals, is_property, is_vague, needs_limits
from theorycheck.audit.written_constants import Constants
from theorycheck.kernel.verdicts import Certificate
from theorycheck.search.assembling import Missing
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import var

# Gives the constants and the certificates of a statement that is one use of a fact.
Deducer = Callable[[Statement, Use, Established], tuple[Sequence[Constants], Sequence[Certificate]]]


class TurnFinder:
    """Follows the proof as it is written."""

    def __init__(self, turns: Turns, proofs: Proofs, stock: Stock, deduce: Deducer) -> None:
        self.turns, self.proofs, self.stock, self.deduce = turns, proofs, stock, deduce

    def show(self, derived: Derived) -> None:
        """Make the claim of a passage a fact."""
        passage = derived.passage
        assert passage.claim
        uses = [Use(link.id, link.place) for link in passage.links] or passage.using
        for use, instance in zip(uses, derived.argument.instances, strict=True):
            if instance.claim and instance.claim not in self.turns.facts:
                self._use(use, instance, instance.claim)
        if passage.is_assumed and passage.claim not in self.turns.facts:
            self.turns.add_assumed(derived.statement, passage)
        else:
            self._prove(passage.claim)

    def _use(self, use: Use, instance: Instance, claim: Relation) -> None:
        turns, fact = self.turns, instance.fact
        assert fact.claim
        known = [*turns.known(claim), *turns.scope.declared([claim])]
        for need in as_goals(need for need in unmet(instance.needs, known) if not is_vague(need)):
            if not (is_property(need) or turns.scope.is_structured(need)):
                self._prove(need)
        if not needs_limits(fact.claim, fact.requires):
            turns.add_deduced(claim, *self.deduce(turns.plain(claim), use, fact))
        elif all(value is var(name) for name, value in instance.values.items()):
            self.show(self.proofs.derived[fact.node])
        else:
            self._prove(claim)

    def _prove(self, goal: Relation) -> None:
        if goal in self.turns.facts:
            return
        claim = self.turns.claim(goal)
        certificate = self.stock.certificate(claim)
        if certificate is None:
            raise Missing(f"{goal} could not be shown")
        self.turns.add_proved(goal, certificate)
