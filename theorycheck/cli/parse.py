"""`theorycheck parse`: how a formula is read."""

import json
from argparse import ArgumentParser, Namespace

from theorycheck.cli import OK
from theorycheck.cli.options import add_declarations, add_json, add_latex, declared
from theorycheck.notation.inputs import Inputs


def configure(parser: ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("text", metavar="TEXT", help="a formula or a relation, plain or in LaTeX")
    add_declarations(parser)
    add_latex(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print the formula in the plain notation."""
    reading = Inputs(options.latex).reading(options.text, **declared(options))
    print(json.dumps({"claim": reading}) if options.json else reading)
    return OK
