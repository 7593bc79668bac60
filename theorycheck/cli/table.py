"""`theorycheck table`: a paper's constants beside the best ones."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from theorycheck.cli.options import add_digits, add_force, add_jobs, add_json, add_seconds, exit_status, output
from theorycheck.cli.paper_options import add_no_cache, check_saving, settings
from theorycheck.constants.best import DEFAULT_DIGITS, DEFAULT_SECONDS
from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.outputs import Output
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.loading import load_papers
from theorycheck.papers.tabulating import Tabulation, tabulate_papers
from theorycheck.reports.constant_checks import complaint
from theorycheck.reports.fields.of_constants import tables_fields
from theorycheck.reports.table_formats import as_csv, as_markdown
from theorycheck.reports.table_latex import as_commands, as_document, as_latex

Format = Callable[[Sequence[Tabulation]], str]

_FORMATS: dict[str, Format] = {"latex": as_latex, "markdown": as_markdown, "csv": as_csv, "commands": as_commands}


def configure(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "papers",
        nargs="*",
        metavar="PAPER",
        help="a bundled name, a paper file or a folder (default: the bundled papers)",
    )
    add_digits(parser, DEFAULT_DIGITS)
    parser.add_argument(
        "--format", choices=_FORMATS, default="latex", help=r"`commands` gives \newcommand's (default: latex)"
    )
    parser.add_argument("--standalone", action="store_true", help=r"a whole LaTeX document, not a fragment for \input")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the table here")
    add_force(parser)
    parser.add_argument("--only", metavar="ID", help="one constant")
    add_no_cache(parser)
    parser.add_argument("--save-certificates", action="store_true", help="keep the certificates beside the paper")
    add_seconds(parser, DEFAULT_SECONDS)
    add_jobs(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print or write the table."""
    if options.standalone and options.format != "latex":
        raise InputError("--standalone goes with the format latex")
    file = output(options.output, options)
    tables = _tabulated(options)
    render = as_document if options.standalone else _FORMATS[options.format]
    rows = [row for table in tables for row in table.rows]
    verdicts = [row.table_verdict for row in rows]
    messages = [complaint(row) for row in rows if row.table_verdict != "proved"]
    if file and _would_lose(file, render, tables):
        verdicts.append("unknown")
        messages.append(_left_alone(file, rows))
    elif file:
        file.write(render(tables))
    if options.json:
        print(json.dumps(tables_fields(tables)))
    elif not file:
        print(render(tables), end="")
    for message in messages:
        print(message, file=sys.stderr)
    return exit_status(verdicts)


def _tabulated(options: Namespace) -> list[Tabulation]:
    papers = load_papers(options.papers)
    check_saving(options, (paper for paper in papers if paper.constants))
    tables = tabulate_papers(papers, options.only, settings(options), options.digits)
    if options.save_certificates:
        for table in tables:
            table.save()
    return tables


def _left_alone(file: Output, rows: Sequence[Row]) -> str:
    gaps = ", ".join(row.constant.id for row in rows if row.has_gap)
    return (
        f"{file.path} is left as it was, since it may hold what this run lacks for {gaps}. "
        "Allow more --seconds, or delete it to have what was found"
    )


def _would_lose(file: Output, render: Format, tables: Sequence[Tabulation]) -> bool:
    """Whether the file exists, and a row with a gap does not stand in it already as it would now be written."""
    gaps = [replace(table, rows=tuple(row for row in table.rows if row.has_gap)) for table in tables]
    if not file.path.is_file() or not any(table.rows for table in gaps):
        return False
    earlier = read_text(file.path, errors="replace").splitlines()
    frame = render([replace(table, rows=()) for table in tables])
    own = set(render(gaps).splitlines()) & set(render(tables).splitlines()) - set(frame.splitlines())
    return bool(earlier) and not own <= set(earlier)
