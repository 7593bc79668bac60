"""Changes of variable: to a combination that leaves fewer variables, or to the argument of a function."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from math import lcm

from flint import arb, fmpq

from theorycheck.kernel.axioms import axiom
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.numerics.derivatives import NoDerivative, derivative
from theorycheck.kernel.projection import bounds, oriented
from theorycheck.search.problem import ELEMENTARY, Problem, ProofStep, split
from theorycheck.search.roots import roots
from theorycheck.search.samples import Column, Samples
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, call, number, total, var
from theorycheck.syntax.traversal import substitute


def _changes(problem: Problem, forward: Expr) -> Iterator[tuple[Expr, Proof]]:
    """For each variable that `forward` can replace: that variable and the plan."""
    y = problem.goal.fresh("u", forward)
    context = problem.context.assume(*bounds(y, problem.context.ranges.interval(problem.context.normal(forward))))
    for name in sorted(forward.free, key=lambda name: (name in context.integers, name)):
        found = roots(context, forward - y, name)
        if len(found) == 1:
            yield var(name), Proof("change", (var(name), y, forward, found[0].value))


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


def _translation(problem: Problem, slopes: dict[Expr, Expr], coupling: list[Expr]) -> Iterator[ProofStep]:
    """Where moving the variables together only multiplies the form by an exponential, measure them from one."""
    samples = problem.samples
    weights = _relation([samples[problem.poly.expr], *map(samples.__getitem__, slopes.values())])
    moved = {x: weight for x, weight in zip(slopes, weights[1:], strict=True) if weight} if weights else {}
    if len(moved) > 1 and any(atom.op == "exp" for atom in problem.atoms):
        y, *others = moved
        plan: Proof | None = None
        taken: list[Expr] = []
        for x in others:
            taken.append(problem.goal.fresh("u", *taken))
            shift = y * (moved[x] / moved[y])
            plan = Proof("change", (x, taken[-1], x - shift, taken[-1] + shift), (None, None, plan))
        drift = (total(derivative(tree, x) * weight for x, weight in moved.items()) for tree in coupling)
        assert plan is not None
        yield ProofStep(0 if all(samples.signs(tree) == NULL for tree in drift) else 1.4, plan)


def fewer_variables(problem: Problem) -> Iterator[ProofStep]:
    """Find a scaling that keeps the sign, or an argument through which alone two variables enter."""
    if problem.signs == ANY or len(problem.variables) < 2:
        return
    f, samples, slopes = problem.poly.expr, problem.samples, {}
    for x in problem.variables:
        with suppress(NoDerivative):
            slopes[x] = derivative(f, x)
    weights = _relation([samples[f], *(samples[x * slope] for x, slope in slopes.items())])
    coupling = [p.expr for fact in problem.context.facts for p, _ in oriented(problem.context, fact) if len(p.free) > 1]
    scaled = {x: weight for x, weight in zip(slopes, weights[1:], strict=True) if weight} if weights else {}
    units = [y for y in scaled if problem.guess(y) == Fact(y, NONNEGATIVE) and len(scaled) > 1]
    units.sort(
        key=lambda y: (y.name not in problem.context.integers, any((w / scaled[y]).q > 1 for w in scaled.values()))
    )
    # Unless the facts scale as well, the change only moves the difficulty into them.
    is_symmetry = bool(units) and all(_scales(samples, tree, scaled) for tree in coupling)
    for rank, y in enumerate(units[:2]):
        plan: Proof | None = None
        taken: list[Expr] = []
        for x in [x for x in scaled if x is not y]:
            taken.append(problem.goal.fresh("u", *taken))
            unit = y ** (scaled[x] / scaled[y])
            plan = Proof("change", (x, taken[-1], x / unit, taken[-1] * unit), (None, None, plan))
        assert plan is not None
        yield ProofStep(
            (0 if is_symmetry else 1.4) + 0.5 * rank,
            plan if problem.context.signs(y) == POSITIVE else split(Fact(y, POSITIVE), plan),
        )
    yield from _translation(problem, slopes, coupling)
    for forward in dict.fromkeys(part.expr for atom in problem.atoms for part in atom.parts if len(part.free) > 1):
        for x, y in combinations([x for x in slopes if x.name in forward.free], 2):
            if samples.signs(slopes[x] * derivative(forward, y) - slopes[y] * derivative(forward, x)) == NULL:
                yield from (
                    ProofStep(0.8 if coupling else 0.3, plan) for z, plan in _changes(problem, forward) if z in (x, y)
                )


def _candidates(problem: Problem) -> list[tuple[float, Expr]]:
    candidates: list[tuple[float, Expr]] = []
    for atom in problem.atoms:
        forms = [problem.poly, *(part for outer in problem.atoms for part in outer.parts)]
        order = lcm(*(power.denominator for form in forms for powers in form.terms for a, power in powers if a is atom))
        if order > 1 and atom.op != "exp":
            is_nested = any(a.op not in ("var", "base") and a.expr.free for a in atom.poly.atoms)
            candidates.append(
                (
                    0
                    if is_nested and len(atom.expr.free) == 1 and problem.poly.expr.size > 4 * atom.expr.size + 20
                    else 1.2,
                    atom.expr ** fmpq(1, order),
                )
            )
        if atom.op in ("exp", "log") and len(atom.expr.free) == 1 and all(a.op in ELEMENTARY for a in problem.atoms):
            candidates.append((2.2, atom.expr))
        if atom.op not in ("var", "base") and atom.parts:
            algebraic = [
                part for part in atom.parts if all(a.op in ("var", "base") or not a.expr.free for a in part.atoms)
            ]
            candidates += [(2, part.expr) for part in algebraic if len(part.free) > 1 or len(part.atoms) > 1]
    return list(dict.fromkeys(candidates))


def _substitutions(problem: Problem, lowest: float, highest: float) -> Iterator[ProofStep]:
    for cost, forward in _candidates(problem) if problem.signs != ANY else ():
        if lowest <= cost < highest:
            changes = islice(_changes(problem, forward), 2)
            yield from (ProofStep(cost + 0.3 * rank, plan) for rank, (_, plan) in enumerate(changes))


def nested_roots(problem: Problem) -> Iterator[ProofStep]:
    """Take a root of a transcendental formula, such as sqrt(log(1/delta)), as the new variable."""
    return _substitutions(problem, 0, 1)


def lambert(problem: Problem) -> Iterator[ProofStep]:
    """Take the value of Lambert's function as the new variable."""
    for atom in problem.atoms if problem.signs != ANY else ():
        if atom.op == "lambertw":
            argument, w = atom.parts[0].expr, problem.goal.fresh("w")
            defining, unnamed = (
                Fact(argument - w * call("exp", w), NULL),
                Proof("drop", ((Fact(w - atom.expr, NULL),),)),
            )
            known = Proof("replace", (w, atom.expr), (None, None, Proof("use", (axiom("lambert"), (argument,)))))
            yield ProofStep(
                0.3, Proof("name", (w, atom.expr), (None, Proof("have", (defining,), (None, known, unnamed))))
            )


def circle(problem: Problem) -> Iterator[ProofStep]:
    """Take the sine and the cosine of one angle as the coordinates of a point on the unit circle."""
    for sine in (atom.expr for atom in problem.atoms if atom.op == "sin" and problem.signs != ANY):
        cosine = call("cos", *sine.args)
        if any(atom.expr is cosine for atom in problem.atoms):
            s, c = problem.goal.fresh("s"), problem.goal.fresh("c")
            known = Proof("replace", (s, sine), (None, None, Proof("replace", (c, cosine))))
            unnamed = Proof("drop", ((Fact(s - sine, NULL), Fact(c - cosine, NULL)),))
            plan = Proof("have", (Fact(s**2 + c**2 - 1, NULL),), (None, known, unnamed))
            yield ProofStep(1, Proof("name", (s, sine), (None, Proof("name", (c, cosine), (None, plan)))))


def arguments(problem: Problem) -> Iterator[ProofStep]:
    """Take a root, an exponential, a logarithm or the argument of a function as the new variable."""
    return _substitutions(problem, 1, 9)
