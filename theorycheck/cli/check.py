"""`theorycheck check`: replay a certificate with the kernel alone."""

import json
from argparse import ArgumentParser, Namespace
from time import perf_counter

from theorycheck import parallel
from theorycheck.asymptotics.accounts import account_of
from theorycheck.cli import FAILED
from theorycheck.cli.options import add_json, add_seconds, exit_status
from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.kernel.certificates import loads
from theorycheck.kernel.goals import Rejected
from theorycheck.kernel.verdicts import replay
from theorycheck.reports import results
from theorycheck.reports.fields.of_claims import rejection_fields, result_fields
from theorycheck.search.result import Result


def configure(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("certificate", metavar="CERTIFICATE", help="a file from `prove --certificate`, or -")
    add_seconds(parser, default=20)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print the claim that the certificate proves, or why it proves nothing."""
    text = read_text(options.certificate)
    [outcome] = parallel.attempt(_replay, [text], seconds=options.seconds)
    if isinstance(outcome, Result):
        print(json.dumps(result_fields(outcome)) if options.json else "\n".join(results.lines(outcome)))
        return exit_status([outcome.verdict])
    if isinstance(outcome.error, InputError):
        raise InputError(f"{options.certificate}: {outcome.error}")
    reason = str(outcome.error) if isinstance(outcome.error, Rejected) else outcome.reason
    fields = rejection_fields(reason, outcome.seconds)
    print(json.dumps(fields) if options.json else f"rejected: {options.certificate} proves nothing\n    {reason}")
    return FAILED


def _replay(text: str) -> Result:
    start = perf_counter()
    verdict = replay(certificate := loads(text))
    account = account_of(certificate) if verdict.claim.is_asymptotic else None
    return Result(verdict.claim, verdict, perf_counter() - start, account=account)
