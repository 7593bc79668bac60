"""A goal as a combination of products of constraints and monomials, after Farkas and Handelman.

The candidates come by chaining backwards. A term of the wrong sign calls for a product that has the same term, and
the other terms of that product call for more. A linear programme then finds the weights.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import combinations_with_replacement, count
from operator import sub
from typing import NamedTuple

from flint import fmpq

from theorycheck.kernel.signs import within
from theorycheck.search.cones.simplex import nonnegative_weights
from theorycheck.search.cones.system import ConeTerm, Constraint, System
from theorycheck.search.cones.vectors import Powers, Vector, combined, degree, shifted
from theorycheck.syntax.claim import NONNEGATIVE, NULL, POSITIVE

# The row that adds up the weights of the positive terms. No monomial has this key.
_MARGIN: Powers = ()
_MAX_PRODUCTS = 150


class ProductLimits(NamedTuple):
    """The most constraints in a product, the most candidates, and the operations allowed to the simplex method."""

    factors: int
    candidates: int
    work: int


class _Product(NamedTuple):
    factors: tuple[Constraint, ...]
    vector: Vector
    weight: fmpq
    cost: int


def _products(system: System, most: int) -> Iterator[_Product]:
    for equation in system.equations:
        for sign in (fmpq(1), fmpq(-1)):
            yield _Product((equation,), combined([(equation.vector, sign)]), sign, 0)
    # With the denial as a factor, the identity is one for a multiple of the goal.
    has_multiples = system.goal and most > 1 and (system.inequalities or system.equations)
    pool = [*system.inequalities, *([system.denial] if has_multiples else [])]
    for size in range(1, most + 1):
        choices = list(combinations_with_replacement(pool, size))
        if len(choices) > _MAX_PRODUCTS:
            continue
        for factors in choices:
            denials = sum(c is system.denial for c in factors)
            if denials < 2:
                yield _Product(factors, system.product(factors), fmpq(1), size - 1 + denials)


class _Chaining:
    """Candidates in order of how far they lie from the goal's own terms."""

    def __init__(self, system: System, most: int) -> None:
        self.system, self.products = system, list(_products(system, most))
        self.top = degree(system.denial.vector) or max(
            (degree(p.vector) for p in self.products if not p.cost), default=0
        )
        self.queue: list[tuple[int, int, int, Powers]] = []
        self._order = count()
        self._needs: set[tuple[Powers, bool]] = set()
        self._offered: set[tuple[int, Powers]] = set()
        self._may_vanish = [i for i, signs in enumerate(system.signs) if signs != POSITIVE]
        for powers, scale in system.denial.vector.items():
            if system.denial.fact.signs != POSITIVE or not self._is_spare(powers, scale):
                self._need(powers, scale < 0, 0, system.one)
        if not system.goal:
            for index, product in enumerate(self.products):
                self._offer(index, system.one, product.cost)

    def _is_spare(self, powers: Powers, scale: fmpq) -> bool:
        """Whether the monomial by itself cancels this term."""
        return scale < 0 and within(self.system.signs_of(powers), NONNEGATIVE)

    def _offer(self, index: int, powers: Powers, cost: int) -> None:
        if (index, powers) not in self._offered:
            self._offered.add((index, powers))
            heappush(self.queue, (cost, next(self._order), index, powers))

    def _need(self, powers: Powers, is_positive: bool, cost: int, multiplier: Powers) -> None:
        if (powers, is_positive) in self._needs:
            return
        self._needs.add((powers, is_positive))
        for index, product in enumerate(self.products):
            for own, scale in product.vector.items():
                if (scale > 0) != is_positive or any(own[i] > powers[i] for i in self._may_vanish):
                    continue
                rest = tuple(map(sub, powers, own))
                if product.factors[0].fact.signs == NULL or within(self.system.signs_of(rest), NONNEGATIVE):
                    is_new = rest not in (multiplier, self.system.one)
                    excess = max(sum(rest) + degree(product.vector) - self.top, 0) - sum(p for p in rest if p < 0)
                    self._offer(index, rest, cost + product.cost + is_new * (1 + excess))

    def take(self) -> tuple[ConeTerm, Vector]:
        """The nearest candidate, multiplied out."""
        cost, _, index, multiplier = heappop(self.queue)
        product = self.products[index]
        vector = shifted(product.vector, multiplier)
        for powers, scale in vector.items():
            if not self._is_spare(powers, scale):
                self._need(powers, scale < 0, cost, multiplier)
        return ConeTerm(product.weight, product.factors, multiplier), vector


def find_products(system: System, effort: ProductLimits) -> list[ConeTerm] | None:
    """Nonnegative terms without squares that add up to zero, one of them positive."""
    chaining = _Chaining(system, effort.factors)
    candidates: list[tuple[ConeTerm, Vector]] = []
    while chaining.queue and len(candidates) < effort.candidates:
        level, least = chaining.queue[0][0], 2 * len(candidates)
        while chaining.queue and len(candidates) < effort.candidates:
            if chaining.queue[0][0] > level and len(candidates) >= least:
                break
            level = chaining.queue[0][0]
            candidates.append(chaining.take())
        if (terms := _weighted(system, candidates, effort.work)) is not None:
            return terms
    return None


def _weighted(system: System, candidates: list[tuple[ConeTerm, Vector]], work: int) -> list[ConeTerm] | None:
    one, denial = fmpq(1), ConeTerm(fmpq(1), (system.denial,), system.one)
    target = dict(system.goal or {})
    monomials = dict.fromkeys([system.one, *target, *(powers for _, vector in candidates for powers in vector)])
    spare = [(ConeTerm(one, (), p), {p: one}) for p in monomials if within(system.signs_of(p), NONNEGATIVE)]
    terms, columns = map(list, zip(*spare, *candidates, (denial, system.denial.vector), strict=True))
    if system.denial.fact.signs != POSITIVE:
        for index, term in enumerate(terms):
            if system.signs_of(term.powers) == POSITIVE and all(c.fact.signs == POSITIVE for c in term.factors):
                columns[index] = columns[index] | {_MARGIN: one}
        target[_MARGIN] = one
        columns.append({_MARGIN: -one})
    weights = nonnegative_weights(columns, target, work)
    if weights is None:
        return None
    if system.goal:
        add_to = len(terms) - 1
        weights[add_to] = weights.get(add_to, 0) + one
    return [term._replace(weight=term.weight * weights[j]) for j, term in enumerate(terms) if j in weights]
