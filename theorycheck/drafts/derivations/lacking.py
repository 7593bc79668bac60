"""The one fact with which an open step would be proved."""

from __future__ import annotations

from collections.abc import Sequence

from theorycheck.drafts.derivations.customs import with_values
from theorycheck.drafts.derivations.goals import Basis, Given, Goal
from theorycheck.drafts.derivations.kinds import Rank, rank
from theorycheck.drafts.derivations.proving import Prover
from theorycheck.drafts.derivations.searching import mismatch
from theorycheck.drafts.derivations.signs import Signs
from theorycheck.drafts.derivations.stripping import reductions
from theorycheck.drafts.derivations.terms import ZERO, compare, has_order, is_atom, quantities
from theorycheck.drafts.derivations.typesetting import latex

_SHARE_LEFT, _MAX_SIGNS = 0.6, 2


def lacking_sign(goal: Goal, prover: Prover) -> str:
    """For a goal that holds where all its symbols are positive: those that must be, if they are few."""
    signs = Signs(goal.given)
    symbols = dict.fromkeys(each for each in quantities(goal.relation) if is_atom(each) and rank(each) is Rank.NUMBER)
    guesses = [Given(compare(ZERO, "<", each), Basis.CUSTOM) for each in symbols if signs.nonnegative(each) is None]
    derivation = prover.derivation(goal.assuming(*guesses)) if guesses else None
    if derivation is None or derivation.assumed or not 0 < len({*guesses} & {*derivation.used}) <= _MAX_SIGNS:
        return ""
    return _listed([], derivation.used)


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
    return _listed([fact], [given for each in derivations if each for given in each.used])


def _with_one_open(goal: Goal, prover: Prover) -> list[Goal]:
    """The goals of the first reduction that leaves only one in doubt, with that one first."""
    for goals in reductions(goal):
        doubtful = [each for each in goals if not prover.laboratory.trial(each).holds]
        if len(doubtful) == 1:
            return [*doubtful, *(each for each in goals if each is not doubtful[0])]
    return []


def _listed(facts: list[str], used: Sequence[Given]) -> str:
    unstated = (f"${latex(each.condition)}$" for each in used if each.basis in (Basis.CUSTOM, Basis.LENT))
    has_values = any(each.basis is Basis.VALUE for each in used)
    return " and ".join(dict.fromkeys([*facts, *unstated, *["both sides have a value"] * has_values]))
