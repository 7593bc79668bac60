"""Claims with unknown functions and sequences, through the interfaces."""

import json

import pytest

from theorycheck import prove
from theorycheck.cli import main
from theorycheck.errors import InputError

POSITIVE, RISING = "All(a[i] > 0, (i, 1, n))", "All(a[i] <= a[i + 1], (i, 1, n - 1))"


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("log(1 + f(x)^2) <= f(x)^2", [], "proved"),
        ("f(x + x) == f(2*x)", [], "proved"),
        ("f(x) <= f(2*x)", ["x > 0"], "refuted"),
        ("log(f(x)) <= f(x)", [], "undefined"),
        ("a[1] + a[n] > 0", [POSITIVE, "n >= 1"], "proved"),
        ("a[1] + a[n] > 0", [POSITIVE], "refuted"),
        ("a[n + 1] > 0", [POSITIVE, "n >= 1"], "refuted"),
        ("a[n - 2] <= a[n]", [RISING, "n >= 3"], "proved"),
        ("a[n - 2] <= a[n]", [RISING, "n >= 2"], "refuted"),
        ("a[n, 1] > 0", ["All(All(a[i, j] > 0, (j, 1, i)), (i, 1, oo))", "n >= 1"], "unknown"),
        ("a[n, 1] > 0", ["All(All(a[i, j] > 0, (j, 1, i)), (i, 1, n))", "n >= 1"], "proved"),
        ("Sum(a[i], (i, 1, n))^2 <= Sum(a[i]^2, (i, 1, n))", ["n >= 1"], "refuted"),
    ],
)
def test_verdicts(claim, given, verdict):
    text = " ".join([claim, *given])
    integers, functions = ["n"] * ("n" in text.replace("All", "")), ["f"] * ("f(" in text)
    assert prove(claim, given, integers, functions=functions, seconds=20).verdict == verdict


def test_a_witness_is_a_table_and_a_proof_can_be_checked(tmp_path, capsys):
    assert main(["prove", "a[2] <= f(a[1])", "--function", "f", "--json"]) == 1
    fields = json.loads(capsys.readouterr().out)
    [first, second], [row] = fields["witness"]["a"]["terms"], fields["witness"]["f"]
    assert (fields["functions"], fields["witness"]["a"]["from"], row["at"]) == (["f"], 1, first)
    assert prove(f"{second} > {row['value']}").verdict == "proved"
    file = str(tmp_path / "c.json")
    words = ["a[n] > 0", "--given", POSITIVE, "--given", "n >= 1", "--integer", "n", "--certificate", file]
    assert main(["prove", *words, "--explain"]) == 0
    assert "In particular, a[n] > 0." in capsys.readouterr().out
    assert main(["check", file]) == 0


@pytest.mark.parametrize(
    ("claim", "functions", "message"),
    [
        ("x <= 1", ["f"], "does not speak of it"),
        ("a[1] <~ 1", [], "constants"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(claim, functions, message):
    with pytest.raises(InputError, match=message):
        prove(claim, functions=functions)
