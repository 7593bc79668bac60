"""The rules that move one variable: along a slope, between two ends, by induction, and over a cover of cells."""

from __future__ import annotations

from theorycheck.kernel.context import Context
from theorycheck.kernel.continuity import regularity
from theorycheck.kernel.goals import Goal, require, rule
from theorycheck.kernel.limits import limit
from theorycheck.kernel.numerics.cover import check_cover
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.numerics.functions import FUNCTIONS, smooth_in, whole
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.projection import behind, eliminate
from theorycheck.kernel.rule_options import EndOption, PathOption
from theorycheck.kernel.signs import plus, times, within
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, infinity, node
from theorycheck.syntax.traversal import outer_subtrees, substitute

_CONVEX = (NONNEGATIVE, POSITIVE, NULL)


def _distance(x: Expr, anchor: Expr, side: int) -> Expr:
    """How far x is above the anchor (side 1) or below it (side -1)."""
    return x - anchor if side > 0 else anchor - x


def path(goal: Goal, x: Expr, anchor: Expr, side: int, far: int, near: int, options: PathOption) -> Context:
    """The points on the way from the anchor to x. `far` and `near` are the signs of the distances to those ends.

    With the option KEEP, the old x stays as a variable, so that no fact about it is lost.
    """
    context = goal.context
    beyond = [] if infinity(anchor) else [Fact(_distance(x, anchor, side), far)]
    if PathOption.KEEP not in options:
        return eliminate(context, x.name).assume(*beyond, *behind(context, x, side, near))
    old = goal.fresh(x.name + "_", anchor, x)
    facts = (*beyond, Fact(_distance(old, x, side), near), *(f.substitute({x.name: old}) for f in context.facts))
    return Context.of(facts, frozenset(old.name if name == x.name else name for name in context.integers))


def _is_entire(f: Expr, x: Expr) -> bool:
    """Whether f is smooth in x with no conditions."""
    trees = [tree for tree in outer_subtrees(f) if x.name in tree.free and tree.op not in ("var", "add", "neg", "mul")]
    return all(tree.op in FUNCTIONS and smooth_in(tree, x.name) == [[]] for tree in trees)


def _end(goal: Goal, x: Expr, anchor: Expr, side: int, gap: int, signs: int, options: PathOption) -> list[Goal]:
    """Goals under which x is on that side of the anchor, f is continuous on the way, and f starts with those signs."""
    f, by_limit = goal.expr, PathOption.LIMIT in options
    require(
        x.op == "var" and x.name not in anchor.free and side in (1, -1), "it needs a variable and an anchor free of it"
    )
    require(gap == POSITIVE or (gap == NONNEGATIVE and not by_limit), "a limit needs x away from the anchor")
    require(not infinity(anchor) or (by_limit and infinity(anchor) == -side), "an infinite anchor needs a limit")
    goals = [] if infinity(anchor) else [goal.ask_values(anchor), goal.ask(_distance(x, anchor, side), gap)]
    if by_limit:
        start = limit(path(goal, x, anchor, side, POSITIVE, POSITIVE, options), f, x, anchor, side)
        require(not infinity(start) or (infinity(start) > 0 and signs != NULL), f"the limit is {start}")
        known = goal.assume(Fact(f, ANY))
        goals += [] if infinity(start) else [goal.ask(start, signs), known.ask_values(start)]
    else:
        goals.append(goal.ask(substitute(f, {x.name: anchor}), signs))
    if not _is_entire(f, x):
        way = path(goal, x, anchor, side, POSITIVE if by_limit else NONNEGATIVE, NONNEGATIVE, options)
        goals += regularity(way, f, x, False)
    return goals


@rule
def monotone(
    goal: Goal, x: Expr, anchor: Expr, side: int, start: int, gap: int, slope: int, options: PathOption
) -> list[Goal]:
    """f(x) = f(anchor) + distance*slope, with the slope taken at a point between them: the mean value theorem.

    `start`, `gap` and `slope` are the signs of the three. With the option LIMIT, the limit of f at the anchor
    stands for f(anchor); f is then monotone on the way, and strictly so if the slope is strict.

    With the option FAILING, the slope may assume f < 0. For suppose f(x) < 0. Going back, either f stays negative
    all the way, or by continuity there is a last point where it is 0. From there on the slope premise applies, so f
    does not fall, and f(x) >= 0 after all.
    """
    require(start in _CONVEX and slope in _CONVEX and goal.signs != ANY, "the signs must be those of >=, > or ==")
    require(within(plus(start, times(gap, slope)), goal.signs), "the signs do not add up")
    ends = _end(goal, x, anchor, side, gap, start, options)
    inside = path(goal, x, anchor, side, POSITIVE, POSITIVE, options)
    rate = derivative(goal.expr, x)
    known = inside.assume(Fact(goal.expr, ANY))
    if PathOption.FAILING in options:
        require(goal.signs == NONNEGATIVE, "only a weak inequality may be assumed to fail")
        known = inside.assume(Fact(-goal.expr, POSITIVE))
    return [Goal(known, rate if side > 0 else -rate, slope), *ends, *regularity(inside, goal.expr, x, True)]


@rule
def unimodal(goal: Goal, x: Expr, low: Expr, high: Expr, weight: Expr, options: EndOption) -> list[Goal]:
    """If weight*f' does not rise, with a positive weight, then f rises and then falls, so it is least at an end.

    With weight 1 this is concavity. The options LOWER and UPPER take a limit at that end, which x must avoid.
    """
    require(goal.signs in (NONNEGATIVE, POSITIVE), "it shows an inequality")
    ends = []
    for anchor, side, by_limit in ((low, 1, EndOption.LOWER in options), (high, -1, EndOption.UPPER in options)):
        gap, approach = (POSITIVE, PathOption.LIMIT) if by_limit else (NONNEGATIVE, PathOption.NONE)
        ends += _end(goal, x, anchor, side, gap, goal.signs, approach)
    between = [Fact(_distance(x, end, side), POSITIVE) for end, side in ((low, 1), (high, -1)) if not infinity(end)]
    inside = eliminate(goal.context, x.name).assume(*between)
    scope, weighted = Goal(inside, weight, POSITIVE), node("mul", weight, derivative(goal.expr, x))
    falling = Goal(inside.assume(Fact(goal.expr, ANY)), -derivative(weighted, x), NONNEGATIVE)
    conditions = regularity(inside, goal.expr, x, True) + regularity(inside, weighted, x, True)
    return [falling, scope.ask_values(weight), scope, *ends, *conditions]


@rule
def induct(goal: Goal, n: Expr, start: Expr, side: int) -> list[Goal]:
    """Induction on an integer from `start`, upwards (side 1) or downwards (side -1), as far as n."""
    require(
        n.op == "var" and n.name in goal.context.integers and n.name not in start.free,
        f"{n} is not an integer variable",
    )
    require(side in (1, -1) and goal.signs != ANY, "it shows a sign, upwards or downwards")
    reached = Fact(_distance(n, start, side), NONNEGATIVE)
    within_reach = (fact.substitute({n.name: n + side}) for fact in behind(goal.context, n, side, NONNEGATIVE))
    steps = eliminate(goal.context, n.name).assume(reached, *within_reach, integers=n.free)
    following = substitute(goal.expr, {n.name: n + side})
    return [
        Goal(steps.assume(goal.fact, Fact(following, ANY)), following, goal.signs),
        goal.ask(substitute(goal.expr, {n.name: start}), goal.signs),
        Goal(steps, node("add", goal.expr, following), ANY),
        goal.ask_values(start),
        goal.ask(*reached),
        *(goal.ask(*fact) for fact in whole(start)),
    ]


@rule
def bisect(goal: Goal, plan: str) -> list[Goal]:
    """The plan covers the evident box with cells, on each of which the formula has the sign or a hypothesis fails."""
    require(goal.signs != ANY, "it shows a sign, not that there is a value")
    require(check_cover(*cover_problem(goal), plan), "the cells do not show it")
    return []


def cover_problem(goal: Goal) -> tuple[Fact, list[Fact], dict[Expr, Interval], frozenset[str]]:
    """The fact, the hypotheses that couple its variables, their box and the integers, for a cover."""
    context, names = goal.context, goal.expr.free
    hypotheses = [fact for fact in context.facts if fact.signs != ANY and fact.expr.free and fact.expr.free <= names]
    return goal.fact, hypotheses, context.ranges.box(names), context.integers & names
