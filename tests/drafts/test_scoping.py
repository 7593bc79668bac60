"""A false step is never proved from a premise that is over or yet to come, and what is no claim raises no alarm."""

import pytest

ALARMS = {"refuted", "undefined", "vacuous"}
# True only for x <= 1, and only for n = 1.
SMALL, FIRST = r"\[ x^3 \le x \]", r"\[ n^3 + 1 = 2n \]"
RANGES = r"Let $x>0$, and let $n\ge1$ be an integer."


@pytest.fixture
def kinds(judged):
    def of(proof, statement=RANGES):
        text = rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}}{proof}\end{{proof}}"
        return [finding.kind for finding in judged(text).findings]

    return of


@pytest.mark.parametrize(
    "proof",
    [
        rf"\paragraph{{Base case: $n=1$.}} Clear. \paragraph{{Induction step.}} We have {FIRST}",
        rf"\textbf{{Base case.}} Let $n=1$. Nothing is lost. \textbf{{Inductive step.}} Then {FIRST}",
        rf"For the base case take $n=1$, which is easy. For the inductive step, {FIRST}",
        rf"Case 1: $n=1$. It is clear. Case 2: $x>1$. We get {FIRST}",
        rf"First suppose that $x\le1$. We are done. In both cases {SMALL}",
        rf"\begin{{itemize}}\item Suppose $x\le1$. It is clear. \item Suppose $n\ge2$. Then {SMALL}\end{{itemize}}",
        rf"\begin{{enumerate}}\item Let $n=1$. It is clear.\end{{enumerate}} Expanding, {FIRST}",
        rf"We have {FIRST} as one checks for $n=1$.",
        rf"We have {FIRST} with equality at $n=1$.",
        rf"We have {SMALL} where the last inequality is tight when $x=1$.",
        rf"We have {SMALL} and the lemma follows by taking $x=1/2$.",
        rf"We have {SMALL} Now let $x=1/2$.",
        rf"Suppose $x\le1$. It is clear. Otherwise, {SMALL}",
        rf"Assume $x\le1$. It is clear. Now assume $x>2$. Then {SMALL}",
        rf"In each case {SMALL}",
        r"In every case \[ (x+1)^2 = x^2+x+1 \]",
        r"Let $f(u)=u^3$, so that $f'(x)=2x^2$.",
        r"Let $f(u)=u^3$. It is convex, with $f''(x)=3x$.",
        r"Consider $f(u)=u^3$, whose derivative is \[ f'(x)=2x^2. \]",
        r"Let $f(u)=u^3$. Then $f'(u)=2u^2$.",
        r"Expanding, \[ (a-b)^2 = a^2-b^2. \]",
        r"Then $x+1\le1$.",
        rf"The case $n=1$ is trivial. We compute {FIRST}",
        rf"We have {SMALL} where the right side is minimised at $x=1$.",
    ],
)
def test_false_step_is_refuted(kinds, proof):
    assert kinds(proof)[-1] == "refuted"


@pytest.mark.parametrize(
    "proof",
    [
        rf"We have {SMALL} and setting $x=1/2$ gives the claim.",
        rf"Taking $x=1/n$ in \eqref{{a}} gives the first part. Next, {SMALL}",
        rf"Take $n=1$, which is easy. \par We have {FIRST}",
        rf"Suppose $x\le1$. It is clear. On the other hand, {SMALL}",
        rf"Suppose $x\le1$. It is clear. \paragraph{{The bound.}} We have {SMALL}",
        rf"Suppose for contradiction that $x\le1$. This contradicts our choice. So {SMALL}",
        rf"If $x>1$, the map is convex. If $x\le1$, it is concave. Hence {SMALL}",
        rf"If $n\ge2$, take $x=1/n$. We now recall that {SMALL}",
        rf"If $n$ is even, set $x=1/n$. We now recall that {SMALL}",
        rf"Suppose that $x\le1$ or $n\ge2$. Then {SMALL}",
        rf"Suppose that we do not have $x\le1$. Then {SMALL}",
        rf"For $n=1$ to $N$ we get {FIRST}",
        rf"For $n=2$ and $n=1$ we get {FIRST}",
        rf"We have {SMALL} which is easily verified for $x\le1$.",
        r"We have \[ y^2\le y \] and since $0\le y\le1$, the rest is easy.",
        r"We have \[ y^2\le y \] where the last step uses $y=1$.",
        rf"We will show that $x=1/n$. We have {SMALL}",
        rf"(i) Let $x\le1$. It is clear. (ii) We have {SMALL}",
        rf"The map is concave if and only if $x\le1$. Then {SMALL}",
        r"Let $0<y\le1$. For all $y>0$, \[ y^3\le y. \]",
        r"Set $y=2$. Choose $y$ such that $y\le x$. Then $4\le x^2 - y$.",
        r"Let $v^t>0$ be the iterate. Then \[ v^{t+1}v^{t-1}=(v^t)^2. \]",
        r"We update $v^{t+1}=v^t-x$. So \[ v^{2t}=v^tv^t. \]",
        r"Let $\tau\ge1$ be a stopping time. Then $\tau<\infty$.",
        rf"When $n=1$, we have $n^2=1$. Thus the base holds. Then {FIRST}",
        rf"Let $n=1$. Then $n^2=1$. Suppose the claim holds up to $n$. We get {FIRST}",
        rf"Suppose $x\le1$. Then we are done. So {SMALL}",
        rf"We will later choose $x=1/n$. For now, {SMALL}",
        rf"Let $A$ be the set of $x$ such that $x\le1$. Then {SMALL}",
        rf"We say that $x$ is small when $x\le1$. Hence {SMALL}",
        r"Let $g(u)=u$ if $u\le1$ and $g(u)=1$ otherwise. Then \[ g(2)=2. \]",
        r"Suppose that $g(x)=x$. Then \[ g(2)=2. \]",
        r"Thus $(1)\le(2)$.",
        r"In a group, $ab=ba$.",
    ],
)
def test_step_is_not_proved_from_what_may_not_hold(kinds, proof):
    assert kinds(proof)[-1] != "proved"


@pytest.mark.parametrize(
    "statement",
    [
        rf"{RANGES} Then $x=1/n$.",
        rf"{RANGES} The minimiser is given by \[ x=1/n. \]",
        rf"{RANGES} Then $R\le x$. In particular, choosing $x=1/n$ gives $R\le1$.",
        rf"{RANGES} Then the map is convex. Assume further that $x\le1$. Then it is linear.",
        rf"{RANGES} If $x\le1$, the map is convex. If $n\ge2$, it is concave.",
        rf"{RANGES} \begin{{enumerate}}\item Suppose $x\le1$. Then it is convex. \item It is flat.\end{{enumerate}}",
        rf"{RANGES} \begin{{enumerate}}\item If $x\le1$, then $R\le x$. \item It is flat.\end{{enumerate}}",
        rf"{RANGES} The map is convex if and only if $x\le1$.",
        r"There exists $0<x\le1$ at which the map vanishes.",
    ],
)
def test_proof_assumes_neither_a_conclusion_nor_one_part_of_its_statement(kinds, statement):
    assert kinds(f"We have {SMALL}", statement)[-1] != "proved"


@pytest.mark.parametrize(
    "proof",
    [
        rf"We have {SMALL} for all $x\le1$.",
        rf"We have {SMALL} where $x=1/n$.",
        r"We use $y^2\le y$ ($0\le y\le1$).",
        r"We use $y^2\le y,\ y\in[0,1]$.",
        r"We use that $y^2\le y$ holds on $[0,1]$.",
        r"We have $y^2\le y$ because $y$ lies in $[0,1]$.",
        r"We have \[ y^2\le y \] where the last step follows from $0\le y\le1$.",
        rf"If $x\le1$ (otherwise it is easy), then {SMALL}",
        rf"If $x>1$ it is trivial, so assume $x\le1$. Thus {SMALL}",
        rf"We have {SMALL} which holds whenever $x\le1$.",
        rf"We have {SMALL} by choosing $x=1/n$.",
        rf"We have {SMALL} where $y$ is the rate and $x:=1/n$.",
        rf"Choose $x=1/n$. Then {SMALL}",
        rf"If $n\ge2$, take $x=1/n$. Then {SMALL}",
        rf"\paragraph{{Base case $n=1$.}} We have {FIRST}",
        rf"Case 1: $x\le1$. We expand. \par Indeed, {SMALL}",
        rf"Assume $x\le1$. Case 1: $n=1$. Clear. Case 2: $n\ge2$. Then {SMALL}",
        rf"Without loss of generality $x\le1$. On the other hand, {SMALL}",
        rf"Suppose $x>1$. It is clear. Otherwise, {SMALL}",
        rf"Let $x\le1$. \begin{{itemize}}\item Let $x=2$. \item We have {SMALL}\end{{itemize}}",
        r"Case 1: $n=1$. Clear. In both cases $n^2\ge n$.",
        r"Note that $x\le1$ implies $x^3\le x$.",
        r"Let $f(u)=u^3$, so that $f'(x)=3x^2$.",
        r"Then $x^{n+1}=x\cdot x^n$.",
        r"We update $v^{t+1}=v^t-x$. So \[ (1-v^t)(1+v^t)=1-(v^t)^2. \]",
    ],
)
def test_premise_reaches_the_steps_that_it_is_for(kinds, proof):
    assert kinds(proof)[-1] == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"We try a width $w=8$ and later one of $w=64$.",
        r"We fix $w=8$. \par The grid has $w^2=100$ cells.",
        r"Let $w=8$. In the second run $2w=20$.",
        r"Let $1\le k\le n$. The rounds $2\le k\le n-1$ are the hard ones.",
        r"Let $x>0$. Note that $x^2\le x$ implies $x^3\le x$.",
        r"Let $x>0$. Then \[ x^2\le x \implies x^3\le x. \]",
        r"Let $x>0$. We have $x^2\le x$ if and only if $x^3\le x$.",
        r"Let $x\ge0$. Then $x^2>0$ unless $x=0$.",
        r"Let $x>0$. These are equivalent: \begin{enumerate}\item $x^2\le x$; \item $x^3\le x$.\end{enumerate}",
        r"Let $x>0$. It remains to treat those $x$ for which \[ x^3\le x. \]",
        r"Let $a,x>0$. Setting the derivative to zero gives \[ a/x^2=ax. \]",
        r"Let $x>0$. As $x\to0$, \[ x^3\le x. \]",
        r"Let $n\ge1$ be an integer. For even $n$, \[ (-1)^n=1. \]",
        r"Let $x>0$ and $f(u)=u^2-u$. The minimiser satisfies $f'(x)=0$.",
        r"We use the convention $0\log0=0$ and $0/0=1$.",
        r"Here $0\log 0=0$ as usual.",
        r"Let $s(u):=\sin(u)/u$. Then $s(0)=1$.",
        r"For all real $x$, $\frac{x^2-1}{x-1}=x+1$.",
        r"Let $r\ge2$ and $l\ge0$. Then $\binom{r}{l}\ge1$.",
        r"Let $n\ge1$ be an integer and $k\ge1$. Then $\binom{n}{k}\le n^k$ and $\binom{n}{k}\ge(n/k)^k$.",
        r"Let $T\ge2$ and $t\ge1$. Then $t/T\le t^2/T^2+1/4+1-t^2/T^2$.",
        r"\begin{theorem} If $a>1$, the map is convex. If $a<1$, it is concave.\end{theorem}"
        r"\begin{proof} We have $a^2\ge0$.\end{proof}",
        r"\begin{theorem} Suppose $a>1$. Then it is convex. Suppose $a<1$. Then $a^3<1$.\end{theorem}"
        r"\begin{proof} We have $a^2\ge0$.\end{proof}",
        r"\begin{theorem} \begin{enumerate}\item Let $a>1$. Then $a^2>1$. \item Let $a<1$. Then $a^3<1$.\end{enumerate}"
        r"\end{theorem} \begin{proof} We have $a^2\ge0$.\end{proof}",
        r"\begin{theorem} Let $a>1$ (resp. $a<1$). Then $a^2\ge0$.\end{theorem}",
        r"\begin{theorem} Consider the two regimes $a>1$ and $a<1$. Then $a^2\ge0$.\end{theorem}",
        r"\begin{theorem} Let $a>1$ or $a<0$. Then $a^2>a$.\end{theorem}",
        r"\begin{theorem} For $a>1$ it is convex, and for $a<1$ it is concave.\end{theorem}"
        r"\begin{proof} We have $a^2\ge0$.\end{proof}",
        r"\begin{theorem} For $a>1$ it is convex. For $a<1$ it is concave.\end{theorem}"
        r"\begin{proof} We have $a^2\ge0$.\end{proof}",
    ],
)
def test_no_alarm_comes_from_what_is_not_claimed(judged, text):
    findings = judged(text).findings
    assert findings
    assert not ALARMS & {finding.kind for finding in findings}


@pytest.mark.parametrize(
    "display",
    [
        r"We get \[ y = 2x \]",
        r"Assume that \[ x^2 \le x \]",
        r"So \[ A \subseteq B \]",
        r"So \[ x \approx 2x \]",
        r"So \[ \boxed{x \le 2x} \]",
        r"So \[ \begin{cases} x \le 2x \end{cases} \]",
        r"So \begin{unheard} x \le 2x \end{unheard}",
        r"So \begin{tabular}{c} $\displaystyle x$ \[ x \le 2x \] \end{tabular}",
        r"So it is.\footnote{Since \[ x \le 2x \]} Done.",
    ],
)
def test_displayed_relation_in_a_proof_is_a_step(kinds, display):
    assert len(kinds(display)) == 1


@pytest.mark.parametrize("between", [r"\section{More}", r"We now prove Theorem~\ref{main}."])
def test_proof_of_something_else_does_not_take_the_last_statement_for_its_own(judged, between):
    text = rf"\begin{{lemma}}Let $0<x\le1$.\end{{lemma}} {between} \begin{{proof}} {SMALL} \end{{proof}}"
    assert [finding.kind for finding in judged(text).findings] == ["question"]


def test_range_that_the_text_gave_in_passing_reaches_a_later_proof(judged):
    text = rf"It is tuned by $x\in(0,1)$. \begin{{lemma}} It holds. \end{{lemma}} \begin{{proof}} {SMALL} \end{{proof}}"
    assert [finding.kind for finding in judged(text).findings] == ["proved"]


def test_other_relations_in_a_proof_are_listed_as_premises(draft):
    found = draft(r"\begin{proof} Let $y>0$ and $z:=2y$. Since $w\in K$, $y<z$.\end{proof}")
    assert [step.written for step in found.steps] == ["y<z"]
    assert [premise.written for premise in found.premises] == ["y>0", "z:=2y", r"w\in K"]


def test_macro_that_one_lemma_redefines_is_as_before_in_the_next(draft):
    text = r"\def\c{2}\begin{lemma}\renewcommand{\c}{5}$\c>3$\end{lemma}\begin{lemma}$\c>3$\end{lemma}"
    assert [str(step.setting.relation) for step in draft(text).steps] == ["5 > 3", "2 > 3"]


@pytest.mark.parametrize(
    "words",
    [
        r"Suppose $x\le1$. Then $x^2\le1$. For the complementary range,",
        r"Suppose $x\le1$. Then $x^2\le1$. If this fails,",
        r"Assume $x\le1$. Then $x^2\le1$. We now drop this assumption. We have",
        r"Suppose $x\le1$. Then $x^2\le1$. Therefore for all $x$,",
        r"For the first part assume $x\le1$. Then $x^2\le1$. For the second part,",
        r"\textbf{Upper bound.} Assume $x\le1$. Then $x^2\le1$. \par \textbf{Lower bound.} Here",
        r"1. Let $x\le1$. Then $x^2\le1$. \par 2. Here",
        r"($\Rightarrow$) Let $x\le1$. Then $x^2\le1$. \par ($\Leftarrow$) Here",
        r"We do not assume that $x\le1$. We have",
        r"We don't assume $x\le1$. We have",
        r"Suppose $x\le1$. Then $x^2\le1$. When this is not the case,",
        r"Earlier work assumes $x\le1$. We have",
        r"One could set $x=1$. We have",
        r"Outside the range $x\le1$, we have",
        r"Starting from $x=1$, each round satisfies",
        r"(Take $x=1$ to see that this is sharp.) We have",
    ],
)
def test_condition_that_is_over_or_was_never_made_proves_nothing(kinds, words):
    assert kinds(f"{words} {SMALL}")[-1] in ("question", "refuted")


@pytest.mark.parametrize(
    "conclusion",
    [
        r"The method stops with $x\le1$.",
        r"The map is convex for $x\le1$ and concave elsewhere.",
        r"The map is convex if $x\le1$. It is always continuous.",
        r"The map is continuous, and if $x\le1$ it is convex.",
    ],
)
def test_condition_inside_a_conclusion_in_words_is_no_hypothesis(kinds, conclusion):
    assert kinds(f"We have {SMALL}", f"Let $x>0$. {conclusion}")[-1] in ("question", "refuted")


@pytest.mark.parametrize("opening", ["Suppose we knew", "Assume that we could show", "Suppose that we had"])
def test_what_is_only_imagined_is_no_hypothesis(kinds, opening):
    assert kinds(rf"{opening} $x\le1$. That would be easy. As it is, {SMALL}")[-1] != "proved"


@pytest.mark.parametrize(
    "proof",
    [
        r"It is false that $x^2\le x$.",
        r"We never have $x^2+1\le x$.",
        r"The naive bound $x^2\le x$ breaks down for large values.",
        r"Compare with the stronger $x^2\le x$ of [3].",
        r"The method tests $x^2\le x$ and stops.",
        rf"Suppose $x$ is at most one. Then {SMALL}",
        r"For all but finitely many $n$, \[ 10n\le n^2 \]",
        r"If this were so, we would get \[ x+1\le x \] which is absurd.",
    ],
)
def test_what_is_denied_or_limited_in_words_raises_no_alarm(kinds, proof):
    assert ALARMS.isdisjoint(kinds(proof))


@pytest.mark.parametrize(("more", "is_proved"), [("", True), (r"One finds $R=x/n$ by counting.", False)])
def test_equation_that_no_proof_derives_names_a_formula(kinds, more, is_proved):
    statement = rf"{RANGES} Averaging gives $R=x/n$, and $R\le x$."
    assert (kinds(rf"We have \[R\le2x.\] {more}", statement)[1] == "proved") is is_proved
