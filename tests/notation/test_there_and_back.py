"""Every tree is typeset as LaTeX that compiles, and that reads back as the same tree."""

import random
import shutil
import subprocess

import pytest

from theorycheck.notation.reading import read
from theorycheck.notation.structure.claims import read_formulas
from theorycheck.notation.typeset import to_latex
from theorycheck.syntax.parser import parse
from theorycheck.syntax.structured import StructuredParser

DECLARED = {
    "random": {"X", "Y", "Z"},
    "vectors": {"u", "w"},
    "events": {"A", "B"},
    "functions": {"f", "g", "loss"},
    "sequences": {"a", "X", "w", "B", "g", "mu_hat", "n_eff", "b_prime"},
}
# The forms of each sort. A capital after $ stands for a tree of that sort; the forms without any come first.
FORMS = {
    "N": "x; 2; T; lambda; x_1; c_t; Y; i; 0.5 | a[$I]; mu_hat[$I, $I]; n_eff[$I]; b_prime[$I]; X[$I]; ($N) + ($N); "
    "($N) - ($N) + ($N); -($N); ($N)*($N); ($N)/($N); ($N)^($N); abs($N); log($N); sqrt($N); max($N, $N); "
    "Sum($N, $R); Product($N, $R); Max($N, $R); Min($N, $R); Expect($N); Expect($N, $F); Var($N); Prob($C); "
    "Prob($C, $F); Ind($C); dot($V, $V); norm($V); f($V); g[$I]($V); loss($N, $N); Integral($N, (s, 0, $N))",
    "I": "i; t; 1; n | t + 1; n - i; 2*t; i*t; ceil(n/2); min(i, n); a[i]",
    "R": "(i, 1, n); (t, 0, T - 1) | (i, $I, $I); (t, $I, $I)",
    "V": "u | w[$I]; ($V) - ($V); ($N)*($V); ($V)/($N); grad(f, $V); grad(g[$I], $V); Sum($V, $R); Expect($V)",
    "C": "A; Y > 0 | B[$I]; $N <= $N; $N != $N; $N < $N <= $N; ($V) == ($V); ($C) and ($C); ($C) or ($C); not ($C); "
    "All($C, $R); Any($C, $R); 0 <= Y <= 1 and ($C)",
    "F": "Z; Y, Z | X[i], (i, 1, $I); [Y, Z]; [Y]; Ind($C); Y + Z; [X[t], Y], $R; Z, X[t], $R",
    "P": "convex(f) | independent($F); iid($F); law(Y, Normal($N, $N)); law(X[$I], Rademacher()); "
    "law(Y + Z, Uniform(0, $N)); smooth(g[$I], $N); strongly_convex(f, $N); lipschitz(f, $N); All($P, $R); "
    "All($C, (t, 1, oo))",
    "A": "n; x; 1 | ($A) + ($A); ($A)*($A); -($A); o(n); Omega($A); Theta($A); Otilde($A); Limit($A, (n, oo)); "
    "Limit($A, (x, 1 + n-)); Limit($A, (x, 0+)); Sup($A, (x, -oo, n)); Inf($A, (n, 0, 1))",
}


def drawn(rng, sort, depth):
    leaves, others = (forms.split("; ") for forms in FORMS[sort].split(" | "))
    first, *rest = rng.choice(others if depth > 0 and rng.random() < 0.85 else leaves).split("$")
    return first + "".join(drawn(rng, piece[0], depth - 1) + piece[1:] for piece in rest)


def trees(sort, count):
    rng = random.Random(sort)
    texts = (drawn(rng, sort, rng.randint(1, 4)) for _ in range(count))
    return [StructuredParser(text, DECLARED["functions"], DECLARED["vectors"]).tree() for text in texts]


@pytest.mark.parametrize("sort", "NVCP")
def test_structured_tree_reads_back(sort):
    for tree in trees(sort, 200):
        assert read_formulas(to_latex(tree), DECLARED) == [tree], to_latex(tree)


def test_asymptotic_tree_reads_back():
    for tree in trees("A", 200):
        assert read(to_latex(tree), latex=True) is tree, to_latex(tree)


@pytest.mark.parametrize("plain", ["n -> oo", "x -> -oo", "x -> a + 1-", "x -> 0+", "n + 1 ~ n"])
def test_asymptotic_relation_reads_back(plain):
    assert read(to_latex(parse(plain))) == parse(plain)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_typeset_trees_compile(tmp_path):
    body = "\n\n".join(f"${to_latex(tree)}$" for sort in "NVCPA" for tree in trees(sort, 60))
    source = rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "trees.tex").write_text(source)
    run = subprocess.run(["pdflatex", "-draftmode", "-halt-on-error", "trees"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-500:]
