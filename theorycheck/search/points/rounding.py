"""From coordinates to an exact point that is easy to quote."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from flint import ctx, fmpq

from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import Real, ball, is_known
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import Chart, Coordinates, changed, exactly
from theorycheck.search.points.estimates import FINE, ROUGH, Estimates
from theorycheck.search.points.numbers import decade, rational, simplest, written
from theorycheck.search.points.objective import Objective
from theorycheck.syntax.expr import PI, Expr, call
from theorycheck.syntax.traversal import substitute, subtrees

ExactPoint = dict[str, Expr]
_FINE_PRECISION = 8 * PRECISION
_SYMBOLIC = 36  # The cost of a formula such as sqrt(2): a decimal with a dozen digits is preferred.
_PASSES = _SIMPLE_POINTS = 4
_PATIENCE = 60_000  # The price that may be paid for a simpler point.
_SIMPLE_VALUES = 8
_MILDER_STEPS = 8  # An exponent is tried at each such part of itself.
_ROUNDING_BITS = (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 26, 34, 44, 56, 72, 96, 120)
_SHOWN_DIGITS = 6
_SNAPPED_DIGITS = (1, 2, 4, 7)
_ROOT_OR_PI = 4  # What a square root or a factor pi adds to the cost of a number.


def _spelt(tree: Expr, point: ExactPoint) -> tuple[float, Expr]:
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
        if abs(power) > 1:
            for milder in {power * (k + 1) // _MILDER_STEPS for k in range(_MILDER_STEPS)} | {power + 1, power - 1}:
                yield _around(origin + sign * fmpq(10) ** milder, fmpq(10) ** milder / 4)
        for bits in _ROUNDING_BITS:
            yield (near := _around(centre, abs(offset) / 2**bits))
            if near == centre:
                break
    if isinstance(x, fmpq):
        yield x


def _choices(
    objective: Objective, coordinates: Coordinates, point: ExactPoint, values: Estimates
) -> list[tuple[float, Expr]]:
    """Exact values for the first variable that has none yet, from the cheapest."""
    axis, anchor = objective.chart.axes[len(point)], coordinates[len(point)].anchor
    x = values.point[axis.name]
    formulas = [*(end.expr for end in axis.ends(values).values()), *([anchor] if anchor else [])]
    origins = [rational(values[tree]) for tree in formulas if is_known(values[tree])]
    nearest = min([fmpq(), *origins], key=lambda origin: abs(rational(x) - origin) or abs(origin) + 1)
    numbers = {q for q in _roundings(x, list({fmpq(), nearest})) if q.q == 1 or not axis.is_whole}
    found = [written(q) for q in sorted(numbers)]
    if not axis.is_whole:
        found += [_spelt(tree, point) for tree in formulas if ball(values[tree]).overlaps(ball(x))]
    found += [_spelt(tree, point) for tree in objective.chart.simple_values(axis, values, _SIMPLE_VALUES)]
    return sorted(dict.fromkeys(found), key=lambda choice: choice[0])


def _with_value(chart: Chart, start: Coordinates, i: int, value: Expr, values: Estimates) -> Iterator[Coordinates]:
    """The point with one variable at a value. The later ones keep their coordinates, or else their values."""
    moved = changed(start, i, exactly(value))
    yield moved
    later = zip(start[i + 1 :], chart.axes[i + 1 :], strict=True)
    if any(coordinate.anchor or axis.bounds for coordinate, axis in later):
        held = values.point | {chart.axes[i].name: values[value]}
        yield (*moved[: i + 1], *chart.coordinates(held)[i + 1 :])


def _round(
    objective: Objective, coordinates: Coordinates, accept: Callable[[Coordinates], bool]
) -> tuple[float, ExactPoint] | None:
    """Fix the variables in turn, each at the cheapest value that is accepted."""
    chart, point, total = objective.chart, ExactPoint(), 0.0
    for i, axis in enumerate(chart.axes):
        with ctx.workprec(_FINE_PRECISION):
            values = chart.locate(coordinates, FINE)
            if values is None:
                return None
            choices = _choices(objective, coordinates, point, values)
        for cost, value in choices:
            if (moved := next(filter(accept, _with_value(chart, coordinates, i, value, values)), None)) is not None:
                coordinates, point[axis.name], total = moved, value, total + cost
                break
        else:
            return None
    return total, point


def shrink(
    objective: Objective, coordinates: Coordinates, accept: Callable[[Coordinates], bool]
) -> Iterator[ExactPoint]:
    """Exact points that are accepted as the given one is, from the easiest to quote."""
    chart, limit = objective.chart, objective.spent + _PATIENCE
    found: list[tuple[float, ExactPoint]] = []
    tries = min(_PATIENCE // (4 * objective.price), 12 * len(coordinates) ** 2)
    candidates = (exact(objective, simple) for simple in islice(chart.simple_points(), tries) if accept(simple))
    symbolic = []
    for point in islice(candidates, _SIMPLE_POINTS):
        if is_rational(point):
            yield point
        else:
            symbolic.append(point)
    for _ in range(_PASSES):
        rounded = _round(objective, coordinates, accept)
        if rounded is None or (found and rounded[0] >= found[-1][0]):
            break
        found.append(rounded)
        values = chart.locate(tuple(map(exactly, rounded[1].values())), FINE)
        if values is None or objective.spent > limit:
            break
        coordinates = chart.coordinates(values.point)
    yield from sorted([*symbolic[:1], *(point for _, point in reversed(found))], key=lambda p: not is_rational(p))


def is_rational(point: ExactPoint) -> bool:
    """Whether the coordinates are written with digits and arithmetic alone."""
    return all(part.op in ("num", "neg", "add", "div") for value in point.values() for part in subtrees(value))


def exact(objective: Objective, coordinates: Coordinates) -> ExactPoint:
    """The point whose coordinates are all exactly at their anchors."""
    point: ExactPoint = {}
    for axis, coordinate in zip(objective.chart.axes, coordinates, strict=True):
        assert coordinate.anchor is not None
        point[axis.name] = _spelt(coordinate.anchor, point)[1]
    return point


def roughly(objective: Objective, coordinates: Coordinates) -> ExactPoint:
    """The point to about six digits, to be shown. It may miss the hypotheses."""
    values = objective.chart.locate(coordinates, ROUGH)
    centre = {} if values is None else {name: rational(x) for name, x in values.point.items()}
    return {name: written(_around(x, abs(x) / 10**_SHOWN_DIGITS))[1] for name, x in centre.items()}


def snapped(objective: Objective, coordinates: Coordinates) -> Iterator[Coordinates]:
    """Points nearby whose coordinates are simple numbers, roots of them or multiples of pi."""
    values = objective.chart.locate(coordinates, ROUGH)
    if values is None:
        return
    for digits in _SNAPPED_DIGITS:
        yield tuple(exactly(_recognised(values.point[axis.name], digits)) for axis in objective.chart.axes)


def _recognised(x: Real, digits: int) -> Expr:
    def near(y: Real) -> tuple[float, Expr]:
        return written(_around(rational(y), (1 + abs(rational(y))) / 10**digits))

    (plain, number), (root, square), (turns, share) = near(x), near(x * x), near(x / Estimates({})[PI])
    guesses = [
        (plain, number),
        (root + _ROOT_OR_PI, call("sqrt", square) * (1 if x > 0 else -1)),
        (turns + _ROOT_OR_PI, share * PI),
    ]
    return min(guesses, key=lambda guess: guess[0])[1]
