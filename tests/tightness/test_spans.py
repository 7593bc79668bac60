"""Intervals on arrays, and the tails that are bounded with them."""

import numpy as np
import pytest

from theorycheck.syntax.operators import LAWS, Sort, operator
from theorycheck.syntax.structured import StructuredParser
from theorycheck.tightness.laws import Law
from theorycheck.tightness.space import Outcomes, Space
from theorycheck.tightness.spans import OPERATIONS, Span, apply
from theorycheck.tightness.tails import Boxes

ENDS = [-np.inf, -7.5, -3, -2, -1, -0.5, 0, 0.25, 1, 2, 3, 9.5, np.inf]
PARAMETERS = {"Bernoulli": (0.1,), "Binomial": (50, 0.1), "Poisson": (0.5,), "Exponential": (3,), "Rademacher": ()}


@pytest.mark.parametrize("op", OPERATIONS)
def test_an_interval_holds_the_value_at_each_member(op):
    rng, spans, members = np.random.default_rng(0), [], []
    for sort in operator(op).arguments:
        lo, member, hi = np.sort(rng.choice([0.0, 1.0] if sort is Sort.CONDITION else ENDS, (3, 20000)), axis=0)
        spans.append(Span(lo, hi))
        members.append(Span.of(np.where(np.isfinite(member), member, np.nan)))
    (lo, hi), values = apply(op, *spans), apply(op, *members).lo
    has_value = np.isfinite(values) & np.isfinite([member.lo for member in members]).all(axis=0)
    assert has_value.any() and ((lo <= values + 1e-12) & (values - 1e-12 <= hi))[has_value].all()


@pytest.mark.parametrize("name", LAWS)
def test_a_draw_leaves_its_box_no_more_often_than_the_level_allows(name):
    law, levels = Law(name, PARAMETERS.get(name, (1, 4))), np.array([1.0, 3, 6])
    draws, (lo, hi) = law.draw(np.random.default_rng(0), (200000, 1)), law.box(levels)
    assert (np.maximum((draws < lo).mean(axis=0), (draws > hi).mean(axis=0)) < 1.2 * np.exp(-levels)).all()


@pytest.mark.parametrize(
    ("text", "is_narrow"),
    [
        ("Sum(X[i]*Y[i] - 3, (i, 1, 400))", True),
        ("Sum((X[i] - Y[401 - i])/2, (i, 1, 400))", True),
        ("Sum(X[1], (i, 1, 400))", False),
        ("Sum(X[ceil(i/400)], (i, 1, 400))", False),
        ("Sum(X[i]*X[i], (i, 1, 400))", False),
        ("Sum(X[i]*Ind(X[i] > 0), (i, 1, 400))", False),
    ],
)
def test_only_a_sum_of_independent_terms_is_taken_to_concentrate(text, is_narrow):
    laws = (f"All(law({name}[i], Rademacher()), (i, 1, 400))" for name in "XY")
    space, tree = Space(StructuredParser(law).tree() for law in laws), StructuredParser(text).tree()
    rng, levels = np.random.default_rng(0), np.array([8.0])

    def terms(columns, values):
        return {name: variables.terms(columns, values) for name, variables in space.variables.items()}

    drawn = Outcomes(terms(200, lambda law, rows: Span.of(law.draw(rng, (rows, 200))))).of(tree).lo
    boxes = terms(1, lambda law, _: law.box(levels).map(np.atleast_2d)) | space.moments("XY")
    lo, hi = Boxes(boxes, space, levels).of(tree)
    assert lo <= drawn.min() and drawn.max() <= hi and (hi - lo < 200) == is_narrow
