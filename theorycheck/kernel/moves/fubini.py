"""Integrals whose integrands hold means."""

from theorycheck.kernel.deduction import Known, move
from theorycheck.kernel.goals import Proof, require
from theorycheck.kernel.spelling import canonical
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import ZERO, Expr, call, infinity, node, var


def between(known: Known, integral: Expr, name: str) -> Known:
    """A copy with a new real number strictly between the ends of a fixed integral, which must be in order."""
    require(integral.op == "Integral" and not known.sorts.is_random(integral), f"{integral} is no fixed integral")
    require(name.isidentifier() and name not in known.names, f"the name {name} is not new")
    lower, upper = integral.args[2:]
    require(infinity(lower) <= 0 <= infinity(upper), "an infinite end is on the wrong side")
    known.require_sure()
    known.require_value(*(end for end in (lower, upper) if not infinity(end)))
    if not infinity(lower) and not infinity(upper):
        known.require_true(node("<=", lower, upper))
    pairs = (pair for pair in ((lower, var(name)), (var(name), upper)) if not any(map(infinity, pair)))
    branch = known.assuming(*(Relation(pair, ("<",)) for pair in pairs))
    branch.read(var(name))
    return branch


@move
def integrands(known: Known, comparison: Expr, name: str, moves: tuple[Proof, ...]) -> None:
    """Two integrals over one range are in the order of their integrands. If these are equal, one value gives both."""
    require(comparison.op in ("<=", "=="), f"{comparison} is neither <= nor ==")
    first, second = comparison.args
    require(first.op == second.op and first.args[2:] == second.args[2:], "the ranges differ")
    require(not known.sorts.is_random(second), f"{second} is no fixed integral")
    branch = between(known, first, name)
    branch.run(moves)
    branch.require_true(node(comparison.op, branch.term(first, var(name)), branch.term(second, var(name))))
    if comparison.op == "<=" or not any(map(known.has_value, (first, second))):
        known.require_value(first, second)
    known.learn_condition(comparison)


@move
def layers(known: Known, integral: Expr, name: str, moves: tuple[Proof, ...]) -> None:
    """For g >= 0, the integral of g(t)*Prob(X > t) is the mean of that of g up to X (Tonelli). One value gives both.

    The moves show that g >= 0. `X >= t` does as well, since the two differ at only countably many t.
    """
    branch = between(known, integral, name)
    mean = layered(integral)
    known.require_value(mean.args[0].args[3])
    branch.run(moves)
    branch.require_true(node(">=", branch.term(mean.args[0], var(name)), ZERO))
    known.require_value(mean if known.has_value(mean) else integral)
    known.learn_condition(node("==", integral, mean))


def layered(integral: Expr) -> Expr:
    """The mean that `layers` gives for an integral."""
    body, t, lower, upper = integral.args
    require(body.op == "mul" and not infinity(lower), f"{integral} is not of g(t)*Prob(X > t) from a finite end")
    weight, tail = body.args
    require(tail.op == "Expect" and tail.args[0].op == "Ind", f"{tail} is no probability")
    event = tail.args[0].args[0]
    require(event.op in (">", ">=") and event.args[1] is t and t.name not in event.args[0].free, f"{event} is no tail")
    capped = event.args[0] if infinity(upper) else call("min", event.args[0], upper)
    return canonical(node("Expect", node("Integral", weight, t, lower, call("max", capped, lower))))
