"""Structured claims, where the searches for proofs and for finite models check each other.

`structured` changes a true claim and gives it to both. `deductions` changes the claim or the moves of a valid proof,
makes each move that the kernel allows, and looks for a model in which something that is then known fails.
"""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from flint import ctx

from benchmarks.soundness.judging import Tally, case
from theorycheck.errors import InputError
from theorycheck.files import PROOFS
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.deduction import Known
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.spelling import names_in
from theorycheck.kernel.verdicts import refute
from theorycheck.search.models.finding import ModelSearch
from theorycheck.search.structured.deciding import decide_structured
from theorycheck.syntax.claim import SYMBOLS, Claim, as_relation
from theorycheck.syntax.expr import ONE, Expr, node
from theorycheck.syntax.operators import Sort
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import parse_structured

SEEDS = [json.loads(line) for line in Path(__file__).with_suffix(".jsonl").read_text("utf-8").splitlines()]
_LEMMAS = (path.read_text("utf-8") for path in sorted((PROOFS / "lemmas/structured").glob("*.json")))
BUNDLED = [text for text in _LEMMAS if json.loads(text)["proof"]["by"] == "deduce"]
SECONDS, EFFORTS, FACTS = 0.5, range(2), 6
_TOKEN = re.compile(r"[A-Za-z_]\w*|\d+(?:\.\d+)?|[<>=!]=|[-+*/<>]")
_ALIKE = [
    ("<", "<=", ">", ">=", "==", "!="),
    ("+", "-", "*", "/"),
    ("Sum", "Product", "Max", "Min"),
    ("All", "Any"),
    ("and", "or"),
    ("Expect", "Var"),
    ("iid", "independent"),
    ("convex", "concave", "increasing", "decreasing"),
    ("smooth", "lipschitz", "strongly_convex"),
    ("abs", "exp", "log", "sqrt"),
]


def claim_of(row: dict) -> Claim:
    """The claim that a row states."""
    sorts = Sorts(*(frozenset(row.get(field, ())) for field in ("random", "vectors", "events")))
    return parse_structured(
        row["claim"], row.get("given", ()), row.get("integers", ()), row.get("functions", ()), sorts
    )


def _other(rng: Random, token: str, names: list[str]) -> str:
    for group in _ALIKE:
        if token in group:
            return rng.choice(group)
    if token[0].isdigit() or token in names:
        return rng.choice((f"({token} + 1)", f"({token} - 1)", f"({token}/2)", f"(-{token})", *rng.choices(names, k=3)))
    return token


def _retyped(rng: Random, text: str, names: list[str]) -> str:
    token = rng.choice([*_TOKEN.finditer(text)])
    return text[: token.start()] + _other(rng, token[0], names) + text[token.end() :]


def _change(rng: Random, row: dict, names: list[str]) -> None:
    """Drop or retype a hypothesis, retype the statement, or declare a name otherwise."""
    kind, given = rng.random(), row.setdefault("given", [])
    if kind < 0.2 and given:
        given.pop(rng.randrange(len(given)))
    elif kind < 0.5 and given:
        position = rng.randrange(len(given))
        given[position] = _retyped(rng, given[position], names)
    elif kind < 0.7:
        field = rng.choice(("random", "random", "integers"))
        row[field] = sorted({*row.get(field, ())} ^ {rng.choice(names)})
    else:
        row["claim"] = _retyped(rng, row["claim"], names)


def _countermodel(claim: Claim):
    search = ModelSearch(claim, lambda: True)
    return next(filter(None, map(search.refutation, EFFORTS)), None)


def attack(rng: Random, tally: Tally) -> None:
    """Decide one changed claim. A proved one must have no countermodel, and a vacuous one no model."""
    seed, row = rng.choice(SEEDS), {}
    with case(tally, lambda: row, seconds=8 * SECONDS), ctx.workprec(PRECISION):
        original = claim = claim_of(seed)
        while claim == original or claim.is_scalar:
            row = json.loads(json.dumps(seed))
            for _ in range(rng.choice((1, 1, 2))):
                _change(rng, row, sorted(original.names))
            with suppress(InputError):
                claim = claim_of(row)
        result = decide_structured(claim, SECONDS)
        tally.counts[result.verdict] += 1
        if result.witness is not None and refute(claim, result.witness) != result.outcome:
            tally.find("wrong", f"{claim}: {result.witness} is not a witness by itself")
        elif result.verdict == "vacuous" and (point := ModelSearch(claim, lambda: True).example()) is not None:
            tally.find("wrong", f"{claim}: vacuous, but {point} meets the hypotheses")
        elif result.verdict == "proved" and (found := _countermodel(claim)):
            tally.find("wrong", f"{claim}: proved, but {found.name} at {found.witness}")


@cache
def _certificate(position: int) -> str | None:
    return decide_structured(claim_of(SEEDS[position]), 4 * SECONDS).certificate


def _formulas(data) -> list[tuple[list, int]]:
    """The place of each text among the arguments of the moves."""
    if isinstance(data, dict):
        return _formulas(data.get("with", []))
    texts = [(data, i) for i, item in enumerate(data) if isinstance(item, str) and _TOKEN.search(item)]
    return texts + [place for item in data if isinstance(item, dict | list) for place in _formulas(item)]


def _forged(rng: Random, text: str) -> dict:
    """The certificate with its lemmas as they were, and a change to its claim, to a move, or to both alike."""
    data, names, kind = json.loads(text), sorted(loads(text).claim.names), rng.random()
    places = _formulas(data["proof"])
    if kind < 0.5 or not places:
        _change(rng, data, names)
    elif kind < 0.7:
        holder, key = rng.choice(places)
        holder[key] = _retyped(rng, holder[key], names)
    else:
        old = rng.choice([token for token in _TOKEN.findall(data["claim"]) if token[0].isalnum()])
        new, word = _other(rng, old, names), re.compile(rf"(?<![\w.]){re.escape(old)}(?![\w.])")
        for holder, key in [(data, "claim"), *((data["given"], i) for i in range(len(data["given"]))), *places]:
            holder[key] = word.sub(new, holder[key])
    return data


def _facts(known: Known) -> set[Expr]:
    """What is known, as conditions that could be a claim's statement."""
    found = {node(SYMBOLS[signs], *sides) for sides, signs in known.signs.items() if signs in SYMBOLS}
    found |= {each for each in known.conditions if known.sorts.of(each) is Sort.CONDITION}
    found |= {node("==", tree, tree) for tree in known.valued if known.sorts.of(tree) in (Sort.NUMBER, Sort.VECTOR)}
    return found | {node("<", ONE, ONE)} if known.is_absurd else found


def _after(known: Known, moves: tuple[Proof, ...], tally: Tally) -> Known:
    for each in moves:
        trial = known.assuming()
        try:
            trial.run([each])
        except Rejected:
            tally.counts["moves rejected"] += 1
        else:
            known = trial
            tally.counts["moves made"] += 1
    return known


def deductions(rng: Random, tally: Tally, bundled_share: float = 0.3) -> None:
    """Run one forged deduction as far as it goes, and put some of what it has shown to the search for models."""
    data: dict = {}
    with case(tally, lambda: json.dumps(data), seconds=16 * SECONDS), ctx.workprec(PRECISION):
        text = rng.choice(BUNDLED) if rng.random() < bundled_share else _certificate(rng.randrange(len(SEEDS)))
        if text is None or json.loads(text)["proof"]["by"] != "deduce":
            tally.counts["without a proof to start from"] += 1
            return
        while not data or data == json.loads(text):
            with suppress(InputError):
                certificate = loads(json.dumps(trial := _forged(rng, text)))
                data = trial
        claim, start = certificate.claim, Known.of(certificate.claim)
        known = _after(start, certificate.proof.arguments[0], tally)
        named = known.integers - start.integers
        fresh = sorted((x for x in _facts(known) - _facts(start) if named.isdisjoint(names_in(x))), key=lambda x: x.key)
        chosen = rng.sample(fresh, min(FACTS, len(fresh)))
        chosen += [claim.statement.condition] * known.holds(claim.statement)
        for fact in chosen:
            tally.counts["facts tried"] += 1
            if found := ModelSearch(replace(claim, statement=as_relation(fact)), lambda: True).refutation(0):
                tally.find("wrong", f"{json.dumps(data)} shows {fact}, which is {found.name} at {found.witness}")
