"""Rational functions of the parameters and of some open weights, with their values at sample points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import lcm
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from theorycheck.kernel.algebra import Atom, Poly, TooLarge, monomial, monomial_expr
from theorycheck.search.cones.interior import Array
from theorycheck.search.samples import Samples
from theorycheck.syntax.expr import Expr, number, product

_NOISE = 1e-11
_MAX_TERMS, _MAX_FACTORED = 2000, 150


class Ratio(NamedTuple):
    """A quotient of polynomials in lowest terms."""

    above: fmpq_mpoly
    below: fmpq_mpoly

    @staticmethod
    def of(above: fmpq_mpoly, below: fmpq_mpoly) -> Ratio:
        """The quotient."""
        if len(above) + len(below) > _MAX_TERMS:
            raise TooLarge
        common = above.gcd(below) * below.leading_coefficient()
        return Ratio(above / common, below / common)

    def plus(self, other: Ratio) -> Ratio:
        """The sum."""
        return Ratio.of(self.above * other.below + other.above * self.below, self.below * other.below)

    def less(self, first: Ratio, second: Ratio) -> Ratio:
        """This one less the product of two others."""
        return self.plus(Ratio(-first.above * second.above, first.below * second.below))

    def times(self, other: Ratio) -> Ratio:
        """The product."""
        return Ratio.of(self.above * other.above, self.below * other.below)

    def over(self, other: Ratio) -> Ratio:
        """The quotient."""
        return Ratio.of(self.above * other.below, self.below * other.above)

    @property
    def size(self) -> int:
        """The number of terms."""
        return len(self.above) + len(self.below)


class Field:
    """The first `count` variables are open weights. Each other one is an atom of the formulas, or a root of one."""

    def __init__(self, count: int, polys: Iterable[Poly], samples: Samples) -> None:
        self.count, self._roots = count, dict[Atom, int]()
        for poly in polys:
            self._note(poly)
        self.ring = fmpq_mpoly_ctx.get(("x", count + len(self._roots) + 1), "lex")
        self._variables = dict(zip(self._roots, self.ring.gens()[count:], strict=False))
        trees = [monomial_expr(monomial([(atom, Fraction(1, root))])) for atom, root in self._roots.items()]
        self.points = np.ones((samples.count, self.ring.nvars()))
        for column, tree in enumerate(trees, count):
            self.points[:, column] = [float(value) for value in samples[tree]]

    def _note(self, poly: Poly) -> None:
        for atom, power in (item for powers in poly.terms for item in powers):
            if atom.op == "base" and power.denominator == 1:
                self._note(atom.poly)
            else:
                self._roots[atom] = lcm(self._roots.get(atom, 1), power.denominator)

    def constant(self, value: fmpq | int) -> Ratio:
        """A number."""
        return Ratio(self.ring.constant(value), self.ring.constant(1))

    def weight(self, position: int) -> Ratio:
        """An open weight."""
        return Ratio(self.ring.gen(position), self.ring.constant(1))

    def read(self, poly: Poly) -> Ratio:
        """A formula in the parameters."""
        found = self.constant(0)
        for powers, scale in poly.terms.items():
            term = self.constant(scale)
            for atom, power in powers:
                if atom.op == "base" and power.denominator == 1:
                    above, below = self.read(atom.poly)
                else:
                    above, below, power = self._variables[atom], self.ring.constant(1), power * self._roots[atom]
                factor = Ratio(above ** abs(int(power)), below ** abs(int(power)))
                term = term.times(factor) if power > 0 else term.over(factor)
            found = found.plus(term)
        return found

    def factors(self, polynomial: fmpq_mpoly) -> tuple[Expr, list[tuple[Expr, int]]]:
        """A number, and the irreducible factors with their powers, as formulas in the parameters."""
        scale, parts = polynomial.factor()
        return number(fmpq(scale)), [(self._poly(part).expr, int(power)) for part, power in parts]

    def _poly(self, polynomial: fmpq_mpoly) -> Poly:
        def term(degrees: tuple[int, ...], scale: fmpq) -> Poly:
            pairs = zip(self._roots.items(), degrees[self.count :], strict=False)
            return Poly.of(monomial((atom, Fraction(int(degree), root)) for (atom, root), degree in pairs), scale)

        return Poly.sum(term(degrees, scale) for degrees, scale in polynomial.terms())

    def tree(self, ratio: Ratio) -> Expr:
        """The formula in the parameters, in factors."""
        above, below = (product((scale, *(p**k for p, k in parts))) for scale, parts in map(self.factors, ratio))
        return above / below

    def open_in(self, ratio: Ratio) -> list[int]:
        """The weights that the quotient depends on."""
        degrees = zip(ratio.above.degrees()[: self.count], ratio.below.degrees(), strict=False)
        return [position for position, pair in enumerate(degrees) if max(pair) > 0]

    def values(self, ratio: Ratio) -> Array:
        """The value at each point. It is exactly 0 where the terms cancel, and not finite at a pole."""
        with np.errstate(all="ignore"):
            return self._values(ratio.above) / self._values(ratio.below)

    def _values(self, polynomial: fmpq_mpoly) -> Array:
        degrees = np.array(polynomial.monoms(), dtype=float).reshape(-1, self.ring.nvars())
        terms = np.prod(self.points[:, None, :] ** degrees, axis=2) * [float(c) for c in polynomial.coeffs()]
        sums = terms.sum(axis=1)
        return np.where(np.abs(sums) <= _NOISE * np.abs(terms).sum(axis=1), 0.0, sums)

    def put(self, ratio: Ratio, position: int, value: Ratio) -> Ratio:
        """The quotient with a value for an open weight."""
        if position not in self.open_in(ratio):
            return ratio
        sides = []
        for polynomial in ratio:
            found = self.constant(0)
            for part in reversed(_by_powers(polynomial, position)):
                found = found.times(value).plus(Ratio(part, self.ring.constant(1)))
            sides.append(found)
        if not sides[1].above:
            raise ZeroDivisionError
        return sides[0].over(sides[1])

    def turns(self, ratio: Ratio) -> Iterator[tuple[int, Ratio, bool]]:
        """Weights with values at which the quotient is 0, or else at which a quadratic factor turns."""
        for factor, _ in ratio.above.factor()[1] if len(ratio.above) <= _MAX_FACTORED else ():
            for position, degree in enumerate(factor.degrees()[: self.count]):
                if 0 < degree <= 2:
                    *_, lower, upper = _by_powers(factor, position)
                    yield position, Ratio.of(-lower, upper * int(degree)), degree == 1


def _by_powers(polynomial: fmpq_mpoly, position: int) -> list[fmpq_mpoly]:
    """The coefficient of each power of one variable."""
    found = []
    while polynomial:
        polynomial, rest = divmod(polynomial, polynomial.context().gen(position))
        found.append(rest)
    return found
