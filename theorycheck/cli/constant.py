"""`theorycheck constant`: the best constant in a claim, between a proved and a refuted value."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from theorycheck.cli import FAILED, OK, UNKNOWN
from theorycheck.cli.options import add_digits, add_force, add_hypotheses, add_json, add_latex, add_seconds, output
from theorycheck.constants.best import DEFAULT_DIGITS, DEFAULT_SECONDS, find_best
from theorycheck.constants.clock import Clock
from theorycheck.constants.question import read_question
from theorycheck.constants.workable import best_formula
from theorycheck.errors import InputError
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
    add_digits(parser, DEFAULT_DIGITS)
    add_seconds(parser, DEFAULT_SECONDS)
    parser.add_argument(
        "--depends", action="append", default=[], metavar="V", help="find a formula in this variable; may be repeated"
    )
    parser.add_argument("--certificate", metavar="FILE", help="save the proof at the safe end, for `theorycheck check`")
    add_force(parser)
    add_latex(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print the bracket."""
    file = output(options.certificate, options)
    inputs = Inputs(options.latex)
    question = read_question(inputs, options.claim, options.given, options.integers, options.largest, options.smallest)
    parameters = frozenset(map(inputs.name, options.depends))
    if strays := sorted(parameters - (set(question.claim.variables) - {question.name})):
        raise InputError(f"the constant cannot depend on {strays[0]}, which is no other variable of the claim")
    if parameters:
        bracket = best_formula(replace(question, parameters=parameters), Clock(options.seconds))
    else:
        bracket = find_best(question, options.digits, options.seconds)
    if file is not None and bracket.proved and bracket.proved.result.certificate is not None:
        file.write(bracket.proved.result.certificate)
    print(json.dumps(bracket_fields(bracket)) if options.json else "\n".join(report.lines(bracket)))
    return _STATUSES.get(bracket.status, FAILED)
