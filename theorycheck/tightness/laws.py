"""Draws from the named laws of the notation. Their parameters mean what they mean in a claim."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.grids import Array
from theorycheck.tightness.spans import Span

_LARGEST_COUNT = 1e15


class Moments(NamedTuple):
    """Of a sub-gamma law: log E exp(t (X - mean)) <= variance t^2/(2 (1 - scale |t|)) wherever scale |t| < 1."""

    mean: Any
    variance: Any
    scale: Any

    def reach(self, level: Array) -> Array:
        """X exceeds its mean by more than this with chance at most exp(-level), and likewise falls short of it."""
        return np.asarray(np.sqrt(2 * self.variance * level) + self.scale * level)


class _Row(NamedTuple):
    """What the parameters must be, in words and as a test, and three functions of them.

    X lies beyond each of its `ends` with at most the chance that is given first.
    """

    needs: str
    allows: Callable[..., Any]
    draw: Callable[..., Array]
    ends: Callable[..., tuple[Any, Any]]
    moments: Callable[..., tuple[Any, Any, Any]]


_ROWS = {
    "Rademacher": _Row(
        "",
        lambda: True,
        lambda rng, size: 2 * rng.integers(2, size=size, dtype=np.int8) - 1,
        lambda chance: (-1, 1),
        lambda: (0, 1, 0),
    ),
    "Bernoulli": _Row(
        "Bernoulli(p) needs 0 <= p <= 1",
        lambda p: (p >= 0) & (p <= 1),
        lambda rng, size, p: rng.random(size) < p,
        lambda chance, p: (0, 1),
        lambda p: (p, p * (1 - p), 1 / 3),
    ),
    "Binomial": _Row(
        "Binomial(n, p) needs a whole n from 0 to 10^15, and 0 <= p <= 1",
        lambda n, p: (n % 1 == 0) & (n >= 0) & (n <= _LARGEST_COUNT) & (p >= 0) & (p <= 1),
        lambda rng, size, n, p: rng.binomial(np.int64(n), p, size),
        lambda chance, n, p: (0, n),
        lambda n, p: (n * p, n * p * (1 - p), 1 / 3),
    ),
    "Poisson": _Row(
        "Poisson(mu) needs 0 < mu <= 10^15",
        lambda mu: (mu > 0) & (mu <= _LARGEST_COUNT),
        lambda rng, size, mu: rng.poisson(mu, size),
        lambda chance, mu: (0, inf),
        lambda mu: (mu, mu, 1 / 3),
    ),
    "Exponential": _Row(
        "Exponential(rate) needs rate > 0",
        lambda rate: rate > 0,
        lambda rng, size, rate: rng.standard_exponential(size) / rate,
        lambda chance, rate: (chance / rate, -np.log(chance) / rate),
        lambda rate: (1 / rate, 1 / rate / rate, 1 / rate),
    ),
    "Uniform": _Row(
        "Uniform(a, b) needs a < b",
        lambda a, b: a < b,
        lambda rng, size, a, b: rng.uniform(a, b, size),
        lambda chance, a, b: (a + (b - a) * chance, b - (b - a) * chance),
        lambda a, b: ((a + b) / 2, (b - a) * (b - a) / 12, 0),
    ),
    "Normal": _Row(
        "Normal(mean, variance) needs variance > 0",
        lambda mean, variance: variance > 0,
        lambda rng, size, mean, variance: rng.normal(mean, np.sqrt(variance), size),
        lambda chance, mean, variance: (-inf, inf),
        lambda mean, variance: (mean, variance, 0),
    ),
}
WHOLE_LAWS = ("Rademacher", "Bernoulli", "Binomial", "Poisson")


@dataclass(frozen=True)
class Law:
    """A named law. Each parameter is a number or, for several variables, a column of numbers."""

    name: str
    parameters: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        allowed, *parameters = np.broadcast_arrays(_ROWS[self.name].allows(*self.parameters), *self.parameters)
        for row in np.flatnonzero(~(allowed & np.isfinite(parameters).all(axis=0)))[:1]:
            found = ", ".join(f"{parameter.flat[row]:g}" for parameter in parameters)
            raise InputError(f"{_ROWS[self.name].needs}, but it is {self.name}({found})")

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """An array of independent draws."""
        return np.asarray(_ROWS[self.name].draw(rng, shape, *self.parameters), float)

    def box(self, level: Array) -> Span:
        """For each level, two ends. A draw lies beyond each with chance at most exp(-level)."""
        with np.errstate(all="ignore"):
            lo, hi = _ROWS[self.name].ends(np.exp(-level), *self.parameters)
            mean, reach = self.moments.mean, self.moments.reach(level)
            return Span(np.fmax(lo, mean - reach), np.fmin(hi, mean + reach))

    @property
    def support(self) -> Span:
        """Two ends, which may be infinite, between which every draw lies."""
        return self.box(np.array([inf]))

    @property
    def moments(self) -> Moments:
        """The mean, the variance, and the scale of the tails."""
        return Moments(*_ROWS[self.name].moments(*self.parameters))
