"""A count of work, in units of about a microsecond, so that a search does the same on every run."""

from __future__ import annotations

from collections.abc import Callable

from theorycheck.kernel.goals import require


class Budget:
    """The work done so far, and where the present attempt must stop."""

    def __init__(self, keep_going: Callable[[], bool]) -> None:
        self.keep_going = keep_going
        self.spent = self.limit = 0

    def spend(self, work: int) -> None:
        """Raises `Rejected` once the work or the time has run out."""
        self.spent += work
        require(self.spent <= self.limit and self.keep_going(), "the attempt has run out of work or time")
