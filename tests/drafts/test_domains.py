"""A definition is used only within the range on which the text gives it."""

import pytest


@pytest.fixture
def last(judged):
    def of(proof):
        lemma = r"\begin{lemma}Let $x>0$, and let $n\ge1$ be an integer.\end{lemma}"
        return judged(rf"{lemma}\begin{{proof}}{proof}\end{{proof}}").findings[-1]

    return of


@pytest.mark.parametrize("claim", [r"g(x)\ge x", r"g(x)\le 1"])
@pytest.mark.parametrize(
    "definition",
    [
        r"Let $g(u)=u$ for $u\le1$.",
        r"For $u\le1$ let $g(u)=u$.",
        r"Define $g(u)=u$ on $[0,1]$.",
        r"Define $g:[0,1]\to\mathbb{R}$ by $g(u):=u$.",
        r"Define \[ g(u)=u \quad (0\le u\le1). \]",
        r"Define $g(u):=u$, where $u\le1$.",
        r"Define $g(u):=u$ unless $u>1$.",
        r"Define $g(u):=u$ for $u$ in $[0,1]$.",
        r"Define $g(u):=u$ for $u$ between $0$ and $1$.",
        r"Define $g(u):=u$ for small $u$.",
        r"Define $g(u):=u$ on the unit interval.",
        r"Define $g(u):=u$ for $u\in A$.",
        r"Define $g(u):=u$ for integers $u$.",
        r"Define $g(u):=u$ for $x\le1$.",
    ],
)
def test_step_beyond_the_range_is_neither_proved_nor_refuted(last, definition, claim):
    finding = last(rf"{definition} Then \[ {claim} \]")
    assert finding.kind == "skipped"
    assert "line 1 defines g only on a range" in finding.reason


@pytest.mark.parametrize(
    "proof",
    [
        r"Define $g(u):=u$ for $u\le1$. Then \[ \int_0^2 g(u)\,du=2 \]",
        r"Define $g(u):=u$ for $u\le1$, and $h(v):=g(2v)$. Then \[ h(1)\ge2 \]",
        r"Define $g(u):=u$ for $u\le1$. Put $L:=g(x)$. Then \[ L\ge x \]",
        r"Define $g(u):=u$ for $u\le1$. Suppose $g(x)\le1$. Then \[ x^3\le x \]",
        r"Define $g(u):=u$ for integers $u$. Then \[ g'(n)\ge1 \]",
        r"Let $a_t=1/t$ for $t\ge2$. Then \[ \sum_{t=1}^2 a_t\le 3/2 \]",
        r"Let $a_t=1/t$ for $t=2,\dots,n$. Then \[ a_1\le 1 \]",
        r"Let $a_1=5$ and $a_t=1/t$. Then \[ a_n\le 1 \]",
        r"For $x\le1$ put $L:=x$. For $x>2$ we have \[ L\ge x \]",
    ],
)
def test_range_reaches_through_sums_definitions_and_hypotheses(last, proof):
    assert "only on a range" in last(proof).reason


@pytest.mark.parametrize(
    ("proof", "kind"),
    [
        (r"Define $g(u):=u^2$ for $u>0$. Then \[ g(x+1)\ge 2x \]", "proved"),
        (r"Define $g(u):=u^2$ for $u>0$. Then \[ g(x+1)\le 2x \]", "refuted"),
        (r"Define $g(u):=u^2$ for $u\ge0$. Then \[ g'(u)= 2u \]", "proved"),
        (r"Define $g:\mathbb{R}\to\mathbb{R}$ by $g(u):=u^2$. Then \[ g(-x)\ge 0 \]", "proved"),
        (r"Let $a_t=1/t$ for $t\ge1$. Then \[ \sum_{t=1}^2 a_{t+1}\le 1 \]", "proved"),
        (r"For $x\ge L$ it is clear, where $L:=2n$. Also \[ L\ge 2 \]", "proved"),
    ],
)
def test_step_within_the_range_is_decided(last, proof, kind):
    assert last(proof).kind == kind
