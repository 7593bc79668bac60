"""Strategies that no claim of the benchmarks needs, each with a claim that does."""

import pytest

from benchmarks.ablation import first_loss, names, record, traced, without
from tests.kernel.forging import claim_of

NEEDED = {
    "integers.few_values": "binomial(10, n) <= 252; 0 <= n <= 10",
    "integers.slack": "floor(sqrt(x*y)) <= floor((x + y)/2); x >= 0; y >= 0",
    "estimating.coarsely": "Integral(exp(-x*t^2)/(1 + t), (t, 0, 1)) <= sqrt(pi/x)/2; x >= 1",
    "subtracting.elementary_lemmas": "log(1 + x^2 + x*y + y^2) <= 3*(x^2 + y^2)/2",
}


@pytest.mark.parametrize(("name", "text"), NEEDED.items(), ids=NEEDED)
def test_the_proof_comes_from_the_strategy(name, text):
    result, strategies = traced(claim_of(text), 30)
    assert result.verdict == "proved"
    assert name in strategies


def test_the_ablation_finds_the_claim_that_is_lost(tmp_path):
    path = tmp_path / "claims.jsonl"
    path.write_text('{"claim": "lambertw(x) <= log(x)", "given": ["x >= E"]}\n{"claim": "x > 0", "truth": false}\n')
    [row] = record([path], 30)
    assert "substituting.lambert" in row["strategies"]
    assert first_loss("substituting.circle", [row], 30) is None
    with without(*names()):
        assert first_loss("substituting.circle", [row], 30) == row
