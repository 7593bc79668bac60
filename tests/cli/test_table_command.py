"""`theorycheck table`, on a small paper and on the bundled one."""

import csv
import io
import json
import shutil
import subprocess
from fractions import Fraction

import mpmath
import pytest

from benchmarks import oracle
from theorycheck.cli import main
from theorycheck.syntax.parser import parse_expr

PAPER = r"""
theorycheck = 1
title = '100% of \input{x} & more'

[symbols]
x = { given = 'x > 0' }
a = { latex = '\alpha', given = 'a > 0' }

[constant.log-1]
where = '=Lemma_1 | <b>'
note = 'Slope of $\log(1 + x)$, #1 $\input{secret}$'
name = 'slope'
largest = 'c'
claim = 'log(1 + x) >= c*x'
given = ['x <= 1']
printed = '1/2'

[constant.flowing]
where = 'Theorem 2'
smallest = 'c'
claim = 'x*exp(-slope*x) <= c'
printed = '2/E'

[constant.peak]
where = 'Lemma 3'
name = 'peak'
smallest = 'c'
claim = 'x - a*x^2 <= c'
depends = ['a']
over = { a = ['1', '1/3'] }

[constant.total]
where = 'Theorem 4'
smallest = 'C'
is = 'peak + 1/slope'
over = { a = ['1', '2'] }
"""
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "small.toml"
    path.write_text(PAPER)
    assert (
        main(["table", str(path), "--save-certificates", "--seconds", "120", "-o", str(path.with_suffix(".tex"))]) == 0
    )
    return path


def run(capsys, *words):
    status = main(["table", *map(str, words)])
    return status, *capsys.readouterr()


def rows(capsys, *words):
    status, out, _ = run(capsys, *words, "--json")
    assert status == 0
    return {row["id"]: row for kind in json.loads(out).values() for row in kind}


def value(text):
    return oracle.value(parse_expr(text), {})


def compile_latex(folder, text):
    (folder / "page.tex").write_text(text)
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout


def test_constants_flow_and_take_parameters(capsys, paper):
    found = rows(capsys, paper)
    assert (found["log-1"]["closed_form"], found["log-1"]["factor"]) == ("log(2)", "1.39")
    assert value(found["flowing"]["closed_form"]) == pytest.approx(1 / (mpmath.e * mpmath.log(2)))
    assert (found["peak"]["closed_form"], found["peak[a=1/3]"]["closed_form"]) == ("1/(4*a)", "3/4")
    assert value(found["total[a=2]"]["closed_form"]) == pytest.approx(1 / 8 + 1 / mpmath.log(2))


@pytest.mark.parametrize("digits", [1, 6, 1000])
def test_digits_are_rounded_to_the_safe_side(capsys, paper, digits):
    found, unit = rows(capsys, paper, "--digits", digits), Fraction(1, 10**digits)
    slope = Fraction(found["log-1"]["value"])
    with mpmath.workdps(1100):
        log, e = Fraction(str(mpmath.log(2))), Fraction(str(+mpmath.e))
    assert log - unit < slope < log
    assert 1 / (e * slope) < Fraction(found["flowing"]["value"]) < 1 / (e * slope) + unit


def test_saved_certificates_need_no_search(capsys, paper, monkeypatch, tmp_path):
    monkeypatch.setenv("THEORYCHECK_CACHE", str(tmp_path))
    assert rows(capsys, paper, "--seconds", "0.001")["flowing"]["settled"]


@pytest.mark.parametrize(("old", "new"), [('"log(2)"', '"7/10"'), ("log(2)", "(7/10)"), ("0.69314719", "0.69314717")])
def test_a_forged_store_is_not_believed(capsys, paper, monkeypatch, tmp_path, old, new):
    monkeypatch.setenv("THEORYCHECK_CACHE", str(tmp_path / "cache"))
    store = paper.with_name("small.constants.jsonl").read_text()
    assert old in store
    (tmp_path / "small.constants.jsonl").write_text(store.replace(old, new))
    row = rows(capsys, shutil.copy(paper, tmp_path), "--only", "log-1", "--seconds", "120")["log-1"]
    assert (row["closed_form"], row["lower"], row["upper"]) == ("log(2)", "0.69314718", "0.69314719")


def test_text_from_the_file_stays_text(capsys, paper):
    latex, markdown, sheet = (run(capsys, paper, "--format", kind)[1] for kind in ("latex", "markdown", "csv"))
    assert r"\input" not in latex
    assert r"$\log(1 + x)$" in latex
    assert r"$x \exp(-\mathit{slope} \cdot x) \le c$" in latex
    assert r"=Lemma\_1 \| \<b\>" in markdown
    assert next(csv.DictReader(io.StringIO(sheet)))["where"] == "'=Lemma_1 | <b>"


@needs_latex
def test_the_fragment_and_the_commands_compile_in_a_document(capsys, paper, tmp_path):
    commands = run(capsys, paper, "--format", "commands")[1]
    assert r"\newcommand{\constLogOne}{0.693147}" in commands
    (tmp_path / "table.tex").write_text(run(capsys, paper, "--digits", 1000)[1])
    head = r"\documentclass{article}\usepackage{amsmath,amssymb,array,booktabs,longtable}"
    body = r"\begin{document}$\constLogOne \le \constLogOneExact$\input{table}\end{document}"
    compile_latex(tmp_path, f"{head}\n{commands}{body}")


@pytest.mark.parametrize(
    ("printed", "fails", "expected"), [("0.7", "false", 1), ("0.7", "true", 0), ("0.6", "true", 1)]
)
def test_a_false_printed_value_must_be_recorded(capsys, paper, tmp_path, printed, fails, expected):
    path = tmp_path / "p.toml"
    path.write_text(PAPER.replace("printed = '1/2'", f"printed = '{printed}'\nfails = {fails}"))
    status, _, err = run(capsys, path, "--only", "log-1", "--seconds", "120")
    assert (status, "p.toml:9: log-1" in err) == (expected, bool(expected))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("largest = 'c'", "", "either 'largest' or 'smallest'"),
        ("largest = 'c'", "largest = 'b'", "undeclared symbol 'c'"),
        ("printed = '1/2'", "printd = '1/2'", "did you mean 'printed'"),
        ("printed = '1/2'", "printed = 'x'", "x has no value here"),
        ("printed = '1/2'", "printed = '1/0'", "no value"),
        ("name = 'slope'", "name = 'x'", "is taken"),
        ("a = ['1', '1/3']", "a = ['-1']", "does not meet the hypotheses"),
        ("a = ['1', '1/3']", "b = ['1']", "no declared symbol"),
        ("depends = ['a']", "", "no value for these parameters"),
        ("log(1 + x) >= c*x", "log(1 + x) <= c*x", "ask for the smallest"),
        ("printed = '1/2'", "by = 'lemma-1'", "no statement"),
        ("printed = '1/2'", "fails = true", "there is none"),
    ],
)
def test_a_mistake_in_the_file_is_reported_with_its_line(capsys, tmp_path, old, new, message):
    path = tmp_path / "p.toml"
    path.write_text(PAPER.replace(old, new))
    status, out, err = run(capsys, path, "--only", "log-1", "--seconds", "120")
    assert (status, out) == (2, "")
    assert message in err
    assert "p.toml:" in err


@pytest.mark.parametrize(("given", "expected"), [("x <= 1", 0), ("x <= 1/2", 2)])
def test_a_statement_proves_a_constant_only_with_no_more_hypotheses(capsys, tmp_path, given, expected):
    path = tmp_path / "p.toml"
    lemma = f"[lemma.1]\ngiven = ['{given}']\nclaim = 'log(1 + x) >= log(2)*x'\n"
    path.write_text(PAPER.replace("printed = '1/2'", "expect = 'log(2)'\nby = 'lemma-1'") + lemma)
    assert run(capsys, path, "--only", "log-1", "--seconds", "120")[0] == expected


def test_the_bundled_table(capsys):
    found = rows(capsys, "yang-zhang-2025", "--seconds", "120")
    known = {
        "lower-tail": "1 - log(2)",
        "upper-tail": "log(2) - 1/2",
        "log-odds": "log(9/8)/2",
        "pointwise": "5/12*log(9/8)",
        "peeling-integral[alpha=1]": "3/E",
        "logistic-margin": "8/sqrt(2*pi)",
        "score": "4*(sqrt(2) - 1)",
    }
    assert len(found) >= 40
    assert {name: found[name]["closed_form"] for name in known} == known
    assert "alpha" in found["peeling"]["closed_form"]
    assert not found["label-mass"]["printed_fails"]
    assert float(found["choice-of-t"]["value"]) < 1 / (8 * mpmath.pi**2)


@needs_latex
def test_the_bundled_table_compiles(capsys, tmp_path):
    compile_latex(tmp_path, run(capsys, "yang-zhang-2025", "--standalone", "--seconds", "120")[1])
