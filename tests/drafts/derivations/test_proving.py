"""Steps that need what their sides share stripped, an earlier fact, or a customary range."""

import pytest

from theorycheck.kernel.certificates import loads
from theorycheck.kernel.verdicts import replay

ALONE = [
    r"\sum_{t=1}^n (b_t - b_{t+1}) = b_1 - b_{n+1}",
    r"\sum_{x \in S} (2 g(x) + h(x)) = \sum_{y \in S} h(y) + 2 \sum_{x \in S} g(x)",
    r"\|u \otimes v\|_{\rm HS} + \frac{2a}{4} = \frac{a}{2} + \|u \otimes v\|_{\rm HS}",
    r"\Psi(A \cup B, (1+x)^2) = \Psi(A \cup B, 1 + 2x + x^2)",
    r"\sup_{w \in W} \mathbb{E}[\log(1 + Z(w)^2)] \le \sup_{w \in W} \mathbb{E}[Z(w)^2]",
    r"\|x - \eta g\|^2 = \|x\|^2 - 2 \eta g^\top x + \eta^2 \|g\|^2",
    r"\mathbb{E}[(Y - \mathbb{E}[Y])^2] = \mathbb{E}[Y^2] - \mathbb{E}[Y]^2",
    r"\|(A + B) x\|^2 = x^\top A^\top A x + 2 x^\top A^\top B x + \|B x\|^2",
    r"\operatorname{tr}(A B C^\top) = \operatorname{tr}(C B^\top A^\top)",
    r"(I - \eta H) x = x - \eta H x",
    r"\|A x + y\|_2 \le \|A\|_{\rm op} \|x\|_2 + \|y\|_2",
    r"\|\eta (u - v)\|_1 = \eta \|v - u\|_1",
    r"\langle g, u - v \rangle \le \|g\|_* \|u - v\|",
    r"\|x - z\|_1 \le \|x - y\|_1 + \|y - z\|_1",
    r"|x^\top y| \le \|x\|_{V^{-1}} \|y\|_V",
    r"\|x - y\|_2^2 = \sum_{j=1}^d (x_j - y_j)^2",
    r"\Pr[\exists h \in H: L(h) > \epsilon] \le \sum_{h \in H} \Pr[L(h) > \epsilon]",
    r"\mathbb{E}[X] = \mathbb{E}[X \mid A] \Pr[A] + \mathbb{E}[X \mid A^c] \Pr[A^c]",
    r"\min_{u \in U} f(u) \le f(v)",
    r"P^{-1/2} (A P + P A^\top) P^{-1/2} = P^{-1/2} A P^{1/2} + P^{1/2} A^\top P^{-1/2}",
    r"\|W x - W y\|_2 \le \|W\|_{op} \|x - y\|_2",
    r"\|I - \eta (G + H)\|_2 \le \|I - \eta M\|_2 + \eta \|G - M\|_2 + \eta \|H\|_2",
    r"\mathbb{E}[\sum_{t=1}^T Y_t] = \mathbb{E}[\sum_{t=1}^T \mathbb{E}_{a_t \sim p_t}[Y_t \mid a_1, \dots, a_{t-1}]]",
    r"\mathbb{E}[\mathbb{E}[Y \mid \mathcal{F}_t] \mid \mathcal{F}_{t-1}] = \mathbb{E}[Y \mid \mathcal{F}_{t-1}]",
    r"\mathbb{E}_{S \sim D} \mathbb{E}_{h \sim P} f(h, S) = \mathbb{E}_{h \sim P} \mathbb{E}_{S \sim D} f(h, S)",
    r"\mathbb{E}[\sum_{k=1}^\infty 2 Z_k] = 2 \sum_{k=1}^\infty \mathbb{E}[Z_k]",
    r"\int_0^1 g(x) dx - \int_0^s g(x) dx = \int_s^1 g(x) dx",
    r"\sum_{i=1}^n (a_i + b_i) = \sum_i a_i + \sum b_i",
    r"\sum_{i: y_i > 0} 2 y_i h(i) = \sum_{i: y_i > 0} h(i) (y_i + y_i)",
    r"\Pr[E_2 \cap F_1] = \Pr[E_2 \mid F_1] \Pr[F_1]",
    r"\sum_{h \in H} \llbracket h(x) = y \rrbracket \le 2 \sum_{h \in H} \llbracket h(x) = y \rrbracket",
    r"v^{\frac{1}{1 + \epsilon}} \log(1 + x^2) \le v^{\frac{1}{1 + \epsilon}} x^2",
    r"|\nabla f(x) + \nabla g(x)| \le |\nabla f(x)| + |\nabla g(x)|",
    r"h(x) \sum_{i=0}^k \binom{k}{i} \lambda_1^i \lambda_2^{k-i} = h(x) (\lambda_1 + \lambda_2)^k",
    r"\psi + \frac{\|x\|_1}{\psi^\rho} \le \psi + \frac{2 \|x\|_1}{\psi^\rho}",
    r"\frac{h(x)^2 - 1}{n + \alpha - 2} \le \frac{h(x)^2}{n + \alpha - 2}",
    r"\frac{1}{1 - x_1} - 1 = \frac{x_1}{1 - x_1}",
    r"|\theta a + (1 - \theta) b| \le \theta |a| + (1 - \theta) |b|",
    r"(1 - \alpha / \beta)^t \|x\| \le exp(-t \alpha / \beta) \|x\|",
]
FALSE = [
    r"\operatorname{tr}(A B C^\top) = \operatorname{tr}(B A C^\top)",
    r"x^\top A^\top B x = x^\top B A^\top x",
    r"\sum_{x \in S} g(x) = \sum_{x \in T} g(x)",
    r"\sum_{x \in S} g(x) h(x) \le \sum_{x \in S} g(x) h(x)^2",
    r"x \sup_{w \in W} f(w) = \sup_{w \in W} x f(w)",
    r"y \log(1 + x^2) \le y x^2",
    r"\mathbb{E}_P[X] = \mathbb{E}_Q[X]",
    r"\mathbb{E}[\mathbb{E}_Q[X]] = \mathbb{E}[X]",
    r"\|u + v\|_1^2 = \|u\|_1^2 + 2 \langle u, v \rangle + \|v\|_1^2",
    r"\|A B\|_\infty \le \|A\|_2 \|B\|_2",
    r"\int_a^b x^2 g(x)^2 dx \le \int_a^b (x^2 + 1) g(x)^2 dx",
    r"O(n) - O(n) = 0",
    r"\|x\|_2 \le \|x\|_\infty",
    r"|x^\top y| \le \|x\|_V \|y\|_V",
    r"\|x\|_2^2 = \sum_{j=2}^d x_j^2",
    r"\sum_{h \in H} \Pr[L(h) > \epsilon] \le \Pr[\exists h \in H: L(h) > \epsilon]",
    r"\Pr[A \mid B] \le \Pr[A]",
    r"f(x_0) \le \max_{1 \le j \le n} f(x_j)",
    r"\sum_{i=1}^n a_{ij} = \sum_{i=1}^n a_{ji}",
    r"P^{1/2} A^\top P^{1/2} = P A^\top",
    r"\|W x - W y\|_1 \le \|W\|_{op} \|x - y\|_2",
    r"\|A B^\top - A C\|_F \le \|A\|_{op} \|B^\top - C\|_{op}",
    r"\|u - x v\|_2 \le \|u\|_2 + x \|v\|_2",
    r"\mathbb{E}[\mathbb{E}[Y \mid \mathcal{F}_{t-1}] \mid \mathcal{F}_t] = \mathbb{E}[Y \mid \mathcal{F}_t]",
    r"\mathbb{E}[\mathbb{E}[Y \mid X] \mid X, Z] = \mathbb{E}[Y \mid X, Z]",
    r"\mathbb{E}_P[\mathbb{E}_Q[Y \mid X]] = \mathbb{E}_P[Y]",
    r"\mathbb{E}[Z \mathbb{E}[Y \mid X]] = \mathbb{E}[Z Y]",
    r"\mathbb{E}_{S \sim D} \mathbb{E}_{h \sim Q_S} f(h, S) = \mathbb{E}_{h \sim Q_S} \mathbb{E}_{S \sim D} f(h, S)",
    r"\sum_{k=1}^\infty Z_k = \sum_{k=2}^\infty Z_k",
    r"\frac{h(u) \log(1 + x^2)}{y} \le \frac{h(u)}{y} x^2",
    r"\Pr[E_2 \cap F_1] = \Pr[E_2 \mid F_1] \Pr[E_2]",
    r"\frac{h(x)^2 - 1}{x - 2} \le \frac{h(x)^2}{x - 2}",
    r"x^n \|u\|_1 \le 2 x^n \|u\|_1",
    r"\mathbf{W} \mathbf{I}_S \mathbf{x} = \mathbf{W} \mathbf{x}",
    r"\hat{\mathbf{I}} \mathbf{x} = \mathbf{x}",
    r"\mathbb{E}_t[\mathbb{E}[Y \mid \mathcal{F}_{t-1}]] = \mathbb{E}_t[Y]",
    r"Cae^{x} Cae^{y} = Cae^{x + y}",
    r"\sum_{i=2}^n a_i = \sum_i a_i",
    r"\sum_i a_i^2 \le \sum_{i=1}^k a_i^2",
    r"\sum_{i: y_i > 0} h(i) = \sum_{i: y_i < 0} h(i)",
    r"\operatorname{sign} 2 x = 2 \operatorname{sign} x",
    r"\operatorname{\sharp}(x + y) = \operatorname{\sharp}(x) + \operatorname{\sharp}(y)",
    r"\sum_{i=1}^T \eta_t x_t = x_t \sum_{i=1}^T \eta_t",
]


@pytest.mark.parametrize("step", ALONE)
def test_step_is_proved_by_what_its_sides_do_not_share(argued, step):
    [finding] = argued("", rf"We have \[ {step} \]")
    assert finding.kind == "proved"
    for result in finding.derived.results:
        assert replay(loads(result.certificate)).name == "proved"


@pytest.mark.parametrize("step", FALSE)
def test_step_that_may_be_false_is_not_proved(argued, step):
    [finding] = argued("", rf"We have \[ {step} \]")
    assert finding.kind != "proved"


DESCENT = "We have\n\\[ f(x_{t+1}) \\le f(x_t) - \\eta \\|g_t\\|^2 . \\]\n"
SUMMED = r"\[ \eta \sum_{s=1}^T \|g_s\|^2 \le \sum_{s=1}^T (f(x_s) - f(x_{s+1})) . \]"


def test_earlier_display_is_used_at_each_index_and_listed_with_its_line(argued):
    last = argued("", f"{DESCENT} Summing, {SUMMED}")[-1]
    assert last.kind == "proved"
    assert [each.place.line for each in last.derived.hypotheses] == [3]
    assert "line 3 holds for these values of its variables" in [each.fact for each in last.derived.assumed]


@pytest.mark.parametrize(
    ("before", "step"),
    [
        (
            r"Define $D_f(u, v) = f(u) - f(v) - \langle \nabla f(v), u - v \rangle$.",
            r"D_h(x, y) + D_h(y, x) = \langle \nabla h(x) - \nabla h(y), x - y \rangle",
        ),
        (
            r"The update is $w_{t+1} = w_t - \eta g_t$.",
            r"\|w_{t+1} - u\|^2 = \|w_t - u\|^2 - 2 \eta \langle g_t, w_t - u \rangle + \eta^2 \|g_t\|^2",
        ),
        (r"\begin{assumption} We have $\|\nabla f(x)\| \le G$. \end{assumption}", r"\|\nabla f(x_t)\|^2 \le G^2"),
        (r"\begin{assumption} For all $t$, $\|g_t\| \le G$. \end{assumption}", r"\sum_{t=1}^T \|g_t\|^2 \le T G^2"),
        (
            r"\begin{lemma} We have $\mathrm{KL}(p, q) \ge 2 (p - q)^2$. \end{lemma}",
            r"n \mathrm{KL}(a, b) \ge 2 n (a - b)^2",
        ),
    ],
)
def test_definitions_assumptions_and_lemmas_are_instantiated(argued, before, step):
    assert argued("", rf"We have \[ {step} \]", before)[-1].kind == "proved"


@pytest.mark.parametrize(
    "proof",
    [
        r"We will show that $f(x) \le g(x)$. Indeed, \[ 2 f(x) \le 2 g(x) . \]",
        r"Case 1: $x \le 1$. Then $f(x) \le g(x)$. Case 2: $x > 1$. Then \[ 2 f(x) \le 2 g(x) . \]",
        r"If $x \le 1$, then $f(x) \le g(x)$. In general, \[ 2 f(x) \le 2 g(x) . \]",
        r"If $x \in S$, then $f(x) \le g(x)$. In general, \[ 2 f(x) \le 2 g(x) . \]",
        r"If $\|\nabla h(u)\|_{A \cup B} \le 1$, then $f(x) \le g(x)$. In general, \[ 2 f(x) \le 2 g(x) . \]",
        r"We argue by induction. We know that $f(a_t) \le g(a_t)$. Hence \[ f(a_{t+1}) \le g(a_{t+1}) . \]",
        r"We have $h(y) = 0$ if $h(y) \le 0$. Hence \[ h(y) + f(x) = f(x) . \]",
        r"We have $f(a_t) \le g(a_t)$ for $t \ge 2$. Hence \[ \sum_{t=1}^T f(a_t) \le \sum_{t=1}^T g(a_t) . \]",
        r"With high probability, $f(X) \le g(X)$. Hence \[ \mathbb{E}[f(X)] \le \mathbb{E}[g(X)] . \]",
        r"Recall the $\sum_{i=1}^n y_i$. We have $L_n(u) \le f(u)$. Hence \[ 2 L_{n-1}(u) \le 2 f(u) . \]",
        r"We have $\|\delta_x\| \le f(r)$. Hence \[ 2 \|\delta_y\| \le 2 f(r) . \]",
    ],
)
def test_fact_is_not_used_where_it_may_not_hold(argued, proof):
    assert argued("", proof)[-1].kind != "proved"


def test_subscript_on_one_side_of_a_lemma_is_not_exchanged(argued):
    lemma = r"\begin{lemma} We have $R(h) = L_\Gamma(h)$. \end{lemma}"
    assert argued("", r"So \[ 2 R(h) = 2 L_\Gamma(h) . \]", lemma)[-1].kind == "proved"
    assert argued("", r"So \[ 2 R(h) = 2 L_\gamma(h) . \]", lemma)[-1].kind != "proved"


def test_step_that_only_repeats_an_unchecked_claim_is_not_proved(argued):
    claim = r"\[ \mathbb{E}[f(X)] \le g(n) . \]"
    finding = argued("", f"We have {claim}\n Thus {claim}")[-1]
    assert (finding.kind, finding.reason) == ("skipped", "it repeats line 2")


def test_function_has_the_formula_that_its_own_statement_gives_it(argued):
    other = r"Define $f(X) = \log \det X$."
    statement = r"The function $f(X) = y^\top X y$ is linear."
    assert argued(statement, r"So \[ f(A + B) = y^\top A y + y^\top B y \]", other)[-1].kind == "proved"
    assert argued(statement, r"So \[ 2 f(A) = 2 \log \det A \]", other)[-1].kind != "proved"


def test_sequence_that_one_proof_defines_is_known_in_the_next(argued):
    before = r"\begin{proof} Let $e_t = \hat m_t - m_t$. \end{proof}"
    step = r"So \[ \|\hat m_s\|_1 \le \|e_s\|_1 + \|m_s\|_1 . \]"
    assert argued("", step, before)[-1].kind == "proved"
    assert argued("", step, before + before.replace("-", "+"))[-1].kind != "proved"


@pytest.mark.parametrize(("start", "is_proved"), [("", True), (r"Let $x \in [0, 1]$ be the optimum.", False)])
def test_claim_about_a_function_holds_at_other_points_if_its_letter_is_new(argued, start, is_proved):
    proof = rf"{start} We have $g'_i(x) = 1 - 2 Q(x)$. So \[ \|u\| g'_i(0) = \|u\| (1 - 2 Q(0)) . \]"
    assert (argued("", proof)[-1].kind == "proved") == is_proved


def test_fact_for_a_range_of_a_letter_is_used_at_that_letter_with_the_range_shown(argued):
    proof = r"For any $0 < a \le 1$ we have $f(a) \le g(a)$. So \[ 2 f(a) \le 2 g(a) \] and \[ f(2 a) \le g(2 a) . \]"
    same, other = argued("", proof)[-2:]
    assert (same.kind, other.kind) == ("proved", "skipped")
    assert r"a \le 1" in [each.fact for each in (*same.derived.assumed, *same.derived.hypotheses)]


def test_roots_and_powers_that_are_only_added_up_need_no_ranges(argued):
    facts = r"We have $|x^t - a| \le \sqrt{\log T}$ and $|y^t - b| \le \sqrt{\log T}$."
    assert argued("", facts + r" So \[ a - b - 2 \sqrt{\log T} \le x^t - y^t \]")[-1].kind == "proved"
    assert argued("", facts + r" So \[ a - b - \sqrt{\log T} \le x^t - y^t \]")[-1].kind != "proved"


def test_short_name_for_a_value_is_not_one_for_all_values(argued):
    assumption = r"\begin{assumption} Let $d_k = d_k(u, v)$ be at least $g(u, v)$. \end{assumption}"
    assert argued("", r"So \[ 2 d_k \|x\| = 2 d_k(v, v) \|x\| . \]", assumption)[-1].kind != "proved"


def test_case_that_is_named_in_brackets_defines_nothing(argued):
    text = r"\section{Model} The changes may be only local ($C_T = U_T$), or more. \section{Analysis}"
    assert argued("", r"So \[ 2 C_T \|x\| = 2 U_T \|x\| . \]", text)[-1].kind != "proved"


def test_conclusion_is_no_fact_in_its_own_proof(judged):
    claim = r"\[ f(x) + h(x) \le g(x) . \]"
    text = rf"\begin{{lemma}} We have {claim} \end{{lemma}}"
    assert judged(rf"{text} {text} \begin{{proof}} Thus {claim} \end{{proof}}").findings[-1].kind != "proved"


def test_step_is_not_proved_from_a_line_in_doubt(argued):
    slip = r"We have \[ f(x) (1 + y)^2 = f(x) (1 + y + y^2) . \]"
    first, second = argued("", slip + "\n" + r"Thus \[ g(x) + f(x) (1 + y)^2 \le |g(x)| + f(x) (1 + y + y^2) . \]")
    assert first.kind == "suspect"
    assert (second.kind, second.reason) == ("skipped", "it rests on line 2, which is in doubt")


@pytest.mark.parametrize(
    ("hypotheses", "step", "assumed"),
    [
        ("", r"n \le n^2", {r"1 \le n"}),
        (r"Let $\eta \le 1$.", r"\eta^2 \le \eta", {r"0 < \eta"}),
        (r"Let $n \ge 1$.", r"(n - 1)(n - 2) \ge 0", {r"n \in \mathbb{Z}"}),
        ("", r"\log(a b) - \log(a) = \log(b)", {"both sides have a value"}),
        (r"Let $\eta > 0$.", r"\eta \|x\|_1 \le 2 \eta \|x\|_1", set()),
    ],
)
def test_proof_shows_the_customs_that_it_needs_and_no_others(argued, hypotheses, step, assumed):
    finding = argued(hypotheses, rf"We have \[ {step} \]")[-1]
    assert finding.kind == "proved"
    assert {each.fact for each in finding.derived.assumed} == assumed


@pytest.mark.parametrize("hypotheses", [r"Let $\lambda \in \mathbb{R}$.", r"Let $\lambda \ge -1$."])
def test_custom_does_not_narrow_a_stated_range(argued, hypotheses):
    assert argued(hypotheses, r"We have \[ \lambda \|x\|_1 \le 2 \lambda \|x\|_1 \]")[-1].kind != "proved"


def test_divisor_is_not_taken_to_be_positive_against_its_range(argued):
    step = r"We have \[ \frac{h(x)^2 - 1}{\gamma - 1} \le \frac{h(x)^2}{\gamma - 1} \]"
    assert argued(r"Let $0 < \gamma < 1$.", step)[-1].kind != "proved"


def test_range_is_lent_by_the_model_but_not_to_an_index_nor_by_later_text(argued, judged):
    step = r"We have \[ \|x_s\|_1 \gamma^2 \le \|x_s\|_1 \gamma . \]"
    model = r"\section{Model} Let $\gamma \in (0, 1)$ be the discount. \section{Analysis}"
    assert argued("", step, model)[-1].kind == "proved"
    assert judged(rf"\begin{{proof}}{step}\end{{proof}} {model}").findings[0].kind != "proved"
    assert argued("", step.replace(r"\gamma", "s"), model.replace(r"\gamma", "s"))[-1].kind != "proved"


def test_open_step_names_the_fact_that_it_lacks(argued):
    step = r"h(u) + \sum_{t=1}^T f(x_t)^2 \|g_t\| \le h(u) + \sum_{t=1}^T f(x_t)^2 G"
    assert argued("", rf"We have \[ {step} \]")[-1].derived.missing == r"$\|g_t\| \le G$ for each $t$"


def test_comment_sets_a_step_aside(argued):
    [finding] = argued("", "We have \\[ \\|2 x\\| = 2 \\|x\\| \\] % theorycheck: skip\n")
    assert finding.kind == "skipped"


@pytest.mark.parametrize(
    ("small", "large"),
    [
        (r"\|\int_0^1 f(t) dt\|", r"\int_0^1 \|f(t)\| dt"),
        (r"\mathbb{P}(\bigcup_{i=1}^n A_i)", r"\sum_{i=1}^n \mathbb{P}(A_i)"),
    ],
)
@pytest.mark.parametrize("sign", [r"\le", r"\ge", "=", "<"])
def test_subadditivity_is_proved_in_its_direction_alone(argued, small, large, sign):
    [finding] = argued("", rf"We have \[ {small} {sign} {large} \]")
    assert (finding.kind == "proved") == (sign == r"\le")


@pytest.mark.parametrize(
    "step",
    [
        r"\|\int_1^0 f(t) dt\| \le \int_1^0 \|f(t)\| dt",
        r"\int_0^1 g(x) dx + \int_s^1 g(x) dx = \int_0^s g(x) dx",
        r"\int_0^s g(x) dx + \int_s^1 h(x) dx = \int_0^1 g(x) dx",
    ],
)
def test_law_of_integrals_needs_its_limits_and_integrand(argued, step):
    [finding] = argued("", rf"We have \[ {step} \]")
    assert finding.kind != "proved"
