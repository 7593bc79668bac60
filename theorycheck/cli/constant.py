"""`theorycheck constant`: the best constant in a claim, between a proved and a refuted value."""

import json
from argparse import ArgumentParser, Namespace

from theorycheck.cli import FAILED, OK, UNKNOWN
from theorycheck.cli.options import (
    add_declarations,
    add_digits,
    add_force,
    add_hypotheses,
    add_json,
    add_latex,
    add_seconds,
    declared,
    output,
)
from theorycheck.constants.answers import answer
from theorycheck.constants.best import DEFAULT_DIGITS, DEFAULT_SECONDS
from theorycheck.constants.question import ask
from theorycheck.notation.inputs import Inputs
from theorycheck.reports import constants as report
from theorycheck.reports.fields.of_constants import bracket_fields

_STATUSES = {"bracketed": OK, "unknown": UNKNOWN}


def configure(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("claim", metavar="CLAIM", help="an inequality that holds the constant, plain or in LaTeX")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--largest", metavar="c", help="find the largest value of c for which the claim holds")
    goal.add_argument("--smallest", metavar="c", help="find the smallest value of c for which the claim holds")
    add_hypotheses(parser)
    add_declarations(parser)
    add_digits(parser, DEFAULT_DIGITS)
    add_seconds(parser, DEFAULT_SECONDS)
    parser.add_argument("--certificate", metavar="FILE", help="save the proof at the safe end, for `theorycheck check`")
    add_force(parser)
    add_latex(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print the bracket."""
    file = output(options.certificate, options)
    inputs = Inputs(options.latex)
    claim = inputs.any_claim(options.claim, options.given, options.integers, **declared(options))
    question = ask(claim, inputs, options.largest, options.smallest)
    bracket = answer(question, options.digits, options.seconds)
    if file is not None and bracket.proved and bracket.proved.result.certificate is not None:
        file.write(bracket.proved.result.certificate)
    print(json.dumps(bracket_fields(bracket)) if options.json else "\n".join(report.lines(bracket)))
    return _STATUSES.get(bracket.status, FAILED)
