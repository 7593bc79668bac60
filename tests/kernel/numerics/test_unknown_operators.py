"""An operator that the numerics do not know has no value there, and is neither defined nor smooth."""

import pytest
from flint import fmpq

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.asymptotics import near_end
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.numerics.evaluators import Enclosures, Values
from theorycheck.kernel.numerics.intervals import UNIT, WHOLE, Interval
from theorycheck.kernel.numerics.reals import is_known
from theorycheck.kernel.numerics.regularity import is_defined, is_smooth
from theorycheck.kernel.numerics.series import taylor
from theorycheck.syntax.expr import ONE, ZERO, call, node, var

X, Y, INDEX = var("x"), var("y"), var("i")
STRANGERS = [node("f()", X), node("a[]", X), node("sign", X), node("<", X, ONE), node("All", X, INDEX, ZERO, ONE)]


@pytest.mark.parametrize("stranger", STRANGERS, ids=lambda tree: tree.op)
def test_it_is_refused_everywhere(stranger):
    box, point, bounded = Enclosures({X: UNIT}), Values({"x": fmpq(1)}), call("sin", stranger)
    assert box[stranger] == WHOLE
    assert not is_defined(bounded, box)
    assert not is_smooth(bounded, "x", box)
    assert not is_known(point[bounded])
    assert not is_known(point[node("Integral", bounded, X, ZERO, ONE)])
    assert taylor(bounded, "x", point, 2) is None
    assert near_end(bounded / Y, Y, Interval(fmpq(100), None), 1, box) is None
    assert not Context.of().is_defined(bounded)
    with pytest.raises(NoDerivative):
        derivative(bounded, X)
