"""`theorycheck verify`: decide every step of a paper, and each constant that it prints."""

import json
from argparse import ArgumentParser, Namespace

from theorycheck.audit.verifying import verify_papers
from theorycheck.cli.paper_constants import bounds_fields, check_papers, constants_fields, paper_lines
from theorycheck.cli.paper_options import add_paper_options, check_saving, settings, status
from theorycheck.papers.loading import load_papers
from theorycheck.reports.json_fields import steps_fields
from theorycheck.reports.verification import verification_lines


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add_paper_options(parser, "a bundled name, a paper file or a folder of them")
    parser.add_argument(
        "--save-certificates",
        action="store_true",
        help="keep the certificates beside the paper, so that it verifies anywhere without a search",
    )


def run(options: Namespace) -> int:
    """Print the verdicts."""
    papers = load_papers(options.papers)
    check_saving(options, papers)
    verifications = verify_papers(papers, options.only, settings(options))
    constants = check_papers(papers, options)
    if options.save_certificates:
        for verification in verifications:
            verification.save()
        for table in constants:
            table.save()
    if options.json:
        steps = steps_fields(verifications)
        print(json.dumps({"steps": steps, "constants": constants_fields(constants), "left_out": bounds_fields(papers)}))
    else:
        accounts = ([*verification_lines(v), *paper_lines(v.plan.paper, constants, options)] for v in verifications)
        print("\n\n".join("\n".join(lines) for lines in accounts))
    return status(verifications, constants)
