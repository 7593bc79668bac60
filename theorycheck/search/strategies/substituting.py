"""Changes of variable: to a combination that leaves fewer variables, or to the argument of a function."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from math import lcm
from operator import add, mul, sub, truediv

from flint import arb, fmpq

from theorycheck.kernel.algebra import Atom, Poly
from theorycheck.kernel.axioms import axiom
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.projection import bounds, oriented
from theorycheck.search import costs, plans
from theorycheck.search.atom_kinds import ALGEBRAIC, ELEMENTARY
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import roots
from theorycheck.search.samples import Column, Samples
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, call, number, total, var
from theorycheck.syntax.traversal import substitute

_Operation = Callable[[Expr, Expr], Expr]
_MAX_CHOICES = 2
_LONG_GOAL_FACTOR, _LONG_GOAL_MARGIN = 4, 20


def _changes(problem: Problem, forward: Expr) -> Iterator[tuple[Expr, Proof]]:
    """For each variable that `forward` can replace: that variable and the plan."""
    y = problem.goal.fresh("u", forward)
    context = problem.context.assume(*bounds(y, problem.context.ranges.interval(problem.context.normal(forward))))
    for name in sorted(forward.free, key=lambda name: (name in context.integers, name)):
        found = roots(context, forward - y, name)
        if len(found) == 1:
            yield var(name), plans.change(var(name), y, forward=forward, backward=found[0].value)


def _relation(columns: list[Column]) -> list[fmpq] | None:
    """Small rational weights, not all zero, under which the columns seem to add up to zero."""
    rows = [row for row in zip(*columns, strict=True) if all(v.is_finite() and 1e-12 < abs(v) < 1e12 for v in row)]
    if len(rows) < len(columns) + 2:
        return None
    # Elimination on the columns, each with the weights that it is made of appended.
    reduced: list[tuple[int, Column]] = []
    for i, column in enumerate(zip(*rows[: 2 * len(columns)], strict=True)):
        vector = [*column, *(arb(int(i == j)) for j in range(len(columns)))]
        for pivot, other in reduced:
            vector = [a - b * vector[pivot] / other[pivot] for a, b in zip(vector, other, strict=True)]
        clear = [row for row, value in enumerate(vector[: len(column)]) if abs(value) > 1e-18 * abs(column[row])]
        if not clear:
            weights = vector[len(column) :]
            twelfths = [(12 * weight + 0.5).mid().floor().unique_fmpz() or 0 for weight in weights]
            is_small = all(abs(12 * weight - k) < 1e-9 for weight, k in zip(weights, twelfths, strict=True))
            return [fmpq(k, 12) for k in twelfths] if is_small else None
        reduced.append((clear[0], vector))
    return None


def _scales(samples: Samples, tree: Expr, weights: dict[Expr, fmpq]) -> bool:
    """Whether the tree keeps its sign when the variables are scaled with these weights."""
    scaled = substitute(tree, {x.name: x * number(8) ** weight for x, weight in weights.items()})
    ratios = [ratio for ratio in samples[scaled / tree] if ratio.is_finite()]
    return all(abs(ratio - ratios[0]) < 1e-9 for ratio in ratios)


def _symmetry(samples: Samples, f: Expr, rates: dict[Expr, Expr]) -> dict[Expr, fmpq]:
    """Weights for some variables under which their rates seem to add up to a multiple of f."""
    weights = _relation([samples[f], *(samples[rate] for rate in rates.values())])
    return {x: weight for x, weight in zip(rates, weights[1:], strict=True) if weight} if weights else {}


def _measured_from(problem: Problem, origins: dict[Expr, Expr], remove: _Operation, restore: _Operation) -> Proof:
    """Change each variable to one from which its origin is removed, by subtraction or by division."""
    plan = None
    taken: list[Expr] = []
    for x, origin in origins.items():
        taken.append(u := problem.goal.fresh("u", *taken))
        plan = plans.change(x, u, forward=remove(x, origin), backward=restore(u, origin), then=plan)
    assert plan is not None
    return plan


def _scaling(problem: Problem, slopes: dict[Expr, Expr], coupling: list[Expr]) -> Iterator[ProofStep]:
    """Where scaling the variables together only multiplies the form, take one of them as the unit."""
    samples = problem.samples
    scaled = _symmetry(samples, problem.poly.expr, {x: x * slope for x, slope in slopes.items()})
    units = [y for y in scaled if problem.guess(y) == Fact(y, NONNEGATIVE)]
    if len(scaled) < 2 or not units:
        return
    units.sort(
        key=lambda y: (y.name not in problem.context.integers, any((w / scaled[y]).q > 1 for w in scaled.values()))
    )
    # Unless the facts scale as well, the change only moves the difficulty into them.
    cost = costs.FREE if all(_scales(samples, tree, scaled) for tree in coupling) else costs.BROKEN_SYMMETRY
    for rank, y in enumerate(units[:_MAX_CHOICES]):
        plan = _measured_from(problem, {x: y ** (scaled[x] / scaled[y]) for x in scaled if x is not y}, truediv, mul)
        if problem.context.signs(y) != POSITIVE:
            plan = plans.split(Fact(y, POSITIVE), holds=plan)
        yield ProofStep(cost + costs.PER_BETTER_UNIT * rank, plan)


def _translation(problem: Problem, slopes: dict[Expr, Expr], coupling: list[Expr]) -> Iterator[ProofStep]:
    """Where moving the variables together only multiplies the form by an exponential, measure them from one."""
    moved = _symmetry(problem.samples, problem.poly.expr, slopes)
    if len(moved) > 1 and any(atom.op == "exp" for atom in problem.atoms):
        y, *others = moved
        plan = _measured_from(problem, {x: y * (moved[x] / moved[y]) for x in others}, sub, add)
        drift = (total(derivative(tree, x) * weight for x, weight in moved.items()) for tree in coupling)
        is_symmetry = all(problem.samples.signs(tree) == NULL for tree in drift)
        yield ProofStep(costs.FREE if is_symmetry else costs.BROKEN_SYMMETRY, plan)


def _common_arguments(problem: Problem, slopes: dict[Expr, Expr], coupling: list[Expr]) -> Iterator[ProofStep]:
    """Where two variables enter only through the argument of a function, take that for one of them."""
    cost = costs.COUPLED_COMMON_ARGUMENT if coupling else costs.COMMON_ARGUMENT
    for forward in dict.fromkeys(part.expr for atom in problem.atoms for part in atom.parts if len(part.free) > 1):
        for x, y in combinations([x for x in slopes if x.name in forward.free], 2):
            if problem.samples.signs(slopes[x] * derivative(forward, y) - slopes[y] * derivative(forward, x)) == NULL:
                yield from (ProofStep(cost, plan) for z, plan in _changes(problem, forward) if z in (x, y))


def fewer_variables(problem: Problem) -> Iterator[ProofStep]:
    """Find a scaling or a translation that keeps the sign, or an argument through which alone two variables enter."""
    if problem.signs == ANY or len(problem.variables) < 2:
        return
    slopes = {}
    for x in problem.variables:
        with suppress(NoDerivative):
            slopes[x] = derivative(problem.poly.expr, x)
    coupling = [p.expr for fact in problem.context.facts for p, _ in oriented(problem.context, fact) if len(p.free) > 1]
    yield from _scaling(problem, slopes, coupling)
    yield from _translation(problem, slopes, coupling)
    yield from _common_arguments(problem, slopes, coupling)


def _is_algebraic(poly: Poly) -> bool:
    return all(atom.op in ALGEBRAIC or not atom.expr.free for atom in poly.atoms)


def _finest_root(problem: Problem, atom: Atom) -> Expr | None:
    """The root of the atom of which all its powers in the goal are whole powers, if it has a fractional one."""
    forms = [problem.poly, *(part for outer in problem.atoms for part in outer.parts)]
    order = lcm(*(power.denominator for form in forms for powers in form.terms for a, power in powers if a is atom))
    return atom.expr ** fmpq(1, order) if order > 1 and atom.op != "exp" else None


def _is_nested(problem: Problem, atom: Atom) -> bool:
    """Whether the atom is transcendental in one variable, and a small part of a long goal."""
    is_small = problem.poly.expr.size > _LONG_GOAL_FACTOR * atom.expr.size + _LONG_GOAL_MARGIN
    return is_small and len(atom.expr.free) == 1 and not _is_algebraic(atom.poly)


def _substitutions(problem: Problem, cost: float, forward: Expr) -> Iterator[ProofStep]:
    for rank, (_, plan) in enumerate(islice(_changes(problem, forward), _MAX_CHOICES)):
        yield ProofStep(cost + costs.PER_BETTER_VARIABLE * rank, plan)


def nested_roots(problem: Problem) -> Iterator[ProofStep]:
    """Take a root of a transcendental formula, such as sqrt(log(1/delta)), as the new variable."""
    if problem.signs == ANY:
        return
    for atom in problem.atoms:
        if _is_nested(problem, atom) and (root := _finest_root(problem, atom)) is not None:
            yield from _substitutions(problem, costs.FREE, root)


def _candidates(problem: Problem, atom: Atom) -> Iterator[tuple[float, Expr]]:
    if not _is_nested(problem, atom) and (root := _finest_root(problem, atom)) is not None:
        yield costs.ROOT_AS_VARIABLE, root
    if atom.op in ("exp", "log") and len(atom.expr.free) == 1 and all(a.op in ELEMENTARY for a in problem.atoms):
        yield costs.FUNCTION_AS_VARIABLE, atom.expr
    if atom.op not in ALGEBRAIC:
        for part in atom.parts:
            if _is_algebraic(part) and (len(part.free) > 1 or len(part.atoms) > 1):
                yield costs.ARGUMENT_AS_VARIABLE, part.expr


def arguments(problem: Problem) -> Iterator[ProofStep]:
    """Take a root, an exponential, a logarithm or the argument of a function as the new variable."""
    if problem.signs == ANY:
        return
    for cost, forward in dict.fromkeys(pair for atom in problem.atoms for pair in _candidates(problem, atom)):
        yield from _substitutions(problem, cost, forward)


def lambert(problem: Problem) -> Iterator[ProofStep]:
    """Take the value of Lambert's function as the new variable."""
    if problem.signs == ANY:
        return
    for atom in (atom for atom in problem.atoms if atom.op == "lambertw"):
        argument, w = atom.parts[0].expr, problem.goal.fresh("w")
        defining = Fact(argument - w * call("exp", w), NULL)
        by_axiom = plans.replace(w, atom.expr, then=plans.use(axiom("lambert"), {"x": argument}))
        plan = plans.have(defining, shown=by_axiom, then=plans.drop(Fact(w - atom.expr, NULL)))
        yield ProofStep(costs.LAMBERT, plans.name(w, atom.expr, then=plan))


def circle(problem: Problem) -> Iterator[ProofStep]:
    """Take the sine and the cosine of one angle as the coordinates of a point on the unit circle."""
    for sine in (atom.expr for atom in problem.atoms if atom.op == "sin" and problem.signs != ANY):
        cosine = call("cos", *sine.args)
        if any(atom.expr is cosine for atom in problem.atoms):
            s, c = problem.goal.fresh("s"), problem.goal.fresh("c")
            by_identity = plans.replace(s, sine, then=plans.replace(c, cosine))
            unnamed = plans.drop(Fact(s - sine, NULL), Fact(c - cosine, NULL))
            plan = plans.have(Fact(s**2 + c**2 - 1, NULL), shown=by_identity, then=unnamed)
            yield ProofStep(costs.CIRCLE, plans.name(s, sine, then=plans.name(c, cosine, then=plan)))
