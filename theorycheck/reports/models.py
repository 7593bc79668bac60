"""A finite model as small tables: one for what is random, one for sequences, and one for each function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.points import GRADIENT, WEIGHT, Entry, arguments, gathered

Row = tuple[str, Sequence[str]]


def value_text(value: Any) -> str:
    """A number, a truth, or a list of them in brackets."""
    if isinstance(value, list):
        return f"({', '.join(map(value_text, value))})"
    return str(value).lower() if isinstance(value, bool) else str(value)


def model_rows(claim: Claim, point: Mapping[str, Expr]) -> Iterator[tuple[str, str]]:
    """(label, text), with the columns of each table lined up."""
    values, sorts = gathered(point, claim.sorts.events), claim.sorts
    fixed: list[str] = []
    random: list[Row] = []
    sequences: dict[str, dict[int, str]] = defaultdict(dict)
    functions: dict[str, list[str]] = defaultdict(list)
    for label in sorted(values, key=lambda label: (label != WEIGHT, Entry(label).name, Entry(label).indices)):
        entry, value = Entry(label), values[label]
        shown = label if entry.indices or label in (*claim.variables, WEIGHT) else f"other {label}"
        if label.startswith(GRADIENT):
            continue
        if label.endswith(")"):
            functions[label.partition("(")[0]].append(label)
        elif entry.name in sorts.random | sorts.events | {WEIGHT}:
            random.append((shown, [*map(value_text, value)]))
        elif entry.indices:
            *first, last = entry.indices
            sequences[f"{entry.name}[{', '.join([*map(str, first), 'i'])}]"][last] = value_text(value)
        else:
            fixed.append(f"{shown} = {value_text(value)}")
    if fixed:
        yield "where", ", ".join(fixed)
    if sequences:
        indices = sorted({index for terms in sequences.values() for index in terms})
        body = [(name, [terms.get(index, "") for index in indices]) for name, terms in sequences.items()]
        yield from _lined_up([("i", [*map(str, indices)]), *body])
    if random:
        yield from _lined_up([("outcome", [str(w + 1) for w in range(len(random[0][1]))]), *random])
    for name, labels in functions.items():
        table = [("point", [value_text(arguments(label)) for label in labels]), (name, [values[x] for x in labels])]
        gradients = [value_text(values.get(GRADIENT + label, "")) for label in labels]
        yield from _lined_up([*table, (GRADIENT + name, gradients)] if any(gradients) else table)


def _lined_up(table: Sequence[Row]) -> Iterator[tuple[str, str]]:
    widths = [max(map(len, column)) for column in zip(*(cells for _, cells in table), strict=True)]
    for label, cells in table:
        yield label, "  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True)).rstrip()
