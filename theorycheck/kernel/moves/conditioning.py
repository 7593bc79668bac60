"""Conditional means. That a determined factor comes out is a case of `average`."""

from theorycheck.kernel.deduction import Known, move
from theorycheck.kernel.goals import require
from theorycheck.kernel.moves.families import is_determined
from theorycheck.syntax.expr import ZERO, Expr, node


@move
def tower(known: Known, mean: Expr) -> None:
    """The mean of a conditional mean is that of its body, if the inner condition determines the outer one."""
    require(mean.op == "Expect" and mean.args[0].op == "Expect", f"{mean} is not the mean of a mean")
    known.require_sure()
    known.require_value(mean)
    inner, *given = mean.args
    require(all(is_determined(known, member, inner.args[1:]) for member in given), "the conditions are not nested")
    known.learn_condition(node("==", mean, node("Expect", inner.args[0], *given)))


@move
def weighted(known: Known, weight: Expr, mean: Expr) -> None:
    """W*X has a mean if W*Expect(X, G) has one, for X >= 0 and W determined by G.

    By monotone convergence abs(W)*X and abs(W)*Expect(X, G) have the same mean, finite or not.
    """
    require(mean.op == "Expect", f"{mean} is not a mean")
    known.require_sure()
    known.require_true(node(">=", mean.args[0], ZERO))
    known.require_value(node("Expect", node("mul", weight, mean)))
    require(is_determined(known, weight, mean.args[1:]), f"{weight} is not determined by the condition")
    known.learn_value(node("Expect", node("mul", weight, mean.args[0])))
