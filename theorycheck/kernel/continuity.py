"""The goals under which a formula is continuous, or smooth, in one variable."""

from __future__ import annotations

from theorycheck.kernel.binders import body_at, inside, order
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Goal, require
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.functions import FUNCTIONS, KNOWN_BINDERS, smooth_in
from theorycheck.syntax.claim import ANY, NONNEGATIVE, POSITIVE
from theorycheck.syntax.expr import ZERO, Expr, infinity, node
from theorycheck.syntax.traversal import outer_subtrees, substitute


def regularity(context: Context, f: Expr, x: Expr, smooth: bool) -> list[Goal]:
    """Goals under which f has a value and is continuous in x on the context, or else is smooth in x.

    Parts that are free of x keep the value that they have at the point of the rule's goal.
    """
    goals: list[Goal] = []
    scope = Goal(context, f, ANY)
    for tree in outer_subtrees(f):
        if x.name not in tree.free or tree.op in ("var", "add", "neg", "mul"):
            continue
        if tree.op in KNOWN_BINDERS:
            goals += _binder_regularity(scope, tree, x, smooth)
            continue
        require(tree.op in FUNCTIONS, f"{tree} has no value")
        cases = smooth_in(tree, x.name)
        require(cases, f"{tree} has no known derivative in {x}")
        if not smooth:
            cases = FUNCTIONS[tree.op].continuous(*tree.args) + cases
        # One case must hold throughout: continuity on each of two sets is not continuity on their union.
        chosen = next((case for case in cases if all(map(context.holds, case))), cases[0])
        goals += [scope.ask(*fact) for fact in chosen]
    return goals


def _binder_regularity(goal: Goal, tree: Expr, x: Expr, smooth: bool) -> list[Goal]:
    """Goals under which a binder is continuous, or else differentiable by `derivative`, in x on the goal's context.

    The caller sees to the ends. A sum is finite, with fixed ends and regular terms. For an integral, Leibniz's rule
    needs the integrand and its derivative to be jointly continuous on the closed range. An integrand free of x may
    lack a value at a fixed end, if the integral converges there and, for a derivative, the other end stays away.
    """
    require(tree.op != "diff", f"{tree} is not known to be continuous in {x}")
    t = goal.fresh("t", tree, x)
    body = body_at(tree, t)
    lower, upper = ends = tree.args[2:]
    moves = x.name in body.free
    require(not (moves and any(map(infinity, ends))), f"{tree} is not known to be continuous in {x}")
    if tree.op == "Sum":
        require(all(x.name not in end.free for end in ends), f"an end of {tree} depends on {x}")
        scope = inside(goal.context, tree, t)
        return [goal.ask_values(tree), Goal(scope, body, ANY), *regularity(scope, body, x, smooth)]

    def conditions(scope: Context) -> list[Goal]:
        goals = [Goal(scope, body, ANY), *(regularity(scope, body, x, True) if smooth else ())]
        for part in (body, derivative(body, x)) if smooth and moves else (body,):
            # With x made to depend on t, the conditions for continuity in t are those for continuity in both.
            goals += regularity(scope, substitute(part, {x.name: node("add", x, node("mul", ZERO, t))}), t, False)
        return goals

    if not any(map(infinity, ends)) and all(condition.is_evident for condition in conditions(goal.context)):
        return []
    goals = conditions(inside(goal.context, tree, t, (True, True)))
    if not any(map(infinity, ends)) and (moves or all(condition.is_evident for condition in goals)):
        return [*order(goal, lower, upper), *goals]
    scope = inside(goal.context, tree, t, (x.name in lower.free, x.name in upper.free))
    return [goal.ask_values(tree), *order(goal, lower, upper, POSITIVE if smooth else NONNEGATIVE), *conditions(scope)]
