"""Monte Carlo with real neighbours: the check on the exact integrals, and the only way for a user's own distribution.

Each trial draws a fresh training set, so trials are independent and give an honest standard error. The rows of a
training set are exchangeable, so breaking distance ties by row is breaking them at random. Each batch of trials has its
own seeded stream, whichever worker runs it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.confidence import Trials
from theorycheck.knn.grids import Array, Estimate
from theorycheck.knn.jobs import gather
from theorycheck.knn.models import Distribution, Features, Regression
from theorycheck.knn.neighbourhoods import nearest_rows
from theorycheck.knn.neighbours import slices
from theorycheck.knn.pointwise import Point
from theorycheck.knn.votes import check_sizes

MAX_COORDINATES = 2 * 10**8  # In one training set, which is held whole.
MAX_TRIALS = 10**6
_LARGEST_SQUARE = 1e100
_TEST_POINTS = 512
_FOUND_CELLS = 1 << 23
_EXACT_VOTERS = 32  # Up to this k no label is drawn.
_LABELLINGS = 16  # Neighbours cost far more than labels, so one search serves several draws of the labels.


@dataclass(frozen=True)
class Plan:
    """How many training sets to draw (by default fewer as n grows), from which seed, and where to run."""

    trials: int | None = None
    seed: int = 0
    workers: int | None = None
    scheduler: str | None = None


_USUAL = Plan()


def usual_risk_trials(n: int) -> int:
    """The default number of trials for a risk."""
    return int(np.clip(4_000_000 // max(n, 1), 24, 400))


def usual_event_trials(n: int) -> int:
    """The default number of trials for the chance of an event."""
    return int(np.clip(2_000_000 // max(n, 1), 200, 10_000))


def batch_size(n: int) -> int:
    """How many trials of a risk one job runs."""
    return int(np.clip(40_000 // n, 1, 10))


def simulate_excess_risk(model: Distribution, n: int, k: int, plan: Plan = _USUAL) -> Estimate:
    """E R(k-NN) - R*."""
    return excess_risk_trials(model, n, k, plan).estimate


def simulate_pointwise_error(model: Distribution, x: Point, n: int, k: int, plan: Plan = _USUAL) -> Estimate:
    """The chance that k-NN differs from f* at x."""
    return pointwise_error_trials(model, x, n, k, plan).estimate


def excess_risk_trials(model: Distribution, n: int, k: int, plan: Plan) -> Trials:
    """For each training set, the mean of |2 eta - 1| over the test points where k-NN and f* differ."""
    check_sizes(n, k)
    return Trials(_risks(partial(excess_risks, model, n, k), model, n, plan))


def squared_error_trials(model: Regression, n: int, k: int, plan: Plan) -> Trials:
    """For each training set's points, the mean square of the k-NN average less the true mean, over test points.

    Given the points, the noise adds exactly its variance over k, so it is not drawn.
    """
    check_sizes(n, k)
    if not (noise := model.noise_variance / k) < _LARGEST_SQUARE:
        raise InputError(f"the variance of the noise is limited to {_LARGEST_SQUARE:g}")
    most = square if (square := model.mean_range * model.mean_range) < _LARGEST_SQUARE else np.inf
    biases = _risks(partial(squared_biases, model, n, k), model, n, plan)
    if not biases.max() < _LARGEST_SQUARE:
        raise InputError(f"the squared error is limited to {_LARGEST_SQUARE:g}")
    return Trials(noise + np.minimum(biases, most), noise, noise + most)


def pointwise_error_trials(model: Distribution, x: Point, n: int, k: int, plan: Plan) -> Trials:
    """For each training set, whether k-NN differs from f* at x."""
    check_sizes(n, k)
    return _events(partial(_mistakes, model, np.asarray(x, float), n, k), model, n, plan)


def radius_trials(model: Distribution, x: Point, n: int, k: int, within: tuple[float, float], plan: Plan) -> Trials:
    """For each training set, whether the distance from x to neighbour k + 1 lies outside a range."""
    check_sizes(n, k)
    return _events(partial(_outside, model, np.asarray(x, float), n, k, within), model, n, plan)


Batch = Callable[[np.random.Generator, int], Array]


def _risks(risks: Batch, model: Features, n: int, plan: Plan) -> Array:
    return _outcomes(risks, model, n, plan.trials or usual_risk_trials(n), batch_size(n), plan)


def _events(events: Batch, model: Distribution, n: int, plan: Plan) -> Trials:
    trials = plan.trials or usual_event_trials(n)
    return Trials(_outcomes(events, model, n, trials, max(1, 10**6 // (n * _dimension(model))), plan))


def _outcomes(batch: Batch, model: Features, n: int, trials: int, size: int, plan: Plan) -> Array:
    if not 2 <= trials <= MAX_TRIALS or plan.seed < 0:
        raise InputError(f"a simulation needs from 2 to {MAX_TRIALS:,} trials, and a seed that is not negative")
    if n * _dimension(model) > MAX_COORDINATES:
        raise InputError(f"a simulation is limited to n*d = {MAX_COORDINATES:,}; an exact method has no such limit")
    starts = range(0, trials, size)
    jobs = [partial(batch, np.random.default_rng([plan.seed, n, start]), min(size, trials - start)) for start in starts]
    return np.concatenate(list(gather(jobs, plan.workers, plan.scheduler, f"n = {n}")))


def _dimension(model: Features) -> int:
    return int(_sample(model, np.random.default_rng(0), 2).shape[1])


def _sample(model: Features, rng: np.random.Generator, count: int) -> Array:
    points = np.asarray(model.sample(rng, count), float)
    if points.ndim not in (1, 2) or len(points) != count or not np.isfinite(points).all():
        raise InputError(f"sample(rng, {count}) must give {count} rows of finite numbers, not shape {points.shape}")
    return points.reshape(count, -1)


def _eta(model: Distribution, points: Array) -> Array:
    etas = np.asarray(model.eta(points), float).ravel()
    if len(etas) != len(points) or not ((etas >= 0) & (etas <= 1)).all():
        raise InputError("eta(points) must give one number between 0 and 1 for each row")
    return etas


def _neighbourhoods(train: Array, test: Array, k: int) -> Iterator[tuple[slice, Array]]:
    """Blocks of the test points, each with the k nearest training rows of its members."""
    step = max(1, _FOUND_CELLS // k)
    for start in range(0, len(test), step):
        yield slice(start, start + step), nearest_rows(train, test[start : start + step], k)


def squared_biases(model: Regression, n: int, k: int, rng: np.random.Generator, count: int) -> Array:
    """So many trials of the squared error, without the share of the noise."""
    squares = np.zeros(count)
    for trial in range(count):
        points = _sample(model, rng, n + _TEST_POINTS)
        means = model.mean(points)
        means = means - means[0]
        for block, found in _neighbourhoods(points[:n], points[n:], k):
            biases = _totals(means[:n, None], found)[:, 0] / k - means[n:][block]
            squares[trial] += biases @ biases / _TEST_POINTS
    return squares


def excess_risks(model: Distribution, n: int, k: int, rng: np.random.Generator, count: int) -> Array:
    """So many trials of the excess risk."""
    risks = np.zeros(count)
    for trial in range(count):
        points = _sample(model, rng, n + _TEST_POINTS)
        etas = _eta(model, points)
        elects_one = partial(_exact_vote, etas[:n]) if k <= _EXACT_VOTERS else _drawn_vote(etas[:n], k, rng)
        for block, found in _neighbourhoods(points[:n], points[n:], k):
            leans = 2 * etas[n:][block] - 1
            risks[trial] += np.abs(leans) @ np.abs(elects_one(found) - (leans >= 0)) / _TEST_POINTS
    return risks


def _exact_vote(etas: Array, found: Array) -> Array:
    """The chance that at least half of each row's labels are 1."""
    needed = (found.shape[1] + 1) // 2
    reached = np.zeros((needed + 1, len(found)))  # The chance of at least so many ones.
    reached[0] = 1
    for eta in etas[found.T]:
        reached[1:] += eta * (reached[:-1] - reached[1:])
    return np.asarray(reached[needed])


def _drawn_vote(etas: Array, k: int, rng: np.random.Generator) -> Callable[[Array], Array]:
    """The same, as a share of some draws of all the labels. Several counts are added up in one machine word."""
    counter = np.min_scalar_type(k)
    words = (rng.random((len(etas), _LABELLINGS), np.float32) < etas[:, None].astype(np.float32)).astype(counter)
    return lambda found: (_totals(words.view(np.uint64), found).view(counter) >= (k + 1) // 2).mean(axis=1)


def _totals(table: Array, found: Array) -> Array:
    """For each row of numbers, the sum of those rows of the table."""
    columns = np.ascontiguousarray(table.T)
    parts = (found[part] for part in slices(len(found), 8 * found.shape[1]))
    return np.vstack([np.column_stack([column.take(part).sum(axis=1) for column in columns]) for part in parts])


def _distances(model: Distribution, x: Array, n: int, rng: np.random.Generator, count: int) -> tuple[Array, Array]:
    """Training sets, one after another, and a row of distances from x for each. Missing coordinates of x are 0."""
    points = _sample(model, rng, count * n)
    if len(x) > points.shape[1]:
        raise InputError(f"the point has {len(x)} coordinates, but the distribution has {points.shape[1]}")
    gaps = points - np.pad(x, (0, points.shape[1] - len(x)))
    return points, np.sqrt(np.vecdot(gaps, gaps)).reshape(count, n)


def _mistakes(model: Distribution, x: Array, n: int, k: int, rng: np.random.Generator, count: int) -> Array:
    points, distances = _distances(model, x, n, rng, count)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :k] + n * np.arange(count)[:, None]
    votes = np.sum(rng.random((count, k)) < _eta(model, points[nearest.ravel()]).reshape(count, k), axis=1)
    mistakes: Array = (2 * votes >= k) != (_eta(model, np.pad(x, (0, points.shape[1] - len(x)))[None]) >= 0.5)
    return mistakes


def _outside(
    model: Distribution, x: Array, n: int, k: int, within: tuple[float, float], rng: np.random.Generator, count: int
) -> Array:
    distances = _distances(model, x, n, rng, count)[1]
    radii = np.partition(distances, k, axis=1)[:, k] if k < n else np.full(count, np.inf)
    return (radii < within[0]) | (radii > within[1])
