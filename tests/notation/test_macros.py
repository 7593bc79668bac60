import shutil
import subprocess

import pytest

from theorycheck.drafts.source import Source
from theorycheck.errors import InputError
from theorycheck.notation.macros import Expander
from theorycheck.notation.reading import read
from theorycheck.notation.tokens import FAULT, tokenize
from theorycheck.syntax.parser import parse

# After each of these, which follow \def\C{1}, the macro stands for this digit.
SCOPES = [
    (r"{\renewcommand{\C}{2}}", "1"),
    (r"{\def\C{2}{\def\C{3}}\xdef\D{\C}}\let\C\D", "2"),
    (r"\begingroup\def\C{2}\endgroup", "1"),
    (r"\bgroup\def\C{2}\egroup", "1"),
    (r"\begin{quote}\renewcommand\C{2} a \\ b \end{quote}", "1"),
    (r"\begin{quote}\def\C{2} a \\ b \global\let\C\C\end{quote}", "2"),
    (r"$\def\C{2}$", "1"),
    (r"$a$$\def\C{2}$", "1"),
    (r"$$\def\C{2}$$", "1"),
    (r"\[\def\C{2}\]", "1"),
    (r"\(\def\C{2}\)", "1"),
    (r"$\left(\def\C{2}\right)\xdef\C{\C}$", "1"),
    (r"$\frac{\def\C{2}}{3}\xdef\C{\C}$", "1"),
    (r"\begin{align}\def\C{2} a & \xdef\C{\C} \end{align}", "1"),
    (r"\begin{gather}\def\C{2} a \\ \xdef\C{\C} \end{gather}", "1"),
    (r"\textbf{\def\C{2}}", "1"),
    (r"{\gdef\C{2}}", "2"),
    (r"{\def\C{3}{\global\long\def\C{2}}}", "2"),
    (r"{\gdef\C{2}\def\C{3}}", "2"),
    (r"{\global\def\D{3}\def\C{2}}", "1"),
    (r"\def\D{2}{\let\C\D}", "1"),
    (r"\def\D{2}\let\C=\D\def\D{3}", "2"),
    (r"\def\D{2}\def\C{\D}\def\D{3}", "3"),
    (r"\def\D{2}\edef\C{\D}\def\D{3}", "2"),
    (r"\def\D{2}\edef\C{\noexpand\D}\def\D{3}", "3"),
    (r"\edef\C{\C\C}", "11"),
    (r"\providecommand\C{2}", "1"),
    (r"\let\C\relax\newcommand\C{2}", "2"),
    (r"\def\set#1{\def\C{#1}}\set2{\set3}", "2"),
    (r"\newif\ifbig{\bigtrue}\ifbig\def\C{2}\fi", "1"),
    (r"\newif\ifbig{\global\bigtrue}\ifbig\def\C{2}\else\def\C{3}\fi", "2"),
    (r"\expandafter\def\csname C\endcsname{2}", "2"),
    (r"\expandafter\def\expandafter\C\expandafter{\C2}", "12"),
    (r"\RenewDocumentCommand\C{}{2}", "2"),
    (r"\let\mine\renewcommand\mine\C{2}", "2"),
    (r"\makeatletter\let\C@old\relax\def\C@new{2}\makeatother", "1"),
]


def last_use(text):
    tokens = Expander().expand(tokenize(rf"\def\C{{1}}{text} ;\C"))
    return "".join(token.text for token in tokens).rpartition(";")[2]


@pytest.mark.parametrize(("text", "value"), SCOPES)
def test_definition_lasts_as_long_as_in_tex(text, value):
    assert last_use(text) == value


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tex_agrees_with_the_table_of_scopes(tmp_path):
    cases = "\n".join(rf"{{\def\C{{1}}{text} \setbox0\hbox{{\C}}\showbox0}}\par" for text, _ in SCOPES)
    preamble = r"\documentclass{article}\usepackage{amsmath}\showboxdepth1 \showboxbreadth9 \begin{document}"
    (tmp_path / "a.tex").write_text(rf"{preamble}{cases}\end{{document}}")
    subprocess.run(["pdflatex", "-interaction=batchmode", "a.tex"], cwd=tmp_path, capture_output=True)
    boxes = (tmp_path / "a.log").read_text("latin-1").split("> \\box0=")[1:]
    shown = ["".join(line[-1] for line in box.splitlines() if line.startswith(".\\OT1")) for box in boxes]
    assert shown == [value for _, value in SCOPES]


@pytest.mark.parametrize(
    "text",
    [
        r"\newcommand\C{2}",
        r"\ifx\a\b\def\C{2}\fi",
        r"\ifthenelse{\boolean{long}}{\def\C{2}}{}",
        r"\makeatletter\@ifundefined{a}{}{\def\C{2}}",
        r"\newif\ifbig\ifx\a\b\bigtrue\fi\ifbig\def\C{2}\fi",
        r"\def\C#1..{2}",
        r"\RenewDocumentCommand\C{v}{2}",
    ],
)
def test_macro_whose_definition_is_in_doubt_is_a_fault(text):
    assert last_use(text) == FAULT


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        (r"\frac1\m + \tfrac\m k + \frac{\frac\m2}\m", "1/(2*n) + 2*n/k + 2*n/2/(2*n)"),
        (r"\binom\m n", "binomial(2*n, n)"),
        (r"\sqrt[3]\m + \sqrt\m + x^\m", "(2*n)^(1/3) + sqrt(2)*n + x^2*n"),
        (r"\def\k{\ensuremath{3k}} x^\k + \frac1\k", "x^3*k + 1/(3*k)"),
        (r"\frac1k\m", "1/k*2*n"),
        (r"\def\w{gap} \mathit\w", "gap"),
        (r"\def\({\left(}\def\){\right)} a\cdot\(b+c\)", "a*(b + c)"),
        (r"\providecommand\beta{2} \beta", "beta"),
    ],
)
def test_macro_is_one_argument_where_tex_takes_it_whole(written, meaning):
    assert read(r"\def\m{2n}" + written) == parse(meaning)


@pytest.mark.parametrize(
    "text",
    [r"\def\a{\a\a}\edef\b{\a}\b", r"\def\a{\csname a\endcsname}\a", r"\def\a{\expandafter x\csname\a\endcsname}\a"],
)
def test_endless_expansion_is_refused(text):
    with pytest.raises(InputError):
        read(text)


def test_definition_in_one_lemma_does_not_reach_the_next(tmp_path):
    (tmp_path / "a.tex").write_text(
        r"""\newcommand\C{2}\newcommand\abs{4}\begin{document}\begin{lemma}\renewcommand\C{1}$\C$\end{lemma}
        \begin{lemma}$\C\abs$\end{lemma}\end{document}"""
    )
    assert [token.text for token in Source(tmp_path / "a.tex").tokens if token.is_digit] == ["1", "2", "4"]
