"""Deciding an asymptotic claim: the searches for a proof and for a refutation take turns, with rising effort."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

from flint import ctx

from theorycheck.asymptotics.accounts import account_of
from theorycheck.asymptotics.choosing import Surveys, Values, by_size, eased, from_expansion, open_aims
from theorycheck.asymptotics.explicit import made_explicit
from theorycheck.asymptotics.paths import Paths
from theorycheck.asymptotics.refuting import example, may_fail, may_meet, refutation
from theorycheck.asymptotics.solving import Solver
from theorycheck.asymptotics.steps import Prover, joined, step
from theorycheck.asymptotics.thresholds import with_threshold
from theorycheck.constants.clock import Clock
from theorycheck.constants.families import along
from theorycheck.constants.routes import Route
from theorycheck.kernel.certificates import dumps, loads
from theorycheck.kernel.eventual.aims import Aim, relation
from theorycheck.kernel.eventual.openings import Opening, Path
from theorycheck.kernel.goals import Proof, Rejected
from theorycheck.kernel.precision import PRECISION
from theorycheck.kernel.verdicts import Certificate, replay
from theorycheck.search.result import Doubt, Result
from theorycheck.search.witnesses import find_example
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import ONE, ZERO, number
from theorycheck.syntax.traversal import has_binder

# For each round: the share of the time for one lemma, and how many values of the constants may stay unsettled.
_PROOF_ROUNDS = ((0.04, 3), (0.25, 1), (0.5, 2))
# For each round: the share of the time for paths, and how many are looked at.
_PATH_ROUNDS = ((0.1, 60), (0.15, 1000), (0.5, 5000))
_GRACE = 0.3  # Seconds, for a job that is slow to stop.
_UNSCREENED, _EXAMPLES, _HINTS, _AROUND_A_HINT, _LEMMAS_IN_A_SHARE = 6, 8, 3, 12, 3
_EXPLICIT_SHARE, _EXPLICIT_LEMMA_SHARE, _KEPT_FOR_REPLAY, _MORE_ROOM = 0.85, 0.15, 0.9, number(10)


def decide_asymptotic(claim: Claim, seconds: float, is_explicit: bool = True) -> Result:
    """The kernel's verdict, or the reason why there is none. If it `is_explicit`, time is spent on thresholds."""
    whole = Clock(seconds)
    with ctx.workprec(PRECISION):
        try:
            search = Search(Opening(claim), Clock(max(seconds * _KEPT_FOR_REPLAY - _GRACE, seconds / 2)), is_explicit)
            if (certificate := search.run()) is None:
                return Result(claim, search.doubt(), whole.used)
            return _certified(certificate, whole)
        except Rejected as error:
            return Result(claim, Doubt(str(error)), whole.used)


def defeat_along(claim: Claim, route: Route, clock: Clock) -> Result | None:
    """The refutation of every constant, on the optimiser's route or on some other path."""
    with ctx.workprec(PRECISION), suppress(Rejected):
        search = Search(Opening(claim), clock)
        share, count = _PATH_ROUNDS[-1]
        found = search.refutation([along(route, search.opening.template.clock)], count, share)
        if found and found.proof.rule == "refuted":
            return _certified(found, clock)
    return None


def _certified(certificate: Certificate, clock: Clock) -> Result:
    """The verdict on the certificate's text, so that what is handed out is what was checked."""
    text = dumps(certificate)
    read = loads(text)
    return Result(certificate.claim, replay(read), clock.used, text, account_of(read))


class Search:
    """The searches on one claim."""

    def __init__(self, opening: Opening, clock: Clock, is_explicit: bool = True) -> None:
        self.opening, self.clock, self.paths, self.is_explicit = opening, clock, Paths(opening), is_explicit
        self.prover = Prover(clock)
        self.solver = Solver(self.prover)
        self.example: tuple[Path, Proof] | None = None
        self.stalled: list[Values] = []

    def run(self) -> Certificate | None:
        """A certificate for any of the verdicts."""
        if self.opening.claim.uniform and (found := self.refutation((), _PATH_ROUNDS[0][1], _PATH_ROUNDS[0][0])):
            return found
        for effort, (share, count) in enumerate(_PATH_ROUNDS):
            self.prover.share = _PROOF_ROUNDS[effort][0]
            self.example = self.example or self._example(share, _EXAMPLES * (1 + effort))
            found = self._proof(effort) if self.example else self._emptiness()
            if found := found or self.refutation(self._pins(effort), count, share):
                return found
        return None

    def _briefly(self, share: float) -> Solver:
        """A solver with this share of the time to itself."""
        solver = Solver(Prover(Clock(self.clock.share(share))))
        solver.prover.share = 1 / _LEMMAS_IN_A_SHARE
        return solver

    def _example(self, share: float, tries: int) -> tuple[Path, Proof] | None:
        return example(self.opening, self.paths, self._briefly(share), tries)

    def doubt(self) -> Doubt:
        """Why there is no verdict."""
        is_late = self.clock.was_short or self.clock.is_over
        if self.example is None:
            return Doubt(
                "no path that meets the hypotheses was found, nor a proof that there is none", timed_out=is_late
            )
        stuck = self.prover.stuck
        return Doubt(
            "neither constants that work nor a path that defeats them were found",
            None if stuck is None else str(stuck),
            timed_out=is_late,
        )

    @cached_property
    def _surveys(self) -> Surveys:
        return Surveys(self.opening, self.clock)

    def _choices(self, effort: int) -> Iterator[Values]:
        """In the second round, the values that stalled second come first: they leave the prover more room."""
        yield from self.stalled[1:2] if effort == 1 else ()
        if not self.opening.template.constants:
            yield {}
        elif self.opening.claim.limit is not None:
            yield from from_expansion(self.opening, self.solver)
        else:
            yield from self._surveys.values() if effort else ()
            yield from by_size(self.opening)

    def _proof(self, effort: int) -> Certificate | None:
        assert self.example is not None
        (path, meeting), (share, patience) = self.example, _PROOF_ROUNDS[effort]
        self.prover.clock = own = Clock(self.clock.share(share * _LEMMAS_IN_A_SHARE * patience))
        self.prover.share = share * self.clock.seconds / own.seconds
        for values in self._choices(effort):
            self.prover.stuck = None
            if found := self._holding(values):
                rule, arguments, children = self._written_out(values, *found) if self.is_explicit else found[1]
                return Certificate(self.opening.claim, dict(path), Proof(rule, arguments, children + meeting.children))
            if self.prover.stuck is not None:
                self.stalled.append(values)
                patience -= 1
            if own.is_over or not patience:
                break
        self.clock.was_short |= own.was_short
        self.prover.clock = self.clock
        return None

    def _holding(self, values: Values) -> tuple[list[Aim], Proof] | None:
        constants = tuple(values[name] for name in self.opening.template.constants)
        with suppress(Rejected):
            aims = self.opening.holding(constants)
            if proof := joined("proved", (constants,), aims, self.solver):
                return aims, proof
        return None

    def _written_out(self, values: Values, aims: list[Aim], proof: Proof) -> Proof:
        """The proof with explicit thresholds, if need be for constants that leave more room; or else as it is."""
        # This stops well short of the time limit, so that the proof at hand is never lost.
        own = Clock(max(self.clock.seconds * _EXPLICIT_SHARE - self.clock.used, self.clock.share(0.1)))
        lemma_seconds = self.clock.seconds * _EXPLICIT_LEMMA_SHARE
        explicit = made_explicit(aims, proof, Clock(own.share(0.5 if values else 1)), lemma_seconds)
        if explicit is None and values and own.used < 0.75 * own.seconds:
            self.prover.clock = Clock(own.share(0.2))
            roomier = self._holding(eased(self.opening, values, _MORE_ROOM))
            explicit = made_explicit(*roomier, Clock(own.share(1)), lemma_seconds) if roomier else None
        return explicit or proof

    def _emptiness(self) -> Certificate | None:
        template = self.opening.template
        for values in by_size(self.opening) if template.sizes else [dict.fromkeys(template.constants, ONE)]:
            constants = tuple(values[name] for name in template.constants)
            with suppress(Rejected):
                if proof := joined("vacuous", (constants,), [self.opening.scene(constants)], self._absurd):
                    return Certificate(self.opening.claim, None, proof)
        return None

    def _absurd(self, aim: Aim) -> Proof | None:
        for hypothesis in aim.given if aim.limit else ():
            if proof := step(aim, "beyond", hypothesis.negation(), then=self.prover.lemma):
                return proof
        return self.solver(aim) if aim.limit is None else with_threshold(aim, self.prover)

    def _pins(self, effort: int) -> list[Path]:
        """The points at which attempts at a proof failed, and the optimiser's routes."""
        opening = self.opening
        points: list[Path] = [*self.prover.witnesses[::-1][:_HINTS]]
        for aim in self.solver.failed[:_HINTS]:
            given = tuple(h for h in aim.given if h.free <= opening.fixed)
            points += filter(None, [find_example(Claim(relation(ZERO, "==", ZERO), given, aim.integers))])
        if opening.claim.limit or opening.template.constants:
            points = [{name: value for name, value in point.items() if name in opening.fixed} for point in points]
        if effort and opening.claim.limit is None:
            points += [along(found.extreme.route, opening.template.clock) for found in self._surveys.found if found]
        return points

    def refutation(self, pins: Iterable[Path], count: int, share: float) -> Certificate | None:
        """A certificate that the claim fails on a path through some pinned values, or on one of so many others."""
        solver, links = self._briefly(share), []
        own = solver.prover.clock
        with suppress(Rejected):
            links = [aim.link for aim in open_aims(self.opening, {})]
        is_quick = not self.opening.template.sizes and not any(has_binder(s) for link in links for s in link.sides)
        pinned = (islice(self.paths.around(values), _AROUND_A_HINT) for values in pins if values)
        for position, path in enumerate(chain(*pinned, islice(self.paths, count))):
            if own.is_over:
                break
            is_screened = bool(links) and not (is_quick and position < _UNSCREENED)
            is_likely = may_meet(self.opening, path) and (not is_screened or may_fail(self.opening, links, path))
            if is_likely and (found := refutation(self.opening, path, solver)):
                return found
        self.clock.was_short |= own.was_short or own.is_over
        return None
