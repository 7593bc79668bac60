import numpy as np
import pytest

from theorycheck.knn.neighbourhoods import nearest_rows

DRAWS = {
    "uniform": lambda rng, shape: rng.random(shape),
    "tied": lambda rng, shape: rng.poisson(2, shape).astype(float),
    "far clusters": lambda rng, shape: rng.normal(size=shape) + 1e7 * rng.integers(2, size=(shape[0], 1)),
    "heavy": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "tiny": lambda rng, shape: 1e-60 * rng.normal(size=shape),
    "constant": lambda rng, shape: np.ones(shape),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
@pytest.mark.parametrize("d", [1, 2, 9, 20])
def test_the_rows_are_those_of_a_stable_sort(draw, d, monkeypatch):
    monkeypatch.setattr("theorycheck.knn.neighbourhoods._LARGEST_UNTILED", 0 if d == 9 else 10**6)
    rng = np.random.default_rng(d)
    for n, ks in {3: (1, 2, 3), 3000: (1, 7, 300)}.items():
        train, test = np.split(draw(rng, (n + 70, d)), [n])
        order = np.argsort([((train - point) ** 2).sum(axis=1) for point in test], axis=1, kind="stable")
        for k in ks:
            assert (np.sort(nearest_rows(train, test, k)) == np.sort(order[:, :k])).all()
