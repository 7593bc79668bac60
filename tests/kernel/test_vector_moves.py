"""The moves on vectors and classes of functions: a use of each that holds, and a forgery for each side condition."""

import json

import pytest

from theorycheck.kernel.certificates import FORMAT, loads
from theorycheck.kernel.deduction import check_deduction
from theorycheck.kernel.goals import Rejected
from theorycheck.search.models.finding import EFFORTS, ModelSearch
from theorycheck.syntax.sorts import Sorts
from theorycheck.syntax.structured import parse_structured


def claim_of(text):
    statement, *given = text.split(";")
    return parse_structured(statement, given, "n", "fg", Sorts(frozenset("U"), frozenset("uvwU")))


def check(text, *moves):
    proof = {"by": "deduce", "with": [[{"by": rule, "with": arguments} for rule, *arguments in moves]]}
    head = {"format": FORMAT, "version": 2, **claim_of(text).fields(), "functions": ["f", "g"], "example": {}}
    certificate = loads(json.dumps({**head, "lemmas": [], "proof": proof}))
    check_deduction(certificate.claim, certificate.proof.arguments[0])


def combined(text, *terms, first=()):
    """The claim with the move that gives its statement as the sum of the terms: a weight, a fact, and so on."""
    return text, *first, ("combine", text.split(";")[0], terms[::2], terms[1::2])


SQUARE, TANGENT = "dot(u - v, u - v) >= 0", "f(v) - f(u) - dot(grad(f, u), v - u)"
SOUND = [
    combined("dot(u + v, u - v) == norm(u)^2 - norm(v)^2"),
    combined("dot(u*a, v/b) == a/b*dot(v, u); b != 0"),
    combined("dot(u, 0) == 0"),
    combined("dot(a, b) + norm(a) == a*b + abs(a)"),
    combined("u - v == -(v - u)"),
    combined("u == v + w; w == u - v", "-1", "w == u - v"),
    combined("dot(u, w) == dot(v, w); u == v", "w", "u == v"),
    combined("a*u == 0; a == 0", "u", "a == 0"),
    combined("2*dot(u, v) <= norm(u)^2 + norm(v)^2", "1", SQUARE, first=[("length", "u - v")]),
    combined("a*dot(u, v) > 0; a > 0; dot(v, u) > 0", "a", "dot(v, u) > 0"),
    ("norm(U) >= 0", ("length", "U")),
    ("u == 0; dot(u, u) <= 0", ("length", "u")),
    (f"{TANGENT} >= 0; convex(f)", ("belongs", "convex(f)", "u", "v")),
    (f"{TANGENT} <= 0; concave(f)", ("belongs", "concave(f)", "u", "v")),
    (f"{TANGENT} >= m/2*norm(v - u)^2; strongly_convex(f, m)", ("belongs", "strongly_convex(f, m)", "u", "v")),
    (f"{TANGENT} <= L/2*norm(v - u)^2; smooth(f, L)", ("belongs", "smooth(f, L)", "u", "v")),
    ("L >= 0; smooth(f, L)", ("belongs", "smooth(f, L)", "0", "0")),
    ("f[n](U) - f[n](u) <= G*norm(U - u); lipschitz(f[n], G)", ("belongs", "lipschitz(f[n], G)", "u", "U")),
    ("f(a) >= f(b); decreasing(f); a <= b", ("belongs", "decreasing(f)", "a", "b")),
]
FALSE = [
    combined("dot(u + v, u + v) == norm(u)^2 + norm(v)^2"),
    combined("dot(u, v)^2 == norm(u)^2*norm(v)^2"),
    combined("norm(u + v) == norm(u) + norm(v)"),
    combined("dot(u, v)*w == dot(w, v)*u"),
    combined("norm(a) == a"),
    combined("dot(u/a, a*v) == dot(u, v)"),
    combined("dot(u, v) == 0; a*dot(u, v) == 0", "1/a", "a*dot(u, v) == 0"),
    combined("u == 0; a*u == 0", "1/a", "a*u == 0"),
    combined("2*dot(u, v) >= norm(u)^2 + norm(v)^2", "-1", SQUARE, first=[("length", "u - v")]),
    combined("2*dot(u, v) < norm(u)^2 + norm(v)^2", "1", SQUARE, first=[("length", "u - v")]),
    combined("norm(u - v)^2 == 0", "1", SQUARE, first=[("length", "u - v")]),
    combined("a*norm(u - v)^2 >= 0", "a", SQUARE, first=[("length", "u - v")]),
    combined("a*dot(u, v) > 0; a >= 0; dot(u, v) > 0", "a", "dot(u, v) > 0"),
    combined("dot(u, v) >= 0", "1", "dot(u, v) >= 0"),
    combined("dot(u, v) != 0; u != 0; v != 0", "u", "v != 0"),
    combined("dot(u, v) >= 0; u != 0; v != 0", "u", "v != 0"),
    combined("a*u == 0; a >= 0", "u", "a >= 0"),
    combined("f(u + v) == f(u) + f(v)"),
    combined("Sum(a*u, (a, 1, n)) == a*Sum(u, (a, 1, n))"),
    ("dot(u, u) == 1", ("direction", "u")),
    ("a^2 == 1", ("direction", "a")),
    ("u == 0", ("length", "u")),
    ("u == 0; dot(u, v) <= 0", ("length", "u")),
    ("norm(u/a) >= 0", ("length", "u/a")),
    (f"{TANGENT} >= 0", ("belongs", "convex(f)", "u", "v")),
    (f"{TANGENT} >= 0; convex(g)", ("belongs", "convex(f)", "u", "v")),
    (f"{TANGENT} >= 0; smooth(f, L)", ("belongs", "smooth(f, L)", "u", "v")),
    (f"{TANGENT} <= 1/2*norm(v - u)^2; smooth(f, 2)", ("belongs", "smooth(f, 1)", "u", "v")),
    ("f(a) <= f(b); increasing(f)", ("belongs", "increasing(f)", "a", "b")),
    ("f(a) <= f(b); decreasing(f); a <= b", ("belongs", "decreasing(f)", "a", "b")),
]
REFUSED = [
    ("f(1/a) - f(b) <= G*norm(1/a - b); lipschitz(f, G)", ("belongs", "lipschitz(f, G)", "b", "1/a")),
    combined("dot(u, v) >= 0; a < oo", "0", "a < oo"),
    ("a == a; u == v", ("combine", "u == v", ["1", "1"], ["u == v"])),
    ("a == a; u == v", ("combine", "a == 0", ["1"], ["u == v"])),
    ("f(u) == f(u); convex(f)", ("belongs", "convex(f)", "u", "1")),
    ("a == a; a > 0", ("belongs", "a > 0", "a", "a")),
]


def name(row):
    return row[0][:60]


@pytest.mark.parametrize("row", SOUND, ids=name)
def test_moves_show_a_true_claim(row):
    check(*row)


@pytest.mark.parametrize("row", [*FALSE, *REFUSED], ids=name)
def test_a_forgery_is_rejected(row):
    with pytest.raises(Rejected):
        check(*row)


@pytest.mark.parametrize("row", FALSE, ids=name)
def test_a_countermodel_of_each_forged_claim_is_found(row):
    assert any(map(ModelSearch(claim_of(row[0]), lambda: True).refutation, EFFORTS))
