"""Claims as a user states them: a hidden constant is found, and a refuted claim is offered repairs.

The machinery for either is loaded only when it is needed, so that an ordinary proof starts quickly.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from theorycheck import parallel
from theorycheck.constants.templates import hides_constant
from theorycheck.search.decide import decide
from theorycheck.search.limited import hard_limit
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim

if TYPE_CHECKING:
    from theorycheck.constants.repairs import Repair


def decide_stated(claim: Claim, seconds: float) -> Result:
    """As `decide`. If the claim hides an absolute constant, the result's claim has it written in."""
    if claim.is_asymptotic and not (claim.is_scalar and claim.limit is None and hides_constant(claim.statement)):
        return Result(claim, Doubt("no strategy applies"), 0.0)
    depends, claim = claim.depends, replace(claim, depends=frozenset())
    if not claim.is_scalar:
        from theorycheck.search.structured.deciding import decide_structured

        return decide_structured(claim, seconds)
    if not hides_constant(claim.statement):
        return decide(claim, seconds)
    from theorycheck.constants.hidden import resolve

    return resolve(claim, depends, seconds)


def repairs_of(result: Result, seconds: float) -> list[Repair]:
    """The proved repairs of a refuted claim. A search for them that overruns or fails gives none."""
    if result.verdict != "refuted" or not result.claim.is_scalar:
        return []
    from theorycheck.constants.repairs import find_repairs

    [found] = parallel.attempt(partial(find_repairs, seconds=seconds), [result], seconds=hard_limit(seconds))
    return [] if isinstance(found, parallel.Stopped) else found
