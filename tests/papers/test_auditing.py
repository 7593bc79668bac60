import pytest

from theorycheck.cli.paper_options import status
from theorycheck.errors import InputError
from theorycheck.reports.fields.of_audits import account_fields, step_fields

SLIP = """
[lemma.1]
given = ['0 <= x <= 2']
start = 'x^2'
steps = [{ id = 'a', is = '<= x' }, { id = 'b', is = '<= 4' }]
[theorem.1]
given = ['0 <= x <= 1']
claim = 'x^2 <= 5'
using = ['lemma-1']
"""
ERRATUM = "[erratum.e]\nstep = 'lemma-1.a'\n"
TOO_BOLD = """
[assumptions]
nice = 'the law is nice'
[lemma.1]
given = ['x > 0']
claim = 'p <= x'
argued = 'It seems so.'
[theorem.1]
given = ['x > 0']
claim = 'p <= 2*x'
using = ['lemma-1']
[erratum.e]
statement = 'lemma-1'
kind = 'error'
amend = { assumes = ['nice'] }
counterexample = { at = { x = 'X', p = '1' }, argued = 'An atom.' }
"""


def statuses(paper):
    audit = paper.audit()
    return [account.status for account in audit.statements], status([audit.verification])


@pytest.mark.parametrize(
    ("erratum", "expected"),
    [
        ("", (["gap", "gap"], 1)),
        (ERRATUM, (["gap", "gap"], 1)),
        (ERRATUM + "repair = '<= 2*x'", (["repaired", "repaired"], 0)),
        (ERRATUM + "repair = '<= 3*x/2'", (["gap", "gap"], 1)),
        (ERRATUM + "repair = '<= 3*x'", (["gap", "gap"], 1)),
        (ERRATUM + "given = ['x <= 1']", (["gap", "gap"], 1)),
        (ERRATUM + "amend = { given = ['x <= 1'] }", (["gap", "repaired"], 0)),
    ],
)
def test_a_false_step_leaves_a_gap_until_a_repair_is_proved_and_connects(paper, erratum, expected):
    assert statuses(paper(SLIP + erratum)) == expected


def test_an_erratum_about_a_true_step_fails_the_run(paper):
    audit = paper(SLIP.replace("<= 2", "<= 1") + ERRATUM + "repair = '<= 2*x'").audit()
    assert [outcome.step.id for outcome in audit.verification.unexpected] == ["lemma-1.a"]
    assert audit.errata[0].standing == "not confirmed"
    assert status([audit.verification]) == 1


def test_a_statement_is_false_only_by_a_counterexample_to_itself(paper):
    assert statuses(paper(SLIP.replace("'<= 4'", "'<= 3'"))) == (["false", "gap"], 1)
    assert statuses(paper("[lemma.1]\nclaim = 'x^2 >= x'")) == (["false"], 1)
    assert statuses(paper("[lemma.1]\nclaim = 'p <= 1'")) == (["gap"], 1)


def test_a_counterexample_shows_the_version_that_holds_and_passes_its_assumption_on(paper):
    audit = paper(TOO_BOLD.replace("X", "1/2")).audit()
    assert [(a.status, a.mended, a.version.assumes) for a in audit.statements] == [
        ("false", "conditional", ("nice",)),
        ("gap", "conditional", ("nice",)),
    ]
    assert audit.verification.ok


def test_one_erratum_holds_a_false_step_and_a_counterexample_to_its_statement(paper):
    text = SLIP.replace("'<= 4'", "'<= 3'") + ERRATUM + "amend = { given = ['x <= 1'] }\n"
    audit = paper(text + "counterexample = { of = 'lemma-1', at = { x = '2' } }").audit()
    assert audit.verification.ok
    assert [outcome.step.id for outcome in audit.errata[0].evidence] == ["lemma-1.counterexample.e", "lemma-1.a"]
    assert audit.statements[0].status == "false"
    with pytest.raises(InputError, match="statement or steps"):
        paper(text + "counterexample = { of = 'theorem-1', at = { x = '2' } }")


@pytest.mark.parametrize("x", ["2", "-1"])
def test_a_point_that_is_no_counterexample_makes_nothing_false(paper, x):
    found, code = statuses(paper(TOO_BOLD.replace("X", x)))
    assert "false" not in found
    assert code != 0


def test_what_is_cited_is_never_proved_and_is_listed_under_all_that_rests_on_it(paper):
    audit = paper("""
        [cited.book]
        claim = 'x^2 >= 0'
        source = 'A book'
        [lemma.1]
        claim = 'x^2 + 1 > 0'
        using = ['book']
        [lemma.2]
        claim = 'x^2 + 2 > 0'
        using = ['lemma-1']
        [lemma.3]
        claim = '0 < 1'
    """).audit()
    assert [account.status for account in audit.statements] == ["conditional", "conditional", "verified"]
    fields = account_fields(audit.statements[1])
    assert (fields["uses"], fields["rests_on"]) == (["lemma-1"], ["book", "lemma-1", "book.conclusion"])
    cited = step_fields(audit.verification.steps[0])
    assert (cited["verdict"], cited["claim"], cited["source"]) == ("cited", None, "A book")


def test_a_false_cited_fact_is_refuted(paper):
    loaded = paper(
        "[cited.book]\nclaim = 'x^2 >= x'\nsource = 'A book'\n[lemma.1]\nclaim = 'x^2 + 1 > x'\nusing = 'book'"
    )
    assert statuses(loaded) == (["gap"], 1)
    assert step_fields(loaded.verify().steps[0])["claim"] == "x^2 >= x"


def test_an_open_step_is_unknown_and_expected(paper):
    loaded = paper("[lemma.1]\ntext = 'It holds.'\nopen = 'No proof is known.'")
    assert statuses(loaded) == (["gap"], 0)
    assert [outcome.verdict for outcome in loaded.verify().steps] == ["unknown"]


def test_an_open_claim_about_an_opaque_quantity_is_not_refuted(paper):
    loaded = paper("[lemma.1]\nclaim = 'q <= 1/2'\nopen = 'No proof is known.'")
    assert [outcome.verdict for outcome in loaded.verify().steps] == ["unknown"]


def test_one_statement_is_audited_with_all_that_it_rests_on(paper):
    audit = paper(SLIP + "[lemma.2]\nclaim = '1 < 0'").audit("Theorem 1")
    assert [account.statement.id for account in audit.statements] == ["theorem-1"]
    assert {outcome.step.statement for outcome in audit.verification.steps} == {"lemma-1", "theorem-1"}


def test_a_verification_is_not_a_truth_value(paper):
    with pytest.raises(TypeError, match="ok"):
        bool(paper("[lemma.1]\nclaim = '0 < 1'").verify())


def test_a_hypothesis_without_which_the_proof_replays_is_reported(paper):
    text = "[lemma.1]\ngiven = ['x > 0', 'x < 100']\nclaim = '{}'"
    [remark] = paper(text.format("x^3 > 0")).audit().statements[0].remarks
    assert remark.text == "unused hypothesis of lemma-1: x < 100"
    assert not paper(text.format("x^2 < 100*x")).audit().statements[0].remarks


def test_results_show_themselves_in_a_terminal_and_a_notebook(paper):
    loaded = paper(SLIP)
    assert "lemma-1.a is false at x = " in repr(loaded.verify())
    for result in (loaded.verify(), loaded.audit()):
        assert result._repr_html_().startswith("<div><iframe srcdoc=")
        assert "where the sides are" in result._repr_html_()
