"""The status of every statement in the bundled texts on k-NN, and the verdict on every erratum."""

from functools import cache

import pytest

from theorycheck import load_paper
from theorycheck.reports.audit import audit_lines
from theorycheck.reports.standing import Standing
from theorycheck.reports.summary import summary_lines

YANG_ZHANG, NOTES, BOOK = "yang-zhang-2025", "knn-notes", "understanding-ml-19"

# Every other statement is a lemma on the way, which holds.
STATUSES = {
    YANG_ZHANG: {
        "verified": "definition-1 lemma-3 lemma-3-sharp lemma-6-sharp lemma-6-attained lemma-6-weak"
        " proposition-2-sharp sharp-rate amos dominance",
        "conditional": "remark-1 remark-5 proposition-1-sharp theorem-1-sharp theorem-2-sharp theorem-5-sharp"
        " slow-phase theorem-3-any-k theorem-3-explicit remark-3-explicit remark-4-explicit proposition-4-explicit"
        " lemma-5-explicit",
        "repaired": "lemma-1 lemma-2 lemma-4 lemma-6 proposition-4 theorem-3 theorem-4-fast theorem-4 theorem-5"
        " remark-4 logistic-margin logistic-majorant light-event fast-set fast-product",
        "gap": "corollary-3 theorem-6 remark-2 remark-3",
        "false": "proposition-1 proposition-2 proposition-3 proposition-5 theorem-1 theorem-2 theorem-3-lower"
        " theorem-7 corollary-1 corollary-2 lemma-5",
    },
    NOTES: {
        "verified": "bayes-bound threshold constant-risk odd-vote every-vote",
        "conditional": "one-neighbour many-neighbours consistency",
        "false": "bayes-predictor more-neighbours one-inconsistent inconsistent",
    },
    BOOK: {
        "verified": "lemma-19-1 lemma-19-2 lemma-19-6 lemma-19-6-sharp lemma-19-7",
        "conditional": "theorem-19-3",
        "repaired": "theorem-19-5",
    },
}

# The errata that the kernel confirms, by kind, and the typos that leave it nothing to refute.
ERRATA = {
    YANG_ZHANG: {
        "confirmed error": "atoms atoms-vote atoms-radius atoms-theorem-1 atoms-theorem-2 atoms-corollary-1"
        " atoms-corollary-2 two-phases level-proposition-2 factor-proposition-2"
        " level-proposition-3 smoothness many-dimensions small-level direction plateau level"
        " radius ties",
        "confirmed slip": "symmetry chernoff odds first-shell no-shell constant factor-proposition-3 uniform mean"
        " variance quantile corner twelfth distance signal rim ceiling noncentral largest",
        "confirmed typo": "zero-learnability peak margin-set limits exponent norm side interval",
        "unchecked typo": "complement centre reference-theorem-6 reference-proposition-4 expectation measure names",
    },
    NOTES: {
        "confirmed typo": "argmin factor",
        "confirmed error": "parity",
        "confirmed slip": "certain-one certain-many majority",
    },
    BOOK: {"confirmed slip": "conditional last-hint"},
}

OPEN = {YANG_ZHANG: {"remark-2.conclusion", "remark-3.conclusion"}, NOTES: set(), BOOK: set()}

papers = pytest.mark.parametrize("name", [YANG_ZHANG, NOTES, BOOK])


@cache
def audit(name):
    return load_paper(name).audit(seconds=120)


def accounts(name):
    return {account.statement.id: account for account in audit(name).statements}


def unchecked(statement):
    return {outcome.step.statement: outcome.verdict for outcome in accounts(YANG_ZHANG)[statement].prose()}


def labelled(groups):
    return {member: label for label, members in groups.items() for member in members.split()}


@papers
def test_every_step_is_as_its_file_says(name):
    assert [outcome.step.id for outcome in audit(name).verification.unexpected] == []


@papers
def test_only_the_listed_steps_are_open(name):
    assert {outcome.step.id for outcome in audit(name).verification.steps if outcome.verdict == "unknown"} == OPEN[name]


@papers
def test_each_statement_has_its_status(name):
    found, listed = {key: account.status for key, account in accounts(name).items()}, labelled(STATUSES[name])
    assert {key: found[key] for key in listed} == listed
    assert {found[key] for key in found.keys() - listed} <= {"verified", "conditional"}


@papers
def test_each_erratum_has_its_verdict(name):
    found = {finding.erratum.id: f"{finding.standing} {finding.erratum.kind}" for finding in audit(name).errata}
    assert found == labelled(ERRATA[name])


@papers
def test_a_false_statement_has_a_version_that_holds(name):
    for account in accounts(name).values():
        if account.status == "false":
            assert account.version is not None, account
            assert account.mended in ("verified", "conditional"), account


def test_every_numbered_result_of_the_paper_is_there():
    counts = {"definition": 1, "lemma": 6, "proposition": 5, "theorem": 7, "corollary": 3, "remark": 5}
    numbered = {f"{kind}-{number + 1}" for kind, count in counts.items() for number in range(count)}
    assert numbered <= accounts(YANG_ZHANG).keys()


@pytest.mark.parametrize("statement", ["proposition-1", "theorem-1", "theorem-2", "corollary-1", "corollary-2"])
def test_a_density_keeps_every_printed_number(statement):
    account = accounts(YANG_ZHANG)[statement]
    printed, version = account.statement, account.version
    assert (version.claim, version.given, version.assumes) == (printed.claim, printed.given, ("density",))


def test_the_sharp_lemma_rests_on_the_kernel_alone():
    account = accounts(YANG_ZHANG)["lemma-6-sharp"]
    assert "amos" in account.rests_on
    assert not account.debts
    assert not account.axioms


def test_few_steps_of_the_paper_are_argued():
    assert audit(YANG_ZHANG).verification.counts()["argued"] == 7
    assert audit(NOTES).verification.counts()["argued"] == 0


@pytest.mark.parametrize("version", ["", "-sharp"])
@pytest.mark.parametrize("statement", ["proposition-1", "theorem-1", "theorem-2"])
def test_the_general_bounds_rest_on_two_cited_facts(statement, version):
    assert accounts(YANG_ZHANG)[statement + version].certified
    assert unchecked(statement + version) == {"radius-law": "cited", "binomial-vote": "cited"}


def test_the_explicit_theorem_rests_on_the_six_steps_that_the_findings_list():
    cited = dict.fromkeys(["radius-law", "binomial-vote", "radius-apart", "isoperimetry"], "cited")
    account = accounts(YANG_ZHANG)["theorem-3-explicit"]
    assert account.certified
    assert account.unchecked.total() == 6
    assert unchecked("theorem-3-explicit") == cited | {"ball-integrals": "argued", "ball-moments": "argued"}


def test_a_long_audit_lists_the_results_and_counts_the_lemmas_on_the_way():
    lines = list(audit_lines(Standing(audit(YANG_ZHANG))))
    assert len(lines) <= 80
    assert any("Not listed: 111 lemmas" in line for line in lines)
    assert any("Sharp Lemma 6" in line for line in lines)


def test_the_answer_fits_a_narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = summary_lines([Standing(audit(YANG_ZHANG))])
    assert len(lines) <= 80
    assert "all 24 results stand after changes: 13 need an amended statement" in " ".join(lines)
