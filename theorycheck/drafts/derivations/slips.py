"""Whether a step that fails in models of its facts is likely to be a slip. No one sign is enough."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from theorycheck.drafts.derivations.edits import Change
from theorycheck.drafts.derivations.goals import Basis, Question, Standing
from theorycheck.drafts.derivations.mends import SMALL, Mend, mends
from theorycheck.drafts.derivations.proving import Derivation, Prover
from theorycheck.drafts.derivations.searching import State, states
from theorycheck.drafts.derivations.terms import (
    ARITHMETIC,
    OO,
    TWO,
    Term,
    addends,
    apart,
    atoms,
    bare,
    compare,
    div,
    factors,
    function,
    has_order,
    parts,
)
from theorycheck.drafts.derivations.typesetting import latex

_MAX_STATES, _MAX_MISMATCH, _MAX_PROOFS = 3, 2, 3
_SMALLEST_STEP, _SMALLEST_SIDE, _SMALLEST_OVERSTATED = 8, 6, 12
_GENERIC = re.compile(r"[cC]'*|[cC]_\{#\}")
_PLAIN = frozenset((*ARITHMETIC, "cmp", "sym", "as", "sum", "range", "norm", "inner", "mean"))
_FAILS = "it fails at ordinary points of random models, with the facts and customary ranges that were tried"
_SAME = "both sides speak of the same things"


@dataclass(frozen=True)
class Slip:
    """Why the step is in doubt. With the `change`, or else with another sign, it has this `derivation`.

    With a `refutation`, the kernel has refuted it, and nothing in the text could have been missed.
    The `sign` is what an equation becomes.
    """

    signs: tuple[str, ...]
    weight: int
    change: Change | None = None
    derivation: Derivation | None = None
    refutation: Derivation | None = None
    sign: str = ""

    @property
    def is_flipped(self) -> bool:
        """Whether the opposite inequality is proved."""
        return self.derivation is not None and self.change is None and not self.sign


def find_slip(question: Question, failing: Sequence[State], prover: Prover) -> Slip | None:
    """The weightiest case against a step that fails in each of these states."""
    if not failing or question.standing is Standing.UNCLAIMED or _is_beyond_models(question.relation):
        return None
    nearest = sorted(failing, key=lambda state: (state.mismatch, len(state.goal.pins)))[:_MAX_STATES]
    chosen = [
        state for state in failing if state.mismatch <= _MAX_MISMATCH and (state in nearest or not state.goal.pins)
    ]
    for state in (state for state in chosen if prover.laboratory.trial(state.goal).fails_plainly):
        if _holds_in_bits(state, prover):
            return None
        slip = _mended(question, state, prover) or _flipped(state, prover) or _overstated(question, state, prover)
        slip = slip or _false_identity(question, state, prover)
        if slip:
            return _refuted(slip, question, state, prover) if not state.goal.pins else slip
    return None


def _is_beyond_models(relation: Term) -> bool:
    """Whether it has an order that is not a term of both sides, or works out an extremum, a series or a rounding."""
    left, right = (set(addends(side)) for side in relation.args)
    counts = [sum(map(_is_endless, parts(side))) for side in relation.args]
    is_rounded = [any(part.name in ("floor", "ceil") for part in parts(side)) for side in relation.args]
    is_exact = relation.name == "==" and is_rounded[0] != is_rounded[1]  # It may rest on what divides what.
    return any(map(has_order, left ^ right)) or counts[0] != counts[1] or is_exact


def _is_endless(term: Term) -> bool:
    is_extremum = term.op in ("sup", "inf", "bind")
    is_series = term.op == "sum" and OO in term.args[2].args
    return is_extremum or (is_series and any(part.op not in ARITHMETIC and part.args for part in parts(term.args[0])))


def _holds_in_bits(state: State, prover: Prover) -> bool:
    """Whether it is an equation that holds if its logarithms are to base 2."""
    relation = state.goal.relation
    has_log = relation.name == "==" and "fn:log" in relation.key
    return has_log and prover.laboratory.trial(state.goal.changed(_in_bits)).holds


def _in_bits(term: Term) -> Term:
    inner = term.with_args(map(_in_bits, term.args))
    return div(inner, function("log", TWO)) if (term.op, term.name) == ("fn", "log") else inner


def _overstated(question: Question, state: State, prover: Prover) -> Slip | None:
    """An equation that would hold if the inequality which leads from one side to the other were an equation."""
    goal, laboratory = state.goal, prover.laboratory
    is_link = (
        goal.relation.name == "=="
        and question.standing is Standing.LINK
        and question.relation.size >= _SMALLEST_OVERSTATED
    )
    if not is_link or state.mismatch or len(goal.pins) != 1 or any(map(_is_endless, parts(goal.relation))):
        return None
    is_stated = all(each.fact is not None for each in goal.given if each.basis is Basis.FACT)
    if not (is_stated and laboratory.trial(goal, is_tight=True).is_tight):
        return None
    for sign, written in (("<=", r"\le"), (">=", r"\ge")):
        weaker = goal.asking(compare(goal.relation.args[0], sign, goal.relation.args[1]))
        if laboratory.trial(weaker).holds and (derivation := prover.derivation(weaker)):
            signs = _FAILS, "it is an equation, but what leads from one side to the other is an inequality"
            return Slip(signs, 6, derivation=derivation, sign=written)
    return None


def _mended(question: Question, state: State, prover: Prover) -> Slip | None:
    if question.relation.size < _SMALLEST_STEP and (not state.goal.pins or question.standing is Standing.PASSING):
        return None
    found = [each for each in mends(question, state, prover.laboratory) if _is_telling(each, question, state)]
    attempts = ((each, prover.derivation(each.goal)) for each in found[:_MAX_PROOFS])
    proved, derivation = next((pair for pair in attempts if pair[1]), (None, None))
    mend = proved or next((each for each in found if _needs_no_proof(each, question, state)), None)
    if mend is None:
        return None
    signs = [_FAILS, *[_SAME] * (not state.mismatch)]
    outcome = "its sides agree in those models" if mend.is_tight else "it holds in those models"
    signs.append(f"with ${latex(mend.change.new)}$ for ${latex(mend.change.old)}$, {outcome}")
    signs += ["that also mends the link next to it"] * (mend.neighbours > 0)
    weight = 4 + 3 * mend.is_tight + (mend.change.kind in SMALL) + 2 * mend.neighbours + bool(proved) - state.mismatch
    return Slip(tuple(signs), weight + question.standing, proved and proved.change, derivation)


def _needs_no_proof(mend: Mend, question: Question, state: State) -> bool:
    """Whether it is enough that the mended sides agree in all models. Those of means and arrays tell less."""
    relation, is_shown = question.relation, question.standing > Standing.PASSING
    if state.mismatch or not mend.is_tight:
        return False
    if relation.name == "==" and mend.change.kind in SMALL and not any(map(_is_endless, parts(mend.change.old))):
        return is_shown or not state.goal.pins
    return is_shown and not any(op in relation.key for op in ("mean:", "blob:", "transpose:"))


def _is_telling(mend: Mend, question: Question, state: State) -> bool:
    if _has_constant(question.relation) and question.relation.name != "==":
        return mend.change.kind != "constant" and not (mend.change.old.size < 3 and _has_constant(mend.change.old))
    if question.standing > Standing.PASSING:
        return True
    return mend.is_tight and (mend.change.kind in SMALL or not state.goal.pins)


def _has_constant(term: Term) -> bool:
    """Whether it has a constant that may change from line to line."""
    return any(_GENERIC.fullmatch(each.name) for each in atoms(term))


def _flipped(state: State, prover: Prover) -> Slip | None:
    relation = state.goal.relation
    is_choice = any(side.name in ("min", "max") for side in relation.args)
    if relation.name == "==" or state.mismatch or is_choice or _has_constant(relation):
        return None
    turned = state.goal.asking(compare(relation.args[1], relation.name, relation.args[0]))
    derivation = prover.derivation(turned) if prover.laboratory.trial(turned).holds else None
    return Slip((_FAILS, _SAME, "the opposite inequality is proved"), 9, derivation=derivation) if derivation else None


def _false_identity(question: Question, state: State, prover: Prover) -> Slip | None:
    """One formula is turned into another that differs from it everywhere. A factor of both may be anything."""
    relation = state.goal.relation
    mine, theirs, _ = apart(*map(factors, relation.args))
    differing = [part for factor in (*mine, *theirs) for part in parts(factor)]
    is_plain = all(part.op in _PLAIN - {"mean"} for part in differing) and len(differing) >= _SMALLEST_SIDE
    is_plain = is_plain and not state.goal.pins
    is_plain = is_plain and "matrix" not in relation.key  # A product of them may be a mere number.
    is_rewriting = relation.name == "==" and min(side.size for side in relation.args) >= _SMALLEST_SIDE
    if state.mismatch or not (is_plain and is_rewriting and question.standing is Standing.LINK):
        return None
    return Slip((_FAILS, _SAME, "it turns one formula into another, and is displayed as a step of a derivation"), 7)


def _refuted(slip: Slip, question: Question, state: State, prover: Prover) -> Slip:
    """The slip with a witness, if the text says nothing of its symbols but ranges and what holds for all values."""
    relation = state.goal.relation
    is_plain = all(part.op in _PLAIN for part in parts(relation)) and (slip.is_flipped or "mean:" not in relation.key)
    ranged = {
        bare(each).letter for given in state.goal.given if given.basis is Basis.RANGE for each in atoms(given.condition)
    }
    has_ranges = all(bare(each).letter in ranged for each in atoms(relation) if each.free & relation.free or each.args)
    is_certain = slip.is_flipped or (slip.change is not None and relation.name == "==") or has_ranges
    if question.standing is not Standing.LINK or state.mismatch or not (is_plain and is_certain):
        return slip
    for fact in (fact for fact in question.facts if fact.basis is Basis.FACT):
        alone = next(states(Question(fact.relation, hints=question.hints)), None)
        if alone is None or not prover.laboratory.trial(alone.goal).is_tight:
            return slip
    return replace(slip, refutation=prover.refutation(state.goal))
