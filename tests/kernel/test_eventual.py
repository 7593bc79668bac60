"""Forged certificates about limits and orders. Each forgery leans on one side condition, and must be rejected."""

# ruff: noqa: C408

import json

import pytest

from theorycheck.errors import InputError
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.eventual.aims import AIM_RULES
from theorycheck.kernel.eventual.openings import OPENINGS
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.verdicts import refute, replay
from theorycheck.notation.inputs import Inputs
from theorycheck.syntax.expr import ONE


def by(rule, *arguments, then=()):
    return {"by": rule, "with": list(arguments), "then": {str(i): child for i, child in enumerate(then) if child}}


def late(text):
    return by("beyond", text)


FAR = late("t >= M")
# With one variable n, the aims of a path are that t has a value, and that it passes the threshold.
TOWARDS = (None, FAR)


def verdict(claim, given, path, proof, lemmas=(), **fields):
    head = {"format": "theorycheck certificate", "version": 3, "claim": claim, "given": given, "integers": []}
    return replay(loads(json.dumps({**head, "example": path, "lemmas": list(lemmas), "proof": proof, **fields}))).name


def lemma(claim, given, integers=()):
    return {"name": "", "claim": claim, "given": given, "integers": list(integers), "proof": by("claim")}


def case(name, sound, *forgeries):
    """A certificate that is sound, and changes to it that make it forged."""
    return pytest.param(sound, forgeries, id=name)


CASES = [
    case(
        "beyond",
        dict(claim="log(n) <= d*n", given=["n -> oo", "d > 0"], path={"n": "t", "d": "1"},
             proof=by("proved", [], then=[late("log(n) <= d*n"), None, None, None, FAR])),
        dict(uniform=["d"]),
        dict(given=["n -> oo", "d >= 0"]),
        dict(given=["n -> 0+", "d > 0"]),
        dict(path={"n": "5", "d": "1"}),
        dict(path={"n": "t", "d": "t"}),
        dict(path={"n": "t"}),
    ),
    case(
        "both sides",
        dict(claim="x^3 >= -1", given=["x -> 0"], path={"x": "1/t"},
             proof=by("proved", [], then=[
                 late("x^3 >= -1"), late("1/t == 1/t"), late("1/t != 0"), late("abs(1/t) <= M")])),
        dict(claim="x^3 >= 0", proof=by("proved", [], then=[
            late("x^3 >= 0"), late("1/t == 1/t"), late("1/t != 0"), late("abs(1/t) <= M")])),
    ),
    case(
        "constants",
        dict(claim="x <~ 1", given=["0 < x <= b"], depends=["b"], path={"x": "1", "b": "1"}, proof=by("proved", ["b"])),
        dict(depends=[]),
        dict(proof=by("proved", ["x"])),
        dict(proof=by("proved", [])),
        dict(claim="x <~ -1", proof=by("proved", ["-b"])),
        dict(claim="x == Theta(1)", proof=by("proved", ["0", "b"])),
        dict(claim="x == Omega(1)", proof=by("proved", ["b"])),
        dict(claim="x <= Omega(log(-x))", proof=by("proved", ["1"])),
        dict(claim="0 == exp(-Omega(1))", proof=by("proved", ["1"])),
        dict(claim="-x == O(1) == x", proof=by("proved", ["b", "b"])),
    ),
    case(
        "a sample size",
        dict(claim="n >= 2", given=["n >~ 1"], path={"n": "C"}, proof=by("proved", ["2"])),
        dict(given=["n >~ 1", "n <= 5"], path={"n": "3"}),
        dict(claim="n <= 2", proof=by("refuted", 0, "1"), path={"n": "3"}),
    ),
    case(
        "vacuous",
        dict(claim="n >= 2", given=["n >~ 1", "n <= 5"], path=None, proof=by("vacuous", ["6"])),
        dict(proof=by("vacuous", ["5"])),
        dict(given=["n >~ 1", "d == d"], depends=["d"], proof=by("vacuous", ["log(-1 - d^2)"])),
    ),
    case(
        "refuted",
        dict(claim="n == O(1)", given=["n -> oo"], path={"n": "t"},
             proof=by("refuted", 1, "1", then=[late("t > C"), *TOWARDS])),
        dict(given=["n -> oo", "n <= 1e100"]),
        dict(given=["n -> -oo"]),
        dict(given=[], depends=["n"], proof=by("refuted", 1, "1", then=[late("t > C")])),
        dict(claim="1e100 == O(1)", proof=by("refuted", 1, "1", then=[late("1e100 > C"), *TOWARDS])),
        dict(claim="1/n == o(1)", proof=by("refuted", 1, "0", then=[late("1/t > 0"), *TOWARDS])),
        dict(claim="1/n == o(1)", proof=by("refuted", 1, "1/t^2", then=[late("1/t > 1/t^2"), *TOWARDS])),
        dict(claim="n <= Omega(1)", proof=by("refuted", 0, "1", then=[late("t > c"), *TOWARDS])),
        dict(proof=by("refuted", -1, "1", then=[late("t > C"), *TOWARDS])),
    ),
    case(
        "integers",
        dict(claim="n < 1/3", given=["n >~ 0"], path={"n": "1/2"}, proof=by("refuted", 0, "1")),
        dict(integers=["n"]),
    ),
    case(
        "everywhere",
        dict(claim="x <~ 1", given=["x <= 1"], path={"x": "0"}, lemmas=[lemma("x <= 1*1", ["x <= 1"])],
             proof=by("proved", ["1"], then=[by("everywhere", 0)])),
        dict(given=["x <= 2"]),
        dict(given=["x < 2"], lemmas=[lemma("x <= 1*1", ["x < 2"], "x")]),
        dict(claim="2*x <~ 1"),
        dict(given=["x <= 2"], lemmas=[lemma("x <= 1*1", ["x <= 2"])]),
        dict(given=[], lemmas=[lemma("x <= 1*1", []) | {"proof": by("assumed", "trust me")}]),
    ),
    case(
        "either",
        dict(claim="x <~ 1", given=["x <= 1"], path={"x": "0"},
             proof=by("proved", ["1"], then=[by("either", "x > 0")])),
        dict(given=[], proof=by("proved", ["1"], then=[by("either", "sqrt(1 - x) >= 0")])),
    ),
    case(
        "through",
        dict(claim="x < O(1)", given=["x <= 1"], path={"x": "0"}, proof=by("proved", ["2"], then=[by("through", "1")])),
        dict(proof=by("proved", ["1"], then=[by("through", "1")])),
    ),
    case(
        "sharper and gathered",
        dict(claim="Sup(0, (y, 0, 1)) == x", given=["x == 0"], path={"x": "0"},
             proof=by("proved", [], then=[by("extreme", "Sup(0, (y, 0, 1))", "0", "0", "1/2", then=[
                 by("sharper", ["<=", ">="], then=[by("gathered")])])])),
        dict(given=["x >= 0"], proof=by("proved", [], then=[by("extreme", "Sup(0, (y, 0, 1))", "0", "0", "1/2", then=[
            by("sharper", ["<="])])])),
    ),
    case(
        "put",
        dict(claim="x <~ 1", given=["x == 1"], path={"x": "1"}, proof=by("proved", ["1"], then=[by("put", "x", "1")])),
        dict(given=["x >= 1"]),
    ),
    case(
        "converges",
        dict(claim="Limit(1/x, (x, oo)) == 0", given=[], path={}, proof=by("proved", [], then=[
            by("converges", "Limit(1/x, (x, oo))", "0", then=[None, None, late("1/x >= -eps"), late("1/x <= eps")])])),
        dict(claim="Limit(1/x, (x, oo)) == 1", proof=by("proved", [], then=[
            by("converges", "Limit(1/x, (x, oo))", "1",
               then=[None, None, late("1/x >= 1 - eps"), late("1/x <= 1 + eps")])])),
        dict(claim="-Limit(x, (x, oo)) < 0", proof=by("proved", [], then=[
            by("converges", "Limit(x, (x, oo))", "oo", then=[None, None, late("x >= 1/eps")])])),
        dict(claim="Limit(x, (x, oo)) == x", path={"x": "0"}, proof=by("proved", [], then=[
            by("converges", "Limit(x, (x, oo))", "x")])),
        dict(claim="Limit(0, (x, log(-1))) == 0", proof=by("proved", [], then=[
            by("converges", "Limit(0, (x, log(-1)))", "0")])),
    ),
    case(
        "extreme",
        dict(claim="Sup(x, (x, 0, 1)) <= 1", given=[], path={},
             proof=by("proved", [], then=[by("extreme", "Sup(x, (x, 0, 1))", "1", "1/2", "1/2")])),
        *(
            dict(claim=f"{tree} {rest}", proof=by("proved", [], then=[by("extreme", tree, *arguments)]))
            for tree, rest, *arguments in [
                ("Sup(x, (x, 0, 1))", "< 1", "1", "1/2", "1/2"),
                ("Sup(x, (x, 0, 1))", "<= 1/2", "1/2", "1/2", "1/2"),
                ("Sup(x, (x, 0, 1))", ">= 2", "2", "2", "2"),
                ("Sup(x, (x, 0, 1))", "<= 1/2", "x", "1/2", "1/2"),
                ("Sup(x, (x, 1, 1))", "<= 1", "1", "1", "1"),
                ("Sup(x, (x, 0, oo))", "< oo", "oo", "1", "1"),
                ("Sup(x, (x, 0, oo))", "+ 1 >= 0", "oo", "1", "1"),
                ("Inf(1/x, (x, -1, 1))", "<= 2", "-oo", "2", "1/2"),
            ]
        ),
        dict(claim="Sup(x, (x, 0, 1)) <= x", given=["x == 1/2"], path={"x": "1/2"},
             proof=by("proved", [], then=[by("extreme", "Sup(x, (x, 0, 1))", "x", "1/2", "1/2")])),
    ),
    case(
        "outside",
        dict(claim="log(-n) <= 0", given=["n -> oo"], path={"n": "t"},
             proof=by("undefined", 0, then=[by("outside", "log(-t)", [0], then=[late("-t <= 0")]), *TOWARDS])),
        dict(claim="log(n) <= 0"),
        dict(claim="log(n) <= 0", proof=by("undefined", 0, then=[by("outside", "log(t)", []), *TOWARDS])),
        dict(claim="log(n) <= 0", proof=by("undefined", 0, then=[by("sharper", ["=="]), *TOWARDS])),
        dict(claim="log(n) <= 0", proof=by("undefined", 1, then=[None, *TOWARDS])),
    ),
    case(
        "inside",
        dict(claim="Sup(1/x, (x, -1, 1)) <= 0", given=[], path={}, proof=by("undefined", 0, then=[
            by("inside", "Sup(1/x, (x, -1, 1))", "0", then=[by("outside", "1/0", [])])])),
        dict(claim="Sup(1/x, (x, 0, 1)) <= 0", proof=by("undefined", 0, then=[
            by("inside", "Sup(1/x, (x, 0, 1))", "0", then=[by("outside", "1/0", [])])])),
        dict(claim="Limit(1/x, (x, 0+)) <= 0", proof=by("undefined", 0, then=[
            by("inside", "Limit(1/x, (x, 0+))", "0", then=[by("outside", "1/0", [])])])),
    ),
]  # fmt: skip


def oscillation(low, high, **fields):
    tree = "Limit(cos(pi*x), (x, oo))"
    proofs = [f"cos(pi*(2*t1 + 1/2)) <= {low}", f"cos(pi*(2*t1)) >= {high}", "2*t1 + 1/2 >= eps", "2*t1 >= eps"]
    step = by("oscillates", tree, "2*_step + 1/2", "2*_step", low, high, then=[None, *map(late, proofs)])
    return dict(claim=f"{tree} == 0", given=[], path={}, proof=by("undefined", 0, then=[step]), **fields)


CASES.append(case("oscillates", oscillation("0", "1"), oscillation("1", "1"), oscillation("0", "1", integers=["x"])))


@pytest.mark.parametrize(("sound", "forgeries"), CASES)
def test_a_sound_certificate_is_accepted_and_each_forgery_is_rejected(sound, forgeries):
    assert verdict(**sound) == sound["proof"]["by"]
    for forgery in forgeries:
        with pytest.raises(Rejected):
            print(forgery, verdict(**sound | forgery))


def test_each_rule_has_a_case():
    text = json.dumps([param.values[0] for param in CASES])
    assert [rule for rule in (*AIM_RULES, *OPENINGS) if f'"by": "{rule}"' not in text] == []


def test_a_plain_claim_cannot_open_with_a_verdict():
    with pytest.raises((Rejected, InputError)):
        verdict("x <= 1", [], {"x": "2"}, by("refuted", 0, "1"))


@pytest.mark.parametrize(("claim", "given"), [("n < 0", ["n -> -oo"]), ("n <= O(1)", []), ("n < 0", ["n <~ -1"])])
def test_one_point_refutes_nothing_asymptotic(claim, given):
    assert refute(Inputs().any_claim(claim, given), {"n": ONE}) is None
