"""Iterative deepening over goals and the steps that strategies propose for them.

The budget counts the costs of steps, so the same claim always gets the same proof; the clock only ends the search.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from math import inf, log2

from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.goals import Goal, Lemma, Proof, Rejected
from theorycheck.kernel.limits import Undecided
from theorycheck.kernel.replay import subgoals
from theorycheck.search import costs
from theorycheck.search.primitives.range_views import settle
from theorycheck.search.problem import Problem, ProofStep, Strategy
from theorycheck.search.strategies import DIRECT, SIMPLIFIERS, STRATEGIES
from theorycheck.syntax.claim import ANY

MAX_DEPTH = 70
_LONG_FORMULA = 150
# A goal is clearly lighter than another below this share of its weight.
_LIGHTER = 0.8


class OutOfTime(Exception):
    """The clock ended the search."""


class Paused(Exception):
    """The search has taken the steps that it was given. Solving the same goal again goes on from there."""


class Node:
    """A goal and all that has been tried on it."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.proof: Proof | None = None
        self.choice: Option | None = None  # The option that gave the proof.
        self.options: list[Option] = []
        self.waiting: list[tuple[float, float, Strategy]] | None = None
        self.direct = list(DIRECT)
        self.tried = -inf
        self.is_active = False

    @cached_property
    def is_plausible(self) -> bool:
        """Whether no sample point speaks against the goal."""
        return self.problem.signs == ANY or self.problem.samples.allow(self.problem.goal.fact)


Tree = tuple[Proof, list["Tree | Node | None"]]


@dataclass(eq=False)
class Option:
    """A step, and once it is unfolded, the goals that it leaves open."""

    cost: float
    plan: Proof
    fallback: Proof | None = None
    strategy: Strategy | None = None  # The one that proposed it. A hint has none.
    tree: Tree | None = None
    open: list[Node] = field(default_factory=list)

    def price(self, child: Node) -> float:
        """What the step takes from the budget of one of its goals. Once the first is proved, the others pay less."""
        first = self.open[0]
        if child is first:
            return self.cost
        reduced = self.cost - costs.SIBLING_REBATE
        if child.problem.weight < _LIGHTER * first.problem.weight:
            return reduced
        was_hard = first.tried >= 0
        return min(self.cost, max(reduced, costs.LEAST_FOR_SIBLING)) if was_hard else self.cost


class Search:
    """The state of the search for one claim."""

    def __init__(self, lemmas: Sequence[Lemma], keep_going: Callable[[], bool]) -> None:
        self.lemmas, self.keep_going = lemmas, keep_going
        self.nodes: dict[Goal, Node] = {}
        self.steps, self.pause = 0, inf

    def node(self, goal: Goal) -> Node:
        """The one node for this goal."""
        if goal not in self.nodes:
            self.nodes[goal] = Node(Problem(goal, self.lemmas, self.keep_going))
        return self.nodes[goal]

    def solve(self, node: Node, budget: float, depth: int = 0) -> bool:
        """Whether the goal has a proof whose steps, along each branch, cost no more than the budget."""
        if node.proof is not None:
            return True
        if node.is_active or budget <= node.tried or depth > MAX_DEPTH:
            return False
        node.is_active = True
        try:
            for option in chain(() if depth else self._direct(node, budget), self._options(node, budget)):
                if all(self.solve(child, budget - option.price(child), depth + 1) for child in option.open):
                    assert option.tree is not None
                    node.proof, node.choice = _assembled(option.tree), option
                    return True
        finally:
            node.is_active = False
        node.tried = budget
        return False

    def _direct(self, node: Node, budget: float) -> Iterator[Option]:
        """The options that take a claim's own goal as it stands, each offered once, ahead of all others."""
        while node.direct and node.direct[0][0] <= budget:
            strategy = node.direct.pop(0)[1]
            for option in (Option(*step, strategy) for step in _proposals(strategy, node.problem)):
                node.options.append(option)
                if self._unfold(node, option):
                    yield option

    def _options(self, node: Node, budget: float) -> Iterator[Option]:
        """The affordable options, cheapest first. A strategy runs only when its turn comes."""
        if node.waiting is None:
            node.waiting = self._start(node)
        seen: set[int] = set()
        while True:
            if not self.keep_going():
                raise OutOfTime
            if self.steps >= self.pause:
                raise Paused
            best = min((o for o in node.options if id(o) not in seen), key=lambda option: option.cost, default=None)
            cost = inf if best is None else best.cost
            if node.waiting and node.waiting[0][0] <= budget and node.waiting[0][0] < cost:
                _, extra, strategy = node.waiting.pop(0)
                self.steps += 1
                steps = _proposals(strategy, node.problem)
                node.options += [Option(step.cost + extra, step.plan, step.fallback, strategy) for step in steps]
            elif best is None or cost > budget + (costs.REBATE if best.tree is None else 0):
                return
            elif best.tree is None:
                self._unfold(node, best)
            else:
                seen.add(id(best))
                yield best

    def _start(self, node: Node) -> list[tuple[float, float, Strategy]]:
        detour = 0.0
        for simplifier, reluctance in SIMPLIFIERS:
            for step in _proposals(simplifier, node.problem):
                option = Option(*step, simplifier)
                if detour and not step.cost:
                    break
                node.options.append(option)
                if not step.cost and self._unfold(node, option):
                    detour = reluctance
            if detour:
                break
        # Every step on a long formula is slow, so short ones are followed further first.
        if node.problem.signs != ANY:
            detour += costs.PER_DOUBLING_OF_LENGTH * max(0.0, log2(node.problem.poly.expr.size / _LONG_FORMULA))
        return [(turn + detour, detour, strategy) for turn, strategy in sorted(STRATEGIES, key=lambda entry: entry[0])]

    def _unfold(self, node: Node, option: Option) -> bool:
        """Have the kernel apply the plan. The option goes if a rule refuses or an open goal looks false."""

        def grow(goal: Goal, plan: Proof | None) -> Tree | Node | None:
            if goal.is_evident:
                return None
            if plan is not None:
                return plan, [grow(*pair) for pair in zip_longest(subgoals(goal, plan), plan.children)]
            child = self.node(goal)
            if child is node or not child.is_plausible:
                raise Rejected
            option.open.append(child)
            return child

        self.steps += 1
        try:
            tree = grow(node.problem.goal, option.plan)
        except (Rejected, TooLarge, RecursionError) as reason:
            node.options.remove(option)
            node.options += _substitutes(node.problem, option, reason.__cause__)
            return False
        assert isinstance(tree, tuple)
        option.tree = tree
        option.open = sorted(dict.fromkeys(option.open), key=lambda child: -child.problem.weight)
        if not option.open:
            option.cost = costs.FREE
        elif option.cost > 0:
            growth = costs.PER_DOUBLING_OF_WEIGHT * log2(option.open[0].problem.weight / node.problem.weight)
            option.cost += min(max(growth, -min(costs.REBATE, option.cost / 2)), costs.MOST_FOR_WEIGHT)
        return True


def _substitutes(problem: Problem, refused: Option, cause: BaseException | None) -> list[Option]:
    """What to try in place of a refused option: to settle the sign on which its limit depends, or its fallback."""
    if isinstance(cause, Undecided) and cause.formula.free <= problem.goal.names:
        cost, plan = costs.FOR_UNSETTLED_LIMIT, settle(problem, cause.formula)
    elif refused.fallback:
        cost, plan = costs.FOR_FALLBACK, refused.fallback
    else:
        return []
    return [Option(refused.cost + cost, plan, strategy=refused.strategy)]


def _proposals(strategy: Strategy, problem: Problem) -> Iterator[ProofStep]:
    try:
        yield from strategy(problem)
    except (TooLarge, ArithmeticError, RecursionError):
        return


def _assembled(tree: Tree) -> Proof:
    plan, parts = tree
    children = [part.proof if isinstance(part, Node) else None if part is None else _assembled(part) for part in parts]
    while children and children[-1] is None:
        children.pop()
    return Proof(plan.rule, plan.arguments, tuple(children))


def stuck(node: Node) -> Goal:
    """The open goal at the end of the cheapest line of attack."""
    visited = {node}
    while options := [o for o in node.options if o.tree and o.cost <= costs.ORDINARY and visited.isdisjoint(o.open)]:
        unproved = [child for child in min(options, key=lambda option: option.cost).open if child.proof is None]
        if not unproved or unproved[0].problem.weight > node.problem.weight:
            break
        node = unproved[0]
        visited.add(node)
    return node.problem.goal
