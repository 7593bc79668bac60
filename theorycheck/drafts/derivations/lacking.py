"""The one fact with which an open step would be proved."""

from __future__ import annotations

from collections.abc import Sequence

from theorycheck.drafts.derivations.customs import with_values
from theorycheck.drafts.derivations.goals import Basis, Given, Goal
from theorycheck.drafts.derivations.proving import Prover
from theorycheck.drafts.derivations.stripping import reductions
from theorycheck.drafts.derivations.subjects import mismatch
from theorycheck.drafts.derivations.terms import ZERO, has_order
from theorycheck.drafts.derivations.typesetting import latex

_SHARE_LEFT = 0.6


def lacking_part(goal: Goal, prover: Prover) -> str:
    """What is left of a failing goal without all that its sides share, if that is much less and may be true."""
    core, beside = with_values(goal), list[Goal]()
    while smaller := _with_one_open(core, prover):
        core, *others = smaller
        beside += others
    relation = core.relation
    is_less = relation.size <= _SHARE_LEFT * goal.relation.size and not has_order(relation)
    if not is_less or not mismatch(relation) or not all(side.free or side == ZERO for side in relation.args):
        return ""
    derivations = [prover.derivation(each) for each in beside]
    if not all(each and not each.assumed for each in derivations):
        return ""
    bound = sorted(relation.free - goal.relation.free)
    fact = f"${latex(relation)}$" + f" for each ${', '.join(bound)}$" * bool(bound)
    return _with_customs(fact, [given for each in derivations if each for given in each.used])


def _with_one_open(goal: Goal, prover: Prover) -> list[Goal]:
    """The goals of the first reduction that leaves only one in doubt, with that one first."""
    for goals in reductions(goal):
        doubtful = [each for each in goals if not prover.laboratory.trial(each).holds]
        if len(doubtful) == 1:
            return [*doubtful, *(each for each in goals if each is not doubtful[0])]
    return []


def _with_customs(fact: str, used: Sequence[Given]) -> str:
    unstated = (f"${latex(each.condition)}$" for each in used if each.basis in (Basis.CUSTOM, Basis.LENT))
    has_values = any(each.basis is Basis.VALUE for each in used)
    return " and ".join(dict.fromkeys([fact, *unstated, *["both sides have a value"] * has_values]))
