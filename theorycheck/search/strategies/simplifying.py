"""Steps that lose nothing: equations, factors and idle variables."""

from collections.abc import Iterator

from theorycheck.kernel.algebra import Exponent, monomial_expr
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.projection import oriented, projection
from theorycheck.search import costs, plans
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import roots
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, number, var


def equations(problem: Problem) -> Iterator[ProofStep]:
    """Replace a variable that an equation determines."""
    context = problem.context
    for x, values in context.ranges.box(context.names).items():
        if values.only is not None:
            yield ProofStep(costs.FREE, plans.replace(x, number(values.only)))
    forms = (poly for fact in context.facts for poly, signs in oriented(context, fact)[:1] if signs != POSITIVE)
    for core in (poly for poly in forms if context.ranges.signs(poly) == NULL):
        found = [(name, roots(context, core.expr, name)) for name in sorted(core.free)]
        single = [(name, solutions[0].value) for name, solutions in found if len(solutions) == 1]
        for name, value in sorted(single, key=lambda pair: (pair[0] in context.integers, pair[1].size)):
            if context.holds(Fact(var(name) - value, NULL)) and context.is_defined(value):
                yield ProofStep(costs.FREE, plans.replace(var(name), value))
            elif problem.signs != NULL or not context.equal(problem.goal.expr, var(name) - value):
                yield ProofStep(costs.DOUBTFUL_EQUATION, plans.replace(var(name), value))
        if not single:
            yield from (
                ProofStep(costs.SIGN_OF_ROOT, plans.split(Fact(var(name), NONNEGATIVE)))
                for name, _ in found
                if context.signs(var(name)) == ANY
            )


def factors(problem: Problem) -> Iterator[ProofStep]:
    """Take the sign of a product from its factors."""
    if problem.signs == ANY:
        return
    scale, powers = factor(problem.poly)
    if not powers or (len(powers) == 1 and powers[0][1] == 1):
        return
    form = monomial_expr(powers, scale)
    doubtful = [
        (atom.expr, power)
        for atom, power in powers
        if atom.op != "exp" and problem.context.signs(atom.expr) not in (NEGATIVE, POSITIVE)
    ]
    if problem.signs != NULL:
        yield from _signs_of_factors(problem, form, doubtful)
        return
    for tree, _ in doubtful:
        if problem.seen(tree) == NULL:
            yield ProofStep(costs.FREE, plans.rewrite(form, Fact(tree, NULL)))


def _signs_of_factors(problem: Problem, form: Expr, doubtful: list[tuple[Expr, Exponent]]) -> Iterator[ProofStep]:
    """Show the sign of each doubtful factor, or split on one that changes its sign or vanishes."""
    context, strictly = problem.context, not problem.signs & NULL
    facts, mixed = [], []
    for tree, power in doubtful:
        if power % 2 != 1 or problem.signs == NONZERO:
            if strictly and power > 0:
                facts.append(Fact(tree, NONZERO))
        elif (guess := problem.guess(tree, strictly)) is None:
            mixed.append(tree)
        else:
            facts.append(guess)
    if not mixed and context.follows(form, dict(facts), problem.signs):
        yield ProofStep(costs.FREE, plans.rewrite(form, *facts))
    elif len(mixed) > 1:
        yield ProofStep(costs.FREE, plans.split(Fact(min(mixed, key=lambda tree: tree.size), NONNEGATIVE)))
    vanishing = [tree for tree, power in doubtful if power > 0 and context.signs(tree) & NULL and tree not in mixed]
    if vanishing:
        tree = min(vanishing, key=lambda tree: tree.size)
        guess = problem.guess(tree)
        away = Fact(tree, NONZERO if guess is None else guess.signs & ~NULL)
        yield ProofStep(costs.FREE if mixed else costs.VANISHING_FACTOR, plans.split(away))


def idle_variables(problem: Problem) -> Iterator[ProofStep]:
    """Eliminate a variable that the goal does not hold."""
    if problem.signs == ANY:
        return
    context, linked = problem.context, set(problem.poly.free)
    if problem.goal.expr.free - linked and context.is_defined(problem.poly.expr):
        yield ProofStep(costs.FREE, plans.rewrite(problem.poly.expr, Fact(problem.poly.expr, problem.signs)))
        return
    for _ in context.facts:
        linked.update(*(fact.expr.free for fact in context.facts if not linked.isdisjoint(fact.expr.free)))
    for name in sorted(context.names - problem.goal.expr.free, key=lambda name: (name in context.integers, name)):
        plan = plans.forget(var(name))
        if name not in linked and problem.samples.count:
            yield ProofStep(costs.FREE, plan)
        else:
            kept, lost = projection(context, name)
            is_exact = (
                not lost
                and len(kept) <= len(context.facts) + 1
                and (name not in context.integers or problem.samples.count)
            )
            yield ProofStep(costs.FREE if is_exact else costs.LOSSY_ELIMINATION, plan)


def two_sided(problem: Problem) -> Iterator[ProofStep]:
    """An equation is two inequalities, and a formula that is never 0 mostly has one sign."""
    f = problem.goal.expr
    if problem.signs == NULL:
        yield ProofStep(costs.TWO_INEQUALITIES, plans.have(Fact(f, NONNEGATIVE), then=plans.have(Fact(f, NONPOSITIVE))))
    elif problem.signs == NONZERO and (guess := problem.guess(f, strictly=True)) is not None:
        yield ProofStep(costs.FREE, plans.rewrite(f, guess))
    elif problem.signs == NONZERO:
        context = problem.context
        cuts = [fact.expr for fact in context.facts if fact.signs == NONZERO] + problem.variables
        yield from (
            ProofStep(costs.SIDES_OF_NONZERO, plans.split(Fact(cut, NONNEGATIVE)))
            for cut in cuts
            if problem.guess(cut) is None
        )
