"""Every value of the indices of some nested ranges, and the terms that a family lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr
from theorycheck.tightness.arrays import Arrays, Frame, MissingTerm, check_terms, is_term, name_of


@dataclass(frozen=True, eq=False)
class Cases:
    """A `count` of cases, with the value of each index in each, outermost first."""

    count: int = 1
    indices: Mapping[str, Array] = field(default_factory=dict)

    @property
    def frame(self) -> Frame:
        """The frame in which a formula has a row for each case."""
        return Frame({name: values[:, None].astype(float) for name, values in self.indices.items()}, axes=2)

    def whole(self, tree: Expr) -> Array:
        """The value of an index, or of the end of a range, in each case."""
        try:
            values = Arrays({}).whole(tree, self.frame).lo
        except MissingTerm:
            raise InputError(f"here an index or the end of a range cannot be random, as {tree} is") from None
        return np.broadcast_to(values, (self.count, 1))[:, 0].astype(np.int64)

    def taken(self, chosen: Array) -> Cases:
        """The cases with these numbers."""
        return Cases(len(chosen), {name: values[chosen] for name, values in self.indices.items()})

    def inside(self, binder: Expr) -> tuple[Cases, Array]:
        """The cases in the body of a binder, and the number of the case here that each comes from."""
        _, index, first, last = binder.args
        firsts = self.whole(first)
        lengths = np.maximum(self.whole(last) - firsts + 1, 0)
        check_terms(lengths.sum(dtype=float))
        origins = np.repeat(np.arange(self.count), lengths)
        values = np.arange(len(origins)) + (firsts + lengths - np.cumsum(lengths))[origins]
        return Cases(len(origins), {**self.taken(origins).indices, index.name: values}), origins


class Listed(NamedTuple):
    """Terms of one name in a family. Each belongs to one of the `cases` of the hypothesis, and to a member there."""

    name: str
    indices: list[Array]
    cases: Array
    members: Array


def listed(family: Expr, cases: Cases) -> list[Listed]:
    """The terms under `iid` or `independent`, in order. No two members have one number."""
    found, used = list[Listed](), 0
    for tree in family.args:
        inner, origins = cases, np.arange(cases.count)
        while tree.op == "Family":
            inner, steps = inner.inside(tree)
            tree, origins = tree.args[0], origins[steps]
        for part in tree.args if tree.op == "joint" else (tree,):
            found += _joined(part, inner, origins, used + np.arange(inner.count))
        used += inner.count
    return found


def _joined(tree: Expr, cases: Cases, origins: Array, members: Array) -> Iterator[Listed]:
    if tree.op == "Family":
        inner, steps = cases.inside(tree)
        yield from _joined(tree.args[0], inner, origins[steps], members[steps])
    elif is_term(tree):
        yield Listed(name_of(tree), list(map(cases.whole, tree.args)), origins, members)
    else:
        raise InputError(f"a simulation needs variables or their terms under iid and independent, not {tree}")
