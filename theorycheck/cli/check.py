"""`theorycheck check`: replay a certificate with the kernel alone."""

import json
from argparse import ArgumentParser, Namespace
from time import perf_counter

from theorycheck.cli import FAILED
from theorycheck.cli.options import add_json, add_seconds, exit_status
from theorycheck.errors import InputError
from theorycheck.files import read_text
from theorycheck.rechecking import DEFAULT_SECONDS, NoProof, recheck
from theorycheck.reports import results
from theorycheck.reports.fields.of_claims import rejection_fields, result_fields


def configure(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("certificate", metavar="CERTIFICATE", help="a file from `prove --certificate`, or -")
    add_seconds(parser, default=DEFAULT_SECONDS)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print the claim that the certificate proves, or why it proves nothing."""
    text, start = read_text(options.certificate), perf_counter()
    try:
        result = recheck(text, options.seconds)
    except InputError as error:
        raise InputError(f"{options.certificate}: {error}") from None
    except NoProof as reason:
        fields = rejection_fields(str(reason), perf_counter() - start)
        print(json.dumps(fields) if options.json else f"rejected: {options.certificate} proves nothing\n    {reason}")
        return FAILED
    print(json.dumps(result_fields(result)) if options.json else "\n".join(results.lines(result)))
    return exit_status([result.verdict])
