from theorycheck.reports import results
from theorycheck.reports.fields.of_claims import result_fields
from theorycheck.search.result import OUT_OF_TIME, Doubt, Result
from theorycheck.syntax.parser import parse_claim, parse_expr

DOUBT = Doubt("no rule <b>applies</b>", "t - 1 >= 0", 200, "1e-9", {"n": parse_expr("3")})
UNKNOWN = Result(parse_claim("1/n < 2", ["n > 0"], ["n"]), DOUBT, 0.5)


def test_an_unknown_says_what_stuck_what_was_tested_and_what_would_help():
    assert list(results.lines(UNKNOWN))[:-1] == [
        "unknown: no rule <b>applies</b>",
        "    claim     1/n < 2",
        "    given     n > 0",
        "    integer   n",
        "    stuck on  t - 1 >= 0",
        "    tested    200 points; no failure was confirmed",
        "    margin    1e-9 at n = 3, the smallest seen",
    ]
    assert "split the step" in list(results.lines(UNKNOWN))[-1]


def test_more_seconds_are_advised_only_if_the_time_ran_out():
    for doubt, is_advised in ((OUT_OF_TIME, True), (Doubt("the sign of time - 1 is not evident"), False)):
        assert ("seconds" in results.advice(Result(UNKNOWN.claim, doubt, 1))) == is_advised


def test_json_holds_the_reading_and_the_doubt():
    fields = result_fields(UNKNOWN)
    assert (fields["claim"], fields["stuck"], fields["margin_at"]) == ("1/n < 2", "t - 1 >= 0", {"n": "3"})


def test_text_stays_text_in_html():
    page = results.as_html(UNKNOWN)
    assert "<b>" not in page and r"\frac{1}{n} &lt; 2" in page


def test_latex_holds_the_verdict_and_the_hypotheses():
    assert results.as_latex(UNKNOWN) == (
        r"$\displaystyle \textbf{unknown}: \quad \frac{1}{n} < 2 \quad \text{for } n > 0,\; n \in \mathbb{Z}$"
    )
