"""A sketch as a numerical problem: a few free numbers, each in a box, and how far a model is from being a witness."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from theorycheck.kernel.context import Context
from theorycheck.kernel.finite_models.values import NO_CLAIM, Model
from theorycheck.kernel.goals import require
from theorycheck.search.models.programs import TOLERANCE, Array, Program, approximate
from theorycheck.search.models.sketches import Sketch
from theorycheck.search.models.spaces import SHARE
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, node, total, var
from theorycheck.syntax.points import GRADIENT, WEIGHT, Entry, applied_at

Mask = NDArray[np.bool_]

# How much a failing hypothesis weighs against the margin of the claim.
_PENALTY = 4
_LARGEST = 1e14
_MAX_TIDIED, _MAX_INDEX = 60, 5000
_ORDERS = ("<", "<=", ">=", ">")


class Outlook(NamedTuple):
    """For each of some models: how far it is from what is wanted, whether it is there, and its margins.

    The first row of margins is the claim's, and the others are those of the hypotheses that are inequalities.
    """

    score: Array
    is_wanted: Mask
    margins: Array

    @property
    def margin(self) -> Array:
        """The claim's margin."""
        return self.margins[0, :]


class System:
    """A variable that an inequality bounds by the others is defined as a free number moved inside that bound.

    Without `refuting`, any model of the hypotheses is wanted.
    """

    def __init__(self, sketch: Sketch, refuting: bool) -> None:
        self.sketch, assumed = sketch, len(sketch.risks)
        holds = sketch.statement() if refuting else ZERO
        self._is_undefined, sketch.lacks_value = sketch.lacks_value, False
        sketch.meet(sketch.hypotheses.at_last())
        consistency = [demand.args[0] for demand in sketch.consistency() if demand.op == "Ind"]
        self.listed = dict(sketch.entries)
        indices = (abs(index) for entry in self.listed for index in entry.indices)
        require(not refuting or max(indices, default=0) <= _MAX_INDEX, "the witness would be too long")
        if len(sketch.weights) > 1 or any(entry.outcome for entry in self.listed):
            self.listed |= {Entry(WEIGHT, w + 1): weight for w, weight in enumerate(sketch.weights)}
        claim = holds.args[0] if holds.op == "Ind" else holds - ONE / 2
        groups = [
            [claim],
            [*sketch.demands, *consistency, *sketch.distinctions()],
            sketch.risks[:assumed],
            sketch.risks[assumed:],
        ]
        groups += [[*self.listed.values(), *sketch.equations.solved.values()]]
        [claim], demands, needed, risks, self._numbers = ([*dict.fromkeys(_resolved(sketch, g))] for g in groups)
        self.is_hopeless = holds is ONE and not risks and not self._is_undefined
        trees = [claim, *demands, *needed, *risks, *self._numbers]
        self.inputs = sorted(frozenset[str]().union(*(tree.free for tree in trees)))
        self.definitions: dict[str, Expr] = {}
        # The terms of a sequence share a kin, and each has a rank among them.
        entries = [sketch.variables.get(name, Entry(name.rpartition(" ")[2])) for name in self.inputs]
        kin = [(entry.name, entry.outcome, entry.axis) for entry in entries]
        self.kin = np.array([*map(kin.index, kin)], int)
        self.rank = np.array([(0, *entry.indices)[-1] for entry in entries], float)[:, None]
        self.is_whole = np.array([*map(sketch.is_whole, self.inputs)], bool)[:, None]
        self.lower, self.upper = (np.full((len(self.inputs), 1), end) for end in (-np.inf, np.inf))
        self.is_open = np.zeros((2, len(self.inputs), 1), bool)
        demands = self._bounded(demands)
        self._is_order = np.array([demand.op in _ORDERS for demand in demands], bool)
        needed += [tree for tree in self._numbers if tree.op != "var" and tree.free]
        self._cuts = np.cumsum([1, len(demands), len(needed)])
        self.program = Program(self.inputs, self.definitions, [claim, *demands, *needed, *risks])

    def _bounded(self, demands: list[Expr]) -> list[Expr]:
        """The demands that the boxes do not settle."""
        rows = {name: row for row, name in enumerate(self.inputs)}
        boxed = {demand: self._box(demand, rows) for demand in demands}
        for name in self.inputs:
            if name.startswith(SHARE):
                self._box(node(">", var(name), ZERO), rows)
                self._box(node("<", var(name), ONE), rows)
        for demand in demands:
            if not boxed[demand] and demand.op in _ORDERS and self.sketch.shape.variant("confined", (True, False)):
                self._confine(demand, rows)
        return [demand for demand in demands if not boxed[demand] or not demand.free.isdisjoint(self.definitions)]

    def _box(self, demand: Expr, rows: Mapping[str, int]) -> bool:
        if demand.op not in _ORDERS or len(demand.free) != 1:
            return False
        for name, is_lower, bound in _bounds(demand):
            if bound.is_scalar:
                ends, end, row = self.lower if is_lower else self.upper, approximate(bound), rows[name]
                if end >= ends[row] if is_lower else end <= ends[row]:
                    is_open = demand.op in "<>" or (ends[row, 0] == end and self.is_open[int(not is_lower), row, 0])
                    ends[row], self.is_open[int(not is_lower), row] = end, is_open
                return True
        return False

    def _confine(self, demand: Expr, rows: Mapping[str, int]) -> None:
        order = {name: position for position, name in enumerate(self.sketch.variables)}
        for name, is_lower, bound in sorted(_bounds(demand), key=lambda found: -order.get(found[0], -1)):
            if name in order and not self.sketch.is_whole(name) and name not in self._reach(bound):
                if name not in self.definitions:
                    self.inputs[rows[name]] = f"free {name}"
                free = self.definitions.get(name, var(f"free {name}"))
                side = 1 if is_lower else -1
                reflected = bound + side * call("abs", free - bound)
                self.definitions[name] = reflected if demand.op in "<>" else call(("min", "max")[is_lower], free, bound)
                return

    def _reach(self, tree: Expr) -> set[str]:
        found, pending = set(tree.free), list(tree.free)
        while pending:
            fresh = self.definitions.get(pending.pop(), ZERO).free - found
            found |= fresh
            pending += fresh
        return found

    def look(self, rows: Array) -> Outlook:
        """The outlook for each column of free numbers."""
        [margin], demands, needed, risks = np.split(self.program(rows), self._cuts)
        with np.errstate(invalid="ignore"):
            is_inside = np.where(self.is_open[0], rows - self.lower > TOLERANCE * np.abs(rows), rows >= self.lower)
            is_inside &= np.where(self.is_open[1], self.upper - rows > TOLERANCE * np.abs(rows), rows <= self.upper)
            has_values = is_inside.all(axis=0) & np.isfinite(needed).all(axis=0) & np.isfinite(demands).all(axis=0)
            margin = np.where(np.isfinite(risks).all(axis=0) & (not self._is_undefined), margin, -1)
            score = margin + _PENALTY * np.where(demands > 0, 0, 1e-3 - demands).sum(axis=0)
            is_wanted = has_values & (demands > 0).all(axis=0) & (margin < 0)
        margins = np.vstack([margin, demands[self._is_order]])
        return Outlook(np.where(has_values & np.isfinite(score), score, np.inf), is_wanted, margins)

    def inside(self, rows: Array, fallback: Array) -> Array:
        """The columns moved into the boxes. A number that lands on an open end is taken from the fallback."""
        rows = np.clip(np.where(self.is_whole, np.round(rows), rows), -_LARGEST, _LARGEST)
        rows = np.clip(rows, self.lower, self.upper)
        is_out = (self.is_open[0] & (rows <= self.lower)) | (self.is_open[1] & (rows >= self.upper))
        rows = np.where(is_out, fallback, rows)
        return np.where(self.is_whole, np.ceil(rows), rows)

    @cached_property
    def numbers(self) -> Program:
        """The numbers that the model lists."""
        return Program(self.inputs, self.definitions, self._numbers)

    def point(self, free: Mapping[str, Expr]) -> dict[str, Expr]:
        """The model at exact values of the free numbers. Raises `Rejected` if it cannot be written down."""
        sketch = self.sketch
        exact = _Exact(self.definitions | sketch.equations.solved | dict(free))
        labels = {}
        for function, places in sketch.places.items():
            for place, at in places.items():
                is_vector = function.name in sketch.sorts.on_vectors
                labels[place] = applied_at(function.label, [*map(exact.number, at)], is_vector)
                labels[GRADIENT + place] = GRADIENT + labels[place]
        point: dict[str, Expr] = {}
        for entry, tree in self.listed.items():
            point.setdefault(str(entry._replace(label=labels.get(entry.label, entry.label))), exact.number(tree))
        return point


class _Exact(Model):
    def __init__(self, definitions: Mapping[str, Expr]) -> None:
        super().__init__(NO_CLAIM, {})
        self.definitions = definitions

    def read(self, entry: Entry) -> Expr:
        value = self.number(self.definitions[entry.label])
        if value.rational is not None or value.size > _MAX_TIDIED:
            return value
        return min(value, Context.of().normal(value).expr, key=lambda tree: tree.size)


def _resolved(sketch: Sketch, trees: list[Expr]) -> tuple[Expr, ...]:
    return sketch.equations.resolved(node("joint", *trees)).args


def _bounds(demand: Expr) -> Iterator[tuple[str, bool, Expr]]:
    """Each variable that the inequality bounds as it stands, whether from below, and the bound."""
    larger, smaller = demand.args if demand.op in (">", ">=") else demand.args[::-1]
    terms = [*(larger.args if larger.op == "add" else (larger,))]
    terms += [-term for term in (smaller.args if smaller.op == "add" else (smaller,))]
    for position, term in enumerate(terms):
        variable = term.args[0] if term.op == "neg" else term
        others = terms[:position] + terms[position + 1 :]
        if variable.op == "var" and all(variable.name not in other.free for other in others):
            yield variable.name, variable is term, total(-x for x in others) if variable is term else total(others)
