"""A goal as a function of one variable: what to divide it by, where it can start, and the plan that moves there."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from theorycheck.kernel.algebra import Atom, Monomial, Poly, monomial_expr
from theorycheck.kernel.factoring import cancel, factor
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.rule_options import PathOption
from theorycheck.search import costs, plans
from theorycheck.search.atom_kinds import ALGEBRAIC, BESSEL, ELEMENTARY, WAVES
from theorycheck.search.plans import ShownFact
from theorycheck.search.problem import Problem
from theorycheck.search.roots import Root, direction, limits_of
from theorycheck.search.samples import observed
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, call, infinity, node
from theorycheck.syntax.traversal import substitute

_MAX_DIVISORS = 5
_MAX_ANCHORS = 3
_MOST_POINTS = 0.8
# A limit is judged this many times further out or nearer in, and counts as negative below this relative size.
_FAR, _TOLERANCE = 10**12, 1e-3


def _is_transcendental(atom: Atom, x: Expr) -> bool:
    if x.name not in atom.expr.free or atom.op == "var":
        return False
    return atom.op != "base" or any(_is_transcendental(inner, x) for inner in atom.poly.atoms)


class _Rank(IntEnum):
    """How promising a divisor is."""

    BEST = 0
    GOOD = 1
    FAIR = 2
    POOR = 3


def _moving_factors(poly: Poly, x: Expr) -> Monomial:
    return tuple((atom, power) for atom, power in factor(poly)[1] if x.name in atom.expr.free)


def _divisors_of_term(powers: Monomial, rest: Poly, x: Expr) -> Iterator[tuple[_Rank, Expr]]:
    """For transcendental powers times a rest: what leaves one function alone, or makes the term constant."""
    inner = [(atom, power) for atom, power in powers if atom.op not in ("exp", "base")]
    outer = tuple(item for item in powers if item not in inner)
    moving = _moving_factors(rest, x)
    if len(inner) == 1 and inner[0][1] > 0 and inner[0][0].op not in WAVES:
        yield _Rank.GOOD if inner[0][0].op in ELEMENTARY else _Rank.BEST, monomial_expr((*moving, *outer))
    if not inner or inner[0][0].op in BESSEL | WAVES:
        yield _Rank.POOR, monomial_expr((*moving, *powers))
    if outer and not inner and moving:
        yield _Rank.POOR, monomial_expr(outer)


def _divisors_of_whole(poly: Poly, groups: dict[Monomial, Poly], x: Expr) -> Iterator[tuple[_Rank, Expr]]:
    """The elementary part beside Bessel functions, and the coefficient of x among exponentials."""
    if any(atom.op in BESSEL for atom in poly.atoms):
        elementary = (powers for powers in groups if all(atom.op in ELEMENTARY for atom, _ in powers))
        if plain := Poly.sum(Poly.of(powers) * groups[powers] for powers in elementary):
            yield _Rank.GOOD, plain.expr
    # Among exponentials, x itself is the part to remove, as a logarithm would be among powers.
    line = poly.collect(lambda atom: atom.expr is x)
    if len(line) == 2 and () in line and all(atom.op == "exp" for powers in groups for atom, _ in powers):
        slope = next(rest for powers, rest in line.items() if powers)
        yield _Rank.FAIR, monomial_expr(_moving_factors(slope, x))


def divisors(poly: Poly, x: Expr) -> list[Expr]:
    """What to divide by so that differentiating removes a transcendental part. The best guesses come first."""
    groups = poly.collect(lambda atom: _is_transcendental(atom, x))
    ranked = [(_Rank.FAIR if len(groups) > 1 else _Rank.BEST, ONE)]
    if any(groups):
        for powers, rest in groups.items():
            ranked += _divisors_of_term(powers, rest, x)
        ranked += _divisors_of_whole(poly, groups, x)
    else:
        powers_of_x = [powers for powers in poly.collect(lambda atom: x.name in atom.expr.free) if powers]
        ranked += [(_Rank.POOR, monomial_expr(powers)) for powers in powers_of_x[:1]]
    return list(dict.fromkeys(tree for _, tree in sorted(ranked, key=lambda item: item[0])))[:_MAX_DIVISORS]


class Start(NamedTuple):
    """The signs that a formula seems to have at an anchor, and whether it gets there only in the limit."""

    signs: int
    by_limit: bool


class FunctionView(NamedTuple):
    """The goal's form divided by something positive, as a function of one variable."""

    x: Expr
    divisor: Expr
    f: Expr
    slope: Expr
    cost: float

    def quotient(self, problem: Problem) -> Expr:
        """The same as `f`, with the division carried out."""
        if self.divisor is ONE:
            return problem.poly.expr
        inverse = problem.context.normal(1 / self.divisor)
        groups = (problem.poly * inverse).collect(lambda atom: _is_transcendental(atom, self.x))
        return Poly.sum(Poly.of(powers) * cancel(rest) for powers, rest in groups.items()).expr

    def apply(self, problem: Problem, plan: Proof) -> Proof:
        """The plan for the goal, given one for the quotient."""
        quotient = self.quotient(problem)
        form = quotient if self.divisor is ONE else node("mul", self.divisor, quotient)
        whole = plans.rewrite(form, ShownFact(Fact(quotient, problem.signs), plan), Fact(self.divisor, POSITIVE))
        is_weak = problem.seen(self.divisor) & NULL or problem.context.signs(self.divisor) == NONNEGATIVE
        return plans.split(Fact(self.divisor, POSITIVE), holds=whole) if is_weak else whole


def function_views(problem: Problem) -> list[FunctionView]:
    """Each variable with each divisor that keeps one sign."""
    found = []
    variables = problem.variables if problem.signs not in (ANY, NONZERO) and problem.samples.count else []
    # Each transcendental part needs a derivative of its own, so the variable with the fewest goes first.
    loads = {x: sum(map(bool, problem.poly.collect(partial(_is_transcendental, x=x)))) for x in variables}
    for x in variables:
        further = max(0, loads[x] - max(1, min(loads.values())))
        extra = min(costs.PER_FURTHER_FUNCTION * further, costs.MOST_FOR_FUNCTIONS)
        for rank, divisor in enumerate(divisors(problem.poly, x)):
            if sign := direction(problem.seen(divisor)):
                f = problem.poly.expr / (sign * divisor if sign < 0 else divisor)
                cost = costs.PER_BETTER_DIVISOR * rank + extra
                try:
                    found.append(FunctionView(x, -divisor if sign < 0 else divisor, f, derivative(f, x), cost))
                except NoDerivative:
                    break
    return found


def ends_of(problem: Problem, x: Expr, side: int) -> list[Root]:
    """Anchors on one side of x: its bounds, then 0, then infinity if nothing bounds it."""
    ends = [root for root in limits_of(problem.context, x.name) if root.side == side][:_MAX_ANCHORS]
    is_open = problem.context.ranges.box(x.free)[x].hi is None
    if not ends or (side < 0 and is_open and any(atom.op not in ALGEBRAIC for atom in problem.atoms)):
        ends.append(Root(-OO if side > 0 else OO, side, True))
    if all(root.value is not ZERO for root in ends) and direction(problem.context.signs(x)) == side:
        ends.append(Root(ZERO, side))
    return ends


def start_at(problem: Problem, view: FunctionView, end: Root) -> Start | None:
    """How the formula starts at an end, unless it is negative there."""
    samples, x = problem.samples, view.x
    if not infinity(end.value):
        column = samples.moved(x, end.value)[view.f]
        if observed(column) & NEGATIVE:
            return None
        known, possible = (sum(value.is_finite() for value in values) for values in (column, samples[view.f]))
        if known < _MOST_POINTS * possible and end.value.free:
            # At a bound that is known only as a ball, an argument at the edge of its domain has no value.
            column = samples[problem.context.normal(substitute(view.f, {x.name: end.value})).expr]
            known = sum(value.is_finite() for value in column)
            if observed(column) & NEGATIVE:
                return None
        if known:
            return Start(observed(column), by_limit=False) if known >= _MOST_POINTS * possible else None
    if all(atom.op in ELEMENTARY or atom.op == "Phi" for atom in problem.atoms):
        near = -end.side * _FAR * (1 + call("abs", x)) if infinity(end.value) else end.value + (x - end.value) / _FAR
        pairs = zip(samples.moved(x, near)[view.f], samples[view.f], strict=True)
        if any(far < -_TOLERANCE * (1 + abs(here)) for far, here in pairs):
            return None
    return Start(NONNEGATIVE, by_limit=True)


def monotone_plans(
    problem: Problem,
    view: FunctionView,
    end: Root,
    start: Start,
    options: PathOption = PathOption.NONE,
    for_slope: Proof | None = None,
) -> Iterator[Proof]:
    """The plans that go along the slope from an end. A strict goal needs a strict start or a strict slope."""
    x, anchor, side = view.x, end.value, end.side
    away = Fact(ONE if infinity(anchor) else (x - anchor if side > 0 else anchor - x), POSITIVE)
    if start.by_limit:
        options |= PathOption.LIMIT

    def plan(start: int, gap: int, slope: int) -> Proof:
        move = plans.monotone(x, anchor, side, start=start, gap=gap, slope=slope, options=options, derivative=for_slope)
        step = view.apply(problem, move)
        if gap == POSITIVE and not problem.context.holds(away) and step.rule != "split":
            return plans.split(away, holds=step)
        return step

    gap = POSITIVE if start.by_limit else NONNEGATIVE
    if problem.signs != POSITIVE:
        yield plan(start=problem.signs, gap=gap, slope=problem.signs)
        return
    if start.signs == POSITIVE or start.by_limit:
        yield plan(start=POSITIVE, gap=gap, slope=NONNEGATIVE)
    if start.signs != POSITIVE:
        yield plan(start=NONNEGATIVE, gap=POSITIVE, slope=POSITIVE)
