"""A seeded evolution of the free numbers of a system. Simple numbers come first, since ties matter."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from theorycheck.search.models.descending import descent
from theorycheck.search.models.programs import Array
from theorycheck.search.models.systems import System

BROOD, _PARENTS = 160, 16
_SIMPLE = np.array([0, 0, 0, 1, 1, 1, -1, -1, -1, 2, 2, -2, -2, 3, -3, 4, 0.5, 0.5, -0.5, 0.25])
_SHARES = np.array([0, 0, 1, 1, 0.5, 0.5, 0.5, 0.5, 0.25, 0.75, 0.125, 0.875])
# A run ends once so many generations have not lowered the score by this share.
_PATIENCE, _PROGRESS = 10, 0.02
_MAX_STEPS, _MAX_INPUTS, _MAX_RANK = 25, 100, 50


def generations(system: System, seed: int, descends: bool) -> Iterator[Array]:
    """For each generation, those of its columns of free numbers that are wanted. The best may lead a descent."""
    random = np.random.default_rng(seed)
    rows, parents, scores = _drawn(system, random), np.empty((len(system.inputs), 0)), np.empty(0)
    record, idle = np.inf, 0
    for generation in count():
        outlook = system.look(rows)
        yield rows[:, outlook.is_wanted]
        if not system.inputs:
            return
        # Of equal scores the newest is kept, so that the search drifts across a plateau.
        scores, best = np.unique(np.concatenate([outlook.score, scores]), return_index=True)
        scores, parents = scores[:_PARENTS], np.hstack([rows, parents])[:, best[:_PARENTS]]
        is_better = scores[0] < record and (record == np.inf or record - scores[0] > _PROGRESS * abs(record) > 1e-9)
        record, idle = (scores[0], 0) if is_better else (record, idle + 1)
        if (
            descends
            and len(system.inputs) <= _MAX_INPUTS
            and (generation == 1 or idle == _PATIENCE)
            and scores[0] < np.inf
        ):
            yield from islice(descent(system, parents[:, 0]), _MAX_STEPS)
        if idle == _PATIENCE:
            return
        rows = _drawn(system, random) if scores[0] == np.inf else _bred(system, parents, random)


def _drawn(system: System, random: np.random.Generator) -> Array:
    """Half of the models have only simple numbers, and the others sizes that spread more and more.

    In some, the terms of each sequence are equal, or follow a geometric or a power law.
    """
    size = len(system.inputs), BROOD
    spread = np.maximum(np.linspace(-3, 3, BROOD), 0)
    offsets = np.where(spread > 0, random.normal(size=size), random.choice(_SIMPLE, size))
    offsets *= np.exp(spread * random.normal(size=size))
    shares = np.where(spread > 0, 1 / (1 + np.abs(offsets)), random.choice(_SHARES, size))
    kind, rate = np.arange(BROOD) % 8, np.where(spread > 0, random.normal(size=size), 0)[system.kin]
    rank = np.clip(system.rank, -_MAX_RANK, _MAX_RANK)
    laws = np.where(kind == 0, np.exp(rate * rank), np.where(kind == 1, (1 + np.abs(rank)) ** rate, 1))
    offsets, shares = (
        np.where(kind < 3, offsets[system.kin] * laws, offsets),
        np.where(kind < 3, shares[system.kin], shares),
    )
    lower, upper = system.lower, system.upper
    with np.errstate(invalid="ignore"):
        one_sided = np.where(np.isfinite(lower), lower + np.abs(offsets), upper - np.abs(offsets))
        rows = np.where(np.isfinite(lower) | np.isfinite(upper), one_sided, offsets)
        rows = np.where(np.isfinite(upper - lower), lower + shares * (upper - lower), rows)
        inner = np.where(np.isfinite(lower), lower + np.minimum(1, (upper - lower) / 2), upper - 1)
    return system.inside(rows, np.where(np.isfinite(inner), inner, 0))


def _bred(system: System, parents: Array, random: np.random.Generator) -> Array:
    """Children by four kinds of change: a difference of parents, a rescaling, a nudge, and numbers from elsewhere."""
    size, number = (len(system.inputs), BROOD), parents.shape[1]
    own = parents[:, (number * random.random(BROOD) ** 2).astype(int)]
    first, second = (parents[:, random.integers(number, size=BROOD)] for _ in range(2))
    noise = random.normal(size=size) * 10 ** random.uniform(-2, 0.5, BROOD)
    noise[:, ::4] = noise[system.kin, ::4]
    with np.errstate(invalid="ignore"):
        end = np.where(own - system.lower < system.upper - own, system.lower, system.upper)
    end = np.where(np.isfinite(end), end, 0)
    others = np.where(random.random(size) < 0.6, _drawn(system, random), random.permuted(own, axis=0))
    changed = np.choose(
        random.integers(4, size=BROOD),
        [
            own + random.uniform(0.3, 1.5, BROOD) * (first - second),
            end + (own - end) * np.exp(noise),
            own + noise,
            others,
        ],
    )
    is_changed = random.random(size) < random.choice([1, 1, 0.3, 0], BROOD)
    is_changed[random.integers(size[0], size=BROOD), np.arange(BROOD)] = True
    return system.inside(np.where(is_changed, changed, own), own)
