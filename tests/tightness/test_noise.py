import numpy as np
import pytest

from theorycheck.knn.confidence import Trials

# One neighbour errs at x with chance 0.3, whatever n is.
COIN = "model = { name = 'constant', eta = 0.7 }", "x = [0]", "over = { n = [1, 2, 3] }"
ERROR = "truth = 'simulated_pointwise_error(n, 1)'"


@pytest.mark.parametrize(
    ("draw", "mean"),
    [
        (lambda rng, count: rng.random(count), 1 / 2),
        (lambda rng, count: rng.beta(0.05, 5, count), 0.05 / 5.05),
        (lambda rng, count: np.where(rng.random(count) < 0.02, 1.0, 0.1), 0.118),
        (lambda rng, count: np.where(rng.random(count) < 0.02, 0.0, 0.5), 0.49),
        (lambda rng, count: rng.random(count) < 0.01, 0.01),
    ],
)
@pytest.mark.parametrize("count", [2, 40])
def test_limits_hold_for_few_skewed_or_rare_trials(draw, mean, count):
    rng = np.random.default_rng(0)
    limits = [Trials(draw(rng, count)).limits(0.05) for _ in range(100)]
    assert sum(not low <= mean <= high for low, high in limits) <= 5


def test_equal_trials_do_not_close_the_limits():
    low, high = Trials(np.full(40, 0.5)).limits(1e-6)
    assert 0.3 < low < 0.4 and 0.6 < high < 0.7
    assert Trials(np.zeros(40, bool)).limits(1e-6) == pytest.approx((0, 1 - 5e-7 ** (1 / 40)))


@pytest.mark.parametrize("sign", ["<=", ">="])
def test_a_bound_and_steps_that_hold_with_equality_never_fail(compared, sign):
    steps = f"steps = [{{ is = '{sign} 0.3' }}, {{ is = '{sign} simulated_pointwise_error(n + 9, 1)' }}]"
    for seed in range(5):
        result = compared(*COIN, ERROR, steps, f"bound = '{sign} 0.3'", "trials = 10", seed=seed)
        assert result.as_claimed and not any(loss.fails for row in result.rows for loss in row.steps)


@pytest.mark.parametrize("bound", ["<= 0.27", ">= 0.33"])
def test_more_trials_find_a_violation_that_the_first_cannot_show(compared, bound):
    result = compared(*COIN, ERROR, f"bound = '{bound}'", "trials = 200")
    assert result.violations and all(row.error < 0.01 for row in result.violations)


def test_a_false_step_is_found_and_a_loose_bound_costs_no_more_trials(compared):
    stepped = compared(*COIN, ERROR, "steps = [{ is = '<= 0.25' }]", "bound = '<= 1'", "trials = 200")
    assert all(row.steps[0].fails for row in stepped.rows) and not stepped.violations
    assert all(row.error > 0.03 for row in compared(*COIN, ERROR, "bound = '<= 1'", "trials = 200").rows)


def test_a_false_bound_on_a_risk_is_found(compared):
    lines = "model = { name = 'constant', eta = 0.2 }", "truth = 'simulated_excess_risk(20, 1)'", "trials = 40"
    assert compared(*lines, "bound = '<= 0.1'").violations
    assert not compared(*lines, "bound = '<= 0.12'").violations


def test_an_event_never_seen_does_not_violate_a_small_lower_bound(compared):
    lines = "model = { name = 'constant', eta = '1 - 1e-9' }", "x = [0]", "truth = 'simulated_pointwise_error(1, 1)'"
    assert compared(*lines, "bound = '>= 1e-9'", "trials = 2").as_claimed
