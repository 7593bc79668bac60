"""A probability space of independent coins, laid out so that the hypotheses on families hold by construction."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count, permutations, product
from math import prod

from theorycheck.kernel.goals import require
from theorycheck.search.models.shapes import SELDOM, Shape
from theorycheck.syntax.expr import ONE, Expr, var
from theorycheck.syntax.points import Entry

MAX_OUTCOMES = 64
_FACES = (1, 2, 3, 4, 6, 8)
# A name that is conditioned on is sometimes constant on each of a few classes of outcomes, drawn at random.
_CLASSES = 3
# The names of the variables from which probabilities are made start so. Each lies strictly between 0 and 1.
SHARE = "share "


@dataclass
class Layout:
    """What the hypotheses say of the random names. A member of a family is the list of the labels in it."""

    families: list[list[list[str]]] = field(default_factory=list)
    copies: list[tuple[list[str], list[str]]] = field(default_factory=list)
    supports: dict[str, list[int]] = field(default_factory=dict)
    # The names that some mean conditions on, and those on which a hypothesis conditions without averaging them.
    conditioned_on: frozenset[str] = frozenset()
    known: frozenset[str] = frozenset()


class Space:
    """Each label in a family or with a law looks at one coin, and the others at several."""

    def __init__(self, shape: Shape, layout: Layout) -> None:
        self.shape, self.layout = shape, layout
        self._coins = self._coloured()
        self._originals: dict[str, str] = {}
        named = len(set(self._coins.values()))
        extra = (0, 1) if named else (2, 3, 1, 4) if layout.conditioned_on else (1,)
        kinds = list(range(named + shape.variant("coins", extra)))
        for original, copy in layout.copies:
            for first, second in zip(original, copy, strict=False):
                self._originals[second] = self._originals.get(first, first)
                old, new = kinds[self._coins[second]], kinds[self._coins[first]]
                kinds = [new if kind == old else kind for kind in kinds]
        self._supports = {self._originals.get(label, label): values for label, values in layout.supports.items()}
        is_pairwise = named > 2 and all(len(family) <= 2 for family in layout.families)
        if is_pairwise and shape.variant("parities", (True, False)):
            self._parities(len(kinds))
        else:
            self._product(kinds)

    def _coloured(self) -> dict[str, int]:
        """A coin for each label, such that different members of a family have different ones."""
        rivals: dict[str, set[str]] = defaultdict(set)
        labels = [label for family in self.layout.families for member in family for label in member]
        for family in self.layout.families:
            for ours, theirs in permutations(family, 2):
                for label in ours:
                    rivals[label].update(theirs)
        coins: dict[str, int] = {}
        for label in dict.fromkeys((*labels, *self.layout.supports)):
            shares = self.shape.variant(f"{Entry(label).name} shares a coin", (True, False))
            taken = {coin for other, coin in coins.items() if other in rivals[label] or not shares}
            coins[label] = next(coin for coin in count() if coin not in taken)
        return coins

    def _product(self, kinds: list[int]) -> None:
        needed = {kinds[self._coins[label]]: len(values) for label, values in self._supports.items()}
        faces = [needed.get(kind) or self.shape.size("faces", _FACES) for kind in kinds]
        require(prod(faces) <= MAX_OUTCOMES, "too many outcomes")
        chances = [_chances(kind, size) for kind, size in zip(kinds, faces, strict=True)]
        self.outcomes = list(product(*map(range, faces)))
        self.weights = [prod((chances[coin][face] for coin, face in enumerate(w)), start=ONE) for w in self.outcomes]

    def _parities(self, coins: int) -> None:
        """Fair coins that are independent only in pairs."""
        size = 1 << coins.bit_length()
        require(size <= MAX_OUTCOMES, "too many outcomes")
        self.outcomes = [tuple((w & mask).bit_count() % 2 for mask in range(1, coins + 1)) for w in range(size)]
        self.weights = [ONE / size] * size

    def source(self, entry: Entry) -> Entry | int:
        """The value that a law gives a random entry, or the first entry that must have the same value."""
        label, outcome = entry.label, self.outcomes[entry.outcome - 1]
        original = self._originals.get(label, label)
        if label in self._coins:
            face = outcome[self._coins[label]]
            if original in self._supports:
                return self._supports[original][face % len(self._supports[original])]
            return Entry(original, face + 1, entry.axis)
        if entry.name in self.layout.conditioned_on and self.shape.variant(f"{entry.name} is blurred", SELDOM):
            classes = [self.shape.variant(f"{label} at {w}", range(_CLASSES)) for w in range(len(self.outcomes))]
            return entry._replace(outcome=1 + classes.index(classes[entry.outcome - 1]))
        seen = self._seen(entry)
        return entry._replace(outcome=1 + next(w for w, x in enumerate(self.outcomes) if x[seen] == outcome[seen]))

    def _seen(self, entry: Entry) -> slice:
        """The coins that a label looks at. A term may look at those up to its index, as in a filtration."""
        if not self.layout.conditioned_on:
            return slice(None)
        time = max(entry.indices[0], 1) if entry.indices else 2
        earlier, so_far, latest = slice(time - 1), slice(time), slice(time - 1, time)
        options = [so_far, slice(None), earlier, latest] if entry.indices else [slice(None), earlier, latest]
        return self.shape.variant(
            f"{entry.name} sees",
            [earlier, slice(max(time - 2, 0)), *options] if entry.name in self.layout.known else options,
        )


def _chances(kind: int, faces: int) -> list[Expr]:
    """Each face takes a share of what the earlier ones have left."""
    chances, rest = [], ONE
    for face in range(faces - 1):
        share = var(f"{SHARE}{kind} {face}")
        chances.append(rest * share)
        rest *= ONE - share
    return [*chances, rest]
