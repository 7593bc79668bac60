"""Deciding a claim with unknown functions or sequences, by way of claims about real variables.

For a proof, each hypothesis over an index is taken at the indices that occur.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from time import monotonic

from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import Known
from theorycheck.kernel.goals import Lemma, Proof, Rejected
from theorycheck.kernel.verdicts import Certificate, Verdict, replay
from theorycheck.search.assembling import Assembly, Missing
from theorycheck.search.decide import decide
from theorycheck.search.models.finding import EFFORTS, ModelSearch
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, infinity
from theorycheck.syntax.traversal import applications

MAX_INSTANCES = 12
# An instance brings new indices, at which the hypotheses are taken in the next round.
ROUNDS = 2
# The share of the time that one claim about real variables may take.
SHARE = 0.25


def decide_unknowns(claim: Claim, seconds: float) -> Result:
    """The kernel's verdict on the claim, or the reason why there is none."""
    start = monotonic()
    attempt = _Attempt(claim, start + seconds, seconds * SHARE)
    outcome, certificate = attempt.run()
    return Result(claim, outcome, round(monotonic() - start, 4), certificate)


class _Attempt:
    def __init__(self, claim: Claim, deadline: float, share: float) -> None:
        self.claim, self.deadline, self.share = claim, deadline, share
        self.models = ModelSearch(claim, self._has_time)

    def run(self) -> tuple[Verdict | Doubt, str | None]:
        if verdict := self.models.refutation(0):
            return verdict, None
        try:
            text = dumps(Certificate(self.claim, self._example(), self._proof()))
            return replay(loads(text)), text
        except (Missing, Rejected) as reason:
            doubt = Doubt(str(reason), timed_out=not self._has_time())
        verdicts = filter(None, map(self.models.refutation, EFFORTS[1:]))
        return next(verdicts, doubt), None

    def _has_time(self) -> bool:
        return monotonic() < self.deadline

    def _example(self) -> dict[str, Expr]:
        if (point := self.models.example()) is None:
            raise Missing("no point that meets the hypotheses was found")
        return point

    def _lemma(self, claim: Claim) -> Lemma | None:
        if not self._has_time():
            raise Missing("the time ran out")
        result = decide(claim, min(self.share, self.deadline - monotonic()))
        return Lemma("step", claim, loads(result.certificate).proof) if result.certificate else None

    def _proof(self) -> Proof:
        assembly = Assembly(Known.of(self.claim), self._lemma)
        for _ in range(ROUNDS):
            wanted = _applications([self.claim.statement, *assembly.relations()])
            done: set[Expr] = set()
            while pending := sorted(assembly.known.conditions - done, key=lambda condition: condition.key):
                done.update(pending)
                for condition in pending:
                    for index in _indices(condition, wanted)[:MAX_INSTANCES]:
                        _instantiate(assembly, condition, index)
            _align(assembly, _applications([self.claim.statement, *assembly.relations()]))
            with suppress(Missing):
                assembly.show(self.claim.statement)
                break
        assembly.show(self.claim.statement)
        return assembly.proof


def _applications(relations: Iterable[Relation]) -> list[Expr]:
    return list(dict.fromkeys(part for relation in relations for side in relation.sides for part in applications(side)))


def _indices(condition: Expr, wanted: list[Expr]) -> list[Expr]:
    """The values of the condition's index at which it speaks of one of the wanted applications."""
    body, index = condition.args[:2]
    nowhere, found = Context.of(), []
    for pattern, tree in product(applications(body), wanted):
        for ours, theirs in zip(pattern.args, tree.args, strict=False) if pattern.op == tree.op else ():
            if nowhere.normal(ours - index).free.isdisjoint(index.free):
                found.append(theirs if ours is index else nowhere.normal(theirs - (ours - index)).expr)
    return list(dict.fromkeys(found))


def _instantiate(assembly: Assembly, condition: Expr, index: Expr) -> None:
    """Take the condition at the index, if that can be shown to lie in its range."""
    lower, upper = condition.args[2:]
    trial = assembly.branch()
    with suppress(Missing):
        trial.show_whole(index)
        for sides in ((lower, index), (index, upper)):
            if not any(map(infinity, sides)):
                trial.show(Relation(sides, ("<=",)))
        trial.make("instance", condition, index)
        assembly.adopt(trial)


def _align(assembly: Assembly, trees: list[Expr]) -> None:
    """Make it known that a[(n - 1) + 1] is a[n], and the like."""
    nowhere = Context.of()
    places = list(dict.fromkeys(place for tree in trees for place in tree.args if place.is_scalar))
    for tree in trees:
        for place in (arg for arg in tree.args if arg.is_scalar):
            twin = next(other for other in places if nowhere.equal(other, place))
            with suppress(Missing):
                if twin is not place:
                    assembly.show_value(tree)
                    assembly.show(Relation((place, twin), ("==",)))
                    assembly.make("exchange", Relation((tree, tree), ("==",)), place, twin)
