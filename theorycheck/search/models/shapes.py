"""The discrete choices behind a model: lengths, the dimension, the outcomes, and how equations are solved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import TypeVar

Option = TypeVar("Option")

# The chance of going on to the next option, and that of picking among all of them alike.
_GROWTH, _LEAP = 0.55, 0.1
_FIRST_LEAP = 12


class Shape:
    """Choices are made when they are first needed. Trial 0 has small sizes, trial 1 the least, and the rest vary."""

    def __init__(self, trial: int, made: Mapping[str, int] | None = None) -> None:
        self.trial = trial
        self.made = dict(made or {})
        self._sizes: dict[str, int] = {}

    def size(self, key: str, options: Sequence[Option]) -> Option:
        """One of the options, which come with the simplest first."""
        self._sizes[key] = position = self._position(key, len(options), int(self.trial == 0))
        return options[position]

    def variant(self, key: str, options: Sequence[Option]) -> Option:
        """One of the options, which come with the likeliest first."""
        return options[self._position(key, len(options), 0)]

    def _position(self, key: str, count: int, position: int) -> int:
        if key not in self.made:
            random = Random(f"{self.trial} {key}")
            while self.trial > 1 and random.random() < _GROWTH:
                position += 1
            if self.trial >= _FIRST_LEAP and random.random() < _LEAP:
                position = random.randrange(count)
            self.made[key] = position % count
        return min(self.made[key], count - 1)

    def smaller(self) -> Iterator[Shape]:
        """The same with one size made simpler."""
        for key, position in self._sizes.items():
            for lower in dict.fromkeys(p for p in (0, position // 2, position - 1) if 0 <= p < position):
                yield Shape(1, self.made | {key: lower})
