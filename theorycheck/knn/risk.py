"""The expected excess risk of k-NN by quadrature: the pointwise error of (12), integrated over test points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from theorycheck.knn.balls import Balls, least_radius
from theorycheck.knn.grids import Array, Estimate, Graded, cubic, hermite
from theorycheck.knn.models import Atoms, ConstantEta, Model, SignalModel
from theorycheck.knn.pointwise import pointwise_error
from theorycheck.knn.votes import ball_masses, check_sizes, wrong_vote

TOLERANCE = 1e-3
_FINENESS = (1, 1.5, 2.25, 3.4)


@dataclass(frozen=True)
class Sweep:
    """Test signals of positive margin, which by symmetry stand for all.

    Balls are computed at the few `signals`. Their leans are smooth, and `spread` carries them to the many cells,
    each with its mass and its gap |2 eta - 1|, on which the steep chance of a wrong vote is summed.
    """

    signals: Array
    masses: Array
    gaps: Array

    def spread(self, values: Array) -> Array:
        """From an array whose last axis runs over the signals, one whose last two run over lines and cells."""
        lines, cells = self.masses.shape
        return cubic(values.reshape(*values.shape[:-1], lines, -1), (np.arange(cells) + 0.5) / cells)


def sweep(model: SignalModel, finest: float, fineness: float) -> Sweep:
    """The sweep that resolves margins down to `finest`."""
    lines = model.lines(fineness)
    gradings = [Graded(line.length, finest) for line in lines]
    count = round(3 * fineness * max(grading.length for grading in gradings))
    signals, masses, gaps = [], [], []
    for line, grading in zip(lines, gradings, strict=True):
        signals.append(line.start + grading(np.linspace(0, 1, count))[:, None] * line.direction)
        margins = grading(np.linspace(0, 1, 24 * count + 1))
        masses.append(line.density(margins[1::2]) * np.diff(margins[::2]))
        gaps.append(model.lean(margins[1::2]))
    return Sweep(np.vstack(signals), np.array(masses) / np.sum(masses), np.array(gaps))


def rests(model: SignalModel, scores: Array) -> Array:
    """The quantiles, at these normal scores, of the squared norm of a test point's other coordinates."""
    tails, half = special.ndtr(-np.abs(scores)), model.freedom / 2
    halves: Array = np.where(scores < 0, special.gammaincinv(half, tails), special.gammainccinv(half, tails))
    return 2 * halves


def excess_risk(model: Model, n: int, k: int) -> Estimate:
    """E R(k-NN) - R*."""
    return _weighted_error(model, n, k, lambda gap: gap)


def disagreement(model: Model, n: int, k: int) -> Estimate:
    """The chance that k-NN differs from f* at a random point, as in Remark 4."""
    return _weighted_error(model, n, k, np.ones_like)


def least_excess_risk(model: Model, n: int) -> tuple[int, Estimate]:
    """The best k that ever finer geometric scans find, with its risk. The error covers the gaps of the last scan."""

    @cache
    def rough(k: int) -> float:
        if isinstance(model, SignalModel):
            return next(_refinements(model, n, k, lambda gap: gap))
        return excess_risk(model, n, k).value

    check_sizes(n, 1)
    low, high = 1, n
    for count in (7, 5, 5):
        # The risk zigzags with the parity of k, so the scans keep to odd k.
        scan = sorted({min(round(k) | 1, n) for k in np.geomspace(low, high, count)})
        i = min(range(len(scan)), key=lambda i: rough(scan[i]))
        low, best, high = scan[max(i - 1, 0)], scan[i], scan[min(i + 1, len(scan) - 1)]
    # Near its minimum the risk is convex, so between the scan's points it dips by less than it rises.
    rise = max((rough(k) - rough(best) for k in (low, high) if abs(k - best) > 2), default=0)
    best = min(range(max(best - 1, 1), min(best + 1, n) + 1), key=rough)
    value, error = excess_risk(model, n, best)
    return best, Estimate(value, error + rise)


def bayes_risk(model: Model) -> Estimate:
    """R* = E min(eta, 1 - eta)."""
    if isinstance(model, SignalModel):
        sweeps = (sweep(model, min(model.noise or 1, 1) / 4, fineness) for fineness in (4, 8))
        coarse, fine = (float(np.sum(cells.masses * (1 - cells.gaps)) / 2) for cells in sweeps)
        return Estimate(fine, abs(fine - coarse))
    atoms = as_atoms(model)
    return Estimate(sum(mass * min(eta, 1 - eta) for mass, eta in zip(atoms.masses, atoms.etas, strict=True)), 1e-15)


def as_atoms(model: Atoms | ConstantEta) -> Atoms:
    """Where eta is constant, the places of the points do not matter."""
    return Atoms((0.0,), (1.0,), (model.level,)) if isinstance(model, ConstantEta) else model


def _weighted_error(model: Model, n: int, k: int, weight: Callable[[Array], Array]) -> Estimate:
    check_sizes(n, k)
    if not isinstance(model, SignalModel):
        atoms = as_atoms(model)
        weights = np.array(atoms.masses) * weight(np.abs(2 * np.array(atoms.etas) - 1))
        return Estimate(*map(float, weights @ np.array([pointwise_error(atoms, x, n, k) for x in atoms.rows])))
    values = _refinements(model, n, k, weight)
    previous = next(values)
    for value in values:
        error, previous = abs(value - previous), value
        if error <= TOLERANCE * value:
            break
    # Two grids can agree by luck, so the error has a floor.
    return Estimate(value, max(error, TOLERANCE * value))


def _refinements(model: SignalModel, n: int, k: int, weight: Callable[[Array], Array]) -> Iterator[float]:
    # A tie is wrong on one side of the boundary and right on the other, which comes to k - 1 votes for an even k.
    odd = k - 1 + k % 2
    table = np.r_[-1, np.tanh(np.linspace(-9, 9, 2001) / np.sqrt(odd)), 1]
    chances = wrong_vote(odd, table, 1)
    finest = min(least_radius(model, k / n) + model.noise, 1) / np.sqrt(k) / 2
    for fineness in _FINENESS:
        cells = sweep(model, finest, fineness)
        scores, chance_of_mass = hermite(round(5 * fineness))
        masses = ball_masses(n, k, scores)
        balls = Balls(model, cells.signals, masses[0], masses[-1], fineness)
        rule = (rests(model, scores), chance_of_mass) if model.freedom else ([0.0], [1.0])
        total = 0.0
        for rest, chance_of_rest in zip(*rule, strict=True):
            wrong = np.interp(cells.spread(balls.at_masses(rest, masses)[1].T), table, chances)
            total += chance_of_rest * np.sum(wrong * cells.masses * weight(cells.gaps), axis=(1, 2)) @ chance_of_mass
        yield float(total)
