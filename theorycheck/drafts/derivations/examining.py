"""The answer to one question: a proof, the signs of a slip, or neither."""

from __future__ import annotations

from dataclasses import dataclass

from theorycheck.drafts.derivations.certifying import Certifier
from theorycheck.drafts.derivations.goals import Question
from theorycheck.drafts.derivations.kinds import IllSorted
from theorycheck.drafts.derivations.proving import Derivation, Prover
from theorycheck.drafts.derivations.searching import State, states
from theorycheck.drafts.derivations.slips import Slip, find_slip

_MAX_ATTEMPTS = 2


@dataclass(frozen=True)
class Answer:
    """With the `missing` fact, which is in LaTeX, the step is proved."""

    derivation: Derivation | None = None
    slip: Slip | None = None
    missing: str = ""


def examine(certifier: Certifier, seconds: float, question: Question) -> Answer:
    """The answer, for which each claim to the kernel gets so many seconds."""
    try:
        return _examine(question, Prover(certifier, question.hints, seconds))
    except IllSorted:  # A fact has put an array where only a number can stand.
        return Answer()


def _examine(question: Question, prover: Prover) -> Answer:
    failing, attempts = list[State](), 0
    for state in states(question):
        left, right = state.goal.relation.args
        if not all(prover.is_likely(state.goal.asking(each)) for each in state.goal.owed):
            continue
        if left != right and not prover.is_likely(state.goal):
            failing.append(state)
            continue
        if derivation := prover.derivation(state.goal):
            return Answer(derivation)
        attempts += 1
        if attempts == _MAX_ATTEMPTS:
            break
    return Answer() if attempts else Answer(slip=find_slip(question, failing, prover))
