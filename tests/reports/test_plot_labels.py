import pytest

pytest.importorskip("matplotlib")

from theorycheck.reports import plot_labels  # noqa: E402


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("the constant C_alpha in (44)", r"the constant $C_{\alpha}$ in (44)"),
        ("tau, and the rate sqrt(d/n)", r"$\tau$, and the rate $\sqrt{d/n}$"),
        (r"for $a \le b$, at 5$", r"for $a \leq b$, at 5\$"),
        (r"$\nosuch{x}$", r"\$\nosuch{x}\$"),
    ],
)
def test_words_are_typeset_where_they_can_be(text, shown):
    assert plot_labels.words(text) == shown


def test_variables_numbers_and_truths():
    assert plot_labels.setting({"mu": 1e-7, "batch_size": 32, "a": -2}, {"a": r"\hat a"}) == (
        "$\\mu$ = $10^{-7}$, batch size = 32, $\\hat a$ = \N{MINUS SIGN}2"
    )
    truths = ("simulated_excess_risk(n, 1)", "regret", "Phi(-x)", "binom_cdf(k, n, p)")
    assert [plot_labels.quantity(text, {}) for text in truths] == ["excess risk", "regret", r"$\Phi(-x)$", "value"]
