"""A bound, as its `[bound.ID]` table gives it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from theorycheck.places import Place
from theorycheck.syntax.claim import Relation
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.traversal import subtrees
from theorycheck.tightness.measurements import EXPERIMENT, MEASUREMENTS, Experiment

FORMULA, COORDINATES = "formula", "x"  # The model that a table gives by formulas, and their name for a point.


@dataclass(frozen=True)
class WrittenFormula:
    """A formula as written, and as a tree with every definition and `let` expanded."""

    text: str
    tree: Expr
    place: Place

    @property
    def is_simulated(self) -> bool:
        """Whether its value comes from a simulation."""
        return bool(simulated(self.tree))


@dataclass(frozen=True)
class BoundStep:
    """A link of the chain from the truth to the bound."""

    id: str
    formula: WrittenFormula


@dataclass(frozen=True)
class Choice:
    """A variable that is set, within a range, where the bound is `best` or where it fares `worst`."""

    name: str
    goal: str
    low: WrittenFormula
    high: WrittenFormula


@dataclass(frozen=True)
class Bound:
    """A bound: the last of its `steps`. `direction` is 1 for an upper bound and -1 for a lower one.

    Each of its `points` has a position in the values of each variable `over`.
    """

    id: str
    place: Place
    where: str
    note: str
    truth: WrittenFormula
    direction: int
    steps: tuple[BoundStep, ...]
    trivial: WrittenFormula | None
    over: Mapping[str, tuple[WrittenFormula, ...]]
    points: tuple[tuple[int, ...], ...]
    let: Mapping[str, WrittenFormula]
    given: tuple[Relation, ...]
    integers: Mapping[str, Expr]
    choice: Choice | None
    fit: str
    model: str
    settings: Mapping[str, tuple[WrittenFormula, ...]]
    link: str
    x: tuple[WrittenFormula, ...]
    trials: int | None
    exponential: bool
    expected: str
    experiments: tuple[Experiment, ...]
    method: str
    latex: Mapping[str, str]

    @property
    def formula(self) -> WrittenFormula:
        """The bound itself."""
        return self.steps[-1].formula

    @property
    def axis(self) -> str:
        """The grid's first variable, along which onsets and rates are found."""
        return next(iter(self.over))

    @property
    def chain(self) -> tuple[WrittenFormula, ...]:
        """The truth, and then each step."""
        return (self.truth, *(step.formula for step in self.steps))

    @property
    def simulations(self) -> int:
        """How many simulated values the chain holds over the whole grid, at most."""
        calls = {call for formula in self.chain for call in simulated(formula.tree)}
        return len(calls) * len(self.points)


def measured(tree: Expr) -> list[Expr]:
    """The calls of measurements in a tree, inner ones first."""
    return [part for part in subtrees(tree) if part.op in MEASUREMENTS or part.op == EXPERIMENT]


def simulated(tree: Expr) -> list[Expr]:
    """Those of the measurements in a tree that are simulations, or experiments of the user's own."""
    return [call for call in measured(tree) if call.op == EXPERIMENT or MEASUREMENTS[call.op].usual_trials]
