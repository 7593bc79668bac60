"""The rules that take a limit, a supremum or an infimum out of an aim, and those which show that a value is lacking."""

from __future__ import annotations

from theorycheck.kernel.eventual.aims import LACKS, Aim, aim_rule, relation
from theorycheck.kernel.goals import require
from theorycheck.kernel.numerics.functions import FUNCTIONS, whole
from theorycheck.syntax.asymptotic import has_order
from theorycheck.syntax.claim import ANY, SIGNS, SYMBOLS, TENDS, Relation
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, call, infinity, number, var
from theorycheck.syntax.operators import EXTREMA
from theorycheck.syntax.traversal import outer_subtrees, substitute, subtrees

# In the formula for a point, this name stands for an integer that grows without bound.
STEP = var("_step")


def limit_of(tree: Expr, x: Expr) -> Relation:
    """The hypothesis that x moves as the variable of a `Limit` does."""
    symbol = next(symbol for symbol, side in TENDS.items() if number(side) is tree.args[3])
    return relation(x, symbol, tree.args[2])


def nearness(limit: Relation, point: Expr, threshold: Expr) -> list[Relation]:
    """The comparisons which say that a point is beyond a positive threshold: further out, or closer than it."""
    anchor, side = limit.sides[1], TENDS[limit.symbols[0]]
    if infinity(anchor):
        return [relation(infinity(anchor) * point, ">=", threshold)]
    on_its_side = relation(point, {1: ">", -1: "<", 0: "!="}[side], anchor)
    return [on_its_side, relation(call("abs", point - anchor), "<=", threshold)]


def _moving(aim: Aim, x: Expr) -> tuple[Aim, Expr]:
    """The aim with all but x fixed, and a new fixed variable that is positive. It still needs its limit."""
    eps = aim._replace(fixed=aim.fixed | x.free).fresh("eps")
    return aim._replace(fixed=(aim.names | eps.free) - x.free).assume(relation(eps, ">", ZERO)), eps


def _stepping(aim: Aim, *points: Expr) -> tuple[Aim, Expr, list[Expr]]:
    """As `_moving`, for an integer that tends to oo, with the points as formulas in it."""
    require(all(point.is_scalar and point.free <= aim.names | STEP.free for point in points), "a point is not plain")
    t = aim.fresh("t")
    inner, eps = _moving(aim, t)
    inner = inner._replace(integers=aim.integers | t.free).towards(relation(t, "->", OO))
    return inner, eps, [substitute(point, {STEP.name: t}) for point in points]


def _bound_variable(aim: Aim, tree: Expr, is_whole: bool) -> tuple[Aim, Expr, Expr]:
    """The aim, a variable that is new to it, and the binder's body in that variable."""
    body, bound = tree.args[:2]
    known = aim.link.free.union(aim.fixed, *(h.free for h in aim.given), aim.limit.free if aim.limit else ())
    x = aim.fresh(bound.name) if bound.name in known or (bound.name in aim.integers) != is_whole else bound
    return (
        aim._replace(integers=aim.integers | x.free if is_whole else aim.integers),
        x,
        substitute(body, {bound.name: x}),
    )


def _replaced(aim: Aim, tree: Expr, value: Expr) -> Aim:
    """The aim with the value in place of the binder. An infinite one stands only for a whole side."""
    require(aim.link.symbols[0] in SIGNS and value.is_scalar, "it needs a comparison and a plain value")
    require(any(tree in outer_subtrees(side) for side in aim.link.sides), f"{tree} is no part of the link")
    is_alone = all(side is tree or tree not in subtrees(side) for side in aim.link.sides)
    require(is_alone or not infinity(value), "an infinite value must be a whole side")
    return aim._replace(link=aim.link.replace_parts({tree: value}))


def _reaches(aim: Aim, f: Expr, sign: int, value: Expr, eps: Expr) -> Aim:
    """The aim that f comes within eps of the value from below (sign 1) or from above, or beyond 1/eps."""
    near = infinity(value) * (ONE / eps) if infinity(value) else value - sign * eps
    return aim.ask(f, ">=" if sign > 0 else "<=", near)


@aim_rule
def converges(aim: Aim, tree: Expr, value: Expr) -> list[Aim]:
    """A `Limit` has the value if, for each eps > 0, its body is in the end within eps of it, or beyond 1/eps."""
    require(tree.op == "Limit", f"{tree} is not a limit")
    rest, anchor, is_whole = _replaced(aim, tree, value), tree.args[2], tree.args[1].name in aim.integers
    require(value.free <= aim.link.free and (infinity(anchor) or not is_whole), "the limit has no such value")
    inner, x, body = _bound_variable(aim, tree, is_whole)
    inner, eps = _moving(inner, x)
    inner, signs = inner.towards(limit_of(tree, x)), (infinity(value),) if infinity(value) else (1, -1)
    return [rest, aim.ask(anchor, "==", anchor), *(_reaches(inner, body, sign, value, eps) for sign in signs)]


@aim_rule
def extreme(aim: Aim, tree: Expr, bound: Expr, reached: Expr, point: Expr) -> list[Aim]:
    """A `Sup` lies between a value that its body reaches and a bound on the body, and likewise an `Inf`.

    The value is reached at the point, or along it if it moves. A new variable stands for the supremum. If only the
    bound is infinite, the link must also hold for an infinite supremum.
    """
    require(tree.op in EXTREMA and bound.is_scalar and reached.is_scalar, f"{tree} is not a supremum or an infimum")
    require(bound.free | reached.free <= aim.link.free, "the bounds speak of other variables")
    sign, (low, high) = 1 if tree.op == "Sup" else -1, tree.args[2:]
    below, above = ("<=", ">=")[::sign]
    require(infinity(bound) != -sign and infinity(reached) in (0, infinity(bound)), "an infinity is on the wrong side")
    anywhere, x, body = _bound_variable(aim, tree, is_whole=False)
    aims = [anywhere.assume(relation(low, "<", x), relation(x, "<", high)).ask(body, below, bound)]
    if STEP.name in point.free:
        there, eps, [point] = _stepping(aim, point)
        aims.append(_reaches(there, substitute(body, {x.name: point}), sign, reached, eps))
    else:
        require(point.is_scalar and point.free <= aim.link.free, "the point speaks of other variables")
        aims.append((there := aim).ask(substitute(body, {x.name: point}), above, reached))
    aims += [there.ask(low, "<", point), there.ask(point, "<", high)]
    if bound is reached:
        return [_replaced(aim, tree, bound), *aims]
    v = aim.fresh("v")
    between = _replaced(aim, tree, v).assume(relation(v, above, reached), relation(v, below, bound))
    return [between, *aims, *([_replaced(aim, tree, bound)] if infinity(bound) else [])]


def _lacking(aim: Aim, part: Expr) -> None:
    """Require that the aim's formula has no value wherever the part has none."""
    require(aim.link.symbols == (LACKS,), "the link is a comparison")
    require(part in outer_subtrees(aim.link.sides[0]) and not has_order(part), f"{part} is no part of the formula")


@aim_rule
def outside(aim: Aim, part: Expr, picks: tuple[int, ...]) -> list[Aim]:
    """A function has no value where a fact fails in each case of its domain, and a `Sup` none if a >= b."""
    _lacking(aim, part)
    if part.op in EXTREMA:
        return [aim.ask(part.args[2], ">=", part.args[3])]
    require(part.op in FUNCTIONS, f"{part} has no domain")
    cases = FUNCTIONS[part.op].domain(*part.args) + FUNCTIONS[part.op].doubtful(*part.args)
    require(
        len(picks) == len(cases) and all(0 <= i < len(c) for i, c in zip(picks, cases, strict=True)), "no such fact"
    )
    facts = [case[pick] for pick, case in zip(picks, cases, strict=True)]
    require(all(fact.signs in SYMBOLS for fact in facts), "a fact has no sign")
    return [aim.ask(fact.expr, SYMBOLS[ANY ^ fact.signs], ZERO) for fact in facts]


def _approaching(aim: Aim, tree: Expr, *points: Expr) -> tuple[Aim, list[Aim], list[Expr]]:
    """An aim in which the points move, the aims that they tend to where a `Limit` is taken, and its body there."""
    inner, threshold, moving = _stepping(aim, *points)
    limit, bound = limit_of(tree, tree.args[1]), tree.args[1].name
    aims = [inner._replace(link=link) for point in moving for link in nearness(limit, point, threshold)]
    aims += [inner.ask(fact.expr, "==", ZERO) for fact in whole(*moving) if bound in aim.integers]
    return inner, aims, [substitute(tree.args[0], {bound: point}) for point in moving]


@aim_rule
def inside(aim: Aim, part: Expr, point: Expr) -> list[Aim]:
    """A `Sup` has no value if its body lacks one at a point of its range, and a `Limit` none if along a path."""
    _lacking(aim, part)
    if part.op == "Limit":
        inner, aims, [body] = _approaching(aim, part, point)
        return [inner.ask(body, LACKS, ZERO), *aims]
    require(part.op in EXTREMA and point.is_scalar and point.free <= aim.link.free, f"{part} has no such point")
    body = substitute(part.args[0], {part.args[1].name: point})
    return [aim.ask(body, LACKS, ZERO), aim.ask(part.args[2], "<", point), aim.ask(point, "<", part.args[3])]


@aim_rule
def oscillates(aim: Aim, part: Expr, first: Expr, second: Expr, low: Expr, high: Expr) -> list[Aim]:
    """A `Limit` has no value if its body stays below one number along a path, and above a larger one along another."""
    _lacking(aim, part)
    require(part.op == "Limit" and low.free | high.free <= aim.link.free, f"{part} is not a limit")
    inner, aims, bodies = _approaching(aim, part, first, second)
    return [aim.ask(low, "<", high), inner.ask(bodies[0], "<=", low), inner.ask(bodies[1], ">=", high), *aims]
