"""`theorycheck audit`: each statement's status, and all that it rests on."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from theorycheck.audit.paper import Paper
from theorycheck.audit.runner import DRAFT_SECONDS
from theorycheck.audit.statuses import Audit, audit_papers
from theorycheck.cli import draft
from theorycheck.cli.options import add_force, page_and_errata
from theorycheck.cli.paper_constants import check_papers, paper_lines, standing_of, started
from theorycheck.cli.paper_options import add_paper_options, settings, status
from theorycheck.kernel.certificates import dumps
from theorycheck.outputs import Output
from theorycheck.papers.loading import load_papers
from theorycheck.papers.tabulating import Tabulation, tabulate
from theorycheck.reports.audit import account_lines, audit_lines
from theorycheck.reports.errata_latex import errata_latex
from theorycheck.reports.fields.of_audits import audits_fields
from theorycheck.search.limited import DEFAULT_SECONDS
from theorycheck.worker import collect_seldom


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    what = "a bundled name, a paper file, a folder of them, or a .tex file or its folder or archive"
    add_paper_options(parser, what, f"{DEFAULT_SECONDS}, and {DRAFT_SECONDS} in a draft")
    parser.add_argument("--html", metavar="FILE", help="write the audit as one page that works offline")
    parser.add_argument("--errata", metavar="FILE", help="write the errata or slips as a LaTeX list for a referee")
    parser.add_argument("--certificates", metavar="DIR", help="write each statement's certificate, for `check`")
    add_force(parser)
    draft.add_options(parser)


def run(options: Namespace) -> int:
    """Print the audit, and write the reports asked for."""
    if draft.is_named(options.papers):
        return draft.run(options)
    draft.refuse_options(options)
    page, errata = page_and_errata(options)
    collect_seldom()
    loaded = load_papers(options.papers)
    files = _certificate_files(loaded, options)
    with started([] if page else loaded, options) as check:
        audits = audit_papers(loaded, options.only, settings(options))
        for audit in audits:
            if audit.paper in files:
                _write_certificates(audit, files[audit.paper])
        done = [audit.verification for audit in audits]
        constants = check_papers(done, options, partial(tabulate, done=done) if page else check)
    if page:
        from theorycheck.reports.page import audit_page, in_full

        standings = (standing_of(audit, constants) for audit in audits)
        page.write(
            audit_page([in_full(each, options.only, settings(options)) for each in standings], settings(options))
        )
    if errata:
        errata.write(errata_latex(audits))
    if options.json:
        print(json.dumps(audits_fields(audits, constants)))
    else:
        print("\n\n".join(_text(audit, constants, options) for audit in audits))
    return status((audit.verification for audit in audits), constants)


def _text(audit: Audit, constants: Sequence[Tabulation], options: Namespace) -> str:
    lines = account_lines(audit) if options.only else audit_lines(standing_of(audit, constants))
    return "\n".join([*lines, *paper_lines(audit.paper, constants, options)])


def _certificate_files(papers: Sequence[Paper], options: Namespace) -> dict[Paper, dict[str, Output]]:
    """Each statement's file, in a folder for each paper if there are several."""
    if options.certificates is None:
        return {}
    folders = {paper: Path(options.certificates, paper.name if len(papers) > 1 else "") for paper in papers}
    return {
        paper: {name: Output(folder / f"{name}.json", options.force) for name in paper.statements}
        for paper, folder in folders.items()
    }


def _write_certificates(audit: Audit, files: Mapping[str, Output]) -> None:
    """Further claims of a statement, such as that a hidden constant is positive, get numbered files."""
    for account in audit.statements:
        if account.certified:
            first = files[account.statement.id]
            for number, certificate in enumerate(account.certified.certificates, 1):
                file = first if number == 1 else Output(first.path.with_suffix(f".{number}.json"), first.force)
                file.write(dumps(certificate))
