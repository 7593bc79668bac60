"""What the text of a draft claims and assumes, before anything is decided."""

import random
from pathlib import Path

import pytest

from theorycheck.errors import InputError


def claims(draft):
    return [
        f"{step.setting.relation} | {', '.join(map(str, step.setting.hypotheses))}".rstrip(" |")
        for step in draft.steps
        if step.setting
    ]


def proof(text, statement="Let $x>0$."):
    return rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}}{text}\end{{proof}}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $0<p\le 1$. Then $p^2\le p$.", ["p^2 <= p | 0 < p, p <= 1"]),
        (r"For every integer $k\ge2$ we have $k^2>k$.", ["k^2 > k | k >= 2, integer k"]),
        (r"For $x>1$, $x^2>x$ and $x^3>x$.", ["x^2 > x | x > 1", "x^3 > x | x > 1"]),
        (r"For $x>0$, $y>0$, $x+y>x$.", ["x + y > x | x > 0, y > 0"]),
        (r"We use $x^2\le x$ for $x\in[0,1]$.", ["x^2 <= x | 0 <= x, x <= 1"]),
        (r"\[x^2\ge x \qquad \forall x\ge1.\]", ["x^2 >= x | x >= 1"]),
        (r"\[x^2\ge x \quad (x\ge1)\]", ["x^2 >= x | x >= 1"]),
        (r"\[x^2\ge x \quad \text{for all $x\ge1$.}\]", ["x^2 >= x | x >= 1"]),
        (r"Let $n$ be a positive integer. Then $n^2\ge n$.", ["n^2 >= n | integer n, n >= 1"]),
        (r"Let $a$ and $b$ be positive. Then $a+b>a$.", ["a + b > a | a > 0, b > 0"]),
        (r"Since $0<p<1$, we get $p^2<p$.", ["p^2 < p | 0 < p, p < 1"]),
        (r"\[ L > 2n \] where $L := 3n$.", ["3*n > 2*n"]),
        (r"\[ L > 2n. \] Here $L = 3n$.", ["3*n > 2*n"]),
        (r"Put $h(u)=u^2$. Then $h(2x)\ge h'(x)$.", ["(2*x)^2 >= diff(u^2, (u, x))"]),
        (r"Set $\eta_t=1/t$. Then $\eta_{t+1}<\eta_t$.", ["1/(t + 1) < 1/t"]),
        (r"Put $L=k^2$. Then $\sum_{k=1}^3 L>1$.", ["Sum(k^2, (k, 1, 3)) > 1"]),
        (
            r"Given $0<p<1$, $q>0$ and an integer $k\ge1$, $kq>pq$.",
            ["k*q > p*q | 0 < p, p < 1, q > 0, k >= 1, integer k"],
        ),
        (r"If $x>1$, then $f(x)=x$. So $f(x)\ge x$.", ["quantity1 >= x | x > 1"]),
        (r"Let $f(x)=x^2$ for $x<1$ and $f(x)=x$ for $x>1$. So $f(0)<1$.", ["quantity1 < 1"]),
        ("Here $a=1-p$.\n\nThere $a=p$, and $a<1$.", ["p < 1"]),
        (r"Put $L=2n$. Recall that $L=2n$.", []),
        (r"Fix constants $a>0, L$. Then $a+L>L$.", ["a + L > L | a > 0"]),
        (r"Then $x^0=y^0$.", ["quantity1 == quantity2"]),
        (r"\[x\le 2x\] \[\le 3x\]", ["x <= 2*x", "2*x <= 3*x"]),
        (r"So $u^\top Av\le|u^\top Av|$.", ["quantity1 <= abs(quantity1)"]),
        (r"Let $f(x)=x^2$. Now let $f$ be any function. So $f(1)\ge0$.", ["quantity1 >= 0"]),
        (r"Let $f(x)=x^2$. Take $f:A\to B$. So $f(1)\ge0$.", ["quantity1 >= 0"]),
        (r"\begin{lemma}Put $h(x):=x^2$.\end{lemma} So $h(2)>0$.", ["2^2 > 0"]),
        (r"Assume that: \begin{itemize}\item $x>0$; \item $x<1$.\end{itemize} So $x^2<x$.", ["x^2 < x | x > 0, x < 1"]),
        (r"All logarithms are to base $2$. So $\log x>\ln x$.", ["log(x)/log(2) > log(x)"]),
        (r"Let $\pi\in(0,1)$. Then $\pi^2<\pi$.", ["pi_^2 < pi_ | 0 < pi_, pi_ < 1"]),
        (r"\[x^2+x\le 2x, \qquad 0\le x\le1.\]", ["x^2 + x <= 2*x | 0 <= x, x <= 1"]),
        (r"\[x+y\le xy+x \quad x>0,\ y\ge1.\]", ["x + y <= x*y + x | x > 0, y >= 1"]),
        (r"\[\log(1+x)\le x, \qquad x>-1.\]", ["log(1 + x) <= x | x > -1"]),
        (r"Write $(x+1)^2=x^2+2x+1$.", ["(x + 1)^2 == x^2 + 2*x + 1"]),
        (r"Let $x>1$. \section{B} Then $x^2>x$.", ["x^2 > x"]),
        (r"Throughout, $x>1$. \section{B} Then $x^2>x$.", ["x^2 > x | x > 1"]),
        (r"Let $0<x<1$." + proof(r"So $x^2<x$."), ["x^2 < x | x > 0"]),
        (r"\begin{lemma}Let $x>1$.\end{lemma} So $x^2>x$.", ["x^2 > x"]),
        (r"Let $x\in\mathbb{R}^d$. Then $2x=x+x$.", []),
        (r"$A^\top$ is given, and so $AB=BA$.", []),
        ("% $1<0$\n" + r"\verb|$1<0$| \iffalse $1<0$ \fi \begin{verbatim}$1<0$\end{verbatim} 5\% $1<2$", ["1 < 2"]),
    ],
)
def test_prose_gives_each_claim_its_hypotheses(draft, text, expected):
    assert claims(draft(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"If $x\le1$, then $x^2\le x$. Otherwise $x^2>x$.", ["x^2 <= x | x > 0, x <= 1", "x^2 > x | x > 0, x > 1"]),
        (r"If $x\le1$, we are fine. Note that $x^2\le x$.", ["x^2 <= x | x > 0"]),
        (r"If $x\le1$ then $x^2\le x$; if $x>2$ then $x^2>x$.", ["x^2 <= x | x > 0, x <= 1", "x^2 > x | x > 0, x > 2"]),
        (
            r"Case 1: $x\le1$. Then $x^2\le x$. Case 2: $x>1$. Then $x^2>x$. In both cases $x^3>x$.",
            ["x^2 <= x | x > 0, x <= 1", "x^2 > x | x > 0, x > 1", "x^3 > x | x > 0"],
        ),
        (r"Suppose $x\le1$. Now suppose $x>1$. Then $x^2>x$.", ["x^2 > x | x > 0, x > 1"]),
        (r"Equality holds at $x=1$. Also $x^2\le x$.", ["x^2 <= x | x > 0"]),
        (r"It peaks at $x=1/a$. Also $x^2\le x$.", ["x^2 <= x | x > 0"]),
        (r"$y\mapsto y^2$ peaks at $y=x$, so for all $y\ge0$, \[y^2\le y.\]", ["y^2 <= y | y >= 0"]),
        (r"It is clear unless $x\ge1$, in which case $x^2\ge x$.", ["x^2 >= x | x > 0, x >= 1"]),
        (r"Since $x>0$, we have $2x\in(0,3x]$.", ["0 < 2*x | x > 0", "2*x <= 3*x | x > 0"]),
        (r"If $x\le1$ then $x^2\le x$, and otherwise $x^2>x$.", ["x^2 <= x | x > 0, x <= 1", "x^2 > x | x > 0, x > 1"]),
        (r"So $x^2\le x$ if $x\le1$, and $x^2>x$ otherwise.", ["x^2 <= x | x > 0, x <= 1", "x^2 > x | x > 0, x > 1"]),
        (r"If $x\le1$, stop. If it rains, stop. Otherwise $x^2>x$.", ["x^2 > x | x > 0"]),
        (r"Take $c=1$: $x^2\le cx$.", ["x^2 <= 1*x | x > 0"]),
        (r"Assuming $x^2\le x$, \[x^3\le x.\]", ["x^3 <= x | x > 0, x^2 <= x"]),
        (r"There is $c$ such that, for all $n\ge2$, $n\le cn$.", ["n <= c*n | n >= 2"]),
        (r"For $x=1$ it is clear. Also $x^2\le x$.", ["x^2 <= x | x > 0"]),
        (r"Fix $s$ with $sx<1$. Choose $s:=2/x$, so that $sx<1$.", ["2/x*x < 1 | x > 0"]),
        (r"We get $x^3\le x$, since $x^2\le x$ for $x\le1$.", ["x^3 <= x | x > 0", "x^2 <= x | x > 0, x <= 1"]),
    ],
)
def test_hypothesis_reaches_no_further_than_the_text_says(draft, text, expected):
    assert claims(draft(proof(text))) == expected


@pytest.mark.parametrize(
    ("written", "read"), [("x^2<x", "x^2 < x | x > 0"), ("R<x", "R < x | x > 0"), ("R<1", "R < 1")]
)
def test_conclusion_of_a_statement_is_not_assumed_in_its_proof(draft, written, read):
    assert claims(draft(proof(rf"So \[{written}.\]", statement=f"For all $x>0$, ${written}$."))) == [read] * 2


def test_condition_on_one_part_of_a_statement_is_not_assumed_in_all_its_proof(draft):
    found = draft(proof(r"So $x^3\le x$.", statement=r"Let $x>0$. Then $2x>x$. If $x\le1$ then $x^2\le x$."))
    assert claims(found)[-1] == "x^3 <= x | x > 0"


def test_distant_proof_takes_the_hypotheses_of_its_own_statement(draft):
    text = r"""\begin{lemma}\label{a}Let $x>1$.\end{lemma}\begin{theorem}Let $x<0$.\end{theorem}
    \begin{proof}[Proof of Lemma~\ref{a}] Clearly $x^2>x$.\end{proof}"""
    assert claims(draft(text)) == ["x^2 > x | x > 1"]
    assert draft(text).steps[0].where == "Lemma 1, proof"


@pytest.mark.parametrize(
    ("written", "known"),
    [
        (r"\Pr[X>t]", "0 <= prob1 <= 1"),
        (r"\|x\|_2", "0 <= norm1"),
        (r"\mathbb{E}[X^2]", "0 <= mean1"),
        (r"\mathbb{E}[X]", "None"),
        (r"\mathbb{E}[X^2-1]", "None"),
        (r"\mathbb{P}_n(f)", "None"),
        (r"\sum_{i=1}^n x_i", "None"),
        (r"\operatorname{Var}(X)", "0 <= quantity1"),
        (r"I(X;Y\mid Z=1)", "None"),
        (r"\mathcal{P}(x)", "None"),
    ],
)
def test_opaque_quantity_has_only_its_certain_sign(draft, written, known):
    [step] = draft(rf"Then ${written}\le 2$.").steps
    assert [str(quantity.known) for quantity in step.setting.opaque] == [known]


def test_mean_of_a_square_is_not_the_square_of_a_mean(draft):
    [step] = draft(r"Then $\mathbb{E}(X)^2=\mathbb{E}(X)\cdot\mathbb{E}(X)$.").steps
    assert len(step.setting.opaque) == 2


def test_each_link_is_a_step_on_the_line_of_its_sign_and_one_bad_side_loses_only_its_links(draft):
    found = draft("\\begin{align}\na &< 1/2n \\\\\n&< c\\\\\n&\n< d\n\\end{align}\n$x < {$\n\n$1<2$")
    assert [(step.place.line, bool(step.setting)) for step in found.steps] == [
        (2, False),
        (3, False),
        (5, True),
        (7, False),
        (9, True),
    ]


def test_comments_add_hypotheses_and_skip_steps(draft):
    found = draft(
        "So $n^2>n$. % theorycheck: given n \\ge 2\n% theorycheck: integer n\n"
        "So $1<0$. % theorycheck: skip\n% theorycheck: skip\n\\[1<\n0<1\\]\nSo $n^3>n$.\n% theorycheck: skipp"
    )
    assert claims(found) == ["n^2 > n | n >= 2", "n^3 > n | n >= 2, integer n"]
    assert [problem.place.line for problem in found.problems] == [8]


def test_mangled_draft_is_read_or_refused(draft):
    rng = random.Random(3)
    texts = [
        path.read_text("utf-8") for path in sorted((Path(__file__).parents[2] / "benchmarks/drafts").glob("*.tex"))
    ]
    read = 0
    for _ in range(20):
        text = rng.choice(texts)
        for _ in range(25):
            cut, start = rng.randrange(len(text)), rng.randrange(len(text))
            text = text[:cut] + text[start : start + rng.randrange(12)] + text[cut + rng.randrange(6) :]
        try:
            read += len(draft(text).steps)
        except InputError:
            continue
    assert read > 100
