"""The chart, the evaluator and the optimiser that samples, witnesses and constants share."""

from random import Random

import pytest
from flint import arb, ctx, fmpq

from tests.kernel.forging import claim_of
from theorycheck.kernel.context import Context
from theorycheck.kernel.numerics.reals import ball
from theorycheck.kernel.precision import PRECISION
from theorycheck.search.points.charts import FAR_END, MIDDLE, NEAR_END, Chart, Coordinate
from theorycheck.search.points.descent import Descent
from theorycheck.search.points.estimates import Estimates
from theorycheck.search.points.margins import Level, Margin
from theorycheck.search.samples import samples_of
from theorycheck.syntax.parser import parse_expr


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(2 * PRECISION):
        yield


def context_of(given):
    claim = claim_of(f"1 == 1; {given}")
    return Context.of(claim.hypotheses(), claim.integers)


def chart_of(given):
    context = context_of(given)
    return Chart(context, sorted(context.names))


def lowest(formula, given):
    chart, tree = chart_of(given), parse_expr(formula)

    def look(coordinates):
        values = chart.locate(coordinates)
        is_known = values is not None and ball(values[tree]).is_finite()
        return Margin(Level.TRUE, ball(values[tree]).upper()) if is_known else Margin(Level.UNKNOWN)

    descent = Descent(look, reach=5, steps=200, flatness=1e-30, grid=16)
    found = descent.descend(descent.probe((MIDDLE,) * len(chart.axes)))
    if chart.axes[0].is_whole:
        found = descent.hop(found, 0)
    return found.margin.score, chart.locate(found.coordinates).point


@pytest.mark.parametrize(
    "given", ["x > 0", "x <= -3", "0 < x < y < 1", "x*y >= 4; y > 0", "x > 0; x < 10^40", "x != 1"]
)
def test_the_coordinates_of_a_point_lead_back_to_it(given):
    chart, random = chart_of(given), Random(0)
    for _ in range(20):
        start = tuple(Coordinate(arb(random.uniform(-3, 3))) for _ in chart.axes)
        again = chart.coordinates(chart.locate(start).point)
        assert all(abs(old.t - new.t) < 1e-20 for old, new in zip(start, again, strict=True))


@pytest.mark.parametrize(("given", "first", "last"), [("1 < n < 7", 2, 6), ("-5/2 <= n <= sqrt(50)", -2, 7)])
def test_the_ends_of_an_integer_are_rounded_inward(given, first, last):
    chart = chart_of(given)
    assert [chart.locate((end,)).point["n"] for end in (NEAR_END, FAR_END)] == [first, last]


@pytest.mark.parametrize("given", ["0 < x < y < 1", "1 <= m <= n", "x^2 + y^2 <= 1; x + y > 1", "sin(x) > 1/2"])
def test_samples_meet_their_hypotheses(given):
    context = context_of(given)
    samples = samples_of(context)
    assert samples.count >= 20
    assert all(map(samples.allow, context.facts))
    assert all(x.is_integer() for name in context.integers for x in samples[parse_expr(name)])


@pytest.mark.parametrize("formula", ["1 - x/y + x^2", "log(x - 1/2)*max(x, y)^y", "Integral(exp(-t*x), (t, 0, y))"])
def test_a_column_holds_the_estimates_at_its_points(formula):
    samples, tree = samples_of(context_of("0 < x < 1; 0 < y < 2")), parse_expr(formula)
    for index, value in enumerate(samples[tree][:12]):
        alone = ball(Estimates(samples.point(index, "xy"), 30)[tree])
        assert value.is_finite() == alone.is_finite()
        assert value.overlaps(alone)


def test_an_estimate_stays_exact_so_that_a_tie_shows():
    assert Estimates({"x": fmpq(1, 9)})[parse_expr("sqrt(x)/x - 3")] == 0


def test_a_slow_function_is_tried_on_a_huge_argument_only_with_patience():
    point, tree = {"n": fmpq(10**8)}, parse_expr("poisson_cdf(3, n)")
    assert not Estimates(point)[tree].is_finite()
    assert Estimates(point, patience=100)[tree].is_finite()


@pytest.mark.parametrize(
    ("formula", "given", "least"),
    [
        ("x*log(x)", "x > 0", "-1/E"),
        ("10^500*(x + 2/x)", "x > 0", "10^500*sqrt(8)"),
        ("x + y + 1/(x*y^2)", "x > 0; y > 0", "sqrt(8)"),
        ("-n*p^2*(1 - p^2)^n", "0 <= p <= 1; n >= 1", "-1/E"),  # Approached only along a narrow valley.
    ],
)
def test_a_minimum_is_found_beyond_the_accuracy_of_doubles(formula, given, least):
    assert abs(lowest(formula, given)[0] / Estimates({})[parse_expr(least)] - 1) < 1e-18


def test_the_best_integer_is_found_and_an_idle_variable_stays():
    assert lowest("-n^3*(999/1000)^n", "n >= 1")[1] == {"n": 2998}
    assert lowest("x + 1/x + sin(y)^2 + cos(y)^2", "x > 0; y > 0")[1]["y"] == 1
