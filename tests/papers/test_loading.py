import contextlib
import os
import random
import re

import pytest

from theorycheck.audit.planning import plan
from theorycheck.errors import InputError
from theorycheck.papers.discovery import bundled, is_paper_file
from theorycheck.papers.loading import load_paper, load_papers
from theorycheck.toml_tables import read_table

VERSION = "theorycheck = 1\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[lemma.1]\nclaim = 'x <= x'\ngivn = ['x > 0']", 11, "unknown key 'givn'; did you mean 'given'?"),
        ("[lema.1]\nclaim = 'x <= x'", 9, "did you mean 'lemma'?"),
        (
            "[lemma.1]\nclaim = 'x <= x'\ngiven = [\n  'x > 0',\n  'X > 1',\n]",
            13,
            "undeclared symbol 'X'; did you mean 'x'?",
        ),
        ("[lemma.1]\nclaim = 'x <= 2 x'", 10, "multiplication is written with *"),
        ("[lemma.1]\nclaim = 'x + 1'", 10, "expected a relation sign"),
        ("[lemma.1]\nclaim = x <= x", 10, "not valid TOML"),
        ("[lemma.1]\nclaim = ‘x <= x’", 10, "straight quotes"),
        ('[lemma.1]\nclaim = "\\frac{x}{2} <= x"', 10, "single quotes"),
        ('[lemma.1]\nclaim = "\\log x <= x"', 10, "single quotes"),
        ("[lemma.1]\nclaim = 'x <= x'\ngiven = 0.5", 11, "expected text in quotes"),
        (
            "[lemma.1]\nclaim = 'x <= x'\nusing = ['lemma-3']\n[lemma.30]\nclaim = '0 < 1'",
            11,
            "did you mean 'lemma-30'?",
        ),
        (
            "[lemma.1]\nstart = 'x'\nsteps = [\n{ is = '<= x' },\n{ is = 'x + 1' }]",
            13,
            "one relation sign and a formula",
        ),
        ("[lemma.1]\ntext = 'All is well.'\nsteps = [{ claim = '0 < 1' }]", 9, "nothing derives"),
        ("[[lemma.1.steps]]\nid = 'a'\nclaim = '0 < 1'\n[[lemma.1.steps]]\nid = 'a'\nclaim = '0 < 2'", 12, "already"),
        ("[lemma.1]\nclaim = '0 < 1'\nassumes = ['smooth']", 9, "no assumption 'smooth'"),
        (
            "[lemma.1]\nclaim = '0 < 1'\n[erratum.e]\nstep = 'lemma-1.conclusio'",
            11,
            "did you mean 'lemma-1.conclusion'?",
        ),
        ("[lemma.1]\nclaim = '0 < 1'\n[erratum.e]\nstatement = 'lemma-1'\nkind = 'eror'", 13, "did you mean 'error'?"),
        ("e = {}\n[lemma.1]\nclaim = 'e \\le 3'", 11, "Euler's number"),
        ("xy = {}\n[lemma.1]\nclaim = 'xy \\le 3'", 11, "a product of letters"),
        ("[definitions]\nx = '1'", 10, "already declared"),
        ("[definitions]\n'f(a)' = 'a'\n[lemma.1]\nclaim = 'f(1, 2) > 0'", 12, "f is defined as f(a)"),
        ("[definitions]\na = 'a + 1'", 10, "undeclared symbol 'a'"),
    ],
)
def test_a_mistake_is_reported_at_its_line_with_the_fix(write, text, line, message):
    with pytest.raises(InputError) as error:
        plan(load_paper(write(text)))
    assert f"draft.toml:{line}: " in str(error.value)
    assert message in str(error.value)


def test_lines_are_found_past_strings_comments_and_nested_lists(write):
    text = """
        a = '''
        [not.a.table] # nor a comment ''''
        "b.c" = [ 1.5, [2, "]"],  # }
          { d.e = 1979-05-27 07:32:00 } ]
        [[f]]
        [[f]]
        [[f.g]]
        h = "\\""
    """
    lines = read_table(write(text, head="")).lines
    assert (lines["b.c",], lines["b.c", 2, "d", "e"], lines["f", 1], lines["f", 1, "g", 0, "h"]) == (3, 4, 6, 8)


def test_a_file_needs_a_version_that_is_known(write):
    with pytest.raises(InputError, match="theorycheck = 1"):
        load_paper(write("[lemma.1]\nclaim = '0 < 1'", head=""))
    with pytest.raises(InputError, match="upgrade"):
        load_paper(write("", head="theorycheck = 2\n"))


def test_a_file_as_windows_saves_it_reads_the_same(write):
    path = write("[lemma.1]\nclaim = 'x ≤ x + 1'\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert is_paper_file(path)
    assert str(load_paper(path).statements["lemma-1"].claim) == "x <= x + 1"


def test_definitions_are_macros_whose_parameters_do_not_capture(paper):
    loaded = paper("""
        [definitions]
        g = 'x^2'
        'f(a)' = 'Sum(a*i, (i, 1, n))'
        [lemma.1]
        claim = 'diff(g, x) <= Sum(f(i), (i, 1, 2))'
    """)
    assert str(loaded.statements["lemma-1"].claim) == "diff(x^2, x) <= Sum(Sum(i*i1, (i1, 1, n)), (i, 1, 2))"


def test_definitions_that_double_at_each_line_are_refused(paper):
    lines = "".join(f"d{i + 1} = 'd{i}*d{i}'\n" for i in range(60))
    with pytest.raises(InputError, match="limited"):
        paper(f"[definitions]\nd0 = 'x'\n{lines}")


def test_a_folder_with_a_paper_toml_is_one_paper_in_natural_order(write, tmp_path):
    write("", "paper.toml")
    write("[lemma.10]\nclaim = 'x <= x'\nusing = ['lemma-2']", "lemma-10.toml", VERSION)
    second = write("[symbols]\nw = {}\n[lemma.2]\nclaim = '0 < 1'", "lemma-2.toml", VERSION)
    write("[project]\nname = 'other'", "pyproject.toml", "")
    assert list(load_paper(tmp_path).statements) == ["lemma-2", "lemma-10"]
    assert "w" not in load_paper(tmp_path).statements["lemma-10"].scope.symbols
    assert list(filter(load_paper(second).covers, ["lemma-2", "lemma-10"])) == ["lemma-2"]


def test_without_a_paper_toml_each_file_is_a_paper(write, tmp_path):
    for name in ("a.toml", "more/b.toml"):
        write("[lemma.1]\nclaim = '0 < 1'", name)
    assert [paper.name for paper in load_papers([tmp_path])] == ["a", "b"]


def test_a_link_out_of_the_folder_is_not_followed(write, tmp_path):
    secret = write("password = 'hunter2", "secret.toml", "")
    write("", "inner/paper.toml")
    (tmp_path / "inner/more.toml").symlink_to(secret)
    with pytest.raises(InputError, match="leads out") as error:
        load_paper(tmp_path / "inner")
    assert "hunter2" not in str(error.value)


def test_an_unknown_name_suggests_a_bundled_paper():
    with pytest.raises(InputError, match="did you mean 'yang-zhang-2025'"):
        load_paper("yang-zhang")


@pytest.mark.parametrize("name", bundled())
def test_each_bundled_paper_connects_and_uses_its_hypotheses(name):
    found = plan(load_paper(name))
    assert found.steps
    assert not [remark.text for remark in found.printed.remarks if "unused" in remark.text]


def test_a_formula_in_latex_may_spell_a_symbol_as_the_paper_does(paper):
    text = "c = { latex = 'C_0' }\n[lemma.1]\nstart = '\\frac{C_0}{2}'\nsteps = [{ is = '$\\le |C_0|$' }]"
    assert str(paper(text).statements["lemma-1"].claim) == "c/2 <= abs(c)"


EVERY_FEATURE = """
w = { given = 'w > 0' , latex = 'w_0' }
[definitions]
'f(a)' = 'a^2 + w'
[assumptions]
nice = 'all is nice'
[cited.book]
claim = 'p <~ x'
depends = 'w'
source = 'A book'
[lemma.1]
given = [ 'x > 0' ]
claim = 'q <= f(x)'
cases = [ 'a' , 'b' ]
steps = [
  { id = 'a' , given = 'x < 1' , start = 'q' , chain = [ { is = '<= x' , argued = 'So.' } , { is = '< f(x)' } ] } ,
  { id = 'b' , given = 'x >= 1' , claim = 'q <= f(x)' , hide = 'f(x)' , using = 'book' , lemmas = 'c' } ,
  { id = 'c' , claim = 'n <= n^2' } ,
  { id = 'd' , open = 'Hard.' , using = { use = 'c' , with = { n = 'x/2' } } } ,
]
[erratum.link]
step = 'lemma-1.a.2'
repair = '< f(1)'
given = 'w > 1'
at = { x = '1/2' , w = '1/8' }
drop = 'd'
steps = [ { id = 'e' , claim = '0 < 1' } ]
[erratum.all]
statement = 'lemma-1'
kind = 'error'
amend = { assumes = 'nice' , claim = 'q <= 2*f(x)' }
counterexample = { at = { q = '5' , x = '1' , p = '0' } , argued = 'Look.' }
"""


def test_a_damaged_file_is_read_or_refused_and_never_crashes(write):
    plan(load_paper(write(EVERY_FEATURE)))
    words = re.split(r"(\s+|'[^'\n]*')", EVERY_FEATURE)
    odd = [
        "''",
        "[]",
        "{}",
        "3",
        "1.5",
        "true",
        "[[]]",
        "[{}]",
        "'x <~ 1'",
        "'O(x) == x != 1'",
        "'<= oo'",
        "'conclusion'",
    ]
    quoted = [index for index, word in enumerate(words) if word.startswith("'")]
    keys = [index for index, word in enumerate(words[:-2]) if words[index + 2] == "="]
    accepted = 0
    for seed in range(int(os.environ.get("THEORYCHECK_RANDOM_PAPERS", "3")) * 100):
        rng, changed = random.Random(seed), list(words)
        for kind in rng.choices([quoted, quoted, keys], k=rng.randint(1, 2)):
            changed[rng.choice(kind)] = rng.choice(odd) if rng.random() < 0.3 else words[rng.choice(kind)]
        with contextlib.suppress(InputError):
            accepted += bool(plan(load_paper(write("".join(changed)))).steps)
    assert accepted
