"""Values for a claim's hidden constants, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy

from theorycheck.asymptotics.solving import Needs, Solver
from theorycheck.asymptotics.steps import scalar_claim
from theorycheck.constants.clock import Clock
from theorycheck.constants.decimals import beside, is_beyond, whole_beside
from theorycheck.constants.question import Question
from theorycheck.constants.spelling import tidied
from theorycheck.constants.surveys import Survey, survey
from theorycheck.constants.workable import find_formula
from theorycheck.kernel.algebra import Poly
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.eventual.openings import Opening
from theorycheck.kernel.eventual.orders import LARGE
from theorycheck.search.roots import roots
from theorycheck.syntax.expr import ONE, ZERO, Expr, call, number, product, total, var
from theorycheck.syntax.traversal import substitute

Values = dict[str, Expr]
_EASINGS, _SIZES = (1, 2, 10, 100, 10**4, 10**9), (1, 2, 4, 10, 100, 10**4, 10**9)
_SURVEY_SHARE, _FORMULA_SHARE = 0.3, 0.4


def open_aims(opening: Opening, values: Values) -> list[Aim]:
    """The aims of a proof, where the constants without a value stand for any positive numbers."""
    loose, template = copy(opening), copy(opening.template)
    names = [name for name in template.constants if name not in values]
    template.plain = (*template.plain, *(relation(var(name), ">", ZERO) for name in names))
    loose.template, loose.fixed = template, opening.fixed.union(names)
    return loose.holding(tuple(values.get(name, var(name)) for name in template.constants))


def eased(opening: Opening, values: Values, factor: Expr) -> Values:
    """Each constant, or 1 if it has no value, moved by the factor to the side on which the claim is easier."""
    scene = opening.scene(tuple(ONE for _ in opening.template.constants))
    moved = {
        n: values.get(n, ONE) * (factor if side == LARGE else 1 / factor)
        for n, side in opening.template.constants.items()
    }
    return {name: value if factor is ONE else tidied(value, scene.context) for name, value in moved.items()}


def from_expansion(opening: Opening, solver: Solver) -> Iterator[Values]:
    """Each constant is put a little past the value at which its comparison ties in the limit."""
    values: Values = {}
    for _ in opening.template.constants:
        solver.open = frozenset(opening.template.constants) - values.keys()
        try:
            for aim in open_aims(opening, values):
                solver(aim)
            break
        except Needs as need:
            name = max(need.formula.free & solver.open)
            others = dict.fromkeys(need.formula.free - opening.fixed - {name}, ZERO)
            ties = roots(need.aim.context, substitute(need.formula, others), name)
            values[name] = _past(ties[0].value, opening.template.constants[name], need.aim) if ties else ONE
            if name.startswith("k") and not values[name].free:
                values[name] = whole_beside(values[name], LARGE)
        finally:
            solver.open = frozenset()
    yield from (eased(opening, values, number(factor)) for factor in _EASINGS)


def _past(tie: Expr, side: int, aim: Aim) -> Expr:
    """A positive value on the easy side of the tie."""
    if not tie.free:
        if not is_beyond(tie, ZERO, 1):
            return ONE
        return beside(tie * (ONE * 5 / 4 if side == LARGE else ONE * 4 / 5), side, 1)
    if aim.ask(tie, ">", ZERO).is_evident:
        return tidied(tie * 2 if side == LARGE else tie / 2, aim.context)
    if side != LARGE:
        return ONE
    # The sizes of its terms make a bound whose sign is evident, as that of the tie's own size may not be.
    terms = (Poly.of(powers, scale).expr for powers, scale in aim.context.normal(tie).ordered)
    return 1 + total(aim.context.normal(call("abs", term)).expr for term in terms)


def by_size(opening: Opening) -> Iterator[Values]:
    """Ever larger numbers. Formulas in the variables that the constants may depend on come before the large ones."""
    scene = opening.scene(tuple(ONE for _ in opening.template.constants))
    formulas = list(growing_formulas(scene, opening.fixed))
    for size in (*map(number, _SIZES[:3]), *formulas, *map(number, _SIZES[3:])):
        yield eased(opening, {}, size)


def growing_formulas(scene: Aim, parameters: frozenset[str]) -> Iterator[Expr]:
    """Formulas that are at least 1, and grow ever faster as a parameter gets large or close to 0."""
    names = [var(name) for name in sorted(parameters)]
    large = [
        x if scene.ask(x, ">=", ONE).is_evident else 1 + (x if scene.ask(x, ">=", ZERO).is_evident else call("abs", x))
        for x in names
    ]
    small = [1 + 1 / x for x in names if scene.ask(x, ">", ZERO).is_evident and not scene.ask(x, ">=", ONE).is_evident]
    sizes = list(dict.fromkeys([*large, *small, product(large + small)])) if names else []
    for form in (lambda s: s, lambda s: s**2, lambda s: s**4, lambda s: call("exp", s), lambda s: s**s):
        yield from (scale * form(size) for size in sizes for scale in (1, 10, 100))


class Surveys:
    """What the optimiser sees of each constant that stands alone in a plain comparison, if no hypothesis has one."""

    def __init__(self, opening: Opening, clock: Clock) -> None:
        self.opening, self.clock = opening, clock
        self.questions: list[Question] = []
        constants = opening.template.constants
        for aim in [] if opening.template.sizes else open_aims(opening, {}):
            names = aim.link.free & constants.keys()
            if len(names) == 1 and aim.link.is_scalar and aim.link.symbols != ("==",):
                plain = aim._replace(given=tuple(h for h in aim.given if not h.free & constants.keys()))
                self.questions.append(Question(scalar_claim(plain), min(names), constants[min(names)]))
        own = Clock(clock.share(_SURVEY_SHARE)) if self.questions else clock
        self.found: list[Survey | None] = [survey(question, own) for question in self.questions]

    def values(self) -> Iterator[Values]:
        """A little past the extremes, or formulas where an extreme grows with a variable that is allowed."""
        values: Values = {}
        for question, found in zip(self.questions, self.found, strict=True):
            if found and not found.is_unbounded and is_beyond(found.value, ONE / 10**30, 1):
                values[question.name] = beside(found.value * (1 + ONE * question.side / 20), question.side, 2)
            elif self.opening.fixed and (
                trial := find_formula(question, self.opening.fixed, Clock(self.clock.share(_FORMULA_SHARE)))
            ):
                values[question.name] = trial.value
        yield from (eased(self.opening, values, number(factor)) for factor in (1, 2, 20) if values)
