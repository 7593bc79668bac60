"""The bundled lemmas. `proofs/lemmas/lemmas.jsonl` states them and `certificates.jsonl` holds their proofs."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from theorycheck.files import PROOFS
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Lemma

FOLDER = PROOFS / "lemmas"


def statements() -> list[dict[str, Any]]:
    """Each lemma as a line of a claim file, with its `id` and the function that it is `about`."""
    return [json.loads(line) for line in (FOLDER / "lemmas.jsonl").read_text("utf-8").splitlines()]


@cache
def about(function: str) -> list[Lemma]:
    """The lemmas that bound a function. The kernel replays a lemma's proof when a certificate uses it."""
    stored = zip(statements(), (FOLDER / "certificates.jsonl").read_text("utf-8").splitlines(), strict=False)
    certificates = {entry["id"]: loads(text) for entry, text in stored if entry["about"] == function and text}
    return [Lemma(name, certificate.claim, certificate.proof) for name, certificate in certificates.items()]
