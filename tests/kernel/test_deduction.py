"""Each move of a deduction: one use that holds, and forged ones that would prove something false."""

import json

import pytest

from theorycheck.errors import InputError
from theorycheck.kernel.certificates import FORMAT, dumps, loads
from theorycheck.kernel.deduction import Known, check_deduction
from theorycheck.kernel.finite_models.values import MAX_TERMS
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.moves.ranges import instance
from theorycheck.kernel.verdicts import refute, replay, satisfies
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import ONE, OO, ZERO, node, var
from theorycheck.syntax.parser import parse_expr, parse_relation
from theorycheck.syntax.structured import parse_structured

POSITIVE = "All(a[i] > 0, (i, 1, n))"
EXAMPLE = {"x": "1", "y": "1", "n": "1", "m": "1", "f": "1", "a": "1"}


def claim_of(text, integers="n m"):
    statement, *given = (part.strip() for part in text.split(";"))
    return parse_structured(statement, given, integers.split(), ["f"])


def move(rule, *arguments):
    return {"by": rule, "with": list(arguments)}


def evident(text, integers="n m"):
    return {"name": "lemma", **claim_of(text, integers).fields(), "proof": {"by": "claim"}}


def assumed(text, integers="n m"):
    return {"name": "prose", **claim_of(text, integers).fields(), "proof": move("assumed", "So.")}


def document(text, proof, lemmas=(), example=None, integers="n m"):
    head = {"format": FORMAT, "version": 2, **claim_of(text, integers).fields(), "functions": ["f"]}
    return json.dumps({**head, "example": EXAMPLE | (example or {}), "lemmas": list(lemmas), "proof": proof})


def verdict(text, moves, lemmas=(), **more):
    return replay(loads(document(text, move("deduce", moves), lemmas, **more)))


SQUARE, GROWS = evident("x^2 >= 0"), evident("x + 1 > 1; x > 0")
WHOLE = evident("n >= 1; n > 0")
BOTH_SIGNS = [evident("abs(x) >= x; x >= 0"), evident("abs(x) >= x; x < 0")]

SOUND = [
    ("f(x)^2 >= 0", [move("apply", 0, ["f(x)"])], [SQUARE]),
    ("log(y)^2 >= 0; log(y) < 1", [move("apply", 0, ["log(y)"])], [SQUARE]),
    ("f(x) + 1 > 1; 0 < f(x)", [move("apply", 0, ["f(x)"])], [GROWS]),
    ("floor(x) >= 1; floor(x) > 0", [move("apply", 0, ["floor(x)"])], [WHOLE]),
    ("x == y; x <= y; x >= y", [], []),
    ("f(y) > 0; f(x) > 0; x == y", [move("exchange", "f(x) > 0", "x", "y")], []),
    (f"a[m] > 0; {POSITIVE}; 1 <= m <= n", [move("instance", POSITIVE, "m")], []),
    (
        "abs(f(x)) >= f(x)",
        [move("cases", "f(x) >= 0", "abs(f(x)) >= f(x)", [move("apply", 0, ["f(x)"])], [move("apply", 1, ["f(x)"])])],
        BOTH_SIGNS,
    ),
]
BOUND = "Integral(x, (x, 0, 1))"
FORGED = [
    ("x < y; x <= y", [], [], {}),
    ("1/x == 1/x", [], [], {}),
    ("x^(-1) == x^(-1)", [], [], {}),
    ("x^(1/2) == x^(1/2)", [], [], {}),
    ("x/0 == x/0", [], [], {}),
    ("a[x] == a[x]", [], [], {}),
    ("log(y)^2 >= 0", [move("apply", 0, ["log(y)"])], [SQUARE], {}),
    ("log(y)^2 >= 0; Sum(log(y), (i, 1, n)) <= 1", [move("apply", 0, ["log(y)"])], [SQUARE], {}),
    ("oo < oo", [move("apply", 0, ["oo"])], [evident("x < oo")], {}),
    ("x + 1 > 1; x >= 0", [move("apply", 0, ["x"])], [GROWS], {}),
    ("x >= 1; x > 0", [move("apply", 0, ["x"])], [WHOLE], {}),
    ("n/2 >= 1; n/2 > 0", [move("apply", 0, ["n/2"])], [WHOLE], {}),
    ("2^n >= 1; 2^n > 0", [move("apply", 0, ["2^n"])], [WHOLE], {}),
    ("f(n) >= 1; f(n) > 0", [move("apply", 0, ["f(n)"])], [WHOLE], {}),
    ("x < 0", [move("apply", 0, ["x"])], [evident("x < 0")], {}),
    ("f(1) >= 1; f(1) > 0", [move("apply", 0, [])], [assumed("f(1) >= 1; f(1) > 0", "f")], {}),
    ("a[1] > 0", [move("apply", 0, ["n"])], [assumed(f"a[1] > 0; {POSITIVE}")], {}),
    ("a[1] > 0; n >= 1", [move("apply", 0, ["n"])], [assumed(f"a[1] > 0; {POSITIVE}")], {}),
    ("f(y) > 0; f(x) > 0; x <= y", [move("exchange", "f(x) > 0", "x", "y")], [], {}),
    ("f(y) > 0; x == y", [move("exchange", "f(x) > 0", "x", "y")], [], {}),
    (f"Integral(1, (x, 0, 1)) < 1; {BOUND} < 1; x == 1", [move("exchange", f"{BOUND} < 1", "x", "1")], [], {}),
    (f"a[m] > 0; {POSITIVE}; 1 <= m", [move("instance", POSITIVE, "m")], [], {}),
    (f"a[m] > 0; {POSITIVE}; m <= n", [move("instance", POSITIVE, "m")], [], {}),
    (f"a[x] > 0; {POSITIVE}; 1 <= x <= n", [move("instance", POSITIVE, "x")], [], {}),
    ("a[m] > 0; 1 <= m <= n", [move("instance", POSITIVE, "m")], [], {}),
    ("x >= 0", [move("cases", "x >= 0", "x >= 0", [], [])], [], {}),
    ("x >= 0", [move("cases", "x < 0", "x >= 0", [], [])], [], {}),
    ("x >= 0", [move("cases", "x >= 0", "x == x", [], [])], [], {}),
    ("log(x) == log(x)", [move("cases", "log(x) >= 0", "log(x) == log(x)", [], [])], [], {}),
    ("x > 0; x >= 0", [move("cases", "0 < x < 0", "x > 0", [], [])], [], {}),
    ("x > 0", [move("split", "x > 0")], [], {}),
    ("x < 0; x > 0; x < 0", [], [], {}),
    (f"0 < 1; 0 < 1; {POSITIVE}", [], [], {"a": "0"}),
]


@pytest.mark.parametrize(("text", "moves", "lemmas"), SOUND, ids=[row[0] for row in SOUND])
def test_a_deduction_proves_a_true_claim_and_survives_being_written(text, moves, lemmas):
    certificate = loads(document(text, move("deduce", moves), lemmas))
    assert replay(certificate).name == "proved"
    assert loads(dumps(certificate)) == certificate
    assert json.loads(dumps(certificate))["version"] == 2


@pytest.mark.parametrize(("text", "moves", "lemmas", "example"), FORGED, ids=[row[0] for row in FORGED])
def test_a_forged_deduction_is_rejected(text, moves, lemmas, example):
    with pytest.raises(Rejected):
        verdict(text, moves, lemmas, example=example)


@pytest.mark.parametrize(
    ("malformed", "reason"),
    [
        (move("apply", 0, ["x", "y"]), "has the variables"),
        (move("apply", 0, ["x"]) | {"then": {"0": move("apply", 0, ["x"])}}, "no move"),
        (move("cases", "0 < log(x) < 1", "x == x", [], []), "to have a value"),
        (move("cases", "x <~ 1", "x == x", [], []), "up to a constant"),
        (move("exchange", "x == x", "oo", "x"), "infinity is no value"),
        (move("exchange", "x == x", "x", "oo"), "infinity is no value"),
    ],
)
def test_a_malformed_move_is_rejected_even_where_the_claim_is_true(malformed, reason):
    with pytest.raises(Rejected, match=reason):
        verdict("x == x", [malformed], [SQUARE])


X, INDEX = var("x"), var("i")
BACKWARDS = node("All", node(">", X, ZERO), INDEX, OO, ONE)


@pytest.mark.parametrize(
    ("claim", "moves", "reason"),
    [
        (Claim(parse_relation("x == x"), conditions=(X,)), [], "not a condition"),
        (Claim(parse_relation("x == x"), (parse_relation("x <~ 1"),)), [], "up to a constant"),
        (Claim(parse_relation("x > 0"), conditions=(BACKWARDS,)), [Proof("instance", (BACKWARDS, ONE))], "wrong side"),
    ],
)
def test_a_claim_that_no_reader_would_build_is_rejected(claim, moves, reason):
    with pytest.raises(Rejected, match=reason):
        check_deduction(claim, moves)


def test_only_a_condition_on_all_indices_has_instances():
    known, some = Known(frozenset()), node("Exists", node(">", X, ZERO), INDEX, ONE, ONE)
    known.conditions.add(some)
    with pytest.raises(Rejected, match="has no index"):
        instance(known, some, ONE)


def test_what_rests_on_an_assumption_is_conditional_however_deep_that_lies():
    middle = {"name": "middle", **claim_of("f(x) < 0").fields(), "proof": move("deduce", [move("apply", 0, ["x"])])}
    found = verdict("f(y) < 0", [move("apply", 1, ["y"])], [assumed("f(x) < 0"), middle])
    assert (found.name, [lemma.name for lemma in found.assumptions]) == ("conditional", ["prose"])
    by_use = {"by": "claim", "then": {"1": move("use", 0, ["x"])}}
    assert replay(loads(document("x < 0", by_use, [assumed("x < 0")]))).name == "conditional"


def test_a_claim_cannot_simply_be_assumed():
    with pytest.raises(Rejected, match="wrong kind"):
        replay(loads(document("x < 0", move("assumed", "So."))))


def test_only_a_proved_verdict_spares_a_lemma_its_check():
    false = evident("x < 0")
    certificate = loads(document("y < 0", move("deduce", [move("apply", 0, ["y"])]), [false]))
    conditional = verdict("x < 0", [move("apply", 0, ["x"])], [assumed("x < 0")])
    for earlier in (conditional, refute(claim_of("x < 0"), {"x": parse_expr("1")})):
        with pytest.raises(Rejected):
            replay(certificate, [earlier])


@pytest.mark.parametrize(
    ("text", "proof", "lemmas"),
    [
        ("diff(f(x), x) == 0", {"by": "claim"}, []),
        (f"x == x; {POSITIVE}", {"by": "claim"}, []),
        ("x^2 >= 0", {"by": "claim", "then": {"1": move("split", "f(x) >= 0")}}, []),
        ("x^2 >= 0", {"by": "claim", "then": {"1": move("use", 0, ["x"])}}, [assumed("f(x) < 0")]),
    ],
)
def test_the_scalar_rules_refuse_what_they_do_not_know(text, proof, lemmas):
    with pytest.raises(Rejected, match="only real variables"):
        replay(loads(document(text, proof, lemmas)))


def point(**values):
    return {name: parse_expr(value) for name, value in values.items()}


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("f(2*x) <= f(x)", {"x": "1", "f(1)": "0", "f(2)": "1"}, "refuted"),
        ("f(x + x) <= f(2*x)", {"x": "1", "f(2)": "1", "f(1 + 1)": "2"}, None),
        ("f(sqrt(x)) <= f(1)", {"x": "2", "f(1)": "0", "f(sqrt(2))": "1"}, "refuted"),
        ("f(1/x) == f(1/x)", {"x": "0", "f": "1"}, "undefined"),
        (f"a[1] > 1; {POSITIVE}", {"n": "2", "a[1]": "1", "a[2]": "1"}, "refuted"),
        (f"a[1] > 1; {POSITIVE}", {"n": "2", "a[1]": "1", "a[2]": "0"}, None),
        (f"a[1] > 1; {POSITIVE}", {"n": "2", "a[1]": "1"}, None),
        ("Sum(a[i], (i, 1, n)) > 0", {"n": "0"}, "refuted"),
        ("Sum(a[i], (i, 1, n)) < 3", {"n": "2", "a[1]": "1", "a[2]": "2"}, "refuted"),
        ("Integral(f(x), (x, 0, 1)) < 0", {"f(0)": "1", "f(1)": "1"}, None),
        ("Integral(f(x), (x, 0, 1)) < 0", {"x": "0", "f(0)": "1"}, None),
        ("a[x] < 0", {"x": "1/2", "a[1]": "1"}, "undefined"),
        ("Sum(a[i], (i, 1, n)) < 0", {"n": str(MAX_TERMS + 1), "a": "1"}, None),
        ("x < 0", {"x": "y", "y": "1"}, None),
    ],
)
def test_a_witness_may_be_a_table(text, values, expected):
    found = refute(claim_of(text), point(**values))
    assert (found and found.name) == expected


def test_an_integer_sequence_has_only_whole_terms():
    claim = claim_of("a[1] >= 1; a[1] > 0", "a")
    assert not satisfies(claim, {"a[1]": parse_expr("1/2")})
    assert satisfies(claim, {"a[1]": parse_expr("2")})


@pytest.mark.parametrize("text", ["a[1] < a", "a[1] < a[1, 2]", "f(1) < f", "f(1) < f[1]", "g(1) < 2"])
def test_a_name_has_one_sort(text):
    with pytest.raises(InputError, match="elsewhere|not a known function"):
        claim_of(text)


@pytest.mark.parametrize("name", ["log", "ln", "Max", "pi"])
def test_an_unknown_function_cannot_pass_for_a_known_one(name):
    with pytest.raises(InputError, match="another name"):
        parse_structured(f"{name}(-1)^2 >= 0", functions=[name])


def test_a_lemma_that_hides_a_constant_is_rejected():
    by_use = {"by": "claim", "then": {"1": move("use", 0, ["x"])}}
    with pytest.raises(Rejected, match="up to a constant"):
        replay(loads(document("x < 0", by_use, [assumed("x <~ 0")])))


def test_a_bound_variable_of_an_inner_derivative_is_not_the_free_one():
    text = "diff(diff(floor(y)^x, (y, -1/2)), (x, 2)) == 0; y > 1"
    with pytest.raises(Rejected, match="is real"):
        replay(loads(document(text, {"by": "claim"}, example={"y": "2"})))
