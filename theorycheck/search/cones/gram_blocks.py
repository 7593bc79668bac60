"""Which squares may multiply which products of constraints, in an identity of a given degree."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import combinations, combinations_with_replacement
from operator import add, mul, sub
from typing import NamedTuple

from flint import fmpq, fmpz_mat

from theorycheck.kernel.signs import within
from theorycheck.search.cones.system import Constraint, System
from theorycheck.search.cones.vectors import Powers, Span, Vector, combined, degree, multiplied, shifted
from theorycheck.syntax.claim import NONNEGATIVE

# A block, a row and a column of its Gram matrix, with the polynomial that this entry multiplies.
Entries = dict[tuple[int, int, int], Vector]
_MAX_FACTORS = 3
_MAX_MONOMIALS = 1500
_MAX_PRODUCTS = 130


class GramBlock(NamedTuple):
    """Constraints times a monomial, to be multiplied by a sum of squares of combinations of the basis."""

    factors: tuple[Constraint, ...]
    powers: Powers
    vector: Vector
    basis: list[Vector]


def size_of(blocks: list[GramBlock]) -> int:
    """The number of unknown entries."""
    return sum(len(block.basis) * (len(block.basis) + 1) // 2 for block in blocks)


def _count(caps: Powers, top: int) -> int:
    """The number of monomials within the caps and the total degree."""
    counts = [1] + [0] * top if top >= 0 else []
    for cap in caps:
        counts = [sum(counts[max(total - cap, 0) : total + 1]) for total in range(top + 1)]
    return sum(counts)


@lru_cache(maxsize=256)
def _monomials(caps: Powers, top: int) -> list[Powers]:
    """Those monomials, lowest first."""
    found: list[Powers] = [()]
    for cap in caps:
        found = [(*powers, last) for powers in found for last in range(min(cap, top - sum(powers)) + 1)]
    return sorted(found, key=sum)


def _scalings(vectors: list[Vector], size: int) -> list[list[int]]:
    """A basis of the weights under which every polynomial is homogeneous."""
    gaps = [list(map(sub, powers, next(iter(vector)))) for vector in vectors for powers in vector]
    kernel, nullity = fmpz_mat(gaps or [[0] * size]).nullspace()
    return [[int(kernel[i, j]) for i in range(size)] for j in range(nullity)]


def _odd(powers: Powers) -> int:
    return sum(1 << i for i, power in enumerate(powers) if power % 2)


def _reduced(mask: int, masks: list[int]) -> int:
    return reduce(lambda rest, other: min(rest, rest ^ other), masks, mask)


def _pool(system: System) -> list[Constraint]:
    return [*system.essential, *([system.denial] if system.goal else [])]


def shapes(system: System, most: int) -> Iterator[tuple[int, Powers]]:
    """For each number of degrees added: the total degree, with tight caps on each unknown's degree and with none."""
    monomials = [powers for c in (*_pool(system), *system.equations) for powers in c.vector] or [system.one]
    for extra in range(most + 1):
        top = max(map(sum, monomials)) + extra
        caps = (max(column) + extra for column in zip(*monomials, strict=True))
        tight = tuple(min(max(cap + cap % 2, 2), top) for cap in caps)
        choices = dict.fromkeys([tight, (top,) * len(tight)])
        yield from ((top, caps) for caps in choices if _count(caps, top) <= _MAX_MONOMIALS)


class Truncation:
    """The identities within a total degree and a cap on each unknown's degree, taken modulo the equations.

    They fall apart by the scalings and the changes of sign that keep every constraint. The sign of a root counts only
    where a constraint depends on it, so that sqrt(2)*sqrt(x + y) is one quantity and its conjugate plays no part.
    """

    def __init__(self, system: System, top: int, caps: Powers) -> None:
        self.system, self.top, self.caps, self.pool = system, top, caps, _pool(system)
        vectors = [c.vector for c in (*self.pool, *system.equations)]
        self._scalings = _scalings(vectors, len(system.one))
        self._masks: list[int] = []
        unknowns = enumerate(zip(system.steps, system.signs, strict=True))
        signed = [1 << i for i, (atom, signs) in unknowns if atom.op != "base" and within(signs, NONNEGATIVE)]
        for mask in (*signed, *(_odd(powers) for vector in vectors for powers in vector)):
            self._masks += filter(None, [_reduced(mask, self._masks)])
        self.multiples = [(c, powers) for c in system.equations for powers in self._multipliers(c.vector)]
        self.ideal = Span(shifted(c.vector, powers) for c, powers in self.multiples)
        self._remainders: dict[Powers, Vector] = {}

    def _multipliers(self, vector: Vector) -> list[Powers]:
        caps = tuple(cap - max(powers) for cap, powers in zip(self.caps, zip(*vector, strict=True), strict=True))
        return _monomials(caps, self.top - degree(vector))

    def _grade(self, powers: Powers) -> Powers:
        return tuple(sum(map(mul, weights, powers)) for weights in self._scalings)

    def remainder(self, vector: Vector) -> Vector:
        """The polynomial modulo the equations."""
        if not self.multiples:
            return vector
        for powers in vector.keys() - self._remainders.keys():
            self._remainders[powers] = self.ideal.divide({powers: fmpq(1)})[0]
        return combined((self._remainders[powers], scale) for powers, scale in vector.items())

    def _products(self) -> Iterator[tuple[Constraint, ...]]:
        for size in range(_MAX_FACTORS + 1):
            choices = [c for c in combinations(self.pool, size) if sum(degree(f.vector) for f in c) <= self.top]
            if len(choices) > _MAX_PRODUCTS:
                return
            yield from choices

    def families(self) -> list[list[GramBlock]]:
        """For each grade in which the denial occurs, its blocks. The lowest grade comes first."""
        system = self.system
        grades: dict[Powers, dict[tuple[int, Powers, int], GramBlock]] = {}
        wanted: dict[Powers, int] = {}
        for index, factors in enumerate(self._products()):
            vector = system.product(factors)
            lead, is_denying = next(iter(vector)), not system.goal or any(c is system.denial for c in factors)
            for powers in self._multipliers(vector):
                odd, half = tuple(p % 2 for p in powers), tuple(p // 2 for p in powers)
                if half in self.ideal.rows or not within(system.signs_of(odd), NONNEGATIVE):
                    continue
                if _reduced(_odd(odd), self._masks):
                    continue
                grade = self._grade(tuple(map(add, lead, powers)))
                blocks, key = grades.setdefault(grade, {}), (index, odd, _reduced(_odd(half), self._masks))
                if key not in blocks:
                    blocks[key] = GramBlock(factors, odd, shifted(vector, odd), [])
                blocks[key].basis.append({half: fmpq(1)})
                if is_denying:
                    wanted.setdefault(grade, sum(powers) + degree(vector))
        return [list(grades[grade].values()) for grade in sorted(wanted, key=wanted.__getitem__)]

    def entries(self, blocks: list[GramBlock]) -> Entries:
        """The linear map from Gram matrices to polynomials."""
        entries = {}
        for k, block in enumerate(blocks):
            left = [multiplied(block.vector, element) for element in block.basis]
            for i, j in combinations_with_replacement(range(len(left)), 2):
                entries[k, i, j] = self.remainder(multiplied(left[i], block.basis[j]))
        return entries

    def pruned(self, blocks: list[GramBlock]) -> list[GramBlock]:
        """Without the elements whose square has a term that nothing could cancel."""
        entries = self.entries(blocks)
        rows: dict[Powers, dict[tuple[int, int, int], int]] = {}
        for key, vector in entries.items():
            for powers, scale in vector.items():
                rows.setdefault(powers, {})[key] = 0 if key[1] != key[2] else 1 if scale > 0 else -1
        dropped, pending = set(), set(rows)
        while pending:
            row = rows[pending.pop()]
            if set(row.values()) not in ({1}, {-1}):
                continue
            for k, i, _ in list(row):
                dropped.add((k, i))
                for key in ((k, min(i, j), max(i, j)) for j in range(len(blocks[k].basis))):
                    for powers in entries.pop(key, ()):
                        del rows[powers][key]
                        pending.add(powers)
        kept = ([e for i, e in enumerate(block.basis) if (k, i) not in dropped] for k, block in enumerate(blocks))
        return [block._replace(basis=basis) for block, basis in zip(blocks, kept, strict=True) if basis]
