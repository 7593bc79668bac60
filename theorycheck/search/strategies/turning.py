"""Slopes that change sign: touching points, turning points and humps."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq

from theorycheck.kernel.algebra import Atom, Poly, monomial_expr
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import derivative
from theorycheck.kernel.rule_options import EndOption
from theorycheck.kernel.signs import within
from theorycheck.search import costs, plans
from theorycheck.search.plans import ShownFact
from theorycheck.search.points.numbers import rational
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import direction, limits_of, roots
from theorycheck.search.samples import Samples, observed
from theorycheck.search.strategies.one_variable import FunctionView, Start, divisors, ends_of, function_views, start_at
from theorycheck.syntax.claim import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ONE, PI, ZERO, E, Expr, infinity, number

_MAX_ORDER = 8
_MAX_HALVINGS = 12
_SIMPLEST = (ZERO, ONE, -ONE, ONE / 2)
_SIMPLE = (number(2), E, 1 / E, PI, PI / 2, ONE / 3, 2 * ONE / 3, ONE / 4, 3 * ONE / 4, number(3), number(4))
# The argument at which each kind of atom takes a simple value.
_SIMPLE_AT = {"exp": 0, "Phi": 0, "sin": 0, "atan": 0, "log": 1, "base": 1}
# A turning point costs one more for each `_SIZE_PER_COST` by which it is longer than the usual size.
_SHORTEST_SIZE, _USUAL_SIZE, _SIZE_PER_COST = 6, 12, 30


def _balances(problem: Problem, atom: Atom, x: Expr) -> list[Expr]:
    """Where the two terms under a logarithm or a root are equal, and twice as far out."""
    groups = atom.parts[0].collect(lambda inner: x.name in inner.expr.free)
    if len(groups) != 2:
        return []
    first, second = (monomial_expr(powers) * rest.expr for powers, rest in groups.items())
    values = [root.value for root in roots(problem.context, first - second, x.name)]
    return [*values, *(2 * value for value in values)]


def _levels(problem: Problem, x: Expr) -> list[Expr]:
    """Formulas that vanish where an atom takes a simple value, or where two logarithms agree."""
    levels = []
    for atom in (atom for atom in problem.atoms if x.name in atom.expr.free):
        if atom.op in _SIMPLE_AT:
            levels.append(atom.parts[0].expr - _SIMPLE_AT[atom.op])
    logs = [atom.parts[0].expr for atom in problem.atoms if atom.op == "log"]
    return levels + [a - b for i, a in enumerate(logs) for b in logs[:i]]


def _landmarks(problem: Problem, x: Expr) -> list[Expr]:
    """Values of x at which something cancels: simple numbers, other variables, and balances inside the atoms."""
    context, others = problem.context, [y for y in problem.variables if y is not x]
    found = [*_SIMPLEST, *others, *(-y for y in others)] if others else [*_SIMPLEST, *_SIMPLE]
    for atom in problem.atoms:
        if atom.op in ("log", "base") and x.name in atom.expr.free:
            found += _balances(problem, atom, x)
    found += [root.value for level in _levels(problem, x) for root in roots(context, level, x.name)]
    return [value for value in dict.fromkeys(found) if problem.guess(x - value) is None and context.is_defined(value)]


def _vanishes(problem: Problem, tree: Expr, x: Expr, anchor: Expr) -> bool:
    values = problem.samples.moved(x, anchor)[tree]
    return observed(values) == NULL and 5 * sum(value.is_finite() for value in values) > 4 * len(values)


def touching(problem: Problem) -> Iterator[ProofStep]:
    """Split at an inner point where the two sides seem to meet."""
    if problem.signs not in (NONNEGATIVE, POSITIVE):
        return
    for x in problem.variables:
        for anchor in _landmarks(problem, x):
            if _vanishes(problem, problem.poly.expr, x, anchor):
                yield ProofStep(costs.TOUCHING_POINT, problem.cut(x - anchor))
                return


def taylor(problem: Problem) -> Iterator[ProofStep]:
    """In one variable, treat the neighbourhood of a touching end by its first derivative that is not 0 there."""
    if problem.signs not in (NONNEGATIVE, POSITIVE) or len(problem.variables) != 1 or not problem.samples.count:
        return
    (x,), context = problem.variables, problem.context
    ends = [end for end in limits_of(context, x.name) if not end.value.free]
    for end in ends:
        at, forms = Samples({x.name: problem.samples[end.value][:1]}, 1), [problem.poly.expr]
        while at.signs(forms[-1]) == NULL and len(forms) <= _MAX_ORDER:
            forms.append(context.normal(derivative(forms[-1], x) * end.side).expr)
        if len(forms) == 1 or at.signs(forms[-1]) != POSITIVE:
            continue
        # The neighbourhood ends at a short number, before that derivative has lost half of its value.
        origin, reach = rational(at[x][0]), fmpq(1)
        for _ in range(_MAX_HALVINGS):
            near = Samples({x.name: [arb(origin + end.side * reach * i / 8) for i in range(1, 9)]}, 8)
            if all(2 * value > at[forms[-1]][0] for value in near[forms[-1]]):
                break
            reach /= 2
        cut = Fact((number((origin / reach * 4).floor() * reach / 4 + end.side * reach) - x) * end.side, NONNEGATIVE)
        plan, is_strict = None, problem.signs == POSITIVE
        for form, following in reversed(list(zip(forms, forms[1:], strict=False))):
            gap = POSITIVE if is_strict else NONNEGATIVE
            for_slope = plans.rewrite(following, ShownFact(Fact(following, problem.signs), plan))
            move = plans.monotone(
                x, end.value, end.side, start=NONNEGATIVE, gap=gap, slope=problem.signs, derivative=for_slope
            )
            plan = plans.rewrite(form, ShownFact(Fact(form, problem.signs), move))
        assert plan is not None
        yield ProofStep(costs.TAYLOR, plan if context.holds(cut) else plans.split(cut, holds=plan))


def turning(problem: Problem) -> Iterator[ProofStep]:
    """Where the slope changes sign: split where it does, or go to both ends of a hump."""
    if problem.signs not in (NONNEGATIVE, POSITIVE):
        return
    context, cuts = problem.context, set()
    for view in function_views(problem):
        is_far_fetched = view.cost > costs.DEAREST_TURNING_DIVISOR and view.divisor is not ONE
        if direction(problem.samples.signs(view.slope)) or is_far_fetched:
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
                    length = min(
                        (max(cut.size, _SHORTEST_SIZE) - _USUAL_SIZE) / _SIZE_PER_COST, costs.MOST_FOR_LONG_ROOT
                    )
                    further = costs.PER_FURTHER_TURNING_FACTOR * (len(changing) - 1)
                    yield ProofStep(costs.TURNING_POINT + view.cost / 2 + length + further, problem.cut(cut))
        yield from _humps(problem, view, slope, changing)


def _first_start(problem: Problem, view: FunctionView, side: int) -> tuple[Expr, Start] | None:
    for end in ends_of(problem, view.x, side):
        if (start := start_at(problem, view, end)) is not None:
            return end.value, start
    return None


def _humps(problem: Problem, view: FunctionView, slope: Poly, changing: list[Atom]) -> Iterator[ProofStep]:
    """Look for a positive weight under which the slope falls."""
    x, low, high = view.x, _first_start(problem, view, 1), _first_start(problem, view, -1)
    if low is None or high is None:
        return
    steady = monomial_expr(
        tuple(item for item in factor(slope)[1] if item[0] not in changing and x.name in item[0].expr.free)
    )
    inner = divisors(changing[0].poly, x) if len(changing) == 1 else []
    for scale in dict.fromkeys([ONE, *(steady * divisor for divisor in inner)]):
        weight = ONE / (scale if problem.seen(scale) & POSITIVE else -scale)
        if problem.guess(scale) and within(problem.samples.signs(derivative(weight * view.slope, x)), NEGATIVE | NULL):
            yield ProofStep(costs.HUMP + view.cost, _hump_plan(problem, view, weight, low, high))


def _hump_plan(
    problem: Problem, view: FunctionView, weight: Expr, low: tuple[Expr, Start], high: tuple[Expr, Start]
) -> Proof:
    """Go to both ends. One that needs a limit is set apart, if the variable can reach it."""
    x, options, apart = view.x, EndOption.NONE, []
    for (anchor, start), option, side in ((low, EndOption.LOWER, POSITIVE), (high, EndOption.UPPER, NEGATIVE)):
        if start.by_limit:
            options |= option
            if not infinity(anchor) and problem.context.signs(x - anchor) & NULL:
                apart.append(Fact(x - anchor, side))
    plan = view.apply(problem, plans.unimodal(x, low[0], high[0], weight=weight, options=options))
    for fact in apart:
        plan = plans.split(fact, holds=plan)
    return plan
