"""A short run of the soundness campaign, and that it notices a kernel that lies."""

import ast
import json
from functools import partial
from random import Random

import pytest
from flint import arb

from benchmarks.soundness import claims, forgeries, mutants, readers, sharp, steps, structured
from benchmarks.soundness.__main__ import main
from benchmarks.soundness.judging import Tally, case, judge
from tests.kernel.forging import claim_of
from theorycheck.kernel.deduction import Known
from theorycheck.kernel.goals import RULES, Goal
from theorycheck.kernel.verdicts import Verdict
from theorycheck.search.points.numbers import rational
from theorycheck.syntax.parser import parse_claim, parse_expr


def tallied(attack, cases):
    tally = Tally()
    for seed in range(cases):
        attack(Random(seed), tally)
    return tally


@pytest.mark.parametrize(
    ("part", "cases", "outcome"),
    [(claims, 100, "proved"), (sharp, 12, "refuted"), (forgeries, 200, "replayed"), (steps, 15, "left false subgoals")],
    ids=["claims", "sharp", "forgeries", "steps"],
)
def test_no_verdict_is_wrong(part, cases, outcome):
    tally = tallied(part.attack, cases)
    assert tally.findings == []
    assert tally.counts[outcome] > 2


@pytest.mark.parametrize(
    ("name", "claim", "x", "kind"),
    [
        ("proved", "x^2 > 0", None, "wrong"),
        ("proved", "sqrt(x) >= 0; x > -1", None, "wrong"),
        ("vacuous", "x < 0; 1 <= x <= 2", None, "wrong"),
        ("refuted", "x^2 >= x", "2", "disputed"),
        ("refuted", "x^2 >= x; x > 1", "1/2", "disputed"),
        ("undefined", "sqrt(x) >= 0", "0", "disputed"),
    ],
)
def test_a_false_verdict_is_noticed(name, claim, x, kind):
    tally = Tally()
    judge(Verdict(name, claim_of(claim), x and {"x": parse_expr(x)}), Random(0), tally, samples=40)
    assert [found for found, _ in tally.findings] == [kind]


def test_damaged_text_is_read_or_refused():
    tally = tallied(readers.attack, 500)
    assert tally.findings == []
    assert tally.counts["formulas read"] and tally.counts["formulas refused"] and tally.counts["papers refused"]


def test_each_mutant_is_another_program():
    source = (mutants.ROOT / "theorycheck/kernel/rules.py").read_text("utf-8")
    programs = {ast.dump(ast.parse(mutant)) for _, mutant in mutants.mutants(source)}
    assert len(programs - {ast.dump(ast.parse(source))}) >= source.count("require(") + source.count("goal.ask_values(")


def test_a_rule_that_closes_every_goal_is_noticed(monkeypatch):
    def magic(goal: Goal) -> list[Goal]:
        return []

    monkeypatch.setitem(RULES, "magic", magic)
    assert tallied(steps.attack, 12).counts["wrong"]


def test_the_searches_for_proofs_and_for_models_agree():
    tally = tallied(structured.attack, 12)
    assert tally.findings == [] and tally.counts["proved"] and tally.counts["refuted"]


def test_a_deduction_shows_only_what_holds_unless_the_kernel_is_lax(monkeypatch):
    attack = partial(structured.deductions, bundled_share=1)
    assert tallied(attack, 30).findings == []
    monkeypatch.setattr(Known, "is_true", lambda *_: True)
    assert tallied(attack, 30).counts["wrong"]


def test_a_crash_is_a_finding_and_an_endless_case_is_cut_off():
    tally = Tally()
    with case(tally, lambda: "a case"):
        raise KeyError
    with case(tally, str, seconds=0.01):
        while True:
            pass
    assert tally.counts == {"crash": 1, "cut off": 1}


def test_a_run_goes_on_from_its_log(tmp_path, capsys):
    log = tmp_path / "log.jsonl"
    earlier = {"part": "contexts", "chunk": 0, "counts": {"cases": 100, "wrong": 1}, "findings": [["wrong", "a lie"]]}
    log.write_text(json.dumps(earlier) + "\n")
    assert main(["contexts", "--cases", "200", "--log", str(log)]) == 1
    assert "a lie\ncontexts: 200 cases, 1 wrong" in capsys.readouterr().out
    assert len(log.read_text().splitlines()) == 2


def test_a_bound_too_large_to_write_out_does_not_end_the_process():
    claim = parse_claim("x >= 0", ["x > 5", "y > 0", "z > 1", "2*x/y >= z^x"], ["y", "z"])
    assert claims.decided(claim, 0.3).verdict in ("unknown", "vacuous", "proved")
    huge = arb((1, 2**70))
    assert rational(huge) > 10**9 and rational(-huge) < -(10**9) and rational(arb((1, -(2**70)))) == 0
