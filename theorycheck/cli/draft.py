"""`theorycheck audit FILE.tex`: verdicts on the comparisons in an unedited draft."""

from __future__ import annotations

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from theorycheck.audit.runner import DRAFT_SECONDS
from theorycheck.cli import printable
from theorycheck.cli.options import exit_status, names, page_and_errata
from theorycheck.cli.paper_options import settings
from theorycheck.drafts.opening import is_draft, open_draft
from theorycheck.errors import InputError
from theorycheck.reports import drafts
from theorycheck.reports.fields.of_audits import draft_fields
from theorycheck.worker import collect_seldom

if TYPE_CHECKING:
    from theorycheck.drafts.auditing import DraftAudit
    from theorycheck.drafts.walk import Draft

_MORE = [kind for kind in drafts.STEP_KINDS if kind not in drafts.FLAGGED]


def add_options(parser: ArgumentParser) -> None:
    """The options that only a draft takes."""
    add_reading(parser)
    parser.add_argument(
        "--show",
        type=_kinds,
        action="extend",
        default=[],
        metavar="KIND",
        help=f"beside a draft's slips and suspects, list these steps: {', '.join(_MORE)}",
    )
    parser.add_argument("--all", action="store_true", help="list every step of a draft")
    parser.add_argument(
        "--allow-unknown",
        action="store_true",
        help="let a draft's questions and unknown steps pass in the exit status, as skipped ones do",
    )
    parser.add_argument(
        "--coverage",
        type=_percentage,
        default=0,
        metavar="PERCENT",
        help="exit with status 3 unless this share of a draft's steps is decided",
    )


def add_reading(parser: ArgumentParser) -> None:
    """The options that `read` takes."""
    parser.add_argument("--main", metavar="FILE", help="the main .tex file, if a folder or an archive has several")
    parser.add_argument(
        "--root", type=Path, metavar="DIR", help="let a .tex file include files from all of this folder"
    )


def refuse_options(options: Namespace) -> None:
    """Refuse the options that only a draft takes."""
    for name in ("main", "root", "coverage", "show", "all", "allow_unknown"):
        if getattr(options, name):
            raise InputError(f"--{name.replace('_', '-')} goes with a draft, and not with paper files")


def _kinds(text: str) -> list[str]:
    if not set(names(text)) <= set(drafts.STEP_KINDS):
        raise ArgumentTypeError(f"expected one or more of {', '.join(_MORE)}, not '{text}'")
    return names(text)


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


def read(path: Path, options: Namespace) -> Draft:
    """The draft. Standard error names the main file that was found, and each part that could not be followed."""
    collect_seldom()
    draft = open_draft(path, options.main, options.root)
    notes = [] if draft.path == path else [f"the main file is {draft.path}"]
    for note in (*notes, *(f"{problem.place}: {problem.message}" for problem in draft.problems)):
        print(f"theorycheck: {printable(note)}", file=sys.stderr)
    return draft


def run(options: Namespace) -> int:
    """Audit the one draft in `options.papers`."""
    from theorycheck.drafts.auditing import audit

    if len(options.papers) != 1:
        raise InputError("audit takes one draft at a time: name the main file, and it follows each \\input")
    if options.certificates:
        raise InputError("--certificates needs a paper file; `theorycheck init` makes one from a draft")
    page, errata = page_and_errata(options)
    draft = read(Path(options.papers[0]), options)
    found = audit(draft, settings(options, DRAFT_SECONDS), options.only)
    if page:
        from theorycheck.reports.page import draft_page

        page.write(draft_page(found))
    if errata:
        from theorycheck.reports.draft_latex import draft_latex

        errata.write(draft_latex(found))
    if options.json:
        print(json.dumps(draft_fields(found)))
        # A log that shows only the exit status would read as all clear.
        print(f"theorycheck: {' '.join(drafts.summary(found))}", file=sys.stderr)
    else:
        print("\n".join(drafts.lines(found, _MORE if options.all else options.show)))
    return _status(found, options)


def _status(found: DraftAudit, options: Namespace) -> int:
    """A draft that was read only in part is never all clear."""
    tally = drafts.Tally.of(found.outcomes)
    is_short = tally.coverage < options.coverage
    if is_short:
        print(f"theorycheck: less than the {options.coverage:g}% asked for by --coverage was decided", file=sys.stderr)
    is_partial = found.draft.problems or is_short or not tally.counts["proved"]
    counted = drafts.by_urgency(found.outcomes, drafts.FLAGGED) if options.allow_unknown else found.outcomes
    return exit_status([*(outcome.verdict for outcome in counted), *(["unknown"] if is_partial else [])])
