"""An erratum has all that it takes to check it, on the page and in the LaTeX list for a referee."""

import re
import shutil
import subprocess

import pytest

from tests.reports.pages import Page, targets, text
from tests.reports.test_page import HOSTILE_PAPER
from theorycheck.audit.scope import Scope
from theorycheck.cli import main
from theorycheck.notation.typeset import to_latex
from theorycheck.reports.inline_math import prose_to_latex
from theorycheck.reports.notation_key import key
from theorycheck.syntax.operators import ARITY
from theorycheck.syntax.parser import parse_expr, parse_relation

POWERS = " + ".join(f"x^{power}" for power in range(2, 40))
WIDE = f"""theorycheck = 1
[symbols]
x = {{ given = '0 <= x <= 1' }}
[lemma.1]
claim = 'log(1 + 1/2*({POWERS})) <= 0'
[erratum.e]
step = 'lemma-1.conclusion'
at = {{ x = 1 }}
"""


def errata_of(paper, folder):
    (folder / "paper.toml").write_text(paper, "utf-8")
    main(["audit", str(folder / "paper.toml"), "--jobs", "1", "--errata", str(folder / "errata.tex")])
    return (folder / "errata.tex").read_text("utf-8")


def test_the_list_gives_the_point_the_hypotheses_and_each_name(paper_page):
    errata = paper_page.with_name("errata.tex").read_text("utf-8")
    for part in (
        r"With $\mathit{unit} = 1$, the statement would give",
        r"given $n \ge 1$, $0 < \rho < 1$, $n \in \mathbb{Z}$.",
        r"It fails at $n = 1$, $\rho = \frac{1}{12}$: the left side is $0.5$ and the right side $0.0416667$.",
        r"Its definitions bring in $\rho$.",
        r"$h = \frac{\rho}{2}$ (half of the share)",
        r"$n$ (sample size)",
        "successes in $n$ independent trials",
        r"also assumes: $\mathit{unit} \cdot \rho \ge 1$; the density is smooth.",
    ):
        assert part in errata
    assert "1 > 0" not in errata


def test_so_does_the_card(paper_page):
    page = Page(paper_page.read_text("utf-8"))
    said = text(page["erratum:small"])
    for part in ("It fails at n=1, ρ=112", "h=ρ2: half of the share", "n: sample size", "independent trials"):
        assert part in said
    assert "1>0" not in said
    assert targets(page["erratum:third"][1]) == ["theorem-1"]


def test_values_that_only_the_hypotheses_need_are_set_apart(tmp_path):
    paper = "theorycheck = 1\n[symbols]\nx = {}\ny = {}\n[lemma.1]\ngiven = ['x <= y']\nclaim = 'x <= 1'\n"
    errata = errata_of(paper + "[erratum.e]\nstep = 'lemma-1.conclusion'\nat = { x = 2, y = 3 }", tmp_path)
    assert (
        "It fails at $x = 2$: the left side is $2$ and the right side $1$. The hypotheses hold with $y = 3$." in errata
    )


def test_a_definition_is_not_explained_by_another_with_its_letter(tmp_path):
    definitions = "a = { is = 'x + 1', latex = 'c' }\nb = { is = 'a^2', latex = 'c' }"
    paper = f"theorycheck = 1\n[symbols]\nx = {{}}\n[definitions]\n{definitions}\n[lemma.1]\nclaim = 'b <= 1'\n"
    assert "$c = (x + 1)^{2}$" in errata_of(paper + "[erratum.e]\nstep = 'lemma-1.conclusion'", tmp_path)


@pytest.mark.parametrize("name", ["Var", "Product", "at"])
def test_a_definition_with_the_name_of_an_operator_is_explained_as_defined(name, tmp_path):
    paper = f"theorycheck = 1\n[symbols]\nx = {{}}\n[definitions]\n'{name}(p)' = 'p + 1'\n"
    paper += f"[lemma.1]\nclaim = '{name}(x) <= 1'\n[erratum.e]\nstep = 'lemma-1.conclusion'"
    assert rf"$\mathit{{{name}}}(p) = p + 1$" in errata_of(paper, tmp_path)


def test_each_function_is_explained_unless_every_reader_knows_it():
    known = "exp log sqrt abs floor ceil min max binomial factorial gamma O"
    known += " sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
    for name in ARITY.keys() - known.split():
        assert key([parse_relation(f"{name}({', '.join('x' * ARITY[name])}) > 0")], Scope()), name


@pytest.mark.parametrize(
    ("product", "latex"),
    [("k*rate", r"k \cdot \mathit{rate}"), ("rate*k", r"\mathit{rate} \cdot k"), ("2*k*eta", r"2 k \eta")],
)
def test_a_name_of_several_letters_has_a_product_sign_beside_it(product, latex):
    assert to_latex(parse_expr(product)) == latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_lists_compile_within_the_margins_and_keep_text_as_text(paper_page, tmp_path):
    hostile = errata_of(HOSTILE_PAPER, tmp_path)
    assert r"It fails at $\lambda_1 = " in hostile and r"\le 2 \lambda_1" in hostile
    assert not re.search(r"\\input|\\href|\\end\{document\}", hostile)
    body = hostile + errata_of(WIDE, tmp_path) + paper_page.with_name("errata.tex").read_text("utf-8")
    report = rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "report.tex").write_text(report, "utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "report"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=300)
    assert (done.returncode, "Overfull" in done.stdout) == (0, False), done.stdout


@pytest.mark.parametrize("latex", [r"\write18{x}", "^^5cinput", "a}{b", "a % b", r"\def\a{}", "\\\\"])
def test_mathematics_that_could_do_more_than_print_stays_text(latex):
    assert prose_to_latex(f"${latex}$").startswith(r"\$")


def test_a_repair_that_is_cited_comes_before_the_link_that_follows_it(tmp_path):
    links = "{ id = 'a', is = '<= x/2', cited = 'A book.' }, { id = 'b', is = '<= 3*x' }"
    paper = f"theorycheck = 1\n[symbols]\nx = {{ given = 'x > 0' }}\n[lemma.1]\nstart = 'x'\nsteps = [{links}]\n"
    errata = " ".join(errata_of(paper + "[erratum.e]\nstep = 'lemma-1.a'\nrepair = '<= 2*x'", tmp_path).split())
    assert re.search(r"Instead, it is cited, and not checked, that.*x \\le 2 x.*Then it is proved that", errata)
