"""`theorycheck audit FILE.tex`: verdicts on the comparisons in an unedited draft."""

from __future__ import annotations

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from theorycheck.cli.options import exit_status, output
from theorycheck.cli.paper_options import settings
from theorycheck.drafts.main_file import is_draft, main_file
from theorycheck.errors import InputError

if TYPE_CHECKING:
    from theorycheck.drafts.walk import Draft


def add_options(parser: ArgumentParser) -> None:
    """`options.root` and `options.coverage`."""
    add_root(parser)
    parser.add_argument(
        "--coverage",
        type=_percentage,
        default=0,
        metavar="PERCENT",
        help="exit with status 3 unless this share of a .tex file's steps is decided",
    )


def add_root(parser: ArgumentParser) -> None:
    """`options.root`."""
    parser.add_argument(
        "--root", type=Path, metavar="DIR", help="let a .tex file include files from all of this folder"
    )


def _percentage(text: str) -> float:
    if not re.fullmatch(r"(100(\.0*)?|\d\d?(\.\d*)?)%?", text):
        raise ArgumentTypeError(f"expected a percentage from 0 to 100, not '{text}'")
    return float(text.removesuffix("%"))


def is_named(names: Sequence[str]) -> bool:
    """Whether these arguments name a draft, and not paper files."""
    are_drafts = set(map(is_draft, names))
    if len(are_drafts) > 1:
        raise InputError("audit .tex files and paper files in separate runs")
    return True in are_drafts


def warn(draft: Draft) -> None:
    """Name each part of the source that could not be followed."""
    for problem in draft.problems:
        print(f"theorycheck: {problem.place}: {problem.message}", file=sys.stderr)


def run(options: Namespace) -> int:
    """Audit the one .tex file in `options.papers`. A draft that was read only in part is never all clear."""
    from theorycheck.drafts.auditing import audit
    from theorycheck.drafts.walk import read_draft
    from theorycheck.reports import drafts
    from theorycheck.reports.fields.of_audits import draft_fields

    if len(options.papers) != 1:
        raise InputError("audit takes one .tex file at a time: name the main file, and it follows each \\input")
    if options.errata or options.certificates:
        raise InputError("--errata and --certificates need a paper file; `theorycheck init` makes one from a draft")
    page = output(options.html, options)
    draft = read_draft(main_file(Path(options.papers[0])), options.root)
    warn(draft)
    found = audit(draft, settings(options), options.only)
    if page:
        from theorycheck.reports.page import draft_page

        page.write(draft_page(found.audit, drafts.summary(found)))
    print(json.dumps(draft_fields(found), indent=1) if options.json else "\n".join(drafts.lines(found)))
    is_short = found.coverage < options.coverage
    if is_short:
        print(f"theorycheck: less than the {options.coverage:g}% asked for by --coverage was decided", file=sys.stderr)
    is_partial = draft.problems or is_short or not found.counts["proved"]
    return exit_status([*(finding.verdict for finding in found.findings), *(["unknown"] if is_partial else [])])
