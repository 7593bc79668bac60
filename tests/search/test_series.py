"""Routine steps about series, rounded ends, symmetric noise, and integrals whose integrands a lemma compares."""

import pytest

from tests.kernel.forging import claim_of
from theorycheck import prove
from theorycheck.kernel.certificates import loads
from theorycheck.reports.results import proof_outline
from theorycheck.search.decide import decide

EVERY = "(i, 0, oo)"
MASS, MOMENT = f"Sum(b[i], {EVERY})", f"Sum(i*b[i], {EVERY})"
SUMMABLE = f"k >= 0, All(b[i] >= 0, {EVERY}), {MASS} < oo"
NOISE = "law(Z, Normal(0, 1)), independent(Z, N)"


def decided(claim, given, seconds=30):
    text = f"{claim} {given}"
    random = ["Z", "N"] if "Z" in text else []
    return prove(claim, [given], ["k"] if "k" in text else [], seconds=seconds, random=random)


PROVED = {
    "a multiple": (f"Sum(c*b[i], {EVERY}) == c*{MASS}", f"{MASS} < oo"),
    "a combination": (f"Sum((i - c)*b[i], {EVERY}) == {MOMENT} - c*{MASS}", f"{MASS} < oo, {MOMENT} < oo"),
    "a size": (f"abs({MOMENT} - c*{MASS}) <= Sum(abs(i - c)*b[i], {EVERY})", f"{SUMMABLE}, {MOMENT} < oo"),
    "an indicator": (f"Sum(b[i]*Ind(i >= c), {EVERY}) <= {MASS}", SUMMABLE),
    "a tail": (f"Sum(b[i], (i, k, oo)) <= {MASS}", SUMMABLE),
    "a head": (f"{MASS} == b[0] + Sum(b[i], (i, 1, oo))", "Sum(b[i], (i, 1, oo)) < oo"),
    "a shift": (f"Sum(b[i + k], {EVERY}) == Sum(b[i], (i, k, oo))", f"k >= 0, {MASS} < oo"),
    "a term": (f"b[k] <= {MASS}", SUMMABLE),
    "a geometric bound": (f"{MOMENT} <= b[0]*Sum(i/q^i, {EVERY})", f"q > 1, All(0 <= b[i] <= b[0]/q^i, {EVERY})"),
    "a rounded end": (
        "All(x/2/(i + 1)*(t/2)/(k/2 + i) >= 1 + e/2, (i, 0, floor((1 - 4*e)*x/2) - 1))",
        "k >= 1, x >= 0, t > 0, k^(-1/3) <= e <= 1/8, k + x - e*(2*k + 4*x) <= t <= k + x + e*(2*k + 4*x)",
    ),
    "a symmetric variable": ("Prob(Z + N >= 1) == Prob(N - Z >= 1)", NOISE),
}
MAY_DIVERGE = {
    "a growing weight": (f"{MOMENT} >= 0", SUMMABLE),
    "the sizes of terms with both signs": (f"Sum(abs(b[i]), {EVERY}) >= 0", f"{MASS} < oo"),
    "a part of terms with both signs": (f"Sum(b[i]*Ind(b[i] > 0), {EVERY}) >= 0", f"{MASS} < oo"),
    "an added constant": (f"Sum(b[i] + 1, {EVERY}) >= 0", SUMMABLE),
}


@pytest.mark.parametrize(("claim", "given"), PROVED.values(), ids=PROVED)
def test_a_true_step_is_proved_and_can_be_explained(claim, given):
    result = decided(claim, given)
    assert result.verdict == "proved"
    assert proof_outline(result)


@pytest.mark.parametrize(("claim", "given"), MAY_DIVERGE.values(), ids=MAY_DIVERGE)
def test_a_series_that_may_diverge_gets_no_value(claim, given):
    assert decided(claim, given, seconds=1).verdict in ("unknown", "undefined")


def test_a_variable_that_is_not_centred_keeps_its_sign():
    result = decided("Prob(Z + N >= 1) == Prob(N - Z >= 1)", NOISE.replace("(0, 1)", "(1, 1)"), seconds=1)
    assert result.verdict != "proved"


def test_a_lemma_compares_the_integrands():
    lemma = loads(decide(claim_of("-sqrt(p^2 + q^2) <= p*cos(w) + q*sin(w) <= sqrt(p^2 + q^2)"), 30).certificate)
    wave = "Integral(exp(-a*t^3)*cos(t*y) + atan(t + a)*sin(t*y), (t, 0, x))"
    size = "Integral(sqrt(exp(-a*t^3)^2 + atan(t + a)^2), (t, 0, x))"
    result = decide(claim_of(f"-{size} <= {wave} <= {size}; x > 0"), 30, [lemma])
    assert result.verdict == "proved"
    assert "p*cos(w) + q*sin(w)" in result.certificate


def test_the_unit_of_an_integral_is_read_off_its_factor():
    claim = "Integral(exp(-t)/(1 + a*t), (t, 0, oo)) == v*Integral(exp(-v*t)/(1 + a*v*t), (t, 0, oo)); a > 0; v > 0"
    result = decide(claim_of(claim), 30)
    assert result.verdict == "proved"
    assert '"reindex"' in result.certificate
