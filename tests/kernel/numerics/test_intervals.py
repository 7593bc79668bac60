import operator
from fractions import Fraction
from random import Random

import pytest
from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.evaluators import enclose
from theorycheck.kernel.numerics.intervals import WHOLE, Interval, less
from theorycheck.kernel.numerics.monotonicity import between
from theorycheck.kernel.numerics.reals import signs_of
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NULL, POSITIVE
from theorycheck.syntax.expr import var
from theorycheck.syntax.parser import parse_expr

X = var("x")


def has(interval, member):
    return not interval.meet(Interval.point(member)).is_empty


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_holds_each_result_with_open_ends_counted(operation, draw):
    rng = Random(1)
    for _ in range(2000):
        (a, x), (b, y) = draw(rng), draw(rng)
        if y or operation is not operator.truediv:
            assert has(operation(a, b), operation(x, y)), (a, b, x, y)


def test_other_operations_hold_each_result(draw):
    rng = Random(2)
    for _ in range(2000):
        (a, x), (b, y), n = draw(rng), draw(rng), rng.randint(-4, 5)
        assert has(a.hull(b), x) and has(a.hull(b), y) and has(a.minimum(b), min(x, y)) and has(abs(a), abs(x))
        assert has(a.meet(b), x) == has(b, x)
        assert a.signs & signs_of(x)
        assert has(a.integers(), x) or x.q != 1
        assert (x == 0 and n < 0) or has(a.power(n), x**n)
        assert a.only is not None or a.middle() not in (None, a.lo, a.hi) and has(a, a.middle())


@pytest.mark.parametrize("signs", [0, 1, 2, 3, 4, 6, 7])
def test_signs_survive_the_round_trip(signs):
    assert Interval.of_signs(signs).signs == signs


@pytest.mark.parametrize(
    ("text", "side", "signs"),
    [
        ("10*x - 1", between(fmpq(1, 10), 1, "[]"), NONNEGATIVE),
        ("x*x", WHOLE, NONNEGATIVE),
        ("x*(1 - x)", between(0, 1), POSITIVE),
        ("x*(1 - x)", between(0, 1, "(]"), NONNEGATIVE),
        ("exp(x)", WHOLE, POSITIVE),
        ("exp(-exp(exp(x)))", between(10**9, None), POSITIVE),
        ("Phi(x)*(1 - Phi(x))", WHOLE, POSITIVE),
        ("log(x)", between(1, None), POSITIVE),
        ("log(x)", between(1 + fmpq(1, 10**100), 2, "[]"), POSITIVE),
        ("sqrt(x) - 1/3", between(fmpq(1, 9), 1, "[]"), NONNEGATIVE),
        ("2^x - 2", between(1, None, "[)"), NONNEGATIVE),
        ("sin(x)", between(0, 3), POSITIVE),
        ("cos(x) - 1", between(0, 6), NEGATIVE),
        ("exp(0) + log(1) + sqrt(4) + 2*Phi(0) + sin(0) + gamma(1) - 5", WHOLE, NULL),
        ("1/x", between(-1, 1), ANY),
        ("log(x)", between(fmpq(1, 10**20), 1, "[)"), NEGATIVE),
        ("erfc(x)", between(5, 6), POSITIVE),
        ("digamma(x) + 1", between(1, 10), POSITIVE),
        ("besseli(50, x) - 4.8e36", between(100, 101), POSITIVE),
        ("Integral(exp(-x*t), (t, 0, oo))", between(0, None), NONNEGATIVE),
        ("Sum(1/i, (i, 1, x))", between(1, None, "[)"), POSITIVE),
        ("Sum(1/i, (i, 1, x))", between(-5, None), ANY),
        ("Integral(exp(x), (x, 0, x))", between(-2, -1), NEGATIVE),
    ],
)
def test_signs_of_an_enclosure(text, side, signs):
    assert enclose(parse_expr(text), {X: side}).signs == signs


def test_a_bound_on_a_subtree_is_used_outside_binders_of_its_variable():
    box = {parse_expr("x - y"): between(1, None)}
    assert enclose(parse_expr("log(x - y)"), box).signs == POSITIVE
    assert enclose(parse_expr("Integral(x - y, (x, 0, 1))"), box).signs == ANY


def test_huge_ends_stay_small_and_compare_exactly():
    huge = enclose(parse_expr("exp(x)"), {X: between(-(10**9), 10**9)})
    assert isinstance(huge.lo, arb) and isinstance(huge.hi, arb)
    assert huge.rational_ends() == (0, None)
    with ctx.workprec(10):
        assert less(arb(2) ** 2000, fmpq(3 * 2**2000 + 1, 3)) and not less(fmpq(3 * 2**2000 + 1, 3), arb(2) ** 2000)


def test_long_ends_round_outward():
    x = fmpq(3**900 + 1, 3**900)
    assert has(Interval.point(x) * Interval.point(x), x * x)
    assert between(-8, 8, "[]").power(Fraction(2, 3)) == between(0, 4, "[]")


@pytest.mark.parametrize("bits", [2, 20, 128])
def test_every_operation_rounds_outward(bits):
    long = fmpq(5**2000 + 1, 3**2930)
    x = Interval(long, long)
    with ctx.workprec(bits):
        assert has(Interval.point(arb(long)), long)
        assert has(x + x, 2 * long) and has(x * x, long * long) and has(-x * x, -long * long)
        assert has(x.reciprocal(), 1 / long) and has(x.power(3), long**3)
        assert x.rational_ends()[0] <= long <= x.rational_ends()[1]
