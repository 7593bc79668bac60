"""Expansions and centred forms of random formulas, against their values at points."""

from random import Random

from flint import ctx, fmpq

from theorycheck.kernel.numerics.asymptotics import near_end
from theorycheck.kernel.numerics.evaluators import Enclosures
from theorycheck.kernel.numerics.forms import Forms
from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.numerics.intervals import WHOLE, Interval
from theorycheck.kernel.numerics.points import value
from theorycheck.syntax.expr import PI, node, number, var
from theorycheck.syntax.operators import ARITY

X, Y = var("x"), var("y")
UNARY = ["neg", "exp", "log", "sqrt"] * 4 + [name for name in FUNCTIONS if ARITY.get(name) == 1]
BINARY = ["add", "mul", "div", "pow"] * 5 + ["min", "max", "binomial"]


def formula(rng, leaves, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice([*leaves * 6, PI, *map(number, (1, -1, 2, fmpq(1, 2), fmpq(-3, 2)))])
    if rng.random() < 0.4:
        return node(rng.choice(UNARY), formula(rng, leaves, depth - 1))
    return node(rng.choice(BINARY), formula(rng, leaves, depth - 1), formula(rng, leaves, depth - 1))


def may_hold(values, expr, point):
    """Raises `Undefined` if the formula has no value at the point."""
    with ctx.workprec(400):
        return not values.meet(Interval.point(value(expr, point))).is_empty


def test_an_expansion_holds_the_values_and_certifies_them():
    rng, found = Random(1), 0
    for _ in range(1200):
        expr, direction, end = formula(rng, [X], 3), rng.choice((1, 1, -1)), rng.choice((None, None, 0, 1))
        start = fmpq(rng.choice((16, 1000)))
        steps = [start, 3 * start + fmpq(1, 7), start**5]
        members = [direction * x if end is None else end - direction / x for x in steps]
        side = Interval(*(members[0], None if end is None else fmpq(end))[::direction])
        if expansion := near_end(expr, X, side, direction, Enclosures({})):
            found += 1
            for member in members:
                assert may_hold(expansion[0].values(expansion[1]), expr, {"x": member}), (expr, side, member)
    assert found > 600


def test_a_centred_form_holds_the_values_and_certifies_them():
    rng, found = Random(2), 0
    for _ in range(700):
        variables = rng.choice(([X], [X, Y]))
        expr, width = formula(rng, variables, 3), fmpq(1, rng.choice((1, 4, 100)))
        sides = {x: Interval(lo := fmpq(rng.randint(-3, 12), 4), lo + width) for x in variables}
        forms = Forms(expr, sides)
        values = forms.taylor().meet(forms.quadratic())
        if forms.moving and values != WHOLE:
            found += 1
            for _ in range(4):
                point = {x.name: sides[x].lo + width * fmpq(rng.randint(0, 3), 3) for x in variables}
                assert may_hold(values, expr, point), (expr, sides, point)
    assert found > 250
