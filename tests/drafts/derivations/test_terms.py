"""Any formula is read as a term, and terms are changed without capturing a variable."""

import pytest

from theorycheck.drafts.derivations.terms import replaced, substitute, variable
from theorycheck.drafts.derivations.typesetting import latex


@pytest.fixture
def term(draft):
    return lambda text: draft(rf"We have \[ {text} \le 0 \]").sources.ledger.said[-1].sides[0]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (r"\sum_{i \in [n]} a_i + b", r"\sum_{1 \le i \le n} a_i + b"),
        (r"\sum_{i=1}^n a_i - b_i", r"\sum_{1 \le i \le n} (a_i - b_i)"),
        (r"a_1 + \dots + a_n", r"\sum_{1 \le i \le n} a_i"),
        (r"\mathbb{E} (X - 1)^2", r"\mathbb{E}[(X - 1)^2]"),
        (r"\Pr(X > t, Y \le 1)", r"\Pr[t < X \text{ and } Y \le 1]"),
        (r"e^{2 (e^{s^*} - 1)}", r"\exp(2 (\exp(s^{*}) - 1))"),
        (r"x^T A x", r"x^\top A x"),
        (r"\gamma^T x", r"\gamma^T x"),
        (r"\nabla f(x + t y)", r"\nabla f(x + t y)"),
        (r"\log 2n/\delta", r"\log(\frac{2 n}{\delta})"),
        (r"\log n / n", r"\frac{\log(n)}{n}"),
        (r"2exp(x) + Regret_T", r"2 \exp(x) + \mathrm{Regret}_T"),
        (r"\sum_{ij=1}^d a_{ij}", r"\sum_{1 \le i \le d} \sum_{1 \le j \le d} a_{i,j}"),
        (r"\sin^{-1}(x)", r"\asin(x)"),
        (r"\int_0^1 \frac{x dx}{1 + x}", r"\int_{0 \le x \le 1} \frac{x}{1 + x}"),
        (r"\int_0^1 dx g(x)", r"\int_{0 \le x \le 1} g(x)"),
        (r"(\eta g_t)^T x + \nabla_t^T x", r"(\eta g_t)^\top x + \nabla_t^\top x"),
        (r"P[A \cup B]", r"\Pr[A \text{ or } B]"),
        (r"C^{\text{\,}} \Tilde{y}", r"C \tilde{y}"),
        (r"a/2b", r"\frac{a}{2 b}"),
    ],
)
def test_formula_is_read_as_its_author_means_it(term, text, read):
    assert latex(term(text)) == read


def test_notation_without_a_meaning_still_depends_on_its_symbols(term):
    assert term(r"|A_t \cup \{x\}|").free == {"t", "x"}


def test_substitution_renames_a_variable_that_would_capture(term):
    changed = substitute(term(r"\sum_{i=1}^n a_i x"), {"x": variable("i")})
    assert changed.free == {"i", "n"}


def test_part_is_replaced_only_where_its_variables_mean_the_same(term):
    whole = term(r"a_i + \sum_{i=1}^n a_i")
    assert latex(replaced(whole, term("a_i"), term("b_i"))) == r"b_i + \sum_{1 \le i \le n} a_i"
