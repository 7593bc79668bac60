"""Deciding a structured claim: the searches for a finite model and for a deduction take turns, with rising effort."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from flint import ctx

from theorycheck.errors import InputError
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.context import Context
from theorycheck.kernel.deduction import Known, check_deduction
from theorycheck.kernel.goals import ABSURD, DEDUCE, Proof, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import Certificate, Verdict, replay
from theorycheck.search.engine import OutOfTime
from theorycheck.search.models.finding import EFFORTS, ModelSearch
from theorycheck.search.result import OUT_OF_TIME, Doubt, Result
from theorycheck.search.structured.methods import METHODS
from theorycheck.search.structured.pruning import pruned
from theorycheck.search.structured.scene import ABSURDITY, SETBACKS, Scene, in_order
from theorycheck.search.structured.values import HAS_NO_VALUE
from theorycheck.search.structured.work import Work
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr, node
from theorycheck.syntax.operators import MEANS

# For each round: the effort, and the steps that one claim about real variables may take.
ROUNDS = ((1, 150), (2, 150), (3, 400), (3, 1200), (3, 6000))


class DeductionSearch:
    """The search for a deduction of one claim. What one round has shown, the next one knows."""

    def __init__(self, claim: Claim, keep_going: Callable[[], bool]) -> None:
        self.claim = claim
        self.scene = Scene(Known.of(claim), Work(claim, METHODS, keep_going))
        self.obstacle = "no method applies"
        # The means that the claim takes to exist give a value to others.
        known = self.scene.known
        for mean in in_order(part for part in known.written if part.op in MEANS and known.has_value(part)):
            self.scene.keep(node("==", mean, mean), self.scene.branch())

    def moves(self, effort: int, steps: int, goal: Expr | None = None) -> tuple[Proof, ...] | None:
        """The moves that show the claim's statement, or another goal that implies it, if this round finds them."""
        scene = self.scene
        scene.work.begin_round(effort, steps)
        try:
            scene.show(goal or self.claim.statement.condition, effort)
        except SETBACKS as setback:
            if goal is None and str(setback).endswith(HAS_NO_VALUE):
                self.obstacle = str(setback)
            return None
        with suppress(Rejected):
            check_deduction(self.claim, fewer := pruned(self.claim, scene.moves), is_vacuous=goal is ABSURDITY)
            return fewer
        return tuple(scene.moves)


def decide_structured(claim: Claim, seconds: float) -> Result:
    """The kernel's verdict on the claim, or the reason why there is none."""
    start = monotonic()
    Context.of.cache_clear()
    with ctx.workprec(PRECISION):
        outcome, certificate = _Searches(claim, lambda: monotonic() - start < seconds).run()
    return Result(claim, outcome, round(monotonic() - start, 4), certificate)


class _Searches:
    """The two searches on one claim."""

    def __init__(self, claim: Claim, keep_going: Callable[[], bool]) -> None:
        self.claim, self.keep_going = claim, keep_going
        self.models = ModelSearch(claim, keep_going)

    def run(self) -> tuple[Verdict | Doubt, str | None]:
        try:
            deductions = DeductionSearch(self.claim, self.keep_going)
            for effort, (strength, steps) in zip(EFFORTS, ROUNDS, strict=True):
                if (verdict := self.models.refutation(effort)) is not None:
                    return verdict, None
                if (certificate := self._certificate(deductions, strength, steps)) is not None:
                    # The verdict is on the text, so that what is handed out is what was checked.
                    text = dumps(certificate)
                    return replay(loads(text)), text
        except OutOfTime:
            return OUT_OF_TIME, None
        except (Rejected, InputError) as error:
            return Doubt(f"the kernel did not accept the certificate that was found: {error}"), None
        if self.models.example() is None:
            return Doubt("no model of the hypotheses was found, nor a proof that there is none"), None
        return Doubt(deductions.obstacle) if self.keep_going() else OUT_OF_TIME, None

    def _certificate(self, deductions: DeductionSearch, effort: int, steps: int) -> Certificate | None:
        moves = deductions.moves(effort, steps)
        is_absurd = deductions.scene.known.is_absurd
        if moves is not None and not is_absurd and (example := self.models.example()) is not None:
            return Certificate(self.claim, example, Proof(DEDUCE, (moves,)))
        if is_absurd or ((moves is not None or effort > 1) and self.models.example() is None):
            moves = deductions.moves(effort, steps, ABSURDITY)
            return None if moves is None else Certificate(self.claim, None, Proof(ABSURD, (moves,)))
        return None
