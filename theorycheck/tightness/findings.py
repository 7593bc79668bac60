"""What a comparison finds. Numbers are mpmath's, since a tail probability can be far below the least double."""

from collections.abc import Mapping
from dataclasses import dataclass

from mpmath import mpf

from theorycheck.kernel.numerics.reals import Point, ball

FLAGS = ("violated", "vacuous", "loose", "tight")
Parameters = Mapping[str, int | float]


def parameters(point: Point) -> Parameters:
    """The point in plain numbers."""
    numbers = {name: float(ball(value)) for name, value in point.items()}
    return {name: int(x) if x.is_integer() and abs(x) < 2**53 else x for name, x in numbers.items()}


@dataclass(frozen=True)
class Loss:
    """A step's value, and the factor by which it is worse than the step before. It `fails` if it is better."""

    id: str
    value: mpf
    factor: mpf | None
    fails: bool


@dataclass(frozen=True)
class GridRow:
    """One point of the grid. `ratio` is above 1 where the bound holds, and None unless both sides have one sign.

    It is `in_doubt` if a simulation puts the truth or a step well on the wrong side, but not beyond doubt. The
    `limits` of a noisy truth are its confidence limits, and may be infinite. So is the `error` of a single trial.
    """

    parameters: Parameters
    truth: mpf
    error: mpf
    bound: mpf
    bound_error: mpf
    trivial: mpf | None
    flag: str
    ratio: mpf | None
    exponent_ratio: mpf | None
    steps: tuple[Loss, ...]
    in_doubt: bool
    limits: tuple[mpf, mpf] | None


@dataclass(frozen=True)
class Onset:
    """With the other parameters held, the whole value of the axis from which the bound was always found useful."""

    parameters: Parameters
    first: int | None


@dataclass(frozen=True)
class Rate:
    """How the constant that a bound needs moves along the first axis, with the other `parameters` held.

    The `verdict` is `fits`, `too-slow` or `too-fast`. It is `in_doubt` if it is `fits` only for want of evidence.
    """

    parameters: Parameters
    slope: float
    verdict: str
    in_doubt: bool


@dataclass(frozen=True)
class Comparison:
    """A bound over its grid. The first of `axes` is the one that plots, onsets and rates run along.

    Its truth comes by one `method`: `exact`, `simulate`, `data` or `function`. `latex` spells some of its variables.
    """

    id: str
    where: str
    place: str
    note: str
    truth: str
    relation: str
    bound: str
    axes: tuple[str, ...]
    rows: tuple[GridRow, ...]
    onsets: tuple[Onset, ...]
    fitted: Mapping[str, float]
    rate: Rate | None
    method: str
    expected: str
    latex: Mapping[str, str]

    @property
    def simulated(self) -> bool:
        """Whether the truth may be noisy."""
        return self.method != "exact"

    @property
    def statement(self) -> str:
        """The bound as its file writes it."""
        return f"{self.truth} {self.relation} {self.bound.strip()}"

    @property
    def violations(self) -> list[GridRow]:
        """The rows where the truth is on the wrong side."""
        return [row for row in self.rows if row.flag == "violated"]

    @property
    def is_too_fast(self) -> bool:
        """Whether the fitted constant runs away along the first axis."""
        return self.rate is not None and self.rate.verdict == "too-fast"

    @property
    def as_claimed(self) -> bool:
        """Whether it is violated, or its rate too fast, just if its file says so."""
        found = "violated" if self.violations else "too-fast" if self.is_too_fast else ""
        return found == self.expected

    @property
    def costliest(self) -> Loss | None:
        """In a chain, the step that loses the greatest factor anywhere on the grid."""
        losses = [loss for row in self.rows for loss in row.steps if loss.factor is not None and len(row.steps) > 1]
        return max(losses, key=lambda loss: loss.factor or 0, default=None)
