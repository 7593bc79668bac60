"""The options that the commands on papers share, and the exit status that a paper's verdicts give."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from theorycheck.audit.paper import Paper
from theorycheck.audit.runner import Settings
from theorycheck.audit.verifying import Verification
from theorycheck.cli.options import add_jobs, add_json, add_seconds, exit_status
from theorycheck.errors import InputError
from theorycheck.papers.constant_entries import whole_of
from theorycheck.papers.tabulating import Tabulation
from theorycheck.search.limited import DEFAULT_SECONDS


def add_paper_options(parser: ArgumentParser, what: str, seconds: float | str = DEFAULT_SECONDS) -> None:
    """`options.papers`, `options.only`, `options.json` and all that `settings` reads."""
    parser.add_argument("papers", nargs="*", metavar="PAPER", help=f"{what} (default: the bundled papers)")
    parser.add_argument("--only", metavar="ID", help="one statement, step or erratum")
    add_no_cache(parser)
    add_seconds(parser, seconds)
    add_jobs(parser)
    add_json(parser)


def add_no_cache(parser: ArgumentParser) -> None:
    """`options.no_cache`."""
    parser.add_argument("--no-cache", action="store_true", help="search afresh, and use no stored certificate")


def settings(options: Namespace, seconds: float = DEFAULT_SECONDS) -> Settings:
    """How the options say to decide steps, with so many seconds for each unless they say otherwise."""
    return Settings(options.seconds or seconds, not options.no_cache, options.jobs, options.scheduler)


def check_saving(options: Namespace, papers: Iterable[Paper]) -> None:
    """Refuse to save certificates from a run that covers only part of a paper."""
    if options.save_certificates and (options.only or any(whole_of(paper.path) != paper.path for paper in papers)):
        raise InputError("--save-certificates replaces all of a paper's certificates, so it needs the whole paper")


def status(verifications: Iterable[Verification], constants: Iterable[Tabulation] = ()) -> int:
    """The exit status, for which only the steps and constants that are not as the paper files say count."""
    surprises = (outcome.verdict for verification in verifications for outcome in verification.unexpected)
    verdicts = ["unknown" if verdict == "unknown" else "refuted" for verdict in surprises]
    return exit_status([*verdicts, *(row.verdict for table in constants for row in table.rows)])
