"""Steps that take a `Limit`, a `Sup` or an `Inf` out of an aim, or show that a formula lacks a value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, permutations, product

from theorycheck.asymptotics.optima import Candidate, approaches, candidates, cases, interior, rough_bounds
from theorycheck.asymptotics.paths import ways_to
from theorycheck.asymptotics.steps import Way, first, step
from theorycheck.asymptotics.values import limit_in, limits_of_sides
from theorycheck.constants.decimals import is_beyond
from theorycheck.constants.spelling import tidied
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.eventual.bindings import STEP, limit_of
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.limits import Undecided
from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.search.roots import roots
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, infinity
from theorycheck.syntax.operators import EXTREMA
from theorycheck.syntax.traversal import outer_subtrees, substitute

Split = Callable[[Aim, Expr], Proof | None]
_MAX_PICKS = 16


def eliminations(aim: Aim, solve: Way, split: Split) -> Iterator[Proof | None]:
    """Attempts at a link that holds one of the three."""
    parts = [part for side in aim.link.sides for part in outer_subtrees(side) if part.op in ("Limit", *EXTREMA)]
    if not parts:
        return
    tree = min(parts, key=lambda part: part.op != "Limit")
    if tree.op == "Limit":
        yield from _limit(aim, tree, solve, split)
    elif len(parts) > 1 or tree not in aim.link.sides:
        yield from _exactly(aim, tree, solve)
    elif aim.link.symbols == ("==",):
        yield from _exactly(aim, tree, solve, in_cases=False)
        yield step(aim, "sharper", ("<=", ">="), then=solve)
    elif aim.link.symbols == ("!=",):
        yield from (step(aim, "sharper", (symbol,), then=solve) for symbol in "<>")
    else:
        yield from _one_sided(aim, tree, solve)


def near(aim: Aim, tree: Expr) -> tuple[Aim, Expr]:
    """An aim in which the variable of a `Limit` moves, and the body in that variable."""
    x = aim.fresh("x")
    integers = aim.integers | x.free if tree.args[1].name in aim.integers else aim.integers
    inner = aim._replace(fixed=aim.names, integers=integers).towards(limit_of(tree, x))
    return inner, substitute(tree.args[0], {tree.args[1].name: x})


def _limit(aim: Aim, tree: Expr, solve: Way, split: Split) -> Iterator[Proof | None]:
    others = [
        side for side in aim.link.sides if side.is_scalar and aim.link.symbols == ("==",) and tree in aim.link.sides
    ]
    try:
        found = limits_of_sides(*near(aim, tree))
    except Undecided as doubt:
        yield split(aim, doubt.formula)
    except Rejected:
        pass
    else:
        if found and found[0] is found[-1]:
            is_stated = others and (others[0] is found[0] or aim.context.equal(others[0], found[0]))
            yield step(aim, "converges", tree, others[0] if is_stated else tidied(found[0], aim.context), then=solve)
        return
    yield from (step(aim, "converges", tree, value, then=solve) for value in others)


def _exactly(aim: Aim, tree: Expr, solve: Way, in_cases: bool = True) -> Iterator[Proof | None]:
    """The value itself is put in, where one formula gives it."""
    for point, value in candidates(aim, tree):
        stated = [side for side in aim.link.sides if side.is_scalar and aim.context.equal(side, value)]
        value = stated[0] if stated else value
        yield step(aim, "extreme", tree, value, value, point, then=solve)
    if in_cases:
        yield from _in_cases(aim, tree, solve)


def _in_cases(aim: Aim, tree: Expr, solve: Way) -> Iterator[Proof | None]:
    if (case := next(cases(aim, tree), None)) is not None:
        yield step(aim, "either", case, then=solve)


def _one_sided(aim: Aim, tree: Expr, solve: Way) -> Iterator[Proof | None]:
    """A `Sup` that is a whole side needs only a bound on its body, or only a point."""
    sign, (symbol,) = 1 if tree.op == "Sup" else -1, aim.link.symbols
    other = aim.link.sides[aim.link.sides[0] is tree]
    needs_bound = (symbol[0] == "<") == ((aim.link.sides[0] is tree) == (sign > 0))
    is_weak = symbol.endswith("=")

    def attempt(bound: Expr, reached: Candidate, middle: Expr) -> Proof | None:
        def rest(inner: Aim) -> Proof | None:
            is_main = (
                inner.link.symbols == (symbol,) and other in inner.link.sides and len(inner.given) == len(aim.given) + 2
            )
            is_main = is_main and inner.given[-1].sides[1] is bound and inner.given[-1].sides[0] in inner.link.sides
            return (
                step(inner, "through", middle, then=lambda last: solve(last._replace(given=aim.given)))
                if is_main
                else solve(inner)
            )

        return step(aim, "extreme", tree, bound, reached.value, reached.point, then=rest)

    found = candidates(aim, tree)
    if needs_bound:
        bounds = [other] if is_weak else rough_bounds(aim, tree, other, found)
        yield from (attempt(bound, interior(tree), bound) for bound in bounds)
        return
    for candidate in [interior(tree)] if infinity(other) == -sign else [*found, *approaches(aim, tree)]:
        yield attempt(sign * OO, candidate, candidate.value)
    yield from _in_cases(aim, tree, solve)


def gaps(aim: Aim, solve: Way) -> Iterator[Proof | None]:
    """Attempts to show that the left side has no value."""
    for part in outer_subtrees(aim.link.sides[0]):
        if part.op in FUNCTIONS and part.is_scalar and aim.context.gap(part) is not None:
            sizes = map(len, FUNCTIONS[part.op].domain(*part.args) + FUNCTIONS[part.op].doubtful(*part.args))
            picks = list(product(*map(range, sizes)))[:_MAX_PICKS]
            yield first(step(aim, "outside", part, pick, then=solve) for pick in picks)
        elif part.op in EXTREMA:
            yield step(aim, "outside", part, (), then=solve)
            yield from (step(aim, "inside", part, point, then=solve) for point in _bad_points(aim, part))
        elif part.op == "Limit":
            yield from _no_limit(aim, part, solve)


def _bad_points(aim: Aim, tree: Expr) -> Iterator[Expr]:
    """The edges of the body's domain, and points between and beyond them."""
    body, x, *ends = tree.args
    parts = (part for part in outer_subtrees(body) if part.op in FUNCTIONS)
    facts = (fact for part in parts for fact in FUNCTIONS[part.op].necessary(*part.args))
    edges = list(dict.fromkeys(root.value for fact in facts for root in roots(aim.context, fact.expr, x.name)))
    yield from edges
    yield from ((a + b) / 2 for a, b in combinations([*edges, *(end for end in ends if not infinity(end))], 2))
    yield from (edge + shift for edge in edges for shift in (1, -1))


def _no_limit(aim: Aim, tree: Expr, solve: Way) -> Iterator[Proof | None]:
    limit, x = limit_of(tree, tree.args[1]), tree.args[1].name
    points = ways_to(limit, STEP, [tree.args[0]], x in aim.integers)
    stepping = aim._replace(fixed=aim.names, integers=aim.integers | STEP.free).towards(relation(STEP, "->", OO))
    ends = {point: limit_in(stepping, substitute(tree.args[0], {x: point})) for point in points}
    yield from (step(aim, "inside", tree, point, then=solve) for point, end in ends.items() if end is None)
    for (lower, a), (upper, b) in permutations(ends.items(), 2):
        if a is not None and b is not None and (levels := _levels(a, b)):
            yield step(aim, "oscillates", tree, lower, upper, *levels, then=solve)


def _levels(a: Expr, b: Expr) -> tuple[Expr, Expr] | None:
    """Two numbers between the limits, if the first limit is the lower."""
    if infinity(a) > 0 or infinity(b) < 0:
        return None
    a = (ZERO if infinity(b) else b) - 3 * ONE if infinity(a) else a
    b = a + 3 if infinity(b) else b
    return ((2 * a + b) / 3, (a + 2 * b) / 3) if not (a.free or b.free) and is_beyond(b, a, 1) else None
