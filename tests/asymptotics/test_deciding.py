"""Asymptotic claims from end to end: the verdict, what is made explicit, and that the certificate stands alone."""

import pytest

from theorycheck.asymptotics.deciding import decide_asymptotic
from theorycheck.constants.stated import decide_stated, repairs_of
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.verdicts import replay
from theorycheck.notation.inputs import Inputs
from theorycheck.search.decide import decide

SECONDS = 20


def decided(statement, given="", **declared):
    claim = Inputs().any_claim(statement, [text for text in given.split("; ") if text], **declared)
    result = decide_stated(claim, SECONDS)
    assert result.certificate, result.outcome
    assert replay(loads(result.certificate)).name == result.verdict
    return claim, result


@pytest.mark.parametrize(
    ("statement", "given", "declared"),
    [
        ("n^3 <= 2^n", "n -> oo", {"integers": "n"}),
        ("1 - cos(x) == Theta(x^2)", "x -> 0", {}),
        ("sqrt(n + 5) - sqrt(n) == o(1)", "n -> oo", {}),
        ("T*log(T)^2 == Otilde(T)", "T -> oo", {}),
        ("n^2/3^n == exp(-Omega(n))", "n -> oo", {}),
        ("a*n + 7 ~ a*n", "n -> oo; a > 0", {}),
        ("k/n + 1/k == O(1/sqrt(n))", "n -> oo; k == 2*sqrt(n)", {"uniform": "k"}),
        ("Sum(t^(-1/3), (t, 1, T)) == Theta(T^(2/3))", "T -> oo", {"integers": "T"}),
        ("exp(-n*p) <= delta", "n >~ log(2/delta)/p; 0 < p < 1; 0 < delta < 1", {}),
        ("Limit(x*log(x), (x, 0+)) == 0", "", {}),
        ("Sup(a*x - x^2, (x, -oo, oo)) == a^2/4", "", {}),
        ("2*Inf(1/x + b*x, (x, 0, oo)) <= 4*sqrt(b)", "b > 0", {}),
        ("Inf(1 + 1/x, (x, 1, oo)) == 1", "", {}),
        ("Sup(log(x), (x, 1, oo)) == oo", "", {}),
    ],
)
def test_a_proof_is_made_of_scalar_claims_that_the_prover_proves(statement, given, declared):
    _, result = decided(statement, given, **declared)
    assert result.verdict == "proved" and result.account.explicit
    assert {decide(row, SECONDS).verdict for row in result.account.explicit} == {"proved"}


def test_a_constant_may_have_to_exceed_a_coefficient_of_unknown_sign():
    claim = Inputs().any_claim("log(p + x) + log(1 - p + x) == log(p*(1 - p)) + O(x)", ["x -> 0", "0 < p < 1"])
    assert decide_asymptotic(claim, SECONDS, is_explicit=False).verdict == "proved"


def test_an_integer_threshold_is_the_least():
    assert list(map(str, decided("n^3 <= 2^n", "n -> oo", integers="n")[1].account.thresholds)) == ["n >= 10"]


def test_an_optimum_comes_with_its_point():
    [optimum] = decided("Inf(A/x + B*x, (x, 0, oo)) == 2*sqrt(A*B)", "A > 0; B > 0")[1].account.optima
    assert (str(optimum.value), str(optimum.point)) == ("2*sqrt(A*B)", "sqrt(A/B)")


@pytest.mark.parametrize(
    ("statement", "given", "declared", "verdict"),
    [
        ("sqrt(n*log(log(n))) == O(sqrt(n))", "n -> oo", {}, "refuted"),
        ("n + 1e-50*n ~ n", "n -> oo", {}, "refuted"),
        ("2^d == O(n)", "n -> oo; 1 <= d <= 2*log(n)", {"uniform": "d"}, "refuted"),
        ("n^a == o(n)", "n -> oo; 0 < a <= 1", {}, "refuted"),
        ("x >= 0", "x -> 0", {}, "refuted"),
        ("d*exp(-n) <= 1/2", "n >~ 1; d >= 1", {}, "refuted"),
        ("Inf(x + 4/x, (x, 0, 1)) <= 4", "", {}, "refuted"),
        ("sqrt(1 - n) <= n", "n -> oo", {}, "undefined"),
        ("Limit(abs(x)/x, (x, 0)) == 1", "", {}, "undefined"),
        ("Limit(sqrt(x), (x, 0)) == 0", "", {}, "undefined"),
        ("Sup(1/x, (x, -1, 1)) >= 0", "", {}, "undefined"),
        ("n <= 0", "n -> oo; n <= d", {}, "vacuous"),
        ("n <= 0", "n >~ d; 1 <= d; n <= 10*d", {}, "vacuous"),
    ],
)
def test_the_other_verdicts_have_certificates_too(statement, given, declared, verdict):
    assert decided(statement, given, **declared)[1].verdict == verdict


@pytest.mark.parametrize(
    ("statement", "given", "bound"),
    [("x + 1 == O(x)", "x > 0", "x >= 1"), ("x^2 <~ x", "x > 0", "x <= 1"), ("n >~ n + 2", "n >= 0", "n >= 1")],
)
def test_a_uniform_bound_that_fails_near_one_end_is_offered_the_rest_of_its_range(statement, given, bound):
    claim, result = decided(statement, given)
    [repair] = repairs_of(result, SECONDS, claim)
    assert (str(repair.change), repair.result.verdict) == (bound, "proved")
