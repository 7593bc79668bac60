"""Using what is known: subtracting a multiple of a fact or of a lemma's conclusion."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from theorycheck.kernel.algebra import Atom, Monomial, Poly, monomial, raised
from theorycheck.kernel.factoring import cancel
from theorycheck.kernel.goals import Proof
from theorycheck.kernel.projection import oriented
from theorycheck.search import costs, library, plans
from theorycheck.search.atom_kinds import ALGEBRAIC, ELEMENTARY, WAVES
from theorycheck.search.lemmas import LemmaUse, instances, on_offer, spellings
from theorycheck.search.plans import ShownFact, upright
from theorycheck.search.problem import Problem, ProofStep, weigh
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import ZERO, Expr, node
from theorycheck.syntax.operators import ARITY
from theorycheck.syntax.traversal import subtrees

_MUCH_EASIER = 0.3
_MANY_TERMS = 12
_TAME = ELEMENTARY - WAVES
_DISSOLVED = ("binomial", "kl", "ncx2_pdf")


def _divides(divisor: Monomial, powers: Monomial) -> bool:
    have = dict(powers)
    return all(atom in have and (atom.op == "exp" or have[atom] / power >= 1) for atom, power in divisor)


def _multiples(problem: Problem, known: Poly) -> Iterator[Poly]:
    """Multiples of a known form whose subtraction removes an atom or a term from the goal's form."""
    poly = problem.poly
    for atom in reversed(known.atoms):
        theirs, ours = known.collect({atom}.__contains__), poly.collect({atom}.__contains__)
        pivots = [powers for powers in theirs if powers]
        if atom.expr.free and len(pivots) == 1 and any(ours):
            top = max((powers for powers in ours if powers), key=lambda powers: powers[0][1] / pivots[0][0][1])
            if _divides(pivots[0], top):
                inverse = problem.context.normal(1 / theirs[pivots[0]].expr)
                yield cancel(ours[top] * Poly.of(monomial(top + raised(pivots[0], -1))) * inverse)
    if len(poly.terms) < _MANY_TERMS:
        for (pivot, scale), (powers, own) in product(known.ordered, poly.ordered):
            if pivot and _divides(pivot, powers) and own * scale > 0:
                yield Poly.of(monomial(powers + raised(pivot, -1)), own / scale)
    if poly.offset * known.offset > 0 and set(known.atoms) & set(poly.atoms):
        yield Poly.constant(poly.offset / known.offset)


def subtractions(problem: Problem, known: Poly, signs: int, plan: Proof | None = None) -> Iterator[tuple[Poly, Proof]]:
    """Plausible ways to write the goal's form as a multiple of a known one plus a rest, with that rest."""
    samples, seen = problem.samples, set()
    if problem.signs == NULL and signs != NULL:
        return
    for multiple in _multiples(problem, known):
        weight = multiple.expr
        if weight in seen or (signs != NULL and not samples.allow(Fact(weight, NONNEGATIVE))):
            continue
        seen.add(weight)
        is_strict = signs == POSITIVE and problem.seen(weight) == POSITIVE
        needed = NONNEGATIVE if is_strict else problem.signs
        if not samples.allow(Fact(problem.poly.expr - weight * known.expr, needed)):
            continue
        rest = problem.poly - multiple * known
        parts = [Fact(weight, POSITIVE if is_strict and problem.signs == POSITIVE else NONNEGATIVE)] * (signs != NULL)
        form = node("add", node("mul", weight, known.expr), rest.expr)
        yield rest, plans.rewrite(form, Fact(rest.expr, needed), ShownFact(Fact(known.expr, signs), plan), *parts)


def facts(problem: Problem) -> Iterator[ProofStep]:
    """Subtract a multiple of a fact that ties variables or functions together."""
    if problem.signs in (ANY, NONZERO):
        return
    context = problem.context
    for fact in context.facts:
        forms = oriented(context, fact)
        if fact.signs == NULL:
            forms = [(known, NULL) for known, _ in forms[:1]]
        elif (
            forms
            and (plain := context.normal(upright(fact).expr)).primitive[1].expr is not forms[0][0].primitive[1].expr
        ):
            forms = [forms[0], (plain, upright(fact).signs)]
        for known, signs in forms:
            if all(atom.op == "var" for atom in known.atoms) and len(known.atoms) < 2:
                continue
            is_special = any(atom.op not in ALGEBRAIC and atom.expr.free for atom in known.atoms)
            cost = costs.FACT_ON_FUNCTIONS if is_special else costs.ALGEBRAIC_FACT
            for rest, plan in subtractions(problem, known, signs):
                is_shorter = len(rest.terms) < len(problem.poly.terms) or len(rest.atoms) < len(problem.poly.atoms)
                yield ProofStep(cost if is_shorter else cost + costs.FOR_NO_SHORTER_REST, plan)


def _bounds(problem: Problem, atom: Atom, instance: LemmaUse) -> Iterator[ProofStep]:
    """The steps that use a lemma on the atom, with the points where its hypotheses fail set apart."""
    inner = Problem(problem.goal.assume(*instance.doubtful), (), problem.keep_going) if instance.doubtful else problem
    if not inner.samples.count:
        return
    for fact in instance.conclusions:
        known = inner.context.normal(fact.expr)
        if atom not in known.atoms:
            continue
        for rest, plan in subtractions(inner, known, fact.signs, plans.use(instance.lemma, instance.values)):
            # A recurrence that only trades one value of the function for another can go on for ever.
            is_idle = sum(a.op == atom.op for a in rest.atoms) >= sum(a.op == atom.op for a in problem.poly.atoms)
            for hypothesis in reversed(instance.doubtful):
                plan = plans.split(hypothesis, holds=plan)
            yield ProofStep(
                costs.PER_DOUBTFUL_HYPOTHESIS * len(instance.doubtful) + costs.FOR_IDLE_RECURRENCE * is_idle, plan
            )


def _by_lemmas(problem: Problem, atoms: list[Atom], cost: float, may_split: bool) -> Iterator[ProofStep]:
    """Bound each atom in turn. A lemma whose hypotheses fail somewhere needs a split."""
    for atom in atoms:
        offered = instances(problem, on_offer(problem, atom.op), spellings(atom))
        steps = [s for use in offered if may_split or not use.doubtful for s in _bounds(problem, atom, use)]
        for rank, step in enumerate(sorted(steps, key=lambda step: step.cost)):
            yield ProofStep(cost + costs.PER_BETTER_LEMMA * rank + step.cost, step.plan)
        # Bounding several atoms in another order leads to the same goals.
        if any(step.cost < costs.ORDINARY for step in steps):
            cost += costs.PER_EARLIER_ATOM


def _boundable(problem: Problem) -> list[Atom]:
    return [] if problem.signs == ANY else [atom for atom in reversed(problem.poly.atoms) if atom.expr.free]


def special_lemmas(problem: Problem) -> Iterator[ProofStep]:
    """Bound a special function or a wave by a lemma."""
    atoms = [atom for atom in _boundable(problem) if atom.op not in _TAME]
    return _by_lemmas(problem, atoms, costs.SPECIAL_LEMMA, may_split=True)


def elementary_lemmas(problem: Problem) -> Iterator[ProofStep]:
    """Bound an exponential or a logarithm by a lemma."""
    atoms = [atom for atom in _boundable(problem) if atom.op in _TAME]
    return _by_lemmas(problem, atoms, costs.ELEMENTARY_LEMMA, may_split=False)


def typed_lemmas(problem: Problem) -> Iterator[ProofStep]:
    """Assume what a lemma says of a function as typed, before the normal form or a case split dissolves it."""
    if problem.signs == ANY or (problem.goal.expr is problem.poly.expr and not problem.lemmas):
        return
    typed = [problem.goal.expr, *(fact.expr for fact in problem.context.facts)]
    for tree in dict.fromkeys(tree for whole in typed for tree in subtrees(whole)):
        if tree.op in ARITY and tree.free:
            offered = [*problem.lemmas, *(library.about(tree.op) if tree.op in _DISSOLVED else ())]
            for use in instances(problem, offered, [(tree.op, list(tree.args))]):
                if not use.doubtful and not all(map(problem.context.holds, use.conclusions)):
                    yield from _typed_uses(problem, tree, use)


def _typed_uses(problem: Problem, tree: Expr, use: LemmaUse) -> Iterator[ProofStep]:
    plan = plans.use(use.lemma, use.values)
    if tree.op == "kl" and problem.context.is_defined(tree):
        # What the lemma says may be all that matters of the function.
        y = problem.goal.fresh("w", tree)
        abstracted = plans.name(y, tree, then=plans.drop(Fact(y - tree, NULL)))
        yield ProofStep(costs.TYPED_LEMMA_ALONE, plans.use(use.lemma, use.values, then=abstracted))
    else:
        yield ProofStep(costs.ASSUMING_TYPED_LEMMA, plan)
    for fact in use.conclusions:
        for rest, step in subtractions(problem, problem.context.normal(fact.expr), fact.signs, plan):
            is_decisive = weigh(problem.context, rest) < _MUCH_EASIER * problem.weight
            yield ProofStep(costs.FREE if is_decisive else costs.TYPED_LEMMA, step)


def contraposition(problem: Problem) -> Iterator[ProofStep]:
    """Assume that the goal fails, and show that a fact does."""
    if problem.signs == ANY:
        return
    for fact in sorted(problem.context.facts, key=lambda fact: -fact.expr.size):
        if fact.signs in (ANY, NULL):
            continue
        denial = plans.have(Fact(fact.expr, ANY ^ fact.signs), shown=plans.drop(fact))
        if problem.goal.expr is ZERO:
            yield ProofStep(costs.DENYING_FACT, denial)
        elif weigh(problem.context, problem.context.normal(fact.expr)) > problem.weight:
            yield ProofStep(costs.CONTRAPOSITION, plans.split(problem.goal.fact, fails=denial))
