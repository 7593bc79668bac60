"""The values of a paper's constants: from stored evidence where it replays, and from the search where it does not."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from theorycheck import parallel
from theorycheck.audit import evidence
from theorycheck.audit.paper import Paper
from theorycheck.audit.planning import plan, stated_claim
from theorycheck.audit.runner import Runner, Settings
from theorycheck.audit.verifying import Verification, Verifier, verify_papers
from theorycheck.constants.best import DEFAULT_DIGITS, check_digits
from theorycheck.errors import InputError
from theorycheck.kernel.certificates import dumps
from theorycheck.papers import constant_records, solving
from theorycheck.papers.constant_entries import Constant, read_constants, used_by
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.solving import Findings, Job
from theorycheck.syntax.claim import Claim
from theorycheck.syntax.traversal import substitute

# Time for replaying and for starting processes, beyond the searches' own limits.
_GRACE = 30

Work = Callable[[Job], Findings]


@dataclass(frozen=True, repr=False)
class Tabulation:
    """A paper's constants, with the job of each row that has a claim to decide and could be started."""

    paper: Paper
    rows: tuple[Row, ...]
    jobs: Mapping[Constant, Job]

    def __repr__(self) -> str:
        return f"<{self.paper.name}: {len(self.rows)} constants>"

    def save(self) -> None:
        """Replace the evidence for the constants that is kept beside the paper, but never by less than it was."""
        earlier = constant_records.saved(self.paper)
        lines: dict[str, str] = {}
        for row in self.rows:
            if row.constant in self.jobs:
                lines |= _entries(self.jobs[row.constant], row.findings, earlier)
        # A row's key has its sources' values in it, so its stored entry is known only if those are the stored ones.
        sources = {source for row in self.rows for source in row.sources.values()}
        is_each_known = all(source.is_settled and self._is_stored(source, lines) for source in sources)
        # Nor is that of a row which its statement's proof has spared a job.
        is_each_known &= not any(row.constant.is_vouched and row.constant not in self.jobs for row in self.rows)
        store = constant_records.store(self.paper)
        evidence.save_lines(store, (lines if is_each_known else earlier | lines).values())

    def _is_stored(self, row: Row, lines: Mapping[str, str]) -> bool:
        """Whether today's bracket is the one among the lines, and no better one was kept in its place."""
        if row.bracket is None:
            return True
        digest = self.jobs[row.constant].digest
        return lines.get(digest) == constant_records.entry(digest, row.bracket)


def _entries(job: Job, findings: Findings, earlier: Mapping[str, str]) -> dict[str, str]:
    """The row's lines by their keys: the better of its two brackets, and both of its ledgers in one."""
    bracket, line, ledger_key = findings.bracket, earlier.get(job.digest), constant_records.ledger_key(job.digest)
    if bracket is not None:
        new = constant_records.entry(job.digest, bracket)
        stored = constant_records.recall(job.question, [line]) if line and line != new else []
        if not any(replace(record.bracket, digits=bracket.digits).merit > bracket.merit for record in stored):
            line = new
    ledger = constant_records.Ledger(filter(None, [findings.ledger, earlier.get(ledger_key)])).entry(job.digest)
    return {key: text for key, text in ((job.digest, line), (ledger_key, ledger)) if text}


def tabulate_papers(papers: Iterable[Paper], only: str | None, settings: Settings, digits: int) -> list[Tabulation]:
    """The table of each paper that has constants, or that has the one with the id `only`."""
    chosen = {paper: named for paper in papers if (named := _named(paper, only))}
    if not chosen:
        raise InputError(f"there is no constant '{only}'" if only else "there is no [constant.ID] table")
    return [tabulate(paper, named, settings, digits) for paper, named in chosen.items()]


def _named(paper: Paper, only: str | None) -> list[Constant]:
    return [each for each in read_constants(paper) if only in (None, each.id, each.id.partition("[")[0])]


def tabulate(
    paper: Paper,
    constants: Sequence[Constant],
    settings: Settings,
    digits: int = DEFAULT_DIGITS,
    done: Iterable[Verification] = (),
) -> Tabulation:
    """These constants of the paper, each with its best value and its digits. What is `done` is not verified again."""
    check_digits(digits)
    needed = [*(threshold for constant in constants for threshold in constant.thresholds.values()), *constants]
    stated = {constant.of for constant in (*used_by(needed), *needed) if constant.of}
    tabulator = _Tabulator(paper, settings, digits, solving.solve, _unproved(paper, stated, settings, done))
    rows = tabulator.run(needed)
    return Tabulation(paper, tuple(_with_neighbours(constants, rows)), tabulator.jobs)


def _with_neighbours(constants: Sequence[Constant], rows: Mapping[Constant, Row]) -> list[Row]:
    """The constants' rows, each with those of its thresholds and with the one among them that improves it."""
    own = [replace(rows[c], thresholds={name: rows[each] for name, each in c.thresholds.items()}) for c in constants]
    improving = {row.constant.improves: row for row in own}
    return [replace(row, improved=improving.get(row.constant.id)) for row in own]


def check_constants(paper: Paper, constants: Sequence[Constant], settings: Settings) -> Tabulation:
    """The same rows with no more than their `verdict` needs, which is seldom the best value.

    The statement that a row is `of`, or that vouches for it, is left to the check of its own steps.
    """
    tabulator = _Tabulator(paper, settings, DEFAULT_DIGITS, solving.check, ())
    rows = tabulator.run(constants)
    return Tabulation(paper, tuple(rows[constant] for constant in constants), tabulator.jobs)


def _unproved(paper: Paper, statements: set[str], settings: Settings, done: Iterable[Verification]) -> set[str]:
    """Those of the statements that do not follow, as repaired, from their proved, cited and argued steps."""
    if not statements:
        return statements
    found = next((each for each in done if each.plan.paper is paper and statements <= each.mended.keys()), None)
    if found is None:
        whole = plan(paper)
        steps = (step for step in whole.steps.values() if step.statement in statements)
        found = Verifier(whole, Runner.of(paper, settings)).verify(steps)
    faulty = {outcome.step.statement for outcome in found.unexpected}
    return statements - (found.mended.keys() - faulty)


class _Tabulator:
    """Does the work on each row after the rows that it uses. Those are always solved in full."""

    def __init__(self, paper: Paper, settings: Settings, digits: int, work: Work, unproved: Collection[str]) -> None:
        self.paper, self.settings, self.digits, self.work = paper, settings, digits, work
        self.unproved = unproved
        self.saved = constant_records.saved(paper) if settings.cache else {}
        self.rows: dict[Constant, Row] = {}
        self.jobs: dict[Constant, Job] = {}

    def run(self, wanted: Sequence[Constant]) -> dict[Constant, Row]:
        used = used_by(wanted)
        waiting = list(dict.fromkeys([*used, *wanted]))
        while waiting:
            self._round([each for each in waiting if self.rows.keys() >= set(each.inputs.values())], used)
            waiting = [constant for constant in waiting if constant not in self.rows]
        return self.rows

    def _round(self, ready: Sequence[Constant], used: Sequence[Constant]) -> None:
        tasks: dict[Constant, tuple[Work, Job]] = {}
        for constant in ready:
            sources = {name: self.rows[source] for name, source in constant.inputs.items()}
            fixed = None if constant.question is None else self.paper.values.get(constant.id)
            row = self.rows[constant] = Row(constant, self.digits, sources, fixed, constant.of in self.unproved)
            if self.work is solving.check and (vouched := self._vouched(row)) is not None:
                self.rows[constant] = vouched
            elif (job := self._job(row)) is not None:
                self.jobs[constant] = job
                tasks[constant] = (solving.solve if constant in used or not row.has_closed_inputs else self.work), job
        if not tasks:
            return
        outcomes = parallel.attempt(
            _do,
            tasks.values(),
            workers=self.settings.workers,
            scheduler=self.settings.scheduler,
            seconds=max((job.limit for _, job in tasks.values())) + _GRACE,
            progress="constants",
        )
        for (constant, (_, job)), outcome in zip(tasks.items(), outcomes, strict=True):
            if isinstance(outcome, Findings):
                self.rows[constant] = replace(self.rows[constant], findings=outcome)
                self._keep(job, outcome)
            elif isinstance(outcome.error, InputError):
                raise constant.place.error(str(outcome.error))

    def _vouched(self, row: Row) -> Row | None:
        """The row at the value that the paper uses, if its statement's own proof is all that there is to check."""
        constant = row.constant
        if not constant.is_vouched or row.fixed is None or row.inputs is None or constant.printed is not None:
            return None
        assert constant.question
        _check_statement(self.paper, constant, constant.question.using(row.inputs).at(row.fixed))
        return replace(row, findings=Findings(fixed="proved"))

    def _job(self, row: Row) -> Job | None:
        constant, inputs, written = row.constant, row.inputs, row.written_inputs
        if inputs is None or row.is_unfounded or constant.no_value or (constant.formula and constant.printed is None):
            return None
        asked = constant.question or constant.comparison
        assert asked
        question = asked.using(inputs)
        expected = constant.expected and substitute(constant.expected, inputs)
        digest = constant_records.key(question, expected, sorted(constant.depends), constant.by)
        entries, lemmas = self._stored(digest), tuple[str, ...]()
        if constant.by and expected:
            _check_statement(self.paper, constant, question.at(expected))
            lemmas = () if constant_records.offers_proof(entries) else tuple(self._certificates(constant.by))
        return Job(
            digest=digest,
            question=question,
            written=None if written is None else asked.using(written),
            is_computed=constant.formula is not None,
            printed=row.printed,
            expected=expected,
            fixed=row.fixed,
            is_open=bool(constant.open),
            has_values=bool(constant.at),
            lemmas=lemmas,
            witness=constant.witness,
            digits=self.digits,
            seconds=max(constant.seconds, self.settings.seconds),
            entries=entries,
            ledgers=self._stored(constant_records.ledger_key(digest)),
        )

    def _stored(self, key: str) -> tuple[str, ...]:
        return (*filter(None, [self.saved.get(key)]), *evidence.cached(key)) if self.settings.cache else ()

    def _certificates(self, statement: str) -> Iterator[str]:
        """The statement's proof, or else those of its steps. They only help: the kernel decides the row's own claim."""
        [verification] = verify_papers([self.paper], statement, self.settings)
        if (whole := verification.certified.get(statement)) and len(whole.certificates) == 1 and not whole.assumptions:
            return iter([dumps(whole.certificates[0])])
        results = (outcome.result for outcome in verification.steps if outcome.verdict == "proved")
        return (result.certificate for result in results if result is not None and result.certificate)

    def _keep(self, job: Job, findings: Findings) -> None:
        if not self.settings.cache:
            return
        if findings.bracket is not None:
            constant_records.keep(job.digest, findings.bracket, job.is_open)
        if findings.ledger and findings.ledger not in job.ledgers:
            evidence.keep(constant_records.ledger_key(job.digest), findings.ledger)


def _do(task: tuple[Work, Job]) -> Findings:
    work, job = task
    return work(job)


def _check_statement(paper: Paper, constant: Constant, claim: Claim) -> None:
    """Refuse a statement under `by` that does not say what the row claims."""
    statement = paper.statements[constant.by]
    stated = stated_claim(statement)
    if (
        stated is None
        or stated.statement != claim.statement
        or not set(stated.given_comparisons) <= set(claim.given_comparisons)
        or not stated.integers <= claim.integers
        or statement.assumes
    ):
        raise constant.place.error(f"'{constant.by}' must state, word for word and with no more hypotheses: {claim}")
