"""`theorycheck table`: a paper's constants beside the best ones."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from theorycheck.audit.paper import Paper
from theorycheck.cli.options import add_digits, add_force, add_jobs, add_json, add_seconds, exit_status, output
from theorycheck.cli.paper_options import add_no_cache, check_saving, settings
from theorycheck.constants.best import DEFAULT_DIGITS, DEFAULT_SECONDS
from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.outputs import Output
from theorycheck.papers.constant_entries import Constant, read_constants
from theorycheck.papers.constant_rows import Row
from theorycheck.papers.loading import load_papers
from theorycheck.papers.tabulating import Tabulation, tabulate
from theorycheck.reports.constant_checks import complaint
from theorycheck.reports.table import as_csv, as_markdown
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
    chosen = {paper: named for paper in load_papers(options.papers) if (named := _named(paper, options.only))}
    if not chosen:
        raise InputError(
            f"there is no constant '{options.only}'" if options.only else "there is no [constant.ID] table"
        )
    check_saving(options, chosen)
    tables = [tabulate(paper, named, settings(options), options.digits) for paper, named in chosen.items()]
    if options.save_certificates:
        for table in tables:
            table.save()
    render = as_document if options.standalone else _FORMATS[options.format]
    text, rows = render(tables), [row for table in tables for row in table.rows]
    verdicts = [_verdict(row) for row in rows]
    messages = [complaint(row) for row in rows if _verdict(row) != "proved"]
    if file and _would_lose(file, render, tables):
        gaps = ", ".join(row.constant.id for row in rows if row.has_gap)
        verdicts.append("unknown")
        messages.append(
            f"{file.path} is left as it was, since it may hold what this run lacks for {gaps}. "
            "Allow more --seconds, or delete it to have what was found"
        )
    elif file:
        file.write(text)
    if options.json:
        print(json.dumps(_fields(tables)))
    elif not file:
        print(text, end="")
    for message in messages:
        print(message, file=sys.stderr)
    return exit_status(verdicts)


def _verdict(row: Row) -> str:
    """As for `verify`, but the table also needs the best value and its digits."""
    if row.is_hopeless:
        return "refuted"
    return "unknown" if row.verdict == "proved" and not row.is_finished else row.verdict


def _would_lose(file: Output, render: Format, tables: Sequence[Tabulation]) -> bool:
    """Whether the file exists, and a row with a gap does not stand in it already as it would now be written."""
    gaps = [replace(table, rows=tuple(row for row in table.rows if row.has_gap)) for table in tables]
    if not file.path.is_file() or not any(table.rows for table in gaps):
        return False
    earlier = read_text(file.path, errors="replace").splitlines()
    frame = render([replace(table, rows=()) for table in tables])
    own = set(render(gaps).splitlines()) & set(render(tables).splitlines()) - set(frame.splitlines())
    return bool(earlier) and not own <= set(earlier)


def _named(paper: Paper, only: str | None) -> list[Constant]:
    return [each for each in read_constants(paper) if only in (None, each.id, each.id.partition("[")[0])]


def _fields(tables: list[Tabulation]) -> dict[str, list[dict[str, object]]]:
    fields: dict[str, list[dict[str, object]]] = {"constants": [], "formulas": []}
    for table in tables:
        for row in table.rows:
            fields["formulas" if row.constant.depends else "constants"].append(
                {"paper": table.paper.name, **row.fields()}
            )
    return fields
