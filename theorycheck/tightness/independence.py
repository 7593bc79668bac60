"""What the hypotheses `iid` and `independent` say of some numbered variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.grids import Array


@dataclass(frozen=True, eq=False)
class Family:
    """Some `variables`, each in a member. The members that share one of the `cases` are mutually independent."""

    variables: Array
    cases: Array
    members: Array
    is_iid: bool = False

    @property
    def repeats(self) -> bool:
        """Whether a variable is listed twice in one case."""
        return len(np.unique(_paired(self.cases, self.variables))) < len(self.variables)

    @cached_property
    def roles(self) -> Array:
        """A number that the variables share which stand at one place in the members of one case."""
        order = np.argsort(self.members, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order)) - np.searchsorted(self.members[order], self.members[order])
        roles = _paired(self.cases, places)
        members_of_case = np.bincount(self.cases[places == 0])
        if (np.bincount(roles)[roles] != members_of_case[self.cases]).any():
            raise InputError("the members of an iid family must be of one length")
        return roles

    def spread(self, count: int) -> tuple[Array, Array]:
        """The case and the member of each of so many variables, or -1. Of several, one is kept."""
        places = np.full(count, -1)
        places[self.variables] = np.arange(len(self.variables))
        return np.append(self.cases, -1)[places], np.append(self.members, -1)[places]


def dependent_pair(families: Sequence[Family], wanted: Array) -> tuple[int, int] | None:
    """Two of the `wanted` variables, a mask, that keep the families from showing them all mutually independent.

    They start as one block. A block within one case of a family splits into members, and blocks stay independent.
    """
    variables = np.flatnonzero(wanted)
    spreads = [each.spread(len(wanted)) for each in (*families, *_copied(families, len(wanted)))]
    blocks, count = np.zeros(len(variables), np.int64), 0
    while count < (count := blocks.max(initial=-1) + 1) < len(variables):
        for all_cases, members in spreads:
            cases, sample = all_cases[variables], np.empty(len(variables), np.int64)
            sample[blocks] = cases
            is_mixed = np.bincount(blocks, (cases != sample[blocks]) | (cases < 0)) > 0
            blocks = _paired(blocks, np.where(is_mixed[blocks], 0, members[variables]))
    if count == len(variables):
        return None
    stuck = variables[blocks == np.argmax(np.bincount(blocks) > 1)]
    return int(stuck[0]), int(stuck[-1])


def _copied(families: Sequence[Family], count: int) -> Iterator[Family]:
    """What a family says within one joint member of an iid family holds within each."""
    for alike in (each for each in families if each.is_iid and len(np.unique(each.members)) < len(each.members)):
        for other in (each for each in families if each is not alike):
            cases, members = (labels[alike.variables] for labels in other.spread(count))
            # One member of each case is the model, and one variable of it stands for each role.
            models = np.full(alike.cases.max() + 1, -1)
            models[alike.cases[cases >= 0]] = alike.members[cases >= 0]
            sources = np.full(alike.roles.max() + 1, -1)
            in_model = np.flatnonzero((alike.members == models[alike.cases]) & (cases >= 0))
            sources[alike.roles[in_model]] = in_model
            told = np.flatnonzero(sources[alike.roles] >= 0)
            source = sources[alike.roles[told]]
            yield Family(alike.variables[told], _paired(alike.members[told], cases[source]), members[source])


def _paired(first: Array, second: Array) -> Array:
    """A number from 0 for each distinct pair."""
    return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]
