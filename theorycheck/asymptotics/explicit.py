"""Writing out the thresholds of a proof in which the kernel only knows that they exist."""

from __future__ import annotations

from itertools import zip_longest

from theorycheck.asymptotics.accounts import is_threshold
from theorycheck.asymptotics.steps import EVIDENT, Prover
from theorycheck.asymptotics.thresholds import with_threshold
from theorycheck.kernel.eventual.aims import Aim
from theorycheck.kernel.eventual.openings import subaims
from theorycheck.kernel.goals import Proof


def made_explicit(aims: list[Aim], proofs: tuple[Proof | None, ...], prover: Prover) -> tuple[Proof | None, ...]:
    """The proofs, with a threshold and a lemma in place of each appeal to an expansion, as far as those are found."""
    return tuple(proof and _explicit(aim, proof, prover) for aim, proof in zip_longest(aims, proofs))


def _explicit(aim: Aim, proof: Proof, prover: Prover) -> Proof | None:
    if proof.rule == "beyond" and not is_threshold(aim, proof.arguments[0]):
        better = None if prover.clock.is_over else with_threshold(aim, prover)
        return None if better is EVIDENT else better or proof
    return proof._replace(children=made_explicit(subaims(aim, proof), proof.children, prover))
