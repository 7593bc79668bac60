"""The options that several commands share, and the exit status that verdicts give."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from theorycheck.cli import BAD_INPUT, FAILED, OK, UNKNOWN
from theorycheck.errors import InputError
from theorycheck.outputs import Output


def positive_integer(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number above 0, not '{text}'")
    return int(text)


def positive_number(text: str) -> float:
    """An argparse type."""
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number above 0, not '{text}'")


def names(text: str) -> list[str]:
    """An argparse type: one name, or several with commas between."""
    return [name.strip() for name in text.split(",")]


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number from 0 up, not '{text}'")
    return int(text)


def add_json(parser: ArgumentParser) -> None:
    """`options.json`."""
    parser.add_argument("--json", action="store_true", help="print JSON alone")


def add_force(parser: ArgumentParser) -> None:
    """`options.force`, for `output`."""
    parser.add_argument("--force", action="store_true", help="replace an output file that theorycheck did not write")


def output(path: str | None, options: Namespace) -> Output | None:
    """The file that an option names, if it was given. Call this before the work, since it may refuse."""
    return None if path is None else Output(Path(path), options.force)


def page_and_errata(options: Namespace) -> tuple[Output | None, Output | None]:
    """The files of `audit --html` and `--errata`."""
    page, errata = output(options.html, options), output(options.errata, options)
    if page and errata and page.path.resolve() == errata.path.resolve():
        raise InputError("--html and --errata name the same file")
    return page, errata


def add_jobs(parser: ArgumentParser) -> None:
    """`options.jobs` and `options.scheduler`, for `parallel.run`."""
    parser.add_argument("--jobs", type=positive_integer, metavar="N", help="local processes (default: one a core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


def add_seconds(parser: ArgumentParser, default: float | str) -> None:
    """`options.seconds`. A default in words is for the command to apply, and leaves that None."""
    value = None if isinstance(default, str) else default
    parser.add_argument(
        "--seconds", type=positive_number, default=value, metavar="S", help=f"time for a claim (default: {default})"
    )


def add_digits(parser: ArgumentParser, default: int) -> None:
    """`options.digits`."""
    parser.add_argument(
        "--digits", type=positive_integer, default=default, metavar="N", help=f"significant digits (default: {default})"
    )


def add_seed(parser: ArgumentParser) -> None:
    """`options.seed`."""
    parser.add_argument("--seed", type=_seed, default=0, metavar="S", help="for every random draw (default: 0)")


def add_latex(parser: ArgumentParser) -> None:
    """`options.latex`."""
    parser.add_argument("--latex", action="store_true", help="read every formula as LaTeX")


def add_hypotheses(parser: ArgumentParser) -> None:
    """`options.given` and `options.integers`, both lists."""
    parser.add_argument("--given", action="append", default=[], metavar="H", help="a hypothesis; may be repeated")
    parser.add_argument(
        "--integer",
        "--integers",
        dest="integers",
        action="extend",
        type=names,
        default=[],
        metavar="V",
        help="a variable that ranges over the integers; may be repeated",
    )


def add_declarations(parser: ArgumentParser) -> None:
    """An option for each of the `DECLARATIONS`, for `declared`."""
    from theorycheck.notation.inputs import DECLARATIONS

    for field, meaning in DECLARATIONS.items():
        spellings = dict.fromkeys((field if field == "depends" else field.removesuffix("s"), field))
        flags = (f"--{spelling}" for spelling in spellings)
        parser.add_argument(*flags, dest=field, action="extend", type=names, default=[], metavar="V", help=meaning)


def declared(options: Namespace) -> dict[str, list[str]]:
    """The declarations that were given, as keywords for `Inputs.any_claim`."""
    from theorycheck.notation.inputs import DECLARATIONS

    return {field: listed for field in DECLARATIONS if (listed := getattr(options, field))}


def exit_status(verdicts: Iterable[str]) -> int:
    """The status for these verdicts: bad input outranks a failure, which outranks an unknown."""
    seen = set(verdicts)
    if "error" in seen:
        return BAD_INPUT
    if seen & {"refuted", "undefined", "vacuous", "violated"}:
        return FAILED
    return UNKNOWN if seen & {"unknown", "conditional"} else OK
