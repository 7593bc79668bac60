"""A bound's formulas at a point, in ball arithmetic, with the errors of measurements carried through them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from flint import arb, ctx
from mpmath import mpf

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.evaluators import Enclosures, Values
from theorycheck.kernel.numerics.intervals import Interval
from theorycheck.kernel.numerics.points import Undefined, precisions
from theorycheck.kernel.numerics.reals import Real, ball, is_known, signs_of
from theorycheck.knn.models import Model, build
from theorycheck.syntax.expr import Expr
from theorycheck.syntax.traversal import surface
from theorycheck.tightness.arrays import between
from theorycheck.tightness.bounds import FORMULA, Bound, WrittenFormula, measured, simulated
from theorycheck.tightness.formula_model import FormulaModel, formula_model
from theorycheck.tightness.measurements import EXPERIMENT, MEASUREMENTS, Measured, Sampling, measure

Point = Mapping[str, Real]
WORKING_BITS = 192
_BITS = 1728
MAX_EFFORT = 64


class NoisyValue(NamedTuple):
    """A value, and two ranges around it that hold the rounding and the errors of quadrature.

    Of each simulation, `spread` holds one standard error, and `limits` the confidence limits. One of those may be
    infinite, which no ball could show without losing the other.
    """

    value: arb
    spread: arb
    limits: Interval


def middle(number: arb) -> mpf:
    """The centre of a ball, at any size."""
    return mpf(tuple(map(int, number.mid().man_exp())))


@dataclass(frozen=True)
class Evaluator:
    """Evaluates the formulas of one bound. A formula without a value raises `InputError` with its place."""

    bound: Bound
    sampling: Sampling

    def exact(self, formula: WrittenFormula, point: Point) -> Real:
        """The value, as a rational where it is one."""
        return self._values(formula, point)[0]

    def number(self, formula: WrittenFormula, point: Point) -> float:
        """The value as a double."""
        return float(ball(self.exact(formula, point)))

    def read(self, formula: WrittenFormula, point: Point) -> NoisyValue:
        """The value with its error."""
        centre, spread, limits = self._values(formula, point)
        with ctx.workprec(WORKING_BITS):
            return NoisyValue(ball(centre).mid(), ball(spread), limits)

    def knows_error(self, formula: WrittenFormula, point: Point) -> bool:
        """Whether each experiment in the formula has an error. One without counts as exact in a `spread`."""
        calls = (call for call in measured(formula.tree) if call.op == EXPERIMENT)
        return all(self._experiment(formula, call, point).error < inf for call in calls)

    def allows(self, point: Point) -> bool:
        """Whether the point may satisfy the bound's hypotheses."""

        def at(tree: Expr) -> Real:
            return self.exact(WrittenFormula("a hypothesis", tree, self.bound.place), point)

        facts = (fact for hypothesis in self.bound.given for fact in hypothesis.facts())
        whole = all(ball(at(tree)).contains_integer() for tree in self.bound.integers.values())
        return whole and all(signs_of(at(fact.expr)) & fact.signs for fact in facts)

    def _values(self, formula: WrittenFormula, point: Point) -> tuple[Real, Real, Interval]:
        calls = measured(formula.tree)
        try:
            for bits in precisions(_BITS):
                with ctx.workprec(bits):
                    centres, spreads, limits = Values(point), Values(point), {}
                    for call in calls:
                        value, error, ends = self._measure(formula, call, centres)
                        centres[call], spreads[call] = arb(value), arb(value, error if error < inf else 0)
                        if ends:
                            limits[call] = between(*ends)
                    centre = centres[formula.tree]
                    # A value that is 0 by cancellation never gains relative accuracy.
                    is_zero = bits == _BITS and abs(ball(centre)) < 1e-300
                    if is_zero or (is_known(centre) and ball(centre).rel_accuracy_bits() > 40):
                        spreads = spreads if calls else centres
                        return centre, spreads[formula.tree], _enclosed(formula.tree, spreads, limits)
        except Undefined:
            fault = "has no value"
        else:
            fault = "cannot be computed to ten digits"
        advice = "change the grid, or add `given`"
        if formula.is_simulated:
            advice = f"an event that no trial met has the chance 0 here, so add `trials`, {advice}"
        raise formula.place.error(f"{formula.text} {fault}{_at(point)}; {advice}")

    def _measure(self, formula: WrittenFormula, call: Expr, values: Values) -> Measured:
        if call.op == EXPERIMENT:
            return self._experiment(formula, call, values.point)
        measurement, point = MEASUREMENTS[call.op], values.point
        arguments: dict[str, Any] = {}
        if "model" in measurement.needs:
            arguments["model"] = self._model(point)
        if "x" in measurement.needs:
            arguments["x"] = tuple(self.number(coordinate, point) for coordinate in self.bound.x)
        try:
            for name, argument in zip(measurement.parameters, call.args, strict=True):
                arguments[name] = _argument(name, values[argument])
            if measurement.usual_trials:
                arguments["plan"] = self.sampling.plan(measurement.usual_trials(arguments["n"]))
            return measure(call.op, self.sampling.chance, **arguments)
        except InputError as error:
            raise formula.place.error(f"{call.op}{_at(point)}: {error}") from None

    def _experiment(self, formula: WrittenFormula, call: Expr, point: Point) -> Measured:
        try:
            return self.bound.experiments[int(call.args[0].name)].measure(point, self.sampling)
        except InputError as error:
            raise formula.place.error(f"{formula.text}{_at(point)}: {error}") from None

    def _model(self, point: Point) -> Model | FormulaModel:
        if self.bound.model == FORMULA:
            return formula_model(self.bound.settings, point)
        values = {key: [self.exact(part, point) for part in parts] for key, parts in self.bound.settings.items()}
        settings: dict[str, Any] = {"link": self.bound.link} if self.bound.link else {}
        try:
            for key, parts in values.items():
                numbers = tuple(_argument(key, part) for part in parts)
                if key in ("d", "noise") and len(numbers) != 1:
                    raise InputError(f"{key} is one number")
                settings[key] = numbers[0] if key in ("d", "noise") else numbers
            return build(self.bound.model, settings)
        except InputError as error:
            raise self.bound.place.error(str(error)) from None


def _enclosed(tree: Expr, spreads: Values, limits: Mapping[Expr, Interval]) -> Interval:
    """The values that a formula may have, with each simulation within its limits."""
    if not limits:
        return Interval.point(spreads[tree])
    known = Enclosures({})
    known.update({part: Interval.point(spreads[part]) for part in surface(tree) if not simulated(part)})
    known.update(limits)
    return known[tree]


def _argument(name: str, value: Real) -> int | float:
    number = ball(value)
    if not abs(number) < 1e300:
        raise InputError(f"{name} is too large, or has no value")
    if name not in ("n", "k", "d"):
        return float(number)
    if (whole := number.unique_fmpz()) is None:
        raise InputError(f"{name} must be a whole number, not {float(number):g}; use floor()")
    return int(whole)


def _at(point: Point) -> str:
    return " at " * bool(point) + ", ".join(f"{name} = {float(ball(value)):g}" for name, value in point.items())
