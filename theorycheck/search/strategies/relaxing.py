"""Giving away slack: each coefficient that depends only on bounded variables yields to its least value."""

from collections.abc import Iterator

from flint import fmpq

from theorycheck.kernel.algebra import Poly, monomial_expr
from theorycheck.search import costs, plans
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import direction
from theorycheck.syntax.claim import NONNEGATIVE, NONPOSITIVE, POSITIVE, Fact
from theorycheck.syntax.expr import node

_LEAST_TERMS = 6
_GRID = 16
_SHORT_BITS = 16


def bounded_coefficients(problem: Problem) -> Iterator[ProofStep]:
    """Keep only the atoms that hold an unbounded variable, if the goal still looks true."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or len(problem.poly.terms) < _LEAST_TERMS:
        return
    poly, ranges = problem.poly, problem.context.ranges
    unbounded = {x.name for x, side in ranges.box(poly.free).items() if None in (side.lo, side.hi)}
    groups = poly.collect(lambda atom: not unbounded.isdisjoint(atom.expr.free))
    if not unbounded or not any(coefficient.free for coefficient in groups.values()):
        return
    kept, slack, facts = [], [], []
    for powers, coefficient in groups.items():
        side = direction(ranges.signs(Poly.of(powers)))
        least = ranges.interval(coefficient.scale(side)).rational_ends()[0] if side and coefficient.free else None
        if least is None:
            kept.append(Poly.of(powers) * coefficient)
            continue
        end = side * (least if least.height_bits() < _SHORT_BITS else fmpq((least * _GRID).floor(), _GRID))
        kept.append(Poly.of(powers, end))
        facts.append(Fact((coefficient - Poly.constant(end)).expr, NONNEGATIVE if side > 0 else NONPOSITIVE))
        slack.append(node("mul", facts[-1].expr, monomial_expr(powers)))
    rest = Fact(Poly.sum(kept).expr, problem.signs)
    if slack and problem.samples.count and problem.samples.allow(rest):
        yield ProofStep(costs.LEAST_COEFFICIENTS, plans.rewrite(node("add", rest.expr, *slack), rest, *facts))
