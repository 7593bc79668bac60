"""Which relations of a proof are claims, which are only named, and which are given."""

import pytest

BOUND = r"\[ 2x+a\le x^2 \]"


@pytest.fixture
def roles(draft):
    def of(proof):
        found = draft(rf"\begin{{proof}}{proof}\end{{proof}}")
        steps = sorted((*found.steps, *found.premises), key=lambda step: (step.chain, step.link))
        return [("given" if step.is_given else "claim" if step.is_asserted else "named") for step in steps]

    return of


@pytest.mark.parametrize(
    "proof",
    [
        rf"It suffices to choose $x$ with {BOUND}",
        rf"Thus it is enough to ensure {BOUND}",
        rf"Choose $x$ so that {BOUND}",
        rf"Pick $x$ large enough that {BOUND}",
        rf"Let $x$ be the least integer for which {BOUND}",
        rf"Consider the event {BOUND}",
        rf"Conditioning on {BOUND} the rest is easy.",
        rf"Under the assumption that {BOUND} the rest is easy.",
        rf"Assume that for all $x\ge1$ we have {BOUND}",
        rf"Then one of the following must hold: {BOUND} \[ x+a\le ax \]",
        rf"This is true if {BOUND} or equivalently \[ a\le x^2-2x. \]",
        rf"We need {BOUND} Rearranging, this becomes \[ a\le x^2-2x. \]",
        r"Setting the slope to zero gives \[ 2x-a/x=0. \]",
        r"We solve \begin{align} \min_x\quad& x^2\\ \text{s.t.}\quad& x+a\le 2x^2,\\ & x-a\ge x/2.\end{align}",
        r"We distinguish two cases, $x\le x^2$ and $x>x^2$.",
        r"\textbf{Case 2.} $2x\le x^2+a$.",
        r"\begin{itemize}\item $2x\le x^2$: easy. \item[$2x>x^2$] Harder.\end{itemize}",
        r"Summing over $s\le t\le s+m$, we are done.",
        r"We add up from $t=1$ to $t=T$.",
        r"Until $a+b\le a$, the loop goes on.",
        r"On rounds where $a+b\le 2a$ we pay nothing.",
        r"So $2x=x+a\pmod p$, and \[ 3x=x \quad(\text{mod } 2). \]",
        r"So \[ 2x+1\le x\le x/2 \] up to logarithmic factors.",
        r"Ignoring lower order terms, we get \[ x^2+x=x^2. \]",
        r"A word has a length: $|0110|=4$.",
        r"One might expect $a+b\le a$.",
        r"Define the norm \[ \|x\|_A^2 = x^\top Ax. \]",
        r"So \[ \|x\|_A^2 := x^\top Ax. \]",
        r"So \[ a \overset{?}{\le} 2a, \qquad a \not\le 2a. \]",
    ],
)
def test_relation_that_is_not_put_forward_is_listed_and_is_no_claim(roles, proof):
    found = roles(proof)
    assert found
    assert "claim" not in found


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        (rf"We get {BOUND} or equivalently \[ a\le x^2-2x. \]", ["claim", "claim"]),
        (rf"We get {BOUND} Equivalently, \[ a\le x^2-2x. \]", ["claim", "claim"]),
        (r"We obtain \[ 2x\le x^2 \implies 4x\le 2x^2 \]", ["claim", "claim"]),
        (r"Suppose $x>2$, in which case \[ y\le 1. \]", ["given", "claim"]),
        (rf"We check that $x$, as we defined it, meets the demand {BOUND}", ["claim"]),
        (r"We can write $y=2x$. So \[ y+1=2x+1. \]", ["given", "claim"]),
        (r"To show that $g$ is onto, we construct \[ h(y)=2y. \]", ["given"]),
        (r"Let $y=2x$, so that $y+x\le 4x$.", ["given", "claim"]),
        (r"Let $y>0$. We can write \[ N\le y+1. \]", ["given", "claim"]),
        (r"The bound $x+y\le1$ would give $x\le 1$.", ["given", "claim"]),
        (r"There are two cases. \begin{itemize}\item If $x<1$, then \[x^2\le x.\]\end{itemize}", ["given", "claim"]),
        (r"Let $f(x)=x^2$. Since $f'(x)=2x>0$, it grows.", ["given", "claim", "claim"]),
        (r"So \[ \forall t\in\mathbb{N}^*, M(t)\ge e^t \]", ["given", "claim"]),
        (r"So \[ \forall b\ge0\; a\le a+b \]", ["given", "claim"]),
    ],
)
def test_claim_is_told_from_what_stands_beside_it(roles, proof, expected):
    assert roles(proof) == expected


@pytest.mark.parametrize(
    ("display", "links"),
    [
        (r"a \xlongequal{(1)} b \operatorname*{=}^{(a)} c \le_{\text{by Jensen}} d", ["a=b", "b=c", r"c\le d"]),
        (r"a \le \cdots \le b = \dots \le c", [r"a\le b", r"b\le c"]),
        (r"2a &\le x^* \\ 2b &\le y", [r"2a\le x^*", r"2b\le y"]),
        (r"\lemlabel{one} 2a \le \underset{P}{\underbrace{b}}", [r"2a\le b"]),
        (r"\ensuremath{\hat}\ensuremath{\mathbf}{a} \le \varOmega", [r"\hat\mathbf{a}\le\Omega"]),
        (r"2a = b/n \xrightarrow{n\to\infty} 0 < 1", ["2a=b/n", r"\lim_{n\to\infty}(b/n)=0", "0<1"]),
        (r"b/n \xrightarrow[n\to\infty]{a.s.} 0", [r"b/n\xrightarrow0"]),
    ],
)
def test_each_link_holds_its_own_two_sides(draft, display, links):
    found = draft(rf"\begin{{proof}}\begin{{align}}{display}\end{{align}}\end{{proof}}")
    assert [step.written for step in found.steps] == links


def test_macro_with_a_default_as_lyx_writes_it_is_expanded(draft):
    found = draft(r"\newcommandx\bound[1][usedefault, addprefix=\global, 1=2]{c^{#1}} So $\bound\le\bound[3]$.")
    assert [step.written for step in found.steps] == [r"c^{2}\le c^{3}"]


def test_proof_under_a_heading_goes_on_after_its_lemmas_and_subsections(draft):
    text = (
        r"\begin{theorem}\label{main} It holds.\end{theorem} \section{Proof to Theorem~\ref{main}} So $a<2a$."
        r"\begin{lemma} It holds.\end{lemma}\begin{proof} So $b<2b$.\end{proof} So $c<2c$."
        r"\subsection{The last term} So $d<2d$. \section{Outlook} So $g<2g$."
    )
    main = "Theorem 1, proof"
    assert [step.where for step in draft(text).steps] == [main, "Lemma 1, proof", main, main, "Section 2"]
