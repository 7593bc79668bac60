"""Each identity, recurrence, reflection, asymptote and axiom against mpmath."""

from fractions import Fraction
from itertools import product

import mpmath as mp
import pytest

from benchmarks import oracle
from benchmarks.soundness.evidence import relation
from theorycheck.kernel.axioms import AXIOMS, axiom
from theorycheck.kernel.identities import IDENTITIES, RECURRENCES, REFLECTIONS, conditions, formula
from theorycheck.kernel.limits import ASYMPTOTES
from theorycheck.kernel.rules import INCREASING
from theorycheck.syntax.expr import node, var
from theorycheck.syntax.operators import ARITY

GRID = list(map(Fraction, ("-2", "-1", "-1/3", "0", "1/2", "1", "3/2", "2", "13/5", "4")))
ROWS = [(name, *row) for name, rows in IDENTITIES.items() for row in rows.items()]
ROWS += [(name, *step) for name, (*_, up, down) in RECURRENCES.items() for step in (up, down)]
ROWS += [(name, "", f"{total} - {name}(-x)") for name, (total, _) in REFLECTIONS.items()]
EVALUATIONS = [name for name in AXIOMS if axiom(name).claim.statement.sides[0].op in ("Sum", "Integral")]


def applied(name):
    return node(name, *map(var, "xyz"[: ARITY.get(name, 2)]))


def value(tree, point):
    try:
        return mp.mpf(1) * oracle.value(tree, point)
    except (oracle.Undefined, oracle.OutOfReach):
        return None


def meets(required, point):
    return all(oracle.holds(relation(fact), point, 15) for fact in conditions(required))


@pytest.mark.parametrize(("name", "required", "result"), ROWS)
def test_an_identity_keeps_the_value_wherever_there_is_one(name, required, result):
    tree, compared = applied(name), 0
    for place in product(GRID, repeat=len(tree.args)):
        point = dict(zip("xyz", place, strict=False))
        if meets(required, point) and (expected := value(tree, point)) is not None:
            assert mp.almosteq(value(formula(result), point), expected, 1e-11, 1e-13), point
            compared += 1
    assert compared


@pytest.mark.parametrize(("name", "place"), [(name, place) for name, rows in ASYMPTOTES.items() for place in rows])
def test_an_asymptote_is_closer_than_its_error_term(name, place):
    (position, end), tree, compared = place, applied(name), 0
    required, main, error = ASYMPTOTES[name][place]
    way = {"oo": (30, 300), "-oo": (-10, -100), "0": (Fraction(1, 10), Fraction(1, 1000))}[end]
    for others in product((Fraction(-1, 3), Fraction(1), Fraction(7, 2)), repeat=len(tree.args) - 1):
        points = [dict(zip("xyz", (*others[:position], Fraction(x), *others[position:]), strict=False)) for x in way]
        with mp.workdps(80):
            if not meets(required, points[0]) or value(tree, points[0]) is None:
                continue
            gaps = [abs(value(tree, point) - value(formula(main), point)) for point in points]
            far, near = (gap / (abs(value(formula(error), p)) or 1) for gap, p in zip(gaps, points, strict=True))
        assert near < 1e-70 if error == "0" else near <= far / 2, others
        compared += 1
    assert compared


@pytest.mark.parametrize("name", [name for name in AXIOMS if name not in EVALUATIONS])
def test_an_axiom_holds_near_its_ends_and_between(name):
    claim = axiom(name).claim
    grid = [*GRID, *map(Fraction, ("1e-9", "0.01", "3.14159", "3.1416", "50", "1000", "-0.367", "-0.368"))]
    places = product(grid, repeat=len(claim.variables))
    seen = {oracle.at_point(claim, dict(zip(claim.variables, place, strict=True)), 25) for place in places}
    assert seen - {"outside"} == {"true"}


@pytest.mark.parametrize("name", EVALUATIONS)
def test_an_axiom_gives_the_value_of_its_sum_or_integral(name):
    claim = axiom(name).claim
    whole = {"a"} if name == "zeta-series" else claim.integers  # mpmath sums other powers badly.
    places = product(*((-1, 0, 1, 2, 3) if x in whole else GRID[1:] for x in claim.variables))
    points = [dict(zip(claim.variables, map(Fraction, place), strict=True)) for place in places]
    points = [point for point in points if all(oracle.holds(hypothesis, point) for hypothesis in claim.given)]
    for index in {*range(0, len(points), len(points) // 6 + 1), len(points) - 1}:
        with mp.workdps(20):
            sides = [mp.mpf(1) * oracle.value(side, points[index]) for side in claim.statement.sides]
        assert mp.almosteq(*sides, 1e-8, 1e-12), points[index]


@pytest.mark.parametrize("name", INCREASING)
def test_a_listed_function_increases_strictly(name):
    values = [value(applied(name), {"x": Fraction(i, 8)}) for i in range(-40, 41)]
    values = [x for x in values if x is not None]
    assert len(values) > 10
    assert values == sorted(set(values))
