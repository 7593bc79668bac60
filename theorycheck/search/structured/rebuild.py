"""Proving the bundled lemmas about sums and means, in order, and storing their certificates."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from time import process_time
from typing import Any

from flint import ctx

from theorycheck.errors import InputError
from theorycheck.files import write_whole
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.goals import DEDUCE, Proof, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import Certificate, replay
from theorycheck.search.decide import decide
from theorycheck.search.engine import OutOfTime
from theorycheck.search.models.finding import ModelSearch
from theorycheck.search.structured import library
from theorycheck.search.structured.deciding import ROUNDS, DeductionSearch
from theorycheck.search.structured.scene import SETBACKS, Scene
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import StructuredParser, parse_structured

SECONDS = 15


def claim_of(entry: dict[str, Any]) -> Claim:
    """What an entry of the library states."""
    sorts = Sorts(*(frozenset(entry.get(field, ())) for field in ("random", "vectors", "events")))
    given, integers, functions = (entry.get(field, ()) for field in ("given", "integers", "functions"))
    return parse_structured(entry["claim"], given, integers, functions, sorts)


def rebuild() -> Iterator[str]:
    """Keep the certificates that replay and search for the others. Yields the lemmas that stay unproved."""
    for entry in library.statements():
        path, claim = library.CERTIFICATES / f"{entry['id']}.json", claim_of(entry)
        with suppress(OSError, InputError, Rejected):
            if replay(loads(path.read_text("utf-8"))).claim == claim:
                continue
        path.unlink(missing_ok=True)
        library.lemma.cache_clear()
        with ctx.workprec(PRECISION):
            text = (
                decide(claim, SECONDS, clock=process_time).certificate
                if claim.is_scalar and "steps" not in entry
                else _deduced(claim, entry)
            )
        if text is not None and replay(loads(text)).name == "proved":
            write_whole(path, text + "\n")
        else:
            yield entry["id"]


def _deduced(claim: Claim, entry: dict[str, Any]) -> str | None:
    start = process_time()
    search = DeductionSearch(claim, lambda: process_time() - start < SECONDS)
    steps = list(entry.get("steps", ()))
    with suppress(OutOfTime):
        for effort, allowance in ROUNDS:
            search.scene.work.begin_round(effort, allowance)
            with suppress(*SETBACKS):
                while steps:
                    _take(search.scene, steps[0], claim, effort)
                    steps.pop(0)
                if (moves := search.moves(effort, allowance)) is not None:
                    return dumps(
                        Certificate(claim, ModelSearch(claim, lambda: True).example(), Proof(DEDUCE, (moves,)))
                    )
    return None


def _take(scene: Scene, step: str | dict[str, Any], claim: Claim, effort: int) -> None:
    """A step is a condition to show, an earlier lemma to `use` with terms for its names, or an index to `obtain`.

    `if` shows the statement in two cases, after the steps under `then` and `else`.
    """

    def read(text: str) -> Expr:
        return StructuredParser(text, claim.functions, claim.sorts.vectors).tree()

    def finish(steps: list[Any], case: Scene) -> None:
        for each in steps:
            _take(case, each, claim, effort)
        case.show(statement, effort)

    statement = scene.known.read(claim.statement.condition)
    if isinstance(step, str):
        scene.show_aside(scene.known.read(read(step)), effort)
    elif "if" in step:
        cases = (partial(finish, step.get(word, [])) for word in ("then", "else"))
        scene.split(scene.known.read(read(step["if"])), statement, *cases)
    elif "obtain" in step:
        scene.make("obtain", read(step["obtain"]), step["as"])
    else:
        library.use(scene, step["use"], effort, **{name: read(text) for name, text in step.items() if name != "use"})
