"""What a certificate or a point must be for a verdict, and that nothing else makes one."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest

import theorycheck
from tests.kernel.forging import by, checked, claim_of, document, lemma
from theorycheck.kernel.axioms import axiom
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Lemma, Proof, Rejected
from theorycheck.kernel.replay import check
from theorycheck.kernel.verdicts import Certificate, refute, replay, satisfies
from theorycheck.syntax.parser import parse_expr


def at(**point):
    return {name: parse_expr(str(x)) for name, x in point.items()}


def test_a_proof_with_an_example_is_proved_and_a_contradiction_is_vacuous():
    assert replay(loads(document("x >= 0; x > 1", by("claim"), {"x": "2"}))).name == "proved"
    assert replay(loads(document("x < 0; 2 < x < 1", by("contradiction"), None))).name == "vacuous"


@pytest.mark.parametrize(
    ("claim", "proof", "example", "reason"),
    [
        ("x < 0; 2 < x < 1", by("claim"), {"x": "3/2"}, "example"),
        ("x >= 0; x > 1", by("claim"), {"x": "1"}, "example"),
        ("x >= 0; x > 1", by("claim"), {}, "example"),
        ("x >= 0; x > 1", by("claim"), {"x": "y"}, "example"),
        ("x >= 0; x > 1", by("claim"), {"x": "oo"}, "example"),
        ("x^2 >= 0", by("claim"), {"x": "1/0"}, "example"),
        ("n >= 9; 0 < n < 1", by("claim"), {"n": "1/2"}, "example"),
        ("x >= 0; x > 1", by("claim"), None, "wrong kind"),
        ("x >= 0; x > 1", by("contradiction"), {"x": "2"}, "wrong kind"),
        ("x >= 0; x > 1", by("forget", "x"), {"x": "2"}, "wrong kind"),
        ("x >= 0; 1 <= x <= 1", by("contradiction"), None, "not evident"),
        ("0 <= x <= 1; x > 0", by("claim"), {"x": "1"}, "not evident"),
        ("x/x == 1", by("claim"), {"x": "1"}, "is real"),
        ("0*O(x) == 0", by("claim"), {"x": "1"}, "limits and orders"),
        ("log(x) < oo", by("claim"), {"x": "1"}, "is real"),
        ("x >= oo", by("claim"), {"x": "1"}, "not evident"),
        ("oo < oo", by("claim"), {}, "not evident"),
        ("x <~ x", by("contradiction"), None, "limits and orders"),
        ("x^2 >= 0", by("claim", then={2: by("forget", "x")}), {"x": "1"}, "more proofs"),
        ("x > 0", by("claim", then={1: by("claim")}), {"x": "1"}, "no rule"),
    ],
)
def test_a_faulty_certificate_is_rejected(claim, proof, example, reason):
    with pytest.raises(Rejected, match=reason):
        replay(loads(document(claim, proof, example)))


def test_a_lemma_is_checked_like_any_claim():
    with pytest.raises(Rejected, match="not evident"):
        checked("y >= 0", {1: by("use", 0, ["y"])}, [lemma("x >= 0", None)])
    with pytest.raises(Rejected, match="cannot start"):
        checked("y >= 0", {1: by("use", 0, ["y"])}, [lemma("x >= 0", None) | {"proof": by("forget", "x")}])


@pytest.mark.parametrize("name", ["sine-positive", "no-such-axiom"])
def test_an_axiom_cannot_be_restated(name):
    forged = replace(axiom("sine-positive"), name=name, claim=claim_of("x > 0"))
    proof = Proof("claim", (), (None, Proof("use", (forged, (parse_expr("x"),)))))
    with pytest.raises(Rejected, match="not an axiom"):
        replay(Certificate(forged.claim, at(x=1), proof))


def test_a_checked_lemma_does_not_vouch_for_another_of_its_name():
    true = Lemma("a", claim_of("x^2 >= 0"), Proof("claim"))
    assert check(true) == [true]
    with pytest.raises(Rejected):
        check(Lemma("a", claim_of("x^2 > 0"), Proof("claim")))


def test_the_axioms_under_a_lemma_are_reported():
    inner = lemma("sin(x) >= 0; 0 < x < pi", by("use", "sine-positive", ["x"]))
    assert checked("sin(y) >= 0; 0 < y < pi", {1: by("use", 0, ["y"])}, [inner]) == {"sine-positive"}


@pytest.mark.parametrize(
    ("claim", "x", "verdict"),
    [
        ("x^2 > x", 1, "refuted"),
        ("x^2 > 2", "sqrt(2)", "refuted"),
        ("exp(x) <= 1 + x", "1e-300", "refuted"),
        ("0 <= x <= 1", 2, "refuted"),
        ("1/(x^2 - 2) > 0", "sqrt(2)", "undefined"),
        ("x^(1/3) < 0", -8, "undefined"),
        ("tan(x) > 0", "pi/2", "undefined"),
        ("x^2 >= x", 1, None),
        ("x^2 >= 2", "sqrt(2)", None),
        ("sqrt(x^2 - 2) >= 0", "sqrt(2)", None),
        ("x < 0; x > 1", 1, None),
        ("x < 0; x^2 > 2", "sqrt(2)", None),
        ("x < 0; log(x - 1) < 1", 1, None),
        ("x < 0; Phi(x) >= 1", "1e9", None),
        ("n < 0; n == x", "1/2", None),
        ("x < 0", "1/0", None),
        ("x < 0", "y^2 + 1", None),
        ("Integral(1, (t, 0, x)) == x", "oo", None),
        ("x <~ 1", 2, None),
        ("x < 0 < O(1)", 2, None),
        ("binomial(x, x) >= 0", -1, None),
        ("zeta(x) - zeta(x)*sin(x)^2 >= zeta(x)*cos(x)^2", 3, None),
        ("1/(lambertw(x*exp(x)) - x + 1e-3000) > 0", 1, None),
    ],
)
def test_a_point_refutes_only_what_it_certainly_fails(claim, x, verdict):
    found = refute(claim_of(claim), at(x=x, n=x))
    assert (found and found.name) == verdict


def test_a_point_needs_every_variable():
    assert not satisfies(claim_of("x < y"), at(x=1))


def test_only_the_kernel_makes_a_verdict():
    def makes_one(statement):
        return isinstance(statement, ast.Call) and ast.unparse(statement.func).rpartition(".")[2] == "Verdict"

    root = Path(theorycheck.__file__).parent
    sources = {path: path.read_text("utf-8") for path in root.rglob("*.py")}
    makers = [p for p, text in sources.items() if "Verdict" in text and any(map(makes_one, ast.walk(ast.parse(text))))]
    assert makers == [root / "kernel" / "verdicts.py"]
