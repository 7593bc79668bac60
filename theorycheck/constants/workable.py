"""Some value that works, for when it need not be shown to be the best; it may be a formula in parameters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from flint import arb, ctx

from theorycheck.constants.brackets import CLOSE, Bracket, Trial
from theorycheck.constants.clock import Clock
from theorycheck.constants.decimals import beside, eased, is_beyond, whole_beside
from theorycheck.constants.question import Question
from theorycheck.constants.sharpness import prove_sharp
from theorycheck.constants.spelling import tidied
from theorycheck.constants.surveys import Survey, survey
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.digits import round_down
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.samples import samples_of
from theorycheck.syntax.expr import Expr, call
from theorycheck.syntax.parser import parse_expr

_MAX_ROUNDS = 3
# The most characters in a closed form that is offered in place of a few digits.
SHORT = 12
# Shares of the time.
_VALUE_SHARE, _FORMULA_SHARE, _SHARPNESS_SHARE, _SAMPLING_SHARE = 0.25, 0.5, 0.25, 0.1
_TYPICAL_LOG, _TYPICAL_DIGITS = 0.9, 8  # A parameter is pinned near 2.5.
_NEAR_ZERO = 1e-9


def workable(question: Question, found: Survey, clock: Clock, slack: tuple[int, ...] = ()) -> Trial | None:
    """The first proof at the closed form, at three digits or one, or at the value eased by a factor in `slack`.

    Failing that, the last trial.
    """
    trial = None
    for _ in range(_MAX_ROUNDS):
        for value in _values(question, found, slack):
            trial = Trial(value, clock.decide(question.at(value), _VALUE_SHARE))
            if trial.result.verdict in ("proved", "undefined", "vacuous") or clock.is_over:
                return trial
            worse = trial.result.witness and survey(question, clock, hint=trial.result.witness)
            if worse and not worse.is_unbounded and is_beyond(worse.value, value, question.side):
                found = worse
                break
        else:
            break
    return trial


def _values(question: Question, found: Survey, slack: tuple[int, ...]) -> Iterator[Expr]:
    side = question.side
    if question.is_whole:
        yield from (whole_beside(found.value, side) + step for step in (0, side))
        return
    if found.guess is not None and len(str(found.guess)) <= SHORT:
        yield found.guess
    yield from dict.fromkeys(beside(found.value, side, digits) for digits in (3, 1))
    yield from (eased(found.value, side, factor) for factor in slack)


def find_formula(question: Question, parameters: frozenset[str], clock: Clock) -> Trial | None:
    """The claim tried at a formula in the parameters that is the best value at sample values of them."""
    return _sampled(question, parameters, clock, None, None)[0]


def best_formula(question: Question, clock: Clock, expected: Expr | None = None, known: Trial | None = None) -> Bracket:
    """The best value as a formula in the question's parameters. There is no refuted end.

    The `guess` is a formula that is the best at sample values. Failing its proof, the proved value is one that is
    `known` or `expected`, and may be far from the best.
    """
    trial, found = _sampled(question, question.parameters, clock, known.value if known else expected, known)
    bracket = Bracket(question, CLOSE, guess=trial and trial.value, where=_place(question, found))
    if trial and trial.result.verdict == "proved":
        sharpness = prove_sharp(question, trial.value, found, None, clock.share(_SHARPNESS_SHARE))
        return replace(bracket, proved=trial, sharpness=sharpness, seconds=clock.used)
    if known is None and expected is not None:
        known = Trial(expected, clock.decide(question.at(expected), 1))
    proved = known if known and known.result.verdict == "proved" else None
    return replace(bracket, proved=proved, obstacle=trial, seconds=clock.used)


def _place(question: Question, found: Survey | None) -> str:
    """Where the extreme was seen, in formulas of the parameters."""
    context, parts = Context.of(tuple(fact for h in question.given for fact in h.facts()), question.claim.integers), []
    for name, anchor, side in found.moves if found else ():
        with ctx.workprec(PRECISION):
            parts.append(f"as {name} -> {anchor}" if side else f"at {name} = {tidied(anchor, context)}")
    return ", ".join(parts)


def _sampled(
    question: Question, parameters: frozenset[str], clock: Clock, expected: Expr | None, known: Trial | None
) -> tuple[Trial | None, Survey | None]:
    """The last trial and survey. Where a witness shows another regime, its formula is joined on by `max` or `min`."""
    pinned = clock.run(partial(_typical, question, parameters), _SAMPLING_SHARE)
    trial, formula, hint, found = None, None, None, None
    for _ in range(_MAX_ROUNDS):
        found = survey(question, clock, pinned, hint, expected) if pinned else None
        if found is None or found.guess is None or clock.is_over:
            break
        formula = found.guess if formula is None else call("max" if question.side > 0 else "min", formula, found.guess)
        if known and formula is known.value:
            return known, found
        trial = Trial(formula, clock.decide(question.at(formula), _FORMULA_SHARE))
        if not (hint := trial.result.witness) or not parameters <= hint.keys():
            break
        pinned = {name: hint[name] for name in parameters}
    return trial, found


def _typical(question: Question, parameters: frozenset[str]) -> Mapping[str, Expr] | None:
    """Values of moderate size, and not so simple that formulas coincide at them."""
    facts = tuple(fact for hypothesis in question.given for fact in hypothesis.facts())
    with ctx.workprec(PRECISION):
        samples = samples_of(Context.of(facts, question.claim.integers))
        points = [samples.point(index, parameters) for index in range(samples.count)]

        point = min(points, key=lambda point: sum(map(_oddness, point.values())), default=None)
        return (
            None if point is None else {name: parse_expr(round_down(x, _TYPICAL_DIGITS)) for name, x in point.items()}
        )


def _oddness(x: arb) -> float:
    return abs(float((abs(x) + _NEAR_ZERO).log()) - _TYPICAL_LOG) + x.is_integer()
