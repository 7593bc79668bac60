"""Deciding a claim with unknown functions or sequences, by way of claims about real variables.

For a proof, each hypothesis over an index is taken at the indices that occur. For a witness, each range is made short.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from time import monotonic

from flint import ctx

from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import Known
from theorycheck.kernel.finite_models import Model
from theorycheck.kernel.goals import Lemma, Proof, Rejected, require
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import Certificate, Verdict, refute, replay, satisfies
from theorycheck.search.abstraction import abstraction, concrete
from theorycheck.search.assembling import Assembly, Missing
from theorycheck.search.decide import decide
from theorycheck.search.result import Doubt, Result
from theorycheck.search.witnesses import Refuter, find_example
from theorycheck.syntax.claim import Claim, Relation
from theorycheck.syntax.expr import Expr, infinity, node, number
from theorycheck.syntax.operators import BINDERS, INDEX, unknown_name
from theorycheck.syntax.traversal import applications, substitute, subtrees

SHORT_LENGTHS = (1, 2, 0, 3, -1, 4)
MAX_CASES = 60
MAX_INDEX = 100
MAX_INSTANCES = 12
# An instance brings new indices, at which the hypotheses are taken in the next round.
ROUNDS = 2
EFFORTS = 3
# The share of the time that one claim about real variables may take.
SHARE = 0.25


def decide_unknowns(claim: Claim, seconds: float) -> Result:
    """The kernel's verdict on the claim, or the reason why there is none."""
    start = monotonic()
    attempt = _Attempt(claim, start + seconds, seconds * SHARE)
    outcome, certificate = attempt.run()
    return Result(claim, outcome, round(monotonic() - start, 4), certificate)


class _Unrolling(Model):
    """Gives values only to the variables of ranges and indices, and writes out each sum and each `All`."""

    def closed(self, tree: Expr) -> Expr:
        return substitute(tree, self.point)

    def applied(self, op: str, args: list[Expr]) -> Expr:
        if not op.endswith(INDEX):
            return node(op, *args)
        indices = [self.exact(arg) for arg in args]
        require(
            all(-MAX_INDEX <= (index.rational or 0) <= MAX_INDEX for index in indices), "the witness would be too long"
        )
        return node(op, *indices)


class _Attempt:
    def __init__(self, claim: Claim, deadline: float, share: float) -> None:
        self.claim, self.deadline, self.share = claim, deadline, share
        self.cases = list(islice(self._short_cases(), MAX_CASES))

    def run(self) -> tuple[Verdict | Doubt, str | None]:
        if verdict := self._refuted(0):
            return verdict, None
        try:
            text = dumps(Certificate(self.claim, self._example(), self._proof()))
            return replay(loads(text)), text
        except (Missing, Rejected) as reason:
            doubt = Doubt(str(reason), timed_out=not self._has_time())
        verdicts = filter(None, map(self._refuted, range(1, EFFORTS)))
        return next(verdicts, doubt), None

    def _has_time(self) -> bool:
        return monotonic() < self.deadline

    def _is_whole(self, tree: Expr) -> bool:
        return bool(tree.args) and unknown_name(tree.op) in self.claim.integers

    def _short_cases(self) -> Iterator[tuple[Claim, dict[str, Expr], Mapping[str, Expr]]]:
        """Claims about real variables, each with what its variables stand for and the values that made it short."""
        claim = self.claim
        parts = [part for tree in claim.trees for part in subtrees(tree) if not part.is_scalar]
        places = [place for part in parts if part.op in BINDERS for place in part.args[2:]]
        places += [place for part in parts if part.op.endswith(INDEX) for place in part.args]
        names = sorted(frozenset[str]().union(*(place.free for place in places)).intersection(claim.variables))
        choices = islice(product(range(len(SHORT_LENGTHS)), repeat=len(names)), MAX_CASES**2)
        for choice in sorted(choices, key=sum):
            fixed = {name: number(SHORT_LENGTHS[index]) for name, index in zip(names, choice, strict=True)}
            unrolling = _Unrolling(fixed)
            with suppress(Rejected):
                given = [*map(unrolling.relation, claim.given)]
                given += [relation for condition in claim.conditions for relation in unrolling.condition(condition)]
                short = Claim(unrolling.relation(claim.statement), tuple(given), claim.integers)
                scalar, values = abstraction(short, (), self._is_whole)
                if not Context.of(scalar.hypotheses(), scalar.integers).is_empty:
                    yield scalar, values, fixed

    def _refuted(self, effort: int) -> Verdict | None:
        for scalar, values, fixed in self.cases:
            with ctx.workprec(PRECISION):
                found = Refuter(scalar, self._has_time).search(effort) if self._has_time() else None
            if found and (verdict := refute(self.claim, self._point(found.witness or {}, values, fixed))):
                return verdict
        return None

    def _example(self) -> dict[str, Expr]:
        for scalar, values, fixed in self.cases:
            found = find_example(scalar)
            if found is not None and satisfies(self.claim, point := self._point(found, values, fixed)):
                return point
        raise Missing("no point that meets the hypotheses was found")

    def _point(self, found: Mapping[str, Expr], values: dict[str, Expr], fixed: Mapping[str, Expr]) -> dict[str, Expr]:
        return dict.fromkeys(self.claim.variables, number(1)) | concrete(found, values) | dict(fixed)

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
