"""The notation of limits and orders."""

import pytest

from theorycheck.errors import InputError
from theorycheck.notation.inputs import Inputs
from theorycheck.syntax.asymptotic import fixed_variables
from theorycheck.syntax.parser import parse


@pytest.mark.parametrize(
    "text",
    [
        "n -> oo",
        "x -> -oo",
        "x -> 0+",
        "x -> a + 1-",
        "x -> log(2)",
        "f ~ g",
        "f == o(n) + Omega(1)*exp(-Theta(n)) + Otilde(n)",
        "Limit(x^x, (x, 0+)) == 1",
        "Limit(Limit(x/y, (y, x - 1)), (x, oo)) < oo",
        "Sup(x, (x, -oo, b)) == Inf(y, (y, b, oo))",
    ],
)
def test_it_is_printed_as_it_was_typed(text):
    assert str(parse(text)) == text


def test_a_limit_may_be_written_as_in_sympy():
    assert parse("limit(1/n, n, oo)") is parse("Limit(1/n, (n, oo))")


@pytest.mark.parametrize(
    ("statement", "given", "declared", "advice"),
    [
        ("log(T) == o(T)", [], {}, "such as T -> oo"),
        ("n ~ n + 1", [], {}, "such as n -> oo"),
        ("n -> oo", [], {}, "Limit"),
        ("1/n -> 0", [], {}, "Limit"),
        ("n <= m", ["n -> oo", "m -> oo"], {}, "only one"),
        ("n <= m", ["n -> oo"], {"depends": "m"}, "leave out depends"),
        ("n <~ m", [], {"uniform": "m"}, "uniform needs"),
        ("n <~ m", [], {"depends": "k"}, "no variable"),
        ("n <= m", ["n -> oo"], {"uniform": "n"}, "cannot be uniform"),
        ("n <= m", ["n -> m"], {"uniform": "m"}, "fixed variables"),
        ("n <= 1", ["n -> 0"], {"integers": "n"}, "only tend to oo"),
        ("n <= 1", ["n -> oo+"], {}, "one side"),
        ("n <= m", ["n == O(m)"], {}, "name the constant"),
        ("O(n) <= n", [], {}, "on the right"),
        ("n == O(O(n))", [], {}, "not as in"),
        ("n == 1/Omega(n)", [], {}, "not as in"),
        ("Inf(Sup(x*y, (y, 0, 1)), (x, 0, 1)) == 0", [], {}, "cannot be nested"),
        ("x <= 1", ["x == Sup(y, (y, 0, 1))"], {}, "only in the statement"),
        ("Expect(X) <= n", ["n -> oo"], {"random": "X"}, "real variables alone"),
        ("n <= m", [], {"vector": "m"}, "none of the declarations"),
    ],
)
def test_a_claim_without_a_meaning_is_refused_with_advice(statement, given, declared, advice):
    with pytest.raises(InputError, match=advice):
        Inputs().any_claim(statement, given, **declared)


def test_with_a_limit_all_is_fixed_but_what_moves():
    assert fixed_variables(Inputs().any_claim("k <~ d*n", ["n -> oo"], uniform="k")) == {"d"}
    assert fixed_variables(Inputs().any_claim("k <~ d*n", depends="k")) == {"k"}
