"""The HTML page and the LaTeX errata, in the programs that read them."""

import os
import re
import shutil
import subprocess

import pytest

from theorycheck.cli import main
from theorycheck.reports.inline_math import prose_to_latex
from theorycheck.reports.markup import mathml

HOSTILE = r"<script>alert(1)</script> 100% & a_b # $\input{/etc/passwd}$ $\text{<img src=x>}$ \end{document} η"
PAPER = rf"""theorycheck = 1
title = '{HOSTILE}'
[symbols]
x = {{ latex = '\href{{http://example.com}}{{x}}', meaning = '{HOSTILE}' }}
y = {{ latex = '\lambda_1', given = '0 <= y <= 2' }}
[lemma.1]
title = '{HOSTILE}'
start = 'y^2'
steps = [{{ id = 'a', is = '<= y', where = '{HOSTILE}' }}, {{ id = 'b', is = '<= 8/2 + x^2' }}]
[theorem.1]
argued = 'Also.'
[theorem.2]
claim = '0 < 1'
[theorem.3]
text = 'So $\frac{{1}}{{2}}$ it is.'
argued = '{HOSTILE}'
using = ['lemma-1']
[erratum.e]
step = 'lemma-1.a'
repair = '<= 2*y'
note = '{HOSTILE}'
"""
# The page runs no script, so the test frames it in a page that measures it.
PROBE = """<iframe src="audit.html" width=WIDTH height=800 onload="
const page = this.contentDocument; page.querySelectorAll('details').forEach(d => d.open = true);
const [above, below] = [...page.querySelector('mfrac').children].map(e => e.getBoundingClientRect());
const fills = [...page.querySelectorAll('.graph rect')].map(e => getComputedStyle(e).fill);
document.title = JSON.stringify([
  above.bottom <= below.top, new Set(fills).size,
  [...page.querySelectorAll('a')].every(a => page.getElementById(a.getAttribute('href').slice(1))),
  page.querySelectorAll('script, [src], mrow[href]').length, page.documentElement.scrollWidth <= WIDTH]);
"></iframe>"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "draft.toml").write_text(PAPER, "utf-8")
    outputs = ["--html", str(folder / "audit.html"), "--errata", str(folder / "errata.tex")]
    assert main(["audit", str(folder / "draft.toml"), *outputs]) == 0
    return folder


def test_the_page_refers_to_nothing_outside_itself_and_keeps_text_as_text(reports):
    page = (reports / "audit.html").read_text("utf-8")
    assert not re.search(r"<script|<img|<link|https?://|@import", page)
    assert "&lt;script&gt;alert(1)" in page


@pytest.mark.parametrize("width", [360, 1200])
def test_a_browser_typesets_the_page_and_colours_its_graph(reports, tmp_path, width):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("chromium is not installed")
    (reports / "probe.html").write_text(PROBE.replace("WIDTH", str(width)))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}"]
    done = subprocess.run([*command, (reports / "probe.html").as_uri()], capture_output=True, text=True, timeout=300)
    assert "<title>[true,3,true,0,true]</title>" in done.stdout


def test_the_errata_compile_and_give_the_witness_and_the_repair(reports):
    errata = (reports / "errata.tex").read_text("utf-8")
    assert r"which fails at $\lambda_1 = " in errata
    assert r"\le 2 \lambda_1" in errata
    assert not re.search(r"\\input|\\href|\\end\{document\}", errata)
    compiler = shutil.which("pdflatex") or pytest.skip("pdflatex is not installed")
    report = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}\input{errata}\end{document}"
    (reports / "report.tex").write_text(report)
    done = subprocess.run(
        [compiler, "-interaction=nonstopmode", "report"], cwd=reports, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")


@pytest.mark.parametrize("latex", [r"\write18{x}", "^^5cinput", "a}{b", "a % b", r"\def\a{}", "\\\\"])
def test_mathematics_that_could_do_more_than_print_stays_text(latex):
    assert prose_to_latex(f"${latex}$").startswith(r"\$")


@pytest.mark.parametrize("latex", ["x^1^2", r"\left(", r"\frac", "_", r"\sqrt"])
def test_malformed_mathematics_is_still_shown(latex):
    assert mathml(latex).startswith(("<math", "<code"))
