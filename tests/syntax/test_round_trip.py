import pickle
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.oracle import value
from theorycheck.syntax.claim import SIGNS, UP_TO_CONSTANT, Relation
from theorycheck.syntax.expr import OO, PI, E, literal, node, var
from theorycheck.syntax.operators import ARITY
from theorycheck.syntax.parser import parse, parse_expr
from theorycheck.syntax.traversal import substitute

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
variables = st.sampled_from(["x", "y", "e", "lambda", "gamma", "Sum", "I", "e5", "_n1"]).map(var)
decimals = st.builds(lambda m, k: literal(m * fmpq(10) ** k), st.integers(0, 10**12), st.integers(-30, 30))


def grown(trees):
    arity = {**ARITY, "neg": 1, "mul": 2, "div": 2, "pow": 2}

    def applied(ops):
        return st.builds(lambda op, args: node(op, *args[: arity[op]]), st.sampled_from(ops), st.tuples(*[trees] * 3))

    return st.one_of(
        applied(["neg", "mul", "div", "pow"]),
        applied(list(ARITY)),
        st.lists(trees, min_size=2, max_size=3).map(lambda terms: node("add", *terms)),
        st.builds(node, st.sampled_from(["Sum", "Integral"]), trees, variables, trees, trees | st.just(OO)),
        st.builds(node, st.just("diff"), trees, variables, trees),
    )


trees = st.recursive(variables | decimals | st.sampled_from([PI, E]), grown, max_leaves=20)


@seeded
@given(trees)
def test_a_printed_or_pickled_tree_comes_back_as_itself(tree):
    assert parse(str(tree)) is tree
    assert pickle.loads(pickle.dumps(tree)) is tree


@settings(seeded, max_examples=50)
@given(st.lists(trees, min_size=2, max_size=3), st.sampled_from([*SIGNS, *UP_TO_CONSTANT]))
def test_a_printed_relation_comes_back_as_itself(sides, symbol):
    relation = Relation(tuple(sides), (symbol,) * (len(sides) - 1))
    assert parse(str(relation)) == relation


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1*4", 2),
        ("2^-2^2", Fraction(1, 16)),
        ("8/4/2", 1),
        ("8/4*2", 4),
        ("8-4-2", 2),
        ("1--1", 2),
        ("6/-2*3", -9),
        ("0.1+0.2-0.3", 0),
        ("1e-3 + .5 + 2. + 1E2", Fraction(102501, 1000)),
        ("010", 10),
        ("max(1, 5, 3)", 5),
    ],
)
def test_precedence_and_decimals_are_the_usual_ones(text, expected):
    assert value(parse_expr(text), {}) == expected


@pytest.mark.parametrize("text", ["x/x", "0*log(x)", "sqrt(x)^2", "x - x", "(1/x)^0"])
def test_nothing_is_simplified(text):
    assert str(parse(text)) == text


def test_a_bound_variable_is_neither_free_nor_captured():
    tree = parse_expr("Sum(i*x, (i, 1, n))")
    assert tree.free == {"x", "n"}
    assert value(substitute(tree, {"x": var("i")}), {"i": Fraction(10), "n": Fraction(3)}) == 60
