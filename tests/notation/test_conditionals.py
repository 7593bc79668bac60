import pytest

from theorycheck.drafts.source import Source
from theorycheck.notation.displays import MathStatement, arrange
from theorycheck.notation.tidy import tidy
from theorycheck.notation.tokens import spell


@pytest.fixture
def tidied(tmp_path):
    def read(preamble, formula):
        (tmp_path / "a.tex").write_text(rf"\makeatletter {preamble} \makeatother \[{formula}\]")
        tokens = Source(tmp_path / "a.tex").tokens
        return tidy(tokens[[token.text for token in tokens].index(r"\[") + 1 : -1])

    return read


@pytest.mark.parametrize(
    "test",
    [
        r"\ifthenelse{\equal{#1}{}}{a}{b_{#1}}",
        r"\ifthenelse{\NOT\isempty{#1}}{b_{#1}}{a}",
        r"\ifstrempty{#1}{a}{b_{#1}}",
        r"\ifblank{#1}{a}{b_{#1}}",
        r"\ifx\relax#1\relax a\else b_{#1}\fi",
        r"\ifx\\#1\\a\else b_{#1}\fi",
        r"\ifx&#1&a\else b_{#1}\fi",
        r"\def\given{#1}\ifx\given\empty a\else b_{#1}\fi",
        r"\if\relax\detokenize{#1}\relax a\else b_{#1}\fi",
    ],
)
def test_macro_can_tell_an_empty_argument(tidied, test):
    assert spell(tidied(rf"\newcommand\m[1][]{{{test}}}", r"\m + \m[k] + \m[\nabla f]")) == r"a+b_{k}+b_{\nabla f}"


@pytest.mark.parametrize(
    ("preamble", "formula", "meaning"),
    [
        (r"\newboolean{big}\setboolean{big}{true}", r"\ifthenelse{\boolean{big}}{1}{2}", "1"),
        (r"\newtoggle{big}\togglefalse{big}", r"\iftoggle{big}{1}{2}", "2"),
        (r"\def\v{1}\ifnum\v=1 \def\c{3}\else\def\c{4}\fi", r"\c", "3"),
        (r"\def\R{\ifmmode r\else$r$\fi}", r"2\R", "2r"),
        (r"\def\m{\@ifnextchar[\m@with{a}}\def\m@with[#1]{b_#1}", r"\m+\m[k]", "a+b_k"),
        (r"\DeclarePairedDelimiter\p()\let\q\p\def\p{\@ifstar{\q}{\q*}}", r"\p{a}\p*{b}\p[\big]{c}", "(a)(b)(c)"),
        (r"\DeclarePairedDelimiterX\p[2](){#1\delimsize\|#2}", r"\p*{a}{b}", r"(a\|b)"),
        (r"\DeclarePairedDelimiterXPP\p[1]{E}[]{_2}{#1}", r"\p[\Big]{a}", "E[a]_2"),
        (r"\NewDocumentCommand\p{s o m}{\IfBooleanT{#1}{2}\IfNoValueTF{#2}{#3}{#3_#2}}", r"\p{a}+\p*[k]b", "a+2b_k"),
        (r"\NewDocumentCommand\p{e{_} d()}{E\IfValueT{#1}{_{#1}}[#2]}", r"\p_k(f(x))", "E_{k}[f(x)]"),
        (r"\newcommandx\p[2][1=k]{#2_#1}", r"\p{a}+\p[j]{b}", "a_k+b_j"),
        (r"\def\up#1#2{\raisebox{1pt}{$#1#2$}}\def\T{{\mathpalette\up\intercal}}", r"A^\T", r"A^{\top}"),
        (r"\usepackage{commath}", r"\del{a}\sbr[2]{b}\enVert{c}", r"(a)[b]\lVert c\rVert"),
        (r"\usepackage{physics}", r"\qty(a)\qty{b}\dv{f}{x}", r"(a)\{b\}\frac{\mathrm{d}f}{\mathrm{d}x}"),
        (r"\usepackage{braket}", r"\Set{a}", r"\{a\}"),
        ("", r"a\buildrel\rm def\over=b\mathop{\le}\limits^{(i)}c", r"a:=b\le c"),
        ("", r"a^{}_{}\mkern-2mu b\xrightarrow[n]{p}c", r"ab\xrightarrow c"),
        ("", r"\sum_{\substack{i<n\\j<n}}\mathbb{V}\mathrm{ar}(p\mid\mid q)", r"\sum_{i<n,j<n}\mathrm{Var}(p\|q)"),
        ("", r"\resizebox{\linewidth}{!}{$\displaystyle a\le b$}", r"a\le b"),
    ],
)
def test_formula_comes_out_as_tex_would_set_it(tidied, preamble, formula, meaning):
    assert spell(tidied(preamble, formula)) == meaning


def test_condition_of_breqn_is_no_part_of_its_formula(tidied):
    parts = arrange(tidied(r"\usepackage{breqn}", r"a\hiderel{<}b \condition{$a>0$}"))
    assert [spell(part.tokens) for part in parts if isinstance(part, MathStatement)] == ["a<b"]
