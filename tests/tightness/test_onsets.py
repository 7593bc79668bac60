import math

import pytest


def onset(compared, bound, *lines, grid="[10, 1000]"):
    return (
        compared(f"over = {{ n = {grid} }}", "truth = 0", f"bound = '<= {bound}'", "trivial = 1", *lines)
        .onsets[0]
        .first
    )


@pytest.mark.parametrize(
    ("bound", "function"),
    [
        ("sqrt(30*log(n)/n)", lambda n: math.sqrt(30 * math.log(n) / n)),
        ("(n/5)^5*exp(-n/200)", lambda n: (n / 5) ** 5 * math.exp(-n / 200)),
        ("n*exp(-floor(n/12)/40)", lambda n: n * math.exp(-(n // 12) / 40)),
        ("(50 + 10*(-1)^n)/sqrt(n)", lambda n: (50 + 10 * (-1) ** n) / math.sqrt(n)),
        ("1/(n + 1)", lambda n: 1 / (n + 1)),
    ],
)
def test_the_onset_follows_the_last_vacuous_value(compared, bound, function):
    last = max((n for n in range(1, 20_000) if function(n) >= 1), default=0)
    assert onset(compared, bound) == last + 1


def test_the_onset_is_above_a_lone_vacuous_point_of_the_grid(compared):
    assert onset(compared, "1/2 + max(0, 1 - abs(n - 777))", grid="[10, 777, 5000]") == 778


def test_a_bound_that_turns_vacuous_again_has_no_onset(compared):
    assert onset(compared, "1/n + n/10^6") is None


def test_values_that_fail_the_hypotheses_do_not_count(compared):
    assert onset(compared, "20/n + n/10^6", "given = 'n <= 5000'") == 21
    assert onset(compared, "100/n", "given = 'n == 7*floor(n/7)'", grid="[70, 700]") == 105


def test_a_margin_below_the_working_precision_is_no_relapse(compared):
    assert onset(compared, "1 - exp(-n)", grid="[10, 20]") == 1


def test_a_lower_bound_and_a_trivial_bound_that_moves(compared):
    lower = compared("over = { n = [9, 99] }", "truth = 1", "bound = '>= 1 - 8*log(n)/n'", "trivial = 0")
    constant = compared("over = { T = [9, 99] }", "truth = 1", "bound = '<= 40'", "trivial = 'T'")
    assert (lower.onsets[0].first, constant.onsets[0].first) == (27, 41)
