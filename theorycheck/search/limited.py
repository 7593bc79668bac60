"""Deciding claims in worker processes, under a time limit that holds whatever the search is doing."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial

from theorycheck import parallel
from theorycheck.errors import InputError
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim

DEFAULT_SECONDS = 10


def hard_limit(seconds: float) -> float:
    """When a job given this long is killed. The grace lets a search that watches the clock say where it stuck."""
    parallel.check_seconds(seconds)
    return seconds + 0.75


def decide_all(
    claims: Iterable[Claim],
    seconds: float,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: str = "",
    search: Callable[[Claim, float], Result] | None = None,
) -> Generator[Result, None, None]:
    """The result for each claim, in order. A search that overruns or crashes gives `unknown` and says so."""
    # Imported here, so that a paper whose certificates all replay never loads the search.
    from theorycheck.search.decide import decide

    claims = list(claims)
    outcomes = parallel.attempt(
        partial(_apply, search or decide, seconds),
        claims,
        workers=workers,
        scheduler=scheduler,
        seconds=hard_limit(seconds),
        progress=progress,
    )
    with closing(outcomes):
        for claim, outcome in zip(claims, outcomes, strict=True):
            yield stopped_result(claim, outcome) if isinstance(outcome, parallel.Stopped) else outcome


def _apply(search: Callable[[Claim, float], Result], seconds: float, claim: Claim) -> Result:
    return search(claim, seconds)


def decide_one(claim: Claim, seconds: float) -> Result:
    """The result for one claim."""
    [result] = decide_all([claim], seconds)
    return result


def stopped_result(claim: Claim, stopped: parallel.Stopped) -> Result:
    """The `unknown` that stands for a search that did not return."""
    if stopped.error is None or isinstance(stopped.error, InputError):
        return Result(claim, Doubt(str(stopped.error or stopped.reason), timed_out=stopped.timed_out), stopped.seconds)
    return Result(claim, Doubt(f"a fault in theorycheck stopped the search ({stopped.reason})"), stopped.seconds)
