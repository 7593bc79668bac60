import doctest
import json
import pickle
import re
from decimal import Decimal
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import sympy as sp

import theorycheck
from theorycheck import (
    InputError,
    NoProof,
    Undefined,
    api,
    best_constant,
    check,
    evaluate,
    load_paper,
    prove,
    prove_all,
    to_sympy,
)
from theorycheck.cli import main

x = sp.Symbol("x", real=True)
p = sp.Symbol("p", positive=True)
n = sp.Symbol("n", integer=True)


def test_the_docstrings_examples_hold():
    outcome = doctest.testmod(api)
    assert outcome.attempted and not outcome.failed


def test_every_public_name_loads():
    assert all(getattr(theorycheck, name) for name in theorycheck.__all__)
    assert set(theorycheck.__all__) <= set(dir(theorycheck)) and not hasattr(theorycheck, "absent")


@pytest.mark.parametrize(
    ("claim", "options", "verdict"),
    [
        ("x^2 >= x", {"given": "x >= 1"}, "proved"),
        ("nn^2 >= nn", {"integers": "nn"}, "proved"),
        ("2x <= 1 + x^2", {"latex": True}, "proved"),
        (sp.log(p) <= p - 1, {}, "proved"),
        (sp.log(x) <= x - 1, {}, "undefined"),
        (n**2 >= n, {}, "proved"),
        (x**2 >= x, {}, "refuted"),
        (x**2 >= x, {"integers": [x]}, "proved"),
        (x**2 <= x, {"given": (x >= 0) & (x <= 1)}, "proved"),
        (x**2 <= x, {"given": ["x >= 0", x <= 1]}, "proved"),
        ("p^2 <= p", {"given": [p > 0, p <= 1]}, "proved"),
        ((p / (1 + p) <= sp.log(1 + p)) & (sp.log(1 + p) <= p), {}, "proved"),
        (sp.Eq(0.1 * x, x / 10, evaluate=False), {}, "proved"),
    ],
    ids=str,
)
def test_text_and_sympy_may_be_mixed(claim, options, verdict):
    assert prove(claim, **options).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        (x**2 >= 0, [], "that is no proof"),
        (x == 1, [], "Python turned the relation into False"),
        (1 / x**2 > x, [x != 0], "Python turned the relation into True"),
        ("\frac{1}{2} < 1", [], "double each backslash"),
        (x + 1, [], "not a relation"),
        (None, [], "not NoneType"),
        ("x <~ 1", [3], "not int"),
    ],
    ids=repr,
)
def test_what_is_no_claim_is_refused(claim, given, message):
    with pytest.raises(InputError, match=message):
        prove(claim, given)


def test_a_refuted_claim_has_repairs_and_a_hidden_constant_is_found():
    repairs = prove("x^2 <= x", "x >= 0").repairs(seconds=30)
    assert [(str(repair.change), repair.result.verdict) for repair in repairs] == [("x <= 1", "proved")]
    assert prove("x + 1 <~ x", "x >= 1", seconds=60).verdict == "proved"


def test_a_result_cannot_be_mistaken_for_true():
    with pytest.raises(TypeError, match="verdict"):
        assert prove("1 > 2")


def test_a_witness_goes_back_into_the_callers_symbols():
    claim = p**2 >= p
    assert claim.subs(prove(claim).sympy_witness()) is sp.false
    assert prove("1 < 2").sympy_witness() is None


def test_a_result_shows_itself_and_survives_pickling():
    result = prove("x < 1", "x == 2")
    assert repr(result).startswith("refuted at x = 2\n") and str(pickle.loads(pickle.dumps(result))) == repr(result)
    assert "refuted at x = 2" in result._repr_html_() and r"\textbf{refuted}" in result._repr_latex_()
    proved = prove("exp(x) >= 1 + x")
    assert proved.explain().startswith(f"{proved}\n  ")


@pytest.mark.parametrize(
    "tenth", ["1/10", 0.1, Fraction(1, 10), Decimal("0.1"), np.float64(0.1), sp.Rational(1, 10), sp.Float(0.1)]
)
def test_a_number_is_the_decimal_that_it_shows(tenth):
    found = evaluate(30 * x, at={x: tenth}, digits=40)
    assert (found.value, found.lower, found.upper, float(found)) == ("3", "3", "3", 3.0)


def test_digits_match_an_independent_library():
    assert str(evaluate("pi*exp(x)", {"x": 1}, 100)) == str((sp.pi * sp.E).evalf(100))


def test_a_point_without_a_value_raises():
    with pytest.raises(Undefined):
        evaluate("log(x)", {"x": 0})
    with pytest.raises(InputError, match="no value is given for x"):
        evaluate("x")
    with pytest.raises(InputError, match="not a finite number"):
        evaluate("x", {"x": float("nan")})


def test_a_hypothesis_that_sympy_has_decided_is_refused_unless_the_claim_carries_it():
    p = sp.Symbol("p", positive=True)
    for claim in ("p^3 >= 0", sp.Symbol("p") ** 3 >= 0):
        with pytest.raises(InputError, match="so it is lost"):
            prove(claim, given=[p > 0])
    assert prove(sp.log(p) <= p - 1, given=[p > 0]).verdict == "proved"


def test_a_constant_is_a_sympy_value_in_the_callers_symbols():
    x, d, c = sp.Symbol("x", positive=True), sp.Symbol("d", positive=True), sp.Symbol("c")
    found = best_constant(x * sp.exp(-d * x) <= c, smallest=c, depends=d)
    assert found.sympy() == to_sympy(found) == sp.exp(-1) / d
    assert found.fields()["closed_form"] == found.closed_form
    assert float(best_constant("x*(1 - x) <= c", smallest="c")) == 0.25
    with pytest.raises(InputError, match="no value"):
        best_constant("x <= c", smallest="c", seconds=2).sympy()


def test_many_claims_are_read_before_any_is_decided():
    with pytest.raises(InputError, match="givens"):
        prove_all(["x^2 >= 0", {"claim": "x > 1", "givens": ["x > 2"]}])
    with pytest.raises(InputError, match="list of claims"):
        prove_all("x^2 >= 0")


def test_a_replayed_certificate_has_the_proof_of_the_answer_that_it_came_from():
    answer = prove("x^2 + 1 >= 2*x")
    replayed = check(answer.certificate)
    assert (replayed.certificate, replayed.proof()) == (answer.certificate, answer.proof())


def test_a_forged_certificate_is_no_proof():
    certificate = prove("exp(x) >= 1 + x").certificate
    with pytest.raises(NoProof):
        check(certificate.replace("1 + x", "2 + x"))
    with pytest.raises(InputError, match="text of a certificate"):
        check(prove("x > 0").certificate)


@pytest.mark.parametrize("command", ["verify", "audit", "table"])
def test_a_paper_gives_the_json_of_each_command(command, capsys):
    main([command, "johnson-lindenstrauss", "--json", "--seconds", "120"])
    found = getattr(load_paper("johnson-lindenstrauss"), command)(seconds=120).fields()
    timeless = partial(re.sub, r'"seconds": [\d.e-]+', "")
    assert timeless(json.dumps(found)) == timeless(capsys.readouterr().out.strip())
    with pytest.raises(InputError, match="time limit"):
        getattr(load_paper("johnson-lindenstrauss"), command)(seconds=0)


@pytest.mark.parametrize("form", ["latex", "markdown", "csv", "commands"])
def test_a_table_has_each_format_of_the_command(form, capsys):
    main(["table", "johnson-lindenstrauss", "--format", form])
    assert getattr(load_paper("johnson-lindenstrauss").table(), form)() == capsys.readouterr().out


def test_text_latex_and_notebooks_show_one_proof():
    answer = prove("log(1 + x) <= x", given=["x > -1"])
    assert answer.proof().startswith("\\begin{proof}\n") and "<math" in answer._repr_html_()
    for shown in (answer.explain(), answer.proof(), answer._repr_latex_(), answer._repr_html_()):
        assert "decreasing on the first interval and increasing on the second" in shown
    assert prove("x > 0").proof() is None


def test_an_unknown_law_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="one of the laws Rademacher"):
        prove("X^2 >= 0", given="law(X, Cauchy(0, 1))", random="X")
