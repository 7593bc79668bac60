"""Deciding one claim: the searches for a witness and for a proof take turns, with rising effort."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import monotonic

from flint import ctx

from theorycheck.errors import InputError
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Lemma, Proof, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.replay import claim_goals
from theorycheck.kernel.verdicts import Certificate, Verdict, replay
from theorycheck.search import costs
from theorycheck.search.engine import Node, Option, OutOfTime, Paused, Search, stuck
from theorycheck.search.result import OUT_OF_TIME, Doubt, Result
from theorycheck.search.witnesses import Refuter, find_example
from theorycheck.syntax.claim import ANY, UP_TO_CONSTANT, Claim
from theorycheck.syntax.expr import Expr

BUDGETS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15)
# After this many steps of the search for a proof, the search for a witness gets its next round.
PAUSES = (40, 150, 450, 1000, 2000)


def decide(
    claim: Claim,
    seconds: float,
    lemmas: Sequence[Certificate] = (),
    clock: Callable[[], float] = monotonic,
    hint: Proof | None = None,
) -> Result:
    """The kernel's verdict on the claim, or the reason why there is none. The clock is read between steps.

    The lemmas are offered to the search. A hint is a plan that it tries first on each link of the statement.
    """
    if any(symbol in UP_TO_CONSTANT for relation in (claim.statement, *claim.given) for symbol in relation.symbols):
        raise InputError("a relation up to a constant needs its constant found: use `theorycheck constant`")
    if not claim.is_scalar:
        raise InputError("an unknown function, or an opaque symbol with arguments, cannot stand here")
    start = clock()
    # A context keeps all that was asked of it, which would pile up over claims with the same hypotheses.
    Context.of.cache_clear()
    offered = [Lemma(f"step {i + 1}", c.claim, c.proof) for i, c in enumerate(lemmas) if c.example is not None]
    with ctx.workprec(PRECISION):
        outcome, certificate = _Searches(claim, offered, hint, lambda: clock() - start < seconds).run()
    return Result(claim, outcome, round(clock() - start, 4), certificate)


class ProofSearch:
    """The search for a proof of one claim, which can be taken up again where it paused."""

    def __init__(
        self, claim: Claim, keep_going: Callable[[], bool], lemmas: Sequence[Lemma] = (), hint: Proof | None = None
    ) -> None:
        self.claim, self.hint, self.search = claim, hint, Search(lemmas, keep_going)
        self.budgets = list(BUDGETS)

    def nodes(self, rule: str) -> list[Node | None]:
        """The goals with which a proof by this rule starts. None stands for an evident one."""
        return [None if goal.is_evident else self.search.node(goal) for goal in claim_goals(self.claim, rule)]

    def go_on(self, rule: str, pause: float) -> Proof | None:
        """Go on with the search until it has taken this many steps in all."""
        nodes, self.search.pause = self.nodes(rule), pause
        for node in filter(None, nodes):
            if self.hint and node.problem.signs != ANY and not node.options:
                node.options.append(Option(costs.HINT, self.hint))
        with suppress(Paused):
            while self.budgets:
                if all(node.is_plausible and self.search.solve(node, self.budgets[0]) for node in filter(None, nodes)):
                    return Proof(rule, (), tuple(None if node is None else node.proof for node in nodes))
                self.budgets.pop(0)
        return None


class _Searches:
    """The two searches on one claim."""

    def __init__(self, claim: Claim, lemmas: list[Lemma], hint: Proof | None, keep_going: Callable[[], bool]) -> None:
        self.claim = claim
        self.refuter, self.prover = Refuter(claim, keep_going), ProofSearch(claim, keep_going, lemmas, hint)
        self.example: dict[str, Expr] | None = None

    def run(self) -> tuple[Verdict | Doubt, str | None]:
        doubt = Doubt("no strategy applies")
        try:
            for effort, pause in enumerate((*PAUSES, inf)):
                if (verdict := self.refuter.search(effort)) is not None:
                    return verdict, None
                if self.example is None and (example := find_example(self.claim)) is not None:
                    self.example, self.prover.budgets = example, list(BUDGETS)
                if (proof := self.prover.go_on(self._rule, pause)) is not None:
                    # The verdict is on the text, so that what is handed out is what was checked.
                    text = dumps(Certificate(self.claim, self.example, proof))
                    return replay(loads(text)), text
        except OutOfTime:
            doubt = OUT_OF_TIME
        except (Rejected, InputError) as error:
            doubt = Doubt(f"the kernel did not accept the certificate that was found: {error}")
        return self._detailed(doubt), None

    @property
    def _rule(self) -> str:
        return "contradiction" if self.example is None else "claim"

    def _detailed(self, doubt: Doubt) -> Doubt:
        goal = None
        if self.example is None:
            doubt = replace(
                doubt, reason="no point that meets the hypotheses was found, nor a proof that there is none"
            )
        else:
            goal = next(
                (str(stuck(node)) for node in filter(None, self.prover.nodes(self._rule)) if node.proof is None), None
            )
        return replace(
            doubt, stuck=goal, points=self.refuter.points, margin=self.refuter.margin, where=self.refuter.where
        )
