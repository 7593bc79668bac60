"""The constants that `verify` and `audit` check beside a paper's steps."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import replace
from io import StringIO

from theorycheck import parallel
from theorycheck.audit.paper import Paper
from theorycheck.audit.runner import Settings
from theorycheck.audit.statuses import Audit
from theorycheck.audit.verifying import Verification
from theorycheck.cli.paper_options import settings
from theorycheck.papers.constant_entries import Constant, constants_under
from theorycheck.papers.tabulating import Tabulation, check_constants
from theorycheck.reports.constant_checks import check_lines, left_out
from theorycheck.reports.standing import Standing

Work = Callable[[Paper, Sequence[Constant], Settings], Tabulation]


def check_papers(
    verifications: Iterable[Verification], options: Namespace, work: Work = check_constants
) -> list[Tabulation]:
    """The constants that `--only` leaves, for each paper that has some, after the work on them."""
    tables = []
    for verification in verifications:
        paper = verification.plan.paper
        if constants := constants_under(paper, options.only, verification.ok):
            tables.append(work(paper, constants, settings(options)))
    return tables


@contextmanager
def started(papers: Sequence[Paper], options: Namespace) -> Iterator[Work]:
    """`check_constants`, which one worker starts at once for those of the papers that have stored evidence.

    Without that there are searches to make, and those get all the cores when their turn comes.
    """
    chosen = settings(options)
    stored = [paper for paper in papers if paper.constants and paper.certificates.is_file()]
    is_alone = (chosen.workers or parallel.usable_cores()) == 1 or chosen.scheduler
    if not stored or options.only or is_alone or not chosen.cache:
        yield check_constants
        return
    with parallel.aside(_tabulations, (stored, replace(chosen, workers=1))) as wait:

        def finished(paper: Paper, constants: Sequence[Constant], chosen: Settings) -> Tabulation:
            if paper not in stored or isinstance(tables := wait(), parallel.Stopped):
                return check_constants(paper, constants, chosen)
            table = tables[stored.index(paper)]
            # The worker began before it was known whether the steps hold.
            if [row.constant.is_vouched for row in table.rows] != [each.is_vouched for each in constants]:
                return check_constants(paper, constants, chosen)
            return replace(table, paper=paper)

        yield finished


def _tabulations(job: tuple[Sequence[Paper], Settings]) -> list[Tabulation]:
    papers, chosen = job
    # A bar here would be drawn over that of the steps.
    with redirect_stderr(StringIO()):
        return [check_constants(paper, constants_under(paper, None, steps_hold=True), chosen) for paper in papers]


def standing_of(audit: Audit, checked: Sequence[Tabulation]) -> Standing:
    """The audit, with its paper's constants."""
    return Standing(audit, next((table for table in checked if table.paper is audit.paper), None))


def paper_lines(paper: Paper, checked: Sequence[Tabulation], options: Namespace) -> list[str]:
    """What follows the account of a paper's steps."""
    lines = [line for table in checked if table.paper is paper for line in check_lines(table)]
    return [*lines, left_out(paper)] if paper.bounds and not options.only else lines
