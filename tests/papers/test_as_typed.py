"""Paper files as a newcomer types them."""

from functools import partial

import pytest

from theorycheck import InputError, load_paper
from theorycheck.syntax.operators import OPERATORS, SCALAR

LEMMA = "[lemma.1]\ngiven = ['0 < p < 1/2']\nclaim = 'p^2 <= p/2'\n"
SYMBOLS = "theorycheck = 1\n[symbols]\nm = { given = 'm >= 1' }\np = {}\nrisk = { opaque = ['m'] }\n"


@pytest.fixture
def write(write):
    return partial(write, head="")


@pytest.mark.parametrize(
    ("heading", "name", "title"),
    [
        ('lemma."19.2"', "lemma-19-2", "Lemma 19.2"),
        ("lemma.19.2", "lemma-19-2", "Lemma 19.2"),
        ("lemma.A.1", "lemma-A-1", "Lemma A.1"),
        ("lemma.'A.1'", "lemma-A-1", "Lemma A.1"),
        ("theorem.3.1.4", "theorem-3-1-4", "Theorem 3.1.4"),
    ],
)
def test_a_result_keeps_its_number_with_the_dots(write, heading, name, title):
    text = f"{SYMBOLS}[{heading}]\nclaim = '1/m <= 1'\n[corollary.1]\nclaim = '1/m <= 2'\nusing = ['{name}']\n"
    first, second = load_paper(write(text)).audit().statements
    assert (first.statement.id, first.statement.title, second.uses) == (name, title, (name,))


def test_a_result_and_one_numbered_under_it_are_both_read(write):
    text = f"{SYMBOLS}[lemma.2]\nclaim = 'm > 0'\n[lemma.2.1]\nsteps = [{{ claim = 'm > 1' }}]\n"
    statuses = {each.statement.title: each.status for each in load_paper(write(text)).audit().statements}
    assert statuses == {"Lemma 2": "verified", "Lemma 2.1": "gap"}


def test_two_spellings_of_one_number_are_refused(write):
    with pytest.raises(InputError, match="already the id"):
        load_paper(write(f"{SYMBOLS}[lemma.'2.1']\nclaim = 'm > 0'\n[lemma.2.1]\nclaim = 'm > 0'\n"))


def test_an_undeclared_e_is_pointed_to_eulers_number(write):
    with pytest.raises(InputError, match="Euler's number is written E"):
        load_paper(write(f"{SYMBOLS}[lemma.1]\nclaim = '1/(m*e) <= 1'\n"))


def test_prose_that_uses_a_lemma_at_its_own_values_is_told_how_to_say_so(write):
    text = f"{SYMBOLS}{LEMMA}[theorem.1]\nclaim = 'risk <= 1/m'\nargued = 'By Lemma 1.'\nusing = ['lemma-1']\n"
    assert "list it under `lemmas`" in repr(load_paper(write(text)).verify())
    assert load_paper(write(text.replace("using", "lemmas"))).verify().ok


def test_a_computed_constant_needs_a_direction_and_no_name(write):
    text = "theorycheck = 1\n[constant.a]\nis = '2/3'\nprinted = '0.7'\n"
    with pytest.raises(InputError, match="smallest = true"):
        load_paper(write(text)).table()
    assert load_paper(write(f"{text}smallest = true\n")).table()["a"].fields()["value"] == "0.666667"
    assert not load_paper(write(f"{text}largest = true\n")).table().ok


def test_links_put_end_to_end_are_shown_only_where_they_do_not_compose(write):
    text = SYMBOLS + "[lemma.1]\nstart = 'm'\nsteps = [{ is = '<= 2*m' }, { is = '<= 3*m' }]\n"
    assert "a0" not in repr(load_paper(write(text)).audit("lemma-1"))
    broken = load_paper(write(text.replace("<= 3*m", ">= m/2")))
    assert "stand for the sides of the links" in repr(broken.audit("lemma-1"))
    assert repr(broken.verify("lemma-1.chain.ends")).endswith("1 connection is NOT as the paper file says.")


def test_a_number_of_very_many_parts_is_refused(write):
    with pytest.raises(InputError, match="nested more than 32 deep"):
        load_paper(write(f"{SYMBOLS}[lemma{'.1' * 1200}]\nclaim = 'm > 0'\n"))


@pytest.mark.parametrize(("term", "holds"), [("1/i^2", True), ("1/(i - 2)^2", False)])
@pytest.mark.parametrize("place", ["{}", "steps = [{{ {} }}]"])
def test_the_term_of_a_sequence_needs_a_value_just_where_it_is_used(write, term, holds, place):
    step = ["claim = 'n >= 0'", f"using = [{{ use = 'lemma-1', with = {{ 'r[i]' = '{term}' }} }}]"]
    text = (
        "theorycheck = 1\n[symbols]\nn = { integer = true, given = 'n >= 1' }\nr = {}\n"
        "[lemma.1]\nclaim = 'Sum(r[i]^2, (i, 1, n)) >= 0'\n[theorem.1]\n"
    )
    paper = load_paper(write(text + place.format(("\n" if place == "{}" else ", ").join(step))))
    assert paper.verify(seconds=60).ok == holds


@pytest.mark.parametrize("name", [*sorted(filter(str.isidentifier, OPERATORS.keys() - SCALAR)), "log2"])
def test_a_definition_may_have_a_name_that_later_releases_built_in(write, name):
    text = (
        f"theorycheck = 1\n[symbols]\nx = {{}}\n[definitions]\n'{name}(p)' = 'p*(1 - p)'\n"
        f"[lemma.1]\nclaim = '{name}(x) <= 1/4'\n"
        f"[lemma.2]\nclaim = '\\operatorname{{{name}}}(x) \\le 1/4'\n"
    )
    claims = {step["claim"] for step in load_paper(write(text)).verify(jobs=1).fields()["steps"]}
    assert claims == {"x*(1 - x) <= 1/4"}


@pytest.mark.parametrize("name", sorted(filter(str.isidentifier, OPERATORS.keys() - SCALAR)))
def test_so_may_a_symbol(write, name):
    text = f"theorycheck = 1\n[symbols]\n{name} = {{}}\n[lemma.1]\nclaim = '{name}^2 >= 0'\n"
    assert load_paper(write(text)).verify(jobs=1).ok


def test_a_table_says_what_an_unusual_function_in_a_claim_is(write):
    text = f"{SYMBOLS}[constant.a]\nsmallest = 'c'\ngiven = ['0 <= p <= 1']\nclaim = 'p*binom_cdf(0, 1, p) <= c'\n"
    table = load_paper(write(text)).table(seconds=60)
    assert all("is the probability of at most $k$ successes" in each for each in (table.markdown(), table.latex()))
