"""What the kernel knows of one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from flint import arb, fmpq

from theorycheck.kernel.numerics import monotonicity
from theorycheck.kernel.numerics.intervals import End, Interval, above, below
from theorycheck.kernel.numerics.reals import NAN, Real, ball, signs_of
from theorycheck.syntax.claim import ANY, Fact
from theorycheck.syntax.expr import Expr

Cases = list[list[Fact]]  # Alternatives, each a conjunction.
Condition = Callable[..., Cases]


@dataclass(frozen=True)
class Function:
    """One row. From `domain` on, the fields take the arguments as trees.

    - `value`: on balls; finite only if the function is defined on all of them.
    - `exact`: on rationals; the value if it is rational, short and easily known, else None.
    - `enclose`: on intervals; holds the value at each point where there is one.
    - `domain`: there is a value wherever a case holds, and nowhere else but where a case of `doubtful` holds.
    - `doubtful`: conventions differ here, so the kernel gives no value and does not call the point undefined.
    - `necessary`: facts that hold wherever there is a value.
    - `partials`: None where there is no formula. A formula has a value wherever the function is smooth.
    - `smooth`: where a case holds, the function is infinitely differentiable nearby in the arguments with a partial.
    - `smooth_alone`: wider cases, for when only the argument at that position moves.
    - `continuous`: restricted to the set where one case holds, it is continuous in the arguments with a partial.
    """

    value: Callable[..., arb]
    exact: Callable[..., fmpq | None]
    enclose: Callable[..., Interval]
    domain: Condition
    doubtful: Condition
    necessary: Callable[..., list[Fact]]
    partials: Callable[..., tuple[Expr | None, ...]]
    smooth: Condition
    continuous: Condition
    smooth_alone: Mapping[int, Condition] = field(default_factory=dict)

    def at(self, *args: Real) -> Real:
        """The value, exact if possible."""
        exact = self.exact(*args) if all(isinstance(arg, fmpq) for arg in args) else None
        return self.value(*map(ball, args)) if exact is None else exact


def _pruned(condition: Condition) -> Condition:
    """The same condition, with the facts about literals decided."""

    def holds(fact: Fact) -> bool:
        return fact.expr.rational is None or bool(signs_of(fact.expr.rational) & fact.signs)

    def cases(*args: Expr) -> Cases:
        possible = (case for case in condition(*args) if all(map(holds, case)))
        open_cases = [[fact for fact in case if fact.expr.rational is None] for case in possible]
        return [[]] if [] in open_cases else open_cases

    return cases


def _shared(cases: Cases) -> list[Fact]:
    """What all the cases say of the same expression."""
    facts = []
    for expr in dict.fromkeys(fact.expr for fact in (cases[0] if cases else ())):
        signs = 0
        for case in cases:
            signs |= next((fact.signs for fact in case if fact.expr is expr), ANY)
        if signs != ANY:
            facts.append(Fact(expr, signs))
    return facts


def function(
    evaluate: Callable[..., arb],
    shape: monotonicity.Shape,
    partials: Callable[..., Expr | None | tuple[Expr | None, ...]],
    domain: Condition = lambda *_: [[]],
    *,
    smooth: Condition | None = None,
    continuous: Condition | None = None,
    alone: Mapping[int, Condition] | None = None,
    doubtful: Condition = lambda *_: [],
    implied: Callable[..., Iterable[Fact]] | None = None,
    exact: Callable[..., fmpq | None] = lambda *_: None,
) -> Function:
    """A row. Unless it says otherwise, a function is smooth and continuous on its domain."""

    def value(*args: arb) -> arb:
        for arg in args:
            if not arg.is_finite():  # Arb lets some nans vanish.
                return NAN
        result = evaluate(*args)
        return result if result.is_finite() else NAN

    def at(*ends: End) -> Interval:
        finite = [end for end in ends if end is not None]
        result = row.at(*finite) if len(finite) == len(ends) else NAN
        return Interval(below(result), above(result))

    def as_tuple(*args: Expr) -> tuple[Expr | None, ...]:
        formulas = partials(*args)
        return formulas if isinstance(formulas, tuple) else (formulas,)

    def necessary(*args: Expr) -> list[Fact]:
        return list(implied(*args)) if implied else _shared(row.domain(*args) + row.doubtful(*args))

    row = Function(
        value,
        exact,
        lambda *box: shape(at, *box),
        _pruned(domain),
        _pruned(doubtful),
        necessary,
        as_tuple,
        _pruned(smooth or domain),
        _pruned(continuous or domain),
        {position: _pruned(condition) for position, condition in (alone or {}).items()},
    )
    return row
