import random

import pytest

from theorycheck.syntax.parser import MAX_DEPTH, MAX_LENGTH, ParseError, parse, parse_expr, parse_relation


@pytest.mark.parametrize(
    ("text", "column", "reason"),
    [
        ("", 1, "found the end"),
        ("2x <= 1", 2, "multiplication is written with *"),
        ("(x + 1", 7, "expected ')'"),
        ("x + * y", 5, "found '*'"),
        ("x <= 1)", 7, "found ')'"),
        ("1 + lgo(x)", 5, "did you mean log?"),
        ("k(1 - p)", 1, "a product is written k*(...)"),
        ("1 + kl(p)", 5, "kl takes 2 arguments, not 1"),
        ("||x|| < 1", 7, "declare the vectors"),
        ("n!! > 0", 3, "expected an operator"),
        ("x + oo", 5, "oo can only be"),
        ("Sum(i, (2, 1, n))", 9, "name of a variable"),
        ("Sum(i, (i, oo, 1))", 12, "lower end"),
        ("__import__('os')", 1, "not a known function"),
    ],
)
def test_a_fault_is_reported_at_its_column(text, column, reason):
    with pytest.raises(ParseError) as caught:
        parse(text)
    assert caught.value.column == column and reason in caught.value.reason
    assert str(caught.value).splitlines()[-1] == " " * (column + 3) + "^"


def test_a_formula_and_a_relation_are_not_taken_for_each_other():
    with pytest.raises(ParseError, match="column 3: expected a formula"):
        parse_expr("x <= 1")
    with pytest.raises(ParseError, match="column 6: expected a relation sign"):
        parse_relation("x + 1")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 20_000 + "x" + ")" * 20_000,
        "-" * 20_000 + "x",
        "x^" * 20_000 + "x",
        "x*" * 20_000 + "x",
        "exp(" * 2_000 + "x" + ")" * 2_000,
        "Sum(" * 2_000 + "x" + ", (i, 1, 2))" * 2_000,
        "min(" + "x, " * 20_000 + "x)",
        "x+" * MAX_LENGTH + "x",
        "1e999999999999",
        "1e" + "9" * 20_000,
    ],
    ids=lambda text: text[:6],
)
def test_input_past_a_limit_is_refused_in_a_short_message(text):
    with pytest.raises(ParseError, match="limited to") as caught:
        parse(text)
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize(
    "text",
    ["exp(" * (MAX_DEPTH - 1) + "x" + ")" * (MAX_DEPTH - 1), "x + " * 10_000 + "x", "7" * 20_000, "9^(9^(9^9))"],
    ids=lambda text: text[:6],
)
def test_large_input_within_the_limits_is_read(text):
    assert parse(str(parse(text))) is parse(text)


def test_any_text_is_refused_or_read_as_what_it_prints_as():
    rng, accepted = random.Random(0), 0
    words = [*"xy1()(),+-*/^<=.e!|$é٣²", "0.5", "1e3", "oo", "pi", "**", "<=", "log(", "min(", "Sum(", "diff(", "(i,"]
    seeds = ["Sum(x^i, (i, 0, oo)) <= 1/(1 - x)", "-min(x, y, 2.5e-3) < diff(log(x), x)", "x^-y*2 == -oo"]
    for _ in range(10_000):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text) + 1)
            text = text[:place] + rng.choice([*words, "", " ", "\n", "\0"]) + text[place + rng.randrange(4) :]
        try:
            parsed = parse(text)
        except ParseError as error:
            assert 1 <= error.column <= len(text) + 1, text
        else:
            accepted += 1
            assert parse(str(parsed)) == parsed, text
    assert accepted > 300
