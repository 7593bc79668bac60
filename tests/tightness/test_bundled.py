import pytest

from theorycheck.papers.loading import load_papers
from theorycheck.tightness.comparison import compare, select


@pytest.fixture(scope="module")
def results():
    return {bound.id: compare(bound) for bound in select(load_papers())}


def test_every_bound_and_step_holds_but_for_the_recorded_violations(results):
    assert len(results) >= 15 and all(result.as_claimed for result in results.values())
    assert not [
        name
        for name, result in results.items()
        for row in result.rows
        for loss in row.steps
        if loss.fails and not result.expected
    ]


def test_atoms_break_proposition_1(results):
    row = results["proposition-1-atoms"].rows[-1]
    assert row.flag == "violated" and (float(row.truth), float(row.bound)) == pytest.approx((0.9953, 0.0549), abs=1e-4)


def test_proposition_1_exceeds_1_at_everyday_sizes(results):
    assert all(row.bound > 1 for row in results["proposition-1"].rows if row.parameters["n"] <= 1200)


def test_theorem_4_is_weaker_than_a_coin_toss(results):
    rows = results["theorem-4-fast"].rows
    assert {row.flag for row in rows} == {"vacuous"}
    assert (float(rows[-1].trivial), float(rows[-1].truth)) == pytest.approx((0.335, 0.034), abs=5e-4)


def test_the_ratio_of_theorem_3_levels_off_even_in_few_dimensions(results):
    assert {row.flag for row in results["remark-5"].rows} == {"tight"}
