import numpy as np
import pytest

from theorycheck.errors import InputError
from theorycheck.knn.curve import learning_curve
from theorycheck.knn.dataset import from_arrays
from theorycheck.knn.models import Atoms, ConstantEta, Custom, Logistic, Rectangle
from theorycheck.knn.pointwise import pointwise_error, radius_of_mass
from theorycheck.knn.risk import excess_risk
from theorycheck.knn.simulation import Plan, radius_trials, simulate_excess_risk, simulate_pointwise_error
from theorycheck.knn.votes import radius_above, radius_below

TWO_ATOMS = Atoms((0, 1), (0.2, 0.8), (2 / 3, 1 / 30))


def assert_agrees(simulated, exact):
    assert abs(simulated.value - exact) < 4 * simulated.error < exact / 4


@pytest.mark.parametrize(
    ("model", "n", "k"),
    [
        (Logistic(1), 60, 4),
        (Logistic(7, 0.5, "probit"), 100, 11),
        (Logistic(3, 0), 80, 6),
        (Rectangle(2), 80, 30),
        (Rectangle(15), 60, 21),
        (Rectangle(4, 0), 60, 3),
        (ConstantEta(0.3, 2), 40, 2),
    ],
)
def test_simulated_risk_agrees_with_the_exact_one(model, n, k):
    assert_agrees(simulate_excess_risk(model, n, k, Plan(80, workers=1)), excess_risk(model, n, k).value)


@pytest.mark.parametrize(
    ("model", "x"), [(Logistic(5), [0.5, 2]), (Logistic(5), [-0.5, 2]), (Rectangle(6), [0.9, 1.2]), (TWO_ATOMS, [0])]
)
def test_simulated_pointwise_error_agrees_with_the_exact_one(model, x):
    assert_agrees(simulate_pointwise_error(model, x, 50, 10, Plan(4000)), pointwise_error(model, x, 50, 10).value)


def test_simulated_radii_have_the_beta_law():
    model, x = Logistic(4), [1, 1]
    within = radius_of_mass(model, x, 0.08), radius_of_mass(model, x, 0.16)
    exact = radius_below(50, 5, 0.08).value + radius_above(50, 5, 0.16).value
    assert_agrees(radius_trials(model, x, 50, 5, within, Plan(4000)).estimate, exact)


def test_an_event_never_seen_still_has_an_error():
    value, error = simulate_pointwise_error(ConstantEta(1), [0], 5, 1, Plan(100))
    assert value == 0 and error > 0.005


def test_a_user_brings_a_sampler_and_eta():
    noiseless = Custom(lambda rng, count: rng.random(count), lambda x: x[:, 0] > 0.5)
    assert_agrees(simulate_excess_risk(noiseless, 20, 1, Plan(400)), 1 / 42)
    with pytest.raises(InputError, match="between 0 and 1"):
        simulate_excess_risk(Custom(noiseless.sample, lambda x: 2 * x), 20, 1, Plan(2))


def test_a_seed_gives_the_same_numbers_on_any_workers_and_on_a_cluster():
    distributed = pytest.importorskip("distributed")

    def risk(**plan):
        return simulate_excess_risk(Rectangle(5), 60, 7, Plan(25, **plan))

    points = np.random.default_rng(0).standard_normal((2300, 3))
    data = from_arrays(points[:200], points[:200, 0] > 0, points[200:], points[200:, 0] > 0)
    assert risk(seed=3, workers=1) == risk(seed=3, workers=3) != risk(seed=4)
    options = {"n_workers": 1, "processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        assert risk(seed=3, scheduler=cluster.scheduler_address) == risk(seed=3)
        (remote,) = learning_curve(data, [(200, 5)], scheduler=cluster.scheduler_address)
    assert (remote.wrong == learning_curve(data, [(200, 5)])[0].wrong).all()
