"""Steps that lose nothing: equations, factors, idle variables, contradictory facts."""

from collections.abc import Iterator

from theorycheck.kernel.algebra import monomial_expr
from theorycheck.kernel.factoring import factor
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.projection import oriented, projection
from theorycheck.search.problem import Problem, ProofStep, have, rewrite, split
from theorycheck.search.roots import roots
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ZERO, number, var


def emptiness(problem: Problem) -> Iterator[ProofStep]:
    """With no point in sight, show that there is none."""
    if problem.goal.expr is not ZERO and problem.context.facts and not problem.samples.count:
        yield ProofStep(0.1, Proof("have", (Fact(ZERO, POSITIVE),)))


def equations(problem: Problem) -> Iterator[ProofStep]:
    """Replace a variable that an equation determines."""
    context = problem.context
    for x, values in context.ranges.box(context.names).items():
        if values.only is not None:
            yield ProofStep(0, Proof("replace", (x, number(values.only))))
    forms = (poly for fact in context.facts for poly, signs in oriented(context, fact)[:1] if signs != POSITIVE)
    for core in (poly for poly in forms if context.ranges.signs(poly) == NULL):
        found = [(name, roots(context, core.expr, name)) for name in sorted(core.free)]
        single = [(name, solutions[0].value) for name, solutions in found if len(solutions) == 1]
        for name, value in sorted(single, key=lambda pair: (pair[0] in context.integers, pair[1].size)):
            if context.holds(Fact(var(name) - value, NULL)) and context.is_defined(value):
                yield ProofStep(0, Proof("replace", (var(name), value)))
            elif problem.signs != NULL or not context.equal(problem.goal.expr, var(name) - value):
                yield ProofStep(1, Proof("replace", (var(name), value)))
        if not single:
            yield from (
                ProofStep(1, split(Fact(var(name), NONNEGATIVE)))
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
    context, form, strictly = problem.context, monomial_expr(powers, scale), not problem.signs & NULL
    facts, mixed, vanishing = [], [], []
    for atom, power in powers:
        known = context.signs(atom.expr)
        if atom.op == "exp" or known in (NEGATIVE, POSITIVE):
            continue
        if problem.signs == NULL:
            if problem.seen(atom.expr) == NULL:
                yield ProofStep(0, rewrite(form, Fact(atom.expr, NULL)))
        elif power % 2 != 1 or problem.signs == NONZERO:
            facts += [Fact(atom.expr, NONZERO)] * (strictly and power > 0)
        elif (guess := problem.guess(atom.expr, strictly)) is None:
            mixed.append(atom.expr)
        else:
            facts.append(guess)
        if power > 0 and known & NULL and atom.expr not in mixed:
            vanishing.append(atom.expr)
    if problem.signs == NULL:
        return
    if not mixed and context.follows(form, dict(facts), problem.signs):
        yield ProofStep(0, rewrite(form, *facts))
    elif len(mixed) > 1:
        yield ProofStep(0, split(Fact(min(mixed, key=lambda tree: tree.size), NONNEGATIVE)))
    for tree in sorted(vanishing, key=lambda tree: tree.size)[:1]:
        guess = problem.guess(tree)
        yield ProofStep(0 if mixed else 1, split(Fact(tree, NONZERO if guess is None else guess.signs & ~NULL)))


def idle_variables(problem: Problem) -> Iterator[ProofStep]:
    """Eliminate a variable that the goal does not hold."""
    if problem.signs == ANY:
        return
    context, linked = problem.context, set(problem.poly.free)
    if problem.goal.expr.free - linked and context.is_defined(problem.poly.expr):
        yield ProofStep(0, rewrite(problem.poly.expr, Fact(problem.poly.expr, problem.signs)))
        return
    for _ in context.facts:
        linked.update(*(fact.expr.free for fact in context.facts if not linked.isdisjoint(fact.expr.free)))
    for name in sorted(context.names - problem.goal.expr.free, key=lambda name: (name in context.integers, name)):
        plan = Proof("forget", (var(name),))
        if name not in linked and problem.samples.count:
            yield ProofStep(0, plan)
        else:
            kept, lost = projection(context, name)
            is_exact = (
                not lost
                and len(kept) <= len(context.facts) + 1
                and (name not in context.integers or problem.samples.count)
            )
            yield ProofStep(0 if is_exact else 0.8, plan)


def two_sided(problem: Problem) -> Iterator[ProofStep]:
    """An equation is two inequalities, and a formula that is never 0 mostly has one sign."""
    f = problem.goal.expr
    if problem.signs == NULL:
        plan = have([Fact(f, NONNEGATIVE), Fact(f, NONPOSITIVE)])
        assert plan is not None
        yield ProofStep(1.5, plan)
    elif problem.signs == NONZERO and (guess := problem.guess(f, strictly=True)) is not None:
        yield ProofStep(0, rewrite(f, guess))
    elif problem.signs == NONZERO:
        context = problem.context
        cuts = [fact.expr for fact in context.facts if fact.signs == NONZERO] + problem.variables
        yield from (ProofStep(0.5, split(Fact(cut, NONNEGATIVE))) for cut in cuts if problem.guess(cut) is None)
