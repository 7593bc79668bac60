"""Papers about random variables, sequences, vectors and limits."""

import json

import pytest

from theorycheck import InputError, load_paper
from theorycheck.audit.evidence import saved
from theorycheck.audit.in_turn import Turns
from theorycheck.audit.meaning import Meaning
from theorycheck.cli import main
from theorycheck.kernel.goals import Rejected
from theorycheck.syntax.parser import parse_relation

HEAD = """theorycheck = 1
random = ['Y']
[symbols]
a = { given = 'a > 0' }
n = { integer = true, given = 'n >= 1' }
X = { random = true }
b = {}
p = { opaque = ['n'], given = 'p >= 0' }
W = { event = true }
T = { event = true }
wrong = { opaque = [], is = 'Prob(W)' }
rare = { opaque = [], is = 'Prob(not T)' }
rest = { opaque = [], is = 'Prob(W and T)' }
"""
MARKOV = "[lemma.markov]\ngiven = ['X >= 0']\nclaim = 'Prob(X >= a) <= Expect(X)/a'\n"
RATE = "[lemma.rate]\ngiven = ['n >= 10']\nclaim = 'p <= 3/n'\nargued = 'Counting.'\n"
TAIL = """[cited.tail]
source = 'A book'
random = ['Z']
given = ['independent(Z[i], (i, 1, n))', 'All(0 <= Z[i] <= 1, (i, 1, n))']
claim = 'Prob(Sum(Z[i] - Expect(Z[i]), (i, 1, n)) >= a) <= exp(-2*a^2/n)'
"""
USE_TAIL = """claim = 'Prob(Sum(X[j] - Expect(X[j]), (j, 1, n)) >= a) <= exp(-2*a^2/n)'
using = [{ use = 'tail', with = { 'Z[i]' = 'X[i]' } }]
"""
BOUNDED = "'All(0 <= X[j] <= 1, (j, 1, n))'"


@pytest.fixture
def file(write):
    return lambda text, before="": write(f"{before}[theorem.t]\n{text}", head=HEAD)


def status(path):
    return load_paper(path).audit(jobs=1).statements[-1].status


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ("", r"claim = '(\mathbb{E}[X])^2 \le \mathbb{E}[X^2]'", "verified"),
        ("", "claim = 'Expect(X^2) <= Expect(X)^2'", "false"),
        ("", "vectors = ['u', 'v']\nclaim = 'dot(u, v) <= |u|^2'", "false"),
        ("", "functions = ['f']\ngiven = ['convex(f)']\nclaim = 'f(a) >= f(0)'", "false"),
        ("", "given = ['All(b[i] >= 1, (i, 1, n))']\nclaim = '\\sum_{i=1}^n b_i \\ge n'", "verified"),
        (
            MARKOV,
            "claim = 'Prob(Y^2 >= a) <= Expect(Y^2)/a'\nusing = [{ use = 'markov', with = { X = 'Y^2' } }]",
            "verified",
        ),
        (MARKOV, "claim = 'Prob(X >= a) <= Expect(X)/a'\nusing = ['markov']", "false"),
        (
            MARKOV,
            "given = ['0 <= X <= 1']\nstart = 'Prob(X >= a)'\n"
            "steps = [{ is = '<= Expect(X)/a', using = ['markov'] }, { is = '<= 1/a' }]",
            "verified",
        ),
        (TAIL, f"given = ['independent(X[j], (j, 1, n))', {BOUNDED}]\n{USE_TAIL}", "conditional"),
        (TAIL, f"given = [{BOUNDED}]\n{USE_TAIL}", "false"),
        ("", "claim = 'p <= Expect(X)'\nargued = 'For the X that we have in mind.'", "gap"),
        ("", "claim = 'wrong <= rare + rest'\nunfold = true", "conditional"),
        ("", "claim = 'wrong <= rest'\nunfold = true", "gap"),
        ("", "given = ['n -> oo']\nclaim = 'a/n <= 1'", "verified"),
        ("", "given = ['n -> oo']\nuniform = ['a']\nclaim = 'a/n <= 1'", "false"),
        (
            "",
            "given = ['n -> oo']\nstart = 'log(n + a)'\nsteps = [{ is = '~ log(n)' }, { is = '== o(n)' }]",
            "verified",
        ),
        ("", "given = ['n -> oo']\nclaim = 'p == o(1)'\nargued = 'By dominated convergence.'", "conditional"),
        (RATE, "given = ['n -> oo']\nclaim = 'p == o(1/sqrt(n))'\nusing = ['rate']", "conditional"),
        (RATE, "given = ['n -> oo']\nclaim = 'p == o(1/n)'\nusing = ['rate']", "gap"),
        ("[lemma.late]\ngiven = ['n -> oo']\nclaim = 'n >= 9'\n", "claim = 'n^2 >= 81'\nusing = ['late']", "gap"),
    ],
)
def test_status(file, before, text, expected):
    assert status(file(text, before)) == expected


def test_mean_on_the_way_must_exist(file):
    """Where X has no mean, the two steps say nothing, and the claim is all that is left."""
    steps = "steps = [{ id = 'one', claim = 'Expect(X) <= Expect(abs(X))' }, { claim = 'a > 0', using = ['one'] }]"
    assert status(file(steps)) == "gap"
    assert status(file(f"given = ['Expect(X) < oo', 'Expect(abs(X)) < oo']\n{steps}")) == "verified"


@pytest.mark.parametrize(
    ("before", "text", "message"),
    [
        ("", "vectors = ['u']\nclaim = 'u*u >= 0'", "dot"),
        ("", "vectors = ['n']\nclaim = 'n == n'", "both the vectors and the integers"),
        ("", "random = ['p']\nclaim = 'p >= 0'", "is opaque"),
        ("", "functions = ['f']\nclaim = 'f >= 0'", "needs an argument"),
        ("", "claim = 'c[1] >= 0'", "undeclared symbol 'c'"),
        ("", "claim = 'X <~ a'", "constants written in"),
        ("", "claim = 'n == o(n^2)'", "needs a limit"),
        ("", "given = ['n -> oo']\ndepends = ['a']\nclaim = 'a <~ n'", "leave out depends"),
        (MARKOV, "claim = '0 <= 1'\nusing = [{ use = 'markov', with = { a = 'Y' } }]", "'a' is not random"),
        (
            "",
            "claim = 'X^2 >= 0'\ncases = ['up']\nsteps = [{ id = 'up', given = ['X >= 0'], claim = 'X^2 >= 0' }]",
            "cannot be random",
        ),
        (
            "[lemma.late]\ngiven = ['n -> oo']\nclaim = 'a <= n'\n",
            "given = ['n -> oo']\nuniform = ['a']\nclaim = 'a <= 2*n'\nusing = ['late']",
            "depends on 'a', which is not fixed here",
        ),
        ("", "claim = '1 > 0'\n[constant.c]\nsmallest = 'a'\nclaim = 'Expect(X) <= a'", "only a statement"),
    ],
)
def test_mistake_is_reported_with_its_line(file, before, text, message):
    with pytest.raises(InputError, match=r"draft.toml:\d+: ") as error:
        paper = load_paper(file(text, before))
        paper.verify(jobs=1), paper.table(jobs=1)
    assert message in str(error.value)


def test_facts_in_turn_refuse_what_does_not_follow(file):
    late = "[lemma.late]\ngiven = ['n -> oo']\nclaim = 'p <= a'\nargued = 'It tends to 0.'\n"
    paper = load_paper(file("given = ['n -> oo']\nuniform = ['a']\nclaim = 'p <= a'", RATE + late))
    turns = Turns(paper.statements["t"], Meaning(paper.statements.values()), [])
    for name, reason in (("rate", "not met"), ("late", "symbols differ")):
        with pytest.raises(Rejected, match=reason):
            turns.add_assumed(paper.statements[name], paper.statements[name].conclusion)
    with pytest.raises(Rejected, match="not the statement's claim"):
        turns.certified()
    assert turns.claim(parse_relation("p <= a")).uniform == {"p", "a"}


FALSE = """claim = 'Prob(X >= a) <= Expect(X)/a'
[theorem.rate]
given = ['n -> oo']
claim = 'n*log(n) == O(n)'
[erratum.sign]
step = 't.conclusion'
amend = { given = ['X >= 0'] }
[erratum.log]
step = 'rate.conclusion'
amend = { claim = 'n*log(n) == Otilde(n)' }
"""


def test_models_and_paths_are_stored_and_replayed(file):
    path = file(FALSE)
    load_paper(path).verify(jobs=1, cache=False).save()
    assert len(saved(load_paper(path))) == 5
    again = load_paper(path).verify(jobs=1)
    assert again.ok and all(outcome.is_replayed for outcome in again.steps)
    assert next(o for o in again.steps if o.step.id == "rate.conclusion").result.account.path


def test_every_report_shows_the_model_and_the_path(file, tmp_path, capsys):
    page, errata, path = tmp_path / "a.html", tmp_path / "a.tex", str(file(FALSE))
    main(["audit", path, "--jobs", "1", "--json", "--html", str(page), "--errata", str(errata)])
    step = json.loads(capsys.readouterr().out)["steps"][0]
    assert step["random"] == ["X"] and step["witness"].keys() == {"Prob", "X", "a"}
    main(["verify", path, "--steps", "--jobs", "1"])
    for text in (capsys.readouterr().out, page.read_text("utf-8"), errata.read_text("utf-8")):
        assert "finite model" in text and "along n = t" in text
