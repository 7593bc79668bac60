"""Ranges and definitions, however they are said, become the hypotheses of the steps that they are for."""

import pytest


@pytest.fixture
def hypotheses(draft):
    def of(statement, step="a+b<2a"):
        found = draft(rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}} So ${step}$.\end{{proof}}")
        return sorted(map(str, found.steps[-1].setting.hypotheses))

    return of


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Let $a$ be a non negative number.", ["a >= 0"]),
        ("Let $a$ be a negative number, and $b$ be nonzero.", ["a < 0", "b != 0"]),
        ("Fix a positive step size $a$.", ["a > 0"]),
        ("Fix $a$ and $b$ in $(0,1]$.", ["0 < a", "0 < b", "a <= 1", "b <= 1"]),
        ("Let $a$ be strictly between 0 and $2$.", ["0 < a", "a < 2"]),
        ("Let $a$ be an integer larger than or equal to 3.", ["a >= 3", "integer a"]),
        ("Assume that $a$ is at most $b$.", ["a <= b"]),
        ("Let $a$ be a $[0,1]$-valued random variable.", ["0 <= a", "a <= 1"]),
        (r"Let $a\in\left]0,1\right[$.", ["0 < a", "a < 1"]),
        (r"Let $(a,b)\in[0,1]\times\mathbb{R}^{+*}$.", ["0 <= a", "a <= 1", "b > 0"]),
        (r"Let $a\in\llbracket 1,b\rrbracket$.", ["1 <= a", "a <= b", "integer a"]),
        (r"Let $a\in\{b+1,\dots,2b\}$.", ["a <= 2*b", "b + 1 <= a", "integer a"]),
        (r"Let $a\in\{\pm1\}$.", ["-1 <= a", "a != 0", "a <= 1", "integer a"]),
        (r"If $a\le1$, then $R\le a$. In particular, $S\le a$.", ["a <= 1"]),
        ("Assume that the slope of $a$ is positive and that the norm of $b$ is at most $1$.", []),
        ("Let $a$ be at most $1$ or at least $2$.", []),
        ("Let $a$ be at most $2$ times the rate.", []),
        (r"For any positive $c$, $b\le a$.", []),
        (r"We have $b\le a$ for $a<1$, and $b\le 2a$ for $a>2$.", []),
        (r"Then \begin{align}b&\le a&&\text{if }a<1,\\b&\le2a&&\text{if }a>2.\end{align}", []),
        (r"Assume $a\ge2b$. Then $R\le a$. If instead $a<b$, then $R\le2a$.", []),
        (r"Suppose that $a>2$ and $b>0$, or that $a<1$ and $b<0$. Then $R\le a$.", []),
        (r"Let $a<2$ in the first setting and $a\ge2$ in the second. Then $R\le a$.", []),
        (r"Let $a>0$. Then $R\le a$, and $R\ge a/2$ provided that $a>3$.", ["a > 0"]),
        (r"For any $a>0$ and any $n\ge1$, $b\le a$, $S\le1$.", ["a > 0"]),
        (r"Given $a>0$, the method returns a point $x$ satisfying $b\le a$.", ["a > 0"]),
        (r"Given $a>0$, one can construct $x$ with \[ b\le a. \]", ["a > 0"]),
        (r"Any method with $a>0$ suffers $b\ge a$.", ["a > 0"]),
        (r"Descent with $a>0$ reaches the level $b\le a$.", ["a > 0"]),
        (r"Let $a>0$. Then $b$ is a rate such that $b\le a$.", ["a > 0"]),
        (r"If $a>0$, it must be the case that $b\le a$.", ["a > 0"]),
        (r"Assume one of the following: (a) $a<1$; (b) $a>2$.", []),
    ],
)
def test_proof_has_the_ranges_that_its_statement_gives(hypotheses, statement, expected):
    assert hypotheses(statement) == expected


@pytest.mark.parametrize(
    "statement",
    [
        r"Let $a_1,\dots,a_n>0$.",
        r"Let $a_1,a_2,\dots$ be positive.",
        r"Let $(a_i)_{i\ge1}$ be a sequence of positive reals.",
    ],
)
def test_range_of_a_sequence_holds_for_its_general_term(hypotheses, statement):
    assert hypotheses(statement, "a_i<2a_i") == ["a_i > 0"]


@pytest.mark.parametrize(
    "text",
    [
        r"We write $D(p\|q)=(p-q)^2$. So \[ D(3\|1)\ge4. \]",
        r"Take the map $g\colon(0,9)\to\mathbb{R}$ defined by $g(u)=u^2$. So \[ g(2)\ge4. \]",
        r"Let $a>0$ and $g(u)=\log u$. So \[ g(a)=\int_1^ag'(u)du. \]",
        r"Consider $g:u\mapsto u^2$. So \[ g(2)\ge4. \]",
        r"Let $L\equiv x^2+4$. So \[ L\ge4. \]",
        r"Let $\pi\in\Delta$ be a law. So \[ \sqrt{2\pi}\ge2.5. \]",
        r"So \[ \|v\|2\|w\|=2\|w\|\|v\|. \]",
        r"The base of all logarithms is $2$. So \[ \log8=3. \]",
        r"So \[ \frac{n+1}{n}\xrightarrow[n\to\infty]{}1. \]",
    ],
)
def test_step_is_read_with_the_meaning_that_the_text_gives_its_symbols(judged, text):
    assert judged(text).findings[-1].kind == "proved"


def test_letter_that_a_proof_takes_over_loses_its_value_from_the_text(draft):
    found = draft(r"Let $m=9n$. \begin{proof} We first send $m=\sum_{i\in S}k_i$. So $m<n^2$.\end{proof}")
    assert "9*n" not in str(found.steps[-1].setting.relation)


def test_derivative_is_not_integrated_where_its_function_has_no_value(judged):
    found = judged(r"Let $g(u)=\log u$. So \[ \int_{-2}^{-1}g'(u)du=-\log2. \]")
    assert found.findings[-1].kind != "proved"


def test_proof_takes_neither_of_two_values_that_its_statement_tries(draft):
    statement = r"With $a=1/b$, we have $R\le b$. With $a=2/b$, we have $R\le2b$."
    found = draft(rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}} So $a<2a$.\end{{proof}}")
    assert not found.steps[-1].setting.definitions


def test_value_that_singles_out_some_terms_is_not_kept(draft):
    found = draft(r"\begin{proof} We drop the terms with $v=x$. So \[ v<2x. \]\end{proof}")
    assert not found.steps[-1].setting.definitions


def test_what_a_subsection_assumes_lasts_through_the_next_one_only(draft):
    later = r"\subsection{More} So $a+b<2a$." * 2
    found = draft(rf"\section{{Uses}} Let $b>0$. \subsection{{First}} Let $a>8$. {later}")
    assert [sorted(map(str, step.setting.hypotheses)) for step in found.steps] == [["a > 8", "b > 0"], ["b > 0"]]


def test_borrowed_hypotheses_are_kept_once(draft):
    lemma = r"\begin{lemma}\label{one} Let $v$ be a vector.\end{lemma}"
    found = draft(lemma + r"Let all be as in Lemma~\ref{one}. " * 3 + "So $a<2a$.")
    premises = found.steps[-1].source.premises
    assert len(premises) == len(set(premises))
