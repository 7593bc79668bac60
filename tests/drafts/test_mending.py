"""What is proposed for a false link of a chain leaves the next link true."""

import pytest

from theorycheck.reports.step_view import StepView

CHAIN = r"""\begin{proof} Let $a > 0$ and $b > 0$. Then
\begin{align} a + \sqrt{a^2 + b^2}
  &\le b + %s \\
  &\le %s .
\end{align} \end{proof}"""


@pytest.mark.parametrize(("term", "mended"), [("a", "2 a"), (r"\frac{a}{2}", r"4 \frac{a}{2}")])
def test_the_edit_changes_one_term_by_as_little_as_will_do(judged, term, mended):
    slip, after = judged(CHAIN % (term, "b + 9a")).outcomes
    edit = slip.step.excerpt.edit
    assert (slip.verdict, after.verdict) == ("refuted", "proved")
    assert f"&\\le b + {term} \\\\".replace(edit.old, edit.new) == f"&\\le b + {mended} \\\\"
    assert [each.verdict for each in judged(CHAIN % (mended, "b + 9a")).outcomes] == ["proved", "proved"]
    assert "the links between them can be dropped" in dict(StepView(slip).rows())["chain"]


def test_nothing_is_proposed_that_would_make_the_next_link_false(judged):
    slip, after = judged(CHAIN % ("a", "b + 3a/2")).outcomes
    assert (slip.verdict, after.verdict, slip.step.excerpt.edit) == ("refuted", "proved", None)
    assert "factor" not in [repair.kind for repair in slip.step.excerpt.repairs]
    assert "fail too" in dict(StepView(slip).rows())["chain"]
