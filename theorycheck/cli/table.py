"""`theorycheck table`: a paper's constants beside the best ones."""

import json
import sys
from argparse import ArgumentParser, Namespace

from theorycheck.cli.options import add_digits, add_force, add_jobs, add_json, add_seconds, exit_status, output
from theorycheck.cli.paper_options import add_no_cache, check_saving, settings
from theorycheck.constants.best import DEFAULT_DIGITS, DEFAULT_SECONDS
from theorycheck.errors import InputError
from theorycheck.papers.constants import read_constants
from theorycheck.papers.loading import load_papers
from theorycheck.papers.paper import Paper
from theorycheck.papers.rows import Row
from theorycheck.papers.tabulating import Tabulation, tabulate
from theorycheck.reports import table as report
from theorycheck.reports.constants import headline

_FORMATS = {
    "latex": report.as_latex,
    "markdown": report.as_markdown,
    "csv": report.as_csv,
    "commands": report.as_commands,
}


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
    chosen = {paper: ids for paper in load_papers(options.papers) if (ids := _ids(paper, options.only))}
    if not chosen:
        raise InputError(
            f"there is no constant '{options.only}'" if options.only else "there is no [constant.ID] table"
        )
    check_saving(options, chosen)
    tables = [tabulate(paper, settings(options), options.digits, ids) for paper, ids in chosen.items()]
    text = (report.as_document if options.standalone else _FORMATS[options.format])(tables)
    if file:
        file.write(text)
    if options.json:
        print(json.dumps(_fields(tables)))
    elif not file:
        print(text, end="")
    for table in tables if options.save_certificates else ():
        table.save()
    rows = [row for table in tables for row in table.rows]
    for row in rows:
        if row.verdict != "proved":
            print(f"{row.constant.place}: {row.constant.id}: {_complaint(row)}", file=sys.stderr)
    return exit_status(row.verdict for row in rows)


def _ids(paper: Paper, only: str | None) -> list[str]:
    return [
        constant.id for constant in read_constants(paper) if only in (None, constant.id, constant.id.partition("[")[0])
    ]


def _fields(tables: list[Tabulation]) -> dict[str, list[dict[str, object]]]:
    fields: dict[str, list[dict[str, object]]] = {"constants": [], "formulas": []}
    for table in tables:
        for row in table.rows:
            fields["formulas" if row.constant.depends else "constants"].append(
                {"paper": table.paper.name, **row.fields()}
            )
    return fields


def _complaint(row: Row) -> str:
    if row.is_printed_refuted and not row.constant.fails:
        return f"the claim is false at the printed value {row.printed}; record that with `fails = true`"
    if row.is_settled:
        return "the file says that the printed value fails, but it is not refuted"
    if row.inputs is None:
        return "a constant that it uses has no proved value"
    if row.bracket is None or row.constant.depends:
        return "no value was proved in the time"
    return headline(row.bracket)
