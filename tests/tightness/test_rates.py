import pytest

LONG, SHORT, TINY = "[10, 100, 1000, 10000]", "[200, 300, 400]", "[1, 2, 3]"


def fitted(compared, truth, bound, *lines, grid=LONG):
    return compared(f"over = {{ n = {grid} }}", f"truth = '{truth}'", f"bound = '{bound}'", "fit = 'c'", *lines)


@pytest.mark.parametrize("grid", [LONG, SHORT, TINY, "[50, 5000]", "[3000, 30, 300]"])
@pytest.mark.parametrize(
    ("truth", "bound", "verdict"),
    [
        ("3/n", "<= c/n", "fits"),
        ("1/(n + 100)", "<= c/n", "fits"),
        ("1/n + 50/n^2", "<= c/n", "fits"),
        ("1/(sqrt(n) + 10)", "<= c/sqrt(n)", "fits"),
        ("n^(-1/3) - n^(-2/3)/2", "<= c*n^(-1/3)", "fits"),
        ("(2 + sin(n))/n", "<= c/n", "fits"),
        ("1/n + 50/n^2", ">= c/n", "fits"),
        ("n^(-9/10)", "<= c/n", "too-fast"),
        ("log(n + 1)/n", "<= c/n", "too-fast"),
        ("sqrt(log(n + 1)/n)", "<= c/sqrt(n)", "too-fast"),
        ("1/4 + 1/sqrt(n)", "<= 1/4 + c/n", "too-fast"),
        ("n^(-3)", "<= c*exp(-4*n)", "too-fast"),
        ("1/n", ">= c/sqrt(n)", "too-fast"),
        ("1/n", "<= c/sqrt(n)", "too-slow"),
        ("1/n", "<= c*log(n + 1)/n", "too-slow"),
        ("exp(-2*n)", "<= c/n", "too-slow"),
        ("1/sqrt(n)", ">= c/n", "too-slow"),
    ],
)
def test_a_rate_is_told_from_a_term_of_lower_order(compared, truth, bound, verdict, grid):
    result = fitted(compared, truth, bound, grid=grid)
    assert (result.rate.verdict, result.as_claimed) == (verdict, verdict != "too-fast")


def test_the_slope_is_that_of_the_truth_over_the_bound(compared):
    assert fitted(compared, "1/n", "<= c/n^3").rate.slope == pytest.approx(2)
    assert fitted(compared, "1/n", ">= c/n^3").rate.slope == pytest.approx(2)


def test_a_variable_below_1_tends_to_0(compared):
    grid = "[0.001, 0.01, 0.1]"
    slow, fast = fitted(compared, "n^2", "<= c*n", grid=grid).rate, fitted(compared, "n", "<= c*n^2", grid=grid).rate
    assert (slow.verdict, fast.verdict) == ("too-slow", "too-fast")
    assert (slow.slope, fast.slope) == pytest.approx((1, -1))


def test_one_setting_of_the_other_variables_is_enough_to_fail(compared):
    result = compared("over = { n = [10, 100], a = [2, 1, 0.5] }", "truth = 'n^(-a)'", "bound = '<= c/n'", "fit = 'c'")
    assert (result.rate.verdict, result.rate.parameters) == ("too-fast", {"a": 0.5})


def test_hypotheses_keep_the_judgement_to_the_grid(compared):
    assert fitted(compared, "1/sqrt(n)", "<= c/n", "given = 'n <= 10000'").is_too_fast
    assert fitted(compared, "1/n + n/10^12", "<= c/n", "given = 'n <= 10000'").rate.verdict == "fits"
    assert fitted(compared, "1/sqrt(n)", "<= c/n", "given = 'n <= 100'").rate.in_doubt


def test_one_point_has_no_rate(compared):
    assert fitted(compared, "1/n", "<= c/n^2", grid="[10]").rate is None


def test_a_recorded_rate_must_be_too_fast(compared):
    assert fitted(compared, "1/n", "<= c/n^2", "expect = 'too-fast'").as_claimed
    assert not fitted(compared, "1/n", "<= c/n", "expect = 'too-fast'").as_claimed


@pytest.mark.parametrize(("bound", "verdict"), [("c", "fits"), ("c/sqrt(n)", "too-fast"), ("c*n", "too-slow")])
def test_a_simulated_rate(compared, bound, verdict):
    lines = "model = { name = 'constant', eta = 0.7 }", "x = [0]", "trials = 100"
    result = fitted(compared, "simulated_pointwise_error(n, 1)", f"<= {bound}", *lines, grid="[3, 12, 48]")
    assert result.rate.verdict == verdict
