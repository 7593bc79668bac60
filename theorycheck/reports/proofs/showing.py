"""The proof of a result: as its certificate has it, or the shortest that a little more search finds."""

from __future__ import annotations

from functools import partial

from theorycheck import parallel
from theorycheck.kernel.certificates import loads
from theorycheck.reports.proofs.document import Document, Paragraph, phrase
from theorycheck.reports.proofs.writing import written
from theorycheck.search.by_hand.shortening import Shortener
from theorycheck.search.limited import hard_limit
from theorycheck.search.result import Result
from theorycheck.syntax.claim import Claim

# Of the time, for the search. The rest is for writing.
_SEARCH_SHARE = 0.9
_LEAST_SECONDS = 0.01


def stored_proof(result: Result) -> Document:
    """The proof in the result's certificate, with no search. It is empty if the result has no proof."""
    if result.certificate is None or result.verdict in ("refuted", "undefined", "conditional"):
        return ()
    return written(loads(result.certificate))


def short_proof(result: Result, seconds: float, stated: Claim | None = None) -> Document:
    """The same, after a search in what the result has left of the seconds. `stated` may have hidden a constant."""
    if result.certificate is None or result.verdict != "proved":
        return stored_proof(result)
    left = max(seconds - result.seconds, _LEAST_SECONDS)
    [found] = parallel.attempt(partial(_shortened, left), [result.certificate], seconds=hard_limit(left))
    document = stored_proof(result) if isinstance(found, parallel.Stopped) else found
    if stated is None or stated.statement == result.claim.statement:
        return document
    return (Paragraph(0, (), (phrase("We show that {}.", result.claim.statement),)), *document)


def _shortened(seconds: float, certificate: str) -> Document:
    return written(loads(certificate), Shortener(_SEARCH_SHARE * seconds))
