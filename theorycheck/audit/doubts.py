"""Searches that settled nothing, noted so that a rerun on a draft does not pay for them again."""

import contextlib
import json
from dataclasses import replace

from theorycheck.audit.notes import Notes, code_digest
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.parser import parse_expr

_SEARCHING = ("syntax", "kernel", "search", "constants", "asymptotics")


def note_doubt(notes: Notes, digest: str, doubt: Doubt, seconds: float) -> None:
    """Note that the claim with this digest stayed unknown when it was given so many seconds."""
    where = {name: str(value) for name, value in doubt.where.items()}
    notes.keep(_key(digest), json.dumps({"seconds": seconds, "doubt": vars(doubt) | {"where": where}}))


def noted_doubt(notes: Notes, digest: str, claim: Claim, seconds: float) -> Result | None:
    """The unknown result of an earlier search by the same code that was given at least so many seconds."""
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        note = json.loads(notes.get(_key(digest)) or "")
        if note["seconds"] >= seconds:
            doubt = Doubt(**note["doubt"])
            return Result(claim, replace(doubt, where={x: parse_expr(str(v)) for x, v in doubt.where.items()}), 0)
    return None


def _key(digest: str) -> tuple[str, ...]:
    return "doubt", code_digest(*_SEARCHING), digest
