"""The answer to one question: a proof, the signs of a slip, or neither."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum

from theorycheck.drafts.derivations.certifying import Certifier
from theorycheck.drafts.derivations.goals import Question, Standing
from theorycheck.drafts.derivations.kinds import IllSorted
from theorycheck.drafts.derivations.lacking import lacking_part
from theorycheck.drafts.derivations.proving import Derivation, Prover
from theorycheck.drafts.derivations.searching import State, states
from theorycheck.drafts.derivations.slips import Slip, find_slip

_MAX_LIKELY, _MAX_BLIND = 3, 2


class Outlook(Enum):
    """How a step that is not proved fares in random models."""

    DOUBTFUL = "doubtful"
    HOLDS = "holds"
    # It holds in those of one fact nearby, which speaks of the same things.
    FOLLOWS = "follows"


@dataclass(frozen=True)
class Answer:
    """With the `missing` fact, which is in LaTeX, the step is proved. The `route` is as in a question."""

    derivation: Derivation | None = None
    slip: Slip | None = None
    missing: str = ""
    route: tuple[int, ...] | None = None
    outlook: Outlook = Outlook.DOUBTFUL


def examine(certifier: Certifier, seconds: float, question: Question) -> Answer:
    """The answer, for which the kernel gets about so many seconds."""
    prover = Prover(certifier, question.hints, seconds)
    try:
        answer = _examine(question, prover)
        return (
            answer if answer.derivation or question.route is None else _examine(replace(question, route=None), prover)
        )
    except IllSorted:  # A fact has put an array where only a number can stand.
        return Answer()


def _examine(question: Question, prover: Prover) -> Answer:
    """Where models tell nothing, the kernel is asked only if both sides speak of nearly the same things."""
    failing, likely, untried = list[State](), list[State](), 0
    for state in states(question):
        if not all(prover.laboratory.trial(state.goal.asking(each)).holds for each in state.goal.owed):
            continue
        trial = prover.laboratory.trial(state.goal)
        is_worth_trying = not trial.is_informative and state.mismatch <= 1 and untried < _MAX_BLIND
        if (trial.holds or is_worth_trying) and (derivation := prover.derivation(state.goal)):
            return Answer(
                derivation, route=tuple(sorted({each.fact for each in state.goal.given if each.fact is not None}))
            )
        (likely if trial.holds else failing).append(state)
        untried += is_worth_trying
        if len(likely) == _MAX_LIKELY:
            break
    if likely:
        follows = len(likely[0].goal.pins) == 1 and not likely[0].mismatch
        return Answer(outlook=Outlook.FOLLOWS if follows else Outlook.HOLDS)
    slip = find_slip(question, failing, prover)
    is_open = not slip and question.standing >= Standing.DISPLAYED and failing and not failing[0].goal.pins
    return Answer(slip=slip, missing=lacking_part(failing[0].goal, prover) if is_open else "")
