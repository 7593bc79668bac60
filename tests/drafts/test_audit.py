"""What the author is told: a slip only where no likely assumption saves the step."""

import pytest


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (r"Let $0<x\le1$. Then $x^2\le x$.", ["proved"]),
        (r"Let $x>0$. Then $x^2\le x$.", ["refuted"]),
        (r"For all real $x$, $e^x\le1+x+x^2/2$.", ["refuted"]),
        (r"Let $x>0$. Then $\log(1-x)\le 0$.", ["undefined"]),
        (r"\begin{lemma}Let $x>1$ and $x<0$. Then $x^2<x$.\end{lemma}", ["vacuous"]),
        (r"Let $c>0$. Then $c\Pr[A]\le c$ and $\|v\|+c>0$.", ["proved", "proved"]),
        (r"Let $t>0$. Then $\Pr[X>t]\le e^{-t}$.", ["skipped"]),
        (r"Let $t>0$. Then $R\le t$.", ["skipped"]),
        (r"Then $\mathbb{E}[X]\le2\mathbb{E}[X]$.", ["question"]),
        (r"Let $x>0$. The bound $x^2\le x$ is false.", ["skipped"]),
        (r"Let $x>0$. Suppose for contradiction that it is not so. Then $2x<x$.", ["question"]),
        (r"For $x>0$ small enough, $x^2\le x$.", ["question"]),
        (r"Let $x>0$. There is $C>0$ such that $2x\le Cx$.", ["question"]),
        (r"Let $1\le i,j\le n$. Clearly $i\ne j$.", ["skipped"]),
        (r"Let $n\ge1$. Then $n+1\lesssim n$ and $n^2\lesssim n$.", ["proved", "skipped"]),
    ],
)
def test_kind_of_finding(judged, text, kinds):
    assert [finding.kind for finding in judged(text).findings] == kinds


@pytest.mark.parametrize(
    ("text", "enough"),
    [
        (r"Then $x\le x^2$.", "x >= 1"),
        (r"Let $a,b>0$. On this event $a\le b$. Hence $a+b\le2b$.", "a <= b"),
    ],
)
def test_failure_that_a_likely_assumption_mends_is_a_question(judged, text, enough):
    finding = judged(text).findings[-1]
    assert (finding.verdict, list(map(str, finding.holds_if))) == ("unknown", [enough])


def test_slip_is_shown_at_a_point_that_meets_the_likely_assumptions(judged):
    [finding] = judged(r"Let $n\ge1$. Then $n^2\le n+1$.").findings
    assert finding.kind == "refuted"
    assert finding.result.witness["n"].rational.q == 1


@pytest.mark.parametrize(("last", "ends"), [("3x", "proved"), ("x/3", "refuted")])
def test_false_link_says_whether_the_ends_of_its_chain_hold(judged, last, ends):
    first, _ = judged(rf"Let $x>0$. Then $x\le x/2\le {last}$.").findings
    assert (first.kind, first.ends.verdict) == ("refuted", ends)


def test_statement_inherits_a_gap_and_is_never_verified(judged):
    text = r"""
    \begin{lemma}\label{a} Let $x>0$. Then $x<2x$.\end{lemma}
    \begin{lemma}\label{b} Let $x>0$. Then $2x<x$.\end{lemma}
    \begin{theorem} All is well.\end{theorem} \begin{proof} By Lemma~\ref{b}.\end{proof}"""
    statuses = [(s.statement.id, s.status, tuple(s.rests_on)) for s in judged(text).audit.statements]
    assert statuses == [("lemma-1", "conditional", ()), ("lemma-2", "false", ()), ("theorem-1", "gap", ("lemma-2",))]
    assert [finding.step.statement for finding in judged(text, only="theorem-1").findings] == ["lemma-2"]


def test_a_comment_uses_the_macros_of_its_own_line(judged):
    text = "\\newcommand{\\top}{2}\n% theorycheck: given 0 \\le x \\le \\top\nSo $x^2 \\le x$. \\renewcommand{\\top}{1}"
    assert [finding.kind for finding in judged(text).findings] == ["refuted"]
