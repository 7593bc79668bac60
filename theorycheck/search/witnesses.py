"""Exact points: one that meets the hypotheses, and one that fails the claim."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import islice

from flint import arb, ctx

from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.signs import within
from theorycheck.kernel.verdicts import Verdict, refute, satisfies
from theorycheck.search.points.charts import Coordinates, extent
from theorycheck.search.points.descent import Descent, Enough, Probe
from theorycheck.search.points.exploring import explore
from theorycheck.search.points.margins import Level, Margin
from theorycheck.search.points.objective import MAX_REFINEMENTS, Objective
from theorycheck.search.points.rounding import ExactPoint, exact, is_rational, roughly, shrink
from theorycheck.search.samples import observed, samples_of
from theorycheck.syntax.claim import ANY, NONNEGATIVE, POSITIVE, Claim, Fact, compare
from theorycheck.syntax.expr import ONE, call
from theorycheck.syntax.traversal import has_binder, outer_subtrees

# The first glance takes at most so many points of each kind, and fewer where they are dear beside its price.
_GLANCE_SIMPLE, _GLANCE_CORNERS, _GLANCE_SAMPLES, _GLANCE_PRICE = 4, 8, 8, 3000
_EXAMPLE_SIMPLE, _EXAMPLE_SAMPLES, _EXAMPLE_EFFORT = 30, 3, 2
# So many points that look right may be turned down by the kernel: of each level in a round, and for an example.
_MAX_FALSE_ALARMS, _MAX_FALSE_EXAMPLES = 4, 12
_MAX_DOMAINS = 4
_LOGARITHMS_EFFORT = 3
# A failure that is shallower than this is deepened before it is rounded, at this price or for so many points.
_SHALLOW, _DEEPENING_PRICE, _DEEPENING_POINTS = -1e-3, 4000, 12
_DEEPENING_REACH, _DEEPENING_STEPS, _DEEPENING_FLATNESS = 2, 30, 0.1
# Rounding may make a failure this many times shallower, or as shallow as one that is still plain to see.
_ROUNDING_LOSS, _PLAIN_FAILURE = 16, -1e-4
# The point shown beside the smallest margin may have one this much larger, and cost this much to simplify.
_SHOWN_SLACK, _SHOWN_PRICE = 1.05, 16_000


def _sampled(objective: Objective) -> Iterator[Coordinates]:
    """The points on which the prover screens its goals, where the fact does not seem to hold."""
    samples, (expr, signs) = samples_of(objective.context), objective.fact
    # A guess at a sum or an integral is often unclear, and a closer look is slow.
    unclear = ANY if has_binder(expr) else 0
    for index, value in enumerate(samples[expr]):
        if not (observed([value]) or unclear) & signs:
            yield objective.chart.coordinates(samples.point(index, objective.claim.variables))


def _glance(objective: Objective) -> Iterator[Coordinates]:
    """The few points that are tried before any search for a proof."""
    affordable = _GLANCE_PRICE / objective.price
    yield from islice(objective.chart.simple_points(), min(_GLANCE_SIMPLE, round(affordable**0.5)))
    yield from islice(objective.chart.corners(), min(_GLANCE_CORNERS, int(affordable / 4)))
    yield from islice(_sampled(objective), _GLANCE_SAMPLES)


@lru_cache(maxsize=64)
def find_example(claim: Claim) -> ExactPoint | None:
    """A point that meets the hypotheses, as easy to quote as may be."""
    with ctx.workprec(PRECISION):
        objective, found = Objective(claim, Fact(-ONE, POSITIVE)), list[ExactPoint]()
        if objective.context.is_empty:
            return None

        def is_inside(coordinates: Coordinates) -> bool:
            return objective.look(coordinates).level == Level.FALSE

        for coordinates in filter(is_inside, islice(objective.chart.simple_points(), _EXAMPLE_SIMPLE)):
            if satisfies(claim, point := exact(objective, coordinates)):
                return point
        alarms = iter(range(_MAX_FALSE_EXAMPLES))

        def notice(margin: Margin, coordinates: Coordinates) -> None:
            if margin.level == Level.FALSE:
                found.extend(islice((p for p in shrink(objective, coordinates, is_inside) if satisfies(claim, p)), 1))
                if found or next(alarms, None) is None:
                    raise Enough

        with suppress(Enough):
            for coordinates in islice(_sampled(objective), _EXAMPLE_SAMPLES):
                notice(objective.look(coordinates), coordinates)
            if claim.variables:
                explore(objective, _EXAMPLE_EFFORT, notice)
    return found[0] if found else None


class Refuter:
    """The search for a witness, in rounds of rising effort."""

    def __init__(self, claim: Claim, keep_going: Callable[[], bool]) -> None:
        self.claim, self.keep_going = claim, keep_going
        self._links = [Objective(claim, fact) for fact in claim.statement.facts()]
        self._alarms: Counter[Level] = Counter()
        self._verdict: Verdict | None = None
        # Whether a calculator would confirm the witness. It would miss a divergence, or a pole at pi/2.
        self._is_plain = False

    @cached_property
    def _domains(self) -> list[Objective]:
        """An objective for each condition that the statement needs for its value, unless it is evident."""
        context = self._links[0].context
        parts = (part for link in self._links for part in outer_subtrees(link.fact.expr) if part.op in FUNCTIONS)
        facts = (fact for part in parts for fact in FUNCTIONS[part.op].necessary(*part.args))
        return [Objective(self.claim, fact) for fact in dict.fromkeys(facts) if not context.holds(fact)][:_MAX_DOMAINS]

    @cached_property
    def _exponents(self) -> list[Objective]:
        """The links with an exponential side, in logarithms. A slip in an exponent hardly shows near the value 1."""
        context, found = self._links[0].context, []
        for left, symbol, right in self.claim.statement.links():
            if "exp" in (left.op, right.op) and all(within(context.signs(x), NONNEGATIVE) for x in (left, right)):
                found.append(Objective(self.claim, compare(call("log", left), symbol, call("log", right))))
        return found

    @property
    def points(self) -> int:
        """How many points that meet the hypotheses were tried."""
        return sum(link.points for link in self._links)

    @property
    def _tightest(self) -> Objective | None:
        link = min(self._links, key=lambda link: link.lowest.margin)
        return link if link.lowest.margin.level < Level.OUTSIDE else None

    @property
    def margin(self) -> str | None:
        """The smallest margin seen."""
        if self._tightest is None:
            return None
        level, score = self._tightest.lowest.margin
        return score.str(2, radius=False) + (" (relative)" if level == Level.TRUE else "")

    @property
    def where(self) -> ExactPoint:
        """A point with about that margin."""
        if (link := self._tightest) is None:
            return {}
        (level, score), coordinates = link.lowest
        enough, limit = Margin(level, (score * _SHOWN_SLACK).mid()), link.spent + _SHOWN_PRICE
        found = shrink(link, coordinates, lambda p: link.spent < limit and link.look(p) <= enough)
        return dict(sorted((next(found, None) or roughly(link, coordinates)).items()))

    def search(self, effort: int) -> Verdict | None:
        """Effort 0 takes about a millisecond, 1 about ten, and each further round about three times the last."""
        if not self.claim.variables:
            return None if effort else refute(self.claim, {})
        if self._links[0].context.is_empty:
            return None
        with ctx.workprec(PRECISION):
            self._round(effort)
            if self._verdict is not None:
                # Unless the witness is plain, look a little further for one at which the claim has a value.
                for link in self._links:
                    link.seeks_gaps = False
                self._round(1)
                self._round(2)
        return self._verdict

    def _round(self, effort: int) -> None:
        if self._is_plain:
            return
        self._alarms.clear()
        objectives = list(self._links)
        if effort and self._verdict is None:
            objectives += self._domains
        if effort >= _LOGARITHMS_EFFORT:
            objectives += self._exponents
        for objective in objectives:
            if self._is_done(effort):
                return
            notice = partial(self._notice, objective, effort)
            if effort:
                explore(objective, max(effort - (objective in self._domains), 1), notice)
            else:
                objective.refinements = 0
                with suppress(Enough):
                    for coordinates in _glance(objective):
                        notice(objective.look(coordinates), coordinates)

    def _is_done(self, effort: int) -> bool:
        return self._is_plain or (effort > 0 and not self.keep_going())

    def _notice(self, objective: Objective, effort: int, margin: Margin, coordinates: Coordinates) -> None:
        if margin.level <= Level.TIE and self._alarms[margin.level] < _MAX_FALSE_ALARMS:
            self._alarms[margin.level] += 1
            self._confirm(objective, margin, coordinates)
        if self._is_done(effort):
            raise Enough

    def _confirm(self, objective: Objective, margin: Margin, coordinates: Coordinates) -> None:
        if self._verdict is not None and (margin.level != Level.FALSE or objective not in self._links):
            return
        objective.refinements, usual = MAX_REFINEMENTS, objective.refinements
        if margin.level == Level.TIE:
            margin = objective.look(coordinates)
        if margin.level == Level.FALSE and margin.score > _SHALLOW:
            margin, coordinates = _deepened(objective, Probe(margin, coordinates))
        if margin.level <= Level.TIE:
            # The simpler point must fail in the same way, and not by much less.
            enough = Margin(margin.level, (margin.score / _ROUNDING_LOSS).max(arb(_PLAIN_FAILURE)).mid())

            def accept(trial: Coordinates) -> bool:
                found = objective.look(trial)
                return found <= enough and (found.level != Level.UNDEFINED or found.level == margin.level)

            verdicts = (refute(self.claim, point) for point in shrink(objective, coordinates, accept))
            if (verdict := next(filter(None, verdicts), None)) is not None and verdict.witness is not None:
                is_subtle = verdict.name == "undefined" and any(map(has_binder, self.claim.statement.sides))
                is_clear = verdict.name == "refuted" and margin.level == Level.FALSE
                self._verdict, self._is_plain = verdict, not is_subtle and (is_clear or is_rational(verdict.witness))
        objective.refinements = usual


def _deepened(objective: Objective, start: Probe) -> Probe:
    """A worse failure nearby, which leaves room for rounding."""
    limit = objective.spent + max(_DEEPENING_PRICE, _DEEPENING_POINTS * objective.price)

    def look(trial: Coordinates) -> Margin:
        if objective.spent > limit:
            raise Enough
        return objective.look(trial)

    reach = max(_DEEPENING_REACH, extent(start.coordinates))
    descent = Descent(look, reach, _DEEPENING_STEPS, _DEEPENING_FLATNESS, lowest=start)
    with suppress(Enough):
        descent.simplex(start)
    return descent.lowest
