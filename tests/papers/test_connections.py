"""Each way in which true steps can fail to make a proof."""

from itertools import product

import pytest

from theorycheck.audit.planning import plan
from theorycheck.errors import InputError

SQUARE = "[lemma.square]\ngiven = ['0 <= x <= 1']\nclaim = 'x^2 <= x'\n"


def surprises(paper):
    return {outcome.step.id: outcome.verdict for outcome in paper.verify().unexpected}


def test_a_chain_that_turns_around_does_not_compose(paper):
    text = "[lemma.1]\nstart = 'x'\nsteps = [{ is = '<= x + 2' }, { is = '>= x + 1' }]"
    assert surprises(paper(text)) == {"lemma-1.chain.ends": "refuted"}


def test_a_turn_is_found_anywhere_in_a_long_chain(paper):
    for turn in (None, 1, 7, 8, 9, 14, 15, 19):
        links = ", ".join(f"{{ is = '{'>=' if i == turn else '<='} x' }}" for i in range(20))
        assert bool(surprises(paper(f"[lemma.1]\nstart = 'x'\nsteps = [{links}]"))) == (turn is not None)


def test_weak_links_do_not_give_a_strict_statement(paper):
    text = "[lemma.1]\nclaim = 'x < max(x, y)'\nstart = 'x'\nsteps = [{ is = '<= max(x, y)' }]"
    assert surprises(paper(text)) == {"lemma-1.conclusion": "refuted"}


def test_a_lemma_is_used_only_where_its_hypotheses_hold(paper):
    use = "[theorem.1]\ngiven = ['0 <= y <= {}']\nclaim = '(2*y)^2 <= 2*y'\n"
    use += "using = [{{ use = 'square', with = {{ x = '2*y' }} }}]"
    assert surprises(paper(SQUARE + use.format("1/2"))) == {}
    assert surprises(paper(SQUARE + use.format("1"))) == {"theorem-1.conclusion.needs.square": "refuted"}


def test_a_step_with_its_own_hypothesis_serves_only_under_it(paper):
    text = """
        [lemma.1]
        given = ['x >= 0']
        claim = 'x^2 <= x'
        using = ['small']
        steps = [{ id = 'small', given = ['x <= 1'], claim = 'x^2 <= x' }]
    """
    assert surprises(paper(text)) == {"lemma-1.conclusion.needs.small": "refuted"}


def test_a_hypothesis_declared_with_a_symbol_is_needed_where_it_is_replaced(write, paper):
    text = "w = { given = 'w > 0' }\n[lemma.1]\nclaim = 'abs(w) == w'\n[lemma.2]\nclaim = 'abs(x) == x'\n"
    assert surprises(paper(text + "using = [{ use = 'lemma-1', with = { w = 'x' } }]")) == {
        "lemma-2.conclusion.needs.lemma-1": "refuted"
    }


def test_a_lemma_about_integers_is_not_used_between_them(paper):
    text = "[lemma.1]\nclaim = 'n <= n^2'\n[lemma.2]\nclaim = '{0} <= ({0})^2'\n"
    text += "using = [{{ use = 'lemma-1', with = {{ n = '{0}' }} }}]"
    assert surprises(paper(text.format("x"))) == {"lemma-2.conclusion.needs.lemma-1": "refuted"}
    assert surprises(paper(text.format("floor(x)"))) == {}


def test_a_value_that_may_not_exist_does_not_narrow_the_claim(paper):
    text = """
        [lemma.1]
        claim = 'x^2 >= 0'
        [lemma.2]
        claim = 'y >= 0'
        using = [{ use = 'lemma-1', with = { x = 'sqrt(y)' } }]
    """
    assert surprises(paper(text))["lemma-2.conclusion.needs.lemma-1"] == "undefined"


@pytest.mark.parametrize(
    ("cases", "covers"),
    [
        (["x <= 1", "x > 1"], True),
        (["x <= 1", "0 <= x"], True),
        (["x < 1", "x > 1"], False),
        (["x < 1", "x == 1", "x > 1"], True),
        (["x != 1", "x == 1"], True),
        (["x < 0", "0 <= x < 1", "1 <= x < 2", "x >= 2"], True),
        (["x < 0", "0 <= x < 1", "1 < x < 2", "x >= 2"], False),
        (["log(x) <= 0", "log(x) > 0"], False),
    ],
)
def test_cases_must_cover(paper, cases, covers):
    steps = ", ".join(f"{{ given = ['{case}'], claim = 'x < x + 1' }}" for case in cases)
    found = surprises(
        paper(f"[lemma.1]\nclaim = 'x < x + 1'\ncases = {[*range(1, len(cases) + 1)]}\nsteps = [{steps}]")
    )
    assert all(".cover" in name and verdict != "unknown" for name, verdict in found.items())
    assert bool(found) != covers


def test_each_case_must_give_the_claim(paper):
    text = """
        [lemma.1]
        claim = 'abs(x) <= x'
        cases = ['up', 'down']
        steps = [
          { id = 'up', given = ['x >= 0'], claim = 'abs(x) <= x' },
          { id = 'down', given = ['x <= 0'], claim = 'abs(x) <= -x' },
        ]
    """
    assert surprises(paper(text)) == {"lemma-1.conclusion.case.down": "refuted"}
    assert paper(text).audit().statements[0].status == "false"


def test_contradictory_hypotheses_are_found_even_if_no_step_mentions_them(paper):
    text = "[lemma.1]\ngiven = ['y > 1', 'y < 0']\nstart = 'x'\nsteps = [{ is = '<= x + 1' }]"
    assert surprises(paper(text)) == {"lemma-1.hypotheses.hold": "vacuous"}


def test_an_unused_hypothesis_is_reported(paper):
    text = "[lemma.1]\ngiven = ['x > z', 'z > 0', 'y > 0']\nclaim = 'x > 0'"
    assert [remark.text for remark in plan(paper(text)).printed.remarks] == ["unused hypothesis of lemma-1: y > 0"]


def test_a_cycle_is_refused(paper):
    text = "[lemma.1]\nclaim = '1 < 0'\nusing = ['lemma-2']\n[lemma.2]\nclaim = '1 < 0'\nusing = ['lemma-1']"
    with pytest.raises(InputError, match="cycle.*lemma-2"):
        paper(text).verify()


@pytest.mark.parametrize(
    ("values", "message"), [("p = '5'", "only an opaque symbol"), ("x = '2*x', p = 'p'", "depends on 'x'")]
)
def test_what_is_assumed_of_an_opaque_quantity_is_not_true_of_others(paper, values, message):
    text = "[lemma.1]\nclaim = 'p <= x'\nargued = 'Plain.'\n[lemma.2]\nclaim = 'p <= 2*x'\n"
    with pytest.raises(InputError, match=message):
        plan(paper(text + f"using = [{{ use = 'lemma-1', with = {{ {values} }} }}]"))


def test_an_assumption_must_be_passed_on(paper):
    text = """
        [assumptions]
        smooth = 'the density is smooth'
        [lemma.1]
        assumes = ['smooth']
        argued = 'Plain.'
        [lemma.2]
        claim = '0 < 1'
        using = ['lemma-1']
    """
    assert surprises(paper(text)) == {"lemma-2.assumes.smooth": "unknown"}
    assert paper(text).audit().statements[1].status == "gap"


def test_a_hidden_formula_becomes_a_variable_and_must_exist(paper):
    text = "[definitions]\nL = 'log(x)'\n[lemma.1]\ngiven = ['{}']\nclaim = 'L^2 >= 0'\nhide = ['L']"
    assert str(plan(paper(text.format("x > 0"))).steps["lemma-1.conclusion"].claim) == "L^2 >= 0"
    assert surprises(paper(text.format("x > 0"))) == {}
    assert surprises(paper(text.format("x > -1"))) == {"lemma-1.conclusion.defined": "undefined"}


def test_every_pair_of_signs_composes_or_is_refuted(paper):
    signs = ["<", "<=", "==", ">=", ">", "<~", ">~", "~~"]
    pairs = list(product(signs, repeat=2))
    chains = (
        f"[lemma.{i}]\nstart = 'p'\nsteps = [{{ is = '{a} q', argued = '.' }}, {{ is = '{b} x', argued = '.' }}]\n"
        for i, (a, b) in enumerate(pairs)
    )
    turning = {f"lemma-{i}.chain.ends": "refuted" for i, (a, b) in enumerate(pairs) if {a[0], b[0]} == {"<", ">"}}
    assert surprises(paper("".join(chains))) == turning


def test_a_long_proof_is_planned_without_recursion(paper):
    steps = "".join(f"{{ claim = 'x < x + {i}', using = [{i - 1}] }},\n" for i in range(2, 1501))
    assert len(plan(paper(f"[lemma.1]\nsteps = [{{ claim = 'x < x + 1' }},\n{steps}]")).steps) == 1500


def test_an_identity_about_an_integral_can_be_used(paper):
    text = """
        [cited.table]
        given = ['x > 0']
        claim = 'Integral(exp(-x*u), (u, 0, oo)) == 1/x'
        source = 'A table'
        [lemma.1]
        given = ['y > 0']
        claim = 'y*Integral(exp(-(y + 1)*u), (u, 0, oo)) < 1'
        using = [{ use = 'table', with = { x = 'y + 1' } }]
    """
    assert paper(text).verify("lemma-1").ok


def test_a_constant_keeps_what_it_depends_on(paper):
    text = (
        "[lemma.1]\nclaim = 'p <~ x'\ndepends = 'y'\nargued = 'So.'\n[lemma.2]\nclaim = 'p <~ x'\nusing = 'lemma-1'\n"
    )
    with pytest.raises(InputError, match="depends on 'y'"):
        plan(paper(text))
    assert surprises(paper(text + "depends = 'y'")) == {}


def test_bounds_up_to_constants_add_up(paper):
    text = """
        [lemma.1]
        given = ['x > 0']
        claim = 'p + q <~ x'
        using = ['p', 'q']
        steps = [{ id = 'p', claim = 'p <~ x', argued = 'So.' }, { id = 'q', claim = 'q <~ x', argued = 'So.' }]
    """
    assert paper(text).verify(seconds=120).ok
