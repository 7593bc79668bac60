"""`theorycheck verify`: decide every step of a paper."""

import json
from argparse import ArgumentParser, Namespace

from theorycheck.cli.paper_options import add_paper_options, check_saving, settings, status
from theorycheck.papers import evidence
from theorycheck.papers.loading import load_papers
from theorycheck.papers.verifying import verify_papers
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
    for verification in verifications if options.save_certificates else ():
        decided = ((outcome.step, outcome.result) for outcome in verification.steps if outcome.result is not None)
        evidence.save(verification.plan.paper, decided)
    if options.json:
        print(json.dumps({"steps": [step for verification in verifications for step in verification.fields()]}))
    else:
        print("\n\n".join("\n".join(verification_lines(verification)) for verification in verifications))
    return status(verifications)
