"""`theorycheck verify`: decide every step of a paper, and each constant that it prints."""

import json
from argparse import ArgumentParser, Namespace

from theorycheck.audit.statuses import verify_and_audit
from theorycheck.audit.verifying import verify_papers
from theorycheck.cli.paper_constants import check_papers, paper_lines, standing_of, started
from theorycheck.cli.paper_options import add_paper_options, check_saving, settings, status
from theorycheck.papers.loading import load_papers
from theorycheck.reports.fields.of_audits import verifications_fields
from theorycheck.reports.summary import summary_lines
from theorycheck.reports.verification import verification_lines
from theorycheck.worker import collect_seldom


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add_paper_options(parser, "a bundled name, a paper file or a folder of them")
    parser.add_argument("--steps", action="store_true", help="list every step, in place of the summary")
    parser.add_argument(
        "--save-certificates",
        action="store_true",
        help="keep the certificates beside the paper, so that it verifies anywhere without a search",
    )


def run(options: Namespace) -> int:
    """Print the answer, or the verdict of each step."""
    collect_seldom()
    papers = load_papers(options.papers)
    check_saving(options, papers)
    is_summary = not (options.json or options.steps or options.only)
    with started([] if options.save_certificates else papers, options) as check:
        if options.only:
            audits, verifications = [], verify_papers(papers, options.only, settings(options))
        else:
            found = verify_and_audit(papers, settings(options))
            audits, verifications = [audited() for _, audited in found if is_summary], [own for own, _ in found]
        constants = check_papers(verifications, options, check)
    if options.save_certificates:
        for verification in verifications:
            verification.save()
        for table in constants:
            table.save()
    if options.json:
        print(json.dumps(verifications_fields(verifications, constants)))
    elif is_summary:
        print(*summary_lines([standing_of(audit, constants) for audit in audits]), sep="\n")
    else:
        accounts = ([*verification_lines(v), *paper_lines(v.plan.paper, constants, options)] for v in verifications)
        print("\n\n".join("\n".join(lines) for lines in accounts))
    return status(verifications, constants)
