"""Writing the goal as a sum of products of facts and squares, with each atom as an unknown of its own."""

from collections.abc import Iterator
from itertools import chain

from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.context import Context
from theorycheck.kernel.projection import oriented
from theorycheck.search.cones.conclusions import as_multiple, step_from
from theorycheck.search.cones.products import ProductLimits, find_products
from theorycheck.search.cones.programmes import programmes_of
from theorycheck.search.cones.system import System, system_of
from theorycheck.search.cones.vectors import degree
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.strategies.ordering import differences
from theorycheck.search.strategies.surds import is_algebraic, raised
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ZERO

_PRODUCT_EFFORTS = (ProductLimits(1, 40, 4_000), ProductLimits(2, 150, 12_000), ProductLimits(3, 600, 60_000))
# For each level of effort: the most extra degrees, and the most unknown entries of Gram matrices.
_SQUARE_EFFORTS = ((0, 150), (1, 400), (2, 900), (4, 2000))
# With functions among the unknowns, a sum of squares is rarely the reason, so it comes this many levels later.
_DELAY = 2
_MANY_TIES = 4
_MAX_FUNCTION_DEGREE = 4


def _system(problem: Problem) -> System | None:
    if problem.signs == ANY or (problem.goal.expr is ZERO and problem.samples.count):
        return None
    return system_of(problem.context, problem.goal.expr, problem.signs)


def _is_promising(problem: Problem) -> bool:
    """Whether the goal is algebraic, or a fact ties two variables."""
    return is_algebraic(problem) or any(f.signs != ANY and len(f.expr.free) > 1 for f in problem.context.facts)


def products(level: int, problem: Problem) -> Iterator[ProofStep]:
    """Linear programming over products of facts."""
    system = _system(problem) if _is_promising(problem) else None
    if system is not None and (terms := find_products(system, _PRODUCT_EFFORTS[level])):
        yield step_from(problem.goal, system, terms)


def chains(problem: Problem) -> Iterator[ProofStep]:
    """With many facts that tie variables, combine them at once: eliminating variables would multiply them."""
    ties = sum(fact.signs != ANY and len(fact.expr.free) > 1 for fact in problem.context.facts)
    system = _system(problem) if ties >= _MANY_TIES else None
    if system is not None and (terms := find_products(system, ProductLimits(1, 10 * ties, 400 * ties**2))):
        yield step_from(problem.goal, system, terms)


def _squares(problem: Problem, level: int) -> Iterator[ProofStep]:
    system = _system(problem) if level >= 0 else None
    top = max(degree(c.vector) for c in (system.denial, *system.inequalities, *system.equations)) if system else 0
    if system is None or top < 2 or (top > _MAX_FUNCTION_DEGREE and not is_algebraic(problem)):
        return
    if terms := programmes_of(system).solve(*_SQUARE_EFFORTS[level], problem.keep_going):
        yield step_from(problem.goal, system, terms)


def squares(level: int, problem: Problem) -> Iterator[ProofStep]:
    """Semidefinite programming over products of facts and sums of squares."""
    if _is_promising(problem):
        yield from _squares(problem, level if is_algebraic(problem) else level - _DELAY)


def _prepared(problem: Problem, level: int) -> ProofStep | None:
    """Both kinds of programme, once denominators and a root of a number are cleared away."""

    def instead(fact: Fact) -> ProofStep | None:
        return _prepared(Problem(problem.goal.ask(*fact), problem.lemmas, problem.keep_going), level)

    outside, core = problem.context.ranges.core(problem.poly)
    fact = Fact((core if outside == POSITIVE else -core).expr, problem.signs)
    if core.free and any(power < 0 for powers in problem.poly.terms for _, power in powers):
        step = instead(fact)
        return step and ProofStep(step.cost, as_multiple(problem.context, problem.poly.expr, fact, step.plan))
    if (power := raised(problem)) is not None:
        step = instead(power.fact)
        return step and ProofStep(step.cost, power.plan(step.plan))
    has_roots = any(atom.op == "base" for atom in problem.atoms)
    level -= _DELAY if not is_algebraic(problem) else has_roots and level > 0
    linear = products(level, problem) if level in (0, 1) else iter(())
    return next(chain(linear, differences(problem) if level == 1 else (), _squares(problem, level)), None)


def directly(level: int, problem: Problem) -> Iterator[ProofStep]:
    """The programmes for a claim's own goal in several variables, whatever other steps would make of it."""
    is_suited = problem.signs in (NONNEGATIVE, POSITIVE) and len(problem.goal.names) > 1
    if is_suited and (step := _prepared(problem, level)):
        yield step


def on_curved_sets(problem: Problem) -> Iterator[ProofStep]:
    """Use a fact that is hard to solve as it stands, before solving it brings in roots, divisors and cases."""
    context = problem.context
    if problem.signs not in (NONNEGATIVE, POSITIVE) or not is_algebraic(problem):
        return
    ties = (fact for fact in context.facts if len(fact.expr.free) > 1)
    forms = [(form, fact.signs) for fact in ties for form, _ in oriented(context, fact) if _ties(form, problem)]
    if any(not any(map(form.linear_in, form.free)) for form, _ in forms):
        yield from filter(None, [_prepared(problem, 0)])
    elif any(signs == NULL and _needs_cases(form, context) for form, signs in forms):
        yield from filter(None, [_prepared(problem, 0) or _prepared(problem, 1)])


def _ties(form: Poly, problem: Problem) -> bool:
    """Whether it is a polynomial in several variables, some of them the goal's."""
    is_polynomial = all(atom.op == "var" for atom in form.atoms)
    return is_polynomial and len(form.free) > 1 and bool(form.free & problem.poly.free)


def _needs_cases(equation: Poly, context: Context) -> bool:
    """Whether each way to solve it for a variable divides by something that may be 0."""
    lines = filter(None, map(equation.linear_in, equation.free))
    return all(context.ranges.signs(slope) & NULL for slope, _ in lines)
