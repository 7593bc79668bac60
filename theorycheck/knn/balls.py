"""The mass of a ball, and its lean E[2Y - 1 | X in the ball], in a model with a signal and Gaussian noise.

A squared distance from x is the signal's plus a noncentral chi-square, whose noncentrality is the squared norm of
x's other coordinates. So both quantities are sums over thin shells of the signal, weighted by that distribution
function, and one matrix product gives them for many centres and radii. Errors fall as 1/fineness^2.
"""

import numpy as np
from scipy import special

from theorycheck.errors import InputError
from theorycheck.knn.grids import Array, Graded, cubic, one_thread
from theorycheck.knn.models import SignalModel


def least_radius(model: SignalModel, mass: float) -> float:
    """No ball of this mass is smaller: the density of X is at most 0.4^d, and a volume at most (2r)^d."""
    return float(mass ** (1 / model.d))


class Balls:
    """The balls around points with the given signals (one a row) whose masses lie between `least` and `most`."""

    def __init__(self, model: SignalModel, signals: Array, least: float, most: float, fineness: float) -> None:
        self._model, self._least, self._most, self._fineness = model, min(least, 0.5), min(most, 1 - 1e-12), fineness
        reach = max(model.diameter, np.abs(signals).max() + model.diameter / 2)
        grading = Graded(reach, least_radius(model, self._least) / 4)
        self._radii = grading(np.linspace(0, 1, round(16 * fineness * grading.length)))
        self._mass, self._lean = model.shells(signals, self._radii)
        # The classes are balanced. In high dimensions a ball takes nearly the same share of every shell, and what
        # quadrature leaves of the total lean would swamp the signal; the far shells give it back.
        far = self._mass * self._radii[1:] ** 4
        self._lean -= far * (self._lean.sum(axis=1) / far.sum(axis=1))[:, None]
        self._mass /= self._mass.sum(axis=1)[:, None]

    def at_radius(self, rest: float, radius: float) -> tuple[Array, Array]:
        """The mass and lean around each signal, where the point's other coordinates have squared norm `rest`."""
        mass, lean = self._at_squares(rest, np.array([radius**2]))
        return mass[:, 0], lean[:, 0]

    def at_masses(self, rest: float, masses: Array) -> tuple[Array, Array]:
        """The radius and lean of the ball of each mass (a column) around each signal (a row)."""
        squares = self._squares(rest)
        mass, lean = self._at_squares(rest, squares)
        wanted, log_squares = _odds(masses), np.log(squares)
        radii, leans = np.empty((2, len(mass), len(masses)))
        for i, odds in enumerate(np.maximum.accumulate(_odds(mass), axis=1)):
            radii[i], leans[i] = np.interp(wanted, odds, log_squares), np.interp(wanted, odds, lean[i])
        leans[:, masses >= 1] = 0
        return np.exp(radii / 2), leans

    def _squares(self, rest: float) -> Array:
        """Squared radii that span the masses around every signal."""
        low, high = least_radius(self._model, self._least) ** 2, self._radii[-1] ** 2
        if self._model.freedom:
            ends = special.chndtrix([self._least, self._most], self._model.freedom, rest)
            if not np.isfinite(ends).all():
                raise InputError(f"a point of norm {np.sqrt(rest):.3g} is too far out for the exact method")
            low, high = max(low, ends[0]), high + ends[1]
        pilot = np.geomspace(low, high, 16)
        mass = self._at_squares(rest, pilot)[0]
        low = pilot[max(np.sum(mass.max(axis=0) < self._least) - 1, 0)]
        high = pilot[min(np.sum(mass.min(axis=0) < self._most), len(pilot) - 1)]
        count = 24 + 10 * np.log(high / low) + 2 * np.ptp(_odds(np.array([self._least, self._most])))
        return np.geomspace(low, high, round(count * self._fineness))

    def _at_squares(self, rest: float, squares: Array) -> tuple[Array, Array]:
        inner, outer = self._radii[:-1, None], self._radii[1:, None]
        reached = np.clip(np.sqrt(squares), inner, outer)
        shares = (reached - inner) / (outer - inner)
        if self._model.freedom:
            inside = shares > 0
            shares[inside] *= self._noise_cdf((squares - (inner + reached) ** 2 / 4)[inside], rest)
        with one_thread():
            mass, lean = self._mass @ shares, self._lean @ shares
        return mass, np.clip(lean / np.maximum(mass, 1e-300), -1, 1)

    def _noise_cdf(self, x: Array, rest: float) -> Array:
        """The noncentral chi-square's, from a table of its logarithm that ends where it is negligible."""
        freedom = self._model.freedom
        floor = max(x.min(), 2 * special.gammaincinv(freedom / 2, 1e-9 * self._least), 1e-300)
        low, high = np.log(floor), np.log(max(x.max(), floor)) + 1e-6
        spread = min(np.sqrt(2 * freedom + 4 * rest) / (freedom + rest), 1)
        nodes = np.exp(np.linspace(low, high, round(8 + 5 * self._fineness * (high - low) / spread)))
        table = np.log(np.maximum(special.chndtr(nodes, freedom, rest), 1e-300))
        cdf: Array = np.exp(cubic(table, (np.log(np.maximum(x, floor)) - low) / (high - low)))
        return cdf


def _odds(mass: Array) -> Array:
    """A scale for masses on which radius and lean are nearly straight."""
    odds: Array = np.log(np.maximum(mass, 1e-300) / (np.maximum(1 - mass, 0) + 1e-12))
    return odds
