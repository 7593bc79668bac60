"""Proofs for a reader: each formula is true where the words say, and the text is short, honest and compiles."""

import shutil
from functools import cache
from time import process_time

import pytest

from benchmarks.appendix import CLAIMS, SHORT, compiled
from benchmarks.referee import faults_of
from theorycheck.constants.stated import decide_stated
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.deduction import MOVES
from theorycheck.kernel.verdicts import replay
from theorycheck.notation.batch import read_batch
from theorycheck.notation.inputs import Inputs
from theorycheck.reports.proofs import deductions
from theorycheck.reports.proofs.document import Paragraph, phrase
from theorycheck.reports.proofs.glossary import MEANINGS, meanings
from theorycheck.reports.proofs.html import as_html
from theorycheck.reports.proofs.rendering import as_latex, as_lines
from theorycheck.reports.proofs.writing import written
from theorycheck.search import library
from theorycheck.search.by_hand.shortening import Shortener
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.parser import parse_claim, parse_expr

BENCHMARK = {line.id: line.content for line in read_batch(str(CLAIMS), False)}
# Between them these use each idea of the search.
BY_HAND = [
    *("log-chord", "log-pade", "log-root", "exp-strict", "exp-wide", "exp-abs", "exp-gauss", "chernoff-lower", "cosh"),
    *("jordan", "sine-abs", "cosine-above", "cosine-gauss", "root-below", "root-gap", "euler", "mills", "pinsker"),
    *("bernoulli", "hoeffding", "three-squares", "exp-log-gap"),
]
LEMMAS = dict(
    zip(
        (entry["id"] for entry in library.statements()),
        (library.FOLDER / "certificates.jsonl").read_text("utf-8").splitlines(),
        strict=True,
    )
)
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@cache
def certificate_of(claim):
    return loads(decide_stated(claim, 120).certificate)


@cache
def proof_of(claim):
    return written(certificate_of(claim), Shortener(60, process_time))


def text_of(statement, *given, **declared):
    return "\n".join(as_lines(proof_of(Inputs(False).any_claim(statement, given, **declared))))


@pytest.mark.parametrize("name", BY_HAND)
def test_a_standard_inequality_has_a_short_proof_that_mpmath_agrees_with(name):
    document = proof_of(BENCHMARK[name])
    faults, tried = faults_of(BENCHMARK[name], document)
    assert faults == [] and tried
    assert len(as_latex(document)) < SHORT and "achine" not in as_latex(document)


@pytest.mark.parametrize("name", ["log-half", "exp-square", "cosh", "jordan", "euler-below", "gauss-tail", "kl-chi"])
def test_mpmath_agrees_with_a_certificate_put_into_words(name):
    faults, tried = faults_of(BENCHMARK[name], written(certificate_of(BENCHMARK[name])))
    assert faults == [] and tried


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("f'(x) == (1 - x)/(2*(1 + x))", lambda r: Relation((r.sides[0], 2 * r.sides[1]), r.symbols)),
        ("f'(x) <= 0", lambda r: Relation(r.sides, (">=",))),
        ("0 < x < 1", lambda r: parse_claim("0 < x < 2").statement),
        ("f(x) >= 0", lambda r: Relation(r.sides, (">",))),
        ("f(0) == 0", lambda r: Relation((r.sides[0], parse_expr("1")), r.symbols)),
        ("increasing on the first interval and decreasing on the second", lambda words: "increasing there"),
    ],
)
def test_the_referee_notices_a_slip(right, wrong):
    def spoilt(sentence):
        return tuple(wrong(part) if str(part) == right else part for part in sentence)

    [paragraph] = proof_of(BENCHMARK["log-chord"])
    document = (paragraph._replace(sentences=tuple(map(spoilt, paragraph.sentences))),)
    assert faults_of(BENCHMARK["log-chord"], document)[0]


def test_pinskers_inequality_is_proved_and_not_cited():
    text = "\n".join(as_lines(proof_of(BENCHMARK["pinsker"])))
    assert text.startswith("Here kl(p, q) = p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))")
    assert "f''(p) = (2*p - 1)^2/(p*(1 - p))" in text and "f(q) = 0" in text and "lemma" not in text
    assert "lemma" not in "".join(as_lines(written(certificate_of(BENCHMARK["pinsker"]))))


def test_the_users_functions_powers_and_decimals_are_kept():
    assert "f'(x) = r*((1 + x)^(r - 1) - 1)" in text_of("(1 + x)^r >= 1 + r*x", "x > -1", "r >= 1")
    assert "f''(lambda) = tanh(lambda)^2" in text_of("cosh(lambda) <= exp(lambda^2/2)")
    assert "f(1.79) > 0.00077" in text_of("exp(x) <= 1 + x + x^2", "x <= 1.79")


def test_a_factorial_is_met_by_induction():
    text = text_of("2^n < factorial(n)", "n > 3", integers=["n"])
    assert "induction on n, from 4, where the claim reads 16 < 24" in text and "achine" not in text
    assert "multiplied by 2 and by n + 1" in text.replace("1 + n", "n + 1")


def test_a_sign_is_not_its_own_reason():
    assert "f'(u)" in text_of("2*log(1 + u) >= 1", "u >= 1")


def test_a_case_that_the_certificate_does_not_need_is_dropped():
    certificate = certificate_of(BENCHMARK["log-small"])
    assert any("interval arithmetic" in line for line in as_lines(written(certificate)))

    class OnlyPruning(Shortener):
        def argument(self, claim, effort):
            return None

    lines = as_lines(written(certificate, OnlyPruning(60, process_time)))
    assert any("mean value" in line for line in lines) and not any("Case" in line for line in lines)


def test_interval_arithmetic_is_named_with_what_it_checked():
    certificate = certificate_of(parse_claim("tan(x/2) <= sqrt(1 - cos(x))", ["2/5 < x < 7/5"]))
    [line] = as_lines(written(certificate))
    assert line.startswith("Machine check: interval arithmetic")
    assert "tan(x/2) <= sqrt(1 - cos(x)) whenever x > 2/5 and x < 7/5" in line


def test_a_fact_that_is_used_is_stated_with_its_source():
    lines = as_lines(written(loads(LEMMAS["stirling"])))
    assert any("< loggamma(x) <" in line and "for x > 0 (NIST DLMF 5.11.1" in line for line in lines)


def test_writing_a_proof_leaves_the_kernel_able_to_replay():
    claim = parse_claim("sqrt(T)*exp(sqrt(log(T))) <= exp((1/2 + 1/log(log(T)))*log(T))", ["T >= 2.8"])
    assert as_lines(written(certificate_of(claim))) and replay(certificate_of(claim)).name == "proved"


def test_a_deduction_proves_the_fact_about_real_numbers_that_it_rests_on():
    text = text_of("Expect(exp(X)) >= 1 + Expect(X)", random=["X"])
    assert "Taking means" in text and "Fact 1:" in text and "f'(" in text


def test_each_move_has_its_words():
    told = {"apply", "adapt", "combine", "average", "obtain", "direction", "belongs"}
    assert set(MOVES) == {*deductions._REASONS, *deductions._SILENT, *deductions._ABOUT_VALUES, *told}


def test_an_asymptotic_proof_gives_its_threshold():
    assert "We may assume that n >=" in text_of("log(n)^3 <= sqrt(n)", "n -> oo")


def test_each_definition_is_shown_for_its_function():
    for function, (_, shown, *_) in MEANINGS.items():
        [meaning] = meanings([parse_expr(shown.partition(" == ")[0])])
        assert function in str(meaning)


def test_words_stay_text():
    document = (Paragraph(0, (), (phrase("By {}, {}.", "<b> 100% \\input", parse_expr("x")),)),)
    assert "<b>" not in as_html(document) and "<math" in as_html(document)
    assert "100\\%" in as_latex(document) and "\\input" not in as_latex(document)


@needs_latex
def test_proofs_of_each_kind_are_bounded_and_compile(tmp_path):
    stored = [*list(LEMMAS.values())[::3], LEMMAS["binomial-median"]]
    stored += [path.read_text("utf-8") for path in sorted((library.FOLDER / "structured").iterdir())[::5]]
    documents = [*(written(loads(text)) for text in stored), *(proof_of(BENCHMARK[name]) for name in BY_HAND)]
    documents.append(proof_of(Inputs(False).any_claim("Sup(x/(1 + x), (x, 0, oo)) == 1")))
    texts = list(map(as_latex, documents))
    assert max(map(len, texts)) < 8000 and not any("evident" in text for text in texts)
    assert compiled(texts, tmp_path) is not None


def test_what_the_hypotheses_imply_of_a_fixed_variable_is_said():
    assert "y <= 1" in text_of("x*y <= 1/4", "x + y <= 1", "x >= 0", "y >= 0")
