"""A likely slip is a suspect, with the edit that mends it. It is refuted only if no fact can have been missed."""

import pytest

KNOWN = r"We know that $h(x) \le 1$. "


def mended(text, edit):
    assert text.count(edit.old) == 1
    return text.replace(edit.old, edit.new)


@pytest.mark.parametrize(
    "step",
    [
        r"h(x) (1 + y)^2 = h(x) \left(1 + 3 y + y^2\right)",
        r"\frac{h(x)}{1 - \gamma} - h(x) = \frac{\gamma h(x)}{1 + \gamma}",
        r"h(x) + \sum_{t=1}^T (a_t - a_{t+1}) = h(x) + a_1 - a_T",
        r"h(x) + \int_0^1 (y - 1) dy = h(x) + \int_0^1 (1 - y) dy",
        r"h(x) \|\eta g\|^2 = h(x) \eta \|g\|^2",
        r"h(x) + \|u - v\|^2 = h(x) + \|u\|^2 + 2 \langle u, v \rangle + \|v\|^2",
        r"h(x) + \mathbb{E}[\log(1 + Y^2)] \geq h(x) + \log(1 + \mathbb{E}[Y^2])",
        r"h(x) + \frac{\sigma^2}{2n} + \frac{\sigma^2}{n} \le h(x) + \frac{3 \sigma^2}{4 n}",
        r"h(x) + \mathbb{E}[\sqrt{|Y|}] \le h(x) + \frac{1}{2} \sqrt{\mathbb{E}[|Y|]}",
    ],
)
def test_suspect_is_proved_once_its_edit_is_made(argued, step):
    proof = rf"{KNOWN} Hence \[ {step} \]"
    finding = argued("", proof)[-1]
    assert (finding.kind, finding.verdict) == ("suspect", "unknown")
    assert argued("", mended(proof, finding.derived.edit))[-1].kind == "proved"


def test_slip_in_putting_a_definition_in_is_found(argued):
    step = r"\|w_{t+1}\|^2 = \|w_t\|^2 - \eta \langle g_t, w_t \rangle + \eta^2 \|g_t\|^2"
    finding = argued("", rf"We have \[ {step} \]", r"The update is $w_{t+1} = w_t - \eta g_t$.")[-1]
    assert finding.kind == "suspect"
    assert r"2 \eta" in mended(step, finding.derived.edit)


def test_slip_in_the_argument_of_a_defined_function_is_found(argued):
    proof = r"We have \[ \|v\| ((1 - y/2) \log(1 - y/2) + y/2) = \|v\| h(y/2) \]"
    definition = r"Define $h(u) = (1 + u) \log(1 + u) - u$."
    finding = argued("", proof, definition)[-1]
    assert argued("", mended(proof, finding.derived.edit), definition)[-1].kind == "proved"


def test_slip_that_spoils_two_links_is_mended_between_them_and_reported_once(argued):
    chain = "\\begin{align} h(x) (1 + y)^2 \n &= h(x) (1 + 3 y + y^2) \\\\ \n &= h(x) (1 + y (2 + y)) \\end{align}"
    first, second = argued("", f"{KNOWN} Hence {chain}")[-2:]
    assert (first.kind, second.kind) == ("suspect", "skipped")
    assert "1 + 2 y + y^2" in mended(chain, first.derived.edit)


@pytest.mark.parametrize(
    ("hypotheses", "step"),
    [
        ("", r"(a + b)^2 - (a - b)^2 = 3 a b"),
        (r"Let $u, v \in \mathbb{R}^d$.", r"\|u - v\|^2 = \|u\|^2 + \|v\|^2 - \langle u, v \rangle"),
        ("", r"\mathbb{E}[|Y|]^2 \ge \mathbb{E}[Y^2]"),
        (
            r"Let $m \ge 1$, and let $b_1, \dots, b_m$ be positive.",
            r"\sum_{j=1}^m (b_j + 2)^2 = 4 m + \sum_{j=1}^m b_j^2",
        ),
    ],
)
def test_false_step_of_which_the_text_says_nothing_more_is_refuted(argued, hypotheses, step):
    assert argued(hypotheses, rf"We have \[ {step} \]")[-1].kind == "refuted"


@pytest.mark.parametrize(
    "step",
    [
        r"f(x) \le g(x) \ge h(x) \le k(x)",
        r"\|f(x)\|_1 \le \|g(x)\|_1 - \|h(x)\|_1",
        r"\Pr[|S - \mu| > \epsilon] \ge 2 \exp(-2 n \epsilon^2)",
        r"f(x) \le \sum_{i=1}^T \|g_t\|^2 \le 2 \sum_{i=1}^T \|g_t\| G",
        r"f(x) \le \sum_{t=1}^T (a_t - a_{t+1}) g(x) \le a_1 g(x) - a_{t+1} g(x)",
        r"g(k, n) h(k/n) \sqrt{\frac{k}{n - k}} = g(k, n) h(k/n)",
        r"(1 - \epsilon) f(x) + u \le (1 + \epsilon) g(x) + u \le (1 - \epsilon) h(x) + u",
    ],
)
def test_step_of_an_odd_shape_is_a_suspect(argued, step):
    assert [each.kind for each in argued("", rf"We have \[ {step} \]")].count("suspect") == 1


@pytest.mark.parametrize(
    "proof",
    [
        r"We have \[ \|x_{t+1} - u\|^2 + \eta^2 \le \|x_t - u\|^2 + \eta^2 . \]",
        r"We have \[ \sum_{i=1}^n p_i + \eta^2 = 1 + \eta^2 . \]",
        r"We have \[ C \sqrt{n} + C \sqrt{n} \log n \le C \sqrt{n} \log n . \]",
        r"We have \[ \frac{\eta^2 \|g\|^2}{1 + \eta} \le \frac{\eta^2 G^2}{1 + \eta} . \]",
        r"We need \[ (1 + y)^2 h(x) = (1 + 3 y + y^2) h(x) . \]",
        r"We have \[ \gamma^2 \|x\| + \eta \le \gamma \|x\| + \eta . \]",
        r"We have \[ h(x_{k+1}, y_{k+1}) \le h(x_{k+1}, y_k) . \]",
        r"We have \[ \eta + \max_{1 \le j \le m} \gamma^j h(j) \le \eta + \gamma^m h(m) . \]",
        r"We have \[ f(x) \le g(x) = h(x) > 0 . \]",
        r"We have \[ \mathrm{Var}(w_1) + \eta = \mathbb{E}[w_1^2] + \eta . \]",
        r"We have \[ m \ge \int_0^1 h(x) dx < \infty . \]",
        r"We have \[ f(x) + \sum_{s=1}^t \eta_s \ge f(x) + \sum_{s=1}^t \eta_t . \]",
        r"We have \[ \sum_{i=1}^n \sum_{j=1}^m a_i \le f(x) . \]",
        r"We have \[ (1 - \eta) f(x) \le (1 - \eta/2) |f(x)| \le (1 - \eta) |f(x)| + \eta |f(x)| . \]",
        r"We have \[ \frac{\log(2^{n R - 1})}{n} + h(x) = \frac{n R - 1}{n} + h(x) . \]",
        r"We have \[ \frac12 \log 2 + \frac12 \log 4 = \frac32 . \]",
        r"We have $l \le k$. But also \[ k \le l . \]",
        r"We have \[ (1 - \epsilon) \|v\|^2 \le \|A v\|^2 \le (1 + \epsilon) \|v\|^2 . \]",
        r"We have $B_a(k) = B_i(k)$. So \[ B_a(k) - U_a(k) = B_i(k) - U_i(k) . \]",
        r"We have \[ h(x) \|U_{j,t}\|^2 = \frac{h(x)}{m} \sum_{k=1}^m \|U_{k,t}\|^2 . \]",
        r"We have \[ \sqrt{\frac{2 \log T}{N - L \sqrt{\log T}}} \le \sqrt{\frac{4 \log T}{N}} . \]",
        r"We get $f(x) + 1 \ge 2 g(x)$. Also \[ f(x) + 1 \le 2 g(x) . \] Thus \[ f(x) + 1 = 2 g(x) . \]",
        r"We have \[ \max_{y \in E} \langle w, y \rangle = \max_{z \in B} \langle w, Q z \rangle . \]",
        r"This is small, since $2 \log^{2/3} x \le x$ for all $x \ge 0$.",
        r"We have \[ h(x) \lceil p/r \rceil / p = h(x) ((p + 1)/r) / p . \]",
        r"We have \[ L \|u - v\| + L \|v - w\| = L \|u - w\| . \]",
        r"So \[ \frac{g(1 + x)}{u} + \frac{g(1 + x)}{v} \le \frac{g(1 + x)^2}{h(x) h(y)} \le g(1 + x) g(1 + x) \]",
        r"We have $m_1 = \ldots = m_{n/2} = 16 k$ and $m_{n/2+1} = \ldots = m_{3n/4} = 20 k$.",
        r"We have \[ X(1) = 1 \ \ \ X(2) = 2 \ \ \ X(3) = 2 \]",
        r"When $e \le \frac14$, we have $2\sqrt{e} - 2e \le 1 - 2e$.",
        r"Let $n \ge 1$. Suppose that we have proved the claim up to $n - 1 \ge 2$.",
        r"We have \[ 2 n \log n + O(n \log n) = O(n \log n) . \]",
    ],
)
def test_step_that_may_rest_on_a_fact_in_words_is_left_alone(argued, proof):
    assert {each.kind for each in argued("", proof)}.isdisjoint(("suspect", "refuted", "undefined"))


def test_equation_that_rests_on_an_inequality_is_a_suspect(argued):
    proof = (
        r"We know that $\|x_i\| \le 1$ for all $i$. So \[ \frac{L}{n} \sum_{i=1}^n \|x_i\|^2 = \frac{L}{n} \cdot n \]"
    )
    finding = argued("", proof)[-1]
    assert finding.kind == "suspect"
    assert argued("", mended(proof, finding.derived.edit))[-1].kind == "proved"


def test_edit_keeps_both_bars(argued):
    proof = rf"{KNOWN} Hence \[ h(x) e^{{|y|^2}} e^{{|y|^2}} = h(x) e^{{-2 |y|^2}} \]"
    assert argued("", mended(proof, argued("", proof)[-1].derived.edit))[-1].kind == "proved"


def test_range_with_a_negative_end_is_not_guessed_to_be_positive(argued):
    assert argued(r"Let $a > 0$ and $x \in (-a, a)$.", r"We have \[ x^3 \le a^2 x \]")[-1].kind == "refuted"


def test_identity_is_meant_where_its_sides_have_a_value(argued):
    assert (
        argued(r"Let $0 < c < 1$ and $t > 0$.", r"So \[ \sqrt{c - t}^3 = (c - t) \sqrt{c - t} \]")[-1].kind == "proved"
    )


def test_slip_is_not_excused_by_facts_on_other_things(argued):
    before = r"\begin{lemma} Then $\alpha \ge 1$ and $(1 - \epsilon) e^{-\alpha} \le e^{-2 \gamma^2}$. \end{lemma}"
    step = r"We have \[ \lceil \frac{\log m}{2 \gamma^2} \rceil + 1 \le \frac{\log m}{\gamma^2} \]"
    assert argued(r"Let $m \ge 2$ and $0 < \gamma < 1/2$.", step, before)[-1].kind == "refuted"
