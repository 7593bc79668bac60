"""Writing out the thresholds of a proof in which the kernel only knows that they exist."""

from __future__ import annotations

from functools import partial
from itertools import zip_longest

from flint import ctx

from theorycheck.asymptotics.accounts import is_threshold
from theorycheck.asymptotics.steps import EVIDENT, Prover, joined
from theorycheck.asymptotics.thresholds import with_threshold
from theorycheck.constants.clock import Clock
from theorycheck.kernel.eventual.aims import Aim
from theorycheck.kernel.eventual.openings import subaims
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.precision import PRECISION


def made_explicit(aims: list[Aim], proof: Proof, clock: Clock, lemma_seconds: float) -> Proof | None:
    """The proof with a threshold and a lemma in place of each appeal to an expansion, if all are found in time."""
    if not any(_appeals(aim, child) for aim, child in zip(aims, proof.children, strict=False)):
        return proof
    return clock.run(partial(_job, aims, proof, clock.seconds, lemma_seconds), 1)


def _appeals(aim: Aim, proof: Proof | None) -> bool:
    if proof is None:
        return False
    return _is_appeal(aim, proof) or any(map(_appeals, subaims(aim, proof), proof.children))


def _is_appeal(aim: Aim, proof: Proof) -> bool:
    return proof.rule == "beyond" and not is_threshold(aim, proof.arguments[0])


def _job(aims: list[Aim], proof: Proof, seconds: float, lemma_seconds: float) -> Proof | None:
    prover = Prover(Clock(seconds))
    prover.share = lemma_seconds / seconds
    with ctx.workprec(PRECISION):
        return _rebuilt(aims, proof, prover)


def _rebuilt(aims: list[Aim], proof: Proof, prover: Prover) -> Proof | None:
    ways = [partial(_explicit, proof=child, prover=prover) for _, child in zip_longest(aims, proof.children)]
    return joined(proof.rule, proof.arguments, aims, ways)


def _explicit(aim: Aim, proof: Proof | None, prover: Prover) -> Proof | None:
    if proof is None:
        return EVIDENT
    return with_threshold(aim, prover) if _is_appeal(aim, proof) else _rebuilt(subaims(aim, proof), proof, prover)
