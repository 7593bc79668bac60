"""Paths that may meet a claim's hypotheses whatever its constants are, the simplest first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce

from theorycheck.constants.spelling import tidied
from theorycheck.kernel.context import Context
from theorycheck.kernel.eventual.openings import Opening, Path
from theorycheck.kernel.numerics.functions import whole
from theorycheck.kernel.projection import eliminate
from theorycheck.search.roots import Root, limits_of, roots
from theorycheck.syntax.claim import POSITIVE, TENDS, Fact, Relation
from theorycheck.syntax.expr import ONE, OO, PI, ZERO, Expr, call, infinity, number, var
from theorycheck.syntax.traversal import substitute, subtrees

Option = tuple[int, Expr]  # A cost and a value.
_MAX_COST = 12


def ways_to(limit: Relation, t: Expr, trees: Sequence[Expr], is_whole: bool) -> list[Expr]:
    """Points that tend to the limit. They also keep to one phase of each wave, floor or sign in the formulas."""
    (x, anchor), side = limit.sides, TENDS[limit.symbols[0]]
    parts = [part for tree in trees for part in subtrees(tree) if x.name in part.free]
    far = [t]
    if any(part.op in ("floor", "ceil") or (part.op == "pow" and part.args[0].rational == -1) for part in parts):
        far += [2 * t, 2 * t + 1, t**2, t**2 - 1, *([] if is_whole else [t + ONE / 2])]
    points = [
        sign * size if infinity(anchor) else anchor + sign / size for size in far for sign in _signs(anchor, side)
    ]
    for angle in dict.fromkeys(part.args[0] for part in parts if part.op in ("sin", "cos")):
        phases = [sign * 2 * PI * t + PI * quarter / 2 for sign in (1, -1) for quarter in range(4)]
        context = Context.of((Fact(t, POSITIVE), *([Fact(x, POSITIVE)] if infinity(anchor) > 0 else [])))
        points += [root.value for phase in phases for root in roots(context, angle - phase, x.name)]
    return list(dict.fromkeys(points))


def _signs(anchor: Expr, side: int) -> tuple[int, ...]:
    return (infinity(anchor) or side,) if infinity(anchor) or side else (1, -1)


class Paths:
    """Each variable in turn takes a value between the bounds that the earlier ones leave it."""

    def __init__(self, opening: Opening) -> None:
        self.opening, template, claim = opening, opening.template, opening.claim
        self.moving = claim.limit.sides[0].name if claim.limit else ""
        self.sized = {size.sides[0].name for size in template.sizes}
        defined = [h.sides[0].name for h in template.plain if h.symbols == ("==",)]

        def rank(name: str) -> tuple[bool, bool, int, bool]:
            position = defined.index(name) if name in defined else -1
            return name not in opening.fixed, name != self.moving, position, name in self.sized

        self.order = sorted(claim.variables, key=rank)
        facts = [fact for hypothesis in (*template.plain, *template.sizes) for fact in hypothesis.facts()]
        context = Context.of((*facts, *(Fact(var(name), POSITIVE) for name in template.constants)), claim.integers)
        self.context = Context.of(
            tuple(Fact(var(name), POSITIVE) for name in (*template.constants, template.clock.name))
        )
        self.bounds: dict[str, list[Root]] = {}
        for position, name in reversed(list(enumerate(self.order))):
            known = {*self.order[:position], *([] if name in opening.fixed else template.constants)}
            self.bounds[name] = [root for root in limits_of(context, name) if root.value.free <= known]
            context = eliminate(context, name)

    def __iter__(self) -> Iterator[Path]:
        return self.around({})

    def around(self, pinned: Mapping[str, Expr]) -> Iterator[Path]:
        """The paths that give these variables these values, by their total cost."""
        for cost in range(_MAX_COST):
            yield from self._extended({}, cost, pinned)

    def _extended(self, path: dict[str, Expr], budget: int, pinned: Mapping[str, Expr]) -> Iterator[Path]:
        if len(path) == len(self.order):
            if budget == 0:
                yield {name: tidied(value, self.context) for name, value in path.items()}
            return
        name, seen = self.order[len(path)], set()
        for cost, value in [(0, pinned[name])] if name in pinned else self._options(name, path):
            if cost <= budget and value not in seen:
                seen.add(value)
                yield from self._extended({**path, name: value}, budget - cost, pinned)

    def _options(self, name: str, path: Path) -> list[Option]:
        claim, t = self.opening.claim, self.opening.template.clock
        if claim.limit is not None and name == self.moving:
            points = ways_to(claim.limit, t, claim.statement.sides, name in claim.integers)
            parts = (part for side in claim.trees for part in subtrees(side))
            if claim.uniform & claim.integers and claim.limit.sides[1] is OO and call("sqrt", var(name)) in parts:
                points.insert(0, t**2)  # Its root needs no rounding.
            return [(min(position, 1), substitute(point, path)) for position, point in enumerate(points)]
        sides = [[root for root in self.bounds[name] if root.side == side] for side in (1, -1)]
        low, high = (_tightest(found, op, path) for found, op in zip(sides, ("max", "min"), strict=True))
        if {root.value for root in sides[0]} & {root.value for root in sides[1]}:
            return [(0, substitute(next(r.value for r in sides[0] if r.value in {s.value for s in sides[1]}), path))]
        closed = [
            (end, side)
            for end, side, found in ((low, 1, sides[0]), (high, -1, sides[1]))
            if end is not None and not any(root.is_strict for root in found)
        ]
        options = [(position, end) for position, (end, _) in enumerate(closed)]
        options += _between(low, high, None if name in self.opening.fixed else t, len(options) > 0)
        if name in claim.integers:
            rounding = "floor" if low is None else "ceil"
            options = [(cost, _whole(value, "floor" if value is high else rounding, t)) for cost, value in options]
        return sorted(options, key=lambda option: option[0])


def _tightest(bounds: list[Root], op: str, path: Path) -> Expr | None:
    values = [substitute(root.value, path) for root in bounds]
    if not values:
        return None
    tightest = reduce(lambda a, b: call(op, a, b), values)
    names = sorted(tightest.free)
    return Context.of(tuple(Fact(var(name), POSITIVE) for name in names)).normal(tightest).expr


def _between(low: Expr | None, high: Expr | None, t: Expr | None, has_end: bool) -> Iterator[Option]:
    """Values inside a range: a few that stay, and, given t, some that tend to each end at several speeds."""
    sizes: list[Option] = [(2, number(3)), (3, number(10)), (4, number(1000))]
    if t is not None:
        sizes += [(1, t), (2, t**2), (2, call("log", t)), (3, call("sqrt", t)), (3, t**4), (3, call("exp", t))]
    start = int(has_end)
    if low is not None and high is not None:
        yield start, (low + high) / 2
        for cost, size in sizes:
            yield from ((cost, low + (high - low) / size), (cost, high - (high - low) / size))
            if high.free or low.free:
                yield from ((cost + 1, low + size), (cost + 1, low * size))
        if high.free:
            yield 2, low + call("sqrt", high - low)
        return
    for end, side in [(ZERO, 1), (ZERO, -1)] if low is high else [(low, 1)] if high is None else [(high, -1)]:
        assert end is not None
        yield start + (side < 0 and low is high), end + side
        for cost, size in sizes:
            yield from ((cost, end + side * size), (cost, end + side / size))
            if end.free:
                yield cost + 1, end * size
    if low is high:
        yield 1, ZERO


def _whole(value: Expr, rounding: str, t: Expr) -> Expr:
    context = Context.of((), t.free)
    return (
        value
        if context.meets([whole(value)])
        else call(rounding, value)
        if value.free
        else context.normal(call(rounding, value)).expr
    )
