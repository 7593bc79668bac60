"""`python -m theorycheck.search.rebuild` proves the bundled lemmas in order and stores their certificates."""

from time import process_time
from typing import Any

from theorycheck.errors import InputError
from theorycheck.files import write_whole
from theorycheck.kernel.axioms import AXIOMS, axiom
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.verdicts import replay
from theorycheck.search import library, plans
from theorycheck.search.decide import decide
from theorycheck.search.structured import rebuild as structured
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.parser import parse_claim, parse_expr

SECONDS = 60


def _replays(text: str) -> Claim | None:
    try:
        return replay(loads(text)).claim
    except (InputError, Rejected):
        return None


def _hint(entry: dict[str, Any], entries: list[dict[str, Any]]) -> Proof | None:
    """The axioms and earlier lemmas that an entry lists under `using`, each with values for some variables."""
    plan = None
    for name, values in reversed(entry.get("using", {}).items()):
        offered = [lemma for other in entries if other["id"] == name for lemma in library.about(other["about"])]
        for lemma in (lemma for lemma in (*offered, *map(axiom, AXIOMS)) if lemma.name == name):
            plan = plans.use(lemma, {x: parse_expr(values.get(x, x)) for x in lemma.claim.variables}, then=plan)
    return plan


def rebuild() -> list[str]:
    """Keep the certificates that replay and search for the others. Returns the lemmas that stay unproved."""
    path = library.FOLDER / "certificates.jsonl"
    stored = {_replays(text): text for text in path.read_text("utf-8").splitlines()}
    entries = library.statements()
    claims = [parse_claim(entry["claim"], entry.get("given", ()), entry.get("integers", ())) for entry in entries]
    texts = [stored.get(claim, "") for claim in claims]
    for index, claim in enumerate(claims):
        write_whole(path, "".join(text + "\n" for text in texts[:index]))
        library.about.cache_clear()
        if not texts[index]:
            texts[index] = (
                decide(claim, SECONDS, clock=process_time, hint=_hint(entries[index], entries)).certificate or ""
            )
    write_whole(path, "".join(text + "\n" for text in texts))
    return [entry["id"] for entry, text in zip(entries, texts, strict=True) if not text]


if __name__ == "__main__":
    unproved = [*rebuild(), *structured.rebuild()]
    raise SystemExit(f"not proved: {', '.join(unproved)}" if unproved else 0)
