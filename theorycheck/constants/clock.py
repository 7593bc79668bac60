"""The time for one question, and its shares for the jobs that answer it."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from theorycheck import parallel
from theorycheck.search.limited import decide_all, decide_one, hard_limit
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim

Outcome = TypeVar("Outcome")
Decider = Callable[[Claim, float], Result]

_LEAST_SECONDS, _NEARLY_ALL = 0.01, 0.98


class Clock:
    """The time for one question. It `was_short` if a job was cut off, so that more seconds may change the answer."""

    def __init__(self, seconds: float) -> None:
        hard_limit(seconds)
        self.seconds, self.start = seconds, monotonic()
        self.was_short = False

    @property
    def used(self) -> float:
        """The seconds since the start."""
        return round(monotonic() - self.start, 4)

    def share(self, part: float) -> float:
        """That part of the whole time, or what is left if that is less; never quite 0."""
        return max(min(part * self.seconds, self.seconds - self.used), _LEAST_SECONDS)

    @property
    def is_over(self) -> bool:
        """Whether too little is left to try anything."""
        return self.used > _NEARLY_ALL * self.seconds

    def decide(self, claim: Claim, part: float, search: Decider | None = None) -> Result:
        """The result for a claim, within that share. It must be scalar, unless another search is given."""
        seconds = self.share(part)
        [result] = decide_all([claim], seconds, search=search) if search else [decide_one(claim, seconds)]
        self.was_short |= isinstance(result.outcome, Doubt) and result.outcome.timed_out
        return result

    def run(self, job: Callable[[], Outcome], part: float) -> Outcome | None:
        """What the job returns in a worker process within that share, or None if it overruns or fails."""
        [outcome] = parallel.attempt(lambda work: work(), [job], seconds=hard_limit(self.share(part)))
        if isinstance(outcome, parallel.Stopped):
            self.was_short |= outcome.timed_out
            return None
        return outcome
