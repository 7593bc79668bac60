"""How a point lists a finite model, one number to an entry, and how it stands in JSON.

An entry is `x`, `a[1, 2]`, `f(1/2)`, `f[1]([0; 1])` for a function of a vector, or `grad f(1/2)`. What is random adds
`@` and its outcome, and a vector adds `.` and its coordinate: `X[2]@3.1`. `Prob@3` is the probability of an outcome.
Both count from 1. The entry `a` of a sequence stands for its unlisted terms, and `f` makes a function constant.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from theorycheck.syntax.expr import ONE, Expr

WEIGHT, GRADIENT = "Prob", "grad "
_ENTRY = re.compile(r"(.*?)(?:@(\d{1,9}))?(?:\.(\d{1,9}))?\Z", re.DOTALL)
_INDICES = re.compile(r"[^(\[]*\[(-?\d{1,99}(?:, -?\d{1,99})*)\]")


class Entry(NamedTuple):
    """The outcome of what is not random is 0, and so is the axis of a number."""

    label: str
    outcome: int = 0
    axis: int = 0

    def __str__(self) -> str:
        return self.label + (f"@{self.outcome}" if self.outcome else "") + (f".{self.axis}" if self.axis else "")

    @staticmethod
    def of(text: str) -> Entry:
        """The entry that is spelt so."""
        [(label, outcome, axis), *_] = _ENTRY.findall(text)
        return Entry(label, int(outcome or 0), int(axis or 0))

    @property
    def name(self) -> str:
        """Whose value it is."""
        return self.label.partition("(")[0].partition("[")[0]

    @property
    def indices(self) -> tuple[int, ...]:
        """Which term of a sequence it belongs to."""
        match = _INDICES.match(self.label)
        return tuple(map(int, match[1].split(","))) if match else ()


def indexed(name: str, indices: Sequence[int]) -> str:
    """The label of a term."""
    return f"{name}{list(indices)}" if indices else name


def applied_at(label: str, at: Sequence[Expr], is_vector: bool) -> str:
    """The label of a function's value."""
    return f"{label}([{'; '.join(map(str, at))}])" if is_vector else f"{label}({', '.join(map(str, at))})"


def extent(point: Iterable[str]) -> tuple[int, int, int]:
    """The number of probabilities, the dimension, and the last index of a listed term."""
    entries = [Entry.of(text) for text in point]
    size = sum(entry.label == WEIGHT for entry in entries)
    return size, max([1, *(entry.axis for entry in entries)]), max([0, *(i for e in entries for i in e.indices)])


def gathered(point: Mapping[str, Expr], events: Collection[str] = ()) -> dict[str, Any]:
    """For each label, its value as text. A vector is a list of coordinates, and what is random a list of values."""
    cells: dict[str, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    entries = {Entry.of(text): value for text, value in point.items()}
    for entry in sorted(entries):
        cells[entry.label][entry.outcome].append(entries[entry] is ONE if entry.name in events else str(entries[entry]))
    size = extent(point)[0] or 1
    vectors = {entry.label for entry in entries if entry.axis}
    found = {}
    for label in dict.fromkeys(entry.label for entry in entries):
        values = {w: cell if label in vectors else cell[0] for w, cell in cells[label].items()}
        # A term may be read at only some outcomes. At the others it can be anything.
        first = next(iter(values.values()))
        found[label] = first if 0 in values else [values.get(w + 1, first) for w in range(size)]
    return found


def point_fields(point: Mapping[str, Expr], events: Collection[str] = ()) -> dict[str, Any]:
    """A sequence is `{"from", "terms"}`, nested for each index. A function is a list of `{"at", "value", "grad"}`."""
    values = gathered(point, events)
    tables: dict[str, dict[tuple[int, ...], Any]] = defaultdict(dict)
    for label, value in values.items():
        entry = Entry(label)
        if not label.endswith(")"):
            tables[entry.name][entry.indices] = value
        elif not label.startswith(GRADIENT):
            at = arguments(label)
            flat = ["0"] * len(at) if isinstance(at, list) else "0"
            triple = {"at": at, "value": value, "grad": values.get(GRADIENT + label, flat)}
            tables[entry.name].setdefault(entry.indices, []).append(triple)
    return {name: _sequence(terms) for name, terms in tables.items()}


def arguments(label: str) -> str | list[str]:
    """Where the label of a function's value reads it."""
    place = label[:-1].partition("(")[2]
    if place.startswith("["):
        return place[1:-1].split("; ")
    parts = re.split(r", (?![^(]*\))", place)
    return parts if len(parts) > 1 and all(part.count("(") == part.count(")") for part in parts) else place


def _sequence(terms: Mapping[tuple[int, ...], Any]) -> Any:
    """A term that is left out is never read, unless there is a value for the `rest`."""
    listed = {indices: value for indices, value in terms.items() if indices}
    if not listed:
        return terms[()]
    table = _terms(listed, terms.get((), next(iter(listed.values()))))
    return table | {"rest": terms[()]} if () in terms else table


def _terms(terms: Mapping[tuple[int, ...], Any], filler: Any) -> Any:
    if () in terms:
        return terms[()]
    first, last = min(indices[0] for indices in terms), max(indices[0] for indices in terms)
    depth = len(next(iter(terms)))
    rows = ({rest[1:]: x for rest, x in terms.items() if rest[0] == index} for index in range(first, last + 1))
    return {"from": first, "terms": [_terms(row or {(0,) * (depth - 1): filler}, filler) for row in rows]}
