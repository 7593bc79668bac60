"""What makes a statement about a limit or a sample size follow from several verdicts. This is trusted.

No deduction holds a limit. But facts that each hold beyond some threshold hold together beyond the largest. So they are
shown in turn, at the statement's own symbols, each under its hypotheses and the facts before it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from theorycheck.audit.hiding import as_decided, unseen, variables_for
from theorycheck.audit.meaning import Certified, Meaning
from theorycheck.audit.model import Statement, WrittenStep
from theorycheck.audit.terms import hypotheses_of, is_asymptotic, is_vague
from theorycheck.audit.written_constants import Constants, as_hypotheses, can_be_assumed, pieces
from theorycheck.kernel.goals import ASSUMED, Lemma, Proof, require
from theorycheck.kernel.verdicts import Certificate, Verdict, replay
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.traversal import outer_subtrees


class Turns:
    """The `facts` that have been shown so far for one statement. Each method raises `Rejected` rather than add one."""

    def __init__(self, statement: Statement, meaning: Meaning, earlier: Sequence[Verdict]) -> None:
        self.statement, self.scope, self.meaning, self.earlier = statement, statement.scope, meaning, earlier
        self.limit = next((each for each in statement.given if each.is_limit), None)
        self.fixed = _fixed(statement.conclusion, self.limit)
        self.facts: list[Relation] = []
        self._parts: list[Certified] = []

    def known(self, goal: Relation) -> list[Relation]:
        """The hypotheses and the facts. The constant of `n >~ f` is chosen once, for the statement's own claim."""
        is_last = goal == self.statement.claim
        given = [each for each in self.statement.hypotheses if is_last or each.is_limit or not is_vague(each)]
        usable = [piece for fact in self.facts for piece in pieces(fact) if can_be_assumed(piece)]
        return [*given, *as_hypotheses(usable, self.scope)]

    def claim(self, goal: Relation) -> Claim:
        """The claim that a fact follows from what is known."""
        scope, known = self.scope, self.known(goal)
        given = scope.in_force(scope.names([goal, *filter(is_vague, known)]), known)
        self._check_helpers(goal)
        claim = Claim(goal, given, scope.integers(scope.names([goal, *given])))
        hidden = variables_for(unseen(claim, scope), claim, scope)
        valued = {part for relation in known for side in relation.sides for part in outer_subtrees(side)}
        require(valued.issuperset(hidden), f"a part of {goal} is not known to have a value")
        return as_decided(claim, hidden, scope, frozenset() if self.limit else self.fixed)

    def add_proved(self, goal: Relation, certificate: Certificate) -> None:
        """Take in a fact, given a certificate of its `claim`."""
        require(certificate.claim.fields() == self.claim(goal).fields(), "the certificate is about another claim")
        verdict = replay(certificate, self.earlier)
        require(verdict.name == "proved", f"{goal} is not proved")
        self._add(goal, Certified([certificate], [verdict]))

    def plain(self, goal: Relation) -> Statement:
        """The statement that a fact holds wherever those known things do that are not asymptotic."""
        statement = self.statement
        given = tuple(each for each in (*statement.given, *self.facts) if not is_asymptotic(each))
        conclusion = WrittenStep(f"{statement.id}.turn", statement.place, self.scope, goal, depends=self.fixed)
        return replace(statement, given=given, steps=(), conclusion=conclusion, printed=None)

    def add_deduced(self, goal: Relation, constants: Sequence[Constants], certificates: Sequence[Certificate]) -> None:
        """Take in a fact, given the certificates of its `plain` statement."""
        self._check_helpers(goal)
        self._add(goal, self.meaning.certified(self.plain(goal), constants, certificates, self.earlier))

    def add_assumed(self, owner: Statement, prose: WrittenStep) -> None:
        """Take in the claim of a cited or argued step, if it is about the same symbols and its hypotheses are known."""
        assert prose.is_assumed and prose.claim
        goal, theirs = prose.claim, prose.scope
        claim = theirs.claim(goal, owner.behind(prose))
        self._check_helpers(goal)
        known = {*self.known(goal), *self.scope.declared([goal])}
        require(known.issuperset(hypotheses_of(claim)), f"a hypothesis of {prose.id} is not met word for word")
        require(all(theirs.symbols[name] == self.scope.symbols.get(name) for name in claim.names), "the symbols differ")
        require(_fixed(prose, claim.limit) & claim.names <= self.fixed, f"the constants of {prose.id} are not fixed")
        lemma = Lemma(prose.id, claim, Proof(ASSUMED, (f"{prose.basis}: {prose.text}",)))
        self._add(goal, Certified([], [], frozenset((*owner.assumes, *prose.assumes)), [lemma]))

    def certified(self) -> Certified:
        """All that shows the statement, with the certificate of its own claim first."""
        require(self.facts[-1:] == [self.statement.claim], "the last fact is not the statement's claim")
        parts = self._parts[::-1]
        return Certified(
            [each for part in parts for each in part.certificates],
            [each for part in parts for each in part.verdicts],
            frozenset().union(*(part.assumes for part in parts)),
            [each for part in parts for each in part.granted],
        )

    def _add(self, goal: Relation, part: Certified) -> None:
        require(self.statement.claim not in self.facts, "nothing follows the statement's claim")
        self.facts.append(goal)
        self._parts.append(part)

    def _check_helpers(self, goal: Relation) -> None:
        """A symbol that the statement does not have must have a value whatever the others are."""
        for declared in set(self.scope.declared([goal])).difference(self.statement.hypotheses):
            is_alone = declared.is_scalar and len(declared.free) == 1
            require(is_alone, f"the proof passes through a symbol with the range {declared}")


def _fixed(passage: WrittenStep | None, limit: Relation | None) -> frozenset[str]:
    """The symbols on which the passage's constants and threshold may depend."""
    assert passage
    symbols = passage.scope.symbols
    return frozenset(symbols) - passage.scope.moving(limit, symbols) if limit else passage.depends
