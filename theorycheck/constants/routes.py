"""Where an extreme is attained or approached, and exact points on the way there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from flint import ctx, fmpq, fmpz

from theorycheck.constants.question import Question
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.digits import round_down
from theorycheck.kernel.numerics.points import estimate
from theorycheck.kernel.numerics.reals import ball
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import Verdict, refute
from theorycheck.search.result import Result
from theorycheck.search.witnesses import Refuter
from theorycheck.syntax.expr import ONE, ZERO, Expr, literal, node, number
from theorycheck.syntax.parser import parse_expr
from theorycheck.syntax.traversal import substitute

AT, TOWARDS, AWAY = "at", "towards", "away"
_LONGEST_POWER = 4000
_SHORT = 22
_SHOWN_DIGITS, _HINT_DIGITS, _MOST_DIGITS = 6, 20, 60
_SHORT_BITS, _SHORT_DENOMINATOR = 12, 100
_DWARFED = 10  # An anchor below this is dropped beside an offset that tends to infinity.
_TOWERING_DECADES = (1e3, 1e5, 1e7, 1e10, 1e14)  # For limits as slow as a logarithm.


class Placement(NamedTuple):
    """A variable is `anchor + offset*unit`. The offset is a number, and the others may mention earlier variables.

    The offset stays as it is (AT), or stands for one that tends to 0 (TOWARDS) or to infinity (AWAY).
    """

    name: str
    anchor: Expr
    offset: Expr
    kind: str
    unit: Expr = ONE


Route = tuple[Placement, ...]


def standing_at(point: Mapping[str, Expr]) -> Route:
    """The route that stays at one point."""
    return tuple(Placement(name, value, ZERO, AT) for name, value in point.items())


def moving(route: Sequence[Placement]) -> set[str]:
    """The variables that tend to a limit, or depend on one that does."""
    names: set[str] = set()
    for placement in route:
        if placement.kind != AT or (placement.anchor.free | placement.unit.free) & names:
            names.add(placement.name)
    return names


def describe(route: Route, named: Mapping[str, Expr]) -> str:
    """`at x = 2`, or `as x -> 0 from above, with n = 1`. Variables that stand for formulas are shown as those."""
    exact: dict[str, Expr] = {}
    limits, places = [], []
    for name, anchor, offset, kind, unit in route:
        is_below = (offset.rational or 0) < 0
        value = tidy(substitute(anchor + offset * unit if kind == AT else anchor, exact))
        text, subject = str(substitute(value, named)), named.get(name, name)
        if kind == AWAY:
            limits.append(f"{subject} -> {'-' * is_below}oo")
        elif kind == TOWARDS:
            limits.append(
                f"{subject} -> {text if len(text) <= _SHORT else 'its bound'} from {'below' if is_below else 'above'}"
            )
        else:
            exact[name] = value
            text = text if value.free or len(text) <= _SHORT else f"{round_down(estimate(value, {}), _SHOWN_DIGITS)}..."
            places += [f"{name} = {text}"] if name not in named and len(text) <= _SHORT else []
    if not limits:
        return f"at {', '.join(places)}" if places else ""
    return f"as {', '.join(limits)}" + (f", with {', '.join(places)}" if places else "")


def tidy(tree: Expr) -> Expr:
    """The shorter of a formula and its normal form."""
    with ctx.workprec(PRECISION):
        return min(Context.of().normal(tree).expr, tree, key=lambda form: form.size)


def refutation(question: Question, value: Expr, route: Route, digits: int) -> Result | None:
    """The claim at this value, refuted at the simplest point that the route offers, if at any."""
    claim = question.at(value)
    for point in _points(route, digits):
        if (verdict := refute(claim, point)) and verdict.name == "refuted":
            return Result(claim, _shorter(verdict), 0.0)
    return None


def _shorter(verdict: Verdict) -> Verdict:
    """A route that ends where two sides cross needs many digits, though a plain point beyond it may fail as well."""
    if all(len(str(value)) <= 2 * _SHORT for value in (verdict.witness or {}).values()):
        return verdict
    with ctx.workprec(PRECISION):
        plain = Refuter(verdict.claim, lambda: True).search(0)
    return min(verdict, plain, key=lambda v: len(str(v.witness))) if plain and plain.name == "refuted" else verdict


def _points(route: Route, digits: int) -> Iterator[Mapping[str, Expr]]:
    """Points further and further along the route, each first with few digits."""
    sizes = [abs(decades(placement.offset)) for placement in route if placement.kind != AT]
    longest, seen = max([1.0, *sizes]), set()
    reaches = {1, 3, digits // 2 + 1, digits + 1, digits + 4, 2 * digits + 4, 4 * digits + 8, longest}
    for reach in (*sorted(reaches), *_TOWERING_DECADES) if sizes else (longest,):
        for figures in (1, 3, digits // 2 + 3, digits + 4, _MOST_DIGITS):
            offsets = tuple(_offset(placement, reach / longest, figures) for placement in route)
            if offsets not in seen:
                seen.add(offsets)
                yield _point(route, offsets)


def stretched(route: Route) -> Mapping[str, Expr]:
    """The point whose offsets are the cubes of the route's own, where they tend to a limit."""
    return _point(route, [_offset(placement, 3, _HINT_DIGITS) for placement in route])


def _point(route: Route, offsets: Sequence[Expr]) -> dict[str, Expr]:
    point: dict[str, Expr] = {}
    for placement, offset in zip(route, offsets, strict=True):
        size = placement.anchor.rational
        is_dwarfed = (
            placement.kind == AWAY and size is not None and abs(size) < _DWARFED and offset.rational is not None
        )
        anchor = ZERO if is_dwarfed else placement.anchor
        point[placement.name] = _decimal_if_shorter(tidy(substitute(anchor + offset * placement.unit, point)))
    return point


def _offset(placement: Placement, scale: float, figures: int) -> Expr:
    size = placement.offset.rational
    if not size:
        return ZERO
    if placement.kind == AT or scale == 1:
        return shortened(placement.offset, figures)
    reach = decades(placement.offset) * scale
    power = max(1, round(abs(reach))) * (-1 if placement.kind == TOWARDS else 1)
    magnitude = number(fmpq(10) ** power) if abs(power) <= _LONGEST_POWER else number(10) ** number(power)
    return magnitude if size > 0 else -magnitude


def decades(offset: Expr) -> float:
    """The decimal logarithm of the offset's size."""
    return float(abs(ball(offset.rational or fmpq(1))).log_base(10))


def shortened(offset: Expr, figures: int) -> Expr:
    """The offset to about that many significant digits. An integer stays one."""
    size = offset.rational or fmpq()
    if size.height_bits() < _SHORT_BITS or not size:
        return number(size)
    return parse_expr(round_down(size + abs(size) / (2 * fmpz(10) ** (figures + 1)), figures))


def _decimal_if_shorter(value: Expr) -> Expr:
    size = value.rational
    if size is None or size.q < _SHORT_DENOMINATOR or fmpz(10) ** size.q.bit_length() % size.q:
        return value
    return literal(size) if size > 0 else node("neg", literal(-size))
