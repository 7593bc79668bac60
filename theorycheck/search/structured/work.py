"""What all scenes of one search share: the clock, the methods, and the claims about real variables tried so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import permutations
from math import inf
from time import process_time
from typing import TYPE_CHECKING, NamedTuple

from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import Known
from theorycheck.kernel.goals import Lemma, Proof, Rejected
from theorycheck.kernel.replay import check
from theorycheck.kernel.spelling import canonical
from theorycheck.search.assembling import Missing
from theorycheck.search.decide import ProofSearch
from theorycheck.search.engine import OutOfTime
from theorycheck.search.models.finding import ModelSearch
from theorycheck.search.samples import samples_of
from theorycheck.search.structured.atoms import Atoms
from theorycheck.search.witnesses import Refuter
from theorycheck.syntax.claim import Claim, as_relation
from theorycheck.syntax.expr import Expr, fresh, node
from theorycheck.syntax.traversal import subtrees

if TYPE_CHECKING:
    from theorycheck.search.structured.scene import Scene

# A method adds facts that bear on the goal, and perhaps the goal. It is given the effort, and may raise `Missing`.
Method = Callable[["Scene", Expr, int], None]
# A rewrite makes it known that an atom equals a plainer formula and returns that, or returns None.
Rewrite = Callable[["Scene", Expr], Expr | None]
# A search that is given more steps than this is first preceded by a search for a witness.
_WORTH_SCREENING = 30
# In units of about a fifth of a millisecond: a method's allowance for each step of the round, and what things cost.
_WORK_PER_STEP, _STEP, _NEW_SEARCH, _GLANCE = 20, 4, 15, 50
# Most steps take far less. A search whose steps take longer on average waits for a later round.
_SECONDS_PER_STEP, _LEAST_SECONDS = 0.002, 0.1
_MAX_DEPTH = 18


class _Spent(Exception):
    """A method has used up its allowance."""


class Methods(NamedTuple):
    """What the search can do. `methods.py` lists it."""

    show: Method
    show_value: Callable[[Scene, Expr], None]
    by_effort: Sequence[Sequence[Method]]
    grounding: Sequence[Method]  # These add what is known of the terms at one index or outcome.
    rewrites: Sequence[Rewrite]
    existence: Sequence[Callable[[Scene, Expr], None]]  # These try to show that a mean has a value.


class Work:
    """The state of the search for one claim. It goes in rounds, each of which gives the scalar search more `steps`."""

    def __init__(self, claim: Claim, methods: Methods, keep_going: Callable[[], bool]) -> None:
        self.claim, self.methods, self.keep_going = claim, methods, keep_going
        self._refuted: dict[tuple[Expr, ...], bool] = {(canonical(claim.statement.condition),): False}
        self.taken = {*claim.names, *(part.name for tree in claim.trees for part in subtrees(tree))}
        self.atoms = Atoms(self.taken)
        self.written = {part for tree in claim.trees for part in subtrees(canonical(tree))}
        self.round, self.effort, self.steps, self._depth = 0, 1, 0, 0
        self._spent, self._limit = 0.0, inf
        self._lemmas: dict[Claim, Lemma | None] = {}
        self.stated: set[tuple[Expr, Expr]] = set()  # Atoms with a form that a hypothesis states, and so stays one.
        self.failures: set[Hashable] = set()  # Costly guesses that no other scene should repeat.
        self._searches: dict[Claim, ProofSearch] = {}
        self._overrun: dict[Claim, int] = {}  # The steps whose time a search has used up.
        self._pause = inf

    def begin_round(self, effort: int, steps: int) -> None:
        """Go on with this effort, and so many steps for each claim about real variables."""
        self.round, self.effort, self.steps = self.round + 1, effort, steps

    def tick(self) -> None:
        """Count one unit of work. Raises `OutOfTime` once the time is up."""
        if not self.keep_going():
            raise OutOfTime
        self._spent += 1
        if self._spent > self._limit:
            raise _Spent

    @contextmanager
    def allowance(self) -> Iterator[None]:
        """Let one method on the claim's own goal do so much work in this round, lest it starve those after it."""
        if self._limit < inf:
            yield
            return
        self._limit = self._spent + _WORK_PER_STEP * self.steps
        try:
            with suppress(_Spent):
                yield
        finally:
            self._limit = inf

    def renew(self, shares: int) -> None:
        """Give the method at work so many allowances from now on. It is for one that follows a plan."""
        if self._limit < inf:
            self._limit = self._spent + shares * _WORK_PER_STEP * self.steps

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """One more goal within the others. Raises `Missing` if there are too many."""
        self.tick()
        if self._depth >= _MAX_DEPTH:
            raise Missing("the goals are nested too deeply")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def new_name(self, stem: str) -> str:
        """A name that no scene has used."""
        name = fresh(stem, self.taken).name
        self.taken.add(name)
        return name

    def is_refuted(self, goal: Expr, assumed: tuple[Expr, ...], known: Known) -> bool:
        """Whether a glance at small models finds one where the assumptions hold and the goal fails."""
        if (goal, *assumed) not in self._refuted:
            fixed = [each for each in assumed if known.sure is None or not known.sorts.is_random(each)]
            cases = [node("not", each) for each in assumed if each not in fixed]
            statement = as_relation(node("or", *cases, goal) if cases else goal)
            claim = Claim(statement, self.claim.given, known.integers, (*self.claim.conditions, *fixed), known.sorts)
            self._spent += _GLANCE
            self._refuted[goal, *assumed] = ModelSearch(claim, self.keep_going).has_witness()
        return self._refuted[goal, *assumed]

    def lemma(self, claim: Claim, steps: int, plan: Callable[[], Proof] | None = None) -> Lemma | None:
        """A proof of a claim about real variables: the planned one, or one that so many steps in all find."""
        if claim in self._lemmas:
            return self._lemmas[claim]
        self.tick()
        if plan is not None:
            with suppress(Rejected):
                self._lemmas[claim] = check(Lemma("step", claim, plan()))[-1]
                return self._lemmas[claim]
        self._spent += _NEW_SEARCH
        if claim not in self._searches and not _is_plausible(claim):
            return self._lemmas.setdefault(claim, None)
        if self._overrun.get(claim, 0) >= steps:
            return None
        self._pause = process_time() + max(steps * _SECONDS_PER_STEP, _LEAST_SECONDS)
        try:
            self._go_on(claim, steps)
        except OutOfTime:
            self.tick()
        if not self._within_pause() and claim not in self._lemmas:
            # A strategy that was cut short has lost its proposals, so a later round starts afresh.
            self._searches.pop(claim, None)
            self._overrun[claim] = steps
        return self._lemmas.get(claim)

    def _within_pause(self) -> bool:
        return self.keep_going() and process_time() < self._pause

    def _go_on(self, claim: Claim, steps: int) -> None:
        prover = self._searches.get(claim) or self._searches.setdefault(claim, ProofSearch(claim, self._within_pause))
        before = prover.search.steps
        if before >= steps:
            return
        proof = prover.go_on("claim", min(steps, _WORTH_SCREENING))
        if proof is None and steps > _WORTH_SCREENING and prover.budgets:
            if Refuter(claim, self._within_pause).search(0):
                prover.budgets.clear()
            proof = prover.go_on("claim", steps)
        self._spent += _STEP * (prover.search.steps - before)
        if proof or (not prover.budgets and self._within_pause()):
            self._lemmas[claim] = proof and Lemma("step", claim, proof)
            del self._searches[claim]


def _is_plausible(claim: Claim) -> bool:
    """Whether no sample point fails the claim. Points seldom meet equations, so those that name a variable go first."""
    relations = [claim.statement, *claim.given]
    for position in range(1, len(relations)):
        if relations[position].symbols == ("==",):
            for name, value in permutations(relations[position].sides):
                if name.op == "var" and name.name not in value.free | claim.integers:
                    relations = [relation.substitute({name.name: value}) for relation in relations]
                    break
    if relations[0] == claim.statement and tuple(relations[1:]) == claim.given:
        return True
    facts = tuple(fact for relation in relations[1:] for fact in relation.facts())
    return all(map(samples_of(Context.of(facts, claim.integers)).allow, relations[0].facts()))
