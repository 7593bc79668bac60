"""Exact quantities at one point x: relative signal strength, learnability, and the chance that k-NN errs there."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from theorycheck.errors import InputError
from theorycheck.knn.balls import Balls
from theorycheck.knn.grids import Array, Estimate
from theorycheck.knn.models import Atoms, ConstantEta, Model, SignalModel
from theorycheck.knn.votes import check_sizes, wrong_vote

Point = Sequence[float] | Array


def bayes_label(model: Model, x: Point) -> int:
    """f*(x)."""
    return int(model.eta(np.array([x], float))[0] >= 0.5)


def strength(lean: Array) -> Array:
    """The odds of a label, from the lean towards it."""
    with np.errstate(divide="ignore"):
        return np.asarray((1 + lean) / (1 - lean))


def typical_masses(rho: float) -> Array:
    """Masses from rho/2 to 2 rho, over which Definition 1 takes its infimum."""
    if not 0 < rho < 1:
        raise InputError(f"rho must lie strictly between 0 and 1, not {rho:g}")
    return np.geomspace(rho / 2, min(2 * rho, 1), 17)


def signal_strength(model: Model, x: Point, radius: float) -> Estimate:
    """S_r(x) of (9): the odds of the Bayes label in the open ball of this radius."""
    if not radius > 0:
        raise InputError("the radius must be positive")

    def lean(fineness: float) -> Array:
        if isinstance(model, SignalModel):
            signal, rest = _split(model, x)
            mass, lean = Balls(model, signal, 1e-70, 1, fineness).at_radius(rest, radius)
            if mass[0] < 1e-70:
                raise InputError(f"the ball of radius {radius:g} has a mass too small to compute")
            return lean
        radii, masses, leans = _rings(model, x)
        return (leans / masses)[radii < radius][-1:]

    return _refined(lambda fineness: strength(_sign(model, x) * lean(fineness))[0])


def learnability(model: Model, x: Point, rho: float) -> Estimate:
    """tau_rho(x) of Definition 1. It is infinite if no ball has a typical mass, as can happen with atoms."""
    typical = typical_masses(rho)

    def tau(fineness: float) -> float:
        masses = typical
        if isinstance(model, Atoms):
            masses = _rings(model, x)[1]
            masses = masses[(masses >= typical[0] * (1 - 1e-12)) & (masses <= typical[-1] * (1 + 1e-12))]
        odds = strength(_sign(model, x) * _leans(model, x, masses, fineness))
        return float(np.sqrt(rho) * (odds.min(initial=np.inf) - 1))

    return _refined(tau)


def radius_of_mass(model: SignalModel, x: Point, mass: float) -> float:
    """The radius of the ball around x that has this mass."""
    signal, rest = _split(model, x)
    return float(Balls(model, signal, mass, mass, 4).at_masses(rest, np.array([mass]))[0][0, 0])


def pointwise_error(model: Model, x: Point, n: int, k: int, within: tuple[float, float] = (0, 1)) -> Estimate:
    """The chance that k-NN differs from f* at x, given that the mass out to neighbour k + 1 lies `within` a range.

    Breaking distance ties at random spreads each sphere's mass over an interval, so this holds with atoms too.
    """
    label = bayes_label(model, x)
    return mean_over_radius(model, x, n, k, lambda lean: wrong_vote(k, lean, label), within)


def mean_over_radius(
    model: Model, x: Point, n: int, k: int, function: Callable[[Array], Array], within: tuple[float, float]
) -> Estimate:
    """The mean of a function of the lean of the ball out to neighbour k + 1, given that its mass lies in a range."""
    check_sizes(n, k)

    def mean(fineness: float) -> float:
        if k == n:
            return float(function(_leans(model, x, np.ones(1), fineness))[0])
        # A tiny chance of error comes mostly from untypical radii, so the grid reaches far into the tails.
        reach = 40 * np.sqrt(1 / (k + 1) + 1 / (n - k)) * np.array([-1, 1])
        limits = special.logit([max(within[0], 1e-7 * k / n), min(within[1], 1 - 1e-12)])
        ends = np.clip(np.log((k + 1) / (n - k)) + reach, *limits)
        edges = np.linspace(ends[0], ends[1], round(500 * fineness))
        masses = special.expit((edges[1:] + edges[:-1]) / 2)
        centre = (k + 1) / (n + 1)
        logs = (k + 1) * np.log(masses / centre) + (n - k) * np.log1p((centre - masses) / (1 - centre))
        return float(np.average(function(_leans(model, x, masses, fineness)), weights=np.exp(logs - logs.max())))

    return _refined(mean)


def _refined(compute: Callable[[float], float]) -> Estimate:
    coarse, fine = float(compute(2)), float(compute(4))
    return Estimate(fine, abs(fine - coarse) + 1e-12 * abs(fine) if np.isfinite(fine + coarse) else 0.0)


def _sign(model: Model, x: Point) -> int:
    return 2 * bayes_label(model, x) - 1


def _split(model: SignalModel, x: Point) -> tuple[Array, float]:
    """The signal of x, as one row, and the squared norm of the rest. Coordinates left out at the end are 0."""
    point = np.array([x], float)
    if not model.signal_dimension <= point.shape[1] <= model.d:
        raise InputError(f"the point needs from {model.signal_dimension} to {model.d} coordinates")
    if not np.abs(point[:, : model.signal_dimension]).max() <= 100:
        raise InputError("the point's signal is limited to 100")
    return point[:, : model.signal_dimension], float(np.sum(point[:, model.signal_dimension :] ** 2))


def _leans(model: Model, x: Point, masses: Array, fineness: float) -> Array:
    """E[2Y - 1] over the nearest part of the distribution that has each mass."""
    if isinstance(model, SignalModel):
        signal, rest = _split(model, x)
        return Balls(model, signal, masses.min(), masses.max(), fineness).at_masses(rest, masses)[1].ravel()
    _, totals, leans = _rings(model, x)
    result: Array = np.clip(np.interp(masses, np.r_[0, totals], np.r_[0, leans]) / masses, -1, 1)
    return result


def _rings(model: Atoms | ConstantEta, x: Point) -> tuple[Array, Array, Array]:
    """Each distance from x to an atom, and the mass and integral of 2 eta - 1 within it."""
    if isinstance(model, ConstantEta):
        return np.zeros(1), np.ones(1), np.array([2 * model.level - 1])
    radii, ring = np.unique(np.linalg.norm(model.rows - np.asarray(x), axis=1), return_inverse=True)
    masses = np.array(model.masses)
    return (
        radii,
        np.bincount(ring, masses).cumsum(),
        np.bincount(ring, masses * (2 * np.array(model.etas) - 1)).cumsum(),
    )
