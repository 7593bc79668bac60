"""The rules for sums and integrals.

A sum has integer ends, and is 0 if its range is empty. An integral is improper at both ends: where it has a value, the
integrand is integrable on each closed part of the open range, and the two limits exist. All but `exists` and `known`
show a sign, and take `tree` from the goal's normal form, so that it has a value wherever that matters.
"""

from __future__ import annotations

from theorycheck.kernel.binders import backwards, body_at, inside, order, over, span
from theorycheck.kernel.context import Context
from theorycheck.kernel.continuity import regularity
from theorycheck.kernel.goals import Goal, Lemma, require, rule
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.functions import whole
from theorycheck.kernel.rule_options import EndOption
from theorycheck.kernel.signs import within
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, call, infinity, node, total
from theorycheck.syntax.traversal import outer_subtrees, replace_outer, substitute

ACCUMULATIONS = ("Sum", "Integral")
_FAR = 16


def _require_new(goal: Goal, t: Expr, *trees: Expr) -> None:
    require(
        t.op == "var" and all(t.name not in names for names in (goal.names, *(x.free for x in trees))),
        f"{t} is not new",
    )


def _require_range(tree: Expr) -> None:
    require(tree.op in ACCUMULATIONS, f"{tree} is neither a sum nor an integral")
    require(tree.op == "Integral" or not infinity(tree.args[2]), "a sum must have a first term")
    require(infinity(tree.args[2]) <= 0 <= infinity(tree.args[3]), "an infinite end is on the wrong side")


def _replaced(goal: Goal, tree: Expr, value: Expr, signs: int = NULL) -> list[Goal]:
    """Goals that imply the goal if tree - value has these signs wherever both have a value.

    For an inequality, the formula at the tree is the formula at the value plus what it gains between them.
    """
    context, form = goal.context, goal.context.normal(goal.expr).expr
    require(goal.signs != ANY and tree in outer_subtrees(form), f"{tree} is not in the formula")
    moved = replace_outer(form, tree, value)
    if signs == NULL:
        return [goal.ask(moved, goal.signs), goal.ask_values(value)]
    require(goal.signs in (NONNEGATIVE, POSITIVE), "a bound shows only an inequality")
    require(signs and (within(signs, NONNEGATIVE) or within(signs, NONPOSITIVE)), "a bound is on one side")
    y = goal.fresh("y", value)
    z = goal.fresh("z", value, y)
    facts = Fact(y, context.signs(tree) or ANY), Fact(z, context.signs(value) or ANY), goal.ask(y - z, signs).fact
    is_strict = goal.signs == POSITIVE and within(signs, NONZERO)
    gain = Goal(
        context.assume(*facts),
        replace_outer(form, tree, y) - replace_outer(form, tree, z),
        POSITIVE if is_strict else NONNEGATIVE,
    )
    known = goal.assume(Fact(form, ANY))
    return [goal.ask(moved, NONNEGATIVE if is_strict else goal.signs), known.ask_values(value, moved), gain]


def end_limit(scope: Context, f: Expr, t: Expr, end: Expr, side: int) -> Expr:
    """The finite limit of f as t tends to an end of its range, from above (side 1) or below (side -1)."""
    near = scope.assume(Fact(t * infinity(end) - _FAR, POSITIVE)) if infinity(end) else scope
    value = limit(near, f, t, end, side)
    require(not infinity(value), f"{f} is unbounded as {t} tends to {end}")
    return value


def _limited(tree: Expr, options: EndOption) -> list[bool]:
    """For each end, whether it is reached only in the limit."""
    ends = zip(span(tree), (EndOption.LOWER, EndOption.UPPER), strict=True)
    return [bool(infinity(end)) or (tree.op == "Integral" and option in options) for end, option in ends]


@rule
def exists(goal: Goal, tree: Expr, t: Expr, powers: tuple[Expr, ...], options: EndOption) -> list[Goal]:
    """A sum of terms that have values, or an integral of a continuous function, converges by comparison with a power.

    At an infinite end, body*|t|^p has a finite limit with p > 1, or with the option LOG, body*|t|*log(|t|)^p. At an
    end that the options LOWER and UPPER name, body*distance^p has one with p < 1. Up to any other end the body is
    continuous. With the option REVERSED the ends are exchanged first. The goal may then assume that there is a value.
    """
    assumed = goal.assume(Fact(tree, ANY))
    if tree.op == "Integral" and EndOption.REVERSED in options:
        tree = backwards(tree)
    _require_range(tree)
    _require_new(goal, t, tree, *powers)
    require(len(powers) == 2, "it needs a power for each end")
    body, (start, stop), limited = body_at(tree, t), span(tree), _limited(tree, options)
    ends = [end for end in (start, stop) if not infinity(end)]
    goals = [assumed, goal.ask_values(ZERO, *ends, *powers)]
    scope = inside(goal.context, tree, t, (not limited[0], not limited[1]))
    if tree.op == "Sum":
        goals += [goal.ask(*fact) for fact in whole(*ends)]
    elif any(limited) or not all(part.is_evident for part in continuity(goal.context, body, t)):
        goals += order(goal, start, stop) + regularity(scope, body, t, False)
    goals.append(Goal(scope, body, ANY))
    for end, side, power, is_limited in zip((start, stop), (1, -1), powers, limited, strict=True):
        if is_limited:
            distance = t * infinity(end) if infinity(end) else (t - end) * side
            is_slow = infinity(end) and EndOption.LOG in options
            weight = distance * call("log", distance) ** power if is_slow else distance**power
            end_limit(scope, node("mul", body, weight), t, end, side)
            goals.append(goal.ask(power - 1 if infinity(end) else 1 - power, POSITIVE))
    return goals


def continuity(scope: Context, f: Expr, t: Expr) -> list[Goal]:
    return [Goal(scope, f, ANY), *regularity(scope, f, t, False)]


@rule
def termwise(
    goal: Goal,
    tree: Expr,
    t: Expr,
    primitive: Expr,
    others: tuple[Expr, ...],
    weights: tuple[Expr, ...],
    signs: int,
    options: EndOption,
) -> list[Goal]:
    """Compare the body with the increment of a primitive plus a combination of the bodies of others on the same range.

    The increment is F' in an integral and F(t + 1) - F(t) in a sum, and it accumulates to F(stop) - F(start): the
    fundamental theorem, or telescoping. If the body less the rest has these signs throughout, so has its accumulation;
    strictly so if the range is not empty. At an infinite end, or one that the options name, F has a finite limit.
    """
    _require_range(tree)
    _require_new(goal, t, tree, *others, *weights)
    require(len(others) == len(weights), "each of the others needs a weight")
    require(all(other.op == tree.op and other.args[2:] == tree.args[2:] for other in others), "the ranges differ")
    (start, stop), limited, scope = span(tree), _limited(tree, options), inside(goal.context, tree, t)
    is_proper = tree.op == "Integral" and any(limited)
    goals = order(goal, start, stop, POSITIVE if is_proper or not signs & NULL else NONNEGATIVE)
    if tree.op == "Sum":
        following = substitute(primitive, {t.name: t + 1})
        increment = node("add", following, node("neg", primitive))
        goals.append(Goal(scope, increment, ANY))
    else:
        increment = derivative(primitive, t)
        goals += continuity(inside(goal.context, tree, t, (not limited[0], not limited[1])), primitive, t)
        goals += regularity(scope, primitive, t, True)
    first, last = (
        end_limit(scope, primitive, t, end, side)
        if is_limited and t.name in primitive.free
        else substitute(primitive, {t.name: end})
        for end, side, is_limited in zip((start, stop), (1, -1), limited, strict=True)
    )
    pairs = list(zip(weights, others, strict=True))
    excess = total([body_at(tree, t), -increment, *(-(weight * body_at(other, t)) for weight, other in pairs)])
    value = node("add", last, -first, *(node("mul", weight, other) for weight, other in pairs))
    return [Goal(scope, ZERO, ANY).ask(excess, signs), *_replaced(goal, tree, value, signs), *goals]


@rule
def cut(goal: Goal, tree: Expr, point: Expr, side: int) -> list[Goal]:
    """For a <= b <= c, the span from a to c is that from a to b and that from b to c, if all three have values.

    The point is b (side 0), or it lies below the tree's span (side -1) or above it (side 1).
    """
    _require_range(tree)
    require(side in (-1, 0, 1) and infinity(point) in (0, side), "the point is on the wrong side")
    (start, stop), (body, t) = span(tree), tree.args[:2]
    a, b, c = {-1: (point, start, stop), 0: (start, point, stop), 1: (start, stop, point)}[side]
    require(not infinity(b), "the range cannot go further")
    head, tail, both = (over(tree.op, body, t, *ends) for ends in ((a, b), (b, c), (a, c)))
    value = node("add", head, tail) if not side else node("add", both, node("neg", head if side < 0 else tail))
    # Where an accumulation has a value, so has that over a part of its span.
    moved, _ = _replaced(goal, tree, value)
    goals = [moved, *([goal.ask_values(both)] if side else []), *order(goal, a, b), *order(goal, b, c)]
    if not infinity(point):
        goals += [goal.ask_values(point), *(goal.ask(*fact) for fact in whole(point) if tree.op == "Sum")]
    return goals


@rule
def reindex(goal: Goal, tree: Expr, t: Expr, offset: Expr, side: int, scale: Expr) -> list[Goal]:
    """Put offset + side*scale*t for the bound variable, with a positive scale. A sum is only shifted or reflected."""
    _require_range(tree)
    _require_new(goal, t, tree, offset, scale)
    require(side in (1, -1), "the side is 1 or -1")
    require(tree.op == "Integral" or (scale is ONE and (side > 0 or tree.args[3] is not OO)), "the terms would differ")
    ends = [end if infinity(end) else (end - offset) / scale for end in tree.args[2:]]
    lower, upper = ends if side > 0 else (-end for end in reversed(ends))
    body = body_at(tree, offset + (scale * t if side > 0 else -(scale * t)))
    moved, _ = _replaced(goal, tree, scale * node(tree.op, body, t, lower, upper))
    goals = [moved, goal.ask_values(offset, scale), goal.ask(scale, POSITIVE)]
    return goals + [goal.ask(*fact) for fact in whole(offset) if tree.op == "Sum"]


@rule
def staircase(goal: Goal, tree: Expr, side: int, signs: int) -> list[Goal]:
    """Compare each term f(i) of a sum with the integral of f over the unit step before i (side -1) or after it."""
    _require_range(tree)
    require(tree.op == "Sum" and side in (1, -1), "it compares a sum with an integral")
    i = goal.fresh("i", tree)
    u = goal.fresh("u", tree, i)
    start, stop = span(tree)
    step = node("Integral", ZERO, u, i - (side < 0), i + (side > 0))
    scope = inside(inside(goal.context, tree, i), step, u)
    value = node("Integral", *tree.args[:2], *(end if infinity(end) else end - (side < 0) for end in (start, stop)))
    excess = Goal(scope, ZERO, ANY).ask(node("add", body_at(tree, i), node("neg", body_at(tree, u))), signs)
    return [
        excess,
        *_replaced(goal, tree, value, signs),
        *order(goal, start, stop, NONNEGATIVE if signs & NULL else POSITIVE),
    ]


@rule
def known(goal: Goal, lemma: Lemma, values: tuple[Expr, ...]) -> list[Goal]:
    """By a lemma that equates a sum or an integral with a formula, it has a value and the formula may stand for it."""
    claim = lemma.claim
    require(len(values) == len(claim.variables), f"{lemma.name} has the variables {claim.variables}")
    table = dict(zip(claim.variables, values, strict=True))
    require(claim.statement.symbols == ("==",), f"{lemma.name} is not an equation")
    tree, value = claim.statement.substitute(table).sides
    require(tree.op in ACCUMULATIONS, f"{tree} is neither a sum nor an integral")
    premises = [fact.substitute(table) for fact in claim.hypotheses()]
    premises += whole(*(table[name] for name in sorted(claim.integers & table.keys())))
    goals = [goal.ask_values(ZERO, *values, *(fact.expr for fact in premises)), *(goal.ask(*fact) for fact in premises)]
    if goal.signs == ANY:
        return [goal._replace(expr=replace_outer(goal.expr, tree, value)), *goals]
    # Both forms have the tree's value, as the tree has one.
    return [_replaced(goal, goal.context.normal(tree).expr, value)[0], *goals]
