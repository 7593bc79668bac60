"""Replaying a certificate with the kernel alone, within a time limit."""

from __future__ import annotations

from time import perf_counter

from theorycheck import parallel
from theorycheck.asymptotics.accounts import account_of
from theorycheck.errors import InputError
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.verdicts import replay
from theorycheck.search.result import Result

DEFAULT_SECONDS = 20


class NoProof(ValueError):
    """A certificate that the kernel did not accept in the time."""


def recheck(text: str, seconds: float) -> Result:
    """The verdict of the certificate. Raises `NoProof` if it has none, and `InputError` if the text is none."""
    [outcome] = parallel.attempt(_replay, [text], seconds=seconds)
    if isinstance(outcome, Result):
        return outcome
    if isinstance(outcome.error, InputError):
        raise InputError(str(outcome.error))
    raise NoProof(str(outcome.error) if isinstance(outcome.error, Rejected) else outcome.reason)


def _replay(text: str) -> Result:
    start = perf_counter()
    verdict = replay(certificate := loads(text))
    account = account_of(certificate) if verdict.claim.is_asymptotic else None
    return Result(verdict.claim, verdict, perf_counter() - start, text, account)
