"""Structured and asymptotic claims as authors type them."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from theorycheck.errors import InputError
from theorycheck.notation.inputs import Inputs

LINES = (Path(__file__).parent / "claims.txt").read_text("utf-8").splitlines()[1:]
ROWS = [line.split("  ⟹  ") for line in LINES]


def claim(written):
    statement, *parts = written.split(" ;; ")
    options = [part[2:].split() for part in parts if part.startswith("--")]
    given = [part for part in parts if not part.startswith("--")]
    return Inputs().any_claim(statement, given, **{field: names for field, *names in options})


@pytest.mark.parametrize(("written", "meaning"), [row for row in ROWS if not row[1].startswith("!!")])
def test_claim_is_read_as_its_author_means(written, meaning):
    assert str(claim(written)) == meaning


@pytest.mark.parametrize(("written", "message"), [row for row in ROWS if row[1].startswith("!!")])
def test_claim_without_one_clear_meaning_is_refused(written, message):
    with pytest.raises(InputError) as refusal:
        claim(written)
    assert message.removeprefix("!! ") in str(refusal.value)


def test_sort_error_names_its_place():
    with pytest.raises(InputError, match="needs a number") as refusal:
        claim(r"0 \le 1 ;; 1 + \log x \le \lVert x \rVert")
    assert (refusal.value.text, refusal.value.column) == (r"1 + \log x \le \lVert x \rVert", 5)


def mangled(rng):
    text = rng.choice(ROWS)[0]
    for _ in range(rng.randint(1, 2)):
        other, cut = rng.choice(ROWS)[0], rng.randrange(len(text) + 1)
        start = rng.randrange(len(other))
        text = text[:cut] + other[start : start + rng.randrange(9)] + text[cut + rng.randrange(5) :]
    return text.replace("--", "-")


def test_mangled_claim_is_refused_or_has_a_plain_form():
    rng = random.Random(3)
    for _ in range(600):
        found = None
        with suppress(InputError):
            found = claim(mangled(rng)).fields()
        if found:
            fields = dict(found)
            assert Inputs().any_claim(fields.pop("claim"), **fields).fields() == found


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (r"\E e^{", "}"),
        (r"\E ", ""),
        (r"\Pr(0 < ", ")"),
        (r"\mathbf{1}\{\neg \forall i \in [n]: 0 < ", r"\}"),
        (r"\sum_i a_i ", ""),
        (r"x^\top ", ""),
        (r"\|x\| ", ""),
        (r"\begin{cases}", r"& x > 0 \\ 1 & \text{else}\end{cases}"),
    ],
)
@pytest.mark.parametrize("depth", [60, 600])
def test_deep_formula_is_refused(opening, closing, depth):
    with pytest.raises(InputError):
        claim(opening * depth + "X" + closing * depth + r" \le \lVert X \rVert^x")


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        (r"n \text{ large enough}", "n -> oo"),
        (r"\log n \lesssim_d n \quad (n \to \infty)", "log(n) <~ n  given  n -> oo, depends d"),
        (r"\sum_{i \le n} x_i^\top y", "Sum(dot(x[i], y), (i, 1, n))"),
    ],
)
def test_one_formula_is_shown_as_it_is_read(written, meaning):
    assert Inputs().reading(written) == meaning
