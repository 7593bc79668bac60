"""Papers that name the random variables of their own model, and facts that are used on an event or for each term."""

from dataclasses import replace

import pytest

from theorycheck import InputError, load_paper
from theorycheck.audit.particulars import Particulars
from theorycheck.cli import main
from theorycheck.kernel.goals import DEDUCE, Lemma, Proof, Rejected

HEAD = """theorycheck = 1
[symbols]
n = { integer = true, given = 'n >= 1' }
j = { integer = true }
u = {}
x = { given = 'x > 0' }
bound = { opaque = ['n'] }
X = { random = true }
Least = { random = true, opaque = ['n'], given = '0 <= Least <= 1' }
Other = { random = true, opaque = ['n'], given = 'Other >= 2' }
Noise = { random = true, opaque = [] }

[assumption.normal]
text = 'the noise is standard normal'
claims = [{ id = 'law', claim = 'law(Noise, Normal(0, 1))' }]

[cited.least]
given = ['0 <= u <= 1']
claim = 'Prob(Least > u) == (1 - u)^n'
source = 'A book'

[lemma.log]
claim = 'log(1 + x) < x'
"""
HALF = "using = [{ use = 'least', with = { u = '1/2' } }]\n"


@pytest.fixture
def account(write):
    return lambda text: load_paper(write(f"[theorem.t]\n{text}", head=HEAD)).audit(jobs=1).statements[-1]


def test_a_cited_fact_about_the_model_serves_for_it(account):
    found = account(f"claim = 'Prob(Least <= 1/2) == 1 - (1/2)^n'\n{HALF}")
    assert (found.status, found.unchecked) == ("conditional", {"cited": 1})


def test_its_certificate_replays_alone(write, tmp_path, capsys):
    text = "[theorem.t]\nassumes = ['normal']\nclaim = 'Prob(Noise <= 0) == 1/2'\nusing = ['normal.law']\n"
    assert main(["audit", str(write(text, head=HEAD)), "--certificates", str(tmp_path / "out")]) == 0
    main(["check", str(tmp_path / "out" / "t.json")])
    assert "conditional: it follows from 1 assumption" in capsys.readouterr().out


@pytest.mark.parametrize("values", ["Least = 'X'", "Least = 'Other'", "n = 'n + 1'"])
def test_it_serves_for_nothing_else(account, values):
    with pytest.raises(InputError, match="is about the model"):
        account(f"claim = 'Prob(X > 1/2) <= 1/2'\nusing = [{{ use = 'least', with = {{ u = '1/2', {values} }} }}]\n")


def test_it_does_not_serve_at_each_sample_size(account):
    with pytest.raises(InputError, match="is about the model"):
        account("claim = 'u <= u'\nusing = [{ use = 'least', with = { u = '1/2' }, each = ['n', '1', '3'] }]\n")


def test_it_takes_no_random_value(account):
    with pytest.raises(InputError, match="is not random"):
        account("claim = 'Least > 2'\nusing = [{ use = 'least', with = { u = 'Least' } }]\n")


def test_a_finite_model_does_not_make_a_statement_about_it_false(account):
    assert account("claim = 'Prob(Least > 1/2) <= 1/2'\n").status == "gap"


def test_a_counterexample_needs_its_own_claim(account):
    erratum = "[erratum.e]\nstatement = 't'\ncounterexample = { at = { n = '1' } }\n"
    with pytest.raises(InputError, match="give the counterexample a 'claim'"):
        account(f"claim = 'Prob(Least > 1/2) <= 1/2'\n{erratum}")


def test_an_assumption_must_be_listed(account):
    text = "claim = 'Prob(Noise <= 0) == 1/2'\nusing = ['normal.law']\n"
    assert [account(each).status for each in (text, f"assumes = ['normal']\n{text}")] == ["gap", "conditional"]


def test_an_assumption_is_no_step(account):
    assert not account("assumes = ['normal']\nclaim = 'Prob(Noise <= 0) == 1/2'\nusing = ['normal.law']\n").unchecked


def test_an_assumption_speaks_of_the_model(account):
    with pytest.raises(InputError, match="about a part of the model"):
        account("claim = 'u <= u'\n[assumption.a]\ntext = 'so'\nclaims = [{ id = 'b', claim = 'u > 1' }]\n")


def test_no_step_proves_a_law(account):
    with pytest.raises(InputError, match="no step can prove it"):
        account("claim = 'law(Noise, Normal(0, 1))'\n")


def test_a_proof_may_pass_through_a_part_that_its_statement_does_not_name(account):
    steps = "[{ is = '<= 2 - Other + 1/2', argued = 'So.' }, { is = '<= 1/2' }]"
    assert account(f"start = 'Least'\nsteps = {steps}\n").status == "conditional"


def test_a_statement_about_numbers_may_pass_through_the_model(account):
    steps = "[{ is = '<= Expect(Least)', argued = 'So.' }, { is = '<= 1' }]"
    used = "[theorem.u]\nclaim = 'bound <= 2'\nusing = ['t']\n"
    assert account(f"start = 'bound'\nsteps = {steps}\n{used}").status == "conditional"


def test_a_step_about_numbers_is_spared_the_hypotheses_on_the_model(account):
    text = "given = ['Prob(Least > 0) <= 1/n']\nclaim = 'Prob(Least > 0) <= 1'\nsteps = [{ claim = '1/n <= 1' }]\n"
    assert account(text).steps[0].step.claim.is_scalar


@pytest.fixture
def resting(account):
    """The paper's parts, and an assumption about them."""
    found = account(f"claim = 'Prob(Least <= 1/2) == 1 - (1/2)^n'\n{HALF}")
    return Particulars([found.statement.scope]), found.certified.assumptions[0]


def citing(lemma, **changes):
    return Lemma("forged", replace(lemma.claim, **changes), Proof(DEDUCE, ((Proof("apply", (lemma, ())),),)))


def test_what_rests_on_the_model_is_not_taken_outcome_by_outcome(resting):
    model, assumed = resting
    model.check([assumed, citing(assumed)])
    with pytest.raises(Rejected, match="outcome by outcome"):
        model.check([assumed, citing(assumed, given=())])


def test_what_rests_on_the_model_keeps_its_parts_random(resting):
    model, assumed = resting
    with pytest.raises(Rejected, match="to be fixed"):
        model.check([assumed, citing(assumed, sorts=assumed.claim.sorts.without(["Other"]))])


def test_a_fact_is_used_where_its_hypotheses_hold(account):
    text = "given = ['X > -1']\nclaim = 'X <= 0 or log(1 + X) < X'\n"
    text += "using = [{{ use = 'log', with = {{ x = 'X' }}, on = '{}' }}]\n"
    assert account(text.format("X > 0")).status == "verified"
    assert account(text.format("X >= 0")).status == "gap"


@pytest.mark.parametrize(("first", "status"), [("1", "verified"), ("0", "gap")])
def test_a_fact_is_used_for_each_term(account, first, status):
    use = f"{{ use = 'log', with = {{ x = 'j' }}, each = ['j', '{first}', 'n'] }}"
    assert account(f"claim = 'Sum(log(1 + j) - j, (j, 1, n)) < 0'\nusing = [{use}]\n").status == status


def test_a_fact_is_used_at_each_point_of_a_real_range(account):
    use = "{ use = 'least', each = ['u', '0', '1'] }"
    found = account(f"claim = 'Throughout(Prob(Least > u) == (1 - u)^n, (u, 0, 1))'\nusing = [{use}]\n")
    assert found.status == "conditional"


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ("use = 'least', with = { u = '1/2' }, on = 'X > 0'", "cannot be used on an event"),
        ("use = 'log', each = ['j', '1']", "a symbol and two ends"),
        ("use = 'log', each = ['j', '1', 'X']", "not random"),
        ("use = 'log', each = ['X', '1', '2']", "no plain number"),
        ("use = 'log', each = ['i', '1', '2']", "not a declared symbol"),
        ("use = 'log', on = 'x <~ 1'", "without a limit"),
    ],
)
def test_a_bad_locality_is_refused(account, use, message):
    with pytest.raises(InputError, match=message):
        account(f"claim = 'X <= X'\nusing = [{{ {use} }}]\n")


def test_the_page_shows_the_range_of_an_assumed_formula(write, tmp_path):
    text = """
        [assumption.late]
        text = 'the least is small in the end'
        claims = [{ id = 'small', given = ['n >= 77'], claim = 'Least <= 1/2' }]
        [theorem.t]
        assumes = ['late']
        claim = 'Least <= 1'
    """
    page = tmp_path / "audit.html"
    assert main(["audit", str(write(text, head=HEAD)), "--html", str(page), "--jobs", "1"]) == 0
    assert 'title="n &gt;= 77"' in page.read_text("utf-8")
