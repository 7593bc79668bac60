"""Confidence limits for the mean of independent trials in [0, 1], valid for any number of trials and any law."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from theorycheck.knn.grids import Array, Estimate

# Shares of the wealth to stake on each trial. Steady trials call for large ones, and skewed trials for small ones.
_STAKES = np.r_[0.99, 0.75, 0.5 ** np.arange(1, 11)]
_LEAST_LOG_RATIO = -50.0  # A limit this far below the mean is given as 0.


@dataclass(frozen=True, eq=False)
class Trials:
    """The outcome of each trial: a number from 0 to 1, or whether an event happened."""

    outcomes: Array

    @property
    def estimate(self) -> Estimate:
        """The mean, with one standard error."""
        count, mean = len(self.outcomes), float(self.outcomes.mean())
        if self.outcomes.dtype != bool:
            return Estimate(mean, float(self.outcomes.std(ddof=1) / np.sqrt(count)))
        # One imagined hit and one miss keep the error above 0 when an event is never seen.
        share = (self.outcomes.sum() + 1) / (count + 2)
        return Estimate(mean, float(np.sqrt(share * (1 - share) / count)))

    def limits(self, chance: float) -> tuple[float, float]:
        """A range that misses the true mean with at most this chance, half of it on each side."""
        if self.outcomes.dtype == bool:
            return _least_frequency(self.outcomes, chance / 2), 1 - _least_frequency(~self.outcomes, chance / 2)
        return _least_mean(self.outcomes, chance / 2), 1 - _least_mean(1 - self.outcomes, chance / 2)


def _least_frequency(events: Array, chance: float) -> float:
    """Clopper and Pearson's exact limit: a quantile of the beta law."""
    hits = int(events.sum())
    return float(special.betaincinv(hits, len(events) - hits + 1, chance)) if hits else 0.0


def _least_mean(outcomes: Array, chance: float) -> float:
    """The mean m below which betting on the outcomes would have multiplied one's wealth by over 1/chance.

    A stake s multiplies the wealth by 1 + s*(X/m - 1), which is positive and has mean 1 if m is the true mean. So the
    final wealth, averaged over the stakes, has mean 1, and by Markov's inequality reaches 1/chance with at most that
    chance. The wealth falls as m grows. No variance is estimated.
    """
    mean = float(outcomes.mean())

    def surplus(log_ratio: float) -> float:
        gains = outcomes / (mean * np.exp(log_ratio)) - 1
        log_wealths = [np.log1p(stake * gains).sum() for stake in _STAKES]
        return float(special.logsumexp(log_wealths) + np.log(chance / len(_STAKES)))

    if mean <= 0 or surplus(_LEAST_LOG_RATIO) <= 0:
        return 0.0
    return mean * float(np.exp(optimize.brentq(surplus, _LEAST_LOG_RATIO, 0)))
