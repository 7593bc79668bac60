"""The one way in for a question about a best constant."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from theorycheck.asymptotics.choosing import growing_formulas
from theorycheck.asymptotics.evaluating import binders_of, proved_value
from theorycheck.constants.best import check_digits, find_best
from theorycheck.constants.brackets import Bracket, Trial
from theorycheck.constants.clock import Clock
from theorycheck.constants.question import Question
from theorycheck.constants.stated import decide_stated
from theorycheck.constants.trials import by_trials
from theorycheck.constants.workable import best_formula
from theorycheck.errors import InputError
from theorycheck.kernel.eventual.aims import Aim
from theorycheck.search.result import Optimum
from theorycheck.syntax.expr import infinity

_VALUE_SHARE, _BEST_FORMULA_SHARE, _SAFE_FORMULA_SHARE = 0.3, 0.75, 0.08


def answer(question: Question, digits: int, seconds: float) -> Bracket:
    """The best value between a proved and a refuted one, or a formula if the question has parameters."""
    check_digits(digits)
    clock = Clock(seconds)
    question, optima = _with_values(question, clock)
    if question.claim.is_asymptotic or not question.claim.is_scalar:
        if question.parameters:
            raise InputError("a formula is found only for real variables, where each Sup or Limit has a closed form")
        bracket = by_trials(question, digits, Clock(clock.share(1)), decide_stated)
    elif question.parameters:
        bracket = best_formula(question, Clock(clock.share(_BEST_FORMULA_SHARE)))
        bracket = replace(bracket, proved=bracket.proved or _any_formula(question, bracket, clock))
    else:
        bracket = find_best(question, digits, clock.share(1))
    return replace(bracket, optima=optima, seconds=clock.used)


def _with_values(question: Question, clock: Clock) -> tuple[Question, tuple[Optimum, ...]]:
    """The question with its proved value in place of each `Limit`, `Sup` and `Inf` that has a finite closed form."""
    claim = question.claim
    setting = replace(claim, given=question.given, integers=claim.integers - {question.name})
    binders = [binder for binder in binders_of(claim) if question.name not in binder.free and claim.limit is None]
    found = (clock.run(partial(proved_value, setting, b, clock.share(_VALUE_SHARE)), _VALUE_SHARE) for b in binders)
    optima = tuple(optimum for optimum in found if optimum and not infinity(optimum.value))
    statement = claim.statement.replace_parts({optimum.binder: optimum.value for optimum in optima})
    return replace(question, claim=replace(claim, statement=statement)), optima


def _any_formula(question: Question, bracket: Bracket, clock: Clock) -> Trial | None:
    """A formula that works, however far from the best: the guess with some room, or one that grows fast enough."""
    scene = Aim(question.claim.statement, (), question.claim.integers, None, frozenset()).assume(*question.given)
    roomy = [] if bracket.guess is None else [bracket.guess * 2 if question.side > 0 else bracket.guess / 2]
    growing = (size if question.side > 0 else 1 / size for size in growing_formulas(scene, question.parameters))
    for value in (*roomy, *growing):
        if clock.is_over:
            break
        if (result := clock.decide(question.at(value), _SAFE_FORMULA_SHARE)).verdict == "proved":
            return Trial(value, result)
    return None
