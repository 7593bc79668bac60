"""Exact points: one that meets the hypotheses, and one that fails the claim."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from random import Random

from flint import arb, ctx

from theorycheck.kernel.numerics.functions import FUNCTIONS
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.signs import within
from theorycheck.kernel.verdicts import Verdict, refute, satisfies
from theorycheck.search.points.charts import Places
from theorycheck.search.points.descent import Descent
from theorycheck.search.points.exploring import Enough, explore
from theorycheck.search.points.readings import Level, Reading
from theorycheck.search.points.rounding import Point, exact, is_rational, roughly, shrink
from theorycheck.search.points.terrain import Terrain
from theorycheck.search.samples import observed, samples_of
from theorycheck.syntax.claim import ANY, NONNEGATIVE, POSITIVE, Claim, Fact, compare
from theorycheck.syntax.expr import ONE, call
from theorycheck.syntax.traversal import has_binder, outer_subtrees

_FIRST_POINTS, _FIRST_PRICE = 4, 3000
_MAX_FALSE_ALARMS = 4
_DEEPENING = 4000


def _sampled(terrain: Terrain) -> Iterator[Places]:
    """The points on which the prover screens its goals, where the fact does not seem to hold."""
    samples, (expr, signs) = samples_of(terrain.context), terrain.fact
    # A guess at a sum or an integral is often unclear, and a closer look is slow.
    unclear = ANY if has_binder(expr) else 0
    for index, value in enumerate(samples[expr]):
        if not (observed([value]) or unclear) & signs:
            yield terrain.chart.places(samples.point(index, terrain.claim.variables))


@lru_cache(maxsize=64)
def find_example(claim: Claim) -> Point | None:
    """A point that meets the hypotheses, as easy to quote as may be."""
    with ctx.workprec(PRECISION):
        terrain, found = Terrain(claim, Fact(-ONE, POSITIVE)), list[Point]()
        if terrain.context.is_empty:
            return None

        def is_inside(places: Places) -> bool:
            return terrain.look(places).level == Level.FALSE

        for places in filter(is_inside, islice(terrain.chart.simple_points(), 30)):
            if satisfies(claim, point := exact(terrain, places)):
                return point
        alarms = iter(range(3 * _MAX_FALSE_ALARMS))

        def notice(reading: Reading, places: Places) -> None:
            if reading.level == Level.FALSE:
                found.extend(islice((p for p in shrink(terrain, places, is_inside) if satisfies(claim, p)), 1))
                if found or next(alarms, None) is None:
                    raise Enough

        with suppress(Enough):
            for places in islice(_sampled(terrain), 3):
                notice(terrain.look(places), places)
            if claim.variables:
                explore(terrain, 2, notice)
    return found[0] if found else None


class Refuter:
    """The search for a witness, in rounds of rising effort."""

    def __init__(self, claim: Claim, keep_going: Callable[[], bool]) -> None:
        self.claim, self.keep_going = claim, keep_going
        self._links = [Terrain(claim, fact) for fact in claim.statement.facts()]
        self._alarms: Counter[Level] = Counter()
        self._verdict: Verdict | None = None
        # Whether a calculator would confirm the witness. It would miss a divergence, or a pole at pi/2.
        self._is_plain = False

    @cached_property
    def _domains(self) -> list[Terrain]:
        """A terrain for each condition that the statement needs for its value, unless it is evident."""
        context = self._links[0].context
        parts = (part for link in self._links for part in outer_subtrees(link.fact.expr) if part.op in FUNCTIONS)
        facts = (fact for part in parts for fact in FUNCTIONS[part.op].necessary(*part.args))
        return [Terrain(self.claim, fact) for fact in dict.fromkeys(facts) if not context.holds(fact)][:4]

    @cached_property
    def _exponents(self) -> list[Terrain]:
        """The links with an exponential side, in logarithms. A slip in an exponent hardly shows near the value 1."""
        context, found = self._links[0].context, []
        for left, symbol, right in self.claim.statement.links():
            if "exp" in (left.op, right.op) and all(within(context.signs(x), NONNEGATIVE) for x in (left, right)):
                found.append(Terrain(self.claim, compare(call("log", left), symbol, call("log", right))))
        return found

    @property
    def points(self) -> int:
        """How many points that meet the hypotheses were tried."""
        return sum(link.points for link in self._links)

    @property
    def _tightest(self) -> Terrain | None:
        link = min(self._links, key=lambda link: link.lowest[0])
        return link if link.lowest[0].level < Level.OUTSIDE else None

    @property
    def margin(self) -> str | None:
        """The smallest margin seen."""
        if self._tightest is None:
            return None
        level, score = self._tightest.lowest[0]
        return score.str(2, radius=False) + (" (relative)" if level == Level.TRUE else "")

    @property
    def where(self) -> Point:
        """A point with about that margin."""
        if (link := self._tightest) is None:
            return {}
        (level, score), places = link.lowest
        enough, limit = Reading(level, (score * 1.05).mid()), link.spent + 4 * _DEEPENING
        found = shrink(link, places, lambda p: link.spent < limit and link.look(p) <= enough)
        return dict(sorted((next(found, None) or roughly(link, places)).items()))

    def search(self, effort: int) -> Verdict | None:
        """Effort 0 takes about a millisecond, 1 about ten, and each further round about three times the last."""
        if not self.claim.variables:
            return None if effort else refute(self.claim, {})
        if self._links[0].context.is_empty:
            return None
        with ctx.workprec(PRECISION):
            self._round(effort)
            for second_opinion in (1, 2) if self._verdict is not None else ():
                for link in self._links:
                    link.seeks_gaps = False
                self._round(second_opinion)
        return self._verdict

    def _round(self, effort: int) -> None:
        if self._is_plain:
            return
        self._alarms.clear()
        for terrain in [
            *self._links,
            *(self._domains if effort and self._verdict is None else ()),
            *(self._exponents if effort > 2 else ()),
        ]:
            if self._is_plain or (effort and not self.keep_going()):
                return

            def notice(reading: Reading, places: Places, terrain: Terrain = terrain) -> None:
                if reading.level <= Level.TIE and self._alarms[reading.level] < _MAX_FALSE_ALARMS:
                    self._alarms[reading.level] += 1
                    self._confirm(terrain, reading, places)
                if self._is_plain or (effort and not self.keep_going()):
                    raise Enough

            if effort:
                explore(terrain, max(effort - (terrain in self._domains), 1), notice)
                continue
            with suppress(Enough):
                terrain.refinements = 0
                for places in islice(
                    terrain.chart.simple_points(), min(_FIRST_POINTS, round((_FIRST_PRICE / terrain.price) ** 0.5))
                ):
                    notice(terrain.look(places), places)
                for places in islice(
                    terrain.chart.corners(), min(2 * _FIRST_POINTS, _FIRST_PRICE // 4 // terrain.price)
                ):
                    notice(terrain.look(places), places)
                for places in islice(_sampled(terrain), 8):
                    notice(terrain.look(places), places)

    def _confirm(self, terrain: Terrain, reading: Reading, places: Places) -> None:
        if self._verdict is not None and (reading.level != Level.FALSE or terrain not in self._links):
            return
        terrain.refinements, usual = 3, terrain.refinements
        if reading.level == Level.TIE:
            reading = terrain.look(places)
        if reading.level == Level.FALSE and reading.score > -1e-3:
            reading, places = _deepened(terrain, reading, places)
        if reading.level <= Level.TIE:
            # The simpler point must fail in the same way, and not by much less.
            enough = Reading(reading.level, (reading.score / 16).max(arb(-1e-4)).mid())

            def accept(trial: Places) -> bool:
                found = terrain.look(trial)
                return found <= enough and (found.level != Level.UNDEFINED or found.level == reading.level)

            verdicts = (refute(self.claim, point) for point in shrink(terrain, places, accept))
            if (verdict := next(filter(None, verdicts), None)) is not None and verdict.witness is not None:
                is_subtle = verdict.name == "undefined" and any(map(has_binder, self.claim.statement.sides))
                is_clear = verdict.name == "refuted" and reading.level == Level.FALSE
                self._verdict, self._is_plain = verdict, not is_subtle and (is_clear or is_rational(verdict.witness))
        terrain.refinements = usual


def _deepened(terrain: Terrain, reading: Reading, places: Places) -> tuple[Reading, Places]:
    """A worse failure nearby, which leaves room for rounding."""
    best, limit = (reading, places), terrain.spent + max(_DEEPENING, 12 * terrain.price)

    def look(trial: Places) -> Reading:
        nonlocal best
        if terrain.spent > limit:
            raise Enough
        if (found := terrain.look(trial)) < best[0]:
            best = found, trial
        return found

    reach = max((abs(float(place.t)) for place in places if not place.is_pinned), default=0)
    with suppress(Enough):
        Descent(look, [], Random(0), max(reach, 2), 0, 30, 0.1).simplex(best)
    return best
