"""The `formula` model: independent coordinates with named laws, and a formula in them for the label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TypeVar

import numpy as np

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.reals import Point
from theorycheck.knn.grids import Array
from theorycheck.syntax.expr import Expr
from theorycheck.tightness.arrays import Arrays, Shape, Terms, fixed
from theorycheck.tightness.bounds import COORDINATES, WrittenFormula
from theorycheck.tightness.laws import Law
from theorycheck.tightness.spans import Span

MAX_DIMENSION = 100_000
_ROUNDING = 1e-12  # By this much eta may leave [0, 1], as sin(x)^2 + cos(x)^2 does.
_LARGEST_MEAN = 1e100
_FIRST_LOOK = 100_000  # So many coordinates are drawn at once, to report most mistakes at the model's own line.
_BLOCK_CELLS = 2**17
_SHOWN = 4
Built = TypeVar("Built")


@dataclass(frozen=True)
class FormulaModel:
    """The `target` is eta or, for regression, the mean of Y. There is one law for all coordinates, or one for each."""

    d: int
    laws: tuple[Law, ...]
    target: Expr
    noise_variance: float = 0.0

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Independent points, one a row."""
        blocks = [law.draw(rng, (count, self.d // len(self.laws))) for law in self.laws]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def eta(self, points: Array) -> Array:
        """P[Y = 1 | X = x] for each row x."""
        etas = self._target("eta", points, (-_ROUNDING, 1 + _ROUNDING), "lie between 0 and 1")
        clipped: Array = np.clip(etas, 0, 1)
        return clipped

    def mean(self, points: Array) -> Array:
        """The mean of Y given X = x, for each row x."""
        return self._target("mean", points, (-_LARGEST_MEAN, _LARGEST_MEAN), f"be at most {_LARGEST_MEAN:g} in size")

    @property
    def mean_range(self) -> float:
        """No two values of the mean differ by more, by interval arithmetic. It is infinite if that finds no bound."""
        supports = Span(*map(np.vstack, zip(*(law.support for law in self.laws), strict=True)))
        lo, hi = self._arrays(supports).of(self.target)
        return float(np.nan_to_num(hi - lo, nan=inf, posinf=inf).item())

    def _arrays(self, coordinates: Span) -> Arrays:
        return Arrays({COORDINATES: Terms(Shape((1,), (self.d,)), coordinates)})

    @cached_property
    def _block(self) -> int:
        """How many points to evaluate at once."""
        arrays = self._arrays(Span.of(self.sample(np.random.default_rng(0), 1).T))
        arrays.of(self.target)
        return max(1, _BLOCK_CELLS // arrays.largest)

    def _target(self, name: str, points: Array, ends: tuple[float, float], duty: str) -> Array:
        found = np.empty(len(points))
        for start in range(0, len(points), self._block):
            block = slice(start, start + self._block)
            found[block] = self._arrays(Span.of(points[block].T)).of(self.target).lo
        for row in np.flatnonzero(~((ends[0] <= found) & (found <= ends[1])))[:1]:
            shown = ", ".join([*(f"{x:.4g}" for x in points[row, :_SHOWN]), *["..."] * (self.d > _SHOWN)])
            fault = "has no value" if np.isnan(found[row]) else f"must {duty}, but is {found[row]:.13g}"
            raise InputError(f"{name} {fault} at x = ({shown})")
        return found


def formula_model(settings: Mapping[str, Sequence[WrittenFormula]], point: Point) -> FormulaModel:
    """The model that the table of a bound gives at one point of its grid. A mistake is reported with its line."""

    def law(tree: Expr) -> Law:
        return Law(tree.op, tuple(_number(parameter, point) for parameter in tree.args))

    laws = tuple(_placed(law, formula) for formula in settings["x"])
    d = _placed(lambda tree: _dimension(_number(tree, point), len(laws)), settings["d"][0])
    variance = sum(_placed(law, formula).moments.variance for formula in settings.get("noise", ()))

    def tried(tree: Expr) -> FormulaModel:
        model = FormulaModel(d, laws, fixed(tree, point), variance)
        (model.eta if "eta" in settings else model.mean)(model.sample(np.random.default_rng(0), _FIRST_LOOK // d))
        return model

    return _placed(tried, settings["eta" if "eta" in settings else "mean"][0])


def _placed(build: Callable[[Expr], Built], formula: WrittenFormula) -> Built:
    try:
        return build(formula.tree)
    except InputError as error:
        raise formula.place.error(str(error)) from None


def _number(tree: Expr, point: Point) -> float:
    return float(Arrays({}).of(fixed(tree, point)).lo)


def _dimension(d: float, laws: int) -> int:
    if not (d.is_integer() and 1 <= d <= MAX_DIMENSION):
        raise InputError(f"d is a whole number from 1 to {MAX_DIMENSION:,}, not {d:g}")
    if laws not in (1, d):
        raise InputError(f"x lists {laws} laws, but d is {d:g}; give one law for all coordinates, or one for each")
    return int(d)
