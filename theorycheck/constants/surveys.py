"""The optimiser's work for one question, run in worker processes under a time limit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from flint import fmpq

from theorycheck.constants.climbs import DISTANT, TIMID, Phase, phases_for
from theorycheck.constants.clock import Clock
from theorycheck.constants.closed_forms import closed_form
from theorycheck.constants.decimals import is_beyond
from theorycheck.constants.extremes import Extreme, locate
from theorycheck.constants.families import Destination, along
from theorycheck.constants.question import Question
from theorycheck.constants.routes import Route, moving, stretched
from theorycheck.syntax.expr import ZERO, Expr, infinity, number
from theorycheck.syntax.traversal import has_binder, substitute

# A variable is at its anchor, or in the middle of its range.
_PLAIN_OFFSETS = (fmpq(0), fmpq(1, 2), fmpq(-1, 2))
# Shares of the time.
_CLIMB_SHARE, _CLOSED_FORM_SHARE, _STRETCH_SHARE, _DISTANT_SHARE = 0.2, 0.3, 0.05, 0.4
_OVERRUN = 1.25  # A climb may take this much longer to read off where it ended.


@dataclass(frozen=True)
class Survey:
    """An extreme, and a guess at its closed form."""

    extreme: Extreme
    guess: Expr | None
    is_unbounded: bool
    where: str = ""
    moves: tuple[Destination, ...] = ()

    @property
    def value(self) -> Expr:
        """The best estimate."""
        return number(self.extreme.value) if self.guess is None else self.guess


def survey(
    question: Question,
    clock: Clock,
    pinned: Mapping[str, Expr] | None = None,
    hint: Mapping[str, Expr] | None = None,
    expected: Expr | None = None,
) -> Survey | None:
    """The survey with these parameters pinned, from the hint if there is one. An `expected` form is tried first."""
    found = None
    for phases in (phases_for(question), TIMID):
        if found := _survey(question, phases, clock, pinned or {}, hint, expected):
            break
    if found and found.guess is None and moving(found.extreme.route) and not (found.is_unbounded or pinned):
        farther = clock.run(partial(stretched, found.extreme.route), _STRETCH_SHARE)
        distant = farther and _survey(question, DISTANT, Clock(clock.share(_DISTANT_SHARE)), {}, farther, expected)
        if distant and (distant.extreme.value - found.extreme.value) * question.side > 0:
            return replace(distant, is_unbounded=False)
    return found


def _survey(
    question: Question,
    phases: Sequence[Phase],
    clock: Clock,
    pinned: Mapping[str, Expr],
    hint: Mapping[str, Expr] | None,
    expected: Expr | None,
) -> Survey | None:
    seconds = clock.share(_CLIMB_SHARE)
    extreme = clock.run(partial(locate, question, phases, seconds, pinned, hint), _CLIMB_SHARE * _OVERRUN)
    if extreme is None:
        return None
    found = clock.run(partial(_closed_form, question, extreme, frozenset(pinned), expected), _CLOSED_FORM_SHARE)
    return found or Survey(extreme, None, extreme.grows)


def _closed_form(question: Question, extreme: Extreme, parameters: frozenset[str], expected: Expr | None) -> Survey:
    guess, route, moves = closed_form(extreme, question.side, parameters, expected)
    extreme = replace(extreme, route=route)
    if guess is not None and infinity(guess):
        return Survey(extreme, None, True, extreme.where)
    if guess is not None and not guess.free and _leaves_room(question, route, guess):
        guess = None
    return Survey(extreme, guess, extreme.grows and guess is None, extreme.where, moves)


def _leaves_room(question: Question, route: Route, value: Expr) -> bool:
    """Whether the route ends at a plain point where the value is not tight, and so only shares the extreme's digits."""
    if question.coupled or moving(route) or any(placement.offset.rational not in _PLAIN_OFFSETS for placement in route):
        return False
    point = {**along(route, ZERO), question.name: value}
    gaps = [substitute(demand.comparison.facts()[0].expr, point) for demand in question.demands()]
    return all(not gap.free and not has_binder(gap) and is_beyond(gap, ZERO, 1) for gap in gaps)
