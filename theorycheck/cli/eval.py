"""`theorycheck eval`: a value with every printed digit guaranteed."""

import json
import sys
from argparse import ArgumentParser, Namespace

from theorycheck import parallel
from theorycheck.cli import FAILED, OK, UNKNOWN
from theorycheck.cli.options import add_digits, add_json, add_latex, positive_number
from theorycheck.errors import InputError
from theorycheck.kernel.numerics.digits import Digits, guaranteed
from theorycheck.kernel.numerics.reals import Undefined
from theorycheck.notation.known import NOTHING_KNOWN
from theorycheck.notation.reading import read_expr, read_variable
from theorycheck.reports.fields.of_claims import digits_fields
from theorycheck.syntax.expr import Expr


def configure(parser: ArgumentParser) -> None:
    """Add the arguments."""
    parser.add_argument("expression", metavar="EXPR", help="a formula, plain or LaTeX")
    parser.add_argument("--at", action="append", default=[], metavar="x=VALUE", help="a variable's value; repeatable")
    add_digits(parser, 15)
    parser.add_argument("--seconds", type=positive_number, default=60, metavar="S", help="time limit (default: 60)")
    add_latex(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    """Print the value. The status is 1 if there is none, and 3 if fewer digits are certain than were asked for."""
    expr = read_expr(options.expression, options.latex, NOTHING_KNOWN)
    point = _read_point(options.at, expr, options.latex)
    try:
        if not expr.is_scalar:
            from theorycheck.asymptotics.evaluating import evaluable

            expr = evaluable(expr, point, options.seconds / 2)
        job = (expr, point, options.digits, min(options.seconds / 10, 2))
        (outcome,) = parallel.run(lambda args: guaranteed(*args), [job], workers=1, seconds=options.seconds)
    except Undefined as error:
        return _report(Digits(None, None, None, 0), FAILED, f"undefined: {error}", options.json)
    if isinstance(outcome, parallel.Stopped):
        return _report(Digits(None, None, None, 0), UNKNOWN, f"unknown: {outcome.reason}", options.json)
    status, remark = OK, ""
    if outcome.lower is None:
        status, remark = UNKNOWN, "unknown: no bound was found; the value may be undefined or too large"
    elif outcome.significant < options.digits:
        status = OK if outcome.value and not outcome.significant else UNKNOWN
        doubt = "it cannot be told from 0" if status == OK else f"only {outcome.significant} digits are certain"
        remark = f"{doubt}: the value lies between {outcome.lower} and {outcome.upper}"
    return _report(outcome, status, remark, options.json)


def _read_point(assignments: list[str], expr: Expr, latex: bool) -> dict[str, Expr]:
    point = {}
    for assignment in assignments:
        left, equals, right = assignment.partition("=")
        if not equals:
            raise InputError(f"--at {assignment}: write a variable and its value, as in --at x=1/2")
        name = read_variable(left.strip())
        if name in point:
            raise InputError(f"--at {assignment}: {name} has a value already")
        if name not in expr.free:
            raise InputError(f"--at {assignment}: {name} is not a free variable of {expr}")
        point[name] = read_expr(right, latex)
        if point[name].free:
            raise InputError(f"--at {assignment}: a value cannot hold a variable")
    if missing := sorted(expr.free - point.keys()):
        raise InputError(f"no value is given for {', '.join(missing)}: add --at {missing[0]}=VALUE")
    return point


def _report(digits: Digits, status: int, remark: str, as_json: bool) -> int:
    if as_json:
        print(json.dumps(digits_fields(digits, remark)))
    elif digits.value is None:
        print(remark)
    else:
        print(digits.value)
        if remark:
            print(remark, file=sys.stderr)
    return status
