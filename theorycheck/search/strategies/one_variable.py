"""A goal as a function of one variable: what to divide it by, where it can start, and the plan that moves there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from theorycheck.kernel.algebra import Atom, Poly, monomial_expr
from theorycheck.kernel.factoring import cancel, factor
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.search.problem import ELEMENTARY, Problem, rewrite, split
from theorycheck.search.roots import Root, direction, limits_of
from theorycheck.search.samples import observed
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, OO, ZERO, Expr, call, infinity, node
from theorycheck.syntax.traversal import substitute

_MAX_DIVISORS = 5
_MAX_ANCHORS = 3


def _is_transcendental(atom: Atom, x: Expr) -> bool:
    if x.name not in atom.expr.free or atom.op == "var":
        return False
    return atom.op != "base" or any(_is_transcendental(inner, x) for inner in atom.poly.atoms)


def divisors(problem: Problem, poly: Poly, x: Expr) -> list[Expr]:
    """What to divide by so that differentiating removes a transcendental part. The best guesses come first."""
    groups = poly.collect(lambda atom: _is_transcendental(atom, x))
    ranked: list[tuple[int, Expr]] = [(2 if len(groups) > 1 else 0, ONE)]
    for powers, rest in groups.items() if any(groups) else ():
        inner = [(atom, power) for atom, power in powers if atom.op not in ("exp", "base")]
        moving = [(atom, power) for atom, power in factor(rest)[1] if x.name in atom.expr.free]
        outer = [item for item in powers if item not in inner]
        if len(inner) == 1 and inner[0][1] > 0 and inner[0][0].op not in ("sin", "cos"):
            ranked.append((0 if inner[0][0].op not in ELEMENTARY else 1, monomial_expr((*moving, *outer))))
        if not inner or inner[0][0].op in ("besseli", "besselk", "cos", "sin"):
            ranked.append((3, monomial_expr((*moving, *powers))))
        if outer and not inner and moving:
            ranked.append((3, monomial_expr(tuple(outer))))
    # Among exponentials, x itself is the part to remove, as a logarithm would be among powers.
    line = poly.collect(lambda atom: atom.expr is x)
    plain = Poly.sum(
        Poly.of(powers) * rest for powers, rest in groups.items() if all(a.op in ELEMENTARY for a, _ in powers)
    )
    if plain and any(atom.op in ("besseli", "besselk") for atom in poly.atoms):
        ranked.append((1, plain.expr))
    if len(line) == 2 and () in line and any(groups) and all(atom.op == "exp" for g in groups for atom, _ in g):
        slope = next(rest for powers, rest in line.items() if powers)
        ranked.append((2, monomial_expr(tuple(item for item in factor(slope)[1] if x.name in item[0].expr.free))))
    if not any(groups):
        powers_of_x = [powers for powers in poly.collect(lambda atom: x.name in atom.expr.free) if powers]
        ranked += [(3, monomial_expr(powers)) for powers in powers_of_x[:1]]
    return list(dict.fromkeys(tree for _, tree in sorted(ranked, key=lambda item: item[0])))[:_MAX_DIVISORS]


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
        whole = rewrite(form, (Fact(quotient, problem.signs), plan), Fact(self.divisor, POSITIVE))
        is_weak = problem.seen(self.divisor) & NULL or problem.context.signs(self.divisor) == NONNEGATIVE
        return split(Fact(self.divisor, POSITIVE), whole) if is_weak else whole


def function_views(problem: Problem) -> list[FunctionView]:
    """Each variable with each divisor that keeps one sign."""
    found = []
    variables = problem.variables if problem.signs not in (ANY, NONZERO) and problem.samples.count else []
    # Each transcendental part needs a derivative of its own, so the variable with the fewest goes first.
    loads = {x: sum(map(bool, problem.poly.collect(partial(_is_transcendental, x=x)))) for x in variables}
    for x in variables:
        extra = min(0.25 * (loads[x] - max(1, min(loads.values()))), 1) if loads[x] else 0
        for rank, divisor in enumerate(divisors(problem, problem.poly, x)):
            if sign := direction(problem.seen(divisor)):
                f = problem.poly.expr / (sign * divisor if sign < 0 else divisor)
                try:
                    found.append(
                        FunctionView(x, -divisor if sign < 0 else divisor, f, derivative(f, x), 0.3 * rank + extra)
                    )
                except NoDerivative:
                    break
    return found


def ends_of(problem: Problem, x: Expr, side: int) -> list[Root]:
    """Anchors on one side of x: its bounds, then 0, then infinity if nothing bounds it."""
    ends = [root for root in limits_of(problem.context, x.name) if root.side == side][:_MAX_ANCHORS]
    is_open = problem.context.ranges.box(x.free)[x].hi is None
    if not ends or (side < 0 and is_open and any(atom.op not in ("var", "base") for atom in problem.atoms)):
        ends.append(Root(-OO if side > 0 else OO, side, True))
    if all(root.value is not ZERO for root in ends) and direction(problem.context.signs(x)) == side:
        ends.append(Root(ZERO, side))
    return ends


def start_at(problem: Problem, view: FunctionView, end: Root) -> tuple[int, bool] | None:
    """The signs seen at an end and whether it needs a limit, unless the formula is negative there."""
    samples, x = problem.samples, view.x
    if not infinity(end.value):
        column = samples.moved(x, end.value)[view.f]
        if observed(column) & NEGATIVE:
            return None
        known, possible = (sum(value.is_finite() for value in values) for values in (column, samples[view.f]))
        if known < 0.8 * possible and end.value.free:
            # At a bound that is known only as a ball, an argument at the edge of its domain has no value.
            column = samples[problem.context.normal(substitute(view.f, {x.name: end.value})).expr]
            known = sum(value.is_finite() for value in column)
            if observed(column) & NEGATIVE:
                return None
        if known:
            return (observed(column), False) if known >= 0.8 * possible else None
    if all(atom.op in ELEMENTARY or atom.op == "Phi" for atom in problem.atoms):
        near = (
            -end.side * 10**12 * (1 + call("abs", x)) if infinity(end.value) else end.value + (x - end.value) / 10**12
        )
        pairs = zip(samples.moved(x, near)[view.f], samples[view.f], strict=True)
        if any(far < -1e-3 * (1 + abs(here)) for far, here in pairs):
            return None
    return NONNEGATIVE, True


def monotone_plans(
    problem: Problem,
    view: FunctionView,
    end: Root,
    start: int,
    by_limit: bool,
    child: Proof | None = None,
    keep: bool = False,
) -> Iterator[Proof]:
    x, anchor, side = view.x, end.value, end.side
    gap = ONE if infinity(anchor) else (x - anchor if side > 0 else anchor - x)
    options = " ".join(["limit"] * by_limit + ["failing"] * (child is not None) + ["keep"] * keep)

    def plan(start: int, distance: int, slope: int) -> Proof:
        step = view.apply(problem, Proof("monotone", (x, anchor, side, start, distance, slope, options), (child,)))
        if distance == POSITIVE and not problem.context.holds(Fact(gap, POSITIVE)) and step.rule != "split":
            return split(Fact(gap, POSITIVE), step)
        return step

    distance = POSITIVE if by_limit else NONNEGATIVE
    if problem.signs != POSITIVE:
        yield plan(problem.signs, distance, problem.signs)
        return
    if start == POSITIVE or by_limit:
        yield plan(POSITIVE, distance, NONNEGATIVE)
    if start != POSITIVE:
        yield plan(NONNEGATIVE, POSITIVE, POSITIVE)
