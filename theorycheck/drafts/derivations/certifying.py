"""The kernel's proof of one claim, under as few of its hypotheses as that proof needs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from theorycheck.audit import evidence
from theorycheck.audit.notes import Notes
from theorycheck.audit.steps import bare_step
from theorycheck.constants.stated import decide_stated
from theorycheck.errors import InputError
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.verdicts import Certificate, replay
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim


@dataclass(frozen=True)
class Certifier:
    """A certificate that an earlier run left in the `notes` is replayed, and a search that failed is not made again."""

    notes: Notes
    version: str

    def proof(self, claim: Claim, seconds: float) -> Result | None:
        """A proved claim that is this one less some hypotheses."""
        key = "part", self.version, evidence.key(bare_step(claim))
        note = self.notes.get(key) or ""
        with suppress(ValueError, Rejected):
            return None if note[:1].isdigit() and float(note) >= seconds else _replayed(claim, note)
        try:
            result = decide_stated(claim, seconds)
        except InputError:
            return None
        if result.verdict != "proved" or result.certificate is None:
            self.notes.keep(key, str(seconds))
            return None
        text = dumps(_pruned(loads(result.certificate)))
        self.notes.keep(key, text)
        return result if text == result.certificate else replace(_replayed(claim, text), seconds=result.seconds)

    def refutation(self, claim: Claim, seconds: float) -> Result | None:
        """The claim with a witness against it."""
        key = "witness", self.version, evidence.key(bare_step(claim))
        recalled = evidence.recall((claim, frozenset(), [self.notes.get(key) or ""]))
        result = decide_stated(claim, seconds) if recalled is None else recalled
        if result.verdict != "refuted":
            return None
        self.notes.keep(key, evidence.entry("", claim, result) or "")
        return result


def _replayed(claim: Claim, text: str) -> Result:
    """Raises `ValueError` or `Rejected` unless the certificate proves the claim under some of its hypotheses."""
    certificate = loads(text)
    mine, theirs = claim.fields(), certificate.claim.fields()
    is_weaker = all({*theirs[key]} <= {*mine[key]} for key in ("given", "integers"))
    is_same = all(theirs.get(key) == mine.get(key) for key in ("claim", "random", "vectors", "events"))
    verdict = replay(certificate)
    if not (is_weaker and is_same and verdict.name == "proved"):
        raise ValueError("the certificate is for another claim")
    return Result(verdict.claim, verdict, 0, text)


def _pruned(certificate: Certificate) -> Certificate:
    claim = certificate.claim
    hypotheses = [*claim.given, *claim.conditions, *sorted(claim.integers)]
    for dropped in _choices(hypotheses):
        with suppress(Rejected, InputError):
            if (fewer := _without(certificate, dropped)).claim != certificate.claim:
                certificate = fewer if replay(fewer).name == "proved" else certificate
    return certificate


def _choices(hypotheses: list[object]) -> Iterator[list[object]]:
    yield hypotheses
    yield from ([each] for each in reversed(hypotheses))


def _without(certificate: Certificate, dropped: list[object]) -> Certificate:
    claim = certificate.claim
    fewer = replace(
        claim,
        given=tuple(each for each in claim.given if each not in dropped),
        conditions=tuple(each for each in claim.conditions if each not in dropped),
        integers=claim.integers.difference(dropped),
    )
    return replace(certificate, claim=replace(fewer, integers=fewer.integers & fewer.names))
