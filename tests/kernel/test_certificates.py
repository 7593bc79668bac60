"""The stored form of certificates. `version-1.jsonl` is frozen: every later release must replay it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from tests.kernel.forging import by, checked, document, lemma
from theorycheck.errors import InputError
from theorycheck.kernel.certificates import MAX_CHARACTERS, dumps, loads
from theorycheck.kernel.goals import RULES, Rejected
from theorycheck.kernel.verdicts import replay
from theorycheck.search import library
from theorycheck.syntax.parser import parse_claim

FROZEN = (Path(__file__).parent / "version-1.jsonl").read_text("utf-8").splitlines()
BUNDLED = (library.FOLDER / "certificates.jsonl").read_text("utf-8").splitlines()
VALID = json.loads(document("abs(x) >= x", by("claim", then={1: by("split", "x >= 0")}), {"x": "1"}))


@pytest.mark.parametrize("text", FROZEN, ids=lambda text: json.loads(text)["claim"])
def test_a_version_1_certificate_replays_and_is_written_back_alike(text):
    certificate = loads(text)
    assert replay(certificate).name == ("vacuous" if certificate.example is None else "proved")
    assert loads(dumps(certificate)) == certificate


def test_the_frozen_certificates_use_every_rule():
    assert [rule for rule in RULES if not any(f'"by": "{rule}"' in text for text in FROZEN)] == []


def test_each_bundled_lemma_has_a_certificate_of_its_statement():
    stated = [parse_claim(e["claim"], e.get("given", ()), e.get("integers", ())) for e in library.statements()]
    assert [replay(loads(text)).claim for text in BUNDLED] == stated
    assert all(loads(text).example is not None for text in BUNDLED)


def test_replay_depends_on_no_cache_order_hash_or_precision():
    program = (
        "import sys, flint; flint.ctx.prec = 17\n"
        "from theorycheck.kernel.certificates import loads; from theorycheck.kernel.verdicts import replay\n"
        "print(sum(bool(replay(loads(line))) for line in sys.stdin))"
    )
    texts, env = [*FROZEN, *filter(None, BUNDLED)][::-1], os.environ | {"PYTHONHASHSEED": "7"}
    done = subprocess.run(
        [sys.executable, "-c", program], input="\n".join(texts), text=True, capture_output=True, env=env
    )
    assert done.stdout.strip() == str(len(texts)), done.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a theorycheck certificate"),
        ({"version": 4}, "versions 1 to 3, not 4"),
        ({"claim": "x >="}, "column"),
        ({"given": "x > 0"}, "expected list"),
        ({"example": {"x": 1}}, "expected str"),
        ({"proof": by("claim", then={1: by("magic")})}, "no rule 'magic'"),
        ({"proof": by("claim", then={1: by("split")})}, "with 0 arguments"),
        ({"proof": by("claim", then={-1: by("split", "x >= 0")})}, "out of range"),
        ({"proof": by("claim", then={10**6: by("split", "x >= 0")})}, "out of range"),
        ({"proof": by("claim", then={1: by("split", "x >= 1")})}, "comparison with 0"),
        ({"proof": by("claim", then={1: by("split", "oo > 0")})}, "comparison with 0"),
        ({"proof": by("claim", then={1: by("split", "x <~ 0")})}, "comparison with 0"),
        ({"proof": by("claim", then={1: by("induct", "n", "0", True)})}, "expected int"),
        ({"proof": by("claim", then={1: by("use", -1, [])}), "lemmas": [lemma("0 < 1", None)]}, "no lemma"),
        ({"lemmas": [lemma("0 > 1", by("use", 0, []))]}, "no lemma"),
        ({"lemmas": [{"name": "a", "claim": "0 > 1", "given": [], "integers": [], "proof": None}]}, "expected dict"),
        ({"padding": " " * MAX_CHARACTERS}, "limited to"),
    ],
)
def test_a_malformed_certificate_is_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        loads(json.dumps(VALID | change))


@pytest.mark.parametrize("text", ["", "[]", "null", "{", "[" * 10**5, '{"version": ' + "9" * 10**4 + "}"], ids=len)
def test_other_text_is_bad_input(text):
    with pytest.raises(InputError):
        loads(text)


def test_lemmas_that_each_use_the_last_twice_take_linear_time():
    lemmas = [lemma("1 > 0", by("use", i - 1, [], then={0: by("use", i - 1, [])}) if i else None) for i in range(60)]
    assert checked("1 > 0", {1: by("use", 59, [])}, lemmas) == set()


def test_a_certificate_with_any_field_replaced_is_refused_or_proves_its_claim():
    def places(data):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield data, key
            yield from places(value) if isinstance(value, dict | list) else ()

    rng, refused = Random(0), 0
    for _ in range(600):
        data = json.loads(text := rng.choice([text for text in FROZEN if len(text) < 700]))
        holder, key = rng.choice([place for place in places(data) if place[1] not in ("given", "integers")])
        holder[key] = rng.choice((None, True, -1, 0, 1.5, 10**30, "", "x", "oo", "1/0", "\0", [], [[]], {}, {"0": {}}))
        try:
            assert replay(loads(json.dumps(data))).claim == loads(text).claim
        except (InputError, Rejected):
            refused += 1
    assert refused > 400
