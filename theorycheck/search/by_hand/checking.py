"""The questions that the search for a proof by hand puts to the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest

from theorycheck.kernel.context import Context
from theorycheck.kernel.goals import Goal, Lemma, Proof, Rejected
from theorycheck.kernel.replay import claim_goals, subgoals
from theorycheck.search import plans
from theorycheck.search.by_hand.plainness import Glance, Sign, is_one_sided
from theorycheck.search.by_hand.wants import Mirror, Step, Want
from theorycheck.search.engine import Paused, Search
from theorycheck.search.samples import samples_of
from theorycheck.syntax.claim import ANY, NONZERO, NULL, Claim, Fact
from theorycheck.syntax.expr import ZERO, Expr, var

# The general search gets these budgets, and so many steps, for what a reader takes in at a glance.
_BUDGETS, _STEPS = (0, 1, 2, 3, 4), 80


def seems(context: Context, tree: Expr, signs: int) -> bool:
    """Whether no sample point is clearly on the wrong side of 0."""
    return not samples_of(context).signs(tree) & NONZERO & ~signs


class Checker:
    """Has the kernel apply plans, and closes the goals that they leave."""

    def __init__(self, keep_going: Callable[[], bool]) -> None:
        self._search = Search((), keep_going)
        self._glances: dict[tuple[Context, bool], Glance] = {}
        self._hopeless: set[Goal] = set()

    def glance(self, context: Context, tree: Expr, wanted: int) -> Sign:
        """The tree's plain signs there. It asks whether it may be 0 only if the wanted signs rule that out."""
        key = context, not wanted & NULL
        if key not in self._glances:
            self._glances[key] = Glance(context, partial(self.signs, context), key[1])
        sign = self._glances[key](tree)
        is_confirmed = sign.signs == ANY or context.follows(tree, dict(sign.facts), sign.signs)
        return sign if is_confirmed else Sign(ANY)

    def signs(self, context: Context, tree: Expr) -> int:
        """The signs of a short formula, as far as the kernel confirms those at the sample points."""
        evident, seen = context.signs(tree), samples_of(context).signs(tree)
        if is_one_sided(seen) and tree.free:
            for signs in dict.fromkeys((seen, seen | NULL)):
                if evident & ~signs and signs and self.holds(Goal(context, ZERO, ANY).ask(tree, signs)):
                    return signs
                if not evident & ~signs:
                    break
        return evident

    def holds(self, goal: Goal) -> bool:
        """Whether the goal is proved with little effort."""
        try:
            self._closed(goal, ())
        except Rejected:
            return False
        return True

    def lemmas(self, want: Want, step: Step, known: Sequence[Lemma]) -> tuple[Lemma, ...]:
        """The want on each piece, by the step and what is known. Raises `Rejected` if it does not follow."""
        images = [{}, {want.x.name: step.idea.image}] if want.x and isinstance(step.idea, Mirror) else [{}]
        uses = [
            plans.use(lemma, {name: image.get(name) or var(name) for name in lemma.claim.variables})
            for image in images
            for lemma in known
        ]
        pairs = zip(want.pieces, step.plans, strict=True)
        return tuple(self.lemma(want.claim(piece), plan, uses) for piece, plan in pairs)

    def lemma(self, claim: Claim, plan: Proof | None, uses: Sequence[Proof]) -> Lemma:
        """One comparison, by a plan and these uses of lemmas. Raises `Rejected` if it does not follow."""
        values, goal = claim_goals(claim, "claim")
        return Lemma("", claim, Proof("claim", (), (self._closed(values, ()), self._grown(goal, plan, uses))))

    def _grown(self, goal: Goal, plan: Proof | None, uses: Sequence[Proof]) -> Proof | None:
        if plan is None or goal.context.is_empty:
            return self._closed(goal, uses)
        pairs = zip_longest(subgoals(goal, plan), plan.children)
        return plan._replace(children=tuple(self._grown(part, child, uses) for part, child in pairs))

    def _closed(self, goal: Goal, uses: Sequence[Proof]) -> Proof | None:
        if goal.is_evident:
            return None
        applicable = list(self._applicable(goal, uses)) if goal.signs != ANY else []
        for use, rest, others in applicable:
            fact = use.arguments[0].claim.statement.facts()[0].substitute(_values(use))
            with suppress(Rejected):
                then = None if rest.is_evident else self._grown(rest, plans.rewrite(fact.expr, fact), ())
                return use._replace(children=(then, *others))
        for use, rest, others in applicable:
            with suppress(Rejected):
                return use._replace(children=(self._searched(rest), *others))
        return self._searched(goal)

    def _applicable(self, goal: Goal, uses: Sequence[Proof]) -> Iterator[tuple[Proof, Goal, list[Proof | None]]]:
        """Each use whose hypotheses are met, with the goal that it leaves and the proofs that they are."""
        for use in uses:
            with suppress(Rejected):
                rest, *others = subgoals(goal, use)
                yield use, rest, [self._closed(other, ()) for other in others]

    def _searched(self, goal: Goal) -> Proof:
        node = self._search.node(goal)
        if goal not in self._hopeless and node.is_plausible:
            self._search.pause = self._search.steps + _STEPS
            with suppress(Paused):
                any(self._search.solve(node, budget) for budget in _BUDGETS)
        if node.proof is None:
            self._hopeless.add(goal)
            raise Rejected(f"not shown: {Fact(goal.expr, goal.signs)}")
        return node.proof


def _values(use: Proof) -> dict[str, Expr]:
    return dict(zip(use.arguments[0].claim.variables, use.arguments[1], strict=True))
