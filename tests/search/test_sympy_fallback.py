"""sympy proposes the closed forms that we lack, only then, and within its allowance. The kernel has the last word."""

import sys
from itertools import count

import pytest
import sympy

from benchmarks.ablation import traced
from tests.kernel.forging import claim_of
from theorycheck.kernel.context import Context
from theorycheck.search.primitives import by_sympy
from theorycheck.syntax.expr import var
from theorycheck.syntax.parser import parse_expr

CUBE = "Integral(sin(t)^3, (t, 0, pi)) <= 4/3"
HARD = "exp(sin(t))*log(1 + t^3)/(1 + t^5 + x)"


def proposed(body, keep_going=lambda: True):
    return by_sympy.primitive("Integral", Context.of(), parse_expr(body), var("t"), keep_going)


@pytest.mark.parametrize(
    "text", [CUBE, "Integral(sin(t)*cos(2*t), (t, 0, pi)) == -2/3", "Sum(i/(i^4 + i^2 + 1), (i, 1, oo)) == 1/2"]
)
def test_a_closed_form_that_we_lack_comes_from_sympy(text):
    result, strategies = traced(claim_of(text), 30)
    assert result.verdict == "proved"
    assert any("sympy" in name for name in strategies)


@pytest.mark.parametrize(
    "text",
    [
        "Integral(t*exp(-t), (t, 0, x)) == 1 - (1 + x)*exp(-x)",
        "Sum(1/sqrt(i), (i, 1, n)) <= 2*sqrt(n); n >= 1",
        "Integral(exp(-x*t^2)/(1 + t), (t, 0, 1)) <= sqrt(pi/x)/2; x >= 1",
    ],
)
def test_sympy_is_not_asked_where_our_own_methods_serve(text, monkeypatch):
    monkeypatch.setattr(by_sympy, "primitive", lambda *_: pytest.fail("sympy was asked"))
    assert traced(claim_of(text), 30)[0].verdict == "proved"


def test_a_wrong_answer_proves_nothing(monkeypatch):
    monkeypatch.setattr(by_sympy, "primitive", lambda *_: parse_expr("4*t/(3*pi)"))
    assert not any("sympy" in name for name in traced(claim_of(CUBE), 1)[1])


def test_the_clock_stops_sympy_at_once():
    looks, tracer = count(1), sys.gettrace()
    assert proposed(HARD, lambda: next(looks) < 3) is None
    assert next(looks) == 4
    assert sys.gettrace() is tracer
    assert proposed("sin(t)^5") is not None


def test_a_finaliser_does_not_swallow_the_stop(monkeypatch):
    class Finalised:
        def __del__(self):
            pass

    t = sympy.Symbol("t")

    monkeypatch.setattr(by_sympy, "_CALLS_BETWEEN_CHECKS", 1)
    with pytest.raises(by_sympy._Stopped), by_sympy._allowance(lambda: False):
        sympy.integrate(Finalised() and t, t)


def test_the_allowance_stops_sympy(monkeypatch):
    monkeypatch.setattr(by_sympy, "MAX_SECONDS", 0)
    assert proposed("t*cos(t)^7", lambda: True) is None


@pytest.mark.parametrize("body", ["exp(t)/t", "Sum(t^i, (i, 1, n))"])
def test_an_answer_that_is_no_closed_form_of_ours_is_dropped(body):
    assert proposed(body) is None
