"""From coordinates to an exact point that is easy to quote."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from flint import ctx, fmpq

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import Real, ball, is_known
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import Places, at, ends
from theorycheck.search.points.numbers import decade, rational, simplest, written
from theorycheck.search.points.readings import ROUGH, Quick
from theorycheck.search.points.terrain import Terrain
from theorycheck.syntax.expr import PI, Expr, call
from theorycheck.syntax.traversal import substitute, subtrees

Point = dict[str, Expr]
_FINE = 8 * PRECISION
_SYMBOLIC = 36  # The cost of a formula such as sqrt(2): a decimal with a dozen digits is preferred.
_PASSES = _SIMPLE_POINTS = 4
_PATIENCE = 60_000


def _spelt(tree: Expr, point: Point) -> tuple[float, Expr]:
    """The cost and the spelling of a formula in the earlier variables."""
    tree = substitute(tree, point)
    if tree.rational is None:
        tree = Context.of().normal(tree).expr
    return (_SYMBOLIC + tree.size, tree) if tree.rational is None else written(tree.rational)


def _around(x: fmpq, radius: fmpq) -> fmpq:
    return simplest(x - radius, x + radius) if radius else x


def _roundings(x: Real, origins: list[fmpq]) -> Iterator[fmpq]:
    """Numbers ever nearer to x, and numbers that are less extreme in their distance from an origin."""
    centre = rational(x)
    for origin in origins:
        if not (offset := centre - origin):
            continue
        power, sign = decade(offset), 1 if offset > 0 else -1
        for milder in {power * k // 8 for k in range(1, 9)} | {power + 1, power - 1} if abs(power) > 1 else ():
            yield _around(origin + sign * fmpq(10) ** milder, fmpq(10) ** milder / 4)
        for bits in (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 26, 34, 44, 56, 72, 96, 120):
            yield (near := _around(centre, abs(offset) / 2**bits))
            if near == centre:
                break
    if isinstance(x, fmpq):
        yield x


def _choices(terrain: Terrain, places: Places, point: Point, values: Quick) -> list[tuple[float, Expr]]:
    """Exact values for the first variable that has none yet, from the cheapest."""
    stage, anchor = terrain.chart.stages[len(point)], places[len(point)].anchor
    x = values.point[stage.name]
    formulas = [*(end.expr for end in ends(stage, values).values()), *([anchor] if anchor else [])]
    origins = [rational(values[tree]) for tree in formulas if is_known(values[tree])]
    nearest = min([fmpq(), *origins], key=lambda origin: abs(rational(x) - origin) or abs(origin) + 1)
    numbers = {q for q in _roundings(x, list({fmpq(), nearest})) if q.q == 1 or not stage.is_whole}
    found = [written(q) for q in sorted(numbers)]
    if not stage.is_whole:
        found += [_spelt(tree, point) for tree in formulas if ball(values[tree]).overlaps(ball(x))]
    found += [_spelt(tree, point) for tree in terrain.chart.simple_values(stage, values, 8)]
    return sorted(dict.fromkeys(found), key=lambda choice: choice[0])


def _round(terrain: Terrain, places: Places, accept: Callable[[Places], bool]) -> tuple[float, Point] | None:
    """Fix the variables in turn. The later ones keep their coordinates, or else their values."""
    chart, point, total = terrain.chart, Point(), 0.0
    for i, stage in enumerate(chart.stages):
        with ctx.workprec(_FINE):
            values = chart.locate(places, 56)
            if values is None:
                return None
            choices = _choices(terrain, places, point, values)

        def trials(value: Expr, i: int = i, places: Places = places, values: Quick = values) -> Iterator[Places]:
            yield (*places[:i], at(value), *places[i + 1 :])
            if any(
                place.anchor or stage.bounds
                for place, stage in zip(places[i + 1 :], chart.stages[i + 1 :], strict=True)
            ):
                held = values.point | {chart.stages[i].name: values[value]}
                yield (*places[:i], at(value), *chart.places(held)[i + 1 :])

        for cost, value in choices:
            if (moved := next(filter(accept, trials(value)), None)) is not None:
                places, point[stage.name], total = moved, value, total + cost
                break
        else:
            return None
    return total, point


def shrink(terrain: Terrain, places: Places, accept: Callable[[Places], bool]) -> Iterator[Point]:
    """Exact points that are accepted as the given one is, from the easiest to quote."""
    chart, limit = terrain.chart, terrain.spent + _PATIENCE
    found: list[tuple[float, Point]] = []
    tries = min(_PATIENCE // (4 * terrain.price), 12 * len(places) ** 2)
    candidates = (exact(terrain, simple) for simple in islice(chart.simple_points(), tries) if accept(simple))
    symbolic = []
    for point in islice(candidates, _SIMPLE_POINTS):
        if is_rational(point):
            yield point
        else:
            symbolic.append(point)
    for _ in range(_PASSES):
        rounded = _round(terrain, places, accept)
        if rounded is None or (found and rounded[0] >= found[-1][0]):
            break
        found.append(rounded)
        values = chart.locate(tuple(map(at, rounded[1].values())), 56)
        if values is None or terrain.spent > limit:
            break
        places = chart.places(values.point)
    yield from sorted([*symbolic[:1], *(point for _, point in reversed(found))], key=lambda p: not is_rational(p))


def is_rational(point: Point) -> bool:
    """Whether the coordinates are written with digits and arithmetic alone."""
    return all(part.op in ("num", "neg", "add", "div") for value in point.values() for part in subtrees(value))


def exact(terrain: Terrain, places: Places) -> Point:
    """The point whose coordinates are all exactly at their anchors."""
    point: Point = {}
    for stage, place in zip(terrain.chart.stages, places, strict=True):
        assert place.anchor is not None
        point[stage.name] = _spelt(place.anchor, point)[1]
    return point


def roughly(terrain: Terrain, places: Places) -> Point:
    """The point to about six digits, to be shown. It may miss the hypotheses."""
    values = terrain.chart.locate(places, ROUGH)
    centre = {} if values is None else {name: rational(x) for name, x in values.point.items()}
    return {name: written(_around(x, abs(x) / 10**6))[1] for name, x in centre.items()}


def snapped(terrain: Terrain, places: Places) -> Iterator[Places]:
    """Points nearby whose coordinates are simple numbers, roots of them or multiples of pi."""
    values = terrain.chart.locate(places, ROUGH)
    if values is None:
        return
    for digits in (1, 2, 4, 7):
        yield tuple(at(_recognised(values.point[stage.name], digits)) for stage in terrain.chart.stages)


def _recognised(x: Real, digits: int) -> Expr:
    def near(y: Real) -> tuple[float, Expr]:
        return written(_around(rational(y), (1 + abs(rational(y))) / 10**digits))

    (plain, number), (root, square), (turns, share) = near(x), near(x * x), near(x / Quick({})[PI])
    guesses = [(plain, number), (root + 4, call("sqrt", square) * (1 if x > 0 else -1)), (turns + 4, share * PI)]
    return min(guesses, key=lambda guess: guess[0])[1]
