"""Explicit thresholds: a formula in the fixed variables beyond which the scalar prover proves a link."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, count, islice, takewhile

from flint import arb, ctx

from theorycheck.asymptotics.steps import EVIDENT, Prover, Way, first, scalar_claim, step
from theorycheck.asymptotics.values import BITS, seems, value_at
from theorycheck.constants.spelling import tidied
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.numerics.digits import round_up
from theorycheck.search.roots import limits_of
from theorycheck.search.samples import samples_of
from theorycheck.syntax.claim import TENDS, Relation
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, infinity, node, number, product, total, var
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import has_binder, substitute

_FARTHEST_BITS, _FARTHEST_SUM_BITS, _HALVINGS, _WHOLE_BITS = 12_000, 10, 60, 40
_TIE, _MODERATE = 1e-6, number(16)
_MAX_UNKNOWN = 2  # So many thresholds that seem right may stay unproved.


def beyond(aim: Aim, size: Expr) -> list[Relation]:
    """That the moving variable is at least this far out, or within the reciprocal of its limit."""
    assert aim.limit is not None
    (x, anchor), side = aim.limit.sides, TENDS[aim.limit.symbols[0]]
    if infinity(anchor):
        return [relation(x, ">=" if infinity(anchor) > 0 else "<=", size if infinity(anchor) > 0 else -size)]
    reach = _reciprocal(size)
    ends = {-1: -reach if anchor is ZERO else node("add", anchor, node("neg", reach)), 1: anchor + reach}
    return [relation(x, "<=" if sign > 0 else ">=", ends[sign]) for sign in ((side,) if side else (-1, 1))]


def _reciprocal(size: Expr) -> Expr:
    if size.op == "exp":
        return call("exp", -size.args[0])
    return size.args[1] / size.args[0] if size.op == "div" else ONE / size


def _from(aim: Aim, lates: list[Relation], prover: Prover) -> Proof | None:
    if not lates:
        return EVIDENT if aim.is_evident else prover.lemma(aim)
    return step(aim, "beyond", lates[0], then=lambda further: _from(further, lates[1:], prover))


def with_threshold(aim: Aim, prover: Prover) -> Proof | None:
    """A proof of the aim in which each threshold is written out."""
    assert aim.limit is not None
    if aim.limit.sides[0].name not in scalar_claim(aim).variables:
        return prover.lemma(aim)
    return first(_attempts(aim, prover))


def _attempts(aim: Aim, prover: Prover) -> Iterator[Proof | None]:
    assert aim.limit is not None
    parameters = sorted(aim.fixed & aim.link.free)
    if aim.link.symbols != ("==",) and not any(map(has_binder, aim.link.sides)):
        is_tie = _may_hold(aim.ask(aim.link.sides[0], "==", aim.link.sides[1]))
        yield step(aim, "sharper", ("==",), then=partial(with_threshold, prover=prover)) if is_tie else None
    yield from _by_rate(aim, prover)
    is_alone = aim.link.free <= aim.limit.sides[0].free
    unknown = 0
    for size in _least(aim) if is_alone else _shapes(aim, parameters):
        lates = beyond(aim, size) + (beyond(aim, _MODERATE) if size.free and not _is_large(aim, size) else [])
        if prover.clock.is_over or unknown == _MAX_UNKNOWN:
            return
        if is_alone or _is_plausible(aim, lates, size):
            yield _from(aim, lates, prover)
            unknown += prover.verdict(aim.assume(*lates)) == "unknown"


def _is_large(aim: Aim, size: Expr) -> bool:
    return aim.ask(size, ">=", number(2)).is_evident


def _places(aim: Aim, size: arb, point: dict[str, arb], bits: int) -> list[dict[str, arb]]:
    """The point with the moving variable that far out, on each side."""
    assert aim.limit is not None
    (x, anchor), side = aim.limit.sides, TENDS[aim.limit.symbols[0]]
    with ctx.workprec(bits):
        if infinity(anchor):
            return [{**point, x.name: infinity(anchor) * (size.ceil() if x.name in aim.integers else size)}]
        return [
            {**point, x.name: value_at(anchor, point, bits) + sign / size} for sign in ((side,) if side else (1, -1))
        ]


def _least(aim: Aim) -> Iterator[Expr]:
    """For a link in the moving variable alone: just past the last failure that a scan sees, and then further."""
    assert aim.limit is not None

    def fails(size: arb) -> bool:
        bits = BITS + 4 * int(float(size.log()))
        places = _places(aim, size, {}, bits)
        gaps = (aim.link.facts()[0].expr for _ in places)
        has_none = float(size) < 1e3 and any(
            not value_at(g, p, bits).is_finite() for g, p in zip(gaps, places, strict=True)
        )
        return has_none or any(seems(aim.link, place, bits) is False for place in places)

    farthest = _FARTHEST_SUM_BITS if any(map(has_binder, aim.link.sides)) else _FARTHEST_BITS
    exponents = takewhile(lambda e: e <= farthest, (k / 2 if k < 24 else 12 * 1.3 ** (k - 24) for k in count()))
    grid = [(arb(2) ** arb(exponent)).mid() for exponent in exponents]
    last = max((position for position, size in enumerate(grid) if fails(size)), default=-1)
    holding = (all(seems(aim.link, place) for place in _places(aim, size, {}, BITS)) for size in grid[last + 1 :])
    if last >= 0 and not any(holding):
        return
    low, high = grid[max(last, 0)], grid[last + 1]
    for _ in range(_HALVINGS if last >= 0 else 0):
        middle = (low * high).sqrt().mid()
        low, high = (middle, high) if fails(middle) else (low, middle)
    if aim.limit.sides[0].name in aim.integers and high < 2**_WHOLE_BITS:
        yield number(int(float(high.ceil())))
    elif infinity(aim.limit.sides[1]):
        tie = parse_expr(round_up(high * (1 - _TIE), 2))
        yield parse_expr(round_up(high * (1 + _TIE), 2)) if fails(value_at(tie, {})) else tie
    else:
        yield parse_expr(round_up(high * (1 + _TIE * (last >= 0)), 1))
    yield from (parse_expr(round_up(far, 1)) for far in (high * 20, high**2 * 1000))


def _shapes(aim: Aim, parameters: list[str]) -> Iterator[Expr]:
    """Ever faster formulas in how large the parameters are, and in how close to the open ends of their ranges."""
    assert aim.limit is not None
    has_others = not aim.link.free <= aim.fixed | aim.limit.free
    yield from map(number, (2, 1000, 10**9) if has_others else (1, 2, 16, 1000))
    large = [var(name) if aim.ask(var(name), ">=", ZERO).is_evident else call("abs", var(name)) for name in parameters]
    ends = ((name, root) for name in parameters for root in limits_of(aim.context, name))
    close = [1 / (r.side * (var(name) - r.value)) for name, r in ends if r.is_strict and r.value.free <= aim.fixed]
    sums = [total([ONE, *terms]) for terms in (*([term] for term in (*large, *close)), large, large + close) if terms]
    products = [product(pair) for pair in combinations((*large, *close), 2) if len({term.free for term in pair}) == 2]
    sizes = list(dict.fromkeys([*products, *sums]))
    for scale, power in ((2, 1), (10, 1), (2, 2), (10, 2), (10, 4)):
        yield from ((scale * size) ** power for size in sizes)
    for scale, power in ((2, 1), (2, 2), (100, 1), (10, 2), (10, 4)) if not has_others else ():
        yield from (call("exp", (scale * size) ** power) for size in sizes)


def _is_plausible(aim: Aim, lates: list[Relation], size: Expr) -> bool:
    """Whether no sample of the fixed variables fails at the threshold or a little beyond it."""
    assert aim.limit is not None
    names = (aim.link.free | size.free | aim.limit.sides[1].free) - aim.limit.sides[0].free
    if not names <= aim.fixed or any(map(has_binder, aim.link.sides)):
        return True
    samples = samples_of(next(aim.germs(lates[0].facts()[0]))[0])
    for point in (samples.point(index, names) for index in range(samples.count)):
        start = value_at(size if _is_large(aim, size) or not size.free else call("max", size, _MODERATE), point)
        for place in (
            p for far in (start, 3 * start, start**2) if far.is_finite() for p in _places(aim, far.mid(), point, BITS)
        ):
            if seems(aim.link, place) is False:
                return False
    return True


def tolerance(aim: Aim) -> Expr | None:
    """The variable on the right side that the kernel brought in for a tolerance: nothing but `eps > 0` bounds it."""
    left, right = aim.link.sides
    for name in sorted(aim.fixed & right.free - left.free, reverse=True):
        if name.startswith("eps") and [h for h in aim.given if name in h.free] == [relation(var(name), ">", ZERO)]:
            return var(name)
    return None


def _rates(limit: Relation, eps: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Ever slower formulas that tend to 0, each with the threshold from which it is at most eps."""
    (x, anchor), side = limit.sides, TENDS[limit.symbols[0]]
    distance = side * (x - anchor) if side else call("abs", x - anchor)
    nearness = ONE / (infinity(anchor) * x) if infinity(anchor) else distance
    logarithm = call("log", _reciprocal(nearness))
    yield from ((nearness ** (ONE / power), 1 / eps**power) for power in (1, 2, 4, 20))
    yield 1 / logarithm, call("exp", 1 / eps)
    yield 1 / call("sqrt", logarithm), call("exp", 1 / eps**2)
    yield 1 / call("log", logarithm), call("exp", call("exp", 1 / eps))


def _by_rate(aim: Aim, prover: Prover) -> Iterator[Proof | None]:
    """For a tolerance: the link without it; or with a simple rate in its place, and then that the rate is below it."""
    (left, right), (symbol,), eps = aim.link.sides, aim.link.symbols, tolerance(aim)
    if eps is None or aim.limit is None or symbol[0] not in "<>":
        return
    exact = tidied(substitute(right, {eps.name: ZERO}), aim.context)
    options = [(exact, ONE), *((substitute(right, {eps.name: rate}), size) for rate, size in _rates(aim.limit, eps))]
    likely = (option for option in options if _may_hold(aim.ask(left, symbol, option[0])))
    for middle, size in islice(likely, len(options) if any(map(has_binder, aim.link.sides)) else _MAX_UNKNOWN):
        ways: list[Way] = [partial(with_threshold, prover=prover), partial(_after, size=size, prover=prover)]
        yield step(aim, "through", middle, then=ways)


def _may_hold(aim: Aim) -> bool:
    try:
        return any(map(has_binder, aim.link.sides)) or aim.settles(aim.link.facts()[0])
    except Rejected:
        return False


def _after(aim: Aim, size: Expr, prover: Prover) -> Proof | None:
    """A proof beyond the threshold, and beyond a number too if the rest of the link needs that."""
    return first(_from(aim, [*beyond(aim, size), *more], prover) for more in ([], beyond(aim, _MODERATE)))
