"""Case splits: for the domains of functions, for their pieces, and at the boundary of the context."""

from collections.abc import Iterable, Iterator

from theorycheck.kernel.algebra import Atom
from theorycheck.kernel.binders import diff_conditions
from theorycheck.kernel.identities import IDENTITIES, arguments, conditions
from theorycheck.kernel.numerics.functions import FUNCTIONS, Cases
from theorycheck.kernel.projection import oriented
from theorycheck.kernel.signs import times
from theorycheck.search import costs, plans
from theorycheck.search.atom_kinds import CORNERS
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr

# Functions that the other strategies can do little with until an identity removes them.
_SPECIAL = ("kl", "binomial", "gamma", "ncx2_pdf")
_PIECEWISE = (*CORNERS, "pow", *_SPECIAL)


def _plainly(problem: Problem, fact: Fact) -> Fact:
    """The same fact without factors of evident sign."""
    outside, core = problem.context.ranges.core(problem.context.normal(fact.expr))
    plain = Fact(core.expr, times(outside, fact.signs))
    return plain if core.free and problem.context.is_defined(core.expr) else fact


def _reach(problem: Problem, cases: Cases, cost: float = costs.FREE, may_split: bool = True) -> Iterator[ProofStep]:
    """Steps towards a context in which one of the cases is evident."""
    context, samples = problem.context, problem.samples

    unmet = [[_plainly(problem, fact) for fact in case if not context.holds(fact)] for case in cases]
    possible = [case for case in unmet if case and all(context.signs(fact.expr) & fact.signs for fact in case)]
    for case in sorted(possible, key=lambda case: -problem.share(case)):
        if samples.count and all(map(samples.allow, case)):
            # A sample rarely lands on a boundary that the context holds, so a strict fact is split rather than shown.
            is_boundary = context.holds(Fact(case[0].expr, case[0].signs | NULL)) and case[0].signs != NONZERO
            yield ProofStep(cost, plans.split(case[0]) if is_boundary and may_split else plans.have(case[0]))
            if may_split and not is_boundary:
                yield ProofStep(cost + costs.FOR_NEEDLESS_SPLIT, plans.split(case[0]))
            return
        if may_split and problem.share(case):
            yield ProofStep(cost, plans.split(next((fact for fact in case if not samples.allow(fact)), case[0])))
            return


def _differentiable(problem: Problem, tree: Expr) -> Iterator[ProofStep]:
    """Steps towards the first condition of a derivative that is not evident."""
    for cases in diff_conditions(tree):
        if not problem.context.meets(cases):
            yield from _reach(problem, cases)
            return


def values(problem: Problem) -> Iterator[ProofStep]:
    """Make it evident that the first doubtful subformula has a value."""
    gap = problem.context.gap(problem.goal.expr) if problem.signs == ANY else None
    if gap is not None and gap.op in FUNCTIONS:
        cases = FUNCTIONS[gap.op].domain(*gap.args)
        plausible = [case for case in cases if all(map(problem.samples.allow, case))]
        unmet = [[fact for fact in case if not problem.context.holds(fact)] for case in plausible]
        cost = costs.CHOICE_OF_DOMAIN if len(cases) > 1 else costs.FREE
        for rank, facts in enumerate(sorted(unmet, key=len)):
            yield ProofStep(cost + costs.PER_BETTER_DOMAIN * rank, plans.have(facts[0]))
        if len(cases) > 1:
            yield from _reach(problem, cases, costs.SPLIT_OF_DOMAIN if plausible else costs.FREE)
    elif gap is not None and gap.op == "diff":
        yield from _differentiable(problem, gap)


def _pieces(problem: Problem, atoms: Iterable[Atom]) -> Iterator[ProofStep]:
    for atom in sorted(atoms, key=lambda atom: atom.op != "opaque"):
        table = arguments(*(part.expr for part in atom.parts))
        if atom.op == "abs":
            yield from _reach(problem, [[Fact(sign * table["x"], NONNEGATIVE)] for sign in (1, -1)])
        elif atom.op == "besseli" and problem.guess(table["y"]) is None:
            yield ProofStep(costs.FREE, plans.split(Fact(table["y"], NONNEGATIVE)))
        elif atom.op in IDENTITIES:
            cases = [[fact.substitute(table) for fact in conditions(row)] for row in IDENTITIES[atom.op]]
            # A fact about the same value may settle the goal without looking inside it.
            is_known = atom.op in _SPECIAL and atom in problem.atoms and atom in problem.fact_atoms
            cost = (
                costs.OPENING_KNOWN_VALUE
                if is_known
                else costs.FREE
                if atom.op in _PIECEWISE
                else costs.OPTIONAL_IDENTITY
            )
            yield from _reach(problem, cases, cost, atom.op in _PIECEWISE)
        elif atom.op == "opaque" and atom.expr.op == "diff":
            yield from _differentiable(problem, atom.expr)


def pieces(problem: Problem) -> Iterator[ProofStep]:
    """Decide which piece of a function in the goal applies."""
    return _pieces(problem, problem.atoms if problem.signs != ANY else ())


def pieces_of_facts(problem: Problem) -> Iterator[ProofStep]:
    """Decide which piece of a function in the facts applies."""
    return _pieces(
        problem,
        (
            atom
            for atom in problem.fact_atoms
            if atom.op in _PIECEWISE
            and (atom.op not in _SPECIAL or atom in problem.atoms or not any(a.op == atom.op for a in problem.atoms))
        ),
    )


def boundaries(problem: Problem) -> Iterator[ProofStep]:
    """Set a boundary apart, put two variables in order, or fix the sign of one."""
    context = problem.context
    for fact in context.facts:
        for poly, signs in oriented(context, fact):
            if signs == NONNEGATIVE and poly.free <= problem.poly.free and not context.holds(Fact(poly.expr, POSITIVE)):
                yield ProofStep(costs.BLIND_SPLIT, plans.split(Fact(poly.expr, POSITIVE)))
        if fact.signs == NONZERO and problem.guess(fact.expr) is None:
            yield ProofStep(costs.SIDES_OF_EXCLUDED_VALUE, plans.split(Fact(fact.expr, POSITIVE)))
    for i, x in enumerate(problem.variables):
        for cut in (x, x - 1, *(x - y for y in problem.variables[:i])):
            if problem.guess(cut) is None:
                yield ProofStep(costs.BLIND_SPLIT, problem.cut(cut))
