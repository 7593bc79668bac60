"""A goal and its facts as polynomials. Each atom, or the finest root of it that occurs, is one unknown."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq

from theorycheck.kernel.algebra import UNIT, Atom, Exponent, Monomial, Poly, apply, monomial, monomial_expr
from theorycheck.kernel.context import Context
from theorycheck.kernel.projection import bounds, oriented
from theorycheck.kernel.signs import times, to_power, within
from theorycheck.search.atom_kinds import ALGEBRAIC
from theorycheck.search.cones.vectors import Powers, Vector, combined, multiplied
from theorycheck.syntax.claim import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Fact, mirror
from theorycheck.syntax.expr import ZERO, Expr

MAX_DEGREE = 16
MAX_TERMS = 300
MAX_UNKNOWNS = 40
_MAX_BOUND_BITS = 24


class Constraint(NamedTuple):
    """A polynomial that is positive, nonnegative or zero, with the fact that says so."""

    vector: Vector
    fact: Fact


class ConeTerm(NamedTuple):
    """A weight, times constraints, times a monomial, times perhaps the square of a polynomial."""

    weight: fmpq
    factors: tuple[Constraint, ...]
    powers: Powers
    root: Vector | None = None


class System:
    """Constraints that have no common point if the goal holds. One of them, the denial, says that it fails.

    An unknown that is evidently not positive is taken with the opposite sign.
    """

    def __init__(self, context: Context, poly: Poly, signs: int) -> None:
        self.context = context
        known = _linked(poly, _known(context))
        self.steps = _steps([poly, *(form for form, _ in known)])
        self.one: Powers = (0,) * len(self.steps)
        evident = [to_power(context.ranges.signs(atom.poly), step) for atom, step in self.steps.items()]
        self._flipped = [i for i, found in enumerate(evident) if found in (NEGATIVE, NONPOSITIVE)]
        self.signs = [mirror(found) if i in self._flipped else found for i, found in enumerate(evident)]
        self.goal = self.vector(poly)
        self.denial = Constraint(combined([(self.goal or {}, fmpq(-1))]), Fact((-poly).expr, mirror(ANY ^ signs)))
        constraints = self._constraints([*known, *self._bounds()])
        self.inequalities = [c for c in constraints.values() if c.fact.signs != NULL]
        self.essential = self._essential(constraints, {_key(form) for form, _ in known})
        self.equations = [*(c for c in constraints.values() if c.fact.signs == NULL), *self._definitions()]

    def _constraints(self, known: list[tuple[Poly, int]]) -> dict[Expr, Constraint]:
        """The strongest constraint on each form, unless the signs of the unknowns say as much."""
        constraints: dict[Expr, Constraint] = {}
        for form, signs in known:
            vector, key = self.vector(form), _key(form)
            is_new = key not in constraints or within(signs, constraints[key].fact.signs)
            if vector and is_new and (len(vector) > 1 or not self._is_evident(vector, signs)):
                constraints[key] = Constraint(vector, Fact(form.expr, signs))
        return constraints

    def _essential(self, constraints: dict[Expr, Constraint], stated: set[Expr]) -> list[Constraint]:
        """The inequalities without the ranges of variables and roots, which follow from the stated ones."""
        return [
            constraint
            for key, constraint in constraints.items()
            if constraint.fact.signs != NULL
            and (key in stated or any(atom.op not in ALGEBRAIC for atom in self.context.normal(key).atoms))
        ]

    def _is_evident(self, vector: Vector, signs: int) -> bool:
        ((powers, scale),) = vector.items()
        return scale > 0 and within(self.signs_of(powers), signs)

    def _bounds(self) -> Iterator[tuple[Poly, int]]:
        for atom, step in self.steps.items():
            for form in (Poly.of(((atom, power),)) for power in dict.fromkeys((step, max(step, 1)))):
                for fact in bounds(form.expr, self.context.ranges.interval(form)):
                    bound = self.context.normal(fact.expr)
                    if bound and (not atom.expr.free or bound.offset.height_bits() <= _MAX_BOUND_BITS):
                        yield bound, fact.signs

    def _definitions(self) -> Iterator[Constraint]:
        """What ties a root to its argument, and a cosine to its sine. The kernel sees these vanish by themselves."""
        for atom, step in self.steps.items():
            if atom.op == "base" and step < 1 and (inside := self.vector(atom.poly)) and 1 / step <= MAX_DEGREE:
                power = tuple(int(1 / step) if other is atom else 0 for other in self.steps)
                yield Constraint(combined([({power: fmpq(1)}, fmpq(1)), (inside, fmpq(-1))]), Fact(ZERO, NULL))
            elif atom.op == "cos" and (sine := apply("sin", *atom.parts)).atoms[0] in self.steps:
                circle = self.vector(atom.poly**2 + sine**2 - UNIT)
                yield from [Constraint(circle, Fact(ZERO, NULL))] if circle else ()

    def vector(self, poly: Poly) -> Vector | None:
        """The form in the unknowns, unless it has a denominator or too high a degree."""
        vector = {}
        for powers, scale in poly.ordered:
            own = dict(powers)
            row = tuple(own.get(atom, 0) // step for atom, step in self.steps.items())
            if min(row, default=0) < 0 or sum(row) > MAX_DEGREE:
                return None
            vector[row] = scale * self._turn(row)
        return vector

    def _turn(self, powers: Powers) -> int:
        return -1 if sum(powers[i] for i in self._flipped) % 2 else 1

    def _monomial(self, powers: Powers) -> Monomial:
        return monomial((atom, step * power) for (atom, step), power in zip(self.steps.items(), powers, strict=True))

    def expr(self, vector: Vector) -> Expr:
        """The polynomial as a tree."""
        if len(vector) == 1:
            ((powers, scale),) = vector.items()
            return monomial_expr(self._monomial(powers), scale * self._turn(powers))
        return Poly.sum(Poly.of(self._monomial(p), scale * self._turn(p)) for p, scale in vector.items()).expr

    def unknown(self, index: int) -> Expr:
        """One unknown as a tree."""
        return self.expr({tuple(int(i == index) for i in range(len(self.one))): fmpq(1)})

    def signs_of(self, powers: Powers) -> int:
        """The signs that a monomial may have."""
        return _monomial_signs(tuple(self.signs), powers)

    def product(self, factors: tuple[Constraint, ...]) -> Vector:
        """The product of constraints, multiplied out."""
        return reduce(multiplied, (c.vector for c in factors)) if factors else {self.one: fmpq(1)}


@lru_cache(maxsize=1 << 16)
def _monomial_signs(signs: tuple[int, ...], powers: Powers) -> int:
    return reduce(times, map(to_power, signs, powers), POSITIVE)


def _key(form: Poly) -> Expr:
    """What a form shares with its positive multiples."""
    return form.scale(1 / abs(form.primitive[0])).expr


def _steps(forms: list[Poly]) -> dict[Atom, Exponent]:
    """For each atom of the forms, or under a root in them, the power of it that is the unknown."""
    exponents: dict[Atom, set[Exponent]] = {}
    pending = list(forms)
    while pending:
        for atom, power in (item for powers in pending.pop().terms for item in powers):
            if atom not in exponents and atom.op == "base":
                pending.append(atom.poly)
            exponents.setdefault(atom, set()).add(power)
    return {atom: _step(atom, exponents[atom]) for atom in sorted(exponents, key=lambda atom: atom.key)}


def _step(atom: Atom, powers: set[Exponent]) -> Exponent:
    below = lcm(*(power.denominator for power in powers))
    above = gcd(*(power.numerator for power in powers)) if atom.op == "exp" else 1
    return Fraction(above, below) if below > 1 else above


@lru_cache(maxsize=1024)
def _known(context: Context) -> list[tuple[Poly, int]]:
    found = []
    for fact in context.facts:
        forms = oriented(context, fact)
        found += [(forms[0][0], NULL)] if fact.signs == NULL and forms else forms
    return [(form, signs) for form, signs in found if len(form.terms) <= MAX_TERMS and form.rational is None]


def _linked(poly: Poly, known: list[tuple[Poly, int]]) -> list[tuple[Poly, int]]:
    """The facts that a chain of shared variables ties to the form; all of them if it has no variable."""
    names, size = set(poly.free), 0
    while len(names) > size:
        size = len(names)
        names.update(*(form.free for form, _ in known if not names.isdisjoint(form.free)))
    return [(form, signs) for form, signs in known if not names or form.free <= names]


@lru_cache(maxsize=256)
def system_of(context: Context, tree: Expr, signs: int) -> System | None:
    """The system for a one-sided goal without denominators, unless it is too large."""
    if signs not in (NONNEGATIVE, POSITIVE):
        return None
    poly = context.normal(tree)
    if len(poly.terms) > MAX_TERMS or any(power < 0 for powers in poly.terms for _, power in powers):
        return None
    system = System(context, poly, signs)
    return system if system.goal is not None and 0 < len(system.one) <= MAX_UNKNOWNS else None
