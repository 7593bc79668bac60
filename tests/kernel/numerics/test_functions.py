from random import Random

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.functions import FUNCTIONS, smooth_in
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.points import Undefined, value
from theorycheck.kernel.numerics.reals import ball, is_known, signs_of
from theorycheck.kernel.numerics.series import taylor
from theorycheck.syntax.expr import node, var
from theorycheck.syntax.operators import ARITY

each_function = pytest.mark.parametrize("name", FUNCTIONS)
SLOW = {"ncx2_cdf": 8, "ncx2_pdf": 2, "besselk": 8}


def call_of(name):
    return node(name, *map(var, "abc"[: ARITY.get(name, 2)]))


def is_met(cases, point):
    values = Values(point)
    return any(all(not signs_of(values[fact.expr]) & ~fact.signs for fact in case) for case in cases)


def cases_of(name, draw, count):
    """Boxes with a member at which conventions agree."""
    rng, tree = Random(name), call_of(name)
    for _ in range(count // SLOW.get(name, 1)):
        box, members = zip(*(draw(rng) for _ in tree.args), strict=True)
        point = dict(zip("abc", members, strict=False))
        if not is_met(FUNCTIONS[name].doubtful(*tree.args), point):
            yield box, point, rng.choice((2, 5, 20, 53, 120))


def test_every_function_has_a_row():
    assert set(FUNCTIONS) == {*ARITY, "pow", "div"} - {"O"}


@each_function
def test_enclosure_holds_the_value_at_each_member(name, oracle, draw):
    for box, point, bits in cases_of(name, draw, 240):
        expected = oracle(name, *point.values())
        if expected is not None:
            with ctx.workprec(bits):
                values = FUNCTIONS[name].enclose(*box)
            assert oracle.holds(values, expected), (box, point, bits)
            assert values.signs & (4 if expected > 0 else 1 if expected < 0 else 2), (box, point, bits)


@each_function
def test_value_and_domain_agree_with_the_oracle(name, oracle, draw):
    tree, row = call_of(name), FUNCTIONS[name]
    for _, point, bits in cases_of(name, draw, 160):
        expected = oracle(name, *point.values())
        assert is_met(row.domain(*tree.args), point) == (expected is not None), point
        with ctx.workprec(bits):
            rough = row.value(*map(ball, point.values()))
        if expected is None:
            assert not rough.is_finite(), point
            with pytest.raises(Undefined):
                value(tree, point)
            continue
        assert is_met([row.necessary(*tree.args)], point), point
        assert oracle.holds(Interval.point(rough), expected), (point, bits)
        with ctx.workprec(150):
            fine = row.enclose(*map(Interval.point, point.values()))
            assert oracle.holds(Interval.point(value(tree, point)), expected), point
            assert fine.ball().rad() < 1e-15 * (1 + abs(fine.ball())), point


@each_function
def test_a_nan_never_vanishes(name):
    count = len(call_of(name).args)
    for position in range(count):
        for other in (0, 1):
            args = [arb.nan() if i == position else arb(other) for i in range(count)]
            assert not FUNCTIONS[name].value(*args).is_finite()


@each_function
def test_partials_and_series_match_difference_quotients(name, oracle, draw):
    tree, step, checked = call_of(name), fmpq(1, 2**80), 0
    for _, point, _ in cases_of(name, draw, 160 if name == "polygamma" else 64):
        for x in (x for x in tree.args if is_met(smooth_in(tree, x.name), point)):
            left, right = (oracle(name, *{**point, x.name: point[x.name] + h}.values()) for h in (-step, step))
            expected = (right - left) / oracle.number(2 * step)
            with ctx.workprec(150):
                slope, series = value(derivative(tree, x), point), taylor(tree, x.name, Values(point), 3)
                assert is_known(slope), point
                assert mp.almosteq(oracle.number(ball(slope).mid()), expected, 1e-12, 1e-25), (point, x)
                if series:
                    curvature = value(derivative(derivative(tree, x), x), point)
                    assert series[1].overlaps(ball(slope)) and (2 * series[2]).overlaps(ball(curvature)), (point, x)
            checked += 1
    assert checked or name == "zeta"


def test_doubtful_points_are_neither_valued_nor_undefined():
    for name, args in (("binomial", (-1, -1)), ("poisson_cdf", (2, -1)), ("polygamma", (-1, 1))):
        assert not is_known(value(call_of(name), dict(zip("ab", map(fmpq, args), strict=True))))
