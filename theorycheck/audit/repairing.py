"""The repairs of refuted claims, sought side by side. A rerun only replays those that were found."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from theorycheck import parallel
from theorycheck.audit import evidence
from theorycheck.audit.notes import code_digest
from theorycheck.audit.runner import REPLAY_SECONDS, Runner
from theorycheck.audit.steps import bare_step
from theorycheck.constants.repairs import Repair, find_repairs
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.parser import parse_relation


def repairs_for(refuted: Sequence[Result], runner: Runner, seconds: float) -> list[tuple[Repair, ...]]:
    """The proved repairs of each claim, for which there are so many seconds."""
    keys = [("repairs", code_digest("constants"), evidence.key(bare_step(r.claim)), str(seconds)) for r in refuted]
    jobs = [(result, runner.notes.get(key)) for result, key in zip(refuted, keys, strict=True)]
    answers = runner.map(partial(_repairs, seconds), jobs, seconds + REPLAY_SECONDS, "repairing")
    found = [() if isinstance(answer, parallel.Stopped) else tuple(answer) for answer in answers]
    for key, repairs in zip(keys, found, strict=True):
        runner.notes.keep(key, json.dumps(list(map(_noted, repairs))))
    return found


def _noted(repair: Repair) -> list[str | None]:
    return [repair.kind, str(repair.change), evidence.entry("", repair.result.claim, repair.result)]


def _repairs(seconds: float, job: tuple[Result, str | None]) -> list[Repair]:
    refuted, note = job
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        return [_replayed(refuted.claim, *each) for each in json.loads(note or "")]
    return find_repairs(refuted, seconds)


def _replayed(claim: Claim, kind: str, text: str, entry: str) -> Repair:
    """The noted repair. Raises `ValueError` unless its certificate proves the claim with just that change."""
    change = parse_relation(text)
    mended = replace(claim, given=(*claim.given, change)) if kind == "range" else replace(claim, statement=change)
    result = evidence.recall((mended, frozenset(), [entry]))
    if result is None or result.verdict != "proved":
        raise ValueError("the certificate does not prove the repair")
    return Repair(kind, change, result)
