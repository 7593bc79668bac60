"""What it means for a function to be convex, concave, smooth, Lipschitz or monotone."""

from theorycheck.kernel.deduction import Known, move
from theorycheck.kernel.goals import require
from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.operators import CLASSES, Sort
from theorycheck.syntax.sorts import applied


def gap(function: Expr, x: Expr, y: Expr) -> Expr:
    """How far the function lies at y above its tangent at x."""
    return applied(function, y) - applied(function, x) - node("dot", node("grad", function, x), y - x)


def inequalities(kind: Expr, x: Expr, y: Expr) -> list[Expr]:
    """What the class says of two points. For a monotone function, x is the lower one."""
    function, *parameters = kind.args
    rise, above = applied(function, y) - applied(function, x), gap(function, x, y)
    if kind.op in ("increasing", "decreasing"):
        return [node("<=" if kind.op == "increasing" else ">=", applied(function, x), applied(function, y))]
    if kind.op in ("convex", "concave"):
        return [node(">=" if kind.op == "convex" else "<=", above, ZERO)]
    if kind.op == "lipschitz":
        bound = parameters[0] * node("norm", y - x)
        return [node(">=", rise, -bound), node("<=", rise, bound)]
    bound = parameters[0] / 2 * node("norm", y - x) ** 2
    return [node(">=", above, -bound), node("<=", above, bound)] if kind.op == "smooth" else [node(">=", above, bound)]


@move
def belongs(known: Known, kind: Expr, x: Expr, y: Expr) -> None:
    """The definition of a class holds at any two points, so also at random ones. Its parameter is not negative."""
    require(kind.op in CLASSES, f"{kind} is no class of functions")
    known.require_true(kind)
    known.require_value(x, y, applied(kind.args[0], x), applied(kind.args[0], y))
    if kind.op in ("increasing", "decreasing"):
        require(known.sorts.of(node("grad", kind.args[0], x)) is Sort.NUMBER, "only numbers are in order")
        known.require_true(node("<=", x, y))
    for condition in (*inequalities(kind, x, y), *(node(">=", parameter, ZERO) for parameter in kind.args[1:])):
        known.learn_condition(condition)
