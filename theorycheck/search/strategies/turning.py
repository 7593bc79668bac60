"""Slopes that change sign: touching points, turning points and humps."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq

from theorycheck.kernel.algebra import Atom, Poly, monomial_expr
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.signs import within
from theorycheck.search.points.numbers import rational
from theorycheck.search.problem import Problem, ProofStep, rewrite, split
from theorycheck.search.roots import direction, limits_of, roots
from theorycheck.search.samples import Samples, observed
from theorycheck.search.strategies.one_variable import FunctionView, divisors, ends_of, function_views, start_at
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, PI, ZERO, E, Expr, infinity, number

_MAX_ORDER = 8


def _landmarks(problem: Problem, x: Expr) -> list[Expr]:
    """Values of x at which something cancels: simple numbers, other variables, and balances inside the atoms."""
    context, others = problem.context, [y for y in problem.variables if y is not x]
    found = [ZERO, ONE, -ONE, ONE / 2, *others, *(-y for y in others)]
    if not others:
        found += [
            number(2),
            E,
            1 / E,
            PI,
            PI / 2,
            *(ONE * a / b for a, b in ((1, 3), (2, 3), (1, 4), (3, 4), (3, 1), (4, 1))),
        ]
    levels = []
    for atom in (atom for atom in problem.atoms if x.name in atom.expr.free):
        if atom.op in ("exp", "log", "base", "Phi", "sin", "atan"):
            levels.append(atom.parts[0].expr - int(atom.op in ("log", "base")))
        if atom.op in ("log", "base") and len(groups := atom.parts[0].collect(lambda a: x.name in a.expr.free)) == 2:
            first, second = (monomial_expr(powers) * rest.expr for powers, rest in groups.items())
            balances = [root.value for root in roots(context, first - second, x.name)]
            found += [*balances, *(2 * value for value in balances)]
    logs = [atom.parts[0].expr for atom in problem.atoms if atom.op == "log"]
    levels += [a - b for i, a in enumerate(logs) for b in logs[:i]]
    found += [root.value for level in levels for root in roots(context, level, x.name)]
    return [value for value in dict.fromkeys(found) if problem.guess(x - value) is None and context.is_defined(value)]


def _vanishes(problem: Problem, tree: Expr, x: Expr, anchor: Expr) -> bool:
    values = problem.samples.moved(x, anchor)[tree]
    return observed(values) == NULL and 5 * sum(value.is_finite() for value in values) > 4 * len(values)


def touching(problem: Problem) -> Iterator[ProofStep]:
    """Split at an inner point where the two sides seem to meet."""
    for x in problem.variables if problem.signs in (NONNEGATIVE, POSITIVE) else ():
        for anchor in _landmarks(problem, x):
            if _vanishes(problem, problem.poly.expr, x, anchor):
                yield ProofStep(0.1, problem.cut(x - anchor))
                return


def taylor(problem: Problem) -> Iterator[ProofStep]:
    """In one variable, treat the neighbourhood of a touching end by its first derivative that is not 0 there."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or len(problem.variables) != 1:
        return
    (x,), context = problem.variables, problem.context
    ends = [end for end in limits_of(context, x.name) if not end.value.free]
    for end in ends if problem.samples.count else ():
        at, forms = Samples({x.name: problem.samples[end.value][:1]}, 1), [problem.poly.expr]
        while at.signs(forms[-1]) == NULL and len(forms) <= _MAX_ORDER:
            forms.append(context.normal(derivative(forms[-1], x) * end.side).expr)
        if len(forms) == 1 or at.signs(forms[-1]) != POSITIVE:
            continue
        # The neighbourhood ends at a short number, before that derivative has lost half of its value.
        origin, reach = rational(at[x][0]), fmpq(1)
        for _ in range(12):
            near = Samples({x.name: [arb(origin + end.side * reach * i / 8) for i in range(1, 9)]}, 8)
            if all(2 * value > at[forms[-1]][0] for value in near[forms[-1]]):
                break
            reach /= 2
        cut = Fact((number((origin / reach * 4).floor() * reach / 4 + end.side * reach) - x) * end.side, NONNEGATIVE)
        plan, is_strict = None, problem.signs == POSITIVE
        for form, following in reversed(list(zip(forms, forms[1:], strict=False))):
            gap = POSITIVE if is_strict else NONNEGATIVE
            arguments = (x, end.value, end.side, NONNEGATIVE, gap, problem.signs, "")
            inner = rewrite(following, (Fact(following, problem.signs), plan))
            plan = rewrite(form, (Fact(form, problem.signs), Proof("monotone", arguments, (inner,))))
        assert plan is not None
        yield ProofStep(0.2, plan if context.holds(cut) else split(cut, plan))


def turning(problem: Problem) -> Iterator[ProofStep]:
    """Where the slope changes sign: split where it does, or go to both ends of a hump."""
    if problem.signs not in (NONNEGATIVE, POSITIVE):
        return
    context, cuts = problem.context, set()
    for view in function_views(problem):
        if direction(problem.samples.signs(view.slope)) or (view.cost > 0.7 and view.divisor is not ONE):
            continue
        x, slope = view.x, context.normal(derivative(view.quotient(problem), view.x))
        changing = [atom for atom, power in factor(slope)[1] if power % 2 == 1 and problem.guess(atom.expr) is None]
        for atom in changing:
            found = [x - root.value for root in roots(context, atom.expr, x.name) if context.is_defined(root.value)]
            found = found or [x - value for value in _landmarks(problem, x) if _vanishes(problem, atom.expr, x, value)]
            for cut in found if x.name in atom.expr.free else [atom.expr]:
                if cut not in cuts and problem.guess(cut) is None:
                    cuts.add(cut)
                    # A short root is likely to be the one that a proof on paper would use.
                    length = min(max(cut.size - 12, -6) / 30, 1)
                    yield ProofStep(0.7 + view.cost / 2 + length + 0.4 * (len(changing) - 1), problem.cut(cut))
        yield from _humps(problem, view, slope, changing)


def _humps(problem: Problem, view: FunctionView, slope: Poly, changing: list[Atom]) -> Iterator[ProofStep]:
    x = view.x
    ends = []
    for side in (1, -1):
        starts = ((end, start_at(problem, view, end)) for end in ends_of(problem, x, side))
        ends.append(next(((end.value, start[1]) for end, start in starts if start is not None), None))
    if ends[0] is None or ends[1] is None:
        return
    steady = monomial_expr(
        tuple(item for item in factor(slope)[1] if item[0] not in changing and x.name in item[0].expr.free)
    )
    inner = divisors(problem, changing[0].poly, x) if len(changing) == 1 else []
    for scale in dict.fromkeys([ONE, *(steady * divisor for divisor in inner)]):
        weight = ONE / (scale if problem.seen(scale) & POSITIVE else -scale)
        if problem.guess(scale) and within(problem.samples.signs(derivative(weight * view.slope, x)), NEGATIVE | NULL):
            options = " ".join(word for word, end in (("lower", ends[0]), ("upper", ends[1])) if end[1])
            plan = view.apply(problem, Proof("unimodal", (x, ends[0][0], ends[1][0], weight, options)))
            for anchor, by_limit in (ends[0], ends[1]):
                if by_limit and not infinity(anchor) and problem.context.signs(x - anchor) & NULL:
                    plan = split(Fact(x - anchor, POSITIVE if anchor is ends[0][0] else NEGATIVE), plan)
            yield ProofStep(1 + view.cost, plan)
