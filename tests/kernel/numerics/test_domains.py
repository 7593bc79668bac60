"""Each row's domain, smoothness and continuity at the edges, where a weak sign in place of a strict one shows."""

from itertools import product

import mpmath as mp
import pytest
from flint import ctx, fmpq

from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.evaluators import Values
from theorycheck.kernel.numerics.functions import FUNCTIONS, smooth_in
from theorycheck.kernel.numerics.reals import ball, is_known, signs_of
from theorycheck.syntax.claim import POSITIVE
from theorycheck.syntax.expr import node, var
from theorycheck.syntax.operators import ARITY
from theorycheck.syntax.parser import parse_expr

EDGES = (fmpq(-1), fmpq(-1, 2), fmpq(0), fmpq(1, 2), fmpq(1), fmpq(2))
STEP = fmpq(1, 2**60)


def met(cases, point):
    values = Values(point)
    return [case for case in cases if all(not signs_of(values[fact.expr]) & ~fact.signs for fact in case)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_row_is_right_at_the_edges(name, oracle):
    tree, row = node(name, *map(var, "abc"[: ARITY.get(name, 2)])), FUNCTIONS[name]
    for place in product(EDGES, repeat=len(tree.args)):
        point = dict(zip("abc", place, strict=False))
        if met(row.doubtful(*tree.args), point):
            assert not is_known(row.at(*place)), point
            continue
        here = oracle(name, *place)
        assert bool(met(row.domain(*tree.args), point)) == (here is not None), point
        for x, partial in zip(tree.args, row.partials(*tree.args), strict=True):
            smooth, continuous = met(smooth_in(tree, x.name), point), met(row.continuous(*tree.args), point)
            for step in (STEP, -STEP) if partial is not None and (smooth or continuous) else ():
                nearby = point | {x.name: point[x.name] + step}
                if smooth or met(continuous, nearby):
                    rise = oracle(name, *nearby.values()) - here
                    assert abs(rise) < 1e-3, (point, x)
                if smooth:
                    assert met(row.domain(*tree.args), nearby), (point, x)
                    with ctx.workprec(100):
                        slope = ball(Values(point)[derivative(tree, x)])
                    assert mp.almosteq(rise / oracle.number(step), oracle.number(slope.mid()), 1e-9, 1e-9), (point, x)


def test_lambertw_is_not_smooth_at_its_branch_point():
    [[fact]] = smooth_in(parse_expr("lambertw(a)"), "a")
    assert fact == (parse_expr("a + 1/E"), POSITIVE)
