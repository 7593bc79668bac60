"""Claims as a user states them: a hidden constant is found, and a refuted claim is offered repairs.

The machinery for either is loaded only when it is needed, so that an ordinary proof starts quickly.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from theorycheck import parallel
from theorycheck.constants.templates import is_uniform_bound
from theorycheck.search.decide import decide
from theorycheck.search.limited import hard_limit
from theorycheck.search.result import Result
from theorycheck.syntax.asymptotic import hides_any_constant
from theorycheck.syntax.claim import Claim

if TYPE_CHECKING:
    from theorycheck.constants.repairs import Repair

# Of the time, for the best constant of a uniform bound. The rest is for any that works.
_NUMBER_SHARE, _FORMULA_SHARE = 0.7, 0.35


def decide_stated(claim: Claim, seconds: float) -> Result:
    """As `decide`, for a claim of any kind."""
    if claim.is_asymptotic:
        return _decide_hidden(claim, seconds)
    claim = replace(claim, depends=frozenset())
    if claim.is_scalar:
        return decide(claim, seconds)
    from theorycheck.search.structured.deciding import decide_structured

    return decide_structured(claim, seconds)


def _decide_hidden(claim: Claim, seconds: float) -> Result:
    """Where the constants of a uniform bound are found at once, the result's claim has them written in."""
    from theorycheck.asymptotics.deciding import decide_asymptotic
    from theorycheck.constants.hidden import settle

    if not is_uniform_bound(claim):
        return decide_asymptotic(claim, seconds)
    first = settle(claim, seconds * (_FORMULA_SHARE if claim.depends else _NUMBER_SHARE))
    if first.verdict != "unknown" or first.seconds >= seconds:
        return first
    second = decide_asymptotic(claim, seconds - first.seconds)
    return replace(first if second.verdict == "unknown" else second, seconds=round(first.seconds + second.seconds, 4))


def repairs_of(result: Result, seconds: float, stated: Claim | None = None) -> list[Repair]:
    """The proved repairs of a refuted claim, which was `stated` so. A search that overruns or fails gives none."""
    claim = stated or result.claim
    if result.verdict != "refuted":
        return []
    if claim.is_asymptotic and claim.limit is None and result.account and hides_any_constant(claim.statement):
        from theorycheck.asymptotics.ranges import narrower_range

        job = partial(narrower_range, claim, result.account, seconds)
    elif claim.is_scalar and not claim.is_asymptotic:
        from theorycheck.constants.repairs import find_repairs

        job = partial(find_repairs, result, seconds)
    elif not claim.is_asymptotic:
        from theorycheck.constants.structured_repairs import structured_repairs

        job = partial(structured_repairs, result, seconds, decide_stated)
    else:
        return []
    [found] = parallel.attempt(lambda work: work(), [job], seconds=hard_limit(seconds))
    return [] if isinstance(found, parallel.Stopped) else found
