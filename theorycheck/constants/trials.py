"""A best constant by trial alone, for claims that the optimiser cannot read: structured or asymptotic ones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from flint import ctx, fmpq

from theorycheck.constants.brackets import GUARD, Bracket, Trial
from theorycheck.constants.clock import Clock, Decider
from theorycheck.constants.decimals import beside, is_beyond, whole_beside
from theorycheck.constants.identifying import identify
from theorycheck.constants.question import Question
from theorycheck.constants.routes import tidy
from theorycheck.constants.workable import SHORT
from theorycheck.kernel.numerics.reals import ball
from theorycheck.kernel.verdicts import refute
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, fresh, number, var
from theorycheck.syntax.parser import parse_expr

_SHARE, _LEAST_SECONDS, _MAX_TRIALS, _MAX_UNKNOWN = 0.12, 1.5, 40, 3
_HALVINGS, _RECOGNISED_DIGITS, _BITS, _FARTHEST = 70, 16, 128, 10**9
_LOPSIDED = 1000  # A value so far on the unsafe side that a model is quickly found.
_FIRST_VALUES = ("1", "2", "1/2", "10", "1/10", "0", "-1", "1000", "1/1000", "-1000")


def by_trials(question: Question, digits: int, clock: Clock, decide: Decider) -> Bracket:
    """The bracket that trials at simple values give. Each finite model is used up to the value at which it ties."""
    trials = _Trials(Bracket(question, digits), clock, decide)
    trials.run()
    return replace(trials.bracket, monotone=_monotone(question, clock, decide), seconds=clock.used)


def _monotone(question: Question, clock: Clock, decide: Decider) -> tuple[Result, ...]:
    """The result on whether the statement at one value gives it at a safer one, if the constant stands only there."""
    claim, c = question.claim, var(question.name)
    if question.coupled or claim.is_asymptotic or any(c.name in condition.free for condition in claim.conditions):
        return ()
    safer = fresh(c.name, claim.names)
    order = Relation((c, safer), ("<" if question.side > 0 else ">",))
    eligible = (hypothesis.substitute({c.name: safer}) for hypothesis in question.eligible)
    given = (*claim.given, *eligible, order, claim.statement)
    return (
        clock.decide(replace(claim, statement=claim.statement.substitute({c.name: safer}), given=given), 1, decide),
    )


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator strictly between the two, by their continued fractions."""
    if low < 0:
        return fmpq() if high > 0 else -simplest_between(-high, -low)
    whole = fmpq(low.floor())
    if whole + 1 < high:
        return whole + 1
    if low == whole:
        return whole + 1 / fmpq((1 / (high - whole)).floor() + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


class _Trials:
    def __init__(self, bracket: Bracket, clock: Clock, decide: Decider) -> None:
        self.bracket, self.decide, self.question = bracket, decide, bracket.question
        self.clock, self.side = Clock(clock.share(1 - _SHARE)), bracket.question.side
        self.tried: list[Expr] = []
        self.unknown: list[Expr] = []
        self.tie: Expr | None = None
        self.witnesses: list[dict[str, Expr]] = []

    def run(self) -> None:
        """Values are tried briefly. The tie of the best model gets what time is left, if it stayed unknown."""
        share = max(_SHARE, _LEAST_SECONDS / self.clock.seconds)
        while len(self.tried) < _MAX_TRIALS and len(self.unknown) < _MAX_UNKNOWN and not self.clock.is_over:
            value = next((value for value in self._values() if value not in self.tried and self._is_open(value)), None)
            if value is None or self.bracket.status != "unknown":
                break
            self.tried.append(value)
            known = self._known(value)
            self._record(self._trial(value, share) if known is None else Trial(value, known))
        if self.tie in self.unknown and self.tie is not None and not self.clock.is_over:
            self._record(self._trial(self.tie, 1))

    def _trial(self, value: Expr, share: float) -> Trial:
        return Trial(value, self.clock.decide(self.question.at(value), share, self.decide))

    def _is_open(self, value: Expr) -> bool:
        proved, refuted = self.bracket.proved, self.bracket.refuted
        is_inside = proved is None or is_beyond(proved.value, value, self.side)
        is_inside = is_inside and (refuted is None or is_beyond(value, refuted.value, self.side))
        return is_inside and self.question.admits(value)

    def _past(self, value: Expr) -> Expr:
        """A value just on the unsafe side of this one."""
        if self.question.is_whole:
            return whole_beside(value, self.side) - self.side
        return beside(value, -self.side, self.bracket.digits + GUARD)

    def _values(self) -> Iterator[Expr]:
        """The tie of the last model; just inside an end that has stood; between the ends, or away from the only one."""
        proved, refuted, guess = self.bracket.proved, self.bracket.refuted, self.bracket.guess
        yield from [] if guess is None else [guess]
        if refuted is None:
            yield ONE / _LOPSIDED if self.side > 0 else number(_LOPSIDED)
        elif proved and self.tried[-1] is proved.value and refuted.value in self.tried[:-2]:
            yield beside(refuted.value, self.side, self.bracket.digits + GUARD)
        if proved and proved.value is guess and refuted and self.tried[-1] is not guess and not self.unknown:
            yield self._past(proved.value)
        # A value that stayed unknown is likely to be true, and too tight for the prover.
        unsafe = [*([refuted.value] if refuted else []), *filter(self._is_open, self.unknown)]
        ends = sorted((_fraction(value) for value in unsafe), reverse=self.side > 0)
        if ends and proved:
            low, high = sorted((ends[0], _fraction(proved.value)))
            yield from (
                [number(simplest_between(low + (high - low) / 20, high - (high - low) / 20))] if low < high else []
            )
        elif ends or proved:
            end, away = (_fraction(proved.value), -self.side) if proved else (ends[0], self.side)
            far = sorted((end * 3 / 2, end * 8) if end * away > 0 else (end / 8, end * 2 / 3))
            yield from [number(simplest_between(*far))] if 1 / fmpq(_FARTHEST) < abs(end) < _FARTHEST else []
        yield from map(parse_expr, _FIRST_VALUES)

    def _known(self, value: Expr) -> Result | None:
        claim = self.question.at(value)
        verdicts = (refute(claim, witness) for witness in self.witnesses)
        return next(
            (Result(claim, verdict, 0.0) for verdict in verdicts if verdict and verdict.name == "refuted"), None
        )

    def _record(self, trial: Trial) -> None:
        verdict = trial.result.verdict
        if verdict == "proved":
            self.bracket = replace(self.bracket, proved=trial, guess=trial.value if _is_short(trial.value) else None)
        elif verdict == "refuted":
            self.bracket = replace(self.bracket, refuted=trial)
            if trial.result.witness and not trial.result.claim.is_asymptotic:
                self.witnesses.insert(0, trial.result.witness)
                self._use_up(trial.value)
        else:
            self.bracket = replace(self.bracket, obstacle=trial)
            self.unknown.append(trial.value)

    def _use_up(self, failing: Expr) -> None:
        """Halve the way to the value at which the models stop failing, and take that for the guess."""
        proved, low = self.bracket.proved, _fraction(failing)
        high = _fraction(proved.value) if proved else fmpq(self.side * _FARTHEST)
        if proved is None and not self.question.admits(number(high)):
            return
        if proved is None and (result := self._known(number(high))) is not None:
            self.bracket = replace(self.bracket, refuted=Trial(number(high), result), is_unbounded=True, guess=None)
            return
        for _ in range(_HALVINGS + 30 * (proved is None)):
            middle = (low + high) / 2
            low, high = (middle, high) if self._known(number(middle)) is not None else (low, middle)
        with ctx.workprec(_BITS):
            tie = ZERO if abs(high) < 1 / fmpq(_FARTHEST) ** 2 else identify(ball(high), _RECOGNISED_DIGITS)
        value = self._past(number(high) if tie is None else tie)
        if self._is_open(value) and (result := self._known(value)) is not None:
            self.bracket = replace(self.bracket, refuted=Trial(value, result))
        if tie is not None and _is_short(tie) and (proved is None or self._is_open(tie)):
            self.tie = whole_beside(tie, self.side) if self.question.is_whole else tidy(tie)
            self.bracket = replace(self.bracket, guess=self.tie)


def _is_short(value: Expr) -> bool:
    return len(str(value)) <= (SHORT if value.rational is None else SHORT // 2)


def _fraction(value: Expr) -> fmpq:
    if value.rational is not None:
        return value.rational
    return _fraction(beside(value, 1, _RECOGNISED_DIGITS))
