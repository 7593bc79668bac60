"""A point as it stands in JSON. Its entries `a[1]` and `f(2)` are gathered into a table for each unknown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from theorycheck.syntax.expr import Expr


def point_fields(point: Mapping[str, Expr]) -> dict[str, Any]:
    """A sequence is `{"from", "terms"}`, nested for each index, and a function is a list of `{"at", "value"}`."""
    fields: dict[str, Any] = {}
    sequences: dict[str, dict[tuple[int, ...], str]] = defaultdict(dict)
    for entry, value in point.items():
        if entry.endswith("]"):
            name, _, indices = entry[:-1].partition("[")
            sequences[name][tuple(map(int, indices.split(",")))] = str(value)
        elif entry.endswith(")"):
            name, _, place = entry[:-1].partition("(")
            at = place.split(", ") if ", " in place else place
            fields.setdefault(name, []).append({"at": at, "value": str(value)})
        else:
            fields[entry] = str(value)
    return fields | {name: _terms(terms) for name, terms in sequences.items()}


def _terms(terms: Mapping[tuple[int, ...], str]) -> Any:
    """Terms that the point leaves out are never read, and are written as 0."""
    if () in terms:
        return terms[()]
    first, last = min(indices[0] for indices in terms), max(indices[0] for indices in terms)
    depth = len(next(iter(terms)))
    rows = ({rest[1:]: x for rest, x in terms.items() if rest[0] == index} for index in range(first, last + 1))
    return {"from": first, "terms": [_terms(row or {(0,) * (depth - 1): "0"}) for row in rows]}
