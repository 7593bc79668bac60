"""The JSON of `prove`, `check` and `eval`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from theorycheck.reports.asymptotic import about_the_range
from theorycheck.reports.fields import Fields
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim

if TYPE_CHECKING:
    from theorycheck.constants.repairs import Repair
    from theorycheck.kernel.numerics.digits import Digits


def result_fields(result: Result, outline: Sequence[str] = (), repairs: Sequence[Repair] = ()) -> Fields:
    """The verdict, with the claim as it was read and, if it is unknown, the doubt."""
    fields = verdict_fields(result)
    if result.assumptions:
        fields["assumptions"] = [{"name": lemma.name, **lemma.claim.fields()} for lemma in result.assumptions]
    if isinstance(doubt := result.outcome, Doubt):
        where = {name: str(value) for name, value in doubt.where.items()}
        fields |= {"reason": doubt.reason, "stuck": doubt.stuck, "points": doubt.points}
        fields |= {"margin": doubt.margin, "margin_at": where}
    if outline:
        fields["outline"] = list(outline)
    if repairs:
        fields["repairs"] = list(map(repair_fields, repairs))
    return fields


def stated_fields(stated: Claim, verdict: str) -> Fields:
    """The declarations of the claim as it was put, and any advice on it."""
    advice = about_the_range(stated, verdict)
    return {**stated.declarations, **({"advice": advice} if advice else {})}


def verdict_fields(result: Result) -> Fields:
    """The verdict and its claim."""
    return {**result.fields(), **result.claim.fields()}


def witness_field(result: Result | None) -> object:
    """The witness, or null."""
    return None if result is None else result.fields()["witness"]


def undecided_fields(verdict: str, seconds: float = 0.0) -> Fields:
    """The fields that every verdict has, for one that the kernel did not give."""
    return {"verdict": verdict, "witness": None, "axioms": [], "seconds": seconds}


def error_fields(line: int, message: str) -> Fields:
    """A line of a batch that holds no claim."""
    return {**undecided_fields("error"), "line": line, "message": message}


def rejection_fields(reason: str, seconds: float) -> Fields:
    """A certificate that proves nothing."""
    return {**undecided_fields("unknown", seconds), "reason": reason}


def repair_fields(repair: Repair) -> Fields:
    """A proved claim that is near a refuted one."""
    return {"kind": repair.kind, "change": str(repair.change), **repair.result.claim.fields()}


def digits_fields(digits: Digits, remark: str) -> Fields:
    """The value of a formula."""
    fields: Fields = {"value": digits.value, "lower": digits.lower, "upper": digits.upper, "digits": digits.significant}
    if remark:
        fields["message"] = remark
    return fields
