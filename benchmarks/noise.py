"""How often `tightness` fails true bounds, and finds false ones: python -m benchmarks.noise [SEEDS [WORD]]

With a constant eta = 0.2, one neighbour errs at a point with chance 0.2, and its excess risk is 0.12, whatever n is.
Its squared error for the mean x[1] is 2 at n = 1, if X is standard normal: then no trial is bounded.
With a WORD, only the cases whose names hold it are run.
"""

import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from theorycheck.knn.grids import one_thread
from theorycheck.papers.loading import load_papers
from theorycheck.tightness.comparison import FALSE_ALARMS, LEAST_SINGLE_SHARES, compare, select
from theorycheck.tightness.results import of_trials

COIN = "model = { name = 'constant', eta = 0.2 }\nx = [0]\n"
NORMAL = "model = { name = 'formula', d = 1, x = 'Normal(0, 1)', mean = 'x[1]' }\n"
CHANCE = COIN + "over = { n = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] }\ntruth = 'simulated_pointwise_error(n, 1)'\n"
RISK = COIN + "over = { n = [5, 10, 20] }\ntruth = 'simulated_excess_risk(n, 1)'\n"
RATE = COIN + "over = { n = [1, 4, 16] }\ntruth = 'simulated_pointwise_error(n, 1)'\nfit = 'c'\n"
SQUARES = NORMAL + "truth = 'simulated_squared_error(1, 1)'\n"
LAW = "random = ['X']\ngiven = ['iid(X[i], (i, 1, n))', 'law(X[1], {})']\nover = {{ n = [{}] }}\ntruth = '{}'\n"
MAXIMUM = LAW.format("Normal(0, 1)", 2, "Expect(Max(X[i], (i, 1, n)))")
WALK = LAW.format("Normal(0, 1)", 100, "Expect(Max(Sum(X[i], (i, 1, k)), (k, 0, n)))")
WALKED = "Sum(1/sqrt(2*pi*k), (k, 1, n))"
SPREAD = LAW.format("Exponential(1)", 10, "Var(Sum(X[i], (i, 1, n)))")
LOGNORMAL = LAW.format("Normal(0, 1)", 1, "Expect(exp(3*X[1]))")
PARETO = LAW.format("Uniform(0, 1)", 1, "Expect(X[1]^(-3/4))")
UNSEEN = LAW.format("Normal(0, 1)", 1, "Expect(X[1]*Ind(X[1] > 5))")
# Each bound's table, and one in how many of the seeds it gets.
CASES = {
    "true, a chance with equality": (CHANCE + "bound = '<= 0.2'", 1),
    "true, the same from below": (CHANCE + "bound = '>= 0.2'", 4),
    "true, a fitted rate": (RATE + "bound = '<= c'", 2),
    "true, a risk with equality": (RISK + "bound = '<= 0.12'", 50),
    "true, a squared error with equality": (SQUARES + "bound = '<= 2'", 50),
    "true, a maximum of normals from below": (MAXIMUM + "bound = '>= 1/sqrt(pi)'", 4),
    "true, the same from above": (MAXIMUM + "bound = '<= 1/sqrt(pi)'", 4),
    "true, a variance": (SPREAD + "bound = '>= n'", 20),
    "true, a lognormal mean": (LOGNORMAL + "bound = '>= exp(9/2)'", 10),
    "true, a mean without a variance": (PARETO + "bound = '>= 4'", 10),
    "true, a mean on a rare event": (UNSEEN + "bound = '>= phi(5)'", 10),
    "false by 2%, a maximum of normals from below": (MAXIMUM + "bound = '>= 1.02/sqrt(pi)'", 50),
    "false by 2%, the same from above": (MAXIMUM + "bound = '<= 1/sqrt(pi)/1.02'", 50),
    "false by 5%, the maximum of a walk": (WALK + f"bound = '>= 1.05*{WALKED}'", 100),
    "false by 10%, a variance": (SPREAD + "bound = '>= 1.1*n'", 100),
    "false by 2%, a chance": (CHANCE + "bound = '<= 0.2/1.02'", 50),
    "false by 5%, a chance": (CHANCE + "bound = '<= 0.2/1.05'", 50),
    "false by 5%, a risk": (RISK + "bound = '<= 0.12/1.05'", 100),
    "false by 5%, a risk from below": (RISK + "bound = '>= 0.12*1.05'", 200),
    "false by 5%, a squared error": (SQUARES + "bound = '<= 2/1.05'", 100),
    "false by n^(1/4), a fitted rate": (RATE + "bound = '<= c*n^(-1/4)'", 50),
    "false by n^(1/10), a fitted rate": (RATE + "bound = '<= c*n^(-1/10)'", 50),
}


# The laws of trials from elsewhere, each with mean 1.
TRIALS = {
    "normal": lambda rng, shape: rng.normal(1, 1, shape),
    "exponential": lambda rng, shape: rng.exponential(1, shape),
    "lognormal": lambda rng, shape: rng.lognormal(-1 / 2, 1, shape),
}


def tables(runs: int) -> None:
    """Print how often Student's limits fail a true bound, with equality, on a table with six points."""
    chance = FALSE_ALARMS / LEAST_SINGLE_SHARES
    for (name, draw), count in product(TRIALS.items(), (3, 10, 30, 100)):
        points = draw(np.random.default_rng(count), (runs, 6, count))
        limits = np.array([[of_trials(rows, chance).limits for rows in run] for run in points])
        above, below = (limits[..., 0] > 1).any(axis=1).sum(), (limits[..., 1] < 1).any(axis=1).sum()
        print(f"true, {count} {name} trials a point: {above} upper and {below} lower bounds of {runs} fail", flush=True)


def main(seeds: int, word: str) -> None:
    """Print each case's share of failed runs."""
    with tempfile.TemporaryDirectory() as folder, one_thread():
        path = Path(folder, "noise.toml")
        for name, (table, thinning) in CASES.items():
            if word not in name:
                continue
            path.write_text(f"theorycheck = 1\n[bound.case]\ntrials = 40\n{table}")
            (bound,) = select(load_papers([path]))
            runs, start = max(seeds // thinning, 1), time.perf_counter()
            failed = sum(not compare(bound, seed).as_claimed for seed in range(runs))
            print(
                f"{name}: {failed} of {runs} runs fail, {(time.perf_counter() - start) / runs:.2f} s each", flush=True
            )


if __name__ == "__main__":
    seeds, word = int(sys.argv[1]) if sys.argv[1:] else 1000, "".join(sys.argv[2:])
    main(seeds, word)
    if word in "table":
        tables(10 * seeds)
