"""Branch and bound: finds the plans that `kernel.numerics.cover` checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from flint import arb, ctx, fmpq

from theorycheck.kernel.numerics.cover import MAX_BITS, Cell, Parts, check_cover, whole_cell
from theorycheck.kernel.numerics.evaluators import Box, Enclosures, Values
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.points import has_quadrature
from theorycheck.kernel.numerics.reals import NAN, Undefined, ball, signs_of
from theorycheck.search.atom_kinds import CORNERS
from theorycheck.syntax.claim import NULL, Fact
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.traversal import subtrees

_MOST_KINKS = 4
_SPARE_DEPTH = 30


def find_cover(
    fact: Fact,
    hypotheses: Sequence[Fact],
    box: Box,
    integers: frozenset[str],
    budget: int,
    keep_going: Callable[[], bool],
) -> str | None:
    """A plan of at most `budget` steps that `check_cover` accepts, or None.

    It gives up at a point where the fact is false, and where cells get finer than the numbers in the fact could
    explain, since the two sides then probably touch.
    """
    trees = list(subtrees(fact.expr))
    longest = max((tree.rational.height_bits() for tree in trees if tree.rational is not None), default=0)
    splits_kinks = sum(tree.op in CORNERS for tree in trees) <= _MOST_KINKS
    plan: list[str] = []
    pending: list[tuple[Cell, Mapping[Expr, int]]] = [(whole_cell(fact, hypotheses, box, integers), {})]
    while pending:
        if len(plan) >= budget or not keep_going():
            return None
        cell, depths = pending.pop()
        for step in _steps(cell, depths, splits_kinks):
            if (parts := cell.take(step)) is not None:
                break
        else:
            return None
        if step[0] == "s":
            x = list(cell.sides)[int(step[1:].partition(":")[0])]
            depths = {**depths, x: depths.get(x, 0) + 1}
            if depths[x] > _SPARE_DEPTH + longest:
                return None
        plan.append(step)
        pending += ((part, depths) for part in reversed(parts))
    text = " ".join(plan)
    return text if check_cover(fact, hypotheses, box, integers, text) else None


def _steps(cell: Cell, depths: Mapping[Expr, int], splits_kinks: bool) -> Iterator[str]:
    """The steps worth trying, cheapest first."""
    yield "h"
    yield "e"
    if splits_kinks:
        yield "k"
    centre = {x.name: _inner_point(side, x.name in cell.integers) for x, side in cell.sides.items()}
    with ctx.workprec(cell.bits):
        is_allowed = all(not signs_of(_value(h.expr, centre)) & ~h.signs for h in cell.hypotheses)
        height = _value(cell.fact.expr, centre)
    is_promising = bool(signs_of(height) & cell.fact.signs)
    if is_allowed and not is_promising:
        return
    if height.is_finite() and height.rel_accuracy_bits() < 12 and _precision_helps(cell, centre):
        yield "p"
    index = {x: i for i, x in enumerate(cell.sides)}
    if is_promising:
        moving = cell.moving
        if len(moving) == 1:
            yield "t"
        yield from (f"m{index[x]}" for x in moving if _face_is_safe(cell, x, cell.take(f"m{index[x]}"), centre))
        if len(moving) > 1:
            yield from "tq"
        for x in moving:
            yield from (f"{end}{index[x]}" for end in _hard_ends(cell, x, centre, depths.get(x, 0)))
    with ctx.workprec(cell.bits):
        y = _variable_to_split(cell, depths, is_promising)
        place = None if y is None else _split_point(cell.sides[y], y.name in cell.integers)
    if y is not None and place is not None:
        yield f"s{index[y]}:{place}"


def _value(expr: Expr, point: Mapping[str, fmpq]) -> arb:
    try:
        return ball(Values(point)[expr])
    except Undefined:
        return NAN


def _split_point(side: Interval, is_integer: bool) -> fmpq | None:
    middle = side.middle()
    return fmpq(middle.floor()) if is_integer and middle is not None else middle


def _inner_point(side: Interval, is_integer: bool) -> fmpq:
    points = (side.only, side.only is None and _split_point(side, is_integer), *side.rational_ends())
    return next((point for point in points if isinstance(point, fmpq)), fmpq(0))


def _precision_helps(cell: Cell, centre: Mapping[str, fmpq]) -> bool:
    """Whether the value at the centre is lost to rounding, rather than 0."""
    slow = has_quadrature(cell.fact.expr)
    for bits in (2 * cell.bits, 2 * cell.bits if slow else MAX_BITS):
        with ctx.workprec(bits):
            if _value(cell.fact.expr, centre).rel_accuracy_bits() >= 12:
                return True
    return False


def _is_constrained(cell: Cell, x: Expr) -> bool:
    """Whether a hypothesis on x may fail somewhere on the cell."""
    values = Enclosures(cell.sides)
    with ctx.workprec(cell.bits):
        return any(x.name in h.expr.free and values[h.expr].signs & ~h.signs for h in cell.hypotheses)


def _face_is_safe(cell: Cell, x: Expr, faces: Parts, centre: Mapping[str, fmpq]) -> bool:
    """Whether the fact should hold on the face too. There is no going back, and the face forgets the hypotheses."""
    if not faces:
        return False
    (face,) = faces
    if _is_constrained(cell, x):
        return any(face.take(step) is not None for step in "etq")
    with ctx.workprec(cell.bits):
        height = _value(face.fact.expr, {**centre, x.name: _inner_point(face.sides[x], False)})
    return not signs_of(height) & ~face.fact.signs


def _hard_ends(cell: Cell, x: Expr, centre: Mapping[str, fmpq], depth: int) -> Iterator[str]:
    """The ends of a side that no amount of splitting would close: infinite ones, zeros and singular points."""
    side = cell.sides[x]
    for mark, end in (("<", side.lo), (">", side.hi)):
        if end is None:
            yield mark
        elif isinstance(end, fmpq) and end.height_bits() < 16 and depth % 2 == 0:
            with ctx.workprec(cell.bits):
                is_hard = signs_of(_value(cell.fact.expr, {**centre, x.name: end})) & NULL
            if is_hard:
                yield mark


def _variable_to_split(cell: Cell, depths: Mapping[Expr, int], is_promising: bool) -> Expr | None:
    """The one along which the expression varies most; in turn, where slopes say nothing or hypotheses must help."""
    moving = cell.moving
    if not is_promising or not moving:
        moving = [x for x, side in cell.sides.items() if side.only is None and _is_constrained(cell, x)] or moving
    elif len(moving) > 1:
        spreads = {}
        for x in moving:
            slope, side = cell.slope(x), cell.sides[x]
            spreads[x] = None if slope is None else (abs(slope) * (side - side)).rational_ends()[1]
        finite = {x: spread for x, spread in spreads.items() if spread is not None}
        counts = [depths.get(x, 0) for x in moving]
        if len(finite) == len(moving) and max(counts) - min(counts) < 12:
            return max(finite, key=finite.__getitem__)
    return min(moving, key=lambda x: depths.get(x, 0), default=None)
