"""Confidence limits for the mean of independent trials. In a known range they hold for any law and number of trials."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import optimize, special

from theorycheck.knn.grids import Array, Estimate

_GROUPS = 1000
_LARGEST_QUANTILE = 10  # Student's quantile for fewer trials is wide enough without growing again.
_UPPER_SHARE = 1 / 20
_LEAST_LOG_RATIO = -50.0  # A limit this far below the mean is given as 0.
_ROUNDING = 1e-12  # Trials that never vary still err by rounding, though by less than this share.


@dataclass(frozen=True, eq=False)
class Trials:
    """The outcome of each trial: whether an event happened, or a number from `least`, which is 0 or more, to `most`.

    If `most` is infinite, so is the upper limit: a rare and huge outcome could put the mean anywhere above those seen.
    """

    outcomes: Array
    least: float = 0.0
    most: float = 1.0

    @property
    def estimate(self) -> Estimate:
        """The mean, with one standard error."""
        count, mean = len(self.outcomes), float(self.outcomes.mean())
        if self.outcomes.dtype != bool:
            return Estimate(mean, max(float(self.outcomes.std(ddof=1) / np.sqrt(count)), _ROUNDING * abs(mean)))
        # One imagined hit and one miss keep the error above 0 when an event is never seen.
        share = (self.outcomes.sum() + 1) / (count + 2)
        return Estimate(mean, float(np.sqrt(share * (1 - share) / count)))

    def limits(self, chance: float) -> tuple[float, float]:
        """A range that misses the true mean with at most this chance, half of it on each side."""
        if self.outcomes.dtype == bool:
            return _least_frequency(self.outcomes, chance / 2), 1 - _least_frequency(~self.outcomes, chance / 2)
        low = self.least + least_mean(self.outcomes - self.least, chance / 2)
        high = self.most - least_mean(self.most - self.outcomes, chance / 2) if self.most < np.inf else np.inf
        return low * (1 - _ROUNDING), high + _ROUNDING * self.most


def _least_frequency(events: Array, chance: float) -> float:
    """Clopper and Pearson's exact limit: a quantile of the beta law."""
    hits = int(events.sum())
    return float(special.betaincinv(hits, len(events) - hits + 1, chance)) if hits else 0.0


def least_mean(outcomes: Array, chance: float) -> float:
    """The mean m below which betting on the outcomes would have multiplied one's wealth by over 1/chance.

    A stake s multiplies the wealth by 1 + s*(X/m - 1), which is positive and has mean 1 if m is the true mean. So the
    final wealth, averaged over the stakes, has mean 1, and by Markov's inequality reaches 1/chance with at most that
    chance. The wealth falls as m grows. No variance is estimated, and the outcomes need no upper bound.
    """
    mean, (values, counts) = float(outcomes.mean()), _grouped(outcomes)
    # Steady trials call for large stakes, and many or skewed trials for small ones.
    stakes = np.r_[0.99, 0.75, 0.5 ** np.arange(1, max(11, len(outcomes).bit_length()))]

    def surplus(log_ratio: float) -> float:
        log_wealths = np.log1p(np.outer(stakes, values / (mean * np.exp(log_ratio)) - 1)) @ counts
        return float(special.logsumexp(log_wealths) + np.log(chance / len(stakes)))

    if mean <= 0 or surplus(_LEAST_LOG_RATIO) <= 0:
        return 0.0
    return mean * float(np.exp(optimize.brentq(surplus, _LEAST_LOG_RATIO, 0)))


def _grouped(outcomes: Array) -> tuple[Array, Array]:
    """Fewer values, with weights. Each run of outcomes moves to its two ends and keeps its mean, which costs wealth."""
    ordered = np.sort(outcomes)
    starts = np.arange(0, len(ordered), -(-len(ordered) // _GROUPS))
    sizes = np.diff(starts, append=len(ordered))
    low, high = ordered[starts], ordered[starts + sizes - 1]
    above = np.add.reduceat(ordered - np.repeat(low, sizes), starts) / np.where(high > low, high - low, 1)
    return np.r_[low, high], np.r_[sizes - above, above]


def student_limits(outcomes: Array, error: float, chance: float) -> tuple[float, float]:
    """Student's range about the mean, which is exact for normal trials, and for others an approximation.

    It is widened towards a longer tail, by Cornish and Fisher's term. Trials that miss such a tail do not look skewed,
    so those that are never negative count as no less skewed than a gamma law with their mean and variance, and their
    upper limit spends only a part of its chance.
    """
    count, mean, deviation = len(outcomes), float(outcomes.mean()), float(outcomes.std())
    skew = float(np.mean(((outcomes - mean) / deviation) ** 3)) if deviation else 0.0

    def reach(risk: float, tail: float) -> float:
        quantile = -float(special.stdtrit(count - 1, risk / 2))
        return error * (quantile + max(tail, 0) * (2 * min(quantile, _LARGEST_QUANTILE) ** 2 + 1) / (6 * sqrt(count)))

    if deviation and outcomes.min() >= 0:
        return mean - reach(chance, -skew), mean + reach(chance * _UPPER_SHARE, max(skew, 2 * deviation / mean))
    return mean - reach(chance, -skew), mean + reach(chance, skew)
