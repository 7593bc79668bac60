"""Steps about limits, or under a property that the text names, are proved as what they say, and raise no alarm."""

import pytest

from theorycheck import load_paper
from theorycheck.audit.runner import Settings
from theorycheck.drafts.starter import starter


def lemma(text):
    return rf"\begin{{lemma}}{text}\end{{lemma}}"


MARKOV = r"Then \[\Pr[X\ge a]\le\mathbb{E}[X]/a.\]"
PROVED = [
    (r"Then \[\lim_{m\to\infty}(1+1/m)^m=e.\]", "Limit((1 + 1/m)^m, (m, oo)) == E"),
    (r"As $m\to\infty$, we have \[\log m=o(m).\]", "log(m) == o(m)  given  m -> oo"),
    (r"Let $X$ and $Y$ be independent. Then \[\mathbb{E}[XY]=\mathbb{E}[X]\mathbb{E}[Y].\]", "Expect(X*Y)"),
    (r"For $k$ large enough, \[k^2\le2^k.\]", "k^2 <= 2^k  given  k -> oo"),
]


@pytest.mark.parametrize(("text", "read"), PROVED)
def test_second_reading_proves_a_step(judged, text, read):
    [finding] = judged(lemma(text)).findings
    assert finding.kind == "proved"
    assert str(finding.result.claim).startswith(read)


@pytest.mark.parametrize(
    "text",
    [
        rf"Let $a>0$. {MARKOV}",
        r"Then \[\mathbb{E}[aX]^2=\mathbb{E}[a^2X]\mathbb{E}[X].\]",
        r"Let $X$ and $Y$ be pairwise uncorrelated or not. Then \[\mathbb{E}[XY]=\mathbb{E}[X]\mathbb{E}[Y].\]",
        r"Let $x>0$. For $C$ large enough, \[x^2\le C\log(1+x).\]",
        r"Write $\|g\|_*$ for the dual norm. Then \[\|x+y\|^2=\|x\|^2+2\langle x,y\rangle+\|y\|^2.\]",
        r"Logarithms are to base 2. Then \[\lim_{x\to0}\log(1+x)/x=1.\]",
    ],
)
def test_false_step_is_neither_proved_nor_an_alarm(judged, text):
    assert {finding.kind for finding in judged(lemma(text)).findings} <= {"skipped", "question", "unknown"}


@pytest.mark.parametrize(
    ("words", "hypothesis"),
    [
        ("Let $f$ be a convex function.", "convex(f)"),
        ("Let $f$ be $L$-smooth.", "smooth(f, L)"),
        ("Let $X$ and $Y$ be independent.", "independent(X, Y)"),
        ("Let $f$ be convex on a ball.", None),
        ("Let $X$ and $Y$ be independent given $Z$.", None),
    ],
)
def test_hypothesis_in_words(draft, words, hypothesis):
    [step] = draft(lemma(rf"{words} Then \[\mathbb{{E}}[f(X)Y]\le f(\mathbb{{E}}[X]).\]")).steps
    restated = step.source.restated()
    assert (restated and [str(each) for each in restated.hypotheses]) == (hypothesis and [hypothesis])


def test_paper_file_of_a_draft_keeps_the_second_reading(draft, tmp_path):
    path = tmp_path / "steps.toml"
    path.write_text(starter(draft("".join(lemma(text) for text, _ in PROVED)), Settings(workers=1)), "utf-8")
    assert load_paper(path).verify(jobs=1).counts()["proved"] == len(PROVED)
