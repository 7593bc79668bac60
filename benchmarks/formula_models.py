"""Times k-NN on formula models beside scikit-learn and faiss: python -m benchmarks.formula_models [SECONDS]

Each program gets one thread, and SECONDS of processor time for each case. A trial draws a training set and 512 test
points, and gives the excess risk or the squared error. The peers use the laboratory's low-variance estimate of the
excess risk, and scikit-learn the faster of a k-d tree and brute force. The laboratory averages out the labels, so its
trials vary less, and the time for the same standard error is shown too. Needs the `bench` extra.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import faiss
import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from threadpoolctl import threadpool_limits

from theorycheck.knn import simulation
from theorycheck.knn.grids import Array
from theorycheck.knn.neighbourhoods import nearest_rows
from theorycheck.places import Place
from theorycheck.syntax.structured import StructuredParser
from theorycheck.tightness.bounds import WrittenFormula
from theorycheck.tightness.formula_model import FormulaModel, formula_model

TESTS = 512
LEAST_TRIALS = 40
SIZES = {1000: (1, 10, 100), 10_000: (1, 100, 1000), 100_000: (1, 300)}
DIMENSIONS = (1, 2, 5, 20, 100)
Predictor = Callable[[Array, Array, Array, int], Array]


def cube(d: int, label: str) -> FormulaModel:
    """The uniform law on the cube, with x[1] for eta or for the mean, which has standard normal noise."""
    texts = {"d": str(d), "x": "Uniform(0, 1)", label: "x[1]"} | ({"noise": "Normal(0, 1)"} if label == "mean" else {})
    place = Place(Path(__file__), 1)
    return formula_model({key: [WrittenFormula(t, StructuredParser(t).tree(), place)] for key, t in texts.items()}, {})


def with_sklearn(algorithm: str, train: Array, labels: Array, test: Array, k: int) -> Array:
    rule = KNeighborsClassifier if labels.dtype == bool else KNeighborsRegressor
    return rule(k, algorithm=algorithm).fit(train, labels).predict(test)


def with_faiss(train: Array, labels: Array, test: Array, k: int) -> Array:
    return vote(labels[faiss.knn(test.astype(np.float32), train.astype(np.float32), k)[1]])


def with_ours(train: Array, labels: Array, test: Array, k: int) -> Array:
    return vote(labels[nearest_rows(train, test, k)])


def vote(labels: Array) -> Array:
    return labels.mean(axis=1) >= 0.5 if labels.dtype == bool else labels.mean(axis=1)


def peer_trial(predict: Predictor, label: str, d: int, n: int, k: int, rng: np.random.Generator) -> Array:
    train, test = rng.random((n, d)), rng.random((TESTS, d))
    if label == "mean":
        return np.mean((predict(train, train[:, 0] + rng.normal(size=n), test, k) - test[:, 0]) ** 2, keepdims=True)
    lean = 2 * test[:, 0] - 1
    return np.mean(np.abs(lean) * (predict(train, rng.random(n) < train[:, 0], test, k) != (lean >= 0)), keepdims=True)


def timed(trials: Callable[[np.random.Generator], Array], seconds: float, least: int) -> tuple[float, Array]:
    """The processor seconds of a trial, and the outcomes."""
    rng, outcomes, start = np.random.default_rng(0), [], time.process_time()
    while len(outcomes) < least or time.process_time() - start < seconds:
        outcomes.extend(trials(rng))
    return (time.process_time() - start) / len(outcomes), np.array(outcomes)


def shown(ratio: float) -> str:
    """Where noise is nearly all of the squared error, averaging it out gains more than is worth printing."""
    return f"{ratio:12.1f}" if ratio < 1000 else f"{'over 1000':>12}"


def case(label: str, d: int, n: int, k: int, seconds: float) -> list[float]:
    """Print a line. Return how many times as long scikit-learn and faiss take for a trial, and for the same error."""
    batch = simulation.excess_risks if label == "eta" else simulation.squared_biases
    ours, outcomes = timed(partial(batch, cube(d, label), n, k, count=simulation.batch_size(n)), seconds, LEAST_TRIALS)
    algorithms = ("kd_tree", "brute")[d > 15 :]
    runs = [timed(partial(peer_trial, partial(with_sklearn, a), label, d, n, k), seconds, 2) for a in algorithms]
    runs.append(timed(partial(peer_trial, with_faiss, label, d, n, k), seconds, 2))
    # Any exact search gives a peer's trials the same law, so the fastest one finds their variance.
    theirs = timed(partial(peer_trial, with_ours, label, d, n, k), seconds, LEAST_TRIALS)[1]
    gain = theirs.var(ddof=1) / outcomes.var(ddof=1)
    ratios = [min(taken for taken, _ in runs[:-1]) / ours, runs[-1][0] / ours]
    ratios += [ratio * gain for ratio in ratios]
    print(f"{label:5}{d:4}{n:8}{k:7}{1000 * ours:9.2f}" + "".join(map(shown, ratios)), flush=True)
    return ratios


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if sys.argv[1:] else 0.3
    print(" " * 33 + "times as long a trial   for the same error")
    print("model   d       n      k       ms" + "     sklearn       faiss" * 2)
    with threadpool_limits(1):
        grid = [(label, d, n, k) for label, d, n in product(("eta", "mean"), DIMENSIONS, SIZES) for k in SIZES[n]]
        columns = list(zip(*(case(*each, seconds) for each in grid), strict=True))
    for name, pick in (("least", min), ("median", statistics.median)):
        print(f"{name:33}" + "".join(shown(pick(column)) for column in columns))
