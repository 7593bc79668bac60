"""The discrete choices behind a model: lengths, the dimension, the outcomes, and how equations are solved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import TypeVar

Option = TypeVar("Option")

# The position of every size in the first trials. Later ones vary all choices.
_FIRST_SIZES = (1, 0, 2)
# The chance of going on to the next option, and in late trials that of picking among all of them alike.
_GROWTH, _SLOW_GROWTH, _LEAP = 0.55, 0.35, 0.12
_FIRST_LEAP = 10
SELDOM = (False, False, True)


class Shape:
    """Choices are made when they are first needed, and depend only on the number of the trial."""

    def __init__(self, trial: int, made: Mapping[str, int] | None = None) -> None:
        self.trial = trial
        self.made = dict(made or {})
        self._sizes: dict[str, int] = {}

    def size(self, key: str, options: Sequence[Option], is_mostly_small: bool = False) -> Option:
        """One of the options, which come with the simplest first."""
        if self.trial < len(_FIRST_SIZES):
            self.made.setdefault(key, _FIRST_SIZES[self.trial])
        self._sizes[key] = self._position(key, len(options), _SLOW_GROWTH if is_mostly_small else _GROWTH)
        return options[self._sizes[key]]

    def variant(self, key: str, options: Sequence[Option]) -> Option:
        """One of the options, which come with the likeliest first."""
        return options[self._position(key, len(options), _GROWTH)]

    def _position(self, key: str, count: int, growth: float) -> int:
        if key not in self.made:
            random, position = Random(f"{self.trial} {key}"), 0
            while self.trial >= len(_FIRST_SIZES) and random.random() < growth:
                position += 1
            if self.trial >= _FIRST_LEAP and random.random() < _LEAP:
                position = random.randrange(count)
            self.made[key] = position % count
        return min(self.made[key], count - 1)

    def smaller(self) -> Iterator[Shape]:
        """The same with one size made simpler."""
        for key, position in self._sizes.items():
            lowers = dict.fromkeys((0, position // 2, position - 1, position - 2, position - 3))
            yield from (Shape(1, self.made | {key: lower}) for lower in lowers if 0 <= lower < position)
