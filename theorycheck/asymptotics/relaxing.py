"""Steps that put a bound in place of what the expansion cannot follow: a uniform variable, a sum or an integral."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from theorycheck.asymptotics.steps import Way, first, step
from theorycheck.asymptotics.thresholds import beyond
from theorycheck.asymptotics.values import limit_in
from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.projection import eliminate
from theorycheck.search.primitives.integrals import antiderivative
from theorycheck.search.primitives.sums import antidifference
from theorycheck.search.roots import limits_of
from theorycheck.syntax.claim import NONNEGATIVE, Fact
from theorycheck.syntax.expr import OO, ZERO, Expr, call, infinity, number, var
from theorycheck.syntax.traversal import outer_subtrees, replace_parts, substitute

_FAR = number(16)


def relaxations(aim: Aim, solve: Way, directly: Way) -> Iterator[Proof | None]:
    """Attempts in which a lemma, proved `directly`, compares one side with what it is at the bound."""
    (left, right), (symbol,) = aim.link.sides, aim.link.symbols
    if symbol in ("==", "!="):
        splits = [("<=", ">=")] if symbol == "==" else [("<",), (">",)]
        yield first(step(aim, "sharper", symbols, then=solve) for symbols in splits if left is not right)
        return
    for part, bounds in _awkward(aim):
        holders = [side for side in (left, right) if part in outer_subtrees(side)]
        if len(holders) == 2:
            yield step(aim, "gathered", then=solve)
            return
        for bound in bounds:
            middle = replace_parts(holders[0], {part: bound})
            yield _through(aim, middle, holders[0] is left, solve, directly)
        if bounds:
            return


def _through(aim: Aim, middle: Expr, is_left: bool, solve: Way, directly: Way) -> Proof | None:
    """The part without the lemma is far quicker to try, so it comes first."""
    (left, right), (symbol,) = aim.link.sides, aim.link.symbols
    rest = solve(aim.ask(middle, symbol, right) if is_left else aim.ask(left, symbol[0] + "=", middle))
    ways: list[Way] = [directly, lambda _: rest]
    return rest and step(aim, "through", middle, then=ways if is_left else ways[::-1])


def _awkward(aim: Aim) -> Iterator[tuple[Expr, list[Expr]]]:
    """Each such part of the link, with formulas that may bound it from one side or the other."""
    assert aim.limit is not None
    settled = aim.fixed | aim.limit.sides[0].free
    for part in (part for side in aim.link.sides for part in outer_subtrees(side)):
        if part.op in ("Sum", "Integral"):
            yield part, list(dict.fromkeys(_accumulated(aim.assume(*beyond(aim, _FAR)), part)))
    loose = sorted(aim.link.free - settled)
    for name in sorted(loose, key=lambda name: -max((len(h.free) for h in aim.given if name in h.free), default=0)):
        context = reduce(eliminate, sorted(aim.context.names - settled - {*loose}), aim.context)
        ends = limits_of(context, name)
        rounded = (
            call("ceil" if end.side > 0 else "floor", end.value) if end.value.free else end.value for end in ends
        )
        yield var(name), list(dict.fromkeys(rounded if name in aim.integers else (end.value for end in ends)))


def _accumulated(aim: Aim, tree: Expr) -> Iterator[Expr]:
    """A closed form; or for a sum the integral with its first or its last term, between which it lies if monotone."""
    i, (low, high) = aim.fresh("i"), tree.args[2:]
    body = substitute(tree.args[0], {tree.args[1].name: i})
    facts = [Fact(side * (i - end), NONNEGATIVE) for end, side in ((low, 1), (high, -1)) if not infinity(end)]
    context = aim.context.assume(*facts)
    if tree.op == "Sum":
        closed = antidifference(context.assume(integers=i.free), body, i, ("loggamma", "digamma"))
        if closed is not None and (
            total := _change(aim, context, closed, i, low, high if infinity(high) else high + 1)
        ):
            yield total
            return
    primitive = antiderivative(context, body, i)
    if primitive is not None and (area := _change(aim, context, primitive, i, low, high)):
        terms = [ZERO if infinity(end) else substitute(body, {i.name: end}) for end in (low, high)]
        yield from (area + term for term in terms) if tree.op == "Sum" else [area]


def _change(aim: Aim, context: Context, primitive: Expr, i: Expr, low: Expr, high: Expr) -> Expr | None:
    """The primitive at the upper end less that at the lower end, each as a limit where it has no value there."""
    values = []
    for end, symbol in ((low, "->+"), (high, "->-")):
        there: Expr | None = substitute(primitive, {i.name: end})
        if infinity(end) or (there and not there.free and not context.is_defined(there)):
            moving = aim._replace(fixed=aim.names).towards(relation(i, "->" if infinity(end) else symbol, end))
            there = limit_in(moving, primitive) or (ZERO if infinity(end) else None)
        if there is None or there in (OO, -OO):
            return None
        values.append(there)
    return aim.context.normal(values[1] - values[0]).expr
