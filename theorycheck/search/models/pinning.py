"""Numbers for the variables that decide a model's shape, such as the length of a sum."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from flint import fmpq

from theorycheck.search.models.programs import Program
from theorycheck.syntax.expr import Expr

_LENGTHS = (1, 2, 0, 3, -1, 4, 5, 6, -2, 8, 12, 16, 24, 40)
_LONG = (64, 100, 200, 500, 1000)
_FRACTIONS = (fmpq(1, 2), fmpq(1, 4), fmpq(3, 2), fmpq(-1, 2), fmpq(3, 4), fmpq(1, 10), fmpq(1, 100))
_MAX_CONSTANT = 2000
_DRAWS = 48


def options(name: str, demands: Sequence[Expr], whole: Iterable[str], stated: Iterable[fmpq]) -> list[fmpq]:
    """Simple numbers that meet the demands on this variable alone, and if possible seem to allow the others too.

    `stated` are the numbers in the claim, which may be where a range starts or a bound gives way.
    """
    whole, stated = set(whole), sorted({x for x in stated if abs(x) <= _MAX_CONSTANT})
    near = (int(x.ceil()) + step for x in stated for step in (0, 1) if x > max(_LENGTHS))
    usual = [*map(fmpq, dict.fromkeys((*_LENGTHS, *near)))]
    integers = [*dict.fromkeys((*usual, *map(fmpq, _LONG)))]
    reals = [*integers[:5], *_FRACTIONS, *integers[5:]]
    own = _allowed(name, demands, integers if name in whole else reals)
    tied = [demand for demand in demands if len(demand.free) > 1 and demand.size < _MAX_CONSTANT]
    if own and any(name in demand.free for demand in tied):
        others = sorted(frozenset[str]().union(*(demand.free for demand in tied)) - {name})
        reals += [x * factor for x in stated for factor in (fmpq(9, 10), fmpq(11, 10))]
        pools = [_allowed(x, demands, integers if x in whole else reals) or [fmpq()] for x in others]
        random = np.random.default_rng(0)
        rows = [np.repeat([*map(float, own)], _DRAWS)]
        rows += [np.tile(random.choice([*map(float, pool)], _DRAWS), len(own)) for pool in pools]
        margins = Program([name, *others], {}, [demand for demand in tied if name in demand.free])(np.array(rows))
        are_met = (margins > 0).T.reshape(len(own), _DRAWS, -1)
        own = [x for x, is_met in zip(own, are_met, strict=True) if is_met.all(axis=1).any()] or own
    return [x for x in own if x in usual or x not in _LONG] or own[:1]


def _allowed(name: str, demands: Sequence[Expr], numbers: Sequence[fmpq]) -> list[fmpq]:
    program = Program([name], {}, [demand for demand in demands if demand.free == {name}])
    are_met = program(np.array([[*map(float, numbers)]])).T > 0
    return [x for x, is_met in zip(numbers, are_met, strict=True) if is_met.all()]
