"""Iterative deepening for the argument that costs a reader least. A cost counts the parts of the formulas shown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from theorycheck.kernel.algebra import TooLarge
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.precision import at_kernel_precision
from theorycheck.kernel.replay import check
from theorycheck.search.by_hand import calculus, dips, ranges, rewriting
from theorycheck.search.by_hand.checking import Checker, seems
from theorycheck.search.by_hand.wants import Argument, Piece, Step, Want
from theorycheck.search.engine import OutOfTime
from theorycheck.syntax.claim import NEGATIVE, NONZERO, NULL, SIGNS, Claim, mirror
from theorycheck.syntax.expr import infinity
from theorycheck.syntax.traversal import has_binder

Strategy = Callable[[Want, Checker], Iterator[Step]]

_BUDGETS = (45, 70, 100, 140, 190, 250, 330)
# What an argument costs at least, beside the formulas.
_LEAST = 2
# Each strategy runs once the budget reaches a number plus a multiple of the size of the formula.
_STRATEGIES: tuple[tuple[float, float, Strategy], ...] = (
    (0, 0, rewriting.plain),
    (0, 0, rewriting.unfoldings),
    (0, 0, ranges.choices),
    (14, 1, calculus.slopes),
    (20, 0.5, rewriting.factors),
    (12, 0.5, rewriting.comparisons),
    (22, 1.5, calculus.concave),
    (25, 1, ranges.mirrors),
    (25, 1, rewriting.neglected),
    (45, 2, calculus.humps),
    (45, 1.5, ranges.cases),
    (55, 2, dips.dips),
)
_REFUSALS = (Rejected, TooLarge, ArithmeticError, RecursionError)


@dataclass
class _Node:
    waiting: list[tuple[float, float, Strategy]]
    steps: list[Step] = field(default_factory=list)
    best: Argument | None = None
    tried: float = 0

    def bound(self, budget: float) -> float:
        """What an argument may cost, to be of any use."""
        return budget if self.best is None else self.best.cost - 1


class Finder:
    """Looks for arguments until it has looked at so many wants in all, or the clock ends it."""

    def __init__(self, keep_going: Callable[[], bool], wants: int) -> None:
        self._keep_going, self._allowed = keep_going, wants
        self._last = 0
        self._checker = Checker(keep_going)
        self._nodes: dict[Want, _Node] = {}

    @at_kernel_precision
    def argument(self, claim: Claim, wants: int) -> Argument | None:
        """An argument for one inequality, in which all variables are real. It may take so many of the wants."""
        (left, right), signs = claim.statement.sides, SIGNS[claim.statement.symbols[0]]
        claim = replace(claim, given=tuple(link for link in claim.given if not any(map(infinity, link.sides))))
        if signs in (NULL, NONZERO) or any(infinity(tree) or has_binder(tree) for tree in claim.trees):
            return None
        if signs & NEGATIVE:
            left, right, signs = right, left, mirror(signs)
        want = Want(left, right, (Piece(signs),), ranges.real_hypotheses(claim))
        self._last = min(self._allowed, len(self._nodes) + wants)
        with suppress(OutOfTime):
            any(self._solve(want, budget) for budget in _BUDGETS)
        found = self._nodes[want].best if want in self._nodes else None
        if found is not None:
            check(found.lemmas[0])
        return found

    def _solve(self, want: Want, budget: float) -> Argument | None:
        if budget < _least(want):
            return None
        node = self._nodes.get(want) or self._start(want)
        if budget > node.tried and node.best is None:
            node.tried = budget
            for step in chain(list(node.steps), self._new_steps(want, node, budget)):
                self._try(want, node, step, node.bound(budget))
        return node.best if node.best and node.best.cost <= budget else None

    def _start(self, want: Want) -> _Node:
        if len(self._nodes) >= self._last:
            raise OutOfTime
        is_plausible = all(seems(want.context(piece), want.expr, piece.signs) for piece in want.pieces)
        self._nodes[want] = _Node(list(_STRATEGIES) if is_plausible else [])
        return self._nodes[want]

    def _new_steps(self, want: Want, node: _Node, budget: float) -> Iterator[Step]:
        for entry in list(node.waiting):
            least, share, strategy = entry
            if least + share * want.expr.size <= node.bound(budget):
                node.waiting.remove(entry)
                for step in self._proposals(strategy, want):
                    node.steps.append(step)
                    yield step

    def _proposals(self, strategy: Strategy, want: Want) -> Iterator[Step]:
        if not self._keep_going():
            raise OutOfTime
        with suppress(*_REFUSALS):
            yield from strategy(want, self._checker)

    def _try(self, want: Want, node: _Node, step: Step, budget: float) -> None:
        """Make the step the node's best, if its wants are met within the budget and the kernel accepts it."""
        parts, cost = [], step.cost + sum(map(_least, step.wants))
        if cost > budget:
            return
        for other in step.wants:
            if (part := self._solve(other, budget - cost + _least(other))) is None:
                return
            parts.append(part)
            cost += part.cost - _least(other)
        try:
            lemmas = self._checker.lemmas(want, step, [lemma for part in parts for lemma in part.lemmas])
        except _REFUSALS:
            node.steps.remove(step)
        else:
            node.best = Argument(want, step.idea, tuple(parts), cost, lemmas)


def _least(want: Want) -> float:
    return _LEAST + 0.75 * want.expr.size
