"""Means, variances and probabilities of variables with named laws, by seeded simulation.

A mean inside another, or under a range, is exact if it is linear. Otherwise it is simulated first, on other trials,
and its error and its limits pass through the rest as intervals.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import hypot, inf, log

import numpy as np
from flint import fmpq

from theorycheck.errors import InputError
from theorycheck.kernel.numerics.reals import Point
from theorycheck.knn.confidence import Trials
from theorycheck.knn.grids import Array
from theorycheck.knn.jobs import gather
from theorycheck.syntax.expr import Expr, node, number, var
from theorycheck.syntax.operators import INDEX, MEANS
from theorycheck.syntax.traversal import replace_parts, subtrees
from theorycheck.tightness.arrays import RANGES, Arrays, Shape, Terms, fixed, is_term, name_of, rational, spelt
from theorycheck.tightness.equations import Equation, solve
from theorycheck.tightness.laws import Law
from theorycheck.tightness.linear import exact_mean, exact_variance
from theorycheck.tightness.measurements import Measured, Sampling
from theorycheck.tightness.ranges import Cases
from theorycheck.tightness.space import Outcomes, Space, Variables, has_mean, names_in, space_of
from theorycheck.tightness.spans import Span, apply, widened
from theorycheck.tightness.tails import LEVELS, Boxes, lower_limit

MAX_TRIALS = 10**7
MAX_INNER_MEANS = 20_000
MAX_INNER_SIMULATIONS = 200
_USUAL_WORK = 10**8  # Entries of arrays, over all the usual trials.
_USUAL_TRIALS = (200, 100_000)
_DRAW_WORK = 4
_BATCH_CELLS = 2**17
_RECURSION_CELLS = 2**21  # A recursion takes many small steps, so it runs more trials at once.
_JOBS = 16
_LARGEST = 1e150
_SHOWN = 4
Tables = Mapping[str, Terms]


@dataclass(frozen=True)
class Means:
    """A mean, or a formula with means under a range, and the hypotheses on its variables."""

    tree: Expr
    hypotheses: tuple[Expr, ...]

    def measure(self, point: Point, sampling: Sampling) -> Measured:
        """Its value at a point of the grid."""
        hypotheses = tuple(fixed(tree, point) for tree in self.hypotheses)
        _check_conditions(hypotheses)
        return _estimate(fixed(self.tree, point), hypotheses, sampling)


@dataclass(frozen=True)
class Trial:
    """A `formula` without means, and all that one trial of it needs. With `pairs`, a trial is (Y - Y')^2/2."""

    formula: Expr
    variables: Mapping[str, Variables]
    equations: Sequence[Equation]
    pairs: bool

    def terms(self, columns: int, values: Callable[[Law, int], Span]) -> dict[str, Terms]:
        """A table for each name."""
        return {name: variables.terms(columns, values) for name, variables in self.variables.items()}

    def drawn(self, rng: np.random.Generator, count: int) -> dict[str, Terms]:
        """The draws of so many trials."""
        return self.terms(count, lambda law, rows: Span.of(law.draw(rng, (rows, count))))

    def values(self, arrays: Arrays, count: int) -> Span:
        """The formula's value in each column."""
        solve(arrays, self.equations)
        return arrays.of(self.formula).map(lambda values: np.broadcast_to(values, count))

    def outcomes(self, readings: Sequence[Tables], batch: int, seed: Sequence[int], count: int) -> list[Span]:
        """So many trials, for each reading of the inner means."""
        rng, found = np.random.default_rng(seed), [list[Span]() for _ in readings]
        for start in range(0, count, batch):
            size = min(batch, count - start) * (1 + self.pairs)
            draws = self.drawn(rng, size)
            for spans, tables in zip(found, readings, strict=True):
                own = {
                    name: _copied(terms) if self.variables[name].is_defined else terms for name, terms in draws.items()
                }
                span = self.values(Outcomes({**own, **tables}), size)
                if span.is_plain:
                    _check_values(span.lo, draws)
                spans.append(_half_square(span, np.s_[::2], np.s_[1::2]) if self.pairs else span)
        return list(map(_joined, found))


class InnerMeans:
    """Takes the means out of trees, and puts in terms of new sequences, whose values are then found."""

    def __init__(self, hypotheses: tuple[Expr, ...]) -> None:
        self.hypotheses, self.space = hypotheses, space_of(hypotheses)
        self.wanted: dict[str, tuple[Shape, dict[int, tuple[Expr, tuple[Expr, ...]]]]] = {}

    def trial(self, formula: Expr, cases: Cases, pairs: bool = False) -> Trial:
        """The formula and the equations that it needs, each without its means."""
        formula = self._without_means(formula, cases, ())
        names, equations = sorted(names_in(formula) & self.space.variables.keys()), []
        for name in names:
            for equation in (each for each in self.space.equations if each.name == name):
                if name in self.space.sources(part for part in subtrees(equation.formula) if part.op in MEANS):
                    raise InputError(f"the equation for {name} holds a mean that depends on {name}")
                equations.append(equation._replace(formula=self._without_means(equation.formula, equation.cases, ())))
                names += sorted(names_in(equations[-1].formula) & self.space.variables.keys() - {*names})
        return Trial(formula, {name: self.space.variables[name] for name in names}, equations, pairs)

    def readings(self, trial: Trial, sampling: Sampling) -> list[Tables]:
        """The sequences' values. If any is simulated, also their ranges of one error, and of their limits."""
        read = set().union(*map(names_in, (trial.formula, *(each.formula for each in trial.equations))))
        exact = {name: terms for name, terms in self.space.moments(self.space.variables).items() if name in read}
        tasks = dict.fromkeys(task for _, rows in self.wanted.values() for task in rows.values())
        if len(tasks) > MAX_INNER_SIMULATIONS:
            raise InputError(f"a formula is limited to {MAX_INNER_SIMULATIONS} different means that need a simulation")
        share = replace(sampling, chance=sampling.chance / max(len(tasks), 1), depth=sampling.depth + 1)
        found = {task: _estimate(*task, replace(share, parts=sampling.parts * len(tasks))) for task in tasks}
        readings = [dict(exact) for _ in range(3 if tasks else 1)]
        for name, (shape, rows) in self.wanted.items():
            table = np.zeros((4, shape.size, 1))
            for row, task in rows.items():
                table[:, row, 0] = found[task].value, found[task].error, *(found[task].limits or ())
            value, error, low, high = table
            spans = Span.of(value), widened(value - error, value + error), widened(low, high)
            for reading, span in zip(readings, spans, strict=False):
                reading[name] = Terms(shape, span)
        return list(readings)

    def _without_means(self, tree: Expr, cases: Cases, binders: tuple[Expr, ...]) -> Expr:
        if not has_mean(tree):
            return tree
        if tree.op not in MEANS:
            inside = [
                (*binders, tree) if tree.op in RANGES and not place else binders for place in range(len(tree.args))
            ]
            return node(
                tree.op, *(self._without_means(arg, cases, b) for arg, b in zip(tree.args, inside, strict=True))
            )
        exact = None if has_mean(tree.args[0]) else _EXACT[tree.op](tree.args[0], self.space)
        return exact or self._tabulated(tree, cases, binders)

    def _tabulated(self, mean: Expr, cases: Cases, binders: tuple[Expr, ...]) -> Expr:
        """A term of a new sequence, with the mean's free indices."""
        letters = sorted(mean.free & {*cases.indices, *(binder.args[1].name for binder in binders)})
        needed, entered = set(letters), []
        for binder in reversed(binders):
            if binder.args[1].name in needed:
                needed = needed - binder.args[1].free | binder.args[2].free | binder.args[3].free
                entered.append(binder)
        for binder in reversed(entered):
            cases = cases.inside(binder)[0]
        indices = [cases.indices[letter] for letter in letters]
        shape, name = Shape.around(indices), f"inner {len(self.wanted)}"
        rows = np.unique(shape.rows(indices)).tolist()
        if len(rows) > MAX_INNER_MEANS:
            raise InputError(f"a mean that is not linear may stand at up to {MAX_INNER_MEANS:,} values of its indices")
        points = {row: dict(zip(letters, map(fmpq, shape.indices(row)), strict=True)) for row in rows}
        self.wanted[name] = shape, {row: _least(fixed(mean, point), self.hypotheses) for row, point in points.items()}
        return node(name + INDEX, *map(var, letters))


_EXACT: dict[str, Callable[[Expr, Space], Expr | None]] = {
    "Expect": exact_mean,
    "Var": exact_variance,
    "Prob": lambda *_: None,
}


def _least(tree: Expr, hypotheses: tuple[Expr, ...]) -> tuple[Expr, tuple[Expr, ...]]:
    """The same question about a plain variable, if the tree reads one draw. Then like means are simulated once."""
    space = space_of(hypotheses)
    terms = [part for part in subtrees(tree) if is_term(part) and name_of(part) in space.variables]
    if len(terms) != 1 or (law := space.law_of(terms[0])) is None:
        return tree, hypotheses
    plain, parameters = var(name_of(terms[0])), (number(rational(each)) for each in law.parameters)
    return replace_parts(tree, {terms[0]: plain}), (node("law", plain, node(law.name, *parameters)),)


@lru_cache(maxsize=2**12)
def _check_conditions(hypotheses: tuple[Expr, ...]) -> None:
    """The laws and equations fix all that there is, so any other hypothesis must follow from them."""
    for condition, cases in space_of(hypotheses).conditions:
        inner = InnerMeans(hypotheses)
        trial = inner.trial(condition, cases)
        if not inner.wanted:
            arrays = Outcomes({**trial.terms(1, _support), **inner.readings(trial, Sampling())[0]})
            solve(arrays, trial.equations)
            if (arrays.of(trial.formula, cases.frame).lo == 1).all():
                continue
        raise InputError(
            f"the hypothesis {condition} is not seen to follow from the laws, and a simulation cannot impose it; "
            "leave it out or, for a mean given an event A, write Expect(Y*Ind(A))/Prob(A)"
        )


@lru_cache(maxsize=2**15)
def _estimate(tree: Expr, hypotheses: tuple[Expr, ...], sampling: Sampling) -> Measured:
    tree, hypotheses = _least(tree, hypotheses)
    if is_quotient(tree):
        return _quotient(tree, hypotheses, sampling)
    inner = InnerMeans(hypotheses)
    if tree.op not in MEANS:
        trial = inner.trial(tree, Cases())
        if any(variables.laws for variables in trial.variables.values()):
            raise InputError(f"{tree} is random; put it inside Expect, Var or Prob")
        spans = [trial.values(Outcomes({**trial.terms(1, _support), **t}), 1) for t in inner.readings(trial, sampling)]
        _check_values(spans[0].lo, {})
        (value, _), (low, high), limits = ([end.item() for end in span] for span in (spans * 3)[:3])
        rounding = Trials(np.full(2, value)).estimate.error
        return Measured(value, max(high - value, value - low, rounding), (limits[0] - rounding, limits[1] + rounding))
    trial = inner.trial(tree.args[0], Cases(), pairs=tree.op == "Var")
    inner.space.check_independent(trial.variables)
    sampling = replace(sampling, chance=sampling.chance / 2) if inner.wanted else sampling
    return _simulated(trial, inner.readings(trial, sampling), inner.space, sampling, _is_event(tree))


def is_quotient(tree: Expr) -> bool:
    """Whether it is a mean over a probability, as a mean given an event is."""
    return tree.op == "div" and tree.args[0].op in ("Expect", "Prob") and tree.args[1].op == "Prob"


def _quotient(tree: Expr, hypotheses: tuple[Expr, ...], sampling: Sampling) -> Measured:
    """E Y/P(A) is r + E[Y - r Ind(A)]/P(A). With r a first estimate from other trials, the two errors do not add."""
    half = replace(sampling, chance=sampling.chance / 2)
    above, below = (_estimate(mean, hypotheses, replace(half, depth=half.depth + 1)) for mean in tree.args)
    if not below.value:
        raise InputError(f"no trial met the event of {tree.args[1]}; add `trials`")
    body, event = (mean.args[0] if mean.op == "Expect" else node("Ind", mean.args[0]) for mean in tree.args)
    first = above.value / below.value
    rest = _estimate(node("Expect", body - number(rational(first)) * event), hypotheses, half)
    low, high = apply("div", *(Span(*map(np.array, part.limits or ())) for part in (rest, below)))
    error = hypot(rest.error, rest.value * below.error / below.value) / below.value
    return Measured(first + rest.value / below.value, error, (first + float(low), first + float(high)))


def _simulated(trial: Trial, readings: Sequence[Tables], space: Space, sampling: Sampling, is_event: bool) -> Measured:
    first = Outcomes({**trial.drawn(np.random.default_rng(0), 1), **readings[0]})
    trial.values(first, 1)
    draws = sum(variables.shape.size for variables in trial.variables.values())
    work = (first.work + _DRAW_WORK * draws + 1) * (1 + trial.pairs) * sampling.parts
    batch = max(1, (_RECURSION_CELLS if trial.equations else _BATCH_CELLS) // max(first.largest, draws))
    plan = sampling.plan(int(np.clip(_USUAL_WORK // work, *_USUAL_TRIALS)))
    if (count := plan.trials or 0) > MAX_TRIALS or plan.seed < 0:
        raise InputError(f"a simulation takes up to {MAX_TRIALS:,} trials, and a seed that is not negative")
    size = max(batch, -(-count // _JOBS))
    jobs = [
        partial(trial.outcomes, readings, batch, (plan.seed, sampling.depth, start), min(size, count - start))
        for start in range(0, count, size)
    ]
    spans = list(map(_joined, zip(*gather(jobs, plan.workers, plan.scheduler, "trials"), strict=True)))
    (outcomes, _), spread, (lows, highs) = (spans * 3)[:3]
    if is_event:
        value, error = Trials(outcomes > 0).estimate
        limits = Trials(lows > 0).limits(sampling.chance)[0], Trials(highs > 0).limits(sampling.chance)[1]
    else:
        value, error = Trials(outcomes).estimate
        (floors, ceilings), events = _ladder(trial, readings[-1], space, batch)
        half = sampling.chance / 2
        limits = lower_limit(lows, floors, events, half), -lower_limit(-highs, -ceilings, events, half)
        if outcomes.min() == outcomes.max():  # What no trial has met may still count, about as one more trial would.
            error = max(error, (limits[1] - limits[0]) / (-2 * log(half)))
    return Measured(value, hypot(error, float(np.mean(spread.hi - spread.lo)) / 2), limits)


def _ladder(trial: Trial, tables: Tables, space: Space, batch: int) -> tuple[Span, int]:
    """An outcome's interval at each level, and the number of events that may put it outside."""
    spans, events = [], 0
    tables = {**space.moments(trial.variables), **tables}
    for levels in np.split(LEVELS, [*range(batch, len(LEVELS) - 1, batch), -1]):
        terms = trial.terms(len(levels), partial(_box, levels))
        boxes = Boxes(terms, space, levels)
        boxes.terms |= tables
        try:
            spans.append(widened(*trial.values(boxes, len(levels))))
        except InputError:  # A random range may be endless, or reach beyond the terms that there are.
            spans.append(Span(np.full(len(levels), -inf), np.full(len(levels), inf)))
        events = max(events, boxes.events)
    span = _joined(spans)
    return (_half_square(span, np.s_[:], np.s_[:]), 2 * events) if trial.pairs else (span, events)


def _box(levels: Array, law: Law, _: int) -> Span:
    return law.box(levels).map(np.atleast_2d)


def _support(law: Law, _: int) -> Span:
    return law.support.map(np.atleast_2d)


def _is_event(mean: Expr) -> bool:
    return mean.op == "Prob" or (mean.op == "Expect" and mean.args[0].op == "Ind")


def _half_square(span: Span, first: slice, second: slice) -> Span:
    gap = apply("add", span.map(lambda values: values[first]), apply("neg", span.map(lambda values: values[second])))
    return apply("pow", gap, Span.of(2)).map(lambda values: values / 2)


def _joined(spans: Sequence[Span]) -> Span:
    if all(span.is_plain for span in spans):
        return Span.of(np.concatenate([span.lo for span in spans]))
    return Span(*map(np.concatenate, zip(*spans, strict=True)))


def _copied(terms: Terms) -> Terms:
    return Terms(terms.shape, terms.values.map(np.copy), None if terms.known is None else terms.known.copy())


def _check_values(values: Array, draws: Tables) -> None:
    for column in np.flatnonzero(~(np.abs(values) < _LARGEST))[:1]:
        shown = [
            f"{spelt(name, terms.shape.indices(row))} = {drawn:.4g}"
            for name, terms in draws.items()
            for row, drawn in enumerate(terms.values.lo[: _SHOWN + 1, column])
            if not np.isnan(drawn)
        ]
        where = " in a trial with " * bool(shown) + ", ".join([*shown[:_SHOWN], *["..."] * (len(shown) > _SHOWN)])
        raise InputError(f"a part {'has no value' if np.isnan(values[column]) else 'is too large for a double'}{where}")
