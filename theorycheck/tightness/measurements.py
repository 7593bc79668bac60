"""The laboratory's quantities, as functions that a bound's formulas may call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.reals import Point
from theorycheck.knn import complexity, pointwise, risk, simulation, votes
from theorycheck.knn.confidence import Trials
from theorycheck.knn.grids import Estimate
from theorycheck.knn.models import Model, SignalModel
from theorycheck.knn.simulation import Plan

EXPERIMENT = "experiment"
_LARGEST = 1e300  # It stands for an infinite value, such as tau in a ball of one class.
_LEAST_ERROR = 1e-300  # Below this a double has underflowed, and the true value may be anything smaller.


@dataclass(frozen=True)
class Measurement:
    """`function` takes what it `needs` (of model and x) and then its `parameters`, all by name.

    A simulation also takes a `plan`, and has a number of `usual_trials` for each n.
    """

    function: Callable[..., Estimate | Trials]
    needs: tuple[str, ...]
    parameters: tuple[str, ...]
    usual_trials: Callable[[int], int] | None = None


class Measured(NamedTuple):
    """A value, its error, and for a simulation the confidence limits of the true value."""

    value: float
    error: float
    limits: tuple[float, float] | None


@dataclass(frozen=True)
class Sampling:
    """How to simulate. The limits of each simulated value are wrong with at most this `chance`, at each of its looks.

    It has the `trials` that the bound asks for or, if that is more, `effort` times the usual number. The means within
    a mean have another `depth`, and so other draws, and share the usual work among their `parts`. A value that gets
    no further look has the `single_chance`.
    """

    seed: int = 0
    chance: float = 0.0
    single_chance: float = 0.0
    trials: int | None = None
    effort: int = 0
    workers: int | None = 1
    scheduler: str | None = None
    depth: int = 0
    parts: int = 1

    def plan(self, usual: int) -> Plan:
        """The plan of a simulation with this usual number of trials."""
        return Plan(max(self.trials or usual, usual * self.effort), self.seed, self.workers, self.scheduler)


class Experiment(Protocol):
    """A quantity of the user's own, which a formula calls as `EXPERIMENT` of its number."""

    def measure(self, point: Point, sampling: Sampling) -> Measured:
        """Its value at a point of the grid, with limits."""


def _eta(model: Model, x: pointwise.Point) -> Estimate:
    return Estimate(float(model.eta(np.array([x]))[0]), 1e-16)


def _typical_error(model: Model, x: pointwise.Point, n: int, k: int, rho: float) -> Estimate:
    return pointwise.pointwise_error(model, x, n, k, (rho / 2, 2 * rho))


def _typical_hoeffding(model: Model, x: pointwise.Point, n: int, k: int, rho: float) -> Estimate:
    return pointwise.mean_over_radius(model, x, n, k, lambda lean: (1 - lean**2) ** (k / 2), (rho / 2, 2 * rho))


def _radius(model: Model, x: pointwise.Point, mass: float) -> float:
    if not (isinstance(model, SignalModel) and 0 < mass < 1):
        raise InputError("a simulated radius needs the logistic or rectangle model, and a mass between 0 and 1")
    return pointwise.radius_of_mass(model, x, mass)


def _simulated_below(model: Model, x: pointwise.Point, plan: Plan, n: int, k: int, mass: float) -> Trials:
    return simulation.radius_trials(model, x, n, k, (_radius(model, x, mass), np.inf), plan)


def _simulated_above(model: Model, x: pointwise.Point, plan: Plan, n: int, k: int, mass: float) -> Trials:
    return simulation.radius_trials(model, x, n, k, (0, _radius(model, x, mass)), plan)


def _entry(function: Callable[..., Estimate], needs: str, parameters: str) -> Measurement:
    return Measurement(function, tuple(needs.split()), tuple(parameters.split()))


def _event(function: Callable[..., Trials], parameters: str) -> Measurement:
    return Measurement(function, ("model", "x"), tuple(parameters.split()), simulation.usual_event_trials)


MEASUREMENTS = {
    "excess_risk": _entry(risk.excess_risk, "model", "n k"),
    "least_excess_risk": _entry(lambda model, n: risk.least_excess_risk(model, n)[1], "model", "n"),
    "disagreement": _entry(risk.disagreement, "model", "n k"),
    "bayes_risk": _entry(risk.bayes_risk, "model", ""),
    "majorant": _entry(complexity.majorant, "model", "rho t"),
    "learnable_risk": _entry(complexity.learnable_risk, "model", "rho t rate"),
    "margin_integral": _entry(complexity.margin_integral, "model", "rate"),
    "eta_at_x": _entry(_eta, "model x", ""),
    "signal_strength": _entry(pointwise.signal_strength, "model x", "radius"),
    "learnability": _entry(pointwise.learnability, "model x", "rho"),
    "pointwise_error": _entry(pointwise.pointwise_error, "model x", "n k"),
    "typical_error": _entry(_typical_error, "model x", "n k rho"),
    "typical_hoeffding": _entry(_typical_hoeffding, "model x", "n k rho"),
    "radius_below": _entry(votes.radius_below, "", "n k mass"),
    "radius_above": _entry(votes.radius_above, "", "n k mass"),
    "simulated_excess_risk": Measurement(
        simulation.excess_risk_trials, ("model",), ("n", "k"), simulation.usual_risk_trials
    ),
    "simulated_squared_error": Measurement(
        simulation.squared_error_trials, ("model",), ("n", "k"), simulation.usual_risk_trials
    ),
    "simulated_pointwise_error": _event(simulation.pointwise_error_trials, "n k"),
    "simulated_radius_below": _event(_simulated_below, "n k mass"),
    "simulated_radius_above": _event(_simulated_above, "n k mass"),
}
# What can be measured of a model that is given by formulas, and the key of its formula for the label.
OF_FORMULAS = {"simulated_excess_risk": "eta", "simulated_pointwise_error": "eta", "simulated_squared_error": "mean"}


@lru_cache(maxsize=2**15)
def measure(name: str, chance: float, **arguments: Any) -> Measured:
    """One measurement. The limits of a simulation miss the true value with at most this chance."""
    found = MEASUREMENTS[name].function(**arguments)
    value, error = found.estimate if isinstance(found, Trials) else found
    value, error = min(value, _LARGEST), max(error, _LEAST_ERROR)
    return Measured(value, error, found.limits(chance) if isinstance(found, Trials) else None)
