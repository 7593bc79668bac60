"""From which whole value of the grid's first variable a bound beats the trivial one for good.

This is found by a scan and a bisection, so it is a measurement: a narrow relapse far above the onset can be missed.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from flint import fmpq

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.reals import ball
from theorycheck.syntax.operators import BINDERS
from theorycheck.syntax.traversal import subtrees
from theorycheck.tightness.bounds import Bound, WrittenFormula, measured, simulated
from theorycheck.tightness.findings import GridRow, Onset
from theorycheck.tightness.grid import Site
from theorycheck.tightness.rows import improves

LARGEST_ONSET = 10**15
# Floors and parity make a bound jump about, so a cheap one is tried at this many values in a row.
_RUN = 32
_COSTLY_STRIDE = 4  # Beyond its grid, a costly bound is tried at one power of 2 in this many.


def onsets(bound: Bound, series: Sequence[Sequence[Site]], rows: Sequence[Sequence[GridRow]]) -> Iterator[Onset]:
    """An onset for each series, if the bound moves along a variable that counts and needs no simulation."""
    if not (bound.over and bound.trivial) or _needs_simulation(bound, bound.trivial):
        return
    positions = [ball(site.position) for sites in series for site in sites]
    if not all(position.is_integer() and position > 0 for position in positions):
        return
    if _moves(bound, bound.formula) or _moves(bound, bound.trivial):
        for sites, found in zip(series, rows, strict=True):
            flags = {int(ball(site.position).fmpq().p): row.flag for site, row in zip(sites, found, strict=True)}
            yield Onset(sites[0].held, _onset(sites[0], bound.trivial, flags))


def _onset(start: Site, trivial: WrittenFormula, flags: Mapping[int, str]) -> int | None:
    bound = start.evaluator.bound
    is_costly = bound.choice is not None or _is_costly(bound, bound.formula) or _is_costly(bound, trivial)
    run = 1 if is_costly else _RUN

    @cache
    def is_useful(n: int) -> bool | None:
        return False if flags.get(n) == "vacuous" else _usefulness(start, trivial, n)

    def is_settled(n: int) -> bool:
        following = range(n, n + run)
        return all(is_useful(m) is not False for m in following) and any(map(is_useful, following))

    scan = _scanned(flags, _COSTLY_STRIDE if is_costly else 1)
    last_vacuous = next((n for n in reversed(scan) if is_useful(n) is False), 0)
    settled = next((n for n in scan if n > last_vacuous and is_settled(n)), None)
    if settled is None:
        return None
    unsettled = max((n for n in scan if n < settled), default=0)
    between = range(unsettled + 1, settled + 1)
    first = between[bisect_left(between, True, key=is_settled)]
    return next(n for n in range(first, first + run) if is_useful(n))


def _scanned(grid: Collection[int], stride: int) -> list[int]:
    """The values to try first: those of the grid, the powers of 2 up to its end, and one in `stride` beyond it."""
    powers = [2**power for power in range(LARGEST_ONSET.bit_length())]
    return sorted({*grid, *(n for n in powers if n <= max(grid)), *powers[::stride], LARGEST_ONSET})


def _usefulness(start: Site, trivial: WrittenFormula, n: int) -> bool | None:
    """Whether the bound beats the trivial one at n. None if it says nothing there, or the errors hide the answer."""
    bound = start.evaluator.bound
    try:
        site = start.moved_to(fmpq(n))
        if site is None:
            return None
        limit, value = site.read(trivial), site.read(bound.formula)
    except InputError:  # Off the grid the bound may have no value, as at k = 0.
        return None
    if improves(limit, value, bound.direction):
        return True
    return False if bound.direction * (value.spread - limit.spread) >= 0 else None


def _needs_simulation(bound: Bound, trivial: WrittenFormula) -> bool:
    trees = [bound.formula.tree, trivial.tree, *(side for hypothesis in bound.given for side in hypothesis.sides)]
    if bound.choice and bound.choice.goal == "worst":
        trees.append(bound.truth.tree)
    return any(map(simulated, trees))


def _moves(bound: Bound, formula: WrittenFormula) -> bool:
    return bound.axis in formula.tree.free or _is_costly(bound, formula)


def _is_costly(bound: Bound, formula: WrittenFormula) -> bool:
    """Whether each value along the axis takes a new measurement, sum or integral."""
    calls = measured(formula.tree)
    settings = [part for parts in (*bound.settings.values(), bound.x) for part in parts]
    if calls and any(bound.axis in part.tree.free for part in settings):
        return True
    binders = [part for part in subtrees(formula.tree) if part.op in BINDERS]
    return any(bound.axis in part.free for part in (*calls, *binders))
