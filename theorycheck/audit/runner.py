"""Results for steps: from stored evidence where it replays, and from the search where it does not."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from graphlib import TopologicalSorter
from typing import TypeVar

from theorycheck import parallel
from theorycheck.audit import evidence
from theorycheck.audit.doubts import note_doubt, noted_doubt
from theorycheck.audit.notes import Notes
from theorycheck.audit.paper import Paper
from theorycheck.audit.replaying import Replays
from theorycheck.audit.steps import Step
from theorycheck.audit.terms import needs_limits
from theorycheck.constants.templates import hides_constant
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.verdicts import refute
from theorycheck.search.limited import DEFAULT_SECONDS, hard_limit, stopped_result
from theorycheck.search.result import Doubt, Result
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.expr import Expr

# For what is expected to stay unknown, and so is paid for on every run: open steps, and the screening of assumed ones.
BRIEF_SECONDS = 1
REPLAY_SECONDS = 120
# The default for a claim of a draft. A draft has hundreds, and few that take longer are settled at all.
DRAFT_SECONDS = 2

Job = TypeVar("Job")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Settings:
    """How to decide. Without `cache`, no stored evidence is read or written."""

    seconds: float = DEFAULT_SECONDS
    cache: bool = True
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        parallel.check_seconds(self.seconds)


@dataclass(frozen=True)
class _Search:
    claim: Claim
    depends: frozenset[str]
    seconds: float
    lemmas: tuple[str, ...]
    point: Mapping[str, Expr]
    is_pinned: bool

    @property
    def limit(self) -> float:
        """When the job is killed. Finding a constant runs jobs of its own, each of which may use its grace."""
        return hard_limit(self.seconds) * (3 if hides_constant(self.claim.statement) else 1)


class Runner:
    """Decides claims for a paper or a draft. It asks the evidence that is `saved`, then the cache, then the search.

    A draft has no saved evidence. A claim of its that stayed unknown in an earlier run stays so, short of more seconds.
    """

    def __init__(self, settings: Settings, saved: Mapping[str, str] | None = None) -> None:
        self.settings, self.saved = settings, saved
        self.notes = Notes(settings.cache)
        self._doubts = Notes(settings.cache and saved is None)
        self.replayed: set[Step] = set()
        self._results: dict[str, Result] = {}
        self._recalled: set[str] = set()
        self._tried: set[Step] = set()
        self._ahead: Replays | None = None

    @classmethod
    def of(cls, paper: Paper, settings: Settings) -> Runner:
        """The runner for a paper file, with the evidence that is kept beside it."""
        return cls(settings, evidence.saved(paper) if settings.cache else {})

    def locally(self) -> Runner:
        """A runner for a single small claim, which is not worth sending anywhere."""
        return Runner(replace(self.settings, workers=1, scheduler=None), self.saved)

    def map(
        self, function: Callable[[Job], Answer], jobs: Iterable[Job], seconds: float, progress: str = ""
    ) -> list[Answer | parallel.Stopped]:
        """`function(job)` for each job, on the workers that decide claims. One that raises or overruns is `Stopped`."""
        return list(self._attempt(function, jobs, seconds, progress))

    def _attempt(
        self, function: Callable[[Job], Answer], jobs: Iterable[Job], seconds: float, progress: str
    ) -> Generator[Answer | parallel.Stopped, None, None]:
        workers, scheduler = self.settings.workers, self.settings.scheduler
        return parallel.attempt(
            function, jobs, workers=workers, scheduler=scheduler, seconds=seconds, progress=progress
        )

    @contextmanager
    def replaying(self, steps: Iterable[Step], hints: Mapping[Step, Mapping[str, Expr]]) -> Iterator[list[Step]]:
        """Replay the steps' evidence in their order, while `decide` waits only for what it is asked.

        It gives the steps for which nothing is stored.
        """
        keys = _with_lemmas([step for step in steps if step.is_decidable])
        with closing(self._replays(self._chosen(keys, hints), hints)) as replays:
            lacking = [step for step, digest in keys.items() if digest not in replays.jobs]
            if len(replays.jobs) > 1 and not self.settings.scheduler:
                parallel.prepare(self.settings.workers, spare=len(lacking))
            self._ahead = replays
            try:
                if replays.jobs:
                    replays.result(next(iter(replays.jobs)))
                yield lacking
            finally:
                self._ahead = None

    def recall(self, step: Step) -> Result | None:
        """The step's result from stored evidence alone."""
        return self._recall({evidence.key(step): step}, {}).get(evidence.key(step))

    def remember(self, result: Result, step: Step) -> None:
        """Take this result for the step, in place of any other."""
        self._results[evidence.key(step)] = result

    def decide(
        self, steps: Iterable[Step], hints: Mapping[Step, Mapping[str, Expr]] | None = None
    ) -> dict[Step, Result]:
        """The result of each step that has a claim. Equal claims are decided once, and a hint is a point to try."""
        keys, hints = _with_lemmas([step for step in steps if step.is_decidable]), hints or {}
        chosen = self._chosen(keys, hints)
        recalled = self._recall(chosen, hints)
        self._results |= recalled
        self._recalled.update(recalled)
        self.replayed.update(step for step in keys if keys[step] in self._recalled)
        order = TopologicalSorter({step: step.lemmas for step in keys})
        order.prepare()
        while ready := order.get_ready():
            due = (step for step in ready if chosen.get(keys[step]) is step and keys[step] not in recalled)
            searches = {keys[step]: self._search_for(step, hints.get(step, {}), keys) for step in due}
            self._results |= self._search_all(searches)
            order.done(*ready)
        self._tried.update(keys)
        return {step: self._results[digest] for step, digest in keys.items()}

    def _chosen(self, keys: Mapping[Step, str], hints: Mapping[Step, Mapping[str, Expr]]) -> dict[str, Step]:
        """For each claim that is still to be decided, in order, the step that brings the most time and help."""
        due = [step for step, digest in keys.items() if not self._is_settled(step, digest)]
        chosen: dict[str, Step] = {}
        for step in sorted(due, key=lambda step: (-_seconds(step, self.settings), not step.lemmas, step not in hints)):
            chosen.setdefault(keys[step], step)
        return {keys[step]: chosen[keys[step]] for step in due}

    def _is_settled(self, step: Step, digest: str) -> bool:
        """A claim that stayed unknown is tried again for a paper file's next step: it may bring time or lemmas."""
        result = self._results.get(digest)
        return result is not None and (result.verdict != "unknown" or step.excerpt is not None or step in self._tried)

    def _search_for(self, step: Step, hint: Mapping[str, Expr], keys: Mapping[Step, str]) -> _Search:
        assert step.claim
        lemmas = (self._results[keys[lemma]] for lemma in step.lemmas if keys[lemma] in self._results)
        proved = tuple(lemma.certificate for lemma in lemmas if lemma.certificate and lemma.verdict == "proved")
        return _Search(step.claim, step.depends, _seconds(step, self.settings), proved, step.at or hint, bool(step.at))

    def _recall(self, steps: Mapping[str, Step], hints: Mapping[Step, Mapping[str, Expr]]) -> dict[str, Result]:
        ahead = self._ahead
        later = {digest: step for digest, step in steps.items() if ahead is None or digest not in ahead.jobs}
        with closing(self._replays(later, hints)) as replays:
            found = {digest: replays.result(digest) for digest in replays.jobs}
        found |= {digest: ahead.result(digest) for digest in steps if ahead and digest not in later}
        return {digest: result for digest, result in found.items() if result is not None}

    def _replays(self, steps: Mapping[str, Step], hints: Mapping[Step, Mapping[str, Expr]]) -> Replays:
        jobs = {}
        for digest, step in steps.items() if self.settings.cache else ():
            # The witness that the file names comes before one that an earlier search found.
            entries = [evidence.proposal(hints[step])] if step in hints else []
            entries += [*filter(None, [(self.saved or {}).get(digest)]), *evidence.cached(digest)]
            if step.claim and entries:
                jobs[digest] = step.claim, step.depends, entries
        return Replays(jobs, partial(self._attempt, seconds=REPLAY_SECONDS, progress="replaying"))

    def _search_all(self, searches: Mapping[str, _Search]) -> dict[str, Result]:
        noted = {digest: noted_doubt(self._doubts, digest, s.claim, s.seconds) for digest, s in searches.items()}
        results = {digest: result for digest, result in noted.items() if result is not None}
        due = {digest: search for digest, search in searches.items() if digest not in results}
        for limit in sorted({search.limit for search in due.values()}):
            batch = {digest: search for digest, search in due.items() if search.limit == limit}
            outcomes = self._attempt(_search, batch.values(), limit, "deciding")
            for (digest, search), outcome in zip(batch.items(), outcomes, strict=True):
                results[digest] = self._kept(digest, search, outcome)
        return results

    def _kept(self, digest: str, search: _Search, outcome: Result | parallel.Stopped) -> Result:
        """The result of a search, which goes into the cache unless its worker failed."""
        result = outcome if isinstance(outcome, Result) else stopped_result(search.claim, outcome)
        if self.settings.cache and (line := evidence.entry(digest, search.claim, result)):
            evidence.keep(digest, line)
        if isinstance(result.outcome, Doubt) and (result is outcome or result.outcome.timed_out):
            note_doubt(self._doubts, digest, result.outcome, search.seconds)
        return result


def _with_lemmas(steps: list[Step]) -> dict[Step, str]:
    keys: dict[Step, str] = {}
    for step in steps:
        if step not in keys:
            keys[step] = evidence.key(step)
            steps += step.lemmas
    return keys


def _seconds(step: Step, settings: Settings) -> float:
    is_brief = step.basis != "claimed" or step.role == "probe"
    return max(step.seconds, min(settings.seconds, BRIEF_SECONDS) if is_brief else settings.seconds)


def _search(search: _Search) -> Result:
    start, claim = time.perf_counter(), search.claim
    if not claim.is_scalar or needs_limits(claim.statement, claim.given):
        from theorycheck.constants.stated import decide_stated

        return decide_stated(claim, search.seconds)
    if hides_constant(claim.statement):
        from theorycheck.constants.hidden import settle

        return settle(replace(claim, depends=search.depends & set(claim.variables)), search.seconds)
    if search.point and search.point.keys() >= set(claim.variables):
        verdict = refute(claim, {name: search.point[name] for name in claim.variables})
        if verdict or search.is_pinned:
            doubt = Doubt("the kernel does not confirm that this point meets the hypotheses and fails the claim")
            return Result(claim, verdict or doubt, round(time.perf_counter() - start, 4))
    from theorycheck.search.decide import decide

    return decide(claim, search.seconds, lemmas=[loads(lemma) for lemma in search.lemmas])
