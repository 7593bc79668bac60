"""What the kernel has shown about a best constant."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from theorycheck.constants.decimals import agreement, is_beyond, is_equal, rounded
from theorycheck.constants.monotone import is_proved
from theorycheck.constants.question import Question
from theorycheck.constants.routes import Route
from theorycheck.search.result import Optimum, Result
from theorycheck.syntax.expr import ZERO, Expr
from theorycheck.syntax.parser import parse_expr

if TYPE_CHECKING:
    from theorycheck.constants.sharpness import Sharpness

# Digits beyond those asked for, so that the ends differ by less than one part in 10^digits.
GUARD = 2
# A proved formula counts as the closed form only if the claim is refuted this close to it.
CLOSE = 6
# Digits beyond those asked for that may be spent on keeping a rounded value among the eligible ones.
_SPARE_DIGITS = 100


class Trial(NamedTuple):
    """A value of the constant, and the result for the claim at it."""

    value: Expr
    result: Result


@dataclass(frozen=True)
class Bracket:
    """The best constant lies between `refuted` and `proved`, provided that the results in `monotone` are proofs.

    `guess`, `route`, `where` and `is_unbounded` come from the optimiser and are not rigorous. `obstacle` is the trial
    that stopped the search short: unknown, or undefined or vacuous whatever the constant. `sharpness` shows that no
    value beyond the proved one works. At the `refuted` value the claim is false, or has no value, at some point.
    """

    question: Question
    digits: int
    monotone: tuple[Result, ...] = ()
    proved: Trial | None = None
    refuted: Trial | None = None
    guess: Expr | None = None
    route: Route = ()
    where: str = ""
    is_unbounded: bool = False
    obstacle: Trial | None = None
    seconds: float = 0
    sharpness: Sharpness | None = None
    optima: tuple[Optimum, ...] = ()  # The proved values that stand in the question for a Limit, a Sup or an Inf.

    def __bool__(self) -> NoReturn:
        raise TypeError("a bracket is neither true nor false: look at its .status")

    @property
    def is_monotone(self) -> bool:
        """Whether it is proved that every value on the safe side of one that works also works."""
        return is_proved(self.monotone)

    @property
    def agreed(self) -> int:
        """The number of digits, up to those asked for, to which the proved and the refuted value agree."""
        if self.proved is None or self.refuted is None:
            return 0
        if self.question.is_whole:
            return self.digits * ((self.proved.value - self.refuted.value).rational == self.question.side)
        return agreement(self.proved.value, self.refuted.value, self.digits)

    @property
    def is_exact(self) -> bool:
        """Whether it is proved that the proved value is the best."""
        is_adjacent = self.question.is_whole and self.is_monotone and self.agreed > 0
        return self.proved is not None and (is_adjacent or self.sharpness is not None)

    @property
    def is_close(self) -> bool:
        """Whether the ends share their leading digits. Ends at or around 0 share none, however near they are."""
        if self.proved is None or self.refuted is None:
            return False
        return self.agreed >= min(self.digits, CLOSE) and is_beyond(self.proved.value * self.refuted.value, ZERO, 1)

    @property
    def formula(self) -> Expr | None:
        """The closed form: the claim is proved at it, and it is exactly the best or refuted just beside it.

        With parameters there is no refuted end, and it is enough that the formula was the best at sample values.
        """
        if self.proved is None:
            return None
        is_guessed = self.proved.value is self.guess
        is_near = is_guessed if self.question.parameters else self.is_close and (is_guessed or self.question.is_whole)
        return self.proved.value if self.is_exact or is_near else None

    @property
    def is_located(self) -> bool:
        """Whether the best value is known: exactly, to its leading digits, or as a formula at sample values."""
        if self.question.parameters:
            return self.formula is not None
        return self.is_exact or (self.is_close and self.is_monotone)

    @property
    def merit(self) -> tuple[int, ...]:
        """Of two brackets for one question and number of digits, the one that shows more has the greater."""
        has_formula, has_refuted = self.formula is not None, self.refuted is not None
        return (
            self.proved is not None,
            self.is_exact,
            self.is_located,
            has_formula,
            self.is_monotone,
            self.agreed,
            has_refuted,
        )

    @property
    def closed_form(self) -> str | None:
        """The same as text."""
        return None if self.formula is None else str(self.formula)

    def covers(self, value: Expr) -> bool:
        """Whether the claim holds at this number by monotonicity, which is proved among the eligible values alone."""
        return self.proved is not None and self._carries(self.proved.value, value, self.question.side)

    def excludes(self, value: Expr) -> bool:
        """Whether the claim fails at this number, by the same argument."""
        return self.refuted is not None and self._carries(self.refuted.value, value, -self.question.side)

    def _carries(self, end: Expr, value: Expr, side: int) -> bool:
        is_further = self.is_monotone and self.question.admits(value) and is_beyond(value, end, side)
        return is_further or is_equal(value, end)

    def safe(self, digits: int) -> str | None:
        """The proved value rounded to the safe side, if the claim is sure to hold there. It may need more digits."""
        if self.proved is None:
            return None
        if self.question.is_whole:
            return str(self.proved.value)
        return self._outward(self.proved.value, self.question.side, digits)

    def _outward(self, end: Expr, side: int, digits: int) -> str | None:
        """The end, rounded away from the bracket to a decimal at which its verdict still stands."""
        counts = range(digits, digits + (_SPARE_DIGITS if self.is_monotone else 1))
        decimals = (rounded(end, side, count) for count in counts)
        return next((decimal for decimal in decimals if self._carries(end, parse_expr(decimal), side)), None)

    @property
    def lower(self) -> str | None:
        """The lower end of the bracket."""
        return self._end(-1)

    @property
    def upper(self) -> str | None:
        """The upper end of the bracket."""
        return self._end(1)

    def _end(self, side: int) -> str | None:
        trial = self.proved if side == self.question.side else self.refuted
        if trial is None:
            return None
        is_decimal = trial.value.rational is not None and "/" not in str(trial.value)
        if is_decimal or trial.value.free:
            return str(trial.value)
        return self._outward(trial.value, side, self.digits + GUARD) or str(trial.value)

    @property
    def status(self) -> str:
        """`bracketed` to the digits asked for, `unbounded` if no constant seems to work, or why it is neither."""
        if self.obstacle and self.obstacle.result.verdict in ("undefined", "vacuous"):
            return self.obstacle.result.verdict
        if self.is_unbounded and self.refuted:
            return "unbounded"
        is_found = self.formula is not None if self.question.parameters else self.agreed >= self.digits
        return "bracketed" if is_found else "unknown"
