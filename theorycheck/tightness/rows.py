"""What one point of the grid shows: its flag, its ratio, and the factor lost at each step."""

from collections.abc import Iterator
from itertools import pairwise

from mpmath import inf, mpf

from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.reals import ball
from theorycheck.syntax.claim import NEGATIVE, POSITIVE
from theorycheck.tightness.bounds import WrittenFormula, measured
from theorycheck.tightness.evaluation import NoisyValue, middle
from theorycheck.tightness.findings import GridRow, Loss, parameters
from theorycheck.tightness.grid import Site

TIGHT_FACTOR = 2
_PLAIN_ERRORS = 10


def row_at(site: Site, errors: float) -> GridRow:
    """The row, which is in doubt if it is this many standard errors on the wrong side and yet not beyond doubt."""
    bound = site.evaluator.bound
    direction = bound.direction
    chain = [site.read(formula) for formula in bound.chain]
    truth, value = chain[0], chain[-1]
    trivial = site.read(bound.trivial) if bound.trivial else None
    ratio = _ratio(truth, value, direction)
    if _crosses(truth, value, direction):
        flag = "violated"
    elif trivial and not improves(trivial, value, direction):
        flag = "vacuous"
    elif ratio is not None and 1 / TIGHT_FACTOR <= ratio <= TIGHT_FACTOR:
        flag = "tight"
    else:
        flag = "loose"
    exponential = bound.exponential and ratio is not None and 0 < truth.value < 1 and 0 < value.value < 1
    shown = {**site.point, **{name: site.evaluator.exact(formula, site.point) for name, formula in bound.let.items()}}
    return GridRow(
        parameters=parameters({name: number for name, number in shown.items() if name != bound.fit}),
        truth=middle(truth.value),
        error=_error(site, bound.truth),
        bound=middle(value.value),
        bound_error=_error(site, bound.formula),
        trivial=middle(trivial.value) if trivial else None,
        flag=flag,
        ratio=ratio,
        exponent_ratio=middle((truth.value.log() / value.value.log()) ** direction) if exponential else None,
        steps=tuple(
            Loss(step.id, middle(after.value), _ratio(before, after, direction), _crosses(before, after, direction))
            for step, (before, after) in zip(bound.steps, pairwise(chain), strict=True)
        ),
        in_doubt=bound.simulations > 0 and is_in_doubt(site, errors),
        limits=_ends(truth.limits) if bound.truth.is_simulated else None,
    )


def is_in_doubt(site: Site, errors: float) -> bool:
    """Whether the bound or a step is wrong by this many standard errors, and only the confidence limits excuse it."""
    return any(_doubts(site, errors))


def is_worth_trials(site: Site, errors: float, growth: int) -> bool:
    """Whether it is in doubt, and so many times the trials may change that. At best, limits close in like 1/trials."""
    direction = site.evaluator.bound.direction
    for first, second in _doubts(site, errors):
        excess, gaps = direction * (first.value - second.value), first.limits - second.limits
        least = direction * _ends(gaps)[direction < 0]
        if not excess > _PLAIN_ERRORS * (first.spread - second.spread).rad() or -least < (growth - 1) * middle(excess):
            return True
    return False


def _doubts(site: Site, errors: float) -> Iterator[tuple[NoisyValue, NoisyValue]]:
    bound = site.evaluator.bound
    chain = [(formula.is_simulated, site.read(formula)) for formula in bound.chain]
    for (is_noisy, first), (is_also_noisy, second) in [*pairwise(chain), (chain[0], chain[-1])]:
        excess = bound.direction * (first.value - second.value)
        looks_wrong = excess > errors * (first.spread - second.spread).rad()
        if (is_noisy or is_also_noisy) and looks_wrong and not _crosses(first, second, bound.direction):
            yield first, second


def improves(trivial: NoisyValue, value: NoisyValue, direction: int) -> bool:
    """Whether the bound is better than the trivial one by more than their errors."""
    return bool(direction * (trivial.spread - value.spread) > 0)


def _crosses(first: NoisyValue, second: NoisyValue, direction: int) -> bool:
    """Whether `second`, meant as a bound on `first`, is on the wrong side of it beyond doubt."""
    return (first.limits - second.limits).signs == (POSITIVE if direction > 0 else NEGATIVE)


def _ratio(first: NoisyValue, second: NoisyValue, direction: int) -> mpf | None:
    if first.value == second.value:
        return mpf(1)
    if not first.value * second.value > 0:
        return None
    return middle((second.value / first.value) ** (direction if first.value > 0 else -direction))


def _ends(limits: Interval) -> tuple[mpf, mpf]:
    return -inf if limits.lo is None else middle(ball(limits.lo)), inf if limits.hi is None else middle(ball(limits.hi))


def _error(site: Site, formula: WrittenFormula) -> mpf:
    """The error that measurements bring. The rounding of a plain formula lies below the digits that are shown."""
    if not measured(formula.tree):
        return mpf(0)
    reading = site.read(formula)
    is_known = reading.spread.is_finite() and site.evaluator.knows_error(formula, site.point)
    return middle((reading.spread - reading.value).abs_upper()) if is_known else inf
