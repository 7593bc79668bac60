import random
import subprocess
import sys
from pathlib import Path

import pytest

from theorycheck.errors import InputError
from theorycheck.notation.reading import read, read_claim
from theorycheck.syntax.expr import node
from theorycheck.syntax.parser import parse, parse_claim


def table(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line.split("  ⟹  ") for line in lines if not line.startswith("#")]


@pytest.mark.parametrize(("written", "meaning"), table("read.txt"))
def test_formula_is_read_as_its_author_means(written, meaning):
    assert read(written, latex=True) == parse(meaning)


@pytest.mark.parametrize(("written", "message"), table("refused.txt"))
def test_formula_without_one_clear_meaning_is_refused(written, message):
    with pytest.raises(InputError) as refusal:
        read(written, latex=True)
    assert message in refusal.value.reason


def test_refusal_points_at_its_column():
    with pytest.raises(InputError) as refusal:
        read(r"x \le \log 2n")
    assert refusal.value.column == 7


def test_plain_text_is_plain_unless_latex_is_asked_for():
    assert read("xy") == parse("xy")
    assert read("xy", latex=True) == parse("x*y")


def test_plain_text_does_not_load_the_latex_reader():
    code = "import sys, theorycheck.notation.reading as r; r.read_claim('x<1', ['x<0']); print(list(sys.modules))"
    assert "pylatexenc" not in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("hypothesis", "given", "integers"),
    [
        (r"a, b \ge 0", ["a >= 0", "b >= 0"], []),
        (r"0 < p, q \le 1", ["0 < p <= 1", "0 < q <= 1"], []),
        (r"a > 0,\ b \in [0, a)", ["a > 0", "0 <= b < a"], []),
        (r"n \in \mathbb{N}", ["n >= 1"], ["n"]),
        (r"n \in \mathbb{Z}_{\ge 0}", ["n >= 0"], ["n"]),
        (r"k \in \{0, 1, \ldots, n\}", ["0 <= k <= n"], ["k"]),
        (r"k = 1, \dots, n", ["1 <= k <= n"], ["k"]),
        (r"k \in [n]", ["1 <= k <= n"], ["k"]),
        ("x ∈ ℝ", [], []),
    ],
)
def test_hypothesis_may_be_a_list_or_a_membership(hypothesis, given, integers):
    assert read_claim("x < 1", [hypothesis]) == parse_claim("x < 1", given, integers)


@pytest.mark.parametrize(
    ("statement", "hypothesis"), [(r"\varepsilon^2 \le 1", "0 < epsilon < 1"), (r"np \ge 1", "np > 2")]
)
def test_hypothesis_that_misses_its_variable_by_spelling_is_refused(statement, hypothesis):
    with pytest.raises(InputError, match="a hypothesis has"):
        read_claim(statement, [hypothesis])


@pytest.mark.parametrize(
    "text",
    [
        "{" * 5000 + "x" + "}" * 5000,
        r"\left(" * 500 + "x" + r"\right)" * 500,
        r"\log" * 5000 + " x",
        "√" * 5000 + "x",
        r"\sum_{i=1}^n" * 500 + "i",
        "x " * 5000 + r"\le 1",
        "|x| + " * 5000 + r"\pi",
        r"\pi+" * 30000 + "1",
    ],
    ids=range(8),
)
def test_oversized_formula_is_refused(text):
    with pytest.raises(InputError, match="limited to"):
        read(text)


def test_mangled_formula_is_read_or_refused():
    rng = random.Random(7)
    lines = [row[0] for row in table("read.txt") + table("refused.txt") if "def" not in row[0]]
    for _ in range(1500):
        text = rng.choice(lines)
        for _ in range(rng.randint(1, 3)):
            other, cut = rng.choice(lines), rng.randrange(len(text) + 1)
            start = rng.randrange(len(other))
            text = text[:cut] + other[start : start + rng.randrange(8)] + text[cut + rng.randrange(4) :]
        try:
            meaning = read(text, latex=True)
        except InputError:
            continue
        assert parse(str(meaning)) == meaning, text


@pytest.mark.parametrize("text", ["H(x + 1, 2)^2", "H(x+1, 2)²", r"H\left(x+1, 2\right)^2", r"H^{2}(x+1, 2)"])
def test_call_of_a_declared_function_is_a_node(text):
    assert read(text, functions={"H"}) is node("pow", node("H", parse("x + 1"), parse("2")), parse("2"))


@pytest.mark.parametrize(
    ("statement", "given", "meaning"),
    [
        (r"\sqrt[3]{x^2 y} < 1", ["y > 0"], "(x^2*y)^(1/3) < 1"),
        (r"\sqrt[3]{x} < 1", ["x < 1"], "max(x, 0)^(1/3) - max(-x, 0)^(1/3) < 1"),
        (r"\sum_{1 \le k \le n} k < 1", [r"n \in \mathbb{N}"], "Sum(k, (k, 1, n)) < 1"),
        (r"\sum_{1 \le k \le n} k < 1", [], "Sum(k, (k, 1, floor(n))) < 1"),
    ],
)
def test_odd_root_and_end_of_a_sum_are_right_wherever_the_hypotheses_hold(statement, given, meaning):
    assert read_claim(statement, given).statement == parse(meaning)


def test_hypothesis_that_lists_values_allows_each():
    assert read_claim("k < 3", ["k = 1, 2"], latex=True) == parse_claim("k < 3", ["1 <= k <= 2"], ["k"])
