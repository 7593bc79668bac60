"""A statement's status comes from a certificate of the statement itself, whatever its steps say."""

import json

import pytest

from theorycheck import check, load_paper
from theorycheck.audit import deriving, spare_hypotheses
from theorycheck.cli import main
from theorycheck.errors import InputError
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.verdicts import replay
from theorycheck.reports.audit import meaning
from theorycheck.reports.fields.of_audits import account_fields
from theorycheck.syntax.expr import ZERO

TAIL = "t = { given = 't > 0' }\nP = { opaque = ['t'], given = '0 <= P <= 1' }\n"


def statuses(paper):
    """Each status, after its certificates have been replayed from their text alone."""
    accounts = paper.audit().statements
    for account in accounts:
        for certificate in account.certified.certificates if account.certified else ():
            verdict = replay(loads(dumps(certificate)))
            assert verdict.name == "proved" or account.status != "verified"
        assert account.certified or not account.statement.claim or account.status in ("gap", "false")
    return [account.status for account in accounts]


@pytest.mark.parametrize(
    ("helper", "given", "expected"),
    [
        ("{ integer = true, given = '1 <= k <= x/20' }", "x >= 1", "false"),
        ("{ integer = true, given = '1 <= k <= x/20' }", "x >= 20", "verified"),
        ("{ given = '0 < k < x - 19' }", "x >= 1", "false"),
        ("{ given = '0 < k < x - 19' }", "x >= 20", "verified"),
    ],
)
def test_a_helper_symbol_needs_a_value_wherever_the_statement_speaks(paper, helper, given, expected):
    chain = "start = 'x'\nsteps = [{ is = '>= min(x, 19 + k)' }, { is = '>= 19' }]"
    assert statuses(paper(f"k = {helper}\n[lemma.1]\ngiven = '{given}'\n{chain}")) == [expected]


def test_a_hidden_hypothesis_is_a_gap_where_nothing_can_be_refuted(paper):
    text = """
        k = { given = '0 < k < x' }
        [lemma.1]
        start = 'p'
        steps = [{ is = '<= p + x - k' }, { is = '<= p + x' }]
    """
    [surprise] = paper(text).verify().unexpected
    assert (surprise.step.id, surprise.verdict) == ("lemma-1.certificate", "unknown")
    assert "passes through k" in surprise.complaint
    assert statuses(paper(text)) == ["gap"]


def test_a_symbol_with_an_empty_range_covers_no_cases(paper):
    text = """
        w = { given = '1 < w < 0' }
        [lemma.1]
        claim = 'x >= 0'
        cases = ['up', 'down']
        steps = [
          { id = 'up', given = 'x >= w - w', claim = 'x >= 0' },
          { id = 'down', given = 'x > 1', claim = 'x >= 0' },
        ]
    """
    assert statuses(paper(text)) in (["gap"], ["false"])


@pytest.mark.parametrize(
    "claim",
    ["diff(P, t) == 0", "Integral(P, (t, 0, 1)) <= P", "Sum(P, (t, 1, 2)) == 2*P", "f(2*t) == 2*f(t)", "P(2*t) == P"],
)
@pytest.mark.parametrize("dependence", ["['t']", "true"])
def test_an_opaque_quantity_moves_with_what_it_depends_on(paper, claim, dependence):
    text = TAIL.replace("['t']", dependence) + f"[definitions]\n'f(t)' = 'P*t'\n[lemma.1]\nclaim = '{claim}'"
    if dependence == "true" and "P(" in claim:
        with pytest.raises(InputError, match="list them"):
            paper(text)
    else:
        assert statuses(paper(text)) == ["gap"]


def test_it_moves_with_what_its_arguments_depend_on(paper):
    assert statuses(paper(TAIL + "Q = { opaque = ['P'] }\n[lemma.1]\nclaim = 'diff(Q, t) == 0'")) == ["gap"]
    assert statuses(paper(TAIL + "Q = { opaque = ['P'] }\n[lemma.1]\nclaim = 'diff(Q, P) == 0'")) == ["gap"]


def test_it_is_constant_in_all_else(paper):
    assert statuses(paper(TAIL + "[lemma.1]\nclaim = 'Integral(P, (u, 0, 2)) <= 2'")) == ["verified"]


def test_a_fact_about_it_can_be_used_at_other_arguments(paper):
    text = TAIL + "[lemma.1]\nclaim = 'P <= exp(-t)'\nargued = 'So.'\n[lemma.2]\nclaim = '{}'\n"
    text += "using = ['lemma-1', {{ use = 'lemma-1', with = {{ t = '2*t' }} }}]"
    text = text.replace(TAIL, TAIL.replace("{", "{{").replace("}", "}}"))
    assert statuses(paper(text.format("P + P(2*t) <= 2*exp(-t)"))) == ["conditional", "conditional"]
    assert statuses(paper(text.format("P <= exp(-2*t)"))) == ["conditional", "gap"]


def test_prose_about_it_keeps_the_hypotheses_on_its_arguments(paper):
    text = TAIL + "[lemma.1]\ngiven = 't > 9'\nsteps = [{ id = 'a', claim = 'P <= 1/2', argued = 'So.' }]\n"
    assert statuses(paper(text + "[lemma.2]\nclaim = 'P <= 1/2'\nusing = 'lemma-1.a'")) == ["conditional", "gap"]


def test_a_renaming_is_listed_among_the_assumptions(paper):
    text = "[lemma.1]\nclaim = 'p <= x'\nargued = 'So.'\n[lemma.2]\nclaim = 'q <= 2*y'\n"
    text += "using = [{ use = 'lemma-1', with = { p = 'q', x = '2*y' } }]"
    assumptions = paper(text).audit().statements[1].certified.assumptions
    assert [lemma.proof.arguments[0] for lemma in assumptions] == ["named: q stands for p", "argued: So."]
    assert statuses(paper(text)) == ["conditional", "conditional"]


def test_a_lemma_that_holds_for_all_numbers_is_renamed_for_free(paper):
    text = (
        "[lemma.1]\nclaim = 'p^2 >= 0'\n[lemma.2]\nclaim = 'q^2 >= 0'\nusing = { use = 'lemma-1', with = { p = 'q' } }"
    )
    assert statuses(paper(text)) == ["verified", "verified"]


@pytest.mark.parametrize("key", ["using = { use = 'lemma-1', with = { y = 'oo' } }", "hide = ['oo']"])
def test_infinity_is_no_value(paper, key):
    text = "[lemma.1]\ngiven = 'y > 0'\nclaim = 'Integral(exp(-u), (u, 0, y)) < 1'\n"
    with pytest.raises(InputError, match="infinity"):
        paper(f"{text}[lemma.2]\nclaim = 'Integral(exp(-u), (u, 0, oo)) < 1'\n{key}")


@pytest.mark.parametrize(("right", "expected"), [("x", "gap"), ("abs(x)", "verified")])
def test_one_constant_must_serve_all_cases(paper, right, expected):
    steps = f"{{ given = 'x >= 0', claim = 'sinh(x) <= 2*x' }}, {{ given = 'x <= 0', claim = 'sinh(x) <= {right}' }}"
    text = f"[lemma.1]\ngiven = '-1 <= x <= 1'\nclaim = 'sinh(x) <~ {right}'\ncases = [1, 2]\nsteps = [{steps}]"
    assert statuses(paper(text)) == [expected]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("<~ q", "<~ x"),
        (">~ q", ">= x"),
        ("~~ q", "~~ x"),
        ("<= q", "== O(x)"),
        ("== q", "== 1 + O(x)"),
        ("<~ q", "== O(x)"),
    ],
)
def test_hidden_constants_are_written_into_a_chain(paper, first, second):
    links = f"{{ is = '{first}', argued = 'So.' }}, {{ is = '{second}', argued = 'So.' }}"
    assert statuses(paper(f"[lemma.1]\nstart = 'p'\nsteps = [{links}]")) == ["conditional"]


@pytest.mark.parametrize(
    "claim",
    ["2*x + 1 <~ x", "x <~ x^2 <~ x^3", "x + 1 ~~ x", "log(x + 1) == log(x) + O(1/x)", "x + 1 == x*(1 + O(1/x))"],
)
def test_a_proved_claim_with_hidden_constants_is_certified_and_can_be_used(paper, claim):
    text = f"[lemma.1]\ngiven = 'x >= 1'\nclaim = '{claim}'\n[lemma.2]\ngiven = 'y >= 1'\n"
    text += f"claim = '{claim.replace('x', 'y')}'\nusing = {{ use = 'lemma-1', with = {{ x = 'y' }} }}"
    loaded = paper(text)
    assert statuses(loaded) == ["verified", "verified"]
    assert all(account.certified.certificates[0].proof.rule == "deduce" for account in loaded.audit().statements)


def test_a_constant_that_depends_on_more_amends_the_statement(paper):
    text = """
        [theorem.1]
        given = ['x >= 1', 'y >= 1']
        claim = 'x*y <~ y'
        steps = [{ id = 'a', claim = 'x*y <~ y' }]
        [erratum.e]
        step = 'theorem-1.a'
        steps = [{ id = 'a', claim = 'x*y <~ y', depends = 'x' }]
        amend = { depends = 'x', using = 'a' }
    """
    [account] = paper(text).audit().statements
    assert account.status in ("false", "gap")
    assert (account_fields(account)["amended"]["depends"], account.mended) == (["x"], "verified")


REPAIR = """
[lemma.1]
claim = 'p <= x^2 + 1'
steps = [{ id = 'a', claim = 'x <= 0' }, { id = 'b', claim = 'p <= x^2 + 1', argued = 'So.' }]
[erratum.e]
step = 'lemma-1.a'
"""


def test_prose_is_no_proved_repair_and_is_counted_beside_one(paper):
    [in_prose] = paper(REPAIR + "steps = [{ id = 'a', argued = 'Otherwise.' }]").audit().statements
    [proved] = paper(REPAIR + "repair = 'x <= x^2 + 1'").audit().statements
    assert (in_prose.status, proved.status) == ("conditional", "repaired")
    assert account_fields(proved)["unchecked"] == {"argued": 1, "cited": 0, "skipped": 0}
    assert meaning(proved).endswith("follows after a repair, given 1 argued step.")


@pytest.mark.parametrize(("basis", "expected"), [("argued = 'So.'", "conditional"), ("", "gap")])
def test_a_witness_that_an_assumption_may_exclude_makes_nothing_false(paper, basis, expected):
    text = f"[assumptions]\nsmall = 'x is in [0, 1]'\n[lemma.1]\nassumes = 'small'\nclaim = 'x^2 <= x'\n{basis}"
    assert statuses(paper(text)) == [expected]


SMALL = "[lemma.1]\ngiven = '0 <= x <= 1'\nclaim = 'x^2 <= x'\n[theorem.1]\nclaim = 'p <= x'\nargued = 'So.'\n"


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("given = '0 <= x <= 1'\nlemmas = 'lemma-1'", "conditional"),
        ("given = '0 <= x <= 2'\nlemmas = 'lemma-1'", "gap"),
        ("given = '0 <= x <= 2'\nlemmas = { use = 'lemma-1', with = { x = 'x/2' } }", "conditional"),
        ("given = '0 <= x <= 2'\nlemmas = { use = 'lemma-1', any = 'x' }", "conditional"),
        ("lemmas = 'a'\nsteps = [{ id = 'a', given = 'x >= 0', claim = 'abs(x) == x' }]", "gap"),
        (
            "lemmas = ['a', 'b']\nusing = []\nsteps = [{ id = 'a', given = 'x >= 0', claim = 'abs(x) == x' },"
            " { id = 'b', given = 'x < 0', claim = 'abs(x) == -x' }]",
            "conditional",
        ),
    ],
)
def test_prose_must_meet_the_hypotheses_of_its_lemmas(paper, rest, expected):
    assert statuses(paper(SMALL + rest)) == ["verified", expected]


def test_a_fault_in_the_planning_cannot_verify_a_false_statement(paper, monkeypatch):
    monkeypatch.setattr(deriving, "unmet", lambda needs, known: [])
    text = "[lemma.1]\ngiven = 'x >= 0'\nclaim = 'abs(x) == x'\n[lemma.2]\nclaim = 'abs(x) == x'\nusing = 'lemma-1'"
    assert statuses(paper(text)) == ["verified", "false"]


def test_check_replays_the_certificates_that_audit_writes(write, tmp_path, capsys):
    path = write(SMALL + "given = '0 <= x <= 1'\nusing = 'lemma-1'")
    assert main(["audit", str(path), "--certificates", str(tmp_path / "out")]) == 0
    capsys.readouterr()
    found = []
    for name in ("lemma-1", "theorem-1"):
        status = main(["check", str(tmp_path / "out" / f"{name}.json"), "--json"])
        fields = json.loads(capsys.readouterr().out)
        found.append((status, fields["verdict"], fields["claim"], [a["name"] for a in fields.get("assumptions", [])]))
    assert found == [(0, "proved", "x^2 <= x", []), (3, "conditional", "p(x, _setting) <= x", ["theorem-1.conclusion"])]


def test_no_proof_is_written_of_what_rests_on_an_assumption(write, tmp_path):
    main(["audit", str(write(SMALL + "given = '0 <= x <= 1'\nusing = 'lemma-1'")), "--certificates", str(tmp_path)])
    answer = check((tmp_path / "theorem-1.json").read_text("utf-8"))
    assert (answer.verdict, answer.proof(), answer.explain()) == ("conditional", None, repr(answer))


def test_a_long_proof_is_certified_without_recursion(paper):
    steps = "".join(f"{{ claim = 'x < x + 1', using = [{i - 1}] }},\n" for i in range(2, 601))
    assert statuses(paper(f"[lemma.1]\nclaim = 'x < x + 1'\nsteps = [{{ claim = 'x < x + 1' }},\n{steps}]")) == [
        "verified"
    ]


@pytest.mark.parametrize("name", ["knn-notes", "johnson-lindenstrauss"])
def test_the_bundled_certificates_stand_alone(name):
    assert "verified" in statuses(load_paper(name))


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("x + 0*P(x) >= 0", "gap"),
        ("P(1/x) >= 0", "gap"),
        ("P(log(t)) >= 0", "gap"),
        ("M(t) >= t", "gap"),
        ("P(x^2 + 1) <= x^2 + 1", "verified"),
        ("M(2*m) >= m", "verified"),
    ],
)
def test_a_value_at_other_arguments_must_lie_in_the_domain(paper, claim, status):
    symbols = "t = { given = 't > 0' }\nP = { opaque = ['t'], given = '0 <= P <= t' }\n"
    symbols += "m = { integer = true, given = 'm >= 1' }\nM = { opaque = ['m'], given = 'M >= m' }\n"
    assert statuses(paper(f"{symbols}[lemma.1]\nclaim = '{claim}'")) == [status]


@pytest.mark.parametrize(
    ("declaration", "claim", "given", "status"),
    [
        ("opaque = ['t'], given = '1 <= P <= t'", "t >= 1", "t > 0", "false"),
        ("opaque = ['t'], given = '1 <= P <= t'", "t >= 1", "t >= 2", "conditional"),
        ("opaque = ['t'], given = '1 < P <= t', integer = true", "t >= 2", "t > 1", "false"),
        ("opaque = ['t'], given = '1 < P <= t', integer = true", "t >= 2", "t > 3", "conditional"),
    ],
)
def test_the_range_of_an_opaque_helper_counts_only_where_it_is_not_empty(paper, declaration, claim, given, status):
    text = f"t = {{}}\nP = {{ {declaration} }}\n[lemma.1]\ngiven = ['{given}']\nclaim = '{claim}'\n"
    text += f"steps = [{{ claim = 'P <= t', argued = 'So.' }}, {{ claim = '{claim}', using = [1] }}]"
    assert statuses(paper(text)) == [status]


@pytest.mark.parametrize(
    ("first", "second", "given", "status"),
    [
        ("['n']", "['n']", "R <= 1", "gap"),
        ("true", "true", "R <= 1/n", "gap"),
        ("[]", "[]", "R <= 1", "gap"),
        ("['n']", "['R']", "n >= 10", "gap"),
        ("['n']", "['n', 'x']", "R <= x", "gap"),
        ("['n']", "['n']", "R <= x", "conditional"),
        ("['n']", "['n']", "x >= 10", "conditional"),
        ("[]", "[]", "R <= 1/m", "gap"),
        ("[]", "[]", "R*m <= 1", "gap"),
        ("[]", "[]", "R*m >= 1", "gap"),
        ("[]", "[]", "R <= u", "gap"),
        ("[]", "[]", "log(R) <= x", "gap"),
        ("['x']", "[]", "R <= x", "gap"),
        ("['n']", "[]", "R <= 1", "gap"),
        ("[]", "true", "R <= x", "gap"),
        ("true", "true", "R <= x", "gap"),
        ("[]", "[]", "R <= m", "conditional"),
        ("[]", "[]", "R + n < m^2/3 - 5", "conditional"),
    ],
)
def test_prose_keeps_the_hypotheses_that_bear_on_it(paper, first, second, given, status):
    text = f"R = {{ opaque = {first} }}\nQ = {{ opaque = {second} }}\n"
    text += "m = { integer = true, given = 'm >= 1' }\nu = { given = '0 < u < 1' }\n"
    text += f"[lemma.1]\ngiven = ['{given}']\nclaim = 'Q <= 3'\n"
    text += "steps = [{ id = 's', claim = 'Q <= 2', argued = 'So.' }]\n"
    text += "[lemma.2]\nclaim = 'Q <= 2'\nusing = ['lemma-1.s']"
    assert statuses(paper(text)) == ["conditional", status]


INHERITING = """R = { opaque = [] }
Q = { opaque = [] }
[lemma.1]
given = ['R <= 1/(1 + x^2)']
claim = 'Q <= 3'
steps = [{ id = 's', claim = 'Q <= 2', argued = 'So.' }]
"""


def test_the_kernel_checks_the_value_that_spares_a_hypothesis(paper, monkeypatch):
    monkeypatch.setattr(spare_hypotheses, "_large_values", lambda *_: {"x": ZERO})
    assert statuses(paper(f"{INHERITING}[lemma.2]\nclaim = 'Q <= 2'\nusing = ['lemma-1.s']")) == ["conditional", "gap"]


def test_an_inherited_hypothesis_can_be_met_at_other_values(paper):
    use = "using = [{ use = 'lemma-1.s', with = { x = '0' } }]"
    assert statuses(paper(f"{INHERITING}[lemma.2]\ngiven = ['R <= 1']\nclaim = 'Q <= 2'\n{use}"))[1] == "conditional"


def test_an_inherited_hypothesis_about_another_files_symbols_is_a_gap(write):
    head = "theorycheck = 1\n[symbols]\n"
    write("Q = { opaque = [] }", "paper.toml", head)
    write(INHERITING.replace("Q = { opaque = [] }", "x = {}"), "a.toml", head)
    file = write("[lemma.2]\nclaim = 'Q <= 2'\nusing = ['lemma-1.s']", "b.toml", head)
    assert statuses(load_paper(file.parent)) == ["conditional", "gap"]


def test_prose_keeps_the_range_of_a_symbol_of_its_statement(paper):
    text = "k = { given = '1 <= k <= n/10' }\nQ = { opaque = ['n'] }\n[lemma.1]\nclaim = 'Q <= 2*k'\n"
    text += "steps = [{ id = 's', claim = 'Q <= 2', argued = 'Since n >= 10.' }]\n"
    assert statuses(paper(f"{text}[lemma.2]\nclaim = 'Q <= 2'\nusing = ['lemma-1.s']")) == ["conditional", "gap"]


@pytest.mark.parametrize(
    ("repair", "status"),
    [("", "conditional"), ("steps = [{ id = 's', claim = 'Q <= 2', argued = 'Since R <= 1.' }]", "gap")],
)
def test_the_prose_of_a_repair_keeps_the_hypotheses_that_the_erratum_adds(paper, repair, status):
    text = INHERITING.replace("given = ['R <= 1/(1 + x^2)']", "") + "[lemma.2]\nclaim = 'Q <= 2'\n"
    text += f"using = ['lemma-1.s']\n[erratum.e]\nstatement = 'lemma-1'\namend = {{ given = ['R <= 1'] }}\n{repair}"
    assert paper(text).audit().statements[1].mended == status


def test_prose_keeps_the_ranges_that_tie_its_arguments_together(paper):
    text = "k = { integer = true, given = '1 <= k <= n' }\nP = { opaque = ['k', 'n'] }\n"
    text += "[lemma.1]\nclaim = 'n*P <= n'\nargued = 'P is k/n.'\n"
    text += "[lemma.2]\nclaim = 'P(k, 1) <= 1'\nusing = [{ use = 'lemma-1', with = { n = '1' } }]"
    assert statuses(paper(text)) == ["conditional", "gap"]
