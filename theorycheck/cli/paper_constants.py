"""The constants that `verify` and `audit` check beside a paper's steps."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence

from theorycheck.audit.paper import Paper
from theorycheck.audit.runner import Settings
from theorycheck.cli.paper_options import settings
from theorycheck.papers.constant_entries import Constant, constants_under
from theorycheck.papers.tabulating import Tabulation, check_constants
from theorycheck.reports.constant_checks import check_lines, left_out

Work = Callable[[Paper, Sequence[Constant], Settings], Tabulation]


def check_papers(papers: Iterable[Paper], options: Namespace, work: Work = check_constants) -> list[Tabulation]:
    """The constants that `--only` leaves, for each paper that has some, after the work on them."""
    tables = []
    for paper in papers:
        if constants := constants_under(paper, options.only):
            tables.append(work(paper, constants, settings(options)))
    return tables


def paper_lines(paper: Paper, checked: Sequence[Tabulation], options: Namespace) -> list[str]:
    """What follows the account of a paper's steps."""
    lines = [line for table in checked if table.paper is paper for line in check_lines(table)]
    return [*lines, left_out(paper)] if paper.bounds and not options.only else lines
