"""The integrals against closed forms, plain quadrature and sampling, none of which shares their code."""

from math import comb

import numpy as np
import pytest
from scipy import integrate, special

from theorycheck.errors import InputError
from theorycheck.knn.complexity import learnable_risk, majorant, margin_integral
from theorycheck.knn.counts import rounded_down, sample_size
from theorycheck.knn.models import Atoms, ConstantEta, Logistic, Rectangle, build
from theorycheck.knn.pointwise import learnability, pointwise_error, radius_of_mass, signal_strength
from theorycheck.knn.risk import bayes_risk, disagreement, excess_risk, least_excess_risk
from theorycheck.knn.votes import radius_above, radius_below

TWO_ATOMS = Atoms((0, 1), (1 / 5, 4 / 5), (2 / 3, 1 / 30))


def normal_mean(function):
    return integrate.quad(lambda s: function(s) * np.exp(-s * s / 2), -12, 12, points=[0])[0] / np.sqrt(2 * np.pi)


def binomial(n, p, counts):
    return sum(comb(n, j) * p**j * (1 - p) ** (n - j) for j in counts)


def assert_within_error(estimate, truth):
    assert abs(estimate.value - truth) <= estimate.error < 3e-3 * truth


def test_bayes_risks():
    assert_within_error(bayes_risk(Logistic(7)), normal_mean(lambda s: special.expit(-abs(s))))
    assert_within_error(bayes_risk(Logistic(1, link="probit")), 1 / 4)
    halves = integrate.dblquad(lambda y, x: special.expit(y - 2 * x) / 8, -1, 1, -4, lambda x: 2 * x)[0]
    assert_within_error(bayes_risk(Rectangle(5)), halves)


@pytest.mark.parametrize("model", [Logistic(1), Logistic(40), Rectangle(2), Rectangle(9, 0)])
def test_a_vote_of_the_whole_sample_is_a_coin_toss(model):
    assert_within_error(excess_risk(model, 10, 10), 1 / 2 - bayes_risk(model).value)
    assert_within_error(disagreement(model, 7, 7), 1 / 2)


def test_one_neighbour_tends_to_the_limit_of_cover_and_hart():
    limit = normal_mean(lambda s: 2 * special.expit(s) * special.expit(-s) - special.expit(-abs(s)))
    assert_within_error(excess_risk(Logistic(2), 10**10, 1), limit)


def test_without_noise_on_a_line_the_risk_is_half_a_gap_between_points():
    assert_within_error(excess_risk(Logistic(1, noise=0), 10**5, 1), 1 / (2 * 10**5))


def test_in_high_dimensions_the_risk_has_its_normal_limit():
    # The lean is s*E[S(2 eta - 1)]*2*phi(z)/(rho*sqrt(6d)), where Phi(z) = rho.
    d, n, k = 10**6, 10**8, 10**7
    slope = normal_mean(lambda s: s * np.tanh(s / 2)) * 20 * np.exp(-(special.ndtri(0.1) ** 2) / 2)
    slope *= np.sqrt(k / (12 * np.pi * d))
    limit = normal_mean(lambda s: np.tanh(abs(s) / 2) * special.ndtr(-abs(s) * slope))
    assert excess_risk(Logistic(d), n, k).value == pytest.approx(limit, rel=2e-3)


@pytest.mark.parametrize(("eta", "wrong"), [(0.75, range(2)), (0.25, range(2, 5))])
def test_with_a_constant_eta_a_tie_votes_1(eta, wrong):
    assert excess_risk(ConstantEta(eta), 30, 4).value == pytest.approx(binomial(4, eta, wrong) / 2)


def test_with_atoms_the_error_is_a_sum_over_how_many_points_lie_at_x():
    n, k = 30, 12

    def error(m):
        return sum(
            binomial(m, 2 / 3, [j]) * binomial(k - m, 1 / 30, range(min(6 - j, k - m + 1))) for j in range(m + 1)
        )

    exact = sum(binomial(n, 1 / 5, [m]) * error(min(m, k)) for m in range(n + 1))
    assert pointwise_error(TWO_ATOMS, [0], n, k).value == pytest.approx(exact, rel=1e-4)
    assert learnability(TWO_ATOMS, [0], 2 / 5).value == pytest.approx(np.sqrt(2 / 5))
    assert learnability(TWO_ATOMS, [0], 1 / 20).value == np.inf
    assert signal_strength(TWO_ATOMS, [0], 1).value == pytest.approx(2)


@pytest.mark.parametrize(("d", "radius"), [(2, 0.01), (3, 1.5), (50, 2), (50, 7), (2000, 44)])
def test_signal_strength_against_plain_quadrature(d, radius):
    def mass(sign):
        def density(u):
            return np.exp(-u * u / 2) * special.expit(sign * u) * special.chndtr(radius**2 - (u - 0.7) ** 2, d - 1, 4)

        reach = min(radius, 12)
        return integrate.quad(density, 0.7 - reach, 0.7 + reach, epsabs=0)[0]

    assert signal_strength(Logistic(d), [-0.7, 2], radius).value - 1 == pytest.approx(mass(1) / mass(-1) - 1, rel=1e-3)


def test_learnability_and_radius_against_a_large_sample():
    model, x, rng = Rectangle(4), np.array([0.9, 1.2, 1, 0]), np.random.default_rng(0)
    points = model.sample(rng, 400_000)
    distances = np.linalg.norm(points - x, axis=1)
    means = model.eta(points[np.argsort(distances)]).cumsum()[20_000:80_000] / np.arange(20_001, 80_001)
    assert learnability(model, x, 0.1).value == pytest.approx(np.sqrt(0.1) * (min(means / (1 - means)) - 1), rel=0.02)
    assert radius_of_mass(model, x, 0.1) == pytest.approx(np.quantile(distances, 0.1), rel=0.005)


def test_majorant_is_the_mass_of_the_points_of_low_learnability():
    model, rho, t = Logistic(4), 0.1, 0.8
    points = model.sample(np.random.default_rng(0), 250)
    levels = np.array([learnability(model, x, rho).value for x in points]) / np.abs(model.eta(points) - 1 / 2)
    psi = majorant(model, rho, t).value
    assert 0.2 < psi < 0.8 and psi == pytest.approx(np.mean(levels <= t), abs=0.09)
    assert learnable_risk(model, rho, 0, 0).value == pytest.approx(1 - 2 * bayes_risk(model).value, rel=1e-3)


def test_margin_integral():
    truth = normal_mean(lambda s: np.tanh(abs(s) / 2) / 2 * np.exp(-300 * np.tanh(s / 2) ** 2 / 4))
    assert_within_error(margin_integral(Logistic(3), 300), truth)


def test_the_best_k_is_as_good_as_any():
    k, risk = least_excess_risk(Logistic(5), 24)
    assert risk.value == excess_risk(Logistic(5), 24, k).value
    assert risk.value - risk.error <= min(excess_risk(Logistic(5), 24, other).value for other in range(1, 25))


def test_radius_tails_are_binomial():
    assert radius_above(40, 5, 0.2).value == pytest.approx(binomial(40, 0.2, range(6)))
    assert radius_below(40, 5, 0.02).value == pytest.approx(binomial(40, 0.02, range(6, 41)))


def test_rules_round_down_exactly():
    assert [rounded_down(rule, n=1000) for rule in ("n^(1/3)", "n/12", "log(n)/log(10)", "0.29*n/10")] == [
        10,
        83,
        3,
        29,
    ]
    assert sample_size("1e6") == sample_size("10^6") == 10**6


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: sample_size("2.5"), "whole number"),
        (lambda: rounded_down("m/2", n=4), "mentions m"),
        (lambda: rounded_down("log(n - 4)", n=4), "no value at n = 4"),
        (lambda: excess_risk(Logistic(3), 5, 6), "between 1 and n"),
        (lambda: Rectangle(1), "d from 2"),
        (lambda: Atoms((0, 1), (0.5, 0.6), (0, 1)), "sum to 1"),
        (lambda: build("logistic", {"d": 2, "eta": (0.5,)}), "not eta"),
        (lambda: pointwise_error(Rectangle(3), [2, 0], 9, 3), "x1"),
        (lambda: pointwise_error(TWO_ATOMS, [0.5], 9, 3), "atoms alone"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
