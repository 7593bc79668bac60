"""A sum or an integral in a goal as the strategies see it, and the steps that they share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from theorycheck.kernel.accumulation import ACCUMULATIONS
from theorycheck.kernel.algebra import NOTHING, Poly
from theorycheck.kernel.binders import body_at, inside, span
from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import RULES, Goal, Proof, Rejected
from theorycheck.kernel.limits import Undecided
from theorycheck.kernel.rule_options import EndOption
from theorycheck.search import plans
from theorycheck.search.atom_kinds import CORNERS
from theorycheck.search.plans import Weighted
from theorycheck.search.primitives.integrals import antiderivative
from theorycheck.search.primitives.sums import antidifference
from theorycheck.search.problem import Problem, ProofStep
from theorycheck.search.roots import direction
from theorycheck.search.samples import samples_of
from theorycheck.syntax.claim import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, Fact
from theorycheck.syntax.expr import Expr, fresh, infinity, node, number
from theorycheck.syntax.traversal import outer_subtrees, replace_outer, substitute, subtrees


def primitive_of(op: str, scope: Context, body: Expr, t: Expr) -> Expr | None:
    """An antidifference for a sum, an antiderivative for an integral."""
    return antidifference(scope, body, t) if op == "Sum" else antiderivative(scope, body, t)


def resolved(scope: Context, body: Expr) -> Expr:
    """The body with each kink and inner binder replaced by what it seems to be throughout the scope."""
    done: dict[Expr, Expr] = {}
    for part in outer_subtrees(body):
        new = part
        if part.op in CORNERS:
            first, second = (part.args[0], -part.args[0]) if part.op == "abs" else part.args
            if side := direction(samples_of(scope).signs(first - second) or ANY):
                new = first if (side > 0) == (part.op != "min") else second
        elif part.op in ACCUMULATIONS and not any(map(infinity, part.args[2:])):
            u = fresh("u", scope.names | body.free)
            if (primitive := primitive_of(part.op, inside(scope, part, u), body_at(part, u), u)) is not None:
                start, stop = (substitute(primitive, {u.name: end}) for end in span(part))
                new = stop - start
        if new is not part:
            done[part] = new
    for part, new in reversed(done.items()):
        body = replace_outer(body, part, new)
    return body


class RangeView:
    """One sum or integral of a problem, with a new variable `t` for its range."""

    def __init__(self, problem: Problem, tree: Expr) -> None:
        self.problem, self.tree, self.op = problem, tree, tree.op
        self.t = problem.goal.fresh(tree.args[1].name, tree)
        self.start, self.stop = span(tree)
        self.is_finite = not infinity(self.start) and not infinity(self.stop)

    @cached_property
    def scope(self) -> Context:
        """The context with t in the range."""
        return inside(self.problem.context, self.tree, self.t)

    @cached_property
    def body(self) -> Expr:
        """The term or the integrand at t."""
        return resolved(self.scope, body_at(self.tree, self.t))

    @cached_property
    def line(self) -> tuple[Poly, Poly] | None:
        """The goal's form as a multiple of the tree plus a rest, if it is one."""
        parts = self.problem.poly.collect(lambda atom: self.tree in outer_subtrees(atom.expr))
        rest = parts.pop((), NOTHING)
        is_linear = [[(atom.expr, power) for atom, power in powers] for powers in parts] == [[(self.tree, 1)]]
        return (next(iter(parts.values())), rest) if is_linear else None

    def alike(self, body: Expr) -> Expr:
        """The sum or the integral of another body over the same range."""
        return node(self.op, body, self.t, *self.tree.args[2:])

    def lacks_value(self, tree: Expr, end: Expr) -> bool:
        """Whether a formula in t seems to have no value at a finite end."""
        at_end = substitute(tree, {self.t.name: end})
        if self.problem.context.is_defined(at_end):
            return False
        column = self.problem.samples[at_end]
        return 8 * sum(not value.is_finite() for value in column) > len(column)

    def converges(self, tree: Expr) -> bool:
        """Whether another sum or integral seems to have a value anywhere."""
        samples = self.problem.samples
        if any(value.is_finite() for value in samples[tree]):
            return True
        # A series can converge too slowly for a guess.
        near, far = (samples[far * body_at(tree, far)] for far in map(number, (10**3, 10**30)))
        is_series = tree.op == "Sum" and infinity(tree.args[3]) > 0
        return is_series and any(20 * abs(y) < abs(x) for x, y in zip(near, far, strict=True))

    def singular_ends(self, tree: Expr) -> EndOption:
        """The options that name the finite ends of an integral at which a formula in t seems to have no value."""
        options = EndOption.NONE
        for option, end in ((EndOption.LOWER, self.start), (EndOption.UPPER, self.stop)):
            if self.op == "Integral" and not infinity(end) and self.lacks_value(tree, end):
                options |= option
        return options

    def termwise(
        self,
        cost: float,
        primitive: Expr,
        signs: int = NULL,
        others: Sequence[Weighted] = (),
        then: Proof | None = None,
    ) -> Iterator[ProofStep]:
        """Compare the body with the primitive's increment plus weighted others, after any split that this needs."""
        context, options = self.problem.context, self.singular_ends(primitive)
        weights = [other.weight for other in others]
        divisors = (part.args[1] for tree in (primitive, *weights) for part in outer_subtrees(tree) if part.op == "div")
        for divisor in (tree for tree in divisors if self.t.name not in tree.free):
            if context.is_defined(divisor) and not context.holds(Fact(divisor, NONZERO)):
                yield ProofStep(cost, settle(self.problem, divisor))
                return
        if (
            self.is_finite
            and (options or not signs & NULL)
            and not context.holds(Fact(self.stop - self.start, POSITIVE))
        ):
            yield ProofStep(cost, plans.split(Fact(self.stop - self.start, POSITIVE)))
            return
        plan = plans.termwise(
            self.tree, self.t, signs=signs, primitive=primitive, others=others, options=options, then=then
        )
        yield from guarded(self.problem, ProofStep(cost, plan))

    def ordered(self, cost: float, plan: Proof, *gaps: Expr) -> Iterator[ProofStep]:
        """The plan, where the gaps are not negative, if that seems to be anywhere."""
        facts = [fact for gap in gaps if not self.problem.context.holds(fact := Fact(gap, NONNEGATIVE))]
        if not facts or self.problem.share(facts):
            for fact in facts:
                plan = (
                    plan
                    if self.problem.samples.allow(fact) and self.op == "Integral"
                    else plans.split(fact, holds=plan)
                )
            yield ProofStep(cost, plan)


def settle(problem: Problem, tree: Expr) -> Proof:
    """A step towards a context in which the formula evidently has one sign."""
    guess, signs = problem.guess(tree, strictly=True), problem.context.signs(tree)
    if guess is None:
        return plans.split(Fact(tree, POSITIVE))
    if guess.signs & NULL or signs & ~NULL == guess.signs:
        return plans.split(Fact(tree, guess.signs & ~NULL if signs & guess.signs & ~NULL else NONZERO))
    return plans.have(guess)


def guarded(problem: Problem, step: ProofStep) -> Iterator[ProofStep]:
    """The step if its rule applies, or one that settles a sign on which a limit in it depends."""
    goal: Goal = problem.goal
    try:
        RULES[step.plan.rule](goal, *step.plan.arguments)
    except Undecided as doubt:
        if doubt.formula.free <= goal.names and problem.context.is_defined(doubt.formula):
            yield ProofStep(step.cost, settle(problem, doubt.formula))
    except Rejected:
        return
    else:
        yield step


def range_views(problem: Problem) -> list[RangeView]:
    """The sums and integrals of the goal's normal form."""
    if problem.signs == ANY or not any(part.op in ACCUMULATIONS for part in subtrees(problem.goal.expr)):
        return []
    atoms = dict.fromkeys(problem.poly.all_atoms())
    return [RangeView(problem, atom.expr) for atom in atoms if atom.op == "opaque" and atom.expr.op in ACCUMULATIONS]
